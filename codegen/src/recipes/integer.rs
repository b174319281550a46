//! Each operation as a run of softfloat's routine for it.

use std::cmp::Ordering;

use subnormal::Env;
use subnormal::format::{BFloat16, Binary, Binary16, Binary32, Binary64, Format, SIGN};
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
    let (wide, [x, y, z]) = (Wide::new(b, a), [a, b, c].map(Binary32));
    let value = match operation {
        Add => routines::add(cx, x, y).value,
        Sub => routines::sub(cx, x, y).value,
        Mul => routines::mul(cx, x, y).value,
        Fma => routines::mul_add(cx, x, y, z).value,
        Div | ApproximateDiv => routines::div(cx, x, y).value,
        Sqrt => routines::sqrt(cx, x).value,
        Fmod => routines::fmod(cx, x, y).value,
        Modulo => modulo(env, a, b),
        Remainder => routines::remainder(cx, x, y).value,
        Neg => read ^ SIGN,
        Abs => read.magnitude(),
        Sign => routines::sign(cx, x).value,
        Saturate => routines::saturate(cx, x).value,
        Min => routines::extremum(cx, x, y, Extremum::Min, NanRule::Drop).value,
        Max => routines::extremum(cx, x, y, Extremum::Max, NanRule::Drop).value,
        Compare(relation) => Word(relate(routines::compare(cx, x, y, false).value, relation).0),
        Integral(rounding) => routines::round_to_integral(cx, x, rounding, false).value,
        Ldexp => routines::scalbn(cx, x, b).value,
        FrexpFraction => routines::frexp(cx, x).value[0],
        FrexpPower => routines::frexp(cx, x).value[1],
        ModfFraction => routines::modf(cx, x).value[0],
        Narrow(Format::HALF, mode) => reformat::<_, Binary16<_>>(&mut converting(mode), x),
        Narrow(_, mode) => reformat::<_, BFloat16<_>>(&mut converting(mode), x),
        Widen(Format::HALF) => reformat::<_, Binary32<_>>(cx, Binary16::from_low_bits(a)),
        Widen(_) => reformat::<_, Binary32<_>>(cx, BFloat16::from_low_bits(a)),
        ToDouble(part) => word_of(
            routines::convert::<_, Binary32<_>, Binary64<_>>(cx, Wide::new(a, 0)).value,
            part,
        ),
        FromDouble(mode) => {
            routines::convert::<_, Binary64<_>, Binary32<_>>(&mut converting(mode), wide)
                .value
                .high()
        }
        ToInteger(to, rounding, part) => {
            word_of(routines::to_integer(cx, x, to, rounding).value, part)
        }
        FromInteger(from, mode) => {
            routines::from_integer::<_, Binary32<_>>(&mut converting(mode), wide, from).value
        }
        // These have no integer routine, so their template never holds.
        Approximate(_) => return (a, false.into()),
    };
    (value, cx.holds())
}

/// `fmod`, plus the divisor if their signs differ. Only the operands and the result are flushed.
fn modulo<'g>(env: Env, a: Bits<'g>, b: Bits<'g>) -> Bits<'g> {
    let rest = routines::fmod(
        &mut Context::full(Env { flush_outputs: false, ..env }),
        Binary32(a),
        Binary32(b),
    )
    .value;
    let addend = (rest ^ b).is_negative().then(b);
    let sum = routines::add(
        &mut Context::full(Env { flush_inputs: false, ..env }),
        Binary32(rest),
        Binary32(addend),
    )
    .value;
    rest.is_zero().select(b.sign_bit(), sum)
}

/// Converts between formats that fit in a word. The result is in the word's low bits.
fn reformat<'g, S: Binary<Value<'g>>, D: Binary<Value<'g>>>(
    cx: &mut Context<Value<'g>>,
    a: S,
) -> Bits<'g> {
    D::new(routines::convert::<_, S, D>(cx, Wide::new(a.bits(), 0)).value.high()).to_low_bits()
}

fn word_of(wide: Wide<Value<'_>>, part: Part) -> Bits<'_> {
    if part == Part::High { wide.high() } else { wide.low() }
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
