//! Putting several turns of a simple loop in one block, so that they share a guard.
//!
//! A guard in every turn keeps a driver from unrolling the loop, and from overlapping one turn's
//! loads with another's arithmetic. The blocks and their branches stay as they are:
//!
//! ```text
//! header:  phis; start; if the counter has reached its limit, leave
//! body:    rest; start; rest; ... start; rest
//! ```
//!
//! The copies need no exit test, because their number divides that of the turns. Whatever is used
//! after the loop comes from the phis or from the first `start`, which keep their ids.

mod counter;
mod shape;

use rustc_hash::FxHashMap;
use subnormal_codegen::Path;

use super::Job;
use crate::binary::{Code, Instruction};
use crate::expand::Entry;
use crate::ir::{ControlFlow, Function, Module};
use crate::plan::Plan;
use crate::{Error, Inline};
use shape::Loop;

/// A loop becomes a single turn if it has no more turns than this, and no more scalar operations
/// in all of them than that.
const WHOLE: (u32, usize) = (16, 256);
/// The same limits for the turns of a longer loop that go together.
const PARTIAL: (u32, usize) = (4, 96);
/// The most instructions that a loop gains, and that a module does.
const LOOP_GROWTH: usize = 1024;
const MODULE_GROWTH: usize = 1 << 16;

pub(super) fn run(module: &mut Module, job: &mut Job) -> Result<(), Error> {
    job.ledger.first_repeat = module.bound();
    let mut allowance = MODULE_GROWTH;
    module.change_functions(|module, function| {
        // Only native arithmetic is short enough for a guard in every turn of a loop to show.
        let is_native = |plan: &Plan| plan.fast_path == Some(Path::Native);
        let Some(plan) = job.plans.of(function.id).filter(is_native) else { return Ok(()) };
        let is_wanted = job.options.inline != Inline::Never && function.blocks.len() > 1;
        let is_short = |module: &Module, instruction: &Instruction| {
            let own = Entry::of(module, instruction)
                .and_then(|_| plan.for_instruction(module, instruction));
            own.is_none_or(|own| is_native(&own))
        };
        let Some(flow) = is_wanted.then(|| ControlFlow::of(module, function)).flatten() else {
            return Ok(());
        };
        for header in 0..function.blocks.len() {
            if let Some(simple) = Loop::at(module, function, &flow, header)
                && simple.turn().all(|instruction| is_short(module, instruction))
                && let Some(factor) = factor(module, &simple, allowance.min(LOOP_GROWTH))
            {
                allowance -= (factor - 1) * simple.turn().count();
                repeat(module, function, &simple, factor)?;
            }
        }
        Ok(())
    })
}

/// How many turns go together, if more than one.
fn factor(module: &Module, simple: &Loop, allowance: usize) -> Option<usize> {
    let scalars = |instruction: &Instruction| {
        let shape = instruction.result().and_then(|id| module.shape_of(id));
        let operand = instruction.operands().first().and_then(|&id| module.shape_of(id));
        [shape, operand].into_iter().flatten().map(|shape| shape.components()).max().unwrap_or(1)
    };
    let arithmetic = simple.turn().filter(|instruction| Entry::of(module, instruction).is_some());
    let operations = Some(arithmetic.map(scalars).sum::<usize>()).filter(|&count| count > 0)?;
    let turns = counter::turns(module, simple)?;
    let fits = |factor: u32, (most_turns, most_operations)| {
        (2..=most_turns).contains(&factor)
            && factor as usize * operations <= most_operations
            && (factor as usize - 1) * simple.turn().count() <= allowance
    };
    let partial =
        || (2..=PARTIAL.0).rev().find(|&factor| turns % factor == 0 && fits(factor, PARTIAL));
    fits(turns, WHOLE).then_some(turns).or_else(partial).map(|factor| factor as usize)
}

/// Puts `factor` turns in the block that follows the exit.
fn repeat<'m>(
    module: &mut Module<'m>,
    function: &mut Function<'m>,
    simple: &Loop,
    factor: usize,
) -> Result<(), Error> {
    let mut turns: Vec<u32> =
        simple.rest.iter().flat_map(|instruction| instruction.words).copied().collect();
    let mut latest = FxHashMap::<u32, u32>::default();
    let carried = |latest: &FxHashMap<u32, u32>, phi: &Instruction| {
        let value = phi.words[simple.carried_place(phi)];
        latest.get(&value).copied().unwrap_or(value)
    };
    for _ in 1..factor {
        // Phis take their values all at once.
        let values: Vec<_> =
            simple.phis.iter().map(|phi| (phi.words[2], carried(&latest, phi))).collect();
        latest.extend(values);
        for instruction in simple.turn() {
            if let Some(id) = instruction.result() {
                latest.insert(id, module.twin(id)?);
            }
            module.write_renamed(instruction, |id| latest.get(&id).copied(), &mut turns)?;
        }
    }

    let mut header = function.blocks[simple.header].body.0.to_vec();
    for (words, phi) in header.chunks_mut(shape::PHI_WORDS).zip(&simple.phis) {
        words[simple.carried_place(phi)] = carried(&latest, phi);
    }
    function.blocks[simple.header].body = module.adopt(header)?;
    function.blocks[simple.after_exit.clone()]
        .iter_mut()
        .for_each(|block| block.body = Code::default());
    function.blocks[simple.after_exit.start].body = module.adopt(turns)?;
    Ok(())
}
