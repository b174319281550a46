//! The transcendental functions on any number of words: reduce the operand, and sum one series.
//!
//! They use no tables, which some drivers copy for every invocation of a shader.

use super::coefficients::{ARCTANGENT, EXP2, LN_2, LOGARITHM, SINE};
use super::dyadic::{Dyadic, EXP2_EXPONENTS, Kernels};
use super::formulas::angle_by_sectors;
use super::real::{Constant, Real};
use super::significand::{Limbs, Significand, WORD_BITS};
use super::{series, turns};
use crate::format::SIGN;
use crate::machine::{Machine, Word};

/// `1 / sqrt(2)` in Q32, where the range of a logarithm's reduced operand starts.
const HALF_ROOT_TWO: u32 = 0xB504_F334;

/// Splits `x` into the nearest integer `n` and a rest `r`. Gives `n`, and `r + 1/2`.
fn split<M: Machine, const N: usize>(x: Dyadic<Limbs<M, N>>) -> (Word<M>, Limbs<M, N>) {
    let (least, most) = EXP2_EXPONENTS;
    let held = Dyadic { exponent: x.exponent.max_signed(least).min_signed(most), ..x };
    // Two more places take the sign, and a carry from the half.
    let integer_bits = most as u32 + 2;
    let signed = held.to_fraction(integer_bits).negate_if(x.is_negative());
    let raised = signed.add(Limbs::from_first_word(Word::from(SIGN >> integer_bits)));
    (raised.word(0).shr_signed(WORD_BITS - integer_bits), raised.shl(integer_bits))
}

impl<M: Machine, const N: usize> Kernels for Limbs<M, N> {
    /// `2^(n + r)` is `2^n (1 + r q)`, where `q` is a series in `u = r + 1/2`.
    fn exp2(x: Dyadic<Self>) -> Dyadic<Self> {
        let (n, u) = split(x);
        let (one, q) = (Word::from(SIGN >> (series::INTEGER_BITS - 1)), EXP2.evaluate(u));
        let power = Self::from_first_word(one).sub(q.shr(1)).add(u.mul(q));
        Dyadic::from_fraction(power, n + series::INTEGER_BITS)
    }

    /// Where `n` is zero, this is `r q` itself. Elsewhere little cancels.
    fn exp2_m1(x: Dyadic<Self>) -> Dyadic<Self> {
        let (n, u) = split(x);
        let far = x.exp2() - Dyadic::constant(Constant::ONE);
        Dyadic::select(n.eq(0), x.times_series(&EXP2, u), far)
    }

    /// `x` is `m * 2^n`, with `m` within a factor of `sqrt(2)` of 1. With `s = (m - 1) / (m + 1)`,
    /// the logarithm of `m` is `2 atanh(s)`, which is `s` times a series in `s^2`.
    fn ln(x: Dyadic<Self>) -> Dyadic<Self> {
        let doubles = x.significand.word(0).lt(HALF_ROOT_TWO);
        let quarter_m = Self::select(doubles, x.significand.shr(1), x.significand.shr(2));
        let quarter = Self::from_first_word(Word::from(SIGN >> 1));
        let difference = Dyadic::from_difference(quarter_m.sub(quarter), !doubles, 2.into());
        let s = difference / Dyadic::from_fraction(quarter_m.add(quarter), 2);
        // `|s|` is at most 0.172, and the series is in `32 s^2`.
        let scaled = s.to_fraction(-2);
        let ln_m = s.times_series(&LOGARITHM, scaled.mul(scaled).shl(1));

        let n = x.exponent - doubles.then(1);
        let n =
            Dyadic::from_difference(Self::from_first_word(n), n.is_negative(), WORD_BITS.into());
        n * Dyadic::constant(LN_2) + ln_m
    }

    fn sine(x: Dyadic<Self>, quarters: u32) -> Dyadic<Self> {
        let (sign, angle, exponent) = turns::reduce(x.significand.word(0), x.exponent, quarters);
        let angle =
            Dyadic { sign, exponent, significand: Self::from_words(|index| angle.word(index)) };
        let fraction = angle.to_fraction(0);
        angle.times_series(&SINE, fraction.mul(fraction))
    }

    fn angle(y: Dyadic<Self>, x: Dyadic<Self>) -> Dyadic<Self> {
        // The arctangent of a tiny slope is just below it. Holding the series' variable up keeps
        // that visible. A quotient of operands is a rounding boundary, or 2^-50 from any.
        const LEAST_EXPONENT: i32 = -29;
        angle_by_sectors(y, x, |slope| {
            let held = Dyadic { exponent: slope.exponent.max_signed(LEAST_EXPONENT), ..slope };
            let doubled = held.to_fraction(-1);
            slope.times_series(&ARCTANGENT, doubled.mul(doubled))
        })
    }
}
