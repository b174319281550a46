//! The integers that the bound and screen rules are written in.
//!
//! The pass runs each rule on `i32`. The prover runs the same rule on a [`Symbol`], which records
//! it for all inputs at once. So a rule cannot branch on its numbers: it selects.

use std::ops::{Add, BitAnd, BitOr, Not, Sub};

use subnormal::machine::{Cond, Word};

use crate::graph::{Bits, Op, Truth, Value};

/// A signed 32-bit integer. An `i32` may stand wherever a second one is expected.
pub(super) trait Int:
    Copy
    + From<i32>
    + Add<Output = Self>
    + Add<i32, Output = Self>
    + Sub<Output = Self>
    + Sub<i32, Output = Self>
    + BitAnd<Output = Self>
    + BitAnd<i32, Output = Self>
{
    /// A truth value.
    type Bool: Copy
        + From<bool>
        + BitAnd<Output = Self::Bool>
        + BitOr<Output = Self::Bool>
        + Not<Output = Self::Bool>;

    fn less_than(self, other: impl Into<Self>) -> Self::Bool;
    fn select(condition: Self::Bool, yes: impl Into<Self>, no: impl Into<Self>) -> Self;
    /// The quotient by `2^places`, rounded down.
    fn shifted_right(self, places: u32) -> Self;
    /// The place of the highest one: -1 for zero.
    fn highest_one(self) -> Self;

    fn at_least(self, other: impl Into<Self>) -> Self::Bool {
        !self.less_than(other)
    }

    fn lesser(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        Self::select(self.less_than(other), self, other)
    }

    fn greater(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        Self::select(self.less_than(other), other, self)
    }
}

impl Int for i32 {
    type Bool = bool;

    fn less_than(self, other: impl Into<Self>) -> bool {
        self < other.into()
    }

    fn select(condition: bool, yes: impl Into<Self>, no: impl Into<Self>) -> Self {
        if condition { yes.into() } else { no.into() }
    }

    fn shifted_right(self, places: u32) -> Self {
        self >> places
    }

    fn highest_one(self) -> Self {
        31 - self.leading_zeros() as i32
    }
}

/// An integer whose operations are recorded in a graph.
#[derive(Clone, Copy)]
pub(super) struct Symbol<'g>(pub Bits<'g>);

impl From<i32> for Symbol<'_> {
    fn from(value: i32) -> Self {
        Self(Word::from(value as u32))
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident),*) => {$(
        impl<Other: Into<Self>> $operator<Other> for Symbol<'_> {
            type Output = Self;
            fn $method(self, other: Other) -> Self {
                Self(self.0.$method(other.into().0))
            }
        }
    )*};
}
operators!(Add::add, Sub::sub, BitAnd::bitand);

impl<'g> Int for Symbol<'g> {
    type Bool = Truth<'g>;

    fn less_than(self, other: impl Into<Self>) -> Truth<'g> {
        Cond(Value::word(Op::SLt, [self.0, other.into().0]).0)
    }

    fn select(condition: Truth<'g>, yes: impl Into<Self>, no: impl Into<Self>) -> Self {
        Self(condition.select(yes.into().0, no.into().0))
    }

    fn shifted_right(self, places: u32) -> Self {
        Self(self.0.shr_signed(places))
    }

    fn highest_one(self) -> Self {
        Self(Value::word(Op::Msb, [self.0]))
    }
}

/// [`Int::select`] for truth values.
pub(super) fn select_truth<N: Int>(condition: N::Bool, yes: N::Bool, no: N::Bool) -> N::Bool {
    (condition & yes) | (!condition & no)
}
