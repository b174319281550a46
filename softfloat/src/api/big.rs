//! Just enough long arithmetic, on the stack, to scale a decimal by a power of ten.

/// The longest number is a dividend for 5^1130, with 2,701 bits.
const WORDS: usize = 43;

/// A natural number.
pub(super) struct Big {
    /// The least significant first. The last that is in use is not zero.
    words: [u64; WORDS],
    length: usize,
}

impl Big {
    /// The number with these decimal digits.
    pub fn from_digits(digits: impl Iterator<Item = u8>) -> Self {
        const FULL: u64 = 10_u64.pow(u64::MAX.ilog10());
        let mut number = Self { words: [0; WORDS], length: 0 };
        let (mut scale, mut group) = (1, 0);
        for digit in digits {
            (scale, group) = (scale * 10, group * 10 + u64::from(digit));
            if scale == FULL {
                number.multiply_add(scale, group);
                (scale, group) = (1, 0);
            }
        }
        number.multiply_add(scale, group);
        number
    }

    /// Its length in bits.
    pub fn bits(&self) -> u32 {
        self.length.checked_sub(1).map_or(0, |last| 64 * last as u32 + self.words[last].ilog2() + 1)
    }

    pub fn lowest_word(&self) -> u64 {
        self.words[0]
    }

    /// Multiplies by `base^exponent`.
    #[inline]
    pub fn multiply_by_power(&mut self, base: u64, exponent: u32) {
        factors(base, exponent).for_each(|factor| self.multiply_add(factor, 0));
    }

    /// Divides by `base^exponent`, rounding down, and says whether anything was left over.
    #[inline]
    pub fn divide_by_power(&mut self, base: u64, exponent: u32) -> bool {
        factors(base, exponent).fold(false, |inexact, factor| inexact | (self.divide(factor) != 0))
    }

    fn multiply_add(&mut self, factor: u64, mut carry: u64) {
        for word in &mut self.words[..self.length] {
            let sum = u128::from(*word) * u128::from(factor) + u128::from(carry);
            (*word, carry) = (sum as u64, (sum >> 64) as u64);
        }
        if carry != 0 {
            self.words[self.length] = carry;
            self.length += 1;
        }
    }

    /// Gives the remainder.
    fn divide(&mut self, divisor: u64) -> u64 {
        let (divisor, mut rest) = (u128::from(divisor), 0);
        for word in self.words[..self.length].iter_mut().rev() {
            let dividend = rest << 64 | u128::from(*word);
            (*word, rest) = ((dividend / divisor) as u64, dividend % divisor);
        }
        self.length -= usize::from(self.words[..self.length].last() == Some(&0));
        rest as u64
    }
}

/// Words whose product is `base^exponent`.
#[inline]
fn factors(base: u64, exponent: u32) -> impl Iterator<Item = u64> {
    let most = u64::MAX.ilog(base);
    (0..exponent).step_by(most as usize).map(move |done| base.pow(most.min(exponent - done)))
}
