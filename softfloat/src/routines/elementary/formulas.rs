//! What each function is: its formula for ordinary operands, and its exact values and its domain.
//!
//! A formula is written so that nothing cancels, and serves every [`Real`].

use core::ops::RangeInclusive;

use super::coefficients::{LOG2_10, LOG2_E, LOG2_E_THIRD, LOG10_E, QUARTER_PI};
use super::real::{Constant, Real};

/// A function of one or two real numbers.
pub trait Formula {
    /// Whether its accurate path needs 128 bits, and not just 96.
    const IS_HARD: bool = false;

    /// The value for finite operands within the domain. `y` is ignored if there is only one.
    fn value<R: Real>(x: R, y: R) -> R;
}

/// How the value at `-x` follows from that at `x`. A formula with a symmetry gets only magnitudes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    /// It does not.
    None,
    /// It is the same.
    Even,
    /// It has the other sign.
    Odd,
}

/// What a function does for tiny operands, whose results may be too close to a rounding boundary
/// for any precision: `sin x` is just under `x`.
///
/// All such operands round alike. So they are raised to the binade below the given power of two,
/// where the next term of the series is still far less than a last place, but is easy to see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NearZero {
    /// They need no such help.
    Ordinary,
    /// The value is nearly 1.
    Flat(i32),
    /// The value is nearly the operand. It is scaled back down by as much as that was raised.
    Linear(i32),
}

/// A function of one operand. Its operands and values here are zeros, ones, infinities and NaN.
pub trait Unary: Formula {
    /// Its symmetry.
    const SYMMETRY: Symmetry = Symmetry::None;
    /// Its behaviour near zero.
    const NEAR_ZERO: NearZero = NearZero::Ordinary;
    /// The operands that are not invalid.
    const DOMAIN: RangeInclusive<f32> = -INFINITY..=INFINITY;
    /// The operands that the formula does not serve, with their exact values. An infinity for a
    /// finite operand is a division by zero.
    const EXACT: &[(f32, f32)];
}

const INFINITY: f32 = f32::INFINITY;

/// For a function whose series goes on with `x^2` times its first term, and one where it is `x`.
const SQUARE_IS_TINY: i32 = -15;
const OPERAND_IS_TINY: i32 = -30;

const EXPONENTIAL: &[(f32, f32)] =
    &[(-INFINITY, 0.0), (-0.0, 1.0), (0.0, 1.0), (INFINITY, INFINITY)];
const LOGARITHM: &[(f32, f32)] =
    &[(-0.0, -INFINITY), (0.0, -INFINITY), (1.0, 0.0), (INFINITY, INFINITY)];
const UNBOUNDED: &[(f32, f32)] = &[(0.0, 0.0), (INFINITY, INFINITY)];
const PERIODIC: &[(f32, f32)] = &[(0.0, 0.0), (INFINITY, f32::NAN)];

