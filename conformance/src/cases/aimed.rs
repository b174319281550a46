//! Random cases built backwards from the result that they should nearly have.
//!
//! Only integer arithmetic is used, so the cases don't depend on the host's FPU or its mode.

use super::rng::{Rng, ones};
use crate::operation::{Format, Operands, Operation, Type};

const F32: Format = Format::F32;
const FRACTION: u32 = F32.fraction_bits;
const PRECISION: i32 = FRACTION as i32 + 1;
const BIAS: i32 = F32.bias();
const MAX_EXPONENT: i32 = 2 * BIAS;
const ONE: u64 = F32.min_normal();

/// One case for `operation`. The random number `style` picks among the kinds of case, by its
/// remainders modulo 3, 4 and 5.
pub(super) fn case(operation: Operation, style: u32, rng: &mut Rng) -> Operands {
    use Operation::*;
    let types = operation.operands();
    if style.is_multiple_of(5) {
        return std::array::from_fn(|i| types.get(i).map_or(0, |&ty| any(ty, rng)));
    }
    let pair = |[a, b]: [u64; 2]| [a, b, 0];
    let single = match (operation, types[0], operation.results()[0]) {
        (MulAdd, ..) => return fused(style, rng),
        (Mul, ..) => return pair(factors(style, rng).map(|factor| factor.bits(rng))),
        (Div, ..) => return pair(quotient(rng)),
        (Rem | Fmod, ..) => return pair(multiple(rng)),
        (Scalbn, ..) => return pair(scaling(rng)),
        _ if types.len() == 2 => return pair(terms(style, rng)),
        (Sqrt, ..) => square(rng),
        (_, Type::F32, Type::F16) => narrowing(F32, Format::F16, rng),
        (_, Type::F32, Type::Bf16) => narrowing(F32, Format::BF16, rng),
        (_, Type::F64, _) => narrowing(Format::F64, F32, rng),
        (_, Type::F32, result) if !style.is_multiple_of(4) => near_integer(result, rng),
        (_, ty @ (Type::Signed(_) | Type::Unsigned(_)), result) => integer(ty, result, rng),
        (_, ty, _) => any(ty, rng),
    };
    [single, 0, 0]
}

/// A magnitude with a biased exponent of any size, and a significand from `ONE` to `2 * ONE`.
#[derive(Clone, Copy)]
struct Value {
    exponent: i32,
    significand: u64,
}

impl Value {
    fn with_exponent(exponent: i32, rng: &mut Rng) -> Self {
        Self { exponent, significand: ONE | rng.pattern(FRACTION) }
    }

    /// Truncates `wide * 2^(exponent - BIAS - point)`, which is not zero.
    fn truncate(exponent: i32, wide: u64, point: u32) -> Self {
        let top = wide.ilog2();
        let significand = wide << (63 - top) >> (63 - FRACTION);
        Self { exponent: exponent + top as i32 - point as i32, significand }
    }

    fn times(self, other: Self) -> Self {
        let exponent = self.exponent + other.exponent - BIAS;
        Self::truncate(exponent, self.significand * other.significand, 2 * FRACTION)
    }

    /// Moves it by up to two units in the last place.
    fn nudge(self, rng: &mut Rng) -> Self {
        let moved = self.significand.wrapping_add_signed(rng.pick(&[0, 0, 1, 1, -1, 2]));
        Self::truncate(self.exponent, moved, FRACTION)
    }

    /// Encodes it with a random sign, truncating it if it is subnormal.
    fn bits(self, rng: &mut Rng) -> u64 {
        let field = self.exponent.clamp(1, MAX_EXPONENT) as u64 - 1;
        let significand = self.significand.unbounded_shr(denormalisation(self.exponent));
        (rng.bits(1) * F32.sign()) | (field * ONE + significand)
    }
}

/// A biased exponent for a result: often subnormal, or next to either end of the normal range.
fn result_exponent(format: Format, rng: &mut Rng) -> i32 {
    let (bias, precision) = (format.bias(), format.fraction_bits as i32 + 1);
    let (low, high) = rng.pick(&[
        (-precision - 1, 1),
        (-1, 2),
        (1, precision + 10),
        (bias - 10, bias + 10),
        (1, 2 * bias),
        (2 * bias - 1, 2 * bias + 1),
    ]);
    rng.between(low, high)
}

