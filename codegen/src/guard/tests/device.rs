//! Code run on a model of a device, whose arithmetic is the host's.

use crate::Function;
use crate::graph::{Node, Op, Term};

/// What a device does with subnormals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    Keeps,
    /// It takes them to +0, and so too a result that is tiny only before rounding.
    Flushes,
    /// It reads them as zeros, but gives them as results.
    FlushesOperands,
    FlushesResults,
}

impl Device {
    pub const ALL: [Self; 4] =
        [Self::Flushes, Self::Keeps, Self::FlushesOperands, Self::FlushesResults];

    /// The value of each node.
    pub fn run(self, nodes: &[Node], inputs: &[u32]) -> Values {
        let mut values = Values(Vec::with_capacity(nodes.len()));
        for node in nodes {
            let [a, b, c] = node.args;
            let value = match node.op.input() {
                Some(number) => inputs[number],
                None => self.execute(node.op, [values.of(a), values.of(b), values.of(c)]),
            };
            values.0.push(value);
        }
        values
    }

    fn execute(self, op: Op, words: [u32; 3]) -> u32 {
        use Op::*;
        let is_tiny = |x: f64| x != 0.0 && x.abs() < f32::MIN_POSITIVE.into();
        let flushed = |x: f64, by: Self| {
            if is_tiny(x) && (self == Self::Flushes || self == by) { 0.0 } else { x }
        };
        let read = |at: usize| flushed(f32::from_bits(words[at]).into(), Self::FlushesOperands);
        // Binary64 has so many more bits that rounding to it first changes no sum or product.
        let write = |x: f64| (flushed(x, Self::FlushesResults) as f32).to_bits();
        match op {
            FNeg => write(-read(0)),
            FAdd => write(read(0) + read(1)),
            FSub => write(read(0) - read(1)),
            FMul => write(read(0) * read(1)),
            FFma => write((read(0) as f32).mul_add(read(1) as f32, read(2) as f32).into()),
            FDiv => write(read(0) / read(1)),
            FCompare(relation) => relation.includes(read(0).partial_cmp(&read(1))).into(),
            // A real device's function of a subnormal need not be that of zero, to the last bit.
            Function(function) => {
                let error = if is_tiny(read(0)) { 1.0 - f64::from(f32::EPSILON) } else { 1.0 };
                write(error * true_value(function, read(0), read(1)))
            }
            Add | Sub | Mul | MulHigh | And | Or | Xor | Shl | Shr | Sar | UMin | UMax | SMin
            | SMax | Clz | Msb | Signum | Eq | Ne | ULt | ULe | SLt | SLe | Select | Both
            | Either | Not | SToF | UToF => op.evaluate(words).unwrap(),
            Input(_) | Join | Part(_) | Device(_) | Across { .. } | Routine(_) => {
                unreachable!("{op:?} in expanded code")
            }
        }
    }
}

fn true_value(function: Function, x: f64, y: f64) -> f64 {
    use Function::*;
    match function {
        Exp => x.exp(),
        Exp2 => x.exp2(),
        Log => x.ln(),
        Log2 => x.log2(),
        Pow => x.powf(y),
        Sqrt => x.sqrt(),
        InverseSqrt => x.sqrt().recip(),
        Sin => x.sin(),
        Cos => x.cos(),
        Tan => x.tan(),
        Asin => x.asin(),
        Acos => x.acos(),
        Atan => x.atan(),
        Atan2 => x.atan2(y),
        Sinh => x.sinh(),
        Cosh => x.cosh(),
        Tanh => x.tanh(),
        Asinh => x.asinh(),
        Acosh => x.acosh(),
        Atanh => x.atanh(),
    }
}

/// A word for each node.
pub struct Values(pub Vec<u32>);

impl Values {
    pub fn of(&self, term: Term) -> u32 {
        match term {
            Term::Const(bits) => bits,
            Term::Node(index) => self.0[index as usize],
        }
    }
}
