//! Random programs that mix widths, against the exact reference. `SUBNORMAL_SHADERS=N` runs N of each kind.
//!
//! Every variable is `precise`, so that `spirv-opt` has no licence to change a result.

use subnormal::{Env, Rounding};
use subnormal_conformance::oracle::cases::{Rng, edges};
use subnormal_conformance::oracle::operation::{Operation, Type};
use subnormal_conformance::oracle::reference;
use subnormal_testkit::optimize;

use super::{assert_exact, names, runs, shader};

/// The variables, which are also the inputs and the results.
const COUNT: usize = 9;

/// An operation's name after its format, and its GLSL, with `A`, `B` and `C` for the operands.
const FORMS: [(&str, &str); 13] = [
    ("add", "(A + B)"),
    ("add", "(A + B)"),
    ("sub", "(A - B)"),
    ("mul", "(A * B)"),
    ("mul", "(A * B)"),
    ("mulAdd", "fma(A, B, C)"),
    ("div", "(A / B)"),
    ("sqrt", "sqrt(A)"),
    ("abs", "abs(A)"),
    ("neg", "(-A)"),
    ("minimumNumber", "min(A, B)"),
    ("maximumNumber", "max(A, B)"),
    ("roundToInt", "roundEven(A)"),
];

enum Expression {
    Variable(usize),
    Constant(Type, f64),
    Apply(Operation, String, Vec<Expression>),
    /// The third operand if the first variable is less than the second, and otherwise the fourth.
    Choose(Operation, [usize; 4]),
}

enum Statement {
    Assign(usize, Expression),
    IfLess(Operation, [usize; 2], Vec<Statement>),
    Twice(Vec<Statement>),
}

fn eval(operation: Operation, operands: &[u64]) -> u64 {
    let operands = std::array::from_fn(|index| operands.get(index).copied().unwrap_or(0));
    reference::eval(operation, Env { rounding: Rounding::NearestEven, ..Env::default() }, operands)
        .bits
}

fn from_double(to: Type, value: f64) -> u64 {
    if to == Type::F64 {
        value.to_bits()
    } else {
        eval(Operation::conversion(Type::F64, to), &[value.to_bits()])
    }
}

impl Expression {
    fn text(&self) -> String {
        match self {
            Self::Variable(index) => format!("v{index}"),
            Self::Constant(of, value) => format!("{}({value:?}LF)", names(*of).1),
            Self::Apply(_, form, operands) => {
                let part = |letter: char| match operands
                    .get((letter as usize).wrapping_sub('A' as usize))
                {
                    Some(operand) => operand.text(),
                    None => letter.into(),
                };
                form.chars().map(part).collect()
            }
            Self::Choose(_, [a, b, c, d]) => format!("mix(v{d}, v{c}, v{a} < v{b})"),
        }
    }

    fn value(&self, state: &[u64; COUNT]) -> u64 {
        match *self {
            Self::Variable(index) => state[index],
            Self::Constant(of, value) => from_double(of, value),
            Self::Apply(operation, _, ref operands) => eval(
                operation,
                &Vec::from_iter(operands.iter().map(|operand| operand.value(state))),
            ),
            Self::Choose(less, [a, b, c, d]) => {
                state[if eval(less, &[state[a], state[b]]) != 0 { c } else { d }]
            }
        }
    }
}

fn text(statements: &[Statement]) -> String {
    let line = |statement: &Statement| match statement {
        Statement::Assign(index, value) => format!("v{index} = {};\n", value.text()),
        Statement::IfLess(_, [a, b], body) => format!("if (v{a} < v{b}) {{\n{}}}\n", text(body)),
        Statement::Twice(body) => {
            format!("for (int turn = 0; turn < 2; turn++) {{\n{}}}\n", text(body))
        }
    };
    statements.iter().map(line).collect()
}

fn execute(statements: &[Statement], state: &mut [u64; COUNT]) {
    for statement in statements {
        match statement {
            Statement::Assign(index, value) => state[*index] = value.value(state),
            Statement::IfLess(less, pair, body) if eval(*less, &pair.map(|at| state[at])) != 0 => {
                execute(body, state)
            }
            Statement::IfLess(..) => {}
            Statement::Twice(body) => (0..2).for_each(|_| execute(body, state)),
        }
    }
}

struct Generator {
    rng: Rng,
    types: [Type; COUNT],
}

impl Generator {
    fn variable(&mut self, of: Type) -> usize {
        self.rng.pick(&Vec::from_iter((0..COUNT).filter(|&index| self.types[index] == of)))
    }

