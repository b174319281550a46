//! Decimal and hex text in the formats that have no primitive type, and in binary64.

use rustc_apfloat::ieee::{BFloat, Half};
use rustc_apfloat::{Float as Peer, Round};
use subnormal::{BF16, F16, F64, Float};

use crate::Samples;

fn reads_as_the_peer<F: Float, P: Peer>(text: &str) -> u64 {
    let expected = P::from_str_r(text, Round::NearestTiesToEven).unwrap().value.to_bits() as u64;
    assert_eq!(text.parse::<F>().unwrap().to_bits_u64(), expected, "{text}");
    expected
}

/// Each number's text, and the texts on and just beside the tie that follows it.
fn every_short_number<F: Float + Into<f64>, P: Peer>(hex: fn(F) -> String) {
    for bits in 0..=0xFFFF {
        let number = F::from_bits_u64(bits);
        assert_eq!(hex(number).parse::<F>().unwrap().to_bits_u64(), bits);
        let [value, next] = [bits, bits + 1].map(|bits| F::from_bits_u64(bits).into());
        if !value.is_finite() || bits % 7 > 1 {
            continue;
        }
        for text in [format!("{number}"), format!("{number:?}"), format!("{number:e}")] {
            assert_eq!(reads_as_the_peer::<F, P>(&text), bits);
        }
        if next.is_finite() {
            let tie = format!("{:.120e}", value.midpoint(next));
            let (digits, exponent) = tie.split_once('e').unwrap();
            let digits = digits.trim_end_matches('0');
            // The last digit is not zero, so lowering it needs no borrow.
            let last = digits.rfind(|digit: char| digit.is_ascii_digit()).unwrap();
            let lowered = format!(
                "{}{}{}",
                &digits[..last],
                digits.as_bytes()[last] - b'1',
                &digits[last + 1..]
            );
            let [zeros, nines] = ["0", "9"].map(|digit| digit.repeat(30));
            for digits in [format!("{digits}0"), format!("{digits}{zeros}1"), lowered + &nines] {
                reads_as_the_peer::<F, P>(&format!("{digits}e{exponent}"));
            }
        }
    }
}

#[test]
fn binary16_text_reads_back_and_rounds_once() {
    every_short_number::<F16, Half>(|number| number.hex().to_string());
    assert_eq!("65519.999999999999999999".parse(), Ok(F16::MAX));
    assert_eq!("65520".parse(), Ok(F16::INFINITY));
    let tenth = F16::from_f32(0.1);
    assert_eq!(
        format!("{tenth} {tenth:.6} {tenth:>+6} {:?}", F16::from_bits(1)),
        "0.1 0.099976   +0.1 6e-8"
    );
    assert!("nan:0x400".parse::<F16>().is_err() && "1,5".parse::<F16>().is_err());
}

#[test]
fn bfloat16_text_reads_back_and_rounds_once() {
    every_short_number::<BF16, BFloat>(|number| number.hex().to_string());
}

#[test]
fn binary64_text_is_that_of_the_primitive() {
    let mut samples = Samples(3);
    for _ in 0..20_000 {
        let number = F64::from_bits(samples.number::<F64>(0));
        assert_eq!(number.hex().to_string().parse::<F64>().unwrap().to_bits(), number.to_bits());
        let text = format!("{number:?}");
        assert_eq!(text, format!("{:?}", number.to_f64()));
        assert!(number.is_nan() || text.parse::<F64>().unwrap().to_bits() == number.to_bits());
    }
    assert_eq!(F64::from_bits(3).hex().to_string(), "0x1.8p-1073");
    assert_eq!("0x1.00000000000008000000001p0".parse(), Ok(F64::ONE.next_up()));
    assert_eq!("0x1p99999".parse(), Ok(F64::INFINITY));
}
