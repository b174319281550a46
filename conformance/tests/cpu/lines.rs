//! Reading, writing and checking TestFloat's lines.

use std::io::{self, Read};
use std::ops::ControlFlow;

use subnormal::{Arch, Env, Rounding};
use subnormal_conformance::cpu::testfloat::{
    Error, Function, MAX_LINE, Tolerance, Value, operands_text, outcome_text,
};
use subnormal_conformance::oracle::cases::Cases;
use subnormal_conformance::oracle::operation::{Operation, Type};

fn x86(operation: Operation) -> Function {
    Function::new(operation, Env::new(Arch::X86))
}

fn complete(input: impl Read) -> (String, Result<(), String>) {
    let mut output = Vec::new();
    let result = x86(Operation::Add).complete(input, &mut output);
    (String::from_utf8(output).unwrap(), result.map_err(|error| error.to_string()))
}

fn wrong_lines(operation: Operation, text: &str, tolerance: Tolerance) -> Result<Vec<u64>, Error> {
    let mut lines = Vec::new();
    x86(operation).verify(text.as_bytes(), tolerance, |mismatch| {
        lines.push(mismatch.line);
        ControlFlow::Continue(())
    })?;
    Ok(lines)
}

/// Gives one byte at a time, as a slow pipe might.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut buffer[..1])
    }
}

#[test]
fn every_operation_writes_lines_that_read_back() {
    for &operation in Operation::ALL {
        let (function, cases) = (x86(operation), Cases::new(operation, 1).take(4000));
        let line = |case| {
            let outcome = outcome_text(operation, function.eval(case));
            format!("{} {outcome}\n", operands_text(operation, case))
        };
        let expected: String = cases.clone().map(line).collect();
        let mut written = Vec::new();
        function.generate(cases, &mut written).unwrap();
        assert!(written == expected.as_bytes(), "{}", operation.name());
        assert_eq!(wrong_lines(operation, &expected, Tolerance::default()).unwrap().len(), 0);
    }
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let expected = "3F800000 BFC00000 BF000000 00\n00000001 0000000A 0000000B 00\n";
    for text in [
        "3F800000 BFC00000\n00000001 0000000A\n",
        "3f800000 bfc00000\n00000001 0000000a",
        "0x3F800000\t0XBFC00000\n0x1 \t 0xa\n",
        "\u{FEFF}3F800000 BFC00000\r\n00000001 0000000A\r\n",
        "\u{FEFF}\n\n  3F800000 BFC00000  \n \t\r\n00000001 0000000A\n\n",
        "3F800000 BFC00000\r00000001 0000000A\r",
        "3F800000,BFC00000\n,\n\"1\"; \"A\";\n",
        "// two sums\n3F800000, BFC00000 // cancels\n0000000000000001 00A//\n",
        "# two sums\n3F800000 BFC00000 # cancels\n\u{FEFF}1 A\n",
    ] {
        assert_eq!(complete(text.as_bytes()), (expected.into(), Ok(())), "{text:?}");
        assert_eq!(complete(Trickle(text.as_bytes())), (expected.into(), Ok(())), "{text:?}");
    }
}

#[test]
fn a_bad_line_is_named_after_the_good_ones_are_answered() {
    let long = "1".repeat(MAX_LINE + 1);
    for (line, cause) in [
        ("3F800000", "expected 2 hex fields, found 1"),
        ("1 2 3", "expected 2 hex fields, found 3"),
        ("3F80000G 00000001", "`3F80000G` is not a hex number"),
        ("G3F80000 00000001", "`G3F80000` is not a hex number"),
        ("1.5 2", "`1.5` is not a hex number"),
        ("+1 2", "`+1` is not a hex number"),
        ("0x 2", "`0x` is not a hex number"),
        ("\x1b[2J 2", "`\\x1b[2J` is not a hex number"),
        ("13F800000 1", "`13F800000` does not fit in 32 bits"),
        ("1\0 \x002\0", "found NUL bytes, as in UTF-16 or a binary file; save it as UTF-8 text"),
        (&long, "longer than 4096 bytes"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let text = ["1 2", "", line, "3 4"].join(end);
            let expected =
                ("00000001 00000002 00000003 00\n".into(), Err(format!("line 3: {cause}")));
            assert_eq!(complete(text.as_bytes()), expected);
            assert_eq!(complete(Trickle(text.as_bytes())), expected);
        }
    }
}

