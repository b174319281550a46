//! Compute shaders over storage buffers.

use std::time::Duration;

use ash::vk;

use super::resources::{Bindings, Commands, Resources};
use super::{Device, Error, Shader};

/// A compute pipeline with its buffers, ready to be dispatched any number of times.
pub struct Job<'a> {
    resources: Resources<'a>,
    bindings: Bindings,
    pipeline: vk::Pipeline,
    commands: Commands,
}

impl Device {
    /// Compiles a compute shader, and gives it a copy of each of `buffers` at bindings 0, 1, 2...
    pub fn prepare<'s>(
        &self,
        shader: impl Into<Shader<'s>>,
        buffers: &[&[u32]],
    ) -> Result<Job<'_>, Error> {
        let mut resources = Resources::new(self);
        let bindings = resources.bindings(buffers, vk::ShaderStageFlags::COMPUTE)?;
        let pipeline =
            resources.pipeline(shader.into(), vk::ShaderStageFlags::COMPUTE, |stage| {
                let create =
                    vk::ComputePipelineCreateInfo::default().stage(stage).layout(bindings.layout);
                // SAFETY: the stage's module and the layout are alive, and are this device's.
                unsafe {
                    self.raw.create_compute_pipelines(vk::PipelineCache::null(), &[create], None)
                }
            })?;
        let commands = resources.commands()?;
        Ok(Job { resources, bindings, pipeline, commands })
    }

    /// Runs `groups` workgroups of a compute shader once, and returns what its last buffer holds.
    ///
    /// # Panics
    /// If there is no buffer.
    pub fn run<'s>(
        &self,
        shader: impl Into<Shader<'s>>,
        buffers: &[&[u32]],
        groups: u32,
    ) -> Result<Vec<u32>, Error> {
        let mut job = self.prepare(shader, buffers)?;
        job.dispatch(groups)?;
        Ok(job.read(buffers.len() - 1).to_vec())
    }
}

impl Job<'_> {
    /// Runs `groups` workgroups along x, and returns the time from submission to completion.
    ///
    /// Every device takes up to 65,535 workgroups.
    pub fn dispatch(&mut self, groups: u32) -> Result<Duration, Error> {
        const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
        let device = &self.resources.device.raw;
        let Bindings { layout, set, .. } = self.bindings;
        // SAFETY: the command buffer is recording, and the set was made for the pipeline's layout.
        self.resources.submit(&self.commands, |commands| unsafe {
            device.cmd_bind_pipeline(commands, POINT, self.pipeline);
            device.cmd_bind_descriptor_sets(commands, POINT, layout, 0, &[set], &[]);
            device.cmd_dispatch(commands, groups, 1, 1);
        })
    }

    /// The address of the buffer at `binding`, for a buffer reference.
    pub fn address(&self, binding: usize) -> Result<u64, Error> {
        let device = self.resources.device;
        device.has_addresses.then_some(()).ok_or(Error::Lacks("bufferDeviceAddress"))?;
        let info =
            vk::BufferDeviceAddressInfo::default().buffer(self.bindings.buffers[binding].raw);
        // SAFETY: with the feature, every buffer and its memory are made to have an address.
        Ok(unsafe { device.raw.get_buffer_device_address(&info) })
    }

    /// The buffer at `binding`.
    pub fn read(&self, binding: usize) -> &[u32] {
        self.bindings.buffers[binding].words()
    }

    /// The buffer at `binding`, to be changed before the next dispatch.
    pub fn write(&mut self, binding: usize) -> &mut [u32] {
        self.bindings.buffers[binding].words_mut()
    }
}
