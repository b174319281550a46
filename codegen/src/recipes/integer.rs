//! Each operation as a run of softfloat's routine for it.

use std::cmp::Ordering;

use subnormal::Env;
use subnormal::format::{BFloat16, Binary, Binary16, Binary32, Binary64, Format};
use subnormal::machine::{Cond, Wide, Word};
use subnormal::routines::{self, Context, Extremum, NanRule};

use super::words::Words;
use crate::graph::{Bits, Long, Truth, Value};
use crate::{Method, Operation, Part};

/// Gives the result, and the condition under which it holds. With `quick` that is the routine's
/// fast path, and otherwise it always holds.
pub(super) fn record<'g>(
    operation: Operation,
    method: Method,
    quick: bool,
    operands: [Bits<'g>; 3],
) -> (Bits<'g>, Truth<'g>) {
    match method.format {
        _ if operation.changes_format() => change_format(operation, method, quick, operands),
        Format::HALF => arithmetic::<Value, Binary16<_>>(operation, method, quick, operands),
        Format::BFLOAT => arithmetic::<Value, BFloat16<_>>(operation, method, quick, operands),
        Format::DOUBLE => arithmetic::<Long, Binary64<_>>(operation, method, quick, operands),
        _ => arithmetic::<Value, Binary32<_>>(operation, method, quick, operands),
    }
}

fn context<'g, M: Words<'g>>(env: Env, quick: bool) -> Context<M> {
    if quick { Context::quick(env).without_flags() } else { Context::full(env) }
}

