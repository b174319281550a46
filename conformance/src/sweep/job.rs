//! Compares one subject with an oracle, block by block.

use std::ops::Range;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use subnormal::Env;

use super::space::{self, Columns};
use super::{BLOCK, Example, Kernel, Key, MAX_EXAMPLES, Space, Subject, Tally};
use crate::host::Fpu;
use crate::operation::{Operands, Operation, Outcome};
use crate::testfloat::{Tolerance, arguments_text, outcome_text};
use crate::{environment, reference};

/// One subject's operation in one environment, over one space.
pub struct Job {
    operation: Operation,
    env: Env,
    space: Space,
    subject: &'static str,
    tolerance: Tolerance,
    kernel: Kernel,
    fpu: Option<Fpu>,
}

/// A thread's working memory, which holds one block.
struct Scratch {
    columns: Box<Columns>,
    cases: Vec<Operands>,
    outcomes: [Vec<Outcome>; 2],
    words: [Vec<u32>; 2],
    /// Whether the cases and the oracle's outcomes are this block's.
    has_expected: bool,
}

impl Scratch {
    fn new() -> Self {
        Self {
            columns: Box::new([[0; BLOCK]; 3]),
            cases: vec![Operands::default(); BLOCK],
            outcomes: [(); 2].map(|()| vec![Outcome::default(); BLOCK]),
            words: [(); 2].map(|()| vec![0; BLOCK]),
            has_expected: false,
        }
    }
}

/// Checks jobs that differ only in their subject, and asks the oracle once for all of them.
/// Gives each one's tally, and the time that the threads spent on it.
pub(super) fn check(jobs: &[Job], positions: Range<u64>) -> Vec<(Tally, Duration)> {
    let nothing = || vec![<(Tally, Duration)>::default(); jobs.len()];
    let blocks = (positions.start as usize..positions.end as usize).into_par_iter();
    let check_block = |scratch: &mut Scratch, position: usize| {
        let mut clock = Instant::now();
        jobs[0].space.fill(jobs[0].operation, position as u64, &mut scratch.columns);
        scratch.has_expected = false;
        let timed = |job: &Job| {
            let tally = job.check_block(scratch);
            let start = std::mem::replace(&mut clock, Instant::now());
            (tally, clock - start)
        };
        jobs.iter().map(timed).collect()
    };
    blocks.with_min_len(16).map_init(Scratch::new, check_block).reduce(nothing, |mut all, later| {
        for ((tally, time), (more, longer)) in all.iter_mut().zip(later) {
            tally.absorb(more);
            *time += longer;
        }
        all
    })
}

impl Job {
    /// Returns `None` if the subject lacks this operation or environment, or the space does not
    /// suit the operation.
    pub fn new(operation: Operation, env: Env, subject: &Subject, space: Space) -> Option<Self> {
        Space::of(operation).contains(&space).then_some(())?;
        let &Subject { name, tolerance, kernel, .. } = subject;
        let (kernel, fpu) = (kernel(operation, env)?, Fpu::for_env(operation, env));
        Some(Self { operation, env, space, subject: name, tolerance, kernel, fpu })
    }

    pub(super) fn key(&self) -> Key {
        Key {
            operation: self.operation.name().into(),
            options: environment::options(self.env),
            subject: self.subject.into(),
            space: self.space,
            blocks: self.space.blocks(self.operation),
        }
    }

    pub(super) fn oracle(&self) -> &'static str {
        if self.fpu.is_some() { "fpu" } else { "reference" }
    }

    fn check_block(&self, scratch: &mut Scratch) -> Tally {
        let Scratch { columns, cases, outcomes, words: [ours, theirs], has_expected } = scratch;
        let [found, expected] = outcomes;
        let arity = self.operation.operands().len();
        let slices = &columns.each_ref().map(|column| &column[..])[..arity];
        let mut tally = Tally { done: 1, ..Tally::default() };
        let mut expect_each = || {
            if std::mem::replace(has_expected, true) {
                return;
            }
            space::cases(self.operation, columns, cases);
            match self.fpu {
                Some(fpu) => fpu.each(cases, expected),
                None => reference::each(self.operation, self.env, cases, expected),
            }
        };
        match &self.kernel {
            Kernel::Cases(kernel) => {
                expect_each();
                kernel(cases, found);
            }
            Kernel::Words(kernel) => {
                let flags = kernel(slices, ours);
                if let Some(fpu) = self.fpu {
                    let flags_agree = fpu.map(slices, theirs) == flags || self.tolerance.flags;
                    if flags_agree && self.words_agree(ours, theirs) {
                        return tally;
                    }
                }
                expect_each();
                // Flags are known only for the block. If they are wrong, each case is run alone
                // to find out whose they are.
                let (mut all, mut differences) = (0, 0);
                for (outcome, &word) in expected.iter().zip(&*ours) {
                    all |= outcome.flags;
                    differences |= outcome.bits ^ u64::from(word);
                }
                let suspect = flags != all && !self.tolerance.flags;
                if !suspect && differences == 0 {
                    return tally;
                }
                for (index, found) in found.iter_mut().enumerate() {
                    *found = Outcome { bits: ours[index].into(), ..expected[index] };
                    if suspect {
                        let alone = columns.each_ref().map(|column| &column[index..=index]);
                        found.flags = kernel(&alone[..arity], &mut [0]);
                    }
                }
                if suspect && found == expected {
                    let [found, expected] = [flags, all].map(|flags| format!("flags {flags:02X}"));
                    let command =
                        self.command(cases[0]) + " # first of a block wrong only together";
                    tally.examples.push(Example { command, found, expected });
                    tally.wrong += 1;
                }
            }
        }
        for ((&case, &found), &expected) in cases.iter().zip(&*found).zip(&*expected) {
            if found != expected && !self.tolerance.accepts(self.operation, found, expected) {
                tally.wrong += 1;
                if tally.examples.len() < MAX_EXAMPLES {
                    let [found, expected] =
                        [found, expected].map(|o| outcome_text(self.operation, o));
                    tally.examples.push(Example { command: self.command(case), found, expected });
                }
            }
        }
        tally
    }

    fn words_agree(&self, ours: &[u32], theirs: &[u32]) -> bool {
        let outcome = |&word: &u32| Outcome { bits: word.into(), flags: 0 };
        let agree =
            |(a, b)| a == b || self.tolerance.accepts(self.operation, outcome(a), outcome(b));
        ours == theirs || ours.iter().zip(theirs).all(agree)
    }

    fn command(&self, case: Operands) -> String {
        let exact = if self.operation.converts_to_integer() { " --exact" } else { "" };
        let (name, options) = (self.operation.name(), environment::options(self.env));
        format!("subnormal eval {name} {options}{exact} {}", arguments_text(self.operation, case))
    }
}
