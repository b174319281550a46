//! The types of operands and results, and their bit patterns.

use std::cmp::Ordering;
use std::num::FpCategory;

use subnormal::{Arch, BF16, F16, F32, F64, Float};

/// Evaluates `$body` with `$T` standing for the one of the listed Rust types whose [`Type`] is `$ty`.
/// This is how a type chosen at run time reaches generic code.
macro_rules! with_type {
    ($ty:expr, [$($rust:ty),+], $T:ident => $body:expr) => {
        match $ty {
            $(<$rust as $crate::oracle::operation::Element>::TYPE => {
                type $T = $rust;
                $body
            })+
            _ => panic!("no operation has such a type"),
        }
    };
}

/// [`with_type`] for the four formats.
macro_rules! with_float {
    ($ty:expr, $F:ident => $body:expr) => {
        $crate::oracle::operation::types::with_type!(
            $ty, [subnormal::F16, subnormal::BF16, subnormal::F32, subnormal::F64], $F => $body
        )
    };
}

/// [`with_type`] for the formats that have a bound of the catalog.
macro_rules! with_format {
    (Float, $ty:expr, $F:ident => $body:expr) => {
        $crate::oracle::operation::types::with_float!($ty, $F => $body)
    };
    (Elementary, $ty:expr, $F:ident => $body:expr) => {
        $crate::oracle::operation::types::with_type!(
            $ty, [subnormal::F16, subnormal::BF16, subnormal::F32], $F => $body
        )
    };
}

/// The same formats as a list.
macro_rules! formats {
    (Float) => {
        &Type::FLOATS
    };
    (Elementary) => {
        &[Type::F16, Type::Bf16, Type::F32]
    };
}

/// [`with_type`] for both sides of a conversion.
macro_rules! with_conversion {
    ($operation:expr, $From:ident, $To:ident => $body:expr) => {
        $crate::oracle::operation::types::with_conversion!($operation, $From, $To => $body;
            F16: BF16 F32 F64, BF16: F16 F32 F64, F32: F16 BF16 F64, F64: F16 BF16 F32)
    };
    ($operation:expr, $From:ident, $To:ident => $body:expr; $($to:ident: $($from:ident)+),+) => {
        match $operation.results()[0] {
            $(<subnormal::$to as $crate::oracle::operation::Element>::TYPE => {
                type $To = subnormal::$to;
                $crate::oracle::operation::types::with_type!($operation.operands()[0],
                    [$(subnormal::$from,)+ i16, u16, i32, u32, i64, u64], $From => $body)
            })+
            _ => panic!("a conversion gives a float"),
        }
    };
}
pub(crate) use {formats, with_conversion, with_float, with_format, with_type};

/// The type of an operand or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// The floating-point types.
    pub const FLOATS: [Self; 4] = [Self::F16, Self::Bf16, Self::F32, Self::F64];

    /// The types that can be converted: [`Self::FLOATS`], and then the integers.
    pub const NUMBERS: &[Self] = {
        use Type::{Bf16, F16, F32, F64, Signed as I, Unsigned as U};
        &[F16, Bf16, F32, F64, I(16), U(16), I(32), U(32), I(64), U(64)]
    };

    /// Its name, which for a number is TestFloat's.
    pub fn name(self) -> String {
        match self {
            Self::Signed(width) => format!("i{width}"),
            Self::Unsigned(width) => format!("ui{width}"),
            _ => format!("{self:?}").to_lowercase(),
        }
    }

    /// A list of just this one of [`Self::NUMBERS`].
    pub(super) const fn alone(self) -> &'static [Self] {
        with_type!(self, [F16, BF16, F32, F64, i16, u16, i32, u32, i64, u64], T => T::TYPES)
    }

    /// Whether it is a format that has every value of the type `other`.
    pub const fn holds_all_of(self, other: Self) -> bool {
        match (self.format(), other.format()) {
            (Some(ours), Some(theirs)) => {
                ours.exponent_bits >= theirs.exponent_bits
                    && ours.fraction_bits >= theirs.fraction_bits
            }
            (Some(ours), None) => ours.fraction_bits >= other.width(),
            (None, _) => false,
        }
    }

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

    /// The number 1.
    #[inline]
    pub const fn one(self) -> u64 {
        self.bias() as u64 * self.min_normal()
    }

    /// `bits` without its sign.
    #[inline]
    pub const fn magnitude(self, bits: u64) -> u64 {
        bits & (self.sign() - 1)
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
        self.magnitude(bits) > self.infinity()
    }

    /// Whether the architecture takes `bits` for a quiet NaN.
    #[inline]
    pub const fn is_quiet_nan(self, bits: u64, arch: Arch) -> bool {
        self.is_nan(bits) && (bits & self.quiet_bit() != 0) != matches!(arch, Arch::MipsLegacy)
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

/// The first of two results.
impl<First: IntoBits, Second> IntoBits for (First, Second) {
    #[inline]
    fn into_bits(self) -> u64 {
        self.0.into_bits()
    }
}

/// What `total_cmp` returns, as IEEE 754's `totalOrder` predicate.
impl IntoBits for Ordering {
    #[inline]
    fn into_bits(self) -> u64 {
        self.is_le().into()
    }
}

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

/// A Rust type that stands for a [`Type`].
pub trait Element: IntoBits + Copy {
    /// That type.
    const TYPE: Type;
}

macro_rules! elements {
    ($($rust:ty = $ty:expr),* $(,)?) => {$(
        impl Element for $rust {
            const TYPE: Type = $ty;
        }
    )*};
}

elements! {
    F16 = Type::F16, BF16 = Type::Bf16, F32 = Type::F32, F64 = Type::F64,
    i16 = Type::Signed(16), i32 = Type::Signed(32), i64 = Type::Signed(64),
    u16 = Type::Unsigned(16), u32 = Type::Unsigned(32), u64 = Type::Unsigned(64),
    bool = Type::Bool, Ordering = Type::Bool, Option<Ordering> = Type::Order, FpCategory = Type::Class,
}

/// What a method returns: one element, or a pair.
pub(super) trait Results {
    const TYPES: &'static [Type];

    /// The bit pattern of each, and zero for a second that there is not.
    fn into_patterns(self) -> [u64; 2];
}

impl<T: Element> Results for T {
    const TYPES: &'static [Type] = &[T::TYPE];

    #[inline]
    fn into_patterns(self) -> [u64; 2] {
        [self.into_bits(), 0]
    }
}

impl<A: Element, B: Element> Results for (A, B) {
    const TYPES: &'static [Type] = &[A::TYPE, B::TYPE];

    #[inline]
    fn into_patterns(self) -> [u64; 2] {
        [self.0.into_bits(), self.1.into_bits()]
    }
}
