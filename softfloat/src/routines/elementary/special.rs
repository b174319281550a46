//! Each function's special operands, as IEEE 754 and C have them, and its operands for the formula.

use super::formulas::{Atan2, Hypot, NearZero, Pow, Symmetry, Unary};
use super::significand::WORD_BITS;
use super::solve::{Number, Problem, Special};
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

/// Whether this is a CPU's quick run, which takes only operands that are not `unusual`.
#[inline(always)]
fn is_brief<M: Machine>(cx: &mut Context<M>, unusual: Cond<M>) -> bool {
    M::IS_SCALAR && cx.rules_out(unusual)
}

/// Whether `a` is anything but a positive normal number.
#[inline(always)]
fn is_unusual<M: Machine, F: Binary<M>>(a: F) -> Cond<M> {
    !a.bits().within(F::MIN_NORMAL, F::INFINITY)
}

#[inline(always)]
fn abs<M: Machine, F: Binary<M>>(a: F) -> F {
    F::new(a.magnitude())
}

/// A function of one operand.
#[inline(always)]
pub(super) fn unary<G: Unary, M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M> {
    let sign = if G::SYMMETRY == Symmetry::Odd { a.sign_bit() } else { 0.into() };
    let problem = |a: F, is_normal| {
        let x = Number::of(a, is_normal);
        let x = if G::SYMMETRY == Symmetry::None && G::DOMAIN.start().to_bits() > format::SIGN {
            x
        } else {
            x.abs()
        };
        let (exponent, scale) = match G::NEAR_ZERO {
            NearZero::Ordinary => (x.exponent, 0.into()),
            NearZero::Flat(least) => (x.exponent.max_signed(least), 0.into()),
            NearZero::Linear(least) => {
                (x.exponent.max_signed(least), (x.exponent - least).min_signed(0))
            }
        };
        Problem { operands: [Number { exponent, ..x }; 2], sign, scale }
    };
    let [start, end] =
        [G::DOMAIN.start(), G::DOMAIN.end()].map(|&end| in_format::<M, F>(end).total_order_key());
    // The one-sided domains start at -0 or at 1. Only ends at 1 or -1 need a test of their own.
    let [start_bits, end_bits] = [G::DOMAIN.start().to_bits(), G::DOMAIN.end().to_bits()];
    let ends_at_one = start_bits & format::MAGNITUDE == format::ONE || end_bits == format::ONE;
    let at_an_end = !a.total_order_key().within(start + 1, end) & ends_at_one.into();
    if is_brief(cx, is_unusual(if start_bits > format::SIGN { abs(a) } else { a }) | at_an_end) {
        return problem(a, true).solve_briefly::<G, F>(cx);
    }

    let [a] = cx.read([a]);
    let x = if G::SYMMETRY == Symmetry::None { a } else { abs(a) };
    // NaNs are ordered beyond the infinities, so they are outside every domain.
    let mut special =
        Special { nan: !x.total_order_key().within(start, end + 1), ..Special::none() };
    for &(operand, value) in G::EXACT {
        let here = x.bits().eq(in_format::<M, F>(operand).bits());
        let [operand_size, size] =
            [operand, value].map(|number| number.to_bits() & format::MAGNITUDE);
        if size > format::INFINITY {
            special.nan = special.nan | here;
        } else {
            let pole = size == format::INFINITY && operand_size != format::INFINITY;
            let value = in_format::<M, F>(value).bits() ^ sign;
            special = special.or(here, Outcome::raising(value, pole.into(), Flags::DIVIDE_BY_ZERO));
        }
    }
    problem(a, false).solve::<G, F, 1>(cx, [a], special)
}

/// A formula's value at two operands, with the given sign.
#[inline(always)]
fn binary<M: Machine>(operands: [Number<M>; 2], sign: impl Into<Word<M>>) -> Problem<M> {
    Problem { operands, sign: sign.into(), scale: 0.into() }
}

