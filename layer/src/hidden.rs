//! The extensions and features under which the layer could not keep its promise.

use std::ffi::{CStr, c_char, c_void};
use std::mem::offset_of;

use ash::prelude::VkResult;
use ash::vk;

use crate::boundary::say;
use crate::chain::{Link, links};

/// Parts of the names of hidden extensions. A part also takes in the extensions that build on one.
const EXTENSIONS: &[&str] = &[
    // Their instructions compute on f32, and the pass refuses them.
    "_cooperative_matrix",
    "_cooperative_vector",
    "_data_graph",
    "_shader_subgroup_partitioned",
    "VK_AMD_gcn_shader",
    "VK_AMD_shader_ballot",
    "VK_EXT_shader_long_vector",
    "VK_VALVE_shader_mixed_float_dot_product",
    // Its binaries stand in for code, and say nothing of how that code was lowered.
    "VK_KHR_pipeline_binary",
];

/// The feature structures of those extensions, most of which are newer than ash: each one's
/// `sType` and its number of features.
const STRUCTURES: &[(i32, usize)] = &[
    (1_000_172_000, 1), // CooperativeMatrixConversionFeaturesQCOM
    (1_000_249_000, 2), // CooperativeMatrixFeaturesNV
    (1_000_483_000, 1), // PipelineBinaryFeaturesKHR
    (1_000_491_000, 2), // CooperativeVectorFeaturesNV
    (1_000_506_000, 2), // CooperativeMatrixFeaturesKHR
    (1_000_507_006, 5), // DataGraphFeaturesARM
    (1_000_593_000, 7), // CooperativeMatrix2FeaturesNV
    (1_000_629_000, 1), // DataGraphModelFeaturesQCOM
    (1_000_631_000, 1), // DataGraphOpticalFlowFeaturesARM
    (1_000_635_000, 1), // ShaderLongVectorFeaturesEXT
    (1_000_659_000, 5), // CooperativeMatrixMaintenance1FeaturesEXT
    (1_000_662_000, 1), // ShaderSubgroupPartitionedFeaturesEXT
    (1_000_673_000, 4), // ShaderMixedFloatDotProductFeaturesVALVE
    (1_000_676_002, 1), // DataGraphNeuralAcceleratorStatisticsFeaturesARM
    (1_000_689_000, 1), // CooperativeMatrixDecodeVectorFeaturesNV
];

/// The subgroup operations of those extensions.
pub const SUBGROUP_OPERATIONS: vk::SubgroupFeatureFlags = vk::SubgroupFeatureFlags::PARTITIONED_NV;

type Atomics = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>;
type Atomics2 = vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT<'static>;

/// Whether the extension is hidden.
pub fn is_hidden(extension: &CStr) -> bool {
    extension.to_str().is_ok_and(|name| EXTENSIONS.iter().any(|part| name.contains(part)))
}

/// The addresses of a structure's hidden features. Of the atomics, those that only move bits or
/// have another width stay.
fn features(link: Link) -> impl Iterator<Item = *mut vk::Bool32> {
    let offsets = if link.cast::<Atomics>().is_some() {
        vec![
            offset_of!(Atomics, shader_buffer_float32_atomic_add),
            offset_of!(Atomics, shader_shared_float32_atomic_add),
            offset_of!(Atomics, shader_image_float32_atomic_add),
            offset_of!(Atomics, sparse_image_float32_atomic_add),
        ]
    } else if link.cast::<Atomics2>().is_some() {
        vec![
            offset_of!(Atomics2, shader_buffer_float32_atomic_min_max),
            offset_of!(Atomics2, shader_shared_float32_atomic_min_max),
            offset_of!(Atomics2, shader_image_float32_atomic_min_max),
            offset_of!(Atomics2, sparse_image_float32_atomic_min_max),
        ]
    } else {
        let listed = STRUCTURES.iter().find(|(kind, _)| *kind == link.kind.as_raw());
        (0..listed.map_or(0, |&(_, count)| count))
            .map(|index| size_of::<vk::BaseOutStructure>() + index * size_of::<vk::Bool32>())
            .collect()
    };
    offsets.into_iter().map(move |offset| link.address.wrapping_byte_add(offset).cast())
}

/// Turns the hidden features off in the answer to a query.
///
/// # Safety
/// `first` is null or starts a valid, writable chain.
pub unsafe fn clear_features(first: *mut c_void) {
    // SAFETY: the caller's promise; each address is within the structure of its `sType`.
    unsafe { links(first).flat_map(features).for_each(|feature| *feature = vk::FALSE) }
}

/// Fails as a driver does when a program enables what it was not offered.
///
/// # Safety
/// `extensions` holds C strings, and `first` is null or starts a valid chain.
pub unsafe fn check_unused(extensions: &[*const c_char], first: *const c_void) -> VkResult<()> {
    // SAFETY: the caller's promise.
    let mut names = extensions.iter().map(|&name| unsafe { CStr::from_ptr(name) });
    if let Some(name) = names.find(|name| is_hidden(name)) {
        say(format_args!("{} is not available under this layer", name.to_string_lossy()));
        return Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT);
    }
    // SAFETY: the caller's promise; each address is within the structure of its `sType`.
    match unsafe { links(first).find(|&link| features(link).any(|on| *on != vk::FALSE)) } {
        Some(Link { kind, .. }) => {
            say(format_args!("a feature enabled in {kind:?} is not available under this layer"));
            Err(vk::Result::ERROR_FEATURE_NOT_PRESENT)
        }
        None => Ok(()),
    }
}
