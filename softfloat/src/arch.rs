//! What each architecture does where IEEE 754 leaves a choice. An architecture is one row of
//! [`Rules`], and the routines ask for a rule, never for the architecture's name.

use crate::{Flags, Tininess};

macro_rules! architectures {
    ($($(#[$attribute:meta])* $name:ident = $rules:expr;)*) => {
        /// A CPU architecture's choice of NaNs, flags, invalid conversions and `min`/`max`.
        ///
        /// ```
        /// use subnormal::{Arch, Env, F32};
        /// let nan = |arch| Env::new(arch).sqrt(-F32::ONE).to_bits();
        /// assert_eq!(nan(Arch::X86), 0xFFC0_0000);
        /// assert_eq!(nan(Arch::Arm), 0x7FC0_0000);
        /// assert_eq!(nan(Arch::MipsLegacy), 0x7FBF_FFFF);
        /// ```
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Arch {
            $($(#[$attribute])* $name,)*
        }

        impl Arch {
            /// Every architecture.
            pub const ALL: [Self; [$(Self::$name),*].len()] = [$(Self::$name),*];

            #[inline(always)]
            pub(crate) const fn rules(self) -> &'static Rules {
                const ROWS: &[Rules] = &[$($rules),*];
                &ROWS[self as usize]
            }
        }
    };
}

architectures! {
    /// x86 SSE and its successors.
    X86 = X86;
    /// AArch64 with FPCR.DN clear, so that NaN operands propagate.
    Arm = ARM;
    /// AArch64 with FPCR.DN set, so that every NaN result is the default one.
    ArmDefaultNan = Rules { nan_choice: NanChoice::Default, ..ARM };
    /// RISC-V's F, D and Zfh extensions.
    RiscV = Rules {
        invalid_integer: InvalidInteger::SaturatedNanToMax,
        min_max: MinMax::Number,
        ..PLAIN
    };
    /// WebAssembly's deterministic profile, with its saturating conversions.
    #[default]
    Wasm = PLAIN;
    /// AArch64 with FPCR.AH set, which makes it follow most of x86's rules. `flush_inputs` is then
    /// FPCR.FIZ, and `flush_outputs` is FPCR.FZ.
    ArmAlternate = ARM_ALTERNATE;
    /// AArch64 with FPCR.AH and FPCR.DN set.
    ArmAlternateDefaultNan = Rules { nan_choice: NanChoice::Default, ..ARM_ALTERNATE };
    /// PowerPC's scalar and VSX instructions.
    PowerPc = Rules {
        tininess: Tininess::BeforeRounding,
        nan_choice: NanChoice::First,
        addend_place: AddendPlace::Second,
        invalid_product: InvalidProduct::InvalidAddend,
        negation: Negation::RoundedResult,
        invalid_integer: InvalidInteger::SaturatedNanToMin,
        min_max: MinMax::NumberIfQuiet,
        ..PLAIN
    };
    /// MIPS with FCSR.NAN2008 set, as it always is from Release 6 on.
    Mips = Rules {
        nan_choice: NanChoice::FirstSignaling,
        addend_place: AddendPlace::First,
        invalid_product: InvalidProduct::InvalidAddend,
        min_max: MinMax::NumberIfQuiet,
        ..PLAIN
    };
    /// MIPS with FCSR.NAN2008 clear: a NaN signals if the top bit of its fraction is *set*.
    MipsLegacy = Rules {
        default_nan: DefaultNan::InvertedQuietBit,
        invalid_integer: InvalidInteger::Max,
        min_max: MinMax::NumberIfQuiet,
        ..PLAIN
    };
}

impl Arch {
    /// When the architecture takes a result to be tiny.
    #[inline]
    pub const fn tininess(self) -> Tininess {
        self.rules().tininess
    }
}

/// The simplest choice of each rule.
const PLAIN: Rules = Rules {
    tininess: Tininess::AfterRounding,
    default_nan: DefaultNan::Positive,
    nan_choice: NanChoice::Default,
    addend_place: AddendPlace::Last,
    invalid_product: InvalidProduct::InvalidDefault,
    negation: Negation::Numbers,
    denormal_flag: DenormalFlag::NEVER,
    flushed_result: Flags::from_bits(Flags::UNDERFLOW.bits() | Flags::INEXACT.bits()),
    invalid_integer: InvalidInteger::SaturatedNanToZero,
    min_max: MinMax::Nan,
    rounds_extrema: false,
    alternate_estimates: false,
};

const X86: Rules = Rules {
    default_nan: DefaultNan::Negative,
    nan_choice: NanChoice::First,
    invalid_product: InvalidProduct::Addend,
    denormal_flag: DenormalFlag { used: true, used_half: true, ..DenormalFlag::NEVER },
    invalid_integer: InvalidInteger::Indefinite,
    min_max: MinMax::SecondOperand,
    ..PLAIN
};

const ARM: Rules = Rules {
    tininess: Tininess::BeforeRounding,
    nan_choice: NanChoice::FirstSignaling,
    addend_place: AddendPlace::First,
    negation: Negation::Operands,
    denormal_flag: DenormalFlag { flushed: true, ..DenormalFlag::NEVER },
    flushed_result: Flags::UNDERFLOW,
    ..PLAIN
};

const ARM_ALTERNATE: Rules = Rules {
    denormal_flag: DenormalFlag { used: true, ..DenormalFlag::NEVER },
    invalid_integer: InvalidInteger::SaturatedNanToZero,
    rounds_extrema: true,
    alternate_estimates: true,
    ..X86
};

/// All that sets one architecture apart from another.
// A size that is a power of two finds the row in one instruction.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub(crate) struct Rules {
    pub tininess: Tininess,
    pub default_nan: DefaultNan,
    pub nan_choice: NanChoice,
    pub addend_place: AddendPlace,
    pub invalid_product: InvalidProduct,
    pub negation: Negation,
    pub denormal_flag: DenormalFlag,
    /// The flags that flushing a result raises.
    pub flushed_result: Flags,
    pub invalid_integer: InvalidInteger,
    pub min_max: MinMax,
    /// Whether `min_num` and its kin treat the number that they choose as a computed result. It is
    /// then flushed like one, and counts as used even beside a NaN.
    pub rounds_extrema: bool,
    /// Whether Arm's estimates and steps ignore the modes, raise no flags, and give 12 bits in binary32.
    pub alternate_estimates: bool,
}

/// The NaN that an invalid operation makes. The examples are binary32's.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DefaultNan {
    /// 7FC00000.
    Positive,
    /// FFC00000.
    Negative,
    /// 7FBFFFFF, because the NaNs with the top fraction bit set are the signalling ones. It goes only
    /// with [`NanChoice::Default`], since clearing that bit to quiet a NaN could leave an infinity.
    InvertedQuietBit,
}

/// The result of an operation with NaN operands. It is always made quiet.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NanChoice {
    /// The default NaN.
    Default,
    /// The first of them.
    First,
    /// The first signalling one, or else the first.
    FirstSignaling,
}

