//! `subnormal sweep`

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use subnormal::Rounding;
use subnormal_conformance::cpu::sweep::{
    Job, Merger, RELEASE, Record, Releases, Results, Shard, Space, Subject, Sweep,
};
use subnormal_conformance::oracle::environment::{self, ROUNDINGS};
use subnormal_conformance::oracle::operation::{Operation, Type};

use super::{Machine, named, operation_names, operations_help};
use crate::files;

/// Far more bytes than the results of the widest sweep.
const MAX_RESULTS: usize = 64 << 20;
/// The most work that an interruption loses.
const SAVE_EVERY: Duration = Duration::from_secs(1);

const FORMATS: [(&str, Type); 4] =
    [("f16", Type::F16), ("bf16", Type::Bf16), ("f32", Type::F32), ("f64", Type::F64)];

#[derive(clap::Args)]
#[command(after_help = operations_help())]
pub struct Args {
    /// The operations, by their TestFloat names [default: binary32's]
    #[arg(value_name = "OP", value_parser = operation_names(), hide_possible_values = true)]
    operations: Vec<Operation>,
    /// Every operation that takes one of these formats, or makes one from an integer
    #[arg(long, value_delimiter = ',', value_parser = named(FORMATS), conflicts_with = "operations")]
    format: Vec<Type>,
    /// The rounding modes, separated by commas
    #[arg(long, default_value = "nearest", value_delimiter = ',', value_parser = named(roundings()))]
    round: Vec<Option<Rounding>>,
    #[command(flatten)]
    machine: Machine,
    /// What to test, separated by commas
    #[arg(long, default_value = "batch,scalar", value_delimiter = ',', value_parser = named(subjects()))]
    subject: Vec<&'static Subject>,
    /// The sets of cases, separated by commas [default: all that suit the operation]
    #[arg(long, value_delimiter = ',', value_parser = named(Space::NAMES))]
    space: Vec<Space>,
    /// Run the I-th of N equal parts of every job; I may count from 0 or from 1
    #[arg(long, value_name = "I/N", default_value_t = Shard::WHOLE)]
    shard: Shard,
    /// Keep the results in this JSON file, and resume from it if it exists; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Run nothing, and give one verdict on these shards' results
    #[arg(long, value_name = "FILE", num_args = 1.., exclusive = true)]
    merge: Vec<PathBuf>,
}

fn roundings() -> impl Iterator<Item = (&'static str, Option<Rounding>)> {
    ROUNDINGS.map(|(name, rounding)| (name, Some(rounding))).into_iter().chain([("all", None)])
}

fn subjects() -> impl Iterator<Item = (&'static str, &'static Subject)> {
    Subject::ALL.iter().map(|subject| (subject.name, subject))
}

impl Args {
    fn operations(&self) -> Vec<Operation> {
        let in_formats = |operation: &Operation| self.format.contains(&operation.format());
        match (&self.operations[..], &self.format[..]) {
            ([], []) => Operation::BINARY32.into(),
            ([], _) => Operation::ALL.iter().copied().filter(in_formats).collect(),
            (named, _) => named.into(),
        }
    }

