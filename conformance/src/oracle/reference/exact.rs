//! Real numbers held exactly, and their rounding as IEEE 754 defines it.

use std::cmp::Ordering;

use subnormal::Rounding;

use crate::oracle::operation::Format;

/// How many bits of a quotient or root are kept: the format's own, one to tell a tie by, and four to
/// spare. That is 58 for binary64.
const fn kept_bits(format: Format) -> i32 {
    format.fraction_bits as i32 + 6
}

/// `significand * 2^exponent`, with a sign.
///
/// A product of binary64 numbers has 106 bits, and fits. A quotient, a root or a very lopsided sum
/// does not. It is rounded to odd: it keeps at least [`kept_bits`], and has its last one set if any
/// were lost. That leaves it on the same side of every representable number and every tie as the
/// true value, so rounding it again gives the same result and flags.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Exact {
    pub negative: bool,
    pub significand: u128,
    pub exponent: i32,
}

impl Exact {
    pub fn integer(value: i128) -> Self {
        Self { negative: value < 0, significand: value.unsigned_abs(), exponent: 0 }
    }

    /// Infinity comes out as the power of two after the largest finite number.
    pub fn decode(format: Format, bits: u64) -> Self {
        let field = format.exponent(bits);
        let implicit = if field == 0 { 0 } else { format.min_normal() };
        Self {
            negative: bits & format.sign() != 0,
            significand: (implicit + format.fraction(bits)).into(),
            exponent: field.max(1) - format.bias() - format.fraction_bits as i32,
        }
    }

    pub fn is_zero(self) -> bool {
        self.significand == 0
    }

    /// The `e` with `2^e <= |self| < 2^(e + 1)`. Zero is below every other number.
    pub fn log2(self) -> i32 {
        self.significand.checked_ilog2().map_or(i32::MIN / 2, |top| self.exponent + top as i32)
    }

    /// The same value with an odd significand, in which form equal values are equal.
    pub fn reduced(self) -> Self {
        let zeros = if self.is_zero() { 0 } else { self.significand.trailing_zeros() };
        Self {
            significand: self.significand >> zeros,
            exponent: self.exponent + zeros as i32,
            ..self
        }
    }

    pub fn negate(self) -> Self {
        Self { negative: !self.negative, ..self }
    }

    pub fn scale(self, power: i32) -> Self {
        Self { exponent: self.exponent + power, ..self }
    }

    /// The value as an integer, if the exponent is zero.
    pub fn signed(self) -> i128 {
        if self.negative { -(self.significand as i128) } else { self.significand as i128 }
    }

    /// The number of bits in the significand.
    fn width(self) -> i32 {
        (u128::BITS - self.significand.leading_zeros()) as i32
    }

    /// The integer that `rounding` picks, and whether it differs from `self`.
    #[inline(always)]
    pub fn round_to_integer(self, rounding: Rounding) -> (Self, bool) {
        self.round(self.exponent.max(0), rounding)
    }

    /// The multiple of `2^exponent` that `rounding` picks, and whether it differs from `self`.
    #[inline(always)]
    pub fn round(self, exponent: i32, rounding: Rounding) -> (Self, bool) {
        let distance = exponent.abs_diff(self.exponent).min(127);
        if exponent <= self.exponent {
            return (Self { significand: self.significand << distance, exponent, ..self }, false);
        }
        let below = self.significand >> distance;
        let rest = self.significand - (below << distance);
        let against_half = rest.cmp(&(1 << (distance - 1)));
        let is_odd = below % 2 == 1;
        let away = match rounding {
            Rounding::NearestEven => against_half.is_gt() || (against_half.is_eq() && is_odd),
            Rounding::NearestAway => against_half.is_ge(),
            Rounding::TowardZero => false,
            Rounding::Down => self.negative,
            Rounding::Up => !self.negative,
            Rounding::Odd => !is_odd,
        };
        (Self { significand: below + u128::from(away && rest != 0), exponent, ..self }, rest != 0)
    }

    /// The sum. A zero is negative if both terms are, or when rounding down if either is.
    ///
    /// It keeps 121 bits from the top of the larger term. As terms have at most 106, only the smaller
    /// can lose any, and only if it is under 2^-14 of the larger. Then at most one bit cancels, and
    /// the larger ends in zeros, so rounding the smaller to odd rounds the sum to odd.
    #[inline(always)]
    pub fn add(self, other: Self, rounding: Rounding) -> Self {
        let exponent = self.log2().max(other.log2()) - 120;
        let [a, b] = [self, other].map(|term| term.round(exponent, Rounding::Odd).0.signed());
        let negative = match (a + b).cmp(&0) {
            Ordering::Equal if rounding == Rounding::Down => self.negative || other.negative,
            Ordering::Equal => self.negative && other.negative,
            sign => sign.is_lt(),
        };
        Self { negative, significand: (a + b).unsigned_abs(), exponent }
    }

    pub fn mul(self, other: Self) -> Self {
        Self {
            negative: self.negative != other.negative,
            significand: self.significand * other.significand,
            exponent: self.exponent + other.exponent,
        }
    }

    pub fn div(self, other: Self, format: Format) -> Self {
        let shift = kept_bits(format) + other.width() - self.width();
        let dividend = self.significand << shift;
        let inexact = !dividend.is_multiple_of(other.significand);
        Self {
            negative: self.negative != other.negative,
            significand: (dividend / other.significand) | u128::from(inexact),
            exponent: self.exponent - other.exponent - shift,
        }
    }

    pub fn sqrt(self, format: Format) -> Self {
        // The shift leaves an even exponent, which can be halved.
        let shift = 2 * kept_bits(format) - self.width();
        let shift = shift + (self.exponent - shift).rem_euclid(2);
        let square = self.significand << shift;
        let root = square.isqrt();
        let significand = root | u128::from(root * root != square);
        Self { significand, exponent: (self.exponent - shift) / 2, ..self }
    }

    /// `self - n * other`, for the integer `n` nearest the quotient, or else the truncated one.
    pub fn remainder(self, other: Self, nearest: bool) -> Self {
        if self.log2() < other.log2() - 1 {
            return self;
        }
        let exponent = self.exponent.min(other.exponent);
        let divisor = other.significand << (other.exponent - exponent);
        // Modulo twice the divisor, the quotient's parity survives.
        let (mut rest, mut doublings) =
            (self.significand % (2 * divisor), self.exponent - exponent);
        while doublings > 0 {
            rest = (rest << doublings.min(64)) % (2 * divisor);
            doublings -= 64;
        }
        let (is_odd, rest) = (rest >= divisor, rest % divisor);
        if nearest && 2 * rest + u128::from(is_odd) > divisor {
            return Self { significand: divisor - rest, exponent, ..self.negate() };
        }
        Self { significand: rest, exponent, ..self }
    }
}
