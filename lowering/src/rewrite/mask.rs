//! Writing the masks that [`Masks`] asks for.
//!
//! A mask is a call, which costs about five words and which every driver inlines. There is one
//! function for each kind of [`Mask`] and each type.

use spirv::{FunctionControl, Op};
use subnormal::format::{INFINITY, MIN_NORMAL, SIGN};
use subnormal::machine::Word;

use super::Rewriter;
use super::emit::{Around, Emitter};
use super::values::{Leaf, parts};
use super::writer::{Held, Kind, Writer};
use crate::expand::{Entry, OPAQUE};
use crate::flush::{Mask, Masks};
use crate::graph::{self, Graph, Recorder, Value};
use crate::module::{Instruction, Module, Scalar, Shape, write};
use crate::plan::Plan;
use crate::templates::Method;
use crate::{Error, Treatment};

/// The place of an instruction's result id, which follows its opcode and its type.
const RESULT: usize = 2;

impl<'m> Rewriter<'_, 'm> {
    /// Copies an instruction of a function whose arithmetic stays native.
    pub(super) fn copy_masked(
        &mut self,
        instruction: Instruction<'m>,
        plan: &Plan,
        masks: &Masks,
    ) -> Result<(), Error> {
        let is_lowered = match Entry::of(self.module, &instruction) {
            Some((entry, _)) => self.is_lowered(&instruction, entry, plan)?,
            None => false,
        };
        if !(is_lowered && self.mask(instruction, masks)?) {
            self.copy(instruction);
        }
        Ok(())
    }

    /// Writes an instruction with its masks, if it needs and can have them. Says whether it did.
    fn mask(&mut self, instruction: Instruction<'m>, masks: &Masks) -> Result<bool, Error> {
        let (module, mut words) = (self.module, instruction.words.to_vec());
        let (follows, operands) = (masks.follows(&instruction), masks.precede(&instruction));
        let type_at = |place: usize| module.type_of(instruction.words[place]).unwrap_or_default();
        let is_f32 = |&(_, shape): &(u32, Shape)| shape.scalar == Scalar::Single;
        let can_mask =
            |place| parts(module, type_at(place)).is_some_and(|parts| parts.iter().all(is_f32));
        if !operands.iter().copied().chain(follows.map(|_| RESULT)).all(can_mask) {
            return self.refuse(&instruction, OPAQUE).map(|()| false);
        }
        self.note(&instruction, Treatment::SubnormalSafe);
        if follows.is_none() && operands.is_empty() {
            return Ok(false);
        }
        for place in operands {
            let function = self.writer.mask(type_at(place), Mask::Plain);
            words[place] =
                self.writer.value(Op::FunctionCall, type_at(place), &[function, words[place]]);
        }
        if follows.is_some() {
            words[RESULT] = self.rename(words[RESULT]);
        }
        self.keeps_fused |= instruction.is(Op::FmaKHR);
        self.writer.code.extend_from_slice(&words);
        if let Some(mask) = follows {
            // The functions whose masks take an operand have only one, which is their last word.
            let call =
                [self.writer.mask(type_at(RESULT), mask), words[RESULT], words[words.len() - 1]];
            let head = &instruction.words[1..=RESULT];
            write(&mut self.writer.code, Op::FunctionCall, &[head, &call[..=arity(mask)]]);
        }
        self.has_replaced = true;
        self.check_limits().map(|()| true)
    }
}

fn arity(mask: Mask) -> usize {
    if mask == Mask::Plain { 1 } else { 2 }
}

/// Writes the function of each mask that is called, and those for the parts of its type.
pub(super) fn write_functions(module: &Module, writer: &mut Writer, method: Method) {
    while let Some((type_id, mask, id)) = writer.unwritten_masks.pop() {
        let signature = writer.declare(Op::TypeFunction, &[type_id; 3][..=arity(mask)]);
        let control = FunctionControl::CONST | FunctionControl::INLINE;
        write(&mut writer.code, Op::Function, &[&[type_id, id, control.bits(), signature]]);
        let parameters: Vec<u32> =
            (0..arity(mask)).map(|_| writer.value(Op::FunctionParameter, type_id, &[])).collect();
        let label = writer.fresh();
        writer.statement(Op::Label, &[label]);
        let members = match module.definition(type_id).map(|found| (found.op, found.operands())) {
            Some((Some(Op::TypeStruct), members)) => members.iter().take(2).copied().collect(),
            Some((Some(Op::TypeVector | Op::TypeMatrix), &[member, count])) => {
                vec![member; count as usize]
            }
            _ => Vec::new(),
        };
        let result = if members.is_empty() {
            mask_scalar(writer, mask, &parameters, method)
        } else {
            let mask_member = |(index, member_type)| {
                let mut call = vec![writer.mask(member_type, mask)];
                for &whole in &parameters {
                    call.push(writer.value(Op::CompositeExtract, member_type, &[whole, index]));
                }
                writer.value(Op::FunctionCall, member_type, &call)
            };
            let masked: Vec<u32> = (0..).zip(members).map(mask_member).collect();
            writer.value(Op::CompositeConstruct, type_id, &masked)
        };
        writer.statement(Op::ReturnValue, &[result]);
        writer.statement(Op::FunctionEnd, &[]);
    }
}

fn mask_scalar(writer: &mut Writer, mask: Mask, parameters: &[u32], method: Method) -> u32 {
    let recorder = Recorder::new(Graph::new(method.dialect));
    let [result, operand] = [0, 1].map(|index| {
        let term = recorder.borrow_mut().apply(graph::Op::Input(index), &[]);
        Word(Value::new(&recorder, term))
    });
    let is_tiny = operand.magnitude().lt(MIN_NORMAL);
    let masked = match mask {
        Mask::Plain => result.flushed(),
        Mask::Odd => is_tiny.select(operand.sign_bit(), result.flushed()),
        Mask::Logarithm => is_tiny.select(SIGN | INFINITY, result.flushed()),
    };
    let leaves: Vec<_> =
        parameters.iter().map(|&id| Leaf::Held(Held { id, kind: Kind::Float })).collect();
    let graph = recorder.borrow();
    let mut emitter = Emitter::new(writer, graph.nodes(), &leaves, method, Around::default());
    emitter.emit([masked.0.term], false);
    emitter.get(masked.0.term, Kind::Float)
}
