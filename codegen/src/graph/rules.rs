//! The table of rewrites that all emitted code passes through.
//!
//! Every rule keeps these invariants:
//! - Its sides are equal for all values that meet its condition. The tests sample that, and
//!   `subnormal prove` shows it.
//! - It is about integers and truth values. Floats are never reassociated, or rewritten at all.
//! - Its right side is simpler, or has no operation that its left side lowers, so rewriting ends.
//!
//! `a` and `b` stand for words, `c` and `d` for constant words, and `p` for a truth value. Operands
//! of commutative operations match in either order. The first rule that matches is applied.

use std::mem::discriminant;
use std::sync::LazyLock;

use super::pattern::{Bindings, NAMES, Pattern, VARIABLES};
use super::{Graph, Node, Op, Template, Term};

/// The integer operations that a module's consumer takes, beyond the basic ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dialect {
    /// [`Op::MulHigh`].
    pub wide_multiply: bool,
    /// [`Op::Clz`].
    pub leading_zeros: bool,
    /// [`Op::Msb`].
    pub find_msb: bool,
    /// [`Op::Signum`].
    pub integer_sign: bool,
}

struct Row {
    /// Operations that take turns as `op`.
    ops: &'static str,
    from: &'static str,
    to: &'static str,
    when: &'static str,
    applies: fn(Dialect) -> bool,
}

const fn rule(from: &'static str, to: &'static str) -> Row {
    each("op", from, to)
}

const fn each(ops: &'static str, from: &'static str, to: &'static str) -> Row {
    Row { ops, from, to, when: "true", applies: |_| true }
}

impl Row {
    const fn when(self, when: &'static str) -> Self {
        Self { when, ..self }
    }

    const fn on(self, applies: fn(Dialect) -> bool) -> Self {
        Self { applies, ..self }
    }
}

/// Schoolbook multiplication in base 2^16. No partial sum overflows, since `(B-1)^2 + 2 (B-1) < B^2`.
const HIGH_WORD_BY_HALVES: &str = "
    (add (add (mul (shr a 16) (shr b 16))
              (shr (add (mul (shr a 16) (and b 65535)) (shr (mul (and a 65535) (and b 65535)) 16)) 16))
         (shr (add (mul (and a 65535) (shr b 16))
                   (and (add (mul (shr a 16) (and b 65535)) (shr (mul (and a 65535) (and b 65535)) 16)) 65535)) 16))";

/// Bit `k` of the place is set if the highest one is among the places that have bit `k`, which is
/// when the word's bits in those places outweigh the rest.
const MSB_BY_COMPARISONS: &str = "
    (select (eq a 0) -1
        (or (or (or (select (ult (and a 1431655765) (and a 2863311530)) 1 0)
                    (select (ult (and a 858993459) (and a 3435973836)) 2 0))
                (or (select (ult (and a 252645135) (and a 4042322160)) 4 0)
                    (select (ult (and a 16711935) (and a 4278255360)) 8 0)))
            (select (ult 65535 a) 16 0)))";

