//! Floating point in integers, at any precision: the [`Real`] of every machine.
//!
//! It has no special values and no rounding. Whatever does not fit is cut off.

use core::ops::{Add, Div, Mul, Sub};

use super::coefficients::{INVERSE_ROOT, RECIPROCAL};
use super::real::{Constant, Real};
use super::series::{self, Series};
use super::significand::{Limb, Significand, WORD_BITS};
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

/// A significand that has its own way to each of [`Real`]'s transcendental functions.
pub(super) trait Kernels: Significand {
    fn exp2(x: Dyadic<Self>) -> Dyadic<Self>;
    fn exp2_m1(x: Dyadic<Self>) -> Dyadic<Self>;
    fn ln(x: Dyadic<Self>) -> Dyadic<Self>;
    /// The sine of `|x|` plus so many quarter turns.
    fn sine(x: Dyadic<Self>, quarters: u32) -> Dyadic<Self>;
    fn angle(y: Dyadic<Self>, x: Dyadic<Self>) -> Dyadic<Self>;
}

/// The exponent of zero: so low that no addend is shifted to meet it.
pub(super) const ZERO_EXPONENT: i32 = -(1 << 13);

/// The first guesses at reciprocals and inverse roots are low, and miss their equations by less than
/// 2 to the minus this.
const GUESS_BITS: u32 = 26;

/// The exponents to which the operand of `exp2` is held. A smaller operand gives a result just as
/// close to 1 for rounding, and a larger one overflows or vanishes just the same.
pub(super) const EXP2_EXPONENTS: (i32, i32) = (-30, 9);

impl<S: Significand> Dyadic<S> {
    /// A positive number from a fraction whose leading one is in its first word.
    #[inline(always)]
    pub fn from_fraction(fraction: S, exponent: impl Into<Limb<S>>) -> Self {
        let (significand, shift) = fraction.normalize_short();
        Self { sign: 0.into(), exponent: exponent.into() - shift, significand }
    }

    /// A positive number from a fraction of at least 1/4.
    #[inline(always)]
    fn from_quarter_or_more(fraction: S, exponent: Limb<S>) -> Self {
        let (significand, shift) = fraction.normalize_once();
        Self { sign: 0.into(), exponent: exponent - shift, significand }
    }

    /// A number from any fraction. Where `is_complement`, that is the two's complement of a negative one.
    #[inline(always)]
    pub fn from_difference(
        fraction: S,
        is_complement: Cond<S::Machine>,
        exponent: Limb<S>,
    ) -> Self {
        let (significand, shift) = fraction.negate_if(is_complement).normalize();
        let exponent = significand.word(0).is_negative().select(exponent - shift, ZERO_EXPONENT);
        Self { sign: is_complement.then(SIGN), exponent, significand }
    }

    /// The magnitude over `2^exponent`, which must be the larger.
    #[inline(always)]
    pub fn to_fraction(self, exponent: impl Into<Limb<S>>) -> S {
        self.significand.shr(exponent.into() - self.exponent)
    }

    #[inline(always)]
    pub fn with_sign(self, sign: Limb<S>) -> Self {
        Self { sign, ..self }
    }

    #[inline(always)]
    fn negated(self) -> Self {
        self.with_sign(self.sign ^ SIGN)
    }

    /// The number times the value of a series at `u`.
    #[inline(always)]
    pub fn times_series(self, series: &Series, u: S) -> Self {
        let product = self.significand.mul(series.evaluate(u));
        Self::from_fraction(product, self.exponent + series::INTEGER_BITS).with_sign(self.sign)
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
        Add::add(self, other.negated())
    }
}

impl<S: Significand> Mul for Dyadic<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let product = Self::from_quarter_or_more(
            self.significand.mul(other.significand),
            self.exponent + other.exponent,
        );
        product.with_sign(self.sign ^ other.sign)
    }
}

impl<S: Significand> Div for Dyadic<S> {
    type Output = Self;

    #[inline(always)]
    fn div(self, divisor: Self) -> Self {
        let (sign, exponent) = (self.sign ^ divisor.sign, self.exponent - divisor.exponent + 1);
        if let Some(half) = self.significand.half_quotient(divisor.significand) {
            return Self::from_quarter_or_more(half, exponent).with_sign(sign);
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

impl<S: Kernels> Real for Dyadic<S> {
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

    /// The sum loses as many bits as the operand has leading zeros. Formulas keep that to 16, but
    /// for an operand of their own, whose 24 bits all fit.
    #[inline(always)]
    fn ln_1p(self) -> Self {
        (Self::constant(Constant::ONE) + self).ln()
    }

    #[inline(always)]
    fn exp2(self) -> Self {
        S::exp2(self)
    }

    #[inline(always)]
    fn exp2_m1(self) -> Self {
        S::exp2_m1(self)
    }

    #[inline(always)]
    fn ln(self) -> Self {
        S::ln(self)
    }

    #[inline(always)]
    fn sin(self) -> Self {
        S::sine(self, 0)
    }

    #[inline(always)]
    fn cos(self) -> Self {
        S::sine(self, 1)
    }

    #[inline(always)]
    fn angle(self, x: Self) -> Self {
        S::angle(self, x)
    }
}
