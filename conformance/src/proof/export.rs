//! Templates as SMT-LIB. Whatever a device may choose becomes a free constant.

use subnormal_codegen::graph::{Node, Op, Term};
use subnormal_codegen::{Part, Relation, Template};

use super::guards::Application;
use crate::cpu::recorded::OUTCOMES;

pub(super) const INPUTS: [&str; 5] = ["x0", "x1", "x2", "x3", "x4"];
pub(super) const WORD: &str = "Word";
pub(super) const PAIR: &str = "(_ BitVec 64)";
pub(super) const BOOL: &str = "Bool";

/// What the operations mean where a device, or the proof, has a choice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    /// As on a device: a shift by 32 or more gives any word.
    Device,
    /// As on a device, and wide products are those of `product.smt2`.
    SharedProduct,
    /// As when constants are folded: shifts count modulo 32.
    Folding,
    /// For a guard rule: as on a device, of whose rounded results only some facts are known.
    Facts,
    /// For a guard rule: as on a device, whose rounded results are the theory's.
    Theory,
}

/// The declarations and definitions of a problem. Its inputs are the first of [`INPUTS`].
pub(super) struct Script {
    pub text: String,
    /// The bits of each native addition's operands after any flush, and of its result before one.
    pub additions: Vec<[String; 3]>,
    /// The uses of instructions whose results are only described.
    pub applications: Vec<Application>,
    names: usize,
}

/// The name of each node of some code.
pub(super) struct Names(Vec<String>);

impl Names {
    /// How a term of this sort is written.
    pub fn of(&self, term: Term, sort: &str) -> String {
        match term {
            Term::Node(index) => self.0[index as usize].clone(),
            Term::Const(value) if sort == BOOL => (value != 0).to_string(),
            Term::Const(value) => word(value),
        }
    }
}

impl Script {
    pub fn new(inputs: &[&str]) -> Self {
        let text = include_str!("words.smt2").into();
        let mut script = Self { text, additions: Vec::new(), applications: Vec::new(), names: 0 };
        script.count_zeros("clz", (0..32).map(|bit| (bit, 31 - bit)));
        for (input, sort) in INPUTS.iter().zip(inputs) {
            script.line(&format!("(declare-const {input} {sort})"));
        }
        script
    }

    /// Defines a function that gives the count of the last of these bits that is set, or else 32.
    pub fn count_zeros(&mut self, name: &str, counts: impl Iterator<Item = (u32, u32)>) {
        let count = counts.fold(word(32), |otherwise, (bit, count)| {
            format!("(ite (= ((_ extract {bit} {bit}) x) #b1) {} {otherwise})", word(count))
        });
        self.line(&format!("(define-fun {name} ((x Word)) Word {count})"));
    }

    pub fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// A new constant about which nothing is known.
    pub fn any(&mut self, sort: &str) -> String {
        let name = self.name("any");
        self.line(&format!("(declare-const {name} {sort})"));
        name
    }

    /// A name for a term.
    pub fn define(&mut self, sort: &str, term: &str) -> String {
        let name = self.name("t");
        self.line(&format!("(define-fun {name} () {sort} {term})"));
        name
    }

    /// Adds a template on these inputs, and gives its result, which is of sort `sort`, and its condition.
    ///
    /// # Panics
    /// If it has an inexact native instruction.
    pub fn template(
        &mut self,
        template: &Template,
        inputs: &[&str],
        sort: &str,
        reading: Reading,
    ) -> [String; 2] {
        let names = self.nodes(&template.nodes, inputs, reading);
        [names.of(template.value, sort), names.of(template.holds, BOOL)]
    }

