//! The device's own instructions for binary16 and binary64.
//!
//! Vulkan wants sums and products rounded correctly, but promises a binary64 quotient or root no
//! more than binary32's precision. So those start from the device's estimate, improve it by
//! Newton's method, and then prove the result from its residual, which a fused multiply-add gives
//! exactly. A poor estimate can only fail that proof, and so send the region to its fallback.

use subnormal::Rounding;
use subnormal::format::Format;
use subnormal::machine::{Cond, Int, Pair, Word};
use subnormal::routines::Integer;

use crate::graph::{Bits, Op, Truth, Value};
use crate::{Fpu, Function, Method, Operation, Relation};

/// The operands of quotients and roots must be zeros, or at least 2 to minus this power. A divisor
/// must be below 2 to this power too. Then no step comes near the subnormals, which begin at 2^-1022.
const BINADES: i32 = 400;

/// The operation as the device does it, if that is right away from subnormals. The condition is
/// what it needs beyond what the guard sees to.
pub(super) fn record<'g>(
    operation: Operation,
    method: Method,
    operands @ [a, b, _]: [Bits<'g>; 3],
) -> Option<(Bits<'g>, Truth<'g>)> {
    let refines = (method.format, method.rounding, method.fused)
        == (Format::DOUBLE, Rounding::NearestEven, true);
    if operation == Operation::Div {
        refines.then(|| quotient(a, b))
    } else if operation == Operation::Sqrt {
        refines.then(|| root(a))
    } else {
        instruction(operation, method, operands).map(|value| (value, true.into()))
    }
}

/// The device's instruction, if it needs no guard.
pub(super) fn for_all_operands<'g>(
    operation: Operation,
    method: Method,
    operands: [Bits<'g>; 3],
) -> Option<Bits<'g>> {
    let meets_no_subnormal = matches!(operation, Operation::FromInteger(..));
    let is_right = method.fpu == Fpu::Exact || (method.fpu == Fpu::Flushing && meets_no_subnormal);
    is_right.then(|| instruction(operation, method, operands)).flatten()
}

fn instruction<'g>(
    operation: Operation,
    method: Method,
    operands: [Bits<'g>; 3],
) -> Option<Bits<'g>> {
    use Operation::{Add, Compare, Fma, FromInteger, Mul, Sub};
    let is_rounded_right = if let FromInteger(Integer { bits, .. }, rounding) = operation {
        bits <= 32 && rounding == method.rounding
    } else {
        matches!(operation, Add | Sub | Mul | Compare(_)) || (operation == Fma && method.fused)
    };
    is_rounded_right.then(|| apply(operation, &operands[..operation.arity()]))
}

fn apply<'g>(operation: Operation, operands: &[Bits<'g>]) -> Bits<'g> {
    let operands: Vec<Value> = operands.iter().map(|operand| operand.0).collect();
    Word(Value::apply(Op::Device(operation), &operands))
}

fn mul<'g>(a: Bits<'g>, b: Bits<'g>) -> Bits<'g> {
    apply(Operation::Mul, &[a, b])
}

fn fma<'g>(a: Bits<'g>, b: Bits<'g>, c: Bits<'g>) -> Bits<'g> {
    apply(Operation::Fma, &[a, b, c])
}

/// `c - a * b`, rounded once.
fn less_product<'g>(c: Bits<'g>, a: Bits<'g>, b: Bits<'g>) -> Bits<'g> {
    fma(apply(Operation::Neg, &[a]), b, c)
}

fn constant(value: f64, beside: Bits<'_>) -> Bits<'_> {
    Value::join(Pair::constant(value.to_bits()), beside)
}

/// The upper word of a power of two, which is all of it that is not zero.
fn high_power(exponent: i32) -> u32 {
    (Format::DOUBLE.power_of_two(exponent) >> 32) as u32
}

/// A word that is at least [`least_key`] if a binary64 is a zero or reaches that floor.
/// Doubling drops the sign, and taking 1 wraps a zero round to the top.
pub(crate) fn key(x: Bits<'_>) -> Bits<'_> {
    let Pair { high, low } = Value::split(x);
    ((high << 1) | low.nonzero()) - 1
}

/// The [`key`] of `2^floor`.
pub(crate) fn least_key(floor: i32) -> u32 {
    2 * high_power(floor) - 1
}

/// The number just below a positive one, and the gap between them. Both are zero for a zero.
///
/// Multiplying by `1 - 2^-53` takes off more than half of that gap, and at most all of it.
fn step_down(x: Bits<'_>) -> [Bits<'_>; 2] {
    let below = mul(x, constant(1f64.next_down(), x));
    [below, apply(Operation::Sub, &[x, below])]
}

/// Whether `|residual| <= limit`. The limits here are products of a binary64 and a power of two,
/// and a residual that comes near one is a multiple of its last place. So rounding cannot hide an excess.
fn is_within<'g>(residual: Bits<'g>, limit: Bits<'g>) -> Truth<'g> {
    let at_most = Operation::Compare(Relation::LESS.or(Relation::EQUAL));
    Cond(apply(at_most, &[apply(Operation::Abs, &[residual]), limit]).0)
}

/// `q` is the nearest number to `a / b` if `|a - q b|` is at most `b` times half a gap. No quotient
/// is a tie. An infinity or a NaN anywhere makes the residual a NaN, which fails.
fn quotient<'g>(a: Bits<'g>, b: Bits<'g>) -> (Bits<'g>, Truth<'g>) {
    let [dividend, divisor] = [a, b].map(|x| apply(Operation::Abs, &[x]));
    let one = constant(1.0, a);
    let rough = apply(Operation::Div, &[one, divisor]);
    let inverse = fma(less_product(one, rough, divisor), rough, rough);
    let estimate = mul(dividend, inverse);
    let q = fma(less_product(dividend, estimate, divisor), inverse, estimate);

    let [_, gap] = step_down(q);
    let half_divisor = mul(divisor, constant(0.5, a));
    let is_nearest = is_within(less_product(dividend, q, divisor), mul(half_divisor, gap));
    let [high_a, high_b] = [a, b].map(|x| Value::split(x).high);
    let in_range = key(a).ge(least_key(-BINADES))
        & high_b.magnitude().within(high_power(-BINADES), high_power(BINADES));
    let Pair { high, low } = Value::split(q);
    (Value::join(Pair { high: high | (high_a ^ high_b).sign_bit(), low }, a), is_nearest & in_range)
}

/// With a gap `g` below it, `s` is the nearest number to the root of `x` if
/// `|x - s^2| <= (s - g) g`: then `x` lies between the squares of `s - g/2` and `s + g/2`.
fn root(x: Bits<'_>) -> (Bits<'_>, Truth<'_>) {
    // This leaves every radicand in range as it is, but for a zero, whose inverse root it keeps finite.
    let nudged = apply(Operation::Add, &[x, constant(2f64.powi(-2 * BINADES), x)]);
    let inverse = apply(Operation::Approximate(Function::InverseSqrt), &[nudged]);
    // One step improves both the root and the slope `1 / 2s`, and the last is Heron's.
    let half = constant(0.5, x);
    let (rough, slope) = (mul(x, inverse), mul(inverse, half));
    let error = less_product(half, rough, slope);
    let [estimate, slope] = [rough, slope].map(|value| fma(value, error, value));
    let s = fma(less_product(x, estimate, estimate), slope, estimate);

    let [below, gap] = step_down(s);
    let is_nearest = is_within(less_product(x, s, s), mul(below, gap));
    (s, is_nearest & key(x).ge(least_key(-BINADES)))
}
