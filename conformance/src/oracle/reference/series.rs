//! The elementary functions by their textbook series, in fixed point with 640 bits after the point.
//!
//! Operands are multiples of 2^-149 below 2^128, and results lie between 2^-200 and 2^200. So even the
//! plainest formula, with all its cancellation, leaves over 300 good bits. The results asked for here
//! are never exact, and none is that close to a number at which rounding changes.

use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::LazyLock;

use num_bigint::{BigInt, Sign};

use super::exact::Exact;
use crate::oracle::operation::Kind::{self, *};

const POINT: i32 = 640;

static ONE: LazyLock<Fixed> = LazyLock::new(|| Fixed::from(1));
static PI: LazyLock<Fixed> = LazyLock::new(|| atan(ONE.clone()).scale(2));
static LN_2: LazyLock<Fixed> = LazyLock::new(|| odd_series(&*ONE / &Fixed::from(3), 1).scale(1));
static LN_10: LazyLock<Fixed> = LazyLock::new(|| ln(Fixed::from(10)));

/// The function's value at ordinary operands, rounded to odd.
pub(super) fn value(kind: Kind, x: Exact, y: Exact) -> Exact {
    let (is_odd_integer, x_is_negative) = (y.exponent == 0, x.negative);
    let (x, y, one) = (&Fixed::from(x), &Fixed::from(y), &*ONE);
    let exponentials = || [exp(x.clone()), exp(-x)];
    let cosine = || sin(x + &PI.scale(-1));
    let other_side = || (one - &(x * x)).sqrt();
    let value = match kind {
        Exp => exp(x.clone()),
        Exp2 => exp(x * &LN_2),
        Exp10 => exp(x * &LN_10),
        ExpM1 => &exp(x.clone()) - one,
        Ln => ln(x.clone()),
        Log2 => &ln(x.clone()) / &LN_2,
        Log10 => &ln(x.clone()) / &LN_10,
        Ln1p => ln(one + x),
        Sin => sin(x.clone()),
        Cos => cosine(),
        Tan => &sin(x.clone()) / &cosine(),
        Asin => atan2(x, &other_side()),
        Acos => atan2(&other_side(), x),
        Atan => atan(x.clone()),
        Atan2 => atan2(x, y),
        Sinh | Cosh | Tanh => {
            let [up, down] = exponentials();
            match kind {
                Sinh => (&up - &down).scale(-1),
                Cosh => (&up + &down).scale(-1),
                _ => &(&up - &down) / &(&up + &down),
            }
        }
        Asinh => ln(&x.abs() + &(&(x * x) + one).sqrt()).negate_if(x_is_negative),
        Acosh => ln(x + &(&(x * x) - one).sqrt()),
        Atanh => ln(&(one + x) / &(one - x)).scale(-1),
        Powf => exp(y * &ln(x.abs())).negate_if(x_is_negative && is_odd_integer),
        Cbrt => Fixed((&x.0 << (2 * POINT)).cbrt()),
        _ => unreachable!("{kind:?} needs no series"),
    };
    value.rounded_to_odd()
}

fn exp(x: Fixed) -> Fixed {
    let doublings = &x.0 / &LN_2.0;
    let rest = Fixed(&x.0 - &doublings * &LN_2.0);
    let total = sum(ONE.clone(), |term, n| Fixed((term * &rest).0 / n), |_| 1);
    total.scale(doublings.try_into().expect("the result is in range"))
}

/// The logarithm of `m * 2^e` is `2 atanh((m - 1) / (m + 1)) + e ln 2`.
fn ln(x: Fixed) -> Fixed {
    // That leaves `m` between 3/4 and 3/2.
    let e = (&x.0 * 4_u32 / 3_u32).bits() as i32 - 1 - POINT;
    let m = x.scale(-e);
    &odd_series(&(&m - &ONE) / &(&m + &ONE), 1).scale(1) + &Fixed(&LN_2.0 * e)
}

