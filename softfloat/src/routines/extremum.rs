//! The many minimum and maximum operations, which differ only in how they treat NaNs.

use super::nan::{nan_result, signals};
use super::{Comparison, Context, Outcome};
use crate::Flags;
use crate::arch::MinMax;
use crate::format::Binary;
use crate::machine::Machine;

/// Which of two numbers is wanted. -0 counts as less than +0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extremum {
    /// The lesser.
    Min,
    /// The greater.
    Max,
    /// The one of lesser magnitude, or else the lesser.
    MinMagnitude,
    /// The one of greater magnitude, or else the greater.
    MaxMagnitude,
}

/// What a number and a NaN give. Two NaNs always give a NaN, and a signalling one is always invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NanRule {
    /// A NaN, as in IEEE 754-2019's `minimum`.
    Propagate,
    /// The number, as in IEEE 754-2019's `minimumNumber`.
    Drop,
    /// The number if the NaN is quiet, as in IEEE 754-2008's `minNum`.
    DropQuiet,
}

/// One of IEEE 754's minimum and maximum operations.
#[inline(always)]
pub fn extremum<M: Machine, F: Binary<M>>(
    cx: &mut Context<M>,
    a: F,
    b: F,
    which: Extremum,
    rule: NanRule,
) -> Outcome<M> {
    let [a, b] = cx.read([a, b]);
    let (x, y) = (a.bits(), b.bits());
    // Bit patterns order as positive numbers do, and the other way round if a sign bit is set.
    let greater = matches!(which, Extremum::Max | Extremum::MaxMagnitude);
    let (if_positive, if_negative) =
        if greater { (x.max(y), x.min(y)) } else { (x.min(y), x.max(y)) };
    let mut chosen = (x | y).is_negative().select(if_negative, if_positive);
    if matches!(which, Extremum::MinMagnitude | Extremum::MaxMagnitude) {
        let (if_a_is_less, if_b_is_less) = if greater { (y, x) } else { (x, y) };
        let by_magnitude = a.magnitude().lt(b.magnitude()).select(if_a_is_less, if_b_is_less);
        chosen = a.magnitude().eq(b.magnitude()).select(chosen, by_magnitude);
    }
    let any_nan = a.is_nan() | b.is_nan();
    if cx.rules_out(any_nan) {
        return Outcome::exact(chosen);
    }

    let arch = cx.env.arch;
    let mut outcome = Outcome::exact(chosen);
    if any_nan.may_hold() {
        let signaling = signals(arch, a) | signals(arch, b);
        let number = a.is_nan().select(y, b.is_nan().select(x, chosen));
        let nan = match rule {
            NanRule::Propagate => any_nan,
            NanRule::Drop => a.is_nan() & b.is_nan(),
            NanRule::DropQuiet => (a.is_nan() & b.is_nan()) | signaling,
        };
        let chosen = nan.select(nan_result(arch, [a, b]).value, number);
        outcome = Outcome::raising(chosen, signaling, Flags::INVALID);
    }
    if arch.rules().rounds_extrema {
        let chosen = F::new(outcome.value);
        let subnormal = chosen.is_subnormal();
        cx.note_subnormals::<F>(subnormal, false.into());
        if cx.flushes_outputs::<F>() {
            let flags = outcome.flags | subnormal.then(arch.rules().flushed_result.word());
            outcome = Outcome { value: chosen.flushed().bits(), flags };
        }
    }
    outcome
}

/// The architecture's own minimum instruction, or its maximum instruction if `greater`.
#[inline(always)]
pub fn instruction_extremum<M: Machine, F: Binary<M>>(
    cx: &mut Context<M>,
    a: F,
    b: F,
    greater: bool,
) -> Outcome<M> {
    let rule = match cx.env.arch.rules().min_max {
        MinMax::Nan => NanRule::Propagate,
        MinMax::Number => NanRule::Drop,
        MinMax::NumberIfQuiet => NanRule::DropQuiet,
        MinMax::SecondOperand => {
            // C's `a < b ? a : b`, so any NaN or two zeros give the second operand as it is.
            let [a, b] = cx.read([a, b]);
            let comparison = Comparison::of(a, b);
            let first = if greater { comparison.greater } else { comparison.less };
            let chosen = first.select(a.bits(), b.bits());
            return Outcome::raising(chosen, comparison.unordered, Flags::INVALID);
        }
    };
    extremum(cx, a, b, if greater { Extremum::Max } else { Extremum::Min }, rule)
}
