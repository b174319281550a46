//! Random regions, which between them have every operation.

use fastrand::Rng;
use subnormal::format::{FRACTION, INFINITY};

use crate::graph::rules::Dialect;
use crate::graph::{Graph, Op, Term};
use crate::{Fpu, Function, Method, Operation, Relation};

const INPUTS: usize = 4;

pub struct Sample {
    pub graph: Graph,
    pub roots: Vec<Term>,
    pub method: Method,
}

pub fn method(flush: bool, fused: bool) -> Method {
    let dialect = Dialect { wide_multiply: true, find_msb: true, ..Dialect::default() };
    Method { flush, fused, dialect, fpu: Fpu::Flushing, ..Method::default() }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.u32(..choices.len() as u32) as usize]
}

/// A number from near one of the exponents at which something changes, often with a fraction that
/// makes ties and cancels. Those near 2^6 make tiny exponentials.
pub fn number(rng: &mut Rng) -> u32 {
    let near = pick(rng, &[-128, -127, -124, -100, -100, -75, -63, -50, -32, 0, 0, 6, 30, 126]);
    let field = (near + rng.i32(-3..=3) + 127).clamp(0, 255) as u32;
    let random = rng.u32(..=FRACTION);
    rng.u32(..2) << 31 | field << 23 | pick(rng, &[0, 0, 1, FRACTION, FRACTION, random])
}

/// `count` regions for each operation in each mode. Each has that operation somewhere in a chain of
/// those whose bounds say the most.
pub fn samples(count: usize) -> impl Iterator<Item = Sample> {
    let (all, mut rng) = (Operation::all(), Rng::with_seed(1));
    (0..2 * count * all.len())
        .map(move |index| sample(&mut rng, all[index / 2 % all.len()], index % 2 == 1))
}

fn sample(rng: &mut Rng, featured: Operation, flush: bool) -> Sample {
    use Operation::*;
    let method = method(flush, rng.bool());
    let mut graph = Graph::new(method.dialect);
    let mut terms: Vec<_> =
        (0..INPUTS as u32).map(|index| graph.apply(Op::Input(index), &[])).collect();
    let mut truth = None;
    let length = rng.u32(1..=8);
    let place = rng.u32(..length);
    for step in 0..length {
        let (decaying, less) = (Approximate(Function::Exp2), Compare(Relation::LESS));
        let other = pick(rng, &[Fma, Div, ApproximateDiv, Sqrt, Min, Saturate, decaying, less]);
        let common =
            pick(rng, &[Add, Add, Add, Sub, Sub, Mul, Mul, Mul, Neg, Abs, Max, other, other]);
        let operation = if step == place { featured } else { common };
        let any = |rng: &mut Rng| {
            let subnormal = rng.u32(..) & !INFINITY;
            let (constant, earlier) =
                (if rng.u32(..5) == 0 { subnormal } else { number(rng) }, pick(rng, &terms));
            pick(rng, &[Term::Const(constant), earlier, earlier])
        };
        let mut operands = [terms[terms.len() - 1], any(rng), any(rng)];
        let operands = &mut operands[..operation.arity()];
        operands.rotate_left(rng.u32(..operation.arity() as u32) as usize);
        if let FromInteger(from, _) = operation {
            // A narrow integer comes extended.
            let (shift, spare) =
                (if from.signed { Op::Sar } else { Op::Shr }, 32_u32.saturating_sub(from.bits));
            operands[0] = graph.apply(shift, &[operands[0], Term::Const(spare)]);
        }
        let mut result = graph.apply(Op::Routine(operation), operands);
        if operation.gives_truth() {
            truth = Some(result);
            result = graph.apply(Op::Select, &[result, any(rng), any(rng)]);
        }
        terms.push(result);
    }
    let mut roots = vec![terms[terms.len() - 1]];
    roots.extend(truth);
    roots.extend(rng.bool().then(|| pick(rng, &terms)));
    Sample { graph, roots, method }
}
