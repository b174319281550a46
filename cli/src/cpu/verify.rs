//! `subnormal verify`

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use subnormal::Flags;
use subnormal_conformance::environment;
use subnormal_conformance::operation::Operation;
use subnormal_conformance::testfloat::{Mismatch, Tolerance, operands_text, outcome_text};

use super::FunctionArgs;

/// How many wrong lines are printed unless `--errors` is given.
const SHOWN: u64 = 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Ignore {
    /// Which quiet NaN is returned
    Nans,
    /// Which integer an invalid conversion returns
    InvalidIntegers,
    /// The flags
    Flags,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    function: FunctionArgs,
    /// The lines to check [default: standard input]
    file: Option<PathBuf>,
    /// Differences to let pass, separated by commas
    #[arg(long, value_delimiter = ',', value_name = "WHAT")]
    ignore: Vec<Ignore>,
    /// Check NaN payloads and invalid conversions too, which is the default
    #[arg(long, conflicts_with = "ignore", overrides_with = "check_all")]
    check_all: bool,
    /// Stop after this many wrong lines; 0 prints them all [default: print 20, count all]
    #[arg(long, value_name = "N")]
    errors: Option<u64>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let function = args.function.function();
    let input: Box<dyn Read> = match args.file.filter(|path| path.as_os_str() != "-") {
        Some(path) => Box::new(File::open(&path).with_context(|| format!("cannot open {path:?}"))?),
        None => Box::new(io::stdin().lock()),
    };
    let tolerance = Tolerance {
        nans: args.ignore.contains(&Ignore::Nans),
        invalid_integers: args.ignore.contains(&Ignore::InvalidIntegers),
        flags: args.ignore.contains(&Ignore::Flags),
    };
    let mut out = io::stdout().lock();
    let (mut wrong, mut printed) = (0, Ok(()));
    let cases = function.verify(input, tolerance, |mismatch| {
        wrong += 1;
        if args.errors.is_some() || wrong <= SHOWN {
            printed = writeln!(out, "{}", describe(function.operation, mismatch));
        }
        let stop = printed.is_err() || args.errors == Some(wrong);
        if stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    let (name, options) = (function.operation.name(), environment::options(function.env));
    let stopped = if wrong > 0 && args.errors == Some(wrong) { ", then stopped" } else { "" };
    let summary = writeln!(out, "{name} {options}: {cases} cases, {wrong} wrong{stopped}");
    if wrong > 0 {
        return Ok(ExitCode::FAILURE);
    }
    super::finish(summary.map_err(subnormal_conformance::testfloat::Error::Write))
}

fn describe(operation: Operation, mismatch: Mismatch) -> String {
    let Mismatch { line, operands, found, expected } = mismatch;
    let mut text = format!(
        "line {line}: {} gave {}, expected {}",
        operands_text(operation, operands),
        outcome_text(operation, found),
        outcome_text(operation, expected),
    );
    let missing = ("missing", expected.flags & !found.flags);
    for (label, flags) in [missing, ("spurious", found.flags & !expected.flags)] {
        if flags != 0 {
            text += &format!(" ({label}: {})", Flags::from_bits(flags));
        }
    }
    text
}
