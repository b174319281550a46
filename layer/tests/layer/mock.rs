//! A driver that only records what it is given.
//!
//! Each thread has a driver of its own. Its functions trust their arguments, as a real one's do.
#![allow(unsafe_op_in_unsafe_fn)]

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::null;

use ash::vk::{self, Handle, TaggedStructure};

/// Every UUID that the driver reports, and every module identifier.
pub const UUID: [u8; 16] = [7; 16];

/// Every shader's binary.
pub const BINARY: &[u8] = b"machine code";

/// The extensions of a driver that has float controls.
pub const EXTENSIONS: [&CStr; 4] = [
    c"VK_EXT_shader_atomic_float",
    c"VK_KHR_cooperative_matrix",
    c"VK_KHR_pipeline_binary",
    c"VK_KHR_shader_float_controls",
];

pub type Controls = vk::PhysicalDeviceFloatControlsProperties<'static>;

/// `VkPipelineCreateInfoKHR`. This and the next three are newer than ash.
#[repr(C)]
pub struct AnyPipeline(pub i32, pub Unused);

/// `VkPipelineBinaryKeyKHR`.
#[repr(C)]
pub struct Key(pub i32, pub Unused, pub u32, pub [u8; 32]);

/// `VkPipelineBinaryCreateInfoKHR`.
#[repr(C)]
pub struct BinaryRequest<'a>(pub i32, pub Unused, pub Unused, pub u64, pub &'a AnyPipeline);

/// `VkPipelineBinaryHandlesInfoKHR` or `VkPipelineBinaryInfoKHR`.
#[repr(C)]
pub struct Binaries<'a>(pub i32, pub Unused, pub u32, pub &'a mut u64);

/// What the driver reports, and what it has seen.
#[derive(Default)]
pub struct Mock {
    pub controls: Controls,
    pub extensions: Vec<&'static CStr>,
    /// `shaderFloat16` and `shaderFloat64`.
    pub floats: [bool; 2],
    /// The extensions that the instance and the device were created with.
    pub enabled: Vec<String>,
    /// Code, identifiers, binaries and cache data, in the order that they arrived.
    pub received: Vec<Vec<u8>>,
    /// Each `requiredSubgroupSize` that was chained to a stage.
    pub subgroup_sizes: Vec<u32>,
    /// The flags and the base's index of each compute pipeline.
    pub pipelines: Vec<(vk::PipelineCreateFlags, i32)>,
    pub object_flags: Vec<vk::ShaderCreateFlagsEXT>,
}

impl Mock {
    pub fn with(controls: Controls) -> Self {
        Self { controls, extensions: EXTENSIONS.to_vec(), ..Self::default() }
    }
}

thread_local! {
    pub static MOCK: RefCell<Mock> = RefCell::default();
}

/// What has arrived since the last call.
pub fn received() -> Vec<Vec<u8>> {
    MOCK.with_borrow_mut(|mock| std::mem::take(&mut mock.received))
}

unsafe fn all<'a, T>(first: *const T, count: u32) -> &'a [T] {
    if count == 0 { &[] } else { std::slice::from_raw_parts(first, count as usize) }
}

unsafe fn receive<T>(first: *const T, bytes: usize) {
    MOCK.with_borrow_mut(|mock| mock.received.push(all(first.cast(), bytes as u32).to_vec()));
}

unsafe fn each<'a, T: TaggedStructure + 'a>(first: *const c_void) -> Vec<*mut T> {
    let header = |address: *const c_void| address.cast::<vk::BaseInStructure>();
    let chain = std::iter::successors(Some(first), |&link| {
        header(link).as_ref().map(|link| link.p_next.cast())
    });
    let found = chain
        .filter(|&link| header(link).as_ref().is_some_and(|link| link.s_type == T::STRUCTURE_TYPE));
    found.map(|link| link.cast_mut().cast()).collect()
}

/// A dispatchable object, with a dispatch key that no other has.
fn object<H: Handle>() -> H {
    let key = std::ptr::from_mut(Box::leak(Box::new(0_u8))) as usize;
    H::from_raw(std::ptr::from_mut(Box::leak(Box::new(key))) as u64)
}

