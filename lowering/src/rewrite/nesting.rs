//! The blocks that are nested too deeply to take a guard.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use crate::clone::id_places;
use crate::module::{Function, Instruction, Module};

/// The deepest nesting of control flow that every consumer of SPIR-V must accept.
const LIMIT: usize = 1023;
/// The levels that a guard may add: a screen, the guard, and the body of a loop that was one block.
const ADDED: usize = 3;

/// The labels of the blocks in which a guard could pass SPIR-V's limit on nesting.
pub(super) fn too_deep(module: &Module, function: &Function) -> FxHashSet<u32> {
    /// A level takes at least a label, a merge instruction and a branch.
    const LEAST_WORDS_IN_A_LEVEL: usize = 8;
    if function.span.len() < (LIMIT - ADDED) * LEAST_WORDS_IN_A_LEVEL {
        return FxHashSet::default();
    }
    // A block comes after those that dominate it, and so after its first mention, which gives its
    // depth. For a merge block, that mention is by its header.
    let (mut depths, mut depth) = (FxHashMap::<u32, usize>::default(), 0);
    let ids = |instruction: &Instruction| id_places(module, instruction).unwrap_or_default();
    for instruction in module.instructions(function.span.clone()) {
        let words = instruction.words;
        match instruction.op {
            Some(Op::Label) => depth = *depths.entry(words[1]).or_insert(0),
            Some(op @ (Op::SelectionMerge | Op::LoopMerge)) => {
                depths.entry(words[1]).or_insert(depth);
                depth += 1;
                if op == Op::LoopMerge {
                    depths.entry(words[2]).or_insert(depth);
                }
            }
            Some(Op::Branch | Op::BranchConditional | Op::Switch) => ids(&instruction)
                .into_iter()
                .for_each(|at| _ = depths.entry(words[at]).or_insert(depth)),
            _ => {}
        }
    }
    depths.into_iter().filter(|&(_, depth)| depth + ADDED > LIMIT).map(|(label, _)| label).collect()
}
