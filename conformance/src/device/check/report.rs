//! The results of a check. Its JSON form is this structure.

use std::fmt;

use serde::Serialize;
use subnormal_lowering::{Denorm, Round, Strategy};

use super::{Map, Ulps};
use crate::device::probe::Profile;

/// The float modes that an instruction is asked to obey.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Mode {
    /// What happens to subnormals.
    pub denorm: Denorm,
    /// How results are rounded.
    pub round: Round,
}

/// The form in which a kernel is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "String")]
pub enum Variant {
    /// As it is, declaring only modes that the device reports.
    Native,
    /// Lowered with no target, which is the default.
    Portable,
    /// Lowered with one strategy, for the probed target.
    Targeted(Strategy),
}

/// Everything that a check found. `Display` gives a table for a terminal.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The version of this structure's JSON form: [`Report::FORMAT_VERSION`].
    pub format_version: u32,
    /// Whether nothing failed. See [`Run::failed`].
    pub passed: bool,
    /// The device.
    pub profile: Profile,
    /// The number of cases in each run.
    pub cases: usize,
    /// The seed that they came from.
    pub seed: u64,
    /// The forms that each kernel was run in.
    pub variants: Vec<Variant>,
    /// The results for each instruction and mode.
    pub rows: Vec<Row>,
}

/// One instruction in one mode.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// The instruction's name.
    pub instruction: &'static str,
    /// The mode.
    #[serde(flatten)]
    pub mode: Mode,
    /// Where the cases lay.
    pub tried: Map,
    /// One for each of the report's variants.
    pub runs: Vec<Run>,
}

/// One kernel on all the cases.
#[derive(Clone, Debug, Serialize)]
pub struct Run {
    /// Its form.
    pub variant: Variant,
    /// Whether it makes the check fail. A native run beside lowered ones is only for comparison.
    pub failed: bool,
    /// What came of it.
    #[serde(flatten)]
    pub outcome: Finding,
}

/// What came of a run.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    /// It ran.
    Results(Tally),
    /// It could not run on this device, for this reason.
    NotRun(String),
}

/// The two verdicts on a run, as counts of cases.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    /// Results that are not exact, and should be.
    pub wrong: u64,
    /// Native results that differ from the pass's where IEEE 754 and SPIR-V fix none.
    pub free: u64,
    /// Results that Vulkan forbids under the modes in force.
    pub forbidden: u64,
    /// The worst errors of an elementary function, in the default mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ulps: Option<Ulps>,
    /// Where the wrong results lay.
    pub map: Map,
    /// The first few wrong results, and the first few forbidden ones.
    pub examples: Vec<Example>,
}

/// A case that went wrong, in upper-case hex.
#[derive(Clone, Debug, Serialize)]
pub struct Example {
    /// The operands.
    pub operands: Vec<String>,
    /// The exact result.
    pub expected: String,
    /// The device's result.
    pub got: String,
    /// Whether Vulkan allows it.
    pub allowed: bool,
}

impl Mode {
    /// Every mode, the default first.
    pub const ALL: [Self; 4] = [
        Self { denorm: Denorm::Preserve, round: Round::Nearest },
        Self { denorm: Denorm::Preserve, round: Round::Zero },
        Self { denorm: Denorm::Flush, round: Round::Nearest },
        Self { denorm: Denorm::Flush, round: Round::Zero },
    ];
}

impl Run {
    /// The verdicts, if it ran.
    pub fn tally(&self) -> Option<&Tally> {
        match &self.outcome {
            Finding::Results(tally) => Some(tally),
            Finding::NotRun(_) => None,
        }
    }
}

impl Report {
    /// The current value of [`Report::format_version`].
    pub const FORMAT_VERSION: u32 = 1;

    /// Every run, with its row.
    pub fn runs(&self) -> impl Iterator<Item = (&Row, &Run)> {
        self.rows.iter().flat_map(|row| row.runs.iter().map(move |run| (row, run)))
    }

