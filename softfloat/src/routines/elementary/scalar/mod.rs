//! The 64-bit significand of a CPU's fast path, and its kernels.
//!
//! A CPU reads a table as fast as it multiplies. So each kernel has many short polynomials, one for
//! each piece of its range, where the other machines have one long one.

pub(super) mod direct;
#[rustfmt::skip]
mod tables;

use super::coefficients::{LN_2, QUARTER_PI};
use super::dyadic::{Dyadic, EXP2_EXPONENTS, Kernels, ZERO_EXPONENT};
use super::real::{Constant, Real};
use super::significand::{Significand, WORD_BITS};
use super::turns::WINDOWS;
use crate::format::{BIAS, FRACTION_BITS, LongDivision, SIGN};
use crate::machine::{Cond, Double, Int, Machine, Word};

impl Significand for u64 {
    type Machine = u32;
    type Doubled = u64;
    const WORDS: usize = 2;

    #[inline(always)]
    fn from_words(word: impl Fn(usize) -> Word<u32>) -> Self {
        Self::join(word(0).0, word(1).0)
    }

    #[inline(always)]
    fn word(self, index: usize) -> Word<u32> {
        Word(if index == 0 { self.high() } else { self.low() })
    }

    #[inline(always)]
    fn select(condition: Cond<u32>, yes: Self, no: Self) -> Self {
        Int::select(condition.0, yes, no)
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }

    #[inline(always)]
    fn negate_if(self, condition: Cond<u32>) -> Self {
        Int::negate_if(self, condition.0)
    }

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.mul_high(other)
    }

    #[inline(always)]
    fn shr(self, amount: impl Into<Word<u32>>) -> Self {
        self >> amount.into().min(u64::BITS - 1).0
    }

    #[inline(always)]
    fn shl(self, amount: impl Into<Word<u32>>) -> Self {
        self.shl_short(amount.into().0)
    }

    #[inline(always)]
    fn normalize(self) -> (Self, Word<u32>) {
        let (normalized, shift) = Double::normalize(self);
        (normalized, Word(shift))
    }

    #[inline(always)]
    fn normalize_short(self) -> (Self, Word<u32>) {
        Significand::normalize(self)
    }

    #[inline(always)]
    fn half_quotient(self, divisor: Self) -> Option<Self> {
        // Binary64's division, which is good to 52 bits.
        const ZEROS: u32 = 54;
        let division = LongDivision::LONG;
        let [dividend, divisor] = [self, divisor | 1 << 63].map(|x| division.operand(Word(x)));
        Some(division.divide(dividend, ZEROS.into(), ZEROS, divisor)[0].0 << (63 - ZEROS))
    }
}

/// `ln 2`, rounded.
const LN_2_Q56: i64 = (LN_2.significand >> (128 - 57)).div_ceil(2) as i64;

/// `a * b / 2^64`.
#[inline(always)]
fn times_high(a: i64, b: i64) -> i64 {
    ((i128::from(a) * i128::from(b)) >> u64::BITS) as i64
}

/// A function of a word, as a quartic for each value of the word's leading `INDEX_BITS`.
///
/// Along a piece, `w` runs from -1/2 to 1/2. The first two coefficients are in the fixed point of
/// the value. The others are so small that they have room for `BEND_BITS` more, less the bits of
/// their own factors.
struct Pieces<const INDEX_BITS: u32, const BEND_BITS: u32, const COUNT: usize>([[i64; 5]; COUNT]);

impl<const INDEX_BITS: u32, const BEND_BITS: u32, const COUNT: usize>
    Pieces<INDEX_BITS, BEND_BITS, COUNT>
{
    /// The powers of `w` are ready when the table has been read, so this is quicker than Horner's rule.
    #[inline(always)]
    fn at(&self, x: u64) -> u64 {
        let [c0, c1, c2, c3, c4] = self.0[(x >> (u64::BITS - INDEX_BITS)) as usize];
        let w_q64 = (x << INDEX_BITS) as i64 ^ i64::MIN;
        let w_q32 = w_q64 >> 32;
        let square_q33 = (w_q32 * w_q32) >> 31;
        let bend = ((c2 + c3 * w_q32 + c4 * square_q33) >> 33) * square_q33;
        c0.wrapping_add(times_high(c1, w_q64)).wrapping_add(bend >> BEND_BITS) as u64
    }
}

/// Takes the angle of a binary32's significand and exponent field, and adds so many quarter turns.
/// Gives the sign of its sine, and turns in Q128. After their first two bits, those are its distance
/// from the nearest zero of the sine.
#[inline(always)]
fn quarter_turns(significand: u32, field: u8, quarters: u32) -> (u32, u128) {
    let turns = WINDOWS[usize::from(field)].wrapping_mul(significand.into());
    let first = turns.high().wrapping_add(u64::from(quarters) << 62);
    // In the second and the fourth quadrant the nearest zero lies ahead.
    let ahead = ((first << 1) as i64 >> 63) as u64;
    ((first >> WORD_BITS) as u32 & SIGN, u128::join(first ^ ahead, turns.low() ^ ahead))
}

