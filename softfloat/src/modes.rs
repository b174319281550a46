//! The choices of rounding that IEEE 754 gives.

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
