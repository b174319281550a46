//! Finding the loops that are a plain chain of blocks with one exit.

use std::ops::Range;

use spirv::{LoopControl, Op};

use crate::binary::Instruction;
use crate::ir::{ControlFlow, Function, Module};

/// The size of a phi with two incoming values.
pub(super) const PHI_WORDS: usize = 7;

/// Such a loop. Its blocks follow each other, and it has only loads, stores and pure instructions.
pub(super) struct Loop<'m> {
    /// The index of its first block.
    pub header: usize,
    /// The indices of its blocks after the one that may leave. The last branches to the header.
    pub after_exit: Range<usize>,
    /// That last block's label.
    latch: u32,
    /// The header's, with which it starts.
    pub phis: Vec<Instruction<'m>>,
    /// What a turn does before the exit.
    pub start: Vec<Instruction<'m>>,
    /// The condition under which a turn goes on.
    pub condition: u32,
    /// What a turn does after the exit.
    pub rest: Vec<Instruction<'m>>,
}

impl<'m> Loop<'m> {
    /// The loop that the block at `header` heads, if it is such a one.
    pub fn at(
        module: &Module,
        function: &Function<'m>,
        flow: &ControlFlow,
        header: usize,
    ) -> Option<Self> {
        let first = function.blocks[header];
        let &[after, _, control] =
            first.merge().filter(|merge| merge.is(Op::LoopMerge))?.operands()
        else {
            return None;
        };
        // Any other hint forbids unrolling, or counts turns.
        (control & !LoopControl::UNROLL.bits() == 0).then_some(())?;
        let is_phi = |next: &Instruction| next.is(Op::Phi) && next.words.len() == PHI_WORDS;
        let phis: Vec<_> = first.body.instructions().take_while(is_phi).collect();

        let (mut parts, mut exit, mut next) = ([Vec::new(), Vec::new()], None, first.label);
        for (index, block) in function.blocks.iter().enumerate().skip(header) {
            // Only the way in and the way back lead to the header, and only the chain to the rest.
            let (ways_in, own_phis) = if index == header { (2, phis.len()) } else { (1, 0) };
            let is_plain = block.label == next
                && flow.predecessors[index].len() == ways_in
                && (index == header || block.merge().is_none());
            is_plain.then_some(())?;
            for instruction in block.body.instructions().skip(own_phis) {
                can_repeat(module, &instruction).then_some(())?;
                parts[usize::from(exit.is_some())].push(instruction);
            }
            let terminator = block.terminator()?;
            match (terminator.op?, terminator.operands(), exit) {
                (Op::BranchConditional, &[condition, stay, leave, ..], None) if leave == after => {
                    (next, exit) = (stay, Some((condition, index)));
                }
                (Op::Branch, &[target], Some((condition, leaves))) if target == first.label => {
                    let ([start, rest], after_exit) = (parts, leaves + 1..index + 1);
                    return Some(Self {
                        header,
                        after_exit,
                        latch: block.label,
                        phis,
                        start,
                        condition,
                        rest,
                    });
                }
                (Op::Branch, &[target], _) => next = target,
                _ => return None,
            }
        }
        None
    }

    /// The instructions of one turn.
    pub fn turn(&self) -> impl Iterator<Item = &Instruction<'m>> {
        self.start.iter().chain(&self.rest)
    }

    /// The word of a phi that has its value from the turn before.
    pub fn carried_place(&self, phi: &Instruction) -> usize {
        if phi.words[4] == self.latch { 3 } else { 5 }
    }
}

/// Debug information is tied to its block, and anything with other effects would end the region.
fn can_repeat(module: &Module, instruction: &Instruction) -> bool {
    match instruction.op {
        Some(Op::Load | Op::Store) => true,
        Some(Op::Phi | Op::Variable) => false,
        _ => module.is_pure(instruction) && !module.is_debug_info(instruction),
    }
}
