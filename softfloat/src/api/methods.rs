//! The arithmetic methods of the number types.

use core::f64::consts::PI;

use super::{BF16, F16, F32, F64, for_each_float, omitted, run, shown};
use crate::Class;
use crate::catalog::{example, kernels};

/// Methods that run a kernel on `self`, each with an example.
macro_rules! by_kernel {
    ($examples:ident; $(
        $(#[$doc:meta])*
        $name:ident($this:literal $(, $operand:ident: $type:ty = $value:literal)*) = $answer:literal => $kernel:ident;
    )*) => {$(
        $(#[$doc])*
        #[doc = $examples!(
            "let result = ", example!(F32, $this), ".", stringify!($name), "(", $(stringify!($value), ".into(), ",)* ");\n",
            "assert_eq!(result, ", example!(F32, $answer), ");"
        )]
        #[inline(always)]
        #[must_use]
        pub fn $name(self $(, $operand: $type)*) -> Self {
            run!(kernels::$kernel<Self>, self $(, $operand)*)
        }
    )*};
}
pub(super) use by_kernel;

macro_rules! methods {
    ($name:ident, $bits:ty, $examples:ident) => {
        impl $name {
            by_kernel! { $examples;
                /// `self * a + b`, rounded once.
                mul_add(1.5, a: Self = 2.0, b: Self = 1.0) = 4.0 => mul_add;
                /// The square root.
                sqrt(2.25) = 1.5 => sqrt;
                /// IEEE 754's remainder, whose quotient is rounded to nearest. That of `%` is truncated.
                remainder(5.0, divisor: Self = 3.0) = -1.0 => remainder;
                /// Rounds toward negative infinity.
                floor(-1.5) = -2.0 => floor;
                /// Rounds toward positive infinity.
                ceil(-1.5) = -1.0 => ceil;
                /// Rounds toward zero.
                trunc(-1.5) = -1.0 => trunc;
                /// Rounds to the nearest integer, and on a tie away from zero.
                round(2.5) = 3.0 => round;
                /// Rounds to the nearest integer, and on a tie to the even one.
                round_ties_even(2.5) = 2.0 => round_to_integral;
                /// `self * 2^n`, rounded once.
                scalbn(1.5, n: i32 = 3) = 12.0 => scalbn;
                /// `floor(log2 |self|)`.
                logb(0.3) = -2.0 => logb;
                /// The least number above this one.
                next_up(0.0) = 1e-45 => next_up;
                /// The greatest number below this one.
                next_down(0.0) = -1e-45 => next_down;
                /// The lesser number. A number wins over a NaN, and -0 is less than +0.
                min(1.0, other: Self = 2.0) = 1.0 => minimum_number;
                /// The greater number. A number wins over a NaN, and -0 is less than +0.
                max(1.0, other: Self = 2.0) = 2.0 => maximum_number;
                /// The lesser number, or a NaN if either is one.
                minimum(1.0, other: Self = 2.0) = 1.0 => minimum;
                /// The greater number, or a NaN if either is one.
                maximum(1.0, other: Self = 2.0) = 2.0 => maximum;
                /// A shader's `sign`: 1 or -1, and +0 for either zero or a NaN.
                sign(-2.5) = -1.0 => sign;
                /// A shader's `saturate`: the number held to [+0, 1], and +0 for a NaN.
                saturate(2.5) = 1.0 => saturate;
            }

            /// Splits the number into a fraction of magnitude in [1/2, 1) and a power of two.
            #[doc = $examples!("assert_eq!(F32::from_bits(1).frexp(), (F32::from(0.5), -148));")]
            #[inline]
            #[must_use]
            pub fn frexp(self) -> (Self, i32) {
                run!(kernels::frexp<Self>, self)
            }

            /// Splits the number into its fractional and its integral part, both with its sign.
            #[doc = $examples!("assert_eq!(F32::from(2.5).modf(), (F32::from(0.5), F32::from(2.0)));")]
            #[inline]
            #[must_use]
            pub fn modf(self) -> (Self, Self) {
                run!(kernels::modf<Self>, self)
            }

            /// Which of IEEE 754's ten classes the number is in.
            #[doc = $examples!("assert_eq!(F32::MIN.class(), subnormal::Class::NegativeNormal);")]
            #[inline]
            #[must_use]
            pub fn class(self) -> Class {
                let mask: u16 = run!(kernels::class_mask<Self>, self);
                Class::ALL[mask.trailing_zeros() as usize]
            }

            /// 1 with the number's sign, even for a zero, or a NaN for a NaN.
            #[doc = $examples!("assert_eq!(F32::from(-0.0).signum(), -F32::ONE);")]
            #[inline]
            #[must_use]
            pub fn signum(self) -> Self {
                if self.is_nan() { Self::NAN } else { Self::ONE.copysign(self) }
            }

            /// `1 / self`.
            #[doc = $examples!("assert_eq!(F32::from(4.0).recip(), F32::from(0.25));")]
            #[inline]
            #[must_use]
            pub fn recip(self) -> Self {
                Self::ONE / self
            }

            /// `self - self.trunc()`.
            #[doc = $examples!("assert_eq!(F32::from(-2.25).fract(), F32::from(-0.25));")]
            #[inline]
            #[must_use]
            pub fn fract(self) -> Self {
                self - self.trunc()
            }

            /// The number held to `min..=max`. A NaN stays as it is.
            ///
            /// # Panics
            /// If `min > max`, or either is a NaN.
            #[doc = $examples!("assert_eq!(F32::MAX.clamp(F32::ZERO, F32::ONE), F32::ONE);")]
            #[inline]
            #[must_use]
            pub fn clamp(self, min: Self, max: Self) -> Self {
                assert!(min <= max, "clamp needs min <= max, but min is {min:?} and max is {max:?}");
                let raised = if self < min { min } else { self };
                if raised > max { max } else { raised }
            }

            /// The integer `n` for which `self` is `n * divisor + self.rem_euclid(divisor)`, but
            /// for rounding.
            #[doc = $examples!("assert_eq!(F32::from(-7.0).div_euclid(F32::from(4.0)), F32::from(-2.0));")]
            #[inline]
            #[must_use]
            pub fn div_euclid(self, divisor: Self) -> Self {
                let quotient = (self / divisor).trunc();
                if self % divisor < Self::ZERO { quotient - divisor.signum() } else { quotient }
            }

            /// The least remainder that is not negative. Rounding can make it equal `divisor.abs()`.
            #[doc = $examples!("assert_eq!(F32::from(-7.0).rem_euclid(F32::from(4.0)), F32::ONE);")]
            #[inline]
            #[must_use]
            pub fn rem_euclid(self, divisor: Self) -> Self {
                let rest = self % divisor;
                if rest < Self::ZERO { rest + divisor.abs() } else { rest }
            }

            /// `(self + other) / 2`, rounded once and without overflow.
            #[doc = $examples!("assert_eq!(F32::MAX.midpoint(F32::MAX), F32::MAX);")]
            #[inline]
            #[must_use]
            pub fn midpoint(self, other: Self) -> Self {
                // A sum that was rounded is large enough to halve exactly, as are terms that overflow.
                let (sum, half) = (self + other, Self::from_f64(0.5));
                if sum.is_finite() { sum * half } else { self * half + other * half }
            }

            /// The number times `180 / π`, with that factor rounded first.
            #[inline]
            #[must_use]
            pub fn to_degrees(self) -> Self {
                self * Self::from_f64(const { 180.0 / PI })
            }

            /// The number times `π / 180`, with that factor rounded first.
            #[inline]
            #[must_use]
            pub fn to_radians(self) -> Self {
                self * Self::from_f64(const { PI / 180.0 })
            }
        }
    };
}
for_each_float!(methods);
