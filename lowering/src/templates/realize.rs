//! Turning a region of exact operations into code: for all operands, or as a fast path.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use subnormal::format::{BIAS, FRACTION, power_of_two};

use super::bounds::Guard;
use super::{Fpu, Key, Method, Operation, Path, Template};
use crate::Inline;
use crate::graph::{Graph, Node, Op, Term};

/// Under [`Inline::Auto`], how many operations a module may grow by before routines become calls.
const INLINE_BUDGET: usize = 4096;
/// A routine this short is no longer than a call to it.
const SHORT: usize = 6;

/// Expands regions into a graph of code, in which a remaining [`Op::Routine`] is a call.
pub(crate) struct Realizer {
    inline: Inline,
    inlined: usize,
    templates: FxHashMap<Key, Arc<Template>>,
}

impl Realizer {
    pub fn new(inline: Inline) -> Self {
        Self { inline, inlined: 0, templates: FxHashMap::default() }
    }

    fn template(&mut self, operation: Operation, method: Method, path: Path) -> &Template {
        self.templates
            .entry((operation, method, path))
            .or_insert_with(|| Template::cached(operation, method, path))
    }

    /// Whether routines are being inlined at present.
    pub fn inlines(&self) -> bool {
        self.inline == Inline::Always
            || (self.inline == Inline::Auto && self.inlined < INLINE_BUDGET)
    }

    /// The roots' values for all inputs.
    pub fn exact(
        &mut self,
        region: &Graph,
        roots: &[Term],
        method: Method,
        code: &mut Graph,
    ) -> Vec<Term> {
        let (values, _) = self.expand(
            region,
            &crate::graph::live(region.nodes(), roots.iter().copied()),
            method,
            code,
            |_| Path::Exact,
        );
        roots.iter().map(|root| root.translate(&values)).collect()
    }

    /// The roots' values by the quick runs of the integer routines, and where all of those hold.
    pub fn quick(
        &mut self,
        region: &Graph,
        roots: &[Term],
        method: Method,
        code: &mut Graph,
    ) -> (Vec<Term>, Term) {
        use Operation::*;
        let pays = |index: usize| {
            matches!(
                region.nodes()[index].op,
                Op::Routine(Add | Sub | Mul | Fma | Div | Sqrt | Fmod)
            )
        };
        let live = crate::graph::live(region.nodes(), roots.iter().copied());
        let (values, holds) = self.expand(region, &live, method, code, |index| {
            if pays(index) { Path::Quick } else { Path::Exact }
        });
        (roots.iter().map(|root| root.translate(&values)).collect(), holds)
    }

    /// The roots' values by native arithmetic, and the guard under which they are right.
    pub fn guarded(
        &mut self,
        region: &Graph,
        roots: &[Term],
        method: Method,
        code: &mut Graph,
    ) -> (Vec<Term>, Term) {
        let live = crate::graph::live(region.nodes(), roots.iter().copied());
        let has_native = |(node, &live): (&Node, &bool)| match node.op {
            Op::Routine(operation) if live => {
                self.template(operation, method, Path::Native).holds != Term::FALSE
            }
            _ => false,
        };
        let guard = Guard::derive(
            region,
            &region.nodes().iter().zip(&live).map(has_native).collect::<Vec<_>>(),
        );
        let (values, mut holds) = self.expand(region, &live, method, code, |index| {
            if guard.native[index] { Path::Native } else { Path::Exact }
        });

        // Doubling drops the sign, and taking 1 then sends zeros to the top. So the least of these
        // keys reaches that of the bound if every value is zero or at least the bound.
        for group in guard.tests.chunk_by(|a, b| a.0 == b.0) {
            let mut least = Term::Const(u32::MAX);
            for (_, tested) in group {
                let doubled = code.apply(Op::Shl, &[tested.translate(&values), Term::Const(1)]);
                let key = code.apply(Op::Sub, &[doubled, Term::Const(1)]);
                least = code.apply(Op::UMin, &[least, key]);
            }
            let passes =
                code.apply(Op::ULe, &[Term::Const(2 * power_of_two(group[0].0) - 1), least]);
            holds = code.apply(Op::Both, &[holds, passes]);
        }
        (roots.iter().map(|root| root.translate(&values)).collect(), holds)
    }

    /// Each live node's counterpart in `code`, and the condition that their templates need.
    fn expand(
        &mut self,
        region: &Graph,
        live: &[bool],
        method: Method,
        code: &mut Graph,
        path: impl Fn(usize) -> Path,
    ) -> (Vec<Term>, Term) {
        let (mut values, mut all_hold) = (Vec::with_capacity(live.len()), Term::TRUE);
        for (index, node) in region.nodes().iter().enumerate() {
            let node = node.translate(&values);
            values.push(match (node.op, path(index)) {
                _ if !live[index] => Term::FALSE,
                (Op::Routine(operation), Path::Exact) => {
                    self.routine(operation, node, method, code)
                }
                (Op::Routine(operation), path) => {
                    match self.template(operation, method, path).instantiate(code, node.operands())
                    {
                        // A constant operand, such as a zero, can rule a quick run out altogether.
                        (_, Term::FALSE) if path == Path::Quick => {
                            self.routine(operation, node, method, code)
                        }
                        (value, holds) => {
                            all_hold = code.apply(Op::Both, &[all_hold, holds]);
                            value
                        }
                    }
                }
                _ => code.simplify(node),
            });
        }
        (values, all_hold)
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
    let factor = subnormal::machine::Word(factor.constant()?);
    let power = factor.is_normal().0 && !factor.is_negative().0 && factor.0 & FRACTION == 0;
    (node.op == Op::Routine(Operation::Mul) && by_integers && power).then(|| {
        Node::new(Op::Routine(Operation::Ldexp), &[x, Term::Const((factor.field() - BIAS).0)])
    })
}
