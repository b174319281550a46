//! That every operation has an oracle, and the oracles for those that no instruction or peer has.

use std::cmp::Ordering;
use std::ffi::c_int;

use rustc_apfloat::Round;
use subnormal::{Arch, Env, F32};
use subnormal_conformance::operation::{Operands, Operation, Outcome};
use subnormal_conformance::{host, reference};

use crate::{assert_outcome, cases_with_all_edges, peers};

// SAFETY: these are the C library's signatures. The references are valid for the one write.
unsafe extern "C" {
    safe fn frexpf(x: f32, power: &mut c_int) -> f32;
    safe fn modff(x: f32, whole: &mut f32) -> f32;
    safe fn logbf(x: f32) -> f32;
}

/// The answer of Rust's `f32` or of the C library, for Wasm's rules.
fn by_library(operation: Operation, case: Operands) -> Option<u64> {
    use Operation::*;
    let [a, b, _] = case.map(|bits| f32::from_bits(bits as u32));
    let bits = |x: f32| u64::from(if x.is_nan() { f32::NAN } else { x }.to_bits());
    let signals = |x: f32| x.is_nan() && x.to_bits() & 1 << 22 == 0;
    let extremum = |wanted: Ordering, by_magnitude: bool, drop_nan: bool| {
        let magnitudes = if by_magnitude { a.abs().total_cmp(&b.abs()) } else { Ordering::Equal };
        match (a.is_nan() || b.is_nan(), drop_nan) {
            (true, true) => [a, b][usize::from(a.is_nan())],
            (true, false) => f32::NAN,
            _ => [b, a][usize::from(magnitudes.then(a.total_cmp(&b)) == wanted)],
        }
    };
    let name = operation.name();
    Some(match operation {
        Neg => (-a).to_bits().into(),
        Abs => a.abs().to_bits().into(),
        CopySign => a.copysign(b).to_bits().into(),
        Classify => a.classify() as u64,
        TotalOrder => a.total_cmp(&b).is_le().into(),
        Unordered => a.partial_cmp(&b).is_none().into(),
        CompareQuiet | CompareSignaling => a.partial_cmp(&b).map_or(3, |o| (o as i8 + 1) as u64),
        Logb => bits(logbf(a)),
        Frexp => {
            let mut power = 0;
            bits(frexpf(a, &mut power)) << 32 | u64::from(power as u32)
        }
        Modf => {
            let mut whole = 0.0;
            bits(modff(a, &mut whole)) << 32 | bits(whole)
        }
        Sign => bits(f32::from(i8::from(a > 0.0) - i8::from(a < 0.0))),
        Saturate => bits(if a > 0.0 { a.min(1.0) } else { 0.0 }),
        _ if name.starts_with("f32_min") || name.starts_with("f32_max") => {
            let wanted =
                if name.starts_with("f32_min") { Ordering::Less } else { Ordering::Greater };
            let drop_nan =
                name.contains("Number") || (name.contains("Num") && !signals(a) && !signals(b));
            bits(extremum(wanted, name.contains("Mag"), drop_nan))
        }
        _ => {
            let result = host::nearest(operation, case)?;
            let nan = operation.results()[0].format().filter(|format| format.is_nan(result));
            nan.map_or(result, |format| format.infinity() | format.quiet_bit())
        }
    })
}

#[test]
fn rust_and_the_c_library_agree() {
    let env = Env::new(Arch::Wasm);
    for &operation in Operation::ALL {
        for case in cases_with_all_edges(operation, env) {
            let Some(bits) = by_library(operation, case) else { break };
            let expected = reference::eval(operation, env, case);
            let library = Outcome { bits, ..expected };
            assert_outcome("the reference", operation, env, case, [expected, library]);
            assert_outcome("Env", operation, env, case, [operation.eval(env, case), expected]);
        }
    }
}

