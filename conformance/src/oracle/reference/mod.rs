//! Every operation in every environment, computed the slow and obvious way.
//!
//! It shares no arithmetic with the `subnormal` crate: each result is worked out exactly in
//! 128-bit integers and then rounded by the standard's definition. The tests hold it to the real
//! instructions of each architecture, so it can stand in for them where they have no answer.

mod elementary;
mod estimate;
mod exact;
mod rules;
mod series;

use std::cmp::Ordering;

use estimate::{Function, Widths, estimate};
use exact::Exact;
use rules::{Case, Shape};
use subnormal::{Arch, Env, Rounding};

use crate::oracle::operation::types::{with_conversion, with_format};
use crate::oracle::operation::{
    Answer, Element, Format, Kind, Operands, Operation, Type, flag, for_each_kind,
};

/// Scaling by a greater power of two takes every number out of every format's range anyway.
const MAX_POWER: i32 = 5000;

/// The right result and flags of one case.
pub fn eval(operation: Operation, env: Env, operands: Operands) -> Answer {
    let mut outcome = [Answer::default()];
    each(operation, env, &[operands], &mut outcome);
    outcome[0]
}

macro_rules! define {
    ($($place:ident $variant:ident $method:ident<$F:ident: $bound:ident> $operands:tt -> $result:ty;)+) => {
        /// The right result and flags of each case.
        pub fn each(operation: Operation, env: Env, cases: &[Operands], outcomes: &mut [Answer]) {
            let each: fn(Env, &[Operands], &mut [Answer]) = match operation.kind() {
                $(Kind::$variant => with_format!($bound, operation.format(), F => each_of::<{ Kind::$variant as usize }, F, F>),)+
                Kind::Convert => with_conversion!(operation, From, To => each_of::<{ Kind::Convert as usize }, From, To>),
            };
            each(env, cases, outcomes);
        }
    };
}
for_each_kind!(define);

/// Each operation has a loop of its own, in which its types and formats are constants.
fn each_of<const KIND: usize, From: Element, To: Element>(
    env: Env,
    cases: &[Operands],
    outcomes: &mut [Answer],
) {
    let shape = const {
        Shape::of(match Kind::ALL[KIND] {
            Kind::Convert => Operation::conversion(From::TYPE, To::TYPE),
            kind => Operation::new(kind, From::TYPE),
        })
    };
    for (&operands, outcome) in cases.iter().zip(outcomes) {
        let mut case = Case::new(shape, env, operands);
        let bits = result::<KIND>(shape.types, &mut case);
        *outcome = Answer { bits, second: case.second, flags: case.finish() };
    }
}

impl Operation {
    /// Whether its results depend on the rounding mode.
    pub const fn rounds(self) -> bool {
        use Kind::*;
        match self.kind() {
            Add | Sub | Mul | MulAdd | Div | Sqrt | Scalbn => true,
            MulSub | NegMulAdd | NegMulSub | RecipStep | RsqrtStep => true,
            // A reciprocal's estimate may overflow.
            RecipEstimate | RecipEstimate7 => true,
            RsqrtEstimate | RsqrtEstimate7 | ClassMask => false,
            ToFixedI16 | ToFixedU16 | ToFixedI32 | ToFixedU32 | ToFixedI64 | ToFixedU64 => true,
            FromFixedI64 | FromFixedU64 => true,
            RoundToIntegral | RoundToIntegralExact => true,
            Exp | Exp2 | Exp10 | ExpM1 | Ln | Log2 | Log10 | Ln1p | Powf | Rsqrt | Cbrt | Hypot => {
                true
            }
            Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Asinh | Acosh
            | Atanh => true,
            ToI16 | ToU16 | ToI32 | ToU32 | ToI64 | ToU64 => true,
            Convert => !self.results()[0].holds_all_of(self.operands()[0]),
            Remainder | Fmod | Logb | Frexp | Modf | NextUp | NextDown | Sign | Saturate => false,
            Eq | Lt | Le | EqSignaling | LtQuiet | LeQuiet | Unordered => false,
            CompareQuiet | CompareSignaling | TotalOrder | Classify | Neg | Abs | CopySign => false,
            Min | Minimum | MinimumMagnitude | MinimumNumber | MinimumNumberMagnitude => false,
            Max | Maximum | MaximumMagnitude | MaximumNumber | MaximumNumberMagnitude => false,
            MinNum | MaxNum | MinNumMagnitude | MaxNumMagnitude => false,
        }
    }
}

