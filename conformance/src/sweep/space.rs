//! The sets of cases that a sweep covers, cut into numbered blocks.

use serde::{Deserialize, Serialize};

use crate::cases::Rng;
use crate::operation::{Operands, Operation, Type};

/// The number of cases in a block, which is the unit of work.
pub const BLOCK: usize = 1 << BLOCK_BITS;
const BLOCK_BITS: u32 = 12;
const FRACTION_BITS: u32 = 23;
const FRACTION: u32 = (1 << FRACTION_BITS) - 1;

/// Fractions at which carries and ties change: a run of ones from either end, or a lone bit.
const BOUNDARIES: [u32; 64] = {
    let mut fractions = [0; 64];
    let mut bit = 0;
    while bit < FRACTION_BITS as usize {
        fractions[bit] = FRACTION >> bit;
        fractions[23 + bit] = (2 << bit) & FRACTION;
        if bit < 16 {
            fractions[46 + bit] = (FRACTION << (bit * 4 / 3 + 1)) & FRACTION;
        }
        bit += 1;
    }
    (fractions[62], fractions[63]) = (0x40_0001, 0x55_5555);
    fractions
};

/// Fewer of them, for three operands.
const FEW_BOUNDARIES: [u32; 8] =
    [0, 1, 0xFFF, 0x1000, 0x40_0000, 0x40_0001, FRACTION - 1, FRACTION];

/// Hard partners: both ends of the subnormal and normal ranges, the neighbours of 1, a number
/// whose products are often ties, and one whose quotients never end.
const PARTNERS: [u32; 8] = [
    0x0000_0001,
    0x807F_FFFF,
    0x0080_0001,
    0x3F7F_FFFF,
    0xBF80_0001,
    0x3FC0_0000,
    0x3EAA_AAAB,
    0x7F7F_FFFF,
];

/// Powers of two that take numbers to and beyond each end of the range.
const POWERS: [i32; 8] = [i32::MIN, -277, -150, -24, -1, 24, 277, i32::MAX];

/// Fused multiply-adds that cancel, or round twice through binary64. The first four have their
/// first operand swept, and the others their addend.
const FUSED_PARTNERS: [[u32; 3]; 8] = [
    [0, 0x3F80_0001, 0xBF80_0002],
    [0, 0x1CFF_F001, 0x0001_0002],
    [0, 0x3FC0_0000, 0x8000_0001],
    [0, 0x3F7F_FFFF, 0xFF7F_FFFF],
    [0x3F80_0001, 0x3F80_0001, 0],
    [0x9700_0800, 0x1CFF_F001, 0],
    [0x3F80_0001, 0x3F7F_FFFE, 0],
    [0x7F7F_FFFF, 0x3FC0_0000, 0],
];

/// A set of cases for an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Space {
    /// Every value of a single operand of at most 32 bits.
    All,
    /// 2^32 values of a 64-bit operand: every upper word, with a lower word near a tie.
    Wide,
    /// Every pair of exponents, crossed with boundary significands.
    Exponents,
    /// Every value of one operand against hard partners.
    Partners,
}

/// The operands of a block, a column each. A 64-bit operand has its upper half in the second.
pub(super) type Columns = [[u32; BLOCK]; 3];

impl Space {
    /// Each space by name.
    pub const NAMES: [(&str, Self); 4] = [
        ("all", Self::All),
        ("wide", Self::Wide),
        ("exponents", Self::Exponents),
        ("partners", Self::Partners),
    ];

    /// The spaces that suit an operation.
    pub fn of(operation: Operation) -> &'static [Self] {
        match operation.operands() {
            [ty] if ty.width() <= 32 => &[Self::All],
            [_] => &[Self::Wide],
            _ => &[Self::Exponents, Self::Partners],
        }
    }

    /// The number of blocks, which is a power of two.
    pub fn blocks(self, operation: Operation) -> u64 {
        let case_bits = match (self, operation.operands()) {
            (Self::All, types) => types[0].width(),
            (Self::Wide, _) | (Self::Exponents, [_, _, _]) => 32,
            (Self::Exponents, _) => 30,
            (Self::Partners, [Type::F32, Type::F32]) => 36,
            (Self::Partners, _) => 35,
        };
        1 << (case_bits - BLOCK_BITS)
    }

    /// Writes the block at `position`. Positions are scattered over the space, so that any run of
    /// them is a fair sample: an odd multiplier permutes them, and the golden ratio spreads best.
    pub(super) fn fill(self, operation: Operation, position: u64, columns: &mut Columns) {
        const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
        let blocks = self.blocks(operation);
        let block = (position * (GOLDEN >> (64 - blocks.ilog2()) | 1) % blocks) as u32;
        let (first, partner) = (block << BLOCK_BITS, (block >> (32 - BLOCK_BITS)) as usize);
        let count = |column: &mut [u32; BLOCK]| write(column, |i| first | i as u32);
        match (self, operation.operands()) {
            (Self::All, _) => count(&mut columns[0]),
            (Self::Wide, types) => wide(types[0], first, columns),
            (Self::Exponents, [_, _, _]) => exponent_triples(block, columns),
            (Self::Exponents, types) => exponent_pairs(types[1], block, columns),
            (Self::Partners, types) => {
                let (operands, swept) = match types {
                    [_, _, _] => (FUSED_PARTNERS[partner], partner / 4 * 2),
                    [_, Type::F32] => ([PARTNERS[partner % 8]; 3], partner / 8),
                    _ => ([POWERS[partner] as u32; 3], 0),
                };
                for (i, column) in columns.iter_mut().enumerate().take(types.len()) {
                    if i == swept { count(column) } else { column.fill(operands[i]) }
                }
            }
        }
    }
}

