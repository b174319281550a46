//! Rounding to integers, and conversions to and from integer types.

use super::fields::Fields;
use super::nan::nan_result;
use super::round::{pack_normal, round_off, rounds_to_one};
use super::{Context, Outcome, Unrounded, round};
use crate::format::Binary;
use crate::machine::{Cond, Machine, Wide, Word};
use crate::{Flags, Rounding};

/// An integer type. Values narrower than a word are extended to fill it.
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

/// Whether the last place of `a` is below 1. If not, it is an integer, an infinity or a NaN.
#[inline(always)]
fn has_fractional_places<M: Machine, F: Binary<M>>(a: F) -> Cond<M> {
    a.magnitude().lt(F::power_of_two(F::FRACTION_BITS))
}

/// `a` rounded to an integral value. Only if `exact` does a change of value raise inexact.
#[inline(always)]
pub fn round_to_integral<M: Machine, F: Binary<M>>(
    cx: &mut Context<M>,
    a: F,
    rounding: Rounding,
    exact: bool,
) -> Outcome<M> {
    let a = cx.read_for_rounding(a);
    // The bit pattern itself is rounded, since a carry out of the fraction raises the exponent.
    // From 1 to 2 the last kept bit is the exponent's, which is odd just as the leading one is.
    let dropped = (Word::from(F::BIAS + F::FIELD_PLACE) - a.field()) & (M::BITS - 1);
    let between = round_off(rounding, a.bits(), a.bits(), dropped).value << dropped;
    let small = rounds_to_one(rounding, a).select(a.sign_bit() | F::ONE, a.sign_bit());
    let changed = a.magnitude().lt(F::ONE).select(small, between);
    let bits = has_fractional_places(a).select(changed, a.bits());
    let rounded = Outcome::raising(bits, bits.ne(a.bits()) & exact.into(), Flags::INEXACT);
    if cx.rules_out(a.is_nan()) {
        return rounded;
    }
    rounded.unless(a.is_nan(), nan_result(cx.env.arch, [a]))
}

/// Splits `a` into its fractional and its integral part, both with its sign.
#[inline(always)]
pub fn modf<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M, [Word<M>; 2]> {
    let whole = round_to_integral(cx, a, Rounding::TowardZero, false);
    let difference = super::sub(cx, a, F::new(whole.value));
    let fraction = difference
        .with((difference.value & F::MAGNITUDE) | a.sign_bit())
        .unless(!has_fractional_places(a), Outcome::exact(a.sign_bit()))
        .unless(a.is_nan(), whole);
    fraction.with([fraction.value, whole.value])
}

/// `|a|` rounded to an integer, if that is below `2^bits`, and as a mode rounds numbers of its sign.
#[inline(always)]
fn whole_part<M: Machine, F: Binary<M>>(
    a: F,
    bits: u32,
    rounding: Rounding,
) -> Outcome<M, Wide<M>> {
    // Below a half, all that matters is whether the number is zero. Its bit pattern can stand in
    // for the significand: that is also below a half once all but the top bit are dropped.
    let below_half = a.magnitude().lt(F::ONE_HALF);
    let significand = below_half.select(a.magnitude(), a.normalize(true).significand >> 1);
    let (dropped, last_place) = (Word::from(F::BIAS + F::POINT) - a.field(), M::BITS - 1);
    let rounded = round_off(rounding, a.bits(), significand, dropped.max_signed(0).min(last_place));
    let (word, zeros) = (rounded.value, dropped.max_signed(0) - dropped);
    // The significand is one bit short of a word. Larger numbers need zeros after it.
    let most_zeros = bits.saturating_sub(last_place);
    rounded.with(if most_zeros == 0 {
        Wide::new(0, word)
    } else if most_zeros == 1 {
        Wide::new(0, dropped.is_negative().select(word + word, word))
    } else if most_zeros <= last_place {
        Wide::new(0, word).shl_short(zeros & last_place)
    } else {
        let far = zeros.gt(last_place);
        Wide::new(far.then(word), far.select(0, word)).shl_short(zeros & last_place)
    })
}

/// `2^bits - 1`, rounded up to a number. Smaller magnitudes fit in `bits` however they round.
#[inline(always)]
fn safe_limit<M: Machine, F: Binary<M>>(bits: u32) -> u64 {
    // Just below `2^bits`, a difference of 1 is this much in the bit pattern.
    let one = (2 * F::MIN_NORMAL).unbounded_shr(bits);
    if bits > F::BIAS { F::INFINITY } else { F::power_of_two(bits) - one }
}

