//! Which tests the analysis chooses. A plan that tests too much is sound, so only this notices it.

use std::fmt::Write;

use super::regions::{Sample, method, samples};
use crate::graph::{Graph, Op, Term, live};
use crate::guard::check::Test;
use crate::guard::{Guard, LiveRegion, Tests};
use crate::{Function, Operation, Relation, Template};

/// A region from a formula in postfix order, and each node's part of that formula. What is left on
/// the stack are the roots.
fn parse(formula: &str, flush: bool) -> (Sample, Vec<String>) {
    use Operation::*;
    let method = method(flush, true);
    let (mut graph, mut names) = (Graph::new(method.dialect), Vec::new());
    let mut stack: Vec<(Term, String)> = Vec::new();
    let symbols = [("+", Add), ("-", Sub), ("*", Mul), ("/", Div), ("~/", ApproximateDiv)];
    let others = [("<", Compare(Relation::LESS)), ("Floor", Integral(subnormal::Rounding::Down))];
    let functions = Function::ALL.iter().map(|&it| (format!("~{it:?}"), Approximate(it)));
    let operations: Vec<_> = (symbols.into_iter().chain(others))
        .map(|(name, operation)| (name.to_string(), operation))
        .chain(functions)
        .chain(Operation::all().into_iter().map(|operation| (format!("{operation:?}"), operation)))
        .collect();
    for token in formula.split(' ') {
        if let Ok(number) = token.parse::<f32>() {
            stack.push((Term::Const(number.to_bits()), token.into()));
            continue;
        }
        let input = Op::Input(token.as_bytes()[0].wrapping_sub(b'a').into());
        let known = operations.iter().find(|(name, _)| name == token);
        let op = known.map_or(input, |known| Op::Routine(known.1));
        let (operands, mut parts): (Vec<_>, Vec<_>) =
            stack.drain(stack.len() - op.arity()..).unzip();
        parts.push(token.into());
        stack.push((graph.apply(op, &operands), parts.join(" ")));
        names.resize(graph.nodes().len(), parts.join(" "));
    }
    (Sample { graph, roots: stack.into_iter().map(|(root, _)| root).collect(), method }, names)
}

/// The guard, its screen, and the plan that tests nothing.
fn plan(Sample { graph, roots, method }: &Sample) -> (Guard, Option<Tests>, Guard) {
    let live = live(graph.nodes(), roots.iter().copied());
    let is_native = |operation| Template::native(operation, *method).holds != Term::FALSE;
    let nodes = graph.nodes().iter().zip(&live);
    let candidates: Vec<_> =
        nodes.map(|(node, &live)| live && node.op.routine().is_some_and(is_native)).collect();
    let region = LiveRegion { graph, roots, live: &live, flush: method.flush };
    let guard = Guard::derive(&region, &candidates);
    let screen = guard.screen(&region);
    (guard, screen, Guard::untested(&region, &candidates))
}

fn describe(formula: &str, flush: bool) -> String {
    let (sample, names) = parse(formula, flush);
    let (guard, screen, _) = plan(&sample);
    let list = |tests: &Tests| {
        let test =
            |(test, name): (&Option<Test>, _)| Some(format!("[{name}] {}", test.as_ref()?.floor));
        let tests: Vec<_> = tests.iter().zip(&names).filter_map(test).collect();
        if tests.is_empty() { "nothing".into() } else { tests.join(", ") }
    };
    let native = guard.fast.iter().filter(|&&fast| fast).count();
    let screen = screen.map(|tests| format!("; screens {}", list(&tests))).unwrap_or_default();
    format!("{native} native; tests {}{screen}", list(&guard.tests))
}

#[test]
fn the_floors_are_those_of_the_manual() {
    assert_eq!(describe("a b +", true), "1 native; tests [a] -103, [b] -103");
    assert_eq!(describe("a b *", true), "1 native; tests [a] -63, [b] -63");
    assert!(describe("a b + c d + * e +", true).starts_with("4 native; tests [a] -40, [b] -40"));
    for formula in ["x 1 +", "x 0.5 <"] {
        assert_eq!(describe(formula, false), "1 native; tests nothing");
    }
}

