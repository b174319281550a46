//! Derivatives and subgroup operations, which combine the values of several invocations.
//!
//! No invocation knows how small the others' values are, so each of these issues the device's
//! instruction for every case, and picks afterwards. The formulas are written for binary32.

use spirv::Op as Spirv;
use subnormal::Rounding;
use subnormal::format::{FRACTION, INFINITY, QUIET, SIGN, power_of_two};
use subnormal::machine::{Cond, Pair};
use subnormal::routines::Integer;
use subnormal_codegen::graph::{Bits, Op, Truth, Value};
use subnormal_codegen::{Fpu, Operation, Part, Relation};

use super::{Real, Site, Words, convert};
use crate::ir::Scalar;

/// Numbers below this are scaled. Sums of the others are multiples of 2^-83, and so never subnormal.
const SMALL: u32 = power_of_two(-60);
const BINADES: i32 = 64;

fn across<'g>(op: Spirv, x: Bits<'g>) -> Bits<'g> {
    let gives_truth = matches!(op, Spirv::GroupNonUniformAllEqual | Spirv::SubgroupAllEqualKHR);
    Value::word(Op::Across { instruction: op as u16, gives_truth }, [x])
}

/// A formula for each component of the operand. A 16-bit float goes through binary32, whose
/// precision is enough that rounding a difference twice is the same as rounding it once.
///
/// The arithmetic of binary64 has become loops by now, which leaves only the test for equality.
pub(super) fn in_any_format<'g>(
    site: &Site<'g>,
    formula: fn(Spirv, Real<'g>) -> Real<'g>,
) -> Words<'g> {
    let [operand] = site.operands()?;
    let gives_truth = site.result?.scalar == Scalar::Bool;
    let component = |&x: &Real<'g>| match operand.shape.scalar {
        Scalar::Single => Some(formula(site.op, x)),
        Scalar::Narrow(format) => {
            let result = formula(site.op, convert::widen(x, format));
            let rounding = site.plan.method.rounding;
            Some(if gives_truth { result } else { convert::narrow(result, format, rounding) })
        }
        Scalar::Double => gives_truth.then(|| all_doubles_equal(site.op, x)),
        _ => None,
    };
    operand.words.iter().map(component).collect()
}