    fn operation(of: Type, name: &str) -> Operation {
        Operation::named(&format!("{}_{name}", names(of).0)).unwrap()
    }

    fn expression(&mut self, of: Type, depth: u32) -> Expression {
        let other = self.rng.pick(&self.types);
        match self.rng.below(8) {
            _ if depth == 0 => Expression::Variable(self.variable(of)),
            0 => Expression::Choose(
                Self::operation(other, "lt"),
                [other, other, of, of].map(|of| self.variable(of)),
            ),
            1 | 2 if other != of => {
                let form = format!("{}(A)", names(of).1);
                Expression::Apply(
                    Operation::conversion(other, of),
                    form,
                    vec![self.expression(other, depth - 1)],
                )
            }
            _ => {
                let (name, form) = self.rng.pick(&FORMS);
                let operation = Self::operation(of, name);
                let operand = |index| match index > 0 && self.rng.one_in(5) {
                    true => Expression::Constant(
                        of,
                        self.rng.pick(&[0.0, 0.25, 1.0, -3.0, 1.0009765625]),
                    ),
                    false => self.expression(of, depth - 1),
                };
                Expression::Apply(
                    operation,
                    form.into(),
                    (0..operation.operands().len()).map(operand).collect(),
                )
            }
        }
    }

    fn statements(&mut self, count: usize) -> Vec<Statement> {
        let statement = |_| {
            let of = self.rng.pick(&self.types);
            match self.rng.below(8) {
                0 if count > 2 => Statement::IfLess(
                    Self::operation(of, "lt"),
                    [of; 2].map(|of| self.variable(of)),
                    self.statements(2),
                ),
                1 if count > 2 => Statement::Twice(self.statements(2)),
                _ => Statement::Assign(self.variable(of), self.expression(of, 2)),
            }
        };
        (0..count).map(statement).collect()
    }

    /// Inputs that are all ordinary, or small enough for products to underflow, or partly edges.
    fn row(&mut self) -> [u64; COUNT] {
        let kind = self.rng.below(6);
        self.types.map(|of| {
            let least = 1 - of.format().unwrap().bias();
            let power = match kind {
                0 if self.rng.one_in(3) => return self.rng.pick(&edges(of)),
                1 => least / self.rng.between(1, 6) + self.rng.between(-4, 4),
                // Just above the floor of a guard's tests of doubles.
                2 => (least / 2).max(-200) + self.rng.between(0, 3),
                _ => self.rng.between(-3, 3),
            };
            let significand = f64::from_bits(1f64.to_bits() | self.rng.bits(52));
            from_double(
                of,
                self.rng.pick(&[1.0, 1.0, -1.0])
                    * significand
                    * 2f64.powi(power / 2)
                    * 2f64.powi(power - power / 2),
            )
        })
    }
}

fn programs_stay_exact(first_seed: u64, prepare: fn(&[u32]) -> Vec<u32>) {
    let count = std::env::var("SUBNORMAL_SHADERS").map_or(4, |count| count.parse().unwrap());
    for seed in first_seed..first_seed + count {
        use Type::{F16, F32, F64};
        // Every other program has no halves, so that SwiftShader can run it.
        let small = if seed % 2 == 0 { F16 } else { F64 };
        let types = [F64, F64, F64, F64, F32, F32, F32, small, small];
        let mut generator = Generator { rng: Rng::new(seed), types };
        let statements = generator.statements(7);
        let declare = |(index, &of)| {
            format!("precise {} v{index} = {}({index});\n", names(of).1, names(of).0)
        };
        let declarations: String = types.iter().enumerate().map(declare).collect();
        let results: String = (0..COUNT).map(|index| format!("put(v{index});")).collect();
        let body = [declarations, text(&statements), results].concat();

        let rows: Vec<_> = (0..2048).map(|_| generator.row()).collect();
        let mut expected = rows.clone();
        expected.iter_mut().for_each(|state| execute(&statements, state));
        let module = prepare(&shader(COUNT, &body));
        let all = runs(&module);
        for run in [0, 1, 2].map(|step| &all[(seed as usize + 7 * step) % all.len()]) {
            assert_exact(
                run,
                &module,
                &rows,
                expected.as_flattened(),
                &format!("seed {seed}:\n{body}"),
            );
        }
    }
}

#[test]
fn straight_from_glslang() {
    programs_stay_exact(0, <[u32]>::to_vec);
}

#[test]
fn after_spirv_opt() {
    programs_stay_exact(1 << 20, optimize);
}