/// A number's place in the total order, where -0 is just below +0.
fn rank(format: Format, bits: u64) -> i64 {
    if bits & format.sign() == 0 { bits as i64 } else { -1 - format.magnitude(bits) as i64 }
}

/// The first arm that fits gives the result, so special operands come before ordinary ones.
#[inline(always)]
fn result<const KIND: usize>([from, to]: [Type; 2], case: &mut Case) -> u64 {
    use Kind::*;
    use Ordering::{Equal, Greater, Less};
    let (format, [a, b, c]) = (case.from, case.operands);
    let (sign, infinity) = (format.sign(), format.infinity());
    let exact = move |bits| Exact::decode(format, bits);
    let is_zero = move |bits| format.magnitude(bits) == 0;
    let is_infinite = move |bits| format.magnitude(bits) == infinity;
    let is_invalid_product = (is_zero(a) && is_infinite(b)) || (is_infinite(a) && is_zero(b));
    let (rounding, arch) = (case.env.rounding, case.env.arch);
    let like_x86 = arch == Arch::X86 || case.is_alternate();
    let own_rule = match arch {
        Arch::RiscV => Nans::Lose,
        Arch::PowerPc | Arch::Mips | Arch::MipsLegacy => Nans::LoseIfQuiet,
        _ => Nans::Win,
    };
    let power = (b as i32).clamp(-MAX_POWER, MAX_POWER);
    let kind = const { Kind::ALL[KIND] };
    match kind {
        Neg => a ^ sign,
        Abs => a & !sign,
        CopySign => a & !sign | b & sign,
        TotalOrder => (rank(format, a) <= rank(format, b)).into(),
        Classify => [case.has_nan(), is_infinite(a), is_zero(a), format.exponent(a) == 0]
            .iter()
            .take_while(|&&holds| !holds)
            .count() as u64,
        ClassMask if case.has_nan() => 0x200 >> u8::from(case.has_signaling_nan()),
        ClassMask => {
            let size = [1, format.min_normal(), infinity].partition_point(|&x| x <= a & !sign);
            if a >= sign { 0x8 >> size } else { 0x10 << size }
        }

        Eq | EqSignaling => (compare(case, kind != Eq) == Some(Equal)).into(),
        Lt | LtQuiet => (compare(case, kind == Lt) == Some(Less)).into(),
        Le | LeQuiet => compare(case, kind == Le).is_some_and(Ordering::is_le).into(),
        Unordered => compare(case, false).is_none().into(),
        CompareQuiet | CompareSignaling => match compare(case, kind == CompareSignaling) {
            Some(Less) => 0,
            Some(Equal) => 1,
            Some(Greater) => 2,
            None => 3,
        },
        Min if like_x86 => [b, a][usize::from(compare(case, true) == Some(Less))],
        Max if like_x86 => [b, a][usize::from(compare(case, true) == Some(Greater))],
        Min => extremum(case, Less, By::Value, own_rule),
        Max => extremum(case, Greater, By::Value, own_rule),
        Minimum => extremum(case, Less, By::Value, Nans::Win),
        Maximum => extremum(case, Greater, By::Value, Nans::Win),
        MinimumMagnitude => extremum(case, Less, By::Magnitude, Nans::Win),
        MaximumMagnitude => extremum(case, Greater, By::Magnitude, Nans::Win),
        MinimumNumber => extremum(case, Less, By::Value, Nans::Lose),
        MaximumNumber => extremum(case, Greater, By::Value, Nans::Lose),
        MinimumNumberMagnitude => extremum(case, Less, By::Magnitude, Nans::Lose),
        MaximumNumberMagnitude => extremum(case, Greater, By::Magnitude, Nans::Lose),
        MinNum => extremum(case, Less, By::Value, Nans::LoseIfQuiet),
        MaxNum => extremum(case, Greater, By::Value, Nans::LoseIfQuiet),
        MinNumMagnitude => extremum(case, Less, By::Magnitude, Nans::LoseIfQuiet),
        MaxNumMagnitude => extremum(case, Greater, By::Magnitude, Nans::LoseIfQuiet),
        ToI16 | ToU16 | ToI32 | ToU32 | ToI64 | ToU64 => to_integer(case, to, 0),
        ToFixedI16 | ToFixedU16 | ToFixedI32 | ToFixedU32 | ToFixedI64 | ToFixedU64 => {
            to_integer(case, to, power)
        }
        FromFixedI64 | FromFixedU64 => case.round(Exact::integer(from.integer(a)).scale(-power)),
        Convert if from.format().is_none() => case.round(Exact::integer(from.integer(a))),

        Exp | Exp2 | Exp10 | ExpM1 | Ln | Log2 | Log10 | Ln1p | Powf | Rsqrt | Cbrt | Hypot => {
            elementary::result(kind, case)
        }
        Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Asinh | Acosh
        | Atanh => elementary::result(kind, case),

        Sign | Saturate if case.has_nan() => case.raise(case.signal(), 0),
        Modf if case.has_nan() => {
            case.second = case.nan();
            case.second
        }
        _ if kind.is_fused() && is_invalid_product && !case.has_signaling_nan() => match arch {
            _ if !case.has_nan() => case.invalid(),
            _ if like_x86 => case.nan(),
            Arch::PowerPc | Arch::Mips => case.raise(flag::INVALID, 0) | case.nan(),
            _ => case.invalid(),
        },
        _ if case.has_nan() => case.nan(),

        Add => sum(case, [exact(a), exact(b)], [is_infinite(a), is_infinite(b)]),
        Sub => sum(case, [exact(a), exact(b).negate()], [is_infinite(a), is_infinite(b)]),
        Mul if is_invalid_product => case.invalid(),
        Mul if is_infinite(a) || is_infinite(b) => (a ^ b) & sign | infinity,
        Mul => case.round(exact(a).mul(exact(b))),
        // The case has negated the operands already. PowerPC undoes that, and negates the result.
        MulAdd | MulSub | NegMulAdd | NegMulSub => {
            let last = arch == Arch::PowerPc && matches!(kind, NegMulAdd | NegMulSub);
            let flip = u64::from(last) * sign;
            let infinite = [is_infinite(a) || is_infinite(b), is_infinite(c)];
            let total = sum(case, [exact(a ^ flip).mul(exact(b)), exact(c ^ flip)], infinite);
            if format.is_nan(total) { total } else { total ^ flip }
        }
        RecipStep | RsqrtStep => {
            let (constant, power) = if kind == RecipStep { (2, 0) } else { (3, -1) };
            let terms = [exact(a).mul(exact(b)), Exact::integer(constant)];
            let infinite = (is_infinite(a) || is_infinite(b)) && !is_invalid_product;
            sum(case, terms.map(|term| term.scale(power)), [infinite, false])
        }
        RecipEstimate => estimate(case, Function::Reciprocal, Widths::arm(case)),
        RsqrtEstimate => estimate(case, Function::Root, Widths::arm(case)),
        RecipEstimate7 => estimate(case, Function::Reciprocal, Widths::RISCV),
        RsqrtEstimate7 => estimate(case, Function::Root, Widths::RISCV),
        Div if (is_zero(a) && is_zero(b)) || (is_infinite(a) && is_infinite(b)) => case.invalid(),
        Div if is_infinite(a) => (a ^ b) & sign | infinity,
        Div if is_infinite(b) => (a ^ b) & sign,
        Div if is_zero(b) => case.raise(flag::DIVIDE_BY_ZERO, (a ^ b) & sign | infinity),
        Div => case.round(exact(a).div(exact(b), format)),
        Sqrt if a > sign => case.invalid(),
        Remainder | Fmod if is_infinite(a) || is_zero(b) => case.invalid(),
        Remainder | Fmod if is_infinite(b) => case.round(exact(a)),
        Remainder | Fmod => case.round(exact(a).remainder(exact(b), kind == Remainder)),

        Sqrt | RoundToIntegral | RoundToIntegralExact | Scalbn if is_infinite(a) => a,
        Sqrt => case.round(exact(a).sqrt(format)),
        RoundToIntegral | RoundToIntegralExact => {
            let (whole, inexact) = exact(a).round_to_integer(rounding);
            case.raise(u8::from(inexact && kind == RoundToIntegralExact) * flag::INEXACT, 0);
            case.round(whole)
        }
        Scalbn => case.round(exact(a).scale(power)),
        Logb if is_infinite(a) => infinity,
        Logb if is_zero(a) => case.raise(flag::DIVIDE_BY_ZERO, sign | infinity),
        Logb => case.round(Exact::integer(exact(a).log2().into())),
        Frexp if is_infinite(a) || is_zero(a) => a,
        Frexp => {
            let power = exact(a).log2() + 1;
            case.second = u64::from(power as u32);
            case.round(exact(a).scale(-power))
        }
        Modf if is_infinite(a) => {
            case.second = a;
            a & sign
        }
        Modf => {
            case.second = case.round(exact(a).round_to_integer(Rounding::TowardZero).0);
            case.round(exact(a).remainder(Exact::integer(1), false))
        }
        NextUp => next_up(format, a),
        NextDown => next_up(format, a ^ sign) ^ sign,
        Sign if is_zero(a) => 0,
        Sign => a & sign | format.one(),
        Saturate => rank(format, a).clamp(0, format.one() as i64) as u64,
        Convert => case.convert(),
    }
}

