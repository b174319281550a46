//! The methods that the manual promises, against those of the primitive type.

use subnormal::{Arch, Env, F32, Flags, Rounding};

/// Numbers at the edges of the format, and others spread over all of it, with both signs.
fn samples() -> Vec<f32> {
    let edges = [0.0, 1e-45, 4e-45, f32::MIN_POSITIVE, 0.5, 1.0, 3.0, 7.0, f32::MAX, f32::INFINITY];
    let spread = (1..200_u32).map(|n| f32::from_bits(n.wrapping_mul(0x9E37_79B9)));
    edges.into_iter().chain(spread).chain([f32::NAN]).flat_map(|x| [x, -x]).collect()
}

/// Compares each method with its namesake, on every pair of samples.
macro_rules! compare {
    ($a:ident, $b:ident: $($method:ident($($operand:ident)?)),*) => {$(
        let expected = $a.$method($($operand)?);
        let expected = if expected.is_nan() { F32::NAN } else { expected.into() };
        let found = F32::from($a).$method($($operand.into())?);
        assert_eq!(found.to_bits(), expected.to_bits(), "{} {:e} {:e}", stringify!($method), $a, $b);
    )*};
}

#[test]
fn derived_methods_equal_the_primitives() {
    let samples = samples();
    for (a, b) in samples.iter().flat_map(|&a| samples.iter().map(move |&b| (a, b))) {
        compare!(a, b: div_euclid(b), rem_euclid(b), midpoint(b), to_degrees(), to_radians());
        compare!(a, b: recip(), fract(), signum(), floor(), ceil(), round(), round_ties_even());
    }
}

#[test]
fn bytes_come_in_each_order() {
    let (x, little, big) = (F32::from_bits(0x0102_0304), [4, 3, 2, 1], [1, 2, 3, 4]);
    let native = x.to_f32().to_ne_bytes();
    assert_eq!([x.to_le_bytes(), x.to_be_bytes(), x.to_ne_bytes()], [little, big, native]);
    assert_eq!(
        [F32::from_le_bytes(little), F32::from_be_bytes(big), F32::from_ne_bytes(native)],
        [x; 3]
    );
}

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
