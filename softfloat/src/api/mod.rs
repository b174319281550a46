//! What users call: the number types, the methods of [`Env`](crate::Env), slices and text.

// Mutation testing leaves it out, since no test that judges a mutant uses it.
#[cfg(not(mutating))]
pub mod batch;
mod big;
mod conversions;
mod decimal;
mod elementary;
mod env;
mod float;
mod interop;
#[cfg(not(mutating))]
pub mod lanes;
mod methods;
mod operators;
mod parse;
mod registers;
mod rounding;
pub mod shader;
mod text;

pub use float::{BF16, Elementary, F16, F32, F64, Float};
pub use parse::ParseError;
pub use rounding::WithRounding;

/// Calls `$callback` with each number type, the type of its bits, and a macro that makes the
/// documentation of an example. Only `F32` shows its examples, since the others' would be the same.
macro_rules! for_each_float {
    ($callback:ident) => {
        $callback!(F16, u16, omitted);
        $callback!(BF16, u16, omitted);
        $callback!(F32, u32, shown);
        $callback!(F64, u64, omitted);
    };
}
use for_each_float;

macro_rules! shown {
    ($($code:expr),+) => { concat!("\n```\n# use subnormal::F32;\n", $($code,)+ "\n```") };
}
use shown;

macro_rules! omitted {
    ($($code:expr),+) => {
        ""
    };
}
use omitted;

/// Runs a kernel on up to three scalars, and gives its result and its flags.
macro_rules! run_under {
    ($modes:expr, $kernel:ty, $a:expr) => {
        $crate::api::run_under!($modes, $kernel, $a, (), ())
    };
    ($modes:expr, $kernel:ty, $a:expr, $b:expr) => {
        $crate::api::run_under!($modes, $kernel, $a, $b, ())
    };
    ($modes:expr, $kernel:ty, $a:expr, $b:expr, $c:expr) => {
        $crate::catalog::run::<$kernel, _, _>($modes, ($a, $b, $c))
    };
}
use run_under;

/// Runs a kernel on scalars in the default environment, and gives its result.
macro_rules! run {
    ($kernel:ty, $($operand:expr),+) => {
        $crate::api::run_under!($crate::catalog::Fixed, $kernel, $($operand),+).0
    };
}
use run;
