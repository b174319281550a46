//! A CPU's quick runs of binary32's most used functions, straight in fixed point.
//!
//! These take half the time of their formulas, which would unpack, multiply and normalize step by
//! step. They leave tiny results, and those at the ends of the range, to the formulas.

use super::{LN_2_Q56, quarter_turns, tables, times_high};
use crate::format::{
    BIAS, Binary32, FRACTION, FRACTION_BITS, INFINITY, MAGNITUDE, MIN_NORMAL, SIGN, power_of_two,
};
use crate::machine::{Cond, Double, Machine, Word};
use crate::routines::elementary::Constant;
use crate::routines::elementary::coefficients::{LOG2_10, LOG2_E, LOG10_E};
use crate::routines::elementary::solve::is_near_boundary;
use crate::routines::round::pack_untied;
use crate::routines::{Context, Outcome};

/// The bits of a significand of 64 that rounding drops.
const DROPPED_BITS: u32 = u64::BITS - 1 - FRACTION_BITS;
/// A unit in bit 37 of the significand, which bounds the relative errors here. It is counted in the
/// last place of the first word that rounding drops.
const ERROR: u32 = 1 << (1 + FRACTION_BITS + u32::BITS - 37);

#[inline(always)]
fn bits<M: Machine>(a: Word<M>) -> u32 {
    a.0.known().unwrap_or_default() as u32
}

/// Rounds a significand whose top bit is set. `base` is as for [`pack_untied`].
#[inline(always)]
fn round<M: Machine>(cx: &mut Context<M>, base: u32, significand: u64, error: u32) -> Outcome<M> {
    let dropped = Word::from((significand >> (DROPPED_BITS - u32::BITS)) as u32);
    cx.rules_out(is_near_boundary(dropped, error.into(), cx.feels_sticky().into()));
    pack_untied::<M, Binary32<M>>(
        cx,
        base.into(),
        (significand >> (DROPPED_BITS - 1)).into(),
        1.into(),
    )
}

/// Whether a rare case has ended the run.
#[inline(always)]
fn gives_up<M: Machine>(cx: &mut Context<M>, rare: bool) -> bool {
    cx.rules_out(Cond::from(rare)) && rare
}

/// The bits before the binary point in `t`, the power of two that an exponential comes to.
const POWER_BITS: u32 = 11;

/// For each sign and exponent field: `factor` times four times that power of two, in the fixed point
/// of `t`. Fields that give too large a power have zero.
const fn by_exponent(factor: Constant) -> [i64; 512] {
    let (mut table, mut field) = ([0; 512], 0);
    while field < 256 {
        let shift = 64 + (POWER_BITS + BIAS - 2) as i32 - factor.exponent - field as i32;
        if shift > 64 {
            table[field] = factor.significand.unbounded_shr(shift as u32) as i64;
            table[field + 256] = -table[field];
        }
        field += 1;
    }
    table
}

/// `2^(a * factor)`. From `limit` on, the result may not be a normal number.
#[inline(always)]
fn power<M: Machine>(cx: &mut Context<M>, a: u32, factors: &[i64; 512], limit: f32) -> Outcome<M> {
    if gives_up(cx, a & MAGNITUDE >= limit.to_bits()) {
        return Outcome::exact(0.into());
    }
    let quarter_significand = i64::from(a & FRACTION | MIN_NORMAL) << (62 - FRACTION_BITS);
    let t = times_high(quarter_significand, factors[(a >> FRACTION_BITS) as usize]);
    let base = (((t >> (u64::BITS - POWER_BITS)) as u32).wrapping_add(BIAS - 1)) << FRACTION_BITS;

    // The fraction of `t` is `(j + w) / 256`, and `2^(w/256)` is `1 + w g`. Every step errs low.
    let power_q63 = tables::POWERS[usize::from((t >> (u64::BITS - POWER_BITS - 8)) as u8)];
    let (w_q32, [c1, c2, c3]) =
        (u64::from((t >> (u32::BITS - POWER_BITS - 8)) as u32), tables::POWER_STEP.map(u64::from));
    let g_q40 = c1 + (((c2 + ((c3 * w_q32) >> 32)) * w_q32) >> 32);
    let scaled_q31 = ((power_q63 >> 32) * w_q32) >> 32;
    round(cx, base, power_q63 + ((scaled_q31 * g_q40) >> (31 + 40 - 63)), ERROR)
}

#[inline(always)]
pub fn exp<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    power(cx, bits(a), &const { by_exponent(LOG2_E) }, 87.0)
}

#[inline(always)]
pub fn exp2<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    power(cx, bits(a), &const { by_exponent(Constant::ONE) }, 126.0)
}

#[inline(always)]
pub fn exp10<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    power(cx, bits(a), &const { by_exponent(LOG2_10) }, 37.5)
}

