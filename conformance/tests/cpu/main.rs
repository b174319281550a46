//! The `subnormal` crate against every oracle, and the tools that test other implementations.

mod batch;
mod elementary;
mod faults;
#[cfg(target_arch = "x86_64")]
mod fpu;
mod lines;
mod mpfr;
mod parse;
mod peers;
mod qemu;
mod reference;
mod registers;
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

/// Enough cases to hold every combination of edges. Three operands have 125,000 of those, so apart
/// from `f32_mulAdd` they get them all only when rounding to nearest without flushing.
fn cases_with_all_edges(operation: Operation, env: Env) -> Vec<Operands> {
    let all_edges = Cases::new(operation, 0).edge_span() as usize;
    let flushes = env.flush_inputs || env.flush_outputs || env.flush_half;
    let count = match (operation.format(), operation.operands().len()) {
        _ if operation == Operation::MulAdd => all_edges,
        (_, 3) if env.rounding != Rounding::NearestEven || flushes => 40_000,
        _ if operation.kind().is_fixed_point() => all_edges.min(20_000),
        (Type::F32, _) => all_edges.max(20_000),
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
