//! The kinds of fault that other implementations have.
//!
//! Each is planted in a small implementation of its own. The default cases of `subnormal gen` must
//! expose it, and on every case where it shows, we must side with an independent oracle.

use subnormal::{Arch, Env, Rounding};
use subnormal_conformance::cpu::testfloat::{Function, operands_text, outcome_text};
use subnormal_conformance::oracle::cases::Cases;
use subnormal_conformance::oracle::operation::{Answer, Format, Operands, Operation, Type, flag};
use subnormal_conformance::oracle::reference;

use crate::assert_outcome;

const SIGN: u64 = Format::F32.sign();

/// Spoils the right outcome of a case.
type Plant = fn(Operands, Answer) -> Answer;

fn floats(case: Operands) -> [f32; 3] {
    case.map(|bits| f32::from_bits(bits as u32))
}

/// Only the bits are replaced, and only by a number, so no other difference can expose a plant.
fn with(right: Answer, value: f32) -> Answer {
    if value.is_nan() { right } else { Answer { bits: value.to_bits().into(), ..right } }
}

fn is_nan(bits: u64) -> bool {
    Format::F32.is_nan(bits)
}

#[track_caller]
fn kind(operation: Operation, env: Env, line: &str, plant: Plant) {
    let function = Function::new(operation, env);
    let mut example = Operands::default();
    for (operand, field) in example.iter_mut().zip(line.split(' ')).take(operation.operands().len())
    {
        *operand = u64::from_str_radix(field, 16).unwrap();
    }
    let ours = function.eval(example);
    assert_eq!([operands_text(operation, example), outcome_text(operation, ours)].join(" "), line);
    assert_ne!(plant(example, ours), ours, "the plant is of the same kind as the example");

    let cases = Cases::new(operation, 1);
    let mut exposed = 0;
    for case in cases.clone().take(cases.default_count() as usize) {
        let right = reference::eval(operation, env, case);
        if plant(case, right) != right {
            exposed += 1;
            assert_outcome("Env", operation, env, case, [operation.eval(env, case), right]);
        }
    }
    assert!(exposed >= 5, "only {exposed} default cases expose the fault");
}

fn x86(rounding: Rounding) -> Env {
    Env { rounding, ..Env::new(Arch::X86) }
}

fn nearest() -> Env {
    x86(Rounding::NearestEven)
}

#[test]
fn fma_through_binary64_rounds_twice() {
    kind(Operation::MulAdd, nearest(), "97000800 1CFFF001 00010002 00010001 03", |case, right| {
        let [a, b, c] = floats(case).map(f64::from);
        with(right, (a * b + c) as f32)
    });
}

#[test]
fn fma_through_binary64_rounds_twice_on_subnormal_results_alone() {
    kind(Operation::MulAdd, nearest(), "97000800 1CFFF001 00010002 00010001 03", |case, right| {
        let [a, b, c] = floats(case).map(f64::from);
        let twice = (a * b + c) as f32;
        if twice.is_subnormal() { with(right, twice) } else { right }
    });
}

#[test]
fn an_unfused_fma_loses_the_low_bits_of_the_product() {
    kind(Operation::MulAdd, nearest(), "3F800001 3F800001 BF800002 28800000 00", |case, right| {
        let [a, b, c] = floats(case);
        with(right, a * b + c)
    });
}

#[test]
fn overflow_is_raised_when_the_result_is_the_largest_finite_number() {
    kind(Operation::Mul, x86(Rounding::TowardZero), "7F7FFFFF 7F7FFFFF 7F7FFFFF 05", |_, right| {
        Answer { flags: right.flags & !flag::OVERFLOW, ..right }
    });
}

#[test]
fn a_tiny_result_can_round_to_a_normal_number() {
    kind(Operation::Mul, nearest(), "3F7FFFFF 00800000 00800000 03", |_, right| {
        let is_normal = right.bits & !SIGN == Format::F32.min_normal();
        Answer { flags: right.flags & !(u8::from(is_normal) * flag::UNDERFLOW), ..right }
    });
}

#[test]
fn a_product_that_is_scaled_back_rounds_twice() {
    kind(Operation::Mul, nearest(), "007FFFFF 3F7FFFFF 007FFFFF 03", |case, right| {
        let [a, b, _] = floats(case).map(f64::from);
        let scale = (1_u64 << 32) as f32;
        let scaled = (a * b * f64::from(scale)) as f32;
        if scaled.is_normal() { with(right, scaled / scale) } else { right }
    });
}

#[test]
fn terms_with_equal_exponents_and_opposite_signs_cancel() {
    kind(Operation::Add, nearest(), "3F800000 BFC00000 BF000000 00", |[a, b, _], right| {
        let cancel = (a ^ b) >> Format::F32.fraction_bits == SIGN >> Format::F32.fraction_bits;
        if cancel { Answer { bits: a ^ SIGN, ..right } } else { right }
    });
}

#[test]
fn normal_numbers_cancel_into_a_subnormal() {
    kind(Operation::Sub, nearest(), "00800001 00800000 00000001 00", |case, right| {
        let [a, b, _] = floats(case);
        if a.is_normal() && b.is_normal() && (a - b).is_subnormal() {
            with(right, 0.0)
        } else {
            right
        }
    });
}

