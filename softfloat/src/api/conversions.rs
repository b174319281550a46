//! The conversions of the number types: to each other, to integers and to Rust's own floats.

use super::{BF16, F16, F32, F64, Float, for_each_float, omitted, run, shown};
use crate::Convert;
use crate::catalog::{Element, ToInteger};

/// A conversion in the default environment.
#[inline(always)]
pub(super) fn convert<S: Convert<D>, D: Element>(value: S) -> D {
    run!(S::Kernel, value)
}

/// The conversions to and from an integer type, with an example of each.
macro_rules! integers {
    ($examples:ident; $($integer:ident: $to:ident($x:literal) = $truncated:expr, $from:ident($n:literal) = $rounded:literal;)*) => {$(
        #[doc = concat!("Truncates and saturates, as `as ", stringify!($integer), "` does.")]
        #[doc = $examples!("assert_eq!(F32::from(", stringify!($x), ").", stringify!($to), "(), ", stringify!($truncated), ");")]
        #[inline(always)]
        #[must_use]
        pub fn $to(self) -> $integer {
            run!(ToInteger<Self, $integer, true>, self)
        }

        #[doc = concat!("The number nearest to an integer of type `", stringify!($integer), "`.")]
        #[doc = $examples!("assert_eq!(F32::", stringify!($from), "(", stringify!($n), "), F32::from(", stringify!($rounded), "));")]
        #[inline]
        #[must_use]
        pub fn $from(n: $integer) -> Self {
            convert(n)
        }
    )*};
}

macro_rules! conversions {
    ($name:ident, $bits:ty, $examples:ident) => {
        impl $name {
            /// The nearest number of another format.
            #[doc = $examples!("assert_eq!(F32::ONE.convert::<subnormal::F16>().to_bits(), 0x3C00);")]
            #[inline]
            #[must_use]
            pub fn convert<To: Float>(self) -> To {
                convert(self)
            }

            integers! { $examples;
                i16: to_i16(-2.9) = -2, from_i16(-3) = -3.0;
                u16: to_u16(1e9) = 65_535, from_u16(3) = 3.0;
                i32: to_i32(-2.9) = -2, from_i32(-16_777_217) = -16_777_216.0;
                u32: to_u32(-2.9) = 0, from_u32(16_777_219) = 16_777_220.0;
                i64: to_i64(-1e30) = i64::MIN, from_i64(-10_000_000_001) = -1e10;
                u64: to_u64(1e30) = u64::MAX, from_u64(10_000_000_001) = 1e10;
            }
        }
    };
}
for_each_float!(conversions);

/// The conversions with a primitive type. That of its `$twin` keeps the bits, and the others' go
/// through the twin.
macro_rules! primitives {
    ($($primitive:ident, $to:ident, $from:ident: $twin:ident and $($other:ident),*;)*) => {$(
        impl $twin {
            #[doc = concat!("The number with the bits of an `", stringify!($primitive), "`. Unlike `From`, it works in constants.")]
            #[inline]
            pub const fn $from(value: $primitive) -> Self {
                Self::from_bits(value.to_bits())
            }

            #[doc = concat!("The `", stringify!($primitive), "` with the number's bits.")]
            #[inline]
            pub const fn $to(self) -> $primitive {
                $primitive::from_bits(self.to_bits())
            }
        }

        $(impl $other {
            #[doc = concat!("The number nearest to an `", stringify!($primitive), "`.")]
            #[inline]
            #[must_use]
            pub fn $from(value: $primitive) -> Self {
                $twin::$from(value).convert()
            }

            #[doc = concat!("The nearest `", stringify!($primitive), "`.")]
            #[inline]
            #[must_use]
            pub fn $to(self) -> $primitive {
                self.convert::<$twin>().$to()
            }
        })*
    )*};
}

primitives! {
    f32, to_f32, from_f32: F32 and F16, BF16, F64;
    f64, to_f64, from_f64: F64 and F16, BF16, F32;
}

/// The conversions of `F32` with the bits of a 16-bit format.
macro_rules! short_bits {
    ($($short:ident: $to:ident, $from:ident;)*) => {$(
        #[doc = concat!("Rounds to the bits of an [`", stringify!($short), "`].")]
        #[inline(always)]
        #[must_use]
        pub fn $to(self) -> u16 {
            convert::<F32, $short>(self).to_bits()
        }

        #[doc = concat!("Converts the bits of an [`", stringify!($short), "`], exactly.")]
        #[inline]
        #[must_use]
        pub fn $from(bits: u16) -> Self {
            convert($short::from_bits(bits))
        }
    )*};
}

impl F32 {
    short_bits! {
        F16: to_f16, from_f16;
        BF16: to_bf16, from_bf16;
    }
}

/// `From`, for the conversions that are always exact.
macro_rules! exact {
    ($($to:ident: $($from:ident by $convert:path),*;)*) => {$($(
        impl From<$from> for $to {
            #[inline]
            #[allow(clippy::useless_conversion)]
            fn from(value: $from) -> Self {
                $convert(value.into())
            }
        }
    )*)*};
}

exact! {
    F16: bool by F16::from_u16, i8 by F16::from_i16, u8 by F16::from_u16;
    BF16: bool by BF16::from_u16, i8 by BF16::from_i16, u8 by BF16::from_u16;
    F32: bool by F32::from_u16, i8 by F32::from_i16, u8 by F32::from_u16, i16 by F32::from_i16, u16 by F32::from_u16;
    F32: f32 by F32::from_f32, F16 by F16::convert, BF16 by BF16::convert;
    F64: bool by F64::from_u16, i8 by F64::from_i16, u8 by F64::from_u16, i16 by F64::from_i16, u16 by F64::from_u16;
    F64: i32 by F64::from_i32, u32 by F64::from_u32, f32 by F64::from_f32, f64 by F64::from_f64;
    F64: F16 by F16::convert, BF16 by BF16::convert, F32 by F32::convert;
    f32: F16 by F16::to_f32, BF16 by BF16::to_f32, F32 by F32::to_f32;
    f64: F16 by F16::to_f64, BF16 by BF16::to_f64, F32 by F32::to_f64, F64 by F64::to_f64;
}
