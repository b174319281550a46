//! Numbers of about 42 bits, each the sum of two of the device's floats.
//!
//! A fused multiply-add gives the rounding error of a product exactly, and a few subtractions give
//! that of a sum. A flushed tail changes a number by less than 2^-126, which the callers' domains
//! make negligible.

use std::ops::{Add, Div, Mul, Sub};

use subnormal::format::{MIN_NORMAL, ONE, SIGN, power_of_two};
use subnormal::machine::Word;
use subnormal::routines::elementary::{Constant, Real, formulas};

use super::{coefficients, kernels};
use crate::Function::InverseSqrt;
use crate::graph::{Bits, Op, Truth, Value};
use crate::recipes::native::{add, fma, mul, neg, sub};

/// `head + tail`.
#[derive(Clone, Copy)]
pub(super) struct Sum<'g> {
    pub head: Bits<'g>,
    /// At most a few last places of the head. A number that is one float has none, and costs less.
    pub tail: Option<Bits<'g>>,
}

impl<'g> Sum<'g> {
    /// One float.
    pub fn exact(head: impl Into<Bits<'g>>) -> Self {
        Self { head: head.into(), tail: None }
    }

    /// A constant, from its head and its tail.
    pub fn of([head, tail]: [f32; 2]) -> Self {
        Self { head: head.to_bits().into(), tail: (tail != 0.0).then(|| tail.to_bits().into()) }
    }

    /// `a + b`, exactly, if `a` is a multiple of the last place of `b`, as it is if it is the larger.
    pub fn ordered(a: Bits<'g>, b: Bits<'g>) -> Self {
        let head = add(a, b);
        Self { head, tail: Some(add(sub(a, head), b)) }
    }

    /// The number with a small term more in its tail.
    pub fn plus(self, term: Option<Bits<'g>>) -> Self {
        let sum = self.tail.zip(term).map(|(tail, term)| add(tail, term));
        Self { tail: sum.or(self.tail).or(term), ..self }
    }

    /// The number with `factor * small` more in its tail.
    pub fn plus_product(self, factor: Bits<'g>, small: Option<Bits<'g>>) -> Self {
        let sum =
            |small| self.tail.map_or_else(|| mul(factor, small), |tail| fma(factor, small, tail));
        Self { tail: small.map(sum).or(self.tail), ..self }
    }

    /// The same number, with a tail of at most half a last place.
    pub fn tidied(self) -> Self {
        self.tail.map_or(self, |tail| Self::ordered(self.head, tail))
    }

    /// The same change to both floats.
    pub fn map(self, change: impl Fn(Bits<'g>) -> Bits<'g>) -> Self {
        Self { head: change(self.head), tail: self.tail.map(change) }
    }

    pub fn select(condition: Truth<'g>, yes: Self, no: Self) -> Self {
        let or_zero = |tail: Option<Bits<'g>>| tail.unwrap_or(0.into());
        let tail =
            yes.tail.or(no.tail).map(|_| condition.select(or_zero(yes.tail), or_zero(no.tail)));
        Self { head: condition.select(yes.head, no.head), tail }
    }

    pub fn times(self, other: Self) -> Self {
        let head = mul(self.head, other.head);
        Self { head, tail: Some(fma(self.head, other.head, neg(head))) }
            .with_cross_terms(self, other)
    }

    /// `self * factor + addend`, where the addend is zero, or at least twice the product. The result
    /// is then so close to the addend that their difference is exact.
    pub fn times_plus(self, factor: Self, addend: Self) -> Self {
        let head = fma(self.head, factor.head, addend.head);
        let tail = fma(self.head, factor.head, sub(addend.head, head));
        Self { head, tail: Some(tail) }.plus(addend.tail).with_cross_terms(self, factor)
    }

    /// Adds what the tails of two factors give to their product.
    fn with_cross_terms(self, a: Self, b: Self) -> Self {
        self.plus_product(a.head, b.tail).plus_product(b.head, a.tail)
    }

    /// The sum of any two numbers, by Knuth's two-sum.
    pub fn add(self, other: Self) -> Self {
        let head = add(self.head, other.head);
        let from_other = sub(head, self.head);
        let error = add(sub(self.head, sub(head, from_other)), sub(other.head, from_other));
        let sum = Self { head, tail: Some(error) };
        // If the heads cancel, the tails are no longer small.
        if self.tail.or(other.tail).is_some() {
            sum.plus(self.tail).plus(other.tail).tidied()
        } else {
            sum
        }
    }
}

/// The device's estimate of `1 / x`.
pub(super) fn reciprocal(x: Bits<'_>) -> Bits<'_> {
    Value::word(Op::FDiv, [ONE.into(), x])
}

/// The [`Real`] of a device with a fused multiply-add.
///
/// A kernel's result may still lack its sign or its power of two, and have a long tail. If it goes
/// straight to rounding, those cost one integer addition.
#[derive(Clone, Copy)]
pub(super) struct Floats<'g> {
    pub sum: Sum<'g>,
    /// What is still to be added to its bits. Only a kernel's result has this.
    pub pending: Option<Bits<'g>>,
    /// For a power of two, the operand's nearest integer, as [`kernels::ROUNDER`] plus that.
    pub power: Option<Bits<'g>>,
}

impl<'g> From<Sum<'g>> for Floats<'g> {
    fn from(sum: Sum<'g>) -> Self {
        Self { sum, pending: None, power: None }
    }
}

