//! The floating-point environment.

use crate::{Arch, Flags};

/// How an inexact result is rounded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// To the nearest value, and on a tie to the one whose last bit is zero.
    #[default]
    NearestEven,
    /// Toward zero.
    TowardZero,
    /// Toward negative infinity.
    Down,
    /// Toward positive infinity.
    Up,
    /// To the nearest value, and on a tie away from zero.
    NearestAway,
    /// To the neighbour whose last bit is one, so that a later, narrower rounding is still right.
    Odd,
}

impl Rounding {
    /// Every mode.
    pub const ALL: [Self; 6] =
        [Self::NearestEven, Self::TowardZero, Self::Down, Self::Up, Self::NearestAway, Self::Odd];
}

/// When a result counts as tiny, for the underflow flag and for flushing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tininess {
    /// If the exact result is below the smallest normal number.
    BeforeRounding,
    /// If it is still below when rounded to full precision with an unbounded exponent.
    AfterRounding,
}

/// The modes that operations follow, and the flags that they have raised.
///
/// The caller owns it: there is no global state. The default is [`Arch::Wasm`], which is also what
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
    /// The flags raised so far. Operations only ever add to them.
    pub flags: Flags,
}

impl Env {
    /// An architecture's state at reset: nearest-even, its own tininess, no flushing, no flags.
    #[inline]
    pub const fn new(arch: Arch) -> Self {
        Self {
            arch,
            rounding: Rounding::NearestEven,
            tininess: arch.tininess(),
            flush_inputs: false,
            flush_outputs: false,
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
