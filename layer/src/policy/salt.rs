//! The fingerprint that keeps stored code apart for each way of lowering.
//!
//! A driver files compiled code under the SPIR-V that it was given, which is the lowered SPIR-V.
//! But programs file caches, identifiers and binaries under their own SPIR-V, so what was stored
//! in one run could bring back unlowered code in another.

use std::hash::{DefaultHasher, Hash, Hasher};

use ash::vk;
use subnormal_lowering::Options;

/// A fingerprint of how shaders are lowered. The default is empty, and changes nothing.
///
/// It is XORed into UUIDs, identifiers and keys on their way up, and again on their way down. So
/// the driver gets back its own bytes only if they were stored under the same fingerprint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Salt(Option<[u8; vk::UUID_SIZE]>);

impl Salt {
    /// The fingerprint of this version of the pass under `options`.
    pub fn of(options: &Options) -> Self {
        let half = |index: u8| digest((index, env!("CARGO_PKG_VERSION"), options));
        Self(Some(bytemuck::cast([half(0), half(1)])))
    }

    /// The fingerprint's bytes.
    pub fn bytes(&self) -> &[u8] {
        self.0.as_ref().map_or(&[], |bytes| bytes)
    }

    /// Puts the salt into the start of `bytes`, or takes it out.
    pub fn toggle(&self, bytes: &mut [u8]) {
        bytes.iter_mut().zip(self.bytes()).for_each(|(byte, salt)| *byte ^= salt);
    }
}

/// A hash that is the same in every run of one build.
pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
