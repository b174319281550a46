//! What programs are told of a physical device. The layer adds to the driver's float controls and
//! features, marks its UUIDs, and takes nothing away.

use std::ffi::c_char;

use ash::khr::shader_float_controls;
use ash::vk;

use super::boundary::{enumerate, extension, guard, guard_void, is_this_layer};
use super::chain::{Link, links};
use super::instance::INSTANCES;
use crate::policy::{Controls, Policy};

/// Edits one structure of the driver's answer.
///
/// # Safety
/// `link` is valid and writable.
unsafe fn edit_properties(link: Link, policy: &Policy) {
    // SAFETY: the caller's promise, and each cast follows the structure's tag.
    unsafe {
        if let Some(all) = link.cast::<vk::PhysicalDeviceProperties2>() {
            policy.salt.toggle(&mut (*all).properties.pipeline_cache_uuid);
        } else if let (Some(controls), Some(told)) = (link.cast::<Controls>(), policy.controls) {
            // All of it is written, since a driver without the extension has skipped it.
            *controls = Controls { p_next: (*controls).p_next, ..told };
        } else if let (Some(core), Some(told)) =
            (link.cast::<vk::PhysicalDeviceVulkan12Properties>(), policy.controls)
        {
            let core = &mut *core;
            core.denorm_behavior_independence = told.denorm_behavior_independence;
            core.rounding_mode_independence = told.rounding_mode_independence;
            macro_rules! add {
                ($($property:ident)*) => { $(core.$property |= told.$property;)* };
            }
            add! {
                shader_denorm_preserve_float16 shader_denorm_flush_to_zero_float16 shader_rounding_mode_rtz_float16
                shader_denorm_preserve_float32 shader_denorm_flush_to_zero_float32 shader_rounding_mode_rtz_float32
                shader_denorm_preserve_float64 shader_denorm_flush_to_zero_float64 shader_rounding_mode_rtz_float64
                shader_rounding_mode_rte_float64 shader_signed_zero_inf_nan_preserve_float64
            }
        } else if let Some(objects) = link.cast::<vk::PhysicalDeviceShaderObjectPropertiesEXT>() {
            policy.salt.toggle(&mut (*objects).shader_binary_uuid);
        } else if let Some(identifiers) =
            link.cast::<vk::PhysicalDeviceShaderModuleIdentifierPropertiesEXT>()
        {
            policy.salt.toggle(&mut (*identifiers).shader_module_identifier_algorithm_uuid);
        }
    }
}

pub unsafe extern "system" fn get_properties(
    physical: vk::PhysicalDevice,
    out: *mut vk::PhysicalDeviceProperties,
) {
    // SAFETY: valid usage.
    guard_void(|| unsafe {
        let instance = INSTANCES.get(physical)?;
        (instance.core.get_physical_device_properties)(physical, out);
        instance.policy(physical)?.salt.toggle(&mut (*out).pipeline_cache_uuid);
        Ok(())
    });
}

/// `KHR` tells the extension's command from the core one: an instance may have only one of them.
pub unsafe extern "system" fn get_properties2<const KHR: bool>(
    physical: vk::PhysicalDevice,
    out: *mut vk::PhysicalDeviceProperties2,
) {
    // SAFETY: valid usage.
    guard_void(|| unsafe {
        let instance = INSTANCES.get(physical)?;
        if KHR {
            (instance.properties2.get_physical_device_properties2_khr)(physical, out);
        } else {
            (instance.core_1_1.get_physical_device_properties2)(physical, out);
        }
        let policy = instance.policy(physical)?;
        links(out.cast()).for_each(|link| edit_properties(link, &policy));
        Ok(())
    });
}

pub unsafe extern "system" fn get_features(
    physical: vk::PhysicalDevice,
    out: *mut vk::PhysicalDeviceFeatures,
) {
    // SAFETY: valid usage.
    guard_void(|| unsafe {
        let instance = INSTANCES.get(physical)?;
        (instance.core.get_physical_device_features)(physical, out);
        (*out).shader_float64 |= vk::Bool32::from(instance.policy(physical)?.emulates_doubles);
        Ok(())
    });
}

pub unsafe extern "system" fn get_features2<const KHR: bool>(
    physical: vk::PhysicalDevice,
    out: *mut vk::PhysicalDeviceFeatures2,
) {
    // SAFETY: valid usage.
    guard_void(|| unsafe {
        let instance = INSTANCES.get(physical)?;
        if KHR {
            (instance.properties2.get_physical_device_features2_khr)(physical, out);
        } else {
            (instance.core_1_1.get_physical_device_features2)(physical, out);
        }
        let emulates_doubles = instance.policy(physical)?.emulates_doubles;
        (*out).features.shader_float64 |= vk::Bool32::from(emulates_doubles);
        Ok(())
    });
}

pub unsafe extern "system" fn enumerate_extensions(
    physical: vk::PhysicalDevice,
    layer: *const c_char,
    count: *mut u32,
    out: *mut vk::ExtensionProperties,
) -> vk::Result {
    // SAFETY: valid usage.
    guard(|| unsafe {
        let own = extension(shader_float_controls::NAME, shader_float_controls::SPEC_VERSION);
        if is_this_layer(layer) {
            return Ok(enumerate(&[own], count, out));
        }
        let instance = INSTANCES.get(physical)?;
        let mut extensions = instance.extensions(physical, layer)?;
        let policy = instance.policy(physical)?;
        if layer.is_null() && policy.controls.is_some() && !policy.has_extension {
            extensions.push(own);
        }
        Ok(enumerate(&extensions, count, out))
    })
}
