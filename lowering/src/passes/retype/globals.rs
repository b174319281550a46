//! Retyping what stands outside functions: types, constants and variables.

use spirv::{Capability, Decoration, ExecutionModel, Op, StorageClass};

use super::forms::{Form, Parts, Style};
use super::places::{Place, Pointer};
use super::{Halt, Home, MISFIT, Outcome, Retyper};
use crate::binary::Instruction;
use crate::ir::Fate;
use crate::split_constant_ids;

pub(super) const COMPUTED: Halt = Halt::Refused(
    "it needs a constant that is computed from a double, and no constant can run code",
);

impl Retyper<'_, '_> {
    pub(super) fn global(&mut self, old: &Instruction) -> Outcome<()> {
        use Op::*;
        let affected = match (old.op, old.operands()) {
            // The words after these operations' composites are literals.
            (Some(SpecConstantOp), &[op, whole, ..]) if op == CompositeExtract as u32 => {
                vec![whole]
            }
            (Some(SpecConstantOp), &[op, first, second, ..])
                if op == CompositeInsert as u32 || op == VectorShuffle as u32 =>
            {
                vec![first, second]
            }
            (Some(SpecConstantOp), [_, operands @ ..]) => [&old.words[1..2], operands].concat(),
            _ => self.affected_ids(old),
        };
        let is_affected = affected.iter().any(|&id| self.is_affected(id));
        let uses_computed = affected.iter().any(|id| self.computed.contains(id));
        match (old.op, old.operands()) {
            _ if self.module.is_debug_info(old) => self.out.copy(old.words),
            (Some(SpecConstantOp), _) if is_affected => self.drop_computed(old),
            (Some(SpecConstantComposite), _) if uses_computed => self.drop_computed(old),
            _ if uses_computed => return Err(COMPUTED),
            (
                Some(
                    TypeBool | TypeInt | TypeFloat | TypeVector | TypeMatrix | TypeArray
                    | TypeRuntimeArray | TypeStruct,
                ),
                _,
            ) => self.define_type(old)?,
            (Some(TypePointer), &[class, pointee]) => self.pointer_type(old, class, pointee)?,
            (Some(TypeFunction), _) => self.function_type(old),
            (Some(Variable), _) => self.variable(old)?,
            (Some(ConstantNull | Undef), _) => {
                self.out.nulls.insert(old.words[2]);
                self.pass_through(old)
            }
            (Some(op @ (ConstantComposite | SpecConstantComposite)), members) if is_affected => {
                self.out.constructor = op;
                let form = self.value_form(old.words[1]);
                let value = self.assemble(&form, members)?;
                self.out.name(old.words[2], form.id, value);
            }
            (Some(ConstantComposite | SpecConstantComposite), members) => {
                self.out.note_members(old.words[2], members.to_vec());
                self.out.copy(old.words)
            }
            (Some(Constant), &[low, high]) if is_affected => {
                let words = [low, high].map(|word| self.out.word(word));
                self.define_double(old, ConstantComposite, words)
            }
            (Some(SpecConstant), &[low, high]) if is_affected => {
                let words = self.specialized_words(old.words[2], [low, high])?;
                self.define_double(old, SpecConstantComposite, words)
            }
            _ if is_affected => return Err(Halt::Refused("it has no like for pairs of integers")),
            _ => self.out.copy(old.words),
        }
        Ok(())
    }

    /// Leaves a null constant in the place of one that only debug information may still name.
    fn drop_computed(&mut self, old: &Instruction) {
        self.computed.insert(old.words[2]);
        self.out.write(Op::ConstantNull, &[&[self.new_type(old.words[1]), old.words[2]]]);
    }

    fn define_double(&mut self, old: &Instruction, op: Op, words: [u32; 2]) {
        let id = old.words[2];
        self.out.write(op, &[&[self.new_type(old.words[1]), id], &words]);
        self.out.note_members(id, words.to_vec());
        self.out.fates.push((id, Fate::Replaced));
    }

