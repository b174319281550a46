//! Compares one subject with an oracle, block by block.

use std::ops::Range;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use subnormal::{Arch, Env};

use super::space::Block;
use super::subject::ColumnKernel;
use super::{BLOCK, Example, Key, MAX_EXAMPLES, Runner, Space, Subject, Tally};
use crate::cpu::batch::Word;
use crate::cpu::testfloat::{Tolerance, arguments_text, outcome_text};
use crate::oracle::environment;
use crate::oracle::host::HostFpu;
use crate::oracle::operation::{Answer, Operands, Operation};
use crate::oracle::reference;

/// One subject's operation in one environment, over one space.
pub struct Job {
    operation: Operation,
    env: Env,
    space: Space,
    subject: &'static str,
    tolerance: Tolerance,
    kernel: Runner,
    fpu: Option<HostFpu>,
}

/// A thread's working memory, which holds one block.
struct Scratch {
    block: Block,
    /// The oracle's outcomes, which are this block's if `has_expected`.
    expected: Vec<Answer>,
    has_expected: bool,
    found: Vec<Answer>,
}

impl Scratch {
    fn new() -> Self {
        let [expected, found] = [(); 2].map(|()| vec![Answer::default(); BLOCK]);
        Self { block: Block::new(), expected, has_expected: false, found }
    }
}

/// Checks jobs that differ only in their subject, and asks the oracle once for all of them.
/// Gives each one's tally, and the time that the threads spent on it.
pub(super) fn check(jobs: &[Job], positions: Range<u64>) -> Vec<(Tally, Duration)> {
    let nothing = || vec![<(Tally, Duration)>::default(); jobs.len()];
    let blocks = (positions.start as usize..positions.end as usize).into_par_iter();
    let check_block = |(scratch, words): &mut (Scratch, _), position: usize| {
        let mut clock = Instant::now();
        jobs[0].space.fill(jobs[0].operation, position as u64, &mut scratch.block);
        scratch.has_expected = false;
        let timed = |job: &Job| {
            let tally = job.check_block(scratch, words);
            let start = std::mem::replace(&mut clock, Instant::now());
            (tally, clock - start)
        };
        jobs.iter().map(timed).collect()
    };
    let memory = || (Scratch::new(), [(); 2].map(|()| vec![0; BLOCK]));
    blocks.with_min_len(16).map_init(memory, check_block).reduce(nothing, |mut all, later| {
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
        // A subject that knows no architectures gives IEEE 754's quiet NaNs, which signal on this one.
        (!tolerance.nans || env.arch != Arch::MipsLegacy).then_some(())?;
        let (kernel, fpu) = (kernel(operation, env)?, HostFpu::for_env(operation, env));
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

    /// `words` is room for two columns of results.
    fn check_block(&self, scratch: &mut Scratch, words: &mut [Vec<u32>; 2]) -> Tally {
        let arity = self.operation.operands().len();
        let mut tally = Tally { done: 1, ..Tally::default() };
        let needs_a_look = match &self.kernel {
            Runner::Cases(kernel) => {
                self.ask_oracle(scratch);
                kernel(&scratch.block.cases, &mut scratch.found);
                true
            }
            Runner::Words(kernel) => {
                let columns = &scratch.block.columns.each_ref().map(|column| &column[..])[..arity];
                let [ours, theirs] = words;
                let flags = kernel(columns, ours);
                let mut agrees = |fpu: HostFpu| {
                    (fpu.map(columns, theirs) == flags || self.tolerance.flags)
                        && self.words_agree(ours, theirs)
                };
                !self.fpu.is_some_and(&mut agrees)
                    && self.unpack(kernel, ours, flags, scratch, &mut tally)
            }
            Runner::Wide(kernel) => {
                self.ask_oracle(scratch);
                let column =
                    |i: usize| Vec::from_iter(scratch.block.cases.iter().map(|case| case[i]));
                let columns: Vec<_> = (0..arity).map(column).collect();
                let mut ours = [0; BLOCK];
                let flags = kernel(&Vec::from_iter(columns.iter().map(Vec::as_slice)), &mut ours);
                self.unpack(kernel, &ours, flags, scratch, &mut tally)
            }
        };
        if needs_a_look {
            self.count_mismatches(scratch, &mut tally);
        }
        tally
    }

    /// Gets the block's cases and their right outcomes, unless another job already has.
    fn ask_oracle(&self, Scratch { block, expected, has_expected, .. }: &mut Scratch) {
        if !std::mem::replace(has_expected, true) {
            let cases = block.cases();
            match self.fpu {
                Some(fpu) => fpu.each(cases, expected),
                None => reference::each(self.operation, self.env, cases, expected),
            }
        }
    }

    /// Compares a column kernel's results and flags with the oracle's. If they differ, it gives each
    /// case an outcome in `scratch.found`, and returns true.
    fn unpack<W: Word>(
        &self,
        kernel: &ColumnKernel<W>,
        results: &[W],
        flags: u8,
        scratch: &mut Scratch,
        tally: &mut Tally,
    ) -> bool {
        self.ask_oracle(scratch);
        let Scratch { block: Block { cases, .. }, expected, found, .. } = scratch;
        let (mut all, mut differences) = (0, 0);
        for (outcome, word) in expected.iter().zip(results) {
            all |= outcome.flags;
            differences |= outcome.bits ^ word.into_bits();
        }
        let suspect = flags != all && !self.tolerance.flags;
        if !suspect && differences == 0 {
            return false;
        }
        // Flags are known only for the block. If they are wrong, each case is run alone to find out
        // whose they are.
        for (index, found) in found.iter_mut().enumerate() {
            *found = Answer::new(results[index].into_bits(), expected[index].flags);
            if suspect {
                let words = cases[index].map(W::from_bits);
                let alone = words.each_ref().map(std::slice::from_ref);
                found.flags =
                    kernel(&alone[..self.operation.operands().len()], &mut [W::default()]);
            }
        }
        if suspect && found == expected {
            let [found, expected] = [flags, all].map(|flags| format!("flags {flags:02X}"));
            let command = self.command(cases[0]) + " # first of a block wrong only together";
            tally.examples.push(Example { command, found, expected });
            tally.wrong += 1;
        }
        true
    }

    fn count_mismatches(
        &self,
        Scratch { block, expected, found, .. }: &Scratch,
        tally: &mut Tally,
    ) {
        for (index, (&found, &expected)) in found.iter().zip(expected).enumerate() {
            if found != expected
                && !self.tolerance.accepts(self.operation, self.env.arch, found, expected)
            {
                tally.wrong += 1;
                if tally.examples.len() < MAX_EXAMPLES {
                    let [found, expected] =
                        [found, expected].map(|o| outcome_text(self.operation, o));
                    let command = self.command(block.cases[index]);
                    tally.examples.push(Example { command, found, expected });
                }
            }
        }
    }

    fn words_agree(&self, ours: &[u32], theirs: &[u32]) -> bool {
        let outcome = |&word: &u32| Answer::new(word.into(), 0);
        let agree = |(a, b)| {
            a == b || self.tolerance.accepts(self.operation, self.env.arch, outcome(a), outcome(b))
        };
        ours == theirs || ours.iter().zip(theirs).all(agree)
    }

    fn command(&self, case: Operands) -> String {
        let exact = if self.operation.converts_to_integer() { " --exact" } else { "" };
        let (name, options) = (self.operation.name(), environment::options(self.env));
        format!("subnormal eval {name} {options}{exact} {}", arguments_text(self.operation, case))
    }
}
