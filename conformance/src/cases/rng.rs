//! Random numbers, and random bit patterns of the kinds that decide a rounding.

/// The SplitMix64 generator. A seed gives the same numbers on every machine and in every release.
#[derive(Clone, Debug)]
pub struct Rng(u64);

impl Rng {
    /// Starts the sequence for `seed`.
    pub const fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// `width` uniform bits, from 0 to 64.
    pub fn bits(&mut self, width: u32) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed ^ mixed >> 31) & ones(width)
    }

    /// A number below `bound`.
    pub fn below(&mut self, bound: u32) -> u32 {
        ((self.bits(32) * u64::from(bound)) >> 32) as u32
    }

    /// A number from `low` to `high` inclusive.
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        low + self.below(high.abs_diff(low) + 1) as i32
    }

    /// True one time in `n`.
    pub fn one_in(&mut self, n: u32) -> bool {
        self.below(n) == 0
    }

    /// One of `choices`.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// `width` bits, often with the long runs that carry, borrow or multiply exactly.
    pub(super) fn pattern(&mut self, width: u32) -> u64 {
        let random = self.bits(width);
        let [low, high] = [(); 2].map(|()| ones(self.below(width + 1)));
        let few = random % 4;
        self.pick(&[random, random, random & !low, random | low, low ^ high, few, !few])
            & ones(width)
    }

    /// `value` with its `dropped` low bits at or next to a tie or an exact result.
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
