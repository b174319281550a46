//! The scalar instructions that the pass makes bit-exact.

use std::f64::consts::PI;

use rspirv::spirv::{GlslStd450Op as Glsl, Op, Word};
use subnormal::Rounding;

use super::instruction::Code::{Core, Custom, Extended, Member};
use super::instruction::Precision::{Bounded, Formula, Rounded, Selected};
use super::instruction::Reference::{Bits, Float, Test};
use super::instruction::{F, Instruction, P, Z};
use super::interval::{DIVISORS, Interval};
use crate::device::arithmetic::{Host, float};
use crate::device::kernel::KernelBuilder;
use crate::oracle::operation::Operation;
use crate::oracle::operation::binary32::*;
use crate::oracle::operation::{Format, Operands, Type};

const RADIANS_PER_DEGREE: f32 = (PI / 180.0) as f32;
const DEGREES_PER_RADIAN: f32 = (180.0 / PI) as f32;

const fn core(
    name: &'static str,
    opcode: Op,
    cases: Operation,
    f: fn(Host, [f32; 3]) -> f32,
) -> Instruction {
    Instruction::new(name, Core(opcode), cases, Float(f))
}

const fn glsl(
    name: &'static str,
    opcode: Glsl,
    cases: Operation,
    f: fn(Host, [f32; 3]) -> f32,
) -> Instruction {
    Instruction::new(name, Extended(opcode), cases, Float(f)).on(P | F)
}

const fn select(
    name: &'static str,
    opcode: Glsl,
    cases: Operation,
    f: fn(Host, [f32; 3]) -> f32,
) -> Instruction {
    glsl(name, opcode, cases, f).with(Selected)
}

const fn test(name: &'static str, opcode: Op, f: fn(f32, f32) -> bool) -> Instruction {
    Instruction::new(name, Core(opcode), Lt, Test(f)).on(P | Z)
}

const fn convert(
    name: &'static str,
    opcode: Op,
    cases: Operation,
    f: fn(Host, Operands) -> u64,
) -> Instruction {
    Instruction::new(name, Core(opcode), cases, Bits(f))
}

/// An integer to a float, rounded.
macro_rules! from_integer {
    ($name:literal, $opcode:ident, $cases:ident) => {
        convert($name, Op::$opcode, $cases, |h, n| h.eval($cases, n)).on(0).with(Rounded)
    };
}

/// A float to an integer. Rust's `as` truncates, saturates and takes NaN to 0, as the pass does.
macro_rules! to_integer {
    ($name:literal, $opcode:ident, $cases:ident, $ty:ty) => {
        convert($name, Op::$opcode, $cases, |_, [x, ..]| {
            float(x) as $ty as u64 & $cases.results()[0].mask()
        })
        .on(0)
        .only_if(|[x, ..]| !x.is_nan() && <$ty>::try_from(x as i128).is_ok())
    };
}

