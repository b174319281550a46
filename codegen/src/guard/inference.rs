//! Each rule of the analysis, recorded for all operands so that a solver can prove it.
//!
//! Nothing here restates a rule. It calls the functions that the analysis calls, on symbols.

use std::cell::Cell;

use subnormal::machine::{Cond, Word};

use super::STRICTEST;
use super::analysis::SIGN_CHANGES;
use super::bounds::{Bound, NORMAL, Operands, SUBNORMAL, exact_bound, native_bound};
use super::check::{Checks, Passes, Test};
use super::int::{Int, Symbol, select_truth};
use super::screen::{self, Damage, Facts};
use crate::graph::rules::Dialect;
use crate::graph::{Graph, Node, Op, Recorder, Term, Truth, Value};
use crate::{Fpu, Method, Operation, Template};

/// A step that the analysis takes, from what it knows of some values to what it knows of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// The bound of a constant.
    Constant,
    /// The bound of a node that is computed as in the fallback.
    Exact(Op),
    /// That an operation's native template is right, and the bound of its result.
    Native(Operation),
    /// What a negation or an absolute value keeps of its operand's facts.
    SignChange(Operation),
    /// The bound of a value that passes a guard's test.
    Test,
    /// How a native result may be wrong, when a screen leaves its operands untested.
    Untested(Operation),
    /// That a value which passes a screen's test is right, and its bound.
    Confirm,
}

/// What the analysis knows of a value, as terms. The first four are about the right value, and all
/// but `nonzero` say nothing of zeros, infinities and NaNs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Knowledge {
    /// Its magnitude is at least 2 to this power.
    pub floor: Term,
    /// It is a multiple of 2 to this power.
    pub quantum: Term,
    /// Whether it is positive.
    pub positive: Term,
    /// Whether it is never zero, nor subnormal under flush.
    pub nonzero: Term,
    /// Whether the fast path may have another value. The other two describe that case.
    pub may_be_wrong: Term,
    /// Both values are below 2 to this power, unless it is [`ANY_SIZE`](Self::ANY_SIZE).
    pub below: Term,
    /// Whether the wrong value is a zero or a NaN.
    pub vanishes: Term,
}

/// An operand of an [`Inference`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Premise {
    /// Its right value.
    pub right: Term,
    /// Its value on the fast path.
    pub fast: Term,
    /// Whether it is a constant. Its knowledge is then derived from its bits, and not assumed.
    pub is_constant: Term,
    /// What is known of it.
    pub knowledge: Knowledge,
}

/// A rule as straight-line code. Its inputs are words about which only the premises are known, and
/// the first of them are the operands' right values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inference {
    /// The code, with each node after its operands.
    pub nodes: Vec<Node>,
    /// The operands.
    pub premises: Vec<Premise>,
    /// Whether the first two operands are the same value.
    pub are_same: Term,
    /// The floor of the plan's tests.
    pub limit: Term,
    /// Whether the analysis takes the step.
    pub applies: Term,
    /// What it then knows of the result.
    pub conclusion: Knowledge,
}

impl Rule {
    /// Every rule that the analysis uses in a mode.
    pub fn all(flush: bool) -> Vec<Self> {
        let operations = Operation::all();
        let is_native = |&operation: &Operation| {
            Template::native(operation, Self::method(flush)).holds != Term::FALSE
        };
        // An input stands for all that is neither a routine nor a selection.
        let ops = operations.iter().copied().map(Op::Routine).chain([Op::Select, Op::Input(0)]);
        let mut rules = vec![Self::Constant, Self::Test];
        rules.extend(ops.map(Self::Exact));
        rules.extend(SIGN_CHANGES.map(Self::SignChange));
        rules.extend(operations.iter().copied().filter(is_native).map(Self::Native));
        if !flush {
            let untested = operations.into_iter().map(Self::Untested);
            rules.extend(untested.filter(|rule| rule.record(flush).applies != Term::FALSE));
            rules.push(Self::Confirm);
        }
        rules
    }

    /// The method under which the most operations have a native template.
    pub fn method(flush: bool) -> Method {
        Method { flush, fpu: Fpu::Flushing, fused: true, dialect: DIALECT, ..Method::default() }
    }

    fn arity(self) -> usize {
        match self {
            Self::Constant | Self::Test | Self::Confirm => 1,
            Self::Exact(op) => op.arity(),
            Self::Native(operation) | Self::SignChange(operation) | Self::Untested(operation) => {
                operation.arity()
            }
        }
    }

