//! Sines and cosines of angles below 2^15.
//!
//! Let `v` be the angle's distance from the nearest zero of the function, in quarter turns. The
//! magnitude is `v q`, where `q = sin(v pi / 2) / v` falls gently from 1.57 to 1. Each of its 8 pieces
//! has a polynomial in `w`, the distance from the piece's end.

use super::tables::{SINE_RISE, SINE_START};
use super::{Fixed, exempt, mul_high, mul_high_short, to_fixed};
use crate::format::{Binary32, MAGNITUDE, SIGN, power_of_two};
use crate::machine::{Cond, Machine, Wide, Word};
use crate::routines::elementary::coefficients::TWO_OVER_PI;
use crate::routines::{Context, Outcome};

/// An angle is below 2 to this power, and so is its number of quarter turns.
const RANGE_BITS: u32 = 15;
/// The bits that `q` has beyond one word.
const SPILT_BITS: u32 = 35 - 31;

/// The sine of `|a|` plus so many quarter turns, with its sign changed by `sign`.
#[inline(always)]
fn sine<M: Machine>(
    cx: &mut Context<M>,
    a: Word<M>,
    quarters: u32,
    sign: Word<M>,
    exempt: Cond<M>,
) -> Outcome<M> {
    /// The bits of an angle's first word that come after the binary point.
    const POINT: u32 = 32 - RANGE_BITS;
    let angle = to_fixed(a & MAGNITUDE, TWO_OVER_PI, RANGE_BITS);
    let first = angle.high() + (quarters << POINT);
    // In the second and the fourth quadrant the nearest zero lies ahead.
    let v = Wide::new(first, angle.low()).invert_by((first << (31 - POINT)).sign_mask());
    let (piece, w) = ((v.high() >> (POINT - 3)).0, v.shl_short(32 - (POINT - 3)).high() ^ u32::MAX);
    let v_high = v.high() & ((1 << POINT) - 1);

    let mut c = [Word::from(0); 6];
    for (coefficient, table) in c.iter_mut().zip(&SINE_RISE) {
        *coefficient = Word(piece.lookup(table));
    }
    let quartic = c[4] + mul_high_short(w, c[5]);
    let rise_q35 =
        c[0] + mul_high(w, c[1] - mul_high(w, c[2] + mul_high(w, c[3] - mul_high(w, quartic))));
    let (q_q31, spilt) = (
        Word(piece.lookup(&SINE_START)) + (rise_q35 >> SPILT_BITS),
        rise_q35 & ((1 << SPILT_BITS) - 1),
    );

    // `q` is below 0.8 of what a word holds, so these two do not overflow.
    let crossed = mul_high(v.low(), q_q31) + ((v_high * spilt) >> SPILT_BITS);
    let magnitude = Wide::product(v_high, q_q31) + Wide::new(0, crossed);

    // Too large an angle has been read as zero, whose sine is too small to pass.
    let too_large = Word::from(power_of_two(RANGE_BITS as i32) - 1).lt_signed(a & MAGNITUDE)
        & (quarters != 0).into();
    let fixed = Fixed {
        fraction_bits: POINT - 1,
        least: 1 << (POINT - 1 - 12),
        relative_bits: 33,
        absolute_bits: None,
    };
    fixed.round(cx, ((first << (30 - POINT)) ^ sign) & SIGN, magnitude, [too_large, exempt])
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
