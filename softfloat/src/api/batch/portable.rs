//! Four lanes in plain Rust, shaped so that the compiler can vectorise them. They become NEON on AArch64.

use super::driver::Lanes;
use crate::machine::{Int, Machine, Native, Pair};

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

impl Native for Portable {
    binary! {
        float_add = u32::float_add;
        float_sub = u32::float_sub;
        float_mul = u32::float_mul;
        float_div = u32::float_div;
    }

    #[inline(always)]
    fn float_sqrt(self) -> Option<Self> {
        let [a, b, c, d] = self.0.map(u32::float_sqrt);
        Some(Self([a?, b?, c?, d?]))
    }

    #[inline(always)]
    fn float_mul_add(self, factor: Self, addend: Self) -> Option<Self> {
        let lane = |lane: usize| self.0[lane].float_mul_add(factor.0[lane], addend.0[lane]);
        Some(Self([lane(0)?, lane(1)?, lane(2)?, lane(3)?]))
    }
}

/// On x86-64 the portable level is SSE2, so there only this test runs these lanes.
#[cfg(test)]
mod tests {
    use super::*;

    const WORDS: [u32; 8] =
        [0, 1, 31, 0x3F80_0001, 0x4049_0FDB, 0x4B00_0000, 0x8000_0000, 0xC2F6_E979];

    #[test]
    fn each_lane_does_what_a_scalar_does() {
        macro_rules! check {
            ($a:ident, $b:ident; $($body:expr),*) => {$(
                for start in 0..WORDS.len() * WORDS.len() {
                    let x = core::array::from_fn(|lane| WORDS[(start + lane) % WORDS.len()]);
                    let y = core::array::from_fn(|lane| WORDS[(start / WORDS.len() + lane) % WORDS.len()]);
                    let ($a, $b) = (Word(Portable::from_array(x)), Word(Portable::from_array(y)));
                    for (lane, found) in $body.0.to_array().into_iter().enumerate() {
                        let ($a, $b) = (Word(x[lane]), Word(y[lane]));
                        assert_eq!(found, $body.0, "{} of {x:X?}, {y:X?}", stringify!($body));
                    }
                }
            )*};
        }
        use crate::machine::Word;
        crate::host::detect();
        check!(a, b;
            a + b, a - b, a * b, a & b, a | b, a ^ b, a << (b & 31), a >> (b & 31), a.shr_signed(b & 31),
            a.min(b), a.max(b), a.min_signed(b), a.max_signed(b), (a ^ b).leading_zeros(),
            Word(a.0.mul_high(b.0)), (a.eq(b) | a.lt_signed(b)).select(a, b), (a.lt(b) & !a.eq(0)).select(a, b),
            a.float_add(b), a.float_sub(b), a.float_mul(b), a.float_div(b | 1),
            ((a ^ b) >> 2).float_sqrt().unwrap_or(a), a.float_mul_add(b, a).unwrap_or(a)
        );
        assert!(Portable::may_hold(Portable([0, 0, u32::MAX, 0])));
        assert!(!Portable::may_hold(Portable::truth(false)));
    }
}
