//! Writing the masks that [`Masks`] asks for.
//!
//! A mask is a call, which costs five words and which every driver inlines. Its function takes a
//! value of one type, and gives it back with each subnormal replaced by a zero of the same sign.

use spirv::{FunctionControl, Op};
use subnormal::machine::Word;

use super::Rewriter;
use super::emit::{Around, Emitter};
use super::values::{Leaf, parts};
use super::writer::{Held, Kind, Writer};
use crate::expand::{Entry, OPAQUE};
use crate::flush::Masks;
use crate::graph::{self, Graph, Recorder, Value};
use crate::module::{Instruction, Module, Scalar, Shape, write};
use crate::plan::Plan;
use crate::templates::Method;
use crate::{Error, Treatment};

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

    /// Writes an instruction with its mask, if it needs and can have one. Says whether it did.
    fn mask(&mut self, instruction: Instruction<'m>, masks: &Masks) -> Result<bool, Error> {
        let (module, words) = (self.module, instruction.words);
        let (follows, precedes) = (masks.follows(&instruction), masks.precedes(&instruction));
        if !follows && !precedes {
            self.note(&instruction, Treatment::SubnormalSafe);
            return Ok(false);
        }
        let type_id = if follows { words[1] } else { module.type_of(words[3]).unwrap_or_default() };
        let is_f32 = |&(_, shape): &(u32, Shape)| shape.scalar == Scalar::Single;
        if !parts(module, type_id).is_some_and(|parts| parts.iter().all(is_f32)) {
            return self.refuse(&instruction, OPAQUE).map(|()| false);
        }
        self.note(&instruction, Treatment::SubnormalSafe);
        let function = self.writer.mask(type_id);
        if follows {
            let native = self.copy_as_new(instruction);
            write(&mut self.writer.code, Op::FunctionCall, &[&words[1..3], &[function, native]]);
        } else {
            let masked = self.writer.value(Op::FunctionCall, type_id, &[function, words[3]]);
            write(&mut self.writer.code, Op::FConvert, &[&words[1..3], &[masked]]);
        }
        self.has_replaced = true;
        self.check_limits().map(|()| true)
    }
}

/// Writes the function of each type that has been masked, and of the types that those consist of.
pub(super) fn write_functions(module: &Module, writer: &mut Writer, method: Method) {
    while let Some((type_id, id)) = writer.unwritten_masks.pop() {
        let signature = writer.declare(Op::TypeFunction, &[type_id, type_id]);
        let control = FunctionControl::CONST | FunctionControl::INLINE;
        write(&mut writer.code, Op::Function, &[&[type_id, id, control.bits(), signature]]);
        let (parameter, label) =
            (writer.value(Op::FunctionParameter, type_id, &[]), writer.fresh());
        writer.statement(Op::Label, &[label]);
        let members = match module.definition(type_id).map(|found| (found.op, found.operands())) {
            Some((Some(Op::TypeStruct), members)) => members.iter().take(2).copied().collect(),
            Some((Some(Op::TypeVector | Op::TypeMatrix), &[member, count])) => {
                vec![member; count as usize]
            }
            _ => Vec::new(),
        };
        let result = if members.is_empty() {
            mask_scalar(writer, parameter, method)
        } else {
            let mask_member = |(index, member_type)| {
                let member = writer.value(Op::CompositeExtract, member_type, &[parameter, index]);
                let function = writer.mask(member_type);
                writer.value(Op::FunctionCall, member_type, &[function, member])
            };
            let masked: Vec<u32> = (0..).zip(members).map(mask_member).collect();
            writer.value(Op::CompositeConstruct, type_id, &masked)
        };
        writer.statement(Op::ReturnValue, &[result]);
        writer.statement(Op::FunctionEnd, &[]);
    }
}

fn mask_scalar(writer: &mut Writer, id: u32, method: Method) -> u32 {
    let recorder = Recorder::new(Graph::new(method.dialect));
    let input = recorder.borrow_mut().apply(graph::Op::Input(0), &[]);
    let flushed = Word(Value::new(&recorder, input)).flushed().0.term;
    let (graph, leaves) = (recorder.borrow(), [Leaf::Held(Held { id, kind: Kind::Float })]);
    let mut emitter = Emitter::new(writer, graph.nodes(), &leaves, method, Around::default());
    emitter.emit([flushed], false);
    emitter.get(flushed, Kind::Float)
}
