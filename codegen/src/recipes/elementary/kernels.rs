//! The transcendental functions in pairs of floats: reduce the operand, and sum one series.

use std::f32::consts::{FRAC_1_PI, LN_2, PI};

use subnormal::format::{FRACTION, FRACTION_BITS, ONE, power_of_two};
use subnormal::routines::elementary::Constant;

use super::coefficients::{
    EXP2, FINE_LOGARITHM, LOGARITHM, LOGARITHM_SLOPE, PI_TAILS, SHORT_LN_2, SINE,
};
use super::pair::{Floats, Sum, reciprocal};
use crate::graph::{Bits, Op, Truth, Value};
use crate::recipes::native::{add, fma, mul, neg, sub};

/// 1.5 * 2^23. Its last place is 1, so adding it rounds a small number to an integer, and leaves
/// that in the low bits.
pub(super) const ROUNDER: u32 = 0x4B40_0000;

/// The bits of `1 / sqrt(2)`, where the range of a logarithm's reduced operand starts.
const HALF_ROOT_TWO: u32 = 0x3F35_04F3;

/// A polynomial, constant term first. Each coefficient is a head and a tail.
#[derive(Clone, Copy)]
pub(super) struct Series {
    pub coefficients: &'static [[f32; 2]],
    /// The first terms, which are summed in pairs. One float is enough for the small ones after them.
    pub paired: usize,
}

impl Series {
    /// Horner's rule. Each coefficient is at least twice all that comes after it.
    pub fn at(self, x: Sum<'_>) -> Sum<'_> {
        let (large, small) = self.coefficients.split_at(self.paired);
        let heads = small.iter().rev().map(|&coefficient| Sum::of(coefficient).head);
        let rest = heads.reduce(|sum, head| fma(sum, x.head, head)).unwrap_or(0.into());
        large
            .iter()
            .rev()
            .fold(Sum::exact(rest), |sum, &coefficient| sum.times_plus(x, Sum::of(coefficient)))
    }
}

/// A constant's head and tail.
pub(super) fn in_floats(Constant { significand, exponent }: Constant) -> [f32; 2] {
    let value = significand as f64 * 2_f64.powi(exponent - u128::BITS as i32);
    [value as f32, (value - f64::from(value as f32)) as f32]
}

/// `2^x`, whether `x` is nearer to 0 than to any other integer, and `2^x - 1` for that case.
///
/// With the nearest integer `n`, `x` is `n + r + tail`. So the power is `2^n (1 + r q)`, where `q` is a
/// series in `r`, times `1 + tail ln 2`.
pub(super) fn exp2<'g>(x: Sum<'g>) -> (Floats<'g>, Truth<'g>, Sum<'g>) {
    let rounded = add(x.head, ROUNDER);
    let r = Sum::exact(sub(x.head, sub(rounded, ROUNDER)));
    let q = EXP2.at(r);
    let (power, growth) =
        (q.times_plus(r, Sum::exact(ONE)), x.tail.map(|tail| mul(tail, LN_2.to_bits())));
    let whole =
        Floats::unfinished(power.plus_product(power.head, growth), rounded << FRACTION_BITS);
    (
        Floats { power: Some(rounded), ..whole },
        rounded.eq(ROUNDER),
        q.times(r).plus_product(power.head, growth),
    )
}

/// Writes a positive `x` as `2^n (1 + f)`, with `1 + f` within a factor of `sqrt(2)` of 1. Gives `n` in the
/// place of an exponent field, and `f`.
fn factor(x: Sum<'_>) -> (Bits<'_>, Sum<'_>) {
    let n = (x.head - HALF_ROOT_TWO) & !FRACTION;
    (n, Sum::exact(sub(x.head - n, ONE)).plus_product(Bits::from(ONE) - n, x.tail))
}

/// The logarithm, with four more good bits if it `is_fine`.
pub(super) fn ln(x: Sum<'_>, is_fine: bool) -> Floats<'_> {
    let (n, f) = factor(x);
    logarithm(n, f, if is_fine { FINE_LOGARITHM } else { LOGARITHM })
}

pub(super) fn ln_1p(x: Sum<'_>) -> Floats<'_> {
    let (n, f) = factor(x.add(Sum::exact(ONE)));
    logarithm(n, Sum::select(n.eq(0), x, f), LOGARITHM)
}

/// `n ln 2 + ln(1 + f)`. With `s = f / (2 + f)`, the second term is `2 atanh(s)`, which is `s` times a series
/// in `s^2`. That is summed at the device's estimate of `s`, and the slope makes up for the rest.
fn logarithm<'g>(n: Bits<'g>, f: Sum<'g>, series: Series) -> Floats<'g> {
    let two = power_of_two(1);
    let inverse = reciprocal(add(f.head, two));
    let s = Sum::exact(mul(f.head, inverse));
    // `f - s (2 + f)`, in an order in which the first step is exact.
    let residual = Sum { tail: Some(fma(neg(s.head), f.head, fma(neg(s.head), two, f.head))), ..s };
    let rest_of_s = residual
        .plus_product(sub(ONE.into(), s.head), f.tail)
        .tail
        .map(|residual| mul(residual, inverse));

    let (square, n) = (s.times(s), Value::word(Op::SToF, [n.shr_signed(FRACTION_BITS)]));
    // This head of `ln 2` is so short that its multiples are exact.
    let [head, tail] = SHORT_LN_2.map(|part| Bits::from(part.to_bits()));
    let sum = s.times_plus(series.at(square), Sum::exact(mul(n, head)));
    Floats::unfinished(
        sum.plus_product(LOGARITHM_SLOPE.at(square).head, rest_of_s).plus_product(n, Some(tail)),
        0,
    )
}

/// The sine or the cosine of an `x` from 0 to 2^18.
///
/// Both have their zeros at multiples `k` of `pi`: whole ones for the sine, and halves for the cosine.
/// With the nearest, either is the sine of `r = x - k pi`, negated for every other `k`.
pub(super) fn sine(x: Bits<'_>, is_cosine: bool) -> Floats<'_> {
    let (half, per_pi) = (power_of_two(-1), FRAC_1_PI.to_bits());
    let rounded =
        if is_cosine { add(fma(x, per_pi, half), ROUNDER) } else { fma(x, per_pi, ROUNDER) };
    let whole = sub(rounded, ROUNDER);
    let minus_k = if is_cosine { sub(half.into(), whole) } else { neg(whole) };

    let [first, second, third] =
        [PI, PI_TAILS[0], PI_TAILS[1]].map(|part| Bits::from(part.to_bits()));
    // From 1 up, `x` and `k` times the first part are multiples of 2^-23, and less than 2 apart. So
    // this is exact. Below 1, the cosine's loses the last bits of `x`.
    let rough = fma(minus_k, first, x);
    let lost = is_cosine.then(|| sub(x, fma(neg(minus_k), first, rough)));
    let finer = Sum::exact(minus_k).times(Sum::exact(second));
    let r = Sum::ordered(rough, finer.head)
        .plus(finer.tail)
        .plus_product(minus_k, Some(third))
        .plus(lost);
    Floats::unfinished(r.times(SINE.at(r.times(r))), rounded << 31)
}
