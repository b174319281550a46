//! The table of operations. Each row becomes a method of [`Env`], a function of
//! [`batch`](crate::batch) and a method of [`Batch`](crate::batch::Batch).

use core::cmp::Ordering;

use crate::Env;
use crate::F32;
use crate::kernel::{self, Element, Kernel};

/// Passes the table to `$callback`. A row has a signature, an example, and the routine's call.
#[doc(hidden)]
#[macro_export]
macro_rules! for_each_operation {
    ($callback:ident) => { $callback! { cx;
        /// `a + b`.
        add(a: F32 = 1.5, b: F32 = 2.0) -> F32 = 3.5 => routines::add(cx, a, b);
        /// `a - b`.
        sub(a: F32 = 1.5, b: F32 = 2.0) -> F32 = -0.5 => routines::sub(cx, a, b);
        /// `a * b`.
        mul(a: F32 = 1.5, b: F32 = 2.0) -> F32 = 3.0 => routines::mul(cx, a, b);
        /// `a / b`.
        div(a: F32 = 1.5, b: F32 = 2.0) -> F32 = 0.75 => routines::div(cx, a, b);
        /// `a * b + c`, rounded once.
        mul_add(a: F32 = 1.5, b: F32 = 2.0, c: F32 = 1.0) -> F32 = 4.0 => routines::mul_add(cx, a, b, c);
        /// The square root.
        sqrt(a: F32 = 2.25) -> F32 = 1.5 => routines::sqrt(cx, a);
        /// IEEE 754's remainder: `a - n * b` for the integer `n` nearest to `a / b`.
        remainder(a: F32 = 5.0, b: F32 = 3.0) -> F32 = -1.0 => routines::remainder(cx, a, b);
        /// C's `fmod`: the remainder with the sign of `a`.
        fmod(a: F32 = 5.0, b: F32 = 3.0) -> F32 = 2.0 => routines::fmod(cx, a, b);
        /// Rounds to an integral value in the current mode. It never raises inexact.
        round_to_integral(a: F32 = 2.5) -> F32 = 2.0 => routines::round_to_integral(cx, a, cx.env.rounding, false);
        /// Rounds to an integral value in the current mode, and raises inexact if that changes it.
        round_to_integral_exact(a: F32 = 3.5) -> F32 = 4.0 => routines::round_to_integral(cx, a, cx.env.rounding, true);
        /// `a * 2^n`, rounded once.
        scalbn(a: F32 = 1.5, n: i32 = 3) -> F32 = 12.0 => routines::scalbn(cx, a, n);
        /// `floor(log2 |a|)`. Zero gives negative infinity and raises divide-by-zero.
        logb(a: F32 = 0.3) -> F32 = -2.0 => routines::logb(cx, a);
        /// The least number above `a`. It is never flushed.
        next_up(a: F32 = 0.0) -> F32 = 1e-45 => routines::next_up(cx, a);
        /// The greatest number below `a`. It is never flushed.
        next_down(a: F32 = 0.0) -> F32 = -1e-45 => routines::next_down(cx, a);
        /// A shader's `sign`: 1 or -1, and +0 for either zero or a NaN.
        sign(a: F32 = -2.5) -> F32 = -1.0 => routines::sign(cx, a);
        /// A shader's `saturate`: `a` held to [+0, 1], and +0 for a NaN.
        saturate(a: F32 = 2.5) -> F32 = 1.0 => routines::saturate(cx, a);

        /// `a == b`. Only a signalling NaN is invalid.
        eq(a: F32 = 0.0, b: F32 = -0.0) -> bool = true => relation!(cx, a, b, false, equal);
        /// `a < b`. Any NaN is invalid.
        lt(a: F32 = -1.0, b: F32 = 1.0) -> bool = true => relation!(cx, a, b, true, less);
        /// `a <= b`. Any NaN is invalid.
        le(a: F32 = 1.0, b: F32 = 1.0) -> bool = true => relation!(cx, a, b, true, less | equal);
        /// `a == b`. Any NaN is invalid.
        eq_signaling(a: F32 = 1e-45, b: F32 = 0.0) -> bool = false => relation!(cx, a, b, true, equal);
        /// `a < b`. Only a signalling NaN is invalid.
        lt_quiet(a: F32 = -0.0, b: F32 = 0.0) -> bool = false => relation!(cx, a, b, false, less);
        /// `a <= b`. Only a signalling NaN is invalid.
        le_quiet(a: F32 = 2.0, b: F32 = 1.0) -> bool = false => relation!(cx, a, b, false, less | equal);
        /// Whether either is a NaN. Only a signalling one is invalid.
        unordered(a: F32 = 2.0, b: F32 = 1.0) -> bool = false => relation!(cx, a, b, false, unordered);

        /// The architecture's instruction: x86's `minss`, Arm's `fmin`, RISC-V's `fmin.s` or Wasm's `f32.min`.
        min(a: F32 = 1.0, b: F32 = -2.0) -> F32 = -2.0 => routines::instruction_extremum(cx, a, b, false);
        /// The architecture's instruction: x86's `maxss`, Arm's `fmax`, RISC-V's `fmax.s` or Wasm's `f32.max`.
        max(a: F32 = 1.0, b: F32 = -2.0) -> F32 = 1.0 => routines::instruction_extremum(cx, a, b, true);
        /// IEEE 754-2019's `minimum`: any NaN gives a NaN.
        minimum(a: F32 = 1.0, b: F32 = -2.0) -> F32 = -2.0 => extremum(cx, a, b, Min, Propagate);
        /// IEEE 754-2019's `maximum`: any NaN gives a NaN.
        maximum(a: F32 = 1.0, b: F32 = -2.0) -> F32 = 1.0 => extremum(cx, a, b, Max, Propagate);
        /// IEEE 754-2019's `minimumMagnitude`.
        minimum_magnitude(a: F32 = 1.0, b: F32 = -2.0) -> F32 = 1.0 => extremum(cx, a, b, MinMagnitude, Propagate);
        /// IEEE 754-2019's `maximumMagnitude`.
        maximum_magnitude(a: F32 = 1.0, b: F32 = -2.0) -> F32 = -2.0 => extremum(cx, a, b, MaxMagnitude, Propagate);
        /// IEEE 754-2019's `minimumNumber`: a number wins over any NaN.
        minimum_number(a: F32 = 1.0, b: F32 = -2.0) -> F32 = -2.0 => extremum(cx, a, b, Min, Drop);
        /// IEEE 754-2019's `maximumNumber`: a number wins over any NaN.
        maximum_number(a: F32 = 1.0, b: F32 = -2.0) -> F32 = 1.0 => extremum(cx, a, b, Max, Drop);
        /// IEEE 754-2019's `minimumMagnitudeNumber`.
        minimum_number_magnitude(a: F32 = 1.0, b: F32 = -2.0) -> F32 = 1.0 => extremum(cx, a, b, MinMagnitude, Drop);
        /// IEEE 754-2019's `maximumMagnitudeNumber`.
        maximum_number_magnitude(a: F32 = 1.0, b: F32 = -2.0) -> F32 = -2.0 => extremum(cx, a, b, MaxMagnitude, Drop);
        /// IEEE 754-2008's `minNum`, and Arm's `fminnm`: a number wins over a quiet NaN.
        min_num(a: F32 = 1.0, b: F32 = -2.0) -> F32 = -2.0 => extremum(cx, a, b, Min, DropQuiet);
        /// IEEE 754-2008's `maxNum`, and Arm's `fmaxnm`: a number wins over a quiet NaN.
        max_num(a: F32 = 1.0, b: F32 = -2.0) -> F32 = 1.0 => extremum(cx, a, b, Max, DropQuiet);
        /// IEEE 754-2008's `minNumMag`.
        min_num_magnitude(a: F32 = 1.0, b: F32 = -2.0) -> F32 = 1.0 => extremum(cx, a, b, MinMagnitude, DropQuiet);
        /// IEEE 754-2008's `maxNumMag`.
        max_num_magnitude(a: F32 = 1.0, b: F32 = -2.0) -> F32 = -2.0 => extremum(cx, a, b, MaxMagnitude, DropQuiet);

        /// Rounds to an `i16` in the current mode. Out of range is invalid.
        to_i16(a: F32 = -2.5) -> i16 = -2i16 => routines::to_integer(cx, a, Integer::I16, cx.env.rounding);
        /// Rounds to a `u16` in the current mode. Out of range is invalid.
        to_u16(a: F32 = 3.5) -> u16 = 4u16 => routines::to_integer(cx, a, Integer::U16, cx.env.rounding);
        /// Rounds to an `i32` in the current mode. Out of range is invalid.
        to_i32(a: F32 = -2.5) -> i32 = -2 => routines::to_integer(cx, a, Integer::I32, cx.env.rounding);
        /// Rounds to a `u32` in the current mode. Out of range is invalid.
        to_u32(a: F32 = 3.5) -> u32 = 4u32 => routines::to_integer(cx, a, Integer::U32, cx.env.rounding);
        /// Rounds to the bits of a binary16.
        to_f16(a: F32 = 1.0) -> u16 = 0x3C00u16 => routines::narrow(cx, a, Format::HALF);
        /// Rounds to the bits of a bfloat16.
        to_bf16(a: F32 = 1.0) -> u16 = 0x3F80u16 => routines::narrow(cx, a, Format::BFLOAT);
        /// Converts an `i16`, exactly.
        from_i16(n: i16 = -3i16) -> F32 = -3.0 => from_word(cx, n, Integer::I16, Format::SINGLE);
        /// Converts a `u16`, exactly.
        from_u16(n: u16 = 3u16) -> F32 = 3.0 => from_word(cx, n, Integer::U16, Format::SINGLE);
        /// Rounds an `i32`.
        from_i32(n: i32 = -16_777_217) -> F32 = -16_777_216.0 => from_word(cx, n, Integer::I32, Format::SINGLE);
        /// Rounds a `u32`.
        from_u32(n: u32 = 16_777_219u32) -> F32 = 16_777_220.0 => from_word(cx, n, Integer::U32, Format::SINGLE);
        /// Converts the bits of a binary16, exactly.
        from_f16(bits: u16 = 0xC000u16) -> F32 = -2.0 => routines::widen(cx, bits, Format::HALF);
        /// Converts the bits of a bfloat16, exactly.
        from_bf16(bits: u16 = 0x3FC0u16) -> F32 = 1.5 => routines::widen(cx, bits, Format::BFLOAT);
        /// Rounds an `i32` straight to the bits of a binary16.
        i32_to_f16(n: i32 = -2) -> u16 = 0xC000u16 => from_word(cx, n, Integer::I32, Format::HALF);
        /// Rounds a `u32` straight to the bits of a binary16.
        u32_to_f16(n: u32 = 65_519u32) -> u16 = 0x7BFFu16 => from_word(cx, n, Integer::U32, Format::HALF);
    }};
}
pub(crate) use for_each_operation;

