//! The commands that compute on the CPU, and the options that they share.

pub mod eval;
pub mod generate;
pub mod prove;
pub mod sweep;
pub mod verify;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::ExitCode;

use clap::builder::TypedValueParser;
use subnormal::{Arch, Env, Rounding, Tininess};
use subnormal_conformance::cpu::testfloat::{self, Function, Value};
use subnormal_conformance::oracle::environment::{ARCHES, ROUNDINGS, TININESSES};
use subnormal_conformance::oracle::operation::{Operation, Type};

use crate::spelling::{named, named_but};

fn operation_names() -> impl TypedValueParser<Value = Operation> {
    let names = Operation::ALL.iter().map(|&operation| (operation.name(), operation));
    let functions = Operation::ALL.iter().filter(|operation| operation.kind().is_elementary());
    let missing = functions.filter_map(|operation| operation.name().strip_prefix("f32"));
    named_but(names, missing.map(|name| format!("f64{name}")).collect(), NO_BINARY64_FUNCTIONS)
}

const NO_BINARY64_FUNCTIONS: &str = "exp, sin and their kin exist only in f16, bf16 and f32";

/// The operations in a few lines, where a list of their names would take pages.
fn operations_help() -> String {
    let names = |types: &[Type]| Vec::from_iter(types.iter().map(|ty| ty.name())).join(" ");
    let kinds = Operation::ALL.iter().filter_map(|operation| operation.name().strip_prefix("f32_"));
    let kinds: Vec<_> = kinds.filter(|kind| !kind.starts_with("to_")).collect();
    let rows: Vec<_> = kinds.chunks(6).map(|row| row.join(" ")).collect();
    format!(
        "An operation is FORMAT_NAME, such as f64_mulAdd, or TYPE_to_TYPE with a format on either side.\n  \
         Formats: {}\n  Types:   {}\n  Names:   {}\n  \
         Limits:  {NO_BINARY64_FUNCTIONS}\n\n\
         TestFloat's own spellings of options work too, such as -rminMag and -exact.",
        names(&Type::FLOATS),
        names(Type::NUMBERS),
        rows.join("\n           "),
    )
}

/// An environment, apart from its rounding mode.
#[derive(clap::Args)]
struct Machine {
    /// Whose rules to follow for NaNs, flags, flushing and out-of-range conversions
    #[arg(long, default_value = "x86", value_parser = named(ARCHES))]
    arch: Arch,
    /// Detect underflow before or after rounding [default: as the architecture does]
    #[arg(long, value_parser = named(TININESSES), overrides_with = "tininess")]
    tininess: Option<Tininess>,
    /// Flush subnormal operands and results to zero, in every format but f16
    #[arg(long)]
    flush: bool,
    /// Flush operands only, like x86's DAZ
    #[arg(long)]
    flush_inputs: bool,
    /// Flush results only, like x86's FTZ
    #[arg(long)]
    flush_outputs: bool,
    /// Flush f16 operands and results, except in conversions between formats, like Arm's FZ16
    #[arg(long)]
    flush_half: bool,
}

impl Machine {
    fn env(&self, rounding: Rounding) -> Env {
        let preset = Env::new(self.arch);
        Env {
            rounding,
            tininess: self.tininess.unwrap_or(preset.tininess),
            flush_inputs: self.flush || self.flush_inputs,
            flush_outputs: self.flush || self.flush_outputs,
            flush_half: self.flush_half,
            ..preset
        }
    }
}

/// An operation and everything that decides its result.
#[derive(clap::Args)]
#[command(after_help = operations_help())]
struct FunctionArgs {
    /// The operation, by its TestFloat name
    #[arg(value_name = "OP", value_parser = operation_names(), hide_possible_values = true)]
    operation: Operation,
    /// The rounding mode
    #[arg(long, default_value = "nearest", value_parser = named(ROUNDINGS), overrides_with = "round")]
    round: Rounding,
    #[command(flatten)]
    machine: Machine,
    /// Raise inexact in roundToInt and conversions to integers, as CPUs' conversions do
    #[arg(long, overrides_with_all = ["exact", "not_exact"])]
    exact: bool,
    /// Don't, which is TestFloat's default and ours
    #[arg(long, overrides_with_all = ["exact", "not_exact"])]
    not_exact: bool,
    /// Include flag 20 on lines: x86's denormal flag, or Arm's IDC
    #[arg(long)]
    denormal_flag: bool,
}

impl FunctionArgs {
    fn function(&self) -> Function {
        let &Self { operation, exact, denormal_flag, .. } = self;
        Function { operation, env: self.machine.env(self.round), exact, denormal_flag }
    }
}

/// TestFloat's options, and ours that mean the same.
const TESTFLOAT_OPTIONS: [(&str, &str); 22] = [
    ("-rnear_even", "--round=nearest"),
    ("-rminMag", "--round=zero"),
    ("-rmin", "--round=down"),
    ("-rmax", "--round=up"),
    ("-rnear_maxMag", "--round=away"),
    ("-rodd", "--round=odd"),
    ("-tininessbefore", "--tininess=before"),
    ("-tininessafter", "--tininess=after"),
    ("-exact", "--exact"),
    ("-notexact", "--not-exact"),
    ("-seed", "--seed"),
    ("-level", "--level"),
    ("-forever", "--forever"),
    ("-prefix", "--prefix"),
    ("-errors", "--errors"),
    ("-checkNaNs", "--check-all"),
    ("-checkInvInts", "--check-all"),
    ("-checkAll", "--check-all"),
    ("-help", "--help"),
    // These concern only TestFloat's 80-bit functions.
    ("-precision32", ""),
    ("-precision64", ""),
    ("-precision80", ""),
];

/// Rewrites the arguments of these commands that clap would take for groups of short options:
/// TestFloat's options, and operands such as `-inf`.
pub fn respell(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let command = arguments.get(1).and_then(|name| name.to_str()).unwrap_or_default().to_owned();
    if !["eval", "gen", "verify", "sweep"].contains(&command.as_str()) {
        return arguments;
    }
    arguments.retain_mut(|argument| {
        let Some(text) = argument.to_str() else { return true };
        if let Some((_, ours)) = TESTFLOAT_OPTIONS.iter().find(|(theirs, _)| *theirs == text) {
            *argument = ours.into();
            return !ours.is_empty();
        }
        if command == "eval" && text.starts_with('-') && is_operand(text) {
            *argument = format!(" {text}").into();
        }
        true
    });
    arguments
}

fn is_operand(text: &str) -> bool {
    [Type::F32, Type::F64, Type::Signed(64)].into_iter().any(|ty| Value::parse(text, ty).is_ok())
}

/// The end of a stream of lines. A reader that stops early, like `head`, is no error.
fn finish(streamed: Result<(), testfloat::Error>) -> anyhow::Result<ExitCode> {
    match streamed {
        Err(testfloat::Error::Write(error)) if error.kind() == ErrorKind::BrokenPipe => {}
        other => other?,
    }
    Ok(ExitCode::SUCCESS)
}
