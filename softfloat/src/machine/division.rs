//! Division of significands for machines with no divide instruction.
//!
//! This is long division in base 2^12. Each digit is guessed by multiplying with a reciprocal that
//! errs low, by less than 2^-13.6. A digit is below 2^13, so the guess falls short by less than
//! 0.7 from the reciprocal, 0.25 from cutting the dividend to 16 bits, and 1 from cutting off the
//! fraction. The remainder therefore stays below twice the divisor, which is all that the next
//! digit needs, and one correction at the end is enough. Remainders are small, so their low words
//! are exact although the products behind them overflow.

use super::{Machine, Word};

/// Two digits.
pub(super) const BITS: u32 = 24;

/// `48/17 - 32/17 x` is the line closest to `1/x` on `[1/2, 1]`, within 1/17. Both are in Q15.
const LINE_INTERCEPT: u32 = (48 << 15) / 17;
const LINE_SLOPE: u32 = (32 << 15) / 17;

/// Just under `2^39 / divisor`.
#[inline(always)]
fn reciprocal<M: Machine>(divisor: Word<M>) -> Word<M> {
    // Rounding the divisor up keeps the result low, as does each Newton step `r (2 - x r)`.
    let x_q16 = (divisor >> 8) + 1;
    let mut r_q15 = Word::from(LINE_INTERCEPT) - ((x_q16 * LINE_SLOPE) >> 16);
    for _ in 0..2 {
        let two_minus_xr_q31 = -(x_q16 * r_q15);
        r_q15 = (r_q15 * (two_minus_xr_q31 >> 15)) >> 16;
    }
    r_q15
}

#[inline(always)]
pub(super) fn by_reciprocal<M: Machine>(
    dividend: Word<M>,
    bits: Word<M>,
    divisor: Word<M>,
) -> [Word<M>; 2] {
    let reciprocal = reciprocal(divisor);
    let (mut quotient, mut remainder) = (Word::from(0), dividend);
    for digit_bits in [bits >> 1, bits - (bits >> 1)] {
        let ratio_q30 = (remainder >> 9) * reciprocal;
        let digit = ratio_q30 >> (Word::from(30) - digit_bits);
        quotient = (quotient << digit_bits) + digit;
        remainder = (remainder << digit_bits) - digit * divisor;
    }
    let short = remainder.ge(divisor);
    [quotient + short.then(1), remainder - short.then(divisor)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_reciprocal_is_low_by_less_than_the_stated_error() {
        for divisor in 1u32 << 23..1 << 24 {
            let product = f64::from(reciprocal(Word(divisor)).0) * f64::from(divisor);
            let error = 1.0 - product / (1u64 << 39) as f64;
            assert!((0.0..0.7 / 8192.0).contains(&error), "{divisor:#x}: {error}");
        }
    }
}
