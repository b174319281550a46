//! Exponentials.
//!
//! The result is `2^t`, and `t = n + (j + u) / 32` with integers `n` and `j`, and `u` in [0, 1). So it is
//! `2^n T (1 + p)`, where `T = 2^(j/32)` comes from a table and `p = 2^(u/32) - 1` from a polynomial.
//!
//! The line `1 + j/32` is never far above `T`. The table holds the gap, which gains it four bits. And
//! as bits, `2^n (1 + j/32)` is just `n` and `j` side by side.

use super::tables::{POWER_GAPS, POWER_STEP};
use super::{exempt, mul_high, mul_high_short, round_tested, to_fixed};
use crate::format::{FRACTION_BITS, INFINITY, MAGNITUDE, ONE, SIGN};
use crate::machine::{Machine, Word};
use crate::routines::elementary::Constant;
use crate::routines::elementary::coefficients::{LOG2_10, LOG2_E};
use crate::routines::{Context, Outcome};

/// The bits of `j`.
const PIECE_BITS: u32 = 5;
/// The bits after the binary point in a gap.
const GAP_BITS: u32 = 35;
/// 23/256, in Q35. The result is from 0.087 below the line to 0.032 above, so adding this makes
/// their difference fit an unsigned word.
const LIFT: u32 = 23 << (GAP_BITS - 8);
/// In Q35.
const ERROR: u32 = 3;

/// `2^(a * factor)`. Past a magnitude of `limit`, the result may not be a normal number. Below
/// `vanishing`, zero is the nearest.
#[inline(always)]
fn power<M: Machine>(
    cx: &mut Context<M>,
    a: Word<M>,
    factor: Constant,
    [limit, vanishing]: [f32; 2],
) -> Outcome<M> {
    // Negative floats grow with their bits, and end with minus infinity. Adding this takes that to the
    // top of the signed words.
    const TO_TOP: u32 = MAGNITUDE.wrapping_sub(SIGN | INFINITY);
    let vanishes =
        exempt(cx, Word::from(vanishing.to_bits().wrapping_add(TO_TOP)).lt_signed(a + TO_TOP));
    let out_of_range = Word::from(limit.to_bits()).lt_signed(a & MAGNITUDE);
    // Inverting the bits negates, but for one last place.
    let t = to_fixed(a & MAGNITUDE, factor, 32 - PIECE_BITS).invert_by(a.sign_mask());
    let (n_j, u) = (t.high(), t.low());

    let [c1, c2, c3, c4] = POWER_STEP;
    let p_q37 = mul_high(u, mul_high(u, mul_high(u, mul_high_short(u, c4) + c3) + c2) + c1);
    let gap = Word(n_j.0.lookup(&POWER_GAPS));
    let t_q31 = ((n_j << (31 - PIECE_BITS)) | SIGN) - (gap >> (GAP_BITS - 31));
    let above_line = (mul_high(t_q31, p_q37) >> 1) + (LIFT + 1) - gap;

    let extra_bits = GAP_BITS - FRACTION_BITS;
    let line = (n_j << (FRACTION_BITS - PIECE_BITS)) + (ONE - (LIFT >> extra_bits));
    let test = [above_line << (32 - extra_bits), Word::from(ERROR << (32 - extra_bits))];
    let outcome =
        round_tested(cx, [line, above_line >> (extra_bits - 1)], test, [out_of_range, vanishes]);
    outcome.with(vanishes.select(0, outcome.value))
}

#[inline(always)]
pub fn exp<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    power(cx, a, LOG2_E, [87.0, -104.0])
}

#[inline(always)]
pub fn exp2<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    power(cx, a, Constant::ONE, [126.0, -150.0])
}

#[inline(always)]
pub fn exp10<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    power(cx, a, LOG2_10, [37.5, -45.5])
}