    /// The rows in which something ran.
    pub(super) fn rows_that_ran(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.runs.iter().any(|run| run.tally().is_some()))
    }

    /// Each variant's results in a sentence.
    pub(super) fn summaries(&self) -> impl Iterator<Item = (Variant, String)> {
        self.variants.iter().map(|&variant| {
            let runs = || self.runs().map(|(_, run)| run).filter(move |run| run.variant == variant);
            let count = |test: fn(&Tally) -> bool| {
                runs().filter_map(Run::tally).filter(|tally| test(tally)).count()
            };
            let mut reasons: Vec<_> = runs()
                .filter_map(|run| match &run.outcome {
                    Finding::NotRun(reason) => Some(reason.as_str()),
                    Finding::Results(_) => None,
                })
                .collect();
            let not_run = reasons.len();
            reasons.sort_unstable();
            reasons.dedup();
            let ran = count(|_| true);
            let verdicts = format!(
                "{} of {ran} runs with no wrong result, {} with none that Vulkan forbids",
                count(|tally| tally.wrong == 0),
                count(|tally| tally.forbidden == 0)
            );
            let skipped = format!("{not_run} not run ({})", reasons.join("; "));
            let parts = [(ran > 0).then_some(verdicts), (not_run > 0).then_some(skipped)];
            (variant, parts.into_iter().flatten().collect::<Vec<_>>().join("; "))
        })
    }

    /// The overall verdict in a sentence.
    pub(super) fn conclusion(&self) -> String {
        let subject = if self.variants == [Variant::Native] { "native" } else { "lowered" };
        match self.runs().filter(|(_, run)| run.failed).count() {
            0 => format!("PASS: every {subject} result is exact where it should be"),
            failed => format!("FAIL: wrong results in {failed} of the {subject} runs"),
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:?},{:?}", self.denorm, self.round).to_lowercase())
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Targeted(strategy) => f.pad(&format!("{strategy:?}").to_lowercase()),
            _ => f.pad(&format!("{self:?}").to_lowercase()),
        }
    }
}

impl From<Variant> for String {
    fn from(variant: Variant) -> Self {
        variant.to_string()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Results(tally) = self else { return f.pad("not run") };
        let ieee = match (tally.wrong, tally.free) {
            (0, 0) => "exact".to_owned(),
            (0, free) => format!("{free} differ*"),
            (wrong, _) => format!("{wrong} wrong"),
        };
        match tally.forbidden {
            0 => f.pad(&format!("{ieee}, allowed")),
            forbidden => f.pad(&format!("{ieee}, {forbidden} forbidden")),
        }
    }
}

impl fmt::Display for Ulps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [ordinary, all] = [self.ordinary, self.all]
            .map(|error| if error < 1e4 { format!("{error:.2}") } else { format!("{error:.1e}") });
        write!(f, "{ordinary} / {all}")
    }
}

impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.allowed { "" } else { " (forbidden)" };
        write!(f, "{} gave {}, not {}{verdict}", self.operands.join(" "), self.got, self.expected)
    }
}

/// What the star in a verdict means.
pub(super) const STAR: &str =
    "* These differ from the pass's results only where IEEE 754 and SPIR-V fix none.";

/// What the errors of a function mean.
const ULPS: &str = "The worst error in last places: for operands from 1/16 to 3 in size / for all.";

impl Report {
    /// Writes a table with a column for each variant, and a blank line.
    fn table<'r>(
        &self,
        f: &mut fmt::Formatter<'_>,
        rows: impl Iterator<Item = &'r Row>,
        cell: impl Fn(&Run) -> String,
    ) -> fmt::Result {
        let heading = ["instruction".to_owned(), "mode".to_owned()].into_iter();
        let mut lines =
            vec![heading.chain(self.variants.iter().map(Variant::to_string)).collect::<Vec<_>>()];
        lines.extend(rows.map(|row| {
            let names = [row.instruction.to_owned(), row.mode.to_string()].into_iter();
            names.chain(row.runs.iter().map(&cell)).collect()
        }));
        let width =
            |column: usize| lines.iter().map(|cells| cells[column].len()).max().unwrap_or(0);
        let widths: Vec<_> = (0..lines[0].len()).map(width).collect();
        for cells in &lines {
            let padded = cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
            writeln!(f, "{}", padded.collect::<String>().trim_end())?;
        }
        writeln!(f)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.profile.reported)?;
        writeln!(
            f,
            "{} cases a run, seed {}. Each cell: IEEE 754's verdict, then Vulkan's.\n",
            self.cases, self.seed
        )?;
        self.table(f, self.rows_that_ran(), |run| run.outcome.to_string())?;
        let ulps = |run: &Run| run.tally()?.ulps;
        let has_ulps = |row: &&Row| row.runs.iter().any(|run| ulps(run).is_some());
        if self.rows.iter().any(|row| has_ulps(&row)) {
            writeln!(f, "{ULPS}\n")?;
            self.table(f, self.rows.iter().filter(has_ulps), |run| {
                ulps(run).map_or("not run".into(), |ulps| ulps.to_string())
            })?;
        }
        if self
            .runs()
            .filter_map(|(_, run)| run.tally())
            .any(|tally| tally.wrong == 0 && tally.free > 0)
        {
            writeln!(f, "{STAR}\n")?;
        }
        let mut failures = self.runs().filter(|(_, run)| run.failed).peekable();
        while let Some((row, run)) = failures.next() {
            let examples = run.tally().into_iter().flat_map(|tally| &tally.examples);
            if let Some(example) = examples.min_by_key(|example| example.allowed) {
                writeln!(f, "{} {} {}: {example}", row.instruction, row.mode, run.variant)?;
            }
            if failures.peek().is_none() {
                writeln!(f)?;
            }
        }
        for (variant, summary) in self.summaries() {
            writeln!(f, "{variant:9}{summary}")?;
        }
        f.write_str(&self.conclusion())
    }
}