#[test]
fn no_operation_lacks_an_oracle_written_by_someone_else() {
    for &operation in Operation::ALL {
        let library = by_library(operation, [0; 3]).is_some();
        let apfloat = peers::apfloat(operation, Round::TowardZero, [0; 3]).is_some();
        assert!(library || apfloat, "{}", operation.name());
    }
}

#[test]
fn no_method_of_env_is_missing_from_the_table() {
    let source = include_str!("../../../softfloat/src/operations.rs");
    let rows = source.lines().filter(|line| line.contains(") -> ") && line.contains(" = "));
    let rows = rows.filter_map(|line| Some(line.trim().split_once('(')?.0));
    let methods =
        source.lines().filter_map(|line| line.trim().strip_prefix("pub fn ")?.split_once("(&mut"));
    let is_name = |name: &&str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let names: Vec<_> = rows.chain(methods.map(|(name, _)| name)).filter(is_name).collect();
    assert!(names.len() > 55, "the source has changed shape: {names:?}");
    for name in names {
        assert!(Operation::ALL.iter().any(|operation| operation.method() == name), "{name}");
    }
}

#[test]
fn the_methods_of_f32_give_what_the_primitive_does() {
    // In sight of a square root, LLVM takes this for a needless test and keeps the root's own NaN.
    let canonical = |x| match std::hint::black_box::<f32>(x) {
        x if x.is_nan() => F32::NAN.to_bits(),
        x => x.to_bits(),
    };
    let operations = [Operation::MulAdd, Operation::Div, Operation::ToI32, Operation::ToU64];
    for case in operations.into_iter().flat_map(|op| crate::cases(op, Env::default(), 50_000)) {
        let [a, b, c] = case.map(|bits| F32::from_bits(bits as u32));
        let [x, y, z] = case.map(|bits| f32::from_bits(bits as u32));
        macro_rules! floats {
            ($($ours:expr => $theirs:expr),+ $(,)?) => {
                $(assert_eq!($ours.to_bits(), canonical($theirs), "{} of {case:X?}", stringify!($ours));)+
            };
        }
        let (n, long) = (case[0] as u32, case[0] << 32 | case[1]);
        floats! {
            a + b => x + y, a - b => x - y, a * b => x * y, a / b => x / y, a % b => x % y,
            a.mul_add(b, c) => x.mul_add(y, z), a.sqrt() => x.sqrt(), a.recip() => x.recip(),
            a.floor() => x.floor(), a.ceil() => x.ceil(), a.trunc() => x.trunc(),
            a.round() => x.round(), a.round_ties_even() => x.round_ties_even(),
            a.fract() => x.fract(), a.signum() => x.signum(),
            a.next_up() => x.next_up(), a.next_down() => x.next_down(),
            [a, b, c].iter().sum::<F32>() => [x, y, z].iter().sum::<f32>(),
            [a, b, c].iter().product::<F32>() => [x, y, z].iter().product::<f32>(),
            F32::from_i32(n as i32) => n as i32 as f32, F32::from_u32(n) => n as f32,
            F32::from_i64(long as i64) => long as i64 as f32, F32::from_u64(long) => long as f32,
            F32::from_f64(f64::from_bits(long)) => f64::from_bits(long) as f32,
        }
        assert_eq!((a.to_i16(), a.to_i32(), a.to_i64()), (x as i16, x as i32, x as i64), "{x}");
        assert_eq!((a.to_u16(), a.to_u32(), a.to_u64()), (x as u16, x as u32, x as u64), "{x}");
        assert!(x.is_nan() || a.to_f64().to_bits() == f64::from(x).to_bits(), "{x}");
        assert_eq!([a == b, a < b, a <= b, a > b, a >= b], [x == y, x < y, x <= y, x > y, x >= y]);
        assert_eq!(a.partial_cmp(&b), x.partial_cmp(&y));
        assert_eq!(
            [a.is_nan(), a.is_infinite(), a.is_finite(), a.is_normal(), a.is_subnormal()],
            [x.is_nan(), x.is_infinite(), x.is_finite(), x.is_normal(), x.is_subnormal()],
        );
    }
}
