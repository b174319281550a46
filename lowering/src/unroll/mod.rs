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
use spirv::Op;

use crate::Error;
use crate::clone::{Twins, id_places};
use crate::expand::Entry;
use crate::module::{Function, Instruction, Module};
use counter::Mentions;
use shape::Loop;

/// A loop becomes a single turn if it has no more turns than this, and no more scalar operations
/// in all of them than that.
const WHOLE: (u32, usize) = (16, 256);
/// The same limits for the turns of a longer loop that go together.
const PARTIAL: (u32, usize) = (4, 96);
/// The most instructions that a loop gains, and that a module does.
const LOOP_GROWTH: usize = 1024;
const MODULE_GROWTH: usize = 1 << 16;

/// The module with its loops unrolled in the functions that are `wanted`, if there are any.
pub(crate) fn unroll(
    module: &Module,
    wanted: impl Fn(&Function) -> bool,
) -> Result<Option<Vec<u32>>, Error> {
    let (mut twins, mut body) = (Twins::new(module), Vec::new());
    let (mut copied, mut allowance) = (module.globals.start, MODULE_GROWTH);
    for function in module.functions.iter().filter(|function| wanted(function)) {
        let mentions = std::cell::LazyCell::new(|| Mentions::count(module, function));
        for simple in Loop::all(module, function) {
            let Some(factor) = factor(module, &simple, &mentions, allowance.min(LOOP_GROWTH))
            else {
                continue;
            };
            allowance -= (factor - 1) * simple.turn().count();
            body.extend_from_slice(&module.words[copied..simple.span.start]);
            write(module, &simple, factor, &mut twins, &mut body)?;
            copied = simple.span.end;
        }
    }
    if body.is_empty() {
        return Ok(None);
    }
    body.extend_from_slice(&module.words[copied..]);
    twins.assemble(body).map(Some)
}

/// How many turns go together, if more than one.
fn factor(module: &Module, simple: &Loop, mentions: &Mentions, allowance: usize) -> Option<usize> {
    let scalars = |instruction: &Instruction| {
        let shape = instruction.result().and_then(|id| module.shape_of(id));
        let operand = instruction.operands().first().and_then(|&id| module.shape_of(id));
        [shape, operand].into_iter().flatten().map(|shape| shape.components()).max().unwrap_or(1)
    };
    let arithmetic = simple.turn().filter(|instruction| Entry::of(module, instruction).is_some());
    let operations = Some(arithmetic.map(scalars).sum::<usize>()).filter(|&count| count > 0)?;
    let turns = counter::turns(module, simple, mentions)?;
    let fits = |factor: u32, (most_turns, most_operations)| {
        (2..=most_turns).contains(&factor)
            && factor as usize * operations <= most_operations
            && (factor as usize - 1) * simple.turn().count() <= allowance
    };
    let partial =
        || (2..=PARTIAL.0).rev().find(|&factor| turns % factor == 0 && fits(factor, PARTIAL));
    fits(turns, WHOLE).then_some(turns).or_else(partial).map(|factor| factor as usize)
}

fn write(
    module: &Module,
    simple: &Loop,
    factor: usize,
    twins: &mut Twins,
    out: &mut Vec<u32>,
) -> Result<(), Error> {
    let mut turns: Vec<u32> =
        simple.rest.iter().flat_map(|instruction| instruction.words).copied().collect();
    let mut latest = FxHashMap::<u32, u32>::default();
    let renamed = |latest: &FxHashMap<u32, u32>, id: u32| latest.get(&id).copied().unwrap_or(id);
    for _ in 1..factor {
        // Phis take their values all at once.
        let carried = |phi: &Instruction| {
            (phi.words[2], renamed(&latest, phi.words[simple.carried_place(phi)]))
        };
        latest.extend(simple.phis.iter().map(carried).collect::<Vec<_>>());
        for instruction in simple.turn() {
            if let Some(id) = instruction.result() {
                latest.insert(id, twins.twin(id)?);
            }
            let start = turns.len();
            turns.extend_from_slice(instruction.words);
            for place in id_places(module, instruction)? {
                turns[start + place] = renamed(&latest, instruction.words[place]);
            }
        }
    }
    for instruction in module.instructions(simple.span.clone()) {
        let is_control = matches!(instruction.op, Some(Op::Label | Op::Branch));
        if instruction.offset <= simple.exit.offset || is_control {
            out.extend_from_slice(instruction.words);
        }
        if instruction.is(Op::Phi) {
            let place = out.len() - instruction.words.len() + simple.carried_place(&instruction);
            out[place] = renamed(&latest, out[place]);
        } else if instruction.offset == simple.exit.end() {
            out.append(&mut turns);
        }
    }
    Ok(())
}
