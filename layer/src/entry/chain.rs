//! Reading `pNext` chains, and making edited copies of them: the program's own are constant.

use std::any::Any;
use std::ffi::c_void;

use ash::prelude::VkResult;
use ash::vk::{self, TaggedStructure};

use super::boundary::REFUSED;
use super::{link, newer};
use crate::system::say;

/// One structure of a chain.
#[derive(Clone, Copy)]
pub struct Link {
    /// Its `sType`.
    pub kind: vk::StructureType,
    /// Where it is.
    pub address: *mut vk::BaseOutStructure<'static>,
}

impl Link {
    /// The structure, if it is a `T`.
    pub fn cast<T: TaggedStructure>(self) -> Option<*mut T> {
        (self.kind == T::STRUCTURE_TYPE).then_some(self.address.cast())
    }
}

/// The structures from `first` on.
///
/// # Safety
/// `first` is null or starts a valid chain, which outlives the iterator.
pub unsafe fn links(first: *const c_void) -> impl Iterator<Item = Link> {
    let mut next = first.cast::<vk::BaseOutStructure>().cast_mut();
    std::iter::from_fn(move || {
        // SAFETY: every structure of a valid chain starts with this header.
        let header = unsafe { next.as_ref() }?;
        let link = Link { kind: header.s_type, address: next };
        next = header.p_next;
        Some(link)
    })
}

/// The chain's `T`.
///
/// # Safety
/// `first` is null or starts a chain that is valid for `'a`.
pub unsafe fn find<'a, T: TaggedStructure>(first: *const c_void) -> Option<&'a T> {
    // SAFETY: the caller's promise, and the structure's tag says that it is a `T`.
    unsafe { links(first).find_map(Link::cast::<T>).map(|found| &*found) }
}

/// Owns what rewritten create-infos point to, until the call that takes them returns.
#[derive(Default)]
pub struct Arena(Vec<Box<dyn Any>>);

impl Arena {
    /// Gives `items` an address that lasts as long as the arena.
    pub fn keep<T: 'static>(&mut self, mut items: Vec<T>) -> *mut T {
        let first = items.as_mut_ptr();
        self.0.push(Box::new(items));
        first
    }

    /// Whether nothing has been rewritten.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A chain like `first` with `replacement` for its `T`. The structures ahead of that one are
    /// copied, and those behind it are reached through `replacement`'s own `pNext`.
    ///
    /// # Safety
    /// `first` starts a valid chain that has a `T`.
    pub unsafe fn replace<T: TaggedStructure + 'static>(
        &mut self,
        first: *const c_void,
        replacement: T,
    ) -> VkResult<*const c_void> {
        // SAFETY: the caller's promise.
        let ahead: Vec<Link> =
            unsafe { links(first) }.take_while(|link| link.kind != T::STRUCTURE_TYPE).collect();
        let mut head = self.keep(vec![replacement]).cast::<vk::BaseOutStructure>();
        for link in ahead.into_iter().rev() {
            let size = size_of_structure(link.kind).ok_or_else(|| {
                let kind = link.kind.as_raw();
                say(format_args!(
                    "cannot copy a chain with the unknown sType {kind} ahead of a structure that \
                     has to change. Chain it last, or upgrade the layer"
                ));
                REFUSED
            })?;
            let copy = self.keep(vec![0_u64; size.div_ceil(size_of::<u64>())]);
            // SAFETY: both structures have `size` bytes, and none is aligned more than a u64.
            unsafe {
                copy.cast::<u8>().copy_from_nonoverlapping(link.address.cast(), size);
                (*copy.cast::<vk::BaseOutStructure>()).p_next = head;
            }
            head = copy.cast();
        }
        Ok(head.cast_const().cast())
    }
}

