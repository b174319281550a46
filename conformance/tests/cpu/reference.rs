//! The exact reference as an oracle, and the oracles for what no instruction or peer has.

use std::cmp::Ordering;
use std::ffi::c_int;
use std::num::FpCategory;
use std::sync::LazyLock;

use libloading::Library;
use rustc_apfloat::Round;
use subnormal::{Arch, Env, F32, F64, Rounding};
use subnormal_conformance::oracle::environment;
use subnormal_conformance::oracle::host;
use subnormal_conformance::oracle::operation::{Answer, Format, Kind, Operands, Operation, Type};
use subnormal_conformance::oracle::reference;

use crate::{assert_outcome, cases, cases_with_all_edges, mpfr, peers, qemu};

// SAFETY: these are the C library's signatures. The references are valid for the one write.
unsafe extern "C" {
    safe fn frexp(x: f64, power: &mut c_int) -> f64;
    safe fn modf(x: f64, whole: &mut f64) -> f64;
}

/// The result of the C library's function with the name of the operation's method, such as `logb`.
/// So an operation that C has needs no line here.
fn by_name(operation: Operation, a: f64, b: f64) -> Option<f64> {
    // SAFETY: the library is loaded already, so nothing of it runs.
    static LIBM: LazyLock<Library> =
        LazyLock::new(|| unsafe { Library::new("libm.so.6") }.unwrap());
    // Only the functions of <math.h> have these aliases, so `div` does not find that of integers.
    let (name, ty) = (format!("{}f64", operation.kind().method()), operation.format());
    let name = name.as_bytes();
    // SAFETY: a function of <math.h> has the signature of our operation of that name, in `double`.
    unsafe {
        match (operation.operands(), operation.results()) {
            (_, results) if results != [ty] => None,
            (operands, _) if operands == [ty] => {
                Some(LIBM.get::<extern "C" fn(f64) -> f64>(name).ok()?(a))
            }
            (operands, _) if operands == [ty; 2] => {
                Some(LIBM.get::<extern "C" fn(f64, f64) -> f64>(name).ok()?(a, b))
            }
            _ => None,
        }
    }
}

/// Converts to nearest with APFloat. A NaN's bits only move, so a signalling one stays so.
fn convert(bits: u64, from: Type, to: Type) -> u64 {
    let [old, new] = [from, to].map(|ty| ty.format().unwrap());
    if old.is_nan(bits) {
        let payload = bits << (64 - old.fraction_bits) >> (64 - new.fraction_bits);
        return (u64::from(bits & old.sign() != 0) * new.sign()) | new.infinity() | payload;
    }
    let conversion =
        || peers::apfloat(Operation::conversion(from, to), Round::NearestTiesToEven, [bits, 0, 0]);
    if from == to { bits } else { conversion().unwrap().0 }
}

/// `bits`, or Wasm's one NaN if it is a NaN.
fn canonical(ty: Type, bits: u64) -> u64 {
    let nan = ty.format().filter(|format| format.is_nan(bits));
    nan.map_or(bits, |format| format.infinity() | format.quiet_bit())
}

