//! Decimals under an environment, against MPFR.

use subnormal::{BF16, Convert, Env, F16, F32, F64, Flags, Float, Rounding};
use subnormal_conformance::oracle::cases::{Cases, Rng};
use subnormal_conformance::oracle::environment;
use subnormal_conformance::oracle::operation::{Answer, Element, Kind, Operation, flag};
use subnormal_conformance::oracle::reference;

use crate::mpfr;

fn parse<F: Float>(mut env: Env, text: &str) -> Answer {
    let number: F = env.parse(text).unwrap();
    Answer::new(number.to_bits_u64(), env.flags.bits())
}

/// The midpoint of two magnitudes as an exact decimal: its digits, and its exponent.
fn midpoint(low: f64, high: f64) -> (String, &'static str) {
    // Half of a sum is five times the sum, with one more place.
    let [low, high] = [low, high].map(|x| format!("{x:01400.1075}").replace('.', ""));
    let mut carry = 0;
    let digit = |(a, b): (u8, u8)| {
        let total = 5 * (a - b'0' + b - b'0') + carry;
        carry = total / 10;
        char::from(b'0' + total % 10)
    };
    let reversed: Vec<_> = low.bytes().zip(high.bytes()).rev().map(digit).collect();
    (reversed.into_iter().rev().collect(), "e-1076")
}

/// Numbers of the format, the ties between them, the decimals just beside both, and short decimals.
fn decimals<F: Float + Element + Convert<F64>>() -> Vec<String> {
    let (mut rng, mut texts, format) = (Rng::new(1), Vec::new(), F::TYPE.format().unwrap());
    let wide = |bits| Env::default().convert::<F64>(F::from_bits_u64(bits)).to_f64();
    for [a, ..] in Cases::new(Operation::new(Kind::Add, F::TYPE), 1).take(600) {
        let (bits, sign) = (format.magnitude(a), if a & format.sign() == 0 { "" } else { "-" });
        if bits >= format.infinity() - 1 {
            continue;
        }
        for (digits, power) in
            [midpoint(wide(bits), wide(bits)), midpoint(wide(bits), wide(bits + 1))]
        {
            let (significant, kept) =
                (digits.trim_start_matches('0').len(), 1 + rng.below(25) as usize);
            let cut = significant.saturating_sub(kept);
            let shortened = format!("{}{}", &digits[..digits.len() - cut], "0".repeat(cut));
            let above = format!("{digits}.{}1", "0".repeat(rng.below(900) as usize));
            texts.extend([shortened, above, digits].map(|digits| format!("{sign}{digits}{power}")));
        }
        let power = rng.between(-format.bias() / 3 - 25, format.bias() / 3 + 5);
        texts.push(format!("{sign}{}.{}E{power:+}", rng.bits(10), rng.bits(40)));
    }
    texts
}

/// MPFR reads the decimal, and the reference rounds it, as QEMU and APFloat vouch that it does.
fn like_mpfr<F: Float + Element + Convert<F64>>() {
    let operation = Operation::new(Kind::FromFixedI64, F::TYPE);
    let mut envs = environment::all().collect::<Vec<_>>().into_iter().cycle().step_by(37);
    for text in decimals::<F>() {
        let case = mpfr::decimal(&text);
        let negative_zero =
            u64::from(case[0] == 0 && text.starts_with('-')) * F::TYPE.format().unwrap().sign();
        for (rounding, env) in Rounding::ALL.into_iter().zip(&mut envs) {
            let env = Env { rounding, ..env };
            let expected = reference::eval(operation, env, case);
            let expected = Answer { bits: expected.bits | negative_zero, ..expected };
            assert_eq!(parse::<F>(env, &text), expected, "{env:?} {text}");
        }
    }
}

#[test]
fn decimals_round_as_mpfr_reads_them_in_any_environment() {
    like_mpfr::<F16>();
    like_mpfr::<BF16>();
    like_mpfr::<F32>();
    like_mpfr::<F64>();
}

#[test]
fn binary64_overflows_and_underflows_at_the_right_decimals() {
    let (inexact, env) = (flag::INEXACT, Env::default());
    let (tiny, huge) = (inexact | flag::UNDERFLOW, inexact | flag::OVERFLOW);
    let (nines, zeros) = ("9".repeat(100_000), "0".repeat(100_000));
    for (text, bits, flags) in [
        ("1.797693134862315807e308", 0x7FEF_FFFF_FFFF_FFFF, inexact),
        ("1.797693134862315808e308", 0x7FF0 << 48, huge),
        // Tininess after rounding ends a quarter of a last place below 2^-1022.
        ("2.2250738585072012e-308", 1 << 52, tiny),
        ("2.2250738585072013e-308", 1 << 52, inexact),
        ("2.4703282292062327e-324", 0, tiny),
        ("2.4703282292062328e-324", 1, tiny),
        (&format!("1e{nines}"), 0x7FF0 << 48, huge),
        (&format!("{nines}e-{nines}"), 0, tiny),
        (&format!("0.{nines}"), 0x3FF0 << 48, inexact),
        (&format!("0.{zeros}1e100001"), 0x3FF0 << 48, 0),
        (&format!("-0e{nines}"), 1 << 63, 0),
    ] {
        assert_eq!(parse::<F64>(env, text), Answer::new(bits, flags), "{text:.40}");
    }
}

#[test]
fn text_that_is_no_number_raises_nothing() {
    let mut env = Env::default();
    for text in
        ["", "+", ".", ".e1", "1e", "1e+", "1.2.3", "1e1.5", "1_0", "1 ", "+-1", "infinit", "١"]
    {
        assert!(env.parse::<F64>(text).is_err() && text.parse::<f64>().is_err(), "{text}");
    }
    assert_eq!(env.flags, Flags::NONE);
}
