//! The fast paths of the correctly rounded functions, on a device with a fused multiply-add.
//!
//! softfloat's formula for a function runs on pairs of floats. Its value is rounded twice, with its
//! error bound added and taken away. If both give the same float, so does the true value.
//!
//! Each path tests its own operands, so it is right whatever the device does with subnormals. It
//! holds for the special operands that shaders often have: zeros, and results that underflow to zero.

#[rustfmt::skip]
#[allow(clippy::approx_constant)]
mod coefficients;
mod kernels;
mod pair;
#[cfg(test)]
mod tests;

use std::ops::Range;

use subnormal::format::{INFINITY, MIN_NORMAL, ONE, power_of_two};
use subnormal::routines::elementary::formulas::{self, Formula, NearZero, Symmetry, Unary};

use self::kernels::ROUNDER;
use self::pair::{Floats, Sum};
use super::native::{add, compare, fma, neg, sub};
use crate::graph::{Bits, Truth};
use crate::{Elementary, Relation};

/// A function's value before rounding.
struct Estimate<'g> {
    value: Floats<'g>,
    /// A bound on its relative error, as a float.
    error: Bits<'g>,
    /// The sign bit, if it is to be negated.
    sign: Bits<'g>,
    /// Whether the operands are ones for which the error is that small.
    in_domain: Truth<'g>,
    /// Where the result is known without it, and what that is.
    known: Option<(Truth<'g>, Bits<'g>)>,
}

/// A binary32 function to nearest, and the condition under which that is right.
pub(super) fn native<'g>(
    function: Elementary,
    flush: bool,
    operands: [Bits<'g>; 2],
) -> (Bits<'g>, Truth<'g>) {
    let Estimate { value, error, sign, in_domain, known } = estimate(function, flush, operands);
    let Floats { sum: Sum { head, tail }, pending, power } = value;
    let [up, down] =
        [error, neg(error)].map(|error| add(head, fma(head, error, tail.unwrap_or(0.into()))));
    let (mut result, mut holds) =
        (up + pending.unwrap_or(0.into()), compare(Relation::EQUAL, up, down));
    if let Some(rounded) = power {
        // The factor of 2^n is from 0.7 to 1.5. Half the least subnormal is 2^-150.
        let vanishes = compare(Relation::LESS, rounded, ROUNDER - if flush { 126 } else { 150 });
        holds = vanishes | (holds & rounded.within(ROUNDER - 125, ROUNDER + 128));
        result = vanishes.select(0, result);
    }
    let (is_known, known) = known.unwrap_or((false.into(), result));
    (is_known.select(known, result ^ sign), is_known | (holds & in_domain))
}

/// The error bounds are about twice the most that has been seen, and a sweep of every operand
/// confirms them. Most domains end where a tail would flush or a square overflow.
fn estimate<'g>(function: Elementary, flush: bool, [x, y]: [Bits<'g>; 2]) -> Estimate<'g> {
    use formulas::*;
    let below = |exponent| x.magnitude().lt(power_of_two(exponent));
    let (positive, unit) = (x.within(MIN_NORMAL, INFINITY), x.magnitude().lt(ONE + 1));
    let (unary, in_domain, error_log2): (fn(_, _) -> _, _, _) = match function {
        Elementary::Pow => return power(x, y),
        Elementary::Atan2 => return angle(x, y),
        Elementary::Hypot => return hypotenuse(x, y),
        // The power of two decides these three.
        Elementary::Exp => (unary::<Exp>, true.into(), -35),
        Elementary::Exp2 => (unary::<Exp2>, true.into(), -35),
        Elementary::Exp10 => (unary::<Exp10>, true.into(), -35),
        Elementary::Expm1 => (unary::<ExpM1>, below(6), -33),
        Elementary::Log => (unary::<Ln>, positive, -35),
        Elementary::Log2 => (unary::<Log2>, positive, -35),
        Elementary::Log10 => (unary::<Log10>, positive, -35),
        Elementary::Log1p => (unary::<Ln1p>, below(0) | x.lt(power_of_two(100)), -35),
        Elementary::Sin => (unary::<Sin>, below(18), -35),
        Elementary::Cos => (unary::<Cos>, below(18), -35),
        Elementary::Tan => (unary::<Tan>, below(18), -35),
        Elementary::Asin => (unary::<Asin>, unit, -36),
        Elementary::Acos => (unary::<Acos>, unit, -36),
        Elementary::Atan => (unary::<Atan>, below(100), -36),
        Elementary::Sinh => (unary::<Sinh>, below(6), -33),
        Elementary::Cosh => (unary::<Cosh>, below(6), -35),
        Elementary::Tanh => (unary::<Tanh>, !x.is_nan(), -33),
        Elementary::Asinh => (unary::<Asinh>, below(60), -35),
        Elementary::Acosh => (unary::<Acosh>, x.within(ONE, power_of_two(60)), -35),
        Elementary::Atanh => (unary::<Atanh>, below(0), -35),
        Elementary::InverseSqrt => (unary::<Rsqrt>, positive, -39),
        Elementary::Cbrt => (unary::<Cbrt>, x.is_normal(), -35),
    };
    let (value, sign, known) = unary(x, flush);
    Estimate { value, error: power_of_two(error_log2).into(), sign, in_domain, known }
}

