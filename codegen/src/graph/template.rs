//! A finished piece of a graph, which can be copied into others.

use super::{Graph, Node, Op, Term, live};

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

impl Template {
    /// The result, on a device whose floats follow IEEE 754. `None` where the template does not
    /// hold, or needs an instruction whose result only the device knows.
    pub fn evaluate(&self, operands: &[u32]) -> Option<u32> {
        let operands: Vec<u64> = operands.iter().copied().map(u64::from).collect();
        self.evaluate_pairs(&operands).map(|result| result as u32)
    }

    /// [`evaluate`](Self::evaluate) for a template whose operands or result may be pairs.
    pub fn evaluate_pairs(&self, operands: &[u64]) -> Option<u64> {
        self.evaluate_on(operands, |_, _| None)
    }

    /// The same, where `device` may give the result of any operation from its operands.
    pub fn evaluate_on(
        &self,
        operands: &[u64],
        device: impl Fn(Op, [u64; 3]) -> Option<u64>,
    ) -> Option<u64> {
        let mut values = Vec::with_capacity(self.nodes.len());
        let read = |values: &[u64], term: Term| match term {
            Term::Const(word) => word.into(),
            Term::Node(index) => values[index as usize],
        };
        for &Node { op, args } in &self.nodes {
            let args = args.map(|term| read(&values, term));
            values.push(if let Some(number) = op.input() {
                *operands.get(number)?
            } else if let Op::Part(part) = op {
                u64::from((args[0] >> (32 * part as u32)) as u32)
            } else if op == Op::Join {
                args[1] << 32 | args[0]
            } else {
                device(op, args)
                    .or_else(|| op.evaluate(args.map(|word| word as u32)).map(u64::from))?
            });
        }
        (read(&values, self.holds) != 0).then(|| read(&values, self.value))
    }

    /// The number of operations in it. Pairing words takes none.
    pub fn cost(&self) -> usize {
        let is_free = |op| matches!(op, Op::Input(_) | Op::Join | Op::Part(_));
        self.nodes.iter().filter(|node| !is_free(node.op)).count()
    }

    /// Takes the part of a graph that two terms need.
    pub fn extract(graph: &Graph, value: Term, holds: Term) -> Self {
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
        let has_constant = |term: Term| match graph.node(term) {
            Some(node) => {
                node.op == Op::Join && node.operands().iter().any(|word| word.index().is_none())
            }
            None => true,
        };
        let special = |(index, &term): (usize, &Term)| {
            has_constant(term) || operands[..index].contains(&term)
        };
        let specialize = operands.iter().enumerate().any(special);
        let mut copies = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            copies.push(match node.op.input() {
                Some(number) => operands[number],
                None if specialize || matches!(node.op, Op::Part(_)) => {
                    graph.simplify(node.translate(&copies))
                }
                None => graph.insert(node.translate(&copies)),
            });
        }
        (self.value.translate(&copies), self.holds.translate(&copies))
    }
}
