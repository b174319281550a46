//! Native doubles under their guard, on a model of the worst device that the guard allows.

use subnormal::format::Format;
use subnormal_codegen::graph::{Graph, Node, Op, Term};
use subnormal_codegen::{Fpu, Method, Operation, Path, RegionCompiler, Relation, Template};
use subnormal_conformance::oracle::cases::{Cases, Rng};
use subnormal_conformance::oracle::operation::Operation as Named;

const INPUTS: usize = 3;

/// What the host's FPU makes of an operation.
fn host(operation: Operation, [a, b, c]: [f64; 3]) -> u64 {
    let order = a.partial_cmp(&b);
    let result = match operation {
        Operation::Add => a + b,
        Operation::Sub => a - b,
        Operation::Mul => a * b,
        Operation::Fma => a.mul_add(b, c),
        Operation::Div => a / b,
        Operation::Sqrt => a.sqrt(),
        Operation::Neg => -a,
        Operation::Abs => a.abs(),
        Operation::Approximate(_) => 1.0 / a.sqrt(),
        Operation::Compare(relation) => return relation.includes(order).into(),
        _ => unreachable!("{operation:?}"),
    };
    result.to_bits()
}

/// Runs code on a device that flushes, and whose quotients and inverse roots are off by this factor.
/// Gives the result if the code holds.
fn run(code: &Template, inputs: [u64; INPUTS], error: f64) -> Option<u64> {
    let flushed = |x: f64| if x.is_subnormal() { 0.0 } else { x };
    code.evaluate_on(&inputs, |op, operands| {
        let Op::Device(operation) = op else { return None };
        let result = host(operation, operands.map(f64::from_bits).map(flushed));
        let is_estimate = matches!(operation, Operation::Div | Operation::Approximate(_));
        let factor = if is_estimate { error } else { 1.0 };
        Some(if operation.gives_truth() {
            result
        } else {
            flushed(f64::from_bits(result) * factor).to_bits()
        })
    })
}

/// The region whose steps each apply an operation to earlier values, and its fast path.
fn compile(steps: &[(Operation, [usize; 3])]) -> Template {
    let method =
        Method { format: Format::DOUBLE, fpu: Fpu::Flushing, fused: true, ..Method::default() };
    let [mut region, mut code] = [(); 2].map(|()| Graph::new(method.dialect));
    let mut terms: Vec<Term> =
        (0..INPUTS as u32).map(|index| region.apply(Op::Input(index), &[])).collect();
    terms.extend(CONSTANTS.map(|value| region.constant_pair(value.to_bits())));
    for &(operation, operands) in steps {
        let operands = operands.map(|at| terms[at]);
        terms.push(region.apply(Op::Routine(operation), &operands[..operation.arity()]));
    }
    let root = &terms[terms.len() - 1..];
    let fast =
        RegionCompiler::new(usize::MAX).compile(&region, root, method, Path::Native, &mut code);
    Template::extract(&code, fast.values[0], fast.holds)
}

const CONSTANTS: [f64; 3] = [0.1, 1e-250, 1e-320];

fn is_same(got: u64, expected: u64) -> bool {
    got == expected || [got, expected].into_iter().all(|bits| f64::from_bits(bits).is_nan())
}

#[test]
fn no_guard_passes_a_flushed_value() {
    use Operation::*;
    let (mut rng, mut passed) = (Rng::new(1), 0);
    for _ in 0..300 {
        let known = INPUTS + CONSTANTS.len();
        let mut steps = Vec::from_iter((known..known + 6).map(|count| {
            let operation = rng.pick(&[Add, Sub, Sub, Mul, Mul, Mul, Fma, Neg, Div, Sqrt]);
            // Mostly the latest values, so that chains are long.
            let mut earlier =
                || if rng.one_in(2) { count - 1 } else { rng.below(count as u32) as usize };
            (operation, [earlier(), earlier(), earlier()])
        }));
        if rng.one_in(4) {
            steps.push((Compare(Relation::LESS), [known + 5, rng.below(6) as usize, 0]));
        }
        let code = compile(&steps);
        for _ in 0..200 {
            // Neighbours of one power of two cancel to their last bits.
            let power = rng.pick(&[0, -100, -199, -200, -200, -201, -260, -400, -500, -1022]);
            let inputs = [(); INPUTS]
                .map(|()| 2f64.powi(power).to_bits() - 1 + rng.bits(2) + (rng.bits(1) << 63));
            let mut values = [&inputs[..], &CONSTANTS.map(f64::to_bits)].concat();
            for &(operation, operands) in &steps {
                values.push(host(operation, operands.map(|at| f64::from_bits(values[at]))));
            }
            if let Some(got) = run(&code, inputs, 1.0) {
                assert!(is_same(got, values[values.len() - 1]), "{steps:?} of {inputs:X?}");
                passed += 1;
            }
        }
    }
    assert!(passed > 10_000, "{passed}");
}

#[test]
fn a_quotient_or_root_is_right_however_poor_its_estimate() {
    for (name, operation) in [("f64_div", Operation::Div), ("f64_sqrt", Operation::Sqrt)] {
        let code = compile(&[(operation, [0, 1, 2])]);
        assert!(code.nodes.iter().any(|Node { op, .. }| *op == Op::Device(Operation::Fma)));
        let errors = [0.0, 2f64.powi(-51), -(2f64.powi(-22)), 2f64.powi(-14), 2f64.powi(-13), 0.3]
            .map(|e| 1.0 + e);
        for (case, error) in
            Cases::new(Named::named(name).unwrap(), 1).take(300_000).zip(errors.into_iter().cycle())
        {
            let expected = host(operation, case.map(f64::from_bits));
            assert!(run(&code, case, error).is_none_or(|got| got == expected), "{name} {case:X?}");
        }
        // An estimate as good as Vulkan demands is enough for ordinary numbers, and for zeros.
        let mut rng = Rng::new(2);
        for index in 0..20_000 {
            let mut case =
                [(); 3].map(|()| 2f64.powi(rng.between(-300, 300)).to_bits() | rng.bits(52));
            case[0] = [0, 1 << 63].get(index).copied().unwrap_or(case[0]);
            assert_eq!(
                run(&code, case, errors[2]),
                Some(host(operation, case.map(f64::from_bits))),
                "{name} {case:X?}"
            );
        }
    }
}
