//! Random regions by each path, against the host's arithmetic on a device that flushes.

use subnormal_conformance::cases::Rng;

use super::region::{RegionCode, RegionCompiler};
use super::{Fpu, Method, Operation, Path, Relation};
use crate::Inline;
use crate::graph::rules::Dialect;
use crate::graph::{Graph, Op, Term};

const INPUTS: usize = 4;

/// A number from near one of the exponents at which something changes, often with a fraction that
/// makes ties and cancels.
fn number(rng: &mut Rng) -> f32 {
    let near = rng.pick(&[-127, -127, -124, -100, -100, -75, -63, -50, -32, 0, 0, 30, 126]);
    let field = (near + rng.between(-3, 3) + 127).clamp(0, 255) as u32;
    let random = rng.bits(23) as u32;
    let fraction = rng.pick(&[0, 0, 1, (1 << 23) - 1, (1 << 23) - 1, random]);
    f32::from_bits((rng.bits(1) as u32) << 31 | field << 23 | fraction)
}

/// A region of sums and products that may end in a comparison, with its roots.
fn region(rng: &mut Rng) -> (Graph, Vec<Term>) {
    use Operation::*;
    let mut graph = Graph::new(Dialect::default());
    let mut terms: Vec<_> =
        (0..INPUTS as u32).map(|index| graph.apply(Op::Input(index), &[])).collect();
    for _ in 0..rng.between(1, 7) {
        let operation = rng.pick(&[Add, Add, Add, Sub, Sub, Mul, Mul, Mul, Fma, Neg, Abs, Max]);
        let (constant, earlier, last) =
            (Term::Const(number(rng).to_bits()), rng.pick(&terms), terms[terms.len() - 1]);
        let mut operands = [last, rng.pick(&[constant, earlier, earlier]), rng.pick(&terms)];
        operands[..operation.arity()].rotate_left(rng.below(operation.arity() as u32) as usize);
        terms.push(graph.apply(Op::Routine(operation), &operands[..operation.arity()]));
    }
    let mut roots = [terms[terms.len() - 1], rng.pick(&terms)];
    if rng.one_in(4) {
        let (constant, earlier) = (Term::Const(number(rng).to_bits()), rng.pick(&terms));
        let operands = [roots[0], rng.pick(&[constant, earlier])];
        let (_, relation) = rng.pick(&Relation::INSTRUCTIONS);
        roots[0] = graph.apply(Op::Routine(Compare(relation)), &operands);
    }
    (graph, roots[..1 + rng.below(2) as usize].to_vec())
}

/// Every node's value. With `flush`, native instructions lose their subnormal operands and results.
fn evaluate(graph: &Graph, inputs: [f32; INPUTS], flush: bool) -> impl Fn(Term) -> u32 {
    let read = |values: &[u32], term: Term| {
        term.constant().unwrap_or_else(|| values[term.index().unwrap()])
    };
    let mut values = Vec::new();
    for node in graph.nodes() {
        let words = node.args.map(|term| read(&values, term));
        let lose =
            |x: f64| if flush && x != 0.0 && x.abs() < f32::MIN_POSITIVE.into() { 0.0 } else { x };
        let [a, b, c] = words.map(|word| lose(f32::from_bits(word).into()));
        // Binary64 has so many more bits that rounding to it first changes no sum or product.
        let float = |x: f64| (lose(x) as f32).to_bits();
        values.push(match node.op {
            Op::Input(index) => inputs[index as usize].to_bits(),
            Op::FAdd | Op::Routine(Operation::Add) => float(a + b),
            Op::FSub | Op::Routine(Operation::Sub) => float(a - b),
            Op::FMul | Op::Routine(Operation::Mul) => float(a * b),
            Op::FFma | Op::Routine(Operation::Fma) => {
                float((a as f32).mul_add(b as f32, c as f32).into())
            }
            Op::FCompare(relation) | Op::Routine(Operation::Compare(relation)) => {
                relation.includes(a.partial_cmp(&b)).into()
            }
            Op::FNeg | Op::Routine(Operation::Neg) => float(-a),
            Op::Routine(Operation::Abs) => float(a.abs()),
            Op::Routine(Operation::Max) if a == b => words[0] & words[1],
            Op::Routine(Operation::Max) if a.is_nan() || b.is_nan() => {
                words[usize::from(a.is_nan())]
            }
            Op::Routine(Operation::Max) => float(a.max(b)),
            op => op.evaluate(words).unwrap(),
        });
    }
    move |term| read(&values, term)
}

#[test]
fn exact_code_is_right_and_a_guard_or_screen_passes_only_right_results() {
    let (mut rng, mut screened, mut wrong) = (Rng::new(1), 0, 0);
    for _ in 0..3000 {
        let (region, roots) = region(&mut rng);
        let method = Method { fpu: Fpu::Flushing, fused: rng.one_in(2), ..Method::default() };
        let mut code = Graph::new(method.dialect);
        let [RegionCode { values, holds, screen }, exact] =
            [Path::Native, Path::Exact].map(|path| {
                RegionCompiler::new(Inline::Always)
                    .compile(&region, &roots, method, path, &mut code)
            });
        for _ in 0..if screen.is_some() { 2000 } else { 200 } {
            let inputs = [(); INPUTS].map(|()| number(&mut rng));
            let (right, native) = (evaluate(&region, inputs, false), evaluate(&code, inputs, true));
            let [is_right, is_exact] = [&values, &exact.values].map(|values| {
                roots.iter().zip(values).all(|(&root, &value)| {
                    let pair = [right(root), native(value)];
                    pair[0] == pair[1] || pair.iter().all(|&bits| f32::from_bits(bits).is_nan())
                })
            });
            let passes_screen = screen.is_some_and(|screen| native(screen) != 0);
            assert!(
                is_exact && (is_right || !(passes_screen || native(holds) != 0)),
                "{inputs:?} in {:?}",
                region.nodes()
            );
            screened += u32::from(passes_screen);
            wrong += u32::from(!is_right);
        }
    }
    assert!(
        screened > 100_000 && wrong > 100_000,
        "{screened} passed a screen, and {wrong} were wrong"
    );
}
