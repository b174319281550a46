//! Conversions between floating-point formats. A NaN keeps its sign and the top of its payload,
//! where the architecture propagates NaNs at all.
//!
//! They run on the words of the narrower format. So numbers come and go as double words, with the
//! number at the top: binary64 fills both halves, and the other formats leave the lower one zero.

use super::fields::Fields;
use super::nan::{default_nan, nan_result, signals};
use super::{Context, Outcome, Unrounded, round};
use crate::Flags;
use crate::arch::{DefaultNan, NanChoice};
use crate::format::Binary;
use crate::machine::{Machine, Wide, Word};

/// A number of the format `S`, in the format `D`.
#[inline(always)]
pub fn convert<M: Machine, S: Binary<M>, D: Binary<M>>(
    cx: &mut Context<M>,
    number: Wide<M>,
) -> Outcome<M, Wide<M>> {
    // Neither x86 nor Arm flushes the binary16 side of a conversion.
    cx.env.flush_half = false;
    if const { D::FRACTION_BITS > S::FRACTION_BITS && D::EXPONENT_BITS >= S::EXPONENT_BITS } {
        let (a, arch) = (S::new(number.high()), cx.env.arch);
        let widened = widen::<M, S, D>(cx, a);
        if cx.is_quick() || arch.rules().default_nan != DefaultNan::InvertedQuietBit {
            return widened;
        }
        // This default NaN has ones to the end of its fraction, where widening has put zeros.
        let nan = Wide::new(default_nan::<M, D>(arch), if D::IS_SPLIT { u64::MAX } else { 0 });
        widened.with(Wide::select(a.is_nan(), nan, widened.value))
    } else {
        let rounded = narrow::<M, S, D>(cx, number);
        rounded.with(Wide::new(rounded.value, 0))
    }
}

/// A conversion that may round.
#[inline(always)]
fn narrow<M: Machine, S: Binary<M>, D: Binary<M>>(
    cx: &mut Context<M>,
    number: Wide<M>,
) -> Outcome<M> {
    let (quick, top) = (cx.is_quick(), S::new(number.high()));
    // The fraction, moved to just below `POINT`. Parts of the exponent field remain above it.
    let fraction = number.shl_short(S::POINT - S::FIELD_PLACE).high_sticky();
    let (exponent, significand) = if S::IS_SPLIT {
        // A subnormal binary64 is so far out of range that a false leading one changes nothing.
        let unit = 1_u64 << S::POINT;
        (top.field(), (fraction & (unit - 1)) | unit)
    } else {
        let normalized = top.normalize(quick);
        (normalized.exponent, normalized.significand >> 1)
    };
    let sign = top.sign_bit();
    let unrounded = Unrounded { sign, exponent: exponent + D::BIAS - S::BIAS, significand };
    // A quick run takes only normal results, and a padded format has room for any exponent.
    let limited = if quick || D::PADDING > 0 { unrounded } else { unrounded.limited::<D>() };
    let finite = round::<M, D>(cx, limited);
    // A normal result implies a normal operand, unless the result's format has the wider range.
    if cx.rules_out(!top.is_normal() & (S::BIAS < D::BIAS).into()) {
        return finite;
    }

    // With the lower word as a sticky bit, the upper word alone shows the class of the number.
    let a = S::new(number.high_sticky());
    if !S::IS_HALF {
        cx.note_subnormals::<S>(a.is_subnormal(), false.into());
    }
    let zero = a.magnitude().lt(if cx.flushes_inputs::<S>() { S::MIN_NORMAL } else { 1 });
    let special = !a.is_finite();
    let nan = if cx.env.arch.rules().nan_choice != NanChoice::Default {
        let payload = fraction >> (S::POINT - D::FIELD_PLACE);
        sign | D::NAN | (payload & (D::MIN_NORMAL - D::MIN_SUBNORMAL))
    } else {
        default_nan::<M, D>(cx.env.arch)
    };
    finite
        .unless(zero | special, Outcome::exact(sign | special.then(D::INFINITY)))
        .unless(a.is_nan(), Outcome::raising(nan, signals(cx.env.arch, a), Flags::INVALID))
}

/// A conversion that is exact.
#[inline(always)]
fn widen<M: Machine, S: Binary<M>, D: Binary<M>>(cx: &mut Context<M>, a: S) -> Outcome<M, Wide<M>> {
    if const { S::EXPONENT_BITS == D::EXPONENT_BITS } {
        // Bfloat16 with its padding is binary32 already.
        let [a] = cx.read([a]);
        let mut same = Outcome::exact(a.bits());
        if !cx.rules_out(a.is_nan()) {
            same = same.unless(a.is_nan(), nan_result(cx.env.arch, [a]));
        }
        return same.with(Wide::new(same.value, 0));
    }
    let rebias = Word::from(D::BIAS - S::BIAS);
    if cx.rules_out(!a.doubled().within(2 * S::MIN_NORMAL, 2 * S::INFINITY)) {
        return Outcome::exact(moved::<M, S, D>(a, rebias));
    }
    // Reading may raise the denormal flag, which a conversion from binary16 never does.
    let [a] = if S::IS_HALF { [a] } else { cx.read([a]) };
    // A subnormal shifts up to exponent field 1, and the rebiasing makes up for that.
    let shift = a.normalizing_shift() - S::EXPONENT_BITS;
    let lifted =
        cx.or_nan(Outcome::exact(a.sign_bit() | (a.magnitude() << shift)), a.is_nan(), [a]);
    let rebias = a.is_zero().select(0, rebias - shift);
    let rebias = a.is_finite().select(rebias, D::SPECIAL_FIELD - S::SPECIAL_FIELD);
    lifted.with(moved::<M, S, D>(S::new(lifted.value), rebias))
}

/// The fields of `a` in their places in `D`, with `rebias` added to the exponent.
#[inline(always)]
fn moved<M: Machine, S: Binary<M>, D: Binary<M>>(a: S, rebias: Word<M>) -> Wide<M> {
    // The exponent field is wider by some bits, and the doubling must be undone.
    let shift = D::EXPONENT_BITS - S::EXPONENT_BITS + 1;
    let above = a.sign_bit() | (rebias << D::FIELD_PLACE);
    if D::IS_SPLIT {
        Wide::new(0, a.doubled()).shl_short(M::BITS - shift) + Wide::new(above, 0)
    } else {
        Wide::new((a.doubled() >> shift) + above, 0)
    }
}
