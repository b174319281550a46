//! `subnormal lower`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use clap::builder::TypedValueParser;
use serde::de::DeserializeOwned;
use subnormal_conformance::device::probe::Profile;
use subnormal_lowering::{
    Accuracy, Denorm, Error, Inline, Lowered, MAX_MODULE_BYTES, Options, Report, Round, Strategy,
    Target, lower, wgsl, words_from_bytes,
};

use crate::files;
use crate::probe::DeviceChoice;
use crate::spelling::named;

const MAX_PROFILE_BYTES: usize = 1 << 20;

/// Parses one of `names`, which are an enum's names in JSON.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    named(names.iter().map(|&name| (name, name)))
        .try_map(|name| serde_json::from_value(name.into()))
}

#[derive(clap::Args)]
pub struct Args {
    /// The SPIR-V module or WGSL source to read; - is standard input
    #[arg(value_name = "IN.spv|IN.wgsl")]
    input: PathBuf,
    /// Where to write the lowered shader; - is standard output
    ///
    /// A name that ends in .spv or .wgsl chooses the language. Any other keeps the input's.
    #[arg(short, long, value_name = "OUT.spv|OUT.wgsl")]
    output: PathBuf,
    /// What happens to subnormals [default: what each entry point declares, else preserve]
    #[arg(long, value_parser = one_of::<Denorm>(Denorm::NAMES))]
    denorm: Option<Denorm>,
    /// How arithmetic rounds [default: what each entry point declares, else nearest]
    #[arg(long, value_parser = one_of::<Round>(Round::NAMES))]
    round: Option<Round>,
    /// Leave alone the entry points that declare no mode which needs lowering
    #[arg(long)]
    declared_only: bool,
    /// What the device can do: a file from `subnormal probe --json`, or auto to probe it now
    #[arg(long, value_name = "PROFILE.json|auto")]
    target: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceChoice,
    /// The kind of code to emit [default: the fastest that is right on the target]
    ///
    /// With no --target, scaled and guarded take your word that the device rounds arithmetic and
    /// conversions to nearest even, keeps signed zeros, infinities and NaNs, and obeys NoContraction.
    #[arg(long, value_parser = one_of::<Strategy>(Strategy::NAMES))]
    strategy: Option<Strategy>,
    /// The same bits on every device, or only what Vulkan demands, which is faster
    #[arg(long, default_value = "exact", value_parser = one_of::<Accuracy>(Accuracy::NAMES))]
    accuracy: Accuracy,
    /// Whether routines are inlined or called
    #[arg(long, default_value = "auto", value_parser = one_of::<Inline>(Inline::NAMES))]
    inline: Inline,
    /// How PackHalf2x16 rounds [default: nearest, or the device's way at vulkan accuracy]
    #[arg(long, value_parser = one_of::<Round>(Round::NAMES))]
    pack_half: Option<Round>,
    /// Keep the f32 operations that cannot be lowered, instead of refusing the module
    #[arg(long)]
    allow_native: bool,
    /// Refuse the module if any operation's bits may differ between devices
    #[arg(long)]
    require_exact: bool,
    /// Make each double specialization constant two 32-bit ones, so that it needs no shaderInt64
    ///
    /// The constant N becomes 32768 + 2N, its low word, and 32769 + 2N, which the host must set.
    #[arg(long)]
    split_constants: bool,
    /// Write an account of every f32 operation
    #[arg(long, value_name = "FILE.json")]
    report: Option<PathBuf>,
}

impl Args {
    fn target(&self, path: &Path) -> Result<Target> {
        if path == Path::new("auto") {
            return Ok(self.device.probe()?.1.target);
        }
        let profile = Profile::from_json(&files::read(path, MAX_PROFILE_BYTES)?);
        Ok(profile.with_context(|| format!("{path:?}"))?.target)
    }

