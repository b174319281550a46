//! Four lanes in plain Rust, shaped so that the compiler can vectorise them, and the CPU's own
//! integers as a single lane.

use super::driver::Lanes;
use crate::catalog::Element;
use crate::machine::{Int, Machine, Pair, Table};

#[derive(Clone, Copy)]
pub(super) struct Portable([u32; 4]);

/// Applies a function of two `u32` to each lane.
macro_rules! lanewise {
    ($function:expr, $a:expr, $b:expr) => {{
        let (Portable(a), Portable(b)) = ($a, $b);
        Portable([
            $function(a[0], b[0]),
            $function(a[1], b[1]),
            $function(a[2], b[2]),
            $function(a[3], b[3]),
        ])
    }};
}

macro_rules! binary {
    ($($name:ident = $function:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            lanewise!($function, self, other)
        }
    )*};
}

/// A truth value is a lane of all ones or all zeros.
#[inline(always)]
fn mask(truth: bool) -> u32 {
    u32::from(truth).wrapping_neg()
}

impl Machine for Portable {
    type Wide = Pair<Self>;

    binary!(mul_high = u32::mul_high;);

    #[inline(always)]
    fn lookup(self, table: &Table) -> Self {
        Self(self.0.map(|index| index.lookup(table)))
    }
}

impl Int for Portable {
    type Bool = Self;
    const BITS: u32 = 32;

    binary! {
        add = u32::wrapping_add;
        sub = u32::wrapping_sub;
        mul = u32::wrapping_mul;
        and = <u32 as Int>::and;
        or = <u32 as Int>::or;
        xor = <u32 as Int>::xor;
        shl = u32::wrapping_shl;
        shr = u32::wrapping_shr;
        shr_signed = <u32 as Int>::shr_signed;
        min = Ord::min;
        max = Ord::max;
        min_signed = |a, b| Ord::min(a as i32, b as i32) as u32;
        max_signed = |a, b| Ord::max(a as i32, b as i32) as u32;
        eq = |a, b| mask(a == b);
        lt = |a, b| mask(a < b);
        lt_signed = |a, b| mask((a as i32) < (b as i32));
    }

    #[inline(always)]
    fn constant(value: u64) -> Self {
        Self([value as u32; 4])
    }

    #[inline(always)]
    fn leading_zeros(self) -> Self {
        Self(self.0.map(u32::leading_zeros))
    }

    #[inline(always)]
    fn select(condition: Self, yes: Self, no: Self) -> Self {
        condition.and(yes).or(Self::not(condition).and(no))
    }

    #[inline(always)]
    fn truth(value: bool) -> Self {
        Self([mask(value); 4])
    }

    #[inline(always)]
    fn both(a: Self, b: Self) -> Self {
        a.and(b)
    }

    #[inline(always)]
    fn either(a: Self, b: Self) -> Self {
        a.or(b)
    }

    #[inline(always)]
    fn not(a: Self) -> Self {
        a.xor(Self::truth(true))
    }

    #[inline(always)]
    fn may_hold(Self([a, b, c, d]): Self) -> bool {
        a | b | c | d != 0
    }
}

impl Lanes<4> for Portable {
    type Lane = u32;

    #[inline(always)]
    fn from_array(words: [u32; 4]) -> Self {
        Self(words)
    }

    #[inline(always)]
    fn to_array(self) -> [u32; 4] {
        self.0
    }
}

impl<M: Machine + Element> Lanes<1> for M {
    type Lane = M;

    #[inline(always)]
    fn from_array([word]: [M; 1]) -> Self {
        word
    }

    #[inline(always)]
    fn to_array(self) -> [M; 1] {
        [self]
    }
}