    /// Adds code on these inputs.
    pub fn nodes(&mut self, nodes: &[Node], inputs: &[&str], reading: Reading) -> Names {
        let mut names = Names(Vec::new());
        let sort = |is_truth| if is_truth { BOOL } else { WORD };
        for node @ &Node { op, args } in nodes {
            let operands = [0, 1, 2].map(|i| names.of(args[i], sort(op.takes_truth(i))));
            names.0.push(if let Some(number) = op.input() {
                inputs[number].into()
            } else {
                let term = if reading == Reading::SharedProduct && is_wide_product(node, nodes) {
                    self.shared_product(op, &operands)
                } else {
                    self.instruction(op, &operands, reading)
                };
                self.define(if op == Op::Join { PAIR } else { sort(op.gives_truth()) }, &term)
            });
        }
        names
    }

    fn instruction(&mut self, op: Op, operands: &[String; 3], reading: Reading) -> String {
        let [a, b, c] = operands;
        let apply = |function: &str| format!("({function} {})", operands[..op.arity()].join(" "));
        let lesser = |less: &str| format!("(ite ({less} {a} {b}) {a} {b})");
        let of_guard = matches!(reading, Reading::Facts | Reading::Theory);
        match op {
            Op::Add => apply("bvadd"),
            Op::Sub => apply("bvsub"),
            Op::Mul => apply("bvmul"),
            Op::MulHigh => format!("((_ extract 63 32) (product {a} {b}))"),
            Op::And => apply("bvand"),
            Op::Or => apply("bvor"),
            Op::Xor => apply("bvxor"),
            Op::Shl => self.shift("bvshl", a, b, reading),
            Op::Shr => self.shift("bvlshr", a, b, reading),
            Op::Sar => self.shift("bvashr", a, b, reading),
            Op::UMin => lesser("bvult"),
            Op::UMax => lesser("bvugt"),
            Op::SMin => lesser("bvslt"),
            Op::SMax => lesser("bvsgt"),
            Op::Clz => apply("clz"),
            Op::Msb => format!("(bvsub {} (clz {a}))", word(31)),
            Op::Signum => {
                let [minus_one, zero, one] = [u32::MAX, 0, 1].map(word);
                format!("(ite (bvslt {a} {zero}) {minus_one} (ite (= {a} {zero}) {zero} {one}))")
            }
            Op::Eq => apply("="),
            Op::Ne => apply("distinct"),
            Op::ULt => apply("bvult"),
            Op::ULe => apply("bvule"),
            Op::SLt => apply("bvslt"),
            Op::SLe => apply("bvsle"),
            Op::Select => format!("(ite {a} {b} {c})"),
            Op::Both => apply("and"),
            Op::Either => apply("or"),
            Op::Not => apply("not"),
            Op::Join => format!("(concat {b} {a})"),
            Op::Part(Part::Low) => apply("(_ extract 31 0)"),
            Op::Part(Part::High) => apply("(_ extract 63 32)"),
            Op::SToF => self.bits(&format!("((_ to_fp 8 24) RNE {a})")),
            Op::UToF => self.bits(&format!("((_ to_fp_unsigned 8 24) RNE {a})")),
            Op::FCompare(relation) => {
                let [x, y] = [a, b].map(|operand| format!("(float {})", self.read(operand)));
                relates(relation, &x, &y)
            }
            Op::FAdd | Op::FSub | Op::FMul | Op::FFma if of_guard => {
                self.flushing(op, &operands[..op.arity()], reading)
            }
            Op::FNeg | Op::FAdd | Op::FSub | Op::FMul | Op::FFma => {
                self.arithmetic(op, &operands[..op.arity()])
            }
            Op::FDiv | Op::Function(_) if of_guard => self.estimate(op, &operands[..op.arity()]),
            Op::FDiv
            | Op::Function(_)
            | Op::Device(_)
            | Op::Across { .. }
            | Op::Routine(_)
            | Op::Input(_) => {
                panic!("only a real device knows the result of {op:?}")
            }
        }
    }

