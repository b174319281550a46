//! What a device says of itself.

use std::ffi::CStr;

use ash::vk;
use subnormal_lowering::profile::{Features, Info};

/// A physical device, with the Vulkan version and extensions that may be used on it.
pub(crate) struct Adapter<'a> {
    pub instance: &'a ash::Instance,
    pub handle: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    pub extensions: Vec<vk::ExtensionProperties>,
}

fn text<E>(string: Result<&CStr, E>) -> String {
    string.map(|string| string.to_string_lossy().into_owned()).unwrap_or_default()
}

impl Adapter<'_> {
    pub fn name(&self) -> String {
        text(self.properties.device_name_as_c_str())
    }

    pub fn has(&self, extension: &CStr) -> bool {
        self.extensions.iter().any(|known| known.extension_name_as_c_str() == Ok(extension))
    }

    /// Whether the device has an extension that became part of Vulkan 1.2.
    pub fn has_promoted(&self, extension: &CStr) -> bool {
        self.properties.api_version >= vk::API_VERSION_1_2 || self.has(extension)
    }

    /// The shader stages that have subgroup arithmetic.
    pub fn subgroup_arithmetic(&self) -> vk::ShaderStageFlags {
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
        // SAFETY: the device is this instance's, and Vulkan 1.1 has this structure.
        unsafe { self.instance.get_physical_device_properties2(self.handle, &mut chain) };
        if subgroups.supported_operations.contains(vk::SubgroupFeatureFlags::ARITHMETIC) {
            subgroups.supported_stages
        } else {
            vk::ShaderStageFlags::empty()
        }
    }

    pub fn info(&self, features: Features) -> Info {
        let mut controls = vk::PhysicalDeviceFloatControlsProperties::default()
            .denorm_behavior_independence(vk::ShaderFloatControlsIndependence::NONE)
            .rounding_mode_independence(vk::ShaderFloatControlsIndependence::NONE);
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut chain = vk::PhysicalDeviceProperties2::default();
        if self.has_promoted(ash::khr::shader_float_controls::NAME) {
            chain = chain.push_next(&mut controls);
        }
        if self.has_promoted(ash::khr::driver_properties::NAME) {
            chain = chain.push_next(&mut driver);
        }
        // SAFETY: the device is this instance's, and it knows each structure in the chain.
        unsafe { self.instance.get_physical_device_properties2(self.handle, &mut chain) };

        let version = self.properties.api_version;
        let (driver, release) =
            (text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str()));
        Info {
            name: self.name(),
            driver: format!("{driver} {release}").trim().to_owned(),
            api_version: format!(
                "{}.{}.{}",
                vk::api_version_major(version),
                vk::api_version_minor(version),
                vk::api_version_patch(version)
            ),
            float_controls: (&controls).into(),
            round_nearest_f16: controls.shader_rounding_mode_rte_float16 != 0,
            round_zero_f16: controls.shader_rounding_mode_rtz_float16 != 0,
            features,
        }
    }
}
