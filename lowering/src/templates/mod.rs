//! The code that the pass emits for each scalar operation, as data.
//!
//! A template is a routine run once on the recorder, and passed through the
//! [rules table](crate::graph::rules). The pass copies it to wherever the operation is used. It is
//! public so that sweeps and proofs can check the very code that devices run.
//!
//! ```
//! use subnormal_lowering::templates::{Method, Operation, Template};
//! let add = Template::exact(Operation::Add, Method::default());
//! assert_eq!(add.evaluate(&[1, 2]), Some(3));
//! ```

// A catch-all arm would give a new operation another's rule.
#![warn(clippy::wildcard_enum_match_arm)]

mod approximate;
mod function;
pub mod guard;
mod integer;
mod native;
mod operation;
mod refined;
pub(crate) mod region;
mod scaled;

pub use function::Function;
pub use operation::{Operation, Part, Relation};

use std::sync::{Arc, PoisonError, RwLock};

use subnormal::machine::Word;
use subnormal::{Env, Rounding};

use region::{RegionCode, RegionCompiler};

use crate::graph::rules::Dialect;
use crate::graph::{Bits, Graph, Node, Op, Recorder, Term, Truth, Value};

/// Everything but the operation that decides what a template looks like.
///
/// The default keeps subnormals, rounds to nearest and uses only integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Method {
    /// Whether subnormal operands and results become zeros.
    pub flush: bool,
    /// How arithmetic rounds.
    pub rounding: Rounding,
    /// What the device's own arithmetic is good for.
    pub fpu: Fpu,
    /// Whether the device's `Fma` rounds once.
    pub fused: bool,
    /// The integer operations that may be used.
    pub dialect: Dialect,
}

/// What a device's add, multiply and compare are known to get right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Fpu {
    /// Nothing.
    #[default]
    Untrusted,
    /// Everything to nearest-even, except that any subnormal may become a zero of either sign.
    Flushing,
    /// Everything, in the method's own modes.
    Exact,
}

impl Method {
    fn env(self, rounding: Rounding) -> Env {
        Env { rounding, flush_inputs: self.flush, flush_outputs: self.flush, ..Env::default() }
    }
}

/// Straight-line code for one operation. [`Op::Input`] stands for its operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    /// The code, with each node after its operands.
    pub nodes: Vec<Node>,
    /// The result.
    pub value: Term,
    /// The condition under which the result is right.
    pub holds: Term,
}

/// The versions of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Path {
    /// Right for all operands.
    Exact,
    /// An integer routine's fast path.
    Quick,
    /// The device's own arithmetic.
    Native,
}

type Key = (Operation, Method, Path);

impl Template {
    /// The operation for all operands: integer code, or scaled arithmetic where the method's FPU
    /// allows it and it is shorter.
    pub fn exact(operation: Operation, method: Method) -> Arc<Self> {
        Self::cached(operation, method, Path::Exact)
    }

    /// Shorter integer code, which holds only for the common operands.
    pub fn quick(operation: Operation, method: Method) -> Arc<Self> {
        Self::cached(operation, method, Path::Quick)
    }

    /// The device's own arithmetic, which is right only under a [guard]. It never holds if
    /// the device has no instruction for the operation.
    pub fn native(operation: Operation, method: Method) -> Arc<Self> {
        Self::cached(operation, method, Path::Native)
    }

    /// The fast path and the guard of a region that has only this operation.
    pub fn guarded(operation: Operation, method: Method) -> Self {
        let mut region = Graph::new(method.dialect);
        let inputs: Vec<_> = (0..operation.arity() as u32)
            .map(|index| region.apply(Op::Input(index), &[]))
            .collect();
        let result = region.apply(Op::Routine(operation), &inputs);
        let mut code = Graph::new(method.dialect);
        let mut compiler = RegionCompiler::new(crate::Inline::Always);
        let RegionCode { values, holds, screen } =
            compiler.compile(&region, &[result], method, Path::Native, &mut code);
        let passes = code.apply(Op::Either, &[screen.unwrap_or(Term::FALSE), holds]);
        Self::extract(&code, values[0], passes)
    }

