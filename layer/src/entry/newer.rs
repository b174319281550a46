//! The structures and commands that the layer needs and that are newer than ash.

use std::ffi::c_void;

use ash::vk::{self, TaggedStructure};

/// Declares structures from their tags and from the members that follow `sType` and `pNext`.
macro_rules! structures {
    ($($(#[$doc:meta])* $name:ident = $tag:literal { $($member:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$doc])*
        #[repr(C)]
        #[derive(Clone, Copy)]
        pub struct $name {
            pub s_type: vk::StructureType,
            pub p_next: *const c_void,
            $(pub $member: $type),*
        }

        // SAFETY: the layout and the tag are the registry's.
        unsafe impl TaggedStructure for $name {
            const STRUCTURE_TYPE: vk::StructureType = vk::StructureType::from_raw($tag);
        }
    )*};
}

structures! {
    /// `VkShaderDescriptorSetAndBindingMappingInfoEXT`.
    BindingMappingInfo = 1_000_135_006 { mapping_count: u32, mappings: *const c_void }
    /// `VkRayTracingPipelineClusterAccelerationStructureCreateInfoNV`.
    ClusterCreateInfo = 1_000_569_007 { allow: vk::Bool32 }
    /// `VkPipelineFragmentDensityMapLayeredCreateInfoVALVE`.
    DensityMapCreateInfo = 1_000_611_002 { max_layers: u32 }
    /// `VkCustomResolveCreateInfoEXT`.
    CustomResolveCreateInfo = 1_000_628_002 {
        custom_resolve: vk::Bool32,
        color_count: u32,
        color_formats: *const vk::Format,
        depth_format: vk::Format,
        stencil_format: vk::Format,
    }
    /// `VkPipelineBinaryCreateInfoKHR`.
    BinaryCreateInfo = 1_000_483_001 {
        keys_and_data: *const c_void,
        pipeline: vk::Pipeline,
        pipeline_info: *const AnyPipelineCreateInfo,
    }
    /// `VkPipelineBinaryInfoKHR`.
    BinaryInfo = 1_000_483_002 { count: u32, binaries: *const u64 }
    /// `VkPipelineBinaryKeyKHR`.
    BinaryKey = 1_000_483_003 { size: u32, key: [u8; 32] }
    /// `VkPipelineCreateInfoKHR`, whose `pNext` is the create-info of any kind of pipeline.
    AnyPipelineCreateInfo = 1_000_483_007 {}
    /// `VkPipelineBinaryHandlesInfoKHR`.
    BinaryHandles = 1_000_483_009 { count: u32, binaries: *mut u64 }
}

/// `PFN_vkGetPipelineKeyKHR`.
pub type GetPipelineKey = unsafe extern "system" fn(
    vk::Device,
    *const AnyPipelineCreateInfo,
    *mut BinaryKey,
) -> vk::Result;

/// `PFN_vkCreatePipelineBinariesKHR`.
pub type CreatePipelineBinaries = unsafe extern "system" fn(
    vk::Device,
    *const BinaryCreateInfo,
    *const vk::AllocationCallbacks,
    *mut BinaryHandles,
) -> vk::Result;
