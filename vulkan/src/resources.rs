//! The Vulkan objects that compute and fragment work have in common, and their lifetimes.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

use ash::prelude::VkResult;
use ash::vk;

use super::{Device, Error, Shader, failed};

type Destroy<Handle> = unsafe fn(&ash::Device, Handle, Option<&vk::AllocationCallbacks>);

/// Owns Vulkan objects, and destroys them in the reverse of the order they were made in.
pub(crate) struct Resources<'a> {
    pub device: &'a Device,
    cleanups: Vec<Box<dyn FnOnce() + 'a>>,
}

/// A buffer that stays mapped. It is valid for as long as the [`Resources`] that made it.
pub(crate) struct Buffer {
    pub raw: vk::Buffer,
    words: *mut u32,
    len: usize,
}

/// Storage buffers, and the one descriptor set that holds them.
pub(crate) struct Bindings {
    pub buffers: Vec<Buffer>,
    pub layout: vk::PipelineLayout,
    pub set: vk::DescriptorSet,
}

/// A command buffer, and the fence that tells when it has run.
pub(crate) struct Commands {
    raw: vk::CommandBuffer,
    fence: vk::Fence,
}

impl Buffer {
    pub fn words(&self) -> &[u32] {
        // SAFETY: the mapping holds `len` words, and the device is idle outside `Resources::submit`.
        unsafe { std::slice::from_raw_parts(self.words, self.len) }
    }

    pub fn words_mut(&mut self) -> &mut [u32] {
        // SAFETY: as in `words`, and `self` is the only way to the mapping.
        unsafe { std::slice::from_raw_parts_mut(self.words, self.len) }
    }
}

impl<'a> Resources<'a> {
    pub fn new(device: &'a Device) -> Self {
        Self { device, cleanups: Vec::new() }
    }

