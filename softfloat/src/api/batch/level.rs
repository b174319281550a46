//! Which instructions a CPU has.

/// A set of instructions that [`batch`](super) can run on.
///
/// The `cpuid` feature, which `std` enables, detects them at run time. Without it,
/// only those that the build enables count.
///
/// ```
/// use subnormal::batch::Level;
/// assert_eq!(Level::available().next(), Some(Level::Portable));
/// assert_eq!(Level::available().last(), Some(Level::best()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Level {
    /// What every CPU of the target has. That is four lanes where they pay: SSE2 on x86-64, and
    /// elsewhere plain Rust, which becomes NEON on AArch64.
    Portable,
    /// Eight lanes of AVX2 with FMA, or four for binary64.
    Avx2,
    /// Sixteen lanes of AVX-512 F, CD, BW, DQ and VL, or eight for binary64.
    Avx512,
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
crate::detect::features!(avx2: "avx2", "fma");
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
crate::detect::features!(avx512: "avx512f", "avx512cd", "avx512bw", "avx512dq", "avx512vl");

impl Level {
    /// Whether this CPU has the level.
    #[inline]
    pub fn is_available(self) -> bool {
        match self {
            Self::Portable => true,
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Self::Avx2 => avx2::get(),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Self::Avx512 => avx512::get(),
            #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
            Self::Avx2 | Self::Avx512 => false,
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
        if Self::Avx512.is_available() {
            Self::Avx512
        } else if Self::Avx2.is_available() {
            Self::Avx2
        } else {
            Self::Portable
        }
    }

    /// The level itself, or a panic if this CPU lacks it.
    #[inline]
    #[track_caller]
    pub(in crate::api) fn checked(self) -> Self {
        assert!(self.is_available(), "this CPU lacks {self:?}");
        self
    }

    /// This level, or a narrower one if there are too few elements to fill its vector.
    #[inline]
    pub(super) fn narrowed_to(self, length: usize) -> Self {
        if length >= self.lanes() {
            self
        } else if length >= Self::Avx2.lanes() && Self::Avx2.is_available() {
            Self::Avx2
        } else {
            Self::Portable
        }
    }

    /// The lanes of its widest machine, which are a multiple of those of its others.
    #[inline]
    pub(super) fn lanes(self) -> usize {
        match self {
            Self::Portable => 4,
            Self::Avx2 => 8,
            Self::Avx512 => 16,
        }
    }
}
