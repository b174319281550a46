//! Sines and cosines of angles below 2^15.
//!
//! Let `v` be the angle's distance from the nearest zero of the function, in quarter turns. The
//! magnitude is `v q`, where `q = sin(v pi / 2) / v` falls gently from 1.57 to 1. Each of its 32 pieces
//! has a polynomial in `w`, the distance from the piece's end.

use super::tables::{SINE_C0, SINE_C1, SINE_C2, SINE_C3_C4};
use super::{Fixed, exempt, mul_high, mul_high_short, to_fixed};
use crate::format::{Binary32, MAGNITUDE, SIGN, power_of_two};
use crate::machine::{Cond, Machine, Wide, Word};
use crate::routines::elementary::coefficients::TWO_OVER_PI;
use crate::routines::{Context, Outcome};

/// An angle is below 2 to this power, and so is its number of quarter turns.
const RANGE_BITS: u32 = 15;
/// The bits of the constant term that do not fit its word. They are at the bottom of `c2`'s.
const SPILT_BITS: u32 = 36 - 31;
/// The bits of `c4`, below those of `c3`.
const C4_BITS: u32 = 13;

/// The sine of `|a|` plus so many quarter turns, with its sign changed by `sign`.
#[inline(always)]
fn sine<M: Machine>(
    cx: &mut Context<M>,
    a: Word<M>,
    quarters: u32,
    sign: Word<M>,
    exempt: Cond<M>,
) -> Outcome<M> {
    cx.rules_out(!(a & MAGNITUDE).lt_signed(power_of_two(RANGE_BITS as i32)));
    let angle = to_fixed(a, TWO_OVER_PI, RANGE_BITS);
    let quadrant = (angle.high() << (RANGE_BITS - 2)) + (quarters << 30);
    // In the second and the fourth quadrant the nearest zero lies ahead.
    let v = angle.shl_short(RANGE_BITS).invert_by((quadrant << 1).sign_mask());

    let (piece, w) = ((v.high() >> (32 - 5)).0, v.shl_short(5).high() ^ u32::MAX);
    let [c0, c1] = [Word(piece.lookup(&SINE_C0)), Word(piece.lookup(&SINE_C1))];
    let [c2, c3_c4] = [Word(piece.lookup(&SINE_C2)), Word(piece.lookup(&SINE_C3_C4))];
    let cubic = (c3_c4 >> C4_BITS) - mul_high_short(w, c3_c4 & ((1 << C4_BITS) - 1));
    let rise_q36 = mul_high(w, c1 - mul_high(w, (c2 >> SPILT_BITS) + mul_high(w, cubic)));
    let spilt_mask = (1 << SPILT_BITS) - 1;
    let rise_q36 = rise_q36 + (c2 & spilt_mask);
    let (q_q31, rest_of_q) = (c0 + (rise_q36 >> SPILT_BITS), rise_q36 & spilt_mask);

    // The three parts of the product's second word, with two bits left for their carry.
    let product = Wide::product(v.high(), q_q31);
    let low = (product.low() >> 2)
        + mul_high(v.low() >> 2, q_q31)
        + (v.high() >> (SPILT_BITS + 2)) * rest_of_q;
    let magnitude = Wide::new(product.high() + (low >> 30), low << 2);
    let fixed = Fixed { integer_bits: 1, absolute_bits: 46, relative_bits: 34 };
    fixed.round(cx, (quadrant ^ sign) & SIGN, magnitude, exempt)
}

#[inline(always)]
pub fn sin<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    // Below 2^-12, the nearest number to the sine is the angle.
    let [Binary32(a)] = cx.read([Binary32(a)]);
    let tiny = exempt(cx, (a & MAGNITUDE).lt_signed(power_of_two(-12)));
    let outcome = sine(cx, a, 0, a, tiny);
    outcome.with(tiny.select(a, outcome.value))
}

#[inline(always)]
pub fn cos<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    sine(cx, a, 1, 0.into(), false.into())
}
