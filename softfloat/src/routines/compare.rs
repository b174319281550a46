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
        let unordered = a.magnitude().max(b.magnitude()).is_nan();
        let (a, b) = (value_key(a), value_key(b));
        Self {
            less: a.lt_signed(b) & !unordered,
            equal: a.eq(b) & !unordered,
            greater: b.lt_signed(a) & !unordered,
            unordered,
        }
    }
}

/// Sign and magnitude turned into two's complement, which orders as the numbers do and has one zero.
#[inline(always)]
fn value_key<M: Machine>(a: Word<M>) -> Word<M> {
    a.magnitude().negate_if(a.is_negative())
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
    let invalid =
        if signaling { comparison.unordered } else { a.is_signaling() | b.is_signaling() };
    Outcome::raising(comparison, invalid, Flags::INVALID)
}

/// 1 for a positive number, -1 for a negative one, and +0 for either zero or a NaN.
#[inline(always)]
pub fn sign<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    let [a] = cx.read([a]);
    let unit = a.is_nan().select(0, Word(value_key(a).0.signum()));
    Outcome::raising(unit.sign_bit() | ((unit & 1) * ONE), a.is_signaling(), Flags::INVALID)
}

/// `a` held to [+0, 1]. A NaN gives +0.
#[inline(always)]
pub fn saturate<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    let [a] = cx.read([a]);
    // As unsigned words, NaNs and all that has a sign bit lie above infinity.
    Outcome::raising(a.gt(INFINITY).select(0, a.min(ONE)), a.is_signaling(), Flags::INVALID)
}
