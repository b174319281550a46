//! What reaches the mock driver by each route that code can take, and what happens on a refusal.
#![allow(clippy::undocumented_unsafe_blocks, reason = "each is a call into the layer and the mock")]

use std::ffi::CStr;

use ash::vk::{self, Handle, PipelineCreateFlags as Flags};
use ash::{amdx, ext, khr, nv};
use subnormal_testkit::{disassemble, validate};

use crate::mock::{self, Controls, MOCK, received};
use crate::stack::{Stack, bytes, code, compute, lacking, stage, through};
use crate::{Asks, shader};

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
    let stack = Stack::above(Controls::default().shader_denorm_flush_to_zero_float32(true), &[]);
    let device = stack.device();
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
fn a_module_that_wants_nothing_is_the_drivers_to_judge() {
    let (_, device) = lacking();
    let with_bound = |asks| {
        let mut words = shader(asks);
        words[3] = subnormal_lowering::MAX_ID_BOUND + 1;
        words
    };
    let glsl: Vec<u32> = bytemuck::pod_collect_to_vec(b"#version 450\nvoid main() {}\n");
    for words in [with_bound(Asks::Nothing), glsl] {
        assert_eq!(through(&device, &words), bytes(&words));
        let forced = Stack::above(Controls::default(), &[("denorm", "preserve")]).device();
        assert!(unsafe { forced.create_shader_module(&code(&words), None) }.is_err());
    }
    let asking = with_bound(Asks::Preserve);
    assert!(unsafe { device.create_shader_module(&code(&asking), None) }.is_err());
}

#[test]
fn what_cannot_be_lowered_is_left_native_only_on_request() {
    let words = shader(Asks::TooMuch);
    assert!(unsafe { lacking().1.create_shader_module(&code(&words), None) }.is_err());
    let device = Stack::above(Controls::default(), &[("allow_native", "true")]).device();
    let lowered: Vec<u32> = bytemuck::pod_collect_to_vec(&through(&device, &words));
    validate(&lowered).unwrap();
    let text = disassemble(&lowered);
    assert!(text.contains("OpAtomicFAddEXT") && !text.contains("OpFMul"), "{text}");
}

/// Makes compute pipelines from shaders, flags and bases. Gives the raw handles and the result.
fn batch(wanted: &[(Asks, Flags, i32)], wide_flags: bool) -> (Vec<u64>, vk::Result) {
    let (_, device) = lacking();
    let shaders: Vec<_> = wanted.iter().map(|&(asks, ..)| shader(asks)).collect();
    let mut codes: Vec<_> = shaders.iter().map(|words| code(words)).collect();
    let mut wide = vec![vk::PipelineCreateFlags2CreateInfoKHR::default(); wanted.len()];
    let infos = codes.iter_mut().zip(&mut wide).zip(wanted).map(|((code, wide), wanted)| {
        let &(_, flags, base) = wanted;
        let info = vk::ComputePipelineCreateInfo::default().stage(stage(code));
        wide.flags = vk::PipelineCreateFlags2KHR::from_raw(flags.as_raw().into());
        if wide_flags { info.push_next(wide) } else { info.flags(flags) }.base_pipeline_index(base)
    });
    let infos: Vec<_> = infos.collect();
    let made = unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &infos, None) };
    let (handles, result) = made.expect_err("a refusal");
    (handles.into_iter().map(Handle::as_raw).collect(), result)
}

#[test]
fn of_several_pipelines_only_the_refused_one_is_null() {
    use Asks::{Nothing, Preserve, TooMuch};
    let (none, refused) = (Flags::empty(), vk::Result::ERROR_UNKNOWN);
    for wide in [false, true] {
        let three = |flags| [(Preserve, none, -1), (TooMuch, flags, -1), (Nothing, none, -1)];
        assert_eq!(batch(&three(none), wide), (vec![1, 0, 2], refused));
        assert_eq!(received()[1], bytes(&shader(Nothing)));
        assert_eq!(batch(&three(Flags::EARLY_RETURN_ON_FAILURE), wide), (vec![1, 0, 0], refused));

        // The driver's own failure, which is no error, does not hide the layer's.
        let uncached = (Nothing, Flags::FAIL_ON_PIPELINE_COMPILE_REQUIRED, -1);
        let mixed = [uncached, (TooMuch, none, -1), (Nothing, none, -1)];
        assert_eq!(batch(&mixed, wide), (vec![0, 0, 2], refused));

        let (base, derived) = (Flags::ALLOW_DERIVATIVES, Flags::DERIVATIVE);
        let family = [
            (TooMuch, base, -1),
            (Nothing, base, -1),
            (Nothing, derived, 1),
            (Nothing, derived, 0),
        ];
        assert_eq!(batch(&family, wide), (vec![0, 1, 2, 3], refused));
        let seen = MOCK.with_borrow(|mock| mock.pipelines.clone());
        assert_eq!(seen, [(base, -1), (derived, 0), (none, -1)]);
    }
}

#[test]
fn of_several_shader_objects_only_the_refused_one_is_null() {
    use vk::{ShaderCodeTypeEXT as Kind, ShaderCreateFlagsEXT as Link};
    let [good, bad] = [Asks::Preserve, Asks::TooMuch].map(|asks| bytes(&shader(asks)));
    for (kind, code, flags, expected) in [
        (Kind::SPIRV, &bad[..], Link::empty(), vk::Result::ERROR_UNKNOWN),
        (Kind::SPIRV, &bad, Link::LINK_STAGE, vk::Result::ERROR_UNKNOWN),
        (Kind::BINARY, mock::BINARY, Link::empty(), vk::Result::INCOMPATIBLE_SHADER_BINARY_EXT),
    ] {
        let (Stack { instance, .. }, device) = lacking();
        let info = vk::ShaderCreateInfoEXT::default().code_type(Kind::SPIRV).code(&good);
        let linked = info.flags(Link::LINK_STAGE);
        let infos = [linked, info.flags(flags).code_type(kind).code(code), linked];
        let objects = ext::shader_object::Device::new(&instance, &device);
        let (handles, result) = unsafe { objects.create_shaders(&infos, None) }.unwrap_err();
        assert_eq!((handles, result), ([1, 0, 2].map(Handle::from_raw).to_vec(), expected));
        // The others stay linked, unless the refused one was linked to them.
        let left = if flags.is_empty() { Link::LINK_STAGE } else { Link::empty() };
        assert_eq!(MOCK.with_borrow(|mock| mock.object_flags.clone()), [left; 2]);
    }
}
