//! Bit-exact IEEE 754 arithmetic in integers, with no global state and no allocation.
//!
//! - [`F32`] and [`F64`] stand in for `f32` and `f64`, and give the same bits on every machine.
//!   [`F16`] and [`BF16`] are binary16 and bfloat16.
//! - [`Env`] adds rounding modes, flags, flushing, and each CPU architecture's own NaNs.
//! - [`batch`] runs either over slices, with SIMD chosen at run time, and [`lanes`] over short
//!   vectors.
//! - [`shader`] has the formulas of shading languages, with the bits of a lowered shader.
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
//! All run the same routines, which are written once for every format on a small integer
//! machine. A program compiles only the operations and the formats that it uses.

#![no_std]
#![deny(unsafe_code)]

// The examples of the manual run as tests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/softfloat.md")]
#[doc = include_str!("../../docs/instructions.md")]
#[doc = include_str!("../../docs/emulators.md")]
mod manual {}

mod api;
mod arch;
mod class;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod detect;
mod env;
mod flags;
mod modes;

// For the project's other crates. They may change in any release.
#[doc(hidden)]
pub mod catalog;
#[doc(hidden)]
pub mod format;
#[doc(hidden)]
pub mod formulas;
#[doc(hidden)]
pub mod host;
#[doc(hidden)]
pub mod machine;
#[doc(hidden)]
pub mod routines;

pub use api::{BF16, Elementary, F16, F32, F64, Float, ParseError, WithRounding, shader};
#[cfg(not(mutating))]
pub use api::{batch, lanes};
pub use arch::Arch;
#[doc(inline)]
pub use catalog::Convert;
pub use class::Class;
pub use env::Env;
pub use flags::Flags;
pub use modes::{Rounding, Tininess};