/// A value of an example, as source text.
macro_rules! example {
    ($type:ty, $value:literal) => {
        concat!(stringify!($type), "::from(", stringify!($value), ")")
    };
}
pub(crate) use example;

/// One kernel for each operation.
pub(crate) mod kernels {
    use crate::Rounding;
    use crate::format::Format;
    use crate::kernel::kernel;
    use crate::machine::{Machine, Wide, Word};
    use crate::routines::Extremum::{Max, MaxMagnitude, Min, MinMagnitude};
    use crate::routines::NanRule::{Drop, DropQuiet, Propagate};
    use crate::routines::{self, Context, Integer, Outcome, extremum};

    macro_rules! relation {
        ($cx:ident, $a:ident, $b:ident, $signaling:literal, $($field:ident)|+) => {{
            let outcome = routines::compare($cx, $a, $b, $signaling);
            outcome.with($(outcome.value.$field)|+)
        }};
    }

    #[inline(always)]
    fn from_word<M: Machine>(
        cx: &mut Context<M>,
        low: Word<M>,
        from: Integer,
        to: Format,
    ) -> Outcome<M> {
        routines::from_integer(cx, Wide { high: Word::from(0), low }, from, to)
    }

    /// -1, 0 or 1 for less, equal or greater, and beside it whether the operands are unordered.
    #[inline(always)]
    fn ordering<M: Machine>(
        cx: &mut Context<M>,
        a: Word<M>,
        b: Word<M>,
        signaling: bool,
    ) -> Outcome<M, [Word<M>; 2]> {
        let outcome = routines::compare(cx, a, b, signaling);
        let relation = outcome.value;
        outcome.with([relation.greater.then(1) - relation.less.then(1), relation.unordered.then(1)])
    }

