//! Seeded property tests against Berkeley SoftFloat and LLVM's APFloat.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round, StatusAnd};
use subnormal::{Arch, Env, Rounding};
use subnormal_conformance::cases::Cases;
use subnormal_conformance::environment::ROUNDINGS;
use subnormal_conformance::operation::{Format, Operands, Operation, Outcome, flag};
use subnormal_conformance::reference;
use subnormal_conformance::testfloat::Tolerance;

use crate::assert_outcome;

/// Runs `check` on uniform and on aimed operands, in the five rounding modes that the peers have.
fn for_all(operation: Operation, check: impl Fn(Env, Operands, Outcome)) {
    let types = operation.operands();
    let stream = Cases::new(operation, 0);
    let uniform = any::<Operands>()
        .prop_map(move |bits| [0, 1, 2].map(|i| types.get(i).map_or(0, |ty| bits[i] & ty.mask())));
    let listed: Vec<_> = stream.take(100_000).collect();
    let operands = prop_oneof![1 => uniform, 4 => proptest::sample::select(listed)];
    let config = Config {
        cases: 10_000,
        rng_seed: RngSeed::Fixed(754),
        failure_persistence: None,
        ..Config::default()
    };
    let verdict = TestRunner::new(config).run(&operands, |case| {
        for &(_, rounding) in ROUNDINGS.iter().filter(|(_, mode)| *mode != Rounding::Odd) {
            let env = Env { rounding, ..Env::new(Arch::X86) };
            let ours = operation.eval(env, case);
            check(env, case, Outcome { flags: ours.flags & !flag::DENORMAL, ..ours });
        }
        Ok(())
    });
    verdict.unwrap();
}

/// Both peers call 0 * inf + NaN invalid. x86 returns the addend, and a quiet one raises nothing.
fn is_invalid_product_plus_nan([a, b, c]: Operands) -> bool {
    let mut factors = [a, b].map(|bits| bits & !Format::F32.sign());
    factors.sort_unstable();
    factors == [0, Format::F32.infinity()] && Format::F32.is_nan(c)
}

