//! [`F32`]: its constants and methods.

use core::cmp::Ordering;
use core::num::FpCategory;

use crate::format::{self, MAGNITUDE, SIGN};
use crate::kernel::{self, Element, Fixed, Kernel};
use crate::machine::Word;
use crate::operations::{example, halves, kernels, pair};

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
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "bytemuck", derive(bytemuck::Pod, bytemuck::Zeroable))]
#[repr(transparent)]
pub struct F32(u32);

/// Runs a kernel in the default environment.
#[inline(always)]
pub(crate) fn run<K: Kernel>(operands: &[u32]) -> u64 {
    kernel::run::<K, Fixed>(Fixed, operands).0
}

macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {$(
        $(#[$doc])*
        pub const $name: Self = Self::from_f32($value);
    )*};
}

/// Methods that run a kernel on `self`, each with an example.
macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident($this:literal $(, $operand:ident: $type:ty = $value:literal)*) -> $result:ty = $answer:literal => $kernel:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// ```
        /// # use subnormal::F32;
        #[doc = concat!("let result = ", example!(F32, $this), ".", stringify!($name), "(", $(example!($type, $value), ", ",)* ");")]
        #[doc = concat!("assert_eq!(result, ", example!($result, $answer), ");")]
        /// ```
        #[inline(always)]
        #[must_use]
        pub fn $name(self $(, $operand: $type)*) -> $result {
            Element::from_word(run::<kernels::$kernel>(&[self.0 $(, $operand.to_word())*]) as u32)
        }
    )*};
}

