//! Addition and subtraction.
//!
//! Order the operands by magnitude, shift the smaller to the larger's exponent, add or subtract
//! the significands, and shift the sum back up. Bits are lost to the sticky bit only when the
//! exponents are far apart, and then at most one leading bit can cancel, so the guard bits suffice.

use super::fields::Fields;
use super::round::{pack, pack_normal};
use super::{Context, Outcome, Unrounded};
use crate::format::Binary;
use crate::machine::{Machine, Word};

/// `a + b`.
#[inline(always)]
pub fn add<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    signed_sum(cx, a, b, 0)
}

/// `a - b`.
#[inline(always)]
pub fn sub<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    signed_sum(cx, a, b, F::SIGN)
}

/// `a + b` with `flip` applied to the sign of `b`, unless that is a NaN.
#[inline(always)]
fn signed_sum<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F, flip: u64) -> Outcome<M> {
    let quick = cx.is_quick();
    let operands = if quick { [a, b] } else { cx.read([a, b]) };
    let (a, b) = (operands[0], F::new(operands[1].bits() ^ flip));
    let (larger, smaller, leading) = ordered(a, b);
    let (sign, opposite) = (larger.sign_bit(), (a.bits() ^ b.bits()).is_negative());

    // From exponent `POINT` up, cancellation cannot reach the subnormal range, and a subnormal
    // partner is shifted out whole. So a quick run need not read that partner exactly, and even
    // gives a zero a leading one where the resulting sticky bit cannot show. Binary16 has too few
    // exponents to spare that many. It reads its partner exactly, and tests the result below.
    let has_margin = F::POINT < F::BIAS;
    let x = leading.unpack_normal(quick);
    let y = if cx.feels_sticky() || !has_margin {
        smaller.unpack(quick && has_margin)
    } else {
        smaller.unpack_normal(quick)
    };
    cx.rules_out(!x.exponent.within(if has_margin { F::POINT } else { 1 }, F::SPECIAL_FIELD - 1));
    cx.rules_out_noticed::<F>(smaller.subnormal_key().lt(F::NORMAL_KEY));

    // The terms have their unit one place below `POINT`, to leave room for the sum's carry.
    let lift = F::POINT - 1 - F::FIELD_PLACE;
    let distance = (x.exponent - y.exponent).min(M::BITS - 1);
    let sum = if const { M::IS_PAIR } {
        // `x - y` is `!(!x + y)`, which has one carry between the words where negating would have two.
        let invert = (a.bits() ^ b.bits()).sign_mask();
        (((x.significand << lift) ^ invert) + (y.significand << lift).shr_sticky(distance)) ^ invert
    } else {
        let half_term = (y.significand << (lift - 1)).negate_if(opposite);
        (x.significand << lift) + doubled_sticky(half_term, distance)
    };
    // Few sums cancel a whole word of a pair, and the others take a shorter shift.
    let is_short = M::IS_PAIR && has_margin && cx.rules_out(sum.lt(1_u64 << (M::BITS / 2)));
    // The shift of a zero sum exceeds every exponent of binary16.
    let shift = if is_short { short_headroom(sum) } else { sum.headroom() };
    if is_short || cx.rules_out(if has_margin { sum.eq(0) } else { shift.gt(x.exponent) }) {
        let base = (larger.bits() & !F::FRACTION) - (shift << F::FIELD_PLACE);
        return pack_normal::<M, F>(cx, base, sum << shift, F::GUARD_BITS);
    }

    // Normalize, but not below exponent 1: what is still short of a leading one is subnormal.
    let shift = shift.min(x.exponent);
    let number = Unrounded { sign, exponent: x.exponent + 1 - shift, significand: sum << shift };
    let finite = pack::<M, F>(cx, number);

    // Of the sums with an infinity, only that of two opposite ones has cancelled to zero.
    let special = !larger.is_finite();
    let nan = larger.is_nan() | (special & sum.eq(0));
    let number =
        finite.unless(sum.eq(0), cx.zero_sum(a, b)).unless(special, Outcome::exact(larger.bits()));
    cx.or_nan(number, nan, operands)
}

/// The operand of larger magnitude, the smaller magnitude, and the larger operand again with any sign.
#[inline(always)]
fn ordered<M: Machine, F: Binary<M>>(a: F, b: F) -> (F, F, F) {
    if const { M::IS_PAIR } {
        // The upper word of a minimum or a maximum, with the exponent, does not wait for the lower.
        let (x, y) = (a.magnitude(), b.magnitude());
        return (F::new(x.lt(y).select(b.bits(), a.bits())), F::new(x.min(y)), F::new(x.max(y)));
    }
    let swap = a.doubled().lt(b.doubled());
    let larger = F::new(swap.select(b.bits(), a.bits()));
    (larger, F::new(swap.select(a.doubled(), b.doubled()) >> 1), larger)
}

/// The headroom of a word whose upper half is not zero.
#[inline(always)]
fn short_headroom<M: Machine>(word: Word<M>) -> Word<M> {
    let upper = word >> (M::BITS / 2);
    (upper.leading_zeros() - (M::BITS / 2 + 1)) & (M::BITS / 2 - 1)
}

/// A signed word shifted right and then doubled, with a sticky bit: the floor of the quotient plus
/// its ceiling. Those are equal if nothing is lost, and otherwise make the odd number between. For
/// example, 12 shifted by 2 gives 3 + 3, and 13 gives 3 + 4.
#[inline(always)]
fn doubled_sticky<M: Machine>(word: Word<M>, amount: Word<M>) -> Word<M> {
    word.shr_signed(amount) + (word - 1).shr_signed(amount) + 1
}
