//! What each architecture does where IEEE 754 leaves a choice, as facts that routines ask for.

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
#[non_exhaustive]
pub enum Arch {
    /// x86 SSE and its successors.
    X86,
    /// AArch64 with FPCR.DN clear, so that NaN operands propagate.
    Arm,
    /// AArch64 with FPCR.DN set, so that every NaN result is the default one.
    ArmDefaultNan,
    /// RISC-V's F, D and Zfh extensions.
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

    /// Whether the NaN that an invalid operation makes has its sign bit set.
    #[inline(always)]
    pub(crate) fn has_negative_default_nan(self) -> bool {
        self == Self::X86
    }

    /// Whether a NaN operand becomes the result. If not, the default NaN does.
    #[inline(always)]
    pub(crate) fn propagates_nans(self) -> bool {
        matches!(self, Self::X86 | Self::Arm)
    }

    /// Whether a signalling NaN operand wins over an earlier quiet one.
    #[inline(always)]
    pub(crate) fn prefers_signaling_nans(self) -> bool {
        self == Self::Arm
    }

    /// Whether `a * b + c` takes its NaN from `c` first, and counts infinity times zero as invalid
    /// even when `c` is a quiet NaN.
    #[inline(always)]
    pub(crate) fn examines_addend_first(self) -> bool {
        self != Self::X86
    }
}
