//! Addition and subtraction.
//!
//! Order the operands by magnitude, shift the smaller to the larger's exponent, add or subtract
//! the significands, and shift the sum back up. Bits are lost to the sticky bit only when the
//! exponents are far apart, and then at most one leading bit can cancel, so the guard bits suffice.

use super::fields::NORMAL_KEY;
use super::round::{GUARD_BITS, pack, pack_normal};
use super::{Context, Outcome, Unrounded};
use crate::format::{FRACTION, FRACTION_BITS, Format, SIGN, SPECIAL_FIELD};
use crate::machine::{Machine, Word};

/// Significands go one place below the rounding position, to leave room for the sum's carry.
const HEADROOM: u32 = GUARD_BITS - 1;

/// From this exponent up, cancellation cannot reach the subnormal range, and a subnormal partner
/// is shifted out whole.
const LOWEST_QUICK_EXPONENT: u32 = FRACTION_BITS + GUARD_BITS;

/// `a + b`.
#[inline(always)]
pub fn add<M: Machine>(cx: &mut Context<M>, a: Word<M>, b: Word<M>) -> Outcome<M> {
    signed_sum(cx, a, b, 0)
}

/// `a - b`.
#[inline(always)]
pub fn sub<M: Machine>(cx: &mut Context<M>, a: Word<M>, b: Word<M>) -> Outcome<M> {
    signed_sum(cx, a, b, SIGN)
}

/// `a + b` with `flip` applied to the sign of `b`, unless that is a NaN.
#[inline(always)]
fn signed_sum<M: Machine>(cx: &mut Context<M>, a: Word<M>, b: Word<M>, flip: u32) -> Outcome<M> {
    let operands = if cx.is_quick() { [a, b] } else { cx.read([a, b]) };
    let (a, b) = (operands[0], operands[1] ^ flip);
    // Doubling drops the sign bit.
    let swap = (a + a).lt(b + b);
    let (larger, smaller) = (swap.select(b, a), swap.select(a + a, b + b) >> 1);
    let (sign, opposite) = (larger.sign_bit(), (a ^ b).is_negative());

    // A quick run gives a zero partner a leading one, and so a sticky bit, where that cannot show.
    let x = cx.unpack_normal(larger);
    let y = if cx.feels_sticky() { cx.unpack(smaller) } else { cx.unpack_normal(smaller) };
    let quick = cx.rules_out(!x.exponent.within(LOWEST_QUICK_EXPONENT, SPECIAL_FIELD - 1));
    cx.rules_out_noticed(smaller.subnormal_key().lt(NORMAL_KEY));
    let half_term = (y.significand << (HEADROOM - 1)).negate_if(opposite);
    let sum =
        (x.significand << HEADROOM) + doubled_sticky(half_term, (x.exponent - y.exponent).min(31));
    cx.rules_out(sum.eq(0));

    let shift = sum.headroom();
    if quick {
        return pack_normal(
            cx,
            (larger & !FRACTION) - (shift << FRACTION_BITS),
            sum << shift,
            GUARD_BITS,
        );
    }
    // Normalize, but not below exponent 1: what is still short of a leading one is subnormal.
    let shift = shift.min(x.exponent);
    let number = Unrounded { sign, exponent: x.exponent + 1 - shift, significand: sum << shift };
    let finite = pack(cx, Format::SINGLE, number);

    // Of the sums with an infinity, only that of two opposite ones has cancelled to zero.
    let special = !larger.is_finite();
    let nan = larger.is_nan() | (special & sum.eq(0));
    let number =
        finite.unless(sum.eq(0), cx.zero_sum(a, b)).unless(special, Outcome::exact(larger));
    cx.or_nan(number, nan, operands)
}

/// A signed word shifted right and then doubled, with a sticky bit: the floor of the quotient plus
/// its ceiling. Those are equal if nothing is lost, and otherwise make the odd number between.
#[inline(always)]
fn doubled_sticky<M: Machine>(word: Word<M>, amount: Word<M>) -> Word<M> {
    word.shr_signed(amount) + (word - 1).shr_signed(amount) + 1
}
