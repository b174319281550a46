//! Every format against `rustc_apfloat` and the primitive types.
//!
//! The conformance crate holds the flags, the flushing and the architectures to their own oracles.

mod arithmetic;
mod bare;
mod environment;
mod host;
#[cfg(all(feature = "num-traits", feature = "serde"))]
mod interop;
mod like_std;
mod text;

use subnormal::Float;

/// A seeded stream of bit patterns, most of them near an edge of some kind.
struct Samples(u64);

impl Samples {
    fn random(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 ^ (self.0 >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9).rotate_left(32)
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.random() % limit
    }

    /// Random bits, or a run of ones in zeros or of zeros in ones, which makes ties and carries.
    fn pattern(&mut self) -> u64 {
        let run = (u64::MAX >> self.below(64)) << self.below(64);
        [self.random(), self.random() & run, run, !run, 0][self.below(5) as usize]
    }

    /// A number. Its exponent is often at an end of the range, or close to that of 1 or of `near`.
    fn number<F: Float>(&mut self, near: u64) -> u64 {
        let format = F::FORMAT;
        let (fields, place) = (u64::from(format.special_field()) + 1, format.fraction_bits());
        let centre =
            [0, format.bias().into(), near >> place, self.random()][self.below(4) as usize];
        let spread = [1, 2, u64::from(place) + 12][self.below(3) as usize];
        let field = centre.wrapping_add(self.below(2 * spread)).wrapping_sub(spread) % fields;
        let fraction = self.pattern() ^ if self.below(4) == 0 { near } else { 0 };
        (self.random() & format.sign()) | (field << place) | (fraction % format.min_normal())
    }

    /// Three numbers. The third is often so close to the product of the others that they cancel.
    fn numbers<F: Float>(&mut self) -> [u64; 3] {
        let a = self.number::<F>(0);
        let b = self.number::<F>(a);
        let product = (F::from_bits_u64(a) * F::from_bits_u64(b)).to_bits_u64();
        [a, b, self.number::<F>(product)]
    }
}
