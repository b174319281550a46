//! The elementary functions, correctly rounded, for the formats of up to 32 bits.
//!
//! Each function is one formula, which is evaluated first with few bits and a test of its rounding,
//! and with many bits only where that test fails. A quick run stops after the test.
//!
//! | Module | Holds |
//! |---|---|
//! | [`formulas`] | each function's formula and exact values, on any [`Real`] |
//! | `special` | special operands, and the operands that a formula gets |
//! | `solve` | the two paths, and their rounding |
//! | `dyadic` | the `Real` that is made of integers, on a `significand` of any length |
//! | `kernels` | its exponential, logarithm, sine and arctangent, from a `series` and from `turns` |
//! | `scalar` | the same from tables, for a CPU's 64 bits, and the CPU's quick runs of the most used functions |
//! | `lanes` | the quick runs of those functions for SIMD lanes and shaders |
//! | [`coefficients`] | the constants and polynomials that `scripts/coefficients` derives |

#[rustfmt::skip]
pub mod coefficients;
mod dyadic;
pub mod formulas;
mod kernels;
mod lanes;
mod real;
mod scalar;
mod series;
mod significand;
mod solve;
mod special;
mod turns;

pub use real::{Constant, Real};
pub use special::{atan2, hypot, powf};

use super::{Context, Outcome};
use crate::format::Binary;
use crate::machine::Machine;

macro_rules! unary {
    ($($name:ident = $formula:ident $(or $module:ident)?),* $(,)?) => {$(
        #[doc = concat!("[`formulas::", stringify!($formula), "`] of `a`, correctly rounded.")]
        #[inline(always)]
        pub fn $name<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M> {
            $(if const { F::FORMAT.bits() == 32 } && cx.is_quick() {
                return if const { M::IS_SCALAR } {
                    scalar::direct::$name(cx, a.bits())
                } else {
                    $module::$name(cx, a.bits())
                };
            })?
            special::unary::<formulas::$formula, M, F>(cx, a)
        }
    )*};
}

unary! {
    exp = Exp or lanes, exp2 = Exp2 or lanes, exp10 = Exp10 or lanes, exp_m1 = ExpM1,
    ln = Ln or lanes, log2 = Log2 or lanes, log10 = Log10 or lanes, ln_1p = Ln1p,
    sin = Sin or lanes, cos = Cos or lanes, tan = Tan, asin = Asin, acos = Acos, atan = Atan,
    sinh = Sinh, cosh = Cosh, tanh = Tanh, asinh = Asinh, acosh = Acosh, atanh = Atanh,
    rsqrt = Rsqrt, cbrt = Cbrt,
}
