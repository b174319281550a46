//! Version 2 of the loader's interface to layers: negotiation, and the lookup of commands.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;

use ash::prelude::VkResult;
use ash::vk;

use crate::boundary::catch;
use crate::device::DEVICES;
use crate::instance::INSTANCES;
use crate::{caches, chain, device, instance, physical, pipelines, shaders};

const INTERFACE_VERSION: u32 = 2;

/// `LAYER_NEGOTIATE_INTERFACE_STRUCT`.
const NEGOTIATE_INTERFACE: u32 = 1;

/// `VK_LAYER_LINK_INFO`.
const LINK_INFO: u32 = 0;

/// `VkNegotiateLayerInterface`.
#[repr(C)]
pub struct Negotiation {
    kind: u32,
    next: *mut c_void,
    version: u32,
    get_instance_proc_addr: Option<vk::PFN_vkGetInstanceProcAddr>,
    get_device_proc_addr: Option<vk::PFN_vkGetDeviceProcAddr>,
    get_physical_device_proc_addr: vk::PFN_vkVoidFunction,
}

/// `VkLayerInstanceLink` and `VkLayerDeviceLink`, which have one layout.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NextLayer {
    next: *const NextLayer,
    /// Looks up the next layer's instance commands.
    pub get_instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    /// Looks up its device commands. Only a device's link has this.
    pub get_device_proc_addr: Option<vk::PFN_vkGetDeviceProcAddr>,
}

/// `VkLayerInstanceCreateInfo` and `VkLayerDeviceCreateInfo`, as far as links go.
#[repr(C)]
struct LayerCreateInfo {
    header: vk::BaseInStructure<'static>,
    function: u32,
    link: *const NextLayer,
}

/// Takes this layer's link from a create-info's chain, and leaves the next layer's in its place.
///
/// # Safety
/// `first` is the chain that the loader gave, and `kind` one of the loader's two structure types.
pub unsafe fn take_link(first: *const c_void, kind: vk::StructureType) -> VkResult<NextLayer> {
    // SAFETY: the loader owns these structures, and expects each layer to advance the link.
    unsafe {
        let info = chain::links(first)
            .filter(|link| link.kind == kind)
            .map(|link| link.address.cast::<LayerCreateInfo>())
            .find(|&info| (*info).function == LINK_INFO && !(*info).link.is_null())
            .ok_or(vk::Result::ERROR_INITIALIZATION_FAILED)?;
        let link = *(*info).link;
        (*info).link = link.next;
        Ok(link)
    }
}

/// A looked-up command in the form that ash's tables load.
pub fn address(command: vk::PFN_vkVoidFunction) -> *const c_void {
    command.map_or(std::ptr::null(), |command| command as *const c_void)
}

/// The library's one export.
///
/// # Safety
/// `negotiation` is null or points to a `VkNegotiateLayerInterface`.
#[unsafe(export_name = "vkNegotiateLoaderLayerInterfaceVersion")]
pub unsafe extern "system" fn negotiate(negotiation: *mut Negotiation) -> vk::Result {
    // SAFETY: the caller's promise.
    match unsafe { negotiation.as_mut() } {
        Some(ours) if ours.kind == NEGOTIATE_INTERFACE && ours.version >= INTERFACE_VERSION => {
            ours.version = INTERFACE_VERSION;
            ours.get_instance_proc_addr = Some(get_instance_proc_addr);
            ours.get_device_proc_addr = Some(get_device_proc_addr);
            // The physical-device commands that are hooked are core ones, which the loader knows.
            ours.get_physical_device_proc_addr = None;
            vk::Result::SUCCESS
        }
        _ => vk::Result::ERROR_INITIALIZATION_FAILED,
    }
}

/// Matches a command's name to its hook, and checks the hook against the command's type.
macro_rules! hooks {
    ($wanted:expr; $($name:literal as $type:ident => $hook:expr,)*) => {
        match $wanted.to_str() {
            // SAFETY: whoever looks a command up casts it back to its own type.
            $(Ok($name) => unsafe { transmute::<vk::$type, vk::PFN_vkVoidFunction>($hook) },)*
            _ => None,
        }
    };
}

