//! Estimates of a significand's square root, for [`Machine::root_estimate`].
//!
//! Both find the root of `x`, which is the significand, doubled if the exponent is odd.

use super::{Machine, Word};

/// `c0 - c1 t + c2 t^2` is within 0.33% of `1 / sqrt(1 + t)` on [0, 1]. In Q16.
const PARABOLA: [u32; 3] = [65_327, 28_626, 9_788];
/// `1 / sqrt(2)` in Q16, which turns that into a parabola for `1 / sqrt(2 (1 + t))`.
const HALF_ROOT_TWO: u32 = 46_341;

/// With no table, and only 32-bit products.
///
/// 1. A parabola gives `r`, an estimate of `1 / sqrt(x)`, to 8 bits. One Newton step makes it 14.
/// 2. `s = x r` is the root to 13 bits. Heron's step, `s + (x - s^2) / 2s` with `r` standing in for
///    `1 / s`, brings it within half a unit. Taking off half a unit then makes it err low.
#[inline(always)]
pub(super) fn by_newton<M: Machine>(significand: Word<M>, doubling: Word<M>) -> Word<M> {
    let x_q24 = (significand >> 7) << doubling;
    let x_q14 = x_q24 >> 10;
    let mut c = [Word::from(0); 3];
    for (chosen, plain) in c.iter_mut().zip(PARABOLA) {
        *chosen = doubling.eq(0).select(plain, (plain * HALF_ROOT_TWO) >> 16);
    }
    let t_q16 = (significand << 1) >> 16;
    let r_q16 = c[0] - ((t_q16 * (c[1] - ((t_q16 * c[2]) >> 16))) >> 16);

    // Newton: r + r (1 - x r^2) / 2.
    let error_q21 = (Word::from(1 << 31) - ((x_q14 * r_q16) >> 15) * r_q16).shr_signed(10);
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

/// For each piece, doubled and then plain: just under the root at its start `f`, the slope
/// `root / 2f`, and the bend `slope / 4f`. In Q30. In that order, the bits that choose a piece lie
/// side by side in a normal number.
static TAYLOR: [[u32; 2 * PIECES]; 3] = {
    let mut table = [[0; 2 * PIECES]; 3];
    let mut index = 0;
    while index < 2 * PIECES {
        let f_q7 = (PIECES + index % PIECES) as u64;
        let root = (f_q7 << (61 - PIECE_BITS as usize - index / PIECES)).isqrt();
        let slope = (root << (PIECE_BITS - 1)) / f_q7;
        table[0][index] = root as u32 - 1;
        table[1][index] = slope as u32;
        table[2][index] = ((slope << (PIECE_BITS - 2)) / f_q7) as u32;
        index += 1;
    }
    table
};

/// From three terms of Taylor's series. The fourth is positive and below 0.71 units, so this errs low.
#[inline(always)]
pub(super) fn by_table(significand: u32, doubling: u32) -> u32 {
    let index = (significand ^ (doubling << 31)) as usize >> (31 - PIECE_BITS);
    let [root, slope, bend] = TAYLOR.each_ref().map(|terms| u64::from(terms[index]));
    let t_q23 = u64::from((significand >> 8) as u16);
    let root_q30 = root + ((t_q23 * (slope - ((t_q23 * bend) >> 23))) >> 23);
    (root_q30 >> 6) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_estimate_is_low_by_at_most_one() {
        for (significand, doubling) in
            (1u32 << 23..1 << 24).flat_map(|n| [(n << 8, 0), (n << 8, 1)])
        {
            let x_q48 = u64::from(significand) << (17 + doubling);
            for estimate in
                [by_newton(Word(significand), Word(doubling)).0, by_table(significand, doubling)]
            {
                let [low, high] = [estimate, estimate + 2].map(|root| u64::from(root).pow(2));
                assert!(
                    low < x_q48 && x_q48 < high,
                    "{significand:#x} << {doubling}: {estimate:#x}"
                );
            }
        }
    }
}
