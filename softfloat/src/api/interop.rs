//! Other crates' traits for the number types, each behind the feature of that crate's name.
//! `bytemuck`'s are derived on the types themselves.

/// ```
/// use num_traits::float::FloatCore;
/// use subnormal::F32;
///
/// fn mean<T: FloatCore>(a: T, b: T) -> T {
///     (a + b) / T::from(2).unwrap()
/// }
/// assert_eq!(mean(F32::from_bits(2), F32::from_bits(4)).to_bits(), 3);
/// ```
#[cfg(feature = "num-traits")]
mod numeric {
    use core::num::FpCategory;

    use num_traits::float::{FloatConst, FloatCore, TotalOrder};
    use num_traits::{
        Bounded, ConstOne, ConstZero, FromPrimitive, Inv, MulAdd, Num, NumCast, One, Signed,
        ToPrimitive, Zero,
    };

    use crate::api::conversions::convert;
    use crate::{BF16, F16, F32, F64, Float, ParseError};

    /// Methods that are one expression each.
    macro_rules! methods {
        ($($name:ident($($arguments:tt)*) -> $result:ty = $body:expr;)*) => {$(
            #[inline]
            fn $name($($arguments)*) -> $result {
                $body
            }
        )*};
    }

    /// The integral part, if an `i128` holds it. The FPU converts an integer alike in every mode.
    fn whole<F: Float>(number: F) -> Option<i128> {
        convert::<F, F64>(number).trunc().to_f64().to_i128()
    }

