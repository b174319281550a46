//! The floating-point formats.
//!
//! [`Format`] describes one as a value. [`Binary`] is a number of one in a machine's word, and is
//! what routines are generic over. The constants of this module are those of binary32.

mod binary;
mod division;
mod root;

pub use binary::{BFloat16, Binary, Binary16, Binary32, Binary32Words, Binary64};
pub use division::LongDivision;
pub(crate) use root::inverse as inverse_root;

/// The widths of the fields of an IEEE 754 binary format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

impl Format {
    /// binary16.
    pub const HALF: Self = Self { exponent_bits: 5, fraction_bits: 10 };
    /// bfloat16: the top half of a binary32.
    pub const BFLOAT: Self = Self { exponent_bits: 8, fraction_bits: 7 };
    /// binary32.
    pub const SINGLE: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    /// binary64.
    pub const DOUBLE: Self = Self { exponent_bits: 11, fraction_bits: 52 };

    /// The width of a number.
    pub const fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    /// The width of the exponent field.
    pub const fn exponent_bits(self) -> u32 {
        self.exponent_bits
    }

    /// The width of the fraction field.
    pub const fn fraction_bits(self) -> u32 {
        self.fraction_bits
    }

    /// The exponent field of infinities and NaNs.
    pub const fn special_field(self) -> u32 {
        (1 << self.exponent_bits) - 1
    }

    /// The exponent field of 1.0.
    pub const fn bias(self) -> u32 {
        self.special_field() / 2
    }

    /// The sign bit.
    pub const fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The smallest normal number.
    pub const fn min_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    /// `2^exponent`, which must be a normal number.
    pub const fn power_of_two(self, exponent: i32) -> u64 {
        (self.bias() as i32 + exponent) as u64 * self.min_normal()
    }

    /// Positive infinity.
    pub const fn infinity(self) -> u64 {
        self.sign() - self.min_normal()
    }

    /// The positive quiet NaN with no payload.
    pub const fn nan(self) -> u64 {
        self.infinity() | (self.min_normal() >> 1)
    }
}

/// The width of binary32's fraction field.
pub const FRACTION_BITS: u32 = Format::SINGLE.fraction_bits;
/// The exponent field of 1.0.
pub const BIAS: u32 = Format::SINGLE.bias();
/// The exponent field of infinities and NaNs.
pub const SPECIAL_FIELD: u32 = Format::SINGLE.special_field();
/// The sign bit.
pub const SIGN: u32 = 1 << 31;
/// All but the sign bit.
pub const MAGNITUDE: u32 = !SIGN;
/// The smallest normal number, which is also a significand's implicit bit.
pub const MIN_NORMAL: u32 = 1 << FRACTION_BITS;
/// The fraction field.
pub const FRACTION: u32 = MIN_NORMAL - 1;
/// 1.0.
pub const ONE: u32 = power_of_two(0);
/// Positive infinity. Larger magnitudes are NaNs.
pub const INFINITY: u32 = Format::SINGLE.infinity() as u32;
/// The fraction bit that makes a NaN quiet.
pub const QUIET: u32 = MIN_NORMAL >> 1;
/// The positive quiet NaN with no payload.
pub const NAN: u32 = INFINITY | QUIET;

/// `2^exponent`, for exponents from -126 to 127.
pub const fn power_of_two(exponent: i32) -> u32 {
    Format::SINGLE.power_of_two(exponent) as u32
}