#[inline(always)]
fn sum(case: &mut Case, [x, y]: [Exact; 2], infinite: [bool; 2]) -> u64 {
    let format = case.from;
    let infinity = |term: Exact| (u64::from(term.negative) * format.sign()) | format.infinity();
    match infinite {
        [true, true] if x.negative != y.negative => case.invalid(),
        [true, _] => infinity(x),
        [_, true] => infinity(y),
        _ => case.round(x.add(y, case.env.rounding)),
    }
}

fn next_up(format: Format, a: u64) -> u64 {
    match a.cmp(&format.sign()) {
        _ if a == format.infinity() => a,
        Ordering::Less => a + 1,
        Ordering::Equal => 1,
        Ordering::Greater => a - 1,
    }
}

#[inline(always)]
fn compare(case: &mut Case, signaling: bool) -> Option<Ordering> {
    let (format, [a, b, _]) = (case.from, case.operands);
    if case.has_nan() {
        case.raise(u8::from(signaling || case.has_signaling_nan()) * flag::INVALID, 0);
        return None;
    }
    let both_zero = format.magnitude(a | b) == 0;
    Some(if both_zero { Ordering::Equal } else { rank(format, a).cmp(&rank(format, b)) })
}

/// What a minimum or maximum compares first.
#[derive(Clone, Copy, PartialEq)]
enum By {
    Value,
    Magnitude,
}

