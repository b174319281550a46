//! Exponentials.
//!
//! The result is `2^t`, and `t = n + (j + u) / 32` with integers `n` and `j`, and `u` in [0, 1). So it is
//! `2^n T (1 + p)`, where `T = 2^(j/32)` comes from a table and `p = 2^(u/32) - 1` from a polynomial.
//!
//! The line `1 + j/32` is never far above `T`. The table holds the gap, which gains it four bits. And
//! as bits, `2^n (1 + j/32)` is just `n` and `j` side by side.

use super::tables::{POWER_GAPS, POWER_STEP};
use super::{KEPT_BITS, exempt, mul_high, mul_high_short, round_tested, to_fixed};
use crate::format::{FRACTION_BITS, MAGNITUDE, ONE, SIGN};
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

/// `2^(a * factor)`. From a magnitude of `limit` on, the result may not be a normal number. From
/// `vanishing` down, zero is the nearest.
#[inline(always)]
fn power<M: Machine>(
    cx: &mut Context<M>,
    a: Word<M>,
    factor: Constant,
    [limit, vanishing]: [f32; 2],
) -> Outcome<M> {
    let vanishes = exempt(cx, a.within(vanishing.to_bits(), f32::NEG_INFINITY.to_bits() + 1));
    cx.rules_out(!((a & MAGNITUDE).lt_signed(limit.to_bits()) | vanishes));
    // Inverting the bits negates, but for one last place.
    let (t, negative) = (to_fixed(a, factor, 32 - PIECE_BITS), a.sign_mask());
    let t = t.invert_by(negative);
    let (n_j, u) = (t.high(), t.low());

    let [c1, c2, c3, c4] = POWER_STEP;
    let p_q37 = mul_high(u, mul_high(u, mul_high(u, mul_high_short(u, c4) + c3) + c2) + c1);
    let gap = Word(n_j.0.lookup(&POWER_GAPS));
    let t_q31 = ((n_j << (31 - PIECE_BITS)) | SIGN) - (gap >> (GAP_BITS - 31));
    let above_line = (mul_high(t_q31, p_q37) >> 1) + (LIFT + 1) - gap;

    let extra_bits = GAP_BITS - FRACTION_BITS;
    let line = (n_j << (FRACTION_BITS - PIECE_BITS)) + (ONE - (LIFT >> extra_bits));
    let test = [above_line << (32 - extra_bits), Word::from(ERROR << (32 - extra_bits))];
    let outcome = round_tested(cx, line, above_line >> (GAP_BITS - KEPT_BITS), test, vanishes);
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
