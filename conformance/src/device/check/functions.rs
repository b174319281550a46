//! The elementary functions: their rows, and their errors in last places.

use std::f32::consts::PI;
use std::ops::RangeInclusive;

use rspirv::spirv::GlslStd450Op as Glsl;
use serde::Serialize;

use super::instruction::{Bound, Code, F, Instruction, Precision, Reference};
use super::interval::{Interval, ulp};
use crate::oracle::operation::{Kind, Operation, Type};

/// A function on doubles. Its own error is about 2^-29 of a float's last place.
pub(super) type Truth = fn(f64, f64) -> f64;

const fn function(
    name: &'static str,
    code: Glsl,
    kind: Kind,
    truth: Truth,
    bound: Bound,
) -> Instruction {
    Instruction::new(
        name,
        Code::Extended(code),
        Operation::new(kind, Type::F32),
        Reference::Function(truth),
    )
    .on(F)
    .with(Precision::Formula(bound))
}

/// Each function, with the bound or the formula that Vulkan gives for it, and its domain in GLSL.
#[rustfmt::skip]
pub(super) static FUNCTIONS: &[Instruction] = &[
    function("Exp", Glsl::Exp, Kind::Exp, |x, _| x.exp(), |[x, ..]| exp(x)),
    function("Exp2", Glsl::Exp2, Kind::Exp2, |x, _| x.exp2(), |[x, ..]| exp2(x)),
    function("Log", Glsl::Log, Kind::Ln, |x, _| x.ln(), |[x, ..]| log(x, f64::ln)).only_if(|[x, ..]| x > 0.0),
    function("Log2", Glsl::Log2, Kind::Log2, |x, _| x.log2(), |[x, ..]| log(x, f64::log2)).only_if(|[x, ..]| x > 0.0),
    function("Pow", Glsl::Pow, Kind::Powf, f64::powf, |[x, y, _]| exp2(y * log(x, f64::log2)))
        .only_if(|[x, y, _]| x > 0.0 || x == 0.0 && y > 0.0),
    function("InverseSqrt", Glsl::InverseSqrt, Kind::Rsqrt, |x, _| x.sqrt().recip(), |[x, ..]| x.inverse_sqrt())
        .only_if(|[x, ..]| x > 0.0),

    function("Sin", Glsl::Sin, Kind::Sin, |x, _| x.sin(), |[x, ..]| wave(x, f64::sin)).bounded_if(is_one_turn),
    function("Cos", Glsl::Cos, Kind::Cos, |x, _| x.cos(), |[x, ..]| wave(x, f64::cos)).bounded_if(is_one_turn),
    function("Tan", Glsl::Tan, Kind::Tan, |x, _| x.tan(), |[x, ..]| wave(x, f64::sin) / wave(x, f64::cos))
        .bounded_if(is_one_turn),
    function("Asin", Glsl::Asin, Kind::Asin, |x, _| x.asin(), |[x, ..]| angle(x, other_side(x)))
        .only_if(|[x, ..]| x.abs() <= 1.0),
    function("Acos", Glsl::Acos, Kind::Acos, |x, _| x.acos(), |[x, ..]| angle(other_side(x), x))
        .only_if(|[x, ..]| x.abs() <= 1.0),
    function("Atan", Glsl::Atan, Kind::Atan, |x, _| x.atan(), |[x, ..]| angle(x, x.around(1.0))),
    function("Atan2", Glsl::Atan2, Kind::Atan2, f64::atan2, |[y, x, _]| angle(y, x))
        .only_if(|[y, x, _]| y != 0.0 || x != 0.0),

    function("Sinh", Glsl::Sinh, Kind::Sinh, |x, _| x.sinh(), |[x, ..]| sinh(x)),
    function("Cosh", Glsl::Cosh, Kind::Cosh, |x, _| x.cosh(), |[x, ..]| cosh(x)),
    function("Tanh", Glsl::Tanh, Kind::Tanh, |x, _| x.tanh(), |[x, ..]| sinh(x) / cosh(x)),
    function("Asinh", Glsl::Asinh, Kind::Asinh, |x, _| x.asinh(), |[x, ..]| log(x + (x * x + x.around(1.0)).sqrt(), f64::ln)),
    function("Acosh", Glsl::Acosh, Kind::Acosh, |x, _| x.acosh(), |[x, ..]| log(x + (x * x - x.around(1.0)).sqrt(), f64::ln))
        .only_if(|[x, ..]| x >= 1.0),
    function("Atanh", Glsl::Atanh, Kind::Atanh, |x, _| x.atanh(),
        |[x, ..]| log((x.around(1.0) + x) / (x.around(1.0) - x), f64::ln) * x.around(0.5))
        .only_if(|[x, ..]| x.abs() < 1.0),
];

