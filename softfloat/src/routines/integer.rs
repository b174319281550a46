//! Rounding to integers, and conversions to and from integer types.

use super::fields::SPARE_BITS;
use super::round::{GUARD_BITS, POINT, pack, round_off};
use super::{Context, Outcome, Unrounded, round};
use crate::format::{BIAS, FRACTION_BITS, Format, ONE, power_of_two};
use crate::machine::{Machine, Wide, Word};
use crate::{Flags, Rounding};

/// From this exponent up the last place is at least 1, so every number is an integer.
const INTEGRAL_EXPONENT: u32 = BIAS + FRACTION_BITS;
/// The smallest magnitude with that exponent.
const INTEGRAL: u32 = power_of_two(FRACTION_BITS as i32);

/// An integer type. Values narrower than 32 bits are extended to fill the low word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Integer {
    /// The width: 8, 16, 32 or 64.
    pub bits: u32,
    /// Whether it is two's complement.
    pub signed: bool,
}

impl Integer {
    /// `i16`.
    pub const I16: Self = Self { bits: 16, signed: true };
    /// `u16`.
    pub const U16: Self = Self { bits: 16, signed: false };
    /// `i32`.
    pub const I32: Self = Self { bits: 32, signed: true };
    /// `u32`.
    pub const U32: Self = Self { bits: 32, signed: false };
    /// `i64`.
    pub const I64: Self = Self { bits: 64, signed: true };
    /// `u64`.
    pub const U64: Self = Self { bits: 64, signed: false };

    #[inline(always)]
    fn largest(self) -> u64 {
        u64::MAX >> (64 - self.bits + self.signed as u32)
    }

    #[inline(always)]
    fn most_negative_magnitude(self) -> u64 {
        if self.signed { self.largest() + 1 } else { 0 }
    }
}

/// Rounds off the part of `|a|` below 1. Gives the rest of the significand as an integer, and the
/// number of places that were dropped.
#[inline(always)]
fn whole_part<M: Machine>(
    cx: &Context<M>,
    a: Word<M>,
    rounding: Rounding,
) -> (Outcome<M>, Word<M>) {
    // A quick run halves subnormals, which still leaves just a sticky bit.
    let number = cx.unpack(a);
    let dropped = (Word::from(INTEGRAL_EXPONENT) - number.exponent.min(INTEGRAL_EXPONENT)).min(31);
    (round_off(rounding, a, (number.significand << GUARD_BITS).shr_sticky(dropped)), dropped)
}

/// `a` rounded to an integral value. Only if `exact` does a change of value raise inexact.
#[inline(always)]
pub fn round_to_integral<M: Machine>(
    cx: &mut Context<M>,
    a: Word<M>,
    rounding: Rounding,
    exact: bool,
) -> Outcome<M> {
    let a = cx.read_for_rounding(a);
    let (whole, dropped) = whole_part(cx, a, rounding);
    // Below 1 the result is 0 or 1. Above, the significand goes back under its exponent.
    let repacked = ((a.field() - 1) << FRACTION_BITS) + (whole.value << dropped);
    let bits = a.sign_bit() | a.magnitude().lt(ONE).select(whole.value * ONE, repacked);
    let rounded = if exact { whole.with(bits) } else { Outcome::exact(bits) };
    if cx.rules_out(a.is_nan()) {
        return rounded;
    }
    rounded.unless(a.is_nan(), cx.env.arch.nan([a]))
}

/// Splits `a` into its fractional and its integral part, both with its sign.
#[inline(always)]
pub fn modf<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M, [Word<M>; 2]> {
    let whole = round_to_integral(cx, a, Rounding::TowardZero, false);
    let difference = super::sub(cx, a, whole.value);
    let fraction = difference.with(difference.value.magnitude() | a.sign_bit());
    let fraction = fraction
        .unless(a.magnitude().ge(INTEGRAL), Outcome::exact(a.sign_bit()))
        .unless(a.is_nan(), whole);
    fraction.with([fraction.value, whole.value])
}

/// `a` rounded to an integer of the given type. Out of range, the architecture picks the result.
#[inline(always)]
pub fn to_integer<M: Machine>(
    cx: &mut Context<M>,
    a: Word<M>,
    to: Integer,
    rounding: Rounding,
) -> Outcome<M, Wide<M>> {
    let a = cx.read_for_rounding(a);
    let (whole, _) = whole_part(cx, a, rounding);
    let zeros = a.field().max(INTEGRAL_EXPONENT) - INTEGRAL_EXPONENT;
    let mut magnitude = Wide { high: Word::from(0), low: whole.value << zeros.min(31) };
    if to.bits > 32 {
        let first = M::wide_shl(Wide { low: whole.value, ..magnitude }, zeros.min(31));
        magnitude = M::wide_shl(first, (zeros - zeros.min(31)) & 31);
    }

    // The shifts above have lost bits only for numbers that fail the first test.
    let negative = a.is_negative();
    let limit = M::wide_select(negative, to.most_negative_magnitude().into(), to.largest().into());
    let invalid = a.magnitude().ge(power_of_two(to.bits as i32)) | limit.lt(magnitude);
    let integer = M::wide_negate_if(negative, magnitude);
    // Saturating a single word costs less than a mispredicted branch.
    if (cx.wants_flags() || to.bits > 32) && cx.rules_out(invalid) {
        return whole.with(integer);
    }

    let [nan, too_large, too_small] =
        cx.env.arch.invalid_integers(to.most_negative_magnitude().wrapping_neg(), to.largest());
    let substitute = M::wide_select(
        a.is_nan(),
        nan.into(),
        M::wide_select(negative, too_small.into(), too_large.into()),
    );
    Outcome {
        value: M::wide_select(invalid, substitute, integer),
        flags: invalid.select(Flags::INVALID.word(), whole.flags),
    }
}

/// An integer of the given type, rounded to `format`. The high word counts only for 64-bit types.
#[inline(always)]
pub fn from_integer<M: Machine>(
    cx: &mut Context<M>,
    n: Wide<M>,
    from: Integer,
    format: Format,
) -> Outcome<M> {
    let long = from.bits > 32;
    let top = if long { n.high } else { n.low };
    let sign = if from.signed { top.sign_bit() } else { Word::from(0) };
    let magnitude = M::wide_negate_if(sign.is_negative(), n);

    let (top_aligned, exponent) = if long {
        let (moved, shift) = M::wide_normalize(magnitude);
        (moved.high_sticky(), Word::from(BIAS + 63) - shift)
    } else {
        let shift = (magnitude.low | 1).leading_zeros();
        (magnitude.low << shift, Word::from(BIAS + 31) - shift)
    };

    // Every integer lies in binary32's normal range, and a short one needs no rounding there.
    let number = Unrounded { sign, exponent, significand: top_aligned.shr_sticky(31 - POINT) };
    let rounded = match format {
        Format::SINGLE if from.bits <= FRACTION_BITS => {
            Outcome::exact(sign | (((exponent - 1) << FRACTION_BITS) + (top_aligned >> SPARE_BITS)))
        }
        Format::SINGLE => pack(cx, format, number),
        _ => round(cx, format, number),
    };
    let zero = if long { n.high | n.low } else { n.low }.eq(0);
    if cx.rules_out(zero) { rounded } else { rounded.unless(zero, Outcome::exact(Word::from(0))) }
}
