//! Interval arithmetic for the precision that Vulkan lets an instruction inherit from a formula.
//!
//! Each step gives every float that a conforming device could have computed there: either
//! neighbour of the exact result, and zero if that is tiny and may be flushed.

use std::ops::{Add, Div, Mul, RangeInclusive, Sub};

use subnormal::Rounding;

use crate::device::arithmetic::Host;

const DOWN: Host = Host::rounding(Rounding::Down);
const UP: Host = Host::rounding(Rounding::Up);

/// The magnitudes of a divisor for which Vulkan limits a quotient's error: 2^-126 to 2^126.
pub(super) const DIVISORS: RangeInclusive<f32> = f32::MIN_POSITIVE..=f32::MIN_POSITIVE.recip();

/// The floats from `low` to `high`. With an infinite end, it stands for any result at all.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interval {
    low: f32,
    high: f32,
    may_flush: bool,
}

impl Interval {
    pub fn point(x: f32, may_flush: bool) -> Self {
        Self { low: x, high: x, may_flush }
    }

    fn is_bounded(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    pub fn contains(self, x: f32) -> bool {
        !self.is_bounded() || (self.low..=self.high).contains(&x)
    }

    fn anything(self) -> Self {
        Self { low: f32::NEG_INFINITY, high: f32::INFINITY, ..self }
    }

    /// The result of a step.
    fn step(self, low: f32, high: f32) -> Self {
        let stepped = Self { low, high, ..self };
        let touches_tiny = low < f32::MIN_POSITIVE && high > -f32::MIN_POSITIVE;
        if self.may_flush && touches_tiny { stepped.or(self.around(0.0)) } else { stepped }
    }

    /// The neighbours of a constant.
    pub fn around(self, x: f64) -> Self {
        Self { low: DOWN.narrow(x), high: UP.narrow(x), ..self }
    }

    /// The values of either.
    pub fn or(self, other: Self) -> Self {
        if !(self.is_bounded() && other.is_bounded()) {
            return self.anything();
        }
        Self { low: self.low.min(other.low), high: self.high.max(other.high), ..self }
    }

    /// Applies an exact function that never decreases.
    pub fn map(self, function: fn(f32) -> f32) -> Self {
        if self.is_bounded() { self.step(function(self.low), function(self.high)) } else { self }
    }

    /// Joins the results for each pair of ends, among which a monotonic operation has its extremes.
    fn corners(self, other: Self, result: impl Fn(f32, f32) -> Self) -> Self {
        if !(self.is_bounded() && other.is_bounded()) {
            return self.anything();
        }
        let with = |x| result(x, other.low).or(result(x, other.high));
        with(self.low).or(with(self.high))
    }

    fn rounded(self, other: Self, operation: fn(Host, f32, f32) -> f32) -> Self {
        self.corners(other, |a, b| self.step(operation(DOWN, a, b), operation(UP, a, b)))
    }

    /// The results of a function that is monotonic in each operand. It gives its exact value, and
    /// the absolute error that Vulkan allows there.
    pub fn approximately(self, other: Self, function: impl Fn(f64, f64) -> (f64, f64)) -> Self {
        self.corners(other, |a, b| {
            let (exact, error) = function(a.into(), b.into());
            // Rounding inward would hide that the result may overflow.
            if exact.abs() + error > f32::MAX.into() {
                return self.anything();
            }
            self.step(UP.narrow(exact - error), DOWN.narrow(exact + error))
        })
    }

    /// Good to 2 ULP.
    pub fn inverse_sqrt(self) -> Self {
        self.approximately(self, |x, _| (x.sqrt().recip(), 2.0 * ulp(x.sqrt().recip())))
    }

    /// As `1 / inversesqrt(x)`.
    pub fn sqrt(self) -> Self {
        if self.high == 0.0 { self } else { self.around(1.0) / self.inverse_sqrt() }
    }
}

/// The spacing of floats around a number.
pub(super) fn ulp(x: f64) -> f64 {
    const EXPONENT: u64 = f64::INFINITY.to_bits();
    let binade = f64::from_bits(x.to_bits() & EXPONENT);
    binade.max(f32::MIN_POSITIVE.into()) * f64::from(f32::EPSILON)
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.rounded(other, Host::add)
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.rounded(other, Host::sub)
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.rounded(other, Host::mul)
    }
}

impl Div for Interval {
    type Output = Self;

    /// 2.5 ULP while the divisor's magnitude is in [`DIVISORS`], and no bound elsewhere.
    fn div(self, divisor: Self) -> Self {
        let is_ordinary =
            [divisor.low, divisor.high].iter().all(|end| DIVISORS.contains(&end.abs()));
        if !is_ordinary || divisor.contains(0.0) {
            return self.anything();
        }
        self.approximately(divisor, |a, b| (a / b, 2.5 * ulp(a / b)))
    }
}
