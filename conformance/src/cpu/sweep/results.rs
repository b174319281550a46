//! What a sweep found: the file that it resumes from, and the merging of shards.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Part, Releases, Space, Subject};
use crate::cpu::testfloat::Value;
use crate::oracle::environment;
use crate::oracle::operation::Operation;

/// The most mismatches that one job keeps.
pub const MAX_EXAMPLES: usize = 5;

/// Why results cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A shard is not written as `I/N`.
    #[error("a shard is I/N, with N at least 1 and I at most N")]
    Shard,
    /// The text is not a sweep's results.
    #[error("not the results of a sweep")]
    Malformed(#[from] serde_json::Error),
    /// No sweep could have written them, for this reason.
    #[error("the results are damaged: {0}")]
    Damaged(String),
    /// They name this kind of thing, by this name, and there is none.
    #[error("the results name the {0} {1:?}, which this release does not know")]
    Unknown(&'static str, String),
    /// The format is not the one that this release knows.
    #[error("format version {0} is not version {v}, the one this release reads", v = Results::VERSION)]
    Version(u32),
    /// Two results that should be of the same sweep differ in this.
    #[error("the results are from a different sweep, with {0}")]
    Different(&'static str),
    /// A shard was given twice.
    #[error("shard {0} is given twice")]
    Duplicate(Shard),
}

/// One of N equal parts of every job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// The only shard of one.
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// Its positions among `blocks`.
    pub(super) fn range(self, blocks: u64) -> Range<u64> {
        let end = |index: u32| (u128::from(blocks) * u128::from(index)).div_ceil(self.count.into());
        end(self.index - 1) as u64..end(self.index) as u64
    }
}

/// Reads `I/N`. Shard 0 is another name for shard N, so an array of jobs may count from 0 or 1.
impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count @ 1..))) if index <= count => {
                Ok(Self { index: if index == 0 { count } else { index }, count })
            }
            _ => Err(Error::Shard),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

/// What a job covers. It is the same on every machine and in every shard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key {
    /// The operation's name.
    pub operation: String,
    /// The environment, as options of `subnormal eval`.
    pub options: String,
    /// The name of what is tested.
    pub subject: String,
    /// The set of cases.
    pub space: Space,
    /// The number of blocks in all shards together.
    pub blocks: u64,
}

/// A case that came out wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Example {
    /// The `subnormal eval` command for it.
    pub command: String,
    /// The subject's result and flags.
    pub found: String,
    /// The oracle's.
    pub expected: String,
}

impl Example {
    /// Puts `0x` before the operands that `eval` would take for decimals. Release 0.1.0 did not.
    fn respell(&mut self, operation: Operation) {
        let (command, comment) =
            self.command.split_at(self.command.find(" #").unwrap_or(self.command.len()));
        let mut words: Vec<_> = command.split(' ').map(String::from).collect();
        for (word, &ty) in words.iter_mut().rev().zip(operation.operands().iter().rev()) {
            if let Ok(bits) = u64::from_str_radix(word, 16) {
                *word = Value { ty, bits }.argument();
            }
        }
        self.command = words.join(" ") + comment;
    }
}

/// The findings over some blocks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// The number of blocks checked.
    pub done: u64,
    /// The number of wrong cases.
    pub wrong: u64,
    /// The first few of them.
    pub examples: Vec<Example>,
}

impl Tally {
    /// The number of cases checked.
    pub fn cases(&self) -> u64 {
        Part::of(self).cases()
    }

    pub(super) fn absorb(&mut self, later: Self) {
        self.done = self.done.saturating_add(later.done);
        self.wrong = self.wrong.saturating_add(later.wrong);
        self.examples.extend(later.examples);
        self.examples.truncate(MAX_EXAMPLES);
    }
}

/// How far one job has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// What it covers.
    #[serde(flatten)]
    pub key: Key,
    /// `fpu` or `reference`, or `mixed` where machines differed.
    pub oracle: String,
    /// What it found.
    #[serde(flatten)]
    pub tally: Tally,
    /// The time spent on it.
    pub seconds: f64,
    /// The tally, divided among the releases that were tested.
    #[serde(default)]
    pub releases: Releases,
}