/// Every instruction that `check` runs, but for the elementary functions.
#[rustfmt::skip]
pub(super) static INSTRUCTIONS: &[Instruction] = &[
    core("OpFAdd", Op::FAdd, Add, |h, [a, b, _]| h.add(a, b)).with(Rounded),
    core("OpFSub", Op::FSub, Sub, |h, [a, b, _]| h.sub(a, b)).with(Rounded),
    core("OpFMul", Op::FMul, Mul, |h, [a, b, _]| h.mul(a, b)).with(Rounded),
    glsl("Fma", Glsl::Fma, MulAdd, |h, [a, b, c]| h.fma(a, b, c)).with(Bounded(|[a, b, c]| a * b + c)),
    core("OpFmaKHR", Op::FmaKHR, MulAdd, |h, [a, b, c]| h.fma(a, b, c)).on(P | F).with(Rounded),
    core("OpFDiv", Op::FDiv, Div, |h, [a, b, _]| h.div(a, b)).on(F | Z).with(Bounded(|[a, b, _]| a / b))
        .bounded_if(quotient_is_bounded),
    glsl("Sqrt", Glsl::Sqrt, Sqrt, |h, x| h.floats(Sqrt, x)).on(F)
        .with(Bounded(|[x, ..]| x.sqrt())).only_if(|[x, ..]| x >= 0.0),
    core("OpFRem", Op::FRem, Fmod, |_, [x, y, _]| x % y).on(F)
        .with(Formula(|[x, y, _]| x - y * (x / y).map(f32::trunc))).only_if(|[_, y, _]| y != 0.0),
    core("OpFMod", Op::FMod, Fmod, modulo).on(F)
        .with(Formula(|[x, y, _]| x - y * (x / y).map(f32::floor))).only_if(|[_, y, _]| y != 0.0),

    core("OpFNegate", Op::FNegate, Add, |_, [x, ..]| -x).unary(),
    glsl("FAbs", Glsl::FAbs, Add, |_, [x, ..]| x.abs()).unary(),
    glsl("FSign", Glsl::FSign, Add, |_, [x, ..]| f32::from(x > 0.0) - f32::from(x < 0.0)).unary().on(P)
        .only_if(|[x, ..]| !x.is_nan() && x.to_bits() != (-0f32).to_bits()),
    select("FMin", Glsl::FMin, Min, |_, [a, b, _]| min(a, b)).only_if(no_nan),
    select("FMax", Glsl::FMax, Max, |_, [a, b, _]| max(a, b)).only_if(no_nan),
    select("NMin", Glsl::NMin, Min, |_, [a, b, _]| min(a, b)),
    select("NMax", Glsl::NMax, Max, |_, [a, b, _]| max(a, b)),
    select("FClamp", Glsl::FClamp, MulAdd, |_, x| clamp(x))
        .only_if(|x| no_nan(x) && x[1] <= x[2]),
    select("NClamp", Glsl::NClamp, MulAdd, |_, x| clamp(x))
        .only_if(|[_, lo, hi]| lo <= hi || unordered(lo, hi)),
    Instruction::new("FClamp/saturate", Custom(saturate), Add, Float(|_, [x, ..]| clamp([x, 0.0, 1.0])))
        .unary().on(P | F).with(Selected).only_if(no_nan),
    glsl("Step", Glsl::Step, Add, |_, [edge, x, _]| if x < edge { 0.0 } else { 1.0 }).on(F),

    test("OpFOrdEqual", Op::FOrdEqual, |a, b| a == b),
    test("OpFOrdNotEqual", Op::FOrdNotEqual, |a, b| a != b && !unordered(a, b)),
    test("OpFOrdLessThan", Op::FOrdLessThan, |a, b| a < b),
    test("OpFOrdLessThanEqual", Op::FOrdLessThanEqual, |a, b| a <= b),
    test("OpFOrdGreaterThan", Op::FOrdGreaterThan, |a, b| a > b),
    test("OpFOrdGreaterThanEqual", Op::FOrdGreaterThanEqual, |a, b| a >= b),
    test("OpFUnordEqual", Op::FUnordEqual, |a, b| a == b || unordered(a, b)),
    test("OpFUnordNotEqual", Op::FUnordNotEqual, |a, b| a != b),
    test("OpFUnordLessThan", Op::FUnordLessThan, |a, b| a < b || unordered(a, b)),
    test("OpFUnordLessThanEqual", Op::FUnordLessThanEqual, |a, b| a <= b || unordered(a, b)),
    test("OpFUnordGreaterThan", Op::FUnordGreaterThan, |a, b| a > b || unordered(a, b)),
    test("OpFUnordGreaterThanEqual", Op::FUnordGreaterThanEqual, |a, b| a >= b || unordered(a, b)),
    test("OpIsNan", Op::IsNan, |x, _| x.is_nan()).unary().on(Z),
    test("OpIsInf", Op::IsInf, |x, _| x.is_infinite()).unary().on(Z),

    glsl("Floor", Glsl::Floor, RoundToInt, |_, [x, ..]| x.floor()).on(F),
    glsl("Ceil", Glsl::Ceil, RoundToInt, |_, [x, ..]| x.ceil()).on(F),
    glsl("Trunc", Glsl::Trunc, RoundToInt, |_, [x, ..]| x.trunc()).on(F),
    glsl("RoundEven", Glsl::RoundEven, RoundToInt, |_, [x, ..]| x.round_ties_even()).on(F),
    glsl("Round", Glsl::Round, RoundToInt, |_, [x, ..]| x.round_ties_even()).on(F)
        .only_if(|[x, ..]| x.fract().abs() != 0.5),
    glsl("Fract", Glsl::Fract, RoundToInt, |h, [x, ..]| h.sub(x, x.floor())).on(F).with(Rounded),
    Instruction::new("Modf/fraction", Member(Glsl::ModfStruct, 0, Type::F32), RoundToInt, Float(fraction)).on(F),
    Instruction::new("Modf/whole", Member(Glsl::ModfStruct, 1, Type::F32), RoundToInt, Float(|_, [x, ..]| x.trunc()))
        .on(F),
    Instruction::new("Frexp/significand", Member(Glsl::FrexpStruct, 0, Type::Signed(32)), Add,
        Float(|_, [x, ..]| frexp(x).0)).unary().on(0).only_if(|[x, ..]| x.is_finite()),
    Instruction::new("Frexp/exponent", Member(Glsl::FrexpStruct, 1, Type::Signed(32)), Add,
        Bits(|_, [x, ..]| frexp(float(x)).1.cast_unsigned().into()))
        .unary().giving(Type::Signed(32)).on(0).only_if(|[x, ..]| x.is_finite()),
    glsl("Ldexp", Glsl::Ldexp, Scalbn, |h, x| h.narrow(scaled(x))).on(0).with(Rounded)
        .only_if(|x| (-126..=128).contains(&power(x)) && scaled(x).abs() <= f32::MAX.into()),

    glsl("Radians", Glsl::Radians, Mul, |h, [x, ..]| h.mul(x, RADIANS_PER_DEGREE)).unary()
        .with(Formula(|[x, ..]| x * x.around(PI / 180.0))),
    glsl("Degrees", Glsl::Degrees, Mul, |h, [x, ..]| h.mul(x, DEGREES_PER_RADIAN)).unary()
        .with(Formula(|[x, ..]| x * x.around(180.0 / PI))),
    glsl("FMix", Glsl::FMix, MulAdd, |h, [x, y, a]| h.add(h.mul(x, h.sub(1.0, a)), h.mul(y, a)))
        .with(Formula(mix_bound)),
    glsl("SmoothStep", Glsl::SmoothStep, MulAdd, smooth_step).on(F)
        .with(Formula(smooth_step_bound)).only_if(|[low, high, _]| low < high),

    convert("OpFConvert/f32_to_f16", Op::FConvert, ToF16, |h, x| h.eval(ToF16, x)).with(Rounded),
    convert("OpFConvert/f16_to_f32", Op::FConvert, FromF16, |h, x| h.eval(FromF16, x)),
    convert("OpFConvert/f32_to_f64", Op::FConvert, ToF64, |h, x| h.eval(ToF64, x)),
    convert("OpFConvert/f64_to_f32", Op::FConvert, FromF64, |h, x| h.eval(FromF64, x)).with(Rounded),
    Instruction::new("OpQuantizeToF16", Custom(quantize), ToF16,
        Float(|_, [x, ..]| quantized(x, Rounding::NearestEven)))
        .giving(Type::F32).on(0).with(Formula(quantize_bound)),
    Instruction::new("PackHalf2x16/x", Custom(pack::<0>), ToF16, Bits(|h, x| h.eval(ToF16, x))).on(P).with(Rounded),
    Instruction::new("PackHalf2x16/y", Custom(pack::<1>), ToF16, Bits(|h, x| h.eval(ToF16, x))).on(P).with(Rounded),
    Instruction::new("UnpackHalf2x16/x", Custom(unpack::<0>), FromF16, Bits(|h, x| h.eval(FromF16, x))).on(P | F),
    Instruction::new("UnpackHalf2x16/y", Custom(unpack::<1>), FromF16, Bits(|h, x| h.eval(FromF16, x))).on(P | F),

    from_integer!("OpConvertSToF/i16", ConvertSToF, FromI16),
    from_integer!("OpConvertUToF/u16", ConvertUToF, FromU16),
    from_integer!("OpConvertSToF/i32", ConvertSToF, FromI32),
    from_integer!("OpConvertUToF/u32", ConvertUToF, FromU32),
    from_integer!("OpConvertSToF/i64", ConvertSToF, FromI64),
    from_integer!("OpConvertUToF/u64", ConvertUToF, FromU64),
    to_integer!("OpConvertFToS/i16", ConvertFToS, ToI16, i16),
    to_integer!("OpConvertFToU/u16", ConvertFToU, ToU16, u16),
    to_integer!("OpConvertFToS/i32", ConvertFToS, ToI32, i32),
    to_integer!("OpConvertFToU/u32", ConvertFToU, ToU32, u32),
    to_integer!("OpConvertFToS/i64", ConvertFToS, ToI64, i64),
    to_integer!("OpConvertFToU/u64", ConvertFToU, ToU64, u64),
];

