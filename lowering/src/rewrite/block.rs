//! The block that is being written: splitting it for guards, and keeping it valid when split.

use rustc_hash::FxHashMap;
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op};

use super::images::Images;
use super::writer::Writer;
use crate::module::{Instruction, Module, Set, instructions};

/// The instructions that say where in the source the code is. They last to the end of a block.
#[derive(Clone, Copy, Default)]
pub(super) struct Markers<'m> {
    pub line: Option<Instruction<'m>>,
    scope: Option<Instruction<'m>>,
    /// A line of debug information, which a module may have beside an `OpLine`.
    pub debug_line: Option<Instruction<'m>>,
}

impl<'m> Markers<'m> {
    /// Takes note of an instruction, and says whether it is a marker.
    pub fn follow(&mut self, module: &Module, instruction: Instruction<'m>) -> bool {
        let slot = match (instruction.op, module.extended(&instruction)) {
            (Some(Op::Line | Op::NoLine), _) => &mut self.line,
            (_, Some((Set::DebugInfo, number))) => match Debug::from_u32(number) {
                Some(Debug::DebugScope | Debug::DebugNoScope) => &mut self.scope,
                Some(Debug::DebugLine | Debug::DebugNoLine) => &mut self.debug_line,
                _ => return false,
            },
            _ => return false,
        };
        *slot = Some(instruction);
        true
    }
}

/// One block of the input, which guards may split into several pieces.
#[derive(Default)]
pub(super) struct Block<'m> {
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

impl<'m> Block<'m> {
    pub fn new(module: &Module<'m>, label: Instruction<'m>, wants_guards: bool) -> Self {
        let (id, rest) = (label.words[1], module.instructions(label.end()..module.words.len()));
        let mut block =
            Self { label: id, piece: id, takes_guards: wants_guards, ..Self::default() };
        let is_within = |next: &Instruction| !next.is(Op::Label) && !next.is(Op::FunctionEnd);
        let mut rest = rest.take_while(|next| wants_guards && is_within(next));
        while let Some(next) = rest.next() {
            if next.is(Op::LoopMerge) {
                block.loop_merge = Some(next);
                block.takes_guards =
                    rest.next().is_some_and(|branch| can_leave_header(id, &next, &branch));
            } else if module.extended(&next)
                == Some((Set::DebugInfo, Debug::DebugFunctionDefinition as u32))
            {
                block.definition = Some((next, false));
            }
        }
        block
    }

    /// Whether a guard can go in it now.
    pub fn can_split(&self) -> bool {
        self.takes_guards && self.images.are_repeatable()
    }

    fn is_split(&self) -> bool {
        self.piece != self.label
    }

    /// The old and the new label that successors' phis must name, if they differ.
    pub fn relabelling(&self) -> Option<(u32, u32)> {
        self.is_split().then_some((self.label, self.piece))
    }

    /// Starts a new piece.
    pub fn begin(&mut self, writer: &mut Writer, label: u32) {
        writer.statement(Op::Label, &[label]);
        (self.piece, self.markers) = (label, Markers::default());
    }

    fn fall_into(&mut self, writer: &mut Writer, label: u32) {
        writer.statement(Op::Branch, &[label]);
        self.begin(writer, label);
    }

    fn write_definition(&mut self, writer: &mut Writer) {
        if let Some((definition, written @ false)) = &mut self.definition {
            writer.code.extend_from_slice(definition.words);
            *written = true;
        }
    }

    /// Makes the current piece one that can head a selection.
    pub fn prepare_split(&mut self, writer: &mut Writer) {
        self.write_definition(writer);
        let Some(merge) = self.loop_merge.filter(|_| !self.is_split()) else { return };
        self.latch = (merge.words[2] == self.label).then(|| writer.fresh());
        writer.statement(
            Op::LoopMerge,
            &[&[merge.words[1], self.latch.unwrap_or(merge.words[2])], &merge.words[3..]].concat(),
        );
        let body = writer.fresh();
        self.fall_into(writer, body);
    }

    /// Repeats the markers that differ from those in force.
    pub fn sync(&mut self, writer: &mut Writer, wanted: Markers<'m>) {
        let Markers { line, scope, debug_line } = &mut self.markers;
        for (current, wanted) in
            [(scope, wanted.scope), (debug_line, wanted.debug_line), (line, wanted.line)]
        {
            if let Some(marker) =
                wanted.filter(|marker| current.map(|current| current.offset) != Some(marker.offset))
            {
                *current = wanted;
                write_again(writer, &marker);
            }
        }
    }

    /// Writes an instruction of the input.
    pub fn copy(&mut self, module: &Module, writer: &mut Writer, instruction: Instruction<'m>) {
        let is_definition = |(found, _): (Instruction, bool)| found.offset == instruction.offset;
        match (instruction.op, self.latch) {
            (Some(Op::LoopMerge), Some(latch)) => self.fall_into(writer, latch),
            (Some(Op::LoopMerge), None) if self.is_split() => {}
            _ if self.definition.is_some_and(is_definition) => self.write_definition(writer),
            _ if self.takes_guards => self.images.write(module, writer, instruction, self.piece),
            _ => writer.code.extend_from_slice(instruction.words),
        }
    }
}

/// Writes an instruction that may have been written before, under a new result id if it has one.
fn write_again(writer: &mut Writer, instruction: &Instruction) {
    let start = writer.code.len();
    writer.code.extend_from_slice(instruction.words);
    if instruction.result_type().is_some() {
        writer.code[start + 2] = writer.fresh();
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

/// Makes the phis of a written function name the last piece of each block that was split.
pub(super) fn relabel_phis(
    function: &mut [u32],
    last_pieces: &FxHashMap<u32, u32>,
    old_bound: u32,
) {
    // The phis of guards have new ids, and name the very pieces that they mean.
    let is_old = |phi: &Instruction| phi.is(Op::Phi) && phi.words[2] < old_bound;
    let parents: Vec<usize> = instructions(function, 0..function.len())
        .filter(is_old)
        .flat_map(|phi| (phi.offset + 4..phi.end()).step_by(2))
        .collect();
    for place in parents {
        function[place] = last_pieces.get(&function[place]).copied().unwrap_or(function[place]);
    }
}
