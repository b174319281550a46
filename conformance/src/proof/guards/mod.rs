//! The proofs of the rules that decide which tests a guard needs.
//!
//! The pass walks a region and keeps some knowledge of each value: see `knowledge.smt2`. Each claim
//! is one step of the induction over that walk. It takes any operands, any knowledge that is true of
//! them and any device, and shows that the knowledge which the rule derives is true of the result.
//! That includes the result's being right.

mod arithmetic;

pub(super) use arithmetic::Application;
pub use arithmetic::Arithmetic;
use arithmetic::{Rounded, negated};
use subnormal::format::{MIN_NORMAL, SIGN};
use subnormal_codegen::graph::{Op, Term};
use subnormal_codegen::guard::{Inference, Knowledge, Rule};
use subnormal_codegen::{Operation, Template};

use super::export::{BOOL, INPUTS, Names, Reading, Script, WORD, relates, word};
use super::problem::{Form, Parts};

/// The parts of a [`Knowledge`] with their sorts, in the order in which `knows` takes them.
fn parts(knowledge: Knowledge) -> [(&'static str, Term, &'static str); 7] {
    let Knowledge { floor, quantum, positive, nonzero, may_be_wrong, below, vanishes } = knowledge;
    [
        ("floor", floor, WORD),
        ("quantum", quantum, WORD),
        ("positive", positive, BOOL),
        ("nonzero", nonzero, BOOL),
        ("may-be-wrong", may_be_wrong, BOOL),
        ("below", below, WORD),
        ("vanishes", vanishes, BOOL),
    ]
}

/// Names the parts of some knowledge after their `owner`, and gives the condition that it is true.
fn knows(
    script: &mut Script,
    names: &Names,
    owner: &str,
    knowledge: Knowledge,
    [right, fast]: [&str; 2],
) -> String {
    let mut arguments = String::new();
    for (part, term, sort) in parts(knowledge) {
        script.line(&format!("(define-fun {owner}-{part} () {sort} {})", names.of(term, sort)));
        arguments += &format!(" {owner}-{part}");
    }
    script.line(&format!("(define-fun {owner}-right () Word {right})"));
    script.line(&format!("(define-fun {owner}-fast () Word {fast})"));
    format!("(knows{arguments} {right} {fast})")
}

/// The operands and the result, as a problem names them.
pub(super) fn owners(inference: &Inference) -> impl Iterator<Item = &'static str> {
    ["a", "b", "c"][..inference.premises.len()].iter().copied().chain(["result"])
}

/// The names whose values [`explain`] takes.
pub(super) fn explaining_names(owner: &str) -> [String; 9] {
    [
        "right",
        "fast",
        "floor",
        "quantum",
        "positive",
        "nonzero",
        "may-be-wrong",
        "below",
        "vanishes",
    ]
    .map(|part| format!("{owner}-{part}"))
}

/// A value of a counterexample, and what the analysis holds to be true of it.
pub(super) fn explain(owner: &str, values: [u32; 9]) -> String {
    let [right, fast, floor, quantum, positive, nonzero, may_be_wrong, below, vanishes] = values;
    let [floor, quantum, below] = [floor, quantum, below].map(u32::cast_signed);
    let is_wrong = may_be_wrong != 0;
    let clauses = [
        (positive != 0, ", positive".into()),
        (nonzero != 0, ", nonzero".into()),
        (is_wrong && below != Knowledge::ANY_SIZE, format!(", wrong only below 2^{below}")),
        (is_wrong && vanishes != 0, ", wrong only as a zero or a NaN".into()),
    ];
    let clauses: String = clauses.into_iter().filter(|clause| clause.0).map(|it| it.1).collect();
    format!(
        "{owner} is {right:08X}, and {fast:08X} on the fast path; \
         taken for at least 2^{floor}, a multiple of 2^{quantum}{clauses}"
    )
}

