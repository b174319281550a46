//! Turning a region of exact operations into code: for all operands, or as a fast path.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use subnormal::format::{BIAS, Binary, Binary32, FRACTION};

use crate::graph::{Graph, Node, Op, Term, live};
use crate::guard::{Checks, Guard, LiveRegion};
use crate::recipes::Key;
use crate::{Fpu, Method, Operation, Path, Template, nans};

/// A routine this short is no longer than a call to it.
const SHORT: usize = 6;
/// The operations that a branch and its phis are taken to cost, and those of a called routine.
const BRANCH: usize = 6;
const CALL: usize = 32;

/// The operations whose integer routines have a fast path that is worth a branch.
const QUICK: [Operation; 7] = {
    use Operation::*;
    [Add, Sub, Mul, Fma, Div, Sqrt, Fmod]
};
/// The arithmetic that is native even in the fallback, where its operands' bounds make it safe.
const UNGUARDED: [Operation; 4] = [Operation::Add, Operation::Sub, Operation::Mul, Operation::Fma];

/// A region's code by one path.
pub struct RegionCode {
    /// The results.
    pub values: Vec<Term>,
    /// The condition under which they are right.
    pub holds: Term,
    /// A cheaper condition under which they are right too.
    pub screen: Option<Term>,
}

impl RegionCode {
    /// Whether it saves enough of the `exact` code to make up for its test and its branch.
    pub fn pays(&self, exact: &[Term], code: &Graph) -> bool {
        let cost = |roots: &[Term]| -> usize {
            let nodes = code.nodes().iter().zip(live(code.nodes(), roots.iter().copied()));
            let cost = |(node, _): (&Node, bool)| {
                if node.op.routine().is_some() { CALL } else { usize::from(node.op.arity() > 0) }
            };
            nodes.filter(|&(_, live)| live).map(cost).sum()
        };
        cost(&[&self.values[..], &[self.screen.unwrap_or(self.holds)]].concat()) + BRANCH
            < cost(exact)
    }
}

impl Template {
    /// The fast path and the guard of a region that has only this operation.
    pub fn guarded(operation: Operation, method: Method) -> Self {
        let mut region = Graph::new(method.dialect);
        let inputs: Vec<_> = (0..operation.arity() as u32)
            .map(|index| region.apply(Op::Input(index), &[]))
            .collect();
        let result = region.apply(Op::Routine(operation), &inputs);
        let mut code = Graph::new(method.dialect);
        let mut compiler = RegionCompiler::new(usize::MAX);
        let RegionCode { values, holds, screen } =
            compiler.compile(&region, &[result], method, Path::Native, &mut code);
        let passes = code.apply(Op::Either, &[screen.unwrap_or(Term::FALSE), holds]);
        Self::extract(&code, values[0], passes)
    }
}

/// Expands regions into a graph of code, in which a remaining [`Op::Routine`] is a call.
pub struct RegionCompiler {
    budget: usize,
    inlined: usize,
    default_nans: bool,
    templates: FxHashMap<Key, Arc<Template>>,
}

impl RegionCompiler {
    /// A compiler that inlines routines until they add up to `budget` operations, and then calls them.
    pub fn new(budget: usize) -> Self {
        Self { budget, inlined: 0, default_nans: false, templates: FxHashMap::default() }
    }

    /// Sets whether the device's own arithmetic too must give only the default NaN.
    #[must_use]
    pub fn with_default_nans(self, default_nans: bool) -> Self {
        Self { default_nans, ..self }
    }

    fn template(&mut self, operation: Operation, method: Method, path: Path) -> &Template {
        self.templates
            .entry((operation, method, path))
            .or_insert_with(|| Template::cached(operation, method, path))
    }

    /// Whether a fast path is worth taking at present. A quick one is a second copy of each
    /// routine, so it goes only with inlining.
    pub fn takes(&self, path: Path) -> bool {
        path == Path::Native || self.inlines()
    }

    /// Whether routines are being inlined at present.
    fn inlines(&self) -> bool {
        self.inlined < self.budget
    }