/// The hooks that are found without an instance.
fn global_hook(name: &CStr) -> vk::PFN_vkVoidFunction {
    hooks! { name;
        "vkGetInstanceProcAddr" as PFN_vkGetInstanceProcAddr => get_instance_proc_addr,
        "vkCreateInstance" as PFN_vkCreateInstance => instance::create,
        // Older layers ask for this one with a null instance.
        "vkCreateDevice" as PFN_vkCreateDevice => device::create,
    }
}

fn instance_hook(name: &CStr) -> vk::PFN_vkVoidFunction {
    hooks! { name;
        "vkDestroyInstance" as PFN_vkDestroyInstance => instance::destroy,
        "vkEnumerateDeviceExtensionProperties" as PFN_vkEnumerateDeviceExtensionProperties
            => physical::enumerate_extensions,
        "vkGetPhysicalDeviceProperties" as PFN_vkGetPhysicalDeviceProperties
            => physical::get_properties,
        "vkGetPhysicalDeviceProperties2" as PFN_vkGetPhysicalDeviceProperties2
            => physical::get_properties2::<false>,
        "vkGetPhysicalDeviceProperties2KHR" as PFN_vkGetPhysicalDeviceProperties2
            => physical::get_properties2::<true>,
        "vkGetPhysicalDeviceFeatures2" as PFN_vkGetPhysicalDeviceFeatures2
            => physical::get_features2::<false>,
        "vkGetPhysicalDeviceFeatures2KHR" as PFN_vkGetPhysicalDeviceFeatures2
            => physical::get_features2::<true>,
    }
}

/// No `vkCmd` or `vkQueue` command is here, so draws and dispatches never enter the layer.
fn device_hook(name: &CStr) -> vk::PFN_vkVoidFunction {
    hooks! { name;
        "vkGetDeviceProcAddr" as PFN_vkGetDeviceProcAddr => get_device_proc_addr,
        "vkDestroyDevice" as PFN_vkDestroyDevice => device::destroy,
        "vkCreateShaderModule" as PFN_vkCreateShaderModule => shaders::create_module,
        "vkCreateShadersEXT" as PFN_vkCreateShadersEXT => shaders::create_objects,
        "vkGetShaderBinaryDataEXT" as PFN_vkGetShaderBinaryDataEXT => shaders::get_binary,
        "vkCreateComputePipelines" as PFN_vkCreateComputePipelines => pipelines::create_compute,
        "vkCreateGraphicsPipelines" as PFN_vkCreateGraphicsPipelines => pipelines::create_graphics,
        "vkCreateRayTracingPipelinesKHR" as PFN_vkCreateRayTracingPipelinesKHR
            => pipelines::create_ray_tracing,
        "vkCreateRayTracingPipelinesNV" as PFN_vkCreateRayTracingPipelinesNV
            => pipelines::create_ray_tracing_nv,
        "vkCreateExecutionGraphPipelinesAMDX" as PFN_vkCreateExecutionGraphPipelinesAMDX
            => pipelines::create_execution_graphs,
        "vkCreatePipelineCache" as PFN_vkCreatePipelineCache => caches::create,
        "vkGetPipelineCacheData" as PFN_vkGetPipelineCacheData => caches::get_data,
        "vkGetShaderModuleIdentifierEXT" as PFN_vkGetShaderModuleIdentifierEXT
            => caches::identify_module,
        "vkGetShaderModuleCreateInfoIdentifierEXT" as PFN_vkGetShaderModuleCreateInfoIdentifierEXT
            => caches::identify_code,
    }
}

unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: valid usage.
    let lookup = || unsafe {
        let name = CStr::from_ptr(name);
        if let Some(hook) = global_hook(name) {
            return Ok(Some(hook));
        }
        // A command that is missing or not enabled below stays missing.
        let next = (INSTANCES.get(instance)?.get_proc_addr)(instance, name.as_ptr());
        Ok(next.map(|next| instance_hook(name).or_else(|| device_hook(name)).unwrap_or(next)))
    };
    catch(lookup).unwrap_or(None)
}

unsafe extern "system" fn get_device_proc_addr(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: valid usage.
    let lookup = || unsafe {
        let next = (DEVICES.get(device)?.get_proc_addr)(device, name);
        Ok(next.map(|next| device_hook(CStr::from_ptr(name)).unwrap_or(next)))
    };
    catch(lookup).unwrap_or(None)
}
