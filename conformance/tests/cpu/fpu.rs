//! `Arch::X86` against this machine's FPU.

use std::arch::asm;

use subnormal::{Arch, Env, F32, batch::Level};
use subnormal_conformance::cases::Cases;
use subnormal_conformance::host::{self, Fpu, Mode, Round};
use subnormal_conformance::operation::{Operation, Outcome};
use subnormal_conformance::testing::not_on_this_cpu;
use subnormal_conformance::{batch, environment};

use crate::{assert_both_match, cases, cases_with_all_edges};

#[test]
fn bits_payloads_and_flags_match_in_every_mode_of_the_fpu() {
    let modes = |op| environment::all().filter_map(move |env| Some((env, Fpu::for_env(op, env)?)));
    assert_eq!(modes(Operation::MulAdd).count(), 16, "this test needs AVX2, FMA and F16C");
    if modes(Operation::ToU32).next().is_none() {
        not_on_this_cpu("x86's unsigned conversions on real hardware, which need AVX-512");
    }
    for &operation in Operation::ALL {
        for (env, fpu) in modes(operation) {
            let cases = cases_with_all_edges(operation, env);
            let mut expected = vec![Outcome::default(); cases.len()];
            fpu.each(&cases, &mut expected);
            assert_both_match(operation, env, &cases, &expected);
        }
    }
}

#[test]
fn the_fpu_gives_the_same_for_slices_as_for_single_cases() {
    let mode = Mode { round: Round::Up, flush_inputs: false, flush_outputs: true };
    for &operation in Operation::ALL.iter().filter(|operation| operation.fits_words()) {
        let Some(fpu) = Fpu::new(operation, mode) else { continue };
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

#[test]
fn results_do_not_depend_on_the_hosts_mxcsr() {
    let hostile = Mode { round: Round::TowardZero, flush_inputs: true, flush_outputs: true };
    let mut sum = None;
    under_mxcsr(hostile, &mut || sum = host::nearest(Operation::Add, std::hint::black_box([1; 3])));
    assert_eq!(sum, Some(0), "the FPU flushes under this mode");

    let env = Env::new(Arch::X86);
    for &operation in Operation::ALL {
        let cases = cases(operation, env, 5000);
        let [a, b, c] = Cases::new(operation, 1).columns(5000);
        let everything = || {
            let scalar: Vec<_> = cases.iter().map(|&case| operation.eval(env, case)).collect();
            let batch = |level| {
                let mut results = vec![0; a.len()];
                let run = |call| batch::run(call, env, level, &[&a, &b, &c], &mut results);
                (batch::call(operation).map(run), results)
            };
            (scalar, Level::available().map(batch).collect::<Vec<_>>())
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
