//! Shorter fast paths for binary32's most used functions: small tables, and a few products of single
//! words. They are the quick runs of those functions on SIMD lanes and in shaders.
//!
//! They have about 34 good bits, so their rounding test fails for about one operand in 500, and they
//! leave out the far ends of the range. A sweep of every operand confirms their error bounds.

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

/// The first 64 bits of a constant's significand.
#[inline(always)]
const fn leading_bits(constant: Constant) -> u64 {
    (constant.significand >> u64::BITS) as u64
}

/// `magnitude * factor`, in fixed point with so many bits before the point. It is low by less than two
/// last places, and next to zero if it does not fit.
#[inline(always)]
fn to_fixed<M: Machine>(magnitude: Word<M>, factor: Constant, integer_bits: u32) -> Wide<M> {
    let significand = (magnitude << (WORD_BITS - KEPT_BITS)) | SIGN;
    let shift = Word::from((integer_bits + BIAS - 1) as i32 - factor.exponent)
        - (magnitude >> FRACTION_BITS);
    Wide(significand.0.mul_shifted(leading_bits(factor), shift.0))
}

/// The operands for which a run to nearest, without flags, has a result of its own. They are so
/// common that they should not send a whole vector or subgroup to the formulas.
#[inline(always)]
fn exempt<M: Machine>(cx: &Context<M>, common: Cond<M>) -> Cond<M> {
    common & (!cx.feels_sticky()).into()
}

/// Rounds an inexact result as [`pack_untied`] does. `dropped` is what follows its last place, and is
/// off by less than `error`. The run holds where it is `exempt`, whatever the result.
#[inline(always)]
fn round_tested<M: Machine>(
    cx: &mut Context<M>,
    [base, significand]: [Word<M>; 2],
    [dropped, error]: [Word<M>; 2],
    [out_of_range, exempt]: [Cond<M>; 2],
) -> Outcome<M> {
    cx.rules_out(
        (is_near_boundary(dropped, error, cx.feels_sticky().into()) | out_of_range) & !exempt,
    );
    pack_untied::<M, Binary32<M>>(cx, base, significand, 1.into())
}

/// How a function's magnitude comes in a double word, and how wrong it may be.
struct Fixed {
    /// The bits of the first word that come after the binary point. That word is below 2^23.
    fraction_bits: u32,
    /// The least first word for which the error is as stated.
    least: u32,
    /// The error is less than a unit in this bit of the significand, plus 2 to the minus `absolute_bits`.
    relative_bits: u32,
    absolute_bits: Option<u32>,
}

impl Fixed {
    /// Rounds a magnitude. The conditions are as for [`round_tested`].
    ///
    /// The first word is a float as it stands. Its last `spare` bits are zeros, which the second word fills.
    #[inline(always)]
    fn round<M: Machine>(
        &self,
        cx: &mut Context<M>,
        sign: Word<M>,
        magnitude: Wide<M>,
        [out_of_range, exempt]: [Cond<M>; 2],
    ) -> Outcome<M> {
        let float = Word(magnitude.high().0.short_to_float());
        let spare = (Word::from(BIAS + FRACTION_BITS) - (float >> FRACTION_BITS)) & (WORD_BITS - 1);
        let base = (float - (self.fraction_bits << FRACTION_BITS)) | sign;
        let filling = magnitude.low() >> (spare ^ (WORD_BITS - 1));

        let mut error = Word::from(1_u32 << (KEPT_BITS + WORD_BITS - self.relative_bits));
        if let Some(absolute_bits) = self.absolute_bits {
            error = error
                + (Word::from(1_u32 << (self.fraction_bits + WORD_BITS - absolute_bits)) << spare);
        }
        let out_of_range = out_of_range | magnitude.high().lt_signed(self.least);
        round_tested(cx, [base, filling], [magnitude.low() << spare, error], [out_of_range, exempt])
    }
}
