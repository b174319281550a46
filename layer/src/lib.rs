//! `VK_LAYER_SUBNORMAL_float_controls`: a Vulkan layer that gives any driver the 32-bit denorm
//! modes and rounding toward zero, by lowering the shaders that ask for them.
//!
//! The product is the shared library. The Rust interface holds only what a launcher needs: the
//! layer's name, its manifest and the environment [`variables`] that it reads.
//!
//! # Safety of the hooks
//!
//! Each `unsafe extern "system"` function stands in for the Vulkan command of the same name, and
//! its caller owes it that command's valid usage. The safety comments call this "valid usage".

mod boundary;
mod caches;
mod chain;
mod device;
mod hidden;
mod instance;
mod loader;
mod physical;
mod pipelines;
mod policy;
mod profile;
mod settings;
mod shaders;

pub use settings::variables;

/// The name by which the layer is enabled.
pub const NAME: &str = "VK_LAYER_SUBNORMAL_float_controls";

/// The name of the manifest's file.
pub const MANIFEST_FILE: &str = "VkLayer_subnormal_float_controls.json";

/// The name of the shared library's file on this platform.
pub fn library_file() -> String {
    use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
    format!("{DLL_PREFIX}subnormal_layer{DLL_SUFFIX}")
}

/// The text of a manifest that sends the loader to `library`.
pub fn manifest(library: &str) -> String {
    let installed = include_str!("../VkLayer_subnormal_float_controls.json");
    let mut manifest: serde_json::Value =
        serde_json::from_str(installed).expect("the manifest is JSON");
    manifest["layer"]["library_path"] = library.into();
    format!("{manifest:#}\n")
}
