//! `batch` on every level that this CPU has, against the exact reference.

use std::panic::{AssertUnwindSafe, catch_unwind};

use subnormal::batch::{self, Level};
use subnormal::{Arch, BF16, Env, F16, F32, F64, Flags, Float};
use subnormal_conformance::cpu::batch::{Word, run};
use subnormal_conformance::oracle::cases::{Cases, Rng};
use subnormal_conformance::oracle::environment;
use subnormal_conformance::oracle::operation::{Answer, Element, Kind, Operands, Operation};
use subnormal_conformance::oracle::reference;

use crate::{assert_outcome, cases};

fn untouched<W: Word>() -> W {
    W::from_bits(0xDEAD_BEEF)
}

/// The operations that have a batch form with one result.
fn operations() -> impl Iterator<Item = Operation> {
    Operation::ALL.iter().copied().filter(|&op| u32::call(op).is_some() || u64::call(op).is_some())
}

/// Runs the cases with each slice at its own offset, and checks results, flags and neighbours.
/// Without an environment, the default one is expected.
fn check(operation: Operation, env: Option<Env>, cases: &[Operands], offsets: [usize; 4]) {
    let check = if operation.fits_words() { check_in::<u32> } else { check_in::<u64> };
    check(operation, env, cases, offsets);
}

fn check_in<W: Word>(
    operation: Operation,
    env: Option<Env>,
    cases: &[Operands],
    offsets: [usize; 4],
) {
    let modes = env.unwrap_or_default();
    let mut expected = vec![Answer::default(); cases.len()];
    reference::each(operation, modes, cases, &mut expected);
    let all_flags = expected.iter().fold(0, |flags, outcome| flags | outcome.flags);
    let padded = [0, 1, 2].map(|i| {
        let words = cases.iter().map(|case| W::from_bits(case[i]));
        std::iter::repeat_n(untouched(), offsets[i]).chain(words).collect::<Vec<_>>()
    });
    let columns = [0, 1, 2].map(|i| &padded[i][offsets[i]..]);
    let call = W::call(operation).unwrap();
    for level in Level::available() {
        let mut buffer = vec![untouched(); offsets[3] + cases.len() + 16];
        let results = &mut buffer[offsets[3]..][..cases.len()];
        let who = format!("{level:?}");
        let flags = match env {
            Some(env) => run(call, env, level, &columns, results),
            None => (call(&mut batch::on(level), &columns, results), all_flags).1,
        };
        for ((result, &case), &expected) in results.iter_mut().zip(cases).zip(&expected) {
            let found =
                Answer { bits: std::mem::replace(result, untouched()).into_bits(), ..expected };
            assert_outcome(&who, operation, modes, case, [found, expected]);
        }
        assert_eq!(flags, all_flags, "{who} {operation:?} {modes:?} {cases:X?}");
        assert!(buffer.iter().all(|&word| word == untouched()), "{who} wrote outside its slice");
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
    for operation in operations() {
        check(operation, None, &cases(operation, Env::default(), 30_000), [0; 4]);
        for env in environment::all() {
            check(operation, Some(env), &cases(operation, env, 100), [0; 4]);
        }
    }
}

/// A hard case among ordinary ones decides alone which path its vector takes, and its flags show.
#[test]
fn a_lone_hard_case_is_right_in_any_lane_at_any_length_and_alignment() {
    let (mut rng, envs) = (Rng::new(1), environment::all().collect::<Vec<_>>());
    for operation in operations() {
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

fn frexp_and_modf<F: Float + Element>() {
    let levels: Vec<_> = Level::available().collect();
    for (mut env, &level) in environment::all().zip(levels.iter().cycle()) {
        for kind in [Kind::Frexp, Kind::Modf] {
            let operation = Operation::new(kind, F::TYPE);
            let cases = cases(operation, env, 333);
            let a: Vec<_> = cases.iter().map(|case| F::from_bits_u64(case[0])).collect();
            let (mut first, mut wholes, mut powers) = (a.clone(), a.clone(), vec![0; a.len()]);
            let mut batch = batch::with(&mut env).on(level);
            let second: Vec<_> = if kind == Kind::Frexp {
                batch.frexp(&a, &mut first, &mut powers);
                powers.into_iter().map(|power| u64::from(power as u32)).collect()
            } else {
                batch.modf(&a, &mut first, &mut wholes);
                wholes.into_iter().map(F::to_bits_u64).collect()
            };
            let mut flags = 0;
            for ((case, first), second) in cases.into_iter().zip(first).zip(second) {
                let expected = reference::eval(operation, env, case);
                let found = Answer { bits: first.to_bits_u64(), second, ..expected };
                assert_outcome("batch", operation, env, case, [found, expected]);
                flags |= expected.flags;
            }
            assert_eq!(env.take_flags().bits(), flags);
        }
    }
}

#[test]
fn frexp_and_modf_give_both_results() {
    frexp_and_modf::<F16>();
    frexp_and_modf::<BF16>();
    frexp_and_modf::<F32>();
    frexp_and_modf::<F64>();
}

fn unequal_lengths<W: Word>(operation: Operation) {
    let Some(call) = W::call(operation) else { return };
    let zeros = [W::default(); 41];
    for odd_one in 0..operation.operands().len() {
        for length in [39, 41] {
            let columns = [0, 1, 2].map(|i| &zeros[..if i == odd_one { length } else { 40 }]);
            let mut results = [untouched(); 40];
            let attempt = || run(call, Env::default(), Level::best(), &columns, &mut results);
            let panic = catch_unwind(AssertUnwindSafe(attempt)).unwrap_err();
            let message = panic.downcast::<String>().unwrap();
            let method = operation.kind().method();
            assert!(message.contains(method) && message.contains(&length.to_string()), "{message}");
            assert!(results == [untouched(); 40]);
        }
    }
}

#[test]
fn unequal_lengths_panic_before_anything_is_written() {
    for &operation in Operation::ALL {
        unequal_lengths::<u32>(operation);
        unequal_lengths::<u64>(operation);
    }
}
