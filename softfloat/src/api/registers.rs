//! Environments and flags as the control and status registers of x86, Arm and RISC-V hold them.
//!
//! Bits that enable traps are ignored, since exceptions are always masked.

use crate::Rounding::{Down, NearestAway, NearestEven, TowardZero, Up};
use crate::{Arch, Env, Flags, Rounding};

/// Where a register keeps its rounding mode and its flags.
struct Layout {
    /// The flag that each bit holds, from bit 0 up.
    flags: &'static [Flags],
    /// The lowest bit of the rounding field.
    rounding_place: u32,
    /// The mode for each value of that field. Its width is just enough for them.
    roundings: &'static [Rounding],
}

const MXCSR: Layout = Layout {
    flags: &[
        Flags::INVALID,
        Flags::DENORMAL,
        Flags::DIVIDE_BY_ZERO,
        Flags::OVERFLOW,
        Flags::UNDERFLOW,
        Flags::INEXACT,
    ],
    rounding_place: 13,
    roundings: &[NearestEven, Down, Up, TowardZero],
};
const MXCSR_DAZ: u32 = 1 << 6;
const MXCSR_MASKS: u32 = 0x3F << 7;
const MXCSR_FTZ: u32 = 1 << 15;

/// FPSR's flags and FPCR's mode. AArch32's FPSCR has both, in the same places.
const ARM: Layout = Layout {
    flags: &[
        Flags::INVALID,
        Flags::DIVIDE_BY_ZERO,
        Flags::OVERFLOW,
        Flags::UNDERFLOW,
        Flags::INEXACT,
        Flags::NONE,
        Flags::NONE,
        Flags::DENORMAL,
    ],
    rounding_place: 22,
    roundings: &[NearestEven, Up, Down, TowardZero],
};
const FPCR_FIZ: u32 = 1 << 0;
const FPCR_AH: u32 = 1 << 1;
const FPCR_FZ16: u32 = 1 << 19;
const FPCR_FZ: u32 = 1 << 24;
const FPCR_DN: u32 = 1 << 25;
const FPCR_AHP: u32 = 1 << 26;

const FCSR: Layout = Layout {
    flags: &[
        Flags::INEXACT,
        Flags::UNDERFLOW,
        Flags::OVERFLOW,
        Flags::DIVIDE_BY_ZERO,
        Flags::INVALID,
    ],
    rounding_place: 5,
    roundings: &[NearestEven, TowardZero, Down, Up, NearestAway],
};

impl Layout {
    #[inline(always)]
    fn read_flags(&self, register: u32) -> Flags {
        let raised = (0..).zip(self.flags).filter(|(bit, _)| register >> bit & 1 == 1);
        raised.fold(Flags::NONE, |all, (_, &flag)| all | flag)
    }

    #[inline(always)]
    fn write_flags(&self, flags: Flags) -> u32 {
        (0..)
            .zip(self.flags)
            .map(|(bit, &flag)| bits_if(!(flags & flag).is_empty(), 1 << bit))
            .sum()
    }

    #[inline(always)]
    fn rounding_field(&self, register: u32) -> usize {
        (register >> self.rounding_place) as usize % self.roundings.len().next_power_of_two()
    }

    #[inline(always)]
    fn write_rounding(&self, rounding: Rounding) -> Option<u32> {
        let field = self.roundings.iter().position(|&mode| mode == rounding)?;
        Some((field as u32) << self.rounding_place)
    }
}

#[inline(always)]
fn bits_if(condition: bool, bits: u32) -> u32 {
    if condition { bits } else { 0 }
}

macro_rules! status_registers {
    ($($name:literal in $layout:ident: $from:ident, $to:ident, overflow $overflow:literal;)*) => {
        impl Flags {$(
            #[doc = concat!("The flags that are set in ", $name, ". Its other bits are ignored.")]
            #[inline]
            pub fn $from(register: u32) -> Self {
                $layout.read_flags(register)
            }

            #[doc = concat!("The flags as bits of ", $name, ", to be or-ed into it.")]
            ///
            /// ```
            #[doc = concat!("assert_eq!(subnormal::Flags::OVERFLOW.", stringify!($to), "(), ", $overflow, ");")]
            /// ```
            #[inline]
            pub fn $to(self) -> u32 {
                $layout.write_flags(self)
            }
        )*}
    };
}

status_registers! {
    "x86's MXCSR" in MXCSR: from_mxcsr, to_mxcsr, overflow 8;
    "Arm's FPSR" in ARM: from_fpsr, to_fpsr, overflow 4;
    "RISC-V's `fflags` or `fcsr`" in FCSR: from_fflags, to_fflags, overflow 4;
}

impl Rounding {
    /// The mode that RISC-V's `rm` field or `frm` register names. It is `None` for the reserved
    /// values, and for 7, which in an instruction means the mode of `frm`.
    #[inline]
    pub fn from_riscv(rm: u32) -> Option<Self> {
        FCSR.roundings.get(rm as usize).copied()
    }
}

