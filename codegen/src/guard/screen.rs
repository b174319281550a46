//! The screen rules: what flushing can do to sums and products whose operands nobody has tested.
//!
//! Flushing changes only small values, and turns them into zeros. So a large result is often proof
//! enough that it did no harm, and one test of that result replaces several of its operands. If
//! `a * b * c` comes out finite and not zero, for example, then none of its five values was flushed.

use super::bounds::{ABSORBED, Bound, NORMAL, Operands, PRECISION, TINY};
use super::int::Int;
use crate::Operation;

/// As [`Damage::below`]: a wrong value may have any size.
pub(super) const ANY_SIZE: i32 = 10_000;
/// As [`Damage::below`]: no number is that small, so the value is never wrong.
const NEVER: i32 = -ANY_SIZE;

/// What a native value looks like when flushing has made it wrong. If it looks otherwise, it is right.
#[derive(Clone, Copy)]
pub(super) struct Damage<N: Int = i32> {
    /// It and the right value are both below 2 to this power.
    pub below: N,
    /// It is a zero, or the NaN that a zero and an infinity make.
    pub vanishes: N::Bool,
}

impl<N: Int> Damage<N> {
    /// Whether `below` says anything.
    pub fn is_small(self) -> N::Bool {
        self.below.less_than(ANY_SIZE)
    }
}

/// What is known of a value of the fast path.
#[derive(Clone, Copy)]
pub(super) struct Facts<N: Int = i32> {
    /// The bound of the right value.
    pub bound: Bound<N>,
    /// Whether the native value may differ from the right one. If not, `damage` means nothing.
    pub may_be_wrong: N::Bool,
    pub damage: Damage<N>,
}

impl<N: Int> Facts<N> {
    pub fn right(bound: Bound<N>) -> Self {
        let damage = Damage { below: NEVER.into(), vanishes: true.into() };
        Self { bound, may_be_wrong: false.into(), damage }
    }

    /// The facts about a negation or absolute value of this value, whose own bound is `changed`.
    /// All but the sign carry over, so a test of `x` serves `-x` and `|x|` too.
    pub fn with_sign_of(self, changed: Bound<N>) -> Self {
        Self { bound: Bound { positive: changed.positive, ..self.bound }, ..self }
    }

    /// The facts once the value has passed a test that no wrong value passes, and no zero.
    pub fn confirmed(self, floor: N) -> Self {
        Self::right(Bound { nonzero: true.into(), ..self.bound.raised(floor) })
    }

    /// The damage after an instruction has read the value, which may flush even a right one.
    fn as_read(self) -> Damage<N> {
        let if_right = N::select(self.bound.floor.less_than(NORMAL), TINY, NEVER);
        Damage {
            below: N::select(self.may_be_wrong, self.damage.below, if_right),
            vanishes: !self.may_be_wrong | self.damage.vanishes,
        }
    }

    /// Whether adding `other` to it leaves it as it is, wherever `other` is wrong.
    fn absorbs(self, other: Self) -> N::Bool {
        !self.may_be_wrong & self.bound.reaches(other.as_read().below.greater(TINY) + ABSORBED)
    }

    /// A result that may be wrong, and whether a later test against `2^limit` can confirm it.
    fn damaged(bound: Bound<N>, damage: Damage<N>, limit: N) -> (N::Bool, Self) {
        let is_small = limit.at_least(damage.below);
        let damage = Damage { below: N::select(is_small, damage.below, ANY_SIZE), ..damage };
        // That test fails on zeros, so it is no use for a value that is often zero.
        let is_testable = (is_small | damage.vanishes) & !bound.sparse;
        let bound = Bound { positive: bound.positive, ..Bound::unknown() };
        (is_testable, Self { bound, may_be_wrong: true.into(), damage })
    }
}

fn sum<N: Int>(a: Facts<N>, b: Facts<N>, limit: N) -> (N::Bool, Facts<N>) {
    let bound = a.bound.plus(b.bound, PRECISION);
    // A wrong term shows only beside one that is too small to absorb it. Their sum may carry.
    let larger = a.as_read().below.greater(b.as_read().below).greater(TINY);
    let damage = Damage { below: larger + ABSORBED + 1, vanishes: false.into() };
    let (is_testable, damaged) = Facts::damaged(bound, damage, limit);
    let is_right = a.absorbs(b) | b.absorbs(a);
    let bound = Bound::select(is_right, bound.tightened(), damaged.bound);
    (is_right | is_testable, Facts { bound, may_be_wrong: !is_right, ..damaged })
}

fn product<N: Int>([a, b]: [Facts<N>; 2], operands: &Operands<N>, limit: N) -> (N::Bool, Facts<N>) {
    let read = [a.as_read(), b.as_read()];
    // A wrong factor is small. The product is small too if the other factor has a ceiling: if it
    // is a normal constant, or the same value.
    let by_constant =
        [(0, 1), (1, 0)].into_iter().fold(N::from(ANY_SIZE), |ceiling, (it, other)| {
            let factor = operands.bounds[it];
            let is_fixed = operands.is_constant[it] & factor.reaches(NORMAL);
            N::select(is_fixed, read[other].below + factor.floor + 1, ceiling)
        });
    let ceiling = N::select(operands.are_same, read[0].below + read[0].below, by_constant);
    // Rounding may reach the ceiling itself, and a product of right factors may flush.
    let below = (ceiling + 1).greater(TINY);
    let damage = Damage { below, vanishes: read[0].vanishes & read[1].vanishes };
    Facts::damaged(operands.product(), damage, limit)
}

/// The native result for operands that nobody has tested, and whether it is of any use: it must be
/// right, or such that a test against `2^limit` can confirm it. `None` if the operation has no rule.
pub(super) fn untested<N: Int>(
    operation: Operation,
    [a, b, _]: [Facts<N>; 3],
    operands: &Operands<N>,
    limit: N,
) -> Option<(N::Bool, Facts<N>)> {
    use Operation::*;
    match operation {
        Add => Some(sum(a, b, limit)),
        Sub => Some(sum(a, Facts { bound: b.bound.of_either_sign(), ..b }, limit)),
        Mul => Some(product([a, b], operands, limit)),
        Fma | Div | Sqrt | Fmod | Modulo | Remainder | Neg | Abs | Sign | Saturate | Min | Max
        | Compare(_) | Integral(_) | Ldexp | FrexpFraction | FrexpPower | ModfFraction
        | Narrow(..) | Widen(_) | ToDouble(_) | FromDouble(_) | ToInteger(..) | FromInteger(..)
        | ApproximateDiv | Approximate(_) => None,
    }
}
