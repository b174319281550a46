//! Random numbers, and random bit patterns of the kinds that decide a rounding.

/// The wyrand generator. A seed gives the same numbers on every machine and in every release.
#[derive(Clone, Debug)]
pub struct Rng(u64);

impl Rng {
    /// Starts the sequence for `seed`.
    pub const fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// `width` uniform bits, from 0 to 64.
    #[inline]
    pub fn bits(&mut self, width: u32) -> u64 {
        self.0 = self.0.wrapping_add(0xA076_1D64_78BD_642F);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0xE703_7ED1_A0B4_28DB);
        (product as u64 ^ (product >> 64) as u64) & ones(width)
    }

    /// A number below `bound`.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        ((self.bits(32) * u64::from(bound)) >> 32) as u32
    }

    /// A number from `low` to `high` inclusive.
    #[inline]
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        low + self.below(high.abs_diff(low) + 1) as i32
    }

    /// True one time in `n`.
    #[inline]
    pub fn one_in(&mut self, n: u32) -> bool {
        self.below(n) == 0
    }

    /// One of `choices`.
    #[inline]
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// `width` bits, often with the long runs that carry, borrow or multiply exactly.
    #[inline]
    pub(super) fn pattern(&mut self, width: u32) -> u64 {
        let random = self.bits(width);
        let [low, high, kind, ..] = self.bits(64).to_le_bytes();
        let [low, high] = [low, high].map(|byte| ones(u32::from(byte) * (width + 1) / 256));
        let few = random % 4;
        let kinds = [random, random, random, random & !low, random | low, low ^ high, few, !few];
        kinds[usize::from(kind) % kinds.len()] & ones(width)
    }

    /// `value` with its `dropped` low bits at or next to a tie or an exact result.
    #[inline]
    pub(super) fn near_tie(&mut self, value: u64, dropped: u32) -> u64 {
        let all = ones(dropped);
        let half = all - (all >> 1);
        let stray = 1 << self.below(dropped.max(1));
        let tail = self.pick(&[0, stray, all >> 1, half, half, half + 1, half | stray, all]);
        value & !all | tail & all
    }
}

/// A mask of the `width` low bits.
pub(super) fn ones(width: u32) -> u64 {
    !u64::MAX.unbounded_shl(width)
}
