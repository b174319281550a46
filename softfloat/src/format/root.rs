//! Estimates of a significand's square root, for [`Binary::root_estimate`](super::Binary).
//!
//! All find the root of `x`, which is the significand, doubled if the exponent is odd. So `x` is in
//! [1, 4). A name such as `r_q16` says that the value has 16 bits after the binary point.
//!
//! A machine with one lane starts from a table. Lanes and shaders start from a parabola.

use crate::machine::{Machine, Word};

/// The estimate for a format of up to 32 bits, with `bits` after the binary point.
#[inline(always)]
pub(super) fn short<M: Machine>(significand: Word<M>, parity: Word<M>, bits: u32) -> Word<M> {
    let doubling = parity ^ 1;
    let root_q24 = match (significand.0.known(), doubling.0.known()) {
        (Some(significand), Some(doubling)) => {
            short_by_table(significand as u32, doubling as u32).into()
        }
        _ => short_by_newton(significand, doubling),
    };
    root_q24 >> (24 - bits)
}

/// The estimate for binary64, with `bits` after the binary point.
///
/// It starts from `r`, which is `1 / sqrt(x)` less a relative error `e < 2^-27.4`. Then `s = x r` is
/// the root with about the same error. Heron's step `s + (x - s^2) / 2s`, with `r` standing in for
/// `1 / s`, stays below the root and leaves an error of `1.5 e^2`. That is less than one last place,
/// and cutting off the lower bits loses less than one more.
#[inline(always)]
pub(super) fn long<M: Machine>(significand: Word<M>, parity: Word<M>, bits: u32) -> Word<M> {
    let x_q62 = significand >> parity;
    let x_q30 = x_q62 >> 32;
    let r_q31 = inverse(significand, parity);
    let s_q31 = x_q30.mul_halves(r_q31) >> 30;

    // The residual is scaled to fit half a word. Calling the product Q88, not Q87, halves it.
    let residual_q56 = (x_q62 - s_q31.mul_halves(s_q31)) >> 6;
    let step_q88 = residual_q56.mul_halves(r_q31);
    (s_q31 << (bits - 31)) + (step_q88 >> (88 - bits))
}

/// `1 / sqrt(x)` in Q31, on 64-bit words. It is low, by a relative error of less than 2^-27.4.
#[inline(always)]
pub(crate) fn inverse<M: Machine>(significand: Word<M>, parity: Word<M>) -> Word<M> {
    let x_q62 = significand >> parity;
    match x_q62.0.known() {
        Some(x_q62) => inverse_by_table(x_q62).into(),
        None => {
            inverse_by_newton(x_q62 >> 32, parabola((significand << 1) >> 48, parity ^ 1) << 15)
        }
    }
}

/// `c0 - c1 t + c2 t^2` is within 0.33% of `1 / sqrt(1 + t)` on [0, 1]. In Q16.
const PARABOLA: [u32; 3] = [65_327, 28_626, 9_788];
/// `1 / sqrt(2)` in Q16, which turns that into a parabola for `1 / sqrt(2 (1 + t))`.
const HALF_ROOT_TWO: u32 = 46_341;

/// `1 / sqrt(x)` in Q16, to 8 bits, where `t` is the fraction of the significand.
#[inline(always)]
fn parabola<M: Machine>(t_q16: Word<M>, doubling: Word<M>) -> Word<M> {
    let mut c = [Word::from(0); 3];
    for (chosen, plain) in c.iter_mut().zip(PARABOLA) {
        *chosen = doubling.eq(0).select(plain, (plain * HALF_ROOT_TWO) >> 16);
    }
    c[0] - (t_q16.mul_halves(c[1] - (t_q16.mul_halves(c[2]) >> 16)) >> 16)
}

/// The root in Q24, with no table and only 32-bit products.
///
/// 1. A parabola gives `r`, an estimate of `1 / sqrt(x)`, to 8 bits. One Newton step makes it 14.
/// 2. `s = x r` is the root to 13 bits. Heron's step, `s + (x - s^2) / 2s` with `r` standing in for
///    `1 / s`, brings it within half a unit. Taking off half a unit then makes it err low.
#[inline(always)]
fn short_by_newton<M: Machine>(significand: Word<M>, doubling: Word<M>) -> Word<M> {
    let x_q24 = (significand >> 7) << doubling;
    let x_q14 = x_q24 >> 10;
    let r_q16 = parabola((significand << 1) >> 16, doubling);

    // Newton: r + r (1 - x r^2) / 2.
    let error_q21 = (Word::from(1_u32 << 31) - ((x_q14 * r_q16) >> 15) * r_q16).shr_signed(10);
    let r_q16 = r_q16 + (r_q16 * error_q21).shr_signed(22);

    // The residual is small, so its low word is exact although the square overflows.
    let s_q15 = (x_q14 * r_q16) >> 15;
    let residual_q26 = ((x_q24 << 6) - s_q15 * s_q15).shr_signed(4);
    let step_q41 = residual_q26 * (r_q16 >> 2);
    (s_q15 << 9) + (step_q41 - (1 << 16)).shr_signed(17)
}

/// The leading fraction bits that choose a piece of the table.
const PIECE_BITS: u32 = 7;
const PIECES: usize = 1 << PIECE_BITS;

