//! Each function's special operands, as IEEE 754 and C have them, and its operands for the formula.
//!
//! These are every machine's full runs, and a shader's quick ones. Each is compiled once for a format.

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

#[inline(always)]
pub(super) fn abs<M: Machine, F: Binary<M>>(a: F) -> F {
    F::new(a.magnitude())
}

/// The ends of a function's domain, as keys of the total order.
#[inline(always)]
pub(super) fn domain_keys<G: Unary, M: Machine, F: Binary<M>>() -> [Word<M>; 2] {
    [G::DOMAIN.start(), G::DOMAIN.end()].map(|&end| in_format::<M, F>(end).total_order_key())
}

/// Whether a function's domain starts below -0.
#[inline(always)]
pub(super) fn may_be_negative<G: Unary>() -> bool {
    G::DOMAIN.start().to_bits() > format::SIGN
}

/// The sign that a function's symmetry gives its value at `a`.
#[inline(always)]
fn sign_by_symmetry<G: Unary, M: Machine, F: Binary<M>>(a: F) -> Word<M> {
    if G::SYMMETRY == Symmetry::Odd { a.sign_bit() } else { 0.into() }
}

/// What a function's formula is asked for an operand in its domain.
#[inline(always)]
pub(super) fn unary_problem<G: Unary, M: Machine, F: Binary<M>>(
    a: F,
    is_normal: bool,
) -> Problem<M> {
    let x = Number::of(a, is_normal);
    let x = if G::SYMMETRY == Symmetry::None && may_be_negative::<G>() { x } else { x.abs() };
    let (exponent, scale) = match G::NEAR_ZERO {
        NearZero::Ordinary => (x.exponent, 0.into()),
        NearZero::Flat(least) => (x.exponent.max_signed(least), 0.into()),
        NearZero::Linear(least) => {
            (x.exponent.max_signed(least), (x.exponent - least).min_signed(0))
        }
    };
    Problem { operands: [Number { exponent, ..x }; 2], sign: sign_by_symmetry::<G, M, F>(a), scale }
}

#[inline(never)]
pub(super) fn unary<G: Unary, M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M> {
    let ([a], [start, end]) = (cx.read([a]), domain_keys::<G, M, F>());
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
            let value = in_format::<M, F>(value).bits() ^ sign_by_symmetry::<G, M, F>(a);
            special = special.or(here, Outcome::raising(value, pole.into(), Flags::DIVIDE_BY_ZERO));
        }
    }
    unary_problem::<G, M, F>(a, false).solve::<G, F, 1>(cx, [a], special)
}

#[inline(never)]
pub(super) fn powf<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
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
    Problem::of_two(Number::of(a, false).abs(), y, sign).solve::<Pow, F, 2>(cx, [a, b], special)
}

#[inline(never)]
pub(super) fn atan2<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    let [a, b] = cx.read([a, b]);
    let on_axis = a.is_zero() | (a.is_finite() & b.is_infinite());
    let special = Special { nan: a.is_nan() | b.is_nan(), ..Special::none() }
        .or(on_axis & !b.is_negative(), Outcome::exact(a.sign_bit()));
    // At the origin the angle is that of a point on the x axis.
    let (y, x) = (Number::of_any(a).abs(), Number::of_any(b));
    let x = Number { exponent: a.is_zero().select(0, x.exponent), ..x };
    Problem::of_two(y, x, a.sign_bit()).solve::<Atan2, F, 2>(cx, [a, b], special)
}

/// The greater magnitude, and the lesser.
#[inline(always)]
pub(super) fn sides<M: Machine, F: Binary<M>>(a: F, b: F) -> [F; 2] {
    [a.magnitude().max(b.magnitude()), a.magnitude().min(b.magnitude())].map(F::new)
}

/// What the formula of `hypot` is asked. If the triangle `is_flat`, its short side is zero.
#[inline(always)]
pub(super) fn triangle<M: Machine>(
    long: Number<M>,
    short: Number<M>,
    is_flat: Cond<M>,
) -> Problem<M> {
    /// A side that is more binades shorter than this lengthens the result by far less than a last
    /// place. It is raised to here, where that can still be seen.
    const SHORTEST: u32 = 16;
    let exponent =
        is_flat.select(short.exponent, short.exponent.max_signed(long.exponent - SHORTEST));
    Problem::of_two(long, Number { exponent, ..short }, 0)
}

#[inline(never)]
pub(super) fn hypot<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    let [a, b] = cx.read([a, b]);
    let [long, short] = sides(a, b);
    // An infinity wins over a quiet NaN.
    let infinite = a.is_infinite() | b.is_infinite();
    let nan = (long.is_nan() & !infinite) | signals(cx.env.arch, a) | signals(cx.env.arch, b);
    let special = Special { nan, ..Special::none() }
        .or(infinite | long.is_zero(), Outcome::exact(infinite.then(F::INFINITY)));
    triangle(Number::of(long, false), Number::of_any(short), short.is_zero()).solve::<Hypot, F, 2>(
        cx,
        [a, b],
        special,
    )
}
