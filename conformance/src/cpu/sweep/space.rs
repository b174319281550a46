//! The sets of cases that a sweep covers, cut into numbered blocks.

use serde::{Deserialize, Serialize};

use crate::oracle::cases::{Cases, Rng};
use crate::oracle::operation::{Format, Operands, Operation, Type};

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
    /// Every pair of 16-bit operands.
    Pairs,
    /// 2^30 cases of the kinds that `subnormal gen` writes, where there are too many to list.
    Aimed,
}

/// The operands of a block, a column each.
type Columns = [[u32; BLOCK]; 3];

/// The operands of a block.
pub(super) struct Block {
    /// They are here if they fit in 32 bits.
    pub columns: Box<Columns>,
    /// They are here if they don't, and in any case after a call of [`Block::cases`].
    pub cases: Vec<Operands>,
    has_cases: bool,
}

impl Block {
    pub fn new() -> Self {
        Self { columns: Box::new([[0; BLOCK]; 3]), cases: vec![[0; 3]; BLOCK], has_cases: false }
    }

    /// The operands of each case. Checks against the FPU's vector instructions never need them.
    pub fn cases(&mut self) -> &[Operands] {
        if !std::mem::replace(&mut self.has_cases, true) {
            let [a, b, c] = &*self.columns;
            for (case, ((&a, &b), &c)) in self.cases.iter_mut().zip(a.iter().zip(b).zip(c)) {
                *case = [a, b, c].map(u64::from);
            }
        }
        &self.cases
    }

    fn set_cases(&mut self, cases: impl Iterator<Item = Operands>) {
        self.cases.iter_mut().zip(cases).for_each(|(slot, case)| *slot = case);
        self.has_cases = true;
    }
}

impl Space {
    /// Each space by name.
    pub const NAMES: [(&str, Self); 6] = [
        ("all", Self::All),
        ("wide", Self::Wide),
        ("exponents", Self::Exponents),
        ("partners", Self::Partners),
        ("pairs", Self::Pairs),
        ("aimed", Self::Aimed),
    ];

