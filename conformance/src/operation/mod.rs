//! The table of operations: each one's TestFloat-style name, operands and result.

/// The operands of one case as bit patterns. Those that an operation lacks are zero.
pub type Operands = [u64; 3];

/// What an operation gave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Outcome {
    /// The result's bit pattern. Of two results, the first is in the upper half.
    pub bits: u64,
    /// TestFloat's flag byte, with 0x20 for a denormal operand.
    pub flags: u8,
}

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

    /// The largest bit pattern.
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    /// The fields of a floating-point type.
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
    pub const fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The sign bit.
    pub const fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    /// The smallest normal number, which is also the implicit bit of a significand.
    pub const fn min_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    /// Positive infinity.
    pub const fn infinity(self) -> u64 {
        self.sign() - self.min_normal()
    }

    /// The bit that makes a NaN quiet.
    pub const fn quiet_bit(self) -> u64 {
        self.min_normal() >> 1
    }

    /// The exponent field of `bits`.
    pub const fn exponent(self, bits: u64) -> i32 {
        ((bits & self.infinity()) >> self.fraction_bits) as i32
    }

    /// The fraction field of `bits`.
    pub const fn fraction(self, bits: u64) -> u64 {
        bits & (self.min_normal() - 1)
    }

    /// Whether `bits` is a NaN.
    pub const fn is_nan(self, bits: u64) -> bool {
        bits & (self.sign() - 1) > self.infinity()
    }
}

macro_rules! operations {
    ($($variant:ident $name:literal ($($operand:expr),+) -> ($($result:expr),+);)+) => {
        /// An operation of the `subnormal` crate.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Operation {
            $(#[doc = concat!("`", $name, "`")] $variant,)+
        }

        impl Operation {
            /// Every operation.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// TestFloat's name for it, or one in the same style.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }

            /// The types of its operands.
            pub const fn operands(self) -> &'static [Type] {
                use Type::*;
                match self { $(Self::$variant => &[$($operand),+],)+ }
            }

            /// The types of its results. Only `frexp` and `modf` have two.
            pub const fn results(self) -> &'static [Type] {
                use Type::*;
                match self { $(Self::$variant => &[$($result),+],)+ }
            }
        }
    };
}

operations! {
    Add "f32_add" (F32, F32) -> (F32);
    Sub "f32_sub" (F32, F32) -> (F32);
    Mul "f32_mul" (F32, F32) -> (F32);
    MulAdd "f32_mulAdd" (F32, F32, F32) -> (F32);
    Div "f32_div" (F32, F32) -> (F32);
    Sqrt "f32_sqrt" (F32) -> (F32);
    Rem "f32_rem" (F32, F32) -> (F32);
    Fmod "f32_fmod" (F32, F32) -> (F32);
    RoundToInt "f32_roundToInt" (F32) -> (F32);
    RoundToIntExact "f32_roundToIntExact" (F32) -> (F32);
    Scalbn "f32_scalbn" (F32, Signed(32)) -> (F32);
    Eq "f32_eq" (F32, F32) -> (Bool);
    Lt "f32_lt" (F32, F32) -> (Bool);
    Le "f32_le" (F32, F32) -> (Bool);
    EqSignaling "f32_eq_signaling" (F32, F32) -> (Bool);
    LtQuiet "f32_lt_quiet" (F32, F32) -> (Bool);
    LeQuiet "f32_le_quiet" (F32, F32) -> (Bool);
    CompareQuiet "f32_compare_quiet" (F32, F32) -> (Order);
    CompareSignaling "f32_compare_signaling" (F32, F32) -> (Order);
    Min "f32_min" (F32, F32) -> (F32);
    Max "f32_max" (F32, F32) -> (F32);
    ToI16 "f32_to_i16" (F32) -> (Signed(16));
    ToU16 "f32_to_ui16" (F32) -> (Unsigned(16));
    ToI32 "f32_to_i32" (F32) -> (Signed(32));
    ToU32 "f32_to_ui32" (F32) -> (Unsigned(32));
    ToI64 "f32_to_i64" (F32) -> (Signed(64));
    ToU64 "f32_to_ui64" (F32) -> (Unsigned(64));
    ToF16 "f32_to_f16" (F32) -> (F16);
    ToBf16 "f32_to_bf16" (F32) -> (Bf16);
    ToF64 "f32_to_f64" (F32) -> (F64);
    FromI16 "i16_to_f32" (Signed(16)) -> (F32);
    FromU16 "ui16_to_f32" (Unsigned(16)) -> (F32);
    FromI32 "i32_to_f32" (Signed(32)) -> (F32);
    FromU32 "ui32_to_f32" (Unsigned(32)) -> (F32);
    FromI64 "i64_to_f32" (Signed(64)) -> (F32);
    FromU64 "ui64_to_f32" (Unsigned(64)) -> (F32);
    FromF16 "f16_to_f32" (F16) -> (F32);
    FromBf16 "bf16_to_f32" (Bf16) -> (F32);
    FromF64 "f64_to_f32" (F64) -> (F32);
    I32ToF16 "i32_to_f16" (Signed(32)) -> (F16);
    U32ToF16 "ui32_to_f16" (Unsigned(32)) -> (F16);
}
