//! Random cases for the elementary functions: where they change, and where they are exact or tie.
//!
//! Only integer arithmetic is used, as in `aimed`.

use super::rng::Rng;
use crate::oracle::operation::{Format, Kind, Operands};

/// One case. The random number `style` picks among the kinds of case, by its remainder modulo 4.
pub(super) fn case(kind: Kind, format: Format, style: u32, rng: &mut Rng) -> Operands {
    let mut draw = Draw { format, rng };
    let [a, b] = match (kind, style % 4) {
        (Kind::Powf, 0) => draw.exact_power(),
        (Kind::Powf, 1) => [draw.near_one(), draw.between(0, draw.precision() + 7)],
        (Kind::Powf, 2) => [draw.between(-8, 8), draw.integer()],
        (Kind::Powf, _) => [draw.between(-20, 20) & !format.sign(), draw.between(-8, 5)],
        (Kind::Hypot, 0) => draw.right_triangle(),
        (Kind::Hypot | Kind::Atan2, _) => {
            let power = draw.rng.between(-format.bias() - draw.precision(), format.bias());
            let apart = if style % 4 == 1 { 2 * draw.precision() } else { 4 };
            [draw.between(power, power), draw.between(power - apart, power + apart)]
        }
        (_, 0) => [draw.landmark(kind), 0],
        (_, 1) => [draw.between(-draw.precision() - 4, 0), 0],
        (Kind::Sin | Kind::Cos | Kind::Tan | Kind::Asinh | Kind::Acosh, 2) => {
            [draw.between(0, format.bias()), 0]
        }
        (Kind::Ln | Kind::Log2 | Kind::Log10 | Kind::Rsqrt | Kind::Cbrt, 2) => {
            [draw.between(-format.bias() - draw.precision(), format.bias()) & !format.sign(), 0]
        }
        (Kind::Asin | Kind::Acos | Kind::Atanh, _) => [draw.between(-4, -1), 0],
        // That reaches the ends of the exponentials' range.
        _ => [draw.between(-3, format.exponent_bits as i32 - 1), 0],
    };
    [a, b, 0]
}

struct Draw<'a> {
    format: Format,
    rng: &'a mut Rng,
}

impl Draw<'_> {
    fn precision(&self) -> i32 {
        self.format.fraction_bits as i32 + 1
    }

    /// `n * 2^power`, cut off to fit, and held to the format's finite numbers.
    fn encode(&self, n: u64, power: i32) -> u64 {
        let Some(top) = n.checked_ilog2() else { return 0 };
        let field = top as i32 + power + self.format.bias();
        let lost = 64 - self.precision() + (1 - field).max(0);
        let significand = (n << (63 - top)).unbounded_shr(lost as u32);
        let bits = (field.max(1) - 1) as u64 * self.format.min_normal() + significand;
        bits.min(self.format.infinity() - 1)
    }

    fn signed(&mut self, magnitude: u64) -> u64 {
        (self.rng.bits(1) * self.format.sign()) | magnitude
    }

    /// Half of the time a neighbour of the number, by up to two places.
    fn nudged(&mut self, magnitude: u64) -> u64 {
        magnitude.saturating_add_signed(self.rng.pick(&[0, 0, 0, 0, 1, -1, 2, -2]))
    }

    /// A number of either sign, in one of the binades from `2^low` to `2^high`.
    fn between(&mut self, low: i32, high: i32) -> u64 {
        let width = self.format.fraction_bits;
        let fraction =
            if self.rng.one_in(4) { self.rng.pattern(width) } else { self.rng.bits(width) };
        let power = self.rng.between(low, high) - width as i32;
        self.signed(self.encode(self.format.min_normal() | fraction, power))
    }

    fn integer(&mut self) -> u64 {
        let width = 1 + self.rng.below(self.format.exponent_bits);
        let n = self.rng.bits(width);
        self.signed(self.encode(n, 0))
    }

    fn near_one(&mut self) -> u64 {
        let width = 1 + self.rng.below(self.format.fraction_bits);
        let distance = self.rng.bits(width);
        self.rng.pick(&[self.format.one() + distance, self.format.one() - distance])
    }

    /// An operand at or beside one where the function is exact, is zero or has a pole.
    fn landmark(&mut self, kind: Kind) -> u64 {
        /// Pi in Q40.
        const PI: u64 = 0x324_3F6A_8886;
        let (precision, bias) = (self.precision() as u32, self.format.bias());
        let (n, power) = match kind {
            Kind::Exp2 | Kind::Exp10 => {
                (self.rng.bits(self.format.exponent_bits) >> self.rng.below(5), 0)
            }
            Kind::Log2 | Kind::Rsqrt => (1, self.rng.between(-bias - precision as i32, bias)),
            Kind::Log10 => (10_u64.pow(self.rng.below(12)), 0),
            Kind::Cbrt => {
                (self.rng.bits(precision / 3).pow(3), 3 * self.rng.between(-bias / 3 - 5, bias / 3))
            }
            Kind::Sin | Kind::Cos | Kind::Tan => {
                (PI * (self.rng.bits(20) >> self.rng.below(20)), -41)
            }
            _ => {
                let magnitude = self.near_one();
                return self.signed(magnitude);
            }
        };
        let magnitude = self.nudged(self.encode(n, power));
        if matches!(kind, Kind::Log2 | Kind::Log10 | Kind::Rsqrt) {
            magnitude
        } else {
            self.signed(magnitude)
        }
    }

    /// `r^(2^k)` and `n / 2^k`, so that the power is `r^n`. That has about the format's bits, or a tie's.
    fn exact_power(&mut self) -> [u64; 2] {
        let (precision, k) = (self.precision() as u32, self.rng.pick(&[0, 0, 0, 1, 1, 2, 3]));
        let n = 1 + self.rng.below(15);
        let width = (precision + 1).div_ceil(n).min(precision >> k).max(1);
        let odd = self.rng.bits(width) | 1;
        let range = self.format.bias() + precision as i32;
        let scale = self.rng.between(-range, range) / n as i32;
        let base = self.nudged(self.encode(odd.pow(1 << k), scale << k));
        [if k == 0 { self.signed(base) } else { base }, self.encode(n.into(), -k)]
    }

    /// The short sides of a right triangle whose long side has about the format's bits, or a tie's.
    fn right_triangle(&mut self) -> [u64; 2] {
        let width = (self.precision() as u32 + 1).div_ceil(2);
        let [m, n] = [(); 2].map(|()| self.rng.bits(width));
        let power = self
            .rng
            .between(-self.format.bias() - self.precision(), self.format.bias() - self.precision());
        [(m * m).abs_diff(n * n), 2 * m * n].map(|side| self.signed(self.encode(side, power)))
    }
}
