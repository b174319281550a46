//! Correctly rounded quotients and roots from a device's estimates, for a guard's fast path.
//!
//! A fused multiply-add gives an estimate's residual exactly. The residual times a slope is the
//! estimate's error, and adding that rounds right unless the true value is very near a tie. So the
//! step is taken again with a slope that is surely too steep. If even that leaves the result as it
//! is, the true error would too, and the result is right. Otherwise the guard trips: for about one
//! operand in 200,000, and for infinities, NaNs and zero divisors.

use subnormal::format::{Format, MIN_NORMAL, ONE, SIGN, power_of_two};
use subnormal::host::Floors;

use super::approximate::DIVISOR_CEILING;
use super::native::{compare, fma, mul, neg};
use crate::Function::InverseSqrt;
use crate::Relation;
use crate::graph::{Bits, Op, Truth, Value};

/// The least exponent of a dividend or radicand. From here up, its residual is never subnormal.
pub(crate) const OPERAND_FLOOR: i32 = Floors::of(Format::SINGLE).residual;

/// 1 + 2^-18. Vulkan holds the device's slopes within 2.5 ulps, which is under 2^-21.
const STEEPER: u32 = ONE + (1 << 5);

fn refine<'g>(
    estimate: Bits<'g>,
    slope: Bits<'g>,
    residual: impl Fn(Bits<'g>) -> Bits<'g>,
) -> (Bits<'g>, Truth<'g>) {
    let result = fma(residual(estimate), slope, estimate);
    let pushed = fma(residual(result), mul(slope, STEEPER), result);
    // An overflow leaves an infinite residual of the other sign, and so a NaN here.
    (result, compare(Relation::EQUAL, pushed, result))
}

pub(super) fn quotient<'g>(a: Bits<'g>, b: Bits<'g>) -> (Bits<'g>, Truth<'g>) {
    let (dividend, divisor) = (a.magnitude(), b.magnitude());
    let slope = Value::word(Op::FDiv, [ONE.into(), divisor]);
    let (magnitude, settled) =
        refine(mul(dividend, slope), slope, |q| fma(neg(q), divisor, dividend));
    (magnitude | (a ^ b).sign_bit(), settled & divisor.lt(power_of_two(DIVISOR_CEILING)))
}

/// The inverse root is taken of at least the smallest normal number. That keeps the slope finite
/// for a zero, which then goes through every step unchanged.
pub(super) fn root(x: Bits<'_>) -> (Bits<'_>, Truth<'_>) {
    let inverse = Value::word(Op::Function(InverseSqrt), [x.magnitude().max(MIN_NORMAL)]);
    let slope = mul(inverse, power_of_two(-1));
    let (root, settled) = refine(mul(x, inverse), slope, |s| fma(neg(s), s, x));
    (root, settled & !x.gt(SIGN))
}
