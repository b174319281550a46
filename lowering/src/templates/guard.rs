//! Which values a region's guard must test, so that its native arithmetic is right.
//!
//! Each value gets a [`Bound`] that follows from the bounds of its operands. Where an operation's
//! operand or result could be subnormal, an operand is tested: "zero, or at least 2^floor". That
//! operand may be an input or a result of the fast path itself. Testing a result is sound, because
//! the first wrong result would have had right operands that passed their tests.
//!
//! A *screen* is a cheaper set of tests that comes first. It lets sums and products go
//! [in doubt](super::doubt), and tests that their results are large. Zeros fail that, and go on to
//! the guard.

use super::Operation;
use super::bounds::{Bound, NORMAL, exact_bound, native_bound};
use super::doubt::{self, Doubt, Known};
use crate::graph::{Graph, Node, Op, Term};

/// The strictest test that a guard makes. Ordinary data stays above it.
const STRICTEST: i32 = -32;

/// What passes a test, beside the finite numbers that reach its floor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passes {
    ZerosAndNans,
    Nans,
    Nothing,
}

/// That a value's magnitude is at least 2 to the power `floor`.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub floor: i32,
    pub passes: Passes,
}

/// For each node of a region, its test if it has one.
pub(super) type Tests = Vec<Option<Test>>;

/// The plan of a guard.
pub(super) struct Guard {
    /// For each node, whether it takes the fast path.
    pub fast: Vec<bool>,
    pub tests: Tests,
}

/// A region, with what is known of its nodes' uses.
pub(super) struct Region<'r> {
    pub graph: &'r Graph,
    pub roots: &'r [Term],
    pub live: &'r [bool],
    pub flush: bool,
}

impl Guard {
    /// The instructions that its tests take.
    fn cost(&self) -> usize {
        self.tests
            .iter()
            .flatten()
            .map(|test| if test.passes == Passes::Nans { 2 } else { 3 })
            .sum()
    }

    /// `candidates` marks the live nodes that have a native instruction.
    pub fn derive(region: &Region, candidates: &[bool]) -> Self {
        Self::most_lenient(|floor| Analysis::new(region, floor, false).run(candidates))
    }

    /// The plan that tests nothing. It takes the candidates that are safe for all inputs.
    pub fn untested(region: &Region, candidates: &[bool]) -> Self {
        Analysis::new(region, i32::MIN, false).run(candidates).0
    }

    /// A screen for the same fast path, if it costs less than half as much. Data that fails it
    /// pays for both.
    pub fn screen(&self, region: &Region) -> Option<Tests> {
        let plan = |floor| Analysis::new(region, floor, true).run(&self.fast);
        let (strictest, _) = plan(STRICTEST);
        (strictest.fast == self.fast && 2 * strictest.cost() < self.cost())
            .then(|| Self::most_lenient(plan).tests)
    }

    /// The plan with the lowest floor that costs no more than the strictest does.
    fn most_lenient(plan: impl Fn(i32) -> (Self, bool)) -> Self {
        let (mut best, decays) = plan(STRICTEST);
        // Leniency for the ordinary values would come out of that for the decaying ones.
        let (mut works, mut fails) = (STRICTEST, if decays { STRICTEST - 1 } else { NORMAL - 1 });
        while works - fails > 1 {
            let floor = fails.midpoint(works);
            let (guard, _) = plan(floor);
            if guard.fast == best.fast && guard.cost() <= best.cost() {
                (best, works) = (guard, floor);
            } else {
                fails = floor;
            }
        }
        best
    }
}

struct Analysis<'r> {
    region: &'r Region<'r>,
    /// What ordinary values are tested against.
    floor: i32,
    is_screen: bool,
    known: Vec<Known>,
    tests: Tests,
}

impl<'r> Analysis<'r> {
    fn new(region: &'r Region, floor: i32, is_screen: bool) -> Self {
        let nodes = region.live.len();
        Self {
            region,
            floor,
            is_screen,
            known: Vec::with_capacity(nodes),
            tests: vec![None; nodes],
        }
    }

    /// Also says whether a decaying value had to be tested.
    fn run(mut self, candidates: &[bool]) -> (Guard, bool) {
        let mut fast = vec![false; candidates.len()];
        let needs = if self.is_screen { self.needs() } else { Vec::new() };
        for (index, node) in self.region.graph.nodes().iter().enumerate() {
            let native = self.native(index, node, candidates[index]);
            fast[index] = native.is_some();
            let exact = || {
                Known::right(exact_bound(
                    node,
                    self.operands(node).map(|known| known.bound),
                    self.region.flush,
                ))
            };
            let Known { bound, doubt } = native.unwrap_or_else(exact);
            self.known.push(Known { bound: bound.raised(bound.floor), doubt });
            // One test here is fewer than one for each user, and an early one helps all of them.
            let is_shared = |doubt: Doubt| doubt.below.is_none() && needs[index].users > 1;
            if doubt.is_some_and(|doubt| needs[index].is_root || is_shared(doubt)) {
                self.settle(index);
            }
        }
        let mut tested = self.known.iter().zip(&self.tests).filter(|(_, test)| test.is_some());
        let decays = tested.any(|(known, _)| known.bound.decays);
        (Guard { fast, tests: self.tests }, decays)
    }

