//! Values that are pairs of words, which is how a binary64 travels between operations.
//!
//! No integer operation works on a pair. A routine takes its operands apart and joins its result,
//! so between two routines the pair vanishes, and only words are left.

use subnormal::machine::{Pair, Word};

use super::{Bits, Graph, Node, Op, Term, Value};
use crate::Part;

impl Graph {
    /// What a node comes to if it takes apart what was just joined, or joins what was taken apart.
    pub(super) fn cancel_pairing(&self, node: Node) -> Option<Term> {
        let operands_of = |term, op| self.node(term).filter(|node| node.op == op).map(|it| it.args);
        if let Op::Part(part) = node.op {
            return Some(operands_of(node.args[0], Op::Join)?[part as usize]);
        }
        if node.op != Op::Join {
            return None;
        }
        let [low, high] =
            Part::BOTH.map(|part| operands_of(node.args[part as usize], Op::Part(part)));
        low.filter(|_| low == high).map(|operands| operands[0])
    }

    /// A term's bits, if it is a constant word or a pair of them.
    pub fn constant(&self, term: Term) -> Option<u64> {
        let Some(&Node { op, args: [low, high, _] }) = self.node(term) else {
            return term.constant().map(u64::from);
        };
        let (low, high) = low.constant().zip(high.constant()).filter(|_| op == Op::Join)?;
        Some(u64::from(high) << 32 | u64::from(low))
    }

    /// The pair with these bits.
    pub fn constant_pair(&mut self, bits: u64) -> Term {
        self.apply(Op::Join, &[bits as u32, (bits >> 32) as u32].map(Term::Const))
    }

    /// [`Op::Select`] between two pairs.
    pub fn select_pair(&mut self, condition: Term, yes: Term, no: Term) -> Term {
        let words = Part::BOTH.map(|part| {
            let [yes, no] = [yes, no].map(|pair| self.apply(Op::Part(part), &[pair]));
            self.apply(Op::Select, &[condition, yes, no])
        });
        self.apply(Op::Join, &words)
    }
}

impl<'g> Value<'g> {
    /// The words of a pair.
    pub fn split(pair: Bits<'g>) -> Pair<Self> {
        let [low, high] = Part::BOTH.map(|part| Self::word(Op::Part(part), [pair]));
        Pair { high, low }
    }

    /// The pair of two words. They may be bare constants, so `beside` says which graph it is for.
    pub fn join(Pair { high, low }: Pair<Self>, beside: Bits<'g>) -> Bits<'g> {
        Word(Self::apply(Op::Join, &[beside.0.with(low.0.term), high.0]))
    }
}
