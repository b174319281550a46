//! Why a module was not lowered.

use crate::{MAX_ID_BOUND, MAX_MODULE_BYTES, SourceLine, Tally};

/// Why a module was not lowered. Each message is one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is not a SPIR-V binary.
    #[error("not a SPIR-V module: {0}")]
    NotSpirv(&'static str),
    /// The module is damaged or breaks a rule of SPIR-V.
    #[error("invalid SPIR-V at word {offset}: {cause}")]
    Invalid {
        /// Where, in words from the start of the module.
        offset: usize,
        /// What is wrong there.
        cause: String,
    },
    /// The module, before or after lowering, is larger than [`MAX_MODULE_BYTES`].
    #[error("the module is larger than the limit of {MAX_MODULE_BYTES} bytes")]
    TooLarge,
    /// The module, before or after lowering, needs more ids than [`MAX_ID_BOUND`].
    #[error("the module needs an id bound of {0} or more, and the limit is {MAX_ID_BOUND}")]
    TooManyIds(u32),
    /// An f32 operation cannot be given the modes asked for.
    #[error("cannot lower {name} at word {offset}{}: {reason}",
        line.as_ref().map(|line| format!(" ({line})")).unwrap_or_default())]
    Unsupported {
        /// The instruction's name.
        name: String,
        /// Where, in words from the start of the module.
        offset: usize,
        /// Its source line, if the module has one.
        line: Option<SourceLine>,
        /// Why not.
        reason: &'static str,
    },
    /// A WGSL source is invalid, or has something that cannot be lowered.
    #[error("{line}:{column}: {cause}")]
    Source {
        /// The file and the line.
        line: SourceLine,
        /// The place in the line, in characters from 1.
        column: u32,
        /// What is wrong there.
        cause: String,
    },
    /// The output cannot be WGSL.
    #[error("cannot write WGSL: {0}")]
    Wgsl(String),
    /// Exact results were required, and these operations may differ between devices.
    #[error("the results may differ between devices: {}", crate::report::causes(.0).join("; "))]
    Inexact(Vec<Tally>),
    /// The strategy that was forced would be wrong on the target.
    #[error("the scaled and guarded strategies need {0}")]
    Strategy(&'static str),
}
