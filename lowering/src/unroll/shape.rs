//! Finding the loops that are a plain chain of blocks with one exit.

use std::ops::Range;

use spirv::{LoopControl, Op};

use crate::module::{Function, Instruction, Module, Set};
use crate::rewrite::is_pure;

/// Such a loop. Its blocks follow each other, and it has only loads, stores and pure instructions.
pub(super) struct Loop<'m> {
    /// From the header's label to past the branch back to it.
    pub span: Range<usize>,
    /// The block before the header, which branches to it.
    pub entry: Range<usize>,
    /// Those of its blocks, in order.
    pub labels: Vec<u32>,
    /// The header's, each with two incoming values.
    pub phis: Vec<Instruction<'m>>,
    /// What a turn does before the exit.
    pub start: Vec<Instruction<'m>>,
    /// The branch that leaves if its condition fails.
    pub exit: Instruction<'m>,
    /// What a turn does after the exit.
    pub rest: Vec<Instruction<'m>>,
}

impl<'m> Loop<'m> {
    pub fn all(module: &Module<'m>, function: &Function) -> Vec<Self> {
        let (mut loops, mut start, mut previous) = (Vec::new(), function.span.start, None);
        for instruction in module.instructions(function.span.clone()) {
            if instruction.is(Op::Label) {
                (previous, start) = (Some(start..instruction.offset), instruction.offset);
            } else if let Some(entry) = previous.take_if(|_| instruction.is(Op::LoopMerge)) {
                loops.extend(Self::read(module, entry, instruction, function.span.end));
            }
        }
        loops
    }

    fn read(
        module: &Module<'m>,
        entry: Range<usize>,
        merge: Instruction,
        end: usize,
    ) -> Option<Self> {
        let &[after, _, control] = merge.operands() else { return None };
        // Any other hint forbids unrolling, or counts turns.
        (control & !LoopControl::UNROLL.bits() == 0).then_some(())?;
        let way_in =
            module.instructions(entry.clone()).last().filter(|last| last.is(Op::Branch))?;
        let (mut labels, mut phis, mut parts) = (Vec::new(), Vec::new(), [Vec::new(), Vec::new()]);
        let (mut next, mut exit) = (way_in.words[1], None);
        for instruction in module.instructions(entry.end..end) {
            match (instruction.op?, instruction.operands()) {
                (Op::Label, _) if instruction.result() == Some(next) => labels.push(next),
                (Op::Phi, [_, _, _, _]) if labels.len() == 1 && exit.is_none() => {
                    phis.push(instruction)
                }
                (Op::LoopMerge, _) if instruction.offset == merge.offset => {}
                (Op::BranchConditional, &[_, stay, leave, ..])
                    if leave == after && exit.is_none() =>
                {
                    (next, exit) = (stay, Some(instruction));
                }
                (Op::Branch, [target]) if labels.first() == Some(target) => {
                    let ([start, rest], span) = (parts, entry.end..instruction.end());
                    let exit = exit.filter(|exit| {
                        module
                            .definition(exit.words[2])
                            .is_some_and(|body| body.offset == exit.end())
                    })?;
                    return Some(Self { span, entry, labels, phis, start, exit, rest });
                }
                (Op::Branch, &[target]) => next = target,
                _ if can_repeat(module, &instruction) => {
                    parts[usize::from(exit.is_some())].push(instruction)
                }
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
        if self.labels.last() == Some(&phi.words[4]) { 3 } else { 5 }
    }
}

/// Debug information is tied to its block, and anything with other effects would end the region.
fn can_repeat(module: &Module, instruction: &Instruction) -> bool {
    let is_debug = matches!(module.extended(instruction), Some((Set::DebugInfo, _)));
    match instruction.op {
        Some(Op::Load | Op::Store) => true,
        Some(Op::Phi | Op::Variable) => false,
        _ => is_pure(module, instruction) && !is_debug,
    }
}
