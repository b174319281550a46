//! The one table of instructions that compute on floats. An instruction that is not in it only
//! moves them, and no device may flush a move.

use std::f64::consts::PI;

use spirv::{
    GlslStd450Op as Glsl, Op, OpenclStd100Op as Cl, SpvAmdShaderTrinaryMinmaxOp as Trinary,
};
use subnormal::{Rounding, formulas};
use subnormal_codegen::{Function, Operation, Relation};

use super::Entry::{self, *};
use super::{across, convert, linear, scalar};
use crate::ir::Set;

pub(crate) const UNKNOWN_FUNCTION: &str = "no routine keeps its subnormals";

/// SPIR-V's twelve comparisons.
pub const COMPARISONS: [(Op, Relation); 12] = {
    use Op::*;
    let (less, equal, greater, nan) =
        (Relation::LESS, Relation::EQUAL, Relation::GREATER, Relation::UNORDERED);
    [
        (FOrdEqual, equal),
        (FUnordEqual, equal.or(nan)),
        (FOrdNotEqual, less.or(greater)),
        (FUnordNotEqual, less.or(greater).or(nan)),
        (FOrdLessThan, less),
        (FUnordLessThan, less.or(nan)),
        (FOrdGreaterThan, greater),
        (FUnordGreaterThan, greater.or(nan)),
        (FOrdLessThanEqual, less.or(equal)),
        (FUnordLessThanEqual, less.or(equal).or(nan)),
        (FOrdGreaterThanEqual, greater.or(equal)),
        (FUnordGreaterThanEqual, greater.or(equal).or(nan)),
    ]
};

/// The instruction of an approximate function.
pub(crate) fn instruction_of(function: Function) -> Glsl {
    macro_rules! same_name {
        ($($name:ident)*) => { match function { $(Function::$name => Glsl::$name,)* } };
    }
    same_name! {
        Exp Exp2 Log Log2 Pow Sqrt InverseSqrt
        Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Asinh Acosh Atanh
    }
}

pub(super) fn core(op: Op) -> Option<Entry> {
    use Op::*;
    Some(match op {
        FAdd => Binary(|a, b| a + b),
        FSub => Binary(|a, b| a - b),
        FMul | VectorTimesScalar | MatrixTimesScalar => Binary(|a, b| a * b),
        FDiv => Binary(|a, b| a / b),
        FRem => Binary(scalar::remainder),
        FMod => Binary(scalar::modulo),
        FmaKHR => Ternary(|a, b, c| a.fused(b, c)),
        FNegate => Direct(Operation::Neg),
        QuantizeToF16 => Unary(scalar::quantize),

        Dot => Whole(linear::inner_product),
        OuterProduct => Whole(linear::outer_product),
        MatrixTimesVector | MatrixTimesMatrix => Whole(linear::matrix_product),
        VectorTimesMatrix => Whole(linear::row_times_matrix),

        FConvert => Whole(convert::float_to_float),
        ConvertFToS => Whole(convert::float_to_integer::<true>),
        ConvertFToU => Whole(convert::float_to_integer::<false>),
        ConvertSToF => Whole(convert::integer_to_float::<true>),
        ConvertUToF => Whole(convert::integer_to_float::<false>),

        IsNan => Unary(|x| x.with_truth(x.is_nan())),
        IsInf => Unary(|x| x.with_truth(x.is_infinite())),
        IsFinite => Unary(|x| x.with_truth(x.is_finite())),
        IsNormal => Unary(|x| x.with_truth(x.is_normal())),
        SignBitSet => Unary(|x| x.with_truth(x.is_negative())),
        Ordered => Binary(|a, b| a.with_truth(!a.is_nan() & !b.is_nan())),
        Unordered => Binary(|a, b| a.with_truth(a.is_nan() | b.is_nan())),
        LessOrGreater => return core(FOrdNotEqual),

        DPdx | DPdy | DPdxFine | DPdyFine | DPdxCoarse | DPdyCoarse => {
            Across(0, across::derivative)
        }
        Fwidth => Across(0, |_, x| across::width([DPdx, DPdy], x)),
        FwidthFine => Across(0, |_, x| across::width([DPdxFine, DPdyFine], x)),
        FwidthCoarse => Across(0, |_, x| across::width([DPdxCoarse, DPdyCoarse], x)),
        GroupNonUniformFAdd => Across(2, |_, x| across::sum(x)),
        GroupNonUniformFMul => Across(2, |_, x| across::product(x)),
        GroupNonUniformFMin => Across(2, |_, x| across::extremum(false, x)),
        GroupNonUniformFMax => Across(2, |_, x| across::extremum(true, x)),
        GroupNonUniformAllEqual => Across(1, across::all_equal),
        SubgroupAllEqualKHR => Across(0, across::all_equal),

        AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT => Refused(
            "only a float atomic on a buffer or on shared memory can become a loop, and one on a double needs Int64Atomics",
        ),
        CooperativeMatrixMulAddKHR
        | CooperativeMatrixMulAddNV
        | CooperativeMatrixReduceNV
        | SubgroupMatrixMultiplyAccumulateINTEL
        | CooperativeVectorMatrixMulNV
        | CooperativeVectorMatrixMulAddNV
        | CooperativeVectorOuterProductAccumulateNV
        | CooperativeVectorReduceSumAccumulateNV => Refused(super::OPAQUE),
        GroupFAdd
        | GroupFMin
        | GroupFMax
        | GroupFMulKHR
        | GroupFAddNonUniformAMD
        | GroupFMinNonUniformAMD
        | GroupFMaxNonUniformAMD
        | GroupNonUniformPartitionEXT
        | ConvertFToBF16INTEL
        | ConvertBF16ToFINTEL
        | RoundFToTF32INTEL => Refused(UNKNOWN_FUNCTION),

        _ => Direct(Operation::Compare(COMPARISONS.iter().find(|(known, _)| *known == op)?.1)),
    })
}