/// Where [`NanChoice`] sees the addend among the operands of `a * b + c`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AddendPlace {
    /// `c`, `a`, `b`.
    First,
    /// `a`, `c`, `b`.
    Second,
    /// `a`, `b`, `c`.
    Last,
}

/// The outcome of zero times infinity plus a quiet NaN.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum InvalidProduct {
    /// The addend, with no flag.
    Addend,
    /// The addend, and invalid.
    InvalidAddend,
    /// The default NaN, and invalid.
    InvalidDefault,
}

/// What an instruction such as `-(a * b) + c` negates.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Negation {
    /// Its operands, even if they are NaNs.
    Operands,
    /// Those operands that are not NaNs.
    Numbers,
    /// It computes `a * b - c`, rounds that, and negates the result unless it is a NaN.
    RoundedResult,
}

/// Which subnormal operands raise [`Flags::DENORMAL`]. One of binary16 that is flushed never does.
#[derive(Clone, Copy)]
pub(crate) struct DenormalFlag {
    /// Those that are flushed.
    pub flushed: bool,
    /// Those that the arithmetic uses, but for binary16.
    pub used: bool,
    /// Those of binary16 that it uses.
    pub used_half: bool,
}

impl DenormalFlag {
    const NEVER: Self = Self { flushed: false, used: false, used_half: false };
}

/// The result of an invalid conversion to an integer type.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum InvalidInteger {
    /// The type's least value if it is signed, and otherwise its greatest.
    Indefinite,
    /// Always the greatest value.
    Max,
    /// The nearest value, and zero for a NaN.
    SaturatedNanToZero,
    /// The nearest value, and the least for a NaN.
    SaturatedNanToMin,
    /// The nearest value, and the greatest for a NaN.
    SaturatedNanToMax,
}

impl InvalidInteger {
    /// The results for a NaN, too large a number and too small a number, in a type that spans `min..=max`.
    #[inline(always)]
    pub(crate) fn results(self, min: u64, max: u64) -> [u64; 3] {
        match self {
            Self::Indefinite => [if min == 0 { max } else { min }; 3],
            Self::Max => [max; 3],
            Self::SaturatedNanToZero => [0, max, min],
            Self::SaturatedNanToMin => [min, max, min],
            Self::SaturatedNanToMax => [max, max, min],
        }
    }
}

/// What the minimum and maximum instructions give for a number and a NaN.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MinMax {
    /// The second operand as it is, and invalid. Two zeros also give the second.
    SecondOperand,
    Nan,
    Number,
    /// The number if the NaN is quiet, and otherwise a NaN.
    NumberIfQuiet,
}
