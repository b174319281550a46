//! Poses a statement so that the solver can finish it.

use std::ops::{Range, RangeInclusive};

use subnormal::Env;
use subnormal::format::{BIAS, FRACTION_BITS, SIGN};
use subnormal_codegen::graph::{Op, Term};
use subnormal_codegen::{Operation, Template};

use super::export::{BOOL, INPUTS, Reading, Script, WORD, word};
use super::scaling::{ScaledSum, in_range, scaled, scaled_sum};
use super::{Claim, Statement, claims, guards, standard};
use crate::cpu::recorded::is_native;

/// Exponents further apart than this leave the smaller term no more than a sticky bit.
const OVERLAP: i32 = 26;

/// A statement's negation in SMT-LIB, split into cases that together cover every input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    definitions: String,
    cases: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// It may rest on a lemma or leave a product unknown, so a solution need not be a real failure.
    Easiest,
    /// Any solution is a real failure.
    Direct,
}

/// The terms that make up a problem.
pub(super) struct Parts {
    pub sort: &'static str,
    pub found: String,
    pub holds: String,
    pub right: String,
    /// Conditions to take one at a time. What they leave out is one more case.
    pub splits: Vec<String>,
}

impl Problem {
    pub(super) fn new(statement: &Statement, form: Form) -> Self {
        let mut script = Script::new(&statement.inputs());
        let Parts { sort, found, holds, right, mut splits } = match statement {
            Statement::Routine { computes, template, .. } => {
                let lemma = claims::lemma(statement);
                routine(&mut script, *computes, statement.env(), template, lemma, form)
            }
            Statement::OtherFormat(routine) => routine.pose(&mut script, form),
            Statement::Rule(sides) => rule(&mut script, sides),
            Statement::Scaling(binades) => scaling(*binades),
            Statement::Guard { rule, flush, inference } => {
                guards::pose(&mut script, *rule, *flush, inference, form)
            }
            Statement::Facts(arithmetic) => arithmetic.pose(&mut script, form),
        };
        script.line(&format!("(define-fun found () {sort} {found})"));
        script.line(&format!("(assert (and {holds} (not {right})))"));
        let earlier: String = (0..splits.len()).map(|case| format!(" case{case}")).collect();
        splits.push(format!("(not (or false false{earlier}))"));
        for (case, split) in splits.iter().enumerate() {
            script.line(&format!("(define-fun case{case} () Bool {split})"));
        }
        Self { definitions: script.text, cases: splits.len() }
    }

    /// The number of cases.
    pub fn cases(&self) -> usize {
        self.cases
    }

    /// A script that prints `unsat` for each case if the statement is true.
    pub fn script(&self) -> String {
        self.script_of(0..self.cases)
    }

    pub(super) fn script_of(&self, cases: Range<usize>) -> String {
        let checks = cases.map(|case| format!("(check-sat-assuming (case{case}))\n"));
        self.definitions.clone() + &checks.collect::<String>()
    }
}

pub(super) fn uses_fpu(template: &Template) -> bool {
    template.nodes.iter().any(|node| is_native(node.op))
}

fn sort_of(op: Op) -> &'static str {
    if op.gives_truth() { BOOL } else { WORD }
}

fn rule(script: &mut Script, sides: &[Template; 2]) -> Parts {
    let sort = match sides[0].value {
        Term::Node(root) => sort_of(sides[0].nodes[root as usize].op),
        Term::Const(_) => WORD,
    };
    let [[left, _], [found, holds]] =
        sides.each_ref().map(|side| script.template(side, &INPUTS, sort, Reading::Folding));
    Parts { sort, right: format!("(= {left} {found})"), found, holds, splits: Vec::new() }
}

fn scaling(binades: i32) -> Parts {
    let terms = ["(float x0)", "(float x1)"];
    let [a, b] = terms.map(|term| scaled(binades, term));
    let right = format!("(= (fp.add RNE {a} {b}) {})", scaled_sum(binades, terms));
    let (holds, splits) = (in_range(binades), each_distance());
    Parts { sort: BOOL, found: right.clone(), holds, right, splits }
}

/// Asserts what the lemma on scaling says of the script's scaled sum.
fn assume_scaling(script: &mut Script, operation: Operation, sum: ScaledSum) {
    let ScaledSum { ordinal, binades } = sum;
    let terms = [
        "(float x0)",
        if operation == Operation::Sub { "(fp.neg (float x1))" } else { "(float x1)" },
    ];
    let [a, b] = terms.map(|term| scaled(binades, term));
    let [first, second, result] = &script.additions[ordinal];
    let applies =
        format!("(and {} (= (float {first}) {a}) (= (float {second}) {b}))", in_range(binades));
    script.line(&format!(
        "(assert (=> {applies} (= (float {result}) {})))",
        scaled_sum(binades, terms)
    ));
}

