//! Instances: their creation, their settings, and what the driver says of each physical device.

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, Mutex, PoisonError};

use ash::khr::{
    driver_properties, get_physical_device_properties2 as properties2, shader_float_controls,
    shader_float16_int8,
};
use ash::prelude::VkResult;
use ash::vk;

use super::boundary::{Registry, array, guard, guard_void, is_this_layer};
use super::chain::{Link, links};
use super::link::{self, address, typed};
use crate::policy::{Driver, Policy, Settings};
use crate::system::{self, say};

/// Every live instance.
pub static INSTANCES: Registry<Instance> = Registry::new();

/// The next layer's commands for an instance, and the settings that it was created under.
pub struct Instance {
    pub handle: vk::Instance,
    pub get_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    pub core: ash::InstanceFnV1_0,
    pub core_1_1: ash::InstanceFnV1_1,
    pub properties2: properties2::InstanceFn,
    api_version: u32,
    settings: Settings,
    policies: Mutex<HashMap<vk::PhysicalDevice, Arc<Policy>>>,
}

impl Instance {
    /// The driver's extensions, or those of a `layer` below.
    ///
    /// # Safety
    /// `physical` is one of this instance's, and `layer` is null or a C string.
    pub unsafe fn extensions(
        &self,
        physical: vk::PhysicalDevice,
        layer: *const c_char,
    ) -> VkResult<Vec<vk::ExtensionProperties>> {
        let enumerate = self.core.enumerate_device_extension_properties;
        let mut count = 0;
        // SAFETY: the caller's promise.
        unsafe { enumerate(physical, layer, &mut count, std::ptr::null_mut()) }.result()?;
        let mut extensions = vec![vk::ExtensionProperties::default(); count as usize];
        // SAFETY: as above, and there is room for `count`.
        unsafe { enumerate(physical, layer, &mut count, extensions.as_mut_ptr()) }.result()?;
        extensions.truncate(count as usize);
        Ok(extensions)
    }

    /// What the layer does for a physical device. It is decided once.
    ///
    /// # Safety
    /// `physical` is one of this instance's.
    pub unsafe fn policy(&self, physical: vk::PhysicalDevice) -> VkResult<Arc<Policy>> {
        let policies = || self.policies.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(policy) = policies().get(&physical) {
            return Ok(policy.clone());
        }
        // SAFETY: the caller's promise.
        let policy = Arc::new(Policy::new(&self.settings, &unsafe { self.describe(physical) }?));
        Ok(policies().entry(physical).or_insert(policy).clone())
    }

    /// # Safety
    /// `physical` is one of this instance's.
    unsafe fn describe(&self, physical: vk::PhysicalDevice) -> VkResult<Driver> {
        let mut basic = vk::PhysicalDeviceProperties::default();
        // SAFETY: the caller's promise.
        let extensions = unsafe {
            (self.core.get_physical_device_properties)(physical, &mut basic);
            self.extensions(physical, std::ptr::null())?
        };
        let has =
            |name| extensions.iter().any(|listed| listed.extension_name_as_c_str() == Ok(name));
        let core_1_2 = self.api_version.min(basic.api_version) >= vk::API_VERSION_1_2;

        let mut controls = vk::PhysicalDeviceFloatControlsProperties::default();
        let mut about = vk::PhysicalDeviceDriverProperties::default();
        let mut all = vk::PhysicalDeviceProperties2::default();
        if core_1_2 || has(shader_float_controls::NAME) {
            all = all.push_next(&mut controls);
        }
        if core_1_2 || has(driver_properties::NAME) {
            all = all.push_next(&mut about);
        }
        let mut halves = vk::PhysicalDeviceShaderFloat16Int8Features::default();
        let mut features = vk::PhysicalDeviceFeatures2::default();
        if core_1_2 || has(shader_float16_int8::NAME) {
            features = features.push_next(&mut halves);
        }
        // SAFETY: `create` saw to it that the instance has one pair of these commands.
        unsafe {
            if self.api_version >= vk::API_VERSION_1_1 {
                (self.core_1_1.get_physical_device_properties2)(physical, &mut all);
                (self.core_1_1.get_physical_device_features2)(physical, &mut features);
            } else {
                (self.properties2.get_physical_device_properties2_khr)(physical, &mut all);
                (self.properties2.get_physical_device_features2_khr)(physical, &mut features);
            }
        }

        let text =
            |field: Result<&CStr, _>| field.unwrap_or_default().to_string_lossy().into_owned();
        let release = [about.driver_name_as_c_str(), about.driver_info_as_c_str()].map(text);
        Ok(Driver {
            name: text(basic.device_name_as_c_str()),
            release: release.join(" ").trim().to_owned(),
            controls: vk::PhysicalDeviceFloatControlsProperties {
                p_next: std::ptr::null_mut(),
                ..controls
            },
            has_extension: has(shader_float_controls::NAME),
            float64: features.features.shader_float64 != vk::FALSE,
            float16: halves.shader_float16 != vk::FALSE,
        })
    }
}

