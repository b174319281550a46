//! Decimals under an environment, against APFloat and against conversions from binary64.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Status, StatusAnd};
use subnormal::{BF16, Convert, Env, F16, F32, F64, Flags, Float, Rounding};
use subnormal_conformance::oracle::cases::{Cases, Rng};
use subnormal_conformance::oracle::environment;
use subnormal_conformance::oracle::operation::{Answer, Element, Kind, Operation, Type, flag};
use subnormal_conformance::oracle::reference;

use crate::{cases, peers};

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
    for [a, ..] in Cases::new(Operation::new(Kind::Add, F::TYPE), 1).take(400) {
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

fn like_apfloat<F: Float + Element + Convert<F64>, P: rustc_apfloat::Float>() {
    for text in decimals::<F>() {
        let format = F::TYPE.format().unwrap();
        let theirs = |rounding| P::from_str_r(&text, peers::apfloat_mode(rounding)).unwrap();
        // APFloat stops reading digits once it knows the result, and may then miss that it is inexact.
        let inexact = theirs(Rounding::Down).value != theirs(Rounding::Up).value;
        for rounding in Rounding::ALL.into_iter().filter(|&mode| mode != Rounding::Odd) {
            let ours = parse::<F>(Env { rounding, ..Env::default() }, &text);
            let StatusAnd { value, status } = theirs(rounding);
            let bits = value.to_bits() as u64;
            let flags = (u8::from(inexact) * flag::INEXACT)
                | (u8::from(inexact && format.exponent(bits) == 0) * flag::UNDERFLOW)
                | (u8::from(status.contains(Status::OVERFLOW)) * flag::OVERFLOW)
                | (ours.flags & peers::missed_by_apfloat(format, bits));
            assert_eq!(ours, Answer::new(bits, flags), "{rounding:?} {text}");
        }
    }
}

#[test]
fn decimals_round_as_in_apfloat() {
    like_apfloat::<F16, Half>();
    like_apfloat::<BF16, BFloat>();
    like_apfloat::<F32, Single>();
    like_apfloat::<F64, Double>();
}

fn like_a_conversion<F: Float + Element>() {
    let operation = Operation::conversion(Type::F64, F::TYPE);
    for env in environment::all().filter(|env| !env.flush_inputs && !env.flush_half).step_by(5) {
        for case @ [x, ..] in cases(operation, env, 200) {
            let x = f64::from_bits(x);
            if x.is_normal() {
                let text = format!("{x:.767e}");
                assert_eq!(
                    parse::<F>(env, &text),
                    reference::eval(operation, env, case),
                    "{env:?} {x:e}"
                );
            }
        }
    }
}

#[test]
fn a_decimal_rounds_as_the_same_binary64_number_does_in_any_environment() {
    like_a_conversion::<F16>();
    like_a_conversion::<BF16>();
    like_a_conversion::<F32>();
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
