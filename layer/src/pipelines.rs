//! Code and module identifiers that arrive chained into a pipeline's stages.

use ash::prelude::VkResult;
use ash::vk;

use crate::boundary::{array, catch, fail_all};
use crate::chain::{Arena, find};
use crate::device::{DEVICES, Device};
use crate::policy::Policy;
use crate::shaders::lower_module;

type Stage = vk::PipelineShaderStageCreateInfo<'static>;

/// Edits copies of one call's create-infos. Each method needs its argument to be valid.
struct Rewriter<'a> {
    policy: &'a Policy,
    arena: Arena,
}

impl Rewriter<'_> {
    unsafe fn stage(&mut self, stage: &mut vk::PipelineShaderStageCreateInfo) -> VkResult<()> {
        // A module was lowered when it was made, and overrides whatever is chained.
        if stage.module != vk::ShaderModule::null() || !self.policy.lowers() {
            return Ok(());
        }
        // SAFETY: the stage's chain is valid, and has each structure that is replaced.
        unsafe {
            if let Some(module) = find::<vk::ShaderModuleCreateInfo>(stage.p_next) {
                if let Some(lowered) = lower_module(self.policy, &mut self.arena, module)? {
                    stage.p_next = self.arena.replace(stage.p_next, lowered)?;
                }
            } else if let Some(&(mut info)) =
                find::<vk::PipelineShaderStageModuleIdentifierCreateInfoEXT>(stage.p_next)
            {
                let mut bytes = array(info.p_identifier, info.identifier_size as usize).to_vec();
                self.policy.salt.toggle(&mut bytes);
                info.p_identifier = self.arena.keep(bytes);
                stage.p_next = self.arena.replace(stage.p_next, info)?;
            }
        }
        Ok(())
    }

    /// Points `first` at a rewritten copy of its stages, if any of them changes.
    unsafe fn stages(
        &mut self,
        first: &mut *const vk::PipelineShaderStageCreateInfo,
        count: u32,
    ) -> VkResult<()> {
        // SAFETY: these are valid stages. ash's lifetimes are only markers.
        let original = unsafe { array(first.cast::<Stage>(), count as usize) };
        let mut stages = original.to_vec();
        for stage in &mut stages {
            // SAFETY: as above.
            unsafe { self.stage(stage) }?;
        }
        if stages.iter().zip(original).any(|(new, old)| new.p_next != old.p_next) {
            *first = self.arena.keep(stages).cast();
        }
        Ok(())
    }

    unsafe fn graphics(&mut self, info: &mut vk::GraphicsPipelineCreateInfo) -> VkResult<()> {
        use vk::GraphicsPipelineLibraryFlagsEXT as Parts;
        // SAFETY: the chain is valid, and so are the stages of a pipeline that has shaders.
        unsafe {
            let library = find::<vk::GraphicsPipelineLibraryCreateInfoEXT>(info.p_next);
            let shaders = Parts::PRE_RASTERIZATION_SHADERS | Parts::FRAGMENT_SHADER;
            if library.is_some_and(|library| !library.flags.intersects(shaders)) {
                return Ok(());
            }
            self.stages(&mut info.p_stages, info.stage_count)?;

            let Some(&(mut list)) =
                find::<vk::GraphicsPipelineShaderGroupsCreateInfoNV>(info.p_next)
            else {
                return Ok(());
            };
            let original = array(list.p_groups, list.group_count as usize);
            let mut groups = original.to_vec();
            for group in &mut groups {
                self.stages(&mut group.p_stages, group.stage_count)?;
            }
            if groups.iter().zip(original).any(|(new, old)| new.p_stages != old.p_stages) {
                list.p_groups = self.arena.keep(groups);
                info.p_next = self.arena.replace(info.p_next, list)?;
            }
        }
        Ok(())
    }
}

/// The body of every command that creates pipelines. `call` gets the create-infos to pass down,
/// and whether they point to memory that lasts only until it returns.
///
/// # Safety
/// The arguments have the command's valid usage.
unsafe fn create<Info: Copy>(
    device: vk::Device,
    count: u32,
    infos: *const Info,
    out: *mut vk::Pipeline,
    rewrite: impl Fn(&mut Rewriter, &mut Info) -> VkResult<()>,
    call: impl FnOnce(&Device, *const Info, bool) -> vk::Result,
) -> vk::Result {
    // SAFETY: the caller's promise; the arena outlives the call.
    unsafe {
        catch(|| {
            let state = DEVICES.get(device)?;
            let mut rewriter = Rewriter { policy: &state.policy, arena: Arena::default() };
            let mut copies = array(infos, count as usize).to_vec();
            for info in &mut copies {
                rewrite(&mut rewriter, info)?;
            }
            let rewritten = !rewriter.arena.is_empty();
            Ok(call(&state, if rewritten { copies.as_ptr() } else { infos }, rewritten))
        })
        .unwrap_or_else(|code| fail_all(out, count, code))
    }
}

/// Defines the hook of a command with `vkCreateComputePipelines`'s parameters.
macro_rules! hook {
    ($name:ident, $info:ident, $table:ident.$next:ident, $rewrite:expr) => {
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
                create(device, count, infos, out, $rewrite, |state, infos, _| {
                    (state.$table.$next)(device, cache, count, infos, allocator, out)
                })
            }
        }
    };
}

hook! {
    create_compute, ComputePipelineCreateInfo, core.create_compute_pipelines,
    |rewriter, info| rewriter.stage(&mut info.stage)
}
hook! {
    create_graphics, GraphicsPipelineCreateInfo, core.create_graphics_pipelines,
    |rewriter, info| rewriter.graphics(info)
}
hook! {
    create_ray_tracing_nv, RayTracingPipelineCreateInfoNV,
    ray_tracing_nv.create_ray_tracing_pipelines_nv,
    |rewriter, info| rewriter.stages(&mut info.p_stages, info.stage_count)
}
hook! {
    create_execution_graphs, ExecutionGraphPipelineCreateInfoAMDX,
    enqueue.create_execution_graph_pipelines_amdx,
    |rewriter, info| rewriter.stages(&mut info.p_stages, info.stage_count)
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
        let rewrite = |rewriter: &mut Rewriter, info: &mut vk::RayTracingPipelineCreateInfoKHR| {
            rewriter.stages(&mut info.p_stages, info.stage_count)
        };
        create(device, count, infos, out, rewrite, |state, infos, rewritten| {
            let next = state.ray_tracing.create_ray_tracing_pipelines_khr;
            let deferred = if rewritten { vk::DeferredOperationKHR::null() } else { operation };
            match next(device, deferred, cache, count, infos, allocator, out) {
                vk::Result::SUCCESS if deferred != operation => {
                    vk::Result::OPERATION_NOT_DEFERRED_KHR
                }
                code => code,
            }
        })
    }
}
