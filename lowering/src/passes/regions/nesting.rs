//! The blocks that are nested too deeply to take a guard.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use crate::ir::{Function, Module};

/// The deepest nesting of control flow that every consumer of SPIR-V must accept.
const LIMIT: usize = 1023;
/// The levels that a guard may add: a screen, the guard, and the body of a loop that was one block.
const ADDED: usize = 3;

/// The labels of the blocks in which a guard could pass SPIR-V's limit on nesting.
pub(super) fn too_deep(module: &Module, function: &Function) -> FxHashSet<u32> {
    if function.blocks.len() + ADDED <= LIMIT {
        return FxHashSet::default();
    }
    // A block comes after those that dominate it, and so after its first mention, which gives its
    // depth. For a merge block, that mention is by its header.
    let mut depths = FxHashMap::<u32, usize>::default();
    for block in &function.blocks {
        let mut depth = *depths.entry(block.label).or_insert(0);
        let mut inner = block.targets(module).unwrap_or_default();
        if let Some(merge) = block.merge() {
            depths.entry(merge.words[1]).or_insert(depth);
            depth += 1;
            inner.extend(merge.is(Op::LoopMerge).then(|| merge.words[2]));
        }
        inner.into_iter().for_each(|label| _ = depths.entry(label).or_insert(depth));
    }
    depths.into_iter().filter(|&(_, depth)| depth + ADDED > LIMIT).map(|(label, _)| label).collect()
}
