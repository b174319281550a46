//! Every operation in every environment, computed the slow and obvious way.
//!
//! It shares no arithmetic with the `subnormal` crate: each result is worked out exactly in
//! 128-bit integers and then rounded by the standard's definition. The tests hold it to the real
//! instructions of x86, Arm and RISC-V, so it can stand in for them where they have no answer.

mod exact;
mod rules;

use std::cmp::Ordering;

use exact::Exact;
use rules::Case;
use subnormal::{Arch, Env, Rounding};

use crate::operation::{Format, Operands, Operation, Outcome, Type, flag, for_each_operation};

const F32: Format = Format::F32;
const SIGN: u64 = F32.sign();
const INFINITY: u64 = F32.infinity();
const ONE: u64 = F32.bias() as u64 * F32.min_normal();

/// The right result and flags of one case.
pub fn eval(operation: Operation, env: Env, operands: Operands) -> Outcome {
    let mut outcome = [Outcome::default()];
    each(operation, env, &[operands], &mut outcome);
    outcome[0]
}

macro_rules! define {
    ($($variant:ident $name:literal $kind:ident $method:ident $operands:tt -> $($result:expr),+;)+) => {
        /// The right result and flags of each case.
        pub fn each(operation: Operation, env: Env, cases: &[Operands], outcomes: &mut [Outcome]) {
            match operation {
                $(Operation::$variant => each_of::<{ Operation::$variant as usize }>(env, cases, outcomes),)+
            }
        }
    };
}
for_each_operation!(define);

/// Each operation has a loop of its own, in which its types and formats are constants.
#[inline(never)]
fn each_of<const OPERATION: usize>(env: Env, cases: &[Operands], outcomes: &mut [Outcome]) {
    let operation = const { Operation::ALL[OPERATION] };
    for (&operands, outcome) in cases.iter().zip(outcomes) {
        let mut case = Case::new(operation, env, operands);
        let bits = result(operation, &mut case);
        *outcome = Outcome { bits, flags: case.finish() };
    }
}

fn exact(bits: u64) -> Exact {
    Exact::decode(F32, bits)
}

fn is_zero(bits: u64) -> bool {
    bits & !SIGN == 0
}

fn is_infinite(bits: u64) -> bool {
    bits & !SIGN == INFINITY
}

/// A number's place in the total order, where -0 is just below +0.
fn rank(bits: u64) -> i64 {
    if bits & SIGN == 0 { bits as i64 } else { -1 - (bits ^ SIGN) as i64 }
}

#[inline(always)]
fn result(operation: Operation, case: &mut Case) -> u64 {
    use Operation::*;
    use Ordering::{Equal, Greater, Less};
    let [a, b, c] = case.operands;
    let (from, to) = (operation.operands()[0], operation.results()[0]);
    let rounding = case.env.rounding;
    let x86 = case.env.arch == Arch::X86;
    match operation {
        Neg => a ^ SIGN,
        Abs => a & !SIGN,
        CopySign => a & !SIGN | b & SIGN,
        TotalOrder => (rank(a) <= rank(b)).into(),
        Classify => [case.has_nan(), is_infinite(a), is_zero(a), F32.exponent(a) == 0]
            .iter()
            .take_while(|&&holds| !holds)
            .count() as u64,

        Eq | EqSignaling => (compare(case, operation != Eq) == Some(Equal)).into(),
        Lt | LtQuiet => (compare(case, operation == Lt) == Some(Less)).into(),
        Le | LeQuiet => compare(case, operation == Le).is_some_and(Ordering::is_le).into(),
        Unordered => compare(case, false).is_none().into(),
        CompareQuiet | CompareSignaling => {
            let order = compare(case, operation == CompareSignaling);
            [Some(Less), Some(Equal), Some(Greater)].iter().take_while(|&&o| o != order).count()
                as u64
        }
        Min if x86 => [b, a][usize::from(compare(case, true) == Some(Less))],
        Max if x86 => [b, a][usize::from(compare(case, true) == Some(Greater))],
        Min | Max | Minimum | Maximum | MinimumMag | MaximumMag | MinimumNumber | MaximumNumber
        | MinimumMagNumber | MaximumMagNumber | MinNum | MaxNum | MinNumMag | MaxNumMag => {
            extremum(operation, case)
        }
        ToI16 | ToU16 | ToI32 | ToU32 | ToI64 | ToU64 => to_integer(case, to),
        FromI16 | FromU16 | FromI32 | FromU32 | FromI64 | FromU64 | I32ToF16 | U32ToF16 => {
            case.round(Exact::integer(from.integer(a)))
        }

        Sign | Saturate if case.has_nan() => case.raise(case.signal(), 0),
        Frexp if case.has_nan() => case.nan() << 32,
        Modf if case.has_nan() => case.nan() << 32 | case.nan(),
        MulAdd if !x86 && is_invalid_product(a, b) && !case.has_signaling_nan() => case.invalid(),
        _ if case.has_nan() => case.nan(),

        Add => sum(case, [exact(a), exact(b)], [a, b].map(is_infinite)),
        Sub => sum(case, [exact(a), exact(b).negate()], [a, b].map(is_infinite)),
        Mul | MulAdd if is_invalid_product(a, b) => case.invalid(),
        Mul if is_infinite(a) || is_infinite(b) => (a ^ b) & SIGN | INFINITY,
        Mul => case.round(exact(a).mul(exact(b))),
        MulAdd => {
            let infinite = [is_infinite(a) || is_infinite(b), is_infinite(c)];
            sum(case, [exact(a).mul(exact(b)), exact(c)], infinite)
        }
        Div if (is_zero(a) && is_zero(b)) || (is_infinite(a) && is_infinite(b)) => case.invalid(),
        Div if is_infinite(a) => (a ^ b) & SIGN | INFINITY,
        Div if is_infinite(b) => (a ^ b) & SIGN,
        Div if is_zero(b) => case.raise(flag::DIVIDE_BY_ZERO, (a ^ b) & SIGN | INFINITY),
        Div => case.round(exact(a).div(exact(b))),
        Sqrt if a > SIGN => case.invalid(),
        Rem | Fmod if is_infinite(a) || is_zero(b) => case.invalid(),
        Rem | Fmod if is_infinite(b) => case.round(exact(a)),
        Rem | Fmod => case.round(exact(a).remainder(exact(b), operation == Rem)),

        Sqrt | RoundToInt | RoundToIntExact | Scalbn if is_infinite(a) => a,
        Sqrt => case.round(exact(a).sqrt()),
        RoundToInt | RoundToIntExact => {
            let (whole, inexact) = exact(a).round(0, rounding);
            case.raise(u8::from(inexact && operation == RoundToIntExact) * flag::INEXACT, 0);
            case.round(whole)
        }
        Scalbn => case.round(exact(a).scale((b as i32).clamp(-1000, 1000))),
        Logb if is_infinite(a) => INFINITY,
        Logb if is_zero(a) => case.raise(flag::DIVIDE_BY_ZERO, SIGN | INFINITY),
        Logb => case.round(Exact::integer(exact(a).log2().into())),
        Frexp if is_infinite(a) || is_zero(a) => a << 32,
        Frexp => {
            let power = exact(a).log2() + 1;
            case.round(exact(a).scale(-power)) << 32 | u64::from(power as u32)
        }
        Modf if is_infinite(a) => (a & SIGN) << 32 | a,
        Modf => {
            let whole = exact(a).round(0, Rounding::TowardZero).0;
            case.round(exact(a).remainder(Exact::integer(1), false)) << 32 | case.round(whole)
        }
        NextUp => next_up(a),
        NextDown => next_up(a ^ SIGN) ^ SIGN,
        Sign if is_zero(a) => 0,
        Sign => a & SIGN | ONE,
        Saturate => rank(a).clamp(0, rank(ONE)) as u64,
        ToF16 | ToBf16 | ToF64 | FromF16 | FromBf16 | FromF64 => case.convert(),
    }
}

