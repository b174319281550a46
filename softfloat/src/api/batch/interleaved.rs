//! Several vectors as one machine.
//!
//! A long routine is a chain in which each instruction waits for the last, and a CPU looks too few
//! instructions ahead to start on the next vector meanwhile. Doing each step for several vectors in
//! turn puts independent work side by side, and halves the time.

use super::driver::Lanes;
use crate::machine::{Double, Int, Machine, Pair};

/// `WAYS` vectors of `L` lanes.
#[derive(Clone, Copy)]
pub(super) struct Interleaved<M, const L: usize, const WAYS: usize>(pub [M; WAYS]);

/// An array like `$like`, with an expression's value for each way. A closure would not be compiled
/// with the instructions of the machine.
macro_rules! each {
    ($like:expr, $way:ident => $value:expr) => {{
        let (mut values, mut $way) = ($like, 0);
        while $way < WAYS {
            values[$way] = $value;
            $way += 1;
        }
        values
    }};
}

macro_rules! words {
    ($($name:ident($($other:ident)?)),*) => {$(
        #[inline(always)]
        fn $name(self $(, $other: Self)?) -> Self {
            Self(each!(self.0, way => self.0[way].$name($($other.0[way])?)))
        }
    )*};
}

macro_rules! comparisons {
    ($($name:ident),*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self::Bool {
            each!(Self::truth(false), way => self.0[way].$name(other.0[way]))
        }
    )*};
}

macro_rules! logic {
    ($($name:ident($($other:ident)?)),*) => {$(
        #[inline(always)]
        fn $name(a: Self::Bool $(, $other: Self::Bool)?) -> Self::Bool {
            each!(a, way => M::$name(a[way] $(, $other[way])?))
        }
    )*};
}

impl<M: Lanes<L>, const L: usize, const WAYS: usize> Int for Interleaved<M, L, WAYS> {
    type Bool = [M::Bool; WAYS];
    const BITS: u32 = M::BITS;

    words!(add(b), sub(b), mul(b), and(b), or(b), xor(b), shl(b), shr(b), shr_signed(b));
    words!(min(b), max(b), min_signed(b), max_signed(b), leading_zeros(), nonzero());
    comparisons!(eq, lt, lt_signed);
    logic!(both(b), either(b), not());

    #[inline(always)]
    fn constant(value: u64) -> Self {
        Self([M::constant(value); WAYS])
    }

    #[inline(always)]
    fn select(condition: Self::Bool, yes: Self, no: Self) -> Self {
        Self(each!(no.0, way => M::select(condition[way], yes.0[way], no.0[way])))
    }

    #[inline(always)]
    fn truth(value: bool) -> Self::Bool {
        [M::truth(value); WAYS]
    }

    #[inline(always)]
    fn may_hold(condition: Self::Bool) -> bool {
        condition.into_iter().any(M::may_hold)
    }
}

impl<M: Lanes<L>, const L: usize, const WAYS: usize> Machine for Interleaved<M, L, WAYS> {
    type Wide = Pair<Self>;
    const IS_QUICK_ONLY: bool = true;

    words!(short_to_float());

    /// To save registers, the compiler would put the chains back one after another.
    #[inline(always)]
    fn mul_high(self, other: Self) -> Self {
        Self(each!(self.0, way => self.0[way].mul_high(other.0[way]).in_order()))
    }

    #[inline(always)]
    fn mul_shifted(self, factor: u64, amount: Self) -> Pair<Self> {
        let zero = <M::Wide as Int>::constant(0);
        let wide = each!([zero; WAYS], way => self.0[way].mul_shifted(factor, amount.0[way]));
        Pair::join(
            Self(each!(self.0, way => wide[way].high())),
            Self(each!(self.0, way => wide[way].low())),
        )
    }

    #[inline(always)]
    fn lookup<const N: usize>(self, table: &[u32; N]) -> Self {
        Self(each!(self.0, way => self.0[way].lookup(table)))
    }
}
