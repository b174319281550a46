//! `subnormal check`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use subnormal_conformance::device::check::{Instruction, Plan, Variant};

use crate::files;
use crate::probe::DeviceChoice;

/// The cases in each run under `--deep`: enough for every combination of three edge values.
const DEEP_CASES: usize = 1 << 22;

#[derive(clap::Args)]
pub struct Args {
    /// Instructions to check, such as OpFAdd or Sqrt [default: all]
    #[arg(value_name = "INSTRUCTION")]
    instructions: Vec<String>,
    /// Judge the device as it is, with nothing lowered
    #[arg(long)]
    native: bool,
    /// Run 64 times as many cases, and the elementary functions in every mode
    #[arg(long)]
    deep: bool,
    /// Run the scaled and guarded strategies even where the probe rules them out
    #[arg(long, conflicts_with = "native")]
    force: bool,
    /// The seed of the cases
    #[arg(long, default_value_t = Plan::default().seed, value_parser = crate::spelling::natural)]
    seed: u64,
    #[command(flatten)]
    device: DeviceChoice,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a page with maps of the wrong results
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Args {
    fn plan(&self) -> Result<Plan> {
        let mut plan = Plan { seed: self.seed, force: self.force, ..Plan::default() };
        if !self.instructions.is_empty() {
            let named = self.instructions.iter().map(|name| Instruction::named(name));
            plan.instructions = named.collect::<Result<Vec<_>, _>>()?.concat();
        }
        plan.functions_in_every_mode = self.deep || !self.instructions.is_empty();
        if self.native {
            plan.variants = vec![Variant::Native];
        }
        if self.deep {
            plan.cases = DEEP_CASES;
        }
        Ok(plan)
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let plan = args.plan()?;
    let paths = [&args.json, &args.junit, &args.html];
    let outputs = paths.into_iter().filter_map(|path| path.as_deref());
    files::check_writable(outputs.clone())?;
    let (device, profile) = args.device.probe()?;

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")?;
    let progress = ProgressBar::new(plan.rows().len() as u64).with_style(style);
    let report = plan.run(&device, &profile, || progress.inc(1));
    progress.finish_and_clear();
    let report = report?;

    files::print_beside(outputs, &report)?;
    let contents = [serde_json::to_string(&report)? + "\n", report.junit(), report.html()];
    let wanted = paths
        .into_iter()
        .zip(contents)
        .filter_map(|(path, text)| Some((path.as_deref()?, text.into_bytes())));
    files::write_all(&wanted.collect::<Vec<_>>())?;
    Ok(if report.passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
