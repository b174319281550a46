//! A CPU's quick runs: normal operands inside the domain, and normal results.
//!
//! An unoptimised build compiles each once and calls it, or else it would be compiled for every mode.

use super::formulas::{Atan2, Hypot, NearZero, Pow, Unary};
use super::solve::{Number, Problem};
use super::special::{abs, domain_keys, may_be_negative, sides, triangle, unary_problem};
use crate::format::{Binary, MAGNITUDE, ONE};
use crate::machine::{Cond, Machine};
use crate::routines::{Context, Outcome};

/// Whether `a` is anything but a positive normal number.
#[inline(always)]
fn is_unusual<M: Machine, F: Binary<M>>(a: F) -> Cond<M> {
    !a.bits().within(F::MIN_NORMAL, F::INFINITY)
}

/// The result for a tiny operand, if only the nearest is wanted.
#[inline(always)]
fn nearest_of_tiny<G: Unary, M: Machine, F: Binary<M>>(
    cx: &Context<M>,
    a: F,
) -> Option<Outcome<M>> {
    let (least, nearest) = match G::NEAR_ZERO {
        NearZero::Ordinary => return None,
        NearZero::Flat(least) => (least, F::ONE.into()),
        NearZero::Linear(least) => (least, a.bits()),
    };
    let is_tiny = a.field().lt_signed(F::BIAS as i32 + least) & a.is_normal();
    (!cx.feels_sticky() && is_tiny.may_hold()).then_some(Outcome::exact(nearest))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn unary<G: Unary, M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M> {
    if let Some(nearest) = nearest_of_tiny::<G, M, F>(cx, a) {
        return nearest;
    }
    cx.rules_out(is_unusual(if may_be_negative::<G>() { abs(a) } else { a }));
    // That has seen to every end of a domain but 1 and -1.
    if G::DOMAIN.start().to_bits() & MAGNITUDE == ONE || G::DOMAIN.end().to_bits() == ONE {
        let [start, end] = domain_keys::<G, M, F>();
        cx.rules_out(!a.total_order_key().within(start + 1, end));
    }
    unary_problem::<G, M, F>(a, true).solve_briefly::<G, F>(cx)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn powf<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    cx.rules_out(is_unusual(a) | is_unusual(abs(b)));
    Problem::of_two(Number::of(a, true).abs(), Number::of(b, true), 0).solve_briefly::<Pow, F>(cx)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn atan2<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    cx.rules_out(is_unusual(abs(a)) | is_unusual(abs(b)));
    Problem::of_two(Number::of(a, true).abs(), Number::of(b, true), a.sign_bit())
        .solve_briefly::<Atan2, F>(cx)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn hypot<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    cx.rules_out(is_unusual(abs(a)) | is_unusual(abs(b)));
    let [long, short] = sides(a, b);
    triangle(Number::of(long, true), Number::of(short, true), false.into())
        .solve_briefly::<Hypot, F>(cx)
}
