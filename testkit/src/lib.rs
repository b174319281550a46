//! Support for this workspace's tests and benchmarks: shader tools, and devices that flush.
//!
//! Everything here panics when it fails, and says what to install. `scripts/test` installs it all.

mod devices;
mod dropin;
mod tools;

pub use devices::{Driver, TestDevice, flushing_devices};
pub use dropin::install_dropin;
pub use tools::{assemble, compile, compile_with, disassemble, optimize, tool, validate};

use std::io::Write;
use std::path::PathBuf;

/// Where `scripts/test` puts conda-forge's packages.
fn conda_prefix() -> PathBuf {
    let chosen = std::env::var_os("SUBNORMAL_CONDA_PREFIX").filter(|path| !path.is_empty());
    chosen.map_or_else(|| subnormal_conformance::cache().join("conda"), PathBuf::from)
}

/// Says what a test could not cover, for want of a driver or a tool.
///
/// # Panics
/// If `SUBNORMAL_FULL_COVERAGE` is set, as `.ci/run` does where it can install everything.
#[track_caller]
pub fn not_covered(what: &str) {
    let is_required =
        std::env::var_os("SUBNORMAL_FULL_COVERAGE").is_some_and(|set| !set.is_empty());
    assert!(!is_required, "NOT COVERED: {what}");
    announce(&format!("NOT COVERED: {what}"));
}

/// Says what a test could not cover because this CPU lacks it, which no package can mend.
pub fn not_on_this_cpu(what: &str) {
    announce(&format!("Not on this CPU: {what}"));
}

/// Writes a line past the harness, which hides what a passing test prints with `eprintln!`.
fn announce(line: &str) {
    writeln!(std::io::stderr(), "{line}").expect("standard error is open");
}
