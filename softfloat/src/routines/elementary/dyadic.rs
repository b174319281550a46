//! Floating point in integers, at any precision: the [`Real`] of every machine.
//!
//! It has no special values and no rounding. Whatever does not fit is cut off.

use core::ops::{Add, Div, Mul, Sub};

use super::coefficients::{ARCTANGENT, EXP2, INVERSE_ROOT, LN_2, LOGARITHM, RECIPROCAL, SINE};
use super::real::{Constant, Real};
use super::series::{self, Series};
use super::significand::{Limb, Significand, WORD_BITS};
use super::turns;
use crate::format::{LongDivision, SIGN, inverse_root};
use crate::machine::{Cond, Double, Word};

/// The number `significand * 2^exponent`, with a sign.
#[derive(Clone, Copy)]
pub(super) struct Dyadic<S: Significand> {
    /// In the top bit. The other bits are zero.
    pub sign: Limb<S>,
    /// Signed.
    pub exponent: Limb<S>,
    /// In [1/2, 1), unless it is zero.
    pub significand: S,
}

/// The exponent of zero: so low that no addend is shifted to meet it.
const ZERO_EXPONENT: i32 = -(1 << 13);

/// The first guesses at reciprocals and inverse roots are low, and miss their equations by less than
/// 2 to the minus this.
const GUESS_BITS: u32 = 26;

/// The exponents to which the operand of `exp2` is held. A smaller operand gives a result just as
/// close to 1 for rounding, and a larger one overflows or vanishes just the same.
const EXP2_EXPONENTS: (i32, i32) = (-30, 9);

/// `1 / sqrt(2)` in Q32, where the range of a logarithm's reduced operand starts.
const HALF_ROOT_TWO: u32 = 0xB504_F334;

impl<S: Significand> Dyadic<S> {
    /// A positive number from a fraction whose leading one is in its first word.
    #[inline(always)]
    fn from_fraction(fraction: S, exponent: impl Into<Limb<S>>) -> Self {
        let (significand, shift) = fraction.normalize_short();
        Self { sign: 0.into(), exponent: exponent.into() - shift, significand }
    }

    /// A number from any fraction. Where `is_complement`, that is the two's complement of a negative one.
    #[inline(always)]
    fn from_difference(fraction: S, is_complement: Cond<S::Machine>, exponent: Limb<S>) -> Self {
        let (significand, shift) = fraction.negate_if(is_complement).normalize();
        let exponent = significand.word(0).is_negative().select(exponent - shift, ZERO_EXPONENT);
        Self { sign: is_complement.then(SIGN), exponent, significand }
    }

    /// The magnitude over `2^exponent`, which must be the larger.
    #[inline(always)]
    fn to_fraction(self, exponent: impl Into<Limb<S>>) -> S {
        self.significand.shr(exponent.into() - self.exponent)
    }

    #[inline(always)]
    fn with_sign(self, sign: Limb<S>) -> Self {
        Self { sign, ..self }
    }

    /// The number times the value of a series at `u`.
    #[inline(always)]
    fn times_series(self, series: &Series, u: S) -> Self {
        let product = self.significand.mul(series.evaluate(u));
        Self::from_fraction(product, self.exponent + series::INTEGER_BITS).with_sign(self.sign)
    }

    /// Splits the number into the nearest integer `n` and a rest `r`. Gives `n`, and `r + 1/2`.
    #[inline(always)]
    fn split_power(self) -> (Limb<S>, S) {
        let (least, most) = EXP2_EXPONENTS;
        let held = Self { exponent: self.exponent.max_signed(least).min_signed(most), ..self };
        // Two more places take the sign, and a carry from the half.
        let integer_bits = most as u32 + 2;
        let signed = held.to_fraction(integer_bits).negate_if(self.is_negative());
        let raised = signed.add(S::from_first_word(Word::from(SIGN >> integer_bits)));
        (raised.word(0).shr_signed(WORD_BITS - integer_bits), raised.shl(integer_bits))
    }

