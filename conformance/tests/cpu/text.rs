//! `F32` as text, and under other crates' traits.

use num_traits::float::FloatCore;
use num_traits::{FromPrimitive, NumCast, ToPrimitive};
use subnormal::{Env, F32};
use subnormal_conformance::oracle::cases::{Cases, Rng};
use subnormal_conformance::oracle::environment;
use subnormal_conformance::oracle::operation::{Answer, Format, Operation, flag};
use subnormal_conformance::oracle::reference;

use crate::{assert_outcome, cases};

fn numbers() -> impl Iterator<Item = (F32, f32)> {
    let [a, b, _] = Cases::new(Operation::Mul, 1).columns(10_000);
    let [c, ..] = Cases::new(Operation::ToI64, 1).columns(10_000);
    // Read through binary64, this one's shortest decimal rounds to its neighbour.
    let trap = vec![7.038531e-26_f32.to_bits()];
    [a, b, c, trap].into_iter().flatten().map(|bits| (F32::from_bits(bits), f32::from_bits(bits)))
}

fn bits(text: &str) -> Option<u32> {
    text.parse().ok().map(F32::to_bits)
}

#[test]
fn decimal_text_is_that_of_the_primitive() {
    macro_rules! formats {
        ($x:ident) => {
            format!("{0} {0:?} {0:e} {0:E} {0:+12.3} {0:.2?} {0:>20?} {0:.2e}", $x)
        };
    }
    for (ours, theirs) in numbers() {
        assert_eq!(formats!(ours), formats!(theirs));
        for text in formats!(theirs).split_whitespace() {
            assert_eq!(bits(text), text.parse().ok().map(f32::to_bits), "{text}");
        }
    }
    let long = format!("1.{}1", "0".repeat(500));
    for text in
        ["", ".", "-", "e5", "1e", "1.", ".5", "+1E+2", "1..", " 1", "-Infinity", "é", &long]
    {
        assert_eq!(bits(text), text.parse().ok().map(f32::to_bits), "{text}");
    }
}

#[test]
fn hex_floats_and_json_keep_every_bit() {
    for (ours, theirs) in numbers() {
        let hex = ours.hex().to_string();
        assert_eq!(bits(&hex), Some(ours.to_bits()), "{hex}");
        assert_eq!(bits(&hex.to_uppercase()), Some(ours.to_bits()), "{hex}");
        assert!(
            !theirs.is_finite() || hexf_parse::parse_hexf32(&hex, false) == Ok(theirs),
            "{hex}"
        );
        let json = serde_json::to_string(&ours).unwrap();
        assert_eq!(serde_json::from_str::<F32>(&json).unwrap().to_bits(), ours.to_bits(), "{json}");
    }
    let read: [F32; 3] = serde_json::from_str(r#"[2, -2, "0.5"]"#).unwrap();
    assert_eq!(bytemuck::cast::<_, [f32; 3]>(read), [2.0, -2.0, 0.5]);
}

#[test]
fn a_hex_float_rounds_as_the_same_binary64_number_does() {
    let (double, mut rng) = (Format::F64, Rng::new(1));
    for mut env in environment::all().filter(|env| !env.flush_inputs && !env.flush_half) {
        for case @ [x, ..] in cases(Operation::FromF64, env, 1000) {
            if !f64::from_bits(x).is_normal() {
                continue;
            }
            let sign = if x & double.sign() == 0 { "" } else { "-" };
            let zeros = "0".repeat(rng.below(20) as usize);
            let digits = format!("{zeros}1{:013x}{zeros}", double.fraction(x));
            let (whole, fraction) = digits.split_at(rng.below(digits.len() as u32 + 1) as usize);
            let power = double.exponent(x) - double.bias() + 4 * (zeros.len() as i32 + 1)
                - 4 * whole.len() as i32;
            let parsed = env.parse_hex(&format!("{sign}0x{whole}.{fraction}p{power}")).unwrap();
            let found = Answer::new(parsed.to_bits().into(), env.take_flags().bits());
            let expected = reference::eval(Operation::FromF64, env, case);
            assert_outcome("parse_hex", Operation::FromF64, env, case, [found, expected]);
        }
    }
}

#[test]
fn extreme_and_malformed_hex_floats() {
    let zeros = "0".repeat(1000);
    for (text, expected) in [
        (format!("0x1.000001{zeros}p0"), 0x3F80_0000),
        (format!("0x1.000001{zeros}1p0"), 0x3F80_0001),
        (format!("0x1{zeros}p-4000"), 0x3F80_0000),
        (format!("0x.{zeros}1p4004"), 0x3F80_0000),
        (format!("0x1p1{zeros}"), 0x7F80_0000),
        (format!("-0x1p-1{zeros}"), 0x8000_0000),
        (format!("0x0p1{zeros}"), 0),
        ("+0x18".into(), 0x41C0_0000),
    ] {
        assert_eq!(bits(&text), Some(expected), "{text}");
    }
    let endless = format!("0x1p1{zeros}x");
    let numbers = ["0x", "0x.p0", "0x1p", "0x1p+", "0x1.2.3", "0x-1", "--0x1", "0xé", &endless];
    for text in numbers.into_iter().chain(["nan:0x0", "nan:0x800000", "nan:0x+1", "nan:0x"]) {
        assert_eq!(bits(text), None, "{text}");
    }
    let mut env = Env::default();
    assert!(env.parse_hex("1.5").is_err() && env.parse_hex("0x1p128").is_ok());
    assert_eq!(env.flags.bits(), flag::OVERFLOW | flag::INEXACT);
}

#[test]
fn generic_code_gets_what_the_primitive_gives() {
    fn observe<T: FloatCore + num_traits::Signed>(x: T) -> String {
        let floats = [x.floor(), x.ceil(), x.round(), x.trunc(), x.fract(), x.to_degrees()];
        let more = [x.to_radians(), FloatCore::abs(x), FloatCore::signum(x), x.recip()];
        let bits = |x: T| (!x.is_nan()).then(|| x.integer_decode());
        let integers = (x.to_i32(), x.to_i64(), x.to_u64(), x.to_i128(), x.to_u128());
        format!("{:?}", (floats.map(bits), more.map(bits), integers, x.classify(), x.is_zero()))
    }
    for (ours, theirs) in numbers() {
        assert_eq!(observe(ours), observe(theirs), "{theirs:e}");
    }
    for (shift, [n, ..]) in (0..=64).cycle().zip(Cases::new(Operation::FromU64, 1).take(20_000)) {
        let n = (n as u128) << shift | (n as u128 >> 7 & 1);
        assert_eq!(F32::from_u128(n), Some((n as f32).into()));
        assert_eq!(<F32 as NumCast>::from(n), Some((n as f32).into()));
        assert_eq!(<F32 as NumCast>::from(!n as i128), Some((!n as i128 as f32).into()));
    }
    assert_eq!(
        <F32 as NumCast>::from(1e-45_f64).and_then(|x| ToPrimitive::to_f32(&x)),
        Some(1e-45)
    );
}
