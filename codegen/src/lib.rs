//! The code that replaces float arithmetic in a shader, as graphs that know nothing of SPIR-V.
//!
//! This crate serves `subnormal-lowering`, and the sweeps and proofs that check the very code which
//! devices run. Its interface may change in any release.
//!
//! ```
//! use subnormal_codegen::{Method, Operation, Template};
//! let add = Template::exact(Operation::Add, Method::default());
//! assert_eq!(add.evaluate(&[1, 2]), Some(3));
//! ```
//!
//! Each module uses only those above it:
//!
//! | Module | Holds |
//! |---|---|
//! | `function`, `operation` | the scalar [`Operation`]s into which every instruction is expanded |
//! | [`graph`] | straight-line code, the rules that simplify it, and the machine that records it |
//! | `recipes` | the ways to do each operation, which give its [`Template`]s |
//! | [`guard`] | which values must be tested for native arithmetic to be right |
//! | `nans` | which native results must have their NaNs replaced by the default one |
//! | `region` | the [`RegionCompiler`], which puts those together for many operations at once |

#![forbid(unsafe_code)]
// A catch-all arm would give a new operation another's rule.
#![warn(clippy::wildcard_enum_match_arm)]

mod function;
pub mod graph;
pub mod guard;
mod nans;
mod operation;
mod recipes;
mod region;

pub use function::{Elementary, Function};
pub use graph::Template;
pub use operation::{Operation, Part, Relation, Sort};
pub use recipes::{Call, Fpu, Method, Path};
pub use region::{RegionCode, RegionCompiler};
