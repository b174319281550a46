//! Fragment shaders, drawn over the whole of an integer target so that no bit is converted.

use std::time::Duration;

use ash::vk;
use rspirv::binary::Assemble;
use rspirv::dr::{self, Builder, Operand};
use rspirv::spirv::{self, BuiltIn, StorageClass};

use super::resources::{Bindings, Buffer, Commands, Resources};
use super::{Device, Error, Shader, failed};

const FORMAT: vk::Format = vk::Format::R32G32B32A32_UINT;
const CHANNELS: usize = 4;

/// A fragment shader with its buffers and target, ready to be drawn any number of times.
pub struct Canvas<'a> {
    resources: Resources<'a>,
    bindings: Bindings,
    pipeline: vk::Pipeline,
    commands: Commands,
    target: Target,
    pixels: Buffer,
}

/// An image, and a render pass that leaves it ready to be copied from.
#[derive(Clone, Copy)]
struct Target {
    extent: vk::Extent2D,
    image: vk::Image,
    pass: vk::RenderPass,
    framebuffer: vk::Framebuffer,
}

/// A vertex shader for one triangle over the upper left half of the viewport.
///
/// The viewport is twice the target's size, so the triangle covers the target unclipped. Clipping
/// would split it, and the helper invocations along the seam load no buffer on some drivers.
fn covering_triangle() -> Result<Vec<u32>, dr::Error> {
    let mut b = Builder::new();
    b.set_version(1, 0);
    b.capability(spirv::Capability::Shader);
    b.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
    let (void, boolean, int, float) =
        (b.type_void(), b.type_bool(), b.type_int(32, 1), b.type_float(32, None));
    let vec4 = b.type_vector(float, 4);
    let mut built_in = |pointee, class, name| {
        let pointer = b.type_pointer(None, class, pointee);
        let variable = b.variable(pointer, None, class, None);
        b.decorate(variable, spirv::Decoration::BuiltIn, [Operand::BuiltIn(name)]);
        variable
    };
    let index = built_in(int, StorageClass::Input, BuiltIn::VertexIndex);
    let position = built_in(vec4, StorageClass::Output, BuiltIn::Position);
    let [near, far, z, w] = [-1.0f32, 1.0, 0.0, 1.0].map(|x| b.constant_bit32(float, x.to_bits()));
    let signature = b.type_function(void, []);
    let main = b.begin_function(void, None, spirv::FunctionControl::NONE, signature)?;
    b.begin_block(None)?;
    let vertex = b.load(int, None, index, None, [])?;
    let [x, y] = [1, 2].map(|far_vertex| {
        let far_vertex = b.constant_bit32(int, far_vertex);
        let is_far = b.i_equal(boolean, None, vertex, far_vertex)?;
        b.select(float, None, is_far, far, near)
    });
    let corner = b.composite_construct(vec4, None, [x?, y?, z, w])?;
    b.store(position, corner, None, [])?;
    b.ret()?;
    b.end_function()?;
    b.entry_point(spirv::ExecutionModel::Vertex, main, "main", [index, position]);
    Ok(b.module().assemble())
}

