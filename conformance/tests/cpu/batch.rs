//! `batch` on every level that this CPU has, against the exact reference.

use std::panic::{AssertUnwindSafe, catch_unwind};

use subnormal::batch::{self, Level};
use subnormal::{Arch, Env, F32, Flags};
use subnormal_conformance::batch::{Call, call, run};
use subnormal_conformance::cases::{Cases, Rng};
use subnormal_conformance::operation::{Operands, Operation, Outcome};
use subnormal_conformance::{environment, reference};

use crate::{assert_outcome, cases};

const UNTOUCHED: u32 = 0xDEAD_BEEF;

fn calls() -> impl Iterator<Item = (Operation, Call)> {
    Operation::ALL.iter().filter_map(|&operation| Some((operation, call(operation)?)))
}

/// Runs the cases with each slice at its own offset, and checks results, flags and neighbours.
/// Without an environment, the default one is expected.
fn check(operation: Operation, env: Option<Env>, cases: &[Operands], offsets: [usize; 4]) {
    let modes = env.unwrap_or_default();
    let expected: Vec<_> = cases.iter().map(|&x| reference::eval(operation, modes, x)).collect();
    let all_flags = expected.iter().fold(0, |flags, outcome| flags | outcome.flags);
    let padded = [0, 1, 2].map(|i| {
        let words = cases.iter().map(|case| case[i] as u32);
        std::iter::repeat_n(UNTOUCHED, offsets[i]).chain(words).collect::<Vec<_>>()
    });
    let columns = [0, 1, 2].map(|i| &padded[i][offsets[i]..]);
    let call = call(operation).unwrap();
    for level in Level::available() {
        let mut buffer = vec![UNTOUCHED; offsets[3] + cases.len() + 16];
        let results = &mut buffer[offsets[3]..][..cases.len()];
        let who = format!("{level:?}");
        let flags = match env {
            Some(env) => run(call, env, level, &columns, results),
            None => (call(&mut batch::on(level), &columns, results), all_flags).1,
        };
        for ((result, &case), &expected) in results.iter_mut().zip(cases).zip(&expected) {
            let found = Outcome { bits: std::mem::replace(result, UNTOUCHED).into(), ..expected };
            assert_outcome(&who, operation, modes, case, [found, expected]);
        }
        assert_eq!(flags, all_flags, "{who} {operation:?} {modes:?} {cases:X?}");
        assert!(buffer.iter().all(|&word| word == UNTOUCHED), "{who} wrote outside its slice");
    }
}

/// Numbers near 1, or small integers: the cases that take the quick path and raise few flags.
fn ordinary(operation: Operation, rng: &mut Rng) -> Operands {
    let types = operation.operands();
    [0, 1, 2].map(|i| match types.get(i).map(|ty| ty.format()) {
        Some(Some(format)) => {
            let exponent = (format.bias() + rng.between(0, 6)) as u64;
            let bits = rng.below(format.fraction_bits + 1);
            exponent * format.min_normal() + (rng.bits(bits) << (format.fraction_bits - bits))
        }
        Some(None) => rng.bits(5),
        None => 0,
    })
}

#[test]
fn every_operation_is_right_in_every_environment() {
    for (operation, _) in calls() {
        check(operation, None, &cases(operation, Env::default(), 50_000), [0; 4]);
        for env in environment::all() {
            check(operation, Some(env), &cases(operation, env, 600), [0; 4]);
        }
    }
}

/// A hard case among ordinary ones decides alone which path its vector takes, and its flags show.
#[test]
fn a_lone_hard_case_is_right_in_any_lane_at_any_length_and_alignment() {
    let (mut rng, envs) = (Rng::new(1), environment::all().collect::<Vec<_>>());
    for (operation, _) in calls() {
        let mut hard = Cases::new(operation, 2);
        for length in (0..=70).cycle().take(1500) {
            let mut cases: Vec<_> = (0..length).map(|_| ordinary(operation, &mut rng)).collect();
            if let Some(case) = cases.get_mut(rng.below(length + 1) as usize) {
                *case = hard.next().unwrap();
            }
            let env = (!rng.one_in(4)).then_some(rng.pick(&envs));
            check(operation, env, &cases, [(); 4].map(|()| rng.below(16) as usize));
        }
    }
}

#[test]
fn flags_raised_earlier_are_kept_and_padding_raises_none() {
    for level in Level::available() {
        let mut env = Env { flags: Flags::OVERFLOW, ..Env::new(Arch::X86) };
        batch::with(&mut env).on(level).div(&[F32::ONE; 3], &[F32::ONE; 3], &mut [F32::ZERO; 3]);
        assert_eq!(env.flags, Flags::OVERFLOW);
    }
}

#[test]
fn frexp_and_modf_give_both_results() {
    for (mut env, level) in
        environment::all().zip(Level::available().collect::<Vec<_>>().iter().cycle())
    {
        for operation in [Operation::Frexp, Operation::Modf] {
            let cases = cases(operation, env, 333);
            let a: Vec<_> = cases.iter().map(|case| F32::from_bits(case[0] as u32)).collect();
            let (mut first, mut second) = (a.clone(), vec![0_u32; a.len()]);
            let mut batch = batch::with(&mut env).on(*level);
            match operation {
                Operation::Frexp => {
                    batch.frexp(&a, &mut first, bytemuck::cast_slice_mut(&mut second))
                }
                _ => batch.modf(&a, &mut first, bytemuck::cast_slice_mut(&mut second)),
            }
            let mut flags = 0;
            for ((case, first), second) in cases.into_iter().zip(first).zip(second) {
                let expected = reference::eval(operation, env, case);
                let bits = u64::from(first.to_bits()) << 32 | u64::from(second);
                assert_outcome(
                    "batch",
                    operation,
                    env,
                    case,
                    [Outcome { bits, ..expected }, expected],
                );
                flags |= expected.flags;
            }
            assert_eq!(env.take_flags().bits(), flags);
        }
    }
}

#[test]
fn unequal_lengths_panic_before_anything_is_written() {
    for (operation, call) in calls() {
        for odd_one in 0..operation.operands().len() {
            for length in [39, 41] {
                let columns = [0, 1, 2].map(|i| &[0; 41][..if i == odd_one { length } else { 40 }]);
                let mut results = [UNTOUCHED; 40];
                let attempt = || run(call, Env::default(), Level::best(), &columns, &mut results);
                let panic = catch_unwind(AssertUnwindSafe(attempt)).unwrap_err();
                let message = panic.downcast::<String>().unwrap();
                assert!(
                    message.contains(operation.method()) && message.contains(&length.to_string())
                );
                assert_eq!(results, [UNTOUCHED; 40]);
            }
        }
    }
}