    /// The values of `roots` by the given path.
    pub fn compile(
        &mut self,
        region: &Graph,
        roots: &[Term],
        method: Method,
        path: Path,
        code: &mut Graph,
    ) -> RegionCode {
        let live = live(region.nodes(), roots.iter().copied());
        let uses = LiveRegion { graph: region, roots, live: &live, flush: method.flush };
        let guard = self.plan(&uses, method, path);
        let screen = (path == Path::Native).then(|| guard.screen(&uses)).flatten();
        let mut checks = [Some(&guard.tests), screen.as_ref()]
            .map(|tests| tests.map(|tests| (tests, Checks::default())));
        let mends_nans = self.default_nans && method.fpu != Fpu::Untrusted;
        let exposed = mends_nans.then(|| nans::exposed(&uses));
        let is_guarded = screen.as_ref().unwrap_or(&guard.tests).iter().any(Option::is_some);
        let (mut values, mut required) = (Vec::with_capacity(live.len()), Term::TRUE);
        for (index, node) in region.nodes().iter().enumerate() {
            let node = node.translate(&values);
            let mut value = match node.op.routine() {
                _ if !live[index] => Term::FALSE,
                Some(operation) if guard.fast[index] => {
                    let by = if path == Path::Quick { path } else { Path::Native };
                    match self.template(operation, method, by).instantiate(code, node.operands()) {
                        // A constant operand, such as a zero, can rule a fast path out altogether.
                        (_, Term::FALSE) if path == Path::Quick => {
                            self.routine(operation, node, method, code)
                        }
                        (value, holds) => {
                            required = code.apply(Op::Both, &[required, holds]);
                            value
                        }
                    }
                }
                Some(operation) => self.routine(operation, node, method, code),
                None => code.simplify(node),
            };
            if exposed.as_ref().is_some_and(|exposed| exposed[index]) {
                if is_guarded {
                    // A test is shorter than a replacement, and no result has to wait for it.
                    let is_number = nans::is_number(value, code);
                    required = code.apply(Op::Both, &[required, is_number]);
                } else {
                    value = nans::canonical(value, code);
                }
            }
            // Testing a value as soon as it exists lets it die sooner.
            for (tests, checks) in checks.iter_mut().flatten() {
                if let Some(test) = tests[index] {
                    checks.add(value, test, code);
                }
            }
            values.push(value);
        }
        let [holds, screen] = checks.map(|checks| Some(checks?.1.pass(required, code)));
        let values = roots.iter().map(|root| root.translate(&values)).collect();
        match screen {
            // With no test of its own, it passes whatever the guard would.
            Some(screen) if screen == required => {
                RegionCode { values, holds: screen, screen: None }
            }
            _ => RegionCode { values, holds: holds.unwrap_or(required), screen },
        }
    }

    /// Which operations are quick or native on the path, and which values must be tested for that.
    fn plan(&mut self, region: &LiveRegion, method: Method, path: Path) -> Guard {
        let can_take = |(node, &live): (&Node, &bool)| {
            let Some(operation) = node.op.routine().filter(|_| live) else { return false };
            match path {
                Path::Quick => QUICK.contains(&operation),
                Path::Native => self.template(operation, method, path).holds != Term::FALSE,
                // Without a guard, an instruction must have no condition of its own.
                Path::Exact => {
                    method.fpu == Fpu::Flushing
                        && (UNGUARDED.contains(&operation) || operation.gives_truth())
                        && self.template(operation, method, Path::Native).holds == Term::TRUE
                }
            }
        };
        let fast: Vec<bool> = region.graph.nodes().iter().zip(region.live).map(can_take).collect();
        match path {
            Path::Native => Guard::derive(region, &fast),
            Path::Exact if fast.contains(&true) => Guard::untested(region, &fast),
            Path::Exact | Path::Quick => Guard { tests: vec![None; fast.len()], fast },
        }
    }

    fn routine(
        &mut self,
        operation: Operation,
        node: Node,
        method: Method,
        code: &mut Graph,
    ) -> Term {
        if let Some(scaling) = as_scaling(node, method) {
            return self.routine(Operation::Ldexp, scaling, method, code);
        }
        let inlines = self.inlines() || node.args.iter().all(|term| term.constant().is_some());
        let template = self.template(operation, method, Path::Exact);
        let cost = template.nodes.len() - operation.arity().min(template.nodes.len());
        if !inlines && cost > SHORT {
            return code.insert(node);
        }
        let (value, _) = template.instantiate(code, node.operands());
        self.inlined += cost;
        value
    }
}

/// An integer multiplication by a constant power of two, as the shorter change of exponent.
fn as_scaling(node: Node, method: Method) -> Option<Node> {
    let by_integers =
        method.fpu == Fpu::Untrusted || (method.fpu == Fpu::Flushing && !method.fused);
    let [x, factor] = [node.args[0].min(node.args[1]), node.args[0].max(node.args[1])];
    let factor = Binary32(subnormal::machine::Word(factor.constant()?));
    let power = factor.is_normal().0 && !factor.is_negative().0 && factor.bits().0 & FRACTION == 0;
    (node.op == Op::Routine(Operation::Mul) && by_integers && power).then(|| {
        Node::new(Op::Routine(Operation::Ldexp), &[x, Term::Const((factor.field() - BIAS).0)])
    })
}
