//! Fused multiply-add: an addition in a double word, one of whose terms is an exact product.
//!
//! Both terms are placed with their unit two bits below the top, which leaves a bit for the carry
//! and one for the sign. Binary32's 48-bit product then ends in 14 zeros, and binary64's in 20. So a
//! shift loses bits to the sticky bit only when the exponents are too far apart for more than two
//! leading bits to cancel.

use super::fields::{Fields, Unpacked};
use super::multiply::product;
use super::nan::fused_nan;
use super::round::pack;
use super::{Context, Outcome, Unrounded};
use crate::arch::Negation;
use crate::format::Binary;
use crate::machine::{Machine, Wide};

/// `a * b + c`, rounded once.
#[inline(always)]
pub fn mul_add<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F, c: F) -> Outcome<M> {
    let (quick, last_place) = (cx.is_quick(), M::BITS - 1);
    let [a, b, c] = cx.read_normal([a, b, c]);
    if cx.has_failed() {
        return Outcome::exact(a.bits());
    }
    let (x, y, z) = (a.normalize(quick), b.normalize(quick), c.unpack_normal(quick));
    // This form of the exponent shares its work with the test for normal operands.
    let z = if quick { Unpacked { exponent: c.normalize(quick).exponent, ..z } } else { z };
    let zero_product = if quick { false.into() } else { a.is_zero() | b.is_zero() };
    let product_sign = a.bits() ^ b.bits();
    let opposite = (product_sign ^ c.bits()).is_negative();

    // Q31 times Q29 is a product in [1, 4) in Q60, which is half of that in Q61.
    let product = product::<M, F>(zero_product.select(0, x.significand), y.significand >> 2);
    let product_exponent = zero_product.select(0, x.exponent + y.exponent - (F::BIAS - 1));
    // The sum is taken as if the product were positive, so only the addend is ever negated.
    let addend = (z.significand << (F::POINT - 1 - F::FIELD_PLACE)).negate_if(opposite);
    let addend = Wide::new(addend, 0);

    let product_leads = z.exponent.lt_signed(product_exponent);
    let mut exponent = product_leads.select(product_exponent, z.exponent);
    let distance = exponent - product_leads.select(z.exponent, product_exponent);
    // Terms are seldom 64 places apart, and a shorter shift of 128 bits takes fewer instructions.
    let is_short = M::BITS >= 64 && cx.rules_out(distance.gt(last_place));
    let distance = if is_short { distance & last_place } else { distance.min(2 * M::BITS - 1) };
    let leading = Wide::select(product_leads, product, addend);
    // The addend has no low word, so the trailing term has the product's unless the leading one does.
    let trailing = Wide::new(
        product_leads.select(addend.high(), product.high()),
        product.low() ^ leading.low(),
    );
    let mut sum = leading + trailing.shr_signed_sticky(distance, is_short);
    let sign = (product_sign ^ sum.high()) & F::SIGN;
    let ones = sum.high().sign_mask();

    // Normalize, but not below exponent 1. If the high word has cancelled, that takes two steps.
    let cancelled = sum.high().eq(ones);
    if !cx.rules_out(cancelled) {
        let shift = cancelled.then(exponent.min(last_place));
        (sum, exponent) = (sum.shl_short(shift), exponent - shift);
    }
    // A negative sum is negated only after the shift, when it is one word: a sticky bit survives
    // that. The shift is counted on its inverted bits, which are its magnitude less 1. So an exact
    // power of two goes one place too far, to the top bit, and `pack` takes that for a carry.
    let shift = (sum.high() ^ ones).headroom();
    let shift = if quick { shift } else { shift.min(exponent) };
    let signed = sum.shl_short(shift & last_place).high_sticky();
    let significand = signed.negate_if(signed.is_negative());
    let exponent = exponent + 1 - shift;
    let finite = pack::<M, F>(cx, Unrounded { sign, exponent, significand });
    if cx.rules_out(!exponent.within(1, F::SPECIAL_FIELD - 1)) {
        return finite;
    }

    let finite = finite.unless(significand.eq(0), cx.zero_sum(F::new(product_sign), c));
    let larger_factor = a.magnitude().max(b.magnitude());
    let largest = larger_factor.max(c.magnitude());
    if !largest.ge(F::INFINITY).may_hold() {
        return finite;
    }
    let infinite_product = larger_factor.eq(F::INFINITY);
    let invalid_product = infinite_product & zero_product;
    let nan =
        largest.gt(F::INFINITY) | invalid_product | (infinite_product & c.is_infinite() & opposite);
    let infinity = (infinite_product.select(product_sign, c.bits()) & F::SIGN) | F::INFINITY;
    finite
        .unless(largest.eq(F::INFINITY), Outcome::exact(infinity))
        .unless(nan, fused_nan(cx.env.arch, [a, b, c], invalid_product))
}

/// The terms of `a * b + c` that a fused instruction negates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Negated {
    /// `a * b - c`.
    Addend,
    /// `-(a * b) + c`.
    Product,
    /// `-(a * b) - c`.
    Both,
}

impl Negated {
    /// Whether the architecture negates a factor, the addend, and the rounded result.
    #[inline(always)]
    pub(crate) fn steps(self, arch: crate::Arch) -> [bool; 3] {
        let (product, addend) = (self != Self::Addend, self != Self::Product);
        // Negating the result negates both terms.
        let result = product && arch.rules().negation == Negation::RoundedResult;
        [product != result, addend != result, result]
    }
}

/// A fused multiply-add with negated terms, as the architecture's instruction computes it.
#[inline(always)]
pub fn negated_mul_add<M: Machine, F: Binary<M>>(
    cx: &mut Context<M>,
    [a, b, c]: [F; 3],
    terms: Negated,
) -> Outcome<M> {
    let [factor, addend, result] = terms.steps(cx.env.arch);
    let (a, c) = (negate_if(cx, a, factor), negate_if(cx, c, addend));
    let sum = mul_add(cx, a, b, c);
    sum.with(negate_if(cx, F::new(sum.value), result).bits())
}

/// `-a` if `wanted`, as part of a fused instruction. Most architectures leave a NaN's sign alone.
#[inline(always)]
pub(super) fn negate_if<M: Machine, F: Binary<M>>(cx: &Context<M>, a: F, wanted: bool) -> F {
    let negated = a.bits() ^ if wanted { F::SIGN } else { 0 };
    // The quick run of `mul_add` rules out NaNs.
    if cx.is_quick() || cx.env.arch.rules().negation == Negation::Operands {
        F::new(negated)
    } else {
        F::new(a.is_nan().select(a.bits(), negated))
    }
}