    macro_rules! define {
        ($cx:ident; $($(#[$doc:meta])* $name:ident($($operand:ident: $type:ty = $value:literal),+) -> $result:ty = $answer:literal => $call:expr;)*) => {
            $(kernel!($name = |$cx, $($operand),+| $call);)*
        };
    }
    for_each_operation!(define);

    kernel!(frexp = |cx, a| routines::frexp(cx, a));
    kernel!(modf = |cx, a| routines::modf(cx, a));
    kernel!(compare_quiet = |cx, a, b| ordering(cx, a, b, false));
    kernel!(compare_signaling = |cx, a, b| ordering(cx, a, b, true));
    kernel!(to_i64 = |cx, a| routines::to_integer(cx, a, Integer::I64, cx.env.rounding));
    kernel!(to_u64 = |cx, a| routines::to_integer(cx, a, Integer::U64, cx.env.rounding));
    kernel!(to_f64 = |cx, a| routines::to_f64(cx, a));
    kernel!(
        from_i64 = |cx, low, high| routines::from_integer(
            cx,
            Wide { high, low },
            Integer::I64,
            Format::SINGLE
        )
    );
    kernel!(
        from_u64 = |cx, low, high| routines::from_integer(
            cx,
            Wide { high, low },
            Integer::U64,
            Format::SINGLE
        )
    );
    kernel!(from_f64 = |cx, low, high| routines::from_f64(cx, Wide { high, low }));

    // `F32`'s methods with a rounding mode of their own.
    kernel!(floor = |cx, a| routines::round_to_integral(cx, a, Rounding::Down, false));
    kernel!(ceil = |cx, a| routines::round_to_integral(cx, a, Rounding::Up, false));
    kernel!(trunc = |cx, a| routines::round_to_integral(cx, a, Rounding::TowardZero, false));
    kernel!(round = |cx, a| routines::round_to_integral(cx, a, Rounding::NearestAway, false));
    kernel!(as_i16 = |cx, a| routines::to_integer(cx, a, Integer::I16, Rounding::TowardZero));
    kernel!(as_u16 = |cx, a| routines::to_integer(cx, a, Integer::U16, Rounding::TowardZero));
    kernel!(as_i32 = |cx, a| routines::to_integer(cx, a, Integer::I32, Rounding::TowardZero));
    kernel!(as_u32 = |cx, a| routines::to_integer(cx, a, Integer::U32, Rounding::TowardZero));
    kernel!(as_i64 = |cx, a| routines::to_integer(cx, a, Integer::I64, Rounding::TowardZero));
    kernel!(as_u64 = |cx, a| routines::to_integer(cx, a, Integer::U64, Rounding::TowardZero));
}

macro_rules! define_methods {
    ($cx:ident; $($(#[$doc:meta])* $name:ident($($operand:ident: $type:ty = $value:literal),+) -> $result:ty = $answer:literal => $call:expr;)*) => {$(
        $(#[$doc])*
        ///
        /// ```
        /// # use subnormal::{Env, F32};
        #[doc = concat!("let result = Env::default().", stringify!($name), "(", $(example!($type, $value), ", ",)+ ");")]
        #[doc = concat!("assert_eq!(result, ", example!($result, $answer), ");")]
        /// ```
        #[inline(always)]
        pub fn $name(&mut self, $($operand: $type),+) -> $result {
            Element::from_word(self.run::<kernels::$name>(&[$($operand.to_word()),+]) as u32)
        }
    )*};
}

/// The two words of a 64-bit operand.
#[inline(always)]
pub(crate) fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

/// The two results of a kernel.
#[inline(always)]
pub(crate) fn pair<A: Element, B: Element>(results: u64) -> (A, B) {
    let [first, second] = halves(results);
    (A::from_word(first), B::from_word(second))
}

/// The results of a comparison kernel.
#[inline(always)]
pub(crate) fn ordering(results: u64) -> Option<Ordering> {
    let (order, unordered): (i32, bool) = pair(results);
    (!unordered).then_some(order.cmp(&0))
}

// `from_f16` and its kin convert their argument, under the environment that `self` is.
#[allow(clippy::wrong_self_convention)]
impl Env {
    #[inline(always)]
    fn run<K: Kernel>(&mut self, operands: &[u32]) -> u64 {
        let (results, flags) = kernel::run::<K, &Env>(self, operands);
        self.flags |= flags;
        results
    }

    for_each_operation!(define_methods);

    /// Splits `a` into a fraction of magnitude in [1/2, 1) and a power of two. Zeros, infinities
    /// and NaNs have the power 0.
    ///
    /// ```
    /// # use subnormal::{Env, F32};
    /// assert_eq!(Env::default().frexp(F32::from(12.0)), (F32::from(0.75), 4));
    /// ```
    #[inline]
    pub fn frexp(&mut self, a: F32) -> (F32, i32) {
        pair(self.run::<kernels::frexp>(&[a.to_bits()]))
    }

    /// Splits `a` into its fractional and its integral part, both with its sign.
    ///
    /// ```
    /// # use subnormal::{Env, F32};
    /// assert_eq!(Env::default().modf(F32::from(-2.5)), (F32::from(-0.5), F32::from(-2.0)));
    /// ```
    #[inline]
    pub fn modf(&mut self, a: F32) -> (F32, F32) {
        pair(self.run::<kernels::modf>(&[a.to_bits()]))
    }

    /// Orders two numbers, or gives `None` for a NaN. Only a signalling NaN is invalid.
    ///
    /// ```
    /// # use subnormal::{Env, F32};
    /// let mut env = Env::default();
    /// assert_eq!(env.compare_quiet(F32::NAN, F32::ONE), None);
    /// assert!(env.flags.is_empty());
    /// ```
    #[inline]
    pub fn compare_quiet(&mut self, a: F32, b: F32) -> Option<Ordering> {
        ordering(self.run::<kernels::compare_quiet>(&[a.to_bits(), b.to_bits()]))
    }

    /// Orders two numbers, or gives `None` for a NaN. Any NaN is invalid.
    ///
    /// ```
    /// # use subnormal::{Env, F32, Flags};
    /// let mut env = Env::default();
    /// assert_eq!(env.compare_signaling(F32::NAN, F32::ONE), None);
    /// assert_eq!(env.flags, Flags::INVALID);
    /// ```
    #[inline]
    pub fn compare_signaling(&mut self, a: F32, b: F32) -> Option<Ordering> {
        ordering(self.run::<kernels::compare_signaling>(&[a.to_bits(), b.to_bits()]))
    }

    /// Rounds to an `i64` in the current mode. Out of range is invalid.
    ///
    /// ```
    /// # use subnormal::{Env, F32};
    /// assert_eq!(Env::default().to_i64(F32::from(-1e10)), -10_000_000_000);
    /// ```
    #[inline]
    pub fn to_i64(&mut self, a: F32) -> i64 {
        self.run::<kernels::to_i64>(&[a.to_bits()]) as i64
    }

    /// Rounds to a `u64` in the current mode. Out of range is invalid.
    ///
    /// ```
    /// # use subnormal::{Env, F32};
    /// assert_eq!(Env::default().to_u64(F32::from(1e10)), 10_000_000_000);
    /// ```
    #[inline]
    pub fn to_u64(&mut self, a: F32) -> u64 {
        self.run::<kernels::to_u64>(&[a.to_bits()])
    }

    /// Converts to the bits of a binary64, exactly.
    ///
    /// ```
    /// # use subnormal::{Env, F32};
    /// assert_eq!(Env::default().to_f64(F32::from(1.5)), 1.5f64.to_bits());
    /// ```
    #[inline]
    pub fn to_f64(&mut self, a: F32) -> u64 {
        self.run::<kernels::to_f64>(&[a.to_bits()])
    }

    /// Rounds an `i64`.
    ///
    /// ```
    /// # use subnormal::{Env, F32};
    /// assert_eq!(Env::default().from_i64(-10_000_000_001), F32::from(-1e10));
    /// ```
    #[inline]
    pub fn from_i64(&mut self, n: i64) -> F32 {
        F32::from_bits(self.run::<kernels::from_i64>(&halves(n as u64)) as u32)
    }

    /// Rounds a `u64`.
    ///
    /// ```
    /// # use subnormal::{Env, F32};
    /// assert_eq!(Env::default().from_u64(10_000_000_001), F32::from(1e10));
    /// ```
    #[inline]
    pub fn from_u64(&mut self, n: u64) -> F32 {
        F32::from_bits(self.run::<kernels::from_u64>(&halves(n)) as u32)
    }

    /// Rounds the bits of a binary64.
    ///
    /// ```
    /// # use subnormal::{Env, F32};
    /// assert_eq!(Env::default().from_f64(0.1f64.to_bits()), F32::from(0.1));
    /// ```
    #[inline]
    pub fn from_f64(&mut self, bits: u64) -> F32 {
        F32::from_bits(self.run::<kernels::from_f64>(&halves(bits)) as u32)
    }
}
