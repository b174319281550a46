//! Code that arrives as a shader module or a shader object.

use ash::prelude::VkResult;
use ash::vk;

use super::batch::Batch;
use super::boundary::{array, catch, fail_all, guard};
use super::chain::Arena;
use super::device::DEVICES;
use super::doubles::split_constants;
use crate::policy::Policy;
use crate::system::say;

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
    Ok(policy.pass.lower(code)?.map(|words| vk::ShaderModuleCreateInfo {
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
unsafe fn rewrite_object<'a>(
    policy: &Policy,
    arena: &mut Arena,
    mut info: vk::ShaderCreateInfoEXT<'a>,
) -> VkResult<vk::ShaderCreateInfoEXT<'a>> {
    // SAFETY: the caller's promise.
    let code = unsafe { array(info.p_code.cast::<u8>(), info.code_size) };
    if info.code_type == vk::ShaderCodeTypeEXT::BINARY {
        let Some(binary) = code.strip_prefix(policy.salt.bytes()) else {
            say("a shader binary was made without this layer, or under other settings");
            return Err(vk::Result::INCOMPATIBLE_SHADER_BINARY_EXT);
        };
        (info.code_size, info.p_code) = (binary.len(), binary.as_ptr().cast());
    } else if let Some(words) = policy.pass.lower(code)? {
        (info.code_size, info.p_code) = (size_of_val(words.as_slice()), arena.keep(words).cast());
        if policy.emulates_doubles {
            // SAFETY: the caller's promise.
            unsafe { split_constants(&mut info.p_specialization_info, arena) };
        }
    }
    Ok(info)
}

pub unsafe extern "system" fn create_objects(
    device: vk::Device,
    count: u32,
    infos: *const vk::ShaderCreateInfoEXT,
    allocator: *const vk::AllocationCallbacks,
    out: *mut vk::ShaderEXT,
) -> vk::Result {
    const LINKED: vk::ShaderCreateFlagsEXT = vk::ShaderCreateFlagsEXT::LINK_STAGE;
    // SAFETY: valid usage; the arena outlives the call.
    unsafe {
        catch(|| {
            let state = DEVICES.get(device)?;
            let mut arena = Arena::default();
            let (mut batch, mut link_is_broken) = (Batch::new(), false);
            for (place, &info) in array(infos, count as usize).iter().enumerate() {
                let outcome = catch(|| rewrite_object(&state.policy, &mut arena, info));
                link_is_broken |= outcome.is_err() && info.flags.contains(LINKED);
                batch.push(place, outcome);
            }
            // Linked stages must name one another, so without one the rest are made unlinked.
            if link_is_broken {
                batch.infos.iter_mut().for_each(|info| info.flags &= !LINKED);
            }
            let create = state.shader_object.create_shaders_ext;
            Ok(batch.create(count, out, |infos, out| {
                create(device, infos.len() as u32, infos.as_ptr(), allocator, out)
            }))
        })
        .unwrap_or_else(|code| fail_all(out, count, code))
    }
}
