//! Finds the options under which a file of "wrong" lines would be right.
//!
//! Most such files come from a correct device that was verified as another architecture, or in
//! another mode. From the first wrong line on, every other setting is a candidate, and each block
//! of lines eliminates those that it contradicts. The simplest survivor is the answer.

use subnormal::Env;

use super::{Function, Tolerance};
use crate::environment;
use crate::operation::{Kind, Operands, Outcome, Type};

/// A candidate must also fit the lines before the first wrong one, and a pipe cannot be read twice.
/// This many are kept for it: more than `gen` writes by default for most operations.
const REMEMBERED: usize = 1 << 17;
/// Once that many lines have been tried, the survivors differ mostly in settings that make no
/// difference, so only the simplest few go on.
const FINALISTS: usize = 16;
/// Lines are tried this many at a time, since most candidates fail within the first few.
const CHUNK: usize = 256;

/// Other options, under which the lines pass.
#[derive(Clone, Copy, Debug)]
pub struct Alternative {
    /// The architecture and modes.
    pub function: Function,
    /// What has to be ignored as well.
    pub tolerance: Tolerance,
    /// How many lines were not tried. They passed as given, long before the first wrong one.
    pub untried: u64,
}

pub(super) struct Diagnosis {
    given: Alternative,
    /// The cases before the first wrong line, and what their lines said.
    early: (Vec<Operands>, Vec<Outcome>),
    /// `None` until a line is wrong.
    candidates: Option<Vec<Alternative>>,
    tried: usize,
}

impl Diagnosis {
    pub(super) fn new(function: Function, tolerance: Tolerance) -> Self {
        let given = Alternative { function, tolerance, untried: 0 };
        Self { given, early: Default::default(), candidates: None, tried: 0 }
    }

    /// Takes in a block of lines, which all passed as given unless `any_wrong`.
    pub(super) fn observe(&mut self, cases: &[Operands], found: &[Outcome], any_wrong: bool) {
        if self.candidates.is_some() {
            self.eliminate(cases, found);
        } else if any_wrong {
            self.candidates = Some(self.every_candidate());
            self.eliminate(cases, found);
            let (cases, found) = std::mem::take(&mut self.early);
            self.eliminate(&cases, &found);
        } else {
            let kept = cases.len().min(REMEMBERED - self.early.0.len());
            self.early.0.extend(&cases[..kept]);
            self.early.1.extend(&found[..kept]);
            self.given.untried += (cases.len() - kept) as u64;
        }
    }

    /// The fewest changes that make every line pass, if any line was wrong.
    pub(super) fn conclude(self) -> Option<Alternative> {
        self.candidates?.into_iter().min_by_key(|candidate| candidate.distance(&self.given))
    }

    fn every_candidate(&self) -> Vec<Alternative> {
        let given = self.given.function;
        let operation = given.operation;
        let has_exact =
            operation.converts_to_integer() || operation.kind() == Kind::RoundToIntegral;
        environment::all()
            .filter(|env| operation.format() == Type::F16 || env.flush_half == given.env.flush_half)
            .flat_map(|env| [false, true].map(|exact| Function { env, exact, ..given }))
            .flat_map(|f| [false, true].map(|denormal_flag| Function { denormal_flag, ..f }))
            .filter(|function| operation.rounds() || function.env.rounding == given.env.rounding)
            .filter(|function| has_exact || function.exact == given.exact)
            .map(|function| Alternative { function, ..self.given })
            .collect()
    }

    fn eliminate(&mut self, cases: &[Operands], found: &[Outcome]) {
        let Some(candidates) = &mut self.candidates else { return };
        for (cases, found) in cases.chunks(CHUNK).zip(found.chunks(CHUNK)) {
            candidates.retain_mut(|candidate| candidate.fit(cases, found));
        }
        self.tried += cases.len();
        if self.tried > REMEMBERED {
            candidates.sort_by_key(|candidate| candidate.distance(&self.given));
            candidates.truncate(FINALISTS);
        }
    }
}

impl Alternative {
    /// Widens the tolerance as far as these lines need. Returns false if none would do.
    fn fit(&mut self, cases: &[Operands], found: &[Outcome]) -> bool {
        let operation = self.function.operation;
        let mut differences = found.iter().zip(self.function.each(cases)).filter(|(a, b)| *a != b);
        differences.all(|(&found, expected)| {
            let tolerance = &mut self.tolerance;
            tolerance.flags |= found.flags != expected.flags;
            if !tolerance.accepts(operation, found, expected) {
                tolerance.invalid_integers |= operation.converts_to_integer();
                tolerance.nans |= !operation.converts_to_integer();
            }
            tolerance.accepts(operation, found, expected)
        })
    }

    /// How far it is from what was given. An explanation that ignores less always comes first.
    fn distance(&self, given: &Self) -> (bool, bool, usize) {
        let (ours, theirs) = (self.function, given.function);
        let overrides_tininess = |env: Env| env.tininess != env.arch.tininess();
        let flushes = |env: Env| (env.flush_inputs, env.flush_outputs, env.flush_half);
        let changes = [
            ours.env.arch != theirs.env.arch,
            ours.env.rounding != theirs.env.rounding,
            overrides_tininess(ours.env) != overrides_tininess(theirs.env),
            flushes(ours.env) != flushes(theirs.env),
            ours.exact != theirs.exact,
            ours.denormal_flag != theirs.denormal_flag,
        ];
        let Tolerance { nans, invalid_integers, flags } = self.tolerance;
        (flags, nans || invalid_integers, changes.into_iter().filter(|&changed| changed).count())
    }
}
