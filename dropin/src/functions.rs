//! The functions of `softfloat.h`. Each runs one kernel of the `subnormal` crate.

use subnormal::catalog::{self, Element, Kernel, Modes, Operations, ToInteger};
use subnormal::{BF16, Env, F16, F32, F64, Flags};

use crate::state::{Given, MIN_MAG, NEAR_EVEN, Thread, follows_berkeley};

/// `float32_t` or one of its kin: a structure around the bits.
#[derive(Clone, Copy)]
#[repr(C)]
struct Boxed<F>(F);

/// Runs a kernel that truncates whatever the mode is. The default mode is the one that is inlined.
#[inline(always)]
fn truncate<K: Kernel, Integer: Element>(a: impl Element, exact: bool) -> Integer {
    catalog::run::<K, _, _>(Given { rounding: NEAR_EVEN, exact }, (a, (), ())).0
}

/// Defines a C function whose name is joined from parts.
macro_rules! export {
    ([$($name:expr),+]($($parameter:ident: $type:ty),+) -> $result:ty = $body:expr) => {
        const _: () = {
            #[unsafe(export_name = concat!($($name),+))]
            extern "C" fn function($($parameter: $type),+) -> $result {
                $body
            }
        };
    };
}

macro_rules! arithmetic {
    ($prefix:literal, $F:ident; $($name:literal = $method:ident),*) => {$(
        export!([$prefix, $name](a: Boxed<$F>, b: Boxed<$F>) -> Boxed<$F> =
            Boxed(Thread.$method(a.0, b.0)));
    )*};
}

macro_rules! comparisons {
    ($prefix:literal, $F:ident; $($method:ident),*) => {$(
        export!([$prefix, "_", stringify!($method)](a: Boxed<$F>, b: Boxed<$F>) -> bool =
            Thread.$method(a.0, b.0));
    )*};
}

/// The conversions to and from integer types. C's `int_fast32_t` has 32 bits or 64, and a result that
/// fills the whole register suits both.
macro_rules! integers {
    ($prefix:literal, $F:ident; $($name:literal = $integer:ident in $register:ident),*) => {$(
        export!([$name, "_to_", $prefix](n: $integer) -> Boxed<$F> = Boxed(Thread.convert(n)));
        export!([$prefix, "_to_", $name](a: Boxed<$F>, rounding: u8, exact: bool) -> $register = {
            // C's casts truncate, so that mode is as common here as the default.
            if rounding == MIN_MAG {
                truncate::<ToInteger<$F, $integer, true>, $integer>(a.0, exact).into()
            } else {
                Given { rounding, exact }.convert::<$F, $integer>(a.0).into()
            }
        });
        export!([$prefix, "_to_", $name, "_r_minMag"](a: Boxed<$F>, exact: bool) -> $register =
            truncate::<ToInteger<$F, $integer, true>, $integer>(a.0, exact).into());
    )*};
}

macro_rules! formats {
    ($($prefix:literal = $F:ident, to $($other:literal = $To:ident),*;)*) => {$(
        arithmetic!($prefix, $F; "_add" = add, "_sub" = sub, "_mul" = mul, "_div" = div, "_rem" = remainder);
        comparisons!($prefix, $F; eq, le, lt, eq_signaling, le_quiet, lt_quiet);
        integers!($prefix, $F; "i32" = i32 in i64, "ui32" = u32 in u64, "i64" = i64 in i64, "ui64" = u64 in u64);
        $(export!([$prefix, "_to_", $other](a: Boxed<$F>) -> Boxed<$To> = Boxed(Thread.convert(a.0)));)*

        export!([$prefix, "_sqrt"](a: Boxed<$F>) -> Boxed<$F> =
            Boxed(Thread.sqrt(a.0)));

        export!([$prefix, "_roundToInt"](a: Boxed<$F>, rounding: u8, exact: bool) -> Boxed<$F> =
            Boxed(Given { rounding, exact }.round_to_integral_exact(a.0)));

        export!([$prefix, "_mulAdd"](a: Boxed<$F>, b: Boxed<$F>, c: Boxed<$F>) -> Boxed<$F> = {
            // For Berkeley, infinity times zero is invalid even beside a NaN, and wins over that.
            // A real x86 gives the NaN.
            #[cold]
            #[inline(never)]
            fn with_nan_addend(a: $F, b: $F, c: $F) -> $F {
                let is_invalid = (a.is_infinite() && b == $F::ZERO) || (a == $F::ZERO && b.is_infinite());
                Thread.mul_add(a, b, if is_invalid && follows_berkeley() { $F::ZERO } else { c })
            }
            Boxed(if c.0.is_nan() { with_nan_addend(a.0, b.0, c.0) } else { Thread.mul_add(a.0, b.0, c.0) })
        });

        // Architectures differ over which NaNs signal. They are those that a quiet comparison objects to.
        export!([$prefix, "_isSignalingNaN"](a: Boxed<$F>) -> bool = a.0.is_nan() && {
            let mut env = Thread.env();
            Env::eq(&mut env, a.0, a.0);
            env.flags.contains(Flags::INVALID)
        });
    )*};
}

formats! {
    "f16" = F16, to "bf16" = BF16, "f32" = F32, "f64" = F64;
    "bf16" = BF16, to "f16" = F16, "f32" = F32, "f64" = F64;
    "f32" = F32, to "f16" = F16, "bf16" = BF16, "f64" = F64;
    "f64" = F64, to "f16" = F16, "bf16" = BF16, "f32" = F32;
}
