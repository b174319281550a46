//! Operations on a number's exponent, and steps to its neighbours.

use super::fields::{SPARE_BITS, Unpacked};
use super::{Context, Integer, Outcome, Unrounded, from_integer, round};
use crate::Flags;
use crate::format::{BIAS, FRACTION, Format, INFINITY, SIGN, power_of_two};
use crate::machine::{Machine, Wide, Word};

/// Scaling by this many binades takes any finite number out of range, without wrapping.
const SCALE_LIMIT: u32 = 512;

/// `a * 2^n`, for a signed `n`.
#[inline(always)]
pub fn scalbn<M: Machine>(cx: &mut Context<M>, a: Word<M>, n: Word<M>) -> Outcome<M> {
    let [a] = cx.read_normal([a]);
    let number = cx.normalize(a);
    let exponent =
        number.exponent + n.max_signed(SCALE_LIMIT.wrapping_neg()).min_signed(SCALE_LIMIT);
    let scaled =
        round(cx, Format::SINGLE, Unrounded::of(a.sign_bit(), Unpacked { exponent, ..number }));
    cx.or_special(scaled, a, Outcome::exact(a))
}

/// Splits `a` into a fraction of magnitude in [1/2, 1) and a signed power of two.
/// Zeros, infinities and NaNs have the power 0.
#[inline(always)]
pub fn frexp<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M, [Word<M>; 2]> {
    let [a] = cx.read_normal([a]);
    let number = cx.normalize(a);
    let fraction =
        a.sign_bit() | power_of_two(-1) | ((number.significand >> SPARE_BITS) & FRACTION);
    let fraction = cx.or_special(Outcome::exact(fraction), a, Outcome::exact(a));
    let power = number.exponent - (BIAS - 1);
    let power = if cx.is_quick() { power } else { a.magnitude().within(1, INFINITY).then(power) };
    fraction.with([fraction.value, power])
}

/// `floor(log2 |a|)` as a float: IEEE 754's `logB`.
#[inline(always)]
pub fn logb<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    let [a] = cx.read_normal([a]);
    let power = Wide { high: Word::from(0), low: cx.normalize(a).exponent - BIAS };
    let logarithm = Outcome::exact(from_integer(cx, power, Integer::I32, Format::SINGLE).value);
    let infinity =
        Outcome::raising(a.is_zero().then(SIGN) | INFINITY, a.is_zero(), Flags::DIVIDE_BY_ZERO);
    cx.or_special(logarithm, a, infinity)
}

/// The least number above `a`.
#[inline(always)]
pub fn next_up<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    step(cx, a, 0)
}

/// The greatest number below `a`.
#[inline(always)]
pub fn next_down<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    step(cx, a, SIGN)
}

/// Steps toward the infinity with the sign `direction`. Neighbours have consecutive bit patterns,
/// and since the step is defined on those, nothing is flushed.
#[inline(always)]
fn step<M: Machine>(cx: &mut Context<M>, a: Word<M>, direction: u32) -> Outcome<M> {
    let inward = (a ^ direction).is_negative();
    let neighbour = Outcome::exact(a + inward.select(u32::MAX, 1));
    cx.rules_out(!a.magnitude().within(1, INFINITY));
    let special = a.is_zero().select(direction | 1, a - inward.then(1));
    cx.or_special(neighbour, a, Outcome::exact(special))
}
