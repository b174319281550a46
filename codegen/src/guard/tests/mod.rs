//! The analysis as a whole. Its single rules are proved, in the conformance crate.

mod checks;
mod device;
mod host;
mod plans;
mod regions;
mod soundness;
