//! Fused multiply-add: an addition in 64 bits, one of whose terms is an exact product.
//!
//! Both terms are placed with their unit at bit 61, which leaves a bit for the carry and one for
//! the sign. The 48-bit product then ends in 14 zeros, so a shift loses bits to the sticky bit
//! only when the exponents are too far apart for more than two leading bits to cancel.

use super::fields::Unpacked;
use super::round::pack;
use super::{Context, Outcome, Unrounded};
use crate::format::{BIAS, FRACTION_BITS, Format, INFINITY, SIGN, SPECIAL_FIELD};
use crate::machine::{Machine, Wide, Word};

/// The place of each term's unit within its high word.
const UNIT: u32 = 61 - 32;

/// `a * b + c`, rounded once.
#[inline(always)]
pub fn mul_add<M: Machine>(cx: &mut Context<M>, a: Word<M>, b: Word<M>, c: Word<M>) -> Outcome<M> {
    let [a, b, c] = cx.read_normal([a, b, c]);
    let (x, y, z) = (cx.normalize(a), cx.normalize(b), cx.unpack_normal(c));
    let z = if cx.is_quick() { Unpacked { exponent: cx.normalize(c).exponent, ..z } } else { z };
    let zero_product = if cx.is_quick() { false.into() } else { a.is_zero() | b.is_zero() };
    let product_sign = a ^ b;
    let opposite = (product_sign ^ c).is_negative();

    // Q31 times Q29 is a product in [1, 4) in Q60, which is half of that in Q61.
    let product = M::mul_wide(zero_product.select(0, x.significand).0, (y.significand >> 2).0);
    let product_exponent = zero_product.select(0, x.exponent + y.exponent - (BIAS - 1));
    let addend = Wide { high: z.significand << (UNIT - FRACTION_BITS), low: Word::from(0) };

    let product_leads = z.exponent.lt_signed(product_exponent);
    let mut exponent = product_exponent.max_signed(z.exponent);
    let distance = (exponent - product_exponent.min_signed(z.exponent)).min(63);
    let leading = M::wide_select(product_leads, product, addend);
    let trailing = M::wide_shr_sticky(M::wide_select(product_leads, addend, product), distance);

    // With close exponents the trailing term may be the larger, and then its sign wins.
    let mut sum = M::wide_add(leading, M::wide_negate_if(opposite, trailing));
    let sign = (product_leads.select(product_sign, c) ^ sum.high) & SIGN;
    let ones = sum.high.shr_signed(31);

    // Normalize, but not below exponent 1. If the high word has cancelled, that takes two steps.
    // A negative sum is negated only afterward, in one word: a sticky bit survives that. Its
    // ones' complement gives the shift, which leaves a power of two at bit 31, like a carry.
    let cancelled = sum.high.eq(ones);
    let quick = cx.rules_out(cancelled);
    if !quick {
        let shift = cancelled.then(exponent.min(31));
        (sum, exponent) = (M::wide_shl(sum, shift), exponent - shift);
    }
    let shift = (sum.high ^ ones).headroom();
    let shift = if quick { shift } else { shift.min(exponent) };
    let signed = M::wide_shl(sum, shift & 31).high_sticky();
    let significand = signed.negate_if(signed.is_negative());
    let exponent = exponent + 1 - shift;
    let finite = pack(cx, Format::SINGLE, Unrounded { sign, exponent, significand });
    if cx.rules_out(!exponent.within(1, SPECIAL_FIELD - 1)) {
        return finite;
    }

    let finite = finite.unless(significand.eq(0), cx.zero_sum(product_sign, c));
    let larger_factor = a.magnitude().max(b.magnitude());
    let largest = larger_factor.max(c.magnitude());
    if !largest.ge(INFINITY).may_hold() {
        return finite;
    }
    let infinite_product = larger_factor.eq(INFINITY);
    let invalid_product = infinite_product & zero_product;
    let nan =
        largest.gt(INFINITY) | invalid_product | (infinite_product & c.is_infinite() & opposite);
    let infinity = infinite_product.select(product_sign, c).sign_bit() | INFINITY;
    finite
        .unless(largest.eq(INFINITY), Outcome::exact(infinity))
        .unless(nan, cx.env.arch.fused_nan([a, b, c], invalid_product))
}
