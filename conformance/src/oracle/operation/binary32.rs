//! Short names for binary32's operations, which are the ones that shaders have. Each is also a
//! constant of [`Operation`], such as [`Operation::Add`].

#![allow(non_upper_case_globals, reason = "they are used as an enum's variants would be")]

use super::Type::{Bf16, F16, F32, F64, Signed, Unsigned};
use super::{Kind, Operation};

macro_rules! constants {
    ($($constant:ident $name:literal = $constructor:ident $arguments:tt;)+) => {
        $(#[doc = concat!("`", $name, "`")] pub const $constant: Operation = Operation::$constructor $arguments;)+

        impl Operation {
            $(#[doc = concat!("`", $name, "`")] pub const $constant: Self = $constant;)+

            /// What `subnormal sweep` tests by default. Stored results of that sweep resume only
            /// while this list and its order stay the same.
            pub const BINARY32: &[Self] = &[$($constant),+];
        }
    };
}

constants! {
    Add "f32_add" = new(Kind::Add, F32);
    Sub "f32_sub" = new(Kind::Sub, F32);
    Mul "f32_mul" = new(Kind::Mul, F32);
    MulAdd "f32_mulAdd" = new(Kind::MulAdd, F32);
    Div "f32_div" = new(Kind::Div, F32);
    Sqrt "f32_sqrt" = new(Kind::Sqrt, F32);
    Rem "f32_rem" = new(Kind::Remainder, F32);
    Fmod "f32_fmod" = new(Kind::Fmod, F32);
    RoundToInt "f32_roundToInt" = new(Kind::RoundToIntegral, F32);
    RoundToIntExact "f32_roundToIntExact" = new(Kind::RoundToIntegralExact, F32);
    Scalbn "f32_scalbn" = new(Kind::Scalbn, F32);
    Logb "f32_logb" = new(Kind::Logb, F32);
    NextUp "f32_nextUp" = new(Kind::NextUp, F32);
    NextDown "f32_nextDown" = new(Kind::NextDown, F32);
    Sign "f32_sign" = new(Kind::Sign, F32);
    Saturate "f32_saturate" = new(Kind::Saturate, F32);
    Eq "f32_eq" = new(Kind::Eq, F32);
    Lt "f32_lt" = new(Kind::Lt, F32);
    Le "f32_le" = new(Kind::Le, F32);
    EqSignaling "f32_eq_signaling" = new(Kind::EqSignaling, F32);
    LtQuiet "f32_lt_quiet" = new(Kind::LtQuiet, F32);
    LeQuiet "f32_le_quiet" = new(Kind::LeQuiet, F32);
    Unordered "f32_unordered" = new(Kind::Unordered, F32);
    Min "f32_min" = new(Kind::Min, F32);
    Max "f32_max" = new(Kind::Max, F32);
    Minimum "f32_minimum" = new(Kind::Minimum, F32);
    Maximum "f32_maximum" = new(Kind::Maximum, F32);
    MinimumMag "f32_minimumMagnitude" = new(Kind::MinimumMagnitude, F32);
    MaximumMag "f32_maximumMagnitude" = new(Kind::MaximumMagnitude, F32);
    MinimumNumber "f32_minimumNumber" = new(Kind::MinimumNumber, F32);
    MaximumNumber "f32_maximumNumber" = new(Kind::MaximumNumber, F32);
    MinimumMagNumber "f32_minimumMagnitudeNumber" = new(Kind::MinimumNumberMagnitude, F32);
    MaximumMagNumber "f32_maximumMagnitudeNumber" = new(Kind::MaximumNumberMagnitude, F32);
    MinNum "f32_minNum" = new(Kind::MinNum, F32);
    MaxNum "f32_maxNum" = new(Kind::MaxNum, F32);
    MinNumMag "f32_minNumMag" = new(Kind::MinNumMagnitude, F32);
    MaxNumMag "f32_maxNumMag" = new(Kind::MaxNumMagnitude, F32);
    ToI16 "f32_to_i16" = new(Kind::ToI16, F32);
    ToU16 "f32_to_ui16" = new(Kind::ToU16, F32);
    ToI32 "f32_to_i32" = new(Kind::ToI32, F32);
    ToU32 "f32_to_ui32" = new(Kind::ToU32, F32);
    ToF16 "f32_to_f16" = conversion(F32, F16);
    ToBf16 "f32_to_bf16" = conversion(F32, Bf16);
    FromI16 "i16_to_f32" = conversion(Signed(16), F32);
    FromU16 "ui16_to_f32" = conversion(Unsigned(16), F32);
    FromI32 "i32_to_f32" = conversion(Signed(32), F32);
    FromU32 "ui32_to_f32" = conversion(Unsigned(32), F32);
    FromF16 "f16_to_f32" = conversion(F16, F32);
    FromBf16 "bf16_to_f32" = conversion(Bf16, F32);
    I32ToF16 "i32_to_f16" = conversion(Signed(32), F16);
    U32ToF16 "ui32_to_f16" = conversion(Unsigned(32), F16);
    Frexp "f32_frexp" = new(Kind::Frexp, F32);
    Modf "f32_modf" = new(Kind::Modf, F32);
    CompareQuiet "f32_compare_quiet" = new(Kind::CompareQuiet, F32);
    CompareSignaling "f32_compare_signaling" = new(Kind::CompareSignaling, F32);
    ToI64 "f32_to_i64" = new(Kind::ToI64, F32);
    ToU64 "f32_to_ui64" = new(Kind::ToU64, F32);
    ToF64 "f32_to_f64" = conversion(F32, F64);
    FromI64 "i64_to_f32" = conversion(Signed(64), F32);
    FromU64 "ui64_to_f32" = conversion(Unsigned(64), F32);
    FromF64 "f64_to_f32" = conversion(F64, F32);
    Neg "f32_neg" = new(Kind::Neg, F32);
    Abs "f32_abs" = new(Kind::Abs, F32);
    CopySign "f32_copySign" = new(Kind::CopySign, F32);
    Classify "f32_class" = new(Kind::Classify, F32);
    TotalOrder "f32_totalOrder" = new(Kind::TotalOrder, F32);
}
