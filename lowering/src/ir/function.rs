//! Functions and their blocks.

use rspirv::grammar::reflect;
use rustc_hash::FxHashMap;
use spirv::Op;

use super::Module;
use crate::binary::{Code, Instruction};

/// A function. One with no blocks is imported.
#[derive(Clone, Default)]
pub(crate) struct Function<'m> {
    pub id: u32,
    /// Its `OpFunction` and its parameters.
    pub head: Code<'m>,
    /// The entry block is first, and each block comes after those that dominate it.
    pub blocks: Vec<Block<'m>>,
    /// Whatever lies between its end and the next function, such as debug information.
    pub after: Code<'m>,
    /// The function of each of the calls that its author wrote.
    pub callees: Vec<u32>,
}

/// A block: instructions that run in order, and then leave it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Block<'m> {
    pub label: u32,
    /// Its phis and all else that computes or has an effect.
    pub body: Code<'m>,
    /// Its merge instruction, if it heads a selection or a loop, and its terminator. A terminator
    /// that is newer than the grammar stays in the body, as any unknown instruction does.
    pub exit: Code<'m>,
}

impl<'m> Function<'m> {
    /// The instructions of its head and its blocks, in order. Labels are not among them.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'m>> {
        let blocks = self.blocks.iter().flat_map(|block| [block.body, block.exit]);
        [self.head].into_iter().chain(blocks).flat_map(Code::instructions)
    }

    /// The runs of code that hold those instructions.
    pub fn runs_mut(&mut self) -> impl Iterator<Item = &mut Code<'m>> {
        let blocks = self.blocks.iter_mut().flat_map(|block| [&mut block.body, &mut block.exit]);
        [&mut self.head].into_iter().chain(blocks)
    }

    pub fn parameters(&self) -> impl Iterator<Item = u32> + use<'m> {
        let parameters = self.head.instructions().filter(|next| next.is(Op::FunctionParameter));
        parameters.map(|parameter| parameter.words[2])
    }

    /// Its size in a module.
    pub fn words(&self) -> usize {
        const LABEL: usize = 2;
        const END: usize = 1;
        let blocks =
            self.blocks.iter().map(|block| LABEL + block.body.0.len() + block.exit.0.len());
        self.head.0.len() + blocks.sum::<usize>() + END + self.after.0.len()
    }
}

impl<'m> Block<'m> {
    /// Its `OpSelectionMerge` or `OpLoopMerge`.
    pub fn merge(&self) -> Option<Instruction<'m>> {
        let first = self.exit.instructions().next();
        first.filter(|first| matches!(first.op, Some(Op::SelectionMerge | Op::LoopMerge)))
    }

    /// `None` if it is unknown.
    pub fn terminator(&self) -> Option<Instruction<'m>> {
        self.exit.instructions().find(|next| next.op.is_some_and(reflect::is_block_terminator))
    }

    /// The labels that it may branch to. `None` if its terminator is unknown.
    pub fn targets(&self, module: &Module) -> Option<Vec<u32>> {
        let terminator = self.terminator()?;
        Some(match terminator.op? {
            Op::Branch => terminator.words[1..2].to_vec(),
            Op::BranchConditional => terminator.words[2..4].to_vec(),
            // The first id is the selector.
            Op::Switch => module
                .id_places(&terminator)?
                .iter()
                .skip(1)
                .map(|&at| terminator.words[at])
                .collect(),
            _ => Vec::new(),
        })
    }
}

/// The branches between a function's blocks, which go by their indices here.
pub(crate) struct ControlFlow {
    /// For each block, those that may branch to it, each once.
    pub predecessors: Vec<Vec<usize>>,
    /// For each block, whether any path leads to it from the entry block.
    pub reachable: Vec<bool>,
}

impl ControlFlow {
    /// `None` if a terminator is unknown, or names a block that the function lacks.
    pub fn of(module: &Module, function: &Function) -> Option<Self> {
        let count = function.blocks.len();
        let indices: FxHashMap<u32, usize> =
            function.blocks.iter().map(|block| block.label).zip(0..).collect();
        let (mut predecessors, mut successors) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for (from, block) in function.blocks.iter().enumerate() {
            for label in block.targets(module)? {
                let to = *indices.get(&label)?;
                if predecessors[to].last() != Some(&from) {
                    predecessors[to].push(from);
                    successors[from].push(to);
                }
            }
        }
        let (mut reachable, mut pending) = (vec![false; count], Vec::from_iter(0..count.min(1)));
        while let Some(block) = pending.pop() {
            reachable[block] = true;
            pending.append(&mut successors[block]);
        }
        Some(Self { predecessors, reachable })
    }
}
