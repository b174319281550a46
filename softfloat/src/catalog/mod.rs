//! The one table of operations. Each row becomes a kernel, a method of [`Env`](crate::Env), a
//! function of [`batch`](crate::batch), a method of [`Batch`](crate::batch::Batch), and functions
//! of the C library.

mod conversions;
mod element;
mod kernel;
pub mod kernels;
mod modes;
mod operations;
mod scalar;

pub use conversions::{Convert, ToInteger};
pub use element::{Answer, Element, FloatElement, Operand, Output};
pub(crate) use kernel::{Evaluated, attempt, full, quick};
pub use kernel::{Kernel, Simd};
pub use modes::Modes;
pub(crate) use modes::{Fixed, Nearest};
pub use operations::Operations;
pub use scalar::run;
pub(crate) use scalar::unlikely;

/// Passes the table to `$callback`.
///
/// A row has a signature, with the operands and the result of an example. One with `<F: Float>`
/// serves every format, and one with `<F: Elementary>` all but binary64. It ends with a conversion in
/// brackets, or with the call of a routine in braces. A variant of [`Simd`] may stand before the call,
/// as in `{ @Never routines::seldom(cx, a) }`.
#[doc(hidden)]
#[macro_export]
macro_rules! for_each_operation {
    ($callback:ident) => { $callback! { cx;
        /// `a + b`.
        add<F: Float>(a: F = 1.5, b: F = 2.0) -> F = 3.5 => { routines::add(cx, a, b) };
        /// `a - b`.
        sub<F: Float>(a: F = 1.5, b: F = 2.0) -> F = -0.5 => { routines::sub(cx, a, b) };
        /// `a * b`.
        mul<F: Float>(a: F = 1.5, b: F = 2.0) -> F = 3.0 => { routines::mul(cx, a, b) };
        /// `a / b`.
        div<F: Float>(a: F = 1.5, b: F = 2.0) -> F = 0.75 => { routines::div(cx, a, b) };
        /// `a * b + c`, rounded once.
        mul_add<F: Float>(a: F = 1.5, b: F = 2.0, c: F = 1.0) -> F = 4.0 => { routines::mul_add(cx, a, b, c) };
        /// The square root.
        sqrt<F: Float>(a: F = 2.25) -> F = 1.5 => { routines::sqrt(cx, a) };
        /// IEEE 754's remainder: `a - n * b` for the integer `n` nearest to `a / b`.
        remainder<F: Float>(a: F = 5.0, b: F = 3.0) -> F = -1.0 => { routines::remainder(cx, a, b) };
        /// C's `fmod`: the remainder with the sign of `a`.
        fmod<F: Float>(a: F = 5.0, b: F = 3.0) -> F = 2.0 => { routines::fmod(cx, a, b) };
        /// Rounds to an integral value in the current mode. It never raises inexact.
        round_to_integral<F: Float>(a: F = 2.5) -> F = 2.0 => { routines::round_to_integral(cx, a, cx.env.rounding, false) };
        /// Rounds to an integral value in the current mode, and raises inexact if that changes it.
        round_to_integral_exact<F: Float>(a: F = 3.5) -> F = 4.0 => { routines::round_to_integral(cx, a, cx.env.rounding, true) };
        /// `a * 2^n`, rounded once.
        scalbn<F: Float>(a: F = 1.5, n: i32 = 3) -> F = 12.0 => { routines::scalbn(cx, a, n) };
        /// `floor(log2 |a|)`. Zero gives negative infinity and raises divide-by-zero.
        logb<F: Float>(a: F = 0.3) -> F = -2.0 => { routines::logb(cx, a) };
        /// The least number above `a`. It is never flushed.
        next_up<F: Float>(a: F = 0.0) -> F = 1e-45 => { routines::next_up(cx, a) };
        /// The greatest number below `a`. It is never flushed.
        next_down<F: Float>(a: F = 0.0) -> F = -1e-45 => { routines::next_down(cx, a) };
        /// A shader's `sign`: 1 or -1, and +0 for either zero or a NaN.
        sign<F: Float>(a: F = -2.5) -> F = -1.0 => { routines::sign(cx, a) };
        /// A shader's `saturate`: `a` held to [+0, 1], and +0 for a NaN.
        saturate<F: Float>(a: F = 2.5) -> F = 1.0 => { routines::saturate(cx, a) };

        /// `a == b`. Only a signalling NaN is invalid.
        eq<F: Float>(a: F = 0.0, b: F = -0.0) -> bool = true => { relation!(cx, a, b, false, equal) };
        /// `a < b`. Any NaN is invalid.
        lt<F: Float>(a: F = -1.0, b: F = 1.0) -> bool = true => { relation!(cx, a, b, true, less) };
        /// `a <= b`. Any NaN is invalid.
        le<F: Float>(a: F = 1.0, b: F = 1.0) -> bool = true => { relation!(cx, a, b, true, less | equal) };
        /// `a == b`. Any NaN is invalid.
        eq_signaling<F: Float>(a: F = 1e-45, b: F = 0.0) -> bool = false => { relation!(cx, a, b, true, equal) };
        /// `a < b`. Only a signalling NaN is invalid.
        lt_quiet<F: Float>(a: F = -0.0, b: F = 0.0) -> bool = false => { relation!(cx, a, b, false, less) };
        /// `a <= b`. Only a signalling NaN is invalid.
        le_quiet<F: Float>(a: F = 2.0, b: F = 1.0) -> bool = false => { relation!(cx, a, b, false, less | equal) };
        /// Whether either is a NaN. Only a signalling one is invalid.
        unordered<F: Float>(a: F = 2.0, b: F = 1.0) -> bool = false => { relation!(cx, a, b, false, unordered) };

        /// The architecture's instruction, such as x86's `minss`, Arm's `fmin` or RISC-V's `fmin.s`.
        min<F: Float>(a: F = 1.0, b: F = -2.0) -> F = -2.0 => { routines::instruction_extremum(cx, a, b, false) };
        /// The architecture's instruction, such as x86's `maxss`, Arm's `fmax` or RISC-V's `fmax.s`.
        max<F: Float>(a: F = 1.0, b: F = -2.0) -> F = 1.0 => { routines::instruction_extremum(cx, a, b, true) };
        /// IEEE 754-2019's `minimum`: any NaN gives a NaN.
        minimum<F: Float>(a: F = 1.0, b: F = -2.0) -> F = -2.0 => { extremum(cx, a, b, Min, Propagate) };
        /// IEEE 754-2019's `maximum`: any NaN gives a NaN.
        maximum<F: Float>(a: F = 1.0, b: F = -2.0) -> F = 1.0 => { extremum(cx, a, b, Max, Propagate) };
        /// IEEE 754-2019's `minimumMagnitude`.
        minimum_magnitude<F: Float>(a: F = 1.0, b: F = -2.0) -> F = 1.0 => { extremum(cx, a, b, MinMagnitude, Propagate) };
        /// IEEE 754-2019's `maximumMagnitude`.
        maximum_magnitude<F: Float>(a: F = 1.0, b: F = -2.0) -> F = -2.0 => { extremum(cx, a, b, MaxMagnitude, Propagate) };
        /// IEEE 754-2019's `minimumNumber`: a number wins over any NaN.
        minimum_number<F: Float>(a: F = 1.0, b: F = -2.0) -> F = -2.0 => { extremum(cx, a, b, Min, Drop) };
        /// IEEE 754-2019's `maximumNumber`: a number wins over any NaN.
        maximum_number<F: Float>(a: F = 1.0, b: F = -2.0) -> F = 1.0 => { extremum(cx, a, b, Max, Drop) };
        /// IEEE 754-2019's `minimumMagnitudeNumber`.
        minimum_number_magnitude<F: Float>(a: F = 1.0, b: F = -2.0) -> F = 1.0 => { extremum(cx, a, b, MinMagnitude, Drop) };
        /// IEEE 754-2019's `maximumMagnitudeNumber`.
        maximum_number_magnitude<F: Float>(a: F = 1.0, b: F = -2.0) -> F = -2.0 => { extremum(cx, a, b, MaxMagnitude, Drop) };
        /// IEEE 754-2008's `minNum`, and Arm's `fminnm`: a number wins over a quiet NaN.
        min_num<F: Float>(a: F = 1.0, b: F = -2.0) -> F = -2.0 => { extremum(cx, a, b, Min, DropQuiet) };
        /// IEEE 754-2008's `maxNum`, and Arm's `fmaxnm`: a number wins over a quiet NaN.
        max_num<F: Float>(a: F = 1.0, b: F = -2.0) -> F = 1.0 => { extremum(cx, a, b, Max, DropQuiet) };
        /// IEEE 754-2008's `minNumMag`.
        min_num_magnitude<F: Float>(a: F = 1.0, b: F = -2.0) -> F = 1.0 => { extremum(cx, a, b, MinMagnitude, DropQuiet) };
        /// IEEE 754-2008's `maxNumMag`.
        max_num_magnitude<F: Float>(a: F = 1.0, b: F = -2.0) -> F = -2.0 => { extremum(cx, a, b, MaxMagnitude, DropQuiet) };

        /// Rounds to an `i16` in the current mode. Out of range is invalid.
        to_i16<F: Float>(a: F = -2.5) -> i16 = -2i16 => [F as i16];
        /// Rounds to a `u16` in the current mode. Out of range is invalid.
        to_u16<F: Float>(a: F = 3.5) -> u16 = 4u16 => [F as u16];
        /// Rounds to an `i32` in the current mode. Out of range is invalid.
        to_i32<F: Float>(a: F = -2.5) -> i32 = -2 => [F as i32];
        /// Rounds to a `u32` in the current mode. Out of range is invalid.
        to_u32<F: Float>(a: F = 3.5) -> u32 = 4u32 => [F as u32];
        /// Rounds to an `i64` in the current mode. Out of range is invalid.
        to_i64<F: Float>(a: F = -1e10) -> i64 = -10_000_000_000i64 => [F as i64];
        /// Rounds to a `u64` in the current mode. Out of range is invalid.
        to_u64<F: Float>(a: F = 1e10) -> u64 = 10_000_000_000u64 => [F as u64];

        /// `a * b - c`, rounded once, as the architecture's instruction computes it.
        mul_sub<F: Float>(a: F = 1.5, b: F = 2.0, c: F = 1.0) -> F = 2.0 => { routines::negated_mul_add(cx, [a, b, c], Negated::Addend) };
        /// `-(a * b) + c`, rounded once, as the architecture's instruction computes it.
        neg_mul_add<F: Float>(a: F = 1.5, b: F = 2.0, c: F = 1.0) -> F = -2.0 => { routines::negated_mul_add(cx, [a, b, c], Negated::Product) };
        /// `-(a * b) - c`, rounded once, as the architecture's instruction computes it.
        neg_mul_sub<F: Float>(a: F = 1.5, b: F = 2.0, c: F = 1.0) -> F = -4.0 => { routines::negated_mul_add(cx, [a, b, c], Negated::Both) };
        /// RISC-V's `fclass`: one of ten bits, from 1 for negative infinity to 0x200 for a quiet NaN.
        class_mask<F: Float>(a: F = -0.0) -> u16 = 0x8u16 => { routines::class_mask(cx, a) };
        /// Arm's `frecpe`: `1 / a` to 8 bits.
        recip_estimate<F: Float>(a: F = 1.0) -> F = 0.998046875 => { @Never routines::recip_estimate(cx, a, Estimate::Arm) };
        /// Arm's `frsqrte`: `1 / sqrt(a)` to 8 bits.
        rsqrt_estimate<F: Float>(a: F = 2.0) -> F = 0.705078125 => { @Never routines::rsqrt_estimate(cx, a, Estimate::Arm) };
        /// Arm's `frecps`: `2 - a * b`, rounded once. Zero times infinity gives 2.
        recip_step<F: Float>(a: F = 1.5, b: F = 0.5) -> F = 1.25 => { @Never routines::newton_step(cx, a, b, false) };
        /// Arm's `frsqrts`: `(3 - a * b) / 2`, rounded once. Zero times infinity gives 1.5.
        rsqrt_step<F: Float>(a: F = 1.5, b: F = 0.5) -> F = 1.125 => { @Never routines::newton_step(cx, a, b, true) };
        /// RISC-V's `vfrec7`: `1 / a` to 7 bits.
        recip_estimate7<F: Float>(a: F = 1.0) -> F = 0.99609375 => { @Never routines::recip_estimate(cx, a, Estimate::RiscV) };
        /// RISC-V's `vfrsqrt7`: `1 / sqrt(a)` to 7 bits.
        rsqrt_estimate7<F: Float>(a: F = 2.0) -> F = 0.703125 => { @Never routines::rsqrt_estimate(cx, a, Estimate::RiscV) };
        /// Rounds `a * 2^fraction_bits` to an `i16` in the current mode. Out of range is invalid.
        to_fixed_i16<F: Float>(a: F = -2.6, fraction_bits: i32 = 4) -> i16 = -42i16 => { @Never routines::to_fixed(cx, a, fraction_bits, Integer::I16).map(Wide::low) };
        /// Rounds `a * 2^fraction_bits` to a `u16` in the current mode. Out of range is invalid.
        to_fixed_u16<F: Float>(a: F = 2.6, fraction_bits: i32 = 4) -> u16 = 42u16 => { @Never routines::to_fixed(cx, a, fraction_bits, Integer::U16).map(Wide::low) };
        /// Rounds `a * 2^fraction_bits` to an `i32` in the current mode. Out of range is invalid.
        to_fixed_i32<F: Float>(a: F = -2.6, fraction_bits: i32 = 4) -> i32 = -42 => { @Never routines::to_fixed(cx, a, fraction_bits, Integer::I32).map(Wide::low) };
        /// Rounds `a * 2^fraction_bits` to a `u32` in the current mode. Out of range is invalid.
        to_fixed_u32<F: Float>(a: F = 2.6, fraction_bits: i32 = 4) -> u32 = 42u32 => { @Never routines::to_fixed(cx, a, fraction_bits, Integer::U32).map(Wide::low) };
        /// Rounds `a * 2^fraction_bits` to an `i64` in the current mode. Out of range is invalid.
        to_fixed_i64<F: Float>(a: F = -2.6, fraction_bits: i32 = 4) -> i64 = -42i64 => { @Never routines::to_fixed(cx, a, fraction_bits, Integer::I64) };
        /// Rounds `a * 2^fraction_bits` to a `u64` in the current mode. Out of range is invalid.
        to_fixed_u64<F: Float>(a: F = 2.6, fraction_bits: i32 = 4) -> u64 = 42u64 => { @Never routines::to_fixed(cx, a, fraction_bits, Integer::U64) };
        /// `n / 2^fraction_bits`, rounded once. It serves the narrower signed types too.
        from_fixed_i64<F: Float>(n: i64 = -40i64, fraction_bits: i32 = 4) -> F = -2.5 => { @Never routines::from_fixed::<_, F::Layout<_>>(cx, n, fraction_bits, Integer::I64) };
        /// `n / 2^fraction_bits`, rounded once. It serves the narrower unsigned types too.
        from_fixed_u64<F: Float>(n: u64 = 40u64, fraction_bits: i32 = 4) -> F = 2.5 => { @Never routines::from_fixed::<_, F::Layout<_>>(cx, n, fraction_bits, Integer::U64) };

        /// `e^a`, correctly rounded.
        exp<F: Elementary>(a: F = 2.0) -> F = 7.389056 => { @QuickRun routines::exp(cx, a) };
        /// `2^a`, correctly rounded.
        exp2<F: Elementary>(a: F = 1.5) -> F = 2.828427 => { @QuickRun routines::exp2(cx, a) };
        /// `10^a`, correctly rounded.
        exp10<F: Elementary>(a: F = -2.0) -> F = 0.01 => { @QuickRun routines::exp10(cx, a) };
        /// `e^a - 1`, correctly rounded.
        exp_m1<F: Elementary>(a: F = 0.5) -> F = 0.6487213 => { @Never routines::exp_m1(cx, a) };
        /// The natural logarithm, correctly rounded.
        ln<F: Elementary>(a: F = 3.0) -> F = 1.0986123 => { @QuickRun routines::ln(cx, a) };
        /// The logarithm to base 2, correctly rounded.
        log2<F: Elementary>(a: F = 3.0) -> F = 1.5849625 => { @QuickRun routines::log2(cx, a) };
        /// The logarithm to base 10, correctly rounded.
        log10<F: Elementary>(a: F = 1000.0) -> F = 3.0 => { @QuickRun routines::log10(cx, a) };
        /// `ln(1 + a)`, correctly rounded.
        ln_1p<F: Elementary>(a: F = 0.5) -> F = 0.4054651 => { @Never routines::ln_1p(cx, a) };
        /// The sine of an angle in radians, correctly rounded.
        sin<F: Elementary>(a: F = 1e9) -> F = 0.5458434 => { @QuickRun routines::sin(cx, a) };
        /// The cosine of an angle in radians, correctly rounded.
        cos<F: Elementary>(a: F = 2.0) -> F = -0.41614684 => { @QuickRun routines::cos(cx, a) };
        /// The tangent of an angle in radians, correctly rounded.
        tan<F: Elementary>(a: F = 1.5) -> F = 14.10142 => { @Never routines::tan(cx, a) };
        /// The arcsine, correctly rounded.
        asin<F: Elementary>(a: F = 0.75) -> F = 0.8480621 => { @Never routines::asin(cx, a) };
        /// The arccosine, correctly rounded.
        acos<F: Elementary>(a: F = 0.75) -> F = 0.7227343 => { @Never routines::acos(cx, a) };
        /// The arctangent, correctly rounded.
        atan<F: Elementary>(a: F = 2.0) -> F = 1.1071488 => { @Never routines::atan(cx, a) };
        /// The angle of the point `(b, a)`, from -pi to pi, correctly rounded.
        atan2<F: Elementary>(a: F = 1.0, b: F = -2.0) -> F = 2.6779451 => { @Never routines::atan2(cx, a, b) };
        /// The hyperbolic sine, correctly rounded.
        sinh<F: Elementary>(a: F = 1.0) -> F = 1.1752012 => { @Never routines::sinh(cx, a) };
        /// The hyperbolic cosine, correctly rounded.
        cosh<F: Elementary>(a: F = 1.0) -> F = 1.5430807 => { @Never routines::cosh(cx, a) };
        /// The hyperbolic tangent, correctly rounded.
        tanh<F: Elementary>(a: F = 1.0) -> F = 0.7615942 => { @Never routines::tanh(cx, a) };
        /// The inverse hyperbolic sine, correctly rounded.
        asinh<F: Elementary>(a: F = 2.0) -> F = 1.4436355 => { @Never routines::asinh(cx, a) };
        /// The inverse hyperbolic cosine, correctly rounded.
        acosh<F: Elementary>(a: F = 2.0) -> F = 1.316958 => { @Never routines::acosh(cx, a) };
        /// The inverse hyperbolic tangent, correctly rounded.
        atanh<F: Elementary>(a: F = 0.5) -> F = 0.54930615 => { @Never routines::atanh(cx, a) };
        /// `a^b`, with the special cases of C's `pow`, correctly rounded.
        powf<F: Elementary>(a: F = 6.25, b: F = 1.5) -> F = 15.625 => { @Never routines::powf(cx, a, b) };
        /// `1 / sqrt(a)`, correctly rounded.
        rsqrt<F: Elementary>(a: F = 3.0) -> F = 0.57735026 => { @Never routines::rsqrt(cx, a) };
        /// The cube root, correctly rounded.
        cbrt<F: Elementary>(a: F = -27.0) -> F = -3.0 => { @Never routines::cbrt(cx, a) };
        /// `sqrt(a^2 + b^2)`, correctly rounded.
        hypot<F: Elementary>(a: F = 3.0, b: F = 4.0) -> F = 5.0 => { @Never routines::hypot(cx, a, b) };

        /// Rounds to the bits of a binary16.
        to_f16(a: F32 = 1.0) -> u16 = 0x3C00u16 => [F32 as F16];
        /// Rounds to the bits of a bfloat16.
        to_bf16(a: F32 = 1.0) -> u16 = 0x3F80u16 => [F32 as BF16];
        /// Converts to the bits of a binary64, exactly.
        to_f64(a: F32 = 1.5) -> u64 = 0x3FF8_0000_0000_0000u64 => [F32 as F64];
        /// Converts the bits of a binary16, exactly.
        from_f16(bits: u16 = 0xC000u16) -> F32 = -2.0 => [F16 as F32];
        /// Converts the bits of a bfloat16, exactly.
        from_bf16(bits: u16 = 0x3FC0u16) -> F32 = 1.5 => [BF16 as F32];
        /// Rounds the bits of a binary64.
        from_f64(bits: u64 = 0x3FB9_9999_9999_999Au64) -> F32 = 0.1 => [F64 as F32];
        /// Converts an `i16`, exactly.
        from_i16(n: i16 = -3i16) -> F32 = -3.0 => [i16 as F32];
        /// Converts a `u16`, exactly.
        from_u16(n: u16 = 3u16) -> F32 = 3.0 => [u16 as F32];
        /// Rounds an `i32`.
        from_i32(n: i32 = -16_777_217) -> F32 = -16_777_216.0 => [i32 as F32];
        /// Rounds a `u32`.
        from_u32(n: u32 = 16_777_219u32) -> F32 = 16_777_220.0 => [u32 as F32];
        /// Rounds an `i64`.
        from_i64(n: i64 = -10_000_000_001i64) -> F32 = -1e10 => [i64 as F32];
        /// Rounds a `u64`.
        from_u64(n: u64 = 10_000_000_001u64) -> F32 = 1e10 => [u64 as F32];
        /// Rounds an `i32` straight to the bits of a binary16.
        i32_to_f16(n: i32 = -2) -> u16 = 0xC000u16 => [i32 as F16];
        /// Rounds a `u32` straight to the bits of a binary16.
        u32_to_f16(n: u32 = 65_519u32) -> u16 = 0x7BFFu16 => [u32 as F16];
    }};
}
pub(crate) use for_each_operation;

/// The kernel of a row.
macro_rules! kernel_of {
    ($name:ident<$format:ident> { $($call:tt)+ }) => { $crate::catalog::kernels::$name<$format> };
    ($name:ident $(<$format:ident>)? [$from:ident as $to:ident]) => {
        <$from as $crate::Convert<$to>>::Kernel
    };
}
pub(crate) use kernel_of;

/// A value of a row's example, as source text.
macro_rules! example {
    ($type:ty, $value:literal) => {
        concat!(stringify!($type), "::from(", stringify!($value), ")")
    };
}
pub(crate) use example;
