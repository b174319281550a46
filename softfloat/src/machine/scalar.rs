//! The machine of one `u32`, with the CPU's 64-bit arithmetic for wide words.

use core::hint::select_unpredictable;

use super::{Cond, Machine, Wide, Word};

impl From<Wide<u32>> for u64 {
    #[inline(always)]
    fn from(wide: Wide<u32>) -> Self {
        (u64::from(wide.high.0) << 32) | u64::from(wide.low.0)
    }
}

macro_rules! primitives {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($($argument: $type),*) -> $result {
            $body
        }
    )*};
}

macro_rules! binary {
    ($($name:ident -> $result:ty = |$a:ident, $b:ident| $body:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $b: Self) -> $result {
            let $a = self;
            $body
        }
    )*};
}

/// Machines disagree on longer shifts, so the tests see to it that no routine makes one.
#[inline(always)]
fn in_range(amount: u32) -> u32 {
    debug_assert!(amount < u32::BITS, "a shift by {amount}");
    amount
}

/// Zeros appended to a dividend and its divisor. They keep both above 32 bits, so that the test
/// which compilers put before a 64-bit division always goes the same way.
const PADDING: u32 = 9;

impl Machine for u32 {
    type Bool = bool;

    /// A dividend has at most 25 bits, and must fit in 64 after its shifts.
    const DIVISION_BITS: u32 = 64 - 25 - PADDING;

    binary! {
        add -> u32 = |a, b| a.wrapping_add(b);
        sub -> u32 = |a, b| a.wrapping_sub(b);
        mul -> u32 = |a, b| a.wrapping_mul(b);
        mul_high -> u32 = |a, b| a.mul_wide(b).high.0;
        mul_wide -> Wide<u32> = |a, b| (u64::from(a) * u64::from(b)).into();
        and -> u32 = |a, b| a & b;
        or -> u32 = |a, b| a | b;
        xor -> u32 = |a, b| a ^ b;
        shl -> u32 = |a, b| a.wrapping_shl(in_range(b));
        shr -> u32 = |a, b| a.wrapping_shr(in_range(b));
        shr_signed -> u32 = |a, b| (a as i32).wrapping_shr(in_range(b)) as u32;
        min -> u32 = |a, b| select_unpredictable(a < b, a, b);
        max -> u32 = |a, b| select_unpredictable(a < b, b, a);
        min_signed -> u32 = |a, b| select_unpredictable(a.lt_signed(b), a, b);
        max_signed -> u32 = |a, b| select_unpredictable(a.lt_signed(b), b, a);
        eq -> bool = |a, b| a == b;
        lt -> bool = |a, b| a < b;
        lt_signed -> bool = |a, b| (a as i32) < (b as i32);
    }

    primitives! {
        constant(value: u32) -> u32 = value;
        select(condition: bool, yes: u32, no: u32) -> u32 = select_unpredictable(condition, yes, no);
        truth(value: bool) -> bool = value;
        both(a: bool, b: bool) -> bool = a & b;
        either(a: bool, b: bool) -> bool = a | b;
        not(a: bool) -> bool = !a;
        may_hold(condition: bool) -> bool = condition;
        root_estimate(significand: Word<u32>, doubling: Word<u32>) -> Word<u32> =
            Word(super::root::by_table(significand.0, doubling.0));
        wide_add(a: Wide<u32>, b: Wide<u32>) -> Wide<u32> = u64::from(a).wrapping_add(b.into()).into();
        wide_shl(a: Wide<u32>, amount: Word<u32>) -> Wide<u32> = u64::from(a).wrapping_shl(amount.0).into();
        wide_select(condition: Cond<u32>, yes: Wide<u32>, no: Wide<u32>) -> Wide<u32> =
            select_unpredictable(condition.0, u64::from(yes), u64::from(no)).into();
        wide_negate_if(condition: Cond<u32>, a: Wide<u32>) -> Wide<u32> =
            Self::wide_select(condition, u64::from(a).wrapping_neg().into(), a);
    }

    #[inline(always)]
    fn leading_zeros(self) -> u32 {
        u32::leading_zeros(self)
    }

    #[inline(always)]
    fn headroom(self) -> u32 {
        // Counting in a word that cannot be zero saves the test for that.
        u32::leading_zeros(self << 1 | 1)
    }

    #[inline(always)]
    fn wide_high_sticky(a: Wide<u32>) -> Word<u32> {
        // Adding all ones to the low word carries out of it unless it is zero.
        Wide::from(u64::from(a) | (u64::from(a.low.0) + u64::from(u32::MAX))).high
    }

    #[inline(always)]
    fn wide_normalize(a: Wide<u32>) -> (Wide<u32>, Word<u32>) {
        let shift = (u64::from(a) | 1).leading_zeros();
        ((u64::from(a) << shift).into(), Word(shift))
    }

    #[inline(always)]
    fn wide_shr_sticky(a: Wide<u32>, amount: Word<u32>) -> Wide<u32> {
        let kept = u64::from(a).wrapping_shr(amount.0);
        (kept | u64::from(kept.wrapping_shl(amount.0) != a.into())).into()
    }

    #[inline(always)]
    fn long_division(dividend: Word<u32>, bits: Word<u32>, divisor: Word<u32>) -> [Word<u32>; 2] {
        let dividend = u64::from(dividend.0).wrapping_shl(bits.0 + PADDING);
        let divisor = u64::from(divisor.0) << PADDING;
        [Word((dividend / divisor) as u32), Word(((dividend % divisor) >> PADDING) as u32)]
    }
}
