//! Comparisons, and the shader functions that amount to one.

use super::{Context, Outcome};
use crate::Flags;
use crate::format::{INFINITY, ONE};
use crate::machine::{Cond, Machine, Word};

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
    pub(super) fn of(a: Word<M>, b: Word<M>) -> Self {
        let (unordered, zeros) = (a.is_nan() | b.is_nan(), (a | b).is_zero());
        let distinct = !(unordered | zeros);
        // Bit patterns order as positive numbers do, and the other way round if a sign bit is set.
        let reverse = (a | b).shr_signed(31);
        let (x, y) = (a ^ reverse, b ^ reverse);
        Self {
            less: x.lt(y) & distinct,
            equal: (a.eq(b) & !a.is_nan()) | zeros,
            greater: y.lt(x) & distinct,
            unordered,
        }
    }
}

/// Compares `a` with `b`. Any NaN is invalid if `signaling`, and otherwise only a signalling one.
#[inline(always)]
pub fn compare<M: Machine>(
    cx: &mut Context<M>,
    a: Word<M>,
    b: Word<M>,
    signaling: bool,
) -> Outcome<M, Comparison<M>> {
    let [a, b] = cx.read([a, b]);
    let comparison = Comparison::of(a, b);
    if cx.wants_flags() && cx.rules_out(comparison.unordered) {
        return Outcome::exact(comparison);
    }
    let invalid =
        if signaling { comparison.unordered } else { a.is_signaling() | b.is_signaling() };
    Outcome::raising(comparison, invalid, Flags::INVALID)
}

/// 1 for a positive number, -1 for a negative one, and +0 for either zero or a NaN.
#[inline(always)]
pub fn sign<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    let [a] = cx.read([a]);
    let unit = a.is_nan().select(0, Word(a.magnitude().negate_if(a.is_negative()).0.signum()));
    Outcome::raising(unit.sign_bit() | ((unit & 1) * ONE), a.is_signaling(), Flags::INVALID)
}

/// `a` held to [+0, 1]. A NaN gives +0.
#[inline(always)]
pub fn saturate<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    let [a] = cx.read([a]);
    // As unsigned words, NaNs and all that has a sign bit lie above infinity.
    Outcome::raising(a.gt(INFINITY).select(0, a.min(ONE)), a.is_signaling(), Flags::INVALID)
}
