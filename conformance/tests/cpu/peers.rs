//! Seeded property tests against Berkeley SoftFloat and LLVM's APFloat.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, StatusAnd};
use subnormal::{Arch, Env, Rounding};
use subnormal_conformance::cpu::testfloat::Tolerance;
use subnormal_conformance::oracle::cases::Cases;
use subnormal_conformance::oracle::environment::ROUNDINGS;
use subnormal_conformance::oracle::operation::{
    Answer, Format, Kind, Operands, Operation, Type, flag,
};
use subnormal_conformance::oracle::reference;

use crate::assert_outcome;

/// Runs `check` on uniform and on aimed operands, in the five rounding modes that the peers have.
fn for_all(operation: Operation, check: impl Fn(Env, Operands, Answer)) {
    let types = operation.operands();
    let stream = Cases::new(operation, 0);
    let uniform = any::<Operands>()
        .prop_map(move |bits| [0, 1, 2].map(|i| types.get(i).map_or(0, |ty| bits[i] & ty.mask())));
    let count = if Operation::BINARY32.contains(&operation) { 10_000 } else { 3000 };
    let listed: Vec<_> = stream.take(10 * count as usize).collect();
    let operands = prop_oneof![1 => uniform, 4 => proptest::sample::select(listed)];
    let config = Config {
        cases: count,
        rng_seed: RngSeed::Fixed(754),
        failure_persistence: None,
        ..Config::default()
    };
    let verdict = TestRunner::new(config).run(&operands, |case| {
        for &(_, rounding) in ROUNDINGS.iter().filter(|(_, mode)| *mode != Rounding::Odd) {
            let env = Env { rounding, ..Env::new(Arch::X86) };
            let ours = operation.eval(env, case);
            check(env, case, Answer { flags: ours.flags & !flag::DENORMAL, ..ours });
        }
        Ok(())
    });
    verdict.unwrap();
}

/// Both peers call 0 * inf + NaN invalid. x86 returns the addend, and a quiet one raises nothing.
fn is_invalid_product_plus_nan(operation: Operation, [a, b, c]: Operands) -> bool {
    let format = operation.format().format().unwrap();
    let mut factors = [a, b].map(|bits| format.magnitude(bits));
    factors.sort_unstable();
    factors == [0, format.infinity()] && format.is_nan(c)
}