    /// The sine of the number plus so many quarter turns.
    #[inline(always)]
    fn sine(self, quarters: u32) -> Self {
        let (sign, angle, exponent) =
            turns::reduce(self.significand.word(0), self.exponent, quarters);
        let angle = Self { sign, exponent, significand: S::from_words(|index| angle.word(index)) };
        let fraction = angle.to_fraction(0);
        angle.times_series(&SINE, fraction.mul(fraction))
    }
}

impl<S: Significand> Add for Dyadic<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // One more place on top takes the carry of a sum, or the sign of a difference.
        let exponent = self.exponent.max_signed(other.exponent) + 1;
        let subtracts = (self.sign ^ other.sign).is_negative();
        let sum = self.to_fraction(exponent).add(other.to_fraction(exponent).negate_if(subtracts));
        let sum = Self::from_difference(sum, subtracts & sum.word(0).is_negative(), exponent);
        sum.with_sign(sum.sign ^ self.sign)
    }
}

impl<S: Significand> Sub for Dyadic<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Add::add(self, other.negate_if(true.into()))
    }
}

impl<S: Significand> Mul for Dyadic<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let product = self.significand.mul(other.significand);
        Self::from_fraction(product, self.exponent + other.exponent)
            .with_sign(self.sign ^ other.sign)
    }
}

impl<S: Significand> Div for Dyadic<S> {
    type Output = Self;

    #[inline(always)]
    fn div(self, divisor: Self) -> Self {
        let (sign, exponent) = (self.sign ^ divisor.sign, self.exponent - divisor.exponent + 1);
        if let Some(half) = self.significand.half_quotient(divisor.significand) {
            return Self::from_fraction(half, exponent).with_sign(sign);
        }
        // With a guess `r`, and `e = 1 - d r`, the reciprocal of `d` is `r / (1 - e)`.
        let (d, division) = (divisor.significand, LongDivision::LONG);
        let guess = division.reciprocal(division.operand(d.first_two_words()));
        let half_r = S::from_first_word(Word(guess.0.low()));
        // The shift drops the 1 of `1 - d r`, so negating is enough.
        let e = d.mul(half_r).negate_if(true.into()).shl(1 + GUESS_BITS);
        Self { sign, exponent, significand: self.significand.mul(half_r) }
            .times_series(&RECIPROCAL, e)
    }
}

impl<S: Significand> Real for Dyadic<S> {
    type Machine = S::Machine;

    #[inline(always)]
    fn constant(Constant { significand, exponent }: Constant) -> Self {
        Self { sign: 0.into(), exponent: exponent.into(), significand: S::constant(significand) }
    }

    #[inline(always)]
    fn select(condition: Cond<S::Machine>, yes: Self, no: Self) -> Self {
        Self {
            sign: condition.select(yes.sign, no.sign),
            exponent: condition.select(yes.exponent, no.exponent),
            significand: S::select(condition, yes.significand, no.significand),
        }
    }

    #[inline(always)]
    fn is_negative(self) -> Cond<S::Machine> {
        self.sign.is_negative()
    }

    #[inline(always)]
    fn is_smaller(self, other: Self) -> Cond<S::Machine> {
        /// The leading bits of the significand that are compared, after the exponent.
        const BITS: u32 = 15;
        let key = |x: Self| (x.exponent << BITS) + (x.significand.word(0) >> (WORD_BITS - BITS));
        key(self).lt_signed(key(other))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.with_sign(0.into())
    }

    #[inline(always)]
    fn negate_if(self, condition: Cond<S::Machine>) -> Self {
        self.with_sign(self.sign ^ condition.then(SIGN))
    }

    #[inline(always)]
    fn scaled(self, power: i32) -> Self {
        Self { exponent: self.exponent + power, ..self }
    }