/// `a` rounded to an integer of the given type. Out of range, the architecture picks the result.
#[inline(always)]
pub fn to_integer<M: Machine, F: Binary<M>>(
    cx: &mut Context<M>,
    a: F,
    to: Integer,
    rounding: Rounding,
) -> Outcome<M, Wide<M>> {
    let a = cx.read_for_rounding(a);
    let negative = a.is_negative();
    // A quick run takes the magnitudes that fit, but for those that would need a second shift.
    // Without flags, saturating a single word costs less than a mispredicted branch.
    let quick_bits = Ord::min(to.bits - u32::from(to.signed), 2 * M::BITS - 2);
    let tested = if to.signed { a.magnitude() } else { a.bits() };
    if (cx.wants_flags() || to.bits > M::BITS)
        && cx.rules_out(tested.ge(safe_limit::<M, F>(quick_bits)))
    {
        let whole = whole_part(a, quick_bits, rounding);
        return whole.with(whole.value.negate_if(negative & to.signed.into()));
    }

    let whole = whole_part(a, to.bits, rounding);
    let limit = Wide::select(negative, to.most_negative_magnitude().into(), to.largest().into());
    let beyond =
        if to.bits > M::BITS { limit.lt(whole.value) } else { limit.low().lt(whole.value.low()) };
    let invalid = a.magnitude().ge(F::power_of_two(to.bits)) | beyond;
    let integer = whole.value.negate_if(negative);
    let (min, max) = (to.most_negative_magnitude().wrapping_neg(), to.largest());
    let [nan, too_large, too_small] = cx.env.arch.rules().invalid_integer.results(min, max);
    let out_of_range = Wide::select(negative, too_small.into(), too_large.into());
    let substitute = Wide::select(a.is_nan(), nan.into(), out_of_range);
    Outcome {
        value: Wide::select(invalid, substitute, integer),
        flags: invalid.select(Flags::INVALID.word(), whole.flags),
    }
}

/// An integer, taken apart as a float would be.
pub(super) struct Normalized<M: Machine> {
    /// The sign, in the top bit.
    pub sign: Word<M>,
    /// The biased exponent.
    pub exponent: Word<M>,
    /// The magnitude with its leading one at the top. Bit 0 is sticky.
    pub top_aligned: Word<M>,
    /// Whether the integer is zero, which leaves the exponent meaningless.
    pub zero: Cond<M>,
}

impl Integer {
    /// Takes a value of this type apart. The high word counts only for types wider than a word.
    #[inline(always)]
    pub(super) fn normalize<M: Machine, F: Binary<M>>(self, n: Wide<M>) -> Normalized<M> {
        let long = self.bits > M::BITS;
        let top = if long { n.high() } else { n.low() };
        let sign = if self.signed { top & F::SIGN } else { Word::from(0) };
        let magnitude = n.negate_if(sign.is_negative());

        let (top_aligned, exponent) = if long {
            let (moved, shift) = magnitude.normalize();
            (moved.high_sticky(), Word::from(F::BIAS + 2 * M::BITS - 1) - shift)
        } else {
            let shift = (magnitude.low() | 1).leading_zeros();
            (magnitude.low() << shift, Word::from(F::BIAS + M::BITS - 1) - shift)
        };
        let zero = if long { n.high() | n.low() } else { n.low() }.eq(0);
        Normalized { sign, exponent, top_aligned, zero }
    }
}

/// An integer of the given type, rounded. The high word counts only for types wider than a word.
#[inline(always)]
pub fn from_integer<M: Machine, F: Binary<M>>(
    cx: &mut Context<M>,
    n: Wide<M>,
    from: Integer,
) -> Outcome<M> {
    let Normalized { sign, exponent, top_aligned, zero } = from.normalize::<M, F>(n);
    let base = sign | (exponent << F::FIELD_PLACE);
    let rounded = if from.bits > F::BIAS {
        // Only binary16 can overflow.
        round::<M, F>(cx, Unrounded { sign, exponent, significand: top_aligned.shr_sticky(1) })
    } else if from.bits > F::FRACTION_BITS {
        // Without its leading one, the significand has room for a carry.
        pack_normal::<M, F>(cx, base, top_aligned & F::MAGNITUDE, F::GUARD_BITS + 1)
    } else {
        Outcome::exact(base - F::MIN_NORMAL + (top_aligned >> F::EXPONENT_BITS))
    };
    // Zero is too common among short integers to be worth a branch. But with neither a branch nor
    // flags, compilers vectorise the caller's loop for SSE2, which has no shifts by lane.
    if (from.bits > 16 || !cx.wants_flags()) && cx.rules_out(zero) {
        rounded
    } else {
        rounded.unless(zero, Outcome::exact(Word::from(0)))
    }
}
