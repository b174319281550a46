//! The types of operands and results, and their bit patterns.

use std::cmp::Ordering;
use std::num::FpCategory;

use subnormal::{BF16, F16, F32, F64, Float};

/// The type of an operand or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// IEEE 754 binary16.
    F16,
    /// bfloat16.
    Bf16,
    /// IEEE 754 binary32.
    F32,
    /// IEEE 754 binary64.
    F64,
    /// A two's complement integer of this many bits.
    Signed(u32),
    /// An unsigned integer of this many bits.
    Unsigned(u32),
    /// 0 or 1.
    Bool,
    /// 0 less, 1 equal, 2 greater, 3 unordered.
    Order,
    /// 0 NaN, 1 infinite, 2 zero, 3 subnormal, 4 normal.
    Class,
}

impl Type {
    /// The number of bits in a value.
    #[inline]
    pub const fn width(self) -> u32 {
        match self {
            Self::F16 | Self::Bf16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
            Self::Signed(width) | Self::Unsigned(width) => width,
            Self::Bool => 1,
            Self::Order => 2,
            Self::Class => 3,
        }
    }

    /// The number of hex digits in a value.
    #[inline]
    pub const fn digits(self) -> usize {
        self.width().div_ceil(4) as usize
    }

    /// The number that `bits` stands for in an integer type.
    #[inline]
    pub const fn integer(self, bits: u64) -> i128 {
        match self {
            Self::Signed(width) => ((bits << (64 - width)) as i64 >> (64 - width)) as i128,
            _ => bits as i128,
        }
    }

    /// The largest bit pattern.
    #[inline]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    /// The fields of a floating-point type.
    #[inline]
    pub const fn format(self) -> Option<Format> {
        match self {
            Self::F16 => Some(Format::F16),
            Self::Bf16 => Some(Format::BF16),
            Self::F32 => Some(Format::F32),
            Self::F64 => Some(Format::F64),
            _ => None,
        }
    }
}

/// The field widths of a binary floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// The width of the exponent field.
    pub exponent_bits: u32,
    /// The width of the fraction field.
    pub fraction_bits: u32,
}

impl Format {
    /// IEEE 754 binary16.
    pub const F16: Self = Self { exponent_bits: 5, fraction_bits: 10 };
    /// bfloat16.
    pub const BF16: Self = Self { exponent_bits: 8, fraction_bits: 7 };
    /// IEEE 754 binary32.
    pub const F32: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    /// IEEE 754 binary64.
    pub const F64: Self = Self { exponent_bits: 11, fraction_bits: 52 };

    /// The exponent field of 1.0.
    #[inline]
    pub const fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The sign bit.
    #[inline]
    pub const fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    /// The smallest normal number, which is also the implicit bit of a significand.
    #[inline]
    pub const fn min_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    /// Positive infinity.
    #[inline]
    pub const fn infinity(self) -> u64 {
        self.sign() - self.min_normal()
    }

    /// The bit that makes a NaN quiet.
    #[inline]
    pub const fn quiet_bit(self) -> u64 {
        self.min_normal() >> 1
    }

    /// The exponent field of `bits`.
    #[inline]
    pub const fn exponent(self, bits: u64) -> i32 {
        ((bits & self.infinity()) >> self.fraction_bits) as i32
    }

    /// The fraction field of `bits`.
    #[inline]
    pub const fn fraction(self, bits: u64) -> u64 {
        bits & (self.min_normal() - 1)
    }

    /// Whether `bits` is a NaN.
    #[inline]
    pub const fn is_nan(self, bits: u64) -> bool {
        bits & (self.sign() - 1) > self.infinity()
    }
}

/// A Rust type that the `subnormal` crate takes.
pub trait FromBits {
    /// The value with this bit pattern.
    fn from_bits(bits: u64) -> Self;
}

/// A Rust type that the `subnormal` crate returns.
pub trait IntoBits {
    /// Its bit pattern, as in an outcome.
    fn into_bits(self) -> u64;
}

macro_rules! integers {
    ($($integer:ty as $unsigned:ty),*) => {$(
        impl FromBits for $integer {
            #[inline]
            fn from_bits(bits: u64) -> Self {
                bits as Self
            }
        }

        impl IntoBits for $integer {
            #[inline]
            fn into_bits(self) -> u64 {
                (self as $unsigned).into()
            }
        }
    )*};
}

integers!(i16 as u16, u16 as u16, i32 as u32, u32 as u32, i64 as u64, u64 as u64);

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl FromBits for $float {
            #[inline]
            fn from_bits(bits: u64) -> Self {
                Self::from_bits_u64(bits)
            }
        }

        impl IntoBits for $float {
            #[inline]
            fn into_bits(self) -> u64 {
                self.to_bits_u64()
            }
        }
    )*};
}

floats!(F16, BF16, F32, F64);

impl IntoBits for bool {
    #[inline]
    fn into_bits(self) -> u64 {
        self.into()
    }
}

impl IntoBits for Option<Ordering> {
    #[inline]
    fn into_bits(self) -> u64 {
        self.map_or(3, |order| (order as i64 + 1) as u64)
    }
}

impl IntoBits for FpCategory {
    #[inline]
    fn into_bits(self) -> u64 {
        match self {
            Self::Nan => 0,
            Self::Infinite => 1,
            Self::Zero => 2,
            Self::Subnormal => 3,
            Self::Normal => 4,
        }
    }
}

impl<Second: IntoBits> IntoBits for (F32, Second) {
    #[inline]
    fn into_bits(self) -> u64 {
        self.0.into_bits() << 32 | self.1.into_bits()
    }
}
