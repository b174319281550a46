//! Which NaN an operation gives. The arithmetic decides only where its result is one.

use super::{Context, Outcome};
use crate::arch::{AddendPlace, DefaultNan, InvalidProduct, NanChoice};
use crate::format::Binary;
use crate::machine::{Cond, Machine, Word};
use crate::{Arch, Flags};

/// The NaN that an invalid operation makes.
#[inline(always)]
pub(super) fn default_nan<M: Machine, F: Binary<M>>(arch: Arch) -> Word<M> {
    Word::from(match arch.rules().default_nan {
        DefaultNan::Positive => F::NAN,
        DefaultNan::Negative => F::SIGN | F::NAN,
        DefaultNan::InvertedQuietBit => F::NAN - F::MIN_SUBNORMAL,
    })
}

/// Whether the architecture takes `a` for a signalling NaN.
#[inline(always)]
pub(super) fn signals<M: Machine, F: Binary<M>>(arch: Arch, a: F) -> Cond<M> {
    // The two kinds of NaN trade places if the quiet bit is inverted.
    let inverted = arch.rules().default_nan == DefaultNan::InvertedQuietBit;
    let (start, end) = if inverted { (F::NAN, F::SIGN) } else { (F::INFINITY + 1, F::NAN) };
    a.magnitude().within(start, end)
}

/// The outcome of an operation whose result is a NaN, be it an operand's or a new one.
#[inline(always)]
pub(super) fn nan_result<M: Machine, F: Binary<M>, const N: usize>(
    arch: Arch,
    operands: [F; N],
) -> Outcome<M> {
    let (mut bits, choice) = (default_nan::<M, F>(arch), arch.rules().nan_choice);
    let (mut any_nan, mut any_signaling) = (Cond::from(false), Cond::from(false));
    if choice == NanChoice::Default {
        for operand in operands {
            any_nan = any_nan | operand.is_nan();
            any_signaling = any_signaling | signals(arch, operand);
        }
        return Outcome::raising(bits, any_signaling | !any_nan, Flags::INVALID);
    }
    // Later choices override earlier ones, so going backward lets the first NaN win.
    for index in (0..N).rev() {
        let operand = operands[index];
        any_nan = any_nan | operand.is_nan();
        any_signaling = any_signaling | operand.is_signaling();
        bits = operand.is_nan().select(operand.bits(), bits);
    }
    if choice == NanChoice::FirstSignaling {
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
    [a, b, mut c]: [F; 3],
    invalid_product: Cond<M>,
) -> Outcome<M> {
    let rules = arch.rules();
    if rules.invalid_product == InvalidProduct::InvalidDefault {
        // The product overrides a quiet NaN in the addend, so that is replaced by a number.
        c = F::new((invalid_product & !signals(arch, c)).select(0, c.bits()));
    }
    let operands = match rules.addend_place {
        AddendPlace::First => [c, a, b],
        AddendPlace::Second => [a, c, b],
        AddendPlace::Last => [a, b, c],
    };
    let mut nan = nan_result(arch, operands);
    if rules.invalid_product == InvalidProduct::InvalidAddend {
        nan.flags = nan.flags | invalid_product.then(Flags::INVALID.word());
    }
    nan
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
