//! Oracles, sweeps, proofs and a Vulkan runner for judging IEEE 754 arithmetic.

mod arithmetic;
pub mod batch;
pub mod cases;
pub mod check;
pub mod environment;
pub mod host;
mod kernel;
pub mod operation;
pub mod probe;
pub mod prove;
pub mod recorded;
pub mod reference;
pub mod sweep;
pub mod testfloat;
pub mod testing;
pub mod vulkan;

use std::env;
use std::path::PathBuf;

/// The path in an environment variable, unless that is unset or empty.
fn path_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Where `scripts/test` keeps the tools that it installs.
fn cache() -> PathBuf {
    let cache = path_in("XDG_CACHE_HOME").or_else(|| Some(path_in("HOME")?.join(".cache")));
    cache.unwrap_or_default().join("subnormal")
}