pub(super) fn pose(
    script: &mut Script,
    rule: Rule,
    flush: bool,
    inference: &Inference,
    form: Form,
) -> Parts {
    let count = inference.nodes.iter().filter_map(|node| node.op.input()).max().unwrap_or(0) + 1;
    let input = |at: usize| if at < 3 { INPUTS[at].into() } else { script.any(WORD) };
    let inputs: Vec<String> = (0..count).map(input).collect();
    let names = script.nodes(&inference.nodes, &borrowed(&inputs), Reading::Device);

    script.declare_facts();
    script.line(&format!("(define-fun flush () Bool {flush})"));
    script.line(&format!("(define-fun limit () Word {})", names.of(inference.limit, WORD)));
    script.line(&format!("(define-fun any-size () Word {})", word(Knowledge::ANY_SIZE as u32)));
    script.line(include_str!("knowledge.smt2"));
    script.line(include_str!("estimates.smt2"));
    let [lowest, highest] =
        [Inference::LIMITS.start(), Inference::LIMITS.end()].map(|&limit| word(limit as u32));
    script.line(&format!("(assert (between {lowest} limit {highest}))"));

    let (mut right, mut fast, mut plain) = (Vec::new(), Vec::new(), String::new());
    for (premise, owner) in inference.premises.iter().zip(owners(inference)) {
        let [x, y] = [premise.right, premise.fast].map(|term| names.of(term, WORD));
        let known = knows(script, &names, owner, premise.knowledge, [&x, &y]);
        let is_constant = names.of(premise.is_constant, BOOL);
        script.line(&format!("(assert (ite {is_constant} (= {x} {y}) {known}))"));
        let tight = format!("(and (= {owner}-floor (top {x})) (= {owner}-quantum (bottom {x})))");
        plain += &format!(" (=> (and {is_constant} (regular {x})) {tight})");
        right.push(x);
        fast.push(y);
    }
    if let ([a, b, ..], [x, y, ..]) = (&right[..], &fast[..]) {
        let are_same = names.of(inference.are_same, BOOL);
        script.line(&format!("(assert (=> {are_same} (and (= {a} {b}) (= {x} {y}))))"));
    }

    let reading = if form == Form::Easiest { Reading::Facts } else { Reading::Theory };
    let mut step = Step { script, flush, reading, holds: "true".into(), must: "true".into() };
    let operands = right;
    let [right, fast] = step.results(rule, inference, &operands, &fast);
    let Step { holds, must, .. } = step;
    for operand in operands {
        plain += &format!(" (congruent {operand} {right})");
    }
    let known = knows(script, &names, "result", inference.conclusion, [&right, &fast]);
    // No input fails `plain`. Showing that in a case of its own lets the solver lean on it after.
    let splits = (form == Form::Easiest).then(|| format!("(not (and true true{plain}))"));
    Parts {
        sort: WORD,
        found: fast,
        holds: format!("(and {} {holds})", names.of(inference.applies, BOOL)),
        right: format!("(and {known} {must})"),
        splits: splits.into_iter().collect(),
    }
}

fn borrowed(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

/// The computation that a rule is about.
struct Step<'s> {
    script: &'s mut Script,
    flush: bool,
    reading: Reading,
    /// The native template's own condition, which the guard tests too.
    holds: String,
    /// What must be true beside the conclusion.
    must: String,
}

