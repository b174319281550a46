//! The lookup of commands: which of them the layer hooks.

use std::ffi::{CStr, c_char};
use std::mem::transmute;

use ash::vk::{self, *};

use super::boundary::catch;
use super::device::{self, DEVICES};
use super::instance::{self, INSTANCES};
use super::newer::{CreatePipelineBinaries, GetPipelineKey};
use super::{physical, pipelines, shaders, stored};

/// Matches a command's name to its hook, and checks the hook against the command's type.
macro_rules! hooks {
    ($wanted:expr; $($name:literal as $type:ident => $hook:expr,)*) => {
        match $wanted.to_str() {
            // SAFETY: whoever looks a command up casts it back to its own type.
            $(Ok($name) => unsafe { transmute::<$type, vk::PFN_vkVoidFunction>($hook) },)*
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
        "vkGetPhysicalDeviceFeatures" as PFN_vkGetPhysicalDeviceFeatures => physical::get_features,
        "vkGetPhysicalDeviceFeatures2" as PFN_vkGetPhysicalDeviceFeatures2
            => physical::get_features2::<false>,
        "vkGetPhysicalDeviceFeatures2KHR" as PFN_vkGetPhysicalDeviceFeatures2
            => physical::get_features2::<true>,
        "vkGetPhysicalDeviceProperties" as PFN_vkGetPhysicalDeviceProperties
            => physical::get_properties,
        "vkGetPhysicalDeviceProperties2" as PFN_vkGetPhysicalDeviceProperties2
            => physical::get_properties2::<false>,
        "vkGetPhysicalDeviceProperties2KHR" as PFN_vkGetPhysicalDeviceProperties2
            => physical::get_properties2::<true>,
    }
}

/// No `vkCmd` or `vkQueue` command is here, so draws and dispatches never enter the layer.
fn device_hook(name: &CStr) -> vk::PFN_vkVoidFunction {
    hooks! { name;
        "vkGetDeviceProcAddr" as PFN_vkGetDeviceProcAddr => get_device_proc_addr,
        "vkDestroyDevice" as PFN_vkDestroyDevice => device::destroy,
        "vkCreateShaderModule" as PFN_vkCreateShaderModule => shaders::create_module,
        "vkCreateShadersEXT" as PFN_vkCreateShadersEXT => shaders::create_objects,
        "vkGetShaderBinaryDataEXT" as PFN_vkGetShaderBinaryDataEXT => stored::get_shader_binary,
        "vkCreateComputePipelines" as PFN_vkCreateComputePipelines => pipelines::create_compute,
        "vkCreateGraphicsPipelines" as PFN_vkCreateGraphicsPipelines => pipelines::create_graphics,
        "vkCreateRayTracingPipelinesKHR" as PFN_vkCreateRayTracingPipelinesKHR
            => pipelines::create_ray_tracing,
        "vkCreateRayTracingPipelinesNV" as PFN_vkCreateRayTracingPipelinesNV
            => pipelines::create_ray_tracing_nv,
        "vkCreateExecutionGraphPipelinesAMDX" as PFN_vkCreateExecutionGraphPipelinesAMDX
            => pipelines::create_execution_graphs,
        "vkCreatePipelineCache" as PFN_vkCreatePipelineCache => stored::create_cache,
        "vkGetPipelineCacheData" as PFN_vkGetPipelineCacheData => stored::get_cache_data,
        "vkGetShaderModuleIdentifierEXT" as PFN_vkGetShaderModuleIdentifierEXT
            => stored::identify_module,
        "vkGetShaderModuleCreateInfoIdentifierEXT" as PFN_vkGetShaderModuleCreateInfoIdentifierEXT
            => stored::identify_code,
        "vkGetPipelineKeyKHR" as GetPipelineKey => stored::get_pipeline_key,
        "vkCreatePipelineBinariesKHR" as CreatePipelineBinaries => stored::create_pipeline_binaries,
    }
}

pub unsafe extern "system" fn get_instance_proc_addr(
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

pub unsafe extern "system" fn get_device_proc_addr(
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
