//! A finished piece of a graph, which can be copied into others.

use super::{Graph, Node, Term, live};

/// Straight-line code for one operation. [`Op::Input`](super::Op::Input) stands for its operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    /// The code, with each node after its operands.
    pub nodes: Vec<Node>,
    /// The result.
    pub value: Term,
    /// The condition under which the result is right.
    pub holds: Term,
}

impl Template {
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

    /// Takes the part of a graph that two terms need.
    pub(crate) fn extract(graph: &Graph, value: Term, holds: Term) -> Self {
        let (mut nodes, mut renumbered) = (Vec::new(), Vec::new());
        for (node, live) in graph.nodes().iter().zip(live(graph.nodes(), [value, holds])) {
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
