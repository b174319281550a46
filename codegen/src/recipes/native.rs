//! The device's own instructions: as words for the scaled routines, and as each operation's fast path.

use subnormal::machine::{Cond, Word};
use subnormal::routines::Integer;

use super::{approximate, refined};
use crate::graph::{Bits, Op, Truth, Value};
use crate::{Fpu, Method, Operation, Relation};

pub(super) fn add<'g>(a: Bits<'g>, b: impl Into<Bits<'g>>) -> Bits<'g> {
    Value::word(Op::FAdd, [a, b.into()])
}

pub(super) fn sub<'g>(a: Bits<'g>, b: impl Into<Bits<'g>>) -> Bits<'g> {
    Value::word(Op::FSub, [a, b.into()])
}

pub(super) fn mul<'g>(a: Bits<'g>, b: impl Into<Bits<'g>>) -> Bits<'g> {
    Value::word(Op::FMul, [a, b.into()])
}

pub(super) fn fma<'g>(a: Bits<'g>, b: impl Into<Bits<'g>>, c: impl Into<Bits<'g>>) -> Bits<'g> {
    Value::word(Op::FFma, [a, b.into(), c.into()])
}

pub(super) fn neg(a: Bits<'_>) -> Bits<'_> {
    Value::word(Op::FNeg, [a])
}

pub(super) fn compare<'g>(relation: Relation, a: Bits<'g>, b: impl Into<Bits<'g>>) -> Truth<'g> {
    Cond(Value::word(Op::FCompare(relation), [a, b.into()]).0)
}

/// The operation as the device does it, if it has an instruction that is right away from subnormals.
/// The condition is what the instruction needs beyond what the [guard](crate::guard) sees to.
pub(super) fn record<'g>(
    operation: Operation,
    method: Method,
    [a, b, c]: [Bits<'g>; 3],
) -> Option<(Bits<'g>, Truth<'g>)> {
    use Operation::*;
    // Refining can fail, so it needs a guard to fall back on.
    let refines = method.fused && method.fpu == Fpu::Flushing;
    let value = match operation {
        Add => add(a, b),
        Sub => sub(a, b),
        Mul => mul(a, b),
        Fma => method.fused.then(|| fma(a, b, c))?,
        Div => return refines.then(|| refined::quotient(a, b)),
        Sqrt => return refines.then(|| refined::root(a)),
        Compare(relation) => Word(compare(relation, a, b).0),
        FromInteger(Integer { bits, signed }, rounding) => {
            let op = if signed { Op::SToF } else { Op::UToF };
            (bits <= 32 && rounding == method.rounding).then(|| Value::word(op, [a]))?
        }
        Approximate(function) => return approximate::native_function(function, a, b),
        ApproximateDiv => return Some(approximate::native_quotient(a, b)),
        Fmod | Modulo | Remainder | Neg | Abs | Sign | Saturate | Min | Max | Integral(_)
        | Ldexp | FrexpFraction | FrexpPower | ModfFraction | Narrow(..) | Widen(_)
        | ToDouble(_) | FromDouble(_) | ToInteger(..) => return None,
    };
    Some((value, true.into()))
}