/// How many bits of a significand are lost because its biased exponent is below the normal range.
fn denormalisation(exponent: i32) -> u32 {
    (1 - exponent).max(0) as u32
}

/// Any value of a type, with zeros, subnormals, infinities and NaNs over-represented.
fn any(ty: Type, rng: &mut Rng) -> u64 {
    let (random, pattern) = (rng.bits(ty.width()), rng.pattern(ty.width()));
    let Some(format) = ty.format() else { return rng.pick(&[random, pattern]) };
    let (sign, fraction) = (random & format.sign(), rng.pattern(format.fraction_bits));
    let (normal, special) = (random & format.infinity(), format.infinity());
    sign | rng.pick(&[random, random, pattern, normal | fraction, fraction, special | fraction, 0])
}

/// Two terms that cancel, or whose sum is near a tie.
fn terms(style: u32, rng: &mut Rng) -> [u64; 2] {
    let a = Value::with_exponent(result_exponent(F32, rng), rng);
    let distance = rng.below(PRECISION as u32 + 4);
    let mut b = Value::with_exponent(a.exponent - distance as i32, rng);
    match style % 4 {
        0 => b = a.nudge(rng),
        1 => b = Value { significand: a.significand ^ rng.bits(distance.min(FRACTION)), ..a },
        2 => {
            // A carry or a borrow moves the rounding position by one.
            let dropped = distance.saturating_add_signed(rng.between(-1, 1));
            b.significand = ONE | rng.near_tie(b.significand, dropped);
        }
        _ => {}
    }
    let [a, b] = [a, b].map(|term| term.bits(rng));
    rng.pick(&[[a, b], [b, a]])
}

/// A result near a tie or an exact value at its own precision, subnormal or not.
fn target(rng: &mut Rng) -> Value {
    let Value { exponent, significand } = Value::with_exponent(result_exponent(F32, rng), rng);
    Value { exponent, significand: ONE | rng.near_tie(significand, denormalisation(exponent)) }
}

/// Two exponents whose product has the exponent `product`. Most often both are normal.
fn split(product: i32, rng: &mut Rng) -> [i32; 2] {
    let lowest = if rng.one_in(4) { 1 - FRACTION as i32 } else { 1 };
    let sum = (product + BIAS).clamp(2 * lowest, 2 * MAX_EXPONENT);
    let first = rng.between(lowest.max(sum - MAX_EXPONENT), MAX_EXPONENT.min(sum - lowest));
    [first, sum - first]
}

/// Two factors whose product is hard to round.
fn factors(style: u32, rng: &mut Rng) -> [Value; 2] {
    let product = target(rng);
    let [mut a, mut b] = split(product.exponent, rng).map(|e| Value::with_exponent(e, rng));
    match style % 3 {
        0 => {
            let wide = (product.significand << 32) / a.significand;
            b = Value::truncate(b.exponent, wide, 32).nudge(rng);
        }
        1 => {
            // An odd number has an inverse modulo 2^n, so the product's low bits can be chosen.
            // It is its own inverse to 3 bits, and each Newton step doubles that.
            a.significand |= 1;
            let step = |x: u64| x.wrapping_mul(2_u64.wrapping_sub(a.significand.wrapping_mul(x)));
            let inverse = step(step(step(a.significand)));
            let dropped = FRACTION + rng.below(2);
            b.significand = ONE | rng.near_tie(0, dropped).wrapping_mul(inverse) & ones(FRACTION);
        }
        _ => {}
    }
    [a, b]
}

/// The operands of a fused multiply-add that cancels, or that a second rounding would spoil.
fn fused(style: u32, rng: &mut Rng) -> Operands {
    let [mut a, mut b] = factors(style, rng);
    let product = a.times(b);
    let c = match style % 4 {
        0 => product.nudge(rng),
        1 => {
            // (1 + x)(1 - x) is so close to 1 that binary64 takes c plus it for a tie.
            let c = Value::with_exponent(result_exponent(F32, rng), rng);
            let x = 1 + rng.bits(8);
            let [first, second] = split(c.exponent.max(1) - PRECISION, rng);
            a = Value::truncate(first, ONE + x, FRACTION);
            b = Value::truncate(second, 2 * (ONE - x), FRACTION + 1);
            c
        }
        2 => Value::with_exponent(product.exponent + rng.between(-3, 3), rng),
        _ => Value::with_exponent(product.exponent + rng.between(-75, PRECISION + 3), rng),
    };
    [a, b, c].map(|operand| operand.bits(rng))
}

