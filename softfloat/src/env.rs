//! The floating-point environment.

use crate::{Arch, Flags, Rounding, Tininess};

/// The modes that operations follow, and the flags that they have raised.
///
/// Each of its methods serves every format. The caller owns it: there is no global state.
/// The default is [`Arch::Wasm`], which is also what
/// the operators of [`F32`](crate::F32) follow.
///
/// ```
/// use subnormal::{Arch, Env, F32, Flags, Rounding};
/// let mut env = Env { rounding: Rounding::Up, ..Env::new(Arch::RiscV) };
/// let sum = env.add(F32::ONE, F32::from_bits(1));
/// assert_eq!(sum, F32::ONE.next_up());
/// assert_eq!(env.take_flags(), Flags::INEXACT);
/// ```
// Not `PartialEq`, whose `eq` would hide the comparison of that name from method calls.
#[derive(Clone, Copy, Debug)]
pub struct Env {
    /// Decides what IEEE 754 leaves open: NaN results, invalid conversions, the flags of flushing.
    /// Assigning to it leaves `tininess` as it is: [`set_arch`](Self::set_arch) changes both.
    pub arch: Arch,
    /// The rounding mode.
    pub rounding: Rounding,
    /// When a result is tiny.
    pub tininess: Tininess,
    /// Reads subnormal operands as zeros of the same sign: x86's DAZ, and half of Arm's FZ.
    pub flush_inputs: bool,
    /// Replaces tiny results with zeros of the same sign: x86's FTZ, and half of Arm's FZ.
    pub flush_outputs: bool,
    /// Flushes binary16 operands and results, which the two fields above leave alone: Arm's FZ16.
    /// Conversions between floating-point formats ignore it.
    pub flush_half: bool,
    /// Lets the host's FPU do the arithmetic of binary32 and binary64, wherever it is sure to give
    /// the same bits and flags. That is several times as fast.
    ///
    /// The host must then round to nearest and trap nothing, as Rust and C assume everywhere. Its
    /// own flags may be raised. When this is false, no mode of the host's changes any result.
    pub host_fpu: bool,
    /// The flags raised so far. Operations only ever add to them.
    pub flags: Flags,
}

impl Env {
    /// An architecture's state at reset: nearest-even, its own tininess, no flushing, no flags.
    /// It leaves the host's FPU alone.
    #[inline]
    pub const fn new(arch: Arch) -> Self {
        Self {
            arch,
            rounding: Rounding::NearestEven,
            tininess: arch.tininess(),
            flush_inputs: false,
            flush_outputs: false,
            flush_half: false,
            host_fpu: false,
            flags: Flags::NONE,
        }
    }

    /// Switches to another architecture and its tininess. The other modes and the flags stay.
    #[inline]
    pub const fn set_arch(&mut self, arch: Arch) {
        self.arch = arch;
        self.tininess = arch.tininess();
    }

    /// Returns the flags raised so far and clears them.
    #[inline]
    pub fn take_flags(&mut self) -> Flags {
        core::mem::take(&mut self.flags)
    }
}

impl Default for Env {
    #[inline]
    fn default() -> Self {
        Self::new(Arch::default())
    }
}
