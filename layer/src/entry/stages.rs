//! Code and module identifiers that arrive chained into a pipeline's stages.

use std::ffi::c_void;

use ash::prelude::VkResult;
use ash::vk;

use super::boundary::array;
use super::chain::{Arena, find};
use super::doubles::split_constants;
use super::newer::BinaryInfo;
use super::shaders::lower_module;
use crate::policy::Policy;

type Stage = vk::PipelineShaderStageCreateInfo<'static>;

/// The members that the create-infos of all kinds of pipeline have.
pub struct Common<'a> {
    pub next: &'a mut *const c_void,
    pub flags: &'a mut vk::PipelineCreateFlags,
    pub base_index: &'a mut i32,
}

/// The create-info of one kind of pipeline.
pub trait PipelineInfo: Copy {
    fn common(&mut self) -> Common<'_>;

    /// # Safety
    /// `self` is valid.
    unsafe fn rewrite_stages(&mut self, rewriter: &mut Rewriter) -> VkResult<()>;
}

macro_rules! pipeline_infos {
    ($($type:ident: |$info:ident, $rewriter:ident| $rewrite:expr;)*) => {$(
        impl PipelineInfo for vk::$type<'_> {
            fn common(&mut self) -> Common<'_> {
                let Self { p_next, flags, base_pipeline_index, .. } = self;
                Common { next: p_next, flags, base_index: base_pipeline_index }
            }

            unsafe fn rewrite_stages(&mut self, $rewriter: &mut Rewriter) -> VkResult<()> {
                let $info = self;
                // SAFETY: the caller's promise.
                unsafe { $rewrite }
            }
        }
    )*};
}

pipeline_infos! {
    ComputePipelineCreateInfo: |info, rewriter| rewriter.stage(&mut info.stage);
    GraphicsPipelineCreateInfo: |info, rewriter| rewriter.graphics(info);
    RayTracingPipelineCreateInfoKHR:
        |info, rewriter| rewriter.stages(&mut info.p_stages, info.stage_count);
    RayTracingPipelineCreateInfoNV:
        |info, rewriter| rewriter.stages(&mut info.p_stages, info.stage_count);
    ExecutionGraphPipelineCreateInfoAMDX:
        |info, rewriter| rewriter.stages(&mut info.p_stages, info.stage_count);
}

/// Edits copies of one call's create-infos. Each method needs its argument to be valid.
pub struct Rewriter<'a> {
    policy: &'a Policy,
    /// Holds what the copies point to.
    pub arena: Arena,
}

impl<'a> Rewriter<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        Self { policy, arena: Arena::default() }
    }

    /// A copy of `info` whose stages hold lowered code, and identifiers that the driver knows.
    pub unsafe fn pipeline<Info: PipelineInfo>(&mut self, mut info: Info) -> VkResult<Info> {
        // SAFETY: the caller's promise.
        unsafe {
            // Binaries take the place of the stages' code, which must then not be read.
            if find::<BinaryInfo>(*info.common().next).is_none_or(|binaries| binaries.count == 0) {
                info.rewrite_stages(self)?;
            }
        }
        Ok(info)
    }

    /// Like [`Self::pipeline`], for a create-info that only its `sType` tells the kind of.
    pub unsafe fn any_pipeline(&mut self, info: *const c_void) -> VkResult<*const c_void> {
        use vk::StructureType as Kind;
        // SAFETY: the caller's promise, and each cast follows the structure's tag.
        unsafe {
            match *info.cast::<Kind>() {
                Kind::COMPUTE_PIPELINE_CREATE_INFO => {
                    self.kept::<vk::ComputePipelineCreateInfo>(info)
                }
                Kind::GRAPHICS_PIPELINE_CREATE_INFO => {
                    self.kept::<vk::GraphicsPipelineCreateInfo>(info)
                }
                Kind::RAY_TRACING_PIPELINE_CREATE_INFO_KHR => {
                    self.kept::<vk::RayTracingPipelineCreateInfoKHR>(info)
                }
                Kind::EXECUTION_GRAPH_PIPELINE_CREATE_INFO_AMDX => {
                    self.kept::<vk::ExecutionGraphPipelineCreateInfoAMDX>(info)
                }
                _ => Ok(info),
            }
        }
    }

    unsafe fn kept<Info: PipelineInfo + 'static>(
        &mut self,
        info: *const c_void,
    ) -> VkResult<*const c_void> {
        // SAFETY: `info` is a valid `Info`.
        let copy = unsafe { self.pipeline(*info.cast::<Info>()) }?;
        Ok(self.arena.keep(vec![copy]).cast_const().cast())
    }

    unsafe fn stage(&mut self, stage: &mut vk::PipelineShaderStageCreateInfo) -> VkResult<()> {
        if self.policy.emulates_doubles {
            // SAFETY: the stage is valid.
            unsafe { split_constants(&mut stage.p_specialization_info, &mut self.arena) };
        }
        // A module was lowered when it was made, and overrides whatever is chained.
        if stage.module != vk::ShaderModule::null() {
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
                && !self.policy.stands_aside()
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
        let pointers = |stage: &Stage| (stage.p_next, stage.p_specialization_info);
        if !stages.iter().map(pointers).eq(original.iter().map(pointers)) {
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
