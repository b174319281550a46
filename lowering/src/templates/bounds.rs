//! Lower bounds on a region's values, which say where native arithmetic meets no subnormal.

use subnormal::F32;
use subnormal::format::{FRACTION_BITS, INFINITY, MIN_NORMAL};

use super::Function::*;
use super::Operation;
use super::approximate::{DECAY_FLOOR, DIVISOR_CEILING, LINEAR_BELOW};
use super::refined::OPERAND_FLOOR;
use crate::graph::{Node, Op};

/// The exponent of the smallest normal number.
pub(super) const NORMAL: i32 = -126;
pub(super) const PLACES: i32 = FRACTION_BITS as i32;
/// Whatever flushes is below 2 to this power, even if it would round up to a normal number.
pub(super) const TINY: i32 = NORMAL + 1;
/// A term this many binades below another is less than half the step to either neighbour of that one.
pub(super) const ABSORBED: i32 = PLACES + 2;

/// What is known of a value that is finite and not zero.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    /// Its magnitude is at least 2 to this power.
    pub floor: i32,
    /// It is a multiple of 2 to this power.
    pub grain: i32,
    pub positive: bool,
    /// It comes from an exponential, so it is often very small, and its tests should be lenient.
    pub decays: bool,
    /// It is never zero.
    pub nonzero: bool,
    /// It comes from a clamp, a rounding or an exponential, so it is often zero.
    pub sparse: bool,
}

impl Bound {
    pub const UNKNOWN: Self = Self::above(NORMAL - PLACES);
    /// Zeros, infinities and NaNs meet every bound. This one is beyond all finite numbers.
    const VACUOUS: Self = Self { positive: true, ..Self::above(1000) };
    const INTEGRAL: Self = Self { grain: 0, sparse: true, ..Self::above(0) };

    pub const fn above(floor: i32) -> Self {
        Self {
            floor,
            grain: floor - PLACES,
            positive: false,
            decays: false,
            nonzero: false,
            sparse: false,
        }
    }

    /// Under `flush` a subnormal is read as zero, so it does not count as nonzero.
    pub fn constant(bits: u32, flush: bool) -> Self {
        let value = F32::from_bits(bits);
        if value == F32::ZERO || !value.is_finite() {
            return Self { sparse: true, ..Self::VACUOUS };
        }
        let (fraction, power) = value.frexp();
        let (floor, zeros) = (power - 1, (fraction.to_bits() | MIN_NORMAL).trailing_zeros() as i32);
        Self {
            grain: floor - PLACES + zeros,
            positive: value.is_sign_positive(),
            nonzero: !flush || floor >= NORMAL,
            ..Self::above(floor)
        }
    }

    /// A float has only 24 bits, so a floor implies a grain. A grain is a floor too.
    pub fn raised(self, floor: i32) -> Self {
        let floor = floor.max(self.floor).max(self.grain).min(Self::VACUOUS.floor);
        Self { floor, grain: self.grain.clamp(floor - PLACES, floor), ..self }
    }

    /// Whether the value is never zero, and never below 2 to this power.
    pub fn reaches(self, floor: i32) -> bool {
        self.nonzero && self.floor >= floor
    }

    fn either(self, other: Self) -> Self {
        Self {
            floor: self.floor.min(other.floor),
            grain: self.grain.min(other.grain),
            positive: self.positive && other.positive,
            decays: self.decays || other.decays,
            nonzero: self.nonzero && other.nonzero,
            sparse: self.sparse || other.sparse,
        }
    }

    /// The exact product of a node's first two operands.
    pub fn product(node: &Node, a: Self, b: Self) -> Self {
        let product = Self { floor: a.floor + b.floor, grain: a.grain + b.grain, ..a.either(b) };
        Self { positive: product.positive || node.args[0] == node.args[1], ..product }
    }

    /// The rounded sum of terms that have at most `bits` significant bits. Terms cancel only if both
    /// are at least half the higher floor, and then both are multiples of that floor over `2^bits`.
    /// A term that is never zero never leaves the other alone, so its own floor is enough.
    pub fn plus(self, other: Self, bits: i32) -> Self {
        let sum = Self {
            decays: self.decays && other.decays,
            nonzero: self.positive && other.positive && (self.nonzero || other.nonzero),
            sparse: self.sparse && other.sparse,
            ..self.either(other)
        };
        let cancelled = self.floor.max(other.floor) - bits;
        let sum =
            Self { floor: if sum.positive { sum.floor } else { sum.floor.min(cancelled) }, ..sum };
        [self, other].iter().filter(|term| term.nonzero).fold(sum, |sum, term| Self {
            grain: sum.grain.max(term.floor - bits),
            floor: sum.floor.max(term.floor - if sum.positive { 0 } else { bits }),
            ..sum
        })
    }
}

