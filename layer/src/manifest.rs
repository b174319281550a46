//! How the layer names and describes itself to a loader.

/// The name by which the layer is enabled.
pub const NAME: &str = "VK_LAYER_SUBNORMAL_float_controls";

/// The manifest's `description`.
pub(crate) const DESCRIPTION: &str = "32-bit denorm and rounding modes for any driver";

/// The name of the manifest's file.
pub const MANIFEST_FILE: &str = "VkLayer_subnormal_float_controls.json";

/// The name that Cargo gives the shared library's file on this platform.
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
