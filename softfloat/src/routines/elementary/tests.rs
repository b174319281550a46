//! The error of each precision, which a rounded result hides.
//!
//! The 128-bit values are held against exact integer powers, and the shorter ones against those.

use super::dyadic::{Dyadic, Kernels};
use super::formulas::*;
use super::significand::Limbs;
use super::solve::{ACCURATE_BITS, FAST_BITS, HARD_ACCURATE_BITS};
use crate::format::SIGN;
use crate::machine::Word;

const CASES: u32 = 1_500;

/// A seeded stream of numbers in [0, 1).
fn fractions() -> impl FnMut() -> f32 {
    let mut state = 1_u64;
    move || {
        state = state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        (state >> 40) as f32 / (1 << 24) as f32
    }
}

/// A formula's magnitude at normal operands, as an exponent and a significand in Q128.
fn value<G: Formula, S: Kernels<Machine = u32>>(operands: [f32; 2]) -> (i32, u128) {
    let [x, y] = operands.map(f32::to_bits).map(|bits| Dyadic {
        sign: Word(bits & SIGN),
        exponent: Word(bits >> 23 & 0xFF) - 126,
        significand: S::from_first_word(Word(bits << 8 | SIGN)),
    });
    let Dyadic { exponent, significand, .. } = G::value::<Dyadic<S>>(x, y);
    let words =
        (0..S::WORDS).map(|index| u128::from(significand.word(index).0) << (96 - 32 * index));
    (exponent.0 as i32, words.sum())
}

/// The leading bits in which two values agree, but for a unit in the last of them.
fn good_bits(found: (i32, u128), expected: (i32, u128)) -> u32 {
    let [found, expected] = [found, expected].map(|(exponent, significand)| {
        significand.unbounded_shr((found.0.max(expected.0) - exponent) as u32)
    });
    found.abs_diff(expected).leading_zeros()
}

/// Checks the shorter precisions on operands from `start` to `end`, spread evenly over the floats.
fn check<G: Formula>(name: &str, [start, end]: [f32; 2], second: fn(f32, f32) -> f32) {
    let (mut random, mut least) = (fractions(), [u32::MAX; 3]);
    for _ in 0..CASES {
        let x = f32::from_bits(
            start.to_bits() + ((end.to_bits() - start.to_bits()) as f32 * random()) as u32,
        );
        let operands = [x, second(x, random() - 0.499)];
        let expected = value::<G, Limbs<u32, 4>>(operands);
        let found = [
            value::<G, u64>(operands),
            value::<G, Limbs<u32, 2>>(operands),
            value::<G, Limbs<u32, 3>>(operands),
        ];
        for (least, found) in least.iter_mut().zip(found) {
            *least = good_bits(found, expected).min(*least);
        }
    }
    // The 96-bit logarithms of numbers near 1 are never exact, so only their rounding needs bits.
    let accurate = if name.starts_with("near") { ACCURATE_BITS - 6 } else { ACCURATE_BITS };
    assert!(
        least[0] >= FAST_BITS && least[1] >= FAST_BITS && (G::IS_HARD || least[2] >= accurate),
        "{name}: {least:?}"
    );
}

#[test]
fn the_shorter_precisions_have_the_bits_that_rounding_counts_on() {
    macro_rules! unary {
        ($($prefix:literal $formula:ident $start:literal..$end:literal),* $(,)?) => {
            $(check::<$formula>(concat!($prefix, stringify!($formula)), [$start, $end], |x, _| x);)*
        };
    }
    unary! {
        "" Exp 1e-3..100.0, "" Exp -1e-3..-100.0, "" Exp2 1e-3..128.0, "" Exp10 1e-3..45.0,
        "" ExpM1 1e-9..88.0, "" ExpM1 -1e-9..-30.0, "" Ln 0.5..2.0, "" Log2 1e-37..1e38, "" Log10 0.1..1e10,
        "" Ln1p 1e-9..1e9, "" Ln1p -1e-9..-0.999, "" Sin 2e-5..1e38, "" Cos 2e-5..1e38, "" Tan 2e-5..1e3,
        "" Asin 2e-5..0.999, "" Acos 0.01..0.999_999, "" Acos -0.01..-0.999_999, "" Atan 2e-5..1e5,
        "" Sinh 2e-5..89.0, "" Cosh 2e-5..89.0, "" Tanh 2e-5..20.0, "" Rsqrt 1e-37..1e38, "" Cbrt 1e-37..1e38,
        "near " Asinh 2e-5..1e5, "near " Acosh 1.000_001..4.0, "near " Atanh 2e-5..0.999,
    }
    // The largest powers magnify the logarithm's error most.
    check::<Pow>("Pow", [0.5, 2.0], |x, random| 300.0 * random / x.log2());
    check::<Pow>("Pow", [0.999, 1.001], |x, random| 300.0 * random / (x.log2() + 1e-9));
    check::<Atan2>("Atan2", [1e-3, 1e3], |_, random| 10.0 * random);
    check::<Hypot>("Hypot", [1e-3, 1e3], |_, random| 10.0 * random);
}

#[test]
fn the_longest_precision_finds_exact_powers() {
    let mut random = fractions();
    for case in 0..CASES {
        let (power, integer) = (2 + case % 4, (random() * (1 << 23) as f32) as u128 | 1 << 23);
        let exponent = ((random() - 0.5) * 290.0) as i32 / power as i32;
        let x = integer as f32 * 2_f32.powi(exponent - 24);
        let exact = integer.pow(power);
        let length = (u128::BITS - exact.leading_zeros()) as i32;
        let expected = (length + (exponent - 24) * power as i32, exact << exact.leading_zeros());
        let bits = good_bits(value::<Pow, Limbs<u32, 4>>([x, power as f32]), expected);
        assert!(bits >= HARD_ACCURATE_BITS + 2, "{x} to the {power}: {bits} bits");
    }
}