unsafe fn enable(names: *const *const c_char, count: u32) {
    let names = all(names, count).iter().map(|&name| CStr::from_ptr(name).to_str().unwrap().into());
    MOCK.with_borrow_mut(|mock| mock.enabled.extend(names));
}

pub type Unused = *const c_void;

unsafe extern "system" fn create_instance(
    info: &vk::InstanceCreateInfo,
    _: Unused,
    out: *mut vk::Instance,
) -> vk::Result {
    enable(info.pp_enabled_extension_names, info.enabled_extension_count);
    *out = object();
    vk::Result::SUCCESS
}

unsafe extern "system" fn create_device(
    _: Unused,
    info: &vk::DeviceCreateInfo,
    _: Unused,
    out: *mut vk::Device,
) -> vk::Result {
    enable(info.pp_enabled_extension_names, info.enabled_extension_count);
    *out = object();
    vk::Result::SUCCESS
}

extern "system" fn destroy(_: Unused, _: Unused) {}

/// Stands for every command that the layer should leave alone.
pub extern "system" fn other_command() {}

extern "system" fn properties(_: Unused, out: &mut vk::PhysicalDeviceProperties) {
    (out.api_version, out.pipeline_cache_uuid) = (vk::API_VERSION_1_2, UUID);
}

unsafe extern "system" fn properties2(_: Unused, out: &mut vk::PhysicalDeviceProperties2) {
    properties(null(), &mut out.properties);
    let (controls, has_controls) = MOCK.with_borrow(|mock| {
        (mock.controls, mock.extensions.contains(&ash::khr::shader_float_controls::NAME))
    });
    for found in each::<vk::PhysicalDeviceFloatControlsProperties>(out.p_next) {
        if has_controls {
            *found =
                vk::PhysicalDeviceFloatControlsProperties { p_next: (*found).p_next, ..controls };
        }
    }
    for found in each::<vk::PhysicalDeviceVulkan12Properties>(out.p_next) {
        // The 17 members are the same in both structures, and in the same order.
        let members = &raw const controls.denorm_behavior_independence;
        members.copy_to(&raw mut (*found).denorm_behavior_independence, 17);
    }
    for found in each::<vk::PhysicalDeviceSubgroupProperties>(out.p_next) {
        (*found).supported_operations =
            vk::SubgroupFeatureFlags::BASIC | vk::SubgroupFeatureFlags::PARTITIONED_NV;
    }
    for found in each::<vk::PhysicalDeviceShaderObjectPropertiesEXT>(out.p_next) {
        (*found).shader_binary_uuid = UUID;
    }
    for found in each::<vk::PhysicalDeviceShaderModuleIdentifierPropertiesEXT>(out.p_next) {
        (*found).shader_module_identifier_algorithm_uuid = UUID;
    }
}

unsafe extern "system" fn features2(_: Unused, out: &mut vk::PhysicalDeviceFeatures2) {
    let [halves, doubles] = MOCK.with_borrow(|mock| mock.floats);
    out.features.shader_float64 = doubles.into();
    for found in each::<vk::PhysicalDeviceShaderFloat16Int8Features>(out.p_next) {
        (*found).shader_float16 = halves.into();
    }
    for found in each::<vk::PhysicalDeviceCooperativeMatrixFeaturesKHR>(out.p_next) {
        *found = (*found).cooperative_matrix(true).cooperative_matrix_robust_buffer_access(true);
    }
}

unsafe extern "system" fn extensions(
    _: Unused,
    _: Unused,
    count: &mut u32,
    out: *mut vk::ExtensionProperties,
) -> vk::Result {
    let names = MOCK.with_borrow(|mock| mock.extensions.clone());
    *count = names.len() as u32;
    for (index, name) in names.iter().enumerate().filter(|_| !out.is_null()) {
        *out.add(index) = vk::ExtensionProperties::default().extension_name(name).unwrap();
    }
    vk::Result::SUCCESS
}

unsafe extern "system" fn create_module(
    _: Unused,
    info: &vk::ShaderModuleCreateInfo,
    _: Unused,
    out: *mut u64,
) -> vk::Result {
    receive(info.p_code, info.code_size);
    *out = 1;
    vk::Result::SUCCESS
}

