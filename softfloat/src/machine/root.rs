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

/// From three terms of Taylor's series. The fourth is positive and below 0.71 units, so this errs low.
#[inline(always)]
pub(super) fn by_table(significand: u32, doubling: u32) -> u32 {
    let piece = (significand >> (31 - PIECE_BITS)) as usize % PIECES;
    let (root_q53, slope_q30, bend_q23) = TAYLOR[(doubling as usize % 2) * PIECES + piece];
    let t_q23 = u64::from((significand >> 8) as u16);
    // Unlike Horner's rule, this lets both products start as soon as the table is read.
    let square_q30 = (t_q23 * t_q23) >> 16;
    ((root_q53 + t_q23 * u64::from(slope_q30) - square_q30 * u64::from(bend_q23)) >> 29) as u32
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
