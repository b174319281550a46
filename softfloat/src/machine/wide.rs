//! 64-bit words, and their arithmetic for machines that have only 32-bit ones.

use super::{Cond, Machine, Word};

/// A 64-bit word. Its arithmetic is among the provided methods of [`Machine`].
#[derive(Clone, Copy, Debug)]
pub struct Wide<M> {
    /// Bits 32 to 63.
    pub high: Word<M>,
    /// Bits 0 to 31.
    pub low: Word<M>,
}

impl<M: Machine> Wide<M> {
    /// The high word, with the low one reduced to a sticky bit.
    #[inline(always)]
    pub fn high_sticky(self) -> Word<M> {
        M::wide_high_sticky(self)
    }

    /// Unsigned less-than.
    #[inline(always)]
    pub fn lt(self, other: Self) -> Cond<M> {
        self.high.lt(other.high) | (self.high.eq(other.high) & self.low.lt(other.low))
    }
}

impl<M: Machine> From<u64> for Wide<M> {
    #[inline(always)]
    fn from(value: u64) -> Self {
        Self { high: Word::from((value >> 32) as u32), low: Word::from(value as u32) }
    }
}

#[inline(always)]
pub(super) fn add<M: Machine>(a: Wide<M>, b: Wide<M>) -> Wide<M> {
    let low = a.low + b.low;
    let carry = low.lt(a.low).then(1);
    Wide { high: a.high + b.high + carry, low }
}

#[inline(always)]
pub(super) fn negate_if<M: Machine>(condition: Cond<M>, a: Wide<M>) -> Wide<M> {
    let borrow = a.low.nonzero();
    Wide { high: condition.select(-(a.high + borrow), a.high), low: a.low.negate_if(condition) }
}

// The bits that cross between the words move by `32 - amount`, which is out of range when the
// amount is zero. So they move by 1 and then by `31 - amount`, which is `amount ^ 31`.

#[inline(always)]
pub(super) fn shl<M: Machine>(a: Wide<M>, amount: Word<M>) -> Wide<M> {
    let crossing = (a.low >> 1) >> (amount ^ 31);
    Wide { high: (a.high << amount) | crossing, low: a.low << amount }
}

#[inline(always)]
pub(super) fn normalize<M: Machine>(a: Wide<M>) -> (Wide<M>, Word<M>) {
    let short = a.high.eq(0);
    let moved = M::wide_select(short, Wide { high: a.low, low: Word::from(0) }, a);
    let shift = (moved.high | 1).leading_zeros();
    (shl(moved, shift), shift + short.then(32))
}

#[inline(always)]
pub(super) fn shr_sticky<M: Machine>(a: Wide<M>, amount: Word<M>) -> Wide<M> {
    let whole_word = amount.gt(31);
    let high = whole_word.select(0, a.high);
    let low = whole_word.select(a.high_sticky(), a.low);
    let amount = amount & 31;
    let crossing = (high << 1) << (amount ^ 31);
    Wide { high: high >> amount, low: low.shr_sticky(amount) | crossing }
}
