//! What programs store between runs comes back only under the same way of lowering.
#![allow(clippy::undocumented_unsafe_blocks, reason = "each is a call into the layer and the mock")]

use std::ffi::CStr;
use std::ptr::{from_ref, null};

use ash::ext;
use ash::vk::{self, Handle};

use crate::mock::{self, AnyPipeline, Binaries, BinaryRequest, Controls, Key, received};
use crate::stack::{Stack, code, compute, lacking, stage, through};
use crate::{Asks, shader};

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

    let other = Stack::above(Controls::default().shader_denorm_flush_to_zero_float32(true), &[]);
    assert_ne!(load(&other.device(), &stored)[16..32], mock::UUID);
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

/// A command that is newer than ash.
fn command<T>(stack: &Stack, device: &ash::Device, name: &CStr) -> T {
    let found = unsafe { stack.instance.get_device_proc_addr(device.handle(), name.as_ptr()) };
    unsafe { std::mem::transmute_copy(&found.unwrap()) }
}

fn key(stack: &Stack, pipeline: Option<&AnyPipeline>) -> [u8; 32] {
    type GetKey =
        unsafe extern "system" fn(vk::Device, Option<&AnyPipeline>, &mut Key) -> vk::Result;
    let (device, mut key) = (stack.device(), Key(1_000_483_003, null(), 0, [0; 32]));
    let get: GetKey = command(stack, &device, c"vkGetPipelineKeyKHR");
    unsafe { get(device.handle(), pipeline, &mut key) }.result().unwrap();
    key.3
}

#[test]
fn pipeline_binaries_have_a_global_key_for_each_way_of_lowering() {
    let global = |settings| key(&Stack::above(Controls::default(), settings), None);
    let keys = [&[][..], &[("denorm", "flush")], &[("provide", "none")], &[]].map(global);
    assert_eq!(keys[2][..16], mock::UUID, "the driver's own, where the layer stands aside");
    assert!(keys[0] != keys[1] && keys[0] != keys[2] && keys[1] != keys[2] && keys[0] == keys[3]);
}

#[test]
fn pipeline_binaries_are_looked_up_by_lowered_code() {
    type Create =
        unsafe extern "system" fn(vk::Device, &BinaryRequest, usize, &mut Binaries) -> vk::Result;
    let (stack, device) = lacking();
    let create: Create = command(&stack, &device, c"vkCreatePipelineBinariesKHR");
    let look_up = |pipeline: &AnyPipeline| {
        let mut handle = u64::MAX;
        let request = BinaryRequest(1_000_483_001, null(), null(), 0, pipeline);
        let mut out = Binaries(1_000_483_009, null(), 1, &mut handle);
        (unsafe { create(device.handle(), &request, 0, &mut out) }, handle)
    };
    let [good, bad] = [Asks::Preserve, Asks::TooMuch].map(shader);
    let mut codes = [code(&good), code(&bad)];
    let infos = codes.each_mut().map(stage);
    let infos = infos.map(|stage| vk::ComputePipelineCreateInfo::default().stage(stage));
    let pipelines = infos.each_ref().map(|info| AnyPipeline(1_000_483_007, from_ref(info).cast()));

    key(&stack, Some(&pipelines[0]));
    assert_eq!(look_up(&pipelines[0]), (vk::Result::SUCCESS, 1));
    assert_eq!(received(), vec![through(&device, &good); 2]);
    assert_eq!(look_up(&pipelines[1]), (vk::Result::ERROR_UNKNOWN, 0));

    // Beside binaries the code is ignored, and so is not refused.
    let binaries = Binaries(1_000_483_002, null(), 1, &mut 1);
    let info = vk::ComputePipelineCreateInfo { p_next: from_ref(&binaries).cast(), ..infos[1] };
    unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }.unwrap();
}
