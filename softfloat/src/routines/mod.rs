//! Every operation, written once on the [machine abstraction](crate::machine).
//!
//! These are the building blocks behind [`F32`](crate::F32), [`Env`](crate::Env) and
//! [`batch`](crate::batch). Call them directly only to run them on a machine of your own. Operands
//! and results are bit patterns, and each routine starts from a fresh [`Context`].
//!
//! ```
//! use subnormal::Env;
//! use subnormal::machine::Word;
//! use subnormal::routines::{self, Context};
//!
//! let sum = routines::add(&mut Context::full(Env::default()), Word(1u32), Word(2));
//! assert_eq!(sum.value.0, 3);
//! ```

mod add;
mod compare;
mod context;
mod convert;
mod divide;
mod exponent;
mod extremum;
mod fields;
mod fused;
mod integer;
mod multiply;
mod round;
mod sqrt;

pub use add::{add, sub};
pub use compare::{Comparison, compare, saturate, sign};
pub use context::{Context, Outcome};
pub use convert::{from_f64, narrow, to_f64, widen};
pub use divide::{div, fmod, remainder};
pub use exponent::{frexp, logb, next_down, next_up, scalbn};
pub use extremum::{Extremum, NanRule, extremum, instruction_extremum};
pub use fused::mul_add;
pub use integer::{Integer, from_integer, modf, round_to_integral, to_integer};
pub use multiply::mul;
pub use round::{Unrounded, round};
pub use sqrt::sqrt;
