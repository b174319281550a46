//! Logarithms.
//!
//! The operand is `2^n m`, with `m` in [1, 2). A table gives a short `c` near `1 / m`, and a second one a
//! short `d` near `1 / m c`. So `r = m c d - 1` is exact, and within 0.009 of zero. The logarithm is then
//! `n ln 2 - ln c - ln d + r - r^2 g`, where `g` is a polynomial.
//!
//! That sum is taken twice. A rough one gives the leading bits, and one in Q38, which wraps round,
//! gives the rest. Its error is absolute, so the rounding test fails more often near 1.

use super::tables::{
    FIRST_FACTORS, FIRST_LOGARITHMS, ROUGH_LOGARITHMS, SECOND_FACTORS, SECOND_LOGARITHMS,
};
use super::{Fixed, exempt, leading_bits, mul_high};
use crate::format::{FRACTION, FRACTION_BITS, INFINITY, MIN_NORMAL, ONE, SIGN};
use crate::machine::{Machine, Wide, Word};
use crate::routines::elementary::Constant;
use crate::routines::elementary::coefficients::{LN_2, LOG2_E, LOG10_E};
use crate::routines::{Context, Outcome};

const LN_2_Q38: u64 = (leading_bits(LN_2) >> (64 - 39)).div_ceil(2);
/// 1/3 in Q17, and a little more, which stands in for the term in `r^5`.
const THIRD_Q17: u32 = (1 << 17) / 3 + 2;

/// The natural logarithm, as a signed number in Q48. For any bits at all, its magnitude is below 256.
#[inline(always)]
fn natural<M: Machine>(a: Word<M>) -> Wide<M> {
    let (n, first) = ((a - ONE).shr_signed(FRACTION_BITS), (a >> (FRACTION_BITS - 3)).0);
    let mc_q28 = ((a & FRACTION) | MIN_NORMAL) * Word(first.lookup(&FIRST_FACTORS));
    // That is within 1/16 of 1, so three bits choose its 64th. In `r`, the 1 is off the top of the word.
    let second = (mc_q28 >> (28 - 6)).0;
    let r_q37 = mc_q28 * Word(second.lookup(&SECOND_FACTORS));

    // g = 1/2 - r (1/3 - r/4).
    let inner_q17 = Word::from(THIRD_Q17) - r_q37.shr_signed(37 + 2 - 17);
    let g_q28 =
        Word::from(1 << 27) - (r_q37.shr_signed(37 - 22) * inner_q17).shr_signed(22 + 17 - 28);
    let size_q37 = r_q37.max_signed(-r_q37);
    let bend_q38 = mul_high(mul_high(size_q37, size_q37), g_q28);
    let fine_q38 = n * LN_2_Q38
        + Word(first.lookup(&FIRST_LOGARITHMS))
        + Word(second.lookup(&SECOND_LOGARITHMS))
        + r_q37
        + r_q37
        - bend_q38;

    // `m c - 1` is within 0.003 of its logarithm, and the fine sum can correct by 0.007.
    const FINER: u32 = 38 - 16;
    let rough_q16 =
        n * (LN_2_Q38 >> FINER) + Word(first.lookup(&ROUGH_LOGARITHMS)) + (mc_q28 >> (28 - 16));
    Wide::new(
        rough_q16 + (fine_q38 - (rough_q16 << FINER)).shr_signed(FINER),
        fine_q38 << (32 - FINER),
    )
}

/// The natural logarithm, times a constant if there is one.
#[inline(always)]
fn logarithm<M: Machine>(cx: &mut Context<M>, a: Word<M>, factor: Option<Constant>) -> Outcome<M> {
    let signed = natural(a);
    let negative = signed.high().sign_mask();
    let mut magnitude = signed.invert_by(negative);
    if let Some(factor) = factor.map(leading_bits) {
        let high = Wide(magnitude.high().0.mul_shifted(factor, M::constant(0)));
        magnitude = high + Wide::new(0, mul_high(magnitude.low(), factor >> 32));
    }
    let exponent = factor.map_or(0, |factor| factor.exponent);
    let (fraction_bits, absolute_bits) = ((16 - exponent) as u32, Some((36 - exponent) as u32));
    let fixed = Fixed { fraction_bits, least: 1 << 7, relative_bits: 37, absolute_bits };
    // Adding this takes the positive normal numbers to the bottom of the signed words.
    let out_of_range =
        Word::from(SIGN + (INFINITY - MIN_NORMAL) - 1).lt_signed(a + (SIGN - MIN_NORMAL));
    let is_one = exempt(cx, a.eq(ONE));
    let outcome = fixed.round(cx, negative & SIGN, magnitude, [out_of_range, is_one]);
    outcome.with(is_one.select(0, outcome.value))
}

#[inline(always)]
pub fn ln<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    logarithm(cx, a, None)
}

#[inline(always)]
pub fn log2<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    logarithm(cx, a, Some(LOG2_E))
}

#[inline(always)]
pub fn log10<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    logarithm(cx, a, Some(LOG10_E))
}
