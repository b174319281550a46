//! What the standard wants of a [`Routine`], in the terms of SMT-LIB's floating-point theory.

use subnormal::format::Format;
use subnormal::routines::Integer;
use subnormal_codegen as codegen;

use super::{Computes, Routine, format_of, words_in};
use crate::oracle::operation::{Operands, Type};
use crate::proof::export::{BOOL, INPUTS, PAIR, Reading, Script, WORD, relates};
use crate::proof::problem::{Form, Parts, each_value};
use crate::proof::standard::mode;

/// A format's terms in SMT-LIB.
#[derive(Clone, Copy)]
struct Theory(Format);

impl Theory {
    fn bits(self, value: u64) -> String {
        format!("(_ bv{value} {})", self.0.bits())
    }

    /// The function that makes a float of bits, or rounds another number.
    fn to_fp(self) -> String {
        format!("(_ to_fp {} {})", self.0.exponent_bits(), self.0.fraction_bits() + 1)
    }

    /// The same, with so many exponents that nothing overflows or underflows.
    fn unbounded(self) -> String {
        format!("(_ to_fp {} {})", self.0.exponent_bits() + 4, self.0.fraction_bits() + 1)
    }

    fn float(self, bits: &str) -> String {
        format!("({} {bits})", self.to_fp())
    }

    fn flushed(self, bits: &str) -> String {
        format!(
            "(ite (fp.isSubnormal {}) (bvand {bits} {}) {bits})",
            self.float(bits),
            self.bits(self.0.sign())
        )
    }

    /// Whether `found` is `number`, or a zero of its sign where it is `tiny`.
    fn is(self, found: &str, number: &str, tiny: &str) -> String {
        let [nan, sign, zero] = [self.0.nan(), self.0.sign(), 0].map(|bits| self.bits(bits));
        let flushed = format!("(= {found} (ite (fp.isNegative {number}) {sign} {zero}))");
        format!(
            "(ite (fp.isNaN {number}) (= {found} {nan}) (ite {tiny} {flushed} (= {} {number})))",
            self.float(found)
        )
    }

    /// Whether a number with an unbounded exponent is below the normal range.
    fn is_tiny(self, unbounded: &str) -> String {
        let least = self.float(&self.bits(self.0.min_normal()));
        format!("(fp.lt (fp.abs {unbounded}) ({} RNE {least}))", self.unbounded())
    }
}

impl Routine {
    pub(in crate::proof) fn input_count(&self) -> usize {
        self.operation.operands().iter().copied().map(words_in).sum()
    }

    /// The operands that these inputs are the words of.
    pub(in crate::proof) fn operands(&self, inputs: &[u32]) -> Operands {
        let (of, mut operands) = (self.operation.operands()[0], [0; 3]);
        for (operand, words) in operands.iter_mut().zip(inputs.chunks(words_in(of))) {
            *operand =
                words.iter().rfold(0, |high, &word| high << 32 | u64::from(word)) & of.mask();
        }
        operands
    }

    /// Each operand's bits, as the arithmetic reads them.
    fn read(&self, script: &mut Script) -> Vec<String> {
        let of = self.operation.operands()[0];
        let operand = |words: &[&str]| {
            let bits = match words {
                [low, high] => format!("(concat {high} {low})"),
                _ => format!("((_ extract {} 0) {})", of.width() - 1, words[0]),
            };
            let flushing = format_of(of).filter(|_| self.flush);
            script.define(
                &format!("(_ BitVec {})", of.width()),
                &flushing.map_or(bits.clone(), |format| Theory(format).flushed(&bits)),
            )
        };
        INPUTS[..self.input_count()].chunks(words_in(of)).map(operand).collect()
    }

    pub(in crate::proof) fn pose(&self, script: &mut Script, form: Form) -> Parts {
        let is_long_product =
            self.computes == Computes::Within(Format::DOUBLE, codegen::Operation::Mul);
        if is_long_product {
            script.line(match form {
                Form::Easiest => "(declare-fun partial (Word Word) (_ BitVec 64))",
                Form::Direct => {
                    "(define-fun partial ((x Word) (y Word)) (_ BitVec 64) (product x y))"
                }
            });
            script.line(include_str!("long_product.smt2"));
        }
        let result = self.operation.results()[0];
        let sort = match result {
            Type::Order => BOOL,
            _ if result.width() == 64 => PAIR,
            _ => WORD,
        };
        let reading = if is_long_product { Reading::SharedProduct } else { Reading::Device };
        let [found, holds] = script.template(&self.template, &INPUTS, sort, reading);
        let bits =
            if result == Type::F16 { format!("((_ extract 15 0) {found})") } else { found.clone() };
        let operands = self.read(script);
        let right = if is_long_product {
            self.is_long_product(script, &operands, &bits)
        } else {
            self.is_right(&operands, &bits)
        };
        Parts { sort, found, holds, right, splits: self.splits(&operands) }
    }

