//! RADV's null device: AMD's compiler with no GPU behind it.

use std::collections::HashMap;
use std::env;
use std::ffi::CStr;
use std::time::{Duration, Instant};

use ash::khr::pipeline_executable_properties as executables;
use ash::vk;

use crate::interface::Interface;

const INSTALL: &str = "RADV's null device: install mesa-vulkan-drivers";

/// What the compiler says of a shader.
pub struct Compiled {
    /// Its counts, under the driver's names for them.
    pub statistics: HashMap<String, u64>,
    pub time: Duration,
}

/// The compiler for one family of GPUs.
pub struct Compiler {
    pub family: &'static str,
    device: ash::Device,
    executables: executables::Device,
    instance: ash::Instance,
    _entry: ash::Entry,
}

impl Compiler {
    /// # Safety
    /// No other thread is running, since this sets environment variables.
    pub unsafe fn new(family: &'static str) -> Self {
        let about = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let extensions = [
            executables::NAME,
            ash::khr::pipeline_library::NAME,
            ash::ext::graphics_pipeline_library::NAME,
        ]
        .map(CStr::as_ptr);
        let mut reports = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
            .pipeline_executable_info(true);
        let mut libraries = vk::PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT::default()
            .graphics_pipeline_library(true);
        let create = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut reports)
            .push_next(&mut libraries);
        // SAFETY: the caller's promise. The loader is the system's, and all that the create-infos
        // point to is alive.
        unsafe {
            let manifest = format!("/usr/share/vulkan/icd.d/radeon_icd.{}.json", env::consts::ARCH);
            env::set_var("VK_ICD_FILENAMES", manifest);
            env::set_var("RADV_FORCE_FAMILY", family);
            // Pipeline libraries let a fragment shader be compiled with no vertex shader.
            env::set_var("RADV_PERFTEST", "gpl");
            env::set_var("RADV_DEBUG", "nocache");
            let entry = ash::Entry::load().expect("the Vulkan loader: install libvulkan1");
            let info = vk::InstanceCreateInfo::default().application_info(&about);
            let instance = entry.create_instance(&info, None).expect(INSTALL);
            let physical = instance.enumerate_physical_devices().expect(INSTALL)[0];
            let device = instance.create_device(physical, &create, None).expect(INSTALL);
            let executables = executables::Device::new(&instance, &device);
            Self { family, device, executables, instance, _entry: entry }
        }
    }

    pub fn compile(&self, interface: &Interface, module: &[u32]) -> Compiled {
        let flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
        self.with_pipeline(interface, module, flags, |executable, time| {
            // SAFETY: the pipeline is alive and captured its statistics. RADV's are all `u64`.
            let statistics = unsafe {
                let all = self.executables.get_pipeline_executable_statistics(executable);
                let named = |one: vk::PipelineExecutableStatisticKHR| {
                    (one.name_as_c_str().expect("a name").to_string_lossy().into(), one.value.u64)
                };
                all.expect("statistics").into_iter().map(named).collect()
            };
            Compiled { statistics, time }
        })
    }

    pub fn assembly(&self, interface: &Interface, module: &[u32]) -> String {
        let flags = vk::PipelineCreateFlags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
        self.with_pipeline(interface, module, flags, |executable, _| {
            // SAFETY: the pipeline is alive and captured its representations. The first call gives
            // their sizes, and the second fills the one that has been given room.
            unsafe {
                let forms =
                    self.executables.get_pipeline_executable_internal_representations(executable);
                let mut forms = forms.expect("representations");
                let last = forms.last_mut().expect("the assembly");
                let mut text = vec![0_u8; last.data_size];
                last.p_data = text.as_mut_ptr().cast();
                let fill =
                    self.executables.fp().get_pipeline_executable_internal_representations_khr;
                fill(
                    self.device.handle(),
                    executable,
                    &mut (forms.len() as u32),
                    forms.as_mut_ptr(),
                )
                .result()
                .expect("the assembly");
                String::from_utf8_lossy(&text).into_owned()
            }
        })
    }

    /// Makes a pipeline of one shader, and lets `read` see it and how long it took.
    fn with_pipeline<T>(
        &self,
        interface: &Interface,
        code: &[u32],
        flags: vk::PipelineCreateFlags,
        read: impl FnOnce(&vk::PipelineExecutableInfoKHR, Duration) -> T,
    ) -> T {
        let device = &self.device;
        let constants = [vk::PushConstantRange::default().stage_flags(interface.stage).size(256)];
        // SAFETY: the module is valid, the layout is made from its own descriptors, and each object
        // is destroyed after its last use.
        unsafe {
            let set = |bindings: &Vec<_>| {
                let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(bindings);
                device.create_descriptor_set_layout(&info, None).expect("a set layout")
            };
            let sets: Vec<_> = interface.sets.iter().map(set).collect();
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
            let layout =
                device.create_pipeline_layout(&info.push_constant_ranges(&constants), None);
            let layout = layout.expect("a layout");

            let start = Instant::now();
            let module = device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None);
            let module = module.expect("a module");
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(interface.stage)
                .module(module)
                .name(&interface.entry);
            let pipeline = self.pipeline(stage, layout, flags);
            let result =
                read(&vk::PipelineExecutableInfoKHR::default().pipeline(pipeline), start.elapsed());

            device.destroy_pipeline(pipeline, None);
            device.destroy_shader_module(module, None);
            device.destroy_pipeline_layout(layout, None);
            sets.into_iter().for_each(|set| device.destroy_descriptor_set_layout(set, None));
            result
        }
    }

    /// A compute pipeline, or the fragment half of a graphics pipeline with eight float targets.
    ///
    /// # Safety
    /// The stage is valid, and fits the layout.
    unsafe fn pipeline(
        &self,
        stage: vk::PipelineShaderStageCreateInfo,
        layout: vk::PipelineLayout,
        flags: vk::PipelineCreateFlags,
    ) -> vk::Pipeline {
        use vk::GraphicsPipelineLibraryFlagsEXT as Part;
        let cache = vk::PipelineCache::null();
        let formats = [vk::Format::R32G32B32A32_SFLOAT; 8];
        let targets = formats.map(|_| {
            vk::PipelineColorBlendAttachmentState::default()
                .color_write_mask(vk::ColorComponentFlags::RGBA)
        });
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default();
        let mut rendering =
            vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&formats);
        let mut parts = vk::GraphicsPipelineLibraryCreateInfoEXT::default()
            .flags(Part::FRAGMENT_SHADER | Part::FRAGMENT_OUTPUT_INTERFACE);
        let stages = [stage];
        let graphics = vk::GraphicsPipelineCreateInfo::default()
            .flags(flags | vk::PipelineCreateFlags::LIBRARY_KHR)
            .stages(&stages)
            .layout(layout)
            .color_blend_state(&blend)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .push_next(&mut rendering)
            .push_next(&mut parts);
        let compute =
            vk::ComputePipelineCreateInfo::default().flags(flags).stage(stage).layout(layout);
        // SAFETY: the caller's promise, and all the state that these parts need is given.
        let made = unsafe {
            if stage.stage == vk::ShaderStageFlags::COMPUTE {
                self.device.create_compute_pipelines(cache, &[compute], None)
            } else {
                self.device.create_graphics_pipelines(cache, &[graphics], None)
            }
        };
        made.expect("a pipeline")[0]
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        // SAFETY: every object made from them has been destroyed.
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
