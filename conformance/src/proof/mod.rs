//! Proofs that the emitted code is right for all inputs, by the SMT solver Bitwuzla.
//!
//! A [`Claim`] says that a template equals SMT-LIB's floating-point theory wherever it holds,
//! that a rewrite rule's sides are equal, or that a rule of the guard analysis is sound.
//! Its problem asks for an input on which that fails, so `unsat` is
//! a proof. `docs/proofs.md` gives the assumptions.
//!
//! ```no_run
//! use std::time::Duration;
//! use subnormal_conformance::proof::{Effort, Prover, Verdict, claims};
//!
//! let mut prover = Prover::new(Duration::from_secs(60))?;
//! for claim in claims().filter(|claim| claim.effort == Effort::Quick) {
//!     assert_eq!(prover.prove(&claim)?, Verdict::Proved);
//! }
//! # Ok::<(), subnormal_conformance::proof::Error>(())
//! ```

mod claims;
mod export;
mod formats;
mod guards;
mod problem;
mod scaling;
mod solver;
mod standard;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Duration;

pub use claims::{Effort, claims, guard_claim, topics};
use export::{BOOL, INPUTS, WORD};
pub use formats::Routine;
pub use guards::Arithmetic;
use problem::Form;
pub use problem::Problem;
pub use solver::Error;
use solver::{Answer, Solver};
use subnormal::Env;
use subnormal_codegen::graph::rules::TRUTH_INPUT;
use subnormal_codegen::guard::{self, Inference};
use subnormal_codegen::{self as codegen, Template};

use crate::cpu::recorded::{Code, counterparts};
use crate::cpu::testfloat::arguments_text;
use crate::oracle::environment;
use crate::oracle::operation::Operation;

/// Something to prove.
#[derive(Clone, Debug)]
pub struct Claim {
    /// What it is about, for a person.
    pub title: String,
    /// The kind of code, or `None` for a rule or a fact of the theory.
    pub code: Option<Code>,
    /// How long its proof takes.
    pub effort: Effort,
    /// What it says.
    pub statement: Statement,
}

/// What a claim says.
#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// Wherever the template holds, it gives the standard's result.
    Routine {
        /// The operation of `subnormal eval` that explains a case.
        operation: Operation,
        /// What the template computes.
        computes: codegen::Operation,
        /// The rounding mode.
        rounding: subnormal::Rounding,
        /// Whether subnormal operands and results become zeros.
        flush: bool,
        /// The code.
        template: Template,
    },
    /// The same for binary16 or binary64.
    OtherFormat(Routine),
    /// Wherever a rule's condition holds, its sides are equal.
    Rule([Template; 2]),
    /// Scaling two small terms by 2 to this power scales their rounded sum.
    Scaling(i32),
    /// What a rule of the guard analysis derives is true, given the [`Facts`](Self::Facts).
    Guard {
        /// The rule.
        rule: guard::Rule,
        /// Whether the right results are those with subnormals flushed.
        flush: bool,
        /// Its code.
        inference: Inference,
    },
    /// The theory's operation has the properties from which the guard rules are proved.
    Facts(Arithmetic),
}

/// What the solver made of a claim.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It holds for all inputs.
    Proved,
    /// It fails for some input.
    Refuted(Counterexample),
    /// The solver ran out of time or gave up, which shows nothing.
    Undecided,
}

/// An input for which a claim fails.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    /// The operands' words, or a rule's `a`, `b`, `c`, `d` and `p`.
    pub inputs: Vec<u32>,
    /// What the template gives, or the rule's right side.
    pub found: u64,
    /// The command that shows the right result of an operation.
    pub command: Option<String>,
    /// For a guard rule, a line on each operand and on the result: what it is, and is taken for.
    pub knowledge: Vec<String>,
}

impl Statement {
    /// The sort of each input.
    fn inputs(&self) -> Vec<&'static str> {
        match self {
            Self::Routine { computes, .. } => vec![WORD; computes.arity()],
            Self::OtherFormat(routine) => vec![WORD; routine.input_count()],
            Self::Scaling(_) => vec![WORD; 2],
            Self::Guard { .. } => vec![WORD; 3],
            Self::Facts(arithmetic) => vec![WORD; arithmetic.arity()],
            Self::Rule(_) => {
                (0..=TRUTH_INPUT).map(|i| if i == TRUTH_INPUT { BOOL } else { WORD }).collect()
            }
        }
    }

    /// The environment in which `subnormal eval` gives the standard's result.
    fn env(&self) -> Env {
        match *self {
            Self::Routine { rounding, flush, .. } => claims::env(rounding, flush),
            Self::OtherFormat(Routine { rounding, flush, .. }) => {
                Env { flush_half: flush, ..claims::env(rounding, flush) }
            }
            Self::Rule(_) | Self::Scaling(_) | Self::Guard { .. } | Self::Facts(_) => {
                Env::default()
            }
        }
    }
}

