//! One walk over a region, which applies the rules to each node and adds the tests that they need.
//!
//! Nothing here reasons about floats. Whatever tests it chooses, the plan is sound because a node
//! takes the fast path only where a rule allows it, and no value that may be wrong reaches a root or
//! a rule that takes right operands.

use super::bounds::{Bound, NORMAL, Operands, exact_bound, native_bound};
use super::check::{Passes, Test};
use super::screen::{self, Facts};
use super::{Guard, LiveRegion, Tests};
use crate::Operation;
use crate::graph::{Node, Op, Term};

pub(super) struct Analysis<'r> {
    region: &'r LiveRegion<'r>,
    /// What ordinary values are tested against.
    floor: i32,
    /// For a screen, how each node is used. A guard has none.
    uses: Option<Vec<Uses>>,
    /// For each node, the value whose magnitude it has: `x` for `-|x|`, and otherwise itself.
    /// Tests go to that value.
    sources: Vec<Term>,
    facts: Vec<Facts>,
    tests: Tests,
}

pub(super) struct Choices {
    pub guard: Guard,
    /// Whether a value that [decays](Bound::decays) had to be tested.
    pub tests_decaying: bool,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    users: usize,
    is_root: bool,
}

/// The operations that keep their operand's magnitude.
pub(super) const SIGN_CHANGES: [Operation; 2] = [Operation::Neg, Operation::Abs];

fn is_sign_change(node: &Node) -> bool {
    SIGN_CHANGES.map(Op::Routine).contains(&node.op)
}

impl<'r> Analysis<'r> {
    pub fn of_guard(region: &'r LiveRegion, floor: i32) -> Self {
        let nodes = region.graph.nodes();
        let mut sources = Vec::with_capacity(nodes.len());
        for (index, node) in (0..).zip(nodes) {
            let inherited = is_sign_change(node).then(|| node.args[0].translate(&sources));
            sources.push(inherited.unwrap_or(Term::Node(index)));
        }
        let (facts, tests) = (Vec::with_capacity(nodes.len()), vec![None; nodes.len()]);
        Self { region, floor, uses: None, sources, facts, tests }
    }

    pub fn of_screen(region: &'r LiveRegion, floor: i32) -> Self {
        let analysis = Self::of_guard(region, floor);
        let mut uses = vec![Uses::default(); region.live.len()];
        let live_nodes = region.graph.nodes().iter().zip(region.live).filter(|&(_, &live)| live);
        let operands = live_nodes.flat_map(|(node, _)| node.operands());
        for index in operands.filter_map(|term| term.index()) {
            uses[index].users += 1;
        }
        for index in region.roots.iter().filter_map(|&root| analysis.source(root)) {
            uses[index].is_root = true;
        }
        Self { uses: Some(uses), ..analysis }
    }

    /// `candidates` marks the nodes that may take the fast path.
    pub fn run(mut self, candidates: &[bool]) -> Choices {
        let mut fast = Vec::with_capacity(candidates.len());
        for (index, node) in self.region.graph.nodes().iter().enumerate() {
            let native = self.native(index, node, candidates[index]);
            let facts =
                native.unwrap_or_else(|| Facts::right(exact_bound(node.op, &self.operands(node))));
            fast.push(native.is_some());
            self.facts.push(facts);
            if facts.may_be_wrong && self.confirms_at_once(index) {
                self.confirm(index);
            }
        }
        let mut tested = self.facts.iter().zip(&self.tests).filter(|(_, test)| test.is_some());
        let tests_decaying = tested.any(|(facts, _)| facts.bound.decays);
        Choices { guard: Guard { fast, tests: self.tests }, tests_decaying }
    }

    /// A root must be right. A value with several users that no sum can absorb would need a test
    /// after each of them, so it gets a single one before them.
    fn confirms_at_once(&self, index: usize) -> bool {
        self.uses.as_ref().is_some_and(|uses| {
            uses[index].is_root || (uses[index].users > 1 && !self.facts[index].damage.is_small())
        })
    }

