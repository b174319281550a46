//! Conversions and packing.

use subnormal::Rounding;
use subnormal::format::Format;
use subnormal::machine::Pair;
use subnormal::routines::Integer;
use subnormal_codegen::graph::Value;
use subnormal_codegen::{Operation, Part};

use super::{Operand, Real, Site, Words};
use crate::ir::Scalar;

/// The words of one result of the given type.
fn parts(scalar: Scalar) -> impl Iterator<Item = Part> {
    Part::BOTH.into_iter().take(scalar.words())
}

/// An integer of the given width, extended from the low bits of a word.
fn extended(word: Real<'_>, from: Integer) -> Real<'_> {
    let spare = 32u32.saturating_sub(from.bits);
    let top = word.bits() << spare;
    word.with(if from.signed { top.shr_signed(spare) } else { top >> spare })
}

/// A 16-bit float in the low bits of a word, under the denorm mode that its width has.
fn under_its_mode(narrow: Real<'_>, format: Format) -> Real<'_> {
    const HALF_SIGN: u32 = 0x8000;
    if format != Format::HALF || !narrow.formula.plan.flushes_halves {
        return narrow;
    }
    let bits = narrow.bits();
    narrow.with((bits & format.infinity()).eq(0).select(bits & HALF_SIGN, bits))
}

pub(super) fn widen(narrow: Real<'_>, format: Format) -> Real<'_> {
    under_its_mode(narrow, format).apply(Operation::Widen(format), &[])
}

pub(super) fn narrow(single: Real<'_>, format: Format, rounding: Rounding) -> Real<'_> {
    under_its_mode(single.apply(Operation::Narrow(format, rounding), &[]), format)
}

/// An operand of any float type, as the floats of the result.
///
/// Every conversion goes through binary32. That holds any 16-bit float exactly. A binary64 on its way
/// to 16 bits is rounded to odd first, which leaves the second rounding as a single one would be.
pub(super) fn to_result_type<'g>(operand: &Operand<'g>, site: &Site<'g>) -> Words<'g> {
    let (from, to) = (operand.shape.scalar, site.result?.scalar);
    let rounding = |default| site.rounding.unwrap_or(default);
    let convert = |x: Real<'g>| {
        let single = match from {
            _ if from == to => return Some(x),
            Scalar::Single => x,
            Scalar::Narrow(format) => widen(x, format),
            // The device has widened it, and binary16 subnormals were up to it.
            Scalar::StoredHalf => x.inexact(),
            Scalar::Double => {
                let mode = if to == Scalar::Single {
                    rounding(site.plan.method.rounding)
                } else {
                    Rounding::Odd
                };
                let Pair { high, low } = Value::split(x.bits());
                x.with(low).apply(Operation::FromDouble(mode), &[x.with(high)])
            }
            Scalar::Bool | Scalar::Int(_) => return None,
        };
        let half = |single| narrow(single, Format::HALF, rounding(site.plan.half_rounding));
        Some(match to {
            Scalar::Single => single,
            Scalar::Narrow(Format::HALF) => half(single),
            // The rounding modes of entry points do not reach bfloat16.
            Scalar::Narrow(format) => narrow(single, format, rounding(Rounding::NearestEven)),
            // The device converts a value that is rounded already. Binary16 subnormals are up to it.
            Scalar::StoredHalf => half(single.inexact()).apply(Operation::Widen(Format::HALF), &[]),
            Scalar::Double => {
                let [low, high] =
                    Part::BOTH.map(|part| single.apply(Operation::ToDouble(part), &[]).bits());
                x.with(Value::join(Pair { high, low }, low))
            }
            Scalar::Bool | Scalar::Int(_) => return None,
        })
    };
    operand.words.iter().copied().map(convert).collect()
}

pub(super) fn float_to_float<'g>(site: &Site<'g>) -> Words<'g> {
    let [from] = site.operands()?;
    to_result_type(from, site)
}

pub(super) fn float_to_integer<'g, const SIGNED: bool>(site: &Site<'g>) -> Words<'g> {
    let ([from], scalar) = (site.operands()?, site.result?.scalar);
    let Scalar::Int(Integer { bits, .. }) = scalar else { return None };
    let (to, rounding) =
        (Integer { bits, signed: SIGNED }, site.rounding.unwrap_or(Rounding::TowardZero));
    Some(
        from.words
            .iter()
            .flat_map(|&x| {
                parts(scalar)
                    .map(move |part| x.apply(Operation::ToInteger(to, rounding, part), &[]))
            })
            .collect(),
    )
}

