//! The number types: their constants, and all that only reads or moves their bits.

use core::cmp::Ordering;
use core::fmt::{Debug, Display, LowerExp};
use core::num::FpCategory;
use core::ops::{Add, Div, Mul, Neg, Rem, Sub};
use core::str::FromStr;

use super::{ParseError, for_each_float, omitted, shown};
use crate::catalog::{Element, FloatElement};
use crate::format::{BFloat16, Binary, Binary16, Binary32, Binary64, Format};
use crate::machine::{Machine, Word};

/// One of [`F16`], [`BF16`], [`F32`] and [`F64`]. Only this crate implements the trait.
///
/// [`Env`](crate::Env) and [`batch`](crate::batch) take any of them, and so can code of your own:
///
/// ```
/// use subnormal::{Env, F16, F64, Float};
///
/// fn hypotenuse<F: Float>(env: &mut Env, a: F, b: F) -> F {
///     let square = env.mul(b, b);
///     let sum = env.mul_add(a, a, square);
///     env.sqrt(sum)
/// }
/// let env = &mut Env::default();
/// assert_eq!(hypotenuse(env, F64::from(3), F64::from(4)), F64::from(5));
/// assert_eq!(hypotenuse(env, F16::from(3_u8), F16::from(4_u8)), F16::from(5_u8));
/// ```
pub trait Float:
    FloatElement
    + Debug
    + Display
    + LowerExp
    + FromStr<Err = ParseError>
    + PartialOrd
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + Send
    + Sync
    + 'static
{
    /// The number's bits, extended with zeros.
    #[inline]
    fn to_bits_u64(self) -> u64 {
        self.to_raw()
    }

    /// The number with these bits. Those beyond its width are ignored.
    #[inline]
    fn from_bits_u64(bits: u64) -> Self {
        Self::from_raw(bits)
    }
}

/// The formats that have `exp`, `ln`, `sin` and their kin: [`F16`], [`BF16`] and [`F32`]. Only this
/// crate implements the trait.
pub trait Elementary: Float {}

impl Elementary for F16 {}
impl Elementary for BF16 {}
impl Elementary for F32 {}