unsafe extern "system" fn create_objects(
    _: Unused,
    count: u32,
    infos: *const vk::ShaderCreateInfoEXT,
    _: Unused,
    out: *mut u64,
) -> vk::Result {
    assert_ne!(count, 0);
    for (index, info) in all(infos, count).iter().enumerate() {
        receive(info.p_code, info.code_size);
        MOCK.with_borrow_mut(|mock| mock.object_flags.push(info.flags));
        *out.add(index) = index as u64 + 1;
    }
    vk::Result::SUCCESS
}

unsafe fn give(bytes: &[u8], size: &mut usize, out: *mut u8) -> vk::Result {
    if !out.is_null() {
        assert!(*size >= bytes.len());
        out.copy_from(bytes.as_ptr(), bytes.len());
    }
    *size = bytes.len();
    vk::Result::SUCCESS
}

unsafe extern "system" fn get_binary(
    _: Unused,
    _: u64,
    size: &mut usize,
    out: *mut u8,
) -> vk::Result {
    give(BINARY, size, out)
}

/// What every pipeline cache holds: a header that ends in the UUID, and a body.
pub fn cache_data() -> Vec<u8> {
    [&[1; 16], &UUID[..], b"pipelines"].concat()
}

unsafe extern "system" fn get_cache_data(
    _: Unused,
    _: u64,
    size: &mut usize,
    out: *mut u8,
) -> vk::Result {
    give(&cache_data(), size, out)
}

unsafe extern "system" fn create_cache(
    _: Unused,
    info: &vk::PipelineCacheCreateInfo,
    _: Unused,
    out: *mut u64,
) -> vk::Result {
    receive(info.p_initial_data, info.initial_data_size);
    *out = 1;
    vk::Result::SUCCESS
}

extern "system" fn identify_module(_: Unused, _: u64, out: &mut vk::ShaderModuleIdentifierEXT) {
    out.identifier[..UUID.len()].copy_from_slice(&UUID);
    out.identifier_size = UUID.len() as u32;
}

unsafe extern "system" fn identify_code(
    _: Unused,
    info: &vk::ShaderModuleCreateInfo,
    out: &mut vk::ShaderModuleIdentifierEXT,
) {
    receive(info.p_code, info.code_size);
    identify_module(null(), 1, out);
}

unsafe fn read_stages(first: *const vk::PipelineShaderStageCreateInfo, count: u32) {
    for stage in all(first, count) {
        for found in each::<vk::ShaderModuleCreateInfo>(stage.p_next) {
            receive((*found).p_code, (*found).code_size);
        }
        for found in each::<vk::PipelineShaderStageModuleIdentifierCreateInfoEXT>(stage.p_next) {
            receive((*found).p_identifier, (*found).identifier_size as usize);
        }
        for found in each::<vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo>(stage.p_next) {
            MOCK.with_borrow_mut(|mock| mock.subgroup_sizes.push((*found).required_subgroup_size));
        }
    }
}

/// A create-info that holds stages.
trait Staged {
    /// Records the stages, and says whether the pipeline is made.
    unsafe fn read(&self) -> bool;
}

impl Staged for vk::ComputePipelineCreateInfo<'_> {
    unsafe fn read(&self) -> bool {
        read_stages(&self.stage, 1);
        let wide = each::<vk::PipelineCreateFlags2CreateInfoKHR>(self.p_next).pop();
        let flags = wide.map_or(self.flags.as_raw(), |wide| (*wide).flags.as_raw() as u32);
        let flags = vk::PipelineCreateFlags::from_raw(flags);
        MOCK.with_borrow_mut(|mock| mock.pipelines.push((flags, self.base_pipeline_index)));
        !flags.contains(vk::PipelineCreateFlags::FAIL_ON_PIPELINE_COMPILE_REQUIRED)
    }
}

macro_rules! staged {
    ($($info:ident),*) => {$(
        impl Staged for vk::$info<'_> {
            unsafe fn read(&self) -> bool {
                read_stages(self.p_stages, self.stage_count);
                for list in each::<vk::GraphicsPipelineShaderGroupsCreateInfoNV>(self.p_next) {
                    for group in all((*list).p_groups, (*list).group_count) {
                        read_stages(group.p_stages, group.stage_count);
                    }
                }
                true
            }
        }
    )*};
}

