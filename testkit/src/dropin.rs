//! The C library that has the interface of Berkeley SoftFloat.

use std::path::{Path, PathBuf};
use std::process::Command;

/// Builds the library under `folder`, as users do, and gives the prefix that it is installed in.
pub fn install_dropin(folder: &Path) -> PathBuf {
    let (prefix, mut install) = (
        folder.join("dropin"),
        Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../dropin/install")),
    );
    install.arg(&prefix).env("CARGO_TARGET_DIR", folder.join("dropin-build"));
    let status = install.status().expect("dropin/install is a script");
    assert!(status.success(), "dropin/install needs a C toolchain: run scripts/test");
    prefix
}