/// The results of Rust's floats or of the C library, for Wasm's rules. Where the answer is exact, or
/// is one sum or root, computing it in `f64` does for every format.
fn by_library(operation: Operation, case: Operands) -> Option<[u64; 2]> {
    use Kind::*;
    let (ty, kind) = (operation.format(), operation.kind());
    if let Some(result) = host::nearest(operation, case) {
        return Some([canonical(operation.results()[0], result), 0]);
    }
    let widen = |bits| f64::from_bits(convert(bits & ty.mask(), ty, Type::F64));
    let [a, b] = [case[0], case[1]].map(widen);
    let raw = |x: f64| convert(x.to_bits(), Type::F64, ty);
    // Choosing between floats would let the compiler keep any NaN in place of the canonical one.
    let bits = |x: f64| canonical(ty, raw(x));
    let signals = |x: f64| x.is_nan() && x.to_bits() & Format::F64.quiet_bit() == 0;
    let extremum = |wanted: Ordering, by_magnitude: bool, drop_nan: bool| {
        let magnitudes = if by_magnitude { a.abs().total_cmp(&b.abs()) } else { Ordering::Equal };
        match (a.is_nan() || b.is_nan(), drop_nan) {
            (true, true) => [a, b][usize::from(a.is_nan())],
            (true, false) => f64::NAN,
            _ => [b, a][usize::from(magnitudes.then(a.total_cmp(&b)) == wanted)],
        }
    };
    let name = kind.method();
    // The C library does not round the elementary functions correctly, and the remainder of glibc 2.36
    // can have the wrong sign on a tie. MPFR and APFloat are their oracles.
    (!kind.is_elementary() && kind != Remainder).then_some(())?;
    let result = match kind {
        Neg => raw(-a),
        Abs => raw(a.abs()),
        CopySign => raw(a.copysign(b)),
        Classify if a != 0.0 && a.abs() < widen(ty.format()?.min_normal()) => {
            FpCategory::Subnormal as u64
        }
        Classify => a.classify() as u64,
        ClassMask if a.is_nan() => {
            if signals(a) {
                0x100
            } else {
                0x200
            }
        }
        ClassMask => {
            let normal = widen(ty.format()?.min_normal());
            let subnormal = widen(ty.format()?.min_normal() - 1);
            // The least number of each class but the first.
            let starts = [f64::MIN, -subnormal, -0.0, 0.0, widen(1), normal, f64::INFINITY];
            1 << starts.partition_point(|start| start.total_cmp(&a).is_le())
        }
        TotalOrder => a.total_cmp(&b).is_le().into(),
        Eq | EqSignaling => (a == b).into(),
        Lt | LtQuiet => (a < b).into(),
        Le | LeQuiet => (a <= b).into(),
        Unordered => a.partial_cmp(&b).is_none().into(),
        CompareQuiet | CompareSignaling => a.partial_cmp(&b).map_or(3, |o| (o as i8 + 1) as u64),
        RoundToIntegral => bits(a.round_ties_even()),
        Frexp => {
            let mut power = 0;
            return Some([bits(frexp(a, &mut power)), u64::from(power as u32)]);
        }
        Modf => {
            let mut whole = 0.0;
            return Some([bits(modf(a, &mut whole)), bits(whole)]);
        }
        Sign => bits(f64::from(i8::from(a > 0.0) - i8::from(a < 0.0))),
        Saturate => bits(if a > 0.0 { a.min(1.0) } else { 0.0 }),
        _ if name.starts_with("min") || name.starts_with("max") => {
            let wanted = if name.starts_with("min") { Ordering::Less } else { Ordering::Greater };
            let drop_nan =
                name.contains("number") || (name.contains("_num") && !signals(a) && !signals(b));
            bits(extremum(wanted, name.contains("magnitude"), drop_nan))
        }
        _ => bits(by_name(operation, a, b)?),
    };
    Some([result, 0])
}

#[test]
fn every_operation_matches_the_reference_in_every_environment() {
    for &operation in Operation::ALL {
        // Each environment gets the next few cases, and a part of the edges among them.
        let mut stream = cases(operation, Env::default(), 40_000).into_iter().cycle();
        for env in environment::all() {
            let cases: Vec<_> = stream.by_ref().take(301).collect();
            let [mut ours, mut expected] = [(); 2].map(|()| vec![Answer::default(); cases.len()]);
            operation.each(env, &cases, &mut ours);
            reference::each(operation, env, &cases, &mut expected);
            for ((case, ours), expected) in cases.into_iter().zip(ours).zip(expected) {
                assert_outcome("Env", operation, env, case, [ours, expected]);
            }
        }
    }
}

