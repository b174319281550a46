//! Other crates' traits for [`F32`](crate::F32), each behind the feature of that crate's name.
//! `bytemuck`'s are derived on the type itself.

#[cfg(feature = "num-traits")]
mod numeric {
    use core::num::FpCategory;

    use num_traits::float::{FloatCore, TotalOrder};
    use num_traits::{
        Bounded, ConstOne, ConstZero, FromPrimitive, Inv, MulAdd, Num, NumCast, One, Signed,
        ToPrimitive, Zero,
    };

    use crate::{F32, ParseError};

    /// Methods that are one expression each.
    macro_rules! methods {
        ($($name:ident($($arguments:tt)*) -> $result:ty = $body:expr;)*) => {$(
            #[inline]
            fn $name($($arguments)*) -> $result {
                $body
            }
        )*};
    }

    impl Zero for F32 {
        methods! {
            zero() -> Self = F32::ZERO;
            is_zero(&self) -> bool = *self == F32::ZERO;
        }
    }

    impl One for F32 {
        methods!(one() -> Self = F32::ONE;);
    }

    impl ConstZero for F32 {
        const ZERO: Self = F32::ZERO;
    }

    impl ConstOne for F32 {
        const ONE: Self = F32::ONE;
    }

    impl Bounded for F32 {
        methods! {
            min_value() -> Self = F32::MIN;
            max_value() -> Self = F32::MAX;
        }
    }

    impl Inv for F32 {
        type Output = Self;
        methods!(inv(self) -> Self = F32::recip(self););
    }

    impl MulAdd for F32 {
        type Output = Self;
        methods!(mul_add(self, a: Self, b: Self) -> Self = F32::mul_add(self, a, b););
    }

    impl TotalOrder for F32 {
        methods!(total_cmp(&self, other: &Self) -> core::cmp::Ordering = F32::total_cmp(self, other););
    }

    /// Only radix 10 is read, since `num-traits` reads the others on the FPU.
    impl Num for F32 {
        type FromStrRadixErr = ParseError;

        fn from_str_radix(text: &str, radix: u32) -> Result<Self, ParseError> {
            if radix == 10 { text.parse() } else { Err(ParseError) }
        }
    }

    impl Signed for F32 {
        methods! {
            abs(&self) -> Self = F32::abs(*self);
            abs_sub(&self, other: &Self) -> Self = if self <= other { F32::ZERO } else { self - other };
            signum(&self) -> Self = F32::signum(*self);
            is_positive(&self) -> bool = F32::is_sign_positive(*self);
            is_negative(&self) -> bool = F32::is_sign_negative(*self);
        }
    }

    /// 2^63. From there on, numbers are beyond `i64`.
    const I64_LIMIT: F32 = F32::from_bits(crate::format::power_of_two(63));

    impl ToPrimitive for F32 {
        methods! {
            to_i64(&self) -> Option<i64> =
                (-I64_LIMIT..I64_LIMIT).contains(self).then(|| F32::to_i64(*self));
            to_u64(&self) -> Option<u64> =
                (*self > -F32::ONE && *self < I64_LIMIT + I64_LIMIT).then(|| F32::to_u64(*self));
            to_i128(&self) -> Option<i128> = F32::to_f32(F32::trunc(*self)).to_i128();
            to_u128(&self) -> Option<u128> = F32::to_f32(F32::trunc(*self)).to_u128();
            to_f32(&self) -> Option<f32> = Some(F32::to_f32(*self));
            to_f64(&self) -> Option<f64> = Some(F32::to_f64(*self));
        }
    }

    impl FromPrimitive for F32 {
        methods! {
            from_i64(n: i64) -> Option<Self> = Some(F32::from_i64(n));
            from_u64(n: u64) -> Option<Self> = Some(F32::from_u64(n));
            from_i128(n: i128) -> Option<Self> =
                Self::from_u128(n.unsigned_abs()).map(|x| if n < 0 { -x } else { x });
            from_f32(x: f32) -> Option<Self> = Some(F32::from_f32(x));
            from_f64(x: f64) -> Option<Self> = Some(F32::from_f64(x));
        }

