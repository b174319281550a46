//! The ten classes of IEEE 754.

/// The class of a number, with its sign. The order is that of the bits of RISC-V's `fclass`.
///
/// ```
/// use subnormal::{Class, Env, F32};
/// let tiny = -F32::from_bits(1);
/// assert_eq!(tiny.class(), Class::NegativeSubnormal);
/// assert_eq!(Env::default().class_mask(tiny), Class::NegativeSubnormal.mask());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// Negative infinity.
    NegativeInfinity,
    /// A negative normal number.
    NegativeNormal,
    /// A negative subnormal number.
    NegativeSubnormal,
    /// -0.
    NegativeZero,
    /// +0.
    PositiveZero,
    /// A positive subnormal number.
    PositiveSubnormal,
    /// A positive normal number.
    PositiveNormal,
    /// Positive infinity.
    PositiveInfinity,
    /// A signalling NaN of either sign.
    SignalingNan,
    /// A quiet NaN of either sign.
    QuietNan,
}

impl Class {
    /// Every class, in the order of their bits.
    pub const ALL: [Self; 10] = [
        Self::NegativeInfinity,
        Self::NegativeNormal,
        Self::NegativeSubnormal,
        Self::NegativeZero,
        Self::PositiveZero,
        Self::PositiveSubnormal,
        Self::PositiveNormal,
        Self::PositiveInfinity,
        Self::SignalingNan,
        Self::QuietNan,
    ];

    /// The class's bit in the result of [`Env::class_mask`](crate::Env::class_mask).
    #[inline]
    pub const fn mask(self) -> u16 {
        1 << self as u16
    }

    /// The mask as routines hold it.
    #[inline(always)]
    pub(crate) const fn word(self) -> u32 {
        self.mask() as u32
    }
}
