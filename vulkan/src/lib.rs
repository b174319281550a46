//! Runs shaders on a real Vulkan device. The loader is opened at run time.
//!
//! A shader sees storage buffers of 32-bit words at set 0, bindings 0, 1, 2 and so on.
//!
//! ```no_run
//! # use subnormal_vulkan::{Device, Error};
//! # fn demo(module: &[u32]) -> Result<(), Error> {
//! let device = Device::open(None)?;
//! let mut job = device.prepare(module, &[&[1, 2, 3, 4], &[0; 4]])?;
//! job.dispatch(1)?;
//! let results = job.read(1);
//! # Ok(()) }
//! ```
//!
//! As everywhere in Vulkan, a module must be valid and must stay inside its buffers. Bounds checks
//! are left off, because they would distort benchmarks.

mod compute;
mod device;
mod fragment;
mod info;
mod resources;

pub use compute::Job;
pub use device::Device;
pub use device::FloatControls2;
pub use fragment::Canvas;
pub use subnormal_lowering::profile::{Features, Info};

use ash::vk;

/// Why a shader could not be run. Each message is one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The Vulkan loader, or a driver's library, did not load.
    #[error(
        "cannot load Vulkan ({0}): install the loader and a driver \
         (on Debian: apt install libvulkan1 mesa-vulkan-drivers)"
    )]
    NoLoader(String),
    /// No driver offers a usable device.
    #[error(
        "no Vulkan 1.1 device found: install your GPU's driver, or lavapipe, which needs no GPU \
         (on Debian: apt install mesa-vulkan-drivers)"
    )]
    NoDevice,
    /// No device has the name or number asked for.
    #[error("no Vulkan device matches {wanted:?}; there are: {available}")]
    NoMatch {
        /// What was asked for.
        wanted: String,
        /// The devices that there are.
        available: String,
    },
    /// The device lacks something that the work needs.
    #[error("the Vulkan device lacks {0}")]
    Lacks(&'static str),
    /// A Vulkan command failed.
    #[error("{command} failed: {result:?}")]
    Call {
        /// The command.
        command: &'static str,
        /// What it returned.
        result: vk::Result,
    },
}

/// Names the Vulkan command behind a failure.
fn failed(command: &'static str) -> impl Fn(vk::Result) -> Error {
    move |result| Error::Call { command, result }
}

/// An entry point of a module. A bare module converts into its entry point `main`.
#[derive(Clone, Copy, Debug)]
pub struct Shader<'a> {
    /// The module.
    pub words: &'a [u32],
    /// The entry point's name.
    pub entry: &'a std::ffi::CStr,
    /// The `SpecId` and value of each 32-bit specialization constant to set.
    pub constants: &'a [(u32, u32)],
}

impl<'a, Words: AsRef<[u32]> + ?Sized> From<&'a Words> for Shader<'a> {
    fn from(words: &'a Words) -> Self {
        Self { words: words.as_ref(), entry: c"main", constants: &[] }
    }
}
