//! What reaches the driver by each route, and what programs are told, on drivers of every shape.
#![allow(clippy::undocumented_unsafe_blocks, reason = "each is a call into the layer and the mock")]

use std::ffi::CStr;

use ash::vk::{self, Handle, ShaderFloatControlsIndependence as Independence};
use ash::{amdx, ext, khr, nv};
use subnormal_conformance::testing::{disassemble, validate};

use crate::mock::{self, MOCK, Mock, Stack, received};
use crate::{Asks, shader};

type Controls = vk::PhysicalDeviceFloatControlsProperties<'static>;

const FLOAT_CONTROLS: &CStr = khr::shader_float_controls::NAME;

fn stack_with(controls: Controls) -> Stack {
    let extensions = vec![FLOAT_CONTROLS, khr::cooperative_matrix::NAME, c"VK_KHR_pipeline_binary"];
    Stack::new(Mock { controls, extensions, ..Mock::default() }, vk::API_VERSION_1_1)
}

/// A device whose driver has no modes.
fn lacking() -> (Stack, ash::Device) {
    let stack = stack_with(Controls::default());
    let device = stack.device(Default::default()).unwrap();
    (stack, device)
}

fn controls(stack: &Stack) -> Controls {
    let mut controls = Controls::default();
    let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut controls);
    unsafe { stack.instance.get_physical_device_properties2(stack.physical, &mut all) };
    controls
}

fn extensions(stack: &Stack) -> Vec<String> {
    let listed = unsafe { stack.instance.enumerate_device_extension_properties(stack.physical) };
    let name = |listed: &vk::ExtensionProperties| {
        listed.extension_name_as_c_str().unwrap().to_str().unwrap().to_owned()
    };
    listed.unwrap().iter().map(name).collect()
}

fn bytes(words: &[u32]) -> Vec<u8> {
    bytemuck::cast_slice(words).to_vec()
}

fn code(words: &[u32]) -> vk::ShaderModuleCreateInfo<'_> {
    vk::ShaderModuleCreateInfo::default().code(words)
}

/// What the driver gets when the program makes a module.
fn through(device: &ash::Device, words: &[u32]) -> Vec<u8> {
    unsafe { device.create_shader_module(&code(words), None) }.unwrap();
    received().remove(0)
}

fn stage<'a>(
    chained: &'a mut impl vk::ExtendsPipelineShaderStageCreateInfo,
) -> vk::PipelineShaderStageCreateInfo<'a> {
    vk::PipelineShaderStageCreateInfo::default().push_next(chained)
}

fn compute(
    device: &ash::Device,
    stage: vk::PipelineShaderStageCreateInfo,
) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)> {
    let infos = [vk::ComputePipelineCreateInfo::default().stage(stage)];
    unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &infos, None) }
}

#[test]
fn negotiation_settles_on_version_2() {
    assert_eq!(mock::negotiate(9).map(|agreed| agreed.version), Ok(2));
    assert_eq!(mock::negotiate(1).err(), Some(vk::Result::ERROR_INITIALIZATION_FAILED));
}

#[test]
fn draws_dispatches_and_submissions_go_straight_to_the_driver() {
    let (stack, device) = lacking();
    let find = |name: &CStr| unsafe {
        stack.instance.get_device_proc_addr(device.handle(), name.as_ptr())
    };
    for name in [c"vkCmdDraw", c"vkCmdDispatch", c"vkCmdBindPipeline", c"vkQueueSubmit"] {
        assert_eq!(find(name).map(|found| found as *const ()), Some(mock::other_command as _));
    }
    assert!(find(c"vkCreateNothing").is_none());
    unsafe {
        device.destroy_device(None);
        assert!(find(c"vkCmdDraw").is_none(), "a destroyed device is forgotten");
        stack.instance.destroy_instance(None);
    }
}

#[test]
fn only_the_modes_that_the_driver_lacks_are_lowered() {
    let stack = stack_with(Controls::default().shader_denorm_flush_to_zero_float32(true));
    let device = stack.device(Default::default()).unwrap();
    for words in [shader(Asks::Nothing), shader(Asks::Flush)] {
        assert_eq!(through(&device, &words), bytes(&words));
    }
    for (asks, mode) in [(Asks::Preserve, "DenormPreserve"), (Asks::RoundToZero, "RoundingModeRTZ")]
    {
        let lowered: Vec<u32> = bytemuck::pod_collect_to_vec(&through(&device, &shader(asks)));
        validate(&lowered).unwrap();
        assert!(disassemble(&shader(asks)).contains(mode) && !disassemble(&lowered).contains(mode));
    }
}

