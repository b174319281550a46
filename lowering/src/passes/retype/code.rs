//! Retyping the instructions of functions: those on memory and on composites, and the choice of the rest.

use spirv::{GlslStd450Op as Glsl, MemoryAccess, Op};

use super::forms::Parts;
use super::globals::COMPUTED;
use super::places::{Index, Place, Pointer, Root};
use super::{Halt, MISFIT, Outcome, Retyper};
use crate::binary::Instruction;
use crate::ir::{Fate, Set};

const ESCAPES: Halt = Halt::Refused(
    "it hands on a pointer to something that has no type of its own in the new form of its memory",
);

impl Retyper<'_, '_> {
    pub(super) fn instruction(&mut self, old: &Instruction) -> Outcome<()> {
        if old.is(Op::Phi) {
            self.merged.extend(old.operands());
        }
        let affected = self.affected_ids(old);
        if affected.is_empty() && !old.is(Op::Function) {
            self.out.copy(old.words);
            return Ok(());
        }
        let has_vanished = affected.iter().any(|id| self.vanished.contains_key(id));
        if self.module.is_debug_info(old) {
            if !has_vanished {
                self.out.copy(old.words);
            }
            return Ok(());
        }
        if affected.iter().any(|id| self.computed.contains(id)) {
            return Err(COMPUTED);
        }
        if self.on_memory(old)? {
            return Ok(());
        }
        if has_vanished {
            return Err(ESCAPES);
        }
        match self.on_values(old)? {
            Some(value) => self.name(old, value),
            None if self.passes_through(old) => self.pass_through(old),
            None => return Err(Halt::Refused("it needs the float type that its operands lose")),
        }
        Ok(())
    }

    /// Makes an instruction's result id stand for a value.
    fn name(&mut self, old: &Instruction, value: u32) {
        self.out.name(old.words[2], self.new_type(old.words[1]), value);
    }

    /// Whether an instruction hands its operands on without looking at what they are.
    fn passes_through(&self, old: &Instruction) -> bool {
        use Op::*;
        let takes_a_payload = old.name().is_some_and(|name| {
            ["Trace", "ExecuteCallable", "HitObject", "EmitMeshTasks"]
                .iter()
                .any(|family| name.starts_with(family))
        });
        takes_a_payload
            || matches!(
                old.op,
                Some(
                    Function
                        | FunctionParameter
                        | FunctionCall
                        | ReturnValue
                        | Variable
                        | Undef
                        | Phi
                        | Select
                        | CopyLogical
                        | Bitcast
                        | ConvertPtrToU
                        | ConvertUToPtr
                        | PtrEqual
                        | PtrNotEqual
                        | PtrDiff
                )
            )
    }

    /// Writes an instruction as it is, but for the types that it names.
    pub(super) fn pass_through(&mut self, old: &Instruction) {
        let mut words = old.words.to_vec();
        if let Some(type_id) = old.result_type() {
            words[1] = self.new_type(type_id);
        }
        if old.is(Op::Function) {
            words[4] = self.function_types.get(&words[4]).copied().unwrap_or(words[4]);
        } else if words[1] != old.words[1] {
            self.out.fates.push((words[2], Fate::Replaced));
        }
        self.out.copy(&words);
    }

    /// What a pointer of the input points to.
    fn follow(&self, id: u32) -> Outcome<(Pointer, Place)> {
        if let Some(known) = self.vanished.get(&id) {
            return Ok(known.clone());
        }
        let untyped = || Halt::Refused("it reaches doubles through an untyped pointer");
        let type_id = self.module.type_of(id).ok_or(MISFIT)?;
        let form = self.pointees.get(&type_id).ok_or_else(untyped)?;
        let class = self.module.definition(type_id).ok_or(MISFIT)?.words[2];
        let is_non_uniform = self.module.marks(id).non_uniform;
        Ok((Pointer { id, class, is_non_uniform }, Place::whole(form.clone())))
    }