/// The size of a structure that can come ahead of one that is replaced.
fn size_of_structure(kind: vk::StructureType) -> Option<usize> {
    const fn entry<T: TaggedStructure>() -> (vk::StructureType, usize) {
        (T::STRUCTURE_TYPE, size_of::<T>())
    }
    const SIZES: &[(vk::StructureType, usize)] = &[
        // These extend a shader stage.
        entry::<newer::BindingMappingInfo>(),
        entry::<vk::DebugUtilsObjectNameInfoEXT>(),
        entry::<vk::PipelineRobustnessCreateInfoEXT>(),
        entry::<vk::PipelineShaderStageModuleIdentifierCreateInfoEXT>(),
        entry::<vk::PipelineShaderStageNodeCreateInfoAMDX>(),
        entry::<vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo>(),
        entry::<vk::ShaderModuleValidationCacheCreateInfoEXT>(),
        entry::<vk::ValidationFeaturesEXT>(),
        // These extend a pipeline, as shader groups and wide flags do.
        entry::<newer::BinaryInfo>(),
        entry::<newer::ClusterCreateInfo>(),
        entry::<newer::CustomResolveCreateInfo>(),
        entry::<newer::DensityMapCreateInfo>(),
        entry::<vk::ComputePipelineIndirectBufferInfoNV>(),
        entry::<vk::GraphicsPipelineShaderGroupsCreateInfoNV>(),
        entry::<vk::SubpassShadingPipelineCreateInfoHUAWEI>(),
        entry::<vk::AttachmentSampleCountInfoAMD>(),
        entry::<vk::ExternalFormatANDROID>(),
        entry::<vk::GraphicsPipelineLibraryCreateInfoEXT>(),
        entry::<vk::MultiviewPerViewAttributesInfoNVX>(),
        entry::<vk::PipelineCompilerControlCreateInfoAMD>(),
        entry::<vk::PipelineCreateFlags2CreateInfoKHR>(),
        entry::<vk::PipelineCreationFeedbackCreateInfo>(),
        entry::<vk::PipelineDiscardRectangleStateCreateInfoEXT>(),
        entry::<vk::PipelineFragmentShadingRateEnumStateCreateInfoNV>(),
        entry::<vk::PipelineFragmentShadingRateStateCreateInfoKHR>(),
        entry::<vk::PipelineLibraryCreateInfoKHR>(),
        entry::<vk::PipelineRenderingCreateInfo>(),
        entry::<vk::PipelineRepresentativeFragmentTestStateCreateInfoNV>(),
        entry::<vk::RenderingAttachmentLocationInfoKHR>(),
        entry::<vk::RenderingInputAttachmentIndexInfoKHR>(),
        // These extend a device, as its features do.
        (vk::StructureType::LOADER_DEVICE_CREATE_INFO, link::DEVICE_INFO_SIZE),
        entry::<vk::DeviceGroupDeviceCreateInfo>(),
        entry::<vk::DevicePrivateDataCreateInfo>(),
        entry::<vk::PhysicalDevice16BitStorageFeatures>(),
        entry::<vk::PhysicalDevice8BitStorageFeatures>(),
        entry::<vk::PhysicalDeviceBufferDeviceAddressFeatures>(),
        entry::<vk::PhysicalDeviceDescriptorIndexingFeatures>(),
        entry::<vk::PhysicalDeviceDynamicRenderingFeatures>(),
        entry::<vk::PhysicalDevicePortabilitySubsetFeaturesKHR>(),
        entry::<vk::PhysicalDeviceShaderFloat16Int8Features>(),
        entry::<vk::PhysicalDeviceSynchronization2Features>(),
        entry::<vk::PhysicalDeviceTimelineSemaphoreFeatures>(),
        entry::<vk::PhysicalDeviceVulkan11Features>(),
        entry::<vk::PhysicalDeviceVulkan12Features>(),
        entry::<vk::PhysicalDeviceVulkan13Features>(),
    ];
    SIZES.iter().find(|(known, _)| *known == kind).map(|&(_, size)| size)
}
