//! Which values a region's guard must test, so that its native arithmetic meets no subnormal.
//!
//! Each value gets a [`Bound`] that follows from the bounds of its operands. Where an operation's
//! operand or result could be subnormal, an operand is tested: "zero, or at least 2^floor". That
//! operand may be an input or a result of the fast path itself. Testing a result is sound, because
//! the first wrong result would have had right operands that passed their tests.

use spirv::GlslStd450Op::*;
use subnormal::F32;
use subnormal::format::{FRACTION_BITS, MIN_NORMAL};

use super::Operation;
use super::refined::OPERAND_FLOOR;
use super::rough::{DECAY_FLOOR, DIVISOR_CEILING, LINEAR_BELOW};
use crate::graph::{Graph, Node, Op, Term};

/// The exponent of the smallest normal number.
const NORMAL: i32 = -126;
const PLACES: i32 = FRACTION_BITS as i32;
/// The strictest test that a guard makes. Ordinary data stays above it.
const STRICTEST: i32 = -32;

/// What is known of a value that is finite and not zero.
#[derive(Clone, Copy)]
struct Bound {
    /// Its magnitude is at least 2 to this power.
    floor: i32,
    /// It is a multiple of 2 to this power.
    grain: i32,
    positive: bool,
    /// It comes from an exponential, so it is often very small, and its tests should be lenient.
    decays: bool,
}

impl Bound {
    const UNKNOWN: Self = Self::above(NORMAL - PLACES);
    /// Zeros, infinities and NaNs meet every bound. This one is beyond all finite numbers.
    const VACUOUS: Self = Self { positive: true, ..Self::above(1000) };
    const INTEGRAL: Self = Self { grain: 0, ..Self::above(0) };

    const fn above(floor: i32) -> Self {
        Self { floor, grain: floor - PLACES, positive: false, decays: false }
    }

    fn constant(bits: u32) -> Self {
        let value = F32::from_bits(bits);
        if value == F32::ZERO || !value.is_finite() {
            return Self::VACUOUS;
        }
        let (fraction, power) = value.frexp();
        let (floor, zeros) = (power - 1, (fraction.to_bits() | MIN_NORMAL).trailing_zeros() as i32);
        Self {
            grain: floor - PLACES + zeros,
            positive: value.is_sign_positive(),
            ..Self::above(floor)
        }
    }

    /// A float has only 24 bits, so a floor implies a grain. A grain is a floor too.
    fn raised(self, floor: i32) -> Self {
        let floor = floor.max(self.floor).max(self.grain).min(Self::VACUOUS.floor);
        Self { floor, grain: self.grain.clamp(floor - PLACES, floor), ..self }
    }

    fn either(self, other: Self) -> Self {
        Self {
            floor: self.floor.min(other.floor),
            grain: self.grain.min(other.grain),
            positive: self.positive && other.positive,
            decays: self.decays || other.decays,
        }
    }

    /// The exact product.
    fn times(self, other: Self) -> Self {
        Self {
            floor: self.floor + other.floor,
            grain: self.grain + other.grain,
            ..self.either(other)
        }
    }

    /// The sum of terms that have at most `bits` significant bits. Terms cancel only if both are
    /// at least half the higher floor, and then both are multiples of that floor over `2^bits`.
    fn plus(self, other: Self, bits: i32) -> Self {
        let sum = Self { decays: self.decays && other.decays, ..self.either(other) };
        let cancelled = self.floor.max(other.floor) - bits;
        Self { floor: if sum.positive { sum.floor } else { sum.floor.min(cancelled) }, ..sum }
    }
}

/// The plan of a guard.
pub(super) struct Guard {
    /// For each node, whether it takes the fast path.
    pub fast: Vec<bool>,
    /// For each node that is tested, the exponent that it must reach unless it is zero.
    pub floors: Vec<Option<i32>>,
}

impl Guard {
    fn tests(&self) -> usize {
        self.floors.iter().flatten().count()
    }

    /// The guard with the most lenient bound that needs no more tests than the strictest does.
    /// `candidates` marks the live nodes that have a native instruction.
    pub fn derive(region: &Graph, candidates: &[bool]) -> Self {
        let plan = |floor| {
            Analysis { region, floor, bounds: Vec::new(), tested: Vec::new() }.run(candidates)
        };
        let (mut best, decays) = plan(STRICTEST);
        // Leniency for the ordinary values would come out of that for the decaying ones.
        let (mut works, mut fails) = (STRICTEST, if decays { STRICTEST - 1 } else { NORMAL - 1 });
        while works - fails > 1 {
            let floor = fails.midpoint(works);
            let (guard, _) = plan(floor);
            if guard.fast == best.fast && guard.tests() <= best.tests() {
                (best, works) = (guard, floor);
            } else {
                fails = floor;
            }
        }
        best
    }
}

struct Analysis<'r> {
    region: &'r Graph,
    /// What ordinary values are tested against.
    floor: i32,
    bounds: Vec<Bound>,
    tested: Vec<Option<i32>>,
}

