//! Oracles, sweeps, device checks and proofs for judging IEEE 754 arithmetic.
//!
//! This crate serves the `subnormal` command. Its interface may change in any release.

pub mod cpu;
pub mod device;
pub mod oracle;
pub mod proof;

use std::env;
use std::path::PathBuf;

/// Where `scripts/test` keeps the tools that it installs, the solver among them.
#[doc(hidden)]
pub fn cache() -> PathBuf {
    let path_in =
        |variable| env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
    let cache = path_in("XDG_CACHE_HOME").or_else(|| Some(path_in("HOME")?.join(".cache")));
    cache.unwrap_or_default().join("subnormal")
}