/// Vulkan lets a device multiply by the reciprocal, which is 0 or infinite for a divisor outside
/// [`DIVISORS`]. Then even `inf / 2^127` may be a NaN. A NaN must still stay one.
fn quotient_is_bounded([dividend, divisor, _]: [f32; 3]) -> bool {
    dividend.is_nan() || !divisor.is_finite() || divisor == 0.0 || DIVISORS.contains(&divisor.abs())
}

fn no_nan(operands: [f32; 3]) -> bool {
    !operands.iter().any(|x| x.is_nan())
}

fn unordered(a: f32, b: f32) -> bool {
    a.is_nan() || b.is_nan()
}

/// IEEE 754's minimumNumber.
fn min(a: f32, b: f32) -> f32 {
    if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_le() { a } else { b }
}

/// IEEE 754's maximumNumber.
fn max(a: f32, b: f32) -> f32 {
    -min(-a, -b)
}

fn clamp([x, low, high]: [f32; 3]) -> f32 {
    min(max(x, low), high)
}

/// The remainder with the divisor's sign. It is one operation, so nothing inside it is flushed.
fn modulo(host: Host, [x, y, _]: [f32; 3]) -> f32 {
    let remainder = x % y;
    if remainder == 0.0 || remainder.is_sign_negative() == y.is_sign_negative() {
        remainder.copysign(y)
    } else {
        Host::rounding(host.round).add(remainder, y)
    }
}

