//! A stand-in for the loader above the layer, and the calls that tests make through it.
#![allow(clippy::undocumented_unsafe_blocks, reason = "each is a call into the layer and the mock")]

use std::ffi::{CStr, CString};
use std::ptr::null;

use ash::prelude::VkResult;
use ash::vk::{self, Handle};
use subnormal_layer::NAME;

use crate::mock::{Controls, MOCK, Mock, Unused, get_proc_addr, received};

/// `VkNegotiateLayerInterface`.
#[repr(C)]
pub struct Negotiation {
    kind: u32,
    next: Unused,
    pub version: u32,
    pub get_instance_proc_addr: Option<vk::PFN_vkGetInstanceProcAddr>,
    others: [Unused; 2],
}

/// Offers the layer a version of the loader's interface.
pub fn negotiate(version: u32) -> VkResult<Negotiation> {
    unsafe extern "system" {
        safe fn vkNegotiateLoaderLayerInterfaceVersion(offer: &mut Negotiation) -> vk::Result;
    }
    let mut offer = Negotiation {
        kind: 1,
        next: null(),
        version,
        get_instance_proc_addr: None,
        others: [null(); 2],
    };
    vkNegotiateLoaderLayerInterfaceVersion(&mut offer).result_with_success(offer)
}

/// Calls `create` with a chain of the loader's link, which leads to the mock, and then `rest`.
fn linked<T>(kind: vk::StructureType, rest: Unused, create: impl FnOnce(Unused) -> T) -> T {
    #[repr(C)]
    struct LayerCreateInfo(vk::StructureType, Unused, u32, *const [*const (); 3]);
    let link = [null(), get_proc_addr as _, get_proc_addr as _];
    let mut info = LayerCreateInfo(kind, rest, 0, &link);
    let created = create((&raw mut info).cast());
    assert!(info.3.is_null(), "the layer must advance the link");
    created
}

/// An instance of the layer, above the mock.
pub struct Stack {
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
}

impl Stack {
    /// `settings` are keys and values for `VK_EXT_layer_settings`.
    pub fn new(mock: Mock, api_version: u32, settings: &[(&str, &str)]) -> Self {
        let text = |text: &str| CString::new(text).unwrap();
        let layer = text(NAME);
        let texts: Vec<_> = settings.iter().map(|(key, value)| (text(key), text(value))).collect();
        let values: Vec<_> = texts.iter().map(|(_, value)| [value.as_ptr()]).collect();
        let settings = texts.iter().zip(&values).map(|((key, _), values)| {
            setting(&layer, key, vk::LayerSettingTypeEXT::STRING, values)
        });
        let settings: Vec<_> = settings.collect();
        let settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        let lookup = negotiate(2).unwrap().get_instance_proc_addr.unwrap();
        Self::open(lookup, mock, api_version, &settings).unwrap()
    }

    /// Reaches the layer through `get_instance_proc_addr` alone.
    pub fn open(
        get_instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
        mock: Mock,
        api_version: u32,
        settings: &vk::LayerSettingsCreateInfoEXT,
    ) -> VkResult<Self> {
        MOCK.set(mock);
        let about = vk::ApplicationInfo::default().api_version(api_version);
        let info = vk::InstanceCreateInfo::default().application_info(&about);
        let rest = std::ptr::from_ref(settings).cast();
        let instance =
            linked(vk::StructureType::LOADER_INSTANCE_CREATE_INFO, rest, |p_next| unsafe {
                let entry = ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr });
                entry.create_instance(&vk::InstanceCreateInfo { p_next, ..info }, None)
            })?;
        // A physical device has its instance's dispatch key.
        Ok(Self { physical: vk::PhysicalDevice::from_raw(instance.handle().as_raw()), instance })
    }

    /// The layer above a driver with these controls.
    pub fn above(controls: Controls, settings: &[(&str, &str)]) -> Self {
        Self::new(Mock::with(controls), vk::API_VERSION_1_2, settings)
    }

    pub fn device_with(&self, info: vk::DeviceCreateInfo) -> VkResult<ash::Device> {
        linked(vk::StructureType::LOADER_DEVICE_CREATE_INFO, info.p_next, |p_next| unsafe {
            let info = vk::DeviceCreateInfo { p_next, ..info };
            self.instance.create_device(self.physical, &info, None)
        })
    }

    pub fn device(&self) -> ash::Device {
        self.device_with(Default::default()).unwrap()
    }

    /// One structure of the device's properties.
    pub fn properties<T: vk::ExtendsPhysicalDeviceProperties2 + Default>(&self) -> T {
        let mut wanted = T::default();
        let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut wanted);
        unsafe { self.instance.get_physical_device_properties2(self.physical, &mut all) };
        wanted
    }

    pub fn cache_uuid(&self) -> [u8; 16] {
        unsafe { self.instance.get_physical_device_properties(self.physical) }.pipeline_cache_uuid
    }

    pub fn extensions(&self) -> Vec<CString> {
        let listed = unsafe { self.instance.enumerate_device_extension_properties(self.physical) };
        listed.unwrap().iter().map(|one| one.extension_name_as_c_str().unwrap().into()).collect()
    }
}

pub fn setting<'a, T>(
    layer: &'a CStr,
    key: &'a CStr,
    ty: vk::LayerSettingTypeEXT,
    values: &'a [T],
) -> vk::LayerSettingEXT<'a> {
    let named = vk::LayerSettingEXT::default().layer_name(layer).setting_name(key);
    let (value_count, p_values) = (values.len() as u32, values.as_ptr().cast());
    vk::LayerSettingEXT { ty, value_count, p_values, ..named }
}

/// A device whose driver has no modes.
pub fn lacking() -> (Stack, ash::Device) {
    let stack = Stack::above(Controls::default(), &[]);
    let device = stack.device();
    (stack, device)
}

pub fn bytes(words: &[u32]) -> Vec<u8> {
    bytemuck::cast_slice(words).to_vec()
}

pub fn code(words: &[u32]) -> vk::ShaderModuleCreateInfo<'_> {
    vk::ShaderModuleCreateInfo::default().code(words)
}

/// What the driver gets when the program makes a module.
pub fn through(device: &ash::Device, words: &[u32]) -> Vec<u8> {
    unsafe { device.create_shader_module(&code(words), None) }.unwrap();
    received().remove(0)
}

pub fn stage<'a>(
    chained: &'a mut impl vk::ExtendsPipelineShaderStageCreateInfo,
) -> vk::PipelineShaderStageCreateInfo<'a> {
    vk::PipelineShaderStageCreateInfo::default().push_next(chained)
}

pub fn compute(
    device: &ash::Device,
    stage: vk::PipelineShaderStageCreateInfo,
) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)> {
    let infos = [vk::ComputePipelineCreateInfo::default().stage(stage)];
    unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &infos, None) }
}
