//! Quotients and remainders, by long division of the significands.

use super::fields::Fields;
use super::round::pack_untied;
use super::{Context, Outcome, Unrounded, round};
use crate::Flags;
use crate::format::Binary;
use crate::machine::{Machine, Word};

/// `a / b`.
#[inline(always)]
pub fn div<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    let quick = cx.is_quick();
    let [a, b] = if quick { [a, b] } else { cx.read([a, b]) };
    let sign = (a.bits() ^ b.bits()) & F::SIGN;
    let (x, y) = (a.normalize(quick), b.normalize(quick));

    // Doubling a dividend that is below the divisor puts the quotient in [1, 2).
    let (dividend, divisor) =
        (F::DIVISION.operand(x.significand), F::DIVISION.operand(y.significand));
    let doubled = dividend.lt(divisor);
    let dividend = doubled.select(dividend + dividend, dividend);
    // The fraction and one rounding bit. The remainder gives the sticky bit.
    let bits = F::FRACTION_BITS + 1;
    let [quotient, remainder] = F::DIVISION.divide(dividend, bits.into(), bits, divisor);
    let inexact = remainder.nonzero();
    if quick {
        // The result's base is this if the dividend was doubled, and otherwise the next one.
        let least_base = a.base() - b.base() + (F::ONE - 2 * F::MIN_NORMAL);
        cx.rules_out_reaching([a.base(), b.base(), least_base], F::HIGHEST_BASE);
        // Subtracting the whole bit patterns subtracts the exponents and combines the signs. The
        // fractions borrow from the exponent just when the dividend was doubled.
        let base = (a.bits() - b.bits() + (F::ONE - F::MIN_NORMAL)) & !F::FRACTION;
        return pack_untied::<M, F>(cx, base, quotient, inexact);
    }
    let significand = (quotient << (F::POINT - bits)) | inexact;
    let exponent = x.exponent - y.exponent + F::BIAS - doubled.then(1);
    let finite = round::<M, F>(cx, Unrounded { sign, exponent, significand });

    let (zero, infinite) = (a.is_zero() | b.is_infinite(), a.is_infinite() | b.is_zero());
    let infinity = Outcome::raising(sign | F::INFINITY, a.is_finite(), Flags::DIVIDE_BY_ZERO);
    let number = finite.unless(zero, Outcome::exact(sign)).unless(infinite, infinity);
    cx.or_nan(number, a.is_nan() | b.is_nan() | (zero & infinite), [a, b])
}

/// `a - n * b` for the integer `n` nearest to `a / b`, even on a tie: IEEE 754's `remainder`.
#[inline(always)]
pub fn remainder<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    reduce(cx, a, b, true)
}

/// `a - n * b` for `n = a / b` rounded toward zero: C's `fmod`.
#[inline(always)]
pub fn fmod<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    reduce(cx, a, b, false)
}

/// Both remainders are exact, since they are multiples of the smaller operand's last place.
#[inline(always)]
fn reduce<M: Machine, F: Binary<M>>(
    cx: &mut Context<M>,
    a: F,
    b: F,
    to_nearest: bool,
) -> Outcome<M> {
    let (quick, division) = (cx.is_quick(), F::DIVISION);
    let [a, b] = cx.read_normal([a, b]);
    let (x, y) = (a.normalize(quick), b.normalize(quick));
    let (dividend, divisor) = (division.operand(x.significand), division.operand(y.significand));
    let (distance, step) = (x.exponent - y.exponent, division.most_zeros::<M>());

    // A quick run needs a normal last place, and one step of division. No remainder overflows.
    let exponent = x.exponent.min_signed(y.exponent);
    let margins = (exponent - (F::FRACTION_BITS + 1)) | (Word::from(step) - distance);
    cx.rules_out(margins.is_negative());

    // Bring down one zero for each unit of the distance, as many at a time as the machine can. The
    // widest distance is that from the largest number to the smallest subnormal.
    let widest_distance = F::SPECIAL_FIELD - 2 + F::FRACTION_BITS;
    let mut pending = distance.max_signed(0);
    let (mut quotient, mut rest) = (Word::from(0), dividend);
    for _ in 0..if quick { 1 } else { widest_distance.div_ceil(step) } {
        let zeros = pending.min(step);
        let [digits, remainder] = division.divide(rest, zeros, step, divisor);
        // Only the quotient's last bit matters, and a step that brings nothing down keeps it.
        quotient = zeros.eq(0).then(quotient) | digits;
        (rest, pending) = (remainder, pending - zeros);
        if !pending.ne(0).may_hold() {
            break;
        }
    }

    // A dividend with the lower exponent is its own remainder, in its own units.
    let below = distance.is_negative();
    let (mut sign, mut rest) = (a.sign_bit(), below.select(dividend, rest));
    if to_nearest {
        // The divisor in the remainder's units. From a distance of -2 down it is more than twice
        // the remainder, so it need not be shifted any further.
        let divisor = divisor << (distance.max_signed(0) - distance).min(2);
        // Past half the divisor the next multiple is nearer. Adding the quotient's last bit sends
        // a tie there too, if that multiple is the even one.
        let odd = below.select(0, quotient & 1);
        let over = (rest + rest + odd).gt(divisor) & (b.is_finite() | quick.into());
        (sign, rest) = (over.select(sign ^ F::SIGN, sign), over.select(divisor - rest, rest));
    }

    let shift = (rest | 1).leading_zeros() - (M::BITS - 1 - division.place);
    let (exponent, normalized) = (exponent - shift, rest << shift);
    let zero = Outcome::exact(a.sign_bit());
    if quick {
        let base = (exponent - 1) << F::FIELD_PLACE;
        let number = sign | (base + (normalized << (F::FIELD_PLACE - division.place)));
        return Outcome::exact(number).unless(rest.eq(0), zero);
    }
    let number =
        Unrounded { sign, exponent, significand: normalized << (F::POINT - division.place) };
    let finite = round::<M, F>(cx, number).unless(rest.eq(0) | a.is_zero(), zero);
    cx.or_nan(finite, !a.is_finite() | b.is_zero() | b.is_nan(), [a, b])
}