    /// The two words of a specialization constant that was a double.
    ///
    /// Vulkan demands that a constant have the size of the host's data for it. So the only way to
    /// leave the host as it is, is a 64-bit integer with the same id.
    fn specialized_words(&mut self, id: u32, default: [u32; 2]) -> Outcome<[u32; 2]> {
        let word = self.out.unsigned(32);
        let Some(spec_id) = self.layout.get(id, None, Decoration::SpecId) else {
            return Ok(default.map(|word| self.out.word(word)));
        };
        if self.goal.splits_constants {
            let is_free = |ids: &[u32; 2]| !ids.iter().any(|id| self.layout.spec_ids.contains(id));
            let ids = split_constant_ids(spec_id)
                .filter(is_free)
                .ok_or(Halt::Refused("the ids for its two words are taken, or out of range"))?;
            return Ok([0, 1].map(|index| {
                let constant = self.out.value(Op::SpecConstant, word, &[default[index]]);
                self.out.decorate(constant, &[Decoration::SpecId as u32, ids[index]]);
                constant
            }));
        }
        self.out.needed.push(Capability::Int64);
        let (long, shift) = (self.out.unsigned(64), self.out.word(32));
        let whole = self.out.value(Op::SpecConstant, long, &default);
        self.out.decorate(whole, &[Decoration::SpecId as u32, spec_id]);
        let shifted = [Op::ShiftRightLogical as u32, whole, shift];
        let high = self.out.value(Op::SpecConstantOp, long, &shifted);
        // Narrowing is the same for either sign, and only this opcode is allowed before SPIR-V 1.4.
        let narrow = |long| self.out.value(Op::SpecConstantOp, word, &[Op::SConvert as u32, long]);
        Ok([whole, high].map(narrow))
    }

    /// A pointer type keeps its id, which a forward declaration and a stride may name.
    fn pointer_type(&mut self, old: &Instruction, class: u32, pointee: u32) -> Outcome<()> {
        let form = match style_of(class) {
            Some(style) => self.stored_form(pointee, style)?,
            None => self.value_form(pointee),
        };
        self.out.write(Op::TypePointer, &[&[old.words[1], class, form.id]]);
        self.pointees.insert(old.words[1], form);
        Ok(())
    }

    /// Two function types may have become the same, and SPIR-V allows only one.
    fn function_type(&mut self, old: &Instruction) {
        let id = old.words[1];
        let types: Vec<u32> = old.operands().iter().map(|&old| self.new_type(old)).collect();
        let new = self.out.declare_as(Some(id), Op::TypeFunction, &types, &[]);
        if new != id {
            self.function_types.insert(id, new);
            self.out.fates.push((id, Fate::Removed));
        }
    }

    fn variable(&mut self, old: &Instruction) -> Outcome<()> {
        let &[_, mut pointer_type, id, class, ref initializer @ ..] = old.words else {
            return Err(MISFIT);
        };
        let mut form = self.pointees.get(&pointer_type).ok_or(MISFIT)?.clone();
        if form.is_changed && class == StorageClass::Input as u32 && self.is_of_a_vertex_shader(id)
        {
            return Err(Halt::Refused(
                "a vertex attribute's type must match its format, which the host chooses",
            ));
        }
        if self.shares_a_half(id, class, &form) {
            return Err(Halt::Refused(
                "another varying has the rest of its `dvec3`'s second location",
            ));
        }
        if self.goal.atomic_homes.contains(&Home::Variable(id)) {
            form = self.stored_form(form.old, Style { holds_bits: true, ..Style::default() })?;
            pointer_type = self.out.declare(Op::TypePointer, &[class, form.id]);
            let pointer = Pointer { id, class, is_non_uniform: false };
            self.vanished.insert(id, (pointer, Place::whole(form.clone())));
        }
        let initializer = initializer.iter().map(|&value| self.convert(value, &form));
        let initializer: Vec<u32> = initializer.collect::<Outcome<_>>()?;
        self.out.write(Op::Variable, &[&[pointer_type, id, class], &initializer]);
        Ok(())
    }

    /// Whether a varying is a `dvec3`, or an array of them, and another is packed into its two free
    /// components. The struct of its halves takes both of its locations whole.
    fn shares_a_half(&self, variable: u32, class: u32, mut form: &Form) -> bool {
        let mut count = 1u32;
        while let Parts::List { element, length } = &form.parts {
            (form, count) = (element, count.saturating_mul(length.unwrap_or(1)));
        }
        let (Parts::Halves { length: 3, .. }, Some(first)) =
            (&form.parts, self.layout.get(variable, None, Decoration::Location))
        else {
            return false;
        };
        let own = (class, first)..(class, first.saturating_add(count.saturating_mul(2)));
        self.layout.packed.range(own).next().is_some()
    }

    fn is_of_a_vertex_shader(&self, variable: u32) -> bool {
        self.module.preamble.entry_points.iter().any(|entry| {
            entry.words[1] == ExecutionModel::Vertex as u32 && entry.interface().contains(&variable)
        })
    }
}

/// What a storage class demands of the things that pointers into it point to, if anything.
fn style_of(class: u32) -> Option<Style> {
    use StorageClass::*;
    match StorageClass::from_u32(class)? {
        Input | Output => Some(Style { has_halves: true, ..Style::default() }),
        Uniform | StorageBuffer | PhysicalStorageBuffer | PushConstant | ShaderRecordBufferKHR => {
            Some(Style { is_laid_out: true, ..Style::default() })
        }
        _ => None,
    }
}
