//! Straight-line code as a graph, simplified as it is built.
//!
//! Adding a node folds constants, applies the [`rules`] table and reuses an equal node. Dead code
//! is never removed: whoever reads a graph visits only what its roots need.

mod long;
mod op;
mod pairs;
mod pattern;
mod recorder;
pub mod rules;
mod template;

pub(crate) use long::Long;
pub use op::Op;
pub use recorder::{Bits, Recorder, Truth, Value};
pub use template::Template;

use rustc_hash::FxHashMap;

use rules::Dialect;

/// The nodes for which a cleared graph keeps room in its table.
const KEPT_CAPACITY: usize = 1 << 14;

/// An operand or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    /// The result of the node at this index.
    Node(u32),
    /// A constant word, or a truth value as 0 or 1.
    Const(u32),
}

impl Term {
    /// The truth value false, and the filler for absent operands.
    pub const FALSE: Self = Self::Const(0);
    /// The truth value true.
    pub const TRUE: Self = Self::Const(1);

    /// The index of its node, unless it is a constant.
    pub fn index(self) -> Option<usize> {
        match self {
            Self::Node(index) => Some(index as usize),
            Self::Const(_) => None,
        }
    }

    /// Its value, if it is a constant.
    pub fn constant(self) -> Option<u32> {
        match self {
            Self::Node(_) => None,
            Self::Const(value) => Some(value),
        }
    }

    /// The term's counterpart in another graph, given the counterpart of each node.
    pub(crate) fn translate(self, counterparts: &[Term]) -> Term {
        self.index().map_or(self, |index| counterparts[index])
    }
}

/// An operation on constants and earlier nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    /// What it does.
    pub op: Op,
    /// Its operands, filled up with zeros.
    pub args: [Term; 3],
}

impl Node {
    /// Its operands.
    pub fn operands(&self) -> &[Term] {
        &self.args[..self.op.arity()]
    }

    pub(crate) fn new(op: Op, operands: &[Term]) -> Self {
        Self {
            op,
            args: std::array::from_fn(|index| operands.get(index).copied().unwrap_or(Term::FALSE)),
        }
    }

    pub(crate) fn translate(self, counterparts: &[Term]) -> Self {
        Self { op: self.op, args: self.args.map(|term| term.translate(counterparts)) }
    }

    /// The result, if all operands are constants that fix it.
    fn fold(self) -> Option<Term> {
        let [a, b, c] = self.args;
        self.op.evaluate([a.constant()?, b.constant()?, c.constant()?]).map(Term::Const)
    }
}

/// Nodes in an order in which each comes after its operands.
#[derive(Debug)]
pub struct Graph {
    nodes: Vec<Node>,
    known: FxHashMap<Node, u32>,
    dialect: Dialect,
}

impl Graph {
    /// An empty graph, whose code will use only the operations of a dialect.
    pub fn new(dialect: Dialect) -> Self {
        Self { nodes: Vec::new(), known: FxHashMap::default(), dialect }
    }

    /// Its nodes, live or not.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// A term's node, unless it is a constant.
    pub fn node(&self, term: Term) -> Option<&Node> {
        term.index().map(|index| &self.nodes[index])
    }

    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        // Clearing a table takes time for its capacity, so one large region must not leave that to
        // every small one after it.
        self.known.clear();
        self.known.shrink_to(KEPT_CAPACITY);
        self.nodes.clear();
    }

    /// The simplest term that equals `op` of `operands`.
    pub fn apply(&mut self, op: Op, operands: &[Term]) -> Term {
        self.simplify(Node::new(op, operands))
    }

    /// The simplest term that equals a node.
    pub fn simplify(&mut self, mut node: Node) -> Term {
        if node.op.is_commutative() && node.args[0] > node.args[1] {
            // Constants sort last, which is where the rules expect them.
            node.args.swap(0, 1);
        }
        let simpler = node.fold().or_else(|| self.cancel_pairing(node));
        simpler.or_else(|| rules::rewrite(self, node)).unwrap_or_else(|| self.insert(node))
    }

    /// Adds a node as it is, unless an equal one exists.
    pub fn insert(&mut self, node: Node) -> Term {
        Term::Node(*self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as u32 - 1
        }))
    }
}

/// For each node, whether one of `roots` depends on it.
pub fn live(nodes: &[Node], roots: impl IntoIterator<Item = Term>) -> Vec<bool> {
    let mut live = vec![false; nodes.len()];
    for index in roots.into_iter().filter_map(Term::index) {
        live[index] = true;
    }
    for (index, node) in nodes.iter().enumerate().rev() {
        if live[index] {
            for operand in node.args.into_iter().filter_map(Term::index) {
                live[operand] = true;
            }
        }
    }
    live
}