/// The operand as arithmetic sees it.
fn read(x: Real<'_>) -> Bits<'_> {
    if x.formula.plan.method.flush { x.bits().flushed() } else { x.bits() }
}

fn is_small(x: Real<'_>) -> Truth<'_> {
    x.bits().magnitude().lt(SMALL)
}

/// A linear instruction applied to the small values alone, with `filler` in place of the others.
fn of_small(op: Spirv, x: Real<'_>, filler: u32) -> Real<'_> {
    let scaled = is_small(x).select((x * x.with(power_of_two(BINADES))).bits(), filler);
    x.with(across(op, scaled)) * x.with(power_of_two(-BINADES))
}

pub(super) fn derivative(op: Spirv, x: Real<'_>) -> Real<'_> {
    let method = x.formula.plan.method;
    if !x.is_lax() || (method.rounding == Rounding::TowardZero && method.fpu != Fpu::Exact) {
        // The device's instruction rounds as it likes, and a coarse one picks its own pair of
        // pixels. So subtract the two values ourselves. A fine derivative may stand for any.
        let along_x = matches!(op, Spirv::DPdx | Spirv::DPdxFine | Spirv::DPdxCoarse);
        let [first, second] = pair(if along_x { Spirv::DPdxFine } else { Spirv::DPdyFine }, x);
        return second - first;
    }
    // A difference below 2^-90 comes from two small values, or from two equal ones.
    let native = x.inexact().with(across(op, x.bits()));
    of_small(op, x, 0).or_else(native.bits().magnitude().lt(power_of_two(-90)), native)
}

/// The two values whose difference a fine derivative is. One of them is the invocation's own.
///
/// The derivative of a small integer is exact, so those of three 11-bit digits give the distance
/// between the two bit patterns. A fourth tells which end is ours. If our digit `s` is the first
/// and the other is `s + d`, their squares differ by `2sd + d²`. If ours is the second, they differ
/// by `2sd - d²`. So the derivative of the squares exceeds the sum of `2sd` only in the first place.
fn pair(op: Spirv, x: Real<'_>) -> [Real<'_>; 2] {
    const DIGIT_BITS: u32 = 11;
    let difference = |integer| {
        let derivative = x.with(across(op, Value::word(Op::UToF, [integer])));
        derivative.apply(Operation::ToInteger(Integer::I32, Rounding::TowardZero, Part::Low), &[])
    };
    let [mut distance, mut squares, mut doubled_products] = [x.with(0).bits(); 3];
    for shift in [0, DIGIT_BITS, 2 * DIGIT_BITS] {
        let digit = (x.bits() >> shift) & ((1 << DIGIT_BITS) - 1);
        let step = difference(digit).bits();
        distance = distance + (step << shift);
        squares = squares + digit * digit;
        doubled_products = doubled_products + ((digit * step) << 1);
    }
    let is_second = (difference(squares).bits() - doubled_products).is_negative();
    let first = is_second.select(x.bits() - distance, x.bits());
    [x.with(first), x.with(first + distance)]
}

pub(super) fn width([along_x, along_y]: [Spirv; 2], x: Real<'_>) -> Real<'_> {
    derivative(along_x, x).abs() + derivative(along_y, x).abs()
}

/// The order of a subgroup sum is free, so the small terms may be added up apart. -0 changes no sum.
pub(super) fn sum(x: Real<'_>) -> Real<'_> {
    let large = across(Spirv::GroupNonUniformFAdd, is_small(x).select(SIGN, x.bits()));
    x.inexact().with(large) + of_small(Spirv::GroupNonUniformFAdd, x, SIGN)
}

/// Multiplies the fractions and adds the powers. With fractions from 3/4 to 3/2, the product of a
/// subgroup's 128 at most stays normal.
pub(super) fn product(x: Real<'_>) -> Real<'_> {
    let (fraction, power) =
        (x.apply(Operation::FrexpFraction, &[]), x.apply(Operation::FrexpPower, &[]));
    let doubling = (fraction.bits() & FRACTION).lt(QUIET).then(1);
    let fractions = across(
        Spirv::GroupNonUniformFMul,
        fraction.apply(Operation::Ldexp, &[x.with(doubling)]).bits(),
    );
    let powers = across(Spirv::GroupNonUniformIAdd, power.bits() - doubling);
    x.inexact().with(fractions).apply(Operation::Ldexp, &[x.with(powers)])
}

/// Compares by integer keys. NaNs are skipped by standing in for the identity, which is the
/// infinity at the far end. The integer instruction's own identity lies beyond it.
pub(super) fn extremum(greatest: bool, x: Real<'_>) -> Real<'_> {
    let identity =
        x.with(if greatest { SIGN | INFINITY } else { INFINITY }).bits().total_order_key() ^ SIGN;
    let key = x.bits().is_nan().select(identity, read(x).total_order_key() ^ SIGN);
    let best = if greatest {
        across(Spirv::GroupNonUniformUMax, key).max(identity)
    } else {
        across(Spirv::GroupNonUniformUMin, key).min(identity)
    };
    x.with((best ^ SIGN).total_order_key())
}

/// Equal floats have equal bits, but for the two zeros. NaNs equal nothing.
pub(super) fn all_equal(op: Spirv, x: Real<'_>) -> Real<'_> {
    let bits = read(x).is_zero().select(0, x.bits());
    x.with_truth(Cond(across(op, bits).0) & !x.bits().is_nan())
}

fn all_doubles_equal(op: Spirv, x: Real<'_>) -> Real<'_> {
    let zero = x.constant(0.0);
    let is_zero = x.relates(Relation::EQUAL, zero);
    let Pair { high, low } = Value::split(zero.or_else(is_zero, x).bits());
    x.with_truth(Cond(across(op, high).0) & Cond(across(op, low).0) & !x.is_nan())
}