#[test]
fn only_hex_digits_pass_for_digits_in_any_column() {
    for (column, byte) in (0..8).flat_map(|column| (0..=u8::MAX).map(move |byte| (column, byte))) {
        let mut text = b"00000000 00000000\n".repeat(3);
        text[column] = byte;
        let (output, result) = complete(&text[..]);
        match char::from(byte).to_digit(16) {
            Some(digit) => assert_eq!(output[..8], format!("{:08X}", digit << (28 - 4 * column))),
            None => assert!(result.is_err() || b"#xX,;\" \t\r\n\x0C".contains(&byte), "{byte}"),
        }
    }
}

#[test]
fn an_endless_line_and_an_empty_input_are_refused() {
    assert_eq!(complete(io::repeat(b'1')).1, Err("line 1: longer than 4096 bytes".into()));
    assert_eq!(complete(&b"\n# nothing\n"[..]).1, Err("the input has no cases".into()));
    assert!(matches!(wrong_lines(Operation::Add, "", Tolerance::default()), Err(Error::Empty)));
    let too_true = wrong_lines(Operation::Eq, "00000001 00000001 2 00\n", Tolerance::default());
    assert!(matches!(too_true, Err(Error::Line { number: 1, .. })));
}

#[test]
fn each_tolerance_excuses_only_its_own_difference() {
    let sums = "1 2 3 00\n1 2 4 00\n1 2 3 01\n7FC00001 0 FFC00000 00\n7FC00001 0 7F800001 00\n";
    let conversions = "7FC00000 7FFFFFFF 10\n3F800000 2 00\n";
    let strict = Tolerance::default();
    for (tolerance, wrong_sums, wrong_conversions) in [
        (strict, &[2, 3, 4, 5][..], &[1, 2][..]),
        (Tolerance { nans: true, ..strict }, &[2, 3, 5], &[1, 2]),
        (Tolerance { flags: true, ..strict }, &[2, 4, 5], &[1, 2]),
        (Tolerance { invalid_integers: true, ..strict }, &[2, 3, 4, 5], &[2]),
    ] {
        assert_eq!(wrong_lines(Operation::Add, sums, tolerance).unwrap(), wrong_sums);
        assert_eq!(
            wrong_lines(Operation::ToI32, conversions, tolerance).unwrap(),
            wrong_conversions
        );
    }
}

#[test]
fn flags_may_be_padded_and_need_no_column_when_ignored() {
    let (strict, lax) = (Tolerance::default(), Tolerance { flags: true, ..Tolerance::default() });
    assert_eq!(wrong_lines(Operation::Add, "1 2 3 000\n1 2 3 001\n", strict).unwrap(), [2]);
    assert_eq!(wrong_lines(Operation::Add, "1 2 3\n1 2 4\n1 2 3 01\n", lax).unwrap(), [2]);
    let error = wrong_lines(Operation::Add, "1 2 3\n", strict).unwrap_err();
    assert!(error.to_string().contains("--ignore flags"), "{error}");
    assert!(wrong_lines(Operation::Add, "1 2\n", lax).is_err());
}

#[test]
fn an_alternative_must_fit_the_lines_before_the_first_wrong_one() {
    let alternative = |text: String| {
        let input = Trickle(text.as_bytes());
        let verified =
            x86(Operation::Add).verify(input, Tolerance::default(), |_| ControlFlow::Continue(()));
        verified.unwrap().alternative.map(|alternative| alternative.function.env.rounding)
    };
    let [exact, down, up] =
        ["1 2 3 00\n", "3F800000 1 3F800000 01\n", "3F800000 1 3F800001 01\n"].map(String::from);
    assert_eq!(alternative(exact.clone()), None);
    assert_eq!(alternative(exact + &up), Some(Rounding::Up));
    assert_eq!(alternative(down.clone() + &up), None);
    assert_eq!(alternative(up + &down), None);
}