/// A dividend and a divisor whose quotient is hard to round.
fn quotient(rng: &mut Rng) -> [u64; 2] {
    let quotient = target(rng);
    let shift = BIAS - quotient.exponent;
    let exponent = rng.between(shift.max(0) - FRACTION as i32, MAX_EXPONENT + shift.min(0));
    let divisor = Value::with_exponent(exponent, rng);
    let halves = (2 * quotient.significand + rng.bits(1)) * divisor.significand;
    let dividend = Value::truncate(exponent - shift, halves, 2 * FRACTION + 1).nudge(rng);
    [dividend, divisor].map(|operand| operand.bits(rng))
}

/// A dividend near a multiple of half the divisor.
fn multiple(rng: &mut Rng) -> [u64; 2] {
    let mut divisor = Value::with_exponent(result_exponent(F32, rng), rng);
    divisor.significand &= !ones(rng.below(FRACTION));
    let width = 1 + rng.below(FRACTION);
    let halves = (1 + rng.pattern(width)) * divisor.significand;
    let far = if rng.one_in(4) { rng.between(0, MAX_EXPONENT) } else { 0 };
    let dividend = Value::truncate(divisor.exponent + far, halves, FRACTION + 1).nudge(rng);
    [dividend, divisor].map(|operand| operand.bits(rng))
}

/// A number, and a power of two that takes it to a hard result.
fn scaling(rng: &mut Rng) -> [u64; 2] {
    let (result, exponent) = (target(rng), result_exponent(F32, rng));
    [Value { exponent, ..result }.bits(rng), u64::from((result.exponent - exponent) as u32)]
}

/// A number near the square of a tie or of an exact root.
fn square(rng: &mut Rng) -> u64 {
    let root = Value::with_exponent(rng.between(-75, 63), rng);
    let halves = 2 * root.significand + rng.bits(1);
    let square = Value::truncate(2 * root.exponent + BIAS, halves * halves, 2 * FRACTION + 2);
    square.nudge(rng).bits(rng) & !F32.sign()
}

/// A number near an integer, a half, or the limit of the result's type.
fn near_integer(result: Type, rng: &mut Rng) -> u64 {
    let width = result.width() as i32;
    let (low, high) = rng.pick(&[(-2, 2), (0, PRECISION), (width - 2, width), (-PRECISION, 66)]);
    let mut value = Value::with_exponent(BIAS + rng.between(low, high), rng);
    let dropped = (BIAS + FRACTION as i32 - value.exponent).clamp(0, FRACTION as i32);
    value.significand = rng.near_tie(value.significand, dropped as u32);
    value.bits(rng)
}

/// A number of the format `from` that is hard to round to the format `to`.
fn narrowing(from: Format, to: Format, rng: &mut Rng) -> u64 {
    let exponent = result_exponent(to, rng);
    let dropped = from.fraction_bits - to.fraction_bits + denormalisation(exponent);
    let fraction = rng.pattern(from.fraction_bits);
    let fraction = rng.near_tie(fraction, dropped.min(from.fraction_bits));
    let field = (exponent - to.bias() + from.bias()).clamp(0, 2 * from.bias()) as u64;
    (rng.bits(1) * from.sign()) | (field * from.min_normal()) | fraction
}

/// An integer of any length that is hard to round to the type `result`.
fn integer(ty: Type, result: Type, rng: &mut Rng) -> u64 {
    let top = rng.below(ty.width());
    let kept = result.format().map_or(top, |format| format.fraction_bits);
    let magnitude = 1 << top | rng.pattern(top);
    let magnitude = rng.near_tie(magnitude, top.saturating_sub(kept));
    let negate = matches!(ty, Type::Signed(_)) && rng.one_in(2);
    (if negate { magnitude.wrapping_neg() } else { magnitude }) & ty.mask()
}
