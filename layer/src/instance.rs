//! Instances: their creation, and what the driver says of each physical device.

use std::collections::HashMap;
use std::ffi::{CStr, c_char};
use std::sync::{Arc, Mutex, PoisonError};

use ash::khr::{
    driver_properties, get_physical_device_properties2 as properties2, shader_float_controls,
};
use ash::prelude::VkResult;
use ash::vk;

use crate::boundary::{Registry, array, guard, guard_void, say};
use crate::loader::{address, take_link};
use crate::policy::Policy;
use crate::profile::Identity;
use crate::settings::Settings;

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
        let query = if self.api_version >= vk::API_VERSION_1_1 {
            self.core_1_1.get_physical_device_properties2
        } else {
            self.properties2.get_physical_device_properties2_khr
        };
        // SAFETY: `create` saw to it that the instance has this command.
        unsafe { query(physical, &mut all) };

        let text =
            |field: Result<&CStr, _>| field.unwrap_or_default().to_string_lossy().into_owned();
        let release = [about.driver_name_as_c_str(), about.driver_info_as_c_str()].map(text);
        Ok(Driver {
            identity: Identity {
                name: text(basic.device_name_as_c_str()),
                driver: release.join(" ").trim().to_owned(),
            },
            controls,
            has_extension: has(shader_float_controls::NAME),
        })
    }
}

/// What a driver reports of a physical device.
#[derive(Default)]
pub struct Driver {
    pub identity: Identity,
    /// All false if this instance cannot use float controls on the device.
    pub controls: vk::PhysicalDeviceFloatControlsProperties<'static>,
    /// Whether it has `VK_KHR_shader_float_controls`.
    pub has_extension: bool,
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
        let settings = Settings::read(|name| std::env::var_os(name)).map_err(|reason| {
            say(reason);
            vk::Result::ERROR_INITIALIZATION_FAILED
        })?;
        let mut info = *info;
        let link = take_link(info.p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO)?;
        let get_proc_addr = link.get_instance_proc_addr;
        let api_version = info.p_application_info.as_ref().map_or(0, |about| about.api_version);

        // Vulkan 1.0 needs an extension to ask about float controls, or to enable them.
        let names = array(info.pp_enabled_extension_names, info.enabled_extension_count as usize);
        let names = with_extension(names, properties2::NAME, true);
        if api_version < vk::API_VERSION_1_1 {
            info = info.enabled_extension_names(&names);
        }

        let next = get_proc_addr(vk::Instance::null(), c"vkCreateInstance".as_ptr())
            .ok_or(vk::Result::ERROR_INITIALIZATION_FAILED)?;
        let next =
            std::mem::transmute::<unsafe extern "system" fn(), vk::PFN_vkCreateInstance>(next);
        next(&info, allocator, out).result()?;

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