#[test]
fn an_alternative_admits_to_the_early_lines_that_it_did_not_try() {
    let text =
        "00000001 00000002 00000003 00\n".repeat((1 << 17) + 5000) + "3F800000 1 3F800001 01\n";
    let verified = x86(Operation::Add)
        .verify(text.as_bytes(), Tolerance::default(), |_| ControlFlow::Continue(()));
    let alternative = verified.unwrap().alternative.unwrap();
    assert_eq!(alternative.function.env.rounding, Rounding::Up);
    assert!((1..=5000).contains(&alternative.untried), "{alternative:?}");
}

#[test]
fn every_printed_argument_reads_back() {
    for ty in [Type::F16, Type::Bf16, Type::Signed(16)] {
        for value in (0..=ty.mask()).map(|bits| Value { ty, bits }) {
            assert_eq!(Value::parse(&value.argument(), ty).ok(), Some(value));
        }
    }
}

#[test]
fn operands_are_bits_decimals_or_hex_floats() {
    for (text, ty, bits) in [
        ("3f800000", Type::F32, Some(0x3F80_0000)),
        ("00000001", Type::F32, Some(1)),
        ("0x1", Type::F32, Some(1)),
        ("1", Type::F32, Some(0x3F80_0000)),
        ("1e-45", Type::F32, Some(1)),
        ("-0x1p-149", Type::F32, Some(0x8000_0001)),
        ("-inf", Type::F32, Some(0xFF80_0000)),
        ("0000001", Type::F32, None),
        ("3F80000", Type::F32, None),
        ("0x123456789", Type::F32, None),
        ("-2", Type::Signed(16), Some(0xFFFE)),
        ("32768", Type::Signed(16), None),
        ("-1", Type::Unsigned(32), None),
        ("1.5", Type::F16, Some(0x3E00)),
        ("0.1", Type::F16, Some(0x2E66)),
        ("16777217", Type::Signed(32), Some(16_777_217)),
        ("1000", Type::Signed(16), Some(1000)),
        ("0100", Type::Signed(16), Some(0x100)),
        ("10E2", Type::Signed(16), None),
        ("7FFFFFFF", Type::Signed(32), Some(0x7FFF_FFFF)),
        ("1e6", Type::Signed(32), Some(1_000_000)),
        ("1.5", Type::Signed(32), None),
        ("-0x10", Type::Signed(16), Some(0xFFF0)),
        ("4000000000u", Type::Unsigned(32), Some(4_000_000_000)),
        ("12345678", Type::F32, None),
        ("1234567f", Type::F32, None),
        ("+12345678", Type::F32, Some(12_345_678_f32.to_bits().into())),
        ("1e10", Type::Bf16, None),
        ("+1e10", Type::Bf16, Some(0x5015)),
        ("3E800000", Type::F32, Some(0x3E80_0000)),
        ("3E000000", Type::F32, Some(0x3E00_0000)),
        ("3F16", Type::F16, Some(0x3F16)),
        ("-0x3f800000", Type::F32, None),
        ("1.5f", Type::F32, Some(0x3FC0_0000)),
        ("1.5_f32", Type::F32, Some(0x3FC0_0000)),
        ("1.5hf", Type::F16, Some(0x3E00)),
        ("0x1.8p3f", Type::F32, Some(0x4140_0000)),
        ("0x1.8f", Type::F32, Some(0x3FC7_8000)),
        ("0x3f800000u", Type::F32, Some(0x3F80_0000)),
        ("0x3f80_0000", Type::F32, Some(0x3F80_0000)),
        ("snan", Type::F32, Some(0x7FA0_0000)),
        ("-sNaN", Type::F16, Some(0xFD00)),
        ("qNaN", Type::F32, Some(0x7FC0_0000)),
        ("0x1.000001p0", Type::F64, Some(0x3FF0_0000_1000_0000)),
    ] {
        assert_eq!(Value::parse(text, ty).ok().map(|value| value.bits), bits, "{text}");
    }
}
