//! Bit-exact IEEE 754 binary32 arithmetic in integers, with no global state and no allocation.
//!
//! - [`F32`] stands in for `f32`, and gives the same bits on every machine.
//! - [`Env`] adds rounding modes, flags, flushing, and each CPU architecture's own NaNs.
//! - [`batch`] runs either over slices, with SIMD chosen at run time.
//!
//! ```
//! use subnormal::{F32, batch};
//!
//! let x = F32::from_bits(1) + F32::from_bits(2);
//! assert_eq!(x.to_bits(), 3);
//!
//! let mut doubled = [F32::ZERO; 100];
//! batch::add(&[x; 100], &[x; 100], &mut doubled);
//! assert_eq!(doubled[99].to_bits(), 6);
//! ```
//!
//! All three run the same [`routines`], which are written once on a small [`machine`].

#![no_std]
#![deny(unsafe_code)]

#[cfg(feature = "std")]
extern crate std;

// The examples of the manual run as tests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/softfloat.md")]
mod manual {}

mod arch;
// Mutation testing leaves it out, since compiling it takes most of each build.
#[cfg(not(mutating))]
pub mod batch;
mod env;
mod flags;
mod float;
pub mod format;
mod interop;
mod kernel;
pub mod machine;
mod operations;
mod operators;
pub mod routines;
mod text;

pub use arch::Arch;
pub use env::{Env, Rounding, Tininess};
pub use flags::Flags;
pub use float::F32;
pub use text::ParseError;