    /// The spaces that suit an operation.
    pub fn of(operation: Operation) -> &'static [Self] {
        match operation.operands() {
            [ty] if ty.width() <= 32 => &[Self::All],
            [_] if operation.results() == [Type::F32] => &[Self::Wide],
            [_] => &[Self::Wide, Self::Aimed],
            [Type::F32, _] if operation.kind().is_fixed_point() => &[Self::Aimed],
            [Type::F32, _] if operation.kind().is_elementary() => &[Self::Exponents, Self::Aimed],
            [Type::F32, ..] => &[Self::Exponents, Self::Partners],
            [Type::F64, Type::F64] => &[Self::Exponents, Self::Aimed],
            [Type::F16 | Type::Bf16, Type::Signed(_)] => &[Self::Partners],
            [Type::F16 | Type::Bf16, _] => &[Self::Pairs],
            _ => &[Self::Aimed],
        }
    }

    /// The number of blocks, which is a power of two.
    pub fn blocks(self, operation: Operation) -> u64 {
        let case_bits = match (self, operation.operands()) {
            (Self::All, types) => types[0].width(),
            (Self::Wide | Self::Pairs, _) | (Self::Exponents, [_, _, _] | [Type::F64, _]) => 32,
            (Self::Exponents | Self::Aimed, _) => 30,
            (Self::Partners, [Type::F16 | Type::Bf16, _]) => 26,
            (Self::Partners, [Type::F32, Type::F32]) => 36,
            (Self::Partners, _) => 35,
        };
        1 << (case_bits - BLOCK_BITS)
    }

    /// Writes the block at `position`. Positions are scattered over the space, so that any run of
    /// them is a fair sample: an odd multiplier permutes them, and the golden ratio spreads best.
    pub(super) fn fill(self, operation: Operation, position: u64, into: &mut Block) {
        const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
        let blocks = self.blocks(operation);
        let block = (position * (GOLDEN >> (64 - blocks.ilog2()) | 1) % blocks) as u32;
        let (first, partner) = (block << BLOCK_BITS, (block >> (32 - BLOCK_BITS)) as usize);
        let count = |column: &mut [u32; BLOCK]| write(column, |i| first | i as u32);
        into.has_cases = false;
        let columns = &mut *into.columns;
        match (self, operation.operands()) {
            (Self::All, _) => count(&mut columns[0]),
            (Self::Wide, types) => into.set_cases(wide(types[0], first)),
            (Self::Aimed, _) => {
                into.set_cases(Cases::new(operation, block.into()).starting_at(first.into()));
                if operation.fits_words() {
                    for (operand, column) in into.columns.iter_mut().enumerate() {
                        write(column, |i| into.cases[i][operand] as u32);
                    }
                }
            }
            (Self::Pairs, _) => {
                write(&mut columns[0], |i| first & 0xFFFF | i as u32);
                columns[1].fill(first >> 16);
            }
            (Self::Partners, [Type::F16 | Type::Bf16, _]) => {
                // The far powers, and then every one from -504 to 511.
                let row = first as usize >> 16;
                let power = POWERS.get(row).copied().unwrap_or(row as i32 - 512);
                write(&mut columns[0], |i| first & 0xFFFF | i as u32);
                columns[1].fill(power as u32);
            }
            (Self::Exponents, [Type::F64, _]) => into.set_cases(double_exponent_pairs(block)),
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

#[inline]
fn write(column: &mut [u32; BLOCK], value: impl Fn(usize) -> u32) {
    column.iter_mut().enumerate().for_each(|(i, word)| *word = value(i));
}

fn wide(ty: Type, first: u32) -> impl Iterator<Item = Operands> {
    // Narrowing a normal binary64 drops 29 bits.
    const HALF: u32 = 1 << 28;
    const TAILS: [u32; 8] = [0, 0, 0, 1, HALF - 1, HALF, HALF + 1, 2 * HALF - 1];
    let mut rng = Rng::new(first.into());
    (0..BLOCK).map(move |i| {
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
        [value, 0, 0]
    })
}

/// A case's number holds each binary64 operand's sign and exponent, in 12 bits, and then which of 16
/// fractions each has.
fn double_exponent_pairs(block: u32) -> impl Iterator<Item = Operands> {
    const WIDTH: u32 = Format::F64.fraction_bits;
    const ONES: u64 = (1 << WIDTH) - 1;
    const HALF: u64 = 1 << (WIDTH - 1);
    // Carries and ties change at either end, and where a product or a pair of words is split.
    const FRACTIONS: [u64; 16] = [
        0,
        1,
        3,
        (1 << 26) - 1,
        1 << 26,
        (1 << 32) - 1,
        1 << 32,
        ONES / 3,
        HALF - 1,
        HALF,
        HALF + 1,
        ONES - (1 << 32) + 1,
        ONES - (1 << 26) + 1,
        ONES - 2,
        ONES - 1,
        ONES,
    ];
    let first = u64::from(block) << BLOCK_BITS;
    (first..first + BLOCK as u64).map(|case| {
        let [a, b] = [case >> 4, case].map(|choice| FRACTIONS[choice as usize % 16]);
        [(case >> 20) << WIDTH | a, (case >> 8 & 0xFFF) << WIDTH | b, 0]
    })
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
        let mut block = Block::new();
        let mut seen = Vec::new();
        for position in 0..Space::All.blocks(Operation::FromF16) {
            Space::All.fill(Operation::FromF16, position, &mut block);
            seen.extend(block.columns[0]);
        }
        seen.sort_unstable();
        assert!(seen.into_iter().eq(0..1 << 16));
    }

    #[test]
    fn every_pair_of_signs_and_exponents_has_a_block() {
        let mut block = Block::new();
        let pairs = (0..Space::Exponents.blocks(Operation::Add)).map(|position| {
            Space::Exponents.fill(Operation::Add, position, &mut block);
            (block.columns[0][0] >> FRACTION_BITS, block.columns[1][0] >> FRACTION_BITS)
        });
        assert_eq!(pairs.collect::<HashSet<_>>().len(), 512 * 512);
    }

    #[test]
    fn every_run_of_first_operands_meets_every_second_operand() {
        let (operation, mut block) = (Operation::named("f16_add").unwrap(), Block::new());
        let starts = (0..Space::Pairs.blocks(operation)).map(|position| {
            Space::Pairs.fill(operation, position, &mut block);
            let [a, b, _] = &*block.columns;
            assert_eq!((a[BLOCK - 1] - a[0], b[BLOCK - 1]), (BLOCK as u32 - 1, b[0]));
            b[0] << 16 | a[0]
        });
        let mut starts: Vec<_> = starts.collect();
        starts.sort_unstable();
        assert!(starts.into_iter().eq((0..=u32::MAX).step_by(BLOCK)));
    }

    #[test]
    fn the_boundary_fractions_are_distinct_and_include_both_ends() {
        let fractions = HashSet::from(BOUNDARIES);
        assert_eq!(fractions.len(), BOUNDARIES.len());
        assert!(FEW_BOUNDARIES.iter().all(|fraction| fractions.contains(fraction)));
    }
}
