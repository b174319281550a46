//! The small integer machine that every routine is written on.
//!
//! A machine supplies words, truth values and a selection between words. It has no branches, so the
//! same routine can run on one CPU register, on SIMD lanes, or on a recorder that turns it into
//! shader code. Three traits describe it:
//!
//! - [`Int`] is an integer of any width.
//! - [`Double`] is an integer that has two halves.
//! - [`Machine`] is an integer that has a double, and so can give whole products. Routines need this.
//!
//! A [`Pair`] of words is all three. So a machine with only 32-bit words runs binary64 routines on
//! `Pair<M>`, while a CPU runs them on its own `u64`.
//!
//! [`Word`], [`Cond`] and [`Wide`] wrap a machine's values to give them ordinary operators.

mod native;
mod pair;
mod scalar;
mod wide;
mod word;

pub use native::Native;
pub use pair::Pair;
pub use wide::Wide;
pub use word::{Cond, Word};

use crate::format::{BIAS, FRACTION_BITS};

/// An integer of some machine, with that machine's primitives.
///
/// Arithmetic wraps. A shift must be by less than [`BITS`](Self::BITS), even where its result goes
/// unused. The provided methods are built from the required ones; a machine overrides one only to
/// compute the same thing faster.
pub trait Int: Copy {
    /// A truth value.
    type Bool: Copy;

    /// The width.
    const BITS: u32;

    /// Whether it is two words of the machine. Its shifts and comparisons are then dear, and some
    /// tricks that save an instruction on one word cost several.
    const IS_PAIR: bool = false;

    /// A constant, cut off or filled with zeros to the width.
    fn constant(value: u64) -> Self;
    /// The sum.
    fn add(self, other: Self) -> Self;
    /// The difference.
    fn sub(self, other: Self) -> Self;
    /// The low word of the product.
    fn mul(self, other: Self) -> Self;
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
    /// The number of zeros above the highest one: the width for zero.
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

    /// Shifts right, filling with the top bit.
    #[inline(always)]
    fn shr_signed(self, amount: Self) -> Self {
        // Inverting a negative word before and after turns the zeros that come in into ones.
        let zero = Self::constant(0);
        let ones = Self::select(self.lt_signed(zero), zero.sub(Self::constant(1)), zero);
        self.xor(ones).shr(amount).xor(ones)
    }

    /// The unsigned minimum.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::select(self.lt(other), self, other)
    }

    /// The unsigned maximum.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self::select(self.lt(other), other, self)
    }

    /// The unsigned maximum of two words whose upper halves are both zero, or whose lower halves are,
    /// if the machine has a shorter way to that than [`max`](Self::max).
    #[inline(always)]
    fn max_of_halves(self, _other: Self) -> Option<Self> {
        None
    }

    /// The signed minimum.
    #[inline(always)]
    fn min_signed(self, other: Self) -> Self {
        Self::select(self.lt_signed(other), self, other)
    }

    /// The signed maximum.
    #[inline(always)]
    fn max_signed(self, other: Self) -> Self {
        Self::select(self.lt_signed(other), other, self)
    }

    /// The two's complement where the condition holds, and the word itself elsewhere.
    #[inline(always)]
    fn negate_if(self, condition: Self::Bool) -> Self {
        Self::select(condition, Self::constant(0).sub(self), self)
    }

    /// 0 for zero and 1 for anything else.
    #[inline(always)]
    fn nonzero(self) -> Self {
        self.min(Self::constant(1))
    }

    /// -1, 0 or 1, as the signed word is negative, zero or positive.
    #[inline(always)]
    fn signum(self) -> Self {
        let one = Self::constant(1);
        self.max_signed(Self::constant(0).sub(one)).min_signed(one)
    }

    /// The shift that takes the highest one to just below the top bit, which must be clear.
    /// For zero it is one less than the width.
    #[inline(always)]
    fn headroom(self) -> Self {
        self.leading_zeros().sub(Self::constant(1))
    }

    /// Shifts right, and sets the lowest bit if any one was shifted out.
    ///
    /// That *sticky* bit is all that rounding needs to know of what lies far below the last place.
    #[inline(always)]
    fn shr_sticky(self, amount: Self) -> Self {
        let kept = self.shr(amount);
        kept.or(self.xor(kept.shl(amount)).nonzero())
    }
}

