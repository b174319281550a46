//! Logarithms.
//!
//! The operand is `2^n m`, with `m` from about 3/4 to 3/2. A table gives a short `c` near `1 / m`, so
//! that `r = m c - 1` is exact, and within about 1/64 of zero. The logarithm is then
//! `n ln 2 - ln c + r - r^2 g`, where `g` is a polynomial. The piece around 1 has `c = 1`, so nothing
//! cancels there.
//!
//! The terms are summed in two parts, which overlap: a coarse one in Q24 and a fine one in Q42.

use super::tables::{
    LOGARITHM_BEND, LOGARITHM_COARSE, LOGARITHM_FINE, LOGARITHM_REACH, LOGARITHM_START,
};
use super::{Fixed, exempt, mul_high, mul_high_short, two_words};
use crate::format::{FRACTION, FRACTION_BITS, INFINITY, MIN_NORMAL, ONE, SIGN};
use crate::machine::{Machine, Wide, Word};
use crate::routines::elementary::Constant;
use crate::routines::elementary::coefficients::{LN_2, LOG2_E, LOG10_E};
use crate::routines::{Context, Outcome};

/// The bits that the fine part has beyond the coarse one's. `c` stands above them in its table.
const FINE_BITS: u32 = 42 - 24;
const FINE_MASK: u32 = (1 << FINE_BITS) - 1;
const LN_2_Q42: u64 = (LN_2.significand >> (128 - 43)).div_ceil(2) as u64;

/// The natural logarithm: all ones if it is negative, and its magnitude in Q56.
#[inline(always)]
fn natural<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> (Word<M>, Wide<M>) {
    cx.rules_out(!a.within(MIN_NORMAL, INFINITY));
    let offset = a - LOGARITHM_START;
    let (n, piece) = (offset.shr_signed(FRACTION_BITS), (offset >> (FRACTION_BITS - 5)).0);
    // A step of the bits is 2^-24 below 1, and twice that above.
    let from_one = (offset & FRACTION) - (ONE - LOGARITHM_START);
    let m_q24 = from_one + from_one.max_signed(0) + (1 << 24);
    let entry = Word(piece.lookup(&LOGARITHM_FINE));
    // The 1 is off the top of the word.
    let r_q36 = m_q24 * (entry >> FINE_BITS);

    let ([c0, c1, c2, c3], u) = (LOGARITHM_BEND, r_q36 + LOGARITHM_REACH);
    let g_q30 = Word::from(c0)
        - mul_high(u, Word::from(c1) - mul_high(u, Word::from(c2) - mul_high_short(u, c3)));
    let size_q37 = r_q36.max_signed(-r_q36) << 1;
    let bend_q42 = mul_high(mul_high(size_q37, size_q37), g_q30 << 2);

    let coarse = n * (LN_2_Q42 >> FINE_BITS)
        + Word(piece.lookup(&LOGARITHM_COARSE))
        + r_q36.shr_signed(36 - 24);
    let fine = n * (LN_2_Q42 as u32 & FINE_MASK)
        + (entry & FINE_MASK)
        + ((r_q36 << (42 - 36)) & FINE_MASK)
        - bend_q42;
    let sum = Wide::new(coarse + fine.shr_signed(FINE_BITS), fine << (32 - FINE_BITS));
    let negative = sum.high().sign_mask();
    (negative, sum.invert_by(negative))
}

/// The natural logarithm, times a constant if there is one.
#[inline(always)]
fn logarithm<M: Machine>(cx: &mut Context<M>, a: Word<M>, factor: Option<Constant>) -> Outcome<M> {
    let (negative, mut magnitude) = natural(cx, a);
    if let Some([first, second]) = factor.map(two_words) {
        let crossed =
            (mul_high(magnitude.high(), second) >> 1) + (mul_high(magnitude.low(), first) >> 1);
        magnitude =
            Wide::product(magnitude.high(), first.into()) + Wide::new(0, crossed).shl_short(1);
    }
    let exponent = factor.map_or(0, |factor| factor.exponent);
    let (integer_bits, absolute_bits) = ((8 + exponent) as u32, (39 - exponent) as u32);
    let is_one = exempt(cx, a.eq(ONE));
    let outcome = Fixed { integer_bits, absolute_bits, relative_bits: 41 }.round(
        cx,
        negative & SIGN,
        magnitude,
        is_one,
    );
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
