//! The C interface to Subnormal: the SPIR-V pass, and scalar and batch arithmetic.
//!
//! The products are the static and shared libraries and `include/subnormal.h`. Rust programs should
//! use the `subnormal` and `subnormal-lowering` crates instead.

mod arithmetic;
mod env;
mod options;
mod pass;
mod registers;
mod status;

pub use arithmetic::*;
pub use env::*;
pub use options::*;
pub use pass::*;
pub use registers::*;
pub use status::*;
