//! The elementary functions. Each value is found in the first of these ways that serves:
//!
//! 1. It is a special case of IEEE 754.
//! 2. It is rational or a square root, or it is known to lie just beside a simple number.
//! 3. The `libm` crate's binary64 value is far from every number at which rounding changes.
//! 4. [`series`](super::series) gives it to hundreds of bits.

use std::cmp::Ordering::{self, Greater, Less};

use subnormal::Rounding;

use super::exact::Exact;
use super::rules::Case;
use super::series;
use crate::oracle::operation::Kind::{self, *};
use crate::oracle::operation::{Format, flag};

/// Every format overflows at two to this power, and has only a sticky bit at its reciprocal.
const FAR: i32 = 200;

pub(super) fn result(kind: Kind, case: &mut Case) -> u64 {
    let format = case.from;
    let [x, y] = [case.operands[0], case.operands[1]].map(|bits| to_f64(format, bits));
    let despite_nan = match kind {
        Powf => x == 1.0 || y == 0.0,
        Hypot => x.is_infinite() || y.is_infinite(),
        _ => false,
    };
    if case.has_signaling_nan() || (case.has_nan() && !despite_nan) {
        return case.nan();
    }
    let near = in_binary64(kind, x, y);
    let is_pole = match kind {
        Ln | Log2 | Log10 | Rsqrt => x == 0.0,
        Ln1p => x == -1.0,
        Atanh => x.abs() == 1.0,
        Powf => x == 0.0 && y < 0.0 && y.is_finite(),
        _ => false,
    };
    // At these operands C defines the result, and it is exact unless it is a multiple of pi.
    let is_special = |operand: f64| operand == 0.0 || !operand.is_finite();
    let at_limit = is_special(x) || (matches!(kind, Powf | Atan2 | Hypot) && is_special(y));
    if near.is_nan() {
        case.invalid()
    } else if near.is_infinite() && (is_pole || at_limit) {
        let sign = u64::from(near < 0.0) * format.sign();
        case.raise(u8::from(is_pole) * flag::DIVIDE_BY_ZERO, sign | format.infinity())
    } else if at_limit {
        let is_angle = matches!(kind, Acos | Atan | Atan2) && near != 0.0;
        case.round(if is_angle { beside(exact(near), Greater) } else { exact(near) })
    } else {
        let value = algebraic(kind, x, y, near).or_else(|| beside_simple(kind, x, y));
        let value = value.or_else(|| clear_of_boundaries(near));
        case.round(value.unwrap_or_else(|| series::value(kind, exact(x), exact(y))))
    }
}

fn exact(x: f64) -> Exact {
    Exact::decode(Format::F64, x.to_bits()).reduced()
}

fn to_f64(format: Format, bits: u64) -> f64 {
    let number = Exact::decode(format, bits);
    let magnitude = match format.magnitude(bits).cmp(&format.infinity()) {
        Less => libm::scalbn(number.significand as u32 as f64, number.exponent),
        Ordering::Equal => f64::INFINITY,
        Greater => f64::NAN,
    };
    if number.negative { -magnitude } else { magnitude }
}

fn in_binary64(kind: Kind, x: f64, y: f64) -> f64 {
    match kind {
        Exp => libm::exp(x),
        Exp2 => libm::exp2(x),
        Exp10 => libm::exp10(x),
        ExpM1 => libm::expm1(x),
        Ln => libm::log(x),
        Log2 => libm::log2(x),
        Log10 => libm::log10(x),
        Ln1p => libm::log1p(x),
        Sin => libm::sin(x),
        Cos => libm::cos(x),
        Tan => libm::tan(x),
        Asin => libm::asin(x),
        Acos => libm::acos(x),
        Atan => libm::atan(x),
        Atan2 => libm::atan2(x, y),
        Sinh => libm::sinh(x),
        Cosh => libm::cosh(x),
        Tanh => libm::tanh(x),
        Asinh => libm::asinh(x),
        Atanh => libm::atanh(x),
        Powf => libm::pow(x, y),
        Cbrt => libm::cbrt(x),
        Hypot => libm::hypot(x, y),
        Acosh if x < 1.0 => f64::NAN,
        Acosh => libm::acosh(x),
        Rsqrt => x.sqrt().recip(),
        _ => unreachable!("{kind:?} is no elementary function"),
    }
}

/// `number`, made a hair's breadth greater or less in magnitude.
fn beside(number: Exact, side: Ordering) -> Exact {
    let padded = number.round(number.log2() - 100, Rounding::Odd).0;
    Exact { significand: padded.significand.wrapping_add_signed(side as i128), ..padded }
}

