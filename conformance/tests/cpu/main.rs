//! The `subnormal` crate against every oracle, and the tools that test other implementations.

mod batch;
mod faults;
#[cfg(target_arch = "x86_64")]
mod fpu;
mod lines;
mod peers;
mod qemu;
mod reference;
mod sweep;
mod text;

use subnormal::{Env, Rounding};
use subnormal_conformance::cpu::testfloat::{arguments_text, outcome_text};
use subnormal_conformance::oracle::cases::Cases;
use subnormal_conformance::oracle::environment;
use subnormal_conformance::oracle::operation::{Answer, Operands, Operation, Type};
use subnormal_conformance::oracle::reference as exact;

/// Cases that differ from one environment to the next, and start with the edges.
fn cases(operation: Operation, env: Env, count: usize) -> Vec<Operands> {
    let options = environment::options(env);
    let seed = options.bytes().fold(0_u64, |seed, byte| seed.wrapping_mul(31) ^ u64::from(byte));
    Cases::new(operation, seed).take(count).collect()
}

/// Enough cases to hold every combination of edges. Three operands have 125,000 of those, so in
/// formats other than binary32 they get them all only when rounding to nearest.
fn cases_with_all_edges(operation: Operation, env: Env) -> Vec<Operands> {
    let all_edges = Cases::new(operation, 0).edge_span() as usize;
    let count = match (operation.format(), operation.operands().len()) {
        (Type::F32, _) => all_edges.max(20_000),
        (_, 3) if env.rounding != Rounding::NearestEven => 50_000,
        _ => all_edges.max(10_000),
    };
    cases(operation, env, count)
}

#[track_caller]
fn assert_outcome(who: &str, op: Operation, env: Env, case: Operands, outcomes: [Answer; 2]) {
    let [found, expected] = outcomes;
    assert!(
        found == expected,
        "{who} gave {}, expected {}: subnormal eval {} {} {}",
        outcome_text(op, found),
        outcome_text(op, expected),
        op.name(),
        environment::options(env),
        arguments_text(op, case),
    );
}

/// Holds both the crate and the exact reference to what real instructions gave.
#[track_caller]
fn assert_both_match(op: Operation, env: Env, cases: &[Operands], expected: &[Answer]) {
    assert_eq!(cases.len(), expected.len());
    let [mut theirs, mut ours] = [(); 2].map(|()| expected.to_vec());
    exact::each(op, env, cases, &mut theirs);
    op.each(env, cases, &mut ours);
    for (i, (&case, &expected)) in cases.iter().zip(expected).enumerate() {
        assert_outcome("the reference", op, env, case, [theirs[i], expected]);
        assert_outcome("Env", op, env, case, [ours[i], expected]);
    }
}
