//! Scalars with float operators, for writing formulas as textbooks do.

use std::cell::Cell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use subnormal::Rounding;
use subnormal::format::{Format, INFINITY, MIN_NORMAL, SIGN};
use subnormal::machine::{Cond, Word};
use subnormal_codegen::graph::{Bits, Op, Recorder, Term, Truth, Value};
use subnormal_codegen::{Function, Operation, Path, Relation};

use crate::plan::Plan;
use crate::{Accuracy, Treatment};

/// The expansion of one instruction, as it is being recorded.
pub(crate) struct Formula<'g> {
    pub recorder: &'g Recorder,
    pub plan: &'g Plan,
    /// The weakest promise among the steps so far.
    pub treatment: Cell<Treatment>,
}

/// A value of a formula: mostly a float of its plan's format, whose operators are exact operations that round once each.
#[derive(Clone, Copy)]
pub(crate) struct Real<'g> {
    pub term: Term,
    pub formula: &'g Formula<'g>,
}

impl<'g> Real<'g> {
    /// Another word of the same formula.
    pub fn with(self, bits: impl Into<Bits<'g>>) -> Self {
        Self { term: bits.into().0.term, ..self }
    }

    /// A truth value of the same formula.
    pub fn with_truth(self, truth: Truth<'g>) -> Self {
        self.with(Word(truth.0))
    }

    /// Its bits. Those of a binary64 are a pair, and a 16-bit float has them in the low half.
    pub fn bits(self) -> Bits<'g> {
        Word(Value::new(self.formula.recorder, self.term))
    }

    pub fn truth(self) -> Truth<'g> {
        Cond(self.bits().0)
    }

    /// Whether only Vulkan's accuracy is asked for.
    pub fn is_lax(self) -> bool {
        self.formula.plan.accuracy == Accuracy::Vulkan
    }

    /// Notes that the formula is not exact.
    pub fn inexact(self) -> Self {
        self.promise(Treatment::SubnormalSafe)
    }

    fn promise(self, treatment: Treatment) -> Self {
        self.formula.treatment.set(self.formula.treatment.get().max(treatment));
        self
    }

    /// An operation on this operand and then `rest`.
    pub fn apply(self, operation: Operation, rest: &[Self]) -> Self {
        let mut operands = [self.term; 3];
        for (slot, operand) in operands[1..].iter_mut().zip(rest) {
            *slot = operand.term;
        }
        let term = self
            .formula
            .recorder
            .borrow_mut()
            .apply(Op::Routine(operation), &operands[..operation.arity()]);
        Self { term, ..self }
    }

    /// A function within Vulkan's bound. Other formats than binary32 have only the inverse root,
    /// which is rounded twice, and so leave the instruction to the device.
    pub fn approximate(self, function: Function, rest: &[Self]) -> Self {
        if self.format() != Format::SINGLE {
            return match function {
                Function::InverseSqrt => self.constant(1.0) / self.sqrt(),
                _ => self.promise(Treatment::Native),
            };
        }
        let result = self.inexact().apply(Operation::Approximate(function), rest);
        if self.formula.plan.method.flush && matches!(function, Function::Log | Function::Log2) {
            return self.with(logarithm_under_flush(self.bits(), result.bits()));
        }
        result
    }

    pub fn relates(self, relation: Relation, other: Self) -> Truth<'g> {
        self.apply(Operation::Compare(relation), &[other]).truth()
    }

    pub fn less(self, other: Self) -> Truth<'g> {
        self.relates(Relation::LESS, other)
    }

    /// This number where the condition holds, and `other` elsewhere.
    pub fn or_else(self, condition: Truth<'g>, other: Self) -> Self {
        if self.format() == Format::DOUBLE {
            let mut graph = self.formula.recorder.borrow_mut();
            return Self {
                term: graph.select_pair(condition.0.term, self.term, other.term),
                ..self
            };
        }
        self.with(condition.select(self.bits(), other.bits()))
    }

    pub fn abs(self) -> Self {
        self.apply(Operation::Abs, &[])
    }

    pub fn min(self, other: Self) -> Self {
        self.apply(Operation::Min, &[other])
    }

    pub fn max(self, other: Self) -> Self {
        self.apply(Operation::Max, &[other])
    }

    pub fn clamp(self, low: Self, high: Self) -> Self {
        if [low.known(), high.known()] == [Some(0), Some(self.format().power_of_two(0))] {
            return self.apply(Operation::Saturate, &[]);
        }
        self.max(low).min(high)
    }

    pub fn integral(self, rounding: Rounding) -> Self {
        self.apply(Operation::Integral(rounding), &[])
    }

    pub fn sqrt(self) -> Self {
        if self.is_lax() {
            self.approximate(Function::Sqrt, &[])
        } else {
            self.apply(Operation::Sqrt, &[])
        }
    }

    pub fn fused(self, factor: Self, addend: Self) -> Self {
        self.apply(Operation::Fma, &[factor, addend])
    }

    /// Fused, unless that is both slower and not asked for.
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        if self.is_lax() && !self.formula.plan.method.fused {
            self.inexact() * factor + addend
        } else {
            self.fused(factor, addend)
        }
    }
}

/// Mends a device's logarithm: that of an operand which flushes to zero is minus infinity. Vulkan
/// defines it for a subnormal but not for zero, where one device gives -127.
pub(crate) fn logarithm_under_flush<'g>(operand: Bits<'g>, result: Bits<'g>) -> Bits<'g> {
    operand.magnitude().lt(MIN_NORMAL).select(SIGN | INFINITY, result)
}

macro_rules! operators {
    ($($operator:ident::$method:ident),*) => {$(
        impl $operator for Real<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.apply(Operation::$operator, &[other])
            }
        }
    )*};
}
operators!(Add::add, Sub::sub, Mul::mul);

impl Div for Real<'_> {
    type Output = Self;

    fn div(self, divisor: Self) -> Self {
        // A power of two whose reciprocal is normal too. Negating the exponent gives that exactly.
        let (least, twice_one) = (self.format().min_normal(), 2 * self.format().power_of_two(0));
        let invertible =
            |&bits: &u64| bits.is_multiple_of(least) && (least..=twice_one - least).contains(&bits);
        match divisor.known().filter(invertible) {
            Some(bits) => self.apply(Operation::Mul, &[self.with_bits(twice_one - bits)]),
            // Without a guard, a safe native division needs the exact one beside it.
            None if self.is_lax() && self.formula.plan.fast_path == Some(Path::Native) => {
                self.inexact().apply(Operation::ApproximateDiv, &[divisor])
            }
            None => self.apply(Operation::Div, &[divisor]),
        }
    }
}

impl Neg for Real<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(Operation::Neg, &[])
    }
}
