//! The rules table: each rule is an identity, and the emitted code shows that they were applied.

use subnormal::Rounding;
use subnormal::format::Format;
use subnormal::routines::Integer;
use subnormal_codegen::graph::rules::{self, Dialect, TRUTH_INPUT};
use subnormal_codegen::graph::{Node, Op, Term};
use subnormal_codegen::{Method, Operation, Part, Relation, Template};

const OPERATIONS: [Operation; 14] = [
    Operation::Add,
    Operation::Sub,
    Operation::Mul,
    Operation::Fma,
    Operation::Div,
    Operation::Sqrt,
    Operation::Sign,
    Operation::Min,
    Operation::Ldexp,
    Operation::Compare(Relation::LESS),
    Operation::Integral(Rounding::Down),
    Operation::Narrow(Format::HALF, Rounding::NearestEven),
    Operation::ToInteger(Integer::I32, Rounding::TowardZero, Part::Low),
    Operation::FromInteger(Integer::I32, Rounding::NearestEven),
];

const EVERYTHING: Dialect =
    Dialect { wide_multiply: true, leading_zeros: true, find_msb: true, integer_sign: true };

/// Seeded words of the kinds that rules' conditions ask for: shift counts, lone bits and masks.
fn words() -> impl FnMut() -> u32 {
    let mut state = 1_u64;
    move || {
        state = state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        let (random, place) = ((state >> 32) as u32, (state >> 24) as u32 % 32);
        let (bit, high) = (1 << place, u32::MAX << place);
        let kinds = [random, random, place, place + 16, bit, high, !high, random >> place];
        kinds[(state >> 29) as usize % kinds.len()]
    }
}

fn templates(dialect: Dialect) -> impl Iterator<Item = Template> {
    let method = Method { dialect, ..Method::default() };
    OPERATIONS
        .into_iter()
        .map(move |operation| Template::clone(&Template::exact(operation, method)))
}

#[test]
fn every_rule_is_an_identity() {
    let mut word = words();
    for rule in rules::table() {
        let [from, to] = rule.sides();
        let mut applicable = 0;
        for _ in 0..8000 {
            let mut inputs = Vec::from_iter((0..=TRUTH_INPUT).map(|_| word()));
            inputs[TRUTH_INPUT as usize] &= 1;
            let left = from.evaluate(&inputs);
            assert_eq!(left, to.evaluate(&inputs), "{} for {inputs:08X?}", rule.text());
            applicable += usize::from(left.is_some());
        }
        assert!(applicable >= 100, "{} applied only {applicable} times", rule.text());
    }
}

#[test]
fn no_rule_touches_a_float_operation() {
    for rule in rules::table() {
        let mut ops = rule.sides().into_iter().flat_map(|side| side.nodes).map(|node| node.op);
        let float = |op| {
            matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FFma | Op::FDiv | Op::Routine(_))
        };
        assert!(!ops.any(float), "{}", rule.text());
    }
}

#[test]
fn each_target_lowering_removes_its_operation_and_keeps_the_results() {
    let by_msb = Dialect { leading_zeros: false, ..EVERYTHING };
    let lowerings = [
        (Op::MulHigh, EVERYTHING, Dialect { wide_multiply: false, ..EVERYTHING }),
        (Op::Signum, EVERYTHING, Dialect { integer_sign: false, ..EVERYTHING }),
        (Op::Clz, EVERYTHING, by_msb),
        (Op::Msb, by_msb, Dialect { find_msb: false, ..by_msb }),
    ];
    let mut word = words();
    for (op, with, without) in lowerings {
        let has_it = |template: &Template| template.nodes.iter().any(|node| node.op == op);
        assert!(templates(with).any(|template| has_it(&template)), "nothing uses {op:?}");
        for (before, after) in templates(with).zip(templates(without)) {
            assert!(!has_it(&after), "{op:?} is left");
            for _ in 0..500 {
                let operands = [word(), word(), word()];
                assert_eq!(before.evaluate(&operands), after.evaluate(&operands), "{op:?}");
            }
        }
    }
}

/// Whether some `op` still has two constants below it that could be one.
fn has_nested_constants(template: &Template, op: Op) -> bool {
    let is_constant = |term: &Term| matches!(term, Term::Const(_));
    let carries_constant = |term: &Term| match *term {
        Term::Const(_) => true,
        Term::Node(index) => {
            let inner = &template.nodes[index as usize];
            inner.op == op && inner.operands().iter().filter(|term| is_constant(term)).count() == 1
        }
    };
    let nested = |node: &Node| {
        let operands = node.operands();
        node.op == op && operands.iter().all(carries_constant) && !operands.iter().all(is_constant)
    };
    template.nodes.iter().any(nested)
}

/// The template with a rule's `c` and `d` as constants.
fn with_constants(mut template: Template) -> Template {
    let nodes = template.nodes.clone();
    for term in template.nodes.iter_mut().flat_map(|node| &mut node.args) {
        if let Term::Node(index) = *term
            && let Op::Input(number @ (2 | 3)) = nodes[index as usize].op
        {
            *term = Term::Const(number);
        }
    }
    template
}

#[test]
fn nested_integer_constants_are_gathered() {
    for (name, op) in
        [("add", Op::Add), ("mul", Op::Mul), ("and", Op::And), ("or", Op::Or), ("xor", Op::Xor)]
    {
        for shape in ["(op (op a c) d)", "(op (op a c) (op b d))"] {
            let text = shape.replace("op", name);
            let rule = rules::table().iter().find(|rule| rule.text() == text).expect(&text);
            let nested = rule.sides().map(|side| has_nested_constants(&with_constants(side), op));
            assert_eq!(nested, [true, false], "{text}");
        }
        for (template, operation) in templates(EVERYTHING).zip(OPERATIONS) {
            assert!(!has_nested_constants(&template, op), "{name} in {operation:?}");
        }
    }
}
