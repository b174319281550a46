//! Turning a region of exact operations into code: for all operands, or as a fast path.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use subnormal::format::{BIAS, Binary, Binary32, FRACTION, Format};

use crate::graph::{Graph, Node, Op, Term, live};
use crate::guard::{Checks, Guard, LiveRegion, doubles};
use crate::recipes::Key;
use crate::{Fpu, Method, Operation, Path, Template, nans};

/// A routine this short is no longer than a call to it.
const SHORT: usize = 6;
/// The operations that a branch and its phis are taken to cost, and those of a called routine.
const BRANCH: usize = 6;
const CALL: usize = 32;
/// A routine of binary64 is about this many times as long as one of binary32.
const DOUBLE_LENGTH: usize = 8;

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
    pub fn pays(&self, exact: &[Term], format: Format, code: &Graph) -> bool {
        let call = if format == Format::DOUBLE { DOUBLE_LENGTH * CALL } else { CALL };
        let cost = |roots: &[Term]| -> usize {
            let nodes = code.nodes().iter().zip(live(code.nodes(), roots.iter().copied()));
            let cost = |(node, _): (&Node, bool)| {
                if node.op.routine().is_some() { call } else { usize::from(node.op.arity() > 0) }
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
    /// The operations of binary64's quick runs, which have a budget of their own.
    quick_doubles: usize,
    default_nans: bool,
    templates: FxHashMap<Key, Arc<Template>>,
}

impl RegionCompiler {
    /// A compiler that inlines routines until they add up to `budget` operations, and then calls them.
    pub fn new(budget: usize) -> Self {
        Self {
            budget,
            inlined: 0,
            quick_doubles: 0,
            default_nans: false,
            templates: FxHashMap::default(),
        }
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
    pub fn takes(&self, path: Path, format: Format) -> bool {
        if path == Path::Quick && format == Format::DOUBLE {
            return self.quick_doubles < self.budget.saturating_mul(DOUBLE_LENGTH);
        }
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
        let mut guard = self.plan(&uses, method, path);
        let screens = path == Path::Native && method.is_single();
        let screen = screens.then(|| guard.screen(&uses)).flatten();
        let guards_doubles = path == Path::Native && method.fpu == Fpu::Flushing && !screens;
        let tested_doubles =
            if guards_doubles { doubles::tested(&uses, &mut guard.fast) } else { Vec::new() };
        let mut double_checks = doubles::Checks::default();
        let mut checks = [Some(&guard.tests), screen.as_ref()]
            .map(|tests| tests.map(|tests| (tests, Checks::default())));
        let exposed = (self.default_nans && method.uses_fpu(path)).then(|| nans::exposed(&uses));
        let is_guarded = screen.as_ref().unwrap_or(&guard.tests).iter().any(Option::is_some)
            || tested_doubles.contains(&true);
        let (mut values, mut required) = (Vec::with_capacity(live.len()), Term::TRUE);
        for (index, node) in region.nodes().iter().enumerate() {
            let node = node.translate(&values);
            let mut value = match node.op.routine() {
                _ if !live[index] => Term::FALSE,
                Some(operation) => {
                    let by = self.path_of(operation, method, path, guard.fast[index]);
                    let (value, holds) = self.operation(operation, node, method, by, code);
                    if holds != Term::TRUE {
                        required = code.apply(Op::Both, &[required, holds]);
                    }
                    value
                }
                None => code.simplify(node),
            };
            if exposed.as_ref().is_some_and(|exposed| exposed[index]) {
                if is_guarded {
                    // A test is shorter than a replacement, and no result has to wait for it.
                    let is_number = nans::is_number(value, method.format, code);
                    required = code.apply(Op::Both, &[required, is_number]);
                } else {
                    value = nans::canonical(value, method.format, code);
                }
            }
            // Testing a value as soon as it exists lets it die sooner.
            for (tests, checks) in checks.iter_mut().flatten() {
                if let Some(test) = tests[index] {
                    checks.add(value, test, code);
                }
            }
            if tested_doubles.get(index) == Some(&true) {
                double_checks.add(value, code);
            }
            values.push(value);
        }
        let required = double_checks.pass(required, code);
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

    /// The version of an operation that a region's path takes. `is_native` is the guard's verdict.
    fn path_of(&self, operation: Operation, method: Method, path: Path, is_native: bool) -> Path {
        // A full run of binary64 is so long that a quick one pays even beside native arithmetic.
        let is_double = method.format == Format::DOUBLE;
        let may_be_quick =
            path == Path::Quick || (path == Path::Native && is_double && self.budget > 0);
        if is_native {
            Path::Native
        } else if may_be_quick && has_quick_run(operation, method) {
            Path::Quick
        } else {
            Path::Exact
        }
    }

    /// An operation's value by a path, and the condition under which that is right.
    fn operation(
        &mut self,
        operation: Operation,
        node: Node,
        method: Method,
        path: Path,
        code: &mut Graph,
    ) -> (Term, Term) {
        // Integer code folds. The device's instructions do so only for binary32.
        let folds = !method.is_single() && is_constant(&node, code);
        if path != Path::Exact && !folds {
            let template = self.template(operation, method, path);
            let (size, (value, holds)) =
                (template.nodes.len(), template.instantiate(code, node.operands()));
            self.quick_doubles +=
                if method.format == Format::DOUBLE && path == Path::Quick { size } else { 0 };
            // A constant operand, such as a zero, can rule a quick run out altogether.
            if path == Path::Native || holds != Term::FALSE {
                return (value, holds);
            }
        }
        let method = if folds { Method { fpu: Fpu::Untrusted, ..method } } else { method };
        (self.routine(operation, node, method, code), Term::TRUE)
    }

    /// Which operations are native on the path, and which values of binary32 must be tested for that.
    fn plan(&mut self, region: &LiveRegion, method: Method, path: Path) -> Guard {
        let can_take = |(node, &live): (&Node, &bool)| {
            let Some(operation) = node.op.routine().filter(|_| live) else { return false };
            match path {
                Path::Quick => false,
                Path::Native => self.template(operation, method, path).holds != Term::FALSE,
                // Without a guard, an instruction must have no condition of its own.
                Path::Exact => {
                    method.fpu == Fpu::Flushing
                        && method.is_single()
                        && (UNGUARDED.contains(&operation) || operation.gives_truth())
                        && self.template(operation, method, Path::Native).holds == Term::TRUE
                }
            }
        };
        let fast: Vec<bool> = region.graph.nodes().iter().zip(region.live).map(can_take).collect();
        match path {
            Path::Native if method.is_single() => Guard::derive(region, &fast),
            Path::Exact if fast.contains(&true) => Guard::untested(region, &fast),
            Path::Exact | Path::Quick | Path::Native => {
                Guard { tests: vec![None; fast.len()], fast }
            }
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
        // The full runs of binary64 are too long to copy, unless the caller sets no budget at all.
        let is_long = method.format == Format::DOUBLE && has_quick_run(operation, method);
        let inlines = if is_long { self.budget == usize::MAX } else { self.inlines() };
        let inlines = inlines || is_constant(&node, code);
        let template = self.template(operation, method, Path::Exact);
        let cost = if method.format == Format::DOUBLE {
            template.cost()
        } else {
            template.nodes.len().saturating_sub(operation.arity())
        };
        if !inlines && cost > SHORT {
            return code.insert(node);
        }
        let (value, _) = template.instantiate(code, node.operands());
        self.inlined += cost;
        value
    }
}

/// Whether an operation's integer routine has a fast path that is worth a branch.
fn has_quick_run(operation: Operation, method: Method) -> bool {
    use Operation::*;
    matches!(operation, Add | Sub | Mul | Fma | Div | Sqrt | Fmod)
        || (method.format == Format::DOUBLE && matches!(operation, Modulo | Remainder))
}

fn is_constant(node: &Node, code: &Graph) -> bool {
    node.operands().iter().all(|&term| code.constant(term).is_some())
}

/// An integer multiplication by a constant power of two, as the shorter change of exponent.
fn as_scaling(node: Node, method: Method) -> Option<Node> {
    let by_integers = method.is_single()
        && (method.fpu == Fpu::Untrusted || (method.fpu == Fpu::Flushing && !method.fused));
    let [x, factor] = [node.args[0].min(node.args[1]), node.args[0].max(node.args[1])];
    let factor = Binary32(subnormal::machine::Word(factor.constant()?));
    let power = factor.is_normal().0 && !factor.is_negative().0 && factor.bits().0 & FRACTION == 0;
    (node.op == Op::Routine(Operation::Mul) && by_integers && power).then(|| {
        Node::new(Op::Routine(Operation::Ldexp), &[x, Term::Const((factor.field() - BIAS).0)])
    })
}