pub(super) fn integer_to_float<'g, const SIGNED: bool>(site: &Site<'g>) -> Words<'g> {
    let [operand] = site.operands()?;
    let Scalar::Int(Integer { bits, .. }) = operand.shape.scalar else { return None };
    let from = Integer { bits, signed: SIGNED };
    let operation =
        Operation::FromInteger(from, site.rounding.unwrap_or(site.plan.method.rounding));
    Some(
        operand
            .components()
            .map(|words| extended(words[0], from).apply(operation, &words[1..]))
            .collect(),
    )
}

pub(super) fn ldexp<'g>(site: &Site<'g>) -> Words<'g> {
    let [x, powers] = site.operands()?;
    let Scalar::Int(Integer { bits, .. }) = powers.shape.scalar else { return None };
    let power = |words: &[Real<'g>]| match *words {
        // A power that needs its high word is as good as the largest one of that sign.
        [low, high] => {
            let saturated = high.bits().is_negative().select(i32::MIN as u32, i32::MAX as u32);
            low.with(high.bits().eq(low.bits().shr_signed(31)).select(low.bits(), saturated))
        }
        _ => extended(words[0], Integer { bits, signed: true }),
    };
    let powers: Vec<_> = powers.components().map(power).collect();
    Some(
        x.words
            .iter()
            .zip(powers.iter().cycle())
            .map(|(x, &power)| x.apply(Operation::Ldexp, &[power]))
            .collect(),
    )
}

/// Packs each component's field into one word, the first lowest.
fn pack<'g>(site: &Site<'g>, field: impl Fn(Real<'g>, u32) -> Real<'g>) -> Words<'g> {
    let [vector] = site.operands()?;
    let bits = 32 / vector.words.len() as u32;
    let fields = (0..).zip(&vector.words).map(|(index, &x)| {
        x.with((field(x, bits).bits() & (u32::MAX >> (32 - bits))) << (index * bits))
    });
    (bits == 8 || bits == 16).then(|| {
        fields.reduce(|all, field| all.with(all.bits() | field.bits())).into_iter().collect()
    })
}

fn unpack<'g>(site: &Site<'g>, component: impl Fn(Real<'g>, u32) -> Real<'g>) -> Words<'g> {
    let ([packed], count) = (site.operands()?, site.result?.rows as u32);
    let (word, bits) = (packed.words[0], 32 / count);
    (bits == 8 || bits == 16).then(|| {
        (0..count).map(|index| component(word.with(word.bits() >> (index * bits)), bits)).collect()
    })
}

pub(super) fn pack_halves<'g>(site: &Site<'g>) -> Words<'g> {
    let rounding = site.plan.pack_rounding.unwrap_or(Rounding::TowardZero);
    let ours =
        *pack(site, |x, _| x.apply(Operation::Narrow(Format::HALF, rounding), &[]))?.first()?;
    let Some(native) = site.native else { return Some(vec![ours]) };
    // The device rounds as it likes, but a zero of its may be a flushed subnormal. Ours is
    // truncated, so it is zero too wherever any rounding gives zero.
    let field = |shift: u32| {
        let (whole, magnitude) = (0xFFFF << shift, 0x7FFF << shift);
        (native.bits() & magnitude).eq(0).select(ours.bits(), native.bits()) & whole
    };
    Some(vec![native.inexact().with(field(0) | field(16))])
}

pub(super) fn unpack_halves<'g>(site: &Site<'g>) -> Words<'g> {
    unpack(site, |field, _| widen(field, Format::HALF))
}

/// The normalized integer that stands for 1.
fn unit(bits: u32, signed: bool) -> f64 {
    ((1u32 << (bits - u32::from(signed))) - 1).into()
}

pub(super) fn pack_normalized<'g, const SIGNED: bool>(site: &Site<'g>) -> Words<'g> {
    pack(site, |x, bits| {
        let scaled = x.clamp(x.constant(if SIGNED { -1.0 } else { 0.0 }), x.constant(1.0))
            * x.constant(unit(bits, SIGNED));
        scaled.apply(Operation::ToInteger(Integer::I32, Rounding::NearestEven, Part::Low), &[])
    })
}

pub(super) fn unpack_normalized<'g, const SIGNED: bool>(site: &Site<'g>) -> Words<'g> {
    unpack(site, |field, bits| {
        let from = Integer { bits, signed: SIGNED };
        let x = extended(field, from)
            .apply(Operation::FromInteger(from, site.plan.method.rounding), &[])
            / field.constant(unit(bits, SIGNED));
        if SIGNED { x.max(x.constant(-1.0)) } else { x }
    })
}