/// The bound of a result that is computed exactly on the fast path too.
pub(super) fn exact_bound(node: &Node, [a, b, c]: [Bound; 3], flush: bool) -> Bound {
    let Op::Routine(operation) = node.op else {
        return if node.op == Op::Select { b.either(c) } else { Bound::UNKNOWN };
    };
    match operation {
        Operation::Neg => Bound { positive: false, ..a },
        Operation::Abs => Bound { positive: true, ..a },
        Operation::Min => a.either(b),
        Operation::Max => {
            // Only a constant is known to be no NaN, which would let the other operand through.
            let mut constants = node.operands().iter().filter_map(|term| term.constant());
            match constants.find(|&bits| bits < INFINITY) {
                None => a.either(b),
                Some(least) if !Bound::constant(least, flush).nonzero => {
                    Bound { positive: true, ..a.either(b) }
                }
                Some(least) => Bound {
                    positive: true,
                    nonzero: true,
                    sparse: false,
                    ..a.either(b).raised(Bound::constant(least, flush).floor)
                },
            }
        }
        Operation::Saturate => Bound { positive: true, ..a.either(Bound::INTEGRAL) },
        Operation::Sqrt => Bound { positive: true, ..Bound::above(a.floor.div_euclid(2)) },
        Operation::Sign | Operation::Integral(_) | Operation::FromInteger(..) => Bound::INTEGRAL,
        _ => Bound::UNKNOWN,
    }
}

/// The bound of a native instruction's result, if its operands' bounds keep it clear of subnormals.
pub(super) fn native_bound(node: &Node, [a, b, c]: [Bound; 3]) -> Option<Bound> {
    let Op::Routine(operation) = node.op else { return None };
    let decaying = Bound { decays: true, sparse: true, ..Bound::above(DECAY_FLOOR) };
    let product = Bound::product(node, a, b);
    let result = match operation {
        // These are indifferent to subnormal operands, or take none.
        Operation::FromInteger(..) => return Some(Bound::INTEGRAL),
        Operation::Approximate(Exp | Exp2) => return Some(Bound { positive: true, ..decaying }),
        Operation::Approximate(Cos | Cosh | Acos | Acosh) => return Some(Bound::UNKNOWN),

        Operation::Add => a.plus(b, PLACES + 1),
        Operation::Sub => a.plus(Bound { positive: false, ..b }, PLACES + 1),
        Operation::Mul => product,
        Operation::Fma => product.plus(c, 2 * (PLACES + 1)),
        Operation::Compare(_) => Bound::VACUOUS,
        // Inexact results lose a binade to their error, and a quotient one more to `approximate::quotient`.
        Operation::Div | Operation::Sqrt if a.floor < OPERAND_FLOOR => return None,
        Operation::Div | Operation::ApproximateDiv => {
            let ceiling =
                if node.args[1].constant().is_some() { b.floor + 1 } else { DIVISOR_CEILING };
            (ceiling <= DIVISOR_CEILING).then_some(Bound {
                decays: a.decays,
                sparse: a.sparse,
                ..Bound::above(a.floor - ceiling - 2)
            })?
        }
        Operation::Sqrt | Operation::Approximate(Sqrt) => {
            Bound { positive: true, ..Bound::above(a.floor.div_euclid(2) - 1) }
        }
        Operation::Approximate(InverseSqrt) => Bound { positive: true, ..Bound::above(-65) },
        Operation::Approximate(Pow) => decaying,
        Operation::Approximate(Log | Log2) => return (a.floor >= NORMAL).then_some(Bound::UNKNOWN),
        _ => return (a.floor >= LINEAR_BELOW).then_some(Bound::UNKNOWN),
    };
    let operands_normal =
        [a, b, c][..operation.arity()].iter().all(|operand| operand.floor >= NORMAL);
    // Beside a large operand, a subnormal one does just what a zero would.
    let has_large_operand = |floor| a.reaches(floor) || b.reaches(floor);
    let ignores_subnormals = match operation {
        Operation::Add | Operation::Sub => has_large_operand(TINY + ABSORBED),
        Operation::Compare(_) => has_large_operand(NORMAL),
        _ => false,
    };
    ((operands_normal || ignores_subnormals) && result.floor.max(result.grain) >= NORMAL)
        .then_some(result)
}