impl<'g> Floats<'g> {
    /// A kernel's result.
    pub fn unfinished(sum: Sum<'g>, pending: impl Into<Bits<'g>>) -> Self {
        Self { sum, pending: Some(pending.into()), power: None }
    }

    /// The number, ready for more arithmetic.
    pub fn finished(self) -> Sum<'g> {
        match self.pending {
            None => self.sum,
            Some(Word(pending)) if pending.term.constant() == Some(0) => self.sum.tidied(),
            Some(pending) => self.sum.tidied().map(|part| mul(part, pending + ONE)),
        }
    }

    fn with_sign_changed_by(self, sign: Bits<'g>) -> Self {
        self.finished().map(|part| part ^ sign).into()
    }
}

impl Add for Floats<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.finished().add(other.finished()).into()
    }
}

impl Sub for Floats<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.finished().add(other.finished().map(neg)).into()
    }
}

impl Mul for Floats<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.finished().times(other.finished()).into()
    }
}

impl Div for Floats<'_> {
    type Output = Self;

    /// An estimate, and its residual over the divisor.
    fn div(self, divisor: Self) -> Self {
        let (dividend, divisor) = (self.finished(), divisor.finished());
        let inverse = reciprocal(divisor.head);
        let head = mul(dividend.head, inverse);
        let residual = Sum { head, tail: Some(fma(neg(head), divisor.head, dividend.head)) };
        let residual = residual.plus(dividend.tail).plus_product(neg(head), divisor.tail);
        Sum::exact(head).plus_product(inverse, residual.tail).into()
    }
}

impl<'g> Real for Floats<'g> {
    type Machine = Value<'g>;

    fn constant(value: Constant) -> Self {
        Sum::of(kernels::in_floats(value)).into()
    }

    fn select(condition: Truth<'g>, yes: Self, no: Self) -> Self {
        Sum::select(condition, yes.finished(), no.finished()).into()
    }

    fn is_negative(self) -> Truth<'g> {
        self.finished().head.is_negative()
    }

    fn is_smaller(self, other: Self) -> Truth<'g> {
        self.finished().head.magnitude().lt(other.finished().head.magnitude())
    }

    fn abs(self) -> Self {
        self.with_sign_changed_by(self.finished().head.sign_bit())
    }

    fn negate_if(self, condition: Truth<'g>) -> Self {
        self.with_sign_changed_by(condition.then(SIGN))
    }

    fn scaled(self, power: i32) -> Self {
        self.finished().map(|part| mul(part, power_of_two(power))).into()
    }

    /// Newton's step from the device's estimate `r`: add `r (1 - x r^2) / 2`.
    fn rsqrt(self) -> Self {
        let x = self.finished();
        let r = Value::word(Op::Function(InverseSqrt), [x.head.max_signed(MIN_NORMAL)]);
        let root = x.times(Sum::exact(r));
        let excess = Sum { head: r, tail: Some(fma(neg(root.head), r, ONE)) }
            .plus_product(neg(r), root.tail);
        Sum::exact(r).plus_product(mul(r, power_of_two(-1)), excess.tail).into()
    }

    fn exp2(self) -> Self {
        kernels::exp2(self.finished()).0
    }

    fn exp2_m1(self) -> Self {
        let (power, is_small, small) = kernels::exp2(self.finished());
        Self::select(is_small, small.into(), power - Self::constant(Constant::ONE))
    }

    fn ln(self) -> Self {
        kernels::ln(self.finished(), false)
    }

    fn fine_ln(self) -> Self {
        kernels::ln(self.finished(), true)
    }

    fn ln_1p(self) -> Self {
        kernels::ln_1p(self.finished())
    }

    fn sin(self) -> Self {
        kernels::sine(self.sum.head, false)
    }

    fn cos(self) -> Self {
        kernels::sine(self.sum.head, true)
    }

    fn angle(self, x: Self) -> Self {
        formulas::angle_by_sectors(self, x, |slope| {
            let slope = slope.finished().tidied();
            slope.times(coefficients::ARCTANGENT.at(slope.times(slope))).into()
        })
    }
}