/// For each piece, plain and then doubled: just under the root at its start `f` in Q53, the slope
/// `root / 2f` in Q30, and the bend `slope / 4f` in Q23.
static TAYLOR: [(u64, u32, u32); 2 * PIECES] = {
    let mut table = [(0, 0, 0); 2 * PIECES];
    let mut index = 0;
    while index < 2 * PIECES {
        let f_q7 = (PIECES + index % PIECES) as u64;
        let root_q30 = (f_q7 << (60 - PIECE_BITS as usize + index / PIECES)).isqrt();
        let slope_q30 = (root_q30 << (PIECE_BITS - 1)) / f_q7;
        table[index] = ((root_q30 - 1) << 23, slope_q30 as u32, (slope_q30 / (4 * f_q7)) as u32);
        index += 1;
    }
    table
};

/// The root in Q24, from three terms of Taylor's series. The fourth is positive and below 0.71
/// units, so this errs low.
#[inline(always)]
fn short_by_table(significand: u32, doubling: u32) -> u32 {
    let piece = (significand >> (31 - PIECE_BITS)) as usize % PIECES;
    let (root_q53, slope_q30, bend_q23) = TAYLOR[(doubling as usize % 2) * PIECES + piece];
    let t_q23 = u64::from((significand >> 8) as u16);
    // Unlike Horner's rule, this lets both products start as soon as the table is read.
    let square_q30 = (t_q23 * t_q23) >> 16;
    ((root_q53 + t_q23 * u64::from(slope_q30) - square_q30 * u64::from(bend_q23)) >> 29) as u32
}

/// Units in Q31 that are taken off an inverse root, which must err low. Both ways of finding it can
/// be high by two.
const MARGIN: u64 = 3;

/// `1 / sqrt(x)` in Q31, by two of Newton's steps `r (3 - x r^2) / 2` from 8 good bits.
#[inline(always)]
fn inverse_by_newton<M: Machine>(x_q30: Word<M>, mut r_q31: Word<M>) -> Word<M> {
    for _ in 0..2 {
        let xrr_q61 = (x_q30.mul_halves(r_q31) >> 31).mul_halves(r_q31);
        let factor_q31 = (Word::from(3_u64 << 61) - xrr_q61) >> 31;
        r_q31 = r_q31.mul_halves(factor_q31) >> 31;
    }
    r_q31 - MARGIN
}

/// Parabolas `c0 - c1 t + c2 t^2` through `1 / sqrt(x)` at the start, the middle and the end of a
/// piece, along which `t` runs from 0 to 1. They stray by less than 2^-30. `c0` is in Q63 and the
/// others are in Q40. The index is `x` in Q8, so the first 256 entries are never read.
static ARCS: [(u64, u32, u32); 4 << 8] = {
    const fn curve_q40(x_q9: usize) -> u64 {
        ((1_u128 << (2 * 40 + 9)) / x_q9 as u128).isqrt() as u64
    }
    let mut table = [(0, 0, 0); 4 << 8];
    let mut x_q8 = 1 << 8;
    while x_q8 < table.len() {
        let (start, middle, end) =
            (curve_q40(2 * x_q8), curve_q40(2 * x_q8 + 1), curve_q40(2 * x_q8 + 2));
        let c2 = 2 * (start + end - 2 * middle);
        table[x_q8] = ((start << 23) - (MARGIN << 32), (start - end + c2) as u32, c2 as u32);
        x_q8 += 1;
    }
    table
};

/// `1 / sqrt(x)` in Q31, from one of the [`ARCS`].
#[inline(always)]
fn inverse_by_table(x_q62: u64) -> u64 {
    let (c0_q63, c1_q40, c2_q40) = ARCS[(x_q62 >> (62 - 8)) as usize];
    let t_q23 = (x_q62 >> (62 - 8 - 23)) % (1 << 23);
    let square_q23 = (t_q23 * t_q23) >> 23;
    (c0_q63 - t_q23 * u64::from(c1_q40) + square_q23 * u64::from(c2_q40)) >> 32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::{Double, Pair};

    /// Checks an estimate against `x`, which has twice as many bits after the binary point.
    fn check(estimate: u64, x: u128) {
        let [low, high] = [estimate, estimate + 2].map(|root| u128::from(root).pow(2));
        assert!(low < x && x < high, "{estimate:#x} for {x:#x}");
    }

    #[test]
    fn every_short_estimate_is_low_by_at_most_one() {
        for (significand, doubling) in
            (1u32 << 23..1 << 24).flat_map(|n| [(n << 8, 0), (n << 8, 1)])
        {
            let x_q48 = u128::from(significand) << (17 + doubling);
            check(short_by_newton(Word(significand), Word(doubling)).0.into(), x_q48);
            check(short_by_table(significand, doubling).into(), x_q48);
        }
    }

    /// The samples include 1,024 points along every arc.
    #[test]
    fn long_estimates_are_low_by_at_most_one() {
        let lower_bits =
            |top: u64| [0, top.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 30, (1 << 34) - 1];
        for top in 1_u64 << 18..1 << 19 {
            for (low, doubling) in lower_bits(top).into_iter().flat_map(|low| [(low, 0), (low, 1)])
            {
                let significand = (top << 34 | low) << 11;
                let x_q106 = u128::from(significand) << (43 + doubling);
                check(long(Word(significand), Word(doubling ^ 1), 53).0, x_q106);
                let pair = long(Word::<Pair<u32>>::from(significand), (doubling ^ 1).into(), 53).0;
                check(u64::join(pair.high.0, pair.low.0), x_q106);
            }
        }
    }
}