pub(super) fn extended(set: Set, number: u32) -> Option<Entry> {
    match set {
        Set::Glsl => Glsl::from_u32(number).map_or(Some(Unknown), glsl),
        Set::OpenCl => Cl::from_u32(number).map_or(Some(Unknown), opencl),
        Set::TrinaryMinMax => Some(match Trinary::from_u32(number)? {
            Trinary::FMin3AMD => Ternary(|a, b, c| a.min(b).min(c)),
            Trinary::FMax3AMD => Ternary(|a, b, c| a.max(b).max(c)),
            _ => Ternary(scalar::median),
        }),
        Set::Unknown => Some(Unknown),
        Set::DebugInfo | Set::NonSemantic => None,
    }
}

fn glsl(function: Glsl) -> Option<Entry> {
    use Glsl::*;
    Some(match function {
        FAbs => Direct(Operation::Abs),
        FSign => Direct(Operation::Sign),
        FMin | NMin => Direct(Operation::Min),
        FMax | NMax => Direct(Operation::Max),
        FClamp | NClamp => Ternary(|x, low, high| x.clamp(low, high)),
        Fma => Ternary(|a, b, c| a.mul_add(b, c)),
        Sqrt => Unary(|x| x.sqrt()),
        Round | RoundEven => Direct(Operation::Integral(Rounding::NearestEven)),
        Trunc => Direct(Operation::Integral(Rounding::TowardZero)),
        Floor => Direct(Operation::Integral(Rounding::Down)),
        Ceil => Direct(Operation::Integral(Rounding::Up)),
        Fract => Unary(|x| formulas::fract(x)),
        Radians => Unary(|x| x * x.constant(PI / 180.0)),
        Degrees => Unary(|x| x * x.constant(180.0 / PI)),
        FMix => Ternary(|x, y, a| formulas::mix(x, y, a)),
        Step => Binary(|edge, x| formulas::step(edge, x)),
        SmoothStep => Ternary(|low, high, x| formulas::smoothstep(low, high, x)),
        Ldexp => Whole(convert::ldexp),
        Modf | ModfStruct => {
            Split(|x| [x.apply(Operation::ModfFraction, &[]), x.integral(Rounding::TowardZero)])
        }
        Frexp | FrexpStruct => Split(|x| {
            [Operation::FrexpFraction, Operation::FrexpPower].map(|part| x.apply(part, &[]))
        }),

        Exp | Exp2 | Log | Log2 | Pow | InverseSqrt | Sin | Cos | Tan | Asin | Acos | Atan
        | Atan2 | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => Direct(Operation::Approximate(
            *Function::ALL.iter().find(|&&known| instruction_of(known) == function)?,
        )),

        Length => Whole(linear::length),
        Distance => Whole(linear::distance),
        Normalize => Whole(linear::normalize),
        Cross => Whole(linear::cross),
        FaceForward => Whole(linear::face_forward),
        Reflect => Whole(linear::reflect),
        Refract => Whole(linear::refract),
        Determinant => Whole(linear::determinant),
        MatrixInverse => Whole(linear::inverse),

        PackHalf2x16 => Whole(convert::pack_halves),
        UnpackHalf2x16 => Whole(convert::unpack_halves),
        PackSnorm4x8 | PackSnorm2x16 => Whole(convert::pack_normalized::<true>),
        PackUnorm4x8 | PackUnorm2x16 => Whole(convert::pack_normalized::<false>),
        UnpackSnorm4x8 | UnpackSnorm2x16 => Whole(convert::unpack_normalized::<true>),
        UnpackUnorm4x8 | UnpackUnorm2x16 => Whole(convert::unpack_normalized::<false>),

        // Interpolation reads an input, as a load does. The rest only move floats, or have none.
        _ => return None,
    })
}