    /// Rewrites an instruction that goes through a pointer, or says that it is none.
    fn on_memory(&mut self, old: &Instruction) -> Outcome<bool> {
        use Op::*;
        match (old.op, old.operands()) {
            (Some(AccessChain | InBoundsAccessChain), &[base, ref indices @ ..]) => {
                self.access_chain(old, self.follow(base)?, indices)?
            }
            (
                Some(op @ (PtrAccessChain | InBoundsPtrAccessChain)),
                &[base, element, ref indices @ ..],
            ) if !self.vanished.contains_key(&base) => {
                let (pointer, place) = self.follow(base)?;
                let type_id = self.module.type_of(base).ok_or(MISFIT)?;
                let id = self.out.value(op, type_id, &[base, element]);
                self.access_chain(old, (Pointer { id, ..pointer }, place), indices)?
            }
            (Some(CopyObject), &[base]) if self.vanished.contains_key(&base) => {
                self.access_chain(old, self.follow(base)?, &[])?
            }
            (Some(Load), &[pointer, ref operands @ ..]) => {
                let value = self.load(pointer, operands)?;
                self.name(old, value)
            }
            (Some(Store), &[pointer, value, ref operands @ ..]) => {
                self.store(pointer, value, operands)?
            }
            (Some(CopyMemory), &[target, source, ref operands @ ..]) => {
                let plain =
                    MemoryAccess::VOLATILE | MemoryAccess::ALIGNED | MemoryAccess::NONTEMPORAL;
                let length = |mask: u32| 1 + usize::from(mask & MemoryAccess::ALIGNED.bits() != 0);
                let (first, second) = match operands.first() {
                    Some(&mask) if mask & !plain.bits() != 0 => {
                        return Err(Halt::Refused("it copies doubles under a memory model"));
                    }
                    Some(&mask) => operands.split_at_checked(length(mask)).ok_or(MISFIT)?,
                    None => (operands, operands),
                };
                let value = self.load(source, if second.is_empty() { first } else { second })?;
                self.store(target, value, first)?
            }
            (Some(op @ ArrayLength), &[pointer, member]) => {
                let (base, place) = self.follow(pointer)?;
                let block = place.object().ok_or(MISFIT)?;
                let Parts::Struct(members) = &block.parts else { return Err(MISFIT) };
                let member = members.get(member as usize).ok_or(MISFIT)?.0;
                let pointer = self.point(&base, &place.path, block.id);
                self.out.write(op, &[&old.words[1..3], &[pointer, member]])
            }
            (Some(op @ (AtomicLoad | AtomicStore | AtomicExchange | AtomicCompareExchange)), _) => {
                self.atomic(old, op)?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn access_chain(
        &mut self,
        old: &Instruction,
        (mut base, mut place): (Pointer, Place),
        indices: &[u32],
    ) -> Outcome<()> {
        for &id in indices {
            place =
                place.step(self.module.literal(id).map_or(Index::Computed(id), Index::Known))?;
        }
        let (type_id, id) = (old.words[1], old.words[2]);
        let declared = self.pointees.get(&type_id).ok_or(MISFIT)?;
        if place.object().is_some_and(|form| form.id == declared.id) {
            let operands = self.chain(&base, &place.path);
            self.out.write(Op::AccessChain, &[&[type_id, id], &operands]);
        } else if self.merged.contains(&id) {
            return Err(ESCAPES);
        } else {
            base.is_non_uniform |= self.module.marks(id).non_uniform;
            self.vanished.insert(id, (base, place));
            self.out.fates.push((id, Fate::Removed));
        }
        Ok(())
    }

    fn load(&mut self, pointer: u32, operands: &[u32]) -> Outcome<u32> {
        let (base, place) = self.follow(pointer)?;
        self.read(&mut Root::Memory(base, operands.to_vec()), &place)
    }

    fn store(&mut self, pointer: u32, value: u32, operands: &[u32]) -> Outcome<()> {
        if self.vanished.contains_key(&value) {
            return Err(ESCAPES);
        }
        let (base, place) = self.follow(pointer)?;
        self.write(&mut Root::Memory(base, operands.to_vec()), &place, value)
    }

    /// An atomic on memory that holds bits: one of a loop's, or the module's own load, store or
    /// exchange of a float.
    fn atomic(&mut self, old: &Instruction, op: Op) -> Outcome<()> {
        let mut operands = old.operands().to_vec();
        let (base, place) = self.follow(operands[0])?;
        let form = place.object().filter(|form| form.holds_bits());
        let form = form.ok_or(Halt::Refused("no atomic works on a pair of 32-bit integers"))?;
        operands[0] = self.point(&base, &place.path, form.id);
        let is_float = |type_id| type_id == Some(form.old);
        if let Some(value) = operands.last_mut().filter(|_| op != Op::AtomicLoad)
            && is_float(self.module.type_of(*value))
        {
            *value = self.convert(*value, form)?;
        }
        if op == Op::AtomicStore {
            self.out.write(op, &[&operands]);
            return Ok(());
        }
        let mut value = self.out.value(op, form.id, &operands);
        if is_float(old.result_type()) {
            value = self.out.value(Op::Bitcast, self.new_type(form.old), &[value]);
        }
        self.name(old, value);
        Ok(())
    }

    /// The new code for an instruction that takes values apart or puts them together. `None` if it
    /// needs none, or is no such instruction.
    fn on_values(&mut self, old: &Instruction) -> Outcome<Option<u32>> {
        let Some(result_type) = old.result_type() else { return Ok(None) };
        let result = self.value_form(result_type);
        Ok(Some(match (old.op, old.operands()) {
            (Some(Op::CopyObject), &[value]) => value,
            (Some(Op::CompositeExtract), &[whole, ref indices @ ..]) => {
                let (mut root, place) = self.part_of(whole, indices)?;
                self.read(&mut root, &place)?
            }
            (Some(Op::CompositeInsert), &[part, whole, ref indices @ ..]) => {
                let (mut root, place) = self.part_of(whole, indices)?;
                self.write(&mut root, &place, part)?;
                let Root::Value { id, .. } = root else { return Err(MISFIT) };
                id
            }
            (Some(Op::CompositeConstruct), parts) if !self.is_vector(result_type) => {
                self.assemble(&result, parts)?
            }
            (Some(Op::CopyLogical), &[value]) => {
                let from = self.module.type_of(value).ok_or(MISFIT)?;
                self.copy_logical(value, from, result_type)?
            }
            (Some(Op::ExtInst), &[_, _, value]) if self.is_double_pack(old) => {
                let from = self.module.type_of(value).ok_or(MISFIT)?;
                self.bitcast(value, from, result_type)?
            }
            _ => return self.on_doubles(old),
        }))
    }

    fn is_double_pack(&self, old: &Instruction) -> bool {
        let packs = [Glsl::PackDouble2x32, Glsl::UnpackDouble2x32];
        packs.iter().any(|&pack| self.module.extended(old) == Some((Set::Glsl, pack as u32)))
    }

    pub(super) fn is_vector(&self, type_id: u32) -> bool {
        self.module.definition(type_id).is_some_and(|found| found.is(Op::TypeVector))
    }

    fn part_of(&self, id: u32, indices: &[u32]) -> Outcome<(Root, Place)> {
        let form = self.value_form(self.module.type_of(id).ok_or(MISFIT)?);
        let root = Root::Value { id, type_id: form.id };
        let mut indices = indices.iter().map(|&index| Index::Known(index));
        Ok((root, indices.try_fold(Place::whole(form), Place::step)?))
    }

    /// Copies a value to a type that differed only in decorations, and may now differ in form.
    fn copy_logical(&mut self, value: u32, from: u32, to: u32) -> Outcome<u32> {
        let (source, target) = (self.value_form(from), self.value_form(to));
        if source.id == target.id {
            return Ok(value);
        }
        if source.is_regular && target.is_regular {
            return Ok(self.out.value(Op::CopyLogical, target.id, &[value]));
        }
        let part_type = |parts: &Parts, index: usize| match parts {
            Parts::List { element, .. } => Ok(element.old),
            Parts::Struct(members) => members.get(index).map(|(_, form)| form.old).ok_or(MISFIT),
            _ => Err(MISFIT),
        };
        let mut parts = self.parts(value, from)?;
        for (index, part) in parts.iter_mut().enumerate() {
            let (from, to) = (part_type(&source.parts, index)?, part_type(&target.parts, index)?);
            *part = self.copy_logical(*part, from, to)?;
        }
        self.assemble(&target, &parts)
    }
}
