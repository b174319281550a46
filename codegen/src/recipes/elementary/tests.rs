//! The error bounds, against the host's binary64 functions.

use subnormal::machine::Word;

use super::*;
use crate::graph::{Graph, Op, Recorder, Term, Value};

const CASES: u32 = 4_000;

fn reference(function: Elementary, x: f64, y: f64) -> f64 {
    use Elementary::*;
    match function {
        Exp => x.exp(),
        Exp2 => x.exp2(),
        Exp10 => 10_f64.powf(x),
        Expm1 => x.exp_m1(),
        Log => x.ln(),
        Log2 => x.log2(),
        Log10 => x.log10(),
        Log1p => x.ln_1p(),
        Sin => x.sin(),
        Cos => x.cos(),
        Tan => x.tan(),
        Asin => x.asin(),
        Acos => x.acos(),
        Atan => x.atan(),
        Atan2 => x.atan2(y),
        Sinh => x.sinh(),
        Cosh => x.cosh(),
        Tanh => x.clamp(-11.0, 11.0).tanh(),
        Asinh => x.asinh(),
        Acosh => (x - 1.0 + ((x - 1.0) * (x + 1.0)).sqrt()).ln_1p(),
        Atanh => (x.ln_1p() - (-x).ln_1p()) / 2.0,
        Pow => x.powf(y),
        InverseSqrt => x.sqrt().recip(),
        Cbrt => x.cbrt(),
        Hypot => x.hypot(y),
    }
}

/// Runs a graph on a device whose estimates are as far off as Vulkan allows, and reads terms.
fn run<const N: usize>(
    graph: &Graph,
    operands: [f32; 2],
    mut random: impl FnMut() -> u32,
    terms: [Term; N],
) -> [u32; N] {
    let mut values = Vec::with_capacity(graph.nodes().len());
    let read = |values: &[u32], term: Term| {
        term.index().map_or(term.constant().unwrap_or(0), |index| values[index])
    };
    for node in graph.nodes() {
        let words = node.args.map(|term| read(&values, term));
        let [a, b, _] = words.map(|word| f64::from(f32::from_bits(word)));
        let mut estimate = |exact: f64| {
            (exact as f32).to_bits().wrapping_add_signed([-2, 2][random() as usize % 2])
        };
        values.push(match (node.op.input(), node.op) {
            (Some(index), _) => operands[index].to_bits(),
            (_, Op::FDiv) => estimate(a / b),
            (_, Op::Function(_)) => estimate(a.sqrt().recip()),
            (_, op) => op.evaluate(words).expect("the other operations are exact"),
        });
    }
    terms.map(|term| read(&values, term))
}

#[test]
fn every_estimate_is_within_its_error_bound() {
    let mut state = 1_u64;
    let mut random = move || {
        state = state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        (state >> 32) as u32
    };
    for &function in Elementary::ALL {
        let recorder = Recorder::new(Graph::new(Default::default()));
        let inputs = [0, 1].map(|index| {
            Word(Value::new(&recorder, recorder.borrow_mut().apply(Op::Input(index), &[])))
        });
        let Estimate { value, error, sign, in_domain, known } = estimate(function, false, inputs);
        let counts = in_domain & !known.map_or(false.into(), |(is_known, _)| is_known);
        let [tail, pending] = [value.sum.tail, value.pending].map(|part| part.unwrap_or(0.into()));
        let terms = [value.sum.head, tail, (pending + ONE) ^ sign, error, Word(counts.0)]
            .map(|word| word.0.term);

        let (mut worst, mut count) = ((0.0, [0.0; 2]), 0);
        for case in 0..CASES {
            // Fractions times powers of two, and numbers near 1.
            let mut operand = |shape| {
                let fraction = random() as i32 as f32 / 2_f32.powi(31);
                let power =
                    |span: u32, random: u32| 2_f32.powi((random % span) as i32 - span as i32 / 2);
                match shape % 4 {
                    0 => fraction * 2.0,
                    1 => fraction * power(16, random()),
                    2 => fraction * power(60, random()),
                    _ => 1.0 + fraction * power(24, random()).min(0.5),
                }
            };
            let mut operands = [operand(case), operand(case / 4)];
            if function == Elementary::Pow && case % 16 < 4 {
                // The largest powers magnify the logarithm's error most.
                operands[1] *= 63.0 / operands[0].log2();
            }
            let expected = reference(function, operands[0].into(), operands[1].into());
            let words = run(&recorder.borrow(), operands, &mut random, terms);
            let [head, tail, factor, bound, _] = words.map(|word| f64::from(f32::from_bits(word)));
            // Below -21, `expm1` and past 11, `tanh` are held to where they round alike.
            let is_held = function == Elementary::Expm1 && operands[0] < -21.0;
            if words[4] != 0
                && (expected as f32 * 2.0).is_normal()
                && (expected as f32 / 2.0).is_normal()
                && !is_held
            {
                let share = (((head + tail) * factor - expected) / expected).abs() / bound;
                count += 1;
                if share > worst.0 || share.is_nan() {
                    worst = (share, operands);
                }
            }
        }
        println!("{function:?}: {worst:?} of {count}");
        assert!(
            count > CASES / 8 && worst.0 < 1.0,
            "{function:?}: {worst:?} of the bound, in {count} cases"
        );
    }
}
