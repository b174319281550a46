//! Rounded arithmetic and the device's estimates, as the proofs of the guard rules see them.
//!
//! A rule is about the exponents of a result's highest and lowest ones, and not about the bits in
//! between. `facts.smt2` says what each rounded operation does to those. Each rule is proved from
//! these facts, in a moment. The facts are proved against the theory, which takes minutes, but they
//! do not change when a rule does.

use subnormal::format::SIGN;
use subnormal_codegen::Function;
use subnormal_codegen::graph::Op;

use crate::proof::export::{BOOL, INPUTS, Reading, Script, WORD, word};
use crate::proof::problem::{Form, Parts, each_value};

/// Binary64 terms whose exponents are further apart than this do not overlap.
const DOUBLE_OVERLAP: i32 = 54;

/// A rounded operation of the theory, about which the proofs of the guard rules use some facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// `fp.add`.
    Sum,
    /// `fp.mul`.
    Product,
    /// `fp.fma`.
    Fma,
    /// `fp.div`.
    Quotient,
    /// `fp.sqrt`.
    Root,
}

/// A result that is rounded to nearest, with subnormals kept.
pub(super) struct Rounded {
    pub bits: String,
    /// Whether it was below 2^-126, and not zero, before rounding.
    pub tiny: String,
}

impl Arithmetic {
    /// Each of them.
    pub const ALL: [Self; 5] = [Self::Root, Self::Quotient, Self::Sum, Self::Product, Self::Fma];

    /// Its name in `facts.smt2`, its function in the theory, and its number of operands.
    fn row(self) -> (&'static str, &'static str, usize) {
        match self {
            Self::Sum => ("sum", "fp.add", 2),
            Self::Product => ("product", "fp.mul", 2),
            Self::Fma => ("fma", "fp.fma", 3),
            Self::Quotient => ("quotient", "fp.div", 2),
            Self::Root => ("root", "fp.sqrt", 1),
        }
    }

    pub(in crate::proof) fn name(self) -> &'static str {
        self.row().0
    }

    pub(in crate::proof) fn arity(self) -> usize {
        self.row().2
    }

    fn facts(self, operands: &[String], Rounded { bits, tiny }: &Rounded) -> String {
        format!("({}-facts {} {bits} {tiny})", self.name(), operands.join(" "))
    }

    /// That this is the theory's result.
    fn defines(self, operands: &[String], Rounded { bits, tiny }: &Rounded) -> String {
        let floats: String = operands.iter().map(|x| format!(" (float {x})")).collect();
        let [nearest, down, up] =
            ["RNE", "RTN", "RTP"].map(|mode| format!("({} {mode}{floats})", self.row().1));
        let is_tiny = format!("(or (fp.isSubnormal {down}) (fp.isSubnormal {up}))");
        format!("(and (= (float {bits}) {nearest}) (= {tiny} {is_tiny}))")
    }

    /// The problem that proves the facts about it.
    pub(in crate::proof) fn pose(self, script: &mut Script, form: Form) -> Parts {
        script.declare_facts();
        let operands = Vec::from_iter(INPUTS[..self.arity()].iter().map(ToString::to_string));
        let result = Rounded { bits: script.any(WORD), tiny: script.any(BOOL) };
        let (holds, right) = (self.defines(&operands, &result), self.facts(&operands, &result));
        let Rounded { bits, tiny } = result;
        if self != Self::Fma || form == Form::Direct {
            return Parts { sort: WORD, found: bits, holds, right, splits: Vec::new() };
        }
        script.line(include_str!("fma.smt2"));
        // Each case is a way for one link of the argument to fail.
        let of_result = format!("(of-result {bits} {tiny})");
        let mut splits = vec![
            format!("(and (not by-steps) {holds} (not {right}))"),
            "(and by-steps widens (not of-addend))".into(),
            "(and by-steps of-product of-addend (not addable))".into(),
            format!("(and (narrows {bits} {tiny}) (not {of_result}))"),
            format!("(and by-steps of-product of-addend of-sum {of_result} (not {right}))"),
        ];
        let sum_fails = "(and addable adds (not of-sum))";
        let holds = format!("(or {} {sum_fails})", splits.join(" "));
        // The sum is easiest for one distance between its terms at a time. The rest are the last case.
        let distances = each_value("(bvsub (high p) (high z))", -DOUBLE_OVERLAP..=DOUBLE_OVERLAP);
        splits.extend(distances.iter().map(|distance| format!("(and {sum_fails} {distance})")));
        Parts { sort: WORD, found: bits, holds, right: "false".into(), splits }
    }
}

