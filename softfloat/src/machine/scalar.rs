//! The CPU's own integers: `u32` and `u64` are machines, and each has the next as its double.

use core::hint::select_unpredictable;

use super::{Double, Int, Machine};

/// Methods that are one expression each.
macro_rules! methods {
    ($($name:ident($($arguments:tt)*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($($arguments)*) -> $result {
            $body
        }
    )*};
}

/// Machines disagree on longer shifts, so the tests see to it that no routine makes one.
#[inline(always)]
fn in_range(amount: u32, width: u32) -> u32 {
    debug_assert!(amount < width, "a shift by {amount}");
    amount
}

macro_rules! integer {
    ($unsigned:ident, $signed:ident) => {
        impl Int for $unsigned {
            type Bool = bool;
            const BITS: u32 = $unsigned::BITS;

            methods! {
                constant(value: u64) -> Self = value as Self;
                add(self, other: Self) -> Self = self.wrapping_add(other);
                sub(self, other: Self) -> Self = self.wrapping_sub(other);
                mul(self, other: Self) -> Self = self.wrapping_mul(other);
                and(self, other: Self) -> Self = self & other;
                or(self, other: Self) -> Self = self | other;
                xor(self, other: Self) -> Self = self ^ other;
                shl(self, amount: Self) -> Self = self.wrapping_shl(in_range(amount as u32, Self::BITS));
                shr(self, amount: Self) -> Self = self.wrapping_shr(in_range(amount as u32, Self::BITS));
                shr_signed(self, amount: Self) -> Self =
                    (self as $signed).wrapping_shr(in_range(amount as u32, Self::BITS)) as Self;
                leading_zeros(self) -> Self = $unsigned::leading_zeros(self) as Self;
                // Counting in a word that cannot be zero saves the test for that.
                headroom(self) -> Self = $unsigned::leading_zeros(self << 1 | 1) as Self;
                eq(self, other: Self) -> bool = self == other;
                lt(self, other: Self) -> bool = self < other;
                lt_signed(self, other: Self) -> bool = (self as $signed) < (other as $signed);
                select(condition: bool, yes: Self, no: Self) -> Self = select_unpredictable(condition, yes, no);
                truth(value: bool) -> bool = value;
                both(a: bool, b: bool) -> bool = a & b;
                either(a: bool, b: bool) -> bool = a | b;
                not(a: bool) -> bool = !a;
                may_hold(condition: bool) -> bool = condition;
            }
        }
    };
}

integer!(u32, i32);
integer!(u64, i64);
integer!(u128, i128);

macro_rules! double {
    ($double:ident, $half:ident $(, $($more:tt)*)?) => {
        impl Double<$half> for $double {
            methods! {
                join(high: $half, low: $half) -> Self = Self::from(high) << $half::BITS | Self::from(low);
                high(self) -> $half = (self >> $half::BITS) as $half;
                low(self) -> $half = self as $half;
                shr_signed_sticky(self, amount: $half, short: bool) -> Self = {
                    let zeros = if short { self.low().trailing_zeros() } else { self.trailing_zeros() };
                    self.shr_signed(amount.into()) | Self::from(zeros < amount as u32)
                };
                normalize(self) -> (Self, $half) = {
                    let shift = (self | 1).leading_zeros();
                    (self << shift, shift as $half)
                };
                $($($more)*)?
            }
        }
    };
}

double!(u64, u32,
    shl_short(self, amount: u32) -> Self = self.wrapping_shl(amount);
    // Adding all ones to the low word carries out of it unless it is zero.
    high_sticky(self) -> u32 = ((self | (u64::from(self as u32) + u64::from(u32::MAX))) >> 32) as u32;
);
double!(u128, u64, shl_short(self, amount: u64) -> Self = self << (amount % 64););

/// Zeros appended to a dividend and its divisor. They keep both above 32 bits, so that the test
/// which compilers put before a 64-bit division always goes the same way.
const PADDING: u32 = 9;

impl Machine for u32 {
    type Wide = u64;

    /// A dividend has at most 25 bits, and must fit in 64 after its shifts.
    const DIVISION_BITS: Option<u32> = Some(64 - 25 - PADDING);
    const IS_SCALAR: bool = true;

    methods! {
        mul_high(self, other: u32) -> u32 = self.mul_wide(other).high();
        mul_wide(self, other: u32) -> u64 = u64::from(self) * u64::from(other);
        known(self) -> Option<u64> = Some(self.into());
    }

    #[inline(always)]
    fn divide(dividend: u32, zeros: u32, divisor: u32) -> Option<[u32; 2]> {
        let dividend = u64::from(dividend).wrapping_shl(zeros + PADDING);
        let divisor = u64::from(divisor) << PADDING;
        Some([(dividend / divisor) as u32, ((dividend % divisor) >> PADDING) as u32])
    }
}

impl Machine for u64 {
    type Wide = u128;

    /// Only x86 divides 128 bits in one instruction. The quotient has one bit more than this.
    const DIVISION_BITS: Option<u32> = if cfg!(target_arch = "x86_64") { Some(63) } else { None };
    const IS_SCALAR: bool = true;

    methods! {
        mul_high(self, other: u64) -> u64 = self.mul_wide(other).high();
        mul_wide(self, other: u64) -> u128 = u128::from(self) * u128::from(other);
        known(self) -> Option<u64> = Some(self);
    }

    // Rust's own division of a `u128` is a call, which first sorts its operands by size.
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    #[inline(always)]
    fn divide(dividend: u64, zeros: u64, divisor: u64) -> Option<[u64; 2]> {
        let dividend = u128::from(dividend).shl_short(zeros);
        assert!(dividend.high() < divisor, "the quotient must fit in a word");
        let (quotient, remainder);
        // SAFETY: `div` touches only these registers. It traps if the divisor is zero or the
        // quotient does not fit, and the assertion has ruled out both.
        unsafe {
            core::arch::asm!(
                "div {divisor}",
                divisor = in(reg) divisor,
                inout("rax") dividend.low() => quotient,
                inout("rdx") dividend.high() => remainder,
                options(pure, nomem, nostack),
            );
        }
        Some([quotient, remainder])
    }
}