    /// The number is `x * 4^k`, with `x` in [1, 4). With a guess `r`, and `e = 1 - x r^2`, the inverse
    /// root of `x` is `r / sqrt(1 - e)`.
    #[inline(always)]
    fn rsqrt(self) -> Self {
        let (parity, k) = (self.exponent & 1, (self.exponent - 1).shr_signed(1));
        let leading = self.significand.first_two_words() | 1_u64 << 63;
        let guess = inverse_root(leading, Word(S::Doubled::join(Word::from(0).0, parity.0)));
        let half_r = S::from_first_word(Word(guess.0.low()));
        let sixteenth = self.significand.shr(parity).mul(half_r).mul(half_r);
        let e = sixteenth.negate_if(true.into()).shl(4 + GUESS_BITS);
        Self { sign: 0.into(), exponent: -k + 1, significand: half_r }
            .times_series(&INVERSE_ROOT, e)
    }

    /// `2^(n + r)` is `2^n (1 + r q)`, where `q` is a series in `u = r + 1/2`.
    #[inline(always)]
    fn exp2(self) -> Self {
        let (n, u) = self.split_power();
        let (one, q) = (Word::from(SIGN >> (series::INTEGER_BITS - 1)), EXP2.evaluate(u));
        let power = S::from_first_word(one).sub(q.shr(1)).add(u.mul(q));
        Self::from_fraction(power, n + series::INTEGER_BITS)
    }

    /// Where `n` is zero, this is `r q` itself. Elsewhere little cancels.
    #[inline(always)]
    fn exp2_m1(self) -> Self {
        let (n, u) = self.split_power();
        let far = self.exp2() - Self::constant(Constant::ONE);
        Self::select(n.eq(0), self.times_series(&EXP2, u), far)
    }

    /// The number is `m * 2^n`, with `m` within a factor of `sqrt(2)` of 1. With `s = (m - 1) / (m + 1)`,
    /// the logarithm of `m` is `2 atanh(s)`, which is `s` times a series in `s^2`.
    #[inline(always)]
    fn ln(self) -> Self {
        let doubles = self.significand.word(0).lt(HALF_ROOT_TWO);
        let quarter_m = self.significand.shr(doubles.select(1, 2));
        let quarter = S::from_first_word(Word::from(SIGN >> 1));
        let difference = Self::from_difference(quarter_m.sub(quarter), !doubles, 2.into());
        let s = difference / Self::from_fraction(quarter_m.add(quarter), 2);
        // `|s|` is at most 0.172, and the series is in `32 s^2`.
        let scaled = s.to_fraction(-2);
        let ln_m = s.times_series(&LOGARITHM, scaled.mul(scaled).shl(1));

        let n = self.exponent - doubles.then(1);
        let n = Self::from_difference(S::from_first_word(n), n.is_negative(), WORD_BITS.into());
        n * Self::constant(LN_2) + ln_m
    }

    /// The sum loses as many bits as the operand has leading zeros. Formulas keep that to 16, but
    /// for an operand of their own, whose 24 bits all fit.
    #[inline(always)]
    fn ln_1p(self) -> Self {
        (Self::constant(Constant::ONE) + self).ln()
    }

    #[inline(always)]
    fn sin(self) -> Self {
        self.sine(0)
    }

    #[inline(always)]
    fn cos(self) -> Self {
        self.sine(1)
    }

    #[inline(always)]
    fn atan_of_small(self) -> Self {
        // The arctangent of a tiny quotient is just below it. Holding the series' variable up keeps
        // that visible. A quotient of operands is a rounding boundary, or 2^-50 from any.
        const LEAST_EXPONENT: i32 = -29;
        let held = Self { exponent: self.exponent.max_signed(LEAST_EXPONENT), ..self };
        let doubled = held.to_fraction(-1);
        self.times_series(&ARCTANGENT, doubled.mul(doubled))
    }
}
