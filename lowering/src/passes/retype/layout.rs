//! What the module's decorations and variables say of the layout of its types.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Op, StorageClass};

use super::Retyper;
use super::forms::{HALF_BYTES, Parts};
use crate::binary::{Instruction, write};
use crate::ir::Module;

/// The decorations that place things in memory.
const LAYOUT: [Decoration; 6] = {
    use Decoration::*;
    [Offset, ArrayStride, MatrixStride, RowMajor, BufferBlock, SpecId]
};

#[derive(Default)]
pub(super) struct Layout {
    /// The operand of each decoration of an id or of one of its members, or 0 if it has none.
    decorations: FxHashMap<(u32, Option<u32>, Decoration), u32>,
    /// The types within uniform blocks.
    pub uniform: FxHashSet<u32>,
    /// The types within the inputs and outputs of stages.
    pub varying: FxHashSet<u32>,
    /// The storage class and the location of each varying that starts in the middle of one.
    pub packed: BTreeSet<(u32, u32)>,
    /// The ids by which the host sets specialization constants.
    pub spec_ids: FxHashSet<u32>,
}

impl Layout {
    pub fn read(module: &Module) -> Self {
        let mut layout = Self::default();
        for instruction in module.annotations[0].instructions() {
            let (id, member, decoration, rest) = match (instruction.op, instruction.operands()) {
                (Some(Op::Decorate), [id, decoration, rest @ ..]) => (id, None, decoration, rest),
                (Some(Op::MemberDecorate), [id, member, decoration, rest @ ..]) => {
                    (id, Some(*member), decoration, rest)
                }
                _ => continue,
            };
            if let Some(decoration) = Decoration::from_u32(*decoration) {
                let operand = rest.first().copied().unwrap_or_default();
                layout.decorations.insert((*id, member, decoration), operand);
                layout.spec_ids.extend((decoration == Decoration::SpecId).then_some(operand));
            }
        }
        layout.find_uses(module);
        layout
    }

    /// A type comes before all that use it, so one walk backward takes each use to every part.
    fn find_uses(&mut self, module: &Module) {
        let globals: Vec<Instruction> = module.global_instructions().collect();
        for instruction in globals.iter().rev() {
            let parts = match (instruction.op, instruction.operands()) {
                (Some(Op::Variable), &[class, ..]) => {
                    let decoration = |kind| self.get(instruction.words[2], None, kind);
                    let is_packed =
                        decoration(Decoration::Component).is_some_and(|first| first > 0);
                    let location = decoration(Decoration::Location).filter(|_| is_packed);
                    self.packed.extend(location.map(|location| (class, location)));
                    let pointee = module.pointee(instruction.words[1]);
                    match StorageClass::from_u32(class) {
                        Some(StorageClass::Uniform) => self.uniform.extend(pointee),
                        Some(StorageClass::Input | StorageClass::Output) => {
                            self.varying.extend(pointee)
                        }
                        _ => {}
                    }
                    continue;
                }
                (Some(Op::TypeStruct), members) => members,
                (Some(Op::TypeArray | Op::TypeRuntimeArray), operands) => &operands[..1],
                _ => continue,
            };
            let id = instruction.words[1];
            // Before SPIR-V 1.3, this is how a storage buffer was written.
            if self.get(id, None, Decoration::BufferBlock).is_some() {
                self.uniform.remove(&id);
            }
            for types in [&mut self.uniform, &mut self.varying] {
                if types.contains(&id) {
                    types.extend(parts);
                }
            }
        }
    }

    pub fn get(&self, id: u32, member: Option<u32>, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(id, member, decoration)).copied()
    }

    /// An instruction that hands out layout through a decoration group. No compiler of today does.
    pub fn unreadable<'m>(&self, module: &Module<'m>) -> Option<Instruction<'m>> {
        module.annotations[0].instructions().find(|next| {
            next.is(Op::GroupMemberDecorate)
                || (next.is(Op::GroupDecorate)
                    && LAYOUT.iter().any(|&kind| self.get(next.words[1], None, kind).is_some()))
        })
    }
}

impl Retyper<'_, '_> {
    /// The input's annotations, with those of struct members following their members.
    pub(super) fn annotations(&self) -> Vec<u32> {
        use Decoration::{ColMajor, MatrixStride, Offset, RowMajor};
        let mut out = Vec::new();
        for instruction in self.module.annotations[0].instructions() {
            let found = match (instruction.op, instruction.operands()) {
                (
                    Some(op @ (Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString)),
                    &[id, member, ref rest @ ..],
                ) => match self.value_forms.get(&id).map(|form| &form.parts) {
                    Some(Parts::Struct(members)) => {
                        members.get(member as usize).map(|member| (op, id, member, rest))
                    }
                    _ => None,
                },
                _ => None,
            };
            let Some((op, id, (index, form), rest)) = found else {
                out.extend_from_slice(instruction.words);
                continue;
            };
            let decoration = Decoration::from_u32(rest[0]).filter(|_| op == Op::MemberDecorate);
            if form.is_changed && matches!(decoration, Some(MatrixStride | RowMajor | ColMajor)) {
                continue;
            }
            write(&mut out, op, &[&[id, *index], rest]);
            if form.is_spread() && op != Op::MemberName {
                let mut rest = rest.to_vec();
                if let (Some(Offset), [_, offset]) = (decoration, &mut rest[..]) {
                    *offset = offset.wrapping_add(HALF_BYTES);
                }
                write(&mut out, op, &[&[id, index + 1], &rest]);
            }
        }
        out
    }
}