    /// The node's result if it takes the fast path, after adding the tests that it needs.
    fn native(&mut self, index: usize, node: &Node, is_candidate: bool) -> Option<Facts> {
        let operation = node.op.routine().filter(|_| is_candidate);
        let screens = self.uses.is_some() && self.region.live[index] && !is_sign_change(node);
        let untested = if screens { self.leave_untested(node, operation) } else { None };
        untested.or_else(|| self.test_operands(node, operation?).map(Facts::right))
    }

    /// The node that is tested in place of a term, unless that is a constant.
    fn source(&self, term: Term) -> Option<usize> {
        term.translate(&self.sources).index()
    }

    fn facts_of(&self, term: Term) -> Facts {
        let own = |term| match term {
            Term::Const(bits) => Facts::right(Bound::constant(bits as i32, self.region.flush)),
            Term::Node(index) => self.facts[index as usize],
        };
        let source = term.translate(&self.sources);
        if source == term { own(term) } else { own(source).with_sign_of(own(term).bound) }
    }

    fn operands(&self, node: &Node) -> Operands {
        Operands {
            bounds: node.args.map(|term| self.facts_of(term).bound),
            is_constant: node.args.map(|term| term.constant().is_some()),
            bits: node.args.map(|term| term.constant().unwrap_or(0) as i32),
            are_same: node.args[0] == node.args[1],
        }
    }

    /// Tests that a value which may be wrong is large, and so is right.
    fn confirm(&mut self, index: usize) {
        let passes = Passes::confirming(self.facts[index].damage.is_small());
        self.tests[index] = Some(Test { floor: self.floor, passes });
        self.facts[index] = self.facts[index].confirmed(self.floor);
    }

    /// The result of a native instruction that is not safe as it stands, if a later test can
    /// confirm it. If this gives `None`, all the node's operands have been confirmed.
    fn leave_untested(&mut self, node: &Node, operation: Option<Operation>) -> Option<Facts> {
        loop {
            let (facts, operands) =
                (node.args.map(|term| self.facts_of(term)), self.operands(node));
            // A product can do with operands that vanish, and a sum with those that are small.
            let worst =
                (0..node.op.arity()).filter(|&at| facts[at].may_be_wrong).max_by_key(|&at| {
                    let damage = facts[at].damage;
                    (operation == Some(Operation::Mul) && !damage.vanishes, damage.below)
                });
            if let Some(operation) = operation {
                if worst.is_none() && native_bound(operation, &operands, self.region.flush).0 {
                    return None;
                }
                if let Some((true, result)) =
                    screen::untested(operation, facts, &operands, self.floor)
                {
                    return Some(result);
                }
            }
            self.confirm(self.source(node.args[worst?])?);
        }
    }

    /// Adds tests until the native instruction is safe, and gives its result's bound. If no tests
    /// would make it safe, it adds none.
    fn test_operands(&mut self, node: &Node, operation: Operation) -> Option<Bound> {
        let (mut operands, sources) =
            (self.operands(node), node.args.map(|term| self.source(term)));
        let mut floors = [None; 3];
        let result = loop {
            if let (true, result) = native_bound(operation, &operands, self.region.flush) {
                break result;
            }
            // Ordinary operands come first, the weakest of them first. One that decays is raised
            // a binade at a time, so that its test is no stricter than it must be.
            let bounds = &mut operands.bounds;
            let weakest = (0..operation.arity())
                .filter(|&at| sources[at].is_some() && bounds[at].floor < self.floor)
                .min_by_key(|&at| (bounds[at].decays, bounds[at].floor))?;
            let Bound { decays, floor, .. } = bounds[weakest];
            let floor = if decays { (floor + 1).max(NORMAL) } else { self.floor };
            for at in (0..3).filter(|&at| sources[at] == sources[weakest]) {
                (bounds[at], floors[at]) = (bounds[at].raised(floor), Some(floor));
            }
        };
        for (source, floor) in sources.into_iter().zip(floors) {
            if let (Some(index), Some(floor)) = (source, floor) {
                self.facts[index].bound = self.facts[index].bound.raised(floor);
                self.tests[index] = Some(Test { floor, passes: Passes::ZerosAndNans });
            }
        }
        Some(result)
    }
}
