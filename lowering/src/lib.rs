//! A SPIR-V pass that gives shaders exact binary32 arithmetic on GPUs that flush subnormals.
//!
//! Words go in, and words and a [`Report`] come out. There is no I/O.
//!
//! ```no_run
//! use subnormal_lowering::{Options, lower, words_from_bytes};
//!
//! let words = words_from_bytes(&std::fs::read("shader.spv")?)?;
//! let lowered = lower(&words, &Options::default())?;
//! println!("{}", lowered.report);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each f32 instruction is expanded into scalar operations, and each of those into a
//! template: a routine of the `subnormal` crate, which `subnormal-codegen` records as a graph.

#![forbid(unsafe_code)]

mod binary;
mod builder;
mod error;
mod expand;
mod ir;
mod ledger;
mod must_flush;
mod options;
mod passes;
mod plan;
pub mod profile;
mod report;
mod target;
#[cfg(feature = "wgsl")]
pub mod wgsl;

pub use binary::words_from_bytes;
pub use error::Error;
#[doc(hidden)]
pub use expand::COMPARISONS;
pub use must_flush::{Flushes, MustFlush};
pub use options::{Accuracy, Denorm, Inline, Options, Round, Strategy, split_constant_ids};
pub use report::{EntryPoint, Floats, Report, SourceLine, Tally, Treatment};
pub use target::{FloatControls, Independence, Modes, Target};

use ir::{Arena, Preamble};
use plan::Request;

/// The largest id bound that is read or written: the one that every consumer must accept.
pub const MAX_ID_BOUND: u32 = 4_194_303;

/// The size of the largest module that is read or written.
pub const MAX_MODULE_BYTES: usize = 256 << 20;

fn check_bound(bound: u32) -> Result<(), Error> {
    if bound > MAX_ID_BOUND { Err(Error::TooManyIds(bound)) } else { Ok(()) }
}

fn check_size(words: usize) -> Result<(), Error> {
    if words * size_of::<u32>() > MAX_MODULE_BYTES { Err(Error::TooLarge) } else { Ok(()) }
}

/// A lowered module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lowered {
    /// The module, in the byte order that it came in.
    pub words: Vec<u32>,
    /// What was done to it.
    pub report: Report,
}

/// Rewrites a module's f32 arithmetic so that it obeys its float modes on any device.
///
/// The module may be in either byte order. One with nothing to lower comes back word for word, and
/// the same input always gives the same output. Time and memory are linear in the module's size.
///
/// # Errors
/// If the module is damaged or too large, or has an f32 operation that cannot be lowered and
/// [`Options::allow_native`] is not set. With [`Options::require_exact`], also if any operation is
/// less than exact.
pub fn lower(words: &[u32], options: &Options) -> Result<Lowered, Error> {
    let (native, arena) = (binary::in_native_order(words)?, Arena::new());
    let mut module = binary::read_module(&native, &arena)?;
    let job = passes::run(&mut module, options)?;
    let changed = job.changed_code || job.changed_modes;
    let mut output = if changed { binary::write_module(&module)? } else { native.to_vec() };
    if output[0] != words[0] {
        output.iter_mut().for_each(|word| *word = word.swap_bytes());
    }
    let summaries = job.decisions.into_iter().map(|decision| decision.summary);
    let report = Report {
        format_version: Report::FORMAT_VERSION,
        changed,
        bytes_before: size_of_val(words),
        bytes_after: size_of_val(output.as_slice()),
        guards: job.guards,
        entry_points: summaries.take(module.preamble.entry_points.len()).collect(),
        operations: job.ledger.tallies(&module),
    };
    if options.require_exact {
        report.check_exact()?;
    }
    Ok(Lowered { words: output, report })
}

/// Whether [`lower`] may have anything to do under these options. It reads only the module's
/// preamble, so a driver can afford to ask for every shader.
///
/// # Errors
/// If the header or the preamble is damaged.
pub fn needs_lowering(words: &[u32], options: &Options) -> Result<bool, Error> {
    let native = binary::in_native_order(words)?;
    let preamble = Preamble::read(&native)?;
    if options.require_exact || plan::has_leftovers(&preamble, options) {
        return Ok(true);
    }
    let needs = |function| Request { preamble: &preamble, options, function }.may_change();
    Ok(if preamble.entry_points.is_empty() {
        needs(0)
    } else {
        preamble.entry_points.iter().any(|entry| needs(entry.words[2]))
    })
}
