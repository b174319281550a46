//! Each function's special operands, as IEEE 754 and C have them, and its operands for the formula.

use super::formulas::{Atan2, Hypot, NearZero, Pow, Symmetry, Unary};
use super::significand::WORD_BITS;
use super::solve::{Number, Problem, Special, solve};
use crate::Flags;
use crate::format::{self, Binary};
use crate::machine::{Cond, Machine, Word};
use crate::routines::nan::signals;
use crate::routines::{Context, Outcome};

/// A zero, a one or an infinity, in the format.
#[inline(always)]
fn in_format<M: Machine, F: Binary<M>>(value: f32) -> F {
    let (sign, magnitude) = (value.to_bits() & format::SIGN, value.to_bits() & format::MAGNITUDE);
    let magnitude = match magnitude {
        0 => 0,
        format::ONE => F::ONE,
        _ => F::INFINITY,
    };
    F::new(Word::from(u64::from(sign) | magnitude))
}

/// Whether `a` is a zero, an infinity, a NaN or of magnitude 1, as every special operand is.
#[inline(always)]
fn is_landmark<M: Machine, F: Binary<M>>(a: F) -> Cond<M> {
    !a.magnitude().within(1, F::INFINITY) | a.magnitude().eq(F::ONE)
}

/// A function of one operand.
#[inline(always)]
pub(super) fn unary<G: Unary, M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M> {
    let [a] = cx.read([a]);
    let x = if G::SYMMETRY == Symmetry::None { a } else { F::new(a.magnitude()) };
    let sign = if G::SYMMETRY == Symmetry::Odd { a.sign_bit() } else { 0.into() };

    // NaNs are ordered beyond the infinities, so they are outside every domain.
    let [start, end] =
        [G::DOMAIN.start(), G::DOMAIN.end()].map(|&end| in_format::<M, F>(end).total_order_key());
    let mut special =
        Special { nan: !x.total_order_key().within(start, end + 1), ..Special::none() };
    if is_landmark(a).may_hold() {
        for &(operand, value) in G::EXACT {
            let here = x.bits().eq(in_format::<M, F>(operand).bits());
            let [operand, value_class] =
                [operand, value].map(|number| number.to_bits() & format::MAGNITUDE);
            if value_class > format::INFINITY {
                special.nan = special.nan | here;
            } else {
                let pole = value_class == format::INFINITY && operand != format::INFINITY;
                let value = in_format::<M, F>(value).bits() ^ sign;
                special =
                    special.or(here, Outcome::raising(value, pole.into(), Flags::DIVIDE_BY_ZERO));
            }
        }
    }

    let x = Number::of(x);
    let exponent = match G::NEAR_ZERO {
        NearZero::Ordinary => x.exponent,
        NearZero::Flat(least) | NearZero::Linear(least) => x.exponent.max_signed(least),
    };
    let scale =
        if matches!(G::NEAR_ZERO, NearZero::Linear(_)) { x.exponent - exponent } else { 0.into() };
    solve::<G, M, F, 1>(
        cx,
        [a],
        Problem { special, operands: [Number { exponent, ..x }; 2], sign, scale },
    )
}

/// `a` to the power `b`.
#[inline(always)]
pub fn powf<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    let [a, b] = cx.read([a, b]);
    let (y, mut special, mut sign) = (Number::of(b), Special::none(), Word::from(0));
    if (a.is_negative() | is_landmark(a) | is_landmark(b)).may_hold() {
        // With the units of `b` in the top bit, the rest of the word is its fraction.
        let units = y.significand << (y.exponent - 1).min(WORD_BITS - 1);
        let is_large = !y.exponent.lt_signed(1);
        let is_integer = is_large & (units << 1).eq(0);
        sign = is_integer.then(units & a.sign_bit());

        // A zero or an infinity in either operand gives one as the result.
        let grows = (a.magnitude().gt(F::ONE).then(F::SIGN) ^ b.bits()).is_negative();
        let pole = a.is_zero() & grows & b.is_finite();
        let extreme = Outcome::raising(sign | grows.then(F::INFINITY), pole, Flags::DIVIDE_BY_ZERO);
        // These give 1 even with a quiet NaN.
        let is_one =
            a.bits().eq(F::ONE) | b.is_zero() | (a.magnitude().eq(F::ONE) & b.is_infinite());
        let no_root = a.bits().within(F::SIGN + 1, F::SIGN | F::INFINITY) & !is_integer;
        special = special.or(a.is_zero() | !a.is_finite() | !b.is_finite(), extreme);
        special = special.or(is_one, Outcome::exact(F::ONE.into()));
        special.nan = (!is_one & (a.is_nan() | b.is_nan() | no_root))
            | signals(cx.env.arch, a)
            | signals(cx.env.arch, b);
    }
    let problem = Problem { special, operands: [Number::of(a).abs(), y], sign, scale: 0.into() };
    solve::<Pow, M, F, 2>(cx, [a, b], problem)
}

/// The angle of the point `(b, a)`: the arctangent of `a / b`, in the quadrant that their signs give.
#[inline(always)]
pub fn atan2<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    let [a, b] = cx.read([a, b]);
    let on_axis = a.is_zero() | (a.is_finite() & b.is_infinite());
    let special = Special { nan: a.is_nan() | b.is_nan(), ..Special::none() }
        .or(on_axis & !b.is_negative(), Outcome::exact(a.sign_bit()));
    // At the origin the angle is that of a point on the x axis.
    let (y, x) = (Number::of_any(a).abs(), Number::of_any(b));
    let x = Number { exponent: a.is_zero().select(0, x.exponent), ..x };
    solve::<Atan2, M, F, 2>(
        cx,
        [a, b],
        Problem { special, operands: [y, x], sign: a.sign_bit(), scale: 0.into() },
    )
}

/// `sqrt(a^2 + b^2)`, with no overflow or underflow on the way.
#[inline(always)]
pub fn hypot<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    /// A side that is more binades shorter than this lengthens the result by far less than a last
    /// place. It is raised to here, where that can still be seen.
    const SHORTEST: u32 = 16;
    let [a, b] = cx.read([a, b]);
    let (long, short) =
        (F::new(a.magnitude().max(b.magnitude())), F::new(a.magnitude().min(b.magnitude())));
    // An infinity wins over a quiet NaN.
    let infinite = a.is_infinite() | b.is_infinite();
    let nan = (long.is_nan() & !infinite) | signals(cx.env.arch, a) | signals(cx.env.arch, b);
    let special = Special { nan, ..Special::none() }
        .or(infinite | long.is_zero(), Outcome::exact(infinite.then(F::INFINITY)));

    let (x, y) = (Number::of(long), Number::of_any(short));
    let exponent = short.is_zero().select(y.exponent, y.exponent.max_signed(x.exponent - SHORTEST));
    let operands = [x, Number { exponent, ..y }];
    solve::<Hypot, M, F, 2>(
        cx,
        [a, b],
        Problem { special, operands, sign: 0.into(), scale: 0.into() },
    )
}
