//! The layout of binary32 and of the 16-bit formats.

/// An IEEE 754 binary format of at most 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

impl Format {
    /// binary32.
    pub const SINGLE: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    /// binary16.
    pub const HALF: Self = Self { exponent_bits: 5, fraction_bits: 10 };
    /// bfloat16: the top half of a binary32.
    pub const BFLOAT: Self = Self { exponent_bits: 8, fraction_bits: 7 };

    /// The width of the fraction field.
    pub const fn fraction_bits(self) -> u32 {
        self.fraction_bits
    }

    /// How many fewer fraction bits the format has than binary32.
    pub const fn missing_fraction_bits(self) -> u32 {
        FRACTION_BITS - self.fraction_bits
    }

    /// How many fewer bits the format has than binary32.
    pub const fn missing_bits(self) -> u32 {
        31 - self.exponent_bits - self.fraction_bits
    }

    /// The exponent field of infinities and NaNs.
    pub const fn special_field(self) -> u32 {
        (1 << self.exponent_bits) - 1
    }

    /// The exponent field of 1.0.
    pub const fn bias(self) -> u32 {
        self.special_field() / 2
    }

    /// Positive infinity.
    pub const fn infinity(self) -> u32 {
        self.special_field() << self.fraction_bits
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
pub const INFINITY: u32 = Format::SINGLE.infinity();
/// The fraction bit that makes a NaN quiet.
pub const QUIET: u32 = MIN_NORMAL >> 1;
/// The positive quiet NaN with no payload.
pub const NAN: u32 = INFINITY | QUIET;

/// `2^exponent`, for exponents from -126 to 127.
pub const fn power_of_two(exponent: i32) -> u32 {
    ((BIAS as i32 + exponent) as u32) << FRACTION_BITS
}