/// Whether a minimum or maximum of a NaN and a number is a NaN.
#[derive(Clone, Copy, PartialEq)]
enum Nans {
    Win,
    Lose,
    LoseIfQuiet,
}

/// The operand that compares as `wanted` with the other.
#[inline(always)]
fn extremum(case: &mut Case, wanted: Ordering, by: By, nans: Nans) -> u64 {
    let (format, [a, b, _]) = (case.from, case.operands);
    let key = |x| (if by == By::Magnitude { format.magnitude(x) } else { 0 }, rank(format, x));
    let chosen = if case.has_nan() {
        let loses = nans == Nans::Lose || (nans == Nans::LoseIfQuiet && !case.has_signaling_nan());
        let nan = case.nan();
        [a, b].into_iter().find(|&x| loses && !format.is_nan(x)).unwrap_or(nan)
    } else if key(a).cmp(&key(b)) == wanted {
        a
    } else {
        b
    };
    if case.is_alternate() && format.magnitude(chosen) < format.infinity() {
        case.nans_lost = true;
        return case.round(Exact::decode(format, chosen));
    }
    chosen
}

#[inline(always)]
fn to_integer(case: &mut Case, to: Type, power: i32) -> u64 {
    let (format, [a, ..]) = (case.from, case.operands);
    let number = Exact::decode(format, a).scale(power);
    let signed = matches!(to, Type::Signed(_));
    let max = i128::from(to.mask() >> u32::from(signed));
    let min = if signed { -max - 1 } else { 0 };
    if format.magnitude(a) < format.infinity() && number.log2() < 64 {
        let (whole, inexact) = number.round(0, case.env.rounding);
        if (min..=max).contains(&whole.signed()) {
            return case
                .raise(u8::from(inexact) * flag::INEXACT, whole.signed() as u64 & to.mask());
        }
    }
    let integer = match case.env.arch {
        Arch::X86 if signed => min,
        Arch::X86 | Arch::MipsLegacy => max,
        Arch::PowerPc if case.has_nan() => min,
        Arch::RiscV if case.has_nan() => max,
        _ if case.has_nan() => 0,
        _ if number.negative => min,
        _ => max,
    };
    case.raise(flag::INVALID, integer as u64 & to.mask())
}