/// `x` times a factor in [1/2, 1), given in Q64, and times `2^power`.
#[inline(always)]
fn times(x: Dyadic<u64>, factor: u64, power: i32) -> Dyadic<u64> {
    x * Dyadic { sign: 0.into(), exponent: power.into(), significand: factor }
}

/// The first 64 bits of a fraction of 128, whose leading one is in its first half, and its exponent.
#[inline(always)]
fn leading(sign: u32, high: u64, low: u64, exponent: i32) -> Dyadic<u64> {
    let shift = (high | 1).leading_zeros();
    let significand = u128::join(high, low).shl_short(shift.into()).high();
    Dyadic { sign: sign.into(), exponent: Word::from(exponent) - shift, significand }
}

impl Kernels for u64 {
    #[inline(always)]
    fn exp2(x: Dyadic<u64>) -> Dyadic<u64> {
        let (least, most) = EXP2_EXPONENTS;
        let integer_bits = most + 1;
        let magnitude = x.significand >> (integer_bits - (x.exponent.0 as i32).clamp(least, most));
        let t = Significand::negate_if(magnitude, x.is_negative());
        let floor = (t as i64 >> (64 - integer_bits)) as i32;
        let significand = tables::POWER.at(t << integer_bits);
        Dyadic { sign: 0.into(), exponent: (floor + 1).into(), significand }
    }

    #[inline(always)]
    fn exp2_m1(x: Dyadic<u64>) -> Dyadic<u64> {
        /// From 2 to this power up, subtracting 1 costs less than six bits.
        const SMALL: i32 = -5;
        if x.exponent.0 as i32 > SMALL {
            return Self::exp2(x) - Dyadic::constant(Constant::ONE);
        }
        let signed = Significand::negate_if(x.to_fraction(SMALL + 1), x.is_negative());
        times(x, tables::POWER_LESS_ONE.at(signed ^ 1 << 63), 0)
    }

    /// The number is `2^n (1 + f)`, with `f` in [-1/4, 1/2), and its logarithm is `n ln 2 + f q`.
    #[inline(always)]
    fn ln(x: Dyadic<u64>) -> Dyadic<u64> {
        // In Q64, the 1 of `1 + f` is off the top of the word.
        let doubles = x.significand < 3 << 62;
        let f_q64 = Int::select(doubles, x.significand << 1, x.significand);
        let n = i64::from(x.exponent.0 as i32) - i64::from(doubles);
        let q_q56 = tables::LOGARITHM.at(f_q64.wrapping_add(1 << 62)) >> (63 - 56);
        let product_q120 = i128::from(f_q64 as i64) * i128::from(q_q56 as i64);
        let high = ((product_q120 >> 64) as i64).wrapping_add(n.wrapping_mul(LN_2_Q56));
        // Inverting the bits negates, but for one last place.
        let negative = (high >> 63) as u64;
        let sum = leading(
            negative as u32 & SIGN,
            high as u64 ^ negative,
            product_q120 as u64 ^ negative,
            8,
        );
        Dyadic { exponent: Cond(high == 0).select(ZERO_EXPONENT, sum.exponent), ..sum }
    }

    #[inline(always)]
    fn sine(x: Dyadic<u64>, quarters: u32) -> Dyadic<u64> {
        let significand = x.significand.high() >> (WORD_BITS - 1 - FRACTION_BITS);
        let (sign, turns) = quarter_turns(significand, (x.exponent + (BIAS - 1)).0 as u8, quarters);
        let (high, low) = ((turns << 2).high(), (turns << 2).low());
        times(leading(sign, high, low, 0), tables::SINE.at(high), 1)
    }

    #[inline(always)]
    fn angle(y: Dyadic<u64>, x: Dyadic<u64>) -> Dyadic<u64> {
        // Mirrored into the first octant, the point's slope is at most a hair over 1.
        let (left, steep, x) = (x.is_negative(), x.is_smaller(y), x.abs());
        let slope = Dyadic::select(steep, x, y) / Dyadic::select(steep, y, x);
        let rest = times(slope, tables::ARCTANGENT.at(slope.to_fraction(1)), 0);
        // Each mirroring reverses the direction.
        let pi_q62 = (QUARTER_PI[3].significand >> u64::BITS) as u64;
        let axis_q62 = Int::select(steep.0, pi_q62 / 2, pi_q62);
        let sum = axis_q62.wrapping_add(Int::negate_if(rest.to_fraction(2), steep.0 != left.0));
        Dyadic::select(steep | left, Dyadic::from_fraction(sum, 2), rest)
    }
}
