//! What programs are told of a physical device: its properties, features and extensions.

use std::ffi::{CStr, c_char};

use ash::khr::shader_float_controls;
use ash::vk::{self, ShaderFloatControlsIndependence as Independence};

use crate::boundary::{guard, guard_void};
use crate::chain::{Link, links};
use crate::instance::INSTANCES;
use crate::policy::Policy;
use crate::{NAME, hidden};

/// The layer sets the 32-bit modes apart from the rest. It cannot part 16 bits from 64.
fn independence(driver: Independence) -> Independence {
    if driver == Independence::ALL { Independence::ALL } else { Independence::TYPE_32_ONLY }
}

/// Adds the layer's controls to either of the two structures that report them.
macro_rules! add_controls {
    ($reported:expr, $driver:expr) => {{
        let reported = &mut *$reported;
        reported.shader_denorm_preserve_float32 = vk::TRUE;
        reported.shader_denorm_flush_to_zero_float32 = vk::TRUE;
        reported.shader_rounding_mode_rtz_float32 = vk::TRUE;
        reported.denorm_behavior_independence = independence($driver.denorm_behavior_independence);
        reported.rounding_mode_independence = independence($driver.rounding_mode_independence);
    }};
}

/// Edits one structure of the driver's answer.
///
/// # Safety
/// `link` is valid and writable.
unsafe fn edit_properties(link: Link, policy: &Policy) {
    // SAFETY: the caller's promise, and each cast follows the structure's tag.
    unsafe {
        if let Some(all) = link.cast::<vk::PhysicalDeviceProperties2>() {
            policy.salt.toggle(&mut (*all).properties.pipeline_cache_uuid);
        } else if let Some(controls) = link.cast::<vk::PhysicalDeviceFloatControlsProperties>() {
            // A driver without the extension has skipped this structure.
            *controls = vk::PhysicalDeviceFloatControlsProperties {
                p_next: (*controls).p_next,
                ..policy.controls
            };
            add_controls!(controls, policy.controls);
        } else if let Some(core) = link.cast::<vk::PhysicalDeviceVulkan12Properties>() {
            add_controls!(core, policy.controls);
        } else if let Some(subgroups) = link.cast::<vk::PhysicalDeviceSubgroupProperties>() {
            (*subgroups).supported_operations &= !hidden::SUBGROUP_OPERATIONS;
        } else if let Some(core) = link.cast::<vk::PhysicalDeviceVulkan11Properties>() {
            (*core).subgroup_supported_operations &= !hidden::SUBGROUP_OPERATIONS;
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
        if policy.lowers() {
            links(out.cast()).for_each(|link| edit_properties(link, &policy));
        }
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
        if instance.policy(physical)?.lowers() {
            hidden::clear_features(out.cast());
        }
        Ok(())
    });
}

/// The one extension that the layer itself provides, as its manifest says.
fn own_extension() -> vk::ExtensionProperties {
    vk::ExtensionProperties::default()
        .spec_version(shader_float_controls::SPEC_VERSION)
        .extension_name(shader_float_controls::NAME)
        .expect("an extension's name fits its field")
}

pub unsafe extern "system" fn enumerate_extensions(
    physical: vk::PhysicalDevice,
    layer: *const c_char,
    count: *mut u32,
    out: *mut vk::ExtensionProperties,
) -> vk::Result {
    // SAFETY: valid usage.
    guard(|| unsafe {
        let extensions = if layer.is_null() {
            let instance = INSTANCES.get(physical)?;
            let policy = instance.policy(physical)?;
            let mut extensions = instance.extensions(physical, layer)?;
            if policy.lowers() {
                extensions.retain(|listed| {
                    !listed.extension_name_as_c_str().is_ok_and(hidden::is_hidden)
                });
                extensions.extend((!policy.has_extension).then(own_extension));
            }
            extensions
        } else if CStr::from_ptr(layer).to_bytes() == NAME.as_bytes() {
            vec![own_extension()]
        } else {
            INSTANCES.get(physical)?.extensions(physical, layer)?
        };

        let mut given = extensions.len();
        if !out.is_null() {
            given = given.min(*count as usize);
            out.copy_from_nonoverlapping(extensions.as_ptr(), given);
        }
        *count = given as u32;
        Ok(if given < extensions.len() { vk::Result::INCOMPLETE } else { vk::Result::SUCCESS })
    })
}