#[test]
fn rust_and_the_c_library_agree() {
    let env = Env::new(Arch::Wasm);
    for &operation in Operation::ALL {
        for case in cases_with_all_edges(operation, env) {
            let Some([bits, second]) = by_library(operation, case) else { break };
            let expected = reference::eval(operation, env, case);
            let library = Answer { bits, second, ..expected };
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
        let mpfr = operation.kind().is_elementary() && mpfr::has(operation);
        assert!(
            library || apfloat || mpfr || qemu::has_instruction(operation.kind()),
            "{}",
            operation.name()
        );
    }
}

#[test]
fn each_format_has_its_kinds_and_conversion_under_a_name_of_its_own() {
    for &operation in Operation::ALL {
        assert_eq!(Operation::named(operation.name()), Some(operation));
    }
    for format in Type::FLOATS {
        let kinds = Kind::ALL
            .iter()
            .filter(|&&kind| kind != Kind::Convert && kind.formats().contains(&format));
        assert!(
            kinds.map(|&kind| Operation::new(kind, format)).all(|op| Operation::ALL.contains(&op))
        );
        for other in Type::NUMBERS.iter().filter(|&&other| other != format) {
            for [from, to] in [[format, *other], [*other, format]] {
                let operation =
                    Operation::named(&format!("{}_to_{}", from.name(), to.name())).unwrap();
                assert_eq!([operation.operands(), operation.results()], [[from], [to]]);
            }
        }
    }
}

/// Sweeps and diagnoses try only one rounding mode where `rounds` is false.
#[test]
fn an_operation_rounds_exactly_if_its_results_depend_on_the_mode() {
    for &operation in Operation::ALL {
        let [down, up] =
            [Rounding::Down, Rounding::Up].map(|rounding| Env { rounding, ..Env::default() });
        let differs = |&case: &Operands| {
            reference::eval(operation, down, case) != reference::eval(operation, up, case)
        };
        assert_eq!(
            cases(operation, up, 2000).iter().any(differs),
            operation.rounds(),
            "{operation:?}"
        );
    }
}

macro_rules! like_the_primitive {
    ($test:ident: $F:ident, $f:ident) => {
        #[test]
        fn $test() {
            // In sight of a square root, LLVM takes this for a needless test and keeps the root's own NaN.
            let canonical = |x| match std::hint::black_box::<$f>(x) {
                x if x.is_nan() => $F::NAN.to_bits(),
                x => x.to_bits(),
            };
            let operations = [Kind::MulAdd, Kind::Div, Kind::ToI32, Kind::ToU64]
                .map(|kind| Operation::new(kind, Type::$F));
            for case in operations.into_iter().flat_map(|op| cases(op, Env::default(), 50_000)) {
                let [a, b, c] = case.map(|bits| $F::from_bits(bits as _));
                let [x, y, z] = case.map(|bits| $f::from_bits(bits as _));
                let (n, long) = (case[0] as u32, case[0] << 32 ^ case[1]);
                let pairs = [
                    (a + b, x + y),
                    (a - b, x - y),
                    (a * b, x * y),
                    (a / b, x / y),
                    (a % b, x % y),
                    (a.mul_add(b, c), x.mul_add(y, z)),
                    (a.sqrt(), x.sqrt()),
                    (a.recip(), x.recip()),
                    (a.floor(), x.floor()),
                    (a.ceil(), x.ceil()),
                    (a.trunc(), x.trunc()),
                    (a.round(), x.round()),
                    (a.round_ties_even(), x.round_ties_even()),
                    (a.fract(), x.fract()),
                    (a.signum(), x.signum()),
                    (a.next_up(), x.next_up()),
                    (a.next_down(), x.next_down()),
                    ([a, b, c].iter().sum(), [x, y, z].iter().sum()),
                    ([a, b, c].iter().product(), [x, y, z].iter().product()),
                    ($F::from_i32(n as i32), n as i32 as $f),
                    ($F::from_u32(n), n as $f),
                    ($F::from_i64(long as i64), long as i64 as $f),
                    ($F::from_u64(long), long as $f),
                ];
                for (i, (ours, theirs)) in pairs.into_iter().enumerate() {
                    assert_eq!(ours.to_bits(), canonical(theirs), "pair {i} of {case:X?}");
                }
                let (double, own) = (f64::from_bits(long), $F::from_f64(f64::from_bits(long)));
                assert!(
                    if double.is_nan() {
                        own.is_nan()
                    } else {
                        own.to_bits() == (double as $f).to_bits()
                    },
                    "{double}"
                );
                assert_eq!(
                    (a.to_i16(), a.to_i32(), a.to_i64()),
                    (x as i16, x as i32, x as i64),
                    "{x}"
                );
                assert_eq!(
                    (a.to_u16(), a.to_u32(), a.to_u64()),
                    (x as u16, x as u32, x as u64),
                    "{x}"
                );
                assert!(x.is_nan() || a.to_f64().to_bits() == f64::from(x).to_bits(), "{x}");
                assert_eq!(
                    [a == b, a < b, a <= b, a > b, a >= b],
                    [x == y, x < y, x <= y, x > y, x >= y]
                );
                assert_eq!(a.partial_cmp(&b), x.partial_cmp(&y));
                assert_eq!(
                    [a.is_nan(), a.is_infinite(), a.is_finite(), a.is_normal(), a.is_subnormal()],
                    [x.is_nan(), x.is_infinite(), x.is_finite(), x.is_normal(), x.is_subnormal()],
                );
            }
        }
    };
}

like_the_primitive!(the_methods_of_f32_give_what_the_primitive_does: F32, f32);
like_the_primitive!(the_methods_of_f64_give_what_the_primitive_does: F64, f64);
