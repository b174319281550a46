//! Keeping a subgroup together across the branches that guards add.
//!
//! Invocations that part at an `if` are sure to meet again after it only if their whole workgroup
//! had reached the `if`, or under `MaximallyReconvergesKHR`. So inside `if (gl_SubgroupID == 0)`, a
//! guard could leave a later `subgroupBroadcastFirst` with half of its invocations.
//!
//! In an entry point that has such instructions, the subgroup therefore votes on each guard, and
//! takes the exact path together or not at all. Both paths give the same bits.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, ExecutionMode, Op, Scope};

use crate::binary::Instruction;
use crate::ir::Module;

/// How a guard decides which way each invocation goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Branching {
    /// Each decides for itself.
    Alone,
    /// The subgroup decides by this instruction, which the module's capabilities allow already.
    Vote(Op),
    /// The subgroup must stay together and has no way to vote, so there can be no guard.
    Forbidden,
}

/// The instructions that can tell whether a condition holds in a whole subgroup, cheapest first.
const VOTES: [(Capability, Op); 5] = [
    (Capability::GroupNonUniformVote, Op::GroupNonUniformAll),
    (Capability::SubgroupVoteKHR, Op::SubgroupAllKHR),
    (Capability::GroupNonUniformBallot, Op::GroupNonUniformBallot),
    (Capability::SubgroupBallotKHR, Op::SubgroupBallotKHR),
    (Capability::GroupNonUniformArithmetic, Op::GroupNonUniformLogicalAnd),
];

/// The functions whose subgroups must stay together.
pub(crate) struct Convergence {
    together: FxHashSet<u32>,
    branching: Branching,
}

impl Convergence {
    pub fn of(module: &Module) -> Self {
        let mut callers = FxHashMap::<u32, Vec<u32>>::default();
        let mut pending = Vec::new();
        for function in &module.functions {
            for &callee in &function.callees {
                callers.entry(callee).or_default().push(function.id);
            }
            if function.instructions().any(|instruction| needs_its_subgroup(module, &instruction)) {
                pending.push(function.id);
            }
        }
        let mut together = FxHashSet::default();
        while let Some(function) = pending.pop() {
            if together.insert(function) {
                pending.extend(callers.remove(&function).unwrap_or_default());
            }
        }
        for mode in module.preamble.code.instructions() {
            if mode.is(Op::ExecutionMode)
                && mode.words[2] == ExecutionMode::MaximallyReconvergesKHR as u32
            {
                together.remove(&mode.words[1]);
            }
        }
        let vote = VOTES.iter().find(|&&(capability, _)| module.preamble.has(capability));
        Self {
            together,
            branching: vote.map_or(Branching::Forbidden, |&(_, op)| Branching::Vote(op)),
        }
    }

    /// How the guards of an entry point must branch.
    pub fn branching(&self, entry_point: u32) -> Branching {
        if self.together.contains(&entry_point) { self.branching } else { Branching::Alone }
    }
}

/// Whether what an instruction does depends on which invocations of a subgroup run it together.
fn needs_its_subgroup(module: &Module, instruction: &Instruction) -> bool {
    /// No instruction before this one in SPIR-V's numbering is about groups.
    const FIRST: Op = Op::ControlBarrier;
    match instruction.op {
        Some(Op::ControlBarrier) => {
            module.literal(instruction.words[1]) != Some(Scope::Workgroup as u32)
        }
        Some(op) if op > FIRST => {
            let name = instruction.name().unwrap_or_default();
            ["Group", "Subgroup", "CooperativeMatrix"].iter().any(|family| name.starts_with(family))
        }
        _ => false,
    }
}