#[rustfmt::skip]
const FORMULAS: &[&str] = &[
    "a b +", "a b -", "a b *", "a a *", "a b c Fma", "a b /", "a 3 /", "a 1e10 /", "a 3e9 ~/", "a b ~/ c *",
    "a Sqrt", "a b <", "a 1e-38 <", "a 1.2e-38 <", "a 7e-31 +", "a 8e-31 +", "a 0 +", "a inf *",
    "a Neg Abs Neg b *", "a Abs b Abs + c *", "a Abs b Abs - c *", "a 0.001 Max 0.5 *", "a -1 Max b *",
    "a 0 Max b Abs + c *", "a 1e-40 Max b +", "a Abs 1e-40 Max b b * + Sqrt", "a 1 Max b 2 Max Min c *",
    "a Saturate b Saturate + c *", "a Floor b *", "a Floor 0.75 * 0.25 - b *", "a Sign b *",
    "a ~Exp b *", "a ~Exp2 b ~Exp2 *", "a b ~Pow c *", "a ~Log", "a ~Sin", "a ~Cos", "a b ~Atan2",
    "a ~Sqrt b * c *", "a ~InverseSqrt b *", "a b * c * d *", "a b * c * d * e * f *",
    "a b * c d * + e f * +", "a a * b b * + c c * +", "a 0.5 * b 0.25 * + c 2 * +",
    "a b * c * a b * d *", "a b + c + a b + d +", "a b * c * Neg", "a b * 1 + c * d * e *",
    "a b * c * d * e f + *", "a b * c * d e + f + g + *", "a b + c + d + e f * g * *", "a b * c * d * e f + g + h + +",
    "a b + c + d + e f * g * h * +", "a a * b b * * c d + e + f + *", "a b + c + d + e e * +",
    "a 1e-45 Max b +", "a 0 Max b * c * d * e *", "a Floor b ~/ c * d * e * f * g * h *",
    "a Abs 1 Max b b * - c + d + e + f + g +", "a Abs 1e-20 Max b b * - c + d + e + f + g +",
];

/// The formulas in each mode. Their inputs are the first eight.
pub fn formulas() -> impl Iterator<Item = Sample> {
    FORMULAS.iter().flat_map(|formula| [false, true].map(|flush| parse(formula, flush).0))
}

#[test]
fn the_plans_of_formulas() {
    let mut text = String::new();
    for formula in FORMULAS {
        let [preserve, flush] = [false, true].map(|flush| describe(formula, flush));
        writeln!(text, "{formula}: {preserve}").unwrap();
        if !preserve.starts_with(&flush) {
            writeln!(text, "    under flush: {flush}").unwrap();
        }
    }
    insta::with_settings!({ prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!(text);
    });
}

/// More native operations, fewer tests and lower floors are better.
#[test]
fn the_totals_of_random_plans() {
    let (mut native, mut untested, mut tests) = (0, 0, [Vec::new(), Vec::new()]);
    for sample in samples(12) {
        let (guard, screen, without_tests) = plan(&sample);
        native += guard.fast.iter().filter(|&&fast| fast).count();
        untested += without_tests.fast.iter().filter(|&&fast| fast).count();
        tests[0].extend(guard.tests.into_iter().flatten());
        tests[1].extend(screen.into_iter().flatten().flatten());
    }
    let [guards, screens] = tests.map(|tests| {
        let cost: usize = tests.iter().map(|test| test.passes.cost()).sum();
        let floors: i32 = tests.iter().map(|test| test.floor).sum();
        format!("{} tests, {cost} instructions, floors that add up to {floors}", tests.len())
    });
    let totals = format!(
        "native: {native}, of which {untested} need no test\nguards: {guards}\nscreens: {screens}"
    );
    insta::with_settings!({ prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!(totals);
    });
}
