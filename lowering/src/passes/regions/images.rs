//! Keeping images in the block that uses them.
//!
//! SPIR-V demands that an `OpSampledImage`, and a load of an image or a sampler, be in the same
//! block as every use of its result. A guard splits a block into pieces, so a later piece repeats
//! those instructions for itself.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

use crate::binary::Instruction;
use crate::builder::Builder;
use crate::ir::Module;

/// An instruction that gives an image, a sampler or a sampled image.
struct Handle<'m> {
    definition: Instruction<'m>,
    /// The piece in which it was last written, and the id that it has there.
    piece: u32,
    id: u32,
    /// The length of the longest chain of handles that ends in it.
    depth: usize,
}

/// The handles of one block of the input, by their ids there.
#[derive(Default)]
pub(super) struct Images<'m> {
    handles: FxHashMap<u32, Handle<'m>>,
    deepest: usize,
}

impl<'m> Images<'m> {
    /// Whether a further piece could repeat any handle in a few instructions. Real shaders chain
    /// about four: a load, a copy, `OpImage` and `OpSampledImage`.
    pub fn are_repeatable(&self) -> bool {
        const LONGEST_CHAIN: usize = 8;
        self.deepest <= LONGEST_CHAIN
    }

    /// Writes an instruction of the input in `piece`, after the handles that it needs there.
    pub fn write(
        &mut self,
        module: &Module,
        builder: &mut Builder,
        instruction: Instruction<'m>,
        piece: u32,
    ) {
        let depth = self.write_as(module, builder, &instruction, piece, None) + 1;
        if is_handle(module, &instruction) {
            let id = instruction.words[2];
            self.handles.insert(id, Handle { definition: instruction, piece, id, depth });
            self.deepest = self.deepest.max(depth);
        }
    }

    /// Gives the depth of the deepest handle among the operands.
    fn write_as(
        &mut self,
        module: &Module,
        builder: &mut Builder,
        instruction: &Instruction,
        piece: u32,
        new_id: Option<u32>,
    ) -> usize {
        let (mut renamed, mut depth) = (Vec::from_iter(new_id.map(|id| (2, id))), 0);
        let start = instruction.words.len() - instruction.operands().len();
        if instruction.operands().iter().any(|word| self.handles.contains_key(word)) {
            let places = module.id_places(instruction).unwrap_or_default();
            for place in places.into_iter().filter(|&place| place >= start) {
                // A handle is taken out while it is repeated, so that a damaged one cannot recur.
                let old_id = instruction.words[place];
                let Some(mut handle) = self.handles.remove(&old_id) else { continue };
                if handle.piece != piece {
                    (handle.piece, handle.id) = (piece, builder.fresh());
                    self.write_as(module, builder, &handle.definition, piece, Some(handle.id));
                    if module.marks(old_id).non_uniform {
                        builder.decorate(handle.id, &[Decoration::NonUniform as u32]);
                    }
                }
                renamed.push((place, handle.id));
                depth = depth.max(handle.depth);
                self.handles.insert(old_id, handle);
            }
        }
        let at = builder.code.len();
        builder.code.extend_from_slice(instruction.words);
        renamed.into_iter().for_each(|(place, id)| builder.code[at + place] = id);
        depth
    }
}

fn is_handle(module: &Module, instruction: &Instruction) -> bool {
    matches!(instruction.op, Some(Op::Load | Op::SampledImage | Op::Image | Op::CopyObject))
        && module.definition(instruction.words[1]).is_some_and(|kind| {
            matches!(kind.op, Some(Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage))
        })
}
