//! What the Vulkan layer adds to a program's calls: the same driver, with and without it.

use std::ffi::{CStr, CString};
use std::{env, fs};

use ash::vk;
use subnormal_benches::{Ratio, Table};
use subnormal_layer::{MANIFEST_FILE, NAME, library_file, manifest};
use subnormal_testkit::{Driver, compile};

const DISPATCHES: usize = 1000;

const PRESERVE: &str = r#"#extension GL_EXT_spirv_intrinsics : require
    spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4464], 4459, 32);"#;

/// A shader with `operations` f32 operations.
fn shader(preamble: &str, operations: usize) -> Vec<u32> {
    let body = "x = x * a + b;\n".repeat(operations / 2);
    compile(&format!(
        "#version 450\n{preamble}\nshared float a, b, c;\nvoid main() {{ float x = c; {body} c = x; }}"
    ))
}

/// A device with one pipeline and one command buffer. They last until the process ends.
struct Program {
    instance: ash::Instance,
    device: ash::Device,
    pipeline: vk::Pipeline,
    commands: vk::CommandBuffer,
}

impl Program {
    fn new(entry: &ash::Entry, layers: &[&CStr]) -> ash::prelude::VkResult<Self> {
        let about = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
        let layers: Vec<_> = layers.iter().map(|name| name.as_ptr()).collect();
        let info =
            vk::InstanceCreateInfo::default().application_info(&about).enabled_layer_names(&layers);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let words = shader("", 0);
        // SAFETY: each object is made from live ones, with create-infos that outlive the call.
        unsafe {
            let instance = entry.create_instance(&info, None)?;
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
            let device =
                instance.create_device(instance.enumerate_physical_devices()?[0], &info, None)?;
            let module = device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?;
            let stage =
                vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE);
            let info = vk::ComputePipelineCreateInfo::default()
                .stage(stage.module(module).name(c"main"))
                .layout(device.create_pipeline_layout(&Default::default(), None)?);
            let pipelines =
                device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            let pipeline = pipelines.map_err(|(_, code)| code)?[0];
            let info = vk::CommandPoolCreateInfo::default()
                .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(device.create_command_pool(&info, None)?)
                .command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?[0];
            Ok(Self { instance, device, pipeline, commands })
        }
    }

    fn make_module(&self, words: &[u32]) {
        let info = vk::ShaderModuleCreateInfo::default().code(words);
        // SAFETY: the module is valid, and nothing uses it.
        unsafe {
            let module = self.device.create_shader_module(&info, None).expect("a module");
            self.device.destroy_shader_module(module, None);
        }
    }

    fn record_dispatches(&self) {
        let Self { device, pipeline, commands, .. } = self;
        // SAFETY: the buffer is never submitted, and beginning it resets it.
        unsafe {
            device.begin_command_buffer(*commands, &Default::default()).expect("a command buffer");
            device.cmd_bind_pipeline(*commands, vk::PipelineBindPoint::COMPUTE, *pipeline);
            (0..DISPATCHES).for_each(|_| device.cmd_dispatch(*commands, 1, 1, 1));
            device.end_command_buffer(*commands).expect("a command buffer");
        }
    }

    fn address(&self, command: &CStr) -> usize {
        // SAFETY: the device is alive.
        let found =
            unsafe { self.instance.get_device_proc_addr(self.device.handle(), command.as_ptr()) };
        found.expect("a core command") as usize
    }
}

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let library = env::current_exe().expect("a path").with_file_name(library_file());
    fs::write(folder.path().join(MANIFEST_FILE), manifest(&library.to_string_lossy()))
        .expect("a manifest");
    let driver =
        [Driver::CondaLavapipe, Driver::SystemLavapipe].into_iter().find_map(Driver::manifest);
    // SAFETY: there is no other thread yet, and the loader is the system's.
    let entry = unsafe {
        env::set_var("VK_ICD_FILENAMES", driver.expect("lavapipe: run scripts/test"));
        env::set_var("VK_ADD_LAYER_PATH", folder.path());
        ash::Entry::load().expect("the Vulkan loader")
    };
    let name = CString::new(NAME).expect("a name");
    let [bare, layered] =
        [&[][..], &[&*name]].map(|layers| Program::new(&entry, layers).expect("a device"));
    assert_ne!(bare.address(c"vkCreateShaderModule"), layered.address(c"vkCreateShaderModule"));

    let mut table = Table::new("The layer", Ratio::Multiple);
    for operations in [60, 600, 6000] {
        let plain = shader("", operations);
        for (kind, words) in [("untouched", &plain), ("lowered", &shader(PRESERVE, operations))] {
            if let Some(row) = table.row(&format!("module/{kind}/{operations}"), 1) {
                row.peer("driver", || bare.make_module(&plain))
                    .ours("layer", || layered.make_module(words))
                    .run();
            }
        }
    }
    if let Some(row) = table.row("dispatch/record", DISPATCHES) {
        row.peer("driver", || bare.record_dispatches())
            .ours("layer", || layered.record_dispatches())
            .run();
    }
    for command in [c"vkCmdDraw", c"vkCmdDrawIndexed", c"vkCmdDispatch", c"vkQueueSubmit"] {
        let direct = bare.address(command) == layered.address(command);
        println!("{command:?} is the driver's own function under the layer: {direct}");
    }
}
