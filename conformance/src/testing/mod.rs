//! Support for this workspace's tests and benchmarks: shader tools, and devices that flush.
//!
//! Everything here panics when it fails, and says what to install. `scripts/test` installs it all.

mod devices;
mod tools;

pub use devices::{Driver, TestDevice, flushing_devices};
pub use tools::{assemble, compile, compile_with, disassemble, optimize, tool, validate};

use std::io::Write;
use std::path::PathBuf;

/// Where `scripts/test` puts conda-forge's packages.
fn conda_prefix() -> PathBuf {
    crate::path_in("SUBNORMAL_CONDA_PREFIX").unwrap_or_else(|| crate::cache().join("conda"))
}

/// Says what a test could not cover on this machine, past the harness's capture of its output.
pub fn not_covered(what: &str) {
    writeln!(std::io::stderr(), "NOT COVERED: {what}").expect("standard error is open");
}
