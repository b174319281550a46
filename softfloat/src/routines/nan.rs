//! Which NaN an operation gives. The arithmetic decides only where its result is one.

use super::{Context, Outcome};
use crate::format::Binary;
use crate::machine::{Cond, Machine, Word};
use crate::{Arch, Flags};

/// The NaN that an invalid operation makes.
#[inline(always)]
pub(super) fn default_nan<M: Machine, F: Binary<M>>(arch: Arch) -> Word<M> {
    Word::from(if arch.has_negative_default_nan() { F::SIGN | F::NAN } else { F::NAN })
}

/// The outcome of an operation whose result is a NaN, be it an operand's or a new one.
#[inline(always)]
pub(super) fn nan_result<M: Machine, F: Binary<M>, const N: usize>(
    arch: Arch,
    operands: [F; N],
) -> Outcome<M> {
    let mut bits = default_nan::<M, F>(arch);
    let (mut any_nan, mut any_signaling) = (Cond::from(false), Cond::from(false));
    // Later choices override earlier ones, so going backward lets the first NaN win.
    for index in (0..N).rev() {
        let operand = operands[index];
        any_nan = any_nan | operand.is_nan();
        any_signaling = any_signaling | operand.is_signaling();
        if arch.propagates_nans() {
            bits = operand.is_nan().select(operand.bits(), bits);
        }
    }
    if arch.prefers_signaling_nans() {
        for index in (0..N).rev() {
            bits = operands[index].is_signaling().select(operands[index].bits(), bits);
        }
    }
    Outcome::raising(bits | F::QUIET, any_signaling | !any_nan, Flags::INVALID)
}

/// [`nan_result`] for `a * b + c`, where the product may be infinity times zero.
#[inline(always)]
pub(super) fn fused_nan<M: Machine, F: Binary<M>>(
    arch: Arch,
    [a, b, c]: [F; 3],
    invalid_product: Cond<M>,
) -> Outcome<M> {
    if !arch.examines_addend_first() {
        return nan_result(arch, [a, b, c]);
    }
    // An invalid product overrides a quiet NaN in the addend, so that is replaced by a number.
    let overridden = invalid_product & !c.is_signaling();
    nan_result(arch, [F::new(overridden.select(0, c.bits())), a, b])
}

impl<M: Machine> Context<M> {
    /// `usual`, except where the result is a NaN. A machine that can branch skips the rest.
    #[inline(always)]
    pub(super) fn or_nan<F: Binary<M>, const N: usize>(
        &self,
        usual: Outcome<M>,
        nan: Cond<M>,
        operands: [F; N],
    ) -> Outcome<M> {
        if nan.may_hold() { usual.unless(nan, nan_result(self.env.arch, operands)) } else { usual }
    }

    /// Finishes an operation that gives `special` for a zero or infinity, and a NaN for a NaN.
    #[inline(always)]
    pub(super) fn or_special<F: Binary<M>>(
        &self,
        usual: Outcome<M>,
        a: F,
        special: Outcome<M>,
    ) -> Outcome<M> {
        if self.is_quick() {
            return usual;
        }
        self.or_nan(usual.unless(a.is_zero() | !a.is_finite(), special), a.is_nan(), [a])
    }
}