#[test]
fn comparisons_hold_across_signs() {
    kind(Operation::Lt, nearest(), "BF800000 3F800000 1 00", |[a, b, _], right| {
        let across = (a ^ b) & SIGN != 0 && !is_nan(a) && !is_nan(b);
        if across { Answer { bits: (a < b).into(), ..right } } else { right }
    });
}

#[test]
fn the_two_zeros_are_equal() {
    kind(Operation::Eq, nearest(), "80000000 00000000 1 00", |[a, b, _], right| Answer {
        bits: right.bits & u64::from(a == b),
        ..right
    });
}

#[test]
fn a_subnormal_is_not_zero() {
    kind(Operation::Eq, nearest(), "00000001 00000000 0 00", |[a, b, _], right| Answer {
        bits: right.bits | u64::from(Format::F32.exponent(a | b) == 0),
        ..right
    });
}

#[test]
fn narrowing_toward_zero_saturates() {
    kind(Operation::ToF16, x86(Rounding::TowardZero), "4788B800 7BFF 05", |_, right| Answer {
        bits: right.bits + u64::from(right.flags & flag::OVERFLOW != 0),
        ..right
    });
}

#[test]
fn x86_lets_a_quiet_addend_hide_an_invalid_product() {
    kind(Operation::MulAdd, nearest(), "00000000 7F800000 7FC00003 7FC00003 00", |case, right| {
        let [a, b, _] = floats(case);
        let invalid = (a * b).is_nan() && !a.is_nan() && !b.is_nan();
        if invalid { Answer::new(0xFFC0_0000, flag::INVALID) } else { right }
    });
}

#[test]
fn arm_prefers_the_addends_nan() {
    let line = "3F800000 7FC00002 7FC00003 7FC00003 00";
    kind(Operation::MulAdd, Env::new(Arch::Arm), line, |[_, b, _], right| {
        if is_nan(b) && right.flags == 0 { Answer { bits: b, ..right } } else { right }
    });
}

#[test]
fn x86_gives_a_signalling_nan_no_priority() {
    kind(Operation::Add, nearest(), "7FC00001 7F800002 7FC00001 10", |[_, b, _], right| {
        let quiet = Format::F32.quiet_bit();
        if is_nan(b) && b & quiet == 0 { Answer { bits: b | quiet, ..right } } else { right }
    });
}

fn named(name: &str) -> Operation {
    Operation::named(name).unwrap()
}

/// The right answer to a conversion, from which a plant can be built.
fn convert(bits: u64, from: Type, to: Type) -> u64 {
    reference::eval(Operation::conversion(from, to), nearest(), [bits, 0, 0]).bits
}

/// Does a fused multiply-add in binary32, and rounds the result again to `format`.
fn fused_through_binary32(format: Type, case: Operands, right: Answer) -> Answer {
    let widened = case.map(|x| convert(x, format, Type::F32));
    let single = reference::eval(Operation::MulAdd, nearest(), widened).bits;
    if is_nan(single) {
        right
    } else {
        Answer { bits: convert(single, Type::F32, format), ..right }
    }
}

#[test]
fn a_16_bit_fma_through_binary32_rounds_twice() {
    kind(named("f16_mulAdd"), nearest(), "3C01 3E00 8001 3E01 01", |case, right| {
        fused_through_binary32(Type::F16, case, right)
    });
    kind(named("bf16_mulAdd"), nearest(), "3F81 3FC0 8001 3FC1 01", |case, right| {
        fused_through_binary32(Type::Bf16, case, right)
    });
}

#[test]
fn narrowing_through_binary32_rounds_twice() {
    kind(named("f64_to_f16"), nearest(), "3FF0020000000001 3C01 01", |case, right| Answer {
        bits: convert(convert(case[0], Type::F64, Type::F32), Type::F32, Type::F16),
        ..right
    });
    kind(named("i32_to_bf16"), nearest(), "40400001 4E81 01", |case, right| Answer {
        bits: convert(convert(case[0], Type::Signed(32), Type::F32), Type::F32, Type::Bf16),
        ..right
    });
}

#[test]
fn binary64_normal_numbers_cancel_into_a_subnormal() {
    let line = "8186D1DC8BBDA353 0186D1DC91C3F386 0003032819800000 00";
    kind(named("f64_add"), nearest(), line, |case, right| {
        let [a, b, _] = case.map(f64::from_bits);
        let is_lost = a.is_normal() && b.is_normal() && (a + b).is_subnormal();
        if is_lost { Answer { bits: 0, ..right } } else { right }
    });
}

#[test]
fn a_binary64_product_needs_its_lowest_bits() {
    let line = "3FF0000000000001 3FF0000000000001 3FF0000000000002 01";
    kind(named("f64_mul"), nearest(), line, |case, right| {
        // As if only the upper 64 bits of the product were kept, with no sticky bit.
        let [a, b, _] = case.map(f64::from_bits);
        let error = (a.mul_add(b, -(a * b)) / (a * b)).abs();
        let is_hidden = right.flags == flag::INEXACT && error > 0.0 && error < 2_f64.powi(-90);
        if is_hidden { Answer { flags: 0, ..right } } else { right }
    });
}
