//! The elementary functions as methods of the number types, under the names that `f32` gives them.

use super::methods::by_kernel;
use super::{BF16, F16, F32, F64, omitted, run, shown};
use crate::catalog::{example, kernels};

macro_rules! methods {
    ($name:ident, $examples:ident) => {
        impl $name {
            by_kernel! { $examples;
                /// `e^self`, correctly rounded.
                exp(2.0) = 7.389056 => exp;
                /// `2^self`, correctly rounded.
                exp2(1.5) = 2.828427 => exp2;
                /// `10^self`, correctly rounded.
                exp10(-2.0) = 0.01 => exp10;
                /// `e^self - 1`, correctly rounded.
                exp_m1(0.5) = 0.6487213 => exp_m1;
                /// The natural logarithm, correctly rounded.
                ln(3.0) = 1.0986123 => ln;
                /// The logarithm to base 2, correctly rounded.
                log2(3.0) = 1.5849625 => log2;
                /// The logarithm to base 10, correctly rounded.
                log10(1000.0) = 3.0 => log10;
                /// `ln(1 + self)`, correctly rounded.
                ln_1p(0.5) = 0.4054651 => ln_1p;
                /// The sine of an angle in radians, correctly rounded.
                sin(1e9) = 0.5458434 => sin;
                /// The cosine of an angle in radians, correctly rounded.
                cos(2.0) = -0.41614684 => cos;
                /// The tangent of an angle in radians, correctly rounded.
                tan(1.5) = 14.10142 => tan;
                /// The arcsine, correctly rounded.
                asin(0.75) = 0.8480621 => asin;
                /// The arccosine, correctly rounded.
                acos(0.75) = 0.7227343 => acos;
                /// The arctangent, correctly rounded.
                atan(2.0) = 1.1071488 => atan;
                /// The angle of the point `(other, self)`, from -pi to pi, correctly rounded.
                atan2(-1.0, other: Self = 2.0) = -0.4636476 => atan2;
                /// The hyperbolic sine, correctly rounded.
                sinh(1.0) = 1.1752012 => sinh;
                /// The hyperbolic cosine, correctly rounded.
                cosh(1.0) = 1.5430807 => cosh;
                /// The hyperbolic tangent, correctly rounded.
                tanh(1.0) = 0.7615942 => tanh;
                /// The inverse hyperbolic sine, correctly rounded.
                asinh(2.0) = 1.4436355 => asinh;
                /// The inverse hyperbolic cosine, correctly rounded.
                acosh(2.0) = 1.316958 => acosh;
                /// The inverse hyperbolic tangent, correctly rounded.
                atanh(0.5) = 0.54930615 => atanh;
                /// `self^other`, with the special cases of C's `pow`, correctly rounded.
                powf(6.25, other: Self = 1.5) = 15.625 => powf;
                /// `1 / sqrt(self)`, correctly rounded.
                rsqrt(3.0) = 0.57735026 => rsqrt;
                /// The cube root, correctly rounded.
                cbrt(-27.0) = -3.0 => cbrt;
                /// `sqrt(self^2 + other^2)`, correctly rounded.
                hypot(3.0, other: Self = 4.0) = 5.0 => hypot;
            }

            /// The sine and the cosine, each correctly rounded.
            #[doc = $examples!("assert_eq!(F32::ZERO.sin_cos(), (F32::ZERO, F32::ONE));")]
            #[inline]
            #[must_use]
            pub fn sin_cos(self) -> (Self, Self) {
                (self.sin(), self.cos())
            }

            /// `self.ln() / base.ln()`. That is three roundings, but the same bits everywhere.
            #[doc = $examples!("assert_eq!(F32::from(25.0).log(F32::from(5.0)), F32::from(2.0));")]
            #[inline]
            #[must_use]
            pub fn log(self, base: Self) -> Self {
                self.ln() / base.ln()
            }

            /// `self^n`. It is correctly rounded wherever the format holds `n`.
            #[doc = $examples!("assert_eq!(F32::from(-1.5).powi(3), F32::from(-3.375));")]
            #[inline]
            #[must_use]
            pub fn powi(self, n: i32) -> Self {
                let power = Self::from_i32(n);
                if power.is_finite() && power.to_i64() == i64::from(n) {
                    self.powf(power)
                } else {
                    Self::from_f64(by_squaring(self.convert(), n).to_f64())
                }
            }
        }
    };
}
methods!(F16, omitted);
methods!(BF16, omitted);
methods!(F32, shown);

/// `base^n` in binary64. Squaring doubles a relative error, so the result's is under `|n| * 2^-52`.
fn by_squaring(mut base: F64, n: i32) -> F64 {
    let (mut product, mut bits) = (F64::ONE, n.unsigned_abs());
    while bits != 0 {
        if bits % 2 == 1 {
            product *= base;
        }
        (base, bits) = (base * base, bits / 2);
    }
    if n < 0 { product.recip() } else { product }
}
