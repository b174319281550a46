//! `subnormal sweep`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use subnormal::Rounding;
use subnormal_conformance::environment::{self, ROUNDINGS};
use subnormal_conformance::operation::Operation;
use subnormal_conformance::sweep::{Job, Merger, Record, Results, Shard, Space, Subject, Sweep};

use super::{Machine, named, operation_names};
use crate::files;

/// Far more bytes than the results of the widest sweep.
const MAX_RESULTS: usize = 64 << 20;
/// The most work that an interruption loses.
const SAVE_EVERY: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// The operations, by their TestFloat names [default: all]
    #[arg(value_name = "OP", value_parser = operation_names())]
    operations: Vec<Operation>,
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
    /// Keep the results in this JSON file, and resume from it if it exists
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
    fn jobs(&self) -> Vec<Job> {
        let wanted = |mode: &Rounding| self.round.iter().any(|r| r.is_none_or(|r| r == *mode));
        let modes: Vec<_> = ROUNDINGS.map(|(_, mode)| mode).into_iter().filter(wanted).collect();
        let operations = if self.operations.is_empty() { Operation::ALL } else { &self.operations };
        let mut jobs = Vec::new();
        for &operation in operations {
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
    if let Some(path) = args.output.as_deref().filter(|path| path.is_file()) {
        let resumed = sweep.resume(load(path)?);
        resumed.with_context(|| format!("cannot resume from {path:?}"))?;
    }
    let save =
        |results: &Results| args.output.as_deref().map_or(Ok(()), |path| save(path, results));
    save(sweep.results())?;

    let results = sweep.results();
    let done = |results: &Results| results.jobs.iter().map(|job| job.tally.done).sum::<u64>();
    let (total, before) = (results.jobs.iter().map(|job| results.share(job)).sum(), done(results));
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left  {msg:24}")?;
    let bar = ProgressBar::new(total).with_style(style).with_position(before);
    bar.reset_eta();
    if before > 0 {
        eprintln!("resuming, {}% done", 100 * before / total);
    }
    let (mut saved, mut printed) = (Instant::now(), 0);
    loop {
        let running = sweep.step();
        let results = sweep.results();
        if running.is_none() || saved.elapsed() >= SAVE_EVERY {
            save(results)?;
            saved = Instant::now();
        }
        let finished = &results.jobs[printed..running.unwrap_or(results.jobs.len())];
        bar.suspend(|| finished.iter().try_for_each(print))?;
        let Some(index) = running else { break };
        printed = index;
        bar.set_message(results.jobs[index].key.operation.clone());
        bar.set_position(done(results));
    }
    bar.finish_and_clear();
    verdict(&sweep.results().jobs, &format!("shard {}", args.shard))
}

fn merge(first: &Path, rest: &[PathBuf]) -> anyhow::Result<ExitCode> {
    const LISTED: usize = 20;
    let mut merger = Merger::new(load(first)?);
    for path in rest {
        merger.add(load(path)?).with_context(|| format!("cannot merge {path:?}"))?;
    }
    merger.jobs().iter().try_for_each(print)?;
    let mut missing: Vec<_> = merger.missing().take(LISTED + 1).map(|s| s.to_string()).collect();
    if let Some(last) = missing.get_mut(LISTED) {
        *last = "and more".into();
    }
    if missing.is_empty() {
        return verdict(merger.jobs(), "all shards");
    }
    let problem = format!("shards missing or unfinished: {}", missing.join(", "));
    if merger.jobs().iter().all(|job| job.tally.wrong == 0) {
        bail!(problem);
    }
    verdict(merger.jobs(), &problem)
}

fn load(path: &Path) -> anyhow::Result<Results> {
    let bytes = files::read(path, MAX_RESULTS)?;
    Results::from_json(&String::from_utf8_lossy(&bytes))
        .with_context(|| format!("cannot use {path:?}"))
}

fn save(path: &Path, results: &Results) -> anyhow::Result<()> {
    files::write_all(&[(path, serde_json::to_vec_pretty(results)?)])
}

fn print(job: &Record) -> std::io::Result<()> {
    let Record { key, oracle, tally, seconds } = job;
    let mut out = std::io::stdout().lock();
    let space = environment::name(&Space::NAMES, key.space);
    let rate = tally.cases() as f64 / seconds.max(1e-9) / 1e6;
    let cases = HumanCount(tally.cases());
    write!(
        out,
        "{} {}: {}, {space}, against the {oracle}: ",
        key.operation, key.options, key.subject
    )?;
    writeln!(out, "{cases} cases, {} wrong, {rate:.0} million a second", HumanCount(tally.wrong))?;
    for example in &tally.examples {
        let (found, expected) = (&example.found, &example.expected);
        writeln!(out, "  got {found}, expected {expected}: {}", example.command)?;
    }
    Ok(())
}

fn verdict(jobs: &[Record], scope: &str) -> anyhow::Result<ExitCode> {
    let sum = |count: fn(&Record) -> u64| jobs.iter().map(count).fold(0, u64::saturating_add);
    let (cases, wrong) = (sum(|job| job.tally.cases()), sum(|job| job.tally.wrong));
    writeln!(
        std::io::stdout(),
        "{} cases, {} wrong ({scope})",
        HumanCount(cases),
        HumanCount(wrong)
    )?;
    Ok(if wrong == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
