//! Keeps what programs store (pipeline caches and module identifiers) apart for each way of
//! lowering.
//!
//! A driver files compiled code under the SPIR-V that it was given, which is the lowered SPIR-V.
//! But programs file these things under their own SPIR-V, so what was stored in one run could
//! bring back unlowered code in another.

use std::ffi::c_void;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::offset_of;

use ash::vk;
use subnormal_lowering::Options;

use crate::boundary::{array, guard, guard_void};
use crate::chain::Arena;
use crate::device::DEVICES;
use crate::shaders::lower_module;

/// A fingerprint of how shaders are lowered, or nothing where none are.
///
/// It is XORed into UUIDs and identifiers on their way up, and again on their way down. So the
/// driver gets back its own bytes only if they were stored under the same fingerprint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Salt(Option<[u8; vk::UUID_SIZE]>);

impl Salt {
    /// The fingerprint of this version of the pass under `options`.
    pub fn of(options: &Options) -> Self {
        let half = |index: u8| digest((index, env!("CARGO_PKG_VERSION"), options));
        Self(Some(bytemuck::cast([half(0), half(1)])))
    }

    /// The fingerprint's bytes.
    pub fn bytes(&self) -> &[u8] {
        self.0.as_ref().map_or(&[], |bytes| bytes)
    }

    /// Puts the salt into `bytes`, or takes it out.
    pub fn toggle(&self, bytes: &mut [u8]) {
        bytes.iter_mut().zip(self.bytes()).for_each(|(byte, salt)| *byte ^= salt);
    }

    /// Toggles the UUID in a pipeline cache's header, which has to match the reported one.
    fn toggle_header(&self, cache: &mut [u8]) {
        let start = offset_of!(vk::PipelineCacheHeaderVersionOne, pipeline_cache_uuid);
        self.toggle(cache.get_mut(start..).unwrap_or_default());
    }

    fn toggle_identifier(&self, identifier: &mut vk::ShaderModuleIdentifierEXT) {
        self.toggle(&mut identifier.identifier[..identifier.identifier_size as usize]);
    }
}

/// A hash that is the same in every run of one build.
pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Data from another setting reaches the driver with a foreign UUID, and so is ignored.
pub unsafe extern "system" fn create(
    device: vk::Device,
    info: *const vk::PipelineCacheCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    out: *mut vk::PipelineCache,
) -> vk::Result {
    // SAFETY: valid usage; the copy outlives the call.
    guard(|| unsafe {
        let state = DEVICES.get(device)?;
        let mut info = *info;
        let mut data = array(info.p_initial_data.cast(), info.initial_data_size).to_vec();
        if !data.is_empty() {
            state.policy.salt.toggle_header(&mut data);
            info = info.initial_data(&data);
        }
        Ok((state.core.create_pipeline_cache)(device, &info, allocator, out))
    })
}

pub unsafe extern "system" fn get_data(
    device: vk::Device,
    cache: vk::PipelineCache,
    size: *mut usize,
    data: *mut c_void,
) -> vk::Result {
    // SAFETY: valid usage; on either success code the driver has written `*size` bytes.
    guard(|| unsafe {
        let state = DEVICES.get(device)?;
        let code = (state.core.get_pipeline_cache_data)(device, cache, size, data);
        if !data.is_null() && matches!(code, vk::Result::SUCCESS | vk::Result::INCOMPLETE) {
            state.policy.salt.toggle_header(std::slice::from_raw_parts_mut(data.cast(), *size));
        }
        Ok(code)
    })
}

pub unsafe extern "system" fn identify_module(
    device: vk::Device,
    module: vk::ShaderModule,
    out: *mut vk::ShaderModuleIdentifierEXT,
) {
    // SAFETY: valid usage.
    guard_void(|| unsafe {
        let state = DEVICES.get(device)?;
        (state.identifier.get_shader_module_identifier_ext)(device, module, out);
        state.policy.salt.toggle_identifier(&mut *out);
        Ok(())
    });
}

/// This command cannot fail, so code that cannot be lowered gets an identifier that names nothing.
/// The program is then told to compile, and learns of the failure when it does.
pub unsafe extern "system" fn identify_code(
    device: vk::Device,
    info: *const vk::ShaderModuleCreateInfo,
    out: *mut vk::ShaderModuleIdentifierEXT,
) {
    // SAFETY: valid usage; the arena outlives the call.
    guard_void(|| unsafe {
        (*out).identifier = Default::default();
        (*out).identifier_size = vk::MAX_SHADER_MODULE_IDENTIFIER_SIZE_EXT as u32;
        let state = DEVICES.get(device)?;
        let mut arena = Arena::default();
        let lowered = lower_module(&state.policy, &mut arena, &*info)?;
        let identify = state.identifier.get_shader_module_create_info_identifier_ext;
        identify(device, lowered.as_ref().unwrap_or(&*info), out);
        state.policy.salt.toggle_identifier(&mut *out);
        Ok(())
    });
}
