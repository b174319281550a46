//! Counting the turns of a loop.

use rustc_hash::FxHashMap;
use spirv::{Op, StorageClass};
use subnormal::routines::Integer;

use super::shape::Loop;
use crate::clone::id_places;
use crate::module::{Function, Instruction, Module, Scalar};

/// With its start, limit and step all within this, a counter cannot wrap round.
const REACH: i64 = 1 << 30;

/// How often a function uses each id, other than to say where it loads or stores, or to name a
/// block that it does not branch to.
pub(super) struct Mentions(FxHashMap<u32, u32>);

impl Mentions {
    pub fn count(module: &Module, function: &Function) -> Self {
        let mut counts = FxHashMap::default();
        for instruction in module.instructions(function.span.clone()) {
            let (end, operands) = (instruction.words.len(), instruction.operands().len());
            let (first, step) = match instruction.op {
                Some(Op::LoopMerge | Op::SelectionMerge) => continue,
                Some(Op::Load | Op::Store) => (end - operands + 1, 1),
                Some(Op::Phi) => (end - operands, 2),
                _ => (end - operands, 1),
            };
            // Any word of an unknown instruction may be an id.
            let places = id_places(module, &instruction).unwrap_or_else(|_| (0..end).collect());
            for place in places.into_iter().filter(|&place| place >= first).step_by(step) {
                *counts.entry(instruction.words[place]).or_default() += 1;
            }
        }
        Self(counts)
    }

    fn of(&self, id: u32) -> u32 {
        self.0.get(&id).copied().unwrap_or(0)
    }
}

/// The turns of a loop whose counter starts at a constant, and rises by a constant up to a constant.
pub(super) fn turns(module: &Module, simple: &Loop, mentions: &Mentions) -> Option<u32> {
    // Nothing may branch into the loop, and only the entry and the last block to its header.
    let ways_in = simple.labels.iter().map(|&label| mentions.of(label));
    ways_in.enumerate().all(|(index, ways)| ways == 1 + u32::from(index == 0)).then_some(())?;

    let comparison = module.definition(simple.exit.words[1])?;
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
    let counter = module.definition(counter)?;
    let [start, step] = match counter.op? {
        Op::Phi => in_phi(module, simple, counter)?,
        Op::Load => in_variable(module, simple, counter, mentions)?,
        _ => return None,
    };
    let distance = u32::try_from(number(limit)? + inclusive - number(start)?).ok()?;
    Some(distance.div_ceil(u32::try_from(number(step)?).ok().filter(|&step| step > 0)?))
}

/// The two terms of an integer sum.
fn terms(module: &Module, sum: u32) -> Option<[u32; 2]> {
    module.definition(sum).filter(|sum| sum.is(Op::IAdd))?.operands().try_into().ok()
}

/// The start and the step of a counter that is one of the header's phis.
fn in_phi(module: &Module, simple: &Loop, phi: Instruction) -> Option<[u32; 2]> {
    simple.span.contains(&phi.offset).then_some(())?;
    let [first, second] = [phi.words[3], phi.words[5]];
    let (start, next) =
        if simple.carried_place(&phi) == 3 { (second, first) } else { (first, second) };
    let [previous, step] = terms(module, next)?;
    (phi.result() == Some(previous)).then_some([start, step])
}

/// The same for a local variable that only plain loads and stores reach. The loop must store it
/// once, after the exit.
fn in_variable(
    module: &Module,
    simple: &Loop,
    load: Instruction,
    mentions: &Mentions,
) -> Option<[u32; 2]> {
    let variable = *load.operands().first()?;
    let definition =
        module.definition(variable).filter(|definition| definition.is(Op::Variable))?;
    let is_local = definition.operands().first() == Some(&(StorageClass::Function as u32));
    let accesses = |op: Op, instruction: &Instruction| {
        instruction.is(op) && instruction.operands().first() == Some(&variable)
    };
    let reads_in_loop =
        |read: &Instruction| accesses(Op::Load, read) && simple.span.contains(&read.offset);
    (is_local && mentions.of(variable) == 0 && reads_in_loop(&load)).then_some(())?;

    let mut stores = simple.turn().filter(|store| accesses(Op::Store, store));
    let store = stores
        .next()
        .filter(|store| store.offset > simple.exit.offset && stores.next().is_none())?;
    let [previous, step] = terms(module, store.words[2])?;
    let first = module
        .instructions(simple.entry.clone())
        .filter(|store| accesses(Op::Store, store))
        .last()?;
    reads_in_loop(&module.definition(previous)?).then_some([first.words[2], step])
}
