//! Which of a region's NaNs must be made the default one, which for binary32 is `7FC00000`.
//!
//! The integer routines give that NaN. A device's own arithmetic gives any: x86 makes `inf - inf`
//! negative, and most devices pass an operand's payload on. No routine's result depends on which
//! NaN its operand is, except that of a sign change. So only a native result whose bits can be
//! *seen* needs mending: a result of the region, or an operand of integer code.

use subnormal::format::Format;

use crate::graph::{Graph, Op, Term};
use crate::guard::LiveRegion;
use crate::{Operation, Relation};

/// For each node, whether it is arithmetic that a device may do, and has bits that can be seen.
pub(crate) fn exposed(region: &LiveRegion) -> Vec<bool> {
    use Operation::{Abs, Add, Fma, Mul, Neg, Sub};
    let nodes = region.graph.nodes();
    let mut seen = vec![false; nodes.len()];
    region.roots.iter().filter_map(|root| root.index()).for_each(|root| seen[root] = true);
    for (index, node) in nodes.iter().enumerate().rev().filter(|&(index, _)| region.live[index]) {
        let passes_bits_on = [Op::Select, Op::Routine(Neg), Op::Routine(Abs)].contains(&node.op);
        let shows_operands = if passes_bits_on { seen[index] } else { node.op.routine().is_none() };
        for operand in node.operands().iter().filter_map(|term| term.index()) {
            seen[operand] |= shows_operands;
        }
        // A refined quotient or root is never a NaN: that fails its own test.
        seen[index] &= [Add, Sub, Mul, Fma].map(Op::Routine).contains(&node.op);
    }
    seen
}

/// The condition that a value is no NaN, by the device's own comparison.
pub(crate) fn is_number(value: Term, format: Format, code: &mut Graph) -> Term {
    let equal = if format == Format::SINGLE {
        Op::FCompare(Relation::EQUAL)
    } else {
        Op::Device(Operation::Compare(Relation::EQUAL))
    };
    code.apply(equal, &[value, value])
}

/// The value, with the default NaN in place of any other.
pub(crate) fn canonical(value: Term, format: Format, code: &mut Graph) -> Term {
    let is_number = is_number(value, format, code);
    if format == Format::DOUBLE {
        let nan = code.constant_pair(format.nan());
        return code.select_pair(is_number, value, nan);
    }
    code.apply(Op::Select, &[is_number, value, Term::Const(format.nan() as u32)])
}
