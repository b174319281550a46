//! Exception flags.

use core::fmt;
use core::ops::{BitAnd, BitOr, BitOrAssign, Not};

/// A set of exception flags. The five of IEEE 754 have the values that TestFloat prints.
///
/// ```
/// use subnormal::{Env, F32, Flags};
/// let mut env = Env::default();
/// env.mul(F32::MAX, F32::MAX);
/// assert_eq!(env.flags, Flags::OVERFLOW | Flags::INEXACT);
/// assert_eq!(env.flags.to_string(), "inexact, overflow");
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

impl Flags {
    /// No flag.
    pub const NONE: Self = Self(0);
    /// The result was rounded.
    pub const INEXACT: Self = Self(0x01);
    /// The result is tiny, and was rounded or flushed.
    pub const UNDERFLOW: Self = Self(0x02);
    /// The rounded result would exceed the largest finite number.
    pub const OVERFLOW: Self = Self(0x04);
    /// Finite operands gave an exact infinity.
    pub const DIVIDE_BY_ZERO: Self = Self(0x08);
    /// The operation has no meaningful result, or an operand is a signalling NaN.
    pub const INVALID: Self = Self(0x10);
    /// A subnormal operand was used (x86's D flag) or flushed (Arm's IDC flag).
    pub const DENORMAL: Self = Self(0x20);
    /// The five flags of IEEE 754.
    pub const IEEE: Self = Self(0x1F);

    const ALL: u8 = Self::IEEE.0 | Self::DENORMAL.0;
    const NAMES: [&str; 6] =
        ["inexact", "underflow", "overflow", "divide-by-zero", "invalid", "denormal"];

    /// The flags among `bits`. Other bits are dropped.
    #[inline]
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits & Self::ALL)
    }

    /// The set as a bit mask.
    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Whether every flag of `other` is in the set.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether no flag is set.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The set as routines hold it.
    #[inline(always)]
    pub(crate) const fn word(self) -> u32 {
        self.0 as u32
    }
}

impl BitOr for Flags {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Flags {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Flags {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        Self::from_bits(!self.0)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = (0..).zip(Self::NAMES).filter(|(bit, _)| self.0 >> bit & 1 == 1);
        f.write_str(names.next().map_or("none", |(_, name)| name))?;
        names.try_for_each(|(_, name)| write!(f, ", {name}"))
    }
}

impl fmt::Debug for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Flags({self})")
    }
}