/// A value that integer arithmetic gives. Every result that is exact, or is a tie, is found here.
/// `near` suggests the value of an inverse function, which is then checked.
fn algebraic(kind: Kind, x: f64, y: f64, near: f64) -> Option<Exact> {
    let is_x = |number: Exact| number.reduced() == exact(x);
    let logarithm =
        |base| power(base, near.round()).filter(|&n| is_x(n)).map(|_| exact(near.round()));
    match kind {
        Ln | Acos | Acosh => (x == 1.0).then(|| Exact::integer(0)),
        Exp2 => power(2.0, x),
        Exp10 => power(10.0, x),
        Log2 => logarithm(2.0),
        Log10 => logarithm(10.0),
        Powf => {
            power(x.abs(), y).map(|number| Exact { negative: near.is_sign_negative(), ..number })
        }
        Cbrt => Some(exact((near as f32).into())).filter(|&root| is_x(root.mul(root).mul(root))),
        // A root of a number that was rounded to odd, with over twice the bits, is rounded to odd too.
        Rsqrt => Some(Exact::integer(1).div(exact(x), Format::F64).sqrt(Format::F64)),
        Hypot => {
            let sum = exact(x).mul(exact(x)).add(exact(y).mul(exact(y)), Rounding::Odd);
            Some(sum.round(sum.log2() - 100, Rounding::Odd).0.sqrt(Format::F64))
        }
        _ => None,
    }
}

/// `base^exponent` for a positive base, if that is a binary fraction of at most 100 bits.
fn power(base: f64, mut exponent: f64) -> Option<Exact> {
    let mut base = exact(base);
    if base == Exact::integer(1) {
        return Some(base);
    }
    while exponent.fract() != 0.0 {
        let root = base.significand.isqrt();
        (root * root == base.significand && base.exponent % 2 == 0).then_some(())?;
        base = Exact { significand: root, exponent: base.exponent / 2, ..base };
        exponent *= 2.0;
    }
    let significand = match base.significand {
        1 => 1,
        odd => odd
            .checked_pow(u32::try_from(exponent as i64).ok()?)
            .filter(|power| power >> 100 == 0)?,
    };
    let far = f64::from(2 * FAR);
    let exponent = (f64::from(base.exponent) * exponent).clamp(-far, far) as i32;
    Some(Exact { negative: false, significand, exponent })
}

/// A value whose series puts it nearer to 1 or to its operand than any other number at which
/// rounding changes. The second term says on which side.
fn beside_simple(kind: Kind, x: f64, y: f64) -> Option<Exact> {
    // The second term is under 2^-30 of the first, be it of the first or of the second order.
    const SMALL: f64 = 1.0 / (1 << 16) as f64;
    let (is_tiny, is_small) = (|t: f64| t.abs() < SMALL * SMALL, x.abs() < SMALL);
    let (one, side) = (Exact::integer(1), |t: f64| t.total_cmp(&0.0));
    let (simple, side) = match kind {
        Exp | Exp2 | Exp10 if is_tiny(x) => (one, side(x)),
        ExpM1 if is_tiny(x) => (exact(x), side(x)),
        Ln1p if is_tiny(x) => (exact(x), side(-x)),
        Sin | Atan | Tanh | Asinh if is_small => (exact(x), Less),
        Tan | Asin | Sinh | Atanh if is_small => (exact(x), Greater),
        Cos if is_small => (one, Less),
        Cosh if is_small => (one, Greater),
        ExpM1 if x < -25.0 => (one.negate(), Less),
        Tanh if x.abs() > 13.0 => (exact(x.signum()), Less),
        Powf if x > 0.0 && is_tiny(y * libm::log(x)) => (one, side(y * libm::log(x))),
        // An inexact quotient is 2^-50 or more from those numbers, and the second term is under 2^-64.
        Atan2 if y > 0.0 && is_tiny(x / y) => (exact(x).div(exact(y), Format::F64), Less),
        _ => return None,
    };
    Some(beside(simple, side))
}

/// A binary64 value, unless its error could put it on the wrong side of a number of 25 bits. Those
/// are the numbers and the ties of binary32, and so of the narrower formats.
fn clear_of_boundaries(near: f64) -> Option<Exact> {
    /// In last places. The library's errors are under 2.
    const MARGIN: u64 = 1 << 10;
    const SPACING: u64 = 1 << (Format::F64.fraction_bits - 24);
    let (number, offset) = (Exact::decode(Format::F64, near.to_bits()), near.to_bits() % SPACING);
    if number.log2().abs() > FAR {
        let exponent = FAR * number.log2().signum();
        return Some(Exact { significand: 1, exponent, ..number });
    }
    (MARGIN..SPACING - MARGIN).contains(&offset).then_some(number)
}
