//! Polynomials in fixed point.

use super::significand::Significand;

/// The bits before the binary point in a coefficient, and in the value of a series.
pub(super) const INTEGER_BITS: u32 = 3;

/// Polynomials for one positive function of a fraction `u`, for significands of 2, 3 and 4 words.
/// Each starts with its constant term. The coefficients are in Q125.
pub(super) struct Series(pub [&'static [i128]; 3]);

impl Series {
    /// Horner's rule on magnitudes. Each coefficient outweighs all after it, so a partial sum has
    /// the sign of its coefficient, and at most one bit more. The late ones fill only the last words.
    #[inline(always)]
    pub fn evaluate<S: Significand>(&self, u: S) -> S {
        let (mut sum, mut was_negative) = (S::constant(0), false);
        for &coefficient in self.0[S::WORDS - 2].iter().rev() {
            let (magnitude, is_negative) = (coefficient.unsigned_abs(), coefficient < 0);
            let (term, rest) = (S::constant(magnitude), u.mul(sum));
            sum = if is_negative == was_negative { term.add(rest) } else { term.sub(rest) };
            sum = sum.known_to_have(magnitude.leading_zeros() - 1);
            was_negative = is_negative;
        }
        sum
    }
}
