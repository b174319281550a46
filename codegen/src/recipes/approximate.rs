//! The device's own functions, kept clear of the subnormal range by exact scaling.
//!
//! Each gives the device's plain result wherever that is safe, so a guard's two paths agree.
//!
//! No result may depend on whether an addition or multiplication here flushes. Lowering the output
//! again makes those exact, and must change nothing.

use subnormal::format::{MIN_NORMAL, power_of_two};
use subnormal::machine::Word;

use super::exact;
use super::native::{add, mul};
use crate::Function::{self, *};
use crate::graph::{Bits, Op, Truth, Value};
use crate::{Method, Operation};

/// A subnormal's bits, read as an integer, are its value times 2 to this power.
const SUBNORMAL_SCALE: i32 = 149;
/// Below 2 to this power, the functions that are `x + O(x^3)` round to `x`.
pub(crate) const LINEAR_BELOW: i32 = -63;
/// A guard lets native division through for divisors below 2 to this power.
pub(crate) const DIVISOR_CEILING: i32 = 32;
/// Native exponentials and powers are used down to 2 to this power.
pub(crate) const DECAY_FLOOR: i32 = -120;

/// `base^x` is `base^(x + shift) * factor`, and adding `shift` is exact from `-vanishing` to `-low`.
struct Exponential {
    low: f32,
    vanishing: f32,
    shift: f32,
    factor: f32,
}

impl Exponential {
    /// The factor is e^-32.
    const NATURAL: Self =
        Self { low: 82.0, vanishing: 110.0, shift: 32.0, factor: 1.266_416_6e-14 };
    const BINARY: Self = Self {
        low: 119.0,
        vanishing: 160.0,
        shift: 64.0,
        factor: f32::from_bits(power_of_two(-64)),
    };

    /// Whether the result may be subnormal. Further down it is zero, scaled or not.
    fn needs_scaling<'g>(&self, x: Bits<'g>) -> Truth<'g> {
        x.within((-self.low).to_bits(), (-self.vanishing).to_bits())
    }
}

fn call<'g>(function: Function, x: Bits<'g>) -> Bits<'g> {
    Value::word(Op::Function(function), [x])
}

/// A function's fast path: the device's plain result, and what that needs beyond operands that are
/// clear of the subnormals. `None` if it has no fast path.
pub(super) fn native_function<'g>(
    function: Function,
    x: Bits<'g>,
    y: Bits<'g>,
) -> Option<(Bits<'g>, Truth<'g>)> {
    let result = Word(Value::apply(Op::Function(function), &[x.0, y.0][..function.arity()]));
    let holds = match function {
        Exp => !Exponential::NATURAL.needs_scaling(x),
        Exp2 => !Exponential::BINARY.needs_scaling(x),
        Pow => x.is_zero() | result.magnitude().ge(power_of_two(DECAY_FLOOR)),
        Atan2 => return None,
        Log | Log2 | Sqrt | InverseSqrt | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh
        | Tanh | Asinh | Acosh | Atanh => true.into(),
    };
    Some((result, holds))
}

/// The fast path of a quotient, likewise.
pub(super) fn native_quotient<'g>(a: Bits<'g>, b: Bits<'g>) -> (Bits<'g>, Truth<'g>) {
    (Value::word(Op::FDiv, [a, b]), b.magnitude().lt(power_of_two(DIVISOR_CEILING)))
}

fn flushed(method: Method, x: Bits<'_>) -> Bits<'_> {
    if method.flush { x.flushed() } else { x }
}

/// A function for all operands.
pub(super) fn function<'g>(
    function: Function,
    method: Method,
    x: Bits<'g>,
    y: Bits<'g>,
) -> Bits<'g> {
    flushed(method, scaled(function, method, flushed(method, x), flushed(method, y)))
}