impl Env {
    /// The modes and flags in x86's MXCSR.
    ///
    /// ```
    /// use subnormal::{Env, F32};
    /// let mut env = Env::from_mxcsr(0x9F80);
    /// assert_eq!(env.mul(F32::MIN_POSITIVE, F32::from(0.5)).to_bits(), 0);
    /// assert_eq!(env.to_mxcsr(), Some(0x9FB0));
    /// ```
    #[inline]
    pub fn from_mxcsr(mxcsr: u32) -> Self {
        Self {
            rounding: MXCSR.roundings[MXCSR.rounding_field(mxcsr)],
            flush_inputs: mxcsr & MXCSR_DAZ != 0,
            flush_outputs: mxcsr & MXCSR_FTZ != 0,
            flags: Flags::from_mxcsr(mxcsr),
            ..Self::new(Arch::X86)
        }
    }

    /// The MXCSR that holds these modes and flags and masks every exception, if there is one.
    #[inline]
    pub fn to_mxcsr(&self) -> Option<u32> {
        let flushes =
            bits_if(self.flush_inputs, MXCSR_DAZ) | bits_if(self.flush_outputs, MXCSR_FTZ);
        let mxcsr = MXCSR.write_rounding(self.rounding)? | flushes | MXCSR_MASKS;
        self.has_modes_of(Self::from_mxcsr(mxcsr)).then_some(mxcsr | self.flags.to_mxcsr())
    }

    /// The modes in AArch64's FPCR, and the flags in its FPSR.
    ///
    /// It is `None` in the two states that are not modelled: with AHP set, and with FIZ set while
    /// both AH and FZ are clear. In the second, `flush_inputs` under [`Arch::Arm`] gives the right
    /// results, but raises [`Flags::DENORMAL`] where the CPU does not.
    ///
    /// ```
    /// use subnormal::{Arch, Env, Rounding};
    /// let env = Env::from_fpcr(0x02C0_0002, 0).unwrap();
    /// assert_eq!((env.arch, env.rounding), (Arch::ArmAlternateDefaultNan, Rounding::TowardZero));
    /// ```
    #[inline]
    pub fn from_fpcr(fpcr: u32, fpsr: u32) -> Option<Self> {
        let has = |bit| fpcr & bit != 0;
        if has(FPCR_AHP) || (has(FPCR_FIZ) && !has(FPCR_AH | FPCR_FZ)) {
            return None;
        }
        let arch = match (has(FPCR_AH), has(FPCR_DN)) {
            (false, false) => Arch::Arm,
            (false, true) => Arch::ArmDefaultNan,
            (true, false) => Arch::ArmAlternate,
            (true, true) => Arch::ArmAlternateDefaultNan,
        };
        Some(Self {
            rounding: ARM.roundings[ARM.rounding_field(fpcr)],
            flush_inputs: has(if has(FPCR_AH) { FPCR_FIZ } else { FPCR_FZ }),
            flush_outputs: has(FPCR_FZ),
            flush_half: has(FPCR_FZ16),
            flags: Flags::from_fpsr(fpsr),
            ..Self::new(arch)
        })
    }

    /// The FPCR that holds these modes, if there is one. [`Flags::to_fpsr`] gives the flags.
    #[inline]
    pub fn to_fpcr(&self) -> Option<u32> {
        let alternate = matches!(self.arch, Arch::ArmAlternate | Arch::ArmAlternateDefaultNan);
        let default_nan = matches!(self.arch, Arch::ArmDefaultNan | Arch::ArmAlternateDefaultNan);
        let fpcr = ARM.write_rounding(self.rounding)?
            | bits_if(alternate, FPCR_AH)
            | bits_if(default_nan, FPCR_DN)
            | bits_if(alternate && self.flush_inputs, FPCR_FIZ)
            | bits_if(self.flush_outputs, FPCR_FZ)
            | bits_if(self.flush_half, FPCR_FZ16);
        self.has_modes_of(Self::from_fpcr(fpcr, 0)?).then_some(fpcr)
    }

    /// The mode and flags in RISC-V's `fcsr`, or `None` if its `frm` is a reserved value.
    ///
    /// ```
    /// use subnormal::{Env, Flags, Rounding};
    /// let env = Env::from_fcsr(0x41).unwrap();
    /// assert_eq!((env.rounding, env.flags), (Rounding::Down, Flags::INEXACT));
    /// ```
    #[inline]
    pub fn from_fcsr(fcsr: u32) -> Option<Self> {
        let rounding = *FCSR.roundings.get(FCSR.rounding_field(fcsr))?;
        Some(Self { rounding, flags: Flags::from_fflags(fcsr), ..Self::new(Arch::RiscV) })
    }

    /// The `fcsr` that holds this mode and these flags, if there is one.
    #[inline]
    pub fn to_fcsr(&self) -> Option<u32> {
        let fcsr = FCSR.write_rounding(self.rounding)? | self.flags.to_fflags();
        self.has_modes_of(Self::from_fcsr(fcsr)?).then_some(fcsr)
    }

    /// Whether the two give the same results and raise the same flags.
    #[inline(always)]
    fn has_modes_of(&self, other: Self) -> bool {
        let modes = |env: &Self| {
            (
                env.arch,
                env.rounding,
                env.tininess,
                env.flush_inputs,
                env.flush_outputs,
                env.flush_half,
            )
        };
        modes(self) == modes(&other)
    }
}
