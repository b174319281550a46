//! Which instructions a CPU has.

/// A set of instructions that [`batch`](super) can run on.
///
/// The `std` feature detects them at run time. Without it, only those that the build enables count.
///
/// ```
/// use subnormal::batch::Level;
/// assert_eq!(Level::available().next(), Some(Level::Portable));
/// assert_eq!(Level::available().last(), Some(Level::best()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Level {
    /// Plain Rust. It has four lanes where that pays, which become NEON on AArch64.
    Portable,
    /// Eight lanes of AVX2, or four for binary64.
    Avx2,
    /// Sixteen lanes of AVX-512 F, CD, BW, DQ and VL, or eight for binary64.
    Avx512,
}

#[cfg(all(feature = "std", target_arch = "x86_64"))]
macro_rules! has {
    ($($feature:tt),+) => { $(std::is_x86_feature_detected!($feature))&&+ };
}

#[cfg(not(all(feature = "std", target_arch = "x86_64")))]
macro_rules! has {
    ($($feature:tt),+) => { cfg!(all(target_arch = "x86_64", $(target_feature = $feature),+)) };
}

impl Level {
    /// Whether this CPU has the level.
    #[inline]
    pub fn is_available(self) -> bool {
        match self {
            Self::Portable => true,
            Self::Avx2 => has!("avx2"),
            Self::Avx512 => has!("avx512f", "avx512cd", "avx512bw", "avx512dq", "avx512vl"),
        }
    }

    /// The levels that this CPU has, slowest first.
    #[inline]
    pub fn available() -> impl DoubleEndedIterator<Item = Self> {
        [Self::Portable, Self::Avx2, Self::Avx512].into_iter().filter(|level| level.is_available())
    }

    /// The fastest level that this CPU has.
    #[inline]
    pub fn best() -> Self {
        Self::available().next_back().unwrap_or(Self::Portable)
    }
}
