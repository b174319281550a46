//! Specialization constants that are computed from floats.
//!
//! No routine can run in an `OpSpecConstantOp`. So each function that uses such a constant gets
//! ordinary instructions that compute it, which are then lowered like any others. They start from
//! the same specialization constants, and a driver folds them once those are set.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use spirv::Op;

use crate::Error;
use crate::clone::{Twins, id_places};
use crate::expand::Entry;
use crate::module::{Function, Instruction, Module, Set, write};

/// A constant that is, or depends on, an f32 operation.
struct Constant<'m> {
    definition: Instruction<'m>,
    /// The ordinary instruction that computes the same.
    code: Vec<u32>,
    /// The words of `code` that are ids.
    places: Vec<usize>,
}

/// All such constants of a module.
pub(crate) struct Derived<'a, 'm> {
    module: &'a Module<'m>,
    /// In the module's order, so each comes after those that it uses.
    constants: Vec<Constant<'m>>,
    indices: FxHashMap<u32, usize>,
}

impl<'a, 'm> Derived<'a, 'm> {
    pub fn find(module: &'a Module<'m>) -> Result<Self, Error> {
        let mut derived = Self { module, constants: Vec::new(), indices: FxHashMap::default() };
        for definition in module.instructions(module.globals.clone()) {
            let (op, operands) = match (definition.op, definition.operands()) {
                (Some(Op::SpecConstantOp), [op, operands @ ..]) => (Op::from_u32(*op), operands),
                (Some(Op::SpecConstantComposite), members) => {
                    (Some(Op::CompositeConstruct), members)
                }
                _ => continue,
            };
            let misfit = || definition.invalid("has an opcode that does not fit its operands");
            let mut code = Vec::new();
            write(&mut code, op.ok_or_else(misfit)?, &[&definition.words[1..3], operands]);
            let ordinary =
                Instruction::read(&code, 0).ok().filter(|code| code.result_type().is_some());
            let places = ordinary.and_then(|code| code.id_places(None, 1)).ok_or_else(misfit)?;
            if Entry::of(module, &definition).is_some()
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

    /// The words of an instruction that name one of the constants. In an unknown one, any may.
    fn uses(&self, instruction: &Instruction) -> Vec<usize> {
        let is_use = |place: &usize| self.indices.contains_key(&instruction.words[*place]);
        let mut places: Vec<usize> = (1..instruction.words.len()).filter(is_use).collect();
        if !places.is_empty()
            && let Ok(ids) = id_places(self.module, instruction)
        {
            places = ids.into_iter().filter(is_use).collect();
        }
        places
    }

    /// Whether an instruction can use a computed value in place of a constant.
    fn takes_values(&self, instruction: &Instruction) -> bool {
        instruction.offset > self.module.globals.end
            && instruction.op.is_some_and(|op| op != Op::Variable)
            && !self.is_debug_info(instruction)
    }

    fn is_debug_info(&self, instruction: &Instruction) -> bool {
        matches!(self.module.extended(instruction), Some((Set::DebugInfo, _)))
    }

    /// The f32 operations whose results must remain constants, such as those of initializers.
    pub fn stuck(&self) -> Vec<Instruction<'m>> {
        let module = self.module;
        let end = if self.constants.is_empty() { 0 } else { module.words.len() };
        let users = module.instructions(module.globals.start..end).filter(|user| {
            let is_derived = user.result().is_some_and(|id| self.indices.contains_key(&id));
            !(is_derived || self.takes_values(user) || self.is_debug_info(user))
        });
        let ids = users.flat_map(|user| self.uses(&user).into_iter().map(move |at| user.words[at]));
        let definitions = self.needed(ids).map(|constant| constant.definition);
        definitions.filter(|definition| Entry::of(module, definition).is_some()).collect()
    }

    /// The module in which functions compute the constants for themselves, if it has any.
    pub fn moved_into_functions(&self) -> Result<Option<Vec<u32>>, Error> {
        if self.constants.is_empty() {
            return Ok(None);
        }
        let module = self.module;
        let (mut twins, mut body, mut copied) =
            (Twins::new(module), Vec::new(), module.globals.start);
        for function in &module.functions {
            body.extend_from_slice(&module.words[copied..function.span.start]);
            self.rewrite(function, &mut twins, &mut body)?;
            crate::check_size(&body)?;
            copied = function.span.end;
        }
        body.extend_from_slice(&module.words[copied..]);
        twins.assemble(body).map(Some)
    }

    fn rewrite(
        &self,
        function: &Function,
        twins: &mut Twins,
        out: &mut Vec<u32>,
    ) -> Result<(), Error> {
        let (module, span) = (self.module, function.span.clone());
        let users = module.instructions(span.clone()).filter(|user| self.takes_values(user));
        let uses: Vec<usize> = users
            .flat_map(|user| self.uses(&user).into_iter().map(move |place| user.offset + place))
            .collect();

        let (mut renamed, mut prologue) = (FxHashMap::default(), Vec::new());
        for Constant { code, places, .. } in self.needed(uses.iter().map(|&at| module.words[at])) {
            renamed.insert(code[2], twins.twin(code[2])?);
            let start = prologue.len();
            prologue.extend_from_slice(code);
            for &place in places {
                prologue[start + place] = renamed.get(&code[place]).copied().unwrap_or(code[place]);
            }
        }
        let start = out.len();
        out.extend_from_slice(&module.words[span.clone()]);
        for offset in uses {
            out[start + offset - span.start] = renamed[&module.words[offset]];
        }
        // Variables must come first in the first block.
        let first_block = module.instructions(span.clone()).skip_while(|next| !next.is(Op::Label));
        let opening = first_block.enumerate().filter(|(index, next)| {
            *index == 0 || matches!(next.op, Some(Op::Variable | Op::UntypedVariableKHR))
        });
        if let Some((_, last)) = opening.last() {
            let at = start + last.end() - span.start;
            out.splice(at..at, prologue);
        }
        Ok(())
    }
}
