//! The machine that writes down what a routine does, instead of doing it.

use std::cell::RefCell;

use subnormal::format::Binary32Words;
use subnormal::machine::{Cond, Int, Machine, Pair, Word};

use super::{Graph, Node, Op, Term};

/// A graph that [`Value`]s add to.
pub type Recorder = RefCell<Graph>;

/// A recorded word.
pub type Bits<'g> = Word<Value<'g>>;
/// A recorded truth value.
pub type Truth<'g> = Cond<Value<'g>>;

/// A handle to a term. Constants need no graph, so routines can make them from nothing.
#[derive(Clone, Copy)]
pub struct Value<'g> {
    /// The term in the graph.
    pub term: Term,
    recorder: Option<&'g Recorder>,
}

impl<'g> Value<'g> {
    /// A term of the graph that is being recorded.
    pub fn new(recorder: &'g Recorder, term: Term) -> Self {
        Self { term, recorder: Some(recorder) }
    }

    /// Another term of the same graph.
    pub(super) fn with(self, term: Term) -> Self {
        Self { term, ..self }
    }

    /// Records `op` of `operands`.
    #[inline(never)]
    pub fn apply(op: Op, operands: &[Self]) -> Self {
        let args = std::array::from_fn(|index| {
            operands.get(index).map_or(Term::FALSE, |value| value.term)
        });
        let node = Node { op, args };
        let recorder = operands.iter().find_map(|value| value.recorder);
        let term = match recorder {
            Some(graph) => graph.borrow_mut().simplify(node),
            None => node.fold().expect("only operations that fold are applied to bare constants"),
        };
        Self { term, recorder }
    }

    /// [`apply`](Self::apply) for words.
    pub fn word<const N: usize>(op: Op, operands: [Bits<'g>; N]) -> Bits<'g> {
        Word(Self::apply(op, &operands.map(|word| word.0)))
    }
}

impl Graph {
    /// Adds what a routine makes of a term.
    pub(crate) fn record(&mut self, term: Term, routine: impl FnOnce(Bits) -> Bits) -> Term {
        let recorder = Recorder::new(std::mem::replace(self, Self::new(self.dialect)));
        let result = routine(Word(Value::new(&recorder, term))).0.term;
        *self = recorder.into_inner();
        result
    }
}

macro_rules! binary {
    ($($name:ident = $op:ident),*) => {$(
        fn $name(self, other: Self) -> Self {
            Self::apply(Op::$op, &[self, other])
        }
    )*};
}

impl Binary32Words for Value<'_> {}

impl Machine for Value<'_> {
    type Wide = Pair<Self>;

    binary!(mul_high = MulHigh);
}

impl Int for Value<'_> {
    type Bool = Self;
    const BITS: u32 = 32;

    binary!(add = Add, sub = Sub, mul = Mul, and = And, or = Or, xor = Xor);
    binary!(shl = Shl, shr = Shr, shr_signed = Sar, eq = Eq, lt = ULt, lt_signed = SLt);
    binary!(min = UMin, max = UMax, min_signed = SMin, max_signed = SMax);

    fn constant(value: u64) -> Self {
        Self { term: Term::Const(value as u32), recorder: None }
    }

    fn leading_zeros(self) -> Self {
        Self::apply(Op::Clz, &[self])
    }

    fn signum(self) -> Self {
        Self::apply(Op::Signum, &[self])
    }

    fn select(condition: Self, yes: Self, no: Self) -> Self {
        Self::apply(Op::Select, &[condition, yes, no])
    }

    fn truth(value: bool) -> Self {
        Self::constant(value.into())
    }

    fn both(a: Self, b: Self) -> Self {
        Self::apply(Op::Both, &[a, b])
    }

    fn either(a: Self, b: Self) -> Self {
        Self::apply(Op::Either, &[a, b])
    }

    fn not(a: Self) -> Self {
        Self::apply(Op::Not, &[a])
    }

    fn may_hold(condition: Self) -> bool {
        condition.term != Term::FALSE
    }
}
