//! Taking an f32 instruction into the region.

use std::cell::Cell;

use spirv::Op;

use super::Rewriter;
use super::region::{Output, Place};
use super::values::parts;
use crate::expand::{Entry, Formula, OPAQUE, Operand, Real, Site};
use crate::graph::Term;
use crate::module::{Instruction, Scalar};
use crate::plan::Plan;
use crate::{Accuracy, Error, Treatment};

impl<'m> Rewriter<'_, 'm> {
    /// Says whether the instruction was taken. If not, it is still to be written.
    pub(super) fn gather(
        &mut self,
        instruction: Instruction<'m>,
        plan: &Plan,
    ) -> Result<bool, Error> {
        let module = self.module;
        let Some((entry, operands)) = Entry::of(module, &instruction) else { return Ok(false) };
        let lax = plan.accuracy == Accuracy::Vulkan;
        let (type_id, id) = match (entry, instruction.result_type().zip(instruction.result())) {
            (_, Some((_, id))) if lax && module.marks(id).relaxed => {
                return self.leave(&instruction, None).map(|()| false);
            }
            (Entry::Refused(reason), _) => {
                return self.leave(&instruction, Some(reason)).map(|()| false);
            }
            (Entry::Unknown, _) | (_, None) => {
                return self.leave(&instruction, None).map(|()| false);
            }
            (_, Some(result)) => result,
        };
        let (values, pointer, around) = match (entry, operands) {
            (Entry::Across(place, _), _) => {
                (&operands[place..=place], None, Some([&operands[..place], &operands[place + 1..]]))
            }
            (Entry::Split(_), &[_, pointer]) => (&operands[..1], Some(pointer), None),
            _ => (operands, None, None),
        };
        if let Some(missing) = values.iter().find(|&&id| module.type_of(id).is_none()) {
            return Err(instruction.invalid(format_args!("uses %{missing}, which is not a value")));
        }
        if self.is_safe_as_it_is(&instruction, lax) {
            self.ledger.note(module, &instruction, &self.markers, Treatment::SubnormalSafe);
            return Ok(false);
        }
        let Some(result_parts) = parts(module, type_id)
            .filter(|_| values.iter().all(|&id| module.shape_of(id).is_some()))
        else {
            return self.leave(&instruction, Some(OPAQUE)).map(|()| false);
        };

        // An instruction that talks to other invocations or to memory is a region of its own.
        let alone = around.is_some() || pointer.is_some() || result_parts.len() > 1;
        if alone || self.region.is_full() || values.iter().any(|&id| self.region.waits(id)) {
            self.close(plan)?;
        }
        let misfit = || instruction.invalid("has operands that do not fit it or its result");
        let mut words = self.expand(entry, &instruction, values, plan).ok_or_else(misfit)?;
        let stored = pointer.map(|_| words.split_off(words.len() / 2));
        self.take(&instruction, id, type_id, words).ok_or_else(misfit)?;

        if let Some((pointer, words)) = pointer.zip(stored) {
            let (id, type_id) = (
                self.writer.fresh(),
                module
                    .type_of(pointer)
                    .and_then(|pointer| module.pointee(pointer))
                    .ok_or_else(misfit)?,
            );
            self.output(Output { id, type_id, words }).ok_or_else(misfit)?;
            self.close_unguarded(plan, Default::default())?;
            self.writer.statement(Op::Store, &[pointer, id]);
        } else if alone {
            self.close_unguarded(plan, around.unwrap_or_default())?;
        }
        Ok(true)
    }

    /// Whether it is a conversion that may be left, since no flushing of f32 can change it.
    fn is_safe_as_it_is(&self, instruction: &Instruction, lax: bool) -> bool {
        let module = self.module;
        let &[_, type_id, id, operand] = instruction.words else { return false };
        let is_8_bit = |type_id| module.float_width(type_id) == Some(8);
        match instruction.op {
            Some(Op::ConvertFToS | Op::ConvertFToU) => lax && module.marks(id).rounding.is_none(),
            Some(Op::FConvert) => {
                module.shape_of(operand).is_some_and(|from| from.scalar == Scalar::StoredHalf)
                    || is_8_bit(type_id)
                    || module.type_of(operand).is_some_and(is_8_bit)
            }
            _ => false,
        }
    }

    fn expand(
        &mut self,
        entry: Entry,
        instruction: &Instruction,
        values: &[u32],
        plan: &Plan,
    ) -> Option<Vec<Term>> {
        /// No instruction has more, so a damaged one cannot make work by listing thousands.
        const MOST_OPERANDS: usize = 3;
        let module = self.module;
        let operands = values
            .iter()
            .take(MOST_OPERANDS + 1)
            .map(|&id| self.region.words(module, id))
            .collect::<Option<Vec<_>>>()?;
        let formula =
            &Formula { recorder: &self.region.graph, plan, treatment: Cell::new(Treatment::Exact) };
        let operand = |(shape, words): (_, Vec<Term>)| Operand {
            shape,
            words: words.into_iter().map(|term| Real { term, formula }).collect(),
        };
        let site = Site {
            op: instruction.op?,
            operands: operands.into_iter().map(operand).collect(),
            result: module.shape(instruction.result_type()?),
            rounding: module.marks(instruction.result()?).rounding,
            plan,
        };
        let words = entry.expand(&site)?.iter().map(|word| word.term).collect();
        self.ledger.note(module, instruction, &self.markers, formula.treatment.get());
        Some(words)
    }

    /// Makes an instruction's result one of the region's. `None` if the words do not fit its type.
    pub(super) fn take(
        &mut self,
        instruction: &Instruction,
        id: u32,
        type_id: u32,
        words: Vec<Term>,
    ) -> Option<()> {
        self.output(Output { id, type_id, words: words.clone() })?;
        for &used in instruction.operands() {
            if let Some(count) = self.uses.get_mut(used as usize) {
                *count -= 1;
            }
        }
        (self.replaced[id as usize], self.has_replaced) = (true, true);
        self.region.places.insert(id, Place::Gathered(words));
        Some(())
    }

    fn output(&mut self, output: Output) -> Option<()> {
        let size: usize = parts(self.module, output.type_id)?
            .iter()
            .map(|(_, shape)| shape.components() * shape.scalar.words())
            .sum();
        if self.region.outputs.is_empty() {
            self.region.markers = self.markers;
        }
        (size == output.words.len()).then(|| self.region.outputs.push(output))
    }
}
