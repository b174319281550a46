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
//! [template](templates): a routine of the `subnormal` crate, recorded as a [graph].

#![forbid(unsafe_code)]

mod clone;
mod convergence;
mod error;
mod expand;
mod flush;
pub mod graph;
mod modes;
mod module;
mod must_flush;
mod options;
mod plan;
pub mod profile;
mod report;
mod rewrite;
mod specialized;
mod target;
pub mod templates;
mod unroll;

pub use error::Error;
pub use module::words_from_bytes;
pub use must_flush::{Flushes, MustFlush};
pub use options::{Accuracy, Denorm, Inline, Options, Round, Strategy};
pub use report::{EntryPoint, Report, SourceLine, Tally, Treatment};
pub use target::{FloatControls, Independence, Target};

use convergence::Convergence;
use modes::Request;
use module::{Function, Module, Preamble};
use specialized::Derived;
use templates::Path;

/// The largest id bound that is read or written: the one that every consumer must accept.
pub const MAX_ID_BOUND: u32 = 4_194_303;

/// The size of the largest module that is read or written.
pub const MAX_MODULE_BYTES: usize = 256 << 20;

fn check_bound(bound: u32) -> Result<(), Error> {
    if bound > MAX_ID_BOUND { Err(Error::TooManyIds(bound)) } else { Ok(()) }
}

fn check_size(words: &[u32]) -> Result<(), Error> {
    if size_of_val(words) > MAX_MODULE_BYTES { Err(Error::TooLarge) } else { Ok(()) }
}

/// A lowered module.
#[derive(Clone, Debug)]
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
/// [`Options::allow_native`] is not set.
pub fn lower(words: &[u32], options: &Options) -> Result<Lowered, Error> {
    let native = module::in_native_order(words)?;
    let module = Module::read(&native)?;
    let convergence = Convergence::of(&module);
    let decide = |function, name| {
        let request = Request { preamble: &module.preamble, options, function };
        request.decide(name, convergence.branching(function))
    };
    let entries = module.preamble.entry_points.iter();
    let decisions = entries
        .map(|entry| decide(entry.words[2], entry.string(3)))
        .collect::<Result<Vec<_>, _>>()?;
    let assignment = clone::assign(&module, &decisions)?;
    // Code that no entry point reaches is a library's, or is dead.
    let unreached = match decisions.first() {
        Some(first) => first.plan,
        None => decide(0, String::new())?.plan,
    };
    let plan_of = |function| assignment.plans.get(&function).copied().unwrap_or(unreached);
    let any_plan = decisions.iter().find_map(|decision| decision.plan).or(unreached);
    // Only native arithmetic is short enough for a guard in every turn of a loop to show.
    let unrolls = |function: &Function| {
        options.inline != Inline::Never
            && plan_of(function.id).is_some_and(|plan| plan.fast_path == Some(Path::Native))
    };
    let unroll_and_rewrite = |module: &Module| {
        let rewrite = |unrolled: &Module| {
            rewrite::rewrite(unrolled, options, &decisions, module.bound(), plan_of)
        };
        match unroll::unroll(module, unrolls)? {
            Some(unrolled) => rewrite(&Module::read(&unrolled)?),
            None => rewrite(module),
        }
    };
    let rewrite = |module: &Module| {
        let derived = Derived::find(module)?;
        match any_plan.map_or(Ok(None), |_| derived.moved_into_functions())? {
            Some(moved) => unroll_and_rewrite(&Module::read(&moved)?),
            None => unroll_and_rewrite(module),
        }
    };
    let rewritten = match &assignment.words {
        Some(copied) => rewrite(&Module::read(copied)?),
        None => rewrite(&module),
    };
    // An error's offset should be one in the caller's module, where the same fault is found.
    let rewritten = rewritten.map_err(|error| match error {
        Error::Invalid { .. } | Error::Unsupported { .. } => {
            let plan_of = |function| plan_of(function).or(assignment.words.as_ref().and(any_plan));
            rewrite::rewrite(&module, options, &decisions, module.bound(), plan_of)
                .err()
                .unwrap_or(error)
        }
        _ => error,
    })?;

    let changed = rewritten.words.is_some();
    let mut output = rewritten.words.unwrap_or_else(|| native.to_vec());
    if output[0] != words[0] {
        output.iter_mut().for_each(|word| *word = word.swap_bytes());
    }
    let report = Report {
        format_version: Report::FORMAT_VERSION,
        changed,
        bytes_before: size_of_val(words),
        bytes_after: size_of_val(output.as_slice()),
        guards: rewritten.guards,
        entry_points: decisions.into_iter().map(|decision| decision.summary).collect(),
        operations: rewritten.operations,
    };
    Ok(Lowered { words: output, report })
}

/// Whether [`lower`] may have anything to do under these options. It reads only the module's
/// preamble, so a driver can afford to ask for every shader.
///
/// # Errors
/// If the header or the preamble is damaged.
pub fn needs_lowering(words: &[u32], options: &Options) -> Result<bool, Error> {
    let native = module::in_native_order(words)?;
    let preamble = Preamble::read(&native)?;
    if modes::has_leftovers(&preamble, options) {
        return Ok(true);
    }
    let needs = |function| Request { preamble: &preamble, options, function }.may_change();
    Ok(if preamble.entry_points.is_empty() {
        needs(0)
    } else {
        preamble.entry_points.iter().any(|entry| needs(entry.words[2]))
    })
}
