//! Picks a physical device and opens it.

use std::cmp::Reverse;
use std::ffi::CStr;
use std::sync::Mutex;

use ash::{ext, khr, vk};

use super::info::Adapter;
use super::{Error, Features, Info, failed};

/// The extensions that are enabled where present.
const EXTENSIONS: [&CStr; 6] = [
    khr::shader_float_controls::NAME,
    khr::shader_float16_int8::NAME,
    khr::shader_non_semantic_info::NAME,
    khr::shader_subgroup_extended_types::NAME,
    khr::portability_subset::NAME,
    ext::shader_atomic_float::NAME,
];

/// Whether to enable `VK_KHR_shader_float_controls2` where it is present. A validation layer from
/// before 2024 objects to it, and no kernel of `probe` or `check` needs it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FloatControls2 {
    /// For shaders that may have fast-math modes.
    Enabled,
    /// For those that have none.
    Disabled,
}

/// An open Vulkan device. It can be shared between threads.
pub struct Device {
    pub(crate) raw: ash::Device,
    pub(crate) queue: Mutex<vk::Queue>,
    pub(crate) family: u32,
    /// Whether its queue can run fragment shaders.
    pub draws: bool,
    /// The shader stages that have subgroup arithmetic.
    pub subgroup_arithmetic: vk::ShaderStageFlags,
    /// Whether shaders can reach buffers by their addresses.
    pub has_addresses: bool,
    pub(crate) memory: vk::PhysicalDeviceMemoryProperties,
    info: Info,
    _instance: Instance,
}

/// An instance, and the library that must outlive it.
struct Instance {
    raw: ash::Instance,
    _entry: ash::Entry,
}

impl Instance {
    fn new(entry: ash::Entry) -> Result<Self, Error> {
        let application = vk::ApplicationInfo::default()
            .application_name(c"subnormal")
            .api_version(vk::API_VERSION_1_3);
        let mut create = vk::InstanceCreateInfo::default().application_info(&application);
        // MoltenVK is listed only for those who ask for portability drivers.
        let portability = khr::portability_enumeration::NAME;
        let names = [portability.as_ptr()];
        // SAFETY: the entry points come from a loaded Vulkan library.
        let known = unsafe { entry.enumerate_instance_extension_properties(None) };
        if known.iter().flatten().any(|known| known.extension_name_as_c_str() == Ok(portability)) {
            create = create
                .flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR)
                .enabled_extension_names(&names);
        }
        // SAFETY: everything that `create` points to is alive.
        match unsafe { entry.create_instance(&create, None) } {
            Ok(raw) => Ok(Self { raw, _entry: entry }),
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => Err(Error::NoDevice),
            Err(result) => Err(failed("vkCreateInstance")(result)),
        }
    }

    /// The devices that support Vulkan 1.1, in the loader's order.
    fn adapters(&self) -> Result<Vec<Adapter<'_>>, Error> {
        let instance = &self.raw;
        // SAFETY: the instance is alive.
        let handles = unsafe { instance.enumerate_physical_devices() }.unwrap_or_default();
        let mut adapters = Vec::new();
        for handle in handles {
            // SAFETY: the handle is this instance's.
            let (properties, extensions) = unsafe {
                (
                    instance.get_physical_device_properties(handle),
                    instance.enumerate_device_extension_properties(handle),
                )
            };
            let extensions = extensions.map_err(failed("vkEnumerateDeviceExtensionProperties"))?;
            if properties.api_version >= vk::API_VERSION_1_1 {
                adapters.push(Adapter { instance, handle, properties, extensions });
            }
        }
        Ok(adapters)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the only object made from the instance is the `Device` that owns it, which
        // destroys itself before its fields are dropped.
        unsafe { self.raw.destroy_instance(None) };
    }
}

/// Finds a device by number or by part of its name, or else takes the first of the best kind.
fn choose<'a>(adapters: &'a [Adapter<'a>], wanted: Option<&str>) -> Result<&'a Adapter<'a>, Error> {
    let best = adapters.iter().min_by_key(|adapter| {
        Reverse(match adapter.properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => 3,
            vk::PhysicalDeviceType::INTEGRATED_GPU => 2,
            vk::PhysicalDeviceType::CPU => 0,
            _ => 1,
        })
    });
    let best = best.ok_or(Error::NoDevice)?;
    let Some(wanted) = wanted else { return Ok(best) };
    let named = |adapter: &&Adapter| adapter.name().to_lowercase().contains(&wanted.to_lowercase());
    let found = match wanted.parse::<usize>() {
        Ok(number) => adapters.get(number),
        Err(_) => adapters.iter().find(named),
    };
    found.ok_or_else(|| {
        let listed = adapters.iter().enumerate();
        let listed = listed.map(|(number, adapter)| format!("{number} {:?}", adapter.name()));
        Error::NoMatch {
            wanted: wanted.to_owned(),
            available: listed.collect::<Vec<_>>().join(", "),
        }
    })
}

