//! The library's exports.
//!
//! Desktop loaders read the manifest, and then call only [`negotiate`]. Android's loader has
//! neither manifests nor negotiation. It calls the other six, which are version 0 of the interface
//! in the Vulkan loader's `LoaderLayerInterface.md`.

use std::ffi::{CString, c_char, c_void};

use ash::ext::layer_settings;
use ash::vk;

use super::boundary::{enumerate, extension, is_this_layer};
use super::{lookup, physical};
use crate::manifest::{DESCRIPTION, NAME};

const INTERFACE_VERSION: u32 = 2;

/// `LAYER_NEGOTIATE_INTERFACE_STRUCT`.
const NEGOTIATE_INTERFACE: u32 = 1;

/// `VkNegotiateLayerInterface`.
#[repr(C)]
struct Negotiation {
    kind: u32,
    next: *mut c_void,
    version: u32,
    get_instance_proc_addr: Option<vk::PFN_vkGetInstanceProcAddr>,
    get_device_proc_addr: Option<vk::PFN_vkGetDeviceProcAddr>,
    get_physical_device_proc_addr: vk::PFN_vkVoidFunction,
}

/// # Safety
/// `negotiation` is null or points to a `VkNegotiateLayerInterface`.
#[unsafe(export_name = "vkNegotiateLoaderLayerInterfaceVersion")]
unsafe extern "system" fn negotiate(negotiation: *mut Negotiation) -> vk::Result {
    // SAFETY: the caller's promise.
    match unsafe { negotiation.as_mut() } {
        Some(ours) if ours.kind == NEGOTIATE_INTERFACE && ours.version >= INTERFACE_VERSION => {
            ours.version = INTERFACE_VERSION;
            ours.get_instance_proc_addr = Some(lookup::get_instance_proc_addr);
            ours.get_device_proc_addr = Some(lookup::get_device_proc_addr);
            // The physical-device commands that are hooked are core ones, which the loader knows.
            ours.get_physical_device_proc_addr = None;
            vk::Result::SUCCESS
        }
        _ => vk::Result::ERROR_INITIALIZATION_FAILED,
    }
}

#[unsafe(export_name = "vkGetInstanceProcAddr")]
unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: valid usage.
    unsafe { lookup::get_instance_proc_addr(instance, name) }
}

#[unsafe(export_name = "vkGetDeviceProcAddr")]
unsafe extern "system" fn get_device_proc_addr(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: valid usage.
    unsafe { lookup::get_device_proc_addr(device, name) }
}

/// What the manifest says of the layer.
fn properties() -> vk::LayerProperties {
    let [name, description] = [NAME, DESCRIPTION].map(|text| CString::new(text).expect("no NUL"));
    vk::LayerProperties::default()
        .spec_version(vk::make_api_version(0, 1, 4, 0))
        .implementation_version(1)
        .layer_name(&name)
        .and_then(|properties| properties.description(&description))
        .expect("each text fits its field")
}

#[unsafe(export_name = "vkEnumerateInstanceLayerProperties")]
unsafe extern "system" fn enumerate_instance_layers(
    count: *mut u32,
    out: *mut vk::LayerProperties,
) -> vk::Result {
    // SAFETY: valid usage.
    unsafe { enumerate(&[properties()], count, out) }
}

/// Android puts a layer in devices' chains only if this gives the same bytes as the command above.
#[unsafe(export_name = "vkEnumerateDeviceLayerProperties")]
unsafe extern "system" fn enumerate_device_layers(
    _: vk::PhysicalDevice,
    count: *mut u32,
    out: *mut vk::LayerProperties,
) -> vk::Result {
    // SAFETY: valid usage.
    unsafe { enumerate(&[properties()], count, out) }
}

#[unsafe(export_name = "vkEnumerateInstanceExtensionProperties")]
unsafe extern "system" fn enumerate_instance_extensions(
    layer: *const c_char,
    count: *mut u32,
    out: *mut vk::ExtensionProperties,
) -> vk::Result {
    // SAFETY: valid usage.
    unsafe {
        if !is_this_layer(layer) {
            return vk::Result::ERROR_LAYER_NOT_PRESENT;
        }
        enumerate(&[extension(layer_settings::NAME, layer_settings::SPEC_VERSION)], count, out)
    }
}

#[unsafe(export_name = "vkEnumerateDeviceExtensionProperties")]
unsafe extern "system" fn enumerate_device_extensions(
    physical: vk::PhysicalDevice,
    layer: *const c_char,
    count: *mut u32,
    out: *mut vk::ExtensionProperties,
) -> vk::Result {
    // SAFETY: valid usage, but that `physical` may be null where `layer` names this layer.
    unsafe { physical::enumerate_extensions(physical, layer, count, out) }
}
