//! `subnormal verify`

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use subnormal::Flags;
use subnormal_conformance::cpu::testfloat::{
    Alternative, Error, Mismatch, Tolerance, Verified, operands_text, outcome_text,
};
use subnormal_conformance::oracle::environment;
use subnormal_conformance::oracle::operation::Operation;

use super::FunctionArgs;
use crate::files;
use crate::spelling::{natural, positive};

/// How many wrong lines are printed unless `--errors` is given.
const SHOWN: u64 = 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Ignore {
    /// Which quiet NaN is returned
    Nans,
    /// Which integer an invalid conversion returns
    InvalidIntegers,
    /// The flags, which the lines may then lack
    Flags,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    function: FunctionArgs,
    /// The lines to check; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Fail unless there are exactly this many cases, so that a device cannot pass by stopping early
    #[arg(long, value_name = "N", value_parser = positive)]
    expect: Option<u64>,
    /// Differences to let pass, separated by commas
    #[arg(long, value_delimiter = ',', value_name = "WHAT")]
    ignore: Vec<Ignore>,
    /// Check NaN payloads and invalid conversions too, which is the default
    #[arg(long, conflicts_with = "ignore", overrides_with = "check_all")]
    check_all: bool,
    /// Stop after this many wrong lines; 0 prints them all [default: print 20, count all]
    #[arg(long, value_name = "N", value_parser = natural)]
    errors: Option<u64>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let function = args.function.function();
    let input = files::open(&args.file).with_context(|| format!("cannot open {:?}", args.file))?;
    let tolerance = Tolerance {
        nans: args.ignore.contains(&Ignore::Nans),
        invalid_integers: args.ignore.contains(&Ignore::InvalidIntegers),
        flags: args.ignore.contains(&Ignore::Flags),
    };
    let mut out = io::stdout().lock();
    let (mut wrong, mut stopped) = (0, false);
    let verified = function.verify(input, tolerance, |mismatch| {
        wrong += 1;
        if args.errors.is_some() || wrong <= SHOWN {
            stopped = writeln!(out, "{}", describe(function.operation, mismatch)).is_err();
        }
        stopped |= args.errors == Some(wrong);
        if stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let Verified { cases, alternative } = match verified {
        Err(Error::Empty) if args.expect.is_some() => Verified::default(),
        other => other?,
    };

    let (name, options) = (function.operation.name(), environment::options(function.env));
    let mut summary = format!("{name} {options}: {cases} cases, {wrong} wrong");
    let miscounted = args.expect.filter(|&expected| expected != cases);
    if stopped {
        summary += ", then stopped";
    } else if let Some(expected) = miscounted {
        summary += &format!(", but {expected} cases were expected");
    }
    if let Some(alternative) = alternative {
        summary += &hint(alternative, stopped);
    }
    let printed = files::print(summary);
    if wrong > 0 || miscounted.is_some() {
        return Ok(ExitCode::FAILURE);
    }
    printed.map(|()| ExitCode::SUCCESS)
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

/// The end of the summary, which gives the whole set of options to use instead.
fn hint(Alternative { function, tolerance, untried }: Alternative, stopped: bool) -> String {
    let chosen = |choices: &[(bool, &'static str)]| -> Vec<_> {
        choices.iter().filter(|(is_on, _)| *is_on).map(|&(_, name)| name).collect()
    };
    let ignored = chosen(&[
        (tolerance.nans, "nans"),
        (tolerance.invalid_integers, "invalid-integers"),
        (tolerance.flags, "flags"),
    ]);
    let switches = chosen(&[
        (function.exact, " --exact"),
        (function.denormal_flag, " --denormal-flag"),
        (!ignored.is_empty(), " --ignore "),
    ]);
    let options = environment::options(function.env) + &switches.concat() + &ignored.join(",");
    match (untried, stopped) {
        (0, false) => format!("; all pass with {options}"),
        (0, true) => format!("; all so far pass with {options}"),
        _ => format!(
            "; apart from {untried} early cases that were not tried, all pass with {options}"
        ),
    }
}