impl Claim {
    /// The operation that it is about, or `None` for a rule or a fact of the theory.
    pub fn operation(&self) -> Option<Operation> {
        match self.statement {
            Statement::Routine { operation, .. }
            | Statement::OtherFormat(Routine { operation, .. }) => Some(operation),
            Statement::Rule(_)
            | Statement::Scaling(_)
            | Statement::Guard { .. }
            | Statement::Facts(_) => None,
        }
    }

    /// Whether it belongs to one of the [`topics`].
    pub fn is_about(&self, topic: &str) -> bool {
        if let Statement::OtherFormat(Routine { operation, .. }) = self.statement {
            return operation.name() == topic;
        }
        let Statement::Routine { operation, computes, .. } = self.statement else {
            let of_guards = matches!(self.statement, Statement::Guard { .. } | Statement::Facts(_));
            return topic == if of_guards { claims::GUARDS } else { claims::RULES };
        };
        let named = Operation::ALL.iter().find(|operation| operation.name() == topic);
        named.is_some_and(|&named| {
            named == operation || counterparts(named, self.statement.env()) == [computes]
        })
    }

    /// The claim that this one's [`problem`](Self::problem) takes for granted, if there is one.
    pub fn lemma(&self) -> Option<Self> {
        claims::lemma(&self.statement)
    }

    /// The problem that proves it, given its [`lemma`](Self::lemma).
    ///
    /// # Panics
    /// If the theory lacks the operation or its rounding mode, which is so for none of [`claims()`].
    pub fn problem(&self) -> Problem {
        Problem::new(&self.statement, Form::Easiest)
    }
}

/// Proves claims, and solves no problem twice.
#[derive(Debug)]
pub struct Prover {
    solver: Solver,
    limit: Duration,
    answers: HashMap<Problem, Answer>,
}

impl Prover {
    /// Finds Bitwuzla, which will have `limit` for each problem.
    pub fn new(limit: Duration) -> Result<Self, Error> {
        Ok(Self { solver: Solver::find()?, limit, answers: HashMap::new() })
    }

    /// Decides a claim, and its lemma with it.
    ///
    /// # Panics
    /// As [`Claim::problem`] does.
    pub fn prove(&mut self, claim: &Claim) -> Result<Verdict, Error> {
        let mut answer = self.solve(claim.problem())?;
        if let (Answer::Unsat, Some(lemma)) = (answer, claim.lemma()) {
            answer = self.solve(lemma.problem())?;
        }
        // A failure may be the lemma's, or need a product that the operands don't have.
        let direct = Problem::new(&claim.statement, Form::Direct);
        if let Answer::Sat { .. } = answer {
            answer = self.solve(direct.clone())?;
        }
        Ok(match answer {
            Answer::Unsat => Verdict::Proved,
            Answer::Unknown => Verdict::Undecided,
            Answer::Sat { case } => Verdict::Refuted(self.counterexample(claim, &direct, case)?),
        })
    }

    fn solve(&mut self, problem: Problem) -> Result<Answer, Error> {
        Ok(match self.answers.entry(problem) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let answer =
                    self.solver.check(&new.key().script(), new.key().cases(), self.limit)?;
                *new.insert(answer)
            }
        })
    }

    fn counterexample(
        &self,
        claim: &Claim,
        problem: &Problem,
        case: usize,
    ) -> Result<Counterexample, Error> {
        let (count, owners) = match &claim.statement {
            Statement::Guard { inference, .. } => {
                (inference.premises.len(), guards::owners(inference).collect())
            }
            statement => (statement.inputs().len(), Vec::new()),
        };
        let parts = Vec::from_iter(owners.iter().copied().flat_map(guards::explaining_names));
        let mut names = [&INPUTS[..count], &["found"]].concat();
        names.extend(parts.iter().map(String::as_str));
        let values = self.solver.values(&problem.script_of(case..case + 1), &names)?;
        let words = Vec::from_iter(values.iter().map(|&value| value as u32));
        let (inputs, found) = (words[..count].to_vec(), values[count]);
        let explained = owners.iter().zip(words[count + 1..].as_chunks().0);
        let knowledge = explained.map(|(owner, &parts)| guards::explain(owner, parts)).collect();
        let command = claim.operation().map(|operation| {
            let [a, b, c] = [0, 1, 2].map(|i| inputs.get(i).map_or(0, |&word| u64::from(word)));
            let wide = operation.operands()[0].width() > 32;
            let operands = match &claim.statement {
                Statement::OtherFormat(routine) => routine.operands(&inputs),
                _ if wide => [b << 32 | a, 0, 0],
                _ => [a, b, c],
            };
            let operands = arguments_text(operation, operands);
            let options = environment::options(claim.statement.env());
            format!("subnormal eval {} {options} {operands}", operation.name())
        });
        Ok(Counterexample { inputs, found, command, knowledge })
    }
}
