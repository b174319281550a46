//! Turning a region of exact operations into code: for all operands, or as a fast path.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use subnormal::format::{BIAS, FRACTION, MIN_NORMAL, power_of_two};

use super::guard::{Guard, Passes, Region, Test};
use super::{Fpu, Key, Method, Operation, Path, Template};
use crate::Inline;
use crate::graph::{Graph, Node, Op, Term, live};

/// Under [`Inline::Auto`], how many operations a module may grow by before routines become calls.
const INLINE_BUDGET: usize = 2048;
/// A routine this short is no longer than a call to it.
const SHORT: usize = 6;
/// The operations that a branch and its phis are taken to cost, and those of a called routine.
const BRANCH: usize = 6;
const CALL: usize = 32;

/// A region's code by one path.
pub(crate) struct RegionCode {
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
            let cost = |(node, live): (&Node, bool)| match node.op {
                _ if !live => 0,
                Op::Input(_) => 0,
                Op::Routine(_) => CALL,
                _ => 1,
            };
            nodes.map(cost).sum()
        };
        cost(&[&self.values[..], &[self.screen.unwrap_or(self.holds)]].concat()) + BRANCH
            < cost(exact)
    }
}

/// Expands regions into a graph of code, in which a remaining [`Op::Routine`] is a call.
pub(crate) struct RegionCompiler {
    inline: Inline,
    inlined: usize,
    templates: FxHashMap<Key, Arc<Template>>,
}

impl RegionCompiler {
    pub fn new(inline: Inline) -> Self {
        Self { inline, inlined: 0, templates: FxHashMap::default() }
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
        self.inline == Inline::Always
            || (self.inline == Inline::Auto && self.inlined < INLINE_BUDGET)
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
        let uses = Region { graph: region, roots, live: &live, flush: method.flush };
        let guard = self.plan(&uses, method, path);
        // Where subnormals must flush, a device that keeps one can make a wrong result large.
        let screen = (path == Path::Native && !method.flush).then(|| guard.screen(&uses)).flatten();
        let mut keys = [Some(&guard.tests), screen.as_ref()]
            .map(|tests| tests.map(|tests| (tests, Keys::default())));
        let (mut values, mut required) = (Vec::with_capacity(live.len()), Term::TRUE);
        for (index, node) in region.nodes().iter().enumerate() {
            let node = node.translate(&values);
            let value = match node.op {
                _ if !live[index] => Term::FALSE,
                Op::Routine(operation) if guard.fast[index] => {
                    let by = if path == Path::Quick { path } else { Path::Native };
                    match self.template(operation, method, by).instantiate(code, node.operands()) {
                        // A constant operand, such as a zero, can rule a quick run out altogether.
                        (_, Term::FALSE) if path == Path::Quick => {
                            self.routine(operation, node, method, code)
                        }
                        (value, holds) => {
                            required = code.apply(Op::Both, &[required, holds]);
                            value
                        }
                    }
                }
                Op::Routine(operation) => self.routine(operation, node, method, code),
                _ => code.simplify(node),
            };
            // Testing a value as soon as it exists lets it die sooner.
            for (tests, keys) in keys.iter_mut().flatten() {
                if let Some(test) = tests[index] {
                    keys.add(value, test, code);
                }
            }
            values.push(value);
        }
        let [holds, screen] = keys.map(|keys| Some(keys?.1.pass(required, code)));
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
    fn plan(&mut self, region: &Region, method: Method, path: Path) -> Guard {
        use Operation::*;
        let can_take = |(node, &live): (&Node, &bool)| match (node.op, path) {
            (Op::Routine(Add | Sub | Mul | Fma | Div | Sqrt | Fmod), Path::Quick) => true,
            (Op::Routine(operation), Path::Native) => {
                live && self.template(operation, method, path).holds != Term::FALSE
            }
            (Op::Routine(operation @ (Add | Sub | Mul | Fma | Compare(_))), Path::Exact) => {
                (live && method.fpu == Fpu::Flushing)
                    && self.template(operation, method, Path::Native).holds == Term::TRUE
            }
            _ => false,
        };
        let fast: Vec<bool> = region.graph.nodes().iter().zip(region.live).map(can_take).collect();
        match path {
            Path::Native => Guard::derive(region, &fast),
            Path::Exact if fast.contains(&true) => Guard::untested(region, &fast),
            _ => Guard { tests: vec![None; fast.len()], fast },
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

/// A guard's tests, as they are being collected: for each floor, the least key of the values that
/// are tested against it, and what that must reach.
#[derive(Default)]
struct Keys(BTreeMap<i32, (Term, u32)>);

impl Keys {
    /// Doubling drops the sign. Taking 1 then sends zeros to the top, and adding 1 to the exponent
    /// field sends infinities and NaNs to the bottom.
    fn add(&mut self, value: Term, Test { floor, passes }: Test, code: &mut Graph) {
        let offset = match passes {
            Passes::ZerosAndNans => u32::MAX,
            Passes::Nans => 0,
            Passes::Nothing => 2 * MIN_NORMAL,
        };
        let doubled = code.apply(Op::Shl, &[value, Term::Const(1)]);
        let key = code.apply(Op::Add, &[doubled, Term::Const(offset)]);
        let (least, limit) = self.0.entry(floor).or_insert((key, 0));
        *least = code.apply(Op::UMin, &[*least, key]);
        *limit = (2 * power_of_two(floor)).wrapping_add(offset).max(*limit);
    }

    /// The condition that they all pass, and that `required` holds.
    fn pass(self, required: Term, code: &mut Graph) -> Term {
        self.0.into_values().fold(required, |all, (least, limit)| {
            let passes = code.apply(Op::ULe, &[Term::Const(limit), least]);
            code.apply(Op::Both, &[all, passes])
        })
    }
}

/// An integer multiplication by a constant power of two, as the shorter change of exponent.
fn as_scaling(node: Node, method: Method) -> Option<Node> {
    let by_integers =
        method.fpu == Fpu::Untrusted || (method.fpu == Fpu::Flushing && !method.fused);
    let [x, factor] = [node.args[0].min(node.args[1]), node.args[0].max(node.args[1])];
    let factor = subnormal::machine::Word(factor.constant()?);
    let power = factor.is_normal().0 && !factor.is_negative().0 && factor.0 & FRACTION == 0;
    (node.op == Op::Routine(Operation::Mul) && by_integers && power).then(|| {
        Node::new(Op::Routine(Operation::Ldexp), &[x, Term::Const((factor.field() - BIAS).0)])
    })
}
