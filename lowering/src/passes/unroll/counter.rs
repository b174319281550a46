//! Counting the turns of a loop.

use spirv::Op;
use subnormal::routines::Integer;

use super::shape::Loop;
use crate::ir::{Module, Scalar};

/// With its start, limit and step all within this, a counter cannot wrap round.
const REACH: i64 = 1 << 30;

/// The turns of a loop whose counter starts at a constant, and rises by a constant up to a constant.
pub(super) fn turns(module: &Module, simple: &Loop) -> Option<u32> {
    let comparison = module.definition(simple.condition)?;
    let (signed, inclusive) = match comparison.op? {
        Op::SLessThan => (true, 0),
        Op::SLessThanEqual => (true, 1),
        Op::ULessThan => (false, 0),
        Op::ULessThanEqual => (false, 1),
        _ => return None,
    };
    let &[counter, limit] = comparison.operands() else { return None };
    let number = |id: u32| {
        matches!(module.shape_of(id)?.scalar, Scalar::Int(Integer { bits: 32, .. }))
            .then_some(())?;
        let word = module.literal(id)?;
        Some(if signed { i64::from(word as i32) } else { word.into() }).filter(|n| n.abs() < REACH)
    };
    let [start, step] = start_and_step(module, simple, module.source(counter))?;
    let distance = u32::try_from(number(limit)? + inclusive - number(start)?).ok()?;
    Some(distance.div_ceil(u32::try_from(number(step)?).ok().filter(|&step| step > 0)?))
}

/// Those of a counter, which must be one of the header's phis.
fn start_and_step(module: &Module, simple: &Loop, counter: u32) -> Option<[u32; 2]> {
    let phi = simple.phis.iter().find(|phi| phi.result() == Some(counter))?;
    let [first, second] = [phi.words[3], phi.words[5]];
    let (start, next) =
        if simple.carried_place(phi) == 3 { (second, first) } else { (first, second) };
    let &[previous, step] = module.definition(next).filter(|sum| sum.is(Op::IAdd))?.operands()
    else {
        return None;
    };
    (module.source(previous) == counter).then_some([start, step])
}
