//! Comparisons, and the functions that amount to a few.

use super::nan::signals;
use super::{Context, Outcome};
use crate::format::Binary;
use crate::machine::{Cond, Machine, Word};
use crate::{Class, Flags};

/// The relation between two numbers. Exactly one field holds.
#[derive(Clone, Copy)]
pub struct Comparison<M: Machine> {
    /// The first is less than the second.
    pub less: Cond<M>,
    /// They are equal, as -0 and +0 are.
    pub equal: Cond<M>,
    /// The first is greater than the second.
    pub greater: Cond<M>,
    /// At least one is a NaN.
    pub unordered: Cond<M>,
}

impl<M: Machine> Comparison<M> {
    /// Compares operands that have been read already.
    #[inline(always)]
    pub(super) fn of<F: Binary<M>>(a: F, b: F) -> Self {
        let either = a.bits() | b.bits();
        let (unordered, zeros) = (a.is_nan() | b.is_nan(), F::new(either).is_zero());
        let distinct = !(unordered | zeros);
        // Bit patterns order as positive numbers do, and the other way round if a sign bit is set.
        let reverse = either.sign_mask();
        let (x, y) = (a.bits() ^ reverse, b.bits() ^ reverse);
        Self {
            less: x.lt(y) & distinct,
            equal: (a.bits().eq(b.bits()) & !a.is_nan()) | zeros,
            greater: y.lt(x) & distinct,
            unordered,
        }
    }
}

/// Compares `a` with `b`. Any NaN is invalid if `signaling`, and otherwise only a signalling one.
#[inline(always)]
pub fn compare<M: Machine, F: Binary<M>>(
    cx: &mut Context<M>,
    a: F,
    b: F,
    signaling: bool,
) -> Outcome<M, Comparison<M>> {
    let [a, b] = cx.read([a, b]);
    let comparison = Comparison::of(a, b);
    if cx.wants_flags() && cx.rules_out(comparison.unordered) {
        return Outcome::exact(comparison);
    }
    let arch = cx.env.arch;
    let invalid =
        if signaling { comparison.unordered } else { signals(arch, a) | signals(arch, b) };
    Outcome::raising(comparison, invalid, Flags::INVALID)
}

/// 1 for a positive number, -1 for a negative one, and +0 for either zero or a NaN.
#[inline(always)]
pub fn sign<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M> {
    let [a] = cx.read([a]);
    let unit = a.is_nan().select(0, Word(a.magnitude().negate_if(a.is_negative()).0.signum()));
    Outcome::raising(
        (unit & F::SIGN) | ((unit & 1) * F::ONE),
        signals(cx.env.arch, a),
        Flags::INVALID,
    )
}

/// `a` held to [+0, 1]. A NaN gives +0.
#[inline(always)]
pub fn saturate<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M> {
    let [a] = cx.read([a]);
    // As unsigned words, NaNs and all that has a sign bit lie above infinity.
    let held = a.bits().gt(F::INFINITY).select(0, a.bits().min(F::ONE));
    Outcome::raising(held, signals(cx.env.arch, a), Flags::INVALID)
}

/// One bit for the class of `a`, in the order of [`Class`](crate::Class). Nothing is flushed.
#[inline(always)]
pub fn class_mask<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M> {
    let mut mask = a.is_negative().select(Class::NegativeZero.word(), Class::PositiveZero.word());
    for (least, negative, positive) in [
        (1, Class::NegativeSubnormal, Class::PositiveSubnormal),
        (F::MIN_NORMAL, Class::NegativeNormal, Class::PositiveNormal),
        (F::INFINITY, Class::NegativeInfinity, Class::PositiveInfinity),
    ] {
        let class = a.is_negative().select(negative.word(), positive.word());
        mask = a.magnitude().lt(least).select(mask, class);
    }
    let nan = signals(cx.env.arch, a).select(Class::SignalingNan.word(), Class::QuietNan.word());
    Outcome::exact(a.is_nan().select(nan, mask))
}
