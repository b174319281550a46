//! Each operation as a run of softfloat's routine for it.

use std::cmp::Ordering;

use subnormal::Env;
use subnormal::format::{Format, SIGN};
use subnormal::machine::{Wide, Word};
use subnormal::routines::{self, Context, Extremum, NanRule};

use crate::graph::{Bits, Truth, Value};
use crate::{Method, Operation, Part};

/// Gives the result, and the condition under which it holds. With `quick` that is the routine's
/// fast path, and otherwise it always holds.
pub(super) fn record<'g>(
    operation: Operation,
    method: Method,
    quick: bool,
    [a, b, c]: [Bits<'g>; 3],
) -> (Bits<'g>, Truth<'g>) {
    use Operation::*;
    let env = method.env(method.rounding);
    // A conversion has its own rounding mode.
    let converting = |rounding| Context::full(method.env(rounding));
    let cx = &mut if quick { Context::quick(env).without_flags() } else { Context::full(env) };
    let read = if method.flush { a.flushed() } else { a };
    let wide = Wide { low: a, high: b };
    let value = match operation {
        Add => routines::add(cx, a, b).value,
        Sub => routines::sub(cx, a, b).value,
        Mul => routines::mul(cx, a, b).value,
        Fma => routines::mul_add(cx, a, b, c).value,
        Div | ApproximateDiv => routines::div(cx, a, b).value,
        Sqrt => routines::sqrt(cx, a).value,
        Fmod => routines::fmod(cx, a, b).value,
        Modulo => modulo(env, a, b),
        Remainder => routines::remainder(cx, a, b).value,
        Neg => read ^ SIGN,
        Abs => read.magnitude(),
        Sign => routines::sign(cx, a).value,
        Saturate => routines::saturate(cx, a).value,
        Min => routines::extremum(cx, a, b, Extremum::Min, NanRule::Drop).value,
        Max => routines::extremum(cx, a, b, Extremum::Max, NanRule::Drop).value,
        Compare(relation) => Word(relate(routines::compare(cx, a, b, false).value, relation).0),
        Integral(rounding) => routines::round_to_integral(cx, a, rounding, false).value,
        Ldexp => routines::scalbn(cx, a, b).value,
        FrexpFraction => routines::frexp(cx, a).value[0],
        FrexpPower => routines::frexp(cx, a).value[1],
        ModfFraction => routines::modf(cx, a).value[0],
        Narrow(format, rounding) => routines::narrow(&mut converting(rounding), a, format).value,
        Widen(format) => routines::widen(cx, a, format).value,
        ToDouble(part) => word_of(routines::to_f64(cx, a).value, part),
        FromDouble(rounding) => routines::from_f64(&mut converting(rounding), wide).value,
        ToInteger(to, rounding, part) => {
            word_of(routines::to_integer(cx, a, to, rounding).value, part)
        }
        FromInteger(from, rounding) => {
            routines::from_integer(&mut converting(rounding), wide, from, Format::SINGLE).value
        }
        // These have no integer routine, so their template never holds.
        Approximate(_) => return (a, false.into()),
    };
    (value, cx.holds())
}

/// `fmod`, plus the divisor if their signs differ. Only the operands and the result are flushed.
fn modulo<'g>(env: Env, a: Bits<'g>, b: Bits<'g>) -> Bits<'g> {
    let rest = routines::fmod(&mut Context::full(Env { flush_outputs: false, ..env }), a, b).value;
    let addend = (rest ^ b).is_negative().then(b);
    let sum =
        routines::add(&mut Context::full(Env { flush_inputs: false, ..env }), rest, addend).value;
    rest.is_zero().select(b.sign_bit(), sum)
}

fn word_of(wide: Wide<Value<'_>>, part: Part) -> Bits<'_> {
    if part == Part::High { wide.high } else { wide.low }
}

/// Whether the outcome is in the set. A large set is shorter to test by its complement.
fn relate(comparison: routines::Comparison<Value<'_>>, relation: crate::Relation) -> Truth<'_> {
    let outcomes = [
        (Some(Ordering::Less), comparison.less),
        (Some(Ordering::Equal), comparison.equal),
        (Some(Ordering::Greater), comparison.greater),
        (None, comparison.unordered),
    ];
    let direct = outcomes.iter().filter(|(outcome, _)| relation.includes(*outcome)).count() <= 2;
    let tested = outcomes.into_iter().filter(|(outcome, _)| relation.includes(*outcome) == direct);
    let any = tested.fold(Truth::from(false), |any, (_, holds)| any | holds);
    if direct { any } else { !any }
}