    /// `$primitive` converts to the float whose `integer_decode` serves the type.
    macro_rules! traits {
        ($($F:ident by $primitive:ident),*) => {$(
            impl Zero for $F {
                methods! {
                    zero() -> Self = $F::ZERO;
                    is_zero(&self) -> bool = *self == $F::ZERO;
                }
            }

            impl One for $F {
                methods!(one() -> Self = $F::ONE;);
            }

            impl ConstZero for $F {
                const ZERO: Self = $F::ZERO;
            }

            impl ConstOne for $F {
                const ONE: Self = $F::ONE;
            }

            impl Bounded for $F {
                methods! {
                    min_value() -> Self = $F::MIN;
                    max_value() -> Self = $F::MAX;
                }
            }

            impl Inv for $F {
                type Output = Self;
                methods!(inv(self) -> Self = $F::recip(self););
            }

            impl MulAdd for $F {
                type Output = Self;
                methods!(mul_add(self, a: Self, b: Self) -> Self = $F::mul_add(self, a, b););
            }

            impl TotalOrder for $F {
                methods!(total_cmp(&self, other: &Self) -> core::cmp::Ordering = $F::total_cmp(self, other););
            }

            /// Only radix 10 is read, since `num-traits` reads the others on the FPU.
            impl Num for $F {
                type FromStrRadixErr = ParseError;

                fn from_str_radix(text: &str, radix: u32) -> Result<Self, ParseError> {
                    if radix == 10 { text.parse() } else { Err(ParseError) }
                }
            }

            impl Signed for $F {
                methods! {
                    abs(&self) -> Self = $F::abs(*self);
                    abs_sub(&self, other: &Self) -> Self = if self <= other { $F::ZERO } else { self - other };
                    signum(&self) -> Self = $F::signum(*self);
                    is_positive(&self) -> bool = $F::is_sign_positive(*self);
                    is_negative(&self) -> bool = $F::is_sign_negative(*self);
                }
            }

            impl ToPrimitive for $F {
                methods! {
                    to_i64(&self) -> Option<i64> = whole(*self)?.try_into().ok();
                    to_u64(&self) -> Option<u64> = whole(*self)?.try_into().ok();
                    to_i128(&self) -> Option<i128> = whole(*self);
                    to_u128(&self) -> Option<u128> = $F::to_f64($F::trunc(*self)).to_u128();
                    to_f32(&self) -> Option<f32> = Some($F::to_f32(*self));
                    to_f64(&self) -> Option<f64> = Some($F::to_f64(*self));
                }
            }

            impl FromPrimitive for $F {
                methods! {
                    from_i64(n: i64) -> Option<Self> = Some($F::from_i64(n));
                    from_u64(n: u64) -> Option<Self> = Some($F::from_u64(n));
                    from_i128(n: i128) -> Option<Self> =
                        Self::from_u128(n.unsigned_abs()).map(|x| if n < 0 { -x } else { x });
                    from_f32(x: f32) -> Option<Self> = Some($F::from_f32(x));
                    from_f64(x: f64) -> Option<Self> = Some($F::from_f64(x));
                }

                fn from_u128(n: u128) -> Option<Self> {
                    let excess = 64_u32.saturating_sub(n.leading_zeros());
                    let sticky: u64 = (n.trailing_zeros() < excess).into();
                    Some($F::from_u64((n >> excess) as u64 | sticky).scalbn(excess as i32))
                }
            }

            impl NumCast for $F {
                fn from<T: ToPrimitive>(n: T) -> Option<Self> {
                    // A binary64 holds everything exactly but long integers, which it would round twice.
                    let wide = F64::from_f64(n.to_f64()?);
                    let long = wide.abs() >= F64::from_u64(1 << F64::MANTISSA_DIGITS);
                    let integer =
                        || n.to_i128().map_or_else(|| Self::from_u128(n.to_u128()?), Self::from_i128);
                    long.then(integer).flatten().or(Some($F::from_f64(wide.to_f64())))
                }
            }

            impl FloatCore for $F {
                methods! {
                    infinity() -> Self = $F::INFINITY;
                    neg_infinity() -> Self = $F::NEG_INFINITY;
                    nan() -> Self = $F::NAN;
                    neg_zero() -> Self = -$F::ZERO;
                    min_value() -> Self = $F::MIN;
                    min_positive_value() -> Self = $F::MIN_POSITIVE;
                    epsilon() -> Self = $F::EPSILON;
                    max_value() -> Self = $F::MAX;
                    classify(self) -> FpCategory = $F::classify(self);
                    floor(self) -> Self = $F::floor(self);
                    ceil(self) -> Self = $F::ceil(self);
                    round(self) -> Self = $F::round(self);
                    trunc(self) -> Self = $F::trunc(self);
                    fract(self) -> Self = $F::fract(self);
                    abs(self) -> Self = $F::abs(self);
                    min(self, other: Self) -> Self = $F::min(self, other);
                    max(self, other: Self) -> Self = $F::max(self, other);
                    to_degrees(self) -> Self = $F::to_degrees(self);
                    to_radians(self) -> Self = $F::to_radians(self);
                    integer_decode(self) -> (u64, i16, i8) = $F::$primitive(self).integer_decode();
                }
            }
        )*};
    }
    traits!(F16 by to_f32, BF16 by to_f32, F32 by to_f32, F64 by to_f64);

    /// Methods of a trait that call those of the same name in `$owner`.
    macro_rules! forward {
        ($owner:ty: $($($name:ident)+: $arguments:tt -> $result:ty;)*) => {
            $($(forward!(@one $owner, $name $arguments -> $result);)+)*
        };
        (@one $owner:ty, $name:ident($($this:ident $(, $operand:ident: $type:ty)*)?) -> $result:ty) => {
            methods!($name($($this $(, $operand: $type)*)?) -> $result = <$owner>::$name($($this $(, $operand)*)?););
        };
    }

