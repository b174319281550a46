//! Counting, for the report, the arithmetic of functions that are left alone.

use super::Job;
use crate::expand::Entry;
use crate::ir::Module;
use crate::ledger::Located;
use crate::{Error, Treatment};

pub(super) fn run(module: &mut Module, job: &mut Job) -> Result<(), Error> {
    let functions = module.functions.iter().filter(|function| job.plans.of(function.id).is_none());
    for block in functions.flat_map(|function| &function.blocks) {
        for located in Located::within(module, block) {
            if Entry::of(module, &located.instruction).is_some() {
                job.ledger.note(located, Treatment::Native);
            }
        }
    }
    Ok(())
}
