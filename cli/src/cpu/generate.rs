//! `subnormal gen`

use std::io::{self, Write};
use std::process::ExitCode;

use clap::value_parser;
use subnormal_conformance::cpu::testfloat::Error;
use subnormal_conformance::oracle::cases::Cases;

use super::{FunctionArgs, finish};
use crate::spelling::{natural, positive};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    function: FunctionArgs,
    /// The same seed always gives the same cases
    #[arg(long, default_value_t = 1, value_parser = natural)]
    seed: u64,
    /// How many cases to write [default: by --level]
    #[arg(short = 'n', long, value_parser = positive)]
    count: Option<u64>,
    /// 1 gives every combination of edge values and at least 100,000 cases; 2 gives 100 times more
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(1..=2))]
    level: u8,
    /// Write cases until the reader stops
    #[arg(long, conflicts_with = "count")]
    forever: bool,
    /// A line of text to write first
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let function = args.function.function();
    let cases = Cases::new(function.operation, args.seed);
    let by_level = cases.default_count() * if args.level == 1 { 1 } else { 100 };
    let count = if args.forever { u64::MAX } else { args.count.unwrap_or(by_level) };
    let cases = (0..count).zip(cases).map(|(_, case)| case);
    let mut out = io::stdout().lock();
    let prefix = args.prefix.map_or(Ok(()), |text| writeln!(out, "{text}")).map_err(Error::Write);
    finish(prefix.and_then(|()| function.generate(cases, out)))
}