#[test]
fn a_driver_with_every_mode_is_left_as_it_is() {
    let complete = Controls::default()
        .shader_denorm_preserve_float32(true)
        .shader_denorm_flush_to_zero_float32(true)
        .shader_rounding_mode_rtz_float32(true);
    let stack = stack_with(complete);
    assert_eq!(extensions(&stack).len(), 3);
    let properties = unsafe { stack.instance.get_physical_device_properties(stack.physical) };
    assert_eq!(properties.pipeline_cache_uuid, mock::UUID);
    let words = shader(Asks::TooMuch);
    assert_eq!(through(&stack.device(Default::default()).unwrap(), &words), bytes(&words));
}

#[test]
fn modes_that_were_tied_together_become_independent() {
    let tied = Controls::default()
        .denorm_behavior_independence(Independence::NONE)
        .rounding_mode_independence(Independence::ALL)
        .shader_denorm_preserve_float16(true)
        .shader_denorm_flush_to_zero_float32(true);
    let stack = stack_with(tied);
    let reported = controls(&stack);
    assert_eq!(reported.denorm_behavior_independence, Independence::TYPE_32_ONLY);
    assert_eq!(reported.rounding_mode_independence, Independence::ALL);
    assert_eq!(reported.shader_denorm_preserve_float16, vk::TRUE);
    // The driver could not flush 32 bits while it preserved 16.
    let words = shader(Asks::Flush);
    assert_ne!(through(&stack.device(Default::default()).unwrap(), &words), bytes(&words));
}

#[test]
fn a_driver_without_the_extension_gains_it_and_never_hears_of_it() {
    let stack = Stack::new(Mock::default(), vk::API_VERSION_1_1);
    assert_eq!(extensions(&stack), ["VK_KHR_shader_float_controls"]);
    assert_eq!(controls(&stack).shader_denorm_preserve_float32, vk::TRUE);
    let names = [FLOAT_CONTROLS.as_ptr()];
    let device = stack.device(vk::DeviceCreateInfo::default().enabled_extension_names(&names));
    assert!(MOCK.with_borrow(|mock| mock.enabled.is_empty()));
    let lowered: Vec<u32> =
        bytemuck::pod_collect_to_vec(&through(&device.unwrap(), &shader(Asks::Preserve)));
    assert!(!disassemble(&lowered).contains("SPV_KHR_float_controls"));
}

#[test]
fn vulkan_1_0_gets_the_extensions_that_lowered_code_needs() {
    let mock = Mock { extensions: vec![FLOAT_CONTROLS], ..Mock::default() };
    Stack::new(mock, vk::API_VERSION_1_0).device(Default::default()).unwrap();
    let needed = ["VK_KHR_get_physical_device_properties2", "VK_KHR_shader_float_controls"];
    assert_eq!(MOCK.with_borrow(|mock| mock.enabled.clone()), needed);
}

#[test]
fn what_cannot_be_lowered_is_hidden_and_cannot_be_enabled() {
    let (stack, _) = lacking();
    assert_eq!(extensions(&stack), ["VK_KHR_shader_float_controls"]);
    let mut matrices = vk::PhysicalDeviceCooperativeMatrixFeaturesKHR::default();
    let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut matrices);
    unsafe { stack.instance.get_physical_device_features2(stack.physical, &mut all) };
    assert_eq!(
        [matrices.cooperative_matrix, matrices.cooperative_matrix_robust_buffer_access],
        [0; 2]
    );

    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
    unsafe { stack.instance.get_physical_device_properties2(stack.physical, &mut all) };
    assert_eq!(subgroups.supported_operations, vk::SubgroupFeatureFlags::BASIC);

    let names = [khr::cooperative_matrix::NAME.as_ptr()];
    let refused = stack.device(vk::DeviceCreateInfo::default().enabled_extension_names(&names));
    assert_eq!(refused.err(), Some(vk::Result::ERROR_EXTENSION_NOT_PRESENT));
    let with = |mut features: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT| {
        stack.device(vk::DeviceCreateInfo::default().push_next(&mut features)).err()
    };
    let atomics = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default();
    assert_eq!(with(atomics.shader_buffer_float32_atomics(true)), None);
    let adding = atomics.shader_shared_float32_atomic_add(true);
    assert_eq!(with(adding), Some(vk::Result::ERROR_FEATURE_NOT_PRESENT));
}