fn is_one_turn([x, ..]: [f32; 3]) -> bool {
    x.abs() <= PI
}

fn exponential(x: Interval, function: fn(f64) -> f64) -> Interval {
    x.approximately(x, |x, _| (function(x), (3.0 + 2.0 * x.abs()) * ulp(function(x))))
}

fn exp(x: Interval) -> Interval {
    exponential(x, f64::exp)
}

fn exp2(x: Interval) -> Interval {
    exponential(x, f64::exp2)
}

fn log(x: Interval, function: fn(f64) -> f64) -> Interval {
    x.approximately(x, |x, _| {
        let is_near_one = (0.5..=2.0).contains(&x);
        (function(x), if is_near_one { 2f64.powi(-21) } else { 3.0 * ulp(function(x)) })
    })
}

/// A sine or a cosine, of a single number.
fn wave(x: Interval, function: fn(f64) -> f64) -> Interval {
    x.approximately(x, |x, _| (function(x), 2f64.powi(-11)))
}

fn angle(y: Interval, x: Interval) -> Interval {
    y.approximately(x, |y, x| (y.atan2(x), 4096.0 * ulp(y.atan2(x))))
}

/// `sqrt(1 - x * x)`.
fn other_side(x: Interval) -> Interval {
    (x.around(1.0) - x * x).sqrt()
}

fn sinh(x: Interval) -> Interval {
    (exp(x) - exp(x.around(0.0) - x)) * x.around(0.5)
}

fn cosh(x: Interval) -> Interval {
    (exp(x) + exp(x.around(0.0) - x)) * x.around(0.5)
}

/// A function's worst errors, in units of the last place of its true value. Correct rounding gives
/// at most 0.5. An error is infinite, which is null in JSON, where a number came out as none.
///
/// Only operands for which GLSL defines the function count, and only finite results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Ulps {
    /// Over operands whose magnitudes are from 1/16 to 3, with a normal result.
    pub ordinary: f64,
    /// Over all operands.
    pub all: f64,
}

impl Ulps {
    /// This stops short of π, where even a good sine has lost most of its places.
    const ORDINARY: RangeInclusive<f32> = 0.0625..=3.0;

    /// Takes account of one result.
    pub(super) fn add(&mut self, operands: &[f32], truth: f64, got: f32) {
        if truth.abs() <= f32::MAX.into() {
            let error = (f64::from(got) - truth).abs() / ulp(truth);
            let error = if error.is_nan() { f64::INFINITY } else { error };
            self.all = self.all.max(error);
            if (truth as f32).is_normal()
                && operands.iter().all(|x| Self::ORDINARY.contains(&x.abs()))
            {
                self.ordinary = self.ordinary.max(error);
            }
        }
    }
}

#[test]
fn an_error_is_counted_in_last_places_of_the_true_value() {
    let of = |x: f32, truth, got| {
        let mut ulps = Ulps::default();
        ulps.add(&[x], truth, got);
        [ulps.ordinary, ulps.all]
    };
    assert_eq!(of(1.0, 1.5 + 2f64.powi(-24), 1.5), [0.5, 0.5]);
    assert_eq!(of(1.0, -1.0, f32::next_down(-1.0).next_down()), [2.0, 2.0]);
    assert_eq!(of(100.0, f32::from_bits(7).into(), 0.0), [0.0, 7.0]);
    assert_eq!(of(100.0, -1.0, f32::NAN), [0.0, f64::INFINITY]);
    assert_eq!(of(100.0, 1e40, f32::INFINITY), [0.0, 0.0]);
}