    /// Refuses outputs that would replace an input. Only lowering a module in place may do that.
    fn check_outputs(&self) -> Result<()> {
        let outputs = [Some(&*self.output), self.report.as_deref()].into_iter().flatten();
        if let Some(profile) = self.target.as_deref().filter(|&path| path != Path::new("auto")) {
            outputs.clone().try_for_each(|output| files::check_spares(output, profile))?;
        }
        self.report.iter().try_for_each(|report| files::check_spares(report, &self.input))?;
        files::check_writable(outputs)
    }

    fn options(&self) -> Result<Options> {
        Ok(Options {
            denorm: self.denorm,
            round: self.round,
            declared_only: self.declared_only,
            target: self.target.as_deref().map(|path| self.target(path)).transpose()?,
            strategy: self.strategy,
            accuracy: self.accuracy,
            inline: self.inline,
            allow_native: self.allow_native,
            require_exact: self.require_exact,
            pack_half: self.pack_half,
            split_constants: self.split_constants,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Spirv,
    Wgsl,
}

impl Language {
    fn of_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "spv" => Some(Self::Spirv),
            "wgsl" => Some(Self::Wgsl),
            _ => None,
        }
    }

    /// For a pipe, or a file with another name. Only WGSL has its stages as attributes.
    fn of_contents(bytes: &[u8]) -> Self {
        let has_a_stage = |text: &str| {
            ["@compute", "@vertex", "@fragment"].iter().any(|stage| text.contains(stage))
        };
        let is_wgsl =
            words_from_bytes(bytes).is_err() && str::from_utf8(bytes).is_ok_and(has_a_stage);
        if is_wgsl { Self::Wgsl } else { Self::Spirv }
    }
}

/// The output's bytes and the report.
fn lower_file(args: &Args, bytes: &[u8]) -> Result<(Vec<u8>, Report)> {
    let explain = |error| match error {
        Error::Unsupported { .. } => anyhow!(
            "{:?}: {error}; --allow-native leaves it to the device, which may flush",
            args.input
        ),
        // It starts with the file's name, as editors expect.
        Error::Source { .. } => anyhow!(error),
        _ => anyhow!("{:?}: {error}", args.input),
    };
    let binary = |lowered: Lowered| {
        (lowered.words.iter().flat_map(|word| word.to_ne_bytes()).collect(), lowered.report)
    };
    let text = |lowered: wgsl::Lowered| (lowered.source.into_bytes(), lowered.report);
    let from = Language::of_name(&args.input).unwrap_or_else(|| Language::of_contents(bytes));
    let writes_wgsl = Language::of_name(&args.output).unwrap_or(from) == Language::Wgsl;
    let lowered = if from == Language::Wgsl {
        let source = str::from_utf8(bytes)
            .with_context(|| format!("{:?}: WGSL must be UTF-8 text", args.input))?;
        let (name, options) = (args.input.to_string_lossy(), args.options()?);
        match writes_wgsl {
            true => wgsl::lower(source, &name, &options).map(text),
            false => wgsl::lower_to_spirv(source, &name, &options).map(binary),
        }
    } else {
        let (words, options) = (words_from_bytes(bytes).map_err(explain)?, args.options()?);
        match writes_wgsl {
            true => wgsl::lower_from_spirv(&words, &options).map(text),
            false => lower(&words, &options).map(binary),
        }
    };
    lowered.map_err(explain)
}

pub fn run(args: Args) -> Result<ExitCode> {
    args.check_outputs()?;
    let (shader, report) = lower_file(&args, &files::read(&args.input, MAX_MODULE_BYTES)?)?;
    let mut outputs = vec![(args.output.as_path(), shader)];
    if let Some(path) = &args.report {
        outputs.push((path, (serde_json::to_string_pretty(&report)? + "\n").into()));
    }
    files::write_all(&outputs)?;
    // Standard output may be one of the files.
    files::note(&report);
    Ok(ExitCode::SUCCESS)
}