impl Target {
    fn new(resources: &mut Resources, extent: vk::Extent2D) -> Result<Self, Error> {
        let device = &resources.device.raw;
        let image = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .level_count(1)
            .layer_count(1);
        let view = vk::ImageViewCreateInfo::default()
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(FORMAT)
            .subresource_range(whole);
        let attachments = [vk::AttachmentDescription::default()
            .format(FORMAT)
            .samples(vk::SampleCountFlags::TYPE_1)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .final_layout(vk::ImageLayout::TRANSFER_SRC_OPTIMAL)];
        let colors =
            [vk::AttachmentReference::default().layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL)];
        let subpasses = [vk::SubpassDescription::default().color_attachments(&colors)];
        let before_copy = [vk::SubpassDependency::default()
            .dst_subpass(vk::SUBPASS_EXTERNAL)
            .src_stage_mask(vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT)
            .src_access_mask(vk::AccessFlags::COLOR_ATTACHMENT_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags::TRANSFER)
            .dst_access_mask(vk::AccessFlags::TRANSFER_READ)];
        let pass = vk::RenderPassCreateInfo::default()
            .attachments(&attachments)
            .subpasses(&subpasses)
            .dependencies(&before_copy);
        // SAFETY: every device can draw to and copy from this format. The image is bound to memory
        // that meets its requirements before its view is made, and the pass matches the view.
        unsafe {
            let image = resources.own(
                "vkCreateImage",
                device.create_image(&image, None),
                ash::Device::destroy_image,
            )?;
            let needs = device.get_image_memory_requirements(image);
            let memory = resources.memory(needs, &[vk::MemoryPropertyFlags::DEVICE_LOCAL])?;
            device.bind_image_memory(image, memory, 0).map_err(failed("vkBindImageMemory"))?;
            let made = device.create_image_view(&view.image(image), None);
            let views =
                [resources.own("vkCreateImageView", made, ash::Device::destroy_image_view)?];
            let made = device.create_render_pass(&pass, None);
            let pass =
                resources.own("vkCreateRenderPass", made, ash::Device::destroy_render_pass)?;
            let create = vk::FramebufferCreateInfo::default()
                .render_pass(pass)
                .attachments(&views)
                .width(extent.width)
                .height(extent.height)
                .layers(1);
            let made = device.create_framebuffer(&create, None);
            let framebuffer =
                resources.own("vkCreateFramebuffer", made, ash::Device::destroy_framebuffer)?;
            Ok(Self { extent, image, pass, framebuffer })
        }
    }

    fn pipeline(
        &self,
        resources: &mut Resources,
        shader: Shader,
        layout: vk::PipelineLayout,
    ) -> Result<vk::Pipeline, Error> {
        let device = &resources.device.raw;
        let triangle = covering_triangle().expect("the vertex shader is built inside one block");
        let vertex = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::VERTEX)
            .module(resources.module(&triangle)?)
            .name(c"main");
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewports = [vk::Viewport::default()
            .width(2.0 * self.extent.width as f32)
            .height(2.0 * self.extent.height as f32)
            .max_depth(1.0)];
        let scissors = [self.extent.into()];
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewports(&viewports)
            .scissors(&scissors);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let unblended = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&unblended);
        resources.pipeline(shader, vk::ShaderStageFlags::FRAGMENT, |fragment| {
            let stages = [vertex, fragment];
            let create = vk::GraphicsPipelineCreateInfo::default()
                .stages(&stages)
                .vertex_input_state(&input)
                .input_assembly_state(&assembly)
                .viewport_state(&viewport)
                .rasterization_state(&raster)
                .multisample_state(&samples)
                .color_blend_state(&blend)
                .layout(layout)
                .render_pass(self.pass);
            // SAFETY: every state that a pass with one colour attachment needs is given and alive.
            unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[create], None) }
        })
    }
}

impl Device {
    /// Compiles a fragment shader that writes a `uvec4` to location 0 of a `[width, height]` target.
    ///
    /// Its inputs are `gl_FragCoord` and a copy of each of `buffers` at bindings 0, 1, 2...
    pub fn prepare_fragment<'s>(
        &self,
        shader: impl Into<Shader<'s>>,
        buffers: &[&[u32]],
        [width, height]: [u32; 2],
    ) -> Result<Canvas<'_>, Error> {
        if !self.draws {
            return Err(Error::Lacks("a graphics queue"));
        }
        let mut resources = Resources::new(self);
        let bindings = resources.bindings(buffers, vk::ShaderStageFlags::FRAGMENT)?;
        let target = Target::new(&mut resources, vk::Extent2D { width, height })?;
        let pipeline = target.pipeline(&mut resources, shader.into(), bindings.layout)?;
        let pixels = resources.buffer(&vec![0; width as usize * height as usize * CHANNELS])?;
        let commands = resources.commands()?;
        Ok(Canvas { resources, bindings, pipeline, commands, target, pixels })
    }
}

impl Canvas<'_> {
    /// Shades every pixel, and returns the time from submission to completion.
    pub fn draw(&mut self) -> Result<Duration, Error> {
        const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;
        let device = &self.resources.device.raw;
        let Bindings { layout, set, .. } = self.bindings;
        let Target { extent, image, pass, framebuffer } = self.target;
        let zeros = [vk::ClearValue::default()];
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(pass)
            .framebuffer(framebuffer)
            .render_area(extent.into())
            .clear_values(&zeros);
        let color = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        let whole =
            [vk::BufferImageCopy::default().image_subresource(color).image_extent(extent.into())];
        // SAFETY: the command buffer is recording, the pipeline was made for this pass and layout,
        // and `pixels` has room for the whole image.
        self.resources.submit(&self.commands, |commands| unsafe {
            device.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            device.cmd_bind_pipeline(commands, POINT, self.pipeline);
            device.cmd_bind_descriptor_sets(commands, POINT, layout, 0, &[set], &[]);
            device.cmd_draw(commands, 3, 1, 0, 0);
            device.cmd_end_render_pass(commands);
            device.cmd_copy_image_to_buffer(
                commands,
                image,
                vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
                self.pixels.raw,
                &whole,
            );
        })
    }

    /// The target after the last draw, row by row from the top.
    pub fn pixels(&self) -> &[[u32; CHANNELS]] {
        self.pixels.words().as_chunks().0
    }

    /// The buffer at `binding`.
    pub fn read(&self, binding: usize) -> &[u32] {
        self.bindings.buffers[binding].words()
    }
}