    /// Takes charge of the object that `command` has just made.
    pub fn own<Handle: Copy + 'a>(
        &mut self,
        command: &'static str,
        made: VkResult<Handle>,
        destroy: Destroy<Handle>,
    ) -> Result<Handle, Error> {
        let (device, handle) = (&self.device.raw, made.map_err(failed(command))?);
        // SAFETY: the device is idle by then, and whatever refers to the object was made later,
        // so is destroyed earlier.
        self.cleanups.push(Box::new(move || unsafe { destroy(device, handle, None) }));
        Ok(handle)
    }

    /// Allocates memory with the first of `wishes` that the device can meet.
    pub fn memory(
        &mut self,
        needs: vk::MemoryRequirements,
        wishes: &[vk::MemoryPropertyFlags],
    ) -> Result<vk::DeviceMemory, Error> {
        let types = self.device.memory.memory_types_as_slice();
        let index = wishes.iter().find_map(|&wish| {
            (0..types.len()).find(|&index| {
                needs.memory_type_bits >> index & 1 == 1
                    && types[index].property_flags.contains(wish)
            })
        });
        let index = index.ok_or(Error::Lacks("a suitable memory type"))? as u32;
        let mut allocate =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        let mut addressable =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        if self.device.has_addresses {
            allocate = allocate.push_next(&mut addressable);
        }
        // SAFETY: the size and type come from the device's own answers.
        let made = unsafe { self.device.raw.allocate_memory(&allocate, None) };
        self.own("vkAllocateMemory", made, ash::Device::free_memory)
    }

    pub fn buffer(&mut self, contents: &[u32]) -> Result<Buffer, Error> {
        let device = &self.device.raw;
        let coherent =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let mut usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::TRANSFER_DST;
        if self.device.has_addresses {
            usage |= vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
        }
        let create = vk::BufferCreateInfo::default()
            .size(size_of_val(contents).max(size_of::<u32>()) as u64)
            .usage(usage);
        // SAFETY: the buffer is not empty, and is bound once, to host-visible memory that meets its
        // requirements. The mapping is at least as long as `contents`.
        unsafe {
            let raw = self.own(
                "vkCreateBuffer",
                device.create_buffer(&create, None),
                ash::Device::destroy_buffer,
            )?;
            let needs = device.get_buffer_memory_requirements(raw);
            let memory =
                self.memory(needs, &[coherent | vk::MemoryPropertyFlags::HOST_CACHED, coherent])?;
            device.bind_buffer_memory(raw, memory, 0).map_err(failed("vkBindBufferMemory"))?;
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty());
            let words = mapped.map_err(failed("vkMapMemory"))?.cast::<u32>();
            words.copy_from_nonoverlapping(contents.as_ptr(), contents.len());
            Ok(Buffer { raw, words, len: contents.len() })
        }
    }

    pub fn bindings(
        &mut self,
        contents: &[&[u32]],
        stage: vk::ShaderStageFlags,
    ) -> Result<Bindings, Error> {
        const KIND: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
        let device = &self.device.raw;
        let buffers =
            contents.iter().map(|words| self.buffer(words)).collect::<Result<Vec<_>, _>>()?;
        let count = buffers.len() as u32;
        let slot = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(KIND)
            .descriptor_count(1)
            .stage_flags(stage);
        let slots: Vec<_> = (0..count).map(|binding| slot.binding(binding)).collect();
        let sizes = [vk::DescriptorPoolSize { ty: KIND, descriptor_count: count.max(1) }];
        // SAFETY: the pool has room for the one set, and each write fills a slot of its layout with
        // a live storage buffer.
        unsafe {
            let create = vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots);
            let made = device.create_descriptor_set_layout(&create, None);
            let layouts = [self.own(
                "vkCreateDescriptorSetLayout",
                made,
                ash::Device::destroy_descriptor_set_layout,
            )?];
            let create = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts);
            let made = device.create_pipeline_layout(&create, None);
            let layout =
                self.own("vkCreatePipelineLayout", made, ash::Device::destroy_pipeline_layout)?;
            let create = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let made = device.create_descriptor_pool(&create, None);
            let pool =
                self.own("vkCreateDescriptorPool", made, ash::Device::destroy_descriptor_pool)?;
            let allocate = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&layouts);
            let set = device
                .allocate_descriptor_sets(&allocate)
                .map_err(failed("vkAllocateDescriptorSets"))?[0];
            for (binding, buffer) in (0..).zip(&buffers) {
                let whole =
                    [vk::DescriptorBufferInfo::default().buffer(buffer.raw).range(vk::WHOLE_SIZE)];
                let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding);
                device.update_descriptor_sets(
                    &[write.descriptor_type(KIND).buffer_info(&whole)],
                    &[],
                );
            }
            Ok(Bindings { buffers, layout, set })
        }
    }

    pub fn module(&mut self, words: &[u32]) -> Result<vk::ShaderModule, Error> {
        let create = vk::ShaderModuleCreateInfo::default().code(words);
        // SAFETY: callers of this module's API promise valid SPIR-V.
        let made = unsafe { self.device.raw.create_shader_module(&create, None) };
        self.own("vkCreateShaderModule", made, ash::Device::destroy_shader_module)
    }

    /// Makes the pipeline that `create` builds around `shader`'s stage.
    pub fn pipeline(
        &mut self,
        shader: Shader,
        stage: vk::ShaderStageFlags,
        create: impl FnOnce(
            vk::PipelineShaderStageCreateInfo,
        ) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<vk::Pipeline, Error> {
        let size = size_of::<u32>();
        let entries = (0..).step_by(size).zip(shader.constants);
        let entries: Vec<_> = entries
            .map(|(offset, &(constant_id, _))| vk::SpecializationMapEntry {
                constant_id,
                offset,
                size,
            })
            .collect();
        let data: Vec<_> =
            shader.constants.iter().flat_map(|(_, value)| value.to_ne_bytes()).collect();
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(self.module(shader.words)?)
            .name(shader.entry)
            .specialization_info(&constants);
        let made = create(stage).map(|pipelines| pipelines[0]).map_err(|(_, result)| result);
        self.own("creating a pipeline", made, ash::Device::destroy_pipeline)
    }

    pub fn commands(&mut self) -> Result<Commands, Error> {
        let device = &self.device.raw;
        let create = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(self.device.family);
        // SAFETY: the family is that of the device's queue, and the pool is ours alone.
        unsafe {
            let made = device.create_command_pool(&create, None);
            let pool = self.own("vkCreateCommandPool", made, ash::Device::destroy_command_pool)?;
            let allocate =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let raw = device
                .allocate_command_buffers(&allocate)
                .map_err(failed("vkAllocateCommandBuffers"))?[0];
            let made = device.create_fence(&vk::FenceCreateInfo::default(), None);
            Ok(Commands {
                raw,
                fence: self.own("vkCreateFence", made, ash::Device::destroy_fence)?,
            })
        }
    }

    /// Runs what `record` records, makes its writes visible to the host, and says how long it took.
    pub fn submit(
        &mut self,
        commands: &Commands,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Result<Duration, Error> {
        let device = &self.device.raw;
        let written = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let (raw, fence) = ([commands.raw], [commands.fence]);
        let queue = self.device.queue.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the last submission was waited for, so the command buffer and fence are free.
        // The lock gives us the queue.
        unsafe {
            let begin = vk::CommandBufferBeginInfo::default();
            device
                .begin_command_buffer(commands.raw, &begin)
                .map_err(failed("vkBeginCommandBuffer"))?;
            record(commands.raw);
            let (from, to) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::HOST);
            device.cmd_pipeline_barrier(
                commands.raw,
                from,
                to,
                vk::DependencyFlags::empty(),
                &[written],
                &[],
                &[],
            );
            device.end_command_buffer(commands.raw).map_err(failed("vkEndCommandBuffer"))?;
            device.reset_fences(&fence).map_err(failed("vkResetFences"))?;
            let start = Instant::now();
            let submit = [vk::SubmitInfo::default().command_buffers(&raw)];
            device
                .queue_submit(*queue, &submit, commands.fence)
                .map_err(failed("vkQueueSubmit"))?;
            device.wait_for_fences(&fence, true, u64::MAX).map_err(failed("vkWaitForFences"))?;
            Ok(start.elapsed())
        }
    }
}

impl Drop for Resources<'_> {
    fn drop(&mut self) {
        self.cleanups.drain(..).rev().for_each(|cleanup| cleanup());
    }
}
