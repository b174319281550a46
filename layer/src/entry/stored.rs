//! What programs store between runs: pipeline caches, module identifiers, shader binaries and
//! pipeline binaries. Each is marked with the [`Salt`], so it comes back only under the same
//! way of lowering.

use std::ffi::c_void;
use std::mem::offset_of;

use ash::prelude::VkResult;
use ash::vk;

use super::boundary::{array, catch, guard, guard_void};
use super::chain::Arena;
use super::device::DEVICES;
use super::newer::{AnyPipelineCreateInfo, BinaryCreateInfo, BinaryHandles, BinaryKey};
use super::shaders::lower_module;
use super::stages::Rewriter;
use crate::policy::Salt;

/// Toggles the UUID in a pipeline cache's header, which has to match the reported one.
fn toggle_header(salt: Salt, cache: &mut [u8]) {
    let start = offset_of!(vk::PipelineCacheHeaderVersionOne, pipeline_cache_uuid);
    salt.toggle(cache.get_mut(start..).unwrap_or_default());
}

fn toggle_identifier(salt: Salt, identifier: &mut vk::ShaderModuleIdentifierEXT) {
    salt.toggle(&mut identifier.identifier[..identifier.identifier_size as usize]);
}

/// Data from another setting reaches the driver with a foreign UUID, and so is ignored.
pub unsafe extern "system" fn create_cache(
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
            toggle_header(state.policy.salt, &mut data);
            info = info.initial_data(&data);
        }
        Ok((state.core.create_pipeline_cache)(device, &info, allocator, out))
    })
}

pub unsafe extern "system" fn get_cache_data(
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
            toggle_header(state.policy.salt, std::slice::from_raw_parts_mut(data.cast(), *size));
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
        toggle_identifier(state.policy.salt, &mut *out);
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
        toggle_identifier(state.policy.salt, &mut *out);
        Ok(())
    });
}

/// Gives the driver's binary behind the salt, whose 16 bytes keep the alignment that it needs.
pub unsafe extern "system" fn get_shader_binary(
    device: vk::Device,
    shader: vk::ShaderEXT,
    size: *mut usize,
    data: *mut c_void,
) -> vk::Result {
    // SAFETY: valid usage; the mark is written only where there is room for it.
    guard(|| unsafe {
        let state = DEVICES.get(device)?;
        let get = state.shader_object.get_shader_binary_data_ext;
        let mark = state.policy.salt.bytes();
        let mut needed = 0;
        get(device, shader, &mut needed, std::ptr::null_mut()).result()?;
        if !data.is_null() {
            if *size < mark.len() + needed {
                *size = 0;
                return Ok(vk::Result::INCOMPLETE);
            }
            get(device, shader, &mut needed, data.byte_add(mark.len())).result()?;
            data.cast::<u8>().copy_from_nonoverlapping(mark.as_ptr(), mark.len());
        }
        *size = mark.len() + needed;
        Ok(vk::Result::SUCCESS)
    })
}

/// A copy of a pipeline's description in which its code is lowered, or null if there is none.
///
/// # Safety
/// `info` is null or valid.
unsafe fn rewrite(
    rewriter: &mut Rewriter,
    info: *const AnyPipelineCreateInfo,
) -> VkResult<*const AnyPipelineCreateInfo> {
    // SAFETY: the caller's promise.
    unsafe {
        let Some(&given) = info.as_ref() else { return Ok(info) };
        let p_next = rewriter.any_pipeline(given.p_next)?;
        Ok(rewriter.arena.keep(vec![AnyPipelineCreateInfo { p_next, ..given }]))
    }
}

/// With no create-info this gives the global key. Vulkan has a program discard the pipeline
/// binaries that it stored under another global key, so marking that key keeps them apart.
pub unsafe extern "system" fn get_pipeline_key(
    device: vk::Device,
    info: *const AnyPipelineCreateInfo,
    out: *mut BinaryKey,
) -> vk::Result {
    // SAFETY: valid usage; the rewriter outlives the call.
    guard(|| unsafe {
        let state = DEVICES.get(device)?;
        let mut rewriter = Rewriter::new(&state.policy);
        state.get_pipeline_key?(device, rewrite(&mut rewriter, info)?, out).result()?;
        let BinaryKey { key, size, .. } = &mut *out;
        state.policy.salt.toggle(&mut key[..*size as usize]);
        Ok(vk::Result::SUCCESS)
    })
}

/// Given a create-info, the driver looks in a cache of its own, and must look for lowered code.
pub unsafe extern "system" fn create_pipeline_binaries(
    device: vk::Device,
    info: *const BinaryCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    out: *mut BinaryHandles,
) -> vk::Result {
    // SAFETY: valid usage; the rewriter outlives the call; a null handle is all zeros.
    unsafe {
        catch(|| {
            let state = DEVICES.get(device)?;
            let mut rewriter = Rewriter::new(&state.policy);
            let pipeline_info = rewrite(&mut rewriter, (*info).pipeline_info)?;
            let info = BinaryCreateInfo { pipeline_info, ..*info };
            Ok(state.create_pipeline_binaries?(device, &info, allocator, out))
        })
        .unwrap_or_else(|code| {
            if !(*out).binaries.is_null() {
                (*out).binaries.write_bytes(0, (*out).count as usize);
            }
            code
        })
    }
}
