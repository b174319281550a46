//! The bound rules: lower bounds on a region's values, which say where native arithmetic meets no
//! subnormal. All numbers here are exponents of two.

use subnormal::format::{BIAS, FRACTION, FRACTION_BITS, INFINITY, MAGNITUDE, MIN_NORMAL};

use super::int::{Int, select_truth};
use crate::graph::Op;
use crate::recipes::approximate::{DECAY_FLOOR, DIVISOR_CEILING, LINEAR_BELOW};
use crate::recipes::refined::OPERAND_FLOOR;
use crate::{Function, Operation};

/// The exponent of the smallest normal number.
pub(super) const NORMAL: i32 = -126;
/// An ulp is this many binades below its number's leading bit.
const PLACES: i32 = FRACTION_BITS as i32;
/// The significant bits of a float.
pub(super) const PRECISION: i32 = PLACES + 1;
/// The exponent of the smallest subnormal number.
pub(super) const SUBNORMAL: i32 = NORMAL - PLACES;
/// A floor above every finite number.
const BEYOND_FINITE: i32 = 1000;
/// Whatever flushes is below 2 to this power, even if it would round up to a normal number.
pub(super) const TINY: i32 = NORMAL + 1;
/// A term below `2^k` leaves one of at least `2^(k + ABSORBED)` as it is: it is less than half the
/// gap to either neighbour, even to the nearer one that lies below a power of two.
pub(super) const ABSORBED: i32 = PLACES + 2;

/// What is known of a value. For 6.5, which is 110.1 in binary, the best floor is 2 and the best
/// quantum -1.
///
/// Floor, quantum and sign speak only of finite nonzero numbers: zeros, infinities and NaNs meet
/// them all, since arithmetic on those needs no subnormal.
#[derive(Clone, Copy)]
pub(super) struct Bound<N: Int = i32> {
    /// Its magnitude is at least 2 to this power.
    pub floor: N,
    /// It is a multiple of 2 to this power. A sum keeps this, however much its terms cancel.
    pub quantum: N,
    pub positive: N::Bool,
    /// It is never zero. Under flush it is never subnormal either, as that is read as zero.
    pub nonzero: N::Bool,
    /// A hint: it comes from an exponential, so it is often tiny and its tests should be lenient.
    pub decays: N::Bool,
    /// A hint: it comes from a clamp, a rounding or an exponential, so it is often zero.
    pub sparse: N::Bool,
}

/// The operands of a node, as the rules see them.
#[derive(Clone, Copy)]
pub(super) struct Operands<N: Int = i32> {
    pub bounds: [Bound<N>; 3],
    pub is_constant: [N::Bool; 3],
    /// The bits of those that are constants.
    pub bits: [N; 3],
    /// Whether the first two are one and the same value, as in `x * x`.
    pub are_same: N::Bool,
}

impl<N: Int> Bound<N> {
    /// A float of at least `2^floor`, which is a multiple of the ulp there.
    fn above(floor: impl Into<N>) -> Self {
        let (floor, no) = (floor.into(), false.into());
        Self { floor, quantum: floor - PLACES, positive: no, nonzero: no, decays: no, sparse: no }
    }

    /// What holds of any word.
    pub fn unknown() -> Self {
        Self::above(SUBNORMAL)
    }

    fn integral() -> Self {
        Self { quantum: 0.into(), sparse: true.into(), ..Self::above(0) }
    }

    fn made_positive(self) -> Self {
        Self { positive: true.into(), ..self }
    }

    pub fn of_either_sign(self) -> Self {
        Self { positive: false.into(), ..self }
    }

    pub fn constant(bits: N, flush: bool) -> Self {
        let magnitude = bits & MAGNITUDE as i32;
        let is_subnormal = magnitude.less_than(MIN_NORMAL as i32);
        // The number is `significand * 2^ulp`.
        let significand = (bits & FRACTION as i32) + N::select(is_subnormal, 0, MIN_NORMAL as i32);
        let ulp = magnitude.shifted_right(FRACTION_BITS).greater(1) - (BIAS as i32 + PLACES);
        let lowest_one = significand & (N::from(0) - significand);
        let number = Self {
            quantum: ulp + lowest_one.highest_one(),
            positive: bits.at_least(0),
            nonzero: !(is_subnormal & flush.into()),
            ..Self::above(ulp + significand.highest_one())
        };
        let special = Self { sparse: true.into(), ..Self::above(BEYOND_FINITE).made_positive() };
        Self::select(magnitude.at_least(1) & magnitude.less_than(INFINITY as i32), number, special)
    }