    fn shift(&mut self, function: &str, value: &str, amount: &str, reading: Reading) -> String {
        let shifted = format!("({function} {value} (bvand {amount} {}))", word(31));
        if reading == Reading::Folding {
            return shifted;
        }
        format!("(ite (bvult {amount} {}) {shifted} {})", word(32), self.any(WORD))
    }

    fn shared_product(&mut self, op: Op, [a, b, _]: &[String; 3]) -> String {
        let half = if op == Op::MulHigh { "(_ extract 63 32)" } else { "(_ extract 31 0)" };
        format!("({half} (shared-product {a} {b} {}))", self.any("(_ BitVec 64)"))
    }

    /// `bits`, or perhaps a zero of either sign if `tiny`.
    pub fn flush(&mut self, tiny: &str, bits: &str) -> String {
        let (flushes, negative) = (self.any(BOOL), self.any(BOOL));
        self.define(WORD, &format!("(ite (and {tiny} {flushes}) (zero {negative}) {bits})"))
    }

    /// An operand as an instruction reads it.
    pub fn read(&mut self, operand: &str) -> String {
        self.flush(&format!("(subnormal {operand})"), operand)
    }

    /// The bits of a float. Those of a NaN are any NaN's.
    fn bits(&mut self, float: &str) -> String {
        let bits = self.any(WORD);
        self.line(&format!("(assert (= (float {bits}) {float}))"));
        bits
    }

    fn arithmetic(&mut self, op: Op, operands: &[String]) -> String {
        let read: Vec<_> = operands.iter().map(|operand| self.read(operand)).collect();
        let apply = |mode: &str, operands: &[String]| {
            let floats: String = operands.iter().map(|x| format!(" (float {x})")).collect();
            match op {
                Op::FNeg => format!("(fp.neg{floats})"),
                Op::FAdd => format!("(fp.add {mode}{floats})"),
                Op::FSub => format!("(fp.sub {mode}{floats})"),
                Op::FMul => format!("(fp.mul {mode}{floats})"),
                _ => format!("(fp.fma {mode}{floats})"),
            }
        };
        let mut result = apply("RNE", &read);
        if operands.iter().all(|operand| INPUTS.contains(&operand.as_str())) {
            // The same value, but the solver sees at once when it is the standard's own.
            let kept: String =
                operands.iter().zip(&read).map(|(x, read)| format!(" (= {x} {read})")).collect();
            result = format!("(ite (and true{kept}) {} {result})", apply("RNE", operands));
        }
        let bits = self.bits(&result);
        if op == Op::FAdd {
            self.additions.push([&read[0], &read[1], &bits].map(String::clone));
        }
        let tiny = if matches!(op, Op::FMul | Op::FFma) {
            // A result may flush if it is tiny before rounding, even if it rounds to a normal.
            let [down, up] = ["RTN", "RTP"].map(|mode| apply(mode, &read));
            format!("(or (fp.isSubnormal {down}) (fp.isSubnormal {up}))")
        } else {
            format!("(subnormal {bits})")
        };
        self.flush(&tiny, &bits)
    }
}

/// Whether a node gives one word of a product whose high word the code needs.
fn is_wide_product(node: &Node, nodes: &[Node]) -> bool {
    matches!(node.op, Op::Mul | Op::MulHigh)
        && nodes.contains(&Node { op: Op::MulHigh, args: node.args })
}

pub(super) fn word(value: u32) -> String {
    format!("#x{value:08x}")
}

/// Whether two floats stand in a relation.
pub(super) fn relates(relation: Relation, x: &str, y: &str) -> String {
    let tests = [
        format!(" (fp.lt {x} {y})"),
        format!(" (fp.eq {x} {y})"),
        format!(" (fp.gt {x} {y})"),
        format!(" (fp.isNaN {x}) (fp.isNaN {y})"),
    ];
    let included =
        OUTCOMES.into_iter().zip(tests).filter(|(outcome, _)| relation.includes(*outcome));
    format!("(or false{})", included.map(|(_, test)| test).collect::<String>())
}