/// An instruction whose result is only described, so that two uses of it must be tied together.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Described {
    Rounded(Arithmetic),
    Estimated(Op),
}

/// A use of a [`Described`] instruction.
pub(in crate::proof) struct Application {
    of: Described,
    operands: Vec<String>,
    results: [String; 2],
}

impl Script {
    pub(super) fn declare_facts(&mut self) {
        self.count_zeros("ctz", (0..32).rev().map(|bit| (bit, bit)));
        self.line(include_str!("facts.smt2"));
    }

    /// A result about which nothing is known yet, but that equal operands give it again.
    fn describe(&mut self, of: Described, operands: &[String]) -> Rounded {
        let [bits, tiny] = [WORD, BOOL].map(|sort| self.any(sort));
        let repeats = |earlier: &Application| {
            let pairs = earlier.operands.iter().zip(operands);
            let equal: String = pairs.map(|(x, y)| format!(" (= {x} {y})")).collect();
            let [their_bits, their_tiny] = &earlier.results;
            let agree = format!("(and (same {bits} {their_bits}) (= {tiny} {their_tiny}))");
            format!("(assert (=> (and true{equal}) {agree}))\n")
        };
        self.text.extend(self.applications.iter().filter(|earlier| earlier.of == of).map(repeats));
        let results = [bits.clone(), tiny.clone()];
        self.applications.push(Application { of, operands: operands.into(), results });
        Rounded { bits, tiny }
    }

    /// A result of which only the facts are known, or under any other reading the theory's own.
    pub(super) fn rounded(&mut self, of: Arithmetic, operands: &[String], by: Reading) -> Rounded {
        let result = self.describe(Described::Rounded(of), operands);
        let says = if by == Reading::Facts { Arithmetic::facts } else { Arithmetic::defines };
        self.line(&format!("(assert {})", says(of, operands, &result)));
        result
    }

    /// A native sum, difference, product or fused multiply-add, which may flush.
    pub(in crate::proof) fn flushing(
        &mut self,
        op: Op,
        operands: &[String],
        by: Reading,
    ) -> String {
        let mut read: Vec<_> = operands.iter().map(|operand| self.read(operand)).collect();
        if op == Op::FSub {
            read[1] = negated(&read[1]);
        }
        let kinds = [(Op::FMul, Arithmetic::Product), (Op::FFma, Arithmetic::Fma)];
        let of = kinds.iter().find(|(known, _)| *known == op).map_or(Arithmetic::Sum, |row| row.1);
        let Rounded { bits, tiny } = self.rounded(of, &read, by);
        self.flush(&tiny, &bits)
    }

    /// A native quotient or function, of which `estimates.smt2` says what is assumed.
    pub(in crate::proof) fn estimate(&mut self, op: Op, operands: &[String]) -> String {
        let Rounded { bits, .. } = self.describe(Described::Estimated(op), operands);
        let name =
            if let Op::Function(function) = op { assumption(function) } else { Some("quotient") };
        if let Some(name) = name {
            self.line(&format!("(assert (estimates-{name} {} {bits}))", operands.join(" ")));
        }
        bits
    }
}

pub(super) fn negated(x: &str) -> String {
    format!("(bvxor {x} {})", word(SIGN))
}

/// Its name in `estimates.smt2`, if anything is assumed of it.
fn assumption(function: Function) -> Option<&'static str> {
    use Function::*;
    Some(match function {
        Exp => "exp",
        Exp2 => "exp2",
        Pow => "pow",
        Sqrt => "sqrt",
        InverseSqrt => "inverse-sqrt",
        Sin | Tan | Asin | Atan | Sinh | Tanh | Asinh | Atanh => "odd",
        Log | Log2 | Cos | Cosh | Acos | Acosh => "other",
        Atan2 => return None,
    })
}