    pub fn select(condition: N::Bool, yes: Self, no: Self) -> Self {
        let truth = |yes, no| select_truth::<N>(condition, yes, no);
        Self {
            floor: N::select(condition, yes.floor, no.floor),
            quantum: N::select(condition, yes.quantum, no.quantum),
            positive: truth(yes.positive, no.positive),
            nonzero: truth(yes.nonzero, no.nonzero),
            decays: truth(yes.decays, no.decays),
            sparse: truth(yes.sparse, no.sparse),
        }
    }

    /// The bound of a float that is also known to reach `2^floor`. Its floor and quantum then
    /// tighten each other: a nonzero multiple of `2^k` is at least `2^k`, and a float has only 24 bits.
    pub fn raised(self, floor: impl Into<N>) -> Self {
        let floor = self.floor.greater(floor).greater(self.quantum).lesser(BEYOND_FINITE);
        Self { floor, quantum: self.quantum.greater(floor - PLACES).lesser(floor), ..self }
    }

    /// The tightest form of a float's bound, in which every rule gives its result.
    pub fn tightened(self) -> Self {
        self.raised(SUBNORMAL)
    }

    /// Whether the value is never zero, and never below 2 to this power.
    pub fn reaches(self, floor: impl Into<N>) -> N::Bool {
        self.nonzero & self.floor.at_least(floor)
    }

    /// A value that is one of the two.
    fn union(self, other: Self) -> Self {
        Self {
            floor: self.floor.lesser(other.floor),
            quantum: self.quantum.lesser(other.quantum),
            positive: self.positive & other.positive,
            nonzero: self.nonzero & other.nonzero,
            decays: self.decays | other.decays,
            sparse: self.sparse | other.sparse,
        }
    }

    /// The rounded sum of terms that have at most `bits` significant bits.
    ///
    /// Terms of one sign only grow. Others can cancel, but only so far: a term of at least `2^k`
    /// cancels only one of at least `2^(k - 1)`, and then both are multiples of `2^(k - bits)`.
    pub fn plus(self, other: Self, bits: i32) -> Self {
        let union = self.union(other);
        let lost = N::select(union.positive, 0, bits);
        // If one term is zero, the sum is the other, whose floor may be the lower of the two.
        let floor = union.floor.lesser(self.floor.greater(other.floor) - lost);
        let sum = Self {
            floor,
            nonzero: union.positive & (self.nonzero | other.nonzero),
            decays: self.decays & other.decays,
            sparse: self.sparse & other.sparse,
            ..union
        };
        // A term that is never zero is always part of the sum, so its own floor is enough.
        [self, other].into_iter().fold(sum, |sum, term| {
            let (floor, quantum) =
                (sum.floor.greater(term.floor - lost), sum.quantum.greater(term.floor - bits));
            Self::select(term.nonzero, Self { floor, quantum, ..sum }, sum)
        })
    }
}

impl<N: Int> Operands<N> {
    /// The product of the first two, before it is rounded.
    pub fn product(&self) -> Bound<N> {
        let [a, b, _] = self.bounds;
        let union = a.union(b);
        Bound {
            floor: a.floor + b.floor,
            quantum: a.quantum + b.quantum,
            positive: union.positive | self.are_same,
            ..union
        }
    }

    /// The greater of the first two. It is at least a constant among them that is not negative.
    /// Only a constant is known to be no NaN, which would let the other operand through.
    fn maximum(&self) -> Bound<N> {
        (0..2).fold(self.bounds[0].union(self.bounds[1]), |maximum, index| {
            let (limit, bits) = (self.bounds[index], self.bits[index]);
            let clamps =
                self.is_constant[index] & bits.at_least(0) & bits.less_than(INFINITY as i32);
            let above_limit =
                Bound { nonzero: true.into(), sparse: false.into(), ..maximum.raised(limit.floor) };
            let clamped = Bound::select(limit.nonzero, above_limit, maximum).made_positive();
            Bound::select(clamps, clamped, maximum)
        })
    }

    /// The quotient of the first two, and whether the device may compute it.
    fn quotient(&self) -> (N::Bool, Bound<N>) {
        let [a, b, _] = self.bounds;
        // The divisor is below `2^ceiling`. The template itself tests one that is not a constant.
        let ceiling = N::select(self.is_constant[1], b.floor + 1, DIVISOR_CEILING);
        // One binade is for the device's error. The other is for the fallback, which agrees with
        // the fast path only on quotients from 2^-125 up. An estimate of a quotient that overflows
        // may be finite.
        let quotient = Bound::above((a.floor - ceiling - 2).lesser(BIAS as i32));
        (
            N::from(DIVISOR_CEILING).at_least(ceiling),
            Bound { decays: a.decays, sparse: a.sparse, ..quotient },
        )
    }
}

