//! Specialization constants that are computed from floats.
//!
//! No routine can run in an `OpSpecConstantOp`. So each function that uses such a constant gets
//! ordinary instructions that compute it, which are then lowered like any others. They start from
//! the same specialization constants, and a driver folds them once those are set.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use spirv::Op;

use super::Job;
use crate::binary::{Instruction, write};
use crate::expand::Entry;
use crate::ir::{Function, Markers, Module};
use crate::ledger::Located;
use crate::{Error, Treatment, plan};

pub(super) fn run(module: &mut Module, job: &mut Job) -> Result<(), Error> {
    let derived = Derived::find(module, plan::removes_doubles(&module.preamble, job.options))?;
    if derived.constants.is_empty() {
        return Ok(());
    }
    let plan = job.decisions.iter().find_map(|decision| decision.plan);
    for instruction in derived.stuck(module) {
        let Some((entry, _)) = Entry::of(module, &instruction) else { continue };
        let located = Located { module, instruction, markers: Markers::default() };
        match plan.and_then(|plan| plan.for_instruction(module, &instruction)) {
            None => job.ledger.note(located, Treatment::Native),
            Some(plan) if job.ledger.admit(located, entry, &plan)? => {
                let reason = "its result must remain a constant, so no routine can compute it";
                job.ledger.refuse(located, reason)?
            }
            Some(_) => {}
        }
    }
    match plan {
        Some(_) => module.change_functions(|module, function| derived.move_into(module, function)),
        None => Ok(()),
    }
}

/// A constant that is, or depends on, a float operation.
struct Constant<'m> {
    definition: Instruction<'m>,
    /// The ordinary instruction that computes the same.
    code: Vec<u32>,
    /// The words of `code` that are ids.
    places: Vec<usize>,
}

/// All such constants of a module.
struct Derived<'m> {
    /// In the module's order, so each comes after those that it uses.
    constants: Vec<Constant<'m>>,
    indices: FxHashMap<u32, usize>,
}

impl<'m> Derived<'m> {
    /// With `moves_doubles`, so much as choosing or rearranging doubles counts as an operation.
    fn find(module: &Module<'m>, moves_doubles: bool) -> Result<Self, Error> {
        let mut derived = Self { constants: Vec::new(), indices: FxHashMap::default() };
        for definition in module.global_instructions() {
            let (op, operands) = match (definition.op, definition.operands()) {
                (Some(Op::SpecConstantOp), [op, operands @ ..]) => (Op::from_u32(*op), operands),
                (Some(Op::SpecConstantComposite), members) => {
                    (Some(Op::CompositeConstruct), members)
                }
                _ => continue,
            };
            let misfit =
                || module.invalid(&definition, "has an opcode that does not fit its operands");
            let mut code = Vec::new();
            write(&mut code, op.ok_or_else(misfit)?, &[&definition.words[1..3], operands]);
            let ordinary =
                Instruction::read(&code, 0).ok().filter(|code| code.result_type().is_some());
            let places = ordinary.and_then(|code| code.id_places(None, 1)).ok_or_else(misfit)?;
            let holds_doubles =
                |id| module.type_of(id).and_then(|id| module.float_width(id)) == Some(64);
            let is_about_doubles = || {
                definition.is(Op::SpecConstantOp)
                    && places.iter().map(|&place| code[place]).chain([code[2]]).any(holds_doubles)
            };
            if Entry::of(module, &definition).is_some()
                || (moves_doubles && is_about_doubles())
                || places.iter().any(|&place| derived.indices.contains_key(&code[place]))
            {
                derived.indices.insert(code[2], derived.constants.len());
                derived.constants.push(Constant { definition, code, places });
            }
        }
        Ok(derived)
    }

    /// The constants among `ids`, and all that those use.
    fn needed(&self, ids: impl Iterator<Item = u32>) -> impl Iterator<Item = &Constant<'m>> {
        let (mut pending, mut found) = (Vec::from_iter(ids), BTreeSet::new());
        while let Some(id) = pending.pop() {
            if let Some(&index) = self.indices.get(&id).filter(|&&index| found.insert(index)) {
                let Constant { code, places, .. } = &self.constants[index];
                pending.extend(places.iter().map(|&place| code[place]));
            }
        }
        found.into_iter().map(|index| &self.constants[index])
    }

    /// The constants that an instruction uses. In an unknown one, any word may name one.
    fn used_by(&self, module: &Module, instruction: &Instruction) -> Vec<u32> {
        let is_use = |id: &u32| self.indices.contains_key(id);
        let suspects: Vec<u32> = instruction.words[1..].iter().copied().filter(is_use).collect();
        let places = (!suspects.is_empty()).then(|| module.id_places(instruction)).flatten();
        places.map_or(suspects, |places| {
            places.into_iter().map(|place| instruction.words[place]).filter(is_use).collect()
        })
    }

    /// The constants whose results must remain constants, such as those of initializers.
    fn stuck(&self, module: &Module<'m>) -> Vec<Instruction<'m>> {
        let is_derived =
            |user: &Instruction| user.result().is_some_and(|id| self.indices.contains_key(&id));
        let local = module.functions.iter().flat_map(Function::instructions);
        let users = (module.global_instructions().filter(|user| !is_derived(user)))
            .chain(local.filter(|user| !takes_values(module, user)))
            .filter(|user| !module.is_debug_info(user));
        let ids = users.flat_map(|user| self.used_by(module, &user));
        self.needed(ids).map(|constant| constant.definition).collect()
    }

    /// Makes a function compute for itself the constants that it uses.
    fn move_into(&self, module: &mut Module<'m>, function: &mut Function<'m>) -> Result<(), Error> {
        let users = function.instructions().filter(|user| takes_values(module, user));
        let used: Vec<u32> = users.flat_map(|user| self.used_by(module, &user)).collect();
        if used.is_empty() {
            return Ok(());
        }
        let (mut renamed, mut prologue) = (FxHashMap::default(), Vec::new());
        for Constant { code, places, .. } in self.needed(used.into_iter()) {
            renamed.insert(code[2], module.twin(code[2])?);
            let start = prologue.len();
            prologue.extend_from_slice(code);
            for &place in places {
                prologue[start + place] = renamed.get(&code[place]).copied().unwrap_or(code[place]);
            }
        }
        // Variables must come first in the entry block, whose body is the run after the head.
        for (run, code) in function.runs_mut().enumerate() {
            let (mut words, mut after_variables) = (Vec::with_capacity(code.0.len()), 0);
            for instruction in code.instructions() {
                if takes_values(module, &instruction) {
                    module.write_renamed(
                        &instruction,
                        |id| renamed.get(&id).copied(),
                        &mut words,
                    )?;
                } else {
                    words.extend_from_slice(instruction.words);
                }
                if matches!(instruction.op, Some(Op::Variable | Op::UntypedVariableKHR)) {
                    after_variables = words.len();
                }
            }
            if run == 1 {
                words.splice(after_variables..after_variables, prologue.drain(..));
            }
            *code = module.adopt(words)?;
        }
        Ok(())
    }
}

/// Whether an instruction of a function can use a computed value in place of a constant.
fn takes_values(module: &Module, instruction: &Instruction) -> bool {
    instruction.op.is_some_and(|op| op != Op::Variable) && !module.is_debug_info(instruction)
}
