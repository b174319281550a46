//! Fractions of several 32-bit words: the integers under [`Dyadic`](super::dyadic::Dyadic).

use core::array::from_fn;

use crate::machine::{Cond, Double, Machine, Pair, Wide, Word};

/// The width of the words that the elementary functions run on.
pub(super) const WORD_BITS: u32 = 32;

/// A word of a significand's machine.
pub(super) type Limb<S> = Word<<S as Significand>::Machine>;

/// A fraction in [0, 1), whose first word is the most significant. Sums wrap round.
pub(super) trait Significand: Copy {
    type Machine: Machine;
    /// A machine with words twice as wide, for the first guesses at reciprocals and roots.
    type Doubled: Machine + Double<Self::Machine>;

    const WORDS: usize;
    const BITS: u32 = Self::WORDS as u32 * WORD_BITS;

    fn from_words(word: impl Fn(usize) -> Limb<Self>) -> Self;
    fn word(self, index: usize) -> Limb<Self>;
    fn select(condition: Cond<Self::Machine>, yes: Self, no: Self) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    /// The two's complement where the condition holds.
    fn negate_if(self, condition: Cond<Self::Machine>) -> Self;
    /// The product. It is low by less than `2 * WORDS` last places.
    fn mul(self, other: Self) -> Self;
    /// Shifts right by any amount. The top bit goes no further than the last place.
    fn shr(self, amount: impl Into<Limb<Self>>) -> Self;
    /// Shifts left by less than a word.
    fn shl(self, amount: impl Into<Limb<Self>>) -> Self;
    /// Shifts the leading one to the top, and says by how much. Zero stays zero.
    fn normalize(self) -> (Self, Limb<Self>);

    /// [`normalize`](Self::normalize) for a fraction whose leading one is in its first word.
    #[inline(always)]
    fn normalize_short(self) -> (Self, Limb<Self>) {
        let shift = (self.word(0) | 1).leading_zeros();
        (self.shl(shift), shift)
    }

    /// [`normalize`](Self::normalize) for a fraction of at least 1/4.
    #[inline(always)]
    fn normalize_once(self) -> (Self, Limb<Self>) {
        let is_normal = self.word(0).is_negative();
        (Self::select(is_normal, self, self.shl(1)), (!is_normal).then(1))
    }

    /// The same fraction, which is known to start with so many zeros. Words that are seen to be
    /// zero cost nothing in a shader.
    #[inline(always)]
    fn known_to_have(self, _leading_zeros: u32) -> Self {
        self
    }

    /// Half the quotient of two fractions in [1/2, 1), if the machine has a short way to it.
    #[inline(always)]
    fn half_quotient(self, _divisor: Self) -> Option<Self> {
        None
    }

    /// The leading bits of `value / 2^128`.
    #[inline(always)]
    fn constant(value: u128) -> Self {
        let shifted = |index| value.unbounded_shl(index as u32 * WORD_BITS);
        Self::from_words(|index| Word::from((shifted(index) >> (u128::BITS - WORD_BITS)) as u32))
    }

    /// `word / 2^32`.
    #[inline(always)]
    fn from_first_word(word: Limb<Self>) -> Self {
        Self::from_words(|index| if index == 0 { word } else { Word::from(0) })
    }

    /// The first two words as one.
    #[inline(always)]
    fn first_two_words(self) -> Word<Self::Doubled> {
        Word(Self::Doubled::join(self.word(0).0, self.word(1).0))
    }
}

/// A significand of `N` words, on any machine. The methods are not inlined by force, so that each
/// is compiled once.
#[derive(Clone, Copy)]
pub(super) struct Limbs<M, const N: usize>([Word<M>; N]);

impl<M: Machine, const N: usize> Limbs<M, N> {
    /// Moves every word `count` places toward the start, or toward the end if it is negative.
    fn moved(self, count: isize) -> Self {
        let source = |index: usize| self.0.get(index.wrapping_add_signed(count)).copied();
        Self(from_fn(|index| source(index).unwrap_or(Word::from(0))))
    }