    /// Runs the rule on unknown operands.
    pub fn record(self, flush: bool) -> Inference {
        let recorder = Recorder::new(Graph::new(DIALECT));
        let inputs = Inputs { recorder: &recorder, count: Cell::new(0) };
        let right = [(); 3].map(|()| inputs.word());
        let takes_wrong = match self {
            Self::Constant | Self::Exact(_) | Self::Native(_) | Self::Test => false,
            Self::SignChange(_) => !flush,
            Self::Untested(_) | Self::Confirm => true,
        };
        let fast = if takes_wrong { right.map(|_| inputs.word()) } else { right };
        let is_constant =
            right.map(|_| if self == Self::Constant { true.into() } else { inputs.truth() });
        let facts = [0, 1, 2].map(|at| {
            let constant = Bound::constant(right[at], flush);
            let bound = Bound::select(is_constant[at], constant, inputs.bound());
            let may_be_wrong = Truth::from(takes_wrong) & !is_constant[at] & inputs.truth();
            let damage = Damage { below: inputs.word(), vanishes: inputs.truth() };
            Facts { bound, may_be_wrong, damage }
        });
        let (bounds, are_same) = (facts.map(|facts| facts.bound), inputs.truth());
        let (operands, limit) =
            (Operands { bounds, is_constant, bits: right, are_same }, inputs.word());

        let (first, always) = (facts[0], Truth::from(true));
        let passes = |passes| inputs.passes(fast[0], limit, passes);
        let (applies, conclusion) = match self {
            Self::Constant => (always, first),
            Self::Exact(op) => (always, Facts::right(exact_bound(op, &operands))),
            Self::Native(operation) => {
                let (is_safe, bound) = native_bound(operation, &operands, flush);
                (is_safe, Facts::right(bound))
            }
            Self::SignChange(operation) => {
                (always, first.with_sign_of(exact_bound(Op::Routine(operation), &operands)))
            }
            Self::Test => (passes(Passes::ZerosAndNans), Facts::right(first.bound.raised(limit))),
            Self::Untested(operation) => screen::untested(operation, facts, &operands, limit)
                .unwrap_or((false.into(), first)),
            Self::Confirm => {
                let [small, other] = [true, false].map(|is| passes(Passes::confirming(is)));
                let passed = select_truth::<Symbol>(first.damage.is_small(), small, other);
                (first.may_be_wrong & passed, first.confirmed(limit))
            }
        };
        let premise = |at: usize| Premise {
            right: right[at].0.0.term,
            fast: fast[at].0.0.term,
            is_constant: is_constant[at].0.term,
            knowledge: facts[at].into(),
        };
        Inference {
            nodes: recorder.borrow().nodes().to_vec(),
            premises: (0..self.arity()).map(premise).collect(),
            are_same: are_same.0.term,
            limit: limit.0.0.term,
            applies: applies.0.term,
            conclusion: conclusion.into(),
        }
    }
}

impl Knowledge {
    /// The `below` of a wrong value that may have any size.
    pub const ANY_SIZE: i32 = screen::ANY_SIZE;

    /// Whether it says no more than that the value is right.
    pub fn is_empty(&self) -> bool {
        let is_low = |term: Term| term.constant().is_some_and(|bits| bits as i32 <= SUBNORMAL);
        is_low(self.floor)
            && is_low(self.quantum)
            && [self.positive, self.nonzero] == [Term::FALSE; 2]
    }
}

impl Inference {
    /// The floors that a plan's tests may have.
    pub const LIMITS: std::ops::RangeInclusive<i32> = NORMAL..=STRICTEST;
}

/// With every integer operation, so that none is rewritten into longer code.
const DIALECT: Dialect =
    Dialect { wide_multiply: true, leading_zeros: true, find_msb: true, integer_sign: true };

impl From<Facts<Symbol<'_>>> for Knowledge {
    fn from(Facts { bound, may_be_wrong, damage }: Facts<Symbol<'_>>) -> Self {
        Self {
            floor: bound.floor.0.0.term,
            quantum: bound.quantum.0.0.term,
            positive: bound.positive.0.term,
            nonzero: bound.nonzero.0.term,
            may_be_wrong: may_be_wrong.0.term,
            below: damage.below.0.0.term,
            vanishes: damage.vanishes.0.term,
        }
    }
}

/// A supply of unknowns.
struct Inputs<'g> {
    recorder: &'g Recorder,
    count: Cell<u32>,
}

impl<'g> Inputs<'g> {
    fn word(&self) -> Symbol<'g> {
        let input = Op::Input(self.count.replace(self.count.get() + 1));
        Symbol(Word(Value::new(self.recorder, self.recorder.borrow_mut().apply(input, &[]))))
    }

    fn truth(&self) -> Truth<'g> {
        self.word().less_than(0)
    }

    fn bound(&self) -> Bound<Symbol<'g>> {
        let [floor, quantum] = [(); 2].map(|()| self.word());
        let [positive, nonzero, decays, sparse] = [(); 4].map(|()| self.truth());
        Bound { floor, quantum, positive, nonzero, decays, sparse }
    }

    /// Whether a value passes the emitted test against `2^limit`: alone, or where it shares its
    /// comparison with an earlier and a later value.
    fn passes(&self, value: Symbol<'g>, limit: Symbol<'g>, passes: Passes) -> Truth<'g> {
        let [before, after] = [(); 2].map(|()| (self.word(), Passes::ZerosAndNans));
        let mut passed = Truth::from(false);
        for floor in Inference::LIMITS {
            for tested in [&[(value, passes)][..], &[before, (value, passes), after]] {
                let (mut checks, mut code) = (Checks::default(), self.recorder.borrow_mut());
                for &(value, passes) in tested {
                    checks.add(value.0.0.term, Test { floor, passes }, &mut code);
                }
                let pass = checks.pass(Term::TRUE, &mut code);
                drop(code);
                passed = passed | limit.0.eq(floor as u32) & Cond(Value::new(self.recorder, pass));
            }
        }
        passed
    }
}