staged!(
    GraphicsPipelineCreateInfo,
    RayTracingPipelineCreateInfoKHR,
    RayTracingPipelineCreateInfoNV,
    ExecutionGraphPipelineCreateInfoAMDX
);

unsafe extern "system" fn create_pipelines<Info: Staged>(
    _: Unused,
    _: u64,
    count: u32,
    infos: *const Info,
    _: Unused,
    out: *mut u64,
) -> vk::Result {
    assert_ne!(count, 0);
    for (index, info) in all(infos, count).iter().enumerate() {
        *out.add(index) = if info.read() { index as u64 + 1 } else { 0 };
    }
    let all_made = !all(out, count).contains(&0);
    if all_made { vk::Result::SUCCESS } else { vk::Result::PIPELINE_COMPILE_REQUIRED }
}

unsafe extern "system" fn get_key(
    _: Unused,
    info: Option<&AnyPipeline>,
    out: &mut Key,
) -> vk::Result {
    if let Some(info) = info {
        (*info.1.cast::<vk::ComputePipelineCreateInfo>()).read();
    }
    out.2 = UUID.len() as u32;
    out.3[..UUID.len()].copy_from_slice(&UUID);
    vk::Result::SUCCESS
}

unsafe extern "system" fn create_binaries(
    _: Unused,
    request: &BinaryRequest,
    _: Unused,
    out: &mut Binaries,
) -> vk::Result {
    (*request.4.1.cast::<vk::ComputePipelineCreateInfo>()).read();
    *out.3 = 1;
    vk::Result::SUCCESS
}

unsafe extern "system" fn create_ray_tracing(
    _: Unused,
    operation: u64,
    _: u64,
    count: u32,
    infos: *const vk::RayTracingPipelineCreateInfoKHR,
    _: Unused,
    out: *mut u64,
) -> vk::Result {
    let code = create_pipelines(null(), 0, count, infos, null(), out);
    if operation == 0 { code } else { vk::Result::OPERATION_DEFERRED_KHR }
}

/// Serves as both `vkGetInstanceProcAddr` and `vkGetDeviceProcAddr`.
pub unsafe extern "system" fn get_proc_addr(_: Unused, name: *const c_char) -> *const () {
    match CStr::from_ptr(name).to_str().unwrap().trim_end_matches("KHR") {
        "vkCreateInstance" => create_instance as _,
        "vkCreateDevice" => create_device as _,
        "vkGetDeviceProcAddr" => get_proc_addr as _,
        "vkDestroyInstance" | "vkDestroyDevice" => destroy as _,
        "vkGetPhysicalDeviceProperties" => properties as _,
        "vkGetPhysicalDeviceProperties2" => properties2 as _,
        "vkGetPhysicalDeviceFeatures2" => features2 as _,
        "vkEnumerateDeviceExtensionProperties" => extensions as _,
        "vkCreateShaderModule" => create_module as _,
        "vkCreateShadersEXT" => create_objects as _,
        "vkGetShaderBinaryDataEXT" => get_binary as _,
        "vkGetPipelineKey" => get_key as _,
        "vkCreatePipelineBinaries" => create_binaries as _,
        "vkCreatePipelineCache" => create_cache as _,
        "vkGetPipelineCacheData" => get_cache_data as _,
        "vkGetShaderModuleIdentifierEXT" => identify_module as _,
        "vkGetShaderModuleCreateInfoIdentifierEXT" => identify_code as _,
        "vkCreateComputePipelines" => create_pipelines::<vk::ComputePipelineCreateInfo> as _,
        "vkCreateGraphicsPipelines" => create_pipelines::<vk::GraphicsPipelineCreateInfo> as _,
        "vkCreateRayTracingPipelines" => create_ray_tracing as _,
        "vkCreateRayTracingPipelinesNV" => {
            create_pipelines::<vk::RayTracingPipelineCreateInfoNV> as _
        }
        "vkCreateExecutionGraphPipelinesAMDX" => {
            create_pipelines::<vk::ExecutionGraphPipelineCreateInfoAMDX> as _
        }
        name if name.starts_with("vkCmd") || name.starts_with("vkQueue") => other_command as _,
        _ => null(),
    }
}
