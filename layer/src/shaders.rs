//! Code that arrives as a shader module or a shader object.

use std::ffi::c_void;

use ash::prelude::VkResult;
use ash::vk;

use crate::boundary::{array, catch, fail_all, guard, say};
use crate::chain::Arena;
use crate::device::DEVICES;
use crate::policy::Policy;

/// The create-info for a module's lowered code, or `None` if the code is left as it is.
///
/// # Safety
/// `info` is valid.
pub unsafe fn lower_module<'a>(
    policy: &Policy,
    arena: &mut Arena,
    info: &vk::ShaderModuleCreateInfo<'a>,
) -> VkResult<Option<vk::ShaderModuleCreateInfo<'a>>> {
    // SAFETY: the caller's promise.
    let code = unsafe { array(info.p_code.cast(), info.code_size) };
    Ok(policy.lower(code)?.map(|words| vk::ShaderModuleCreateInfo {
        code_size: size_of_val(words.as_slice()),
        p_code: arena.keep(words),
        ..*info
    }))
}

pub unsafe extern "system" fn create_module(
    device: vk::Device,
    info: *const vk::ShaderModuleCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    out: *mut vk::ShaderModule,
) -> vk::Result {
    // SAFETY: valid usage; the arena outlives the call.
    guard(|| unsafe {
        let state = DEVICES.get(device)?;
        let mut arena = Arena::default();
        let lowered = lower_module(&state.policy, &mut arena, &*info)?;
        let info = lowered.as_ref().unwrap_or(&*info);
        Ok((state.core.create_shader_module)(device, info, allocator, out))
    })
}

/// Lowers a shader object's SPIR-V, or takes the layer's mark off its binary.
///
/// # Safety
/// `info` is valid.
unsafe fn rewrite_object(
    policy: &Policy,
    arena: &mut Arena,
    info: &mut vk::ShaderCreateInfoEXT,
) -> VkResult<()> {
    // SAFETY: the caller's promise.
    let code = unsafe { array(info.p_code.cast::<u8>(), info.code_size) };
    if info.code_type == vk::ShaderCodeTypeEXT::BINARY {
        let Some(binary) = code.strip_prefix(policy.salt.bytes()) else {
            say("a shader binary was made without this layer, or under other settings");
            return Err(vk::Result::INCOMPATIBLE_SHADER_BINARY_EXT);
        };
        (info.code_size, info.p_code) = (binary.len(), binary.as_ptr().cast());
    } else if let Some(words) = policy.lower(code)? {
        (info.code_size, info.p_code) = (size_of_val(words.as_slice()), arena.keep(words).cast());
    }
    Ok(())
}

pub unsafe extern "system" fn create_objects(
    device: vk::Device,
    count: u32,
    infos: *const vk::ShaderCreateInfoEXT,
    allocator: *const vk::AllocationCallbacks,
    out: *mut vk::ShaderEXT,
) -> vk::Result {
    // SAFETY: valid usage; the arena outlives the call.
    unsafe {
        catch(|| {
            let state = DEVICES.get(device)?;
            let mut arena = Arena::default();
            let mut infos = array(infos, count as usize).to_vec();
            for info in &mut infos {
                rewrite_object(&state.policy, &mut arena, info)?;
            }
            let create = state.shader_object.create_shaders_ext;
            Ok(create(device, count, infos.as_ptr(), allocator, out))
        })
        .unwrap_or_else(|code| fail_all(out, count, code))
    }
}

/// Gives the driver's binary behind the salt, whose 16 bytes keep the alignment that it needs.
pub unsafe extern "system" fn get_binary(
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
