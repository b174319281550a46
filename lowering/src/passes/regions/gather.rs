//! Taking a float instruction into the region.

use std::cell::Cell;

use spirv::{GlslStd450Op, Op};
use subnormal::format::Format;
use subnormal::routines::Integer;
use subnormal_codegen::graph::Term;

use super::Rewriter;
use super::region::{Output, Place};
use crate::binary::{Instruction, write};
use crate::builder::{Held, Kind, Leaf};
use crate::expand::{Entry, Formula, OPAQUE, Operand, Real, Site, UNKNOWN_FUNCTION};
use crate::ir::{Scalar, Set, Shape};
use crate::passes::functions::Pending;
use crate::plan::Plan;
use crate::{Error, Treatment};

impl<'m> Rewriter<'_, 'm> {
    /// Says whether the instruction was taken. If not, it is still to be written.
    pub(super) fn gather(
        &mut self,
        instruction: Instruction<'m>,
        plan: &Plan,
    ) -> Result<bool, Error> {
        let module = self.module;
        let Some((entry, operands)) = Entry::of(module, &instruction) else { return Ok(false) };
        // Other passes see to what is left alone or masked.
        let own = plan.for_instruction(module, &instruction).filter(|own| own.masks.is_none());
        let Some(own) = &own else { return Ok(false) };
        if let Some(call) = Pending::of(module, &instruction, own) {
            self.ledger.note(self.locate(instruction), Treatment::Exact);
            self.calls.extend(instruction.result().map(|id| (id, call)));
            return Ok(false);
        }
        if !self.ledger.admit(self.locate(instruction), entry, own)? {
            return Ok(false);
        }
        let misfit =
            || module.invalid(&instruction, "has operands that do not fit it or its result");
        let (type_id, id) =
            instruction.result_type().zip(instruction.result()).ok_or_else(misfit)?;
        let (values, pointer, around) = match (entry, operands) {
            (Entry::Across(place, _), _) => {
                (&operands[place..=place], None, Some([&operands[..place], &operands[place + 1..]]))
            }
            (Entry::Split(_), &[_, pointer]) => (&operands[..1], Some(pointer), None),
            _ => (operands, None, None),
        };
        if let Some(missing) = values.iter().find(|&&id| module.type_of(id).is_none()) {
            return Err(
                module.invalid(&instruction, format_args!("uses %{missing}, which is not a value"))
            );
        }
        let Some(result_parts) = module
            .parts(type_id)
            .filter(|_| values.iter().all(|&id| module.shape_of(id).is_some()))
        else {
            return self.ledger.refuse(self.locate(instruction), OPAQUE).map(|()| false);
        };

        // An instruction that talks to other invocations or to memory is a region of its own.
        let alone = around.is_some() || pointer.is_some() || result_parts.len() > 1;
        let own = &if around.is_some() { own.across_invocations() } else { *own };
        let only_converts = instruction.is(Op::FConvert);
        let mends_native = own.pack_rounding.is_none()
            && module.extended(&instruction)
                == Some((Set::Glsl, GlslStd450Op::PackHalf2x16 as u32));
        if !alone && !mends_native && self.defer(instruction, values) {
            return Ok(true);
        }
        let is_blocked = self.region.is_full()
            || !self.region.suits(own.arithmetic(), only_converts)
            || values.iter().any(|&id| self.region.waits(id));
        if alone || mends_native || is_blocked {
            self.close(plan)?;
        }
        self.region.adopt(own.arithmetic(), only_converts);
        let native = mends_native.then(|| {
            let is_signed = |shape: Shape| shape.scalar == Scalar::Int(Integer::I32);
            let kind =
                if module.shape(type_id).is_some_and(is_signed) { Kind::Int } else { Kind::Uint };
            let id = self.builder.rename(id);
            write(&mut self.builder.code, Op::ExtInst, &[&[type_id, id], instruction.operands()]);
            self.region.input(Leaf::Held(Held { id, kind }))
        });
        let (mut words, treatment) =
            self.expand(entry, &instruction, values, native, own).ok_or_else(misfit)?;
        // Only now is it known that a step of the formula has no routine in this format.
        let has_no_routine = treatment == Treatment::Native;
        if has_no_routine && own.removes_doubles && own.method.format == Format::DOUBLE {
            return self.ledger.refuse(self.locate(instruction), UNKNOWN_FUNCTION).map(|()| false);
        }
        self.ledger.note(self.locate(instruction), treatment);
        if has_no_routine {
            return Ok(false);
        }
        let stored = pointer.map(|_| words.split_off(words.len() / 2));
        self.take(&instruction, id, type_id, words).ok_or_else(misfit)?;

        if let Some((pointer, words)) = pointer.zip(stored) {
            let (id, type_id) = (
                self.builder.fresh(),
                module
                    .type_of(pointer)
                    .and_then(|pointer| module.pointee(pointer))
                    .ok_or_else(misfit)?,
            );
            self.output(Output { id, type_id, words }).ok_or_else(misfit)?;
            self.close_unguarded(plan, Default::default())?;
            self.builder.statement(Op::Store, &[pointer, id]);
        } else if alone {
            self.close_unguarded(plan, around.unwrap_or_default())?;
        }
        Ok(true)
    }

    fn expand(
        &mut self,
        entry: Entry,
        instruction: &Instruction<'m>,
        values: &[u32],
        native: Option<Term>,
        plan: &Plan,
    ) -> Option<(Vec<Term>, Treatment)> {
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
            native: native.map(|term| Real { term, formula }),
            plan,
        };
        let words = entry.expand(&site)?.iter().map(|word| word.term).collect();
        Some((words, formula.treatment.get()))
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
        self.builder.replace(id);
        self.has_replaced = true;
        self.region.places.insert(id, Place::Gathered(words));
        Some(())
    }

    fn output(&mut self, output: Output) -> Option<()> {
        let size: usize = self
            .module
            .parts(output.type_id)?
            .iter()
            .map(|(_, shape)| shape.components() * shape.scalar.words())
            .sum();
        if self.region.outputs.is_empty() {
            self.region.markers = self.markers;
        }
        (size == output.words.len()).then(|| self.region.outputs.push(output))
    }
}
