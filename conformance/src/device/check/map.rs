//! Counts of cases by the exponents of their first two operands.

use serde::{Serialize, Serializer};

use crate::oracle::operation::{Operands, Type};

/// The bands along each side: one for zeros and subnormals, 32 for normal numbers, and one for
/// infinities and NaNs.
pub const BANDS: usize = 34;

/// A count for each pair of bands. In JSON it is a list of `[first, second, count]`, without zeros.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map(Vec<u64>);

/// A float's band by its exponent field, or an integer's by the length of its magnitude.
fn band(ty: Type, bits: u64) -> usize {
    let (level, top) = match ty.format() {
        Some(format) => {
            (format.exponent(bits) as usize, format.exponent(format.infinity()) as usize)
        }
        None => {
            let magnitude = ty.integer(bits).unsigned_abs();
            ((u128::BITS - magnitude.leading_zeros()) as usize, ty.width() as usize + 1)
        }
    };
    level.checked_sub(1).map_or(0, |above| 1 + above * (BANDS - 2) / (top - 1))
}

impl Default for Map {
    fn default() -> Self {
        Self(vec![0; BANDS * BANDS])
    }
}

impl Map {
    pub(super) fn add(&mut self, types: &[Type], [a, b, _]: Operands) {
        self.0[band(types[0], a) + BANDS * types.get(1).map_or(0, |&ty| band(ty, b))] += 1;
    }

    /// The count for the bands of the first and second operand.
    pub fn get(&self, first: usize, second: usize) -> u64 {
        self.0[first + BANDS * second]
    }

    /// The bands of the first and second operand and the count, wherever that is not zero.
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize, u64)> {
        let counted = self.0.iter().enumerate().filter(|&(_, &count)| count > 0);
        counted.map(|(at, &count)| (at % BANDS, at / BANDS, count))
    }
}

impl Serialize for Map {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.cells())
    }
}

#[test]
fn the_outer_bands_hold_only_the_extremes() {
    let floats = [0x8000_0000, 0x007F_FFFF, 0x0080_0000, 0x3F80_0000, 0x7F7F_FFFF, 0xFF80_0000];
    assert_eq!(floats.map(|bits| band(Type::F32, bits)), [0, 0, 1, 16, 32, 33]);
    assert_eq!(
        [0, 1, 0xFFFF_FFFF, 0x8000_0000].map(|bits| band(Type::Signed(32), bits)),
        [0, 1, 1, 32]
    );
}