    /// The word at `index` and the next one, as a double word.
    fn pair(self, index: usize) -> Pair<M> {
        Pair { high: self.0[index], low: self.moved(1).0[index] }
    }
}

impl<M: Machine, const N: usize> Significand for Limbs<M, N> {
    type Machine = M;
    type Doubled = Pair<M>;
    const WORDS: usize = N;

    fn from_words(word: impl Fn(usize) -> Word<M>) -> Self {
        Self(from_fn(word))
    }

    fn word(self, index: usize) -> Word<M> {
        self.0[index]
    }

    fn select(condition: Cond<M>, yes: Self, no: Self) -> Self {
        Self(from_fn(|index| condition.select(yes.0[index], no.0[index])))
    }

    fn add(mut self, other: Self) -> Self {
        let mut carry = Cond::from(false);
        for (word, addend) in self.0.iter_mut().zip(other.0).rev() {
            let partial = *word + addend;
            *word = partial + carry.then(1);
            carry = partial.lt(addend) | word.lt(partial);
        }
        self
    }

    fn sub(mut self, other: Self) -> Self {
        let mut borrow = Cond::from(false);
        for (word, subtrahend) in self.0.iter_mut().zip(other.0).rev() {
            let (partial, borrows) = (*word - subtrahend, word.lt(subtrahend));
            *word = partial - borrow.then(1);
            borrow = borrows | (borrow & partial.eq(0));
        }
        self
    }

    fn negate_if(mut self, condition: Cond<M>) -> Self {
        // A word is negated if all after it are zero, and otherwise inverted.
        let mut rest = Word::from(0);
        for word in self.0.iter_mut().rev() {
            (*word, rest) = (condition.select(-(*word + rest.nonzero()), *word), rest | *word);
        }
        self
    }

    fn mul(self, other: Self) -> Self {
        // Long multiplication, column by column, without the columns past the last place.
        let (mut product, mut carries) = ([Word::from(0); N], Word::from(0));
        for column in (0..N).rev() {
            let mut sum = core::mem::replace(&mut carries, Word::from(0));
            let partial = |i: usize, j: usize| Wide::product(self.0[i], other.0[j]);
            let highs = (0..=column).map(|i| partial(i, column - i).high());
            for term in highs.chain((0..column).map(|i| partial(i, column - 1 - i).low())) {
                sum = sum + term;
                carries = carries + sum.lt(term).then(1);
            }
            product[column] = sum;
        }
        Self(product)
    }

    fn shr(mut self, amount: impl Into<Word<M>>) -> Self {
        let amount = amount.into().min(Self::BITS - 1);
        for words in [1, 2].into_iter().filter(|&words| words < N) {
            let stays = (amount & (words as u32 * WORD_BITS)).eq(0);
            self = Self::select(stays, self, self.moved(-(words as isize)));
        }
        // The bits that cross between words move in two steps, as no shift may be by a whole word.
        let (before, bits) = (self.moved(-1), amount & (WORD_BITS - 1));
        Self(from_fn(|index| {
            (self.0[index] >> bits) | ((before.0[index] << 1) << (bits ^ (WORD_BITS - 1)))
        }))
    }

    fn shl(self, amount: impl Into<Word<M>>) -> Self {
        let amount = amount.into();
        Self(from_fn(|index| self.pair(index).shl_short(amount.0).high))
    }

    fn normalize(mut self) -> (Self, Word<M>) {
        let mut moved_bits = Word::from(0);
        for words in [2, 1].into_iter().filter(|&words| words < N) {
            let empty = (self.0[0] | self.0[words - 1]).eq(0);
            self = Self::select(empty, self.moved(words as isize), self);
            moved_bits = moved_bits + empty.then(words as u32 * WORD_BITS);
        }
        let (normalized, shift) = self.normalize_short();
        (normalized, moved_bits + shift)
    }

    fn known_to_have(mut self, leading_zeros: u32) -> Self {
        self.0[..N.min((leading_zeros / WORD_BITS) as usize)].fill(Word::from(0));
        self
    }
}