    /// The node's result if it takes the fast path, after adding the tests that it needs.
    fn native(&mut self, index: usize, node: &Node, is_candidate: bool) -> Option<Known> {
        let is_sign_change = self.source(Term::Node(index as u32)).index() != Some(index);
        let may_doubt = self.is_screen && self.region.live[index] && !is_sign_change;
        let deferred = if may_doubt { self.defer(node, is_candidate) } else { None };
        deferred.or_else(|| is_candidate.then(|| self.secure(node))?.map(Known::right))
    }

    fn needs(&self) -> Vec<Need> {
        let Region { graph, roots, live, .. } = self.region;
        let mut needs = vec![Need::default(); live.len()];
        let live_nodes = graph.nodes().iter().zip(*live).filter(|&(_, &live)| live);
        for index in
            live_nodes.flat_map(|(node, _)| node.operands()).filter_map(|term| term.index())
        {
            needs[index].users += 1;
        }
        for index in roots.iter().filter_map(|&root| self.source(root).index()) {
            needs[index].is_root = true;
        }
        needs
    }

    /// The value whose magnitude a term has.
    fn source(&self, mut term: Term) -> Term {
        while let Some(Node { op: Op::Routine(Operation::Neg | Operation::Abs), args }) =
            self.region.graph.node(term)
        {
            term = args[0];
        }
        term
    }

    fn operands(&self, node: &Node) -> [Known; 3] {
        let of = |term| match term {
            Term::Const(bits) => Known::right(Bound::constant(bits, self.region.flush)),
            Term::Node(index) => self.known[index as usize],
        };
        node.args.map(|term| {
            let Known { bound, doubt } = of(self.source(term));
            Known { bound: Bound { positive: of(term).bound.positive, ..bound }, doubt }
        })
    }

    /// Ends the doubt about a value, by testing that it is large.
    fn settle(&mut self, index: usize) {
        let Known { bound, doubt } = &mut self.known[index];
        let passes = if doubt.take().and_then(|doubt| doubt.below).is_some() {
            Passes::Nans
        } else {
            Passes::Nothing
        };
        *bound = Bound { nonzero: true, ..bound.raised(self.floor) };
        self.tests[index] = Some(Test { floor: self.floor, passes });
    }

    /// The result of a native instruction that is not safe as it stands, if a later test can
    /// vouch for it. Otherwise no operand is left in doubt.
    fn defer(&mut self, node: &Node, is_candidate: bool) -> Option<Known> {
        loop {
            let operands = self.operands(node);
            // A product can do with operands that vanish, and a sum with those that are small.
            let worst = (0..node.op.arity())
                .filter_map(|index| Some((index, operands[index].doubt?)))
                .max_by_key(|(_, doubt)| {
                    (
                        node.op == Op::Routine(Operation::Mul) && !doubt.vanishes,
                        doubt.below.unwrap_or(i32::MAX),
                    )
                });
            if worst.is_none() && native_bound(node, operands.map(|known| known.bound)).is_some() {
                return None;
            }
            if let Some(known) =
                doubt::deferred(node, operands, self.floor).filter(|_| is_candidate)
            {
                return Some(known);
            }
            self.settle(self.source(node.args[worst?.0]).index()?);
        }
    }

    /// Adds tests until the native instruction is safe, and gives its result's bound. If no tests
    /// would make it safe, it adds none.
    fn secure(&mut self, node: &Node) -> Option<Bound> {
        let mut bounds = self.operands(node).map(|known| known.bound);
        let sources = node.args.map(|term| self.source(term).index());
        let mut floors = [None; 3];
        let result = loop {
            if let Some(result) = native_bound(node, bounds) {
                break result;
            }
            // Ordinary operands come first, the weakest of them first. Decaying ones rise by steps.
            let testable = (0..node.op.arity())
                .filter(|&index| sources[index].is_some() && bounds[index].floor < self.floor);
            let weakest =
                testable.min_by_key(|&index| (bounds[index].decays, bounds[index].floor))?;
            let floor = if bounds[weakest].decays {
                (bounds[weakest].floor + 1).max(NORMAL)
            } else {
                self.floor
            };
            for index in (0..3).filter(|&index| sources[index] == sources[weakest]) {
                (bounds[index], floors[index]) = (bounds[index].raised(floor), Some(floor));
            }
        };
        for (source, floor) in sources.into_iter().zip(floors) {
            if let (Some(index), Some(floor)) = (source, floor) {
                self.known[index].bound = self.known[index].bound.raised(floor);
                self.tests[index] = Some(Test { floor, passes: Passes::ZerosAndNans });
            }
        }
        Some(result)
    }
}

/// How a value is used.
#[derive(Clone, Copy, Default)]
struct Need {
    users: usize,
    is_root: bool,
}
