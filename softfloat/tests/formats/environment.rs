//! The fields of `Env` that single out a format or an architecture.

use subnormal::{Arch, Env, F16, F32, F64, Flags, Rounding};

#[test]
fn switching_the_architecture_switches_tininess_and_keeps_the_rest() {
    let (a, b) = (F32::from_bits(0x3F7F_FFFE), F32::from_bits(0x0080_0001));
    let mut env = Env { rounding: Rounding::Up, flags: Flags::INVALID, ..Env::new(Arch::X86) };
    env.set_arch(Arch::Arm);
    env.mul(a, b);
    assert_eq!(env.take_flags(), Flags::INVALID | Flags::UNDERFLOW | Flags::INEXACT);
    env.set_arch(Arch::X86);
    env.mul(a, b);
    assert_eq!((env.flags, env.rounding), (Flags::INEXACT, Rounding::Up));
}

#[test]
fn only_its_own_field_flushes_binary16() {
    let (tiny, half) = (F16::from_bits(1), F16::from_f32(0.5));
    let mut fz = Env { flush_inputs: true, flush_outputs: true, ..Env::new(Arch::Arm) };
    assert_eq!(fz.add(tiny, tiny).to_bits(), 2);
    assert_eq!((fz.mul(F16::MIN_POSITIVE, half).to_bits(), fz.flags), (0x200, Flags::NONE));

    let mut fz16 = Env { flush_half: true, ..Env::new(Arch::Arm) };
    assert_eq!((fz16.add(tiny, tiny).to_bits(), fz16.flags), (0, Flags::NONE));
    assert_eq!(fz16.add(F64::from_bits(1), F64::from_bits(1)).to_bits(), 2);
    let wide: F32 = fz16.convert(tiny);
    assert_eq!((wide.to_bits(), fz16.convert::<F16>(wide).to_bits()), (0x3380_0000, 1));
    assert_eq!((fz16.mul(F16::MIN_POSITIVE, half).to_bits(), fz16.flags), (0, Flags::UNDERFLOW));
}