/// The second opinion, for a case that a peer is known to get wrong.
fn by_reference(operation: Operation, env: Env, case: Operands) -> Outcome {
    let outcome = reference::eval(operation, env, case);
    Outcome { flags: outcome.flags & !flag::DENORMAL, ..outcome }
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
pub fn berkeley(operation: Operation, rounding: Rounding, case: Operands) -> Option<Outcome> {
    use Operation::*;
    use softfloat_wrapper::{ExceptionFlags, F16, F32, F64, Float, RoundingMode};
    let mode = match rounding {
        Rounding::NearestEven => RoundingMode::TiesToEven,
        Rounding::TowardZero => RoundingMode::TowardZero,
        Rounding::Down => RoundingMode::TowardNegative,
        Rounding::Up => RoundingMode::TowardPositive,
        Rounding::NearestAway => RoundingMode::TiesToAway,
        Rounding::Odd => return None,
    };
    let ([a, b, c], x) = (case.map(|bits| F32::from_bits(bits as u32)), case[0]);
    let mut flags = ExceptionFlags::default();
    flags.set();
    let bits: u64 = match operation {
        Add => a.add(b, mode).to_bits().into(),
        Sub => a.sub(b, mode).to_bits().into(),
        Mul => a.mul(b, mode).to_bits().into(),
        MulAdd => a.fused_mul_add(b, c, mode).to_bits().into(),
        Div => a.div(b, mode).to_bits().into(),
        Rem => a.rem(b, mode).to_bits().into(),
        Sqrt => a.sqrt(mode).to_bits().into(),
        RoundToInt => a.round_to_integral(mode).to_bits().into(),
        Eq => Float::eq(&a, b).into(),
        Lt => a.lt(b).into(),
        Le => a.le(b).into(),
        EqSignaling => a.eq_signaling(b).into(),
        LtQuiet => a.lt_quiet(b).into(),
        LeQuiet => a.le_quiet(b).into(),
        ToI32 => (a.to_i32(mode, true) as u32).into(),
        ToU32 => a.to_u32(mode, true).into(),
        ToI64 => a.to_i64(mode, true) as u64,
        ToU64 => a.to_u64(mode, true),
        ToF16 => a.to_f16(mode).to_bits().into(),
        ToF64 => a.to_f64(mode).to_bits(),
        FromI16 => F32::from_i16(x as i16, mode).to_bits().into(),
        FromU16 => F32::from_u16(x as u16, mode).to_bits().into(),
        FromI32 => F32::from_i32(x as i32, mode).to_bits().into(),
        FromU32 => F32::from_u32(x as u32, mode).to_bits().into(),
        FromI64 => F32::from_i64(x as i64, mode).to_bits().into(),
        FromU64 => F32::from_u64(x, mode).to_bits().into(),
        FromF16 => F16::from_bits(x as u16).to_f32(mode).to_bits().into(),
        FromF64 => F64::from_bits(x).to_f32(mode).to_bits().into(),
        I32ToF16 => F16::from_i32(x as i32, mode).to_bits().into(),
        U32ToF16 => F16::from_u32(x as u32, mode).to_bits().into(),
        _ => return None,
    };
    flags.get();
    Some(Outcome { bits, flags: flags.to_bits() })
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn berkeley_softfloat_agrees() {
    let known = |&operation: &Operation| berkeley(operation, Rounding::Up, [0; 3]).is_some();
    for operation in Operation::ALL.iter().copied().filter(known) {
        for_all(operation, |env, case, ours| {
            let mut expected = berkeley(operation, env.rounding, case).unwrap();
            if is_invalid_product_plus_nan(case) {
                expected = by_reference(operation, env, case);
            }
            assert_outcome("Env", operation, env, case, [ours, expected]);
        });
    }
}

/// APFloat's result, and its flags where it reports them.
pub fn apfloat(operation: Operation, round: Round, case: Operands) -> Option<(u64, Option<u8>)> {
    use Operation::*;
    fn with_flags<T>(result: StatusAnd<T>, bits: impl Fn(T) -> u128) -> (u64, Option<u8>) {
        // Its five flags are in the opposite order.
        (bits(result.value) as u64, Some(result.status.bits().reverse_bits() >> 3))
    }
    fn float<T: Float>(result: StatusAnd<T>) -> (u64, Option<u8>) {
        with_flags(result, T::to_bits)
    }
    fn convert<From: FloatConvert<To>, To: Float>(bits: u64, round: Round) -> (u64, Option<u8>) {
        float(From::from_bits(bits.into()).convert_r(round, &mut false))
    }
    let plain = |value: Single| (value.to_bits() as u64, None);
    let [a, b, c] = case.map(|bits| Single::from_bits((bits as u32).into()));
    let (from, to) = (operation.operands()[0], operation.results()[0]);
    let width = to.width() as usize;
    Some(match operation {
        Add => float(a.add_r(b, round)),
        Sub => float(a.sub_r(b, round)),
        Mul => float(a.mul_r(b, round)),
        MulAdd => float(a.mul_add_r(b, c, round)),
        Div => float(a.div_r(b, round)),
        Rem => float(a.ieee_rem(b)),
        Fmod => float(a.c_fmod(b)),
        RoundToIntExact => float(a.round_to_integral(round)),
        NextUp => float(a.next_up()),
        NextDown => float(a.next_down()),
        Scalbn => plain(a.scalbn_r(case[1] as i32, round)),
        ToI16 | ToI32 | ToI64 => {
            with_flags(a.to_i128_r(width, round, &mut false), |x| (x as u64 & to.mask()).into())
        }
        ToU16 | ToU32 | ToU64 => with_flags(a.to_u128_r(width, round, &mut false), |x| x),
        ToF16 => convert::<Single, Half>(case[0], round),
        ToBf16 => convert::<Single, BFloat>(case[0], round),
        ToF64 => convert::<Single, Double>(case[0], round),
        FromF16 => convert::<Half, Single>(case[0], round),
        FromBf16 => convert::<BFloat, Single>(case[0], round),
        FromF64 => convert::<Double, Single>(case[0], round),
        FromI16 | FromU16 | FromI32 | FromU32 | FromI64 | FromU64 => {
            float(Single::from_i128_r(from.integer(case[0]), round))
        }
        I32ToF16 | U32ToF16 => float(Half::from_i128_r(from.integer(case[0]), round)),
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
            let round = match env.rounding {
                Rounding::NearestEven => Round::NearestTiesToEven,
                Rounding::NearestAway => Round::NearestTiesToAway,
                Rounding::Down => Round::TowardNegative,
                Rounding::Up => Round::TowardPositive,
                _ => Round::TowardZero,
            };
            let (bits, flags) = apfloat(operation, round, case).unwrap();
            let flags = flags.filter(|_| !is_invalid_product_plus_nan(case));
            let second = by_reference(operation, env, case).flags;
            let format = operation.results()[0].format();
            let missed = format.map_or(0, |format| missed_by_apfloat(format, bits));
            let expected = Outcome { bits, flags: flags.map_or(second, |f| f | second & missed) };
            if !tolerance.accepts(operation, ours, expected) {
                assert_outcome("Env", operation, env, case, [ours, expected]);
            }
        });
    }
}
