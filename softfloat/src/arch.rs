//! What each architecture does where IEEE 754 leaves a choice. The arithmetic knows none of this.

use crate::format::{NAN, QUIET, SIGN};
use crate::machine::{Cond, Machine, Word};
use crate::routines::Outcome;
use crate::{Flags, Tininess};

/// A CPU architecture's choice of NaNs, flags, invalid conversions and `min`/`max`.
///
/// ```
/// use subnormal::{Arch, Env, F32};
/// let nan = |arch| Env::new(arch).sqrt(-F32::ONE).to_bits();
/// assert_eq!(nan(Arch::X86), 0xFFC0_0000);
/// assert_eq!(nan(Arch::Arm), 0x7FC0_0000);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Arch {
    /// x86 SSE and its successors.
    X86,
    /// AArch64 with FPCR.DN clear, so that NaN operands propagate.
    Arm,
    /// AArch64 with FPCR.DN set, so that every NaN result is the default one.
    ArmDefaultNan,
    /// RISC-V's F extension.
    RiscV,
    /// WebAssembly's deterministic profile, with its saturating conversions.
    #[default]
    Wasm,
}

impl Arch {
    /// Every architecture.
    pub const ALL: [Self; 5] = [Self::X86, Self::Arm, Self::ArmDefaultNan, Self::RiscV, Self::Wasm];

    /// When the architecture takes a result to be tiny.
    #[inline]
    pub const fn tininess(self) -> Tininess {
        if self.is_arm() { Tininess::BeforeRounding } else { Tininess::AfterRounding }
    }

    #[inline(always)]
    const fn is_arm(self) -> bool {
        matches!(self, Self::Arm | Self::ArmDefaultNan)
    }

    /// Whether using a subnormal operand raises [`Flags::DENORMAL`].
    #[inline(always)]
    pub(crate) fn flags_used_subnormals(self) -> bool {
        self == Self::X86
    }

    /// Whether flushing a subnormal operand raises [`Flags::DENORMAL`].
    #[inline(always)]
    pub(crate) fn flags_flushed_subnormals(self) -> bool {
        self.is_arm()
    }

    /// The flags that flushing a result raises.
    #[inline(always)]
    pub(crate) fn flushed_result_flags(self) -> Flags {
        if self.is_arm() { Flags::UNDERFLOW } else { Flags::UNDERFLOW | Flags::INEXACT }
    }

    /// The results of converting a NaN, too large a number and too small a number to an integer
    /// type that spans `min..=max`.
    #[inline(always)]
    pub(crate) fn invalid_integers(self, min: u64, max: u64) -> [u64; 3] {
        match self {
            Self::X86 => [if min == 0 { max } else { min }; 3],
            Self::RiscV => [max, max, min],
            Self::Arm | Self::ArmDefaultNan | Self::Wasm => [0, max, min],
        }
    }

    /// The outcome of an operation whose result is a NaN, be it an operand's or a new one.
    #[inline(always)]
    pub(crate) fn nan<M: Machine, const N: usize>(self, operands: [Word<M>; N]) -> Outcome<M> {
        let mut bits = Word::from(if self == Self::X86 { SIGN | NAN } else { NAN });
        let (mut any_nan, mut any_signaling) = (Cond::from(false), Cond::from(false));
        // Later choices override earlier ones, so going backward lets the first NaN win.
        for index in (0..N).rev() {
            let operand = operands[index];
            any_nan = any_nan | operand.is_nan();
            any_signaling = any_signaling | operand.is_signaling();
            if matches!(self, Self::X86 | Self::Arm) {
                bits = operand.is_nan().select(operand, bits);
            }
        }
        if self == Self::Arm {
            for index in (0..N).rev() {
                bits = operands[index].is_signaling().select(operands[index], bits);
            }
        }
        Outcome::raising(bits | QUIET, any_signaling | !any_nan, Flags::INVALID)
    }

    /// [`nan`](Self::nan) for `a * b + c`, where the product may be infinity times zero.
    #[inline(always)]
    pub(crate) fn fused_nan<M: Machine>(
        self,
        [a, b, c]: [Word<M>; 3],
        invalid_product: Cond<M>,
    ) -> Outcome<M> {
        if self == Self::X86 {
            return self.nan([a, b, c]);
        }
        // Elsewhere the addend comes first, and an invalid product overrides a quiet NaN in it.
        let overridden = invalid_product & !c.is_signaling();
        self.nan([overridden.select(0, c), a, b])
    }
}
