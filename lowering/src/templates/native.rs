//! The device's own instructions: as words for the scaled routines, and as each operation's fast path.

use subnormal::machine::{Cond, Word};
use subnormal::routines::Integer;

use super::{Fpu, Method, Operation, Relation, approximate, refined};
use crate::graph::{Bits, Op, Truth, Value};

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
/// The condition is what the instruction needs beyond what [`bounds`](super::bounds) sees to.
pub(super) fn record<'g>(
    operation: Operation,
    method: Method,
    [a, b, c]: [Bits<'g>; 3],
) -> Option<(Bits<'g>, Truth<'g>)> {
    // Refining can fail, so it needs a guard to fall back on.
    let refines = method.fused && method.fpu == Fpu::Flushing;
    let value = match operation {
        Operation::Add => add(a, b),
        Operation::Sub => sub(a, b),
        Operation::Mul => mul(a, b),
        Operation::Fma if method.fused => fma(a, b, c),
        Operation::Div if refines => return Some(refined::quotient(a, b)),
        Operation::Sqrt if refines => return Some(refined::root(a)),
        Operation::Compare(relation) => Word(compare(relation, a, b).0),
        Operation::FromInteger(Integer { bits: ..=32, signed }, rounding)
            if rounding == method.rounding =>
        {
            Value::word(if signed { Op::SToF } else { Op::UToF }, [a])
        }
        Operation::Approximate(_) | Operation::ApproximateDiv => {
            return approximate::unscaled(operation, a, b);
        }
        _ => return None,
    };
    Some((value, true.into()))
}
