//! Conversions between floating-point formats. A NaN keeps its sign and the top of its payload,
//! where the architecture propagates NaNs at all.

use super::fields::SPARE_BITS;
use super::round::POINT;
use super::{Context, Outcome, Unrounded, round};
use crate::format::{BIAS, FRACTION_BITS, Format, INFINITY, MIN_NORMAL, SIGN, SPECIAL_FIELD};
use crate::machine::{Machine, Wide, Word};

/// The fraction bits in a binary64's high word.
const DOUBLE_HIGH_FRACTION_BITS: u32 = 52 - 32;
const DOUBLE_SPECIAL_FIELD: u32 = (1 << 11) - 1;
/// What turns a binary32 exponent into a binary64 one.
const DOUBLE_REBIAS: u32 = DOUBLE_SPECIAL_FIELD / 2 - BIAS;
/// The bits of a binary32 fraction that fall in a binary64's low word.
const SPILLED_BITS: u32 = FRACTION_BITS - DOUBLE_HIGH_FRACTION_BITS;

/// `a` rounded to a 16-bit format.
#[inline(always)]
pub fn narrow<M: Machine>(cx: &mut Context<M>, a: Word<M>, to: Format) -> Outcome<M> {
    // A quick run's result is normal, so its operand is too.
    let [a] = if cx.is_quick() { [a] } else { cx.read([a]) };
    let number = Unrounded::of(a.sign_bit(), cx.normalize(a));
    let finite = round(cx, to, number);
    if cx.is_quick() {
        return finite;
    }
    let special = Outcome::exact(a).unless(a.is_nan(), cx.env.arch.nan([a]));
    // The field is all ones or all zeros, so its low bits serve as the narrower field.
    let magnitude =
        (special.value >> to.missing_fraction_bits()) & ((SIGN >> to.missing_bits()) - 1);
    let sign = special.value.sign_bit() >> to.missing_bits();
    finite.unless(a.is_zero() | !a.is_finite(), special.with(sign | magnitude))
}

/// The binary32 value of a number in a 16-bit format, which is exact. Higher bits are ignored.
#[inline(always)]
pub fn widen<M: Machine>(cx: &mut Context<M>, bits: Word<M>, from: Format) -> Outcome<M> {
    let top_aligned = bits << from.missing_bits();
    // With the fraction in place, this reads as a binary32 number that is too small by `rebias`.
    let small = top_aligned.magnitude() >> (from.missing_bits() - from.missing_fraction_bits());
    let rebias = BIAS - from.bias();
    let sign = top_aligned.sign_bit();
    let [a] = if rebias == 0 {
        cx.read([top_aligned])
    } else if cx.rules_out(!small.within(MIN_NORMAL, from.special_field() << FRACTION_BITS)) {
        return Outcome::exact(sign | (small + (rebias << FRACTION_BITS)));
    } else {
        let number = cx.normalize(small);
        let finite = ((number.exponent + (rebias - 1)) << FRACTION_BITS)
            + (number.significand >> SPARE_BITS);
        let special = small.field().eq(from.special_field());
        [sign | special.select(small | INFINITY, small.ne(0).then(finite))]
    };
    if cx.rules_out(a.is_nan()) {
        return Outcome::exact(a);
    }
    Outcome::exact(a).unless(a.is_nan(), cx.env.arch.nan([a]))
}

/// `a` as a binary64 number, which is exact.
#[inline(always)]
pub fn to_f64<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M, Wide<M>> {
    // Doubling drops the sign bit.
    let doubled = a + a;
    if cx.rules_out(!doubled.within(2 * MIN_NORMAL, 2 * INFINITY)) {
        return Outcome::exact(double(a.sign_bit(), doubled, DOUBLE_REBIAS.into()));
    }
    let [a] = cx.read([a]);
    // A subnormal shifts up to exponent field 1, and the rebiasing makes up for that.
    let shift = a.field().max(1) - cx.normalize(a).exponent;
    let normal = Outcome::exact(a.sign_bit() | (a.magnitude() << shift));
    let single = cx.or_special(normal, a, Outcome::exact(a));
    let rebias = a.is_zero().select(0, Word::from(DOUBLE_REBIAS) - shift);
    let rebias = a.is_finite().select(rebias, DOUBLE_SPECIAL_FIELD - SPECIAL_FIELD);
    single.with(double(single.value.sign_bit(), single.value << 1, rebias))
}

/// The binary64 with the fields of a doubled binary32 magnitude, and `rebias` added to its exponent.
#[inline(always)]
fn double<M: Machine>(sign: Word<M>, doubled: Word<M>, rebias: Word<M>) -> Wide<M> {
    let zero = Word::from(0);
    let fields = M::wide_shl(Wide { high: zero, low: doubled }, Word::from(31 - SPILLED_BITS));
    M::wide_add(fields, Wide { high: sign | (rebias << DOUBLE_HIGH_FRACTION_BITS), low: zero })
}

/// A binary64 number rounded to binary32.
#[inline(always)]
pub fn from_f64<M: Machine>(cx: &mut Context<M>, double: Wide<M>) -> Outcome<M> {
    let sign = double.high.sign_bit();
    let field = double.high.magnitude() >> DOUBLE_HIGH_FRACTION_BITS;
    let moved = M::wide_shl(double, (POINT - DOUBLE_HIGH_FRACTION_BITS).into());
    let fraction = moved.high_sticky() & ((1 << POINT) - 1);
    // A subnormal binary64 is so far out of range that a false leading one changes nothing.
    let exponent = (field - DOUBLE_REBIAS).min_signed(SPECIAL_FIELD + 1);
    let finite = round(
        cx,
        Format::SINGLE,
        Unrounded { sign, exponent, significand: fraction | (1 << POINT) },
    );
    if cx.is_quick() {
        return finite;
    }

    let (special, has_fraction) = (field.eq(DOUBLE_SPECIAL_FIELD), fraction.ne(0));
    let flushed = cx.flushes(field.eq(0) & has_fraction, false.into());
    let zero = field.eq(0) & (!has_fraction | flushed.into());
    // Cutting the payload could leave an infinity, so a last bit is lent until the NaN is quiet.
    let payload = fraction >> (POINT - FRACTION_BITS);
    let nan = cx.env.arch.nan([sign | INFINITY | payload | 1]);
    let kept_last_bit = nan.value & (payload | !1);
    finite
        .unless(zero | special, Outcome::exact(sign | special.then(INFINITY)))
        .unless(special & has_fraction, nan.with(kept_last_bit))
}