/// The functions that GLSL and OpenCL share. A GLSL function's first row is its proper counterpart.
#[rustfmt::skip]
pub(crate) const OPENCL_NAMES: &[(Glsl, &[Cl])] = &[
    (Glsl::Exp, &[Cl::exp, Cl::native_exp, Cl::half_exp]), (Glsl::Exp2, &[Cl::exp2, Cl::native_exp2, Cl::half_exp2]),
    (Glsl::Log, &[Cl::log, Cl::native_log, Cl::half_log]), (Glsl::Log2, &[Cl::log2, Cl::native_log2, Cl::half_log2]),
    (Glsl::Sin, &[Cl::sin, Cl::native_sin, Cl::half_sin]), (Glsl::Cos, &[Cl::cos, Cl::native_cos, Cl::half_cos]),
    (Glsl::Tan, &[Cl::tan, Cl::native_tan, Cl::half_tan]), (Glsl::Pow, &[Cl::pow, Cl::powr, Cl::native_powr, Cl::half_powr]),
    (Glsl::Sqrt, &[Cl::sqrt, Cl::native_sqrt, Cl::half_sqrt]), (Glsl::InverseSqrt, &[Cl::rsqrt, Cl::native_rsqrt, Cl::half_rsqrt]),
    (Glsl::Asin, &[Cl::asin]), (Glsl::Acos, &[Cl::acos]), (Glsl::Atan, &[Cl::atan]), (Glsl::Atan2, &[Cl::atan2]),
    (Glsl::Sinh, &[Cl::sinh]), (Glsl::Cosh, &[Cl::cosh]), (Glsl::Tanh, &[Cl::tanh]),
    (Glsl::Asinh, &[Cl::asinh]), (Glsl::Acosh, &[Cl::acosh]), (Glsl::Atanh, &[Cl::atanh]),
    (Glsl::FAbs, &[Cl::fabs]), (Glsl::NMin, &[Cl::fmin, Cl::fmin_common]), (Glsl::NMax, &[Cl::fmax, Cl::fmax_common]),
    (Glsl::NClamp, &[Cl::fclamp]), (Glsl::Fma, &[Cl::mad]), (Glsl::Step, &[Cl::step]), (Glsl::SmoothStep, &[Cl::smoothstep]),
    (Glsl::RoundEven, &[Cl::rint]), (Glsl::Trunc, &[Cl::trunc]), (Glsl::Floor, &[Cl::floor]), (Glsl::Ceil, &[Cl::ceil]),
    (Glsl::Radians, &[Cl::radians]), (Glsl::Degrees, &[Cl::degrees]),
    (Glsl::Ldexp, &[Cl::ldexp]), (Glsl::Modf, &[Cl::modf]), (Glsl::Frexp, &[Cl::frexp]), (Glsl::Cross, &[Cl::cross]),
    (Glsl::Length, &[Cl::fast_length]), (Glsl::Distance, &[Cl::fast_distance]),
];

fn opencl(function: Cl) -> Option<Entry> {
    Some(match function {
        Cl::fma => Direct(Operation::Fma),
        Cl::fmod => Direct(Operation::Fmod),
        Cl::remainder => Direct(Operation::Remainder),
        Cl::round => Direct(Operation::Integral(Rounding::NearestAway)),
        Cl::native_divide | Cl::half_divide => Binary(|a, b| a / b),
        Cl::native_recip | Cl::half_recip => Unary(|x| x.constant(1.0) / x),
        Cl::copysign => Binary(|x, sign| x.with_sign_of(sign)),
        Cl::sign => Unary(|x| x.or_else(x.is_zero(), x.apply(Operation::Sign, &[]))),
        Cl::mix => Ternary(|x, y, a| x + (y - x) * a),
        Cl::fdim => Binary(scalar::positive_difference),
        Cl::minmag => Binary(|x, y| scalar::by_magnitude(x, y, true, x.min(y))),
        Cl::maxmag => Binary(|x, y| scalar::by_magnitude(x, y, false, x.max(y))),
        Cl::length => Whole(linear::opencl_length),
        Cl::distance => Whole(linear::opencl_distance),
        Cl::normalize | Cl::fast_normalize => Whole(linear::opencl_normalize),
        Cl::fract => Split(scalar::opencl_fract),
        Cl::sincos => {
            Split(|x| [Function::Sin, Function::Cos].map(|function| x.approximate(function, &[])))
        }
        Cl::vloadn
        | Cl::vstoren
        | Cl::shuffle
        | Cl::shuffle2
        | Cl::select
        | Cl::bitselect
        | Cl::printf
        | Cl::nan => return None,
        _ => match OPENCL_NAMES.iter().find(|(_, names)| names.contains(&function)) {
            Some(&(same, _)) => return glsl(same),
            None => Refused(UNKNOWN_FUNCTION),
        },
    })
}
