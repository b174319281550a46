//! Reducing an angle of any size exactly, by the method of Payne and Hanek.
//!
//! An angle `m * 2^k`, with an integer `m`, is `m * (2^k / 2 pi)` turns. Whole turns do not matter, so
//! neither does the integer part of `2^k / 2 pi`. What is left is a window on the bits of `1 / 2 pi`,
//! which starts after the `k`th.

use super::coefficients::TURNS_IN_A_RADIAN;
use super::significand::{Limbs, Significand, WORD_BITS};
use crate::format::{BIAS, FRACTION_BITS, SIGN, SPECIAL_FIELD};
use crate::machine::{Machine, Word};

/// The words in the window. The product with `m` is then good to 104 bits, and no binary32 comes
/// closer than 2^-32 turns to a multiple of a quarter turn.
const WINDOW: usize = 4;
/// Where in the table the window of the exponent 0 starts. Two words of zeros come before the binary
/// point, and `k` is the exponent less the 24 bits of `m`.
const START: i32 = (2 * WORD_BITS - 1 - FRACTION_BITS) as i32;

/// For a CPU, the window of each exponent field of binary32. That of infinities and NaNs is zero.
pub(super) static WINDOWS: [u128; 256] = {
    let mut windows = [0; 256];
    let mut field = 0;
    while field < SPECIAL_FIELD as usize {
        let start = START + field as i32 - (BIAS as i32 - 1);
        let mut bit = if start < 0 { 0 } else { start as u32 };
        while (bit as i32) < start + u128::BITS as i32 {
            let word = TURNS_IN_A_RADIAN[(bit / WORD_BITS) as usize];
            windows[field] =
                windows[field] << 1 | (word << (bit % WORD_BITS) >> (WORD_BITS - 1)) as u128;
            bit += 1;
        }
        field += 1;
    }
    windows
};

/// Takes the angle `significand / 2^32 * 2^exponent`, from 2^-40 up, and adds so many quarter turns.
///
/// Gives the sign of its sine, and its distance from the nearest zero of the sine. That is in
/// quarter turns, as a significand in [1/2, 1) and an exponent.
pub(super) fn reduce<M: Machine>(
    significand: Word<M>,
    exponent: Word<M>,
    quarters: u32,
) -> (Word<M>, Limbs<M, WINDOW>, Word<M>) {
    let m = significand >> (WORD_BITS - 1 - FRACTION_BITS);
    let start = exponent + START;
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