    macro_rules! elementary {
        ($($F:ident),*) => {$(
            impl num_traits::Float for $F {
                methods! {
                    nan() -> Self = FloatCore::nan();
                    infinity() -> Self = FloatCore::infinity();
                    neg_infinity() -> Self = FloatCore::neg_infinity();
                    neg_zero() -> Self = FloatCore::neg_zero();
                    min_value() -> Self = FloatCore::min_value();
                    min_positive_value() -> Self = FloatCore::min_positive_value();
                    epsilon() -> Self = FloatCore::epsilon();
                    max_value() -> Self = FloatCore::max_value();
                    integer_decode(self) -> (u64, i16, i8) = FloatCore::integer_decode(self);
                    abs_sub(self, other: Self) -> Self = Signed::abs_sub(&self, &other);
                }

                forward! { $F:
                    is_nan is_infinite is_finite is_normal is_sign_positive is_sign_negative: (self) -> bool;
                    classify: (self) -> FpCategory;
                    floor ceil round trunc fract abs signum recip sqrt cbrt to_degrees to_radians: (self) -> Self;
                    exp exp2 exp_m1 ln log2 log10 ln_1p: (self) -> Self;
                    sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh: (self) -> Self;
                    sin_cos: (self) -> (Self, Self);
                    min max copysign powf log hypot atan2: (self, other: Self) -> Self;
                    mul_add clamp: (self, a: Self, b: Self) -> Self;
                    powi: (self, n: i32) -> Self;
                }
            }
        )*};
    }
    elementary!(F16, BF16, F32);

    /// Each constant is binary64's, rounded again. None of them is near enough to a tie for that to show.
    macro_rules! constants {
        ($($F:ident),*; $names:tt) => { $(constants!(@one $F $names);)* };
        (@one $F:ident [$($name:ident)*]) => {
            impl FloatConst for $F {
                methods!($($name() -> Self = $F::from_f64(core::f64::consts::$name);)*);
            }
        };
    }
    constants!(F16, BF16, F32, F64; [
        E FRAC_1_PI FRAC_1_SQRT_2 FRAC_2_PI FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8
        LN_10 LN_2 LOG10_E LOG2_E LOG10_2 LOG2_10 PI SQRT_2 TAU
    ]);
}

/// Binary formats get the bits. Text formats get the exact number, or for an infinity or a NaN,
/// which JSON lacks, its hex text.
///
/// ```
/// use subnormal::F32;
/// let json = serde_json::to_string(&[F32::from(1.5), F32::from_bits(0xFF80_0001)])?;
/// assert_eq!(json, r#"[1.5,"-nan:0x1"]"#);
/// assert_eq!(serde_json::from_str::<[F32; 2]>(&json)?[1].to_bits(), 0xFF80_0001);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[cfg(feature = "serde")]
mod serial {
    use core::fmt;
    use core::marker::PhantomData;

    use serde::de::{Error, Visitor};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::api::conversions::convert;
    use crate::api::for_each_float;
    use crate::{BF16, F16, F32, F64, Float};

    macro_rules! traits {
        ($F:ident, $bits:ty, $examples:ident) => {
            impl Serialize for $F {
                fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    if !serializer.is_human_readable() {
                        self.to_bits().serialize(serializer)
                    } else if self.is_finite() {
                        // Readers go through binary64, and would round a shorter decimal twice.
                        serializer.serialize_f64(self.to_f64())
                    } else {
                        serializer.collect_str(&self.hex())
                    }
                }
            }

            impl<'de> Deserialize<'de> for $F {
                fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    if deserializer.is_human_readable() {
                        deserializer.deserialize_any(NumberOrText(PhantomData))
                    } else {
                        <$bits>::deserialize(deserializer).map(Self::from_bits)
                    }
                }
            }
        };
    }
    for_each_float!(traits);

    struct NumberOrText<F>(PhantomData<F>);

    impl<F: Float> Visitor<'_> for NumberOrText<F> {
        type Value = F;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a number, or a string that holds one")
        }

        fn visit_i64<E: Error>(self, n: i64) -> Result<F, E> {
            Ok(convert(n))
        }

        fn visit_u64<E: Error>(self, n: u64) -> Result<F, E> {
            Ok(convert(n))
        }

        fn visit_f64<E: Error>(self, x: f64) -> Result<F, E> {
            Ok(convert(F64::from_f64(x)))
        }

        fn visit_str<E: Error>(self, text: &str) -> Result<F, E> {
            text.parse().map_err(E::custom)
        }
    }
}
