//! Conversions to and from fixed point: integers that stand for multiples of `2^-fraction_bits`.
//!
//! Scaling and converting in two steps would go wrong at the ends of the range. The scaling could
//! overflow where the conversion is only invalid, or a subnormal result would be rounded twice.

use super::fields::Fields;
use super::integer::Normalized;
use super::{Context, Integer, Outcome, Unrounded, round, to_integer};
use crate::format::{Binary, Binary32, Binary64};
use crate::machine::{Machine, Wide, Word};

/// A signed power of two, held to a size that takes every number and integer out of range already.
/// Sums with exponents then cannot wrap.
#[inline(always)]
fn limited<M: Machine>(power: Word<M>) -> Word<M> {
    const FAR: i32 = 1 << 12;
    power.max_signed(-FAR).min_signed(FAR)
}

/// `a * 2^fraction_bits`, rounded to an integer of the given type.
#[inline(always)]
pub fn to_fixed<M: Machine, F: Binary<M>>(
    cx: &mut Context<M>,
    a: F,
    fraction_bits: Word<M>,
    to: Integer,
) -> Outcome<M, Wide<M>> {
    let (a, rounding) = (cx.read_for_rounding(a), cx.env.rounding);
    // The scaled number needs more range than binary16 has, so it takes the word's widest format.
    if const { M::BITS == 64 } {
        to_integer(cx, scaled::<M, F, Binary64<M>>(a, fraction_bits), to, rounding)
    } else {
        to_integer(cx, scaled::<M, F, Binary32<M>>(a, fraction_bits), to, rounding)
    }
}

/// `a * 2^power` in the format `W`, or another number that converts to integers as that does.
#[inline(always)]
fn scaled<M: Machine, F: Binary<M>, W: Binary<M>>(a: F, power: Word<M>) -> W {
    let number = a.normalize(false);
    // All that is below a half rounds alike, and from 2^64 on all is out of range.
    let exponent = (number.exponent - F::BIAS + limited(power)).max_signed(-2).min_signed(64);
    let fraction = (number.significand >> W::EXPONENT_BITS) & W::FRACTION;
    let finite = a.is_zero().select(0, ((exponent + W::BIAS) << W::FIELD_PLACE) | fraction);
    W::new(a.sign_bit() | a.is_finite().select(finite, a.is_nan().select(W::NAN, W::INFINITY)))
}

/// `n / 2^fraction_bits`, rounded once, for an integer `n` of the given type.
#[inline(always)]
pub fn from_fixed<M: Machine, F: Binary<M>>(
    cx: &mut Context<M>,
    n: Wide<M>,
    fraction_bits: Word<M>,
    from: Integer,
) -> Outcome<M> {
    let Normalized { sign, exponent, top_aligned, zero } = from.normalize::<M, F>(n);
    let exponent = exponent - limited(fraction_bits);
    let number = Unrounded { sign, exponent, significand: top_aligned.shr_sticky(1) };
    round::<M, F>(cx, number.limited::<F>()).unless(zero, Outcome::exact(Word::from(0)))
}
