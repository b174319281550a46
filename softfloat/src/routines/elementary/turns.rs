//! Reducing an angle of any size exactly, by the method of Payne and Hanek.
//!
//! An angle `m * 2^k`, with an integer `m`, is `m * (2^k / 2 pi)` turns. Whole turns do not matter, so
//! neither does the integer part of `2^k / 2 pi`. What is left is a window on the bits of `1 / 2 pi`,
//! which starts after the `k`th.

use super::coefficients::TURNS_IN_A_RADIAN;
use super::significand::{Limbs, Significand, WORD_BITS};
use crate::format::{FRACTION_BITS, SIGN};
use crate::machine::{Machine, Word};

/// The words in the window. The product with `m` is then good to 104 bits, and no binary32 comes
/// closer than 2^-32 turns to a multiple of a quarter turn.
const WINDOW: usize = 4;
/// The zeros that the table has before the binary point, for windows with a negative `k`.
const LEADING_ZEROS: u32 = 2 * WORD_BITS;

/// Takes the angle `significand / 2^32 * 2^exponent`, from 2^-40 up, and adds so many quarter turns.
///
/// Gives the sign of its sine, and its distance from the nearest zero of the sine. That is in
/// quarter turns, as a significand in [1/2, 1) and an exponent.
#[inline(always)]
pub(super) fn reduce<M: Machine>(
    significand: Word<M>,
    exponent: Word<M>,
    quarters: u32,
) -> (Word<M>, Limbs<M, WINDOW>, Word<M>) {
    let m = significand >> (WORD_BITS - 1 - FRACTION_BITS);
    let start = exponent + (LEADING_ZEROS - 1 - FRACTION_BITS);
    let words = Limbs::<M, { WINDOW + 1 }>::from_words(|index| {
        let choices = TURNS_IN_A_RADIAN[index..TURNS_IN_A_RADIAN.len() - WINDOW + index].iter();
        choices.zip(0..).fold(Word::from(0), |earlier, (&word, skipped): (_, u32)| {
            start.lt(skipped * WORD_BITS).select(earlier, word)
        })
    });
    let window = words.shl(start & (WORD_BITS - 1));
    let product = window.mul(Limbs::from_first_word(m));

    // The product's first word is the whole turns. The top two bits of the rest are the quadrant.
    let first = product.word(1) + (quarters << (WORD_BITS - 2));
    let turns =
        Limbs::<M, WINDOW>::from_words(
            |index| if index == 0 { first } else { product.word(index + 1) },
        );
    // In the second and the fourth quadrant the nearest zero lies ahead.
    let (within_quadrant, ahead) = (turns.shl(2), (first << 1).sign_mask());
    let distance = Limbs::from_words(|index| within_quadrant.word(index) ^ ahead);
    let (significand, shift) = distance.normalize_short();
    (first & SIGN, significand, -shift)
}
