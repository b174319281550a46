//! Operators for a machine's double words.

use core::ops::Add;

use super::{Cond, Double, Int, Machine, Word};

/// A double word. Its halves, shift amounts and conditions are those of single words.
#[derive(Clone, Copy)]
pub struct Wide<M: Machine>(pub M::Wide);

impl<M: Machine> Wide<M> {
    /// The double word with these halves.
    #[inline(always)]
    pub fn new(high: impl Into<Word<M>>, low: impl Into<Word<M>>) -> Self {
        Self(M::Wide::join(high.into().0, low.into().0))
    }

    /// The whole unsigned product of two words.
    #[inline(always)]
    pub fn product(a: Word<M>, b: Word<M>) -> Self {
        Self(a.0.mul_wide(b.0))
    }

    /// `yes` where the condition holds and `no` elsewhere.
    #[inline(always)]
    pub fn select(condition: Cond<M>, yes: Self, no: Self) -> Self {
        Self(M::Wide::select(condition.0, yes.0, no.0))
    }

    /// The upper half.
    #[inline(always)]
    pub fn high(self) -> Word<M> {
        Word(self.0.high())
    }

    /// The lower half.
    #[inline(always)]
    pub fn low(self) -> Word<M> {
        Word(self.0.low())
    }

    /// See [`Double::high_sticky`].
    #[inline(always)]
    pub fn high_sticky(self) -> Word<M> {
        Word(self.0.high_sticky())
    }

    /// Unsigned less-than.
    #[inline(always)]
    pub fn lt(self, other: Self) -> Cond<M> {
        Cond(self.0.lt(other.0))
    }

    /// See [`Int::negate_if`].
    #[inline(always)]
    pub fn negate_if(self, condition: Cond<M>) -> Self {
        Self(self.0.negate_if(condition.0))
    }

    /// Every bit inverted where `mask` is all ones. It is all zeros elsewhere.
    #[inline(always)]
    pub fn invert_by(self, mask: Word<M>) -> Self {
        Self(self.0.xor(M::Wide::join(mask.0, mask.0)))
    }

    /// See [`Double::shl_short`].
    #[inline(always)]
    pub fn shl_short(self, amount: impl Into<Word<M>>) -> Self {
        Self(self.0.shl_short(amount.into().0))
    }

    /// See [`Double::shr_signed_sticky`].
    #[inline(always)]
    pub fn shr_signed_sticky(self, amount: Word<M>, short: bool) -> Self {
        Self(self.0.shr_signed_sticky(amount.0, short))
    }

    /// See [`Double::normalize`].
    #[inline(always)]
    pub fn normalize(self) -> (Self, Word<M>) {
        let (moved, shift) = self.0.normalize();
        (Self(moved), Word(shift))
    }
}

impl<M: Machine> Add for Wide<M> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.add(other.0))
    }
}

impl<M: Machine> From<u64> for Wide<M> {
    #[inline(always)]
    fn from(value: u64) -> Self {
        Self(M::Wide::constant(value))
    }
}
