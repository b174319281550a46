//! Logical devices: their creation, and the next layer's commands for each.

use std::ffi::CStr;
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::{amdx, ext, khr, nv, vk};

use super::boundary::{Registry, array, guard, guard_void};
use super::chain::Arena;
use super::doubles::withhold_feature;
use super::instance::{INSTANCES, with_extension};
use super::link::{self, address, typed};
use super::newer::{CreatePipelineBinaries, GetPipelineKey};
use crate::policy::Policy;

/// Every live device.
pub static DEVICES: Registry<Device> = Registry::new();

/// A device's policy and the next layer's commands. A hook is handed out only where the next
/// layer has the command, so no hook calls one that failed to load.
pub struct Device {
    pub policy: Arc<Policy>,
    pub get_proc_addr: vk::PFN_vkGetDeviceProcAddr,
    pub core: ash::DeviceFnV1_0,
    pub shader_object: ext::shader_object::DeviceFn,
    pub identifier: ext::shader_module_identifier::DeviceFn,
    pub ray_tracing: khr::ray_tracing_pipeline::DeviceFn,
    pub ray_tracing_nv: nv::ray_tracing::DeviceFn,
    pub enqueue: amdx::shader_enqueue::DeviceFn,
    pub get_pipeline_key: VkResult<GetPipelineKey>,
    pub create_pipeline_binaries: VkResult<CreatePipelineBinaries>,
}

pub unsafe extern "system" fn create(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    out: *mut vk::Device,
) -> vk::Result {
    // SAFETY: valid usage, with the loader's link in the chain.
    guard(|| unsafe {
        let instance = INSTANCES.get(physical)?;
        let policy = instance.policy(physical)?;
        let mut info = *info;
        let next = link::take_for_device(info.p_next)?;
        let get_proc_addr = next.device;

        // Lowered code declares the modes that it relies on, which before Vulkan 1.2 takes the
        // extension. Where only the layer has the extension, the driver must not hear of it.
        let names = array(info.pp_enabled_extension_names, info.enabled_extension_count as usize);
        let edited = with_extension(names, khr::shader_float_controls::NAME, policy.has_extension);
        if !(policy.stands_aside() && policy.has_extension) {
            info = info.enabled_extension_names(&edited);
        }
        let mut arena = Arena::default();
        if policy.emulates_doubles {
            withhold_feature(&mut info, &mut arena)?;
        }

        let create = (next.instance)(instance.handle, c"vkCreateDevice".as_ptr());
        typed::<vk::PFN_vkCreateDevice>(create)?(physical, &info, allocator, out).result()?;

        let handle = *out;
        let find = |name: &CStr| get_proc_addr(handle, name.as_ptr());
        let load = |name: &CStr| address(find(name));
        policy.announce();
        let device = Device {
            policy,
            get_proc_addr,
            core: ash::DeviceFnV1_0::load(load),
            shader_object: ext::shader_object::DeviceFn::load(load),
            identifier: ext::shader_module_identifier::DeviceFn::load(load),
            ray_tracing: khr::ray_tracing_pipeline::DeviceFn::load(load),
            ray_tracing_nv: nv::ray_tracing::DeviceFn::load(load),
            enqueue: amdx::shader_enqueue::DeviceFn::load(load),
            get_pipeline_key: typed(find(c"vkGetPipelineKeyKHR")),
            create_pipeline_binaries: typed(find(c"vkCreatePipelineBinariesKHR")),
        };
        DEVICES.insert(handle, device);
        Ok(vk::Result::SUCCESS)
    })
}

pub unsafe extern "system" fn destroy(
    device: vk::Device,
    allocator: *const vk::AllocationCallbacks,
) {
    // SAFETY: valid usage.
    guard_void(|| unsafe {
        (DEVICES.remove(device)?.core.destroy_device)(device, allocator);
        Ok(())
    });
}
