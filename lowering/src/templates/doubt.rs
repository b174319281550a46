//! What flushing can do to sums and products whose operands nobody has tested.
//!
//! Flushing changes only small values, and turns them into zeros. So a large result is often proof
//! enough that it did no harm, and one test of that result replaces several of its operands.

use super::Operation;
use super::bounds::{ABSORBED, Bound, NORMAL, PLACES, TINY};
use crate::graph::{Node, Op};

/// No wrong value is below 2 to this power. Sums of it cannot overflow.
const NEVER: i32 = i32::MIN / 4;

/// In which ways the native value may be wrong. It is right unless all that is stated here holds.
#[derive(Clone, Copy)]
pub(super) struct Doubt {
    /// It and the right value are both below 2 to this power.
    pub below: Option<i32>,
    /// It is a zero, or the NaN that a zero and an infinity make.
    pub vanishes: bool,
}

impl Doubt {
    /// A right value as an instruction reads it.
    fn of_operand(bound: Bound) -> Self {
        Self { below: Some(if bound.floor < NORMAL { TINY } else { NEVER }), vanishes: true }
    }
}

/// What is known of a native value. While it is in doubt, its bound has no floor.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub bound: Bound,
    pub doubt: Option<Doubt>,
}

impl Known {
    pub fn right(bound: Bound) -> Self {
        Self { bound, doubt: None }
    }

    fn as_read(self) -> Doubt {
        self.doubt.unwrap_or(Doubt::of_operand(self.bound))
    }

    /// Whether adding `other` to it leaves it as it is, wherever `other` is wrong.
    fn absorbs(self, other: Self) -> bool {
        let is_far_below = |below: i32| self.bound.reaches(below.max(TINY) + ABSORBED);
        self.doubt.is_none() && other.as_read().below.is_some_and(is_far_below)
    }
}

/// The native result of a sum or product of any operands, unless nothing could be said of it.
/// A doubt may reach up to 2 to the power `limit`.
pub(super) fn deferred(node: &Node, [a, b, _]: [Known; 3], limit: i32) -> Option<Known> {
    let (x, y) = (a.as_read(), b.as_read());
    let (bound, below, vanishes) = match node.op {
        Op::Routine(operation @ (Operation::Add | Operation::Sub)) => {
            let positive = b.bound.positive && operation == Operation::Add;
            let sum = a.bound.plus(Bound { positive, ..b.bound }, PLACES + 1);
            if a.absorbs(b) || b.absorbs(a) {
                return Some(Known::right(sum));
            }
            // A wrong term shows only beside one that is too small to absorb it.
            (sum, x.below.zip(y.below).map(|(x, y)| x.max(y).max(TINY) + ABSORBED + 1), false)
        }
        Op::Routine(Operation::Mul) => {
            let ceiling = |index: usize, factor: Known| {
                (node.args[index].constant().is_some() && factor.bound.reaches(NORMAL))
                    .then_some(factor.bound.floor + 1)
            };
            let ceilings = match (ceiling(0, a), ceiling(1, b)) {
                _ if node.args[0] == node.args[1] => x.below.zip(x.below),
                (Some(ceiling), _) => y.below.zip(Some(ceiling)),
                (_, ceiling) => x.below.zip(ceiling),
            };
            // Rounding may reach the product of the ceilings.
            let below = ceilings.map(|(x, y)| (x + y + 1).max(TINY));
            (Bound::product(node, a.bound, b.bound), below, x.vanishes && y.vanishes)
        }
        _ => return None,
    };
    let below = below.filter(|&below| below <= limit);
    // A later test would too often fail on these.
    let usable = (below.is_some() || vanishes) && !bound.sparse;
    let bound = Bound { positive: bound.positive, ..Bound::UNKNOWN };
    usable.then_some(Known { bound, doubt: Some(Doubt { below, vanishes }) })
}
