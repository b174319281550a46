//! A SPIR-V pass that gives shaders exact binary32 arithmetic.

mod error;
pub mod graph;
mod options;
mod report;
mod target;
pub mod templates;

pub use error::Error;
pub use options::{Accuracy, Denorm, Inline, Options, Round, Strategy};
pub use report::{EntryPoint, Report, SourceLine, Tally, Treatment};
pub use target::{FloatControls, Independence, Target};

/// The largest id bound that is read or written: the one that every consumer must accept.
pub const MAX_ID_BOUND: u32 = 4_194_303;

/// The size of the largest module that is read.
pub const MAX_MODULE_BYTES: usize = 256 << 20;

/// A lowered module.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// The module, in the byte order that it came in.
    pub words: Vec<u32>,
    /// What was done to it.
    pub report: Report,
}

/// Rewrites a module's f32 arithmetic so that it obeys its float modes on any device.
pub fn lower(_words: &[u32], _options: &Options) -> Result<Lowered, Error> {
    Err(Error::NotSpirv("no reader"))
}

/// Whether [`lower`] has anything to do under these options. It reads only the module's preamble.
pub fn needs_lowering(_words: &[u32], _options: &Options) -> Result<bool, Error> {
    Err(Error::NotSpirv("no reader"))
}

/// Reads a file's bytes as words. Source or assembly text is told how to be compiled.
pub fn words_from_bytes(_bytes: &[u8]) -> Result<Vec<u32>, Error> {
    Err(Error::NotSpirv("no reader"))
}
