//! Quotients and remainders, by long division of the significands.

use super::fields::{HIGHEST_HEAD, SPARE_BITS};
use super::round::{GUARD_BITS, POINT, pack_untied};
use super::{Context, Outcome, Unrounded, round};
use crate::Flags;
use crate::format::{BIAS, FRACTION, FRACTION_BITS, Format, INFINITY, SIGN, SPECIAL_FIELD};
use crate::machine::{Machine, Word};

/// The fraction and one rounding bit. The remainder gives the sticky bit.
const QUOTIENT_BITS: u32 = FRACTION_BITS + 1;

/// The distance between the exponents of the largest number and the smallest subnormal.
const WIDEST_DISTANCE: u32 = SPECIAL_FIELD - 2 + FRACTION_BITS;

/// `a / b`.
#[inline(always)]
pub fn div<M: Machine>(cx: &mut Context<M>, a: Word<M>, b: Word<M>) -> Outcome<M> {
    let [a, b] = if cx.is_quick() { [a, b] } else { cx.read([a, b]) };
    let sign = (a ^ b).sign_bit();
    let (x, y) = (cx.normalize(a), cx.normalize(b));

    // Doubling a dividend that is below the divisor puts the quotient in [1, 2).
    let (dividend, divisor) = (x.significand >> SPARE_BITS, y.significand >> SPARE_BITS);
    let doubled = dividend.lt(divisor);
    let dividend = doubled.select(dividend + dividend, dividend);
    let [quotient, remainder] = M::long_division(dividend, QUOTIENT_BITS.into(), divisor);
    let (significand, inexact) = (quotient << (POINT - QUOTIENT_BITS), remainder.nonzero());
    if cx.is_quick() {
        let least_head = a.head() - b.head() + ((BIAS - 2) << FRACTION_BITS);
        cx.rules_out_reaching([a.head(), b.head(), least_head], HIGHEST_HEAD);
        // Subtracting the bit patterns gives the sign too, and borrows just where it is `doubled`.
        let head = (a - b + ((BIAS - 1) << FRACTION_BITS)) & !FRACTION;
        return pack_untied(cx, head, significand, inexact);
    }
    let significand = significand | inexact;
    let exponent = x.exponent - y.exponent + BIAS - doubled.then(1);
    let finite = round(cx, Format::SINGLE, Unrounded { sign, exponent, significand });

    let (zero, infinite) = (a.is_zero() | b.is_infinite(), a.is_infinite() | b.is_zero());
    let infinity = Outcome::raising(sign | INFINITY, a.is_finite(), Flags::DIVIDE_BY_ZERO);
    let number = finite.unless(zero, Outcome::exact(sign)).unless(infinite, infinity);
    cx.or_nan(number, a.is_nan() | b.is_nan() | (zero & infinite), [a, b])
}

/// `a - n * b` for the integer `n` nearest to `a / b`, even on a tie: IEEE 754's `remainder`.
#[inline(always)]
pub fn remainder<M: Machine>(cx: &mut Context<M>, a: Word<M>, b: Word<M>) -> Outcome<M> {
    reduce(cx, a, b, true)
}

/// `a - n * b` for `n = a / b` rounded toward zero: C's `fmod`.
#[inline(always)]
pub fn fmod<M: Machine>(cx: &mut Context<M>, a: Word<M>, b: Word<M>) -> Outcome<M> {
    reduce(cx, a, b, false)
}

/// Both remainders are exact, since they are multiples of the smaller operand's last place.
#[inline(always)]
fn reduce<M: Machine>(cx: &mut Context<M>, a: Word<M>, b: Word<M>, to_nearest: bool) -> Outcome<M> {
    let [a, b] = cx.read_normal([a, b]);
    let (x, y) = (cx.normalize(a), cx.normalize(b));
    let (dividend, divisor) = (x.significand >> SPARE_BITS, y.significand >> SPARE_BITS);
    let distance = x.exponent - y.exponent;

    // A quick run needs a normal last place, and one step of division. No remainder overflows.
    let exponent = x.exponent.min_signed(y.exponent);
    let margins = (exponent - (FRACTION_BITS + 1)) | (Word::from(M::DIVISION_BITS) - distance);
    let quick = cx.rules_out(margins.is_negative());

    // Bring down one zero for each step of the distance, as many at a time as the machine can.
    let mut pending = distance.max_signed(0);
    let (mut quotient, mut rest) = (Word::from(0), dividend);
    for _ in 0..if quick { 1 } else { WIDEST_DISTANCE.div_ceil(M::DIVISION_BITS) } {
        let bits = pending.min(M::DIVISION_BITS);
        let [digits, remainder] = M::long_division(rest, bits, divisor);
        // Only the quotient's last bit matters, and a step that brings nothing down keeps it.
        quotient = bits.eq(0).then(quotient) | digits;
        (rest, pending) = (remainder, pending - bits);
        if !pending.ne(0).may_hold() {
            break;
        }
    }

    // A dividend with the lower exponent is its own remainder, in its own units.
    let below = distance.is_negative();
    let (mut sign, mut rest) = (a.sign_bit(), below.select(dividend, rest));
    if to_nearest {
        // Past half the divisor the next multiple is nearer. Only at distance -1 can a dividend
        // from below get there, and adding the odd bit sends just the ties of odd quotients over.
        let divisor = divisor << (distance.max_signed(0) - distance).min(2);
        let odd = below.select(0, quotient & 1);
        let over = (rest + rest + odd).gt(divisor) & (b.is_finite() | quick.into());
        (sign, rest) = (over.select(sign ^ SIGN, sign), over.select(divisor - rest, rest));
    }

    let shift = (rest | 1).leading_zeros() - SPARE_BITS;
    let (exponent, rest_q23) = (exponent - shift, rest << shift);
    let zero = Outcome::exact(a.sign_bit());
    if quick {
        let number = sign | (((exponent - 1) << FRACTION_BITS) + rest_q23);
        return Outcome::exact(number).unless(rest.eq(0), zero);
    }
    let number = Unrounded { sign, exponent, significand: rest_q23 << GUARD_BITS };
    let finite = round(cx, Format::SINGLE, number).unless(rest.eq(0) | a.is_zero(), zero);
    cx.or_nan(finite, !a.is_finite() | b.is_zero() | b.is_nan(), [a, b])
}