#[rustfmt::skip]
const TABLE: &[Row] = &[
    // Identities and absorbing elements.
    each("add sub or xor shl shr sar umax", "(op a 0)", "a"),
    each("mul mulhigh and umin", "(op a 0)", "0"),
    each("shl shr sar", "(op 0 a)", "0"),
    each("and umin", "(op a -1)", "a"),
    each("or umax", "(op a -1)", "-1"),
    each("and or umin umax smin smax", "(op a a)", "a"),
    each("sub xor", "(op a a)", "0"),
    each("eq ule sle", "(op a a)", "true"),
    each("ne ult slt", "(op a a)", "false"),
    rule("(ult a 0)", "false"),
    rule("(ule 0 a)", "true"),

    // Truth values.
    rule("(select true a b)", "a"),
    rule("(select false a b)", "b"),
    rule("(select p a a)", "a"),
    rule("(select (not p) a b)", "(select p b a)"),
    rule("(both p true)", "p"),
    rule("(both p false)", "false"),
    rule("(either p true)", "true"),
    rule("(either p false)", "p"),
    each("both either", "(op p p)", "p"),
    rule("(not (not p))", "p"),
    rule("(not (eq a b))", "(ne a b)"),
    rule("(not (ne a b))", "(eq a b)"),
    rule("(not (ult a b))", "(ule b a)"),
    rule("(not (ule a b))", "(ult b a)"),
    rule("(not (slt a b))", "(sle b a)"),
    rule("(not (sle a b))", "(slt b a)"),

    // Gathering constants.
    rule("(sub a c)", "(add a (sub 0 c))"),
    each("add mul and or xor umin umax smin smax", "(op (op a c) d)", "(op a (op c d))"),
    each("add mul and or xor", "(op (op a c) (op b d))", "(op (op a b) (op c d))"),
    rule("(add (sub c a) d)", "(sub (add c d) a)"),
    rule("(sub c (add a d))", "(sub (sub c d) a)"),
    rule("(sub c (sub d a))", "(add a (sub c d))"),
    rule("(sub (add a c) (add b d))", "(add (sub a b) (sub c d))"),
    rule("(sub (add a b) a)", "b"),
    rule("(add (add a c) b)", "(add (add a b) c)"),
    rule("(sub (add a c) b)", "(add (sub a b) c)"),
    rule("(sub a (add b c))", "(sub (sub a b) c)"),
    each("shl shr", "(op (op a c) d)", "(op a (add c d))").when("(both (ult (or c d) 32) (ult (add c d) 32))"),
    each("shl shr", "(op (op a c) d)", "0").when("(both (ult (or c d) 32) (ule 32 (add c d)))"),
    rule("(shl (shr a c) c)", "(and a (shl -1 c))").when("(ult c 32)"),
    rule("(and (shr a c) d)", "(shr a c)").when("(both (ult c 32) (eq (and (shr -1 c) d) (shr -1 c)))"),
    rule("(select (slt a 0) (sub 0 a) a)", "(smax a (sub 0 a))"),
    rule("(xor a (and a c))", "(and a (xor c -1))"),
    each("and or xor", "(op (select p c 0) d)", "(select p (op c d) (op 0 d))"),

    // What a constant operand of a float operation leaves behind.
    rule("(mul a c)", "(shl a (msb c))").when("(both (ne c 0) (eq (and c (sub c 1)) 0))"),
    rule("(mulhigh a c)", "(shr a (sub 32 (msb c)))").when("(both (ult 1 c) (eq (and c (sub c 1)) 0))"),
    rule("(ult d (umax a c))", "(ult d a)").when("(ule c d)"),
    rule("(ule d (umax a c))", "(ule d a)").when("(ult c d)"),
    rule("(and (xor a c) d)", "(and a d)").when("(eq (and c d) 0)"),
    rule("(and (or a c) d)", "(and a d)").when("(eq (and c d) 0)"),
    rule("(slt (or a c) 0)", "(either (slt c 0) (slt a 0))"),
    rule("(select (slt a 0) (umin a c) (umax a c))", "(smax a c)").when("(sle 0 c)"),
    rule("(select (slt a 0) (umax a c) (umin a c))", "(smin a c)").when("(sle 0 c)"),
    rule("(select (slt a 0) 0 a)", "(smax a 0)"),
    rule("(select (slt a 0) a 0)", "(smin a 0)"),
    rule("(eq (and (or a c) d) 0)", "false").when("(ne (and c d) 0)"),
    rule("(ult (sar a 31) (xor a (sar a 31)))", "(slt 0 a)"),
    rule("(ult (xor a (sar a 31)) (sar a 31))", "(slt a 0)"),
    rule("(either (ult c a) (eq a 0))", "(ule c (sub a 1))"),
    rule("(both (eq a 0) (ule (and a c) d))", "(eq a 0)"),
    rule("(either (eq (and a c) 0) (eq a 0))", "(eq (and a c) 0)"),

    // What the words of a pair leave behind.
    rule("(ult d (and a c))", "false").when("(ule c d)"),
    rule("(and (umin (and a c) (and b c)) c)", "(umin (and a c) (and b c))"),
    rule("(and (umax (and a c) (and b c)) c)", "(umax (and a c) (and b c))"),
    rule("(ult a 1)", "(eq a 0)"),
    rule("(sar (sar a 31) 31)", "(sar a 31)"),
    rule("(or (shl (sar a 31) 1) (shr a 31))", "(sar a 31)"),
    rule("(sub 0 (select p 1 0))", "(select p -1 0)"),
    rule("(eq (select p c 0) 0)", "(not p)").when("(ne c 0)"),

    // WGSL rejects a constant shift that is out of range, even where its result is never used.
    each("shl shr sar", "(op a c)", "(op a (and c 31))").when("(ule 32 c)"),

    // Lowerings, for consumers that lack an operation.
    rule("(signum a)", "(smin (smax a -1) 1)").on(|dialect| !dialect.integer_sign),
    rule("(mulhigh a b)", HIGH_WORD_BY_HALVES).on(|dialect| !dialect.wide_multiply),
    rule("(clz a)", "(sub 31 (msb a))").on(|dialect| !dialect.leading_zeros),
    rule("(msb a)", MSB_BY_COMPARISONS).on(|dialect| !dialect.find_msb),
];

