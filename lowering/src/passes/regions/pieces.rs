//! The block that is being written: splitting it for guards, and keeping it valid when split.

use spirv::Op;

use super::images::Images;
use crate::binary::Instruction;
use crate::builder::Builder;
use crate::ir::{Block, Markers, Module};

/// One block of the input, which guards may split into several pieces.
#[derive(Default)]
pub(crate) struct Pieces<'m> {
    /// The markers in force at the end of the output.
    pub markers: Markers<'m>,
    /// Whether its place in the control flow allows a guard, and one is wanted.
    takes_guards: bool,
    label: u32,
    /// The label of the piece that is being written.
    pub piece: u32,
    /// A loop header's `OpLoopMerge`, which must stay in the first piece.
    loop_merge: Option<Instruction<'m>>,
    /// The new continue target of a loop that was a single block.
    latch: Option<u32>,
    /// A `DebugFunctionDefinition`, which must stay in the first piece, and whether it is written.
    definition: Option<(Instruction<'m>, bool)>,
    images: Images<'m>,
}

impl<'m> Pieces<'m> {
    /// Starts to write a block.
    pub fn begin(
        module: &Module,
        builder: &mut Builder,
        block: &Block<'m>,
        wants_guards: bool,
    ) -> Self {
        let label = block.label;
        builder.begin_block(label);
        let loop_merge = block.merge().filter(|merge| merge.is(Op::LoopMerge));
        let takes_guards = wants_guards
            && loop_merge.is_none_or(|merge| {
                block.terminator().is_some_and(|branch| can_leave_header(label, &merge, &branch))
            });
        let mut body = block.body.instructions().take_while(|_| takes_guards);
        let definition =
            body.find(|next| module.is_debug_definition(next)).map(|found| (found, false));
        Self { label, piece: label, takes_guards, loop_merge, definition, ..Self::default() }
    }

    /// Ends the last piece with the block's exit. If the block was split, gives its label and that
    /// piece's, which its successors' phis must name in its place.
    pub fn finish(&mut self, builder: &mut Builder, block: &Block) -> Option<(u32, u32)> {
        if let Some(latch) = self.latch {
            self.fall_into(builder, latch);
        }
        let moved =
            self.loop_merge.filter(|_| self.is_split()).map_or(0, |merge| merge.words.len());
        builder.begin_exit();
        builder.code.extend_from_slice(&block.exit.0[moved..]);
        self.is_split().then_some((self.label, self.piece))
    }

    /// Whether a guard can go in it now.
    pub fn can_split(&self) -> bool {
        self.takes_guards && self.images.are_repeatable()
    }

    fn is_split(&self) -> bool {
        self.piece != self.label
    }

    /// Starts a new piece.
    pub fn begin_piece(&mut self, builder: &mut Builder, label: u32) {
        builder.begin_block(label);
        (self.piece, self.markers) = (label, Markers::default());
    }

    fn fall_into(&mut self, builder: &mut Builder, label: u32) {
        builder.exit(Op::Branch, &[label]);
        self.begin_piece(builder, label);
    }

    fn write_definition(&mut self, builder: &mut Builder) {
        if let Some((definition, written @ false)) = &mut self.definition {
            builder.code.extend_from_slice(definition.words);
            *written = true;
        }
    }

    /// Makes the current piece one that can head a selection.
    pub fn prepare_split(&mut self, builder: &mut Builder) {
        self.write_definition(builder);
        let Some(merge) = self.loop_merge.filter(|_| !self.is_split()) else { return };
        self.latch = (merge.words[2] == self.label).then(|| builder.fresh());
        builder.exit(
            Op::LoopMerge,
            &[&[merge.words[1], self.latch.unwrap_or(merge.words[2])], &merge.words[3..]].concat(),
        );
        let body = builder.fresh();
        self.fall_into(builder, body);
    }

    /// Repeats the markers that differ from those in force.
    pub fn sync(&mut self, builder: &mut Builder, wanted: Markers<'m>) {
        let Markers { line, scope, debug_line } = &mut self.markers;
        for (current, wanted) in
            [(scope, wanted.scope), (debug_line, wanted.debug_line), (line, wanted.line)]
        {
            if let Some(marker) =
                wanted.filter(|marker| !current.is_some_and(|current| current.is_same(marker)))
            {
                *current = wanted;
                write_again(builder, &marker);
            }
        }
    }

    /// Writes an instruction of the input.
    pub fn copy(&mut self, module: &Module, builder: &mut Builder, instruction: Instruction<'m>) {
        if self.definition.is_some_and(|(definition, _)| definition.is_same(&instruction)) {
            self.write_definition(builder)
        } else if self.takes_guards {
            self.images.write(module, builder, instruction, self.piece)
        } else {
            builder.code.extend_from_slice(instruction.words)
        }
    }
}

/// Writes an instruction that may have been written before, under a new result id if it has one.
fn write_again(builder: &mut Builder, instruction: &Instruction) {
    let start = builder.code.len();
    builder.code.extend_from_slice(instruction.words);
    if instruction.result_type().is_some() {
        builder.code[start + 2] = builder.fresh();
    }
}

/// Whether a loop header's branch is still valid at the end of a block that is not the header:
/// it must not need a merge of its own.
fn can_leave_header(header: u32, merge: &Instruction, branch: &Instruction) -> bool {
    let (exit, latch) = (merge.words[1], merge.words[2]);
    match (branch.op, branch.operands()) {
        (Some(Op::Branch), &[target]) => latch != header || target == header,
        (Some(Op::BranchConditional), &[_, yes, no, ..]) if latch == header => {
            [yes, no] == [header, exit] || [yes, no] == [exit, header]
        }
        (Some(Op::BranchConditional), &[_, yes, no, ..]) => {
            [yes, no].iter().any(|&target| target == exit || target == latch)
        }
        _ => false,
    }
}