impl Step<'_> {
    /// The right result and the fast path's, from their operands.
    fn results(
        &mut self,
        rule: Rule,
        inference: &Inference,
        right: &[String],
        fast: &[String],
    ) -> [String; 2] {
        match rule {
            Rule::Constant | Rule::Test | Rule::Confirm => [right[0].clone(), fast[0].clone()],
            Rule::Exact(op) => {
                let result = match op.routine() {
                    _ if op == Op::Select => {
                        format!("(ite {} {} {})", self.script.any(BOOL), right[1], right[2])
                    }
                    Some(operation) if !inference.conclusion.is_empty() => {
                        self.right(operation, right)
                    }
                    // Where the rule says nothing, it must hold of any word.
                    Some(_) | None => self.script.any(WORD),
                };
                [result.clone(), result]
            }
            Rule::SignChange(operation) => [right, fast].map(|x| self.right(operation, x)),
            Rule::Native(operation @ (Operation::Div | Operation::Sqrt)) => {
                let result = self.refined(operation, right);
                [result.clone(), result]
            }
            Rule::Native(operation) | Rule::Untested(operation) => {
                [self.right(operation, right), self.native(operation, fast, self.reading)]
            }
        }
    }

    /// A template's result as a word, and its condition.
    fn run(&mut self, code: &Template, of: Operation, x: &[String], by: Reading) -> [String; 2] {
        let sort = if of.gives_truth() { BOOL } else { WORD };
        let [value, holds] = self.script.template(code, &borrowed(x), sort, by);
        [if of.gives_truth() { as_word(&value) } else { value }, holds]
    }

    fn native(&mut self, operation: Operation, operands: &[String], by: Reading) -> String {
        let template = Template::native(operation, Rule::method(self.flush));
        let [value, holds] = self.run(&template, operation, operands, by);
        self.holds = holds;
        value
    }

    /// The standard's result for the arithmetic and the comparisons. For the rest it is that of the
    /// emitted fallback, on the same device.
    fn right(&mut self, operation: Operation, operands: &[String]) -> String {
        use Operation::*;
        let flushed = |x: &String| if self.flush { format!("(flushed {x})") } else { x.clone() };
        let mut read: Vec<_> = operands.iter().map(flushed).collect();
        let arithmetic = match operation {
            Add => Arithmetic::Sum,
            Sub => {
                read[1] = negated(&read[1]);
                Arithmetic::Sum
            }
            Mul => Arithmetic::Product,
            Fma => Arithmetic::Fma,
            Div => Arithmetic::Quotient,
            Sqrt => Arithmetic::Root,
            Compare(relation) => {
                let [a, b] = [0, 1].map(|at| format!("(float {})", read[at]));
                return as_word(&relates(relation, &a, &b));
            }
            Fmod | Modulo | Remainder | Neg | Abs | Sign | Saturate | Min | Max | Integral(_)
            | Ldexp | FrexpFraction | FrexpPower | ModfFraction | Narrow(..) | Widen(_)
            | ToDouble(_) | FromDouble(_) | ToInteger(..) | FromInteger(..) | ApproximateDiv
            | Approximate(_) => return self.fallback(operation, operands),
        };
        let Rounded { bits, tiny } = self.script.rounded(arithmetic, &read, self.reading);
        if !self.flush {
            return bits;
        }
        // A tiny result that rounds up to 2^-126 may or may not flush: the rules hold for both.
        let [sign, least] = [SIGN, MIN_NORMAL].map(word);
        let stays = format!("(and (= (magnitude {bits}) {least}) {})", self.script.any(BOOL));
        format!("(ite (and {tiny} (not {stays})) (bvand {bits} {sign}) {bits})")
    }

    fn fallback(&mut self, operation: Operation, operands: &[String]) -> String {
        let method = Rule::method(self.flush);
        let [value, _] =
            self.run(&Template::exact(operation, method), operation, operands, self.reading);
        value
    }

    /// A quotient or root that is refined from an estimate. That it converges is beyond the solver,
    /// so the result is taken to be right. The rule must see to what that rests on: no operand is
    /// subnormal, nor is the residual that any estimate leaves, nor is the result.
    fn refined(&mut self, operation: Operation, operands: &[String]) -> String {
        self.native(operation, operands, Reading::Facts);
        let terms = [self.script.any(WORD), self.script.any(WORD), operands[0].clone()];
        let Rounded { tiny, .. } = self.script.rounded(Arithmetic::Fma, &terms, self.reading);
        let result = self.right(operation, operands);
        let values = operands.iter().chain([&result]);
        let subnormal: String = values.map(|x| format!(" (subnormal {x})")).collect();
        self.must = format!("(not (or (and (regular {}) {tiny}){subnormal}))", operands[0]);
        result
    }
}

fn as_word(truth: &str) -> String {
    format!("(ite {truth} {} {})", word(1), word(0))
}