fn fraction(_: Host, [x, ..]: [f32; 3]) -> f32 {
    if x.is_infinite() { 0.0 } else { x.fract() }.copysign(x)
}

/// Every float is a normal double, whose exponent field then gives the answer.
fn frexp(x: f32) -> (f32, i32) {
    if x == 0.0 || !x.is_finite() {
        return (x, 0);
    }
    let exponent = Format::F64.exponent(f64::from(x).to_bits()) - Format::F64.bias() + 1;
    (times_two_to(x, -exponent) as f32, exponent)
}

/// Exact, unless the power is so large that every float overflows or vanishes anyway.
fn times_two_to(x: f32, power: i32) -> f64 {
    let field = (power.clamp(-400, 400) + Format::F64.bias()) as u64;
    f64::from(x) * f64::from_bits(field * Format::F64.min_normal())
}

/// `Ldexp`'s second operand, which is an integer.
fn power([_, bits, _]: [f32; 3]) -> i32 {
    bits.to_bits().cast_signed()
}

fn scaled(operands: [f32; 3]) -> f64 {
    times_two_to(operands[0], power(operands))
}

fn smooth_step(h: Host, [low, high, x]: [f32; 3]) -> f32 {
    let t = clamp([h.div(h.sub(x, low), h.sub(high, low)), 0.0, 1.0]);
    h.mul(h.mul(t, t), h.sub(3.0, h.mul(2.0, t)))
}

/// Rounds to an f16, and takes that to zero if it is subnormal. No execution mode affects it.
fn quantized(x: f32, round: Rounding) -> f32 {
    let host = Host::rounding(round);
    let half = host.eval(ToF16, [x.to_bits().into(), 0, 0]);
    if Format::F16.exponent(half) == 0 {
        0f32.copysign(x)
    } else {
        float(host.eval(FromF16, [half, 0, 0]))
    }
}

fn quantize_bound([x, ..]: [Interval; 3]) -> Interval {
    x.map(|x| quantized(x, Rounding::Down)).or(x.map(|x| quantized(x, Rounding::Up)))
}

// Vulkan lets a formula be rearranged, so these two cover its usual arrangements.

fn mix_bound([x, y, a]: [Interval; 3]) -> Interval {
    (x * (x.around(1.0) - a) + y * a)
        .or(x + (y - x) * a)
        .or(x - x * a + y * a)
        .or(x + (y * a - x * a))
}

fn smooth_step_bound([low, high, x]: [Interval; 3]) -> Interval {
    let t = ((x - low) / (high - low)).map(|t| t.clamp(0.0, 1.0));
    let (three, two) = (t.around(3.0), t.around(2.0));
    (t * t * (three - two * t)).or(t * (t * (three - two * t))).or(three * t * t - two * t * t * t)
}

fn saturate(k: &mut KernelBuilder) -> Word {
    let (operands, ty) = ([k.input(0, Type::F32), k.float(0.0), k.float(1.0)], k.ty(Type::F32));
    let result = k.glsl(Glsl::FClamp, ty, &operands);
    k.bits(result, Type::F32)[0]
}

fn quantize(k: &mut KernelBuilder) -> Word {
    let (operand, ty) = (k.input(0, Type::F32), k.ty(Type::F32));
    let result = k.op(Op::QuantizeToF16, ty, &[operand]);
    k.bits(result, Type::F32)[0]
}

/// Packs the operand in one lane, beside the next word of the case, which is zero.
fn pack<const LANE: u32>(k: &mut KernelBuilder) -> Word {
    let (lanes, pair) =
        ([LANE, 1 - LANE].map(|at| k.input(at as usize, Type::F32)), k.pair(Type::F32));
    let vector = k.op(Op::CompositeConstruct, pair, &lanes);
    let (packed, shift) = (k.glsl(Glsl::PackHalf2x16, k.uint, &[vector]), k.word(16 * LANE));
    k.op(Op::ShiftRightLogical, k.uint, &[packed, shift])
}

fn unpack<const LANE: u32>(k: &mut KernelBuilder) -> Word {
    let (half, shift) = (k.input(0, Type::Unsigned(32)), k.word(16 * LANE));
    let (packed, pair) = (k.op(Op::ShiftLeftLogical, k.uint, &[half, shift]), k.pair(Type::F32));
    let (vector, ty) = (k.glsl(Glsl::UnpackHalf2x16, pair, &[packed]), k.ty(Type::F32));
    let lane = k.extract(ty, vector, LANE);
    k.bits(lane, Type::F32)[0]
}