fn sin(x: Fixed) -> Fixed {
    let x = Fixed(x.0 % &PI.scale(1).0);
    let step = -&(&x * &x);
    sum(x, |term, n| Fixed((term * &step).0 / (2 * n * (2 * n + 1))), |_| 1)
}

/// The angle is halved until its tangent is small.
fn atan(mut x: Fixed) -> Fixed {
    const HALVINGS: i32 = 5;
    for _ in 0..HALVINGS {
        x = &x / &(&*ONE + &(&*ONE + &(&x * &x)).sqrt());
    }
    odd_series(x, -1).scale(HALVINGS)
}

/// The angle of the point `(x, y)`, which is not the origin.
fn atan2(y: &Fixed, x: &Fixed) -> Fixed {
    let upper = match x.0.sign() {
        Sign::Plus => atan(&y.abs() / x),
        Sign::NoSign => PI.scale(-1),
        Sign::Minus => &*PI + &atan(&y.abs() / x),
    };
    upper.negate_if(y.0.sign() == Sign::Minus)
}

/// `x + sign x^3 / 3 + x^5 / 5 + ...`, which is `atanh x` if `sign` is 1, and `atan x` if it is -1.
fn odd_series(x: Fixed, sign: i32) -> Fixed {
    let step = Fixed((&x * &x).0 * sign);
    sum(x, |power, _| power * &step, |n| 2 * n + 1)
}

/// The sum of `term(n) / divisor(n)` from `n = 0`, where `next` makes each term from the one before.
fn sum(first: Fixed, next: impl Fn(&Fixed, u32) -> Fixed, divisor: impl Fn(u32) -> u32) -> Fixed {
    let (mut total, mut term, mut n) = (BigInt::ZERO, first, 0);
    // Rounding down can hold a negative term at -1 for ever.
    while term.0.bits() > 1 {
        total += &term.0 / divisor(n);
        n += 1;
        term = next(&term, n);
    }
    Fixed(total)
}

/// A multiple of `2^-POINT`.
#[derive(Clone)]
struct Fixed(BigInt);

impl Fixed {
    fn scale(&self, power: i32) -> Self {
        Self(if power < 0 { &self.0 >> -power } else { &self.0 << power })
    }

    fn negate_if(self, condition: bool) -> Self {
        if condition { -&self } else { self }
    }

    fn abs(&self) -> Self {
        Self(self.0.magnitude().clone().into())
    }

    fn sqrt(&self) -> Self {
        Self((&self.0 << POINT).sqrt())
    }

    /// Its first 100 bits, with the last one set.
    fn rounded_to_odd(&self) -> Exact {
        let dropped = self.0.bits() as i32 - 100;
        let kept = u128::try_from(self.0.magnitude() >> dropped).expect("it has 100 bits");
        Exact {
            negative: self.0.sign() == Sign::Minus,
            significand: kept | 1,
            exponent: dropped - POINT,
        }
    }
}

impl From<Exact> for Fixed {
    fn from(number: Exact) -> Self {
        Self(number.signed().into()).scale(number.exponent + POINT)
    }
}

impl From<i128> for Fixed {
    fn from(integer: i128) -> Self {
        Exact::integer(integer).into()
    }
}

impl Neg for &Fixed {
    type Output = Fixed;

    fn neg(self) -> Fixed {
        Fixed(-&self.0)
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident = |$a:ident, $b:ident| $result:expr;)*) => {$(
        impl $operator<&Fixed> for &Fixed {
            type Output = Fixed;

            fn $method(self, other: &Fixed) -> Fixed {
                let result = |$a: &BigInt, $b: &BigInt| $result;
                Fixed(result(&self.0, &other.0))
            }
        }
    )*};
}

operators! {
    Add::add = |a, b| a + b;
    Sub::sub = |a, b| a - b;
    Mul::mul = |a, b| (a * b) >> POINT;
    Div::div = |a, b| (a << POINT) / b;
}
