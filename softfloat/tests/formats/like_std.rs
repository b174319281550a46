//! The constants and methods that the manual promises, against those of the primitive types.

use subnormal::{BF16, F16, F32, F64};

use crate::Samples;

/// Compares each method with its namesake. Any NaN that the primitive gives is our one NaN.
macro_rules! compare {
    ($F:ident, $a:ident, $b:ident: $($method:ident($($operand:ident)?)),*) => {$(
        let expected = $a.$method($($operand)?);
        let expected = if expected.is_nan() { $F::NAN } else { expected.into() };
        let found = $F::from($a).$method($($operand.into())?);
        assert_eq!(found.to_bits(), expected.to_bits(), "{} {:e} {:e}", stringify!($method), $a, $b);
    )*};
}

macro_rules! same {
    ($F:ident, $primitive:ident: $($constant:ident),*) => {
        $(assert_eq!($F::$constant, $primitive::$constant.into());)*
    };
}

macro_rules! twins {
    ($($test:ident: $F:ident, $primitive:ident;)*) => {$(
        #[test]
        #[allow(clippy::useless_conversion)]
        fn $test() {
            same!($F, $primitive: EPSILON, MIN, MIN_POSITIVE, MAX, INFINITY, NEG_INFINITY);
            assert_eq!(limits!($F), limits!($primitive));
            let mut samples = Samples(2);
            for _ in 0..100_000 {
                let [a, b, _] = samples.numbers::<$F>().map(|bits| $primitive::from_bits(bits as _));
                compare!($F, a, b: div_euclid(b), rem_euclid(b), midpoint(b), to_degrees(), to_radians());
                compare!($F, a, b: recip(), fract(), signum(), floor(), ceil(), round(), round_ties_even(), sqrt());
                let (x, y) = ($F::from(a), $F::from(b));
                assert_eq!((x.classify(), x.total_cmp(&y), x.partial_cmp(&y)), (a.classify(), a.total_cmp(&b), a.partial_cmp(&b)));
                assert_eq!((x.to_i16(), x.to_u32(), x.to_i64(), x.to_u64()), (a as _, a as _, a as _, a as _), "{a:e}");
                let bytes = [a.to_le_bytes(), a.to_be_bytes(), a.to_ne_bytes()];
                assert_eq!([x.to_le_bytes(), x.to_be_bytes(), x.to_ne_bytes()], bytes);
                let read = [$F::from_le_bytes(bytes[0]), $F::from_be_bytes(bytes[1]), $F::from_ne_bytes(bytes[2])];
                assert_eq!(read.map($F::to_bits), [a.to_bits(); 3]);
            }
        }
    )*};
}

macro_rules! limits {
    ($F:ident) => {
        (
            $F::RADIX,
            $F::MANTISSA_DIGITS,
            $F::DIGITS,
            $F::MIN_EXP..=$F::MAX_EXP,
            $F::MIN_10_EXP..=$F::MAX_10_EXP,
        )
    };
}

twins! {
    binary32_is_like_f32: F32, f32;
    binary64_is_like_f64: F64, f64;
}

#[test]
fn the_short_formats_have_their_constants() {
    assert_eq!(limits!(F16), (2, 11, 3, -13..=16, -4..=4));
    assert_eq!(limits!(BF16), (2, 8, 2, -125..=128, -37..=38));
    let half = [F16::ONE, F16::EPSILON, F16::MIN_POSITIVE, F16::MAX, F16::MIN, F16::NAN];
    assert_eq!(half.map(F16::to_bits), [0x3C00, 0x1400, 0x0400, 0x7BFF, 0xFBFF, 0x7E00]);
    let brain = [BF16::ONE, BF16::EPSILON, BF16::MIN_POSITIVE, BF16::MAX, BF16::MIN, BF16::NAN];
    assert_eq!(brain.map(BF16::to_bits), [0x3F80, 0x3C00, 0x0080, 0x7F7F, 0xFF7F, 0x7FC0]);
}