        fn from_u128(n: u128) -> Option<Self> {
            let excess = 64_u32.saturating_sub(n.leading_zeros());
            let sticky: u64 = (n.trailing_zeros() < excess).into();
            Some(F32::from_u64((n >> excess) as u64 | sticky).scalbn(excess as i32))
        }
    }

    impl NumCast for F32 {
        fn from<T: ToPrimitive>(n: T) -> Option<Self> {
            // A binary64 holds everything exactly but long integers, which it would round twice.
            let rounded = F32::from_f64(n.to_f64()?);
            let long = F32::abs(rounded) >= F32::from_bits(crate::format::power_of_two(53));
            let integer =
                || n.to_i128().map_or_else(|| Self::from_u128(n.to_u128()?), Self::from_i128);
            long.then(integer).flatten().or(Some(rounded))
        }
    }

    /// ```
    /// use num_traits::float::FloatCore;
    /// use subnormal::F32;
    ///
    /// fn mean<T: FloatCore>(a: T, b: T) -> T {
    ///     (a + b) / T::from(2).unwrap()
    /// }
    /// assert_eq!(mean(F32::from_bits(2), F32::from_bits(4)).to_bits(), 3);
    /// ```
    impl FloatCore for F32 {
        methods! {
            infinity() -> Self = F32::INFINITY;
            neg_infinity() -> Self = F32::NEG_INFINITY;
            nan() -> Self = F32::NAN;
            neg_zero() -> Self = -F32::ZERO;
            min_value() -> Self = F32::MIN;
            min_positive_value() -> Self = F32::MIN_POSITIVE;
            epsilon() -> Self = F32::EPSILON;
            max_value() -> Self = F32::MAX;
            classify(self) -> FpCategory = F32::classify(self);
            floor(self) -> Self = F32::floor(self);
            ceil(self) -> Self = F32::ceil(self);
            round(self) -> Self = F32::round(self);
            trunc(self) -> Self = F32::trunc(self);
            fract(self) -> Self = F32::fract(self);
            abs(self) -> Self = F32::abs(self);
            min(self, other: Self) -> Self = F32::min(self, other);
            max(self, other: Self) -> Self = F32::max(self, other);
            to_degrees(self) -> Self = F32::to_degrees(self);
            to_radians(self) -> Self = F32::to_radians(self);
            integer_decode(self) -> (u64, i16, i8) = F32::to_f32(self).integer_decode();
        }
    }
}

#[cfg(feature = "serde")]
mod serial {
    use core::fmt;

    use serde::de::{Error, Visitor};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::F32;

    /// Every bit survives. Binary formats get the `u32`. Text formats get the exact number, or
    /// for an infinity or a NaN, which JSON lacks, its [`hex`](F32::hex) text.
    ///
    /// ```
    /// use subnormal::F32;
    /// let json = serde_json::to_string(&[F32::from(1.5), F32::from_bits(0xFF80_0001)])?;
    /// assert_eq!(json, r#"[1.5,"-nan:0x1"]"#);
    /// assert_eq!(serde_json::from_str::<[F32; 2]>(&json)?[1].to_bits(), 0xFF80_0001);
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    impl Serialize for F32 {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            if !serializer.is_human_readable() {
                serializer.serialize_u32(self.to_bits())
            } else if self.is_finite() {
                // Readers go through binary64, and would round the shortest decimal twice.
                serializer.serialize_f64(self.to_f64())
            } else {
                serializer.collect_str(&self.hex())
            }
        }
    }

    impl<'de> Deserialize<'de> for F32 {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            if deserializer.is_human_readable() {
                deserializer.deserialize_any(NumberOrText)
            } else {
                u32::deserialize(deserializer).map(Self::from_bits)
            }
        }
    }

    struct NumberOrText;

    impl Visitor<'_> for NumberOrText {
        type Value = F32;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a number, or a string that holds one")
        }

        fn visit_i64<E: Error>(self, n: i64) -> Result<F32, E> {
            Ok(F32::from_i64(n))
        }

        fn visit_u64<E: Error>(self, n: u64) -> Result<F32, E> {
            Ok(F32::from_u64(n))
        }

        fn visit_f64<E: Error>(self, x: f64) -> Result<F32, E> {
            Ok(F32::from_f64(x))
        }

        fn visit_str<E: Error>(self, text: &str) -> Result<F32, E> {
            text.parse().map_err(E::custom)
        }
    }
}