/// One rewrite of the table.
pub struct Rule {
    text: String,
    from: Pattern,
    to: Pattern,
    when: Pattern,
    applies: fn(Dialect) -> bool,
}

/// The inputs of a rule's [`sides`](Rule::sides) are `a`, `b`, `c`, `d` and `p`, in that order.
/// This is the number of `p`, the one truth value among them.
pub const TRUTH_INPUT: u32 = VARIABLES.len() as u32 - 1;

impl Rule {
    /// The left side, as the table writes it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The left and the right side, unsimplified. Each holds under the rule's condition.
    /// Shifts count modulo 32 in them, as in [`Op::evaluate`].
    pub fn sides(&self) -> [Template; 2] {
        [&self.from, &self.to].map(|side| {
            let mut graph = Graph::new(Dialect::default());
            let inputs = std::array::from_fn(|index| {
                Some(graph.insert(Node::new(Op::Input(index as u32), &[])))
            });
            let [value, holds] =
                [side, &self.when].map(|part| part.build(&inputs, &mut |node| graph.insert(node)));
            Template::extract(&graph, value, holds)
        })
    }
}

/// Every rule, with those that stand for several operations written out.
pub fn table() -> &'static [Rule] {
    static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
        let written_out = TABLE.iter().flat_map(|row| row.ops.split(' ').map(move |op| (row, op)));
        let rule = |(row, op): (&Row, &str)| {
            let text = row.from.replace("op", op);
            let (from, to) = (Pattern::parse(&text), Pattern::parse(&row.to.replace("op", op)));
            Rule { text, from, to, when: Pattern::parse(row.when), applies: row.applies }
        };
        written_out.map(rule).collect()
    });
    &RULES
}

/// What the first matching rule makes of a node.
pub(super) fn rewrite(graph: &mut Graph, node: Node) -> Option<Term> {
    static BY_OP: LazyLock<[Vec<&Rule>; NAMES.len()]> = LazyLock::new(|| {
        let about =
            |op| move |rule: &&Rule| matches!(rule.from, Pattern::Apply(root, _) if root == op);
        NAMES.map(|(_, op)| table().iter().filter(about(op)).collect())
    });

    let index = NAMES.iter().position(|(_, op)| discriminant(op) == discriminant(&node.op))?;
    let (rule, bindings) = BY_OP[index].iter().find_map(|rule| {
        let mut bindings = Bindings::default();
        let matched = rule.from.matches_node(graph, &node, &mut bindings)
            && (rule.applies)(graph.dialect)
            && rule.when.build(&bindings, &mut |node| node.fold().unwrap_or(Term::FALSE))
                == Term::TRUE;
        matched.then_some((rule, bindings))
    })?;
    Some(rule.to.build(&bindings, &mut |node| graph.simplify(node)))
}
