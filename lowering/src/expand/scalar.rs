//! The formulas that work on each component by itself.

use subnormal::Rounding;
use subnormal::format::{Format, SIGN};
use subnormal::formulas::fract;
use subnormal_codegen::{Operation, Relation};

use super::Real;

/// The remainder with the sign of the divisor. Vulkan allows the formula, which can be far off.
pub(super) fn modulo<'g>(x: Real<'g>, y: Real<'g>) -> Real<'g> {
    if x.is_lax() {
        x.inexact() - y * (x / y).integral(Rounding::Down)
    } else {
        x.apply(Operation::Modulo, &[y])
    }
}

/// The remainder with the sign of the dividend.
pub(super) fn remainder<'g>(x: Real<'g>, y: Real<'g>) -> Real<'g> {
    if x.is_lax() {
        x.inexact() - y * (x / y).integral(Rounding::TowardZero)
    } else {
        x.apply(Operation::Fmod, &[y])
    }
}

/// OpenCL's `fract` stays below 1 and takes infinities to zero. It gives the floor too.
pub(super) fn opencl_fract(x: Real<'_>) -> [Real<'_>; 2] {
    let below_one = fract(x).min(x.with_bits(x.format().power_of_two(0) - 1));
    let special = x.or_else(x.is_nan(), x.constant(0.0).with_sign_of(x));
    [below_one.or_else(x.is_finite() & !x.is_zero(), special), x.integral(Rounding::Down)]
}

pub(super) fn median<'g>(a: Real<'g>, b: Real<'g>, c: Real<'g>) -> Real<'g> {
    a.min(b).max(a.max(b).min(c))
}

pub(super) fn positive_difference<'g>(x: Real<'g>, y: Real<'g>) -> Real<'g> {
    x.constant(0.0).or_else(x.relates(Relation::LESS.or(Relation::EQUAL), y), x - y)
}

/// The operand of greater magnitude, or of lesser if `lesser`, and `tied` if there is neither.
pub(super) fn by_magnitude<'g>(x: Real<'g>, y: Real<'g>, lesser: bool, tied: Real<'g>) -> Real<'g> {
    let (if_x_less, if_y_less) = if lesser { (x, y) } else { (y, x) };
    if_x_less.or_else(x.abs().less(y.abs()), if_y_less.or_else(y.abs().less(x.abs()), tied))
}

/// Rounds to a binary16 value, and takes what is subnormal there to zero.
pub(super) fn quantize(x: Real<'_>) -> Real<'_> {
    let half = x.apply(Operation::Narrow(Format::HALF, Rounding::NearestEven), &[]);
    let vanishes = (half.bits() & Format::HALF.infinity()).eq(0);
    x.with(x.bits() & SIGN).or_else(vanishes, half.apply(Operation::Widen(Format::HALF), &[]))
}