/// The bound of a node whose code on the fast path is that of the fallback.
pub(super) fn exact_bound<N: Int>(op: Op, operands: &Operands<N>) -> Bound<N> {
    use Operation::*;
    let [a, b, c] = operands.bounds;
    let Op::Routine(operation) = op else {
        // Nothing is known of a float that is made by integer code.
        return if op == Op::Select { b.union(c).tightened() } else { Bound::unknown() };
    };
    let bound = match operation {
        Neg => a.of_either_sign(),
        Abs => a.made_positive(),
        Min => a.union(b),
        Max => operands.maximum(),
        Saturate => a.union(Bound::integral()).made_positive(),
        Sqrt => Bound::above(a.floor.shifted_right(1)).made_positive(),
        Sign | Integral(_) | FromInteger(..) => Bound::integral(),
        Add | Sub | Mul | Fma | Div | Fmod | Modulo | Remainder | Compare(_) | Ldexp
        | FrexpFraction | FrexpPower | ModfFraction | Narrow(..) | Widen(_) | ToDouble(_)
        | FromDouble(_) | ToInteger(..) | ApproximateDiv | Approximate(_) => Bound::unknown(),
    };
    bound.tightened()
}

/// Whether the operands' bounds keep an operation's native template clear of subnormals, and the
/// bound of its result if they do.
pub(super) fn native_bound<N: Int>(
    operation: Operation,
    operands: &Operands<N>,
    flush: bool,
) -> (N::Bool, Bound<N>) {
    use Function as F;
    use Operation::*;
    let [a, b, c] = operands.bounds;
    let normal = operands.bounds[..operation.arity()]
        .iter()
        .fold(N::Bool::from(true), |all, operand| all & operand.floor.at_least(NORMAL));
    // Beside a large operand, a subnormal one does just what a zero would.
    let normal_or_beside = |floor: i32| normal | a.reaches(floor) | b.reaches(floor);
    // The fallback gives these functions a subnormal as it is, except that it obeys flush.
    let takes_subnormals = normal | (!flush).into();
    let refinable = a.floor.at_least(OPERAND_FLOOR);
    let (divides, quotient) = operands.quotient();
    // One binade is for the device's error.
    let root = Bound::above(a.floor.shifted_right(1) - 1).made_positive();
    let decaying = Bound { decays: true.into(), sparse: true.into(), ..Bound::above(DECAY_FLOOR) };

    let bounded = |reads: N::Bool, result: Bound<N>| {
        let result = result.tightened();
        (reads & result.floor.at_least(NORMAL), result)
    };
    // For a result that is no float, or that is never subnormal but has no useful floor.
    let unbounded = |reads: N::Bool| (reads, Bound::unknown());
    match operation {
        Add => bounded(normal_or_beside(TINY + ABSORBED), a.plus(b, PRECISION)),
        Sub => bounded(normal_or_beside(TINY + ABSORBED), a.plus(b.of_either_sign(), PRECISION)),
        Mul => bounded(normal, operands.product()),
        Fma => bounded(normal, operands.product().plus(c, 2 * PRECISION)),
        Compare(_) => unbounded(normal_or_beside(NORMAL)),
        FromInteger(..) => (true.into(), Bound::integral()),
        Div => bounded(normal & divides & refinable, quotient),
        ApproximateDiv => bounded(normal & divides, quotient),
        Sqrt => bounded(refinable, root),
        Approximate(function) => match function {
            F::Sqrt => bounded(normal, root),
            // A finite operand is below 2^128, and one binade is for the device's error.
            F::InverseSqrt => bounded(normal, Bound::above(-64 - 1).made_positive()),
            F::Exp | F::Exp2 => bounded(takes_subnormals, decaying.made_positive()),
            F::Pow => bounded(normal, decaying),
            F::Log | F::Log2 => unbounded(normal),
            F::Cos | F::Cosh | F::Acos | F::Acosh => unbounded(takes_subnormals),
            F::Sin | F::Tan | F::Asin | F::Atan | F::Sinh | F::Tanh | F::Asinh | F::Atanh => {
                unbounded(a.floor.at_least(LINEAR_BELOW))
            }
            F::Atan2 => unbounded(false.into()),
        },
        // These have no native template.
        Fmod | Modulo | Remainder | Neg | Abs | Sign | Saturate | Min | Max | Integral(_)
        | Ldexp | FrexpFraction | FrexpPower | ModfFraction | Narrow(..) | Widen(_)
        | ToDouble(_) | FromDouble(_) | ToInteger(..) => unbounded(false.into()),
    }
}
