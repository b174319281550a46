//! Counting, for the report, the arithmetic of functions that are left alone.

use super::Job;
use crate::expand::Entry;
use crate::ir::{Markers, Module};
use crate::ledger::Located;
use crate::{Error, Treatment};

pub(super) fn run(module: &mut Module, job: &mut Job) -> Result<(), Error> {
    let functions = module.functions.iter().filter(|function| job.plans.of(function.id).is_none());
    for block in functions.flat_map(|function| &function.blocks) {
        let mut markers = Markers::default();
        for instruction in block.body.instructions() {
            markers.follow(module, instruction);
            if Entry::of(module, &instruction).is_some() {
                job.ledger.note(Located { module, instruction, markers }, Treatment::Native);
            }
        }
    }
    Ok(())
}
