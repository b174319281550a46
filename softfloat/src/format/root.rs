//! Estimates of a significand's square root, for [`Binary::root_estimate`](super::Binary).
//!
//! All find the root of `x`, which is the significand, doubled if the exponent is odd. So `x` is in
//! [1, 4). A name such as `r_q16` says that the value has 16 bits after the binary point.
//!
//! A machine with one lane starts from a table. Lanes and shaders start from a parabola.

use crate::machine::{Machine, Word};

/// The estimate for a format of up to 32 bits, with `bits` after the binary point.
#[inline(always)]
pub(super) fn short<M: Machine>(significand: Word<M>, doubling: Word<M>, bits: u32) -> Word<M> {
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
/// It starts from `r`, which is `1 / sqrt(x)` less a relative error `e < 2^-19`. Then `s = x r` is
/// the root with the same error. Heron's step `s + (x - s^2) / 2s`, with `r` standing in for `1 / s`,
/// stays below the root and multiplies the error by about `e`. Two steps bring it under 2^-56, which
/// is a quarter of a last place. Cutting off the lower bits loses less than one more.
#[inline(always)]
pub(super) fn long<M: Machine>(significand: Word<M>, doubling: Word<M>, bits: u32) -> Word<M> {
    let x_q60 = (significand >> 3) << doubling;
    let x_q30 = x_q60 >> 30;
    let r_q31 = match (significand.0.known(), doubling.0.known()) {
        (Some(significand), Some(doubling)) => inverse_by_table(significand, doubling).into(),
        _ => inverse_by_newton(x_q30, parabola((significand << 1) >> 48, doubling) << 15),
    };
    let s_q30 = x_q30.mul_halves(r_q31) >> 31;

    // Each residual is scaled to fit half a word. Calling the product Q79, not Q78, halves it.
    let residual_q47 = (x_q60 - s_q30.mul_halves(s_q30)) >> 13;
    let step_q79 = residual_q47.mul_halves(r_q31);
    let s_q40 = (s_q30 << 10) + (step_q79 >> 39);

    // This residual is small, so its low word is exact although the square overflows.
    let residual_q65 = ((x_q60 << 20) - s_q40 * s_q40) >> 15;
    let step_q97 = residual_q65.mul_halves(r_q31);
    (s_q40 << (bits - 40)) + (step_q97 >> (97 - bits))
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

/// Units in Q31 that are taken off an inverse root. Cutting off low bits on the way to it can
/// raise it by two, and it must err low.
const MARGIN: u64 = 4;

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

/// The leading fraction bits that choose one of the [`LINES`].
const LINE_BITS: u32 = 8;

/// Lines just below `1 / sqrt(x)`, for the plain and then the doubled significand: the value at the
/// start, and the drop from there to the end, both in Q31. Each is a chord of the curve, lowered by
/// the gap at its middle, which is less than 2^-19.4 of the value.
static LINES: [(u32, u32); 2 << LINE_BITS] = {
    const fn curve_q31(x_q9: usize) -> u32 {
        ((1_u128 << (2 * 31 + 9)) / x_q9 as u128).isqrt() as u32
    }
    let mut table = [(0, 0); 2 << LINE_BITS];
    let mut index = 0;
    while index < table.len() {
        let (doubling, start_q9) = (index >> LINE_BITS, 512 + 2 * (index % (1 << LINE_BITS)));
        let (start, end) = (curve_q31(start_q9 << doubling), curve_q31((start_q9 + 2) << doubling));
        let gap = start.midpoint(end) - curve_q31((start_q9 + 1) << doubling);
        table[index] = (start - gap - MARGIN as u32, start - end);
        index += 1;
    }
    table
};

/// `1 / sqrt(x)` in Q31, from one of the [`LINES`].
#[inline(always)]
fn inverse_by_table(significand: u64, doubling: u64) -> u64 {
    let piece = (significand >> (63 - LINE_BITS)) % (1 << LINE_BITS);
    let (start_q31, drop_q31) = LINES[((doubling % 2) << LINE_BITS | piece) as usize];
    let along_q32 = u64::from((significand >> (31 - LINE_BITS)) as u32);
    u64::from(start_q31) - ((along_q32 * u64::from(drop_q31)) >> 32)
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

    /// The samples include both ends and the middle of every line, where its error is extreme.
    #[test]
    fn long_estimates_are_low_by_at_most_one() {
        let lower_bits =
            |top: u64| [0, top.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 30, (1 << 34) - 1];
        for top in 1_u64 << 18..1 << 19 {
            for (low, doubling) in lower_bits(top).into_iter().flat_map(|low| [(low, 0), (low, 1)])
            {
                let significand = (top << 34 | low) << 11;
                let x_q106 = u128::from(significand) << (43 + doubling);
                check(long(Word(significand), Word(doubling), 53).0, x_q106);
                let pair = long(Word::<Pair<u32>>::from(significand), doubling.into(), 53).0;
                check(u64::join(pair.high.0, pair.low.0), x_q106);
            }
        }
    }
}
