//! The control and status registers, a rounding mode for one call, and cases that composing other
//! operations gets wrong. The tests under QEMU also run on the registers that `Env` writes.

use subnormal::{Arch, Class, Env, F16, F32, Flags, Rounding};
use subnormal_conformance::oracle::environment;

fn state(env: Env) -> (String, Flags) {
    (environment::options(env), env.flags)
}

#[test]
fn each_environment_that_a_register_can_hold_reads_back_from_it() {
    let mut held = [0; 3];
    for (env, bits) in environment::all().zip((0..64).cycle().step_by(7)) {
        let env = Env { flags: Flags::from_bits(bits), ..env };
        let ieee = Env { flags: env.flags & Flags::IEEE, ..env };
        let read = [
            (env.to_mxcsr().map(Env::from_mxcsr), env),
            (env.to_fpcr().map(|fpcr| Env::from_fpcr(fpcr, env.flags.to_fpsr()).unwrap()), env),
            (env.to_fcsr().map(|fcsr| Env::from_fcsr(fcsr).unwrap()), ieee),
        ];
        for (count, (read, expected)) in held.iter_mut().zip(read) {
            *count += read.inspect(|&read| assert_eq!(state(read), state(expected))).iter().len();
        }
    }
    // Modes times DAZ and FTZ; modes times DN, FZ16 and six states of FZ, AH and FIZ; modes.
    assert_eq!(held, [4 * 2 * 2, 4 * 2 * 2 * 6, 5]);
}

#[test]
fn flags_have_the_places_that_the_manuals_give_them() {
    for (flag, places) in [
        (Flags::INVALID, [0x01, 0x01, 0x10]),
        (Flags::DENORMAL, [0x02, 0x80, 0]),
        (Flags::DIVIDE_BY_ZERO, [0x04, 0x02, 0x08]),
        (Flags::OVERFLOW, [0x08, 0x04, 0x04]),
        (Flags::UNDERFLOW, [0x10, 0x08, 0x02]),
        (Flags::INEXACT, [0x20, 0x10, 0x01]),
    ] {
        assert_eq!([flag.to_mxcsr(), flag.to_fpsr(), flag.to_fflags()], places, "{flag}");
    }
    let beside = [Flags::from_mxcsr(!0x3F), Flags::from_fpsr(!0x9F), Flags::from_fflags(!0x1F)];
    assert_eq!(beside, [Flags::NONE; 3]);
}

#[test]
fn mxcsr_is_that_of_the_fpu_oracle() {
    use subnormal_conformance::oracle::host::{Mode, Round};
    for (round, rounding) in [
        (Round::Down, Rounding::Down),
        (Round::Up, Rounding::Up),
        (Round::TowardZero, Rounding::TowardZero),
    ] {
        for flush_inputs in [false, true] {
            let flush_outputs = !flush_inputs;
            let env = Env { rounding, flush_inputs, flush_outputs, ..Env::new(Arch::X86) };
            assert_eq!(env.to_mxcsr(), Some(Mode { round, flush_inputs, flush_outputs }.mxcsr()));
        }
    }
}

#[test]
fn states_that_are_reserved_or_not_modelled_are_refused() {
    assert!(
        (5..8).all(|frm| Env::from_fcsr(frm << 5).is_none() && Rounding::from_riscv(frm).is_none())
    );
    let (fiz, fz, ahp) = (1, 1 << 24, 1 << 26);
    assert!(Env::from_fpcr(ahp, 0).is_none() && Env::from_fpcr(fiz, 0).is_none());
    assert_eq!(Env::from_fpcr(fiz | fz, 0).and_then(|env| env.to_fpcr()), Some(fz));
}

#[test]
fn a_mode_for_one_call_keeps_its_flags_and_nothing_else() {
    let mut env = Env { rounding: Rounding::Down, ..Env::default() };
    let tiny = F32::from_bits(1);
    assert_eq!(env.with_rounding(Rounding::Up).add(F32::ONE, tiny), F32::ONE.next_up());
    assert_eq!((env.take_flags(), env.add(F32::ONE, tiny)), (Flags::INEXACT, F32::ONE));
}

#[test]
fn each_class_has_its_numbers() {
    let numbers = [0xFC00, 0x8400, 0x83FF, 0x8000, 0, 1, 0x7BFF, 0x7C00, 0xFDFF, 0x7E00];
    assert_eq!(numbers.map(|bits| F16::from_bits(bits).class()), Class::ALL);
    let legacy = Env::new(Arch::MipsLegacy).class_mask(F32::NAN);
    assert_eq!(legacy, Class::SignalingNan.mask());
}

#[test]
fn instructions_that_cannot_be_composed() {
    let (number, two) = (F32::from_bits, F32::from(2.0));
    let x86 = Env::new(Arch::X86).mul_sub(two, two, number(0x7FCB_03B9));
    assert_eq!(x86.to_bits(), 0x7FCB_03B9);

    let mut arm = Env::new(Arch::Arm);
    assert_eq!(arm.rsqrt_step(number(0x7F00_0000), two).to_bits(), 0xFF00_0000);
    arm.take_flags();
    assert_eq!((arm.to_fixed_i32(number(0x7F00_0000), 16), arm.flags), (i32::MAX, Flags::INVALID));

    let mut power = Env::new(Arch::PowerPc);
    let fused = power.mul_add(F32::ONE, number(0x7FC0_0002), number(0x7FC0_0003));
    assert_eq!((fused.to_bits(), power.to_i32(number(0x7FC0_0001))), (0x7FC0_0003, i32::MIN));
}
