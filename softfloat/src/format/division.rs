//! Division of significands.
//!
//! A machine with no divide instruction does long division with one or two large digits. Each digit
//! is guessed by multiplying with a reciprocal that errs low. For binary32 a digit has 12 bits, and
//! the guess falls short by less than 0.7 from the reciprocal, 0.25 from cutting the dividend to half
//! a word, and 1 from cutting off the fraction. Binary64's digits have 27 bits, within the same bounds.
//!
//! The remainder therefore stays below twice the divisor, which is all that the next digit needs,
//! and one correction at the end is enough. Remainders are small, so their low words are exact
//! although the products behind them overflow.

use crate::machine::{Machine, Word};

/// The sizes by which a format's significands are divided.
#[derive(Clone, Copy, Debug)]
pub struct LongDivision {
    /// The place of a divisor's leading one.
    pub(crate) place: u32,
    digit_bits: u32,
    /// Each doubles the good bits of the reciprocal, which starts with 4.
    newton_steps: u32,
}

impl LongDivision {
    /// For significands of up to 24 bits, in 32-bit words.
    pub(super) const SHORT: Self = Self { place: 23, digit_bits: 12, newton_steps: 2 };
    /// For significands of 53 bits, in 64-bit words.
    pub(crate) const LONG: Self = Self { place: 52, digit_bits: 27, newton_steps: 3 };

    /// The most zeros that one [`divide`](Self::divide) can append.
    #[inline(always)]
    pub(crate) fn most_zeros<M: Machine>(self) -> u32 {
        M::DIVISION_BITS.unwrap_or(2 * self.digit_bits)
    }

    /// A significand whose leading one is at the top, moved to where a divisor has it.
    #[inline(always)]
    pub(crate) fn operand<M: Machine>(self, significand: Word<M>) -> Word<M> {
        significand >> (M::BITS - 1 - self.place)
    }

    /// The quotient and the remainder of `dividend * 2^zeros / divisor`.
    ///
    /// The dividend is less than twice the divisor. `zeros` is at most `limit`, and that is at
    /// most [`most_zeros`](Self::most_zeros).
    #[inline(always)]
    pub(crate) fn divide<M: Machine>(
        self,
        dividend: Word<M>,
        zeros: Word<M>,
        limit: u32,
        divisor: Word<M>,
    ) -> [Word<M>; 2] {
        if const { M::DIVISION_BITS.is_some() }
            && let Some([quotient, remainder]) = M::divide(dividend.0, zeros.0, divisor.0)
        {
            return [Word(quotient), Word(remainder)];
        }
        let reciprocal = self.reciprocal(divisor);
        let (mut state, mut zeros) = ([Word::from(0), dividend], zeros);
        if limit > self.digit_bits {
            state = self.next_digit(state, zeros >> 1, divisor, reciprocal);
            zeros = zeros - (zeros >> 1);
        }
        let [quotient, remainder] = self.next_digit(state, zeros, divisor, reciprocal);
        let short = remainder.ge(divisor);
        [quotient + short.then(1), remainder - short.then(divisor)]
    }

    /// The quotient and the remainder after one more digit of `bits`.
    #[inline(always)]
    fn next_digit<M: Machine>(
        self,
        [quotient, remainder]: [Word<M>; 2],
        bits: Word<M>,
        divisor: Word<M>,
        reciprocal: Word<M>,
    ) -> [Word<M>; 2] {
        // `remainder / divisor`, with two bits before the binary point.
        let ratio = (remainder >> (self.place + 2 - M::BITS / 2)).mul_halves(reciprocal);
        let digit = ratio >> (Word::from(M::BITS - 2) - bits);
        [(quotient << bits) + digit, (remainder << bits) - digit * divisor]
    }

    /// Just under `1 / x`, where `x` is the divisor scaled into [1/2, 1). It fills half a word,
    /// with one bit before the binary point.
    #[inline(always)]
    pub(crate) fn reciprocal<M: Machine>(self, divisor: Word<M>) -> Word<M> {
        let half = M::BITS / 2;
        // Rounding `x` up keeps the result low, as does each Newton step `r (2 - x r)`.
        let x = (divisor >> (self.place + 1 - half)) + 1;
        // `48/17 - 32/17 x` is the line closest to `1/x` on [1/2, 1], within 1/17.
        let (intercept, slope) = ((48_u64 << (half - 1)) / 17, (32_u64 << (half - 1)) / 17);
        let mut r = Word::from(intercept) - ((x * slope) >> half);
        for _ in 0..self.newton_steps {
            // In this product 2 is just past the top of the word, so negating subtracts from 2.
            let two_minus_xr = -(x * r);
            r = (r * (two_minus_xr >> (half - 1))) >> half;
        }
        r
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks that the reciprocal, which is about `2^scale / divisor`, costs a digit less than 0.7.
    fn check(division: LongDivision, divisor: u64, reciprocal: u64, scale: u32) {
        let shortfall = (1_u128 << scale) - u128::from(divisor) * u128::from(reciprocal);
        assert!((10 * shortfall) << (division.digit_bits + 1) < 7 << scale, "{divisor:#x}");
    }

    #[test]
    fn every_short_reciprocal_is_low_by_less_than_the_stated_error() {
        for divisor in 1_u32 << 23..1 << 24 {
            let reciprocal = LongDivision::SHORT.reciprocal(Word(divisor)).0;
            check(LongDivision::SHORT, divisor.into(), reciprocal.into(), 39);
        }
    }

    /// The reciprocal depends only on the top 32 bits, so the lowest divisor with those has the
    /// largest error, and the highest is the nearest to having none.
    #[test]
    fn long_reciprocals_are_low_by_less_than_the_stated_error() {
        for top in (1_u64 << 31..1 << 32).step_by(509).chain([u32::MAX.into()]) {
            let reciprocal = LongDivision::LONG.reciprocal(Word(top << 21)).0;
            check(LongDivision::LONG, top << 21, reciprocal, 84);
            check(LongDivision::LONG, ((top + 1) << 21) - 1, reciprocal, 84);
        }
    }
}