/// A function's value, its sign, and its result for tiny operands.
fn unary<G: Unary>(
    x: Bits<'_>,
    flush: bool,
) -> (Floats<'_>, Bits<'_>, Option<(Truth<'_>, Bits<'_>)>) {
    let operand = if G::SYMMETRY == Symmetry::None { x } else { x.magnitude() };
    let sign = if G::SYMMETRY == Symmetry::Odd { x.sign_bit() } else { 0.into() };
    let known = match G::NEAR_ZERO {
        // Three binades above the least that needs no help, the operand is still the nearest float.
        NearZero::Linear(least) => {
            Some((x.magnitude().lt(power_of_two(least + 3)), if flush { x.flushed() } else { x }))
        }
        NearZero::Flat(_) | NearZero::Ordinary => None,
    };
    (value::<G>(operand, operand), sign, known)
}

fn value<'g, G: Formula>(x: Bits<'g>, y: Bits<'g>) -> Floats<'g> {
    G::value::<Floats>(Sum::exact(x).into(), Sum::exact(y).into())
}

/// `x^y`. The logarithm's relative error becomes an absolute one in the power of two, so it counts
/// for more as that grows.
fn power<'g>(x: Bits<'g>, y: Bits<'g>) -> Estimate<'g> {
    let value = value::<formulas::Pow>(x.magnitude(), y);
    let n = sub(value.power.unwrap_or(ROUNDER.into()), ROUNDER);
    let error = fma(n.magnitude(), power_of_two(-39), power_of_two(-35));

    // A negative base needs an integer exponent, whose last bit says whether the sign stays.
    let (rounded, is_short) = (add(y, ROUNDER), y.magnitude().lt(power_of_two(22)));
    let is_integer = sub(rounded, ROUNDER).eq(y);
    let sign = is_integer.then((rounded << 31) & x);
    let in_domain = x.is_normal() & (!x.is_negative() | (is_short & is_integer));
    let vanishes = x.is_zero() & y.within(MIN_NORMAL, power_of_two(22));
    Estimate { value, error, sign, in_domain, known: Some((vanishes, sign)) }
}

/// The exponents between which the sides of a triangle may lie.
const SIDES: Range<u32> = power_of_two(-40)..power_of_two(40);

fn angle<'g>(y: Bits<'g>, x: Bits<'g>) -> Estimate<'g> {
    let (near, far) = (x.magnitude().min(y.magnitude()), x.magnitude().max(y.magnitude()));
    let in_domain = far.within(SIDES.start, SIDES.end) & !near.within(1, SIDES.start);
    let value = value::<formulas::Atan2>(y.magnitude(), x);
    Estimate { value, error: power_of_two(-36).into(), sign: y.sign_bit(), in_domain, known: None }
}

fn hypotenuse<'g>(x: Bits<'g>, y: Bits<'g>) -> Estimate<'g> {
    let in_domain = x.magnitude().max(y.magnitude()).within(SIDES.start, SIDES.end);
    let value = value::<formulas::Hypot>(x, y);
    Estimate { value, error: power_of_two(-39).into(), sign: 0.into(), in_domain, known: None }
}
