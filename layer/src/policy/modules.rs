//! One module's way through the pass: whether it is lowered, and what is said and stored of it.

use std::borrow::Cow;
use std::path::PathBuf;

use spirv::{Capability, Op};
use subnormal_lowering::{
    Error, Lowered, Options, Target, lower, needs_lowering, words_from_bytes,
};

use super::salt::digest;
use super::settings::{Mode, variables};
use crate::system::say;

/// A module needs a mode that cannot be given to it. The reason has been logged.
#[derive(Debug)]
pub struct Refused;

/// The pass, as it is set up for one device.
pub struct Pass {
    pub(super) options: Options,
    /// Whether the device has every mode that is asked for. Then no module is refused.
    pub(super) stands_aside: bool,
    pub(super) log: bool,
    pub(super) dump: Option<PathBuf>,
}

/// Whether the user has asked something of shaders that ask for nothing themselves.
pub(super) fn applies_to_all(options: &Options) -> bool {
    options.denorm.is_some() || options.round.is_some() || !options.declared_only
}

/// Whether `code` declares a mode or a type that the target lacks. Unlike the pass, this sets no
/// limit on a module's size or version.
fn wants_more(code: &[u8], target: &Target) -> bool {
    const HEADER_WORDS: usize = 5;
    let words: Vec<u32> = code.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    let mut instructions = std::iter::from_fn(|| {
        let count = *rest.first()? as usize >> 16;
        rest.split_off(..count)?.split_first()
    });
    let lacking = |width| Mode::ALL.into_iter().filter(move |mode| !mode.is_native(target, width));
    instructions.any(|(first, operands)| match (Op::from_u32(first & 0xFFFF), operands) {
        (Some(Op::Capability), &[capability]) => {
            lacking(32).any(|mode| mode.capability() as u32 == capability)
                || (capability == Capability::Float64 as u32 && !target.float64)
        }
        (Some(Op::ExecutionMode), &[_, declared, width]) => {
            lacking(width).any(|mode| mode.execution_mode() as u32 == declared)
        }
        _ => false,
    })
}

impl Pass {
    /// The words to give the driver in place of `code`, or `None` to give it `code` itself.
    pub fn lower(&self, code: &[u8]) -> Result<Option<Vec<u32>>, Refused> {
        let name = || format!("{:016x}", digest(code));
        // A module that wants nothing of the layer is the driver's to judge. It may take what the
        // pass does not: GLSL, a later SPIR-V, or more ids.
        let outcome =
            self.run(code).or_else(|error| if self.owes(code) { Err(error) } else { Ok(None) });
        if let Some(folder) = &self.dump {
            dump(folder.join(name()), code, outcome.as_ref().ok().and_then(Option::as_ref));
        }
        match &outcome {
            Err(error) => say(format_args!("module {}: {error}. {}", name(), self.advice(error))),
            Ok(_) if !self.log => {}
            Ok(Some(lowered)) => {
                say(format_args!("module {}: lowered; {}", name(), lowered.report))
            }
            Ok(None) => say(format_args!("module {}: untouched", name())),
        }
        Ok(outcome.map_err(|_| Refused)?.map(|lowered| lowered.words))
    }

    /// The lowered module, unless it comes out the same.
    fn run(&self, code: &[u8]) -> Result<Option<Lowered>, Error> {
        let words = match bytemuck::try_cast_slice(code) {
            Ok(words) => Cow::Borrowed(words),
            Err(_) => Cow::Owned(words_from_bytes(code)?),
        };
        if !needs_lowering(&words, &self.options)? {
            return Ok(None);
        }
        Ok(Some(lower(&words, &self.options)?).filter(|lowered| lowered.report.changed))
    }

    /// Whether the module would lack a mode or its doubles if it reached the driver as it is.
    fn owes(&self, code: &[u8]) -> bool {
        let target = self.options.target.unwrap_or_default();
        !self.stands_aside && (applies_to_all(&self.options) || wants_more(code, &target))
    }

    /// What the user can do about a refusal.
    fn advice(&self, error: &Error) -> String {
        use variables::{ACCURACY, ALLOW_NATIVE, DENORM, PROVIDE, ROUND, STRATEGY};
        let Options { denorm, round, declared_only, .. } = self.options;
        let forcing = [
            (denorm.is_some(), "--denorm", DENORM),
            (round.is_some(), "--round", ROUND),
            (!declared_only, "--accuracy exact", ACCURACY),
        ];
        let forcing: Vec<String> = forcing
            .into_iter()
            .filter(|&(given, ..)| given)
            .map(|(_, option, name)| format!("{option} ({name})"))
            .collect();
        let avoid = if forcing.is_empty() {
            format!("leave its mode out of --provide ({PROVIDE}), so that the program avoids it")
        } else {
            format!("run without {}", forcing.join(" and "))
        };
        match error {
            Error::Unsupported { .. } => format!(
                "To leave that instruction to the device, which may flush, use `subnormal run \
                 --allow-native` ({ALLOW_NATIVE}=1). Or {avoid}"
            ),
            Error::Strategy(_) => format!("Run without --strategy ({STRATEGY})"),
            _ => format!("If the module is valid, {avoid}"),
        }
    }
}

/// Writes the files that start with `stem`. A failure is reported, and the program goes on.
fn dump(stem: PathBuf, code: &[u8], lowered: Option<&Lowered>) {
    let write = |suffix: &str, bytes: &[u8]| {
        let path = stem.with_extension(suffix);
        if let Err(error) = std::fs::write(&path, bytes) {
            say(format_args!("cannot write {path:?}: {error}"));
        }
    };
    write("spv", code);
    if let Some(Lowered { words, report, .. }) = lowered {
        write("lowered.spv", bytemuck::cast_slice(words));
        write("json", &serde_json::to_vec_pretty(report).expect("a report is plain data"));
    }
}