#[test]
fn every_kind_of_pipeline_gets_lowered_stages() {
    let (Stack { instance, .. }, device) = lacking();
    let (plain, asking) = (shader(Asks::Nothing), shader(Asks::Preserve));
    let expected = [bytes(&plain), through(&device, &asking)];
    let mut codes = [code(&plain), code(&asking)];
    let stages = codes.each_mut().map(stage);
    let cache = vk::PipelineCache::null();

    unsafe {
        let infos = stages.map(|stage| vk::ComputePipelineCreateInfo::default().stage(stage));
        device.create_compute_pipelines(cache, &infos, None).unwrap();
        assert_eq!(received(), expected);

        let graphics = vk::GraphicsPipelineCreateInfo::default();
        device.create_graphics_pipelines(cache, &[graphics.stages(&stages)], None).unwrap();
        assert_eq!(received(), expected);

        let groups = [vk::GraphicsShaderGroupCreateInfoNV::default().stages(&stages)];
        let mut groups = vk::GraphicsPipelineShaderGroupsCreateInfoNV::default().groups(&groups);
        let mut ahead = vk::PipelineRenderingCreateInfo::default();
        let grouped = graphics.push_next(&mut groups).push_next(&mut ahead);
        device.create_graphics_pipelines(cache, &[grouped], None).unwrap();
        assert_eq!(received(), expected);

        let info = vk::RayTracingPipelineCreateInfoNV::default().stages(&stages);
        let tracing = nv::ray_tracing::Device::new(&instance, &device);
        tracing.create_ray_tracing_pipelines(cache, &[info], None).unwrap();
        assert_eq!(received(), expected);

        let info = vk::ExecutionGraphPipelineCreateInfoAMDX::default().stages(&stages);
        let enqueue = amdx::shader_enqueue::Device::new(&instance, &device);
        enqueue.create_execution_graph_pipelines(cache, &[info], None).unwrap();
        assert_eq!(received(), expected);

        // Only a call that needed no copy may stay deferred.
        let tracing = khr::ray_tracing_pipeline::Device::new(&instance, &device);
        let deferred = |stages| {
            let info = vk::RayTracingPipelineCreateInfoKHR::default().stages(stages);
            let (create, operation) =
                (tracing.fp().create_ray_tracing_pipelines_khr, Handle::from_raw(1));
            create(
                device.handle(),
                operation,
                cache,
                1,
                &info,
                std::ptr::null(),
                &mut vk::Pipeline::null(),
            )
        };
        assert_eq!(deferred(&stages), vk::Result::OPERATION_NOT_DEFERRED_KHR);
        assert_eq!(received(), expected);
        assert_eq!(deferred(&stages[..1]), vk::Result::OPERATION_DEFERRED_KHR);
    }
    assert_eq!(codes[1].p_code, asking.as_ptr(), "the program's own structures are constant");
}

#[test]
fn a_chain_keeps_the_structures_on_both_sides_of_the_code() {
    let (_, device) = lacking();
    let words = shader(Asks::Preserve);
    let sized = |size| {
        vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default()
            .required_subgroup_size(size)
    };
    compute(&device, stage(&mut code(&words)).push_next(&mut sized(8))).unwrap();
    compute(&device, stage(&mut sized(16)).push_next(&mut code(&words))).unwrap();
    assert_eq!(MOCK.with_borrow(|mock| mock.subgroup_sizes.clone()), [8, 16]);
    assert_eq!(received(), vec![through(&device, &words); 2]);
}

#[test]
fn a_pipeline_fails_rather_than_run_unlowered() {
    let (_, device) = lacking();
    let failure = Err((vec![vk::Pipeline::null()], vk::Result::ERROR_UNKNOWN));
    assert_eq!(compute(&device, stage(&mut code(&shader(Asks::TooMuch)))), failure);
    let words = shader(Asks::Preserve);
    assert_eq!(compute(&device, stage(&mut code(&words[..words.len() - 3]))), failure);

    let mut unknown = vk::PipelineRobustnessCreateInfoEXT {
        s_type: vk::StructureType::from_raw(1_999_999_000),
        ..Default::default()
    };
    assert_eq!(compute(&device, stage(&mut code(&words)).push_next(&mut unknown)), failure);
    assert!(received().is_empty());
}

