//! The guard of native binary64 arithmetic.
//!
//! Binary64 has exponents to spare, so one number for each value is enough: its *quantum*, a power of
//! two of which it is a multiple. A multiple of 2^-1022 is zero or normal. Sums and products of
//! multiples are multiples, and rounding only makes them coarser. Where an operation could leave
//! that range, its operands are tested, which gives them a quantum afresh.

use subnormal::format::Format;

use super::LiveRegion;
use crate::Operation;
use crate::graph::{Graph, Op, Term};
use crate::recipes::device::{key, least_key};

/// The exponent of the smallest normal number.
const NORMAL: i32 = 1 - Format::DOUBLE.bias() as i32;
const PLACES: i32 = Format::DOUBLE.fraction_bits() as i32;
/// The quantum of any binary64.
const UNKNOWN: i32 = NORMAL - PLACES;
/// A tested value is zero or at least 2 to this power, about 6e-61. Four of them can be multiplied.
const FLOOR: i32 = -200;
/// No quantum is taken to be larger, so that sums of them cannot overflow.
const COARSEST: i32 = -NORMAL;

/// The values of a region that must be tested. `fast` marks the nodes that have a native template,
/// and loses those that no test can make safe.
pub(crate) fn tested(region: &LiveRegion, fast: &mut [bool]) -> Vec<bool> {
    let (graph, mut tested) = (region.graph, vec![false; fast.len()]);
    let mut quanta: Vec<i32> = Vec::with_capacity(fast.len());
    for (index, node) in graph.nodes().iter().enumerate() {
        let operands: Vec<usize> = node.operands().iter().filter_map(|term| term.index()).collect();
        let rule = node.op.routine().and_then(native_rule).filter(|_| fast[index]);
        let Some(rule) = rule else {
            let own = graph.constant(Term::Node(index as u32)).map(of_constant);
            quanta.push(own.unwrap_or_else(|| exact_quantum(node.op, &operands, &quanta)));
            continue;
        };
        let result = loop {
            let known: Vec<i32> = operands.iter().map(|&operand| quanta[operand]).collect();
            let result = rule(&known).min(COARSEST);
            if known.iter().chain([&result]).all(|&quantum| quantum >= NORMAL) {
                break result;
            }
            let is_testable = |&operand: &usize| {
                quanta[operand] < FLOOR - PLACES
                    && graph.constant(Term::Node(operand as u32)).is_none()
            };
            let Some(weakest) =
                operands.iter().copied().filter(is_testable).min_by_key(|&at| quanta[at])
            else {
                fast[index] = false;
                break UNKNOWN;
            };
            (tested[weakest], quanta[weakest]) = (true, FLOOR - PLACES);
        };
        quanta.push(result);
    }
    tested
}

/// The quantum of a native result, from those of its operands. `None` if the template needs no
/// guard: it reads no binary64, or tests its operands itself.
fn native_rule(operation: Operation) -> Option<fn(&[i32]) -> i32> {
    use Operation::{Add, Compare, Fma, Mul, Sub};
    if matches!(operation, Add | Sub | Compare(_)) {
        Some(|quanta| quanta[0].min(quanta[1]))
    } else if operation == Mul {
        Some(|quanta| quanta[0] + quanta[1])
    } else if operation == Fma {
        Some(|quanta| (quanta[0] + quanta[1]).min(quanta[2]))
    } else {
        None
    }
}

/// The quantum of a node that is right for all operands.
fn exact_quantum(op: Op, operands: &[usize], quanta: &[i32]) -> i32 {
    use Operation::{Abs, FromInteger, Integral, Max, Min, Neg, Sign};
    if matches!(op, Op::Routine(Neg | Abs | Min | Max)) {
        operands.iter().map(|&operand| quanta[operand]).min().unwrap_or(UNKNOWN)
    } else if matches!(op, Op::Routine(Sign | Integral(_) | FromInteger(..))) {
        0
    } else {
        UNKNOWN
    }
}

fn of_constant(bits: u64) -> i32 {
    let field = (bits >> PLACES) as i32 & Format::DOUBLE.special_field() as i32;
    let zeros = (bits | Format::DOUBLE.min_normal()).trailing_zeros() as i32;
    if bits << 1 == 0 { COARSEST } else { (UNKNOWN + field.max(1) - 1 + zeros).min(COARSEST) }
}

/// The tests of a guard, as they are being collected: the least key so far.
#[derive(Default)]
pub(crate) struct Checks(Option<Term>);

impl Checks {
    pub fn add(&mut self, value: Term, code: &mut Graph) {
        let key = code.record(value, key);
        self.0 = Some(code.apply(Op::UMin, &[self.0.unwrap_or(key), key]));
    }

    /// The condition that they all pass, and that `required` holds.
    pub fn pass(self, required: Term, code: &mut Graph) -> Term {
        let Some(least) = self.0 else { return required };
        let passes = code.apply(Op::ULe, &[Term::Const(least_key(FLOOR)), least]);
        code.apply(Op::Both, &[required, passes])
    }
}
