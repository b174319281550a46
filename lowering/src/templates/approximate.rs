//! The device's own functions, kept clear of the subnormal range by exact scaling.
//!
//! Each gives the device's plain result wherever that is safe, so a guard's two paths agree.

use subnormal::format::{MIN_NORMAL, power_of_two};

use super::Function::{self, *};
use super::native::{add, mul};
use super::{Method, Operation, exact};
use crate::graph::{Bits, Op, Truth, Value};

/// A subnormal's bits, read as an integer, are its value times 2 to this power.
const SUBNORMAL_SCALE: i32 = 149;
/// Below 2 to this power, the functions that are `x + O(x^3)` round to `x`.
pub(super) const LINEAR_BELOW: i32 = -63;
/// A guard lets native division through for divisors below 2 to this power.
pub(super) const DIVISOR_CEILING: i32 = 32;
/// Native exponentials and powers are used down to 2 to this power.
pub(super) const DECAY_FLOOR: i32 = -120;

/// `base^x` is `base^(x + shift) * factor`, and adding `shift` is exact from `-vanishing` to `-low`.
struct Exponential {
    low: f32,
    vanishing: f32,
    shift: f32,
    factor: f32,
}

impl Exponential {
    fn of(function: Function) -> Self {
        match function {
            Exp => Self { low: 82.0, vanishing: 110.0, shift: 32.0, factor: 1.266_416_6e-14 },
            _ => Self {
                low: 119.0,
                vanishing: 160.0,
                shift: 64.0,
                factor: f32::from_bits(power_of_two(-64)),
            },
        }
    }

    /// Whether the result may be subnormal. Further down it is zero, scaled or not.
    fn needs_scaling<'g>(&self, x: Bits<'g>) -> Truth<'g> {
        x.within((-self.low).to_bits(), (-self.vanishing).to_bits())
    }
}

fn call<'g>(function: Function, x: Bits<'g>) -> Bits<'g> {
    Value::word(Op::Function(function), [x])
}

/// The device's plain result, and what it needs beyond operands that are clear of the subnormals.
pub(super) fn unscaled<'g>(
    operation: Operation,
    a: Bits<'g>,
    b: Bits<'g>,
) -> Option<(Bits<'g>, Truth<'g>)> {
    Some(match operation {
        Operation::Approximate(function @ (Exp | Exp2)) => {
            (call(function, a), !Exponential::of(function).needs_scaling(a))
        }
        Operation::Approximate(Pow) => {
            let power = Value::word(Op::Function(Pow), [a, b]);
            (power, a.is_zero() | power.magnitude().ge(power_of_two(DECAY_FLOOR)))
        }
        Operation::Approximate(Atan2) => return None,
        Operation::Approximate(function) => (call(function, a), true.into()),
        _ => (Value::word(Op::FDiv, [a, b]), b.magnitude().lt(power_of_two(DIVISOR_CEILING))),
    })
}

/// The function for all operands.
pub(super) fn record<'g>(
    operation: Operation,
    method: Method,
    [a, b, _]: [Bits<'g>; 3],
) -> Bits<'g> {
    let flushed = |x: Bits<'g>| if method.flush { x.flushed() } else { x };
    let (a, b) = (flushed(a), flushed(b));
    flushed(match operation {
        Operation::Approximate(Pow) => power(method, a, b),
        Operation::Approximate(Atan2) => angle(method, a, b),
        Operation::Approximate(function) => unary(function, method, a),
        _ => quotient(method, a, b),
    })
}

fn unary(function: Function, method: Method, x: Bits<'_>) -> Bits<'_> {
    let subnormal = x.is_subnormal();
    let of_scaled = |doublings: u32| {
        let scaled = Value::word(Op::UToF, [x.magnitude() << doublings]) | x.sign_bit();
        call(function, subnormal.select(scaled, x))
    };
    // Roots need an even power of two.
    let root_scale = (SUBNORMAL_SCALE + 1) / 2;
    match function {
        Exp | Exp2 => {
            let exponential = Exponential::of(function);
            let low = exponential.needs_scaling(x);
            let native = call(function, low.select(add(x, exponential.shift.to_bits()), x));
            low.select(
                exact(Operation::Mul, method, [native, exponential.factor.to_bits().into(), x]),
                native,
            )
        }
        Log | Log2 => {
            let per_binade = if function == Log { std::f64::consts::LN_2 } else { 1.0 };
            let excess = (f64::from(-SUBNORMAL_SCALE) * per_binade) as f32;
            subnormal.select(add(of_scaled(0), excess.to_bits()), of_scaled(0))
        }
        Sqrt => subnormal.select(mul(of_scaled(1), power_of_two(-root_scale)), of_scaled(1)),
        InverseSqrt => subnormal.select(mul(of_scaled(1), power_of_two(root_scale)), of_scaled(1)),
        Sin | Tan | Asin | Atan | Sinh | Tanh | Asinh | Atanh => {
            x.magnitude().within(1, power_of_two(LINEAR_BELOW)).select(x, call(function, x))
        }
        // The rest are flat at zero or undefined there, and never tiny.
        _ => call(function, x),
    }
}

/// A subnormal replaced by the smallest normal number, for where only its sign and its being
/// nonzero matter.
fn nudged(x: Bits<'_>) -> Bits<'_> {
    x.is_subnormal().select(x.sign_bit() | MIN_NORMAL, x)
}

/// Vulkan bounds `pow` by `exp2(y * log2 x)`, so that formula serves where the native one may not.
fn power<'g>(method: Method, x: Bits<'g>, y: Bits<'g>) -> Bits<'g> {
    let pow = |base: Bits<'g>| Value::word(Op::Function(Pow), [base, nudged(y)]);
    let native = pow(nudged(x));
    let formula = unary(Exp2, method, mul(y, unary(Log2, method, x.magnitude())));
    let tiny = native.magnitude().lt(power_of_two(DECAY_FLOOR)) & !x.is_zero();
    // OpenCL defines powers of negative numbers. The native one knows their sign, or is a NaN.
    ((x.is_subnormal() & !native.is_nan()) | tiny).select(formula | native.sign_bit(), native)
}

/// `atan2(y, x)` depends only on the ratio, and is the ratio where that is small and `x` positive.
fn angle<'g>(method: Method, y: Bits<'g>, x: Bits<'g>) -> Bits<'g> {
    const BOTH_SMALL: u32 = power_of_two(-40);
    const LINEAR: u32 = power_of_two(-20);
    let binades = y.magnitude().max(x.magnitude()).lt(BOTH_SMALL).then(80);
    let scaled = [y, x].map(|side| nudged(exact(Operation::Ldexp, method, [side, binades, side])));
    let ratio = exact(Operation::Div, method, [y, x, x]);
    (ratio.magnitude().lt(LINEAR) & !x.is_negative())
        .select(ratio, Value::word(Op::Function(Atan2), scaled))
}

/// The native quotient where Vulkan bounds it and nothing is subnormal, and otherwise the exact one.
fn quotient<'g>(method: Method, a: Bits<'g>, b: Bits<'g>) -> Bits<'g> {
    let native = Value::word(Op::FDiv, [a, b]);
    let bounded = !a.is_subnormal() & b.magnitude().within(MIN_NORMAL, power_of_two(126));
    (bounded & native.field().gt(1)).select(native, exact(Operation::Div, method, [a, b, b]))
}
