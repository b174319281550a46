//! Giving each function one plan, by copying those that entry points reach under several.

use rustc_hash::FxHashMap;
use spirv::Op;

use super::Job;
use crate::Error;
use crate::binary::{Code, write};
use crate::ir::{Function, Module};
use crate::plan::Plan;

/// The id that each function has under each plan that reaches it.
type Versions = FxHashMap<(u32, Option<Plan>), u32>;

pub(super) fn run(module: &mut Module, job: &mut Job) -> Result<(), Error> {
    let indices: FxHashMap<u32, usize> =
        module.functions.iter().map(|function| function.id).zip(0..).collect();
    let entry_points = job.decisions.iter().take(module.preamble.entry_points.len());
    let mut pending: Vec<_> =
        entry_points.rev().map(|decision| (decision.function, decision.plan)).collect();
    let plans = &mut job.plans.reached;
    plans.extend(pending.iter().copied());

    // The first plan to reach a function gets the original.
    let (mut versions, mut copies) = (Versions::default(), Vec::new());
    while let Some((id, plan)) = pending.pop() {
        if versions.contains_key(&(id, plan)) {
            continue;
        }
        let (index, mut version) = (indices[&id], id);
        if *plans.entry(id).or_insert(plan) != plan && !module.functions[index].blocks.is_empty() {
            version = module.twin(id)?;
            plans.insert(version, plan);
            copies.push((index, version));
        }
        versions.insert((id, plan), version);
        pending.extend(module.functions[index].callees.iter().map(|&callee| (callee, plan)));
    }
    if copies.is_empty() {
        return Ok(());
    }
    for (index, id) in copies {
        let copy = copy(module, module.functions[index].clone(), id)?;
        module.functions.push(copy);
    }
    module.change_functions(|module, function| match plans.get(&function.id) {
        Some(&plan) => {
            redirect_calls(module, function, |callee| versions.get(&(callee, plan)).copied())
        }
        None => Ok(()),
    })
}

/// Gives a function the id `id`, and everything in it a new one.
fn copy<'m>(
    module: &mut Module<'m>,
    mut function: Function<'m>,
    id: u32,
) -> Result<Function<'m>, Error> {
    let mut renamed = FxHashMap::from_iter([(function.id, id)]);
    let results = function.instructions().skip(1).filter_map(|instruction| instruction.result());
    for old in results.chain(function.blocks.iter().map(|block| block.label)) {
        renamed.insert(old, module.twin(old)?);
    }
    function.blocks.iter_mut().for_each(|block| block.label = renamed[&block.label]);
    for code in function.runs_mut() {
        let mut words = Vec::with_capacity(code.0.len());
        // Debug information gives a function one definition. The copy keeps its lines and scopes.
        for instruction in code.instructions().filter(|next| !module.is_debug_definition(next)) {
            module.write_renamed(&instruction, |id| renamed.get(&id).copied(), &mut words)?;
        }
        *code = module.adopt(words)?;
    }
    Ok(Function { id, after: Code::default(), ..function })
}

/// Makes a function call the versions that have its own plan.
fn redirect_calls<'m>(
    module: &mut Module<'m>,
    function: &mut Function<'m>,
    version: impl Fn(u32) -> Option<u32>,
) -> Result<(), Error> {
    let version = |callee| version(callee).unwrap_or(callee);
    if function.callees.iter().all(|&callee| version(callee) == callee) {
        return Ok(());
    }
    function.callees.iter_mut().for_each(|callee| *callee = version(*callee));
    for block in &mut function.blocks {
        let mut words = Vec::with_capacity(block.body.0.len());
        for instruction in block.body.instructions() {
            match (instruction.op, instruction.words) {
                (Some(op @ Op::FunctionCall), &[_, type_id, id, callee, ref arguments @ ..]) => {
                    write(&mut words, op, &[&[type_id, id, version(callee)], arguments])
                }
                _ => words.extend_from_slice(instruction.words),
            }
        }
        block.body = module.adopt(words)?;
    }
    Ok(())
}