/// A function that keeps subnormal operands and results. Only some read `y`.
fn scaled<'g>(function: Function, method: Method, x: Bits<'g>, y: Bits<'g>) -> Bits<'g> {
    let subnormal = x.is_subnormal();
    let of_scaled = |doublings: u32| {
        let scaled = Value::word(Op::UToF, [x.magnitude() << doublings]) | x.sign_bit();
        call(function, subnormal.select(scaled, x))
    };
    let exponential = |exponential: Exponential| {
        let low = exponential.needs_scaling(x);
        let native = call(function, low.select(add(x, exponential.shift.to_bits()), x));
        let factor = exponential.factor.to_bits().into();
        low.select(exact(Operation::Mul, method, [native, factor, x]), native)
    };
    let logarithm = |per_binade: f64| {
        let excess = (f64::from(-SUBNORMAL_SCALE) * per_binade) as f32;
        subnormal.select(add(of_scaled(0), excess.to_bits()), of_scaled(0))
    };
    // Roots need an even power of two, so their operand is doubled once more.
    let root_scale = (SUBNORMAL_SCALE + 1) / 2;
    let root = |binades| subnormal.select(mul(of_scaled(1), power_of_two(binades)), of_scaled(1));
    match function {
        Exp => exponential(Exponential::NATURAL),
        Exp2 => exponential(Exponential::BINARY),
        Log => logarithm(std::f64::consts::LN_2),
        Log2 => logarithm(1.0),
        Sqrt => root(-root_scale),
        InverseSqrt => root(root_scale),
        Pow => power(method, x, y),
        Atan2 => angle(method, x, y),
        Sin | Tan | Asin | Atan | Sinh | Tanh | Asinh | Atanh => {
            x.magnitude().within(1, power_of_two(LINEAR_BELOW)).select(x, call(function, x))
        }
        // These are flat at zero or undefined there, and never tiny.
        Cos | Cosh | Acos | Acosh => call(function, x),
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
    // A subnormal's power of a subnormal rounds to 1. Its exponent is made exactly 0, since a device's
    // `exp2` of a tiny negative number may be an ulp short.
    let product = mul(nudged(y), scaled(Log2, method, x.magnitude(), y));
    let formula = scaled(Exp2, method, (x.is_subnormal() & y.is_subnormal()).select(0, product), y);
    let tiny = native.magnitude().lt(power_of_two(DECAY_FLOOR)) & !x.is_zero();
    // OpenCL defines powers of negative numbers. The native one knows their sign, or is a NaN.
    ((x.is_subnormal() & !native.is_nan()) | tiny).select(formula | native.sign_bit(), native)
}

/// `atan2(y, x)` depends only on the ratio, and is the ratio where that is small and `x` positive.
fn angle<'g>(method: Method, y: Bits<'g>, x: Bits<'g>) -> Bits<'g> {
    /// Operands that are both below this are scaled up, so far that even 2^-149 no longer is.
    const BOTH_SMALL: u32 = power_of_two(-60);
    const BINADES: u32 = 90;
    /// Below this, `atan` rounds to its operand.
    const LINEAR: u32 = power_of_two(-20);
    let binades = y.magnitude().max(x.magnitude()).lt(BOTH_SMALL).then(BINADES);
    let scaled = [y, x].map(|side| nudged(exact(Operation::Ldexp, method, [side, binades, side])));
    let ratio = exact(Operation::Div, method, [y, x, x]);
    (ratio.magnitude().lt(LINEAR) & !x.is_negative())
        .select(ratio, Value::word(Op::Function(Atan2), scaled))
}

/// The native quotient where Vulkan bounds it and nothing is subnormal, and otherwise the exact one.
pub(super) fn quotient<'g>(method: Method, a: Bits<'g>, b: Bits<'g>) -> Bits<'g> {
    let (a, b) = (flushed(method, a), flushed(method, b));
    let native = Value::word(Op::FDiv, [a, b]);
    let bounded = !a.is_subnormal() & b.magnitude().within(MIN_NORMAL, power_of_two(126));
    // An estimate in the lowest normal binade may stand for a subnormal quotient.
    (bounded & native.field().gt(1)).select(native, exact(Operation::Div, method, [a, b, b]))
}