/// The natural logarithm, times a constant if there is one.
///
/// The operand is `2^n m`, with `m` in [1, 2), and `ln m` is a cubic in the last bits of the fraction.
/// Its constant term also takes the bias off `n`.
#[inline(always)]
fn logarithm<M: Machine>(cx: &mut Context<M>, a: u32, factor: Option<Constant>) -> Outcome<M> {
    /// The bits of the fraction that do not choose the piece.
    const OFFSET_BITS: u32 = FRACTION_BITS - 8;
    /// The error is less than 2 to the minus this.
    const ABSOLUTE_BITS: u32 = 40;
    if gives_up(cx, !(MIN_NORMAL..INFINITY).contains(&a)) {
        return Outcome::exact(0.into());
    }
    let [c0, c1, c2, c3] = tables::LOGARITHM_CUBICS[(a >> OFFSET_BITS) as u8 as usize];
    let (field, w) = (i64::from(a >> FRACTION_BITS), i64::from(a % (1 << OFFSET_BITS)));
    let bend_q79 = (c2 + c3 * w) >> (91 - 79);
    let ln_q56 = field
        .wrapping_mul(LN_2_Q56)
        .wrapping_add(c0 + c1 * w)
        .wrapping_add((bend_q79 * (w * w)) >> (79 - 56));

    let (mut magnitude, mut exponent) = (ln_q56.unsigned_abs(), 0);
    if let Some(factor) = factor {
        (magnitude, exponent) =
            (magnitude.mul_high((factor.significand >> 64) as u64), factor.exponent);
    }
    // Below this, the error would pass an eighth of a last place.
    const LEAST: u64 = 1 << (56 - ABSOLUTE_BITS + FRACTION_BITS + 3);
    if gives_up(cx, magnitude < LEAST) {
        return Outcome::exact(0.into());
    }
    let shift = magnitude.leading_zeros();
    let field = (BIAS + 64 - 56 - 1).wrapping_add_signed(exponent) - shift;
    let base = ((ln_q56 >> u32::BITS) as u32 & SIGN) + ((field - 1) << FRACTION_BITS);
    round(
        cx,
        base,
        magnitude << shift,
        1 << (56 - ABSOLUTE_BITS - (DROPPED_BITS - u32::BITS)) << shift,
    )
}

#[inline(always)]
pub fn ln<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    logarithm(cx, bits(a), None)
}

#[inline(always)]
pub fn log2<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    logarithm(cx, bits(a), Some(LOG2_E))
}

#[inline(always)]
pub fn log10<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    logarithm(cx, bits(a), Some(LOG10_E))
}

/// The sine of `|a|` plus so many quarter turns, with its sign changed by `sign`.
#[inline(always)]
fn sine<M: Machine>(cx: &mut Context<M>, a: u32, quarters: u32, sign: u32) -> Outcome<M> {
    /// From here up, in Q63, cutting off a few last places is well within the error.
    const LEAST: u64 = 1 << 44;
    let (half_turn, turns) =
        quarter_turns(a & FRACTION | MIN_NORMAL, (a >> FRACTION_BITS) as u8, quarters);
    // The magnitude is `v q`, and `q` is a cubic in the bits of `v` after the first seven.
    let v = turns.high() << 2;
    let [c0, c1, c2, c3] = tables::SINE_CUBICS[(v >> (u64::BITS - 7)) as usize];
    let w_q31 = (v << 7 >> 33) as i64;
    let slope_q69 = c1 + c2 * w_q31 + c3 * ((w_q31 * w_q31) >> 31);
    // Multiplying by `v` term by term shortens the wait after the table has been read.
    let rise = times_high((v.mul_high(v << 7) >> 1) as i64, slope_q69);
    let magnitude = v.mul_high(c0 as u64).wrapping_add_signed(rise >> 5);
    // An infinity or a NaN reads as no turn at all, so only its cosine needs a test.
    if magnitude < LEAST || (quarters != 0 && a & INFINITY == INFINITY) {
        // A tiny angle is the nearest number to its sine.
        let is_tiny = quarters == 0 && a & MAGNITUDE < power_of_two(-12) && !cx.feels_sticky();
        cx.rules_out((!is_tiny).into());
        return Outcome::exact(a.into());
    }
    let shift = magnitude.leading_zeros();
    round(
        cx,
        ((half_turn ^ sign) & SIGN) + ((BIAS - 1 - shift) << FRACTION_BITS),
        magnitude << shift,
        ERROR,
    )
}

#[inline(always)]
pub fn sin<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    sine(cx, bits(a), 0, bits(a))
}

#[inline(always)]
pub fn cos<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    sine(cx, bits(a), 1, 0)
}