/// Declares functions. After a formula come the constants of [`Unary`], if it has one operand.
macro_rules! functions {
    ($(
        $(#[$doc:meta])*
        $name:ident($x:ident $(, $y:ident)?) $(is $property:ident)? = $formula:expr
        $(, where $($constant:ident = $setting:expr),+)?;
    )*) => {$(
        $(#[$doc])*
        pub struct $name;

        impl Formula for $name {
            $(const $property: bool = true;)?

            #[inline(always)]
            fn value<R: Real>($x: R, _second: R) -> R {
                $(let $y = _second;)?
                $formula
            }
        }

        $(impl Unary for $name { $(setting!($constant = $setting);)+ })?
    )*};
}

macro_rules! setting {
    (symmetry = $value:expr) => {
        const SYMMETRY: Symmetry = $value;
    };
    (near_zero = $value:expr) => {
        const NEAR_ZERO: NearZero = $value;
    };
    (domain = $value:expr) => {
        const DOMAIN: RangeInclusive<f32> = $value;
    };
    (exact = $value:expr) => {
        const EXACT: &[(f32, f32)] = $value;
    };
}

use NearZero::{Flat, Linear};
use Symmetry::{Even, Odd};

functions! {
    /// `e^x`.
    Exp(x) = (x * R::constant(LOG2_E)).exp2(),
        where exact = EXPONENTIAL;
    /// `2^x`.
    Exp2(x) = x.exp2(),
        where exact = EXPONENTIAL;
    /// `10^x`.
    Exp10(x) = (x * R::constant(LOG2_10)).exp2(),
        where exact = EXPONENTIAL;
    /// `e^x - 1`. From -21 down, all results are between -1 and the next rounding boundary.
    ExpM1(x) = exp_m1(R::select(x.is_negative(), at_most(x, 21), x)),
        where near_zero = Linear(OPERAND_IS_TINY),
        exact = &[(-INFINITY, -1.0), (-0.0, -0.0), (0.0, 0.0), (INFINITY, INFINITY)];

    /// The natural logarithm.
    Ln(x) = x.ln(),
        where domain = -0.0..=INFINITY, exact = LOGARITHM;
    /// The logarithm to base 2.
    Log2(x) = x.ln() * R::constant(LOG2_E),
        where domain = -0.0..=INFINITY, exact = LOGARITHM;
    /// The logarithm to base 10.
    Log10(x) = x.ln() * R::constant(LOG10_E),
        where domain = -0.0..=INFINITY, exact = LOGARITHM;
    /// `ln(1 + x)`.
    Ln1p(x) = x.ln_1p(),
        where near_zero = Linear(OPERAND_IS_TINY), domain = -1.0..=INFINITY,
        exact = &[(-1.0, -INFINITY), (-0.0, -0.0), (0.0, 0.0), (INFINITY, INFINITY)];

    /// The sine.
    Sin(x) = x.sin(),
        where symmetry = Odd, near_zero = Linear(SQUARE_IS_TINY), exact = PERIODIC;
    /// The cosine.
    Cos(x) = x.cos(),
        where symmetry = Even, near_zero = Flat(SQUARE_IS_TINY), exact = &[(0.0, 1.0), (INFINITY, f32::NAN)];
    /// The tangent.
    Tan(x) = x.sin() / x.cos(),
        where symmetry = Odd, near_zero = Linear(SQUARE_IS_TINY), exact = PERIODIC;
    /// The arcsine.
    Asin(x) = x.angle(other_side(x)),
        where symmetry = Odd, near_zero = Linear(SQUARE_IS_TINY), domain = -1.0..=1.0, exact = &[(0.0, 0.0)];
    /// The arccosine.
    Acos(x) = other_side(x).angle(x),
        where domain = -1.0..=1.0, exact = &[(1.0, 0.0)];
    /// The arctangent.
    Atan(x) = x.angle(one()),
        where symmetry = Odd, near_zero = Linear(SQUARE_IS_TINY), exact = &[(0.0, 0.0)];

    /// The hyperbolic sine. With `g = e^x - 1`, `1 - e^-x` is `g / (g + 1)`.
    Sinh(x) = { let g = exp_m1(x); (g + g / (g + one())).scaled(-1) },
        where symmetry = Odd, near_zero = Linear(SQUARE_IS_TINY), exact = UNBOUNDED;
    /// The hyperbolic cosine.
    Cosh(x) = { let power = Exp::value(x, x); (power + one::<R>() / power).scaled(-1) },
        where symmetry = Even, near_zero = Flat(SQUARE_IS_TINY), exact = &[(0.0, 1.0), (INFINITY, INFINITY)];
    /// The hyperbolic tangent. From 11 up, all results are between 1 and the next rounding boundary.
    Tanh(x) = { let g = exp_m1(at_most(x, 11).scaled(1)); g / (g + R::constant(Constant::TWO)) },
        where symmetry = Odd, near_zero = Linear(SQUARE_IS_TINY), exact = &[(0.0, 0.0), (INFINITY, 1.0)];
    /// `ln(x + sqrt(x^2 + 1))`, with `sqrt(x^2 + 1) - 1` written as a quotient.
    Asinh(x) = { let square = x * x; (x + square / ((square + one()).sqrt() + one())).ln_1p() },
        where symmetry = Odd, near_zero = Linear(SQUARE_IS_TINY), exact = UNBOUNDED;
    /// `ln(x + sqrt(x^2 - 1))`.
    Acosh(x) = { let excess = x - one(); (excess + (excess * (x + one())).sqrt()).ln_1p() },
        where domain = 1.0..=INFINITY, exact = &[(1.0, 0.0), (INFINITY, INFINITY)];
    /// `ln((1 + x) / (1 - x)) / 2`.
    Atanh(x) = (x.scaled(1) / (one::<R>() - x)).ln_1p().scaled(-1),
        where symmetry = Odd, near_zero = Linear(SQUARE_IS_TINY), domain = -1.0..=1.0,
        exact = &[(0.0, 0.0), (1.0, INFINITY)];

    /// `1 / sqrt(x)`.
    Rsqrt(x) = x.rsqrt(),
        where domain = -0.0..=INFINITY, exact = &[(-0.0, -INFINITY), (0.0, INFINITY), (INFINITY, 0.0)];
    /// The cube root.
    Cbrt(x) is IS_HARD = (x.ln() * R::constant(LOG2_E_THIRD)).exp2(),
        where symmetry = Odd, exact = UNBOUNDED;

    /// `x^y`, for a positive `x`.
    Pow(x, y) is IS_HARD = (x.fine_ln() * (y * R::constant(LOG2_E))).exp2();
    /// The angle of the point `(x, y)`, for a positive `y`.
    Atan2(y, x) is IS_HARD = y.angle(x);
    /// `sqrt(x^2 + y^2)`.
    Hypot(x, y) = (x * x + y * y).sqrt();
}

#[inline(always)]
fn one<R: Real>() -> R {
    R::constant(Constant::ONE)
}

#[inline(always)]
fn exp_m1<R: Real>(x: R) -> R {
    (x * R::constant(LOG2_E)).exp2_m1()
}

/// `x`, with its magnitude held to about `limit`.
#[inline(always)]
fn at_most<R: Real>(x: R, limit: u128) -> R {
    let limit = R::constant(Constant::integer(limit));
    R::select(x.is_smaller(limit), x, limit.negate_if(x.is_negative()))
}

/// `sqrt(1 - x^2)`: the other side of a right triangle whose hypotenuse is 1.
#[inline(always)]
fn other_side<R: Real>(x: R) -> R {
    (one::<R>() - x * x).sqrt()
}

/// Just under `tan(pi / 8)`: 53 / 128.
const SECTOR_SLOPE: Constant = Constant::integer(53).scaled(-7);

/// [`Real::angle`], from the arctangent of numbers within about `tan(pi / 8)` of zero.
///
/// The point is turned back by the nearest multiple of `pi / 4`, which leaves such a slope.
#[inline(always)]
pub fn angle_by_sectors<R: Real>(y: R, x: R, arctangent: impl Fn(R) -> R) -> R {
    let (left, x) = (x.is_negative(), x.abs());
    let steep = x.is_smaller(y);
    // Mirrored into the first octant, the point is `(far, near)`.
    let (near, far) = (R::select(steep, x, y), R::select(steep, y, x));
    let axial = near.is_smaller(far * R::constant(SECTOR_SLOPE));
    let slope = R::select(axial, near, near - far) / R::select(axial, far, near + far);
    // Each mirroring reverses the direction.
    let rest = arctangent(slope).negate_if(steep).negate_if(left);

    let eighths = |count: usize| R::constant(QUARTER_PI[count - 1]);
    let axis = R::select(steep, eighths(2), eighths(4));
    let sum = R::select(axial, axis, R::select(left, eighths(3), eighths(1))) + rest;
    R::select(axial & !steep & !left, rest, sum)
}
