//! The Vulkan drivers that need no GPU.
//!
//! The loader takes its drivers from the environment, which a test cannot safely change. So each
//! driver's library is opened directly, and one process can hold them all.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs, thread};

use ash::vk;
use subnormal_conformance::device::probe::{self, Profile};
use subnormal_lowering::Target;
use subnormal_vulkan::{Device, FloatControls2};

use crate::{conda_prefix, not_covered};

/// A driver, and the way that it is started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// conda-forge's lavapipe. It flushes, fuses `Fma` and skips untaken branches.
    CondaLavapipe,
    /// The system's lavapipe, with threads that inherit flushing. Debian 12's does not fuse `Fma`.
    FlushingSystemLavapipe,
    /// Chromium's SwiftShader. It flushes, does not fuse `Fma`, and reports no rounding mode.
    SwiftShader,
    /// The system's lavapipe as it is. Debian 12's keeps subnormals.
    SystemLavapipe,
}

/// An open device, and the driver that it came from.
pub struct TestDevice {
    /// The driver, for naming the device in a failure.
    pub driver: Driver,
    device: Device,
    profile: OnceLock<Profile>,
}

impl TestDevice {
    /// What `subnormal probe` finds, measured once.
    pub fn profile(&self) -> &Profile {
        self.profile.get_or_init(|| probe::measure(self).expect("a working test device"))
    }

    /// The target under which every strategy can be forced on this device.
    ///
    /// That is the probed one where the probe allows it. Otherwise it is none, which vouches for
    /// the device: SwiftShader rounds to nearest without reporting it, except in `OpConvertUToF`,
    /// and Debian 12's lavapipe is right unless it can see that an operand is the constant +0.
    pub fn target(&self) -> Option<Target> {
        Some(self.profile().target)
            .filter(|target| target.round_nearest && target.signed_zero_inf_nan)
    }
}

impl Deref for TestDevice {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.device
    }
}

impl Driver {
    /// The driver's manifest, if it is installed. Give it to a child process as `VK_ICD_FILENAMES`.
    ///
    /// A child cannot be made to flush, so [`Driver::FlushingSystemLavapipe`] is plain there.
    pub fn manifest(self) -> Option<PathBuf> {
        let lavapipe = |prefix: &Path| {
            let names = [format!("lvp_icd.{}.json", env::consts::ARCH), "lvp_icd.json".to_owned()];
            names
                .map(|name| prefix.join("share/vulkan/icd.d").join(name))
                .into_iter()
                .find(|path| path.exists())
        };
        match self {
            Self::CondaLavapipe => lavapipe(&conda_prefix()),
            Self::FlushingSystemLavapipe | Self::SystemLavapipe => lavapipe(Path::new("/usr")),
            Self::SwiftShader => Some("/usr/lib/chromium/vk_swiftshader_icd.json".into())
                .filter(|path: &PathBuf| path.exists()),
        }
    }

    /// The driver's device, opened once for the process, or `None` if it is not installed.
    pub fn device(self) -> Option<&'static TestDevice> {
        static DEVICES: [OnceLock<Option<TestDevice>>; 4] = [const { OnceLock::new() }; 4];
        // The first C++ runtime to be loaded serves all, and only conda-forge's is new enough for all.
        static NEWEST_RUNTIME: OnceLock<Option<ash::Entry>> = OnceLock::new();
        NEWEST_RUNTIME.get_or_init(|| Self::CondaLavapipe.load());
        DEVICES[self as usize].get_or_init(|| self.open()).as_ref()
    }

    /// Loads the driver's library, for good.
    fn load(self) -> Option<ash::Entry> {
        let manifest = self.manifest()?;
        let text = fs::read(&manifest).expect("a readable driver manifest");
        let json: serde_json::Value =
            serde_json::from_slice(&text).expect("a driver manifest in JSON");
        let name = json["ICD"]["library_path"].as_str().expect("a library in the driver manifest");
        // A bare name is for the dynamic linker to find. A path is relative to the manifest.
        let path = if name.contains('/') { manifest.parent()?.join(name) } else { name.into() };
        // SAFETY: the library is a Vulkan driver, whose two entry points have these types. It is
        // never unloaded.
        unsafe {
            let library =
                libloading::Library::new(&path).unwrap_or_else(|error| panic!("{self:?}: {error}"));
            let library = Box::leak(Box::new(library));
            let negotiate = library.get::<unsafe extern "system" fn(&mut u32) -> vk::Result>(
                b"vk_icdNegotiateLoaderICDInterfaceVersion",
            );
            // From version 5 of this interface on, a driver accepts any Vulkan version.
            negotiate.expect("a Vulkan driver")(&mut 5).result().expect("a recent Vulkan driver");
            let get_instance_proc_addr =
                *library.get(b"vk_icdGetInstanceProcAddr").expect("a Vulkan driver");
            Some(ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }))
        }
    }

    fn open(self) -> Option<TestDevice> {
        let entry = self.load()?;
        // A thread of its own, so that no other code runs in its floating-point mode.
        let opening = thread::spawn(move || {
            if self == Self::FlushingSystemLavapipe {
                flush_this_thread();
            }
            Device::from_entry(entry, None, FloatControls2::Enabled)
        });
        let device = opening.join().expect("opening a device does not panic");
        Some(TestDevice {
            driver: self,
            profile: OnceLock::new(),
            device: device.unwrap_or_else(|error| panic!("{self:?}: {error}")),
        })
    }
}

/// Makes this thread, and the threads that it starts, flush subnormal operands and results.
fn flush_this_thread() {
    #[cfg(target_arch = "x86_64")]
    {
        const ALL_MASKED_FTZ_DAZ: u32 = 0x1F80 | 1 << 15 | 1 << 6;
        // SAFETY: no Rust code does floating-point arithmetic on this thread afterwards.
        unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &ALL_MASKED_FTZ_DAZ) };
    }
    #[cfg(target_arch = "aarch64")]
    {
        const FZ: u64 = 1 << 24;
        // SAFETY: no Rust code does floating-point arithmetic on this thread afterwards.
        unsafe { std::arch::asm!("msr fpcr, {}", in(reg) FZ) };
    }
}

/// Every installed device that flushes subnormals, the one with a fused `Fma` first.
///
/// # Panics
/// If there is none.
pub fn flushing_devices() -> &'static [&'static TestDevice] {
    static DEVICES: OnceLock<Vec<&TestDevice>> = OnceLock::new();
    DEVICES.get_or_init(|| {
        let drivers = [
            (Driver::CondaLavapipe, "a device with a fused fma: install micromamba, then run scripts/test"),
            (Driver::FlushingSystemLavapipe, "a device with an unfused fma: install mesa-vulkan-drivers"),
            (Driver::SwiftShader, "SwiftShader: install chromium-common"),
        ];
        let installed = drivers.into_iter().filter_map(|(driver, missing)| {
            driver.device().or_else(|| {
                not_covered(missing);
                None
            })
        });
        let devices: Vec<_> = installed.collect();
        assert!(
            !devices.is_empty(),
            "no Vulkan device that flushes: install mesa-vulkan-drivers and chromium-common, or run scripts/test"
        );
        devices
    })
}
