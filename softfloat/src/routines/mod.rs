//! Every operation, written once for any [machine](crate::machine) and any [format](crate::format).
//!
//! These are the building blocks behind [`F32`](crate::F32) and its kin, [`Env`](crate::Env) and
//! [`batch`](crate::batch). Call them directly only to run them on a machine of your own. Each
//! starts from a fresh [`Context`]. A floating-point result comes as its bits, laid out as
//! [`Binary`](crate::format::Binary) describes.
//!
//! ```
//! use subnormal::Env;
//! use subnormal::format::Binary32;
//! use subnormal::machine::Word;
//! use subnormal::routines::{self, Context};
//!
//! let (a, b) = (Binary32(Word(1u32)), Binary32(Word(2u32)));
//! assert_eq!(routines::add(&mut Context::full(Env::default()), a, b).value.0, 3);
//! ```
//!
//! Comments give their examples in binary32. A name such as `product_q30` says that the value has
//! 30 bits after the binary point.

mod add;
mod compare;
mod context;
mod convert;
mod divide;
pub mod elementary;
mod estimate;
mod exponent;
mod extremum;
mod fields;
mod fixed;
mod fused;
mod integer;
mod multiply;
mod nan;
mod round;
mod sqrt;

pub use add::*;
pub use compare::*;
pub use context::*;
pub use convert::*;
pub use divide::*;
pub use elementary::{
    acos, acosh, asin, asinh, atan, atan2, atanh, cbrt, cos, cosh, exp, exp_m1, exp2, exp10, hypot,
    ln, ln_1p, log2, log10, powf, rsqrt, sin, sinh, tan, tanh,
};
pub use estimate::*;
pub use exponent::*;
pub use extremum::*;
pub use fixed::*;
pub use fused::*;
pub use integer::*;
pub use multiply::*;
pub use round::*;
pub use sqrt::*;