/// Functions that make an `F32` from another type, each with an example.
macro_rules! constructors {
    ($($(#[$doc:meta])* $name:ident($operand:ident: $type:ty = $value:literal) = $answer:literal => $words:expr;)*) => {$(
        $(#[$doc])*
        ///
        /// ```
        /// # use subnormal::F32;
        #[doc = concat!("assert_eq!(F32::", stringify!($name), "(", stringify!($value), "), ", example!(F32, $answer), ");")]
        /// ```
        #[inline]
        #[must_use]
        pub fn $name($operand: $type) -> Self {
            Self(run::<kernels::$name>(&$words) as u32)
        }
    )*};
}

/// Tests of the number's class, each with an example that passes it.
macro_rules! predicates {
    ($($(#[$doc:meta])* $name:ident($example:expr) => $test:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// ```
        /// # use subnormal::F32;
        #[doc = concat!("assert!(", stringify!($example), ".", stringify!($name), "());")]
        /// ```
        #[inline]
        #[must_use]
        pub fn $name(self) -> bool {
            Word(self.0).$test().0
        }
    )*};
}

impl F32 {
    constants! {
        /// Positive zero.
        ZERO = 0.0;
        /// One.
        ONE = 1.0;
        /// The distance from 1 to the next number.
        EPSILON = f32::EPSILON;
        /// The most negative finite number.
        MIN = f32::MIN;
        /// The smallest positive normal number.
        MIN_POSITIVE = f32::MIN_POSITIVE;
        /// The largest finite number.
        MAX = f32::MAX;
        /// Positive infinity.
        INFINITY = f32::INFINITY;
        /// Negative infinity.
        NEG_INFINITY = f32::NEG_INFINITY;
    }
    /// The positive quiet NaN with no payload.
    pub const NAN: Self = Self(format::NAN);
    /// The base of the exponent.
    pub const RADIX: u32 = f32::RADIX;
    /// The bits of a significand.
    pub const MANTISSA_DIGITS: u32 = f32::MANTISSA_DIGITS;
    /// The decimal digits that always survive a round trip.
    pub const DIGITS: u32 = f32::DIGITS;
    /// The least power that [`frexp`](Self::frexp) gives for a normal number.
    pub const MIN_EXP: i32 = f32::MIN_EXP;
    /// The greatest power that [`frexp`](Self::frexp) gives.
    pub const MAX_EXP: i32 = f32::MAX_EXP;
    /// The least power of ten that is normal.
    pub const MIN_10_EXP: i32 = f32::MIN_10_EXP;
    /// The greatest power of ten that is finite.
    pub const MAX_10_EXP: i32 = f32::MAX_10_EXP;

    /// The number with these bits.
    ///
    /// ```
    /// # use subnormal::F32;
    /// assert_eq!(F32::from_bits(0x3F80_0000), F32::ONE);
    /// ```
    #[inline]
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// The number's bits.
    ///
    /// ```
    /// # use subnormal::F32;
    /// assert_eq!(F32::ONE.to_bits(), 0x3F80_0000);
    /// ```
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The number with the bits of an `f32`. Unlike `From`, it works in constants.
    ///
    /// ```
    /// # use subnormal::F32;
    /// const PI: F32 = F32::from_f32(core::f32::consts::PI);
    /// assert_eq!(PI.to_f32(), core::f32::consts::PI);
    /// ```
    #[inline]
    pub const fn from_f32(value: f32) -> Self {
        Self(value.to_bits())
    }

    /// The `f32` with the number's bits: the inverse of [`from_f32`](Self::from_f32).
    #[inline]
    pub const fn to_f32(self) -> f32 {
        f32::from_bits(self.0)
    }

    methods! {
        /// `self * a + b`, rounded once.
        mul_add(1.5, a: F32 = 2.0, b: F32 = 1.0) -> F32 = 4.0 => mul_add;
        /// The square root.
        sqrt(2.25) -> F32 = 1.5 => sqrt;
        /// IEEE 754's remainder, whose quotient is rounded to nearest. That of `%` is truncated.
        remainder(5.0, divisor: F32 = 3.0) -> F32 = -1.0 => remainder;
        /// Rounds toward negative infinity.
        floor(-1.5) -> F32 = -2.0 => floor;
        /// Rounds toward positive infinity.
        ceil(-1.5) -> F32 = -1.0 => ceil;
        /// Rounds toward zero.
        trunc(-1.5) -> F32 = -1.0 => trunc;
        /// Rounds to the nearest integer, and on a tie away from zero.
        round(2.5) -> F32 = 3.0 => round;
        /// Rounds to the nearest integer, and on a tie to the even one.
        round_ties_even(2.5) -> F32 = 2.0 => round_to_integral;
        /// `self * 2^n`, rounded once.
        scalbn(1.5, n: i32 = 3) -> F32 = 12.0 => scalbn;
        /// `floor(log2 |self|)`.
        logb(0.3) -> F32 = -2.0 => logb;
        /// The least number above this one.
        next_up(0.0) -> F32 = 1e-45 => next_up;
        /// The greatest number below this one.
        next_down(0.0) -> F32 = -1e-45 => next_down;
        /// The lesser number. A number wins over a NaN, and -0 is less than +0.
        min(1.0, other: F32 = -2.0) -> F32 = -2.0 => minimum_number;
        /// The greater number. A number wins over a NaN, and -0 is less than +0.
        max(1.0, other: F32 = -2.0) -> F32 = 1.0 => maximum_number;
        /// The lesser number, or a NaN if either is one.
        minimum(1.0, other: F32 = -2.0) -> F32 = -2.0 => minimum;
        /// The greater number, or a NaN if either is one.
        maximum(1.0, other: F32 = -2.0) -> F32 = 1.0 => maximum;
        /// A shader's `sign`: 1 or -1, and +0 for either zero or a NaN.
        sign(-2.5) -> F32 = -1.0 => sign;
        /// A shader's `saturate`: the number held to [+0, 1], and +0 for a NaN.
        saturate(2.5) -> F32 = 1.0 => saturate;
        /// Truncates and saturates, as `as i16` does.
        to_i16(-2.9) -> i16 = -2i16 => as_i16;
        /// Truncates and saturates, as `as u16` does.
        to_u16(1e9) -> u16 = 65_535u16 => as_u16;
        /// Truncates and saturates, as `as i32` does.
        to_i32(-2.9) -> i32 = -2 => as_i32;
        /// Truncates and saturates, as `as u32` does.
        to_u32(-2.9) -> u32 = 0u32 => as_u32;
        /// Rounds to the bits of a binary16.
        to_f16(1.0) -> u16 = 0x3C00u16 => to_f16;
        /// Rounds to the bits of a bfloat16.
        to_bf16(1.0) -> u16 = 0x3F80u16 => to_bf16;
    }

    constructors! {
        /// Converts an `i16`, exactly.
        from_i16(n: i16 = -3) = -3.0 => [n.to_word()];
        /// Converts a `u16`, exactly.
        from_u16(n: u16 = 3) = 3.0 => [n.to_word()];
        /// Rounds an `i32`.
        from_i32(n: i32 = -16_777_217) = -16_777_216.0 => [n.to_word()];
        /// Rounds a `u32`.
        from_u32(n: u32 = 16_777_219) = 16_777_220.0 => [n];
        /// Rounds an `i64`.
        from_i64(n: i64 = -10_000_000_001) = -1e10 => halves(n as u64);
        /// Rounds a `u64`.
        from_u64(n: u64 = 10_000_000_001) = 1e10 => halves(n);
        /// Converts the bits of a binary16, exactly.
        from_f16(bits: u16 = 0xC000) = -2.0 => [bits.to_word()];
        /// Converts the bits of a bfloat16, exactly.
        from_bf16(bits: u16 = 0x3FC0) = 1.5 => [bits.to_word()];
        /// Rounds an `f64`.
        from_f64(value: f64 = 0.1) = 0.1 => halves(value.to_bits());
    }

    predicates! {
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
    ///
    /// ```
    /// assert!(subnormal::F32::ZERO.is_sign_positive());
    /// ```
    #[inline]
    #[must_use]
    pub fn is_sign_positive(self) -> bool {
        !self.is_sign_negative()
    }

    /// The number's class.
    ///
    /// ```
    /// assert_eq!(subnormal::F32::from_bits(1).classify(), core::num::FpCategory::Subnormal);
    /// ```
    #[inline]
    #[must_use]
    pub const fn classify(self) -> FpCategory {
        match self.abs().0 {
            0 => FpCategory::Zero,
            1..format::MIN_NORMAL => FpCategory::Subnormal,
            format::MIN_NORMAL..format::INFINITY => FpCategory::Normal,
            format::INFINITY => FpCategory::Infinite,
            _ => FpCategory::Nan,
        }
    }

    /// The number with its sign bit cleared.
    ///
    /// ```
    /// # use subnormal::F32;
    /// assert_eq!(F32::MIN.abs(), F32::MAX);
    /// ```
    #[inline]
    #[must_use]
    pub const fn abs(self) -> Self {
        Self(self.0 & MAGNITUDE)
    }

    /// The number with the sign bit of `sign`.
    ///
    /// ```
    /// # use subnormal::F32;
    /// assert_eq!(F32::MAX.copysign(F32::from(-0.0)), F32::MIN);
    /// ```
    #[inline]
    #[must_use]
    pub const fn copysign(self, sign: Self) -> Self {
        Self(self.abs().0 | (sign.0 & SIGN))
    }

    /// 1 with the number's sign, even for a zero, or a NaN for a NaN.
    ///
    /// ```
    /// # use subnormal::F32;
    /// assert_eq!(F32::from(-0.0).signum(), -F32::ONE);
    /// ```
    #[inline]
    #[must_use]
    pub fn signum(self) -> Self {
        if self.is_nan() { Self::NAN } else { Self::ONE.copysign(self) }
    }

    /// `1 / self`.
    ///
    /// ```
    /// # use subnormal::F32;
    /// assert_eq!(F32::from(4.0).recip(), F32::from(0.25));
    /// ```
    #[inline]
    #[must_use]
    pub fn recip(self) -> Self {
        Self::ONE / self
    }

    /// `self - self.trunc()`.
    ///
    /// ```
    /// # use subnormal::F32;
    /// assert_eq!(F32::from(-2.25).fract(), F32::from(-0.25));
    /// ```
    #[inline]
    #[must_use]
    pub fn fract(self) -> Self {
        self - self.trunc()
    }

    /// The number held to `min..=max`. A NaN stays as it is.
    ///
    /// # Panics
    /// If `min > max`, or either is a NaN.
    ///
    /// ```
    /// # use subnormal::F32;
    /// assert_eq!(F32::MAX.clamp(F32::ZERO, F32::ONE), F32::ONE);
    /// ```
    #[inline]
    #[must_use]
    pub fn clamp(self, min: Self, max: Self) -> Self {
        assert!(min <= max, "clamp needs min <= max, but min is {min:?} and max is {max:?}");
        let raised = if self < min { min } else { self };
        if raised > max { max } else { raised }
    }

    /// Splits the number into a fraction of magnitude in [1/2, 1) and a power of two.
    ///
    /// ```
    /// # use subnormal::F32;
    /// assert_eq!(F32::from_bits(1).frexp(), (F32::from(0.5), -148));
    /// ```
    #[inline]
    #[must_use]
    pub fn frexp(self) -> (Self, i32) {
        pair(run::<kernels::frexp>(&[self.0]))
    }

    /// Splits the number into its fractional and its integral part, both with its sign.
    ///
    /// ```
    /// # use subnormal::F32;
    /// assert_eq!(F32::from(2.5).modf(), (F32::from(0.5), F32::from(2.0)));
    /// ```
    #[inline]
    #[must_use]
    pub fn modf(self) -> (Self, Self) {
        pair(run::<kernels::modf>(&[self.0]))
    }

    /// IEEE 754's `totalOrder`, which puts -0 before +0 and NaNs at the ends.
    ///
    /// ```
    /// # use subnormal::F32;
    /// assert!(F32::from(-0.0).total_cmp(&F32::ZERO).is_lt());
    /// ```
    #[inline]
    #[must_use]
    pub fn total_cmp(&self, other: &Self) -> Ordering {
        let key = |x: &Self| Word(x.0).total_order_key().0 as i32;
        key(self).cmp(&key(other))
    }

    /// Truncates and saturates, as `as i64` does.
    ///
    /// ```
    /// assert_eq!(subnormal::F32::MIN.to_i64(), i64::MIN);
    /// ```
    #[inline]
    #[must_use]
    pub fn to_i64(self) -> i64 {
        run::<kernels::as_i64>(&[self.0]) as i64
    }

    /// Truncates and saturates, as `as u64` does.
    ///
    /// ```
    /// assert_eq!(subnormal::F32::MAX.to_u64(), u64::MAX);
    /// ```
    #[inline]
    #[must_use]
    pub fn to_u64(self) -> u64 {
        run::<kernels::as_u64>(&[self.0])
    }

    /// Converts to an `f64`, exactly.
    ///
    /// ```
    /// assert_eq!(subnormal::F32::from(1.5).to_f64(), 1.5);
    /// ```
    #[inline]
    #[must_use]
    pub fn to_f64(self) -> f64 {
        f64::from_bits(run::<kernels::to_f64>(&[self.0]))
    }
}

/// Conversions to and from bytes, in one order.
macro_rules! bytes {
    ($($order:literal: $to:ident, $from:ident;)*) => {$(
        #[doc = concat!("The number's bytes, in ", $order, " order.")]
        #[inline]
        #[must_use]
        pub const fn $to(self) -> [u8; 4] {
            self.0.$to()
        }

        #[doc = concat!("The number with these bytes, in ", $order, " order.")]
        #[inline]
        #[must_use]
        pub const fn $from(bytes: [u8; 4]) -> Self {
            Self(u32::$from(bytes))
        }
    )*};
}

impl F32 {
    bytes! {
        "little-endian": to_le_bytes, from_le_bytes;
        "big-endian": to_be_bytes, from_be_bytes;
        "the host's": to_ne_bytes, from_ne_bytes;
    }

    /// The integer `n` for which `self` is `n * divisor + self.rem_euclid(divisor)`, but for rounding.
    #[inline]
    #[must_use]
    pub fn div_euclid(self, divisor: Self) -> Self {
        let quotient = (self / divisor).trunc();
        if self % divisor < Self::ZERO { quotient - divisor.signum() } else { quotient }
    }

    /// The least remainder that is not negative. Rounding can make it equal `divisor.abs()`.
    #[inline]
    #[must_use]
    pub fn rem_euclid(self, divisor: Self) -> Self {
        let rest = self % divisor;
        if rest < Self::ZERO { rest + divisor.abs() } else { rest }
    }

    /// `(self + other) / 2`, rounded once and without overflow.
    #[inline]
    #[must_use]
    pub fn midpoint(self, other: Self) -> Self {
        // A sum that was rounded is large enough to halve exactly, as are terms that overflow.
        let (sum, half) = (self + other, Self::from_f32(0.5));
        if sum.is_finite() { sum * half } else { self * half + other * half }
    }

    /// The number times `180 / π`, with that factor rounded first.
    #[inline]
    #[must_use]
    pub fn to_degrees(self) -> Self {
        self * const { Self::from_f32(1_f32.to_degrees()) }
    }

    /// The number times `π / 180`, with that factor rounded first.
    #[inline]
    #[must_use]
    pub fn to_radians(self) -> Self {
        self * const { Self::from_f32(1_f32.to_radians()) }
    }
}
