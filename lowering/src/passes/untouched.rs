//! Counting, for the report, the arithmetic that is left alone: that of whole functions, or of some widths.

use spirv::Op;

use super::Job;
use crate::expand::Entry;
use crate::ir::Module;
use crate::ledger::Located;
use crate::{Error, Treatment};

pub(super) fn run(module: &mut Module, job: &mut Job) -> Result<(), Error> {
    let has_other_widths = module
        .global_instructions()
        .any(|global| global.is(Op::TypeFloat) && !module.holds_f32(global.words[1]));
    for function in &module.functions {
        let plan = job.plans.of(function.id);
        if !has_other_widths && plan.is_some_and(|plan| plan.lowers_singles) {
            continue;
        }
        for located in function.blocks.iter().flat_map(|block| Located::within(module, block)) {
            let is_left = || {
                plan.is_none_or(|plan| plan.for_instruction(module, &located.instruction).is_none())
            };
            if Entry::of(module, &located.instruction).is_some() && is_left() {
                job.ledger.note(located, Treatment::Native);
            }
        }
    }
    Ok(())
}