#[test]
fn shader_objects_are_lowered_and_take_only_their_own_binaries() {
    let (Stack { instance, .. }, device) = lacking();
    let objects = ext::shader_object::Device::new(&instance, &device);
    let create = |kind, code: &[u8]| {
        let info = vk::ShaderCreateInfoEXT::default().code_type(kind).code(code);
        unsafe { objects.create_shaders(&[info], None) }.map_err(|(_, code)| code)
    };
    let words = shader(Asks::Preserve);
    let made = create(vk::ShaderCodeTypeEXT::SPIRV, bytemuck::cast_slice(&words)).unwrap();
    assert_eq!(received(), [through(&device, &words)]);

    let binary = unsafe { objects.get_shader_binary_data(made[0]) }.unwrap();
    create(vk::ShaderCodeTypeEXT::BINARY, &binary).unwrap();
    assert_eq!(received(), [mock::BINARY]);
    let foreign = create(vk::ShaderCodeTypeEXT::BINARY, mock::BINARY);
    assert_eq!(foreign, Err(vk::Result::INCOMPATIBLE_SHADER_BINARY_EXT));

    let (mut size, mut small) = (binary.len() - 1, vec![0_u8; binary.len()]);
    let get = objects.fp().get_shader_binary_data_ext;
    let code = unsafe { get(device.handle(), made[0], &mut size, small.as_mut_ptr().cast()) };
    assert_eq!((code, small), (vk::Result::INCOMPLETE, vec![0; binary.len()]));
}

#[test]
fn stored_caches_come_back_only_under_the_same_lowering() {
    let (stack, device) = lacking();
    let mut objects = vk::PhysicalDeviceShaderObjectPropertiesEXT::default();
    let mut identifiers = vk::PhysicalDeviceShaderModuleIdentifierPropertiesEXT::default();
    let mut all = vk::PhysicalDeviceProperties2::default()
        .push_next(&mut objects)
        .push_next(&mut identifiers);
    unsafe { stack.instance.get_physical_device_properties2(stack.physical, &mut all) };
    let uuid = all.properties.pipeline_cache_uuid;
    let basic = unsafe { stack.instance.get_physical_device_properties(stack.physical) };
    assert_eq!(uuid, basic.pipeline_cache_uuid);
    for salted in
        [uuid, objects.shader_binary_uuid, identifiers.shader_module_identifier_algorithm_uuid]
    {
        assert_ne!(salted, mock::UUID);
    }

    let load = |device: &ash::Device, data: &[u8]| {
        let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
        unsafe { device.create_pipeline_cache(&info, None) }.unwrap();
        received().remove(0)
    };
    let stored = unsafe { device.get_pipeline_cache_data(Handle::from_raw(1)) }.unwrap();
    assert_eq!(stored[16..32], uuid);
    assert_eq!(load(&device, &stored), mock::cache_data());
    assert_ne!(load(&device, &mock::cache_data())[16..32], mock::UUID);
    assert_eq!(load(&device, b"short"), b"short");

    let other = stack_with(Controls::default().shader_denorm_flush_to_zero_float32(true));
    assert_ne!(load(&other.device(Default::default()).unwrap(), &stored)[16..32], mock::UUID);
}

#[test]
fn identifiers_name_the_lowered_code() {
    let (Stack { instance, .. }, device) = lacking();
    let commands = ext::shader_module_identifier::Device::new(&instance, &device);
    let words = shader(Asks::Preserve);
    let [mut of_module, mut of_code] = [vk::ShaderModuleIdentifierEXT::default(); 2];
    let (handle, commands) = (device.handle(), commands.fp());
    unsafe {
        (commands.get_shader_module_identifier_ext)(handle, Handle::from_raw(1), &mut of_module);
        (commands.get_shader_module_create_info_identifier_ext)(
            handle,
            &code(&words),
            &mut of_code,
        );
    }
    assert_eq!(received(), [through(&device, &words)]);
    assert_eq!(of_module.identifier_as_slice(), of_code.identifier_as_slice());

    let look_up = |identifier: &[u8]| {
        let info = vk::PipelineShaderStageModuleIdentifierCreateInfoEXT::default();
        compute(&device, stage(&mut info.identifier(identifier))).unwrap();
        received().remove(0)
    };
    assert_eq!(look_up(of_code.identifier_as_slice()), mock::UUID);
    assert_ne!(look_up(&mock::UUID), mock::UUID, "one stored without the layer must miss");
}