macro_rules! types {
    ($($(#[$doc:meta])* $name:ident($bits:ty) = $layout:ident in $word:ty,
        digits $digits:literal, powers of ten $least:literal..=$most:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        #[cfg_attr(feature = "bytemuck", derive(bytemuck::Pod, bytemuck::Zeroable))]
        #[repr(transparent)]
        pub struct $name($bits);

        impl Float for $name {}

        impl FloatElement for $name {
            type Layout<M: Machine> = $layout<M>;
            const FORMAT: Format = $layout::<$word>::FORMAT;
        }

        impl Element for $name {
            const BITS: u32 = <$bits>::BITS;

            #[inline(always)]
            fn to_raw(self) -> u64 {
                self.0.to_raw()
            }

            #[inline(always)]
            fn from_raw(raw: u64) -> Self {
                Self(raw as $bits)
            }
        }

        impl $name {
            /// The decimal digits that always survive a round trip.
            pub const DIGITS: u32 = $digits;
            /// The least power of ten that is normal.
            pub const MIN_10_EXP: i32 = $least;
            /// The greatest power of ten that is finite.
            pub const MAX_10_EXP: i32 = $most;

            /// The number as routines see it.
            #[inline(always)]
            fn in_word(self) -> $layout<$word> {
                Binary::from_low_bits(Word::from(self.to_raw()))
            }
        }
    )*};
}

types! {
    /// A binary16 number, with 11 bits of precision. It is to that format what [`F32`] is to binary32.
    ///
    /// ```
    /// use subnormal::F16;
    /// let third = F16::ONE / F16::from_f32(3.0);
    /// assert_eq!((third.to_bits(), third.to_string()), (0x3555, "0.3333".into()));
    /// ```
    F16(u16) = Binary16 in u32, digits 3, powers of ten -4..=4;

    /// A bfloat16 number, with 8 bits of precision and the range of binary32. It is to that format
    /// what [`F32`] is to binary32.
    ///
    /// ```
    /// use subnormal::BF16;
    /// let third = BF16::ONE / BF16::from_f32(3.0);
    /// assert_eq!((third.to_bits(), third.to_string()), (0x3EAB, "0.334".into()));
    /// ```
    BF16(u16) = BFloat16 in u32, digits 2, powers of ten -37..=38;

    /// A binary32 number whose arithmetic is done in integers, and so gives the same bits everywhere.
    ///
    /// It rounds to nearest-even and keeps subnormals, whatever state the FPU is in. Every NaN that it
    /// computes is [`F32::NAN`]. For flags, other modes or a CPU's own NaNs, use an [`Env`](crate::Env).
    ///
    /// ```
    /// use subnormal::F32;
    /// let tiny = F32::from_bits(1);
    /// assert_eq!((tiny + tiny * F32::from(2.0)).to_bits(), 3);
    /// assert!(tiny > F32::ZERO);
    /// ```
    F32(u32) = Binary32 in u32, digits 6, powers of ten -37..=38;

    /// A binary64 number. It is to `f64` what [`F32`] is to `f32`.
    ///
    /// ```
    /// use subnormal::F64;
    /// let third = F64::ONE / F64::from(3.0);
    /// assert_eq!(third.to_bits(), 0x3FD5_5555_5555_5555);
    /// ```
    F64(u64) = Binary64 in u64, digits 15, powers of ten -307..=308;
}

macro_rules! constants {
    ($bits:ty; $($(#[$doc:meta])* $name:ident = $value:expr;)*) => {$(
        $(#[$doc])*
        pub const $name: Self = Self($value as $bits);
    )*};
}

/// Conversions to and from bytes, in one order each.
macro_rules! bytes {
    ($bits:ty; $($order:literal: $to:ident, $from:ident;)*) => {$(
        #[doc = concat!("The number's bytes, in ", $order, " order.")]
        #[inline]
        #[must_use]
        pub const fn $to(self) -> [u8; size_of::<$bits>()] {
            self.0.$to()
        }

        #[doc = concat!("The number with these bytes, in ", $order, " order.")]
        #[inline]
        #[must_use]
        pub const fn $from(bytes: [u8; size_of::<$bits>()]) -> Self {
            Self(<$bits>::$from(bytes))
        }
    )*};
}

/// Tests of the number's class, each with an example that passes it.
macro_rules! predicates {
    ($examples:ident; $($(#[$doc:meta])* $name:ident($example:expr) => $test:ident;)*) => {$(
        $(#[$doc])*
        #[doc = $examples!("assert!(", stringify!($example), ".", stringify!($name), "());")]
        #[inline]
        #[must_use]
        pub fn $name(self) -> bool {
            self.in_word().$test().0
        }
    )*};
}

macro_rules! bit_methods {
    ($name:ident, $bits:ty, $examples:ident) => {
        impl $name {
            constants! { $bits;
                /// Positive zero.
                ZERO = 0;
                /// One.
                ONE = Self::FORMAT.power_of_two(0);
                /// The distance from 1 to the next number.
                EPSILON = Self::FORMAT.power_of_two(1 - Self::MANTISSA_DIGITS as i32);
                /// The most negative finite number.
                MIN = (Self::NEG_INFINITY.0 - 1);
                /// The smallest positive normal number.
                MIN_POSITIVE = Self::FORMAT.min_normal();
                /// The largest finite number.
                MAX = (Self::INFINITY.0 - 1);
                /// Positive infinity.
                INFINITY = Self::FORMAT.infinity();
                /// Negative infinity.
                NEG_INFINITY = (Self::SIGN | Self::INFINITY.0);
                /// The positive quiet NaN with no payload.
                NAN = Self::FORMAT.nan();
            }
            /// The base of the exponent.
            pub const RADIX: u32 = 2;
            /// The bits of a significand.
            pub const MANTISSA_DIGITS: u32 = Self::FORMAT.fraction_bits() + 1;
            /// The least power that [`frexp`](Self::frexp) gives for a normal number.
            pub const MIN_EXP: i32 = 2 - Self::FORMAT.bias() as i32;
            /// The greatest power that [`frexp`](Self::frexp) gives.
            pub const MAX_EXP: i32 = 1 + Self::FORMAT.bias() as i32;
            pub(super) const SIGN: $bits = Self::FORMAT.sign() as $bits;

            /// The number with these bits.
            #[doc = $examples!("assert_eq!(F32::from_bits(0x3F80_0000), F32::ONE);")]
            #[inline]
            pub const fn from_bits(bits: $bits) -> Self {
                Self(bits)
            }

            /// The number's bits.
            #[doc = $examples!("assert_eq!(F32::ONE.to_bits(), 0x3F80_0000);")]
            #[inline]
            pub const fn to_bits(self) -> $bits {
                self.0
            }

            bytes! { $bits;
                "little-endian": to_le_bytes, from_le_bytes;
                "big-endian": to_be_bytes, from_be_bytes;
                "the host's": to_ne_bytes, from_ne_bytes;
            }

            predicates! { $examples;
                /// Whether it is a NaN.
                is_nan(F32::NAN) => is_nan;
                /// Whether it is a signalling NaN.
                is_signaling(F32::from_bits(0x7F80_0001)) => is_signaling;
                /// Whether it is either infinity.
                is_infinite(F32::NEG_INFINITY) => is_infinite;
                /// Whether it is neither an infinity nor a NaN.
                is_finite(F32::MAX) => is_finite;
                /// Whether it is finite, and neither zero nor subnormal.
                is_normal(F32::MIN_POSITIVE) => is_normal;
                /// Whether it is subnormal.
                is_subnormal(F32::from_bits(1)) => is_subnormal;
                /// Whether the sign bit is set, even in a zero or a NaN.
                is_sign_negative(F32::from(-0.0)) => is_negative;
            }

            /// Whether the sign bit is clear, even in a zero or a NaN.
            #[doc = $examples!("assert!(F32::ZERO.is_sign_positive());")]
            #[inline]
            #[must_use]
            pub fn is_sign_positive(self) -> bool {
                !self.is_sign_negative()
            }

            /// The number's class.
            #[doc = $examples!("assert_eq!(F32::from_bits(1).classify(), core::num::FpCategory::Subnormal);")]
            #[inline]
            #[must_use]
            pub const fn classify(self) -> FpCategory {
                const NORMAL: $bits = $name::MIN_POSITIVE.0;
                const INFINITE: $bits = $name::INFINITY.0;
                match self.abs().0 {
                    0 => FpCategory::Zero,
                    1..NORMAL => FpCategory::Subnormal,
                    NORMAL..INFINITE => FpCategory::Normal,
                    INFINITE => FpCategory::Infinite,
                    _ => FpCategory::Nan,
                }
            }

            /// The number with its sign bit cleared.
            #[doc = $examples!("assert_eq!(F32::MIN.abs(), F32::MAX);")]
            #[inline]
            #[must_use]
            pub const fn abs(self) -> Self {
                Self(self.0 & !Self::SIGN)
            }

            /// The number with the sign bit of `sign`.
            #[doc = $examples!("assert_eq!(F32::MAX.copysign(F32::from(-0.0)), F32::MIN);")]
            #[inline]
            #[must_use]
            pub const fn copysign(self, sign: Self) -> Self {
                Self(self.abs().0 | (sign.0 & Self::SIGN))
            }

            /// IEEE 754's `totalOrder`, which puts -0 before +0 and NaNs at the ends.
            #[doc = $examples!("assert!(F32::from(-0.0).total_cmp(&F32::ZERO).is_lt());")]
            #[inline]
            #[must_use]
            pub fn total_cmp(&self, other: &Self) -> Ordering {
                let key = |x: &Self| x.in_word().total_order_key().0.cast_signed();
                key(self).cmp(&key(other))
            }
        }
    };
}
for_each_float!(bit_methods);
