//! The elementary functions, correctly rounded, for the formats of up to 32 bits.
//!
//! Each function is one formula, which is evaluated first with few bits and a test of its rounding,
//! and with many bits only where that test fails. A quick run stops after the test.
//!
//! | Module | Holds |
//! |---|---|
//! | [`formulas`] | each function's formula and exact values, on any [`Real`] |
//! | `special` | special operands, and the operands that a formula gets |
//! | `brief` | a CPU's quick runs, which leave those out |
//! | `solve` | the two paths, and their rounding |
//! | `dyadic` | the `Real` that is made of integers, on a `significand` of any length |
//! | `kernels` | its exponential, logarithm, sine and arctangent, from a `series` and from `turns` |
//! | `scalar` | the same from tables, for a CPU's 64 bits, and the CPU's quick runs of the most used functions |
//! | `lanes` | the quick runs of those functions for SIMD lanes and shaders |
//! | [`coefficients`] | the constants and polynomials that `scripts/coefficients` derives |

#[rustfmt::skip]
pub mod coefficients;
mod brief;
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
#[cfg(test)]
mod tests;
mod turns;

pub use real::{Constant, Real};

use self::formulas::Unary;
use super::{Context, Outcome};
use crate::format::Binary;
use crate::machine::Machine;

macro_rules! routines {
    (
        fixed_point: $($common:ident = $Common:ident),*;
        unary: $($name:ident = $Formula:ident),*;
        binary: $($(#[$doc:meta])* $binary:ident),*;
    ) => {
        $(
            #[doc = concat!("[`formulas::", stringify!($Common), "`] of `a`, correctly rounded.")]
            #[inline(always)]
            pub fn $common<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M> {
                // The conditions are constants where they can be, so that nothing is compiled in vain.
                if const { F::FORMAT.bits() != 32 } {
                    by_formula::<formulas::$Common, M, F>(cx, a)
                } else if const { M::IS_QUICK_ONLY } {
                    lanes::$common(cx, a.bits())
                } else if !cx.is_quick() {
                    special::unary::<formulas::$Common, M, F>(cx, a)
                } else if const { M::IS_SCALAR } {
                    scalar::direct::$common(cx, a.bits())
                } else {
                    lanes::$common(cx, a.bits())
                }
            }
        )*
        $(
            #[doc = concat!("[`formulas::", stringify!($Formula), "`] of `a`, correctly rounded.")]
            #[inline(always)]
            pub fn $name<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M> {
                by_formula::<formulas::$Formula, M, F>(cx, a)
            }
        )*
        $(
            $(#[$doc])*
            #[inline(always)]
            pub fn $binary<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
                if const { M::IS_SCALAR } && cx.is_quick() { brief::$binary(cx, a, b) } else { special::$binary(cx, a, b) }
            }
        )*
    };
}

#[inline(always)]
fn by_formula<G: Unary, M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M> {
    if const { M::IS_SCALAR } && cx.is_quick() {
        brief::unary::<G, M, F>(cx, a)
    } else {
        special::unary::<G, M, F>(cx, a)
    }
}

routines! {
    fixed_point: exp = Exp, exp2 = Exp2, exp10 = Exp10, ln = Ln, log2 = Log2, log10 = Log10, sin = Sin, cos = Cos;
    unary: exp_m1 = ExpM1, ln_1p = Ln1p, tan = Tan, asin = Asin, acos = Acos, atan = Atan,
        sinh = Sinh, cosh = Cosh, tanh = Tanh, asinh = Asinh, acosh = Acosh, atanh = Atanh,
        rsqrt = Rsqrt, cbrt = Cbrt;
    binary:
        /// `a` to the power `b`, correctly rounded.
        powf,
        /// The angle of the point `(b, a)`, correctly rounded.
        atan2,
        /// `sqrt(a^2 + b^2)`, correctly rounded, with no overflow or underflow on the way.
        hypot;
}
