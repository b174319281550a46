//! The small integer machine that every routine is written on.
//!
//! A [`Machine`] supplies 32-bit words, truth values and a selection between words. It has no
//! branches, so the same routine can run on one `u32`, on SIMD lanes, or on a recorder that turns
//! it into shader code. [`Word`], [`Cond`] and [`Wide`] wrap a machine's values to give them
//! ordinary operators.

mod division;
mod root;
mod scalar;
mod wide;
mod word;

pub use wide::Wide;
pub use word::{Cond, Word};

/// A 32-bit word of some machine, with that machine's primitives.
///
/// Arithmetic wraps. A shift must be by less than 32, even where its result goes unused.
/// The provided methods are built from the required ones; a machine overrides one only
/// to compute the same thing faster.
pub trait Machine: Copy {
    /// A truth value.
    type Bool: Copy;

    /// The most quotient bits that one [`long_division`](Self::long_division) can give.
    const DIVISION_BITS: u32 = division::BITS;

    /// A constant word.
    fn constant(value: u32) -> Self;
    /// The sum.
    fn add(self, other: Self) -> Self;
    /// The difference.
    fn sub(self, other: Self) -> Self;
    /// The low word of the product.
    fn mul(self, other: Self) -> Self;
    /// The high word of the unsigned product.
    fn mul_high(self, other: Self) -> Self;
    /// Bitwise and.
    fn and(self, other: Self) -> Self;
    /// Bitwise or.
    fn or(self, other: Self) -> Self;
    /// Bitwise exclusive or.
    fn xor(self, other: Self) -> Self;
    /// Shifts left.
    fn shl(self, amount: Self) -> Self;
    /// Shifts right, filling with zeros.
    fn shr(self, amount: Self) -> Self;
    /// Shifts right, filling with the top bit.
    fn shr_signed(self, amount: Self) -> Self;
    /// The unsigned minimum.
    fn min(self, other: Self) -> Self;
    /// The unsigned maximum.
    fn max(self, other: Self) -> Self;
    /// The signed minimum.
    fn min_signed(self, other: Self) -> Self;
    /// The signed maximum.
    fn max_signed(self, other: Self) -> Self;
    /// The number of zeros above the highest one: 32 for zero.
    fn leading_zeros(self) -> Self;

    /// Equality.
    fn eq(self, other: Self) -> Self::Bool;
    /// Unsigned less-than.
    fn lt(self, other: Self) -> Self::Bool;
    /// Signed less-than.
    fn lt_signed(self, other: Self) -> Self::Bool;
    /// `yes` where the condition holds and `no` elsewhere.
    fn select(condition: Self::Bool, yes: Self, no: Self) -> Self;

    /// A constant truth value.
    fn truth(value: bool) -> Self::Bool;
    /// Logical and.
    fn both(a: Self::Bool, b: Self::Bool) -> Self::Bool;
    /// Logical or.
    fn either(a: Self::Bool, b: Self::Bool) -> Self::Bool;
    /// Logical not.
    fn not(a: Self::Bool) -> Self::Bool;
    /// False only if the condition is known to fail in every lane.
    fn may_hold(condition: Self::Bool) -> bool;

    /// 0 for zero and 1 for anything else.
    #[inline(always)]
    fn nonzero(self) -> Self {
        self.min(Self::constant(1))
    }

    /// -1, 0 or 1, as the signed word is negative, zero or positive.
    #[inline(always)]
    fn signum(self) -> Self {
        self.max_signed(Self::constant(u32::MAX)).min_signed(Self::constant(1))
    }

    /// The shift that takes the highest one to bit 30: 31 for zero. The top bit must be clear.
    #[inline(always)]
    fn headroom(self) -> Self {
        self.leading_zeros().sub(Self::constant(1))
    }

    /// The whole unsigned product.
    #[inline(always)]
    fn mul_wide(self, other: Self) -> Wide<Self> {
        Wide { high: Word(self.mul_high(other)), low: Word(self.mul(other)) }
    }

    /// See [`Wide::high_sticky`].
    #[inline(always)]
    fn wide_high_sticky(a: Wide<Self>) -> Word<Self> {
        a.high | a.low.nonzero()
    }

    /// The sum of two wide words.
    #[inline(always)]
    fn wide_add(a: Wide<Self>, b: Wide<Self>) -> Wide<Self> {
        wide::add(a, b)
    }

    /// The two's complement of a wide word where the condition holds, and the word elsewhere.
    #[inline(always)]
    fn wide_negate_if(condition: Cond<Self>, a: Wide<Self>) -> Wide<Self> {
        wide::negate_if(condition, a)
    }

    /// [`select`](Self::select) for wide words.
    #[inline(always)]
    fn wide_select(condition: Cond<Self>, yes: Wide<Self>, no: Wide<Self>) -> Wide<Self> {
        Wide { high: condition.select(yes.high, no.high), low: condition.select(yes.low, no.low) }
    }

    /// Shifts a wide word left by less than 32.
    #[inline(always)]
    fn wide_shl(a: Wide<Self>, amount: Word<Self>) -> Wide<Self> {
        wide::shl(a, amount)
    }

    /// Shifts a wide word's leading one to the top, and says by how much. Zero stays zero.
    #[inline(always)]
    fn wide_normalize(a: Wide<Self>) -> (Wide<Self>, Word<Self>) {
        wide::normalize(a)
    }

    /// [`Word::shr_sticky`] for a wide word, by less than 64.
    #[inline(always)]
    fn wide_shr_sticky(a: Wide<Self>, amount: Word<Self>) -> Wide<Self> {
        wide::shr_sticky(a, amount)
    }

    /// The low word of the quotient, and the remainder, of `dividend * 2^bits / divisor`.
    ///
    /// The divisor lies in `2^23..2^24`, the dividend is less than twice the divisor, and `bits`
    /// is at most [`DIVISION_BITS`](Self::DIVISION_BITS).
    #[inline(always)]
    fn long_division(
        dividend: Word<Self>,
        bits: Word<Self>,
        divisor: Word<Self>,
    ) -> [Word<Self>; 2] {
        division::by_reciprocal(dividend, bits, divisor)
    }

    /// The square root of `significand * 2^doubling`, in Q24: below the true root, and by less
    /// than two units. The significand is in Q31 and has 24 bits, and `doubling` is 0 or 1.
    #[inline(always)]
    fn root_estimate(significand: Word<Self>, doubling: Word<Self>) -> Word<Self> {
        root::by_newton(significand, doubling)
    }
}