/// A setting's values as its environment variable would have them, with commas between them.
///
/// # Safety
/// `setting` is valid.
unsafe fn as_text(setting: &vk::LayerSettingEXT) -> String {
    use vk::LayerSettingTypeEXT as Type;
    unsafe fn each<T: Copy>(setting: &vk::LayerSettingEXT, show: impl Fn(T) -> String) -> String {
        // SAFETY: the values are of the type that the setting names.
        let values = unsafe { array(setting.p_values.cast::<T>(), setting.value_count as usize) };
        values.iter().copied().map(show).collect::<Vec<_>>().join(",")
    }
    // SAFETY: the caller's promise.
    unsafe {
        match setting.ty {
            Type::STRING => each(setting, |text| CStr::from_ptr(text).to_string_lossy().into()),
            Type::BOOL32 | Type::UINT32 => each(setting, |number: u32| number.to_string()),
            Type::INT32 => each(setting, |number: i32| number.to_string()),
            Type::UINT64 => each(setting, |number: u64| number.to_string()),
            Type::INT64 => each(setting, |number: i64| number.to_string()),
            Type::FLOAT32 => each(setting, |number: f32| number.to_string()),
            Type::FLOAT64 => each(setting, |number: f64| number.to_string()),
            unknown => format!("a value of type {}", unknown.as_raw()),
        }
    }
}

/// The keys and values that a program gives this layer through `VK_EXT_layer_settings`, in order.
///
/// # Safety
/// `first` is null or starts a valid chain.
unsafe fn layer_settings(first: *const c_void) -> Vec<(String, String)> {
    // SAFETY: the caller's promise.
    unsafe {
        let key = |setting: &vk::LayerSettingEXT| {
            CStr::from_ptr(setting.p_setting_name).to_string_lossy().into_owned()
        };
        links(first)
            .filter_map(Link::cast::<vk::LayerSettingsCreateInfoEXT>)
            .flat_map(|info| array((*info).p_settings, (*info).setting_count as usize))
            .filter(|setting| is_this_layer(setting.p_layer_name))
            .map(|setting| match (key(setting), as_text(setting)) {
                // An empty list of modes is a choice, while an empty variable is unset.
                (key, _) if key == "provide" && setting.value_count == 0 => (key, "none".into()),
                pair => pair,
            })
            .collect()
    }
}

/// A create-info's list of extensions, with `name` in it only if `wanted`.
///
/// # Safety
/// `names` holds C strings.
pub unsafe fn with_extension(
    names: &[*const c_char],
    name: &'static CStr,
    wanted: bool,
) -> Vec<*const c_char> {
    // SAFETY: the caller's promise.
    let others = names.iter().copied().filter(|&other| unsafe { CStr::from_ptr(other) } != name);
    others.chain(wanted.then_some(name.as_ptr())).collect()
}

pub unsafe extern "system" fn create(
    info: *const vk::InstanceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    out: *mut vk::Instance,
) -> vk::Result {
    // SAFETY: valid usage, with the loader's link in the chain.
    guard(|| unsafe {
        let mut info = *info;
        let get_proc_addr = link::take_for_instance(info.p_next)?;
        let settings = Settings::read(system::variable, &layer_settings(info.p_next));
        let settings =
            settings.map_err(say).map_err(|()| vk::Result::ERROR_INITIALIZATION_FAILED)?;
        let api_version = info.p_application_info.as_ref().map_or(0, |about| about.api_version);

        // Vulkan 1.0 needs an extension to ask about float controls, or to enable them.
        let names = array(info.pp_enabled_extension_names, info.enabled_extension_count as usize);
        let names = with_extension(names, properties2::NAME, true);
        if api_version < vk::API_VERSION_1_1 {
            info = info.enabled_extension_names(&names);
        }

        let create = get_proc_addr(vk::Instance::null(), c"vkCreateInstance".as_ptr());
        typed::<vk::PFN_vkCreateInstance>(create)?(&info, allocator, out).result()?;

        let handle = *out;
        let load = |name: &CStr| address(get_proc_addr(handle, name.as_ptr()));
        let instance = Instance {
            handle,
            get_proc_addr,
            core: ash::InstanceFnV1_0::load(load),
            core_1_1: ash::InstanceFnV1_1::load(load),
            properties2: properties2::InstanceFn::load(load),
            api_version,
            settings,
            policies: Mutex::default(),
        };
        INSTANCES.insert(handle, instance);
        Ok(vk::Result::SUCCESS)
    })
}

pub unsafe extern "system" fn destroy(
    instance: vk::Instance,
    allocator: *const vk::AllocationCallbacks,
) {
    // SAFETY: valid usage.
    guard_void(|| unsafe {
        (INSTANCES.remove(instance)?.core.destroy_instance)(instance, allocator);
        Ok(())
    });
}