impl Analysis<'_> {
    /// Also says whether a decaying value had to be tested.
    fn run(mut self, candidates: &[bool]) -> (Guard, bool) {
        let mut native = Vec::with_capacity(candidates.len());
        for (node, &candidate) in self.region.nodes().iter().zip(candidates) {
            let secured = if candidate { self.secure(node) } else { None };
            native.push(secured.is_some());
            let bound = secured.unwrap_or_else(|| self.exact_bound(node));
            self.bounds.push(bound.raised(bound.floor));
            self.tested.push(None);
        }
        let decays = self
            .tested
            .iter()
            .zip(&self.bounds)
            .any(|(floor, bound)| floor.is_some() && bound.decays);
        (Guard { fast: native, floors: self.tested }, decays)
    }

    /// The value whose magnitude a term has.
    fn source(&self, mut term: Term) -> Term {
        while let Some(Node { op: Op::Routine(Operation::Neg | Operation::Abs), args }) =
            self.region.node(term)
        {
            term = args[0];
        }
        term
    }

    fn bound(&self, term: Term) -> Bound {
        let of = |term| match term {
            Term::Const(bits) => Bound::constant(bits),
            Term::Node(index) => self.bounds[index as usize],
        };
        Bound { positive: of(term).positive, ..of(self.source(term)) }
    }

    /// Adds tests until the native instruction is safe, and gives its result's bound. If no tests
    /// would make it safe, it adds none.
    fn secure(&mut self, node: &Node) -> Option<Bound> {
        let mut bounds = node.args.map(|term| self.bound(term));
        let sources = node.args.map(|term| self.source(term).index());
        let mut floors = [None; 3];
        let result = loop {
            if let Some(result) = native_bound(node, bounds) {
                break result;
            }
            // Ordinary operands come first, the weakest of them first. Decaying ones rise by steps.
            let testable = (0..node.op.arity())
                .filter(|&index| sources[index].is_some() && bounds[index].floor < self.floor);
            let weakest =
                testable.min_by_key(|&index| (bounds[index].decays, bounds[index].floor))?;
            let floor = if bounds[weakest].decays {
                (bounds[weakest].floor + 1).max(NORMAL)
            } else {
                self.floor
            };
            for index in (0..3).filter(|&index| sources[index] == sources[weakest]) {
                (bounds[index], floors[index]) = (bounds[index].raised(floor), Some(floor));
            }
        };
        for (source, floor) in sources.into_iter().zip(floors) {
            if let (Some(index), Some(floor)) = (source, floor) {
                (self.bounds[index], self.tested[index]) =
                    (self.bounds[index].raised(floor), Some(floor));
            }
        }
        Some(result)
    }

    /// The bound of a result that is computed exactly on the fast path too.
    fn exact_bound(&self, node: &Node) -> Bound {
        let [a, b, c] = node.args.map(|term| self.bound(term));
        let Op::Routine(operation) = node.op else {
            return if node.op == Op::Select { b.either(c) } else { Bound::UNKNOWN };
        };
        match operation {
            Operation::Neg => Bound { positive: false, ..a },
            Operation::Abs => Bound { positive: true, ..a },
            Operation::Min | Operation::Max => a.either(b),
            Operation::Saturate => Bound { positive: true, ..a.either(Bound::INTEGRAL) },
            Operation::Sqrt => Bound { positive: true, ..Bound::above(a.floor.div_euclid(2)) },
            Operation::Sign | Operation::Integral(_) | Operation::FromInteger(..) => {
                Bound::INTEGRAL
            }
            _ => Bound::UNKNOWN,
        }
    }
}

/// The bound of a native instruction's result, if its operands' bounds keep it clear of subnormals.
fn native_bound(node: &Node, [a, b, c]: [Bound; 3]) -> Option<Bound> {
    let Op::Routine(operation) = node.op else { return None };
    let decaying = Bound { decays: true, ..Bound::above(DECAY_FLOOR) };
    let product =
        Bound { positive: node.args[0] == node.args[1] || a.either(b).positive, ..a.times(b) };
    let result = match operation {
        // These are indifferent to subnormal operands, or take none.
        Operation::FromInteger(..) => return Some(Bound::INTEGRAL),
        Operation::Rough(Exp | Exp2) => return Some(Bound { positive: true, ..decaying }),
        Operation::Rough(Cos | Cosh | Acos | Acosh) => return Some(Bound::UNKNOWN),

        Operation::Add => a.plus(b, PLACES + 1),
        Operation::Sub => a.plus(Bound { positive: false, ..b }, PLACES + 1),
        Operation::Mul => product,
        Operation::Fma => product.plus(c, 2 * (PLACES + 1)),
        Operation::Compare(_) => Bound::VACUOUS,
        // Inexact results lose a binade to their error, and a quotient one more to `rough::quotient`.
        Operation::Div | Operation::Sqrt if a.floor < OPERAND_FLOOR => return None,
        Operation::Div | Operation::RoughDiv => {
            let ceiling =
                if node.args[1].constant().is_some() { b.floor + 1 } else { DIVISOR_CEILING };
            (ceiling <= DIVISOR_CEILING)
                .then_some(Bound { decays: a.decays, ..Bound::above(a.floor - ceiling - 2) })?
        }
        Operation::Sqrt | Operation::Rough(Sqrt) => {
            Bound { positive: true, ..Bound::above(a.floor.div_euclid(2) - 1) }
        }
        Operation::Rough(InverseSqrt) => Bound { positive: true, ..Bound::above(-65) },
        Operation::Rough(Pow) => decaying,
        Operation::Rough(Log | Log2) => return (a.floor >= NORMAL).then_some(Bound::UNKNOWN),
        _ => return (a.floor >= LINEAR_BELOW).then_some(Bound::UNKNOWN),
    };
    let operands_normal =
        [a, b, c][..operation.arity()].iter().all(|operand| operand.floor >= NORMAL);
    (operands_normal && result.floor.max(result.grain) >= NORMAL).then_some(result)
}
