//! WGSL in and out, through [naga](https://crates.io/crates/naga). It needs the feature `wgsl`.
//!
//! ```
//! use subnormal_lowering::{Options, wgsl};
//!
//! let source = "
//!     @group(0) @binding(0) var<storage, read_write> levels: array<f32>;
//!     @compute @workgroup_size(64)
//!     fn decay(@builtin(global_invocation_id) id: vec3u) { levels[id.x] *= 0.999; }";
//! let lowered = wgsl::lower(source, "decay.wgsl", &Options::default())?;
//! assert!(lowered.source.contains("fn decay("));
//! # Ok::<(), subnormal_lowering::Error>(())
//! ```
//!
//! A whole shader does not survive the trip to SPIR-V and back: it loses its overrides, the layout
//! attributes of its structs, and the uniformity that a browser must be able to prove. So [`lower`]
//! sends only the arithmetic:
//!
//! 1. Each float operation in naga's form of the shader becomes a call to a *helper*, which is a
//!    function of that one operation. (`outline`)
//! 2. The helpers go through the SPIR-V pass as a module of their own, and come back as WGSL. (`helpers`)
//! 3. In the user's text, the functions that changed and all that mentions `f64` give way to what
//!    naga prints for them. The rest stays as it was written. (`splice`)

mod calls;
mod constants;
mod doubles;
mod helpers;
mod outline;
mod overrides;
mod print;
mod source;
mod splice;
mod text;
mod translate;

use crate::{Error, Options, Report, Strategy};
use print::Names;
use source::Source;

/// The size of the longest WGSL source that is read.
pub const MAX_SOURCE_BYTES: usize = 4 << 20;

/// A lowered shader in WGSL.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lowered {
    /// The shader.
    pub source: String,
    /// What was done to it. Its sizes are those of the input and of `source`.
    pub report: Report,
}

/// Rewrites a WGSL shader so that its float arithmetic is exact in any browser.
///
/// Entry points, bindings, `override`s and buffer layouts stay as they are. A shader may use `f64`
/// under `enable wgpu_f64;`, and the output has none. `name` is the file's, for errors and the report.
///
/// # Errors
/// [`Error::Source`] with a place in the source, if that is invalid or has something that cannot be
/// lowered. [`Error::Wgsl`] if the options have a target, or a strategy that relies on one.
pub fn lower(source: &str, name: &str, options: &Options) -> Result<Lowered, Error> {
    check_options(options)?;
    let source = Source::new(source, name)?;
    let (mut module, info) = source.parse()?;
    let mut names = Names::unlike(source.text);
    let mut helpers = outline::run(&mut module, &info, &source, &mut names)?;
    let computed = constants::run(&mut module, &info, &source, &mut helpers)?;
    // WGSL declares no mode, so `declared_only` leaves all of it alone unless a mode is forced.
    let is_wanted = !options.declared_only || options.denorm.is_some() || options.round.is_some();
    let for_helpers =
        Options { declared_only: !is_wanted, require_exact: false, ..options.clone() };
    let (library, mut report) = helpers.lower(&source, &mut names, &for_helpers)?;
    let entry_point = report.entry_points.pop();
    let named = |entry: &naga::EntryPoint| {
        Some(crate::EntryPoint { name: entry.name.clone(), ..entry_point.clone()? })
    };
    report.entry_points = module.entry_points.iter().filter_map(named).collect();

    let output = match is_wanted {
        true => splice::run(module, &source, &mut names, &library, &computed)?,
        false => source.text.to_owned(),
    };
    report.changed = output != source.text;
    (report.bytes_before, report.bytes_after) = (source.text.len(), output.len());
    if options.require_exact {
        report.check_exact()?;
    }
    Ok(Lowered { source: output, report })
}

/// Compiles a WGSL shader to SPIR-V 1.3 and lowers that. Its coordinates are not flipped.
///
/// Each `override` becomes a specialization constant, whose id is its `@id`. Those without one are
/// numbered in order, from the first id above all others.
///
/// # Errors
/// As [`lower`] and [`crate::lower`]. An `override` that is used outside functions, as in a size or in
/// another's default, is refused.
pub fn lower_to_spirv(
    source: &str,
    name: &str,
    options: &Options,
) -> Result<crate::Lowered, Error> {
    let source = Source::new(source, name)?;
    let words = overrides::compile(&source)?;
    let mut lowered = crate::lower(&words, options).map_err(|error| match error {
        Error::Unsupported { name, line: Some(line), reason, .. } => {
            source.error_on_line(line.line, format_args!("cannot lower {name}: {reason}"))
        }
        other => other,
    })?;
    (lowered.report.changed, lowered.report.bytes_before) = (true, source.text.len());
    Ok(lowered)
}

/// Lowers a SPIR-V module and translates it to WGSL. Its coordinates are not flipped.
///
/// # Errors
/// As [`crate::lower`], and [`Error::Wgsl`] if WGSL cannot express the module.
pub fn lower_from_spirv(words: &[u32], options: &Options) -> Result<Lowered, Error> {
    check_options(options)?;
    let crate::Lowered { words, mut report } = crate::lower(words, options)?;
    let source = translate::shader_from_spirv(&crate::binary::in_native_order(&words)?)?;
    (report.changed, report.bytes_after) = (true, source.len());
    Ok(Lowered { source, report })
}

fn check_options(options: &Options) -> Result<(), Error> {
    if options.target.is_some()
        || options.strategy.is_some_and(|forced| forced != Strategy::Integer)
    {
        let cause = "it cannot declare the float modes that a target and its strategies rely on";
        return Err(Error::Wgsl(cause.into()));
    }
    Ok(())
}
