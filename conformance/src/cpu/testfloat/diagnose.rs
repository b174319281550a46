//! Finds the options under which a file of "wrong" lines would be right.
//!
//! Most such files come from a correct device that was verified as another architecture, or in
//! another mode. From the first wrong line on, every other setting is a candidate, and each block
//! of lines eliminates those that it contradicts. The simplest survivor is the answer.

use subnormal::Env;

use super::{Function, Tolerance};
use crate::oracle::environment;
use crate::oracle::operation::{Answer, Kind, Operands, Type};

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

/// A case's index, and what its line says instead of the outcome under the given options.
pub(super) type Difference = (usize, Answer);

/// The lines before the first wrong one. A file with none pays for them too, so they are packed.
#[derive(Default)]
struct Early {
    count: usize,
    /// Each case's operands, end to end, in as many bytes as each has.
    bytes: Vec<u8>,
    /// Where a line passed only by the given tolerance.
    differences: Vec<Difference>,
}

impl Early {
    fn keep(&mut self, types: &[Type], cases: &[Operands], differences: &[Difference]) {
        let kept = differences.iter().filter(|(i, _)| *i < cases.len());
        self.differences.extend(kept.map(|&(i, found)| (self.count + i, found)));
        self.count += cases.len();
        for case in cases {
            for (ty, bits) in types.iter().zip(case) {
                self.bytes.extend(bits.to_le_bytes());
                self.bytes.truncate(self.bytes.len() - 8 + ty.width() as usize / 8);
            }
        }
    }

    fn cases(&self, types: &[Type]) -> Vec<Operands> {
        let mut bytes = self.bytes.iter();
        let mut operand = |ty: &Type| {
            let low_first = (0..ty.width()).step_by(8).zip(&mut bytes);
            low_first.map(|(shift, &byte)| u64::from(byte) << shift).sum()
        };
        (0..self.count).map(|_| [0, 1, 2].map(|i| types.get(i).map_or(0, &mut operand))).collect()
    }
}

pub(super) struct Diagnosis {
    given: Alternative,
    early: Early,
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
    pub(super) fn observe(
        &mut self,
        cases: &[Operands],
        differences: &[Difference],
        any_wrong: bool,
    ) {
        let types = self.given.function.operation.operands();
        if self.candidates.is_some() {
            self.eliminate(cases, differences);
        } else if any_wrong {
            self.candidates = Some(self.every_candidate());
            self.eliminate(cases, differences);
            let early = std::mem::take(&mut self.early);
            self.eliminate(&early.cases(types), &early.differences);
        } else {
            let kept = cases.len().min(REMEMBERED - self.early.count);
            self.early.keep(types, &cases[..kept], differences);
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

    fn eliminate(&mut self, cases: &[Operands], differences: &[Difference]) {
        let Some(candidates) = self.candidates.as_mut().filter(|all| !all.is_empty()) else {
            return;
        };
        let (mut found, mut room) = (Vec::new(), Vec::new());
        self.given.function.each(cases, &mut found);
        differences.iter().for_each(|&(i, said)| found[i] = said);
        for (cases, found) in cases.chunks(CHUNK).zip(found.chunks(CHUNK)) {
            candidates.retain_mut(|candidate| candidate.fit(cases, found, &mut room));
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
    fn fit(&mut self, cases: &[Operands], found: &[Answer], room: &mut Vec<Answer>) -> bool {
        let (operation, arch) = (self.function.operation, self.function.env.arch);
        let mut differences =
            found.iter().zip(self.function.each(cases, room)).filter(|(a, b)| a != b);
        differences.all(|(&found, &expected)| {
            let tolerance = &mut self.tolerance;
            tolerance.flags |= found.flags != expected.flags;
            if !tolerance.accepts(operation, arch, found, expected) {
                tolerance.invalid_integers |= operation.converts_to_integer();
                tolerance.nans |= !operation.converts_to_integer();
            }
            tolerance.accepts(operation, arch, found, expected)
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
