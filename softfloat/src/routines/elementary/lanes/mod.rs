//! Shorter fast paths for binary32's most used functions: a table of 32 pieces, and a few products
//! of single words. They suit SIMD lanes, and are the quick run of those functions.
//!
//! They have about 35 good bits, so their rounding test fails for about one operand in 1,000, and
//! they leave out the far ends of the range. The formulas do the rest. A sweep of every operand
//! confirms the error bounds.

mod exponential;
mod logarithm;
mod sine;
#[rustfmt::skip]
mod tables;

pub(super) use exponential::{exp, exp2, exp10};
pub(super) use logarithm::{ln, log2, log10};
pub(super) use sine::{cos, sin};

use super::real::Constant;
use super::significand::WORD_BITS;
use super::solve::is_near_boundary;
use crate::format::{BIAS, Binary32, FRACTION_BITS, SIGN};
use crate::machine::{Cond, Machine, Wide, Word};
use crate::routines::round::pack_untied;
use crate::routines::{Context, Outcome};

/// The bits of a binary32's significand.
const KEPT_BITS: u32 = FRACTION_BITS + 1;

/// `a * b / 2^32`.
#[inline(always)]
fn mul_high<M: Machine>(a: Word<M>, b: impl Into<Word<M>>) -> Word<M> {
    Wide::product(a, b.into()).high()
}

/// [`mul_high`] for a `b` of at most 16 bits. Lanes do this in half the instructions.
#[inline(always)]
fn mul_high_short<M: Machine>(a: Word<M>, b: impl Into<Word<M>>) -> Word<M> {
    ((a >> 16) * b) >> 16
}

/// The first two words of a constant's significand.
#[inline(always)]
const fn two_words(constant: Constant) -> [u32; 2] {
    [(constant.significand >> 96) as u32, (constant.significand >> 64) as u32]
}

/// `|a| * factor`, in fixed point with so many bits before the point. It must fit, and is low by
/// less than three last places. A zero or a subnormal gives zero.
#[inline(always)]
fn to_fixed<M: Machine>(a: Word<M>, factor: Constant, integer_bits: u32) -> Wide<M> {
    let significand = (a << (WORD_BITS - KEPT_BITS)) | SIGN;
    let [first, second] = two_words(factor);
    let product =
        Wide::product(significand, first.into()) + Wide::new(0, mul_high(significand, second));
    let field = (a + a) >> KEPT_BITS;
    let shift = Word::from((integer_bits + BIAS - 1) as i32 - factor.exponent) - field;
    product.shift_right(shift.min(2 * WORD_BITS - 1))
}

/// The operands for which a run to nearest, without flags, has a result of its own. They are so
/// common that they should not send a whole vector or subgroup to the formulas.
#[inline(always)]
fn exempt<M: Machine>(cx: &Context<M>, common: Cond<M>) -> Cond<M> {
    common & (!cx.feels_sticky()).into()
}

/// Rounds an inexact result. `dropped` is what follows its last place, and is off by less than `error`.
/// `base` and `significand` are as for [`pack_untied`].
#[inline(always)]
fn round_tested<M: Machine>(
    cx: &mut Context<M>,
    base: Word<M>,
    significand: Word<M>,
    [dropped, error]: [Word<M>; 2],
    exempt: Cond<M>,
) -> Outcome<M> {
    cx.rules_out(is_near_boundary(dropped, error, cx.feels_sticky().into()) & !exempt);
    pack_untied::<M, Binary32<M>>(cx, base, significand, 1.into())
}

/// How a function's magnitude comes in a double word, and how wrong it may be.
struct Fixed {
    /// The bits before the binary point.
    integer_bits: u32,
    /// The error is less than the sum of `2^-absolute_bits`, and of a unit in bit `relative_bits` of
    /// the significand.
    absolute_bits: u32,
    relative_bits: u32,
}

impl Fixed {
    /// Rounds a magnitude. The run holds where it is `exempt`, whatever the result.
    #[inline(always)]
    fn round<M: Machine>(
        &self,
        cx: &mut Context<M>,
        sign: Word<M>,
        magnitude: Wide<M>,
        exempt: Cond<M>,
    ) -> Outcome<M> {
        // Errors are counted in the last place of the word that follows the significand.
        const LAST_BIT: u32 = KEPT_BITS + WORD_BITS;
        let absolute_log2 = LAST_BIT - self.integer_bits - self.absolute_bits;
        // Below this the error would pass an eighth of a last place.
        let least = 1_u32 << (absolute_log2 + 2);
        cx.rules_out(magnitude.high().within(0, least) & !exempt);

        let shift = (magnitude.high() | 1).leading_zeros();
        let normal = magnitude.shl_short(shift);
        let dropped = (normal.high() << KEPT_BITS) | (normal.low() >> (WORD_BITS - KEPT_BITS));
        let error = (Word::from(1_u32 << absolute_log2) << shift)
            + (1_u32 << (LAST_BIT - self.relative_bits));
        let base = sign + ((Word::from(BIAS + self.integer_bits - 2) - shift) << FRACTION_BITS);
        round_tested(
            cx,
            base,
            normal.high() >> (WORD_BITS - KEPT_BITS - 1),
            [dropped, error],
            exempt,
        )
    }
}
