//! `Arch::X86` against this machine's FPU.

use std::arch::asm;

use subnormal::{Arch, Env, F32, batch::Level};
use subnormal_conformance::cpu::batch;
use subnormal_conformance::cpu::batch::Word;
use subnormal_conformance::oracle::cases::Cases;
use subnormal_conformance::oracle::environment;
use subnormal_conformance::oracle::host::{self, HostFpu, Mode, Round};
use subnormal_conformance::oracle::operation::{Answer, Kind, Operands, Operation, Type, flag};
use subnormal_testkit::not_on_this_cpu;

use crate::{assert_both_match, cases, cases_with_all_edges};

#[test]
fn bits_payloads_and_flags_match_in_every_mode_of_the_fpu() {
    let modes =
        |op| environment::all().filter_map(move |env| Some((env, HostFpu::for_env(op, env)?)));
    assert_eq!(modes(Operation::MulAdd).count(), 16, "this test needs AVX2, FMA and F16C");
    if modes(Operation::ToU32).next().is_none() {
        not_on_this_cpu("x86's unsigned conversions on real hardware, which need AVX-512");
    }
    for &operation in Operation::ALL {
        for (env, fpu) in modes(operation) {
            let cases = cases_with_all_edges(operation, env);
            let mut expected = vec![Answer::default(); cases.len()];
            fpu.each(&cases, &mut expected);
            assert_both_match(operation, env, &cases, &expected);
        }
    }
}

/// Binary32 has more than twice binary16's precision, so for these operations rounding to it first
/// changes neither the result nor the flags.
#[test]
fn binary16_arithmetic_matches_the_fpu_through_f16c() {
    use Kind::*;
    for kind in [Add, Sub, Mul, Div, Sqrt, RoundToIntegral, RoundToIntegralExact] {
        let operation = Operation::new(kind, Type::F16);
        for env in environment::all() {
            // Binary16 is flushed by neither FTZ nor DAZ.
            let unflushed = Env { flush_inputs: false, flush_outputs: false, ..env };
            let steps = [Operation::FromF16, Operation::new(kind, Type::F32), Operation::ToF16];
            let [Some(widen), Some(compute), Some(narrow)] =
                steps.map(|step| HostFpu::for_env(step, unflushed))
            else {
                continue;
            };
            for case in cases_with_all_edges(operation, env) {
                let [a, b] = [case[0], case[1]].map(|half| widen.eval([half, 0, 0]));
                let single = compute.eval([a.bits, b.bits, 0]);
                let half = narrow.eval([single.bits, 0, 0]);
                // The widened operands are never subnormal, so the denormal flag has no oracle here.
                let ours = operation.eval(env, case);
                let flags =
                    a.flags | b.flags | single.flags | half.flags | ours.flags & flag::DENORMAL;
                assert_both_match(operation, env, &[case], &[Answer::new(half.bits, flags)]);
            }
        }
    }
}

#[test]
fn the_fpu_gives_the_same_for_slices_as_for_single_cases() {
    let mode = Mode { round: Round::Up, flush_inputs: false, flush_outputs: true };
    for &operation in Operation::ALL.iter().filter(|operation| operation.fits_words()) {
        let Some(fpu) = HostFpu::new(operation, mode) else { continue };
        let mut stream = Cases::new(operation, 1);
        for length in 0..40 {
            let singles: Vec<_> = stream.clone().take(length).map(|case| fpu.eval(case)).collect();
            let [a, b, c] = stream.columns(length);
            let mut results = vec![0; length];
            let flags = fpu.map(&[&a, &b, &c], &mut results);
            assert!(results.iter().map(|&word| u64::from(word)).eq(singles.iter().map(|o| o.bits)));
            assert_eq!(flags, singles.iter().fold(0, |flags, outcome| flags | outcome.flags));
        }
    }
    let tiny = std::hint::black_box([0x0080_0000, 0x3F00_0000, 0]);
    assert_eq!(host::nearest(Operation::Mul, tiny), Some(0x0040_0000), "MXCSR was restored");
}

/// Calls `work` as an emulator's generated code would: with the guest's mode still in MXCSR.
fn under_mxcsr(mode: Mode, mut work: &mut dyn FnMut()) {
    extern "sysv64" fn call(work: &mut &mut dyn FnMut()) {
        work();
    }
    let mut registers = [mode.mxcsr(), 0];
    // SAFETY: `call` gets its argument by its ABI, whose clobbers are declared, and r12 survives
    // it. MXCSR is restored before the block ends. `work` must not rely on the default mode, which
    // is the very thing under test.
    unsafe {
        asm!(
            "stmxcsr [r12 + 4]",
            "ldmxcsr [r12]",
            "call {call}",
            "ldmxcsr [r12 + 4]",
            call = sym call,
            in("rdi") &raw mut work,
            in("r12") registers.as_mut_ptr(),
            clobber_abi("sysv64"),
        );
    }
}

/// The flags and results of the batch form, if it has words of this width.
fn on_every_level<W: Word>(
    operation: Operation,
    env: Env,
    cases: &[Operands],
) -> Option<Vec<(u8, Vec<W>)>> {
    let call = W::call(operation)?;
    let [a, b, c] =
        [0, 1, 2].map(|i| Vec::from_iter(cases.iter().map(|case| W::from_bits(case[i]))));
    let run = |level| {
        let mut results = vec![W::default(); cases.len()];
        (batch::run(call, env, level, &[&a, &b, &c], &mut results), results)
    };
    Some(Level::available().map(run).collect())
}

#[test]
fn results_do_not_depend_on_the_hosts_mxcsr() {
    let hostile = Mode { round: Round::TowardZero, flush_inputs: true, flush_outputs: true };
    let mut sum = None;
    under_mxcsr(hostile, &mut || sum = host::nearest(Operation::Add, std::hint::black_box([1; 3])));
    assert_eq!(sum, Some(0), "the FPU flushes under this mode");

    let env = Env::new(Arch::X86);
    for &operation in Operation::ALL {
        let cases = cases(operation, env, 5000);
        let everything = || {
            let scalar: Vec<_> = cases.iter().map(|&case| operation.eval(env, case)).collect();
            (
                scalar,
                on_every_level::<u32>(operation, env, &cases),
                on_every_level::<u64>(operation, env, &cases),
            )
        };
        let mut found = None;
        under_mxcsr(hostile, &mut || found = Some(everything()));
        assert!(found == Some(everything()), "{}", operation.name());
    }

    let text = || {
        let decimals =
            ["0.1", "3355445e1", "-.7", "1e-45", "1.1754942e-38", "16777219", "0x1.8p-149"];
        decimals
            .map(|text| text.parse::<F32>().map(|x| format!("{:X} {x} {x:?} {x:e}", x.to_bits())))
    };
    let mut found = None;
    under_mxcsr(hostile, &mut || found = Some(text()));
    assert_eq!(found, Some(text()));
}
