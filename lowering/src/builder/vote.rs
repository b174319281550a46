//! The vote that keeps a subgroup together at a guard.

use spirv::{GroupOperation, Op, Scope};

use super::{Builder, Kind};
use crate::plan::Branching;

impl Builder {
    /// Whether the fast path stands, given whether this invocation `passes` its test.
    pub fn agree(&mut self, passes: u32, branching: Branching) -> u32 {
        let Branching::Vote(op) = branching else { return passes };
        let scope = match op {
            Op::SubgroupAllKHR | Op::SubgroupBallotKHR => vec![],
            _ => vec![self.constant(Kind::Uint, Scope::Subgroup as u32)],
        };
        let all_pass = match op {
            Op::GroupNonUniformBallot | Op::SubgroupBallotKHR => {
                let fails = self.compute(Op::LogicalNot, Kind::Bool, &[passes]).id;
                let [words, truths] = [Kind::Uint, Kind::Bool].map(|kind| {
                    let scalar = self.type_id(kind);
                    self.declare(Op::TypeVector, &[scalar, 4])
                });
                let ballot = self.value(op, words, &[&scope[..], &[fails]].concat());
                let zeros = [self.constant(Kind::Uint, 0); 4];
                let nobody = self.value(Op::CompositeConstruct, words, &zeros);
                let same = self.value(Op::IEqual, truths, &[ballot, nobody]);
                self.compute(Op::All, Kind::Bool, &[same])
            }
            Op::GroupNonUniformLogicalAnd => {
                self.compute(op, Kind::Bool, &[scope[0], GroupOperation::Reduce as u32, passes])
            }
            _ => self.compute(op, Kind::Bool, &[&scope[..], &[passes]].concat()),
        };
        // A helper invocation may have no vote, and must still go by its own test.
        self.compute(Op::LogicalAnd, Kind::Bool, &[passes, all_pass.id]).id
    }
}
