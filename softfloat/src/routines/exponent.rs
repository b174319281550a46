//! Operations on a number's exponent, and steps to its neighbours.

use super::fields::Fields;
use super::{Context, Integer, Outcome, Unrounded, from_integer, round};
use crate::Flags;
use crate::format::Binary;
use crate::machine::{Machine, Wide, Word};

/// `a * 2^n`, for a signed `n`.
#[inline(always)]
pub fn scalbn<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, n: Word<M>) -> Outcome<M> {
    let [a] = cx.read_normal([a]);
    let number = a.normalize(cx.is_quick());
    // Scaling by this much takes any finite number out of range, and the sum cannot wrap.
    let limit = Word::from(2_u32 << F::EXPONENT_BITS);
    let exponent = number.exponent + n.max_signed(-limit).min_signed(limit);
    let scaled = Unrounded { sign: a.sign_bit(), exponent, significand: number.significand >> 1 };
    let scaled = round::<M, F>(cx, scaled.limited::<F>());
    cx.or_special(scaled, a, Outcome::exact(a.bits()))
}

/// Splits `a` into a fraction of magnitude in [1/2, 1) and a signed power of two.
/// Zeros, infinities and NaNs have the power 0.
#[inline(always)]
pub fn frexp<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M, [Word<M>; 2]> {
    let [a] = cx.read_normal([a]);
    let number = a.normalize(cx.is_quick());
    let fraction =
        a.sign_bit() | F::ONE_HALF | ((number.significand >> F::EXPONENT_BITS) & F::FRACTION);
    let fraction = cx.or_special(Outcome::exact(fraction), a, Outcome::exact(a.bits()));
    let power = number.exponent - (F::BIAS - 1);
    let power =
        if cx.is_quick() { power } else { a.magnitude().within(1, F::INFINITY).then(power) };
    fraction.with([fraction.value, power])
}

/// `floor(log2 |a|)` as a float: IEEE 754's `logB`.
#[inline(always)]
pub fn logb<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M> {
    let [a] = cx.read_normal([a]);
    let power = Wide::new(0, a.normalize(cx.is_quick()).exponent - F::BIAS);
    let logarithm = Outcome::exact(from_integer::<M, F>(cx, power, Integer::I32).value);
    let infinity = a.is_zero().then(F::SIGN) | F::INFINITY;
    cx.or_special(logarithm, a, Outcome::raising(infinity, a.is_zero(), Flags::DIVIDE_BY_ZERO))
}

/// The least number above `a`.
#[inline(always)]
pub fn next_up<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M> {
    step(cx, a, 0)
}

/// The greatest number below `a`.
#[inline(always)]
pub fn next_down<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M> {
    step(cx, a, F::SIGN)
}

/// Steps toward the infinity with the sign `direction`. Neighbours have consecutive bit patterns,
/// and since the step is defined on those, nothing is flushed.
#[inline(always)]
fn step<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, direction: u64) -> Outcome<M> {
    let (inward, one) = ((a.bits() ^ direction).is_negative(), Word::from(F::MIN_SUBNORMAL));
    let neighbour = Outcome::exact(a.bits() + one.negate_if(inward));
    cx.rules_out(!a.magnitude().within(1, F::INFINITY));
    let special = a.is_zero().select(one | direction, a.bits() - inward.then(one));
    cx.or_special(neighbour, a, Outcome::exact(special))
}