fn routine(
    script: &mut Script,
    operation: Operation,
    env: Env,
    template: &Template,
    lemma: Option<Claim>,
    form: Form,
) -> Parts {
    // Cases don't help a guard or a reduction, nor the search for a failure that follows one.
    let whole = lemma.is_some() || (uses_fpu(template) && template.holds != Term::TRUE);
    let lemma = lemma.filter(|_| form == Form::Easiest);
    let shared = matches!(operation, Operation::Mul | Operation::Fma)
        && template.nodes.iter().any(|node| node.op == Op::MulHigh);
    let mut reading = Reading::Device;
    if shared {
        script.line(include_str!("product.smt2"));
        match form {
            Form::Easiest => reading = Reading::SharedProduct,
            Form::Direct => script.line("(assert (= unknown true-product))"),
        }
    }
    let sort = sort_of(Op::Routine(operation));
    let [found, holds] = script.template(template, &INPUTS, sort, reading);
    if let Some(Claim { statement: Statement::Routine { template: add, .. }, .. }) = &lemma {
        let right = equals_sum(script, operation, env, add, &found);
        return Parts { sort, found, holds, right, splits: Vec::new() };
    }
    if let Some(sum) = lemma.as_ref().and_then(|_| ScaledSum::find(template)) {
        assume_scaling(script, operation, sum);
    }

    let mut is_right = |env| {
        standard::is_right(script, operation, env, shared, &found)
            .expect("an operation and a mode that the theory has")
    };
    let mut right = is_right(env);
    if env.flush_inputs && uses_fpu(template) {
        // The same condition, but the solver sees at once where it has the device's own terms.
        let inputs = INPUTS[..operation.arity()].iter();
        let any: String = inputs.map(|input| format!(" (subnormal {input})")).collect();
        let unflushed = is_right(Env { flush_inputs: false, ..env });
        right = format!("(ite (or false{any}) {right} {unflushed})");
    }
    let splits = if whole { Vec::new() } else { splits(operation, shared) };
    Parts { sort, found, holds, right, splits }
}

/// Whether `found` is the sum or difference that a proven addition gives. A tiny sum is exact, so
/// it flushes just when it is subnormal.
fn equals_sum(
    script: &mut Script,
    operation: Operation,
    env: Env,
    add: &Template,
    found: &str,
) -> String {
    let flushed = |x: &str| if env.flush_inputs { format!("(flushed {x})") } else { x.into() };
    let flip = word(if operation == Operation::Sub { SIGN } else { 0 });
    let terms = [flushed("x0"), format!("(bvxor {} {flip})", flushed("x1"))];
    let [sum, _] = script.template(add, &[&terms[0], &terms[1]], WORD, Reading::Device);
    format!("(= (float {found}) (float {}))", flushed(&sum))
}

fn field(x: &str) -> String {
    format!("((_ zero_extend 24) ((_ extract 30 23) {x}))")
}

/// A case for each value of a word.
pub(super) fn each_value(term: &str, values: RangeInclusive<i32>) -> Vec<String> {
    values.map(|value| format!("(= {term} {})", word(value as u32))).collect()
}

/// A sum is easiest for one distance between its terms' exponents at a time.
fn each_distance() -> Vec<String> {
    each_value(&format!("(bvsub {} {})", field("x0"), field("x1")), -OVERLAP..=OVERLAP)
}

fn splits(operation: Operation, shared: bool) -> Vec<String> {
    match operation {
        // The solver normalizes subnormals, so for it each place of a leading one is an exponent.
        Operation::Add | Operation::Sub => {
            let leads =
                |x, place| format!("(= ((_ extract 30 {place}) {x}) (_ bv1 {}))", 31 - place);
            let places = (0..FRACTION_BITS).flat_map(|a| (0..FRACTION_BITS).map(move |b| (a, b)));
            let tiny = places.map(|(a, b)| format!("(and {} {})", leads("x0", a), leads("x1", b)));
            let other = |case| format!("(and {case} (not (and (subnormal x0) (subnormal x1))))");
            each_distance().into_iter().map(other).chain(tiny).collect()
        }
        Operation::Fma if shared => {
            let product = format!("(bvsub (bvadd (exponent x0) (exponent x1)) {})", word(BIAS));
            each_value(&format!("(bvsub {product} {})", field("x2")), -OVERLAP - 1..=2 * OVERLAP)
        }
        _ => Vec::new(),
    }
}