/// The second opinion, for a case that a peer is known to get wrong.
fn by_reference(operation: Operation, env: Env, case: Operands) -> Answer {
    let outcome = reference::eval(operation, env, case);
    Answer { flags: outcome.flags & !flag::DENORMAL, ..outcome }
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
pub fn berkeley(operation: Operation, rounding: Rounding, case: Operands) -> Option<Answer> {
    use softfloat_wrapper::{ExceptionFlags, F16, F32, F64, Float, RoundingMode};
    fn compute<F: Float<Payload: Into<u64> + TryFrom<u64>> + Copy>(
        operation: Operation,
        mode: RoundingMode,
        case: Operands,
    ) -> Option<u64> {
        use Kind::*;
        let bits = |x: F| x.to_bits().into();
        let (from, to) = (operation.operands()[0], operation.results()[0]);
        match from {
            _ if operation.kind().is_fixed_point() => return None,
            Type::Signed(_) => return Some(bits(F::from_i64(from.integer(case[0]) as i64, mode))),
            Type::Unsigned(_) => return Some(bits(F::from_u64(case[0], mode))),
            _ => {}
        }
        let [a, b, c] = case.map(|bits| bits.try_into().ok().map(F::from_bits));
        let a = a?;
        Some(match operation.kind() {
            Add => bits(a.add(b?, mode)),
            Sub => bits(a.sub(b?, mode)),
            Mul => bits(a.mul(b?, mode)),
            MulAdd => bits(a.fused_mul_add(b?, c?, mode)),
            Div => bits(a.div(b?, mode)),
            Remainder => bits(a.rem(b?, mode)),
            Sqrt => bits(a.sqrt(mode)),
            RoundToIntegral => bits(a.round_to_integral(mode)),
            Eq => Float::eq(&a, b?).into(),
            Lt => a.lt(b?).into(),
            Le => a.le(b?).into(),
            EqSignaling => a.eq_signaling(b?).into(),
            LtQuiet => a.lt_quiet(b?).into(),
            LeQuiet => a.le_quiet(b?).into(),
            ToI32 => (a.to_i32(mode, true) as u32).into(),
            ToU32 => a.to_u32(mode, true).into(),
            ToI64 => a.to_i64(mode, true) as u64,
            ToU64 => a.to_u64(mode, true),
            Convert if to == Type::F16 => a.to_f16(mode).to_bits().into(),
            Convert if to == Type::F32 => a.to_f32(mode).to_bits().into(),
            Convert if to == Type::F64 => a.to_f64(mode).to_bits(),
            _ => return None,
        })
    }
    let mode = match rounding {
        Rounding::NearestEven => RoundingMode::TiesToEven,
        Rounding::TowardZero => RoundingMode::TowardZero,
        Rounding::Down => RoundingMode::TowardNegative,
        Rounding::Up => RoundingMode::TowardPositive,
        Rounding::NearestAway => RoundingMode::TiesToAway,
        Rounding::Odd => return None,
    };
    let mut flags = ExceptionFlags::default();
    flags.set();
    let bits = match operation.format() {
        Type::F16 => compute::<F16>(operation, mode, case),
        Type::F32 => compute::<F32>(operation, mode, case),
        Type::F64 => compute::<F64>(operation, mode, case),
        _ => None,
    }?;
    flags.get();
    Some(Answer::new(bits, flags.to_bits()))
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn berkeley_softfloat_agrees() {
    let known = |&operation: &Operation| berkeley(operation, Rounding::Up, [0; 3]).is_some();
    for operation in Operation::ALL.iter().copied().filter(known) {
        for_all(operation, |env, case, ours| {
            let mut expected = berkeley(operation, env.rounding, case).unwrap();
            if is_invalid_product_plus_nan(operation, case) {
                expected = by_reference(operation, env, case);
            }
            assert_outcome("Env", operation, env, case, [ours, expected]);
        });
    }
}

/// APFloat's name for a mode. It cannot round to odd.
fn apfloat_mode(rounding: Rounding) -> Round {
    match rounding {
        Rounding::NearestEven => Round::NearestTiesToEven,
        Rounding::NearestAway => Round::NearestTiesToAway,
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
        Rounding::TowardZero | Rounding::Odd => Round::TowardZero,
    }
}

/// APFloat's result, and its flags where it reports them.
pub fn apfloat(operation: Operation, round: Round, case: Operands) -> Option<(u64, Option<u8>)> {
    match operation.format() {
        Type::F16 => apfloat_in::<Half>(operation, round, case),
        Type::Bf16 => apfloat_in::<BFloat>(operation, round, case),
        Type::F32 => apfloat_in::<Single>(operation, round, case),
        _ => apfloat_in::<Double>(operation, round, case),
    }
}

fn apfloat_in<F>(operation: Operation, round: Round, case: Operands) -> Option<(u64, Option<u8>)>
where
    F: FloatConvert<Half>
        + FloatConvert<BFloat>
        + FloatConvert<Single>
        + FloatConvert<Double>
        + FloatConvert<Quad>,
    Quad: FloatConvert<F>,
{
    use Kind::*;
    fn with_flags<T>(result: StatusAnd<T>, bits: impl Fn(T) -> u128) -> (u64, Option<u8>) {
        // Its five flags are in the opposite order.
        (bits(result.value) as u64, Some(result.status.bits().reverse_bits() >> 3))
    }
    fn float<T: Float>(result: StatusAnd<T>) -> (u64, Option<u8>) {
        with_flags(result, T::to_bits)
    }
    let (from, to) = (operation.operands()[0], operation.results()[0]);
    // Scaling by this much is exact in binary128, and takes any number out of range.
    let fraction_bits = (case[1] as i32).clamp(-2000, 2000);
    if matches!(operation.kind(), FromFixedI64 | FromFixedU64) {
        let scaled = Quad::from_i128(from.integer(case[0])).value.scalbn(-fraction_bits);
        return Some(float::<F>(scaled.convert_r(round, &mut false)));
    } else if from.format().is_none() {
        return Some(float(F::from_i128_r(from.integer(case[0]), round)));
    }
    let [a, b, c] = case.map(|bits| F::from_bits((bits & from.mask()).into()));
    let width = to.width() as usize;
    let scaled = |power| FloatConvert::<Quad>::convert(a, &mut false).value.scalbn(power);
    let integer = |number: Quad| match to {
        Type::Signed(_) => with_flags(number.to_i128_r(width, round, &mut false), |x| {
            (x as u64 & to.mask()).into()
        }),
        _ => with_flags(number.to_u128_r(width, round, &mut false), |x| x),
    };
    Some(match operation.kind() {
        Add => float(a.add_r(b, round)),
        Sub => float(a.sub_r(b, round)),
        Mul => float(a.mul_r(b, round)),
        MulAdd => float(a.mul_add_r(b, c, round)),
        MulSub => float(a.mul_add_r(b, -c, round)),
        NegMulAdd => float((-a).mul_add_r(b, c, round)),
        NegMulSub => float((-a).mul_add_r(b, -c, round)),
        Div => float(a.div_r(b, round)),
        Remainder => float(a.ieee_rem(b)),
        Fmod => float(a.c_fmod(b)),
        RoundToIntegralExact => float(a.round_to_integral(round)),
        NextUp => float(a.next_up()),
        NextDown => float(a.next_down()),
        Scalbn => (a.scalbn_r(case[1] as i32, round).to_bits() as u64, None),
        kind if kind.is_fixed_point() => integer(scaled(fraction_bits)),
        _ if operation.converts_to_integer() => integer(scaled(0)),
        Convert => match to {
            Type::F16 => float::<Half>(a.convert_r(round, &mut false)),
            Type::Bf16 => float::<BFloat>(a.convert_r(round, &mut false)),
            Type::F32 => float::<Single>(a.convert_r(round, &mut false)),
            _ => float::<Double>(a.convert_r(round, &mut false)),
        },
        _ => return None,
    })
}

/// The flags that rustc_apfloat 0.2.3 is known to miss for a result.
fn missed_by_apfloat(format: Format, bits: u64) -> u8 {
    match bits & !format.sign() {
        // An overflow that rounds to the largest finite number.
        magnitude if magnitude == format.infinity() - 1 => flag::OVERFLOW,
        // A tiny result that rounds to the smallest normal number.
        magnitude if magnitude == format.min_normal() => flag::UNDERFLOW,
        _ => 0,
    }
}

#[test]
fn apfloat_agrees() {
    // It follows no architecture in its choice of NaNs and of out-of-range integers.
    let tolerance = Tolerance { nans: true, invalid_integers: true, flags: false };
    let known = |&operation: &Operation| apfloat(operation, Round::TowardZero, [0; 3]).is_some();
    for operation in Operation::ALL.iter().copied().filter(known) {
        for_all(operation, |env, case, ours| {
            let round = apfloat_mode(env.rounding);
            let (bits, flags) = apfloat(operation, round, case).unwrap();
            let flags = flags.filter(|_| !is_invalid_product_plus_nan(operation, case));
            let second = by_reference(operation, env, case).flags;
            let format = operation.results()[0].format();
            let missed = format.map_or(0, |format| missed_by_apfloat(format, bits));
            let expected = Answer::new(bits, flags.map_or(second, |f| f | second & missed));
            if !tolerance.accepts(operation, env.arch, ours, expected) {
                assert_outcome("Env", operation, env, case, [ours, expected]);
            }
        });
    }
}
