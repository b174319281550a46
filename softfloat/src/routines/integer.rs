//! Rounding to integers, and conversions to and from integer types.

use super::fields::SPARE_BITS;
use super::round::{POINT, pack_normal, round_off, rounds_to_one};
use super::{Context, Outcome, Unrounded, round};
use crate::format::{BIAS, FRACTION_BITS, Format, MIN_NORMAL, ONE, SIGN, power_of_two};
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

    /// The width of the magnitudes that a quick run takes. Wider ones would need a second shift.
    #[inline(always)]
    fn quick_bits(self) -> u32 {
        Ord::min(self.bits - self.signed as u32, 62)
    }

    /// `2^quick_bits - 1` as a float, rounded up. Smaller magnitudes fit however they round.
    #[inline(always)]
    fn quick_limit(self) -> u32 {
        let one_in_last_places = (2 * MIN_NORMAL).unbounded_shr(self.quick_bits());
        power_of_two(self.quick_bits() as i32) - one_in_last_places
    }

    #[inline(always)]
    fn most_negative_magnitude(self) -> u64 {
        if self.signed { self.largest() + 1 } else { 0 }
    }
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
    // The bit pattern itself is rounded, since a carry out of the fraction raises the exponent.
    // From 1 to 2 the last kept bit is the exponent's, which is odd just as the leading one is.
    let dropped = (Word::from(INTEGRAL_EXPONENT) - a.field()) & 31;
    let between = round_off(rounding, a, a, dropped).value << dropped;
    let small = rounds_to_one(rounding, a).select(a.sign_bit() | ONE, a.sign_bit());
    let bits = a.magnitude().lt(INTEGRAL).select(a.magnitude().lt(ONE).select(small, between), a);
    let rounded = Outcome::raising(bits, bits.ne(a) & exact.into(), Flags::INEXACT);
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

/// `|a|` rounded to an integer, if that is below `2^bits`, and as a mode rounds numbers of its sign.
#[inline(always)]
fn whole_part<M: Machine>(a: Word<M>, bits: u32, rounding: Rounding) -> Outcome<M, Wide<M>> {
    // Below a half, the magnitude itself will do: it is less than 2^30, and zero only for a zero.
    let significand_q30 =
        a.magnitude().lt(power_of_two(-1)).select(a.magnitude(), ((a << SPARE_BITS) | SIGN) >> 1);
    let dropped = Word::from(BIAS + POINT) - a.field();
    let rounded = round_off(rounding, a, significand_q30, dropped.max_signed(0).min(31));
    let (word, zeros) = (rounded.value, dropped.max_signed(0) - dropped);
    let zero = Word::from(0);
    // The significand has 31 bits, so a number of `bits` needs at most `bits - 31` zeros after it.
    rounded.with(match bits {
        ..=31 => Wide { high: zero, low: word },
        32 => Wide { high: zero, low: dropped.is_negative().select(word + word, word) },
        33..=62 => M::wide_shl(Wide { high: zero, low: word }, zeros & 31),
        _ => {
            let far = zeros.gt(31);
            M::wide_shl(Wide { high: far.then(word), low: far.select(0, word) }, zeros & 31)
        }
    })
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
    let negative = a.is_negative();
    // Saturating a single word costs less than a mispredicted branch.
    let tested = if to.signed { a.magnitude() } else { a };
    if (cx.wants_flags() || to.bits > 32) && cx.rules_out(tested.ge(to.quick_limit())) {
        let whole = whole_part(a, to.quick_bits(), rounding);
        return whole.with(M::wide_negate_if(negative & to.signed.into(), whole.value));
    }

    let whole = whole_part(a, to.bits, rounding);
    let limit = M::wide_select(negative, to.most_negative_magnitude().into(), to.largest().into());
    let invalid = a.magnitude().ge(power_of_two(to.bits as i32)) | limit.lt(whole.value);
    let integer = M::wide_negate_if(negative, whole.value);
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
    let rounded = if format == Format::SINGLE {
        // Without its leading one, the significand has room for a carry.
        let (head, fraction_q31) = (sign | (exponent << FRACTION_BITS), top_aligned.magnitude());
        if from.bits <= FRACTION_BITS {
            Outcome::exact(head - MIN_NORMAL + (top_aligned >> SPARE_BITS))
        } else {
            pack_normal(cx, head, fraction_q31, SPARE_BITS)
        }
    } else {
        let significand = top_aligned.shr_sticky(31 - POINT);
        round(cx, format, Unrounded { sign, exponent, significand })
    };
    let zero = if long { n.high | n.low } else { n.low }.eq(0);
    // Zero is too common among short integers to be worth a branch. But with neither a branch nor
    // flags, compilers vectorise the caller's loop for SSE2, which has no shifts by lane.
    if (from.bits > 16 || !cx.wants_flags()) && cx.rules_out(zero) {
        rounded
    } else {
        rounded.unless(zero, Outcome::exact(Word::from(0)))
    }
}
