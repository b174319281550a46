//! The links by which the loader tells each layer of the next one down.

use std::ffi::c_void;

use ash::prelude::VkResult;
use ash::vk;

use super::chain::links;

/// `VK_LAYER_LINK_INFO`.
const LINK_INFO: u32 = 0;

/// `VkLayerInstanceCreateInfo` and `VkLayerDeviceCreateInfo`, as far as links go.
#[repr(C)]
struct LayerCreateInfo<Lookups> {
    header: vk::BaseInStructure<'static>,
    function: u32,
    link: *const LayerLink<Lookups>,
}

/// The size of a whole `VkLayerDeviceCreateInfo`: each member of its union is one pointer.
pub const DEVICE_INFO_SIZE: usize = size_of::<LayerCreateInfo<DeviceLookups>>();

/// `VkLayerInstanceLink` or `VkLayerDeviceLink`.
#[repr(C)]
struct LayerLink<Lookups> {
    next: *const Self,
    lookups: Lookups,
}

/// The next layer's two lookup functions, as a device's link has them.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DeviceLookups {
    pub instance: vk::PFN_vkGetInstanceProcAddr,
    pub device: vk::PFN_vkGetDeviceProcAddr,
}

/// Takes this layer's link from an instance's create-info, and leaves the next layer's there.
///
/// # Safety
/// `first` is the chain that the loader gave.
pub unsafe fn take_for_instance(first: *const c_void) -> VkResult<vk::PFN_vkGetInstanceProcAddr> {
    // SAFETY: the caller's promise. Every loader's link starts with this function.
    unsafe { take(first, vk::StructureType::LOADER_INSTANCE_CREATE_INFO) }
}

/// Likewise for a device.
///
/// # Safety
/// `first` is the chain that the loader gave.
pub unsafe fn take_for_device(first: *const c_void) -> VkResult<DeviceLookups> {
    // SAFETY: the caller's promise.
    unsafe { take(first, vk::StructureType::LOADER_DEVICE_CREATE_INFO) }
}

/// # Safety
/// `first` is the chain that the loader gave, and links of this `kind` hold `Lookups`.
unsafe fn take<Lookups: Copy>(first: *const c_void, kind: vk::StructureType) -> VkResult<Lookups> {
    // SAFETY: the loader owns these structures, and expects each layer to advance the link.
    unsafe {
        let info = links(first)
            .filter(|link| link.kind == kind)
            .map(|link| link.address.cast::<LayerCreateInfo<Lookups>>())
            .find(|&info| (*info).function == LINK_INFO && !(*info).link.is_null())
            .ok_or(vk::Result::ERROR_INITIALIZATION_FAILED)?;
        let link = &*(*info).link;
        (*info).link = link.next;
        Ok(link.lookups)
    }
}

/// A looked-up command in the form that ash's tables load.
pub fn address(command: vk::PFN_vkVoidFunction) -> *const c_void {
    command.map_or(std::ptr::null(), |command| command as *const c_void)
}

/// A looked-up command as its own type.
///
/// # Safety
/// `Command` is the type of the command that was looked up.
pub unsafe fn typed<Command>(command: vk::PFN_vkVoidFunction) -> VkResult<Command> {
    let command = command.ok_or(vk::Result::ERROR_INITIALIZATION_FAILED)?;
    // SAFETY: the caller's promise; all function pointers have one size.
    Ok(unsafe { std::mem::transmute_copy(&command) })
}
