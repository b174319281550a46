//! The language of the rules table: prefix expressions over operations, variables and numbers.

use super::{Graph, Node, Op, Term};

/// `a` and `b` match any word, `c` and `d` any constant word, and `p` any truth value.
pub(super) const VARIABLES: [&str; 5] = ["a", "b", "c", "d", "p"];
const CONSTANT_VARIABLES: std::ops::Range<usize> = 2..4;

/// The operations that rules may name. None is a float operation, so no rule can change one.
pub(super) const NAMES: [(&str, Op); 27] = [
    ("add", Op::Add),
    ("sub", Op::Sub),
    ("mul", Op::Mul),
    ("mulhigh", Op::MulHigh),
    ("and", Op::And),
    ("or", Op::Or),
    ("xor", Op::Xor),
    ("shl", Op::Shl),
    ("shr", Op::Shr),
    ("sar", Op::Sar),
    ("umin", Op::UMin),
    ("umax", Op::UMax),
    ("smin", Op::SMin),
    ("smax", Op::SMax),
    ("clz", Op::Clz),
    ("msb", Op::Msb),
    ("signum", Op::Signum),
    ("eq", Op::Eq),
    ("ne", Op::Ne),
    ("ult", Op::ULt),
    ("ule", Op::ULe),
    ("slt", Op::SLt),
    ("sle", Op::SLe),
    ("select", Op::Select),
    ("both", Op::Both),
    ("either", Op::Either),
    ("not", Op::Not),
];

/// The term that each variable stands for.
pub(super) type Bindings = [Option<Term>; VARIABLES.len()];

#[derive(Clone, Debug)]
pub(super) enum Pattern {
    Number(u32),
    Variable(usize),
    Apply(Op, Vec<Pattern>),
}

impl Pattern {
    /// Panics on bad text, which can only be a slip in the table.
    pub fn parse(text: &str) -> Self {
        let mut tokens = text.split(['(', ')', ' ', '\n']).filter(|token| !token.is_empty());
        let pattern = Self::read(&mut tokens);
        assert!(tokens.next().is_none(), "too many operands in {text}");
        pattern
    }

    /// Each operation's arity says where its operands end, so brackets are only for the reader.
    fn read<'t>(tokens: &mut impl Iterator<Item = &'t str>) -> Self {
        let token = tokens.next().expect("an operand");
        if let Some(&(_, op)) = NAMES.iter().find(|(name, _)| *name == token) {
            return Self::Apply(op, (0..op.arity()).map(|_| Self::read(tokens)).collect());
        }
        if let Some(index) = VARIABLES.iter().position(|name| *name == token) {
            return Self::Variable(index);
        }
        Self::Number(match token {
            "false" => 0,
            "true" => 1,
            _ => token.parse::<i64>().expect("a number") as u32,
        })
    }

    pub fn matches_node(&self, graph: &Graph, node: &Node, bindings: &mut Bindings) -> bool {
        let Self::Apply(op, operands) = self else { return false };
        if *op != node.op {
            return false;
        }
        let mut attempt = |args: [Term; 3]| {
            let mut trial = *bindings;
            let matched = operands
                .iter()
                .zip(args)
                .all(|(pattern, term)| pattern.matches(graph, term, &mut trial));
            if matched {
                *bindings = trial;
            }
            matched
        };
        let [first, second, third] = node.args;
        attempt(node.args) || (op.is_commutative() && attempt([second, first, third]))
    }

    fn matches(&self, graph: &Graph, term: Term, bindings: &mut Bindings) -> bool {
        match *self {
            Self::Number(value) => term == Term::Const(value),
            Self::Variable(index)
                if CONSTANT_VARIABLES.contains(&index) && term.constant().is_none() =>
            {
                false
            }
            Self::Variable(index) => *bindings[index].get_or_insert(term) == term,
            Self::Apply(..) => {
                graph.node(term).is_some_and(|node| self.matches_node(graph, node, bindings))
            }
        }
    }

    /// The expression with its variables filled in, each node made by `add`.
    pub fn build(&self, bindings: &Bindings, add: &mut impl FnMut(Node) -> Term) -> Term {
        match self {
            Self::Number(value) => Term::Const(*value),
            Self::Variable(index) => bindings[*index].expect("a variable of the left side"),
            Self::Apply(op, operands) => {
                let args = std::array::from_fn(|index| {
                    operands.get(index).map_or(Term::FALSE, |operand| operand.build(bindings, add))
                });
                add(Node { op: *op, args })
            }
        }
    }
}