/// [`record`] for the operations within one format.
fn arithmetic<'g, M: Words<'g>, F: Binary<M>>(
    operation: Operation,
    method: Method,
    quick: bool,
    operands @ [a, b, _]: [Bits<'g>; 3],
) -> (Bits<'g>, Truth<'g>) {
    use Operation::*;
    let env = Env { flush_half: method.flush, ..method.env(method.rounding) };
    let cx = &mut context::<M>(env, quick);
    let [x, y, z] = operands.map(|operand| F::from_low_bits(M::of_float(operand)));
    let read = if method.flush { x.flushed() } else { x };
    let no_float = |value: Bits<'g>, cx: &Context<M>| (value, Cond(cx.holds().0));
    let float = match operation {
        Add => routines::add(cx, x, y).value,
        Sub => routines::sub(cx, x, y).value,
        Mul => routines::mul(cx, x, y).value,
        Fma => routines::mul_add(cx, x, y, z).value,
        Div | ApproximateDiv => routines::div(cx, x, y).value,
        Sqrt => routines::sqrt(cx, x).value,
        Fmod => routines::fmod(cx, x, y).value,
        Modulo => {
            // Only the operands and the result are flushed, and not the remainder between them.
            *cx = context(Env::default(), quick);
            let divisor = if method.flush { y.flushed() } else { y };
            let rest = F::new(routines::fmod(cx, read, divisor).value);
            with_sign_of_divisor(method, rest, divisor)
        }
        Remainder => routines::remainder(cx, x, y).value,
        Neg => read.bits() ^ F::SIGN,
        Abs => read.magnitude(),
        Sign => routines::sign(cx, x).value,
        Saturate => routines::saturate(cx, x).value,
        Min => routines::extremum(cx, x, y, Extremum::Min, NanRule::Drop).value,
        Max => routines::extremum(cx, x, y, Extremum::Max, NanRule::Drop).value,
        Integral(rounding) => routines::round_to_integral(cx, x, rounding, false).value,
        Ldexp => routines::scalbn(cx, x, M::of_word(b, true)).value,
        FrexpFraction => routines::frexp(cx, x).value[0],
        ModfFraction => routines::modf(cx, x).value[0],
        FromInteger(from, rounding) => {
            // A conversion has its own rounding mode.
            let cx = &mut Context::full(method.env(rounding));
            routines::from_integer::<M, F>(cx, M::of_integer([a, b], from), from).value
        }
        Compare(relation) => {
            let holds = relate(routines::compare(cx, x, y, false).value, relation);
            return no_float(Word(holds.0), cx);
        }
        FrexpPower => {
            let power = Wide::new(0, routines::frexp(cx, x).value[1]);
            return no_float(M::word_of(power, Part::Low), cx);
        }
        ToInteger(to, rounding, part) => {
            return no_float(M::word_of(routines::to_integer(cx, x, to, rounding).value, part), cx);
        }
        // These have no such routine, so their template never holds.
        Approximate(_) | Narrow(..) | Widen(_) | ToDouble(_) | FromDouble(_) => {
            return (a, false.into());
        }
    };
    no_float(M::to_float(F::new(float).to_low_bits(), a), cx)
}

/// The result of `fmod`, plus the divisor if their signs differ.
fn with_sign_of_divisor<'g, M: Words<'g>, F: Binary<M>>(
    method: Method,
    rest: F,
    divisor: F,
) -> Word<M> {
    let addend = F::new((rest.bits() ^ divisor.bits()).is_negative().then(divisor.bits()));
    let cx = &mut Context::full(Env { rounding: method.rounding, ..Env::default() });
    // A tiny sum is exact, so it flushes just when it is subnormal.
    let sum = F::new(routines::add(cx, rest, addend).value);
    rest.is_zero().select(divisor.sign_bit(), if method.flush { sum.flushed() } else { sum }.bits())
}

/// [`record`] for the conversions between binary32 and another format. `method.flush` is that of
/// binary32, and so of bfloat16, which is its upper half.
fn change_format<'g>(
    operation: Operation,
    method: Method,
    quick: bool,
    [a, b, _]: [Bits<'g>; 3],
) -> (Bits<'g>, Truth<'g>) {
    let cx = &mut context(method.env(method.rounding), quick);
    let converting = |rounding| Context::full(method.env(rounding));
    let value = if let Operation::Narrow(to, mode) = operation {
        let narrow = if to == Format::HALF {
            reformat::<_, Binary16<_>>
        } else {
            reformat::<_, BFloat16<_>>
        };
        narrow(&mut converting(mode), Binary32(a))
    } else if let Operation::FromDouble(mode) = operation {
        let wide = Wide::new(b, a);
        routines::convert::<_, Binary64<_>, Binary32<_>>(&mut converting(mode), wide).value.high()
    } else if let Operation::ToDouble(part) = operation {
        Value::word_of(
            routines::convert::<_, Binary32<_>, Binary64<_>>(cx, Wide::new(a, 0)).value,
            part,
        )
    } else if operation == Operation::Widen(Format::HALF) {
        reformat::<_, Binary32<_>>(cx, Binary16::from_low_bits(a))
    } else {
        reformat::<_, Binary32<_>>(cx, BFloat16::from_low_bits(a))
    };
    (value, cx.holds())
}

/// Converts between formats that fit in a word. The result is in the word's low bits.
fn reformat<'g, S: Binary<Value<'g>>, D: Binary<Value<'g>>>(
    cx: &mut Context<Value<'g>>,
    a: S,
) -> Bits<'g> {
    D::new(routines::convert::<_, S, D>(cx, Wide::new(a.bits(), 0)).value.high()).to_low_bits()
}

/// Whether the outcome is in the set. A large set is shorter to test by its complement.
fn relate<'g, M: Words<'g>>(
    comparison: routines::Comparison<M>,
    relation: crate::Relation,
) -> Cond<M> {
    let outcomes = [
        (Some(Ordering::Less), comparison.less),
        (Some(Ordering::Equal), comparison.equal),
        (Some(Ordering::Greater), comparison.greater),
        (None, comparison.unordered),
    ];
    let direct = outcomes.iter().filter(|(outcome, _)| relation.includes(*outcome)).count() <= 2;
    let tested = outcomes.into_iter().filter(|(outcome, _)| relation.includes(*outcome) == direct);
    let any = tested.fold(Cond::from(false), |any, (_, holds)| any | holds);
    if direct { any } else { !any }
}
