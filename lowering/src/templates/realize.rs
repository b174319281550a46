//! Turning a region of exact operations into code: for all operands, or as a fast path.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use subnormal::format::{BIAS, FRACTION, power_of_two};

use super::bounds::Guard;
use super::{Fpu, Key, Method, Operation, Path, Template};
use crate::Inline;
use crate::graph::{Graph, Node, Op, Term, live};

/// Under [`Inline::Auto`], how many operations a module may grow by before routines become calls.
const INLINE_BUDGET: usize = 2048;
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

    /// The values of `roots` by the given path, and the condition under which they are right.
    pub fn realize(
        &mut self,
        region: &Graph,
        roots: &[Term],
        method: Method,
        path: Path,
        code: &mut Graph,
    ) -> (Vec<Term>, Term) {
        let live = live(region.nodes(), roots.iter().copied());
        let guard = self.plan(region, &live, method, path);
        let (mut values, mut conditions) = (Vec::with_capacity(live.len()), Conditions::default());
        for (index, node) in region.nodes().iter().enumerate() {
            let node = node.translate(&values);
            let value = match node.op {
                _ if !live[index] => Term::FALSE,
                Op::Routine(operation) if guard.fast[index] => {
                    match self.template(operation, method, path).instantiate(code, node.operands())
                    {
                        // A constant operand, such as a zero, can rule a quick run out altogether.
                        (_, Term::FALSE) if path == Path::Quick => {
                            self.routine(operation, node, method, code)
                        }
                        (value, holds) => {
                            conditions.require(holds, code);
                            value
                        }
                    }
                }
                Op::Routine(operation) => self.routine(operation, node, method, code),
                _ => code.simplify(node),
            };
            // Testing a value as soon as it exists lets it die sooner.
            if let Some(floor) = guard.floors[index] {
                conditions.test(value, floor, code);
            }
            values.push(value);
        }
        (roots.iter().map(|root| root.translate(&values)).collect(), conditions.all(code))
    }

    /// Which operations take the path, and which values must be tested for that.
    fn plan(&mut self, region: &Graph, live: &[bool], method: Method, path: Path) -> Guard {
        use Operation::*;
        let can_take = |(node, &live): (&Node, &bool)| match (node.op, path) {
            (Op::Routine(Add | Sub | Mul | Fma | Div | Sqrt | Fmod), Path::Quick) => true,
            (Op::Routine(operation), Path::Native) => {
                live && self.template(operation, method, path).holds != Term::FALSE
            }
            _ => false,
        };
        let fast: Vec<bool> = region.nodes().iter().zip(live).map(can_take).collect();
        if path == Path::Native {
            Guard::derive(region, &fast)
        } else {
            Guard { floors: vec![None; fast.len()], fast }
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

/// What a fast path needs, as it is being collected.
#[derive(Default)]
struct Conditions {
    required: Option<Term>,
    /// For each floor, the least key of the values that are tested against it.
    least_keys: BTreeMap<i32, Term>,
}

impl Conditions {
    fn require(&mut self, holds: Term, code: &mut Graph) {
        self.required = Some(code.apply(Op::Both, &[self.required.unwrap_or(Term::TRUE), holds]));
    }

    /// Doubling drops the sign, and taking 1 then sends zeros to the top. So the least of these
    /// keys reaches that of `2^floor` if every value is zero or at least that.
    fn test(&mut self, value: Term, floor: i32, code: &mut Graph) {
        let doubled = code.apply(Op::Shl, &[value, Term::Const(1)]);
        let key = code.apply(Op::Sub, &[doubled, Term::Const(1)]);
        let least = self.least_keys.entry(floor).or_insert(key);
        *least = code.apply(Op::UMin, &[*least, key]);
    }

    fn all(mut self, code: &mut Graph) -> Term {
        for (floor, least) in std::mem::take(&mut self.least_keys) {
            self.require(
                code.apply(Op::ULe, &[Term::Const(2 * power_of_two(floor) - 1), least]),
                code,
            );
        }
        self.required.unwrap_or(Term::TRUE)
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