/// An integer that is twice as wide as `Half`.
pub trait Double<Half: Int>: Int<Bool = Half::Bool> {
    /// The integer with these halves.
    fn join(high: Half, low: Half) -> Self;
    /// The upper half.
    fn high(self) -> Half;
    /// The lower half.
    fn low(self) -> Half;
    /// Shifts left by less than the width of a half.
    fn shl_short(self, amount: Half) -> Self;
    /// [`Int::shr_sticky`] for a signed integer: it fills with the top bit. If `short`, the amount
    /// is less than the width of a half.
    fn shr_signed_sticky(self, amount: Half, short: bool) -> Self;
    /// Shifts the leading one to the top, and says by how much. Zero stays zero.
    fn normalize(self) -> (Self, Half);

    /// The upper half, with the lower one reduced to a sticky bit.
    #[inline(always)]
    fn high_sticky(self) -> Half {
        self.high().or(self.low().nonzero())
    }
}

/// An integer that routines can run on.
pub trait Machine: Int {
    /// The integer of twice the width: a [`Pair`], unless the machine has its own.
    type Wide: Double<Self>;

    /// The most zeros that [`divide`](Self::divide) can append, if the machine divides at all.
    const DIVISION_BITS: Option<u32> = None;

    /// Whether it is one of the CPU's own integers, so that every word is [`known`](Self::known).
    const IS_SCALAR: bool = false;
    /// Whether it makes only quick runs of the elementary functions, so that the full ones need not
    /// be compiled for it.
    const IS_QUICK_ONLY: bool = false;

    /// The product of two words whose upper halves are zero.
    #[inline(always)]
    fn mul_halves(self, other: Self) -> Self {
        self.mul(other)
    }

    /// The high word of the unsigned product.
    #[inline(always)]
    fn mul_high(self, other: Self) -> Self {
        // Long multiplication with two digits, in base B. No partial sum overflows, because
        // (B - 1)^2 + 2 (B - 1) < B^2.
        let (half, digit) = (Self::BITS / 2, u64::MAX >> (64 - Self::BITS / 2));
        let (a, b) = (Word(self), Word(other));
        let (a_high, a_low, b_high, b_low) = (a >> half, a & digit, b >> half, b & digit);
        let first = a_high.mul_halves(b_low) + (a_low.mul_halves(b_low) >> half);
        let second = a_low.mul_halves(b_high) + (first & digit);
        (a_high.mul_halves(b_high) + (first >> half) + (second >> half)).0
    }

    /// The whole unsigned product.
    #[inline(always)]
    fn mul_wide(self, other: Self) -> Self::Wide {
        Self::Wide::join(self.mul_high(other), self.mul(other))
    }

    /// The quotient and the remainder of `dividend * 2^zeros / divisor`, by an instruction.
    ///
    /// The divisor leaves the word's top 8 bits clear, the dividend is less than twice the divisor,
    /// and `zeros` is at most [`DIVISION_BITS`](Self::DIVISION_BITS).
    #[inline(always)]
    fn divide(_dividend: Self, _zeros: Self, _divisor: Self) -> Option<[Self; 2]> {
        None
    }

    /// `self * factor / 2^32` for a word of 32 bits, shifted right. An amount over 63 counts as 63.
    #[inline(always)]
    fn mul_shifted(self, factor: u64, amount: Self) -> Self::Wide {
        let (zero, amount) = (Self::constant(0), amount.min(Self::constant(63)));
        let low = Self::Wide::join(zero, self.mul_high(Self::constant(factor)));
        let product = self.mul_wide(Self::constant(factor >> 32)).add(low);
        product.shr(Self::Wide::join(zero, amount))
    }

    /// The bits of the binary32 that equals a word below 2^24. For zero they are unspecified.
    #[inline(always)]
    fn short_to_float(self) -> Self {
        // The leading one goes to the lowest bit of the exponent field, and adds 1 to that.
        let shift = Word(self).leading_zeros() - (Self::BITS - 1 - FRACTION_BITS);
        (((Word::from(BIAS + FRACTION_BITS - 1) - shift) << FRACTION_BITS) + (Word(self) << shift))
            .0
    }

    /// The entry that the word's lowest bits choose from a table of 8 or of 32, which is small enough
    /// to stay in vector registers.
    #[inline(always)]
    fn lookup<const N: usize>(self, table: &[u32; N]) -> Self {
        // A knockout: each bit of the index drops one of every two entries that are left.
        let mut left = table.map(|entry| Self::constant(entry.into()));
        for bit in 0..N.ilog2() {
            let even = self.and(Self::constant(1 << bit)).eq(Self::constant(0));
            for index in 0..N >> (bit + 1) {
                left[index] = Self::select(even, left[2 * index], left[2 * index + 1]);
            }
        }
        left[0]
    }

    /// The word's value, if the machine has just one lane and so can look it up in a table.
    #[inline(always)]
    fn known(self) -> Option<u64> {
        None
    }
}