impl Record {
    /// Checks that a stored record is of a real job, and fills in what release 0.1.0 left out.
    fn restore(&mut self, release: &str, shard: Shard) -> Result<(), Error> {
        let Self { key, tally, releases, .. } = self;
        let unknown = |what, name: &String| Error::Unknown(what, name.clone());
        let operation = Operation::named(&key.operation);
        let operation = operation.ok_or_else(|| unknown("operation", &key.operation))?;
        if !environment::all().any(|env| environment::options(env) == key.options) {
            return Err(unknown("environment", &key.options));
        }
        if !Subject::ALL.iter().any(|subject| subject.name == key.subject) {
            return Err(unknown("subject", &key.subject));
        }
        if releases.0.is_empty() {
            releases.add(release, Part::of(tally));
        }
        let share = shard.range(key.blocks);
        let fault = if !Space::of(operation).contains(&key.space) {
            "has no such space"
        } else if key.blocks != key.space.blocks(operation) {
            "has the wrong number of `blocks`"
        } else if tally.done > share.end - share.start {
            "counts more blocks than its shard has"
        } else if tally.wrong > tally.cases() || tally.wrong < tally.examples.len() as u64 {
            "has an impossible number of wrong cases"
        } else if releases.total() != Part::of(tally) {
            "has `releases` that do not add up to its counts"
        } else {
            tally.examples.iter_mut().for_each(|example| example.respell(operation));
            return Ok(());
        };
        Err(Error::Damaged(format!("{} {fault}", key.operation)))
    }

    pub(super) fn absorb(&mut self, oracle: &str, tally: Tally, seconds: f64) {
        if tally.done > 0 && self.oracle != oracle {
            self.oracle = if self.tally.done == 0 { oracle } else { "mixed" }.into();
        }
        self.tally.absorb(tally);
        self.seconds += seconds;
    }
}

/// The state of one shard of a sweep.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// The version of this format.
    pub version: u32,
    /// The release of Subnormal that last wrote them. Each job says which were tested.
    pub release: String,
    /// Which part of each job this is.
    pub shard: Shard,
    /// The jobs, in the order in which they run.
    pub jobs: Vec<Record>,
}

impl Results {
    /// The format that this release reads and writes. It changes when a space does.
    pub const VERSION: u32 = 1;

    /// Reads a results file.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let text = text.trim_start_matches('\u{FEFF}');
        let Header { version } = serde_json::from_str(text)?;
        if version != Self::VERSION {
            return Err(Error::Version(version));
        }
        let mut results: Self = serde_json::from_str(text)?;
        if results.jobs.is_empty() {
            return Err(Error::Damaged("they have no jobs".into()));
        }
        results.jobs.iter_mut().try_for_each(|job| job.restore(&results.release, results.shard))?;
        Ok(results)
    }

    /// The number of a job's blocks that are in this shard.
    pub fn share(&self, job: &Record) -> u64 {
        let Range { start, end } = self.shard.range(job.key.blocks);
        end - start
    }

    /// Whether every block of the shard has been checked.
    pub fn is_finished(&self) -> bool {
        self.jobs.iter().all(|job| job.tally.done == self.share(job))
    }

    pub(super) fn check_same_sweep(&self, other: &Self) -> Result<(), Error> {
        if self.shard.count != other.shard.count {
            Err(Error::Different("another number of shards"))
        } else if !self.jobs.iter().map(|job| &job.key).eq(other.jobs.iter().map(|job| &job.key)) {
            Err(Error::Different("other operations, options or subjects"))
        } else {
            Ok(())
        }
    }
}

/// The shards of a sweep, gathered into one verdict.
#[derive(Clone, Debug)]
pub struct Merger {
    total: Results,
    /// Whether each shard seen had finished.
    finished: BTreeMap<u32, bool>,
}

impl Merger {
    /// Starts from any one shard.
    pub fn new(first: Results) -> Self {
        Self { finished: [(first.shard.index, first.is_finished())].into(), total: first }
    }

    /// Adds another shard of the same sweep.
    pub fn add(&mut self, part: Results) -> Result<(), Error> {
        self.total.check_same_sweep(&part)?;
        if self.finished.contains_key(&part.shard.index) {
            return Err(Error::Duplicate(part.shard));
        }
        self.finished.insert(part.shard.index, part.is_finished());
        for (total, job) in self.total.jobs.iter_mut().zip(part.jobs) {
            total.releases.absorb(&job.releases);
            total.absorb(&job.oracle, job.tally, job.seconds);
        }
        Ok(())
    }

    /// The sums over all the shards added.
    pub fn jobs(&self) -> &[Record] {
        &self.total.jobs
    }

    /// The shards that were not added, or were interrupted.
    pub fn missing(&self) -> impl Iterator<Item = Shard> {
        let count = self.total.shard.count;
        let missing = (1..=count).filter(|index| self.finished.get(index) != Some(&true));
        missing.map(move |index| Shard { index, count })
    }
}