/// `a` to the power `b`.
#[inline(always)]
pub fn powf<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    if is_brief(cx, is_unusual(a) | is_unusual(abs(b))) {
        return binary([Number::of(a, true).abs(), Number::of(b, true)], 0)
            .solve_briefly::<Pow, F>(cx);
    }
    let [a, b] = cx.read([a, b]);
    // With the units of `b` in the top bit, the rest of the word is its fraction. An infinity reads as even.
    let y = Number::of(b, false);
    let units = y.significand << (y.exponent - 1).min(WORD_BITS - 1);
    let is_integer = !y.exponent.lt_signed(1) & (units << 1).eq(0);
    let sign = is_integer.then(units & a.sign_bit());

    // A zero or an infinity in either operand gives one as the result.
    let grows = (a.magnitude().gt(F::ONE).then(F::SIGN) ^ b.bits()).is_negative();
    let pole = a.is_zero() & grows & b.is_finite();
    let extreme = Outcome::raising(sign | grows.then(F::INFINITY), pole, Flags::DIVIDE_BY_ZERO);
    // These give 1 even with a quiet NaN.
    let is_one = a.bits().eq(F::ONE) | b.is_zero() | (a.magnitude().eq(F::ONE) & b.is_infinite());
    let no_root = a.bits().within(F::SIGN + 1, F::SIGN | F::INFINITY) & !is_integer;
    let nan = (!is_one & (a.is_nan() | b.is_nan() | no_root))
        | signals(cx.env.arch, a)
        | signals(cx.env.arch, b);
    let special = Special { nan, ..Special::none() }
        .or(a.is_zero() | !a.is_finite() | !b.is_finite(), extreme)
        .or(is_one, Outcome::exact(F::ONE.into()));
    binary([Number::of(a, false).abs(), y], sign).solve::<Pow, F, 2>(cx, [a, b], special)
}

/// The angle of the point `(b, a)`: the arctangent of `a / b`, in the quadrant that their signs give.
#[inline(always)]
pub fn atan2<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    if is_brief(cx, is_unusual(abs(a)) | is_unusual(abs(b))) {
        let operands = [Number::of(a, true).abs(), Number::of(b, true)];
        return binary(operands, a.sign_bit()).solve_briefly::<Atan2, F>(cx);
    }
    let [a, b] = cx.read([a, b]);
    let on_axis = a.is_zero() | (a.is_finite() & b.is_infinite());
    let special = Special { nan: a.is_nan() | b.is_nan(), ..Special::none() }
        .or(on_axis & !b.is_negative(), Outcome::exact(a.sign_bit()));
    // At the origin the angle is that of a point on the x axis.
    let (y, x) = (Number::of_any(a).abs(), Number::of_any(b));
    let x = Number { exponent: a.is_zero().select(0, x.exponent), ..x };
    binary([y, x], a.sign_bit()).solve::<Atan2, F, 2>(cx, [a, b], special)
}

/// `sqrt(a^2 + b^2)`, with no overflow or underflow on the way.
#[inline(always)]
pub fn hypot<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    /// A side that is more binades shorter than this lengthens the result by far less than a last
    /// place. It is raised to here, where that can still be seen.
    const SHORTEST: u32 = 16;
    let sides = |a: F, b: F| {
        [a.magnitude().max(b.magnitude()), a.magnitude().min(b.magnitude())].map(F::new)
    };
    let raised = |x: Number<M>, y: Number<M>| y.exponent.max_signed(x.exponent - SHORTEST);
    if is_brief(cx, is_unusual(abs(a)) | is_unusual(abs(b))) {
        let [x, y] = sides(a, b).map(|side| Number::of(side, true));
        return binary([x, Number { exponent: raised(x, y), ..y }], 0)
            .solve_briefly::<Hypot, F>(cx);
    }
    let [a, b] = cx.read([a, b]);
    let [long, short] = sides(a, b);
    // An infinity wins over a quiet NaN.
    let infinite = a.is_infinite() | b.is_infinite();
    let nan = (long.is_nan() & !infinite) | signals(cx.env.arch, a) | signals(cx.env.arch, b);
    let special = Special { nan, ..Special::none() }
        .or(infinite | long.is_zero(), Outcome::exact(infinite.then(F::INFINITY)));

    let (x, y) = (Number::of(long, false), Number::of_any(short));
    let exponent = short.is_zero().select(y.exponent, raised(x, y));
    binary([x, Number { exponent, ..y }], 0).solve::<Hypot, F, 2>(cx, [a, b], special)
}
