//! Addition and subtraction.
//!
//! Order the operands by magnitude, shift the smaller to the larger's exponent, add or subtract
//! the significands, and shift the sum back up. Bits are lost to the sticky bit only when the
//! exponents are far apart, and then at most one leading bit can cancel, so the guard bits suffice.

use super::round::{GUARD_BITS, pack};
use super::{Context, Outcome, Unrounded};
use crate::format::{FRACTION_BITS, Format, INFINITY, SIGN, SPECIAL_FIELD};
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
    let operands = cx.read([a, b]);
    let (a, b) = (operands[0], operands[1] ^ flip);
    let (larger, smaller) = (a.magnitude().max(b.magnitude()), a.magnitude().min(b.magnitude()));
    let sign = a.magnitude().lt(b.magnitude()).select(b, a).sign_bit();
    let opposite = (a ^ b).is_negative();

    let (x, y) = (cx.unpack_normal(larger), cx.unpack(smaller));
    let quick = cx.rules_out(!x.exponent.within(LOWEST_QUICK_EXPONENT, SPECIAL_FIELD - 1));
    let aligned = (y.significand << HEADROOM).shr_sticky((x.exponent - y.exponent).min(31));
    let sum = (x.significand << HEADROOM) + aligned.negate_if(opposite);

    // Normalize, but not below exponent 1: what is still short of a leading one is subnormal.
    let shift = sum.leading_zeros() - 1;
    let shift = if quick { shift } else { shift.min(x.exponent) };
    let number = Unrounded { sign, exponent: x.exponent + 1 - shift, significand: sum << shift };
    let finite = pack(cx, Format::SINGLE, number).unless(sum.eq(0), cx.zero_sum(a, b));
    if quick {
        return finite;
    }

    // Of the sums with an infinity, only that of two opposite ones has cancelled to zero.
    let special = larger.ge(INFINITY);
    let nan = larger.gt(INFINITY) | (special & sum.eq(0));
    finite.unless(special, Outcome::exact(sign | INFINITY)).unless(nan, cx.env.arch.nan(operands))
}