    fn jobs(&self) -> Vec<Job> {
        let wanted = |mode: &Rounding| self.round.iter().any(|r| r.is_none_or(|r| r == *mode));
        let modes: Vec<_> = ROUNDINGS.map(|(_, mode)| mode).into_iter().filter(wanted).collect();
        let mut jobs = Vec::new();
        for operation in self.operations() {
            let spaces = Space::of(operation).iter();
            for &space in spaces.filter(|space| self.space.is_empty() || self.space.contains(space))
            {
                for &mode in &modes[..if operation.rounds() { modes.len() } else { 1 }] {
                    let job = |subject| Job::new(operation, self.machine.env(mode), subject, space);
                    jobs.extend(self.subject.iter().copied().filter_map(job));
                }
            }
        }
        jobs
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if let [first, rest @ ..] = &args.merge[..] {
        return merge(first, rest);
    }
    let jobs = args.jobs();
    ensure!(
        !jobs.is_empty(),
        "no cases: on this CPU, those subjects and spaces suit none of the operations and modes"
    );
    let mut sweep = Sweep::new(jobs, args.shard);
    let output = args.output.as_deref();
    // A stream can neither be resumed from nor rewritten, so it gets the results once, at the end.
    let checkpoint = output.filter(|path| files::is_regular(path));
    files::check_writable(output)?;
    if let Some(path) = checkpoint.filter(|path| path.exists()) {
        let resumed = sweep.resume(load(path)?);
        resumed.with_context(|| format!("cannot resume from {path:?}"))?;
    }

    let results = sweep.results();
    let done = |results: &Results| results.jobs.iter().map(|job| job.tally.done).sum::<u64>();
    let (total, before) = (results.jobs.iter().map(|job| results.share(job)).sum(), done(results));
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left  {msg:24}")?;
    let bar = ProgressBar::new(total).with_style(style).with_position(before);
    bar.reset_eta();
    if before > 0 {
        files::note(format_args!("resuming, {}% done", 100 * before / total));
    }
    let (mut saved, mut printed) = (Instant::now(), 0);
    loop {
        let running = sweep.step();
        let results = sweep.results();
        let due = checkpoint.filter(|_| saved.elapsed() >= SAVE_EVERY);
        if let Some(path) = if running.is_some() { due } else { output } {
            files::write_all(&[(path, (serde_json::to_string_pretty(results)? + "\n").into())])?;
            saved = Instant::now();
        }
        let finished = &results.jobs[printed..running.unwrap_or(results.jobs.len())];
        bar.suspend(|| print(finished, output))?;
        let Some(index) = running else { break };
        printed = index;
        bar.set_message(results.jobs[index].key.operation.clone());
        bar.set_position(done(results));
    }
    bar.finish_and_clear();
    verdict(&sweep.results().jobs, &format!("shard {}", args.shard), output)
}

fn merge(first: &Path, rest: &[PathBuf]) -> anyhow::Result<ExitCode> {
    const LISTED: usize = 20;
    let mut merger = Merger::new(load(first)?);
    for path in rest {
        merger.add(load(path)?).with_context(|| format!("cannot merge {path:?}"))?;
    }
    print(merger.jobs(), None)?;
    let mut missing: Vec<_> = merger.missing().take(LISTED + 1).map(|s| s.to_string()).collect();
    if let Some(last) = missing.get_mut(LISTED) {
        *last = "and more".into();
    }
    if missing.is_empty() {
        return verdict(merger.jobs(), "all shards", None);
    }
    let problem = format!("shards missing or unfinished: {}", missing.join(", "));
    if merger.jobs().iter().all(|job| job.tally.wrong == 0) {
        bail!(problem);
    }
    verdict(merger.jobs(), &problem, None)
}

fn load(path: &Path) -> anyhow::Result<Results> {
    let bytes = files::read(path, MAX_RESULTS)?;
    Results::from_json(&String::from_utf8_lossy(&bytes))
        .with_context(|| format!("cannot use {path:?}"))
}

/// Prints each job's findings, out of the way of `output`.
fn print(jobs: &[Record], output: Option<&Path>) -> anyhow::Result<()> {
    for Record { key, oracle, tally, seconds, releases } in jobs {
        let space = environment::name(&Space::NAMES, key.space);
        let rate = tally.cases() as f64 / seconds.max(1e-9) / 1e6;
        let (cases, wrong) = (HumanCount(tally.cases()), HumanCount(tally.wrong));
        let mut text = format!("{} {}: {}, {space}, ", key.operation, key.options, key.subject);
        write!(
            text,
            "against the {oracle}: {cases} cases, {wrong} wrong, {rate:.0} million a second"
        )?;
        for line in by_release(releases) {
            write!(text, "\n  {line}")?;
        }
        for example in &tally.examples {
            let (found, expected) = (&example.found, &example.expected);
            write!(text, "\n  got {found}, expected {expected}: {}", example.command)?;
        }
        files::print_beside(output, text)?;
    }
    Ok(())
}

/// A line on each release's part, unless this release did it all.
fn by_release(releases: &Releases) -> impl Iterator<Item = String> {
    let has_others = releases.0.keys().any(|release| release != RELEASE);
    releases.0.iter().filter(move |_| has_others).map(|(release, part)| {
        let (cases, wrong) = (HumanCount(part.cases()), HumanCount(part.wrong));
        format!("release {}: {cases} cases, {wrong} wrong", release.escape_debug())
    })
}

fn verdict(jobs: &[Record], scope: &str, output: Option<&Path>) -> anyhow::Result<ExitCode> {
    let mut releases = Releases::default();
    jobs.iter().for_each(|job| releases.absorb(&job.releases));
    by_release(&releases).try_for_each(|line| files::print_beside(output, line))?;
    let total = releases.total();
    let (cases, wrong) = (HumanCount(total.cases()), HumanCount(total.wrong));
    files::print_beside(output, format_args!("{cases} cases, {wrong} wrong ({scope})"))?;
    Ok(if total.wrong == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
