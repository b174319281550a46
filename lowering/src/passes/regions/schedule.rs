//! Placing the other instructions of a block before, inside or after the open region.

use spirv::Op;
use subnormal_codegen::graph::Term;

use super::Rewriter;
use super::memory::{Access, Memory};
use super::region::{Place, Waiting};
use crate::Error;
use crate::binary::Instruction;
use crate::plan::Plan;

impl<'m> Rewriter<'_, 'm> {
    pub(super) fn schedule(
        &mut self,
        instruction: Instruction<'m>,
        plan: &Plan,
    ) -> Result<(), Error> {
        let module = self.module;
        if self.region.is_full() {
            self.close(plan)?;
        }
        let dependent = self.region.is_needed_by(instruction.operands());
        let access = matches!(instruction.op, Some(Op::Load | Op::Store))
            .then(|| Access::of(module, &instruction))
            .flatten();
        if let Some(access) = access {
            self.access(instruction, &access, dependent || self.region.memory.is_held(&access));
        } else if module.is_pure(&instruction) {
            let words = self.region.rearranged(module, &instruction);
            self.place(instruction, dependent, words);
        } else {
            self.close(plan)?;
            self.copy(instruction);
        }
        Ok(())
    }

    fn access(&mut self, instruction: Instruction<'m>, access: &Access, late: bool) {
        let (module, is_store) = (self.module, instruction.is(Op::Store));
        let known = if is_store { None } else { self.region.memory.read(access) };
        let is_new = known.is_none();
        if self.place(instruction, late, known) {
            self.region.memory.hold(access);
        }
        // The value that is stored and the result that is loaded are both the second word.
        if is_new {
            let words = Memory::tracks(access)
                .then(|| self.region.floats(module, instruction.words[2]))
                .flatten();
            if is_store {
                self.region.memory.write(access, words)
            } else {
                self.region.memory.learn(access, words)
            }
        }
    }

    /// Writes an instruction now, unless it is `late`. Then it joins the region if its result's
    /// words are known, and otherwise waits. Says whether it waits.
    fn place(
        &mut self,
        instruction: Instruction<'m>,
        late: bool,
        words: Option<Vec<Term>>,
    ) -> bool {
        let result = instruction.result().zip(instruction.result_type());
        let fits = |words: &Vec<Term>| {
            result
                .and_then(|(_, type_id)| self.module.shape(type_id))
                .is_some_and(|shape| shape.components() * shape.scalar.words() == words.len())
        };
        let known = result.zip(words.filter(fits));
        if !late {
            self.copy(instruction);
            self.region.places.extend(known.map(|((id, _), words)| (id, Place::Written(words))));
            return false;
        }
        if known.is_some_and(|((id, type_id), words)| {
            self.take(&instruction, id, type_id, words).is_some()
        }) {
            return false;
        }
        self.region.awaits_call |=
            instruction.result().is_some_and(|id| self.calls.contains_key(&id));
        self.region.wait(Waiting { instruction, markers: self.markers, is_deferred: false });
        true
    }
}