/// Writes the operands of each case of a block.
pub(super) fn cases(operation: Operation, [a, b, c]: &Columns, cases: &mut [Operands]) {
    let is_wide = operation.operands()[0].width() > 32;
    for (case, ((&a, &b), &c)) in cases.iter_mut().zip(a.iter().zip(b).zip(c)) {
        let [a, b, c] = [a, b, c].map(u64::from);
        *case = if is_wide { [b << 32 | a, 0, 0] } else { [a, b, c] };
    }
}

#[inline]
fn write(column: &mut [u32; BLOCK], value: impl Fn(usize) -> u32) {
    column.iter_mut().enumerate().for_each(|(i, word)| *word = value(i));
}

fn wide(ty: Type, first: u32, [low, high, _]: &mut Columns) {
    // Narrowing a normal binary64 drops 29 bits.
    const HALF: u32 = 1 << 28;
    const TAILS: [u32; 8] = [0, 0, 0, 1, HALF - 1, HALF, HALF + 1, 2 * HALF - 1];
    let mut rng = Rng::new(first.into());
    for (i, (low, high)) in low.iter_mut().zip(high).enumerate() {
        let random = rng.bits(32) as u32;
        let kept = if random & 8 == 0 { 0 } else { random & !(2 * HALF - 1) };
        let value =
            u64::from(first | i as u32) << 32 | u64::from(kept | TAILS[random as usize % 8]);
        // Integers come in every length.
        let shift = (random >> 4 & 63).saturating_sub(24);
        let value = match ty {
            Type::Signed(_) => (value as i64 >> shift) as u64,
            Type::Unsigned(_) => value >> shift,
            _ => value,
        };
        (*low, *high) = (value as u32, (value >> 32) as u32);
    }
}

/// The block's number holds each operand's sign and exponent.
fn exponent_pairs(second: Type, block: u32, [a, b, _]: &mut Columns) {
    let (high, low) = (block >> 9, block % 512);
    for (row, (a, b)) in a.chunks_exact_mut(64).zip(b.chunks_exact_mut(64)).enumerate() {
        a.copy_from_slice(&BOUNDARIES.map(|fraction| high << FRACTION_BITS | fraction));
        b.fill(match second {
            Type::F32 => low << FRACTION_BITS | BOUNDARIES[row],
            _ => (low * 64 + row as u32).wrapping_sub(256 * 64),
        });
    }
}

/// The factors have every pair of exponents. The addend has both signs, and 64 exponents: the
/// least, the greatest, and those at which it overlaps the product.
fn exponent_triples(block: u32, [a, b, c]: &mut Columns) {
    let (first, second, group) = (block & 0xFF, block >> 8 & 0xFF, block >> 16);
    let sign = (block.count_ones() % 2) << 8;
    write(a, |i| (sign | first) << FRACTION_BITS | FEW_BOUNDARIES[i % 8]);
    write(b, |i| second << FRACTION_BITS | FEW_BOUNDARIES[i / 8 % 8]);
    write(c, |i| {
        let addend = group * 8 + i as u32 / 512;
        let exponent = match addend / 2 {
            0 => 0,
            63 => 255,
            near => (first + second + near).saturating_sub(127 + 36).min(254),
        };
        ((addend % 2) << 8 | exponent) << FRACTION_BITS | FEW_BOUNDARIES[i / 64 % 8]
    });
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_blocks_of_a_space_hold_each_value_once() {
        let mut columns = [[0; BLOCK]; 3];
        let mut seen = Vec::new();
        for position in 0..Space::All.blocks(Operation::FromF16) {
            Space::All.fill(Operation::FromF16, position, &mut columns);
            seen.extend(columns[0]);
        }
        seen.sort_unstable();
        assert!(seen.into_iter().eq(0..1 << 16));
    }

    #[test]
    fn every_pair_of_signs_and_exponents_has_a_block() {
        let mut columns = [[0; BLOCK]; 3];
        let pairs = (0..Space::Exponents.blocks(Operation::Add)).map(|position| {
            Space::Exponents.fill(Operation::Add, position, &mut columns);
            (columns[0][0] >> FRACTION_BITS, columns[1][0] >> FRACTION_BITS)
        });
        assert_eq!(pairs.collect::<HashSet<_>>().len(), 512 * 512);
    }

    #[test]
    fn the_boundary_fractions_are_distinct_and_include_both_ends() {
        let fractions = HashSet::from(BOUNDARIES);
        assert_eq!(fractions.len(), BOUNDARIES.len());
        assert!(FEW_BOUNDARIES.iter().all(|fraction| fractions.contains(fraction)));
    }
}
