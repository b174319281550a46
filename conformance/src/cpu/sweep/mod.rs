//! Exhaustive runs against the host FPU, or the exact reference where the FPU has no answer.
//!
//! A sweep is a list of [`Job`]s. Each tests one [`Subject`] on one [`Space`] of cases.
//!
//! ```
//! use subnormal::{Arch, Env};
//! use subnormal_conformance::oracle::operation::Operation;
//! use subnormal_conformance::cpu::sweep::{Job, Shard, Space, Subject, Sweep};
//!
//! let job = Job::new(Operation::FromF16, Env::new(Arch::X86), &Subject::SCALAR, Space::All);
//! let mut sweep = Sweep::new(Vec::from_iter(job), Shard::WHOLE);
//! while sweep.step().is_some() {}
//! let tally = &sweep.results().jobs[0].tally;
//! assert_eq!((tally.cases(), tally.wrong), (1 << 16, 0));
//! ```

mod job;
mod releases;
mod results;
mod space;
mod subject;
mod templates;

use std::time::{Duration, Instant};

pub use job::Job;
pub use releases::{Part, RELEASE, Releases};
pub use results::{Error, Example, Key, MAX_EXAMPLES, Merger, Record, Results, Shard, Tally};
pub use space::{BLOCK, Space};
pub use subject::{Runner, Subject};

/// One shard of some jobs, run a short step at a time so that it can be saved in between.
pub struct Sweep {
    jobs: Vec<Job>,
    results: Results,
}

impl Sweep {
    /// The blocks that each thread checks in one step: well under a second's work.
    const STEP: u64 = 2048;

    /// A sweep that has not started.
    pub fn new(jobs: Vec<Job>, shard: Shard) -> Self {
        let record = |job: &Job| Record {
            key: job.key(),
            oracle: job.oracle().into(),
            tally: Tally::default(),
            seconds: 0.0,
            releases: Releases::default(),
        };
        let (version, release) = (Results::VERSION, RELEASE.into());
        let results = Results { version, release, shard, jobs: jobs.iter().map(record).collect() };
        Self { jobs, results }
    }

    /// Carries on from the saved results of the same sweep, whichever release wrote them.
    pub fn resume(&mut self, saved: Results) -> Result<(), Error> {
        self.results.check_same_sweep(&saved)?;
        if saved.shard != self.results.shard {
            return Err(Error::Different("another shard"));
        }
        self.results.jobs = saved.jobs;
        Ok(())
    }

    /// What has been found so far.
    pub fn results(&self) -> &Results {
        &self.results
    }

    /// Checks some more blocks on rayon's threads. Returns the index of the first unfinished job,
    /// or `None` if the sweep is finished.
    pub fn step(&mut self) -> Option<usize> {
        let Results { shard, jobs: records, .. } = &mut self.results;
        let rest = |record: &Record| {
            let range = shard.range(record.key.blocks);
            range.start + record.tally.done..range.end
        };
        let index = records.iter().position(|record| !rest(record).is_empty())?;
        let first = &records[index];
        let in_step = |record: &&Record| {
            rest(record) == rest(first)
                && first.key == Key { subject: first.key.subject.clone(), ..record.key.clone() }
        };
        let jobs = &self.jobs[index..][..records[index..].iter().take_while(in_step).count()];
        let mut positions = rest(first);
        let most = Self::STEP * rayon::current_num_threads() as u64;
        positions.end = positions.end.min(positions.start + most);
        let start = Instant::now();
        let checked = job::check(jobs, positions);
        // The jobs share the time that has passed as they shared the threads.
        let busy: Duration = checked.iter().map(|&(_, time)| time).sum();
        let scale = start.elapsed().div_duration_f64(busy.max(Duration::from_nanos(1)));
        for ((job, record), (tally, time)) in jobs.iter().zip(&mut records[index..]).zip(checked) {
            record.releases.add(RELEASE, Part::of(&tally));
            record.absorb(job.oracle(), tally, time.as_secs_f64() * scale);
        }
        Some(index)
    }
}
