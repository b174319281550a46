//! The commands that create pipelines.

use ash::prelude::VkResult;
use ash::vk::{self, PipelineCreateFlags as Flags};

use super::batch::Batch;
use super::boundary::{array, catch, fail_all};
use super::chain::{Arena, find};
use super::device::{DEVICES, Device};
use super::stages::{Common, PipelineInfo, Rewriter};

/// The wide flags, which take the place of a create-info's own. Their low 32 bits mean the same.
type WideFlags = vk::PipelineCreateFlags2CreateInfoKHR<'static>;

/// # Safety
/// `info` is valid.
unsafe fn flags(info: &Common) -> Flags {
    // SAFETY: the caller's promise.
    let wide = unsafe { find::<WideFlags>(*info.next) };
    wide.map_or(*info.flags, |wide| Flags::from_raw(wide.flags.as_raw() as u32))
}

/// Points a derivative at its base's index in a batch that has gaps. Deriving is only a hint, so a
/// pipeline whose base was refused is made without one.
///
/// # Safety
/// `info` is valid.
unsafe fn follow_base<Info>(info: Common, batch: &Batch<Info>, arena: &mut Arena) -> VkResult<()> {
    // SAFETY: the caller's promise.
    let derives = unsafe { flags(&info) }.contains(Flags::DERIVATIVE);
    let Some(base) = usize::try_from(*info.base_index).ok().filter(|_| derives) else {
        return Ok(());
    };
    if let Some(index) = batch.index_of(base) {
        *info.base_index = index as i32;
        return Ok(());
    }
    *info.base_index = -1;
    *info.flags &= !Flags::DERIVATIVE;
    // SAFETY: the caller's promise, and the chain has the structure that is replaced.
    unsafe {
        if let Some(&(mut wide)) = find::<WideFlags>(*info.next) {
            wide.flags &= !vk::PipelineCreateFlags2KHR::DERIVATIVE;
            *info.next = arena.replace(*info.next, wide)?;
        }
    }
    Ok(())
}

/// The body of every command that creates pipelines. `call` gets the create-infos to pass down,
/// room for their handles, and whether those last only until it returns.
///
/// # Safety
/// The arguments have the command's valid usage.
unsafe fn create<Info: PipelineInfo>(
    device: vk::Device,
    count: u32,
    infos: *const Info,
    out: *mut vk::Pipeline,
    call: impl FnOnce(&Device, &[Info], *mut vk::Pipeline, bool) -> vk::Result,
) -> vk::Result {
    // SAFETY: the caller's promise; the rewriter outlives the call.
    unsafe {
        catch(|| {
            let state = DEVICES.get(device)?;
            let given = array(infos, count as usize);
            let (mut rewriter, mut batch) = (Rewriter::new(&state.policy), Batch::new());
            for (place, &(mut info)) in given.iter().enumerate() {
                let outcome = catch(|| {
                    let mut copy = rewriter.pipeline(info)?;
                    if !batch.is_whole() {
                        follow_base(copy.common(), &batch, &mut rewriter.arena)?;
                    }
                    Ok(copy)
                });
                let refused = outcome.is_err();
                batch.push(place, outcome);
                if refused && flags(&info.common()).contains(Flags::EARLY_RETURN_ON_FAILURE) {
                    break;
                }
            }
            if batch.is_whole() && rewriter.arena.is_empty() {
                return Ok(call(&state, given, out, false));
            }
            Ok(batch.create(count, out, |infos, out| call(&state, infos, out, true)))
        })
        .unwrap_or_else(|code| fail_all(out, count, code))
    }
}

/// Defines the hook of a command with `vkCreateComputePipelines`'s parameters.
macro_rules! hook {
    ($name:ident, $info:ident, $table:ident.$next:ident) => {
        pub unsafe extern "system" fn $name(
            device: vk::Device,
            cache: vk::PipelineCache,
            count: u32,
            infos: *const vk::$info,
            allocator: *const vk::AllocationCallbacks,
            out: *mut vk::Pipeline,
        ) -> vk::Result {
            // SAFETY: valid usage.
            unsafe {
                create(device, count, infos, out, |state, infos, out, _| {
                    let next = state.$table.$next;
                    next(device, cache, infos.len() as u32, infos.as_ptr(), allocator, out)
                })
            }
        }
    };
}

hook! { create_compute, ComputePipelineCreateInfo, core.create_compute_pipelines }
hook! { create_graphics, GraphicsPipelineCreateInfo, core.create_graphics_pipelines }
hook! {
    create_ray_tracing_nv, RayTracingPipelineCreateInfoNV,
    ray_tracing_nv.create_ray_tracing_pipelines_nv
}
hook! {
    create_execution_graphs, ExecutionGraphPipelineCreateInfoAMDX,
    enqueue.create_execution_graph_pipelines_amdx
}

/// A deferred call reads its arguments after it returns, so one that was rewritten is carried
/// out at once. An implementation is always free to do so.
pub unsafe extern "system" fn create_ray_tracing(
    device: vk::Device,
    operation: vk::DeferredOperationKHR,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::RayTracingPipelineCreateInfoKHR,
    allocator: *const vk::AllocationCallbacks,
    out: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: valid usage.
    unsafe {
        create(device, count, infos, out, |state, infos, out, rewritten| {
            let next = state.ray_tracing.create_ray_tracing_pipelines_khr;
            let deferred = if rewritten { vk::DeferredOperationKHR::null() } else { operation };
            match next(device, deferred, cache, infos.len() as u32, infos.as_ptr(), allocator, out)
            {
                vk::Result::SUCCESS if deferred != operation => {
                    vk::Result::OPERATION_NOT_DEFERRED_KHR
                }
                code => code,
            }
        })
    }
}