fn is_invalid_product(a: u64, b: u64) -> bool {
    (is_zero(a) && is_infinite(b)) || (is_infinite(a) && is_zero(b))
}

fn sum(case: &mut Case, [x, y]: [Exact; 2], infinite: [bool; 2]) -> u64 {
    let infinity = |term: Exact| (u64::from(term.negative) * SIGN) | INFINITY;
    match infinite {
        [true, true] if x.negative != y.negative => case.invalid(),
        [true, _] => infinity(x),
        [_, true] => infinity(y),
        _ => case.round(x.add(y, case.env.rounding)),
    }
}

fn next_up(a: u64) -> u64 {
    match a {
        INFINITY => INFINITY,
        SIGN => 1,
        0..SIGN => a + 1,
        _ => a - 1,
    }
}

fn compare(case: &mut Case, signaling: bool) -> Option<Ordering> {
    let [a, b, _] = case.operands;
    if case.has_nan() {
        case.raise(u8::from(signaling || case.has_signaling_nan()) * flag::INVALID, 0);
        return None;
    }
    Some(if is_zero(a) && is_zero(b) { Ordering::Equal } else { rank(a).cmp(&rank(b)) })
}

/// The minimum and maximum operations, apart from x86's own.
fn extremum(operation: Operation, case: &mut Case) -> u64 {
    use Operation::*;
    let [a, b, _] = case.operands;
    if case.has_nan() {
        let drops = match operation {
            Min | Max => case.env.arch == Arch::RiscV,
            MinimumNumber | MaximumNumber | MinimumMagNumber | MaximumMagNumber => true,
            MinNum | MaxNum | MinNumMag | MaxNumMag => !case.has_signaling_nan(),
            _ => false,
        };
        let nan = case.nan();
        return [a, b].into_iter().find(|&x| drops && !F32.is_nan(x)).unwrap_or(nan);
    }
    let by_value = |&x: &u64| rank(x);
    let by_magnitude = |&x: &u64| (x & !SIGN, rank(x));
    match operation {
        Min | Minimum | MinimumNumber | MinNum => std::cmp::min_by_key(a, b, by_value),
        Max | Maximum | MaximumNumber | MaxNum => std::cmp::max_by_key(a, b, by_value),
        MinimumMag | MinimumMagNumber | MinNumMag => std::cmp::min_by_key(a, b, by_magnitude),
        _ => std::cmp::max_by_key(a, b, by_magnitude),
    }
}

#[inline(always)]
fn to_integer(case: &mut Case, to: Type) -> u64 {
    let number = exact(case.operands[0]);
    let signed = matches!(to, Type::Signed(_));
    let max = i128::from(to.mask() >> u32::from(signed));
    let min = if signed { -max - 1 } else { 0 };
    if number.log2() < 64 {
        let (whole, inexact) = number.round(0, case.env.rounding);
        if (min..=max).contains(&whole.signed()) {
            return case
                .raise(u8::from(inexact) * flag::INEXACT, whole.signed() as u64 & to.mask());
        }
    }
    let integer = match case.env.arch {
        Arch::X86 if signed => min,
        Arch::X86 => max,
        Arch::RiscV if case.has_nan() => max,
        _ if case.has_nan() => 0,
        _ if number.negative => min,
        _ => max,
    };
    case.raise(flag::INVALID, integer as u64 & to.mask())
}