    /// The result, on a device whose floats follow IEEE 754. `None` where the template does not
    /// hold, or needs a function whose result only the device knows.
    pub fn evaluate(&self, operands: &[u32]) -> Option<u32> {
        let mut values = Vec::with_capacity(self.nodes.len());
        let read = |values: &[u32], term: Term| {
            term.constant().unwrap_or_else(|| values[term.index().unwrap_or(0)])
        };
        for node in &self.nodes {
            values.push(match node.op.input() {
                Some(number) => *operands.get(number)?,
                None => node.op.evaluate(node.args.map(|term| read(&values, term)))?,
            });
        }
        (read(&values, self.holds) != 0).then(|| read(&values, self.value))
    }

    /// The number of operations in it.
    pub fn cost(&self) -> usize {
        self.nodes.iter().filter(|node| node.op.input().is_none()).count()
    }

    /// There are only so many operations and methods, so a process keeps all that it has recorded.
    fn cached(operation: Operation, method: Method, path: Path) -> Arc<Self> {
        static CACHE: RwLock<Vec<(Key, Arc<Template>)>> = RwLock::new(Vec::new());
        let key = (operation, method, path);
        let cache = CACHE.read().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, template)) = cache.iter().find(|(known, _)| *known == key) {
            return template.clone();
        }
        drop(cache);
        let template = Arc::new(Self::record(operation, method, path));
        CACHE.write().unwrap_or_else(PoisonError::into_inner).push((key, template.clone()));
        template
    }

    fn record(operation: Operation, method: Method, path: Path) -> Self {
        let recorder = Recorder::new(Graph::new(method.dialect));
        let inputs = [0, 1, 2].map(|index| {
            Word(Value::new(&recorder, recorder.borrow_mut().apply(Op::Input(index), &[])))
        });
        let (value, holds): (Bits, Truth) = match path {
            Path::Exact => (exact(operation, method, inputs), true.into()),
            Path::Quick => integer::record(operation, method, true, inputs),
            Path::Native => {
                native::record(operation, method, inputs).unwrap_or((inputs[0], false.into()))
            }
        };
        Self::extract(&recorder.borrow(), value.0.term, holds.0.term)
    }

    /// Takes the part of a graph that two terms need.
    pub(crate) fn extract(graph: &Graph, value: Term, holds: Term) -> Self {
        let (mut nodes, mut renumbered) = (Vec::new(), Vec::new());
        for (node, live) in
            graph.nodes().iter().zip(crate::graph::live(graph.nodes(), [value, holds]))
        {
            renumbered.push(Term::Node(nodes.len() as u32));
            if live {
                nodes.push(node.translate(&renumbered));
            }
        }
        Self { nodes, value: value.translate(&renumbered), holds: holds.translate(&renumbered) }
    }

    /// Copies the code into a graph, and gives its result and its condition there.
    pub(crate) fn instantiate(&self, graph: &mut Graph, operands: &[Term]) -> (Term, Term) {
        // The rules have been over the template already. Only special operands give them more to do.
        let special = |(index, term): (usize, &Term)| {
            term.constant().is_some() || operands[..index].contains(term)
        };
        let specialize = operands.iter().enumerate().any(special);
        let mut copies = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            copies.push(match node.op.input() {
                Some(number) => operands[number],
                None if specialize => graph.simplify(node.translate(&copies)),
                None => graph.insert(node.translate(&copies)),
            });
        }
        (self.value.translate(&copies), self.holds.translate(&copies))
    }
}

/// Records the shortest code that is right for all operands.
fn exact<'g>(operation: Operation, method: Method, operands: [Bits<'g>; 3]) -> Bits<'g> {
    use Operation::*;
    let [a, b, _] = operands;
    let native = || native::record(operation, method, operands).map(|(value, _)| value);
    let by_fpu = match operation {
        Approximate(function) => Some(approximate::function(function, method, a, b)),
        ApproximateDiv => Some(approximate::quotient(method, a, b)),
        // No conversion from an integer meets a subnormal.
        FromInteger(..) => (method.fpu != Fpu::Untrusted).then(native).flatten(),
        Add | Sub | Mul | Fma | Div | Sqrt | Fmod | Modulo | Remainder | Neg | Abs | Sign
        | Saturate | Min | Max | Compare(_) | Integral(_) | Ldexp | FrexpFraction | FrexpPower
        | ModfFraction | Narrow(..) | Widen(_) | ToDouble(_) | FromDouble(_) | ToInteger(..) => {
            match method.fpu {
                Fpu::Exact => native(),
                Fpu::Flushing if !method.flush => scaled::record(operation, method.fused, operands),
                Fpu::Flushing | Fpu::Untrusted => None,
            }
        }
    };
    by_fpu.unwrap_or_else(|| integer::record(operation, method, false, operands).0)
}