/// Creates the logical device, with the optional shader features that it has. The flag says
/// whether buffers have addresses.
fn create(
    adapter: &Adapter,
    family: u32,
    float_controls2: FloatControls2,
) -> Result<(ash::Device, Features, bool), Error> {
    // The extension's one feature is mandatory.
    let has_controls2 = adapter.has(khr::shader_float_controls2::NAME);
    let mut extensions: Vec<_> = EXTENSIONS.into_iter().filter(|name| adapter.has(name)).collect();
    let mut storage16 = vk::PhysicalDevice16BitStorageFeatures::default();
    let mut float16 = vk::PhysicalDeviceShaderFloat16Int8Features::default();
    let mut subgroups = vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures::default();
    let mut controls2 = vk::PhysicalDeviceShaderFloatControls2FeaturesKHR::default();
    let mut atomics = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default();
    let mut maintenance4 = vk::PhysicalDeviceMaintenance4Features::default();
    let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(&mut storage16);
    if adapter.has_promoted(khr::shader_float16_int8::NAME) {
        chain = chain.push_next(&mut float16);
    }
    if adapter.has_promoted(khr::shader_subgroup_extended_types::NAME) {
        chain = chain.push_next(&mut subgroups);
    }
    if has_controls2 && float_controls2 == FloatControls2::Enabled {
        extensions.push(khr::shader_float_controls2::NAME);
        chain = chain.push_next(&mut controls2);
    }
    if adapter.has(ext::shader_atomic_float::NAME) {
        chain = chain.push_next(&mut atomics);
    }
    let mut addresses = vk::PhysicalDeviceBufferDeviceAddressFeatures::default();
    let mut long_atomics = vk::PhysicalDeviceShaderAtomicInt64Features::default();
    if adapter.properties.api_version >= vk::API_VERSION_1_2 {
        chain = chain.push_next(&mut addresses).push_next(&mut long_atomics);
    }
    // SPIR-V 1.6 compute shaders use `LocalSizeId`.
    if adapter.properties.api_version >= vk::API_VERSION_1_3 {
        chain = chain.push_next(&mut maintenance4);
    }
    // SAFETY: the device is this instance's, and it knows each structure in the chain.
    unsafe { adapter.instance.get_physical_device_features2(adapter.handle, &mut chain) };
    chain.features.robust_buffer_access = vk::FALSE;
    let core = chain.features;

    let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
    let create = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .push_next(&mut chain);
    // SAFETY: only features and extensions that the device has just reported are asked for.
    let device = unsafe { adapter.instance.create_device(adapter.handle, &create, None) };
    let features = Features {
        float16: float16.shader_float16 != 0,
        float64: core.shader_float64 != 0,
        int16: core.shader_int16 != 0,
        int64: core.shader_int64 != 0,
        storage16: storage16.storage_buffer16_bit_access != 0,
        float_controls2: has_controls2,
    };
    Ok((device.map_err(failed("vkCreateDevice"))?, features, addresses.buffer_device_address != 0))
}

impl Device {
    /// Opens the device with the number `wanted`, or with `wanted` in its name.
    ///
    /// With `None`, a discrete GPU comes before an integrated one, and that before a CPU. Each of
    /// its [`Features`] is enabled, except `float_controls2`.
    pub fn open(wanted: Option<&str>) -> Result<Self, Error> {
        // SAFETY: this runs the initialisers of the system's Vulkan loader, which we trust.
        let entry = unsafe { ash::Entry::load() };
        let entry = entry.map_err(|error| Error::NoLoader(error.to_string()))?;
        Self::from_entry(entry, wanted, FloatControls2::Disabled)
    }

    /// As [`open`](Self::open), through a loader or a driver that is loaded already.
    pub fn from_entry(
        entry: ash::Entry,
        wanted: Option<&str>,
        float_controls2: FloatControls2,
    ) -> Result<Self, Error> {
        let instance = Instance::new(entry)?;
        let adapters = instance.adapters()?;
        let adapter = choose(&adapters, wanted)?;
        // SAFETY: the handle is this instance's.
        let (families, memory) = unsafe {
            (
                instance.raw.get_physical_device_queue_family_properties(adapter.handle),
                instance.raw.get_physical_device_memory_properties(adapter.handle),
            )
        };
        let offering =
            |flags| families.iter().position(|family| family.queue_flags.contains(flags));
        let drawing = offering(vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS);
        let family = drawing.or_else(|| offering(vk::QueueFlags::COMPUTE));
        let family = family.ok_or(Error::Lacks("a compute queue"))? as u32;
        let (raw, features, has_addresses) = create(adapter, family, float_controls2)?;
        // SAFETY: the device was created with one queue of this family.
        let queue = Mutex::new(unsafe { raw.get_device_queue(family, 0) });
        Ok(Self {
            raw,
            queue,
            family,
            draws: drawing.is_some(),
            subgroup_arithmetic: adapter.subgroup_arithmetic(),
            has_addresses,
            memory,
            info: adapter.info(features),
            _instance: instance,
        })
    }

    /// What the device reports.
    pub fn info(&self) -> &Info {
        &self.info
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: every object made from the device borrows it, so all are gone, and every
        // submission was waited for.
        unsafe { self.raw.destroy_device(None) };
    }
}