    fn is_right(&self, operands: &[String], found: &str) -> String {
        use codegen::Operation::*;
        let rm = mode(self.rounding).expect("a mode of the theory");
        let (theory, operation) = match self.computes {
            Computes::Within(format, operation) => (Theory(format), operation),
            Computes::Conversion(from, to) => {
                let number =
                    format!("({} {rm} {})", Theory(to).to_fp(), Theory(from).float(&operands[0]));
                return Theory(to).is(found, &number, "false");
            }
        };
        let (x, y) = (&operands[0], &operands[operands.len() - 1]);
        let (a, b) = (theory.float(x), theory.float(y));
        let rounded = |function: &str| {
            let floats = || operands.iter().map(|bits| theory.float(bits));
            let number = format!("(fp.{function} {rm} {})", Vec::from_iter(floats()).join(" "));
            let widened =
                Vec::from_iter(floats().map(|x| format!("({} RNE {x})", theory.unbounded())));
            let tiny = match operation {
                _ if !self.flush => "false".into(),
                // A tiny sum is exact.
                Add | Sub => format!("(fp.isSubnormal {number})"),
                _ => theory.is_tiny(&format!("(fp.{function} {rm} {})", widened.join(" "))),
            };
            theory.is(found, &number, &tiny)
        };
        match operation {
            Add => rounded("add"),
            Sub => rounded("sub"),
            Mul => rounded("mul"),
            Fma => rounded("fma"),
            Div => rounded("div"),
            Sqrt => rounded("sqrt"),
            Compare(relation) => format!("(= {found} {})", relates(relation, &a, &b)),
            // The theory leaves open which of two zeros is the lesser.
            Min | Max => {
                let (function, signs) =
                    if operation == Min { ("min", "or") } else { ("max", "and") };
                let zero = theory.float(&format!("(bv{signs} {x} {y})"));
                let number = format!(
                    "(ite (and (fp.isZero {a}) (fp.isZero {b})) {zero} (fp.{function} {a} {b}))"
                );
                theory.is(found, &number, "false")
            }
            Integral(_) => theory.is(found, &format!("(fp.roundToIntegral {rm} {a})"), "false"),
            FromInteger(from, _) => {
                let function = theory
                    .to_fp()
                    .replace("to_fp", if from.signed { "to_fp" } else { "to_fp_unsigned" });
                theory.is(found, &format!("({function} {rm} {x})"), "false")
            }
            ToInteger(to, ..) => is_saturated(to, &format!("((_ to_fp 11 53) RNE {a})"), found),
            _ => unreachable!("no claim is about {operation:?}"),
        }
    }

    /// A product of doubles is compared with its exact value in binary128, which the theory rounds.
    fn is_long_product(&self, script: &mut Script, operands: &[String], found: &str) -> String {
        let (theory, [x, y]) = (Theory(Format::DOUBLE), [&operands[0], &operands[1]]);
        let rm = mode(self.rounding).expect("a mode of the theory");
        let product = format!("(long-product (long-significand {x}) (long-significand {y}))");
        let digits = script.define("(_ BitVec 128)", &product);
        script.line(&format!("(assert (is-product {digits}))"));

        let exact = format!("(exact-long-product {x} {y} {digits})");
        let tiny = match self.flush {
            true => theory.is_tiny(&format!("({} {rm} {exact})", theory.unbounded())),
            false => "false".into(),
        };
        let finite = theory.is(found, &format!("({} {rm} {exact})", theory.to_fp()), &tiny);
        let [a, b] = [x, y].map(|bits| theory.float(bits));
        let [nan, infinite, zero] = ["isNaN", "isInfinite", "isZero"]
            .map(|class| format!("(or (fp.{class} {a}) (fp.{class} {b}))"));
        let [default_nan, infinity, sign] =
            [Format::DOUBLE.nan(), Format::DOUBLE.infinity(), Format::DOUBLE.sign()]
                .map(|bits| theory.bits(bits));
        let sign = format!("(bvand (bvxor {x} {y}) {sign})");
        let special = format!(
            "(ite (or {nan} (and {infinite} {zero})) {default_nan} (ite {zero} {sign} (bvor {sign} {infinity})))"
        );
        format!("(ite (or {nan} {infinite} {zero}) (= {found} {special}) {finite})")
    }

    /// A sum of doubles is easiest for one distance between its terms' exponents at a time.
    fn splits(&self, operands: &[String]) -> Vec<String> {
        use codegen::Operation::{Add, Sub};
        if !matches!(self.computes, Computes::Within(Format::DOUBLE, Add | Sub)) {
            return Vec::new();
        }
        let [a, b] =
            [0, 1].map(|at| format!("((_ zero_extend 21) ((_ extract 62 52) {}))", operands[at]));
        let overlap = Format::DOUBLE.fraction_bits() as i32 + 3;
        each_value(&format!("(bvsub {a} {b})"), -overlap..=overlap)
    }
}

/// Whether `found` is a binary64 truncated to an integer, held to the type's range, and 0 for a NaN.
fn is_saturated(Integer { bits, signed }: Integer, number: &str, found: &str) -> String {
    let size = 2f64.powi((bits - u32::from(signed)) as i32);
    let most = u64::MAX >> (u64::BITS - bits + u32::from(signed));
    let (function, lowest, least) = if signed { ("sbv", -size, most + 1) } else { ("ubv", 0.0, 0) };
    let [low, high] =
        [lowest, size].map(|limit| format!("((_ to_fp 11 53) #x{:016x})", limit.to_bits()));
    let [zero, least, most] = [0, least, most].map(|value| format!("(_ bv{value} {bits})"));
    let within = format!("((_ fp.to_{function} {bits}) RTZ {number})");
    let held = format!(
        "(ite (fp.leq {number} {low}) {least} (ite (fp.geq {number} {high}) {most} {within}))"
    );
    format!("(= {found} (ite (fp.isNaN {number}) {zero} {held}))")
}
