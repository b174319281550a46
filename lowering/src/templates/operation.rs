//! The scalar operations that all instructions expand into.

use std::cmp::Ordering;

use subnormal::Rounding;
use subnormal::format::Format;
use subnormal::routines::Integer;

use super::Function;

/// A scalar operation with one result. Operands and results are words, except that a comparison
/// gives a truth value. A 64-bit operand is two words, the low one first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a * b + c`, rounded once.
    Fma,
    /// `a / b`.
    Div,
    /// The square root.
    Sqrt,
    /// C's `fmod`.
    Fmod,
    /// The remainder with the sign of the divisor, rounded once.
    Modulo,
    /// IEEE 754's remainder.
    Remainder,
    /// `-a`.
    Neg,
    /// `|a|`.
    Abs,
    /// 1 or -1, and +0 for either zero or a NaN.
    Sign,
    /// `a` held to [+0, 1], and +0 for a NaN.
    Saturate,
    /// IEEE 754's `minimumNumber`.
    Min,
    /// IEEE 754's `maximumNumber`.
    Max,
    /// Whether `a` stands in this relation to `b`.
    Compare(Relation),
    /// Rounds to an integral value.
    Integral(Rounding),
    /// `a * 2^b`, for a signed word `b`.
    Ldexp,
    /// The fraction that `frexp` gives.
    FrexpFraction,
    /// The power that `frexp` gives.
    FrexpPower,
    /// The fractional part that `modf` gives.
    ModfFraction,
    /// Rounds to a 16-bit format.
    Narrow(Format, Rounding),
    /// Converts from a 16-bit format.
    Widen(Format),
    /// One word of the binary64 with the same value.
    ToDouble(Part),
    /// Rounds a binary64.
    FromDouble(Rounding),
    /// One word of the rounded and saturated integer. A NaN gives 0.
    ToInteger(Integer, Rounding, Part),
    /// Rounds an integer. One narrower than a word comes extended.
    FromInteger(Integer, Rounding),
    /// `a / b` within Vulkan's error bound.
    ApproximateDiv,
    /// A function within Vulkan's error bound, for subnormal operands and results too.
    Approximate(Function),
}

/// A word of a 64-bit result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// Bits 0 to 31.
    Low,
    /// Bits 32 to 63.
    High,
}

impl Operation {
    /// The number of operand words.
    pub fn arity(self) -> usize {
        use Operation::*;
        match self {
            Fma => 3,
            Add | Sub | Mul | Div | ApproximateDiv | Fmod | Modulo | Remainder | Min | Max
            | Compare(_) | Ldexp => 2,
            FromDouble(_) | FromInteger(Integer { bits: 64, .. }, _) => 2,
            Approximate(function) => function.arity(),
            _ => 1,
        }
    }
}

/// A set of the four ways in which two numbers can relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relation(u8);

impl Relation {
    /// The first is less.
    pub const LESS: Self = Self(1);
    /// They are equal.
    pub const EQUAL: Self = Self(2);
    /// The first is greater.
    pub const GREATER: Self = Self(4);
    /// One is a NaN.
    pub const UNORDERED: Self = Self(8);

    /// SPIR-V's twelve comparisons.
    pub const INSTRUCTIONS: [(spirv::Op, Self); 12] = {
        use spirv::Op::*;
        let (less, equal, greater, nan) = (Self::LESS, Self::EQUAL, Self::GREATER, Self::UNORDERED);
        [
            (FOrdEqual, equal),
            (FUnordEqual, equal.or(nan)),
            (FOrdNotEqual, less.or(greater)),
            (FUnordNotEqual, less.or(greater).or(nan)),
            (FOrdLessThan, less),
            (FUnordLessThan, less.or(nan)),
            (FOrdGreaterThan, greater),
            (FUnordGreaterThan, greater.or(nan)),
            (FOrdLessThanEqual, less.or(equal)),
            (FUnordLessThanEqual, less.or(equal).or(nan)),
            (FOrdGreaterThanEqual, greater.or(equal)),
            (FUnordGreaterThanEqual, greater.or(equal).or(nan)),
        ]
    };

    /// The union.
    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether the set has this outcome of a comparison, where `None` is unordered.
    pub fn includes(self, ordering: Option<Ordering>) -> bool {
        let outcome = match ordering {
            Some(Ordering::Less) => Self::LESS,
            Some(Ordering::Equal) => Self::EQUAL,
            Some(Ordering::Greater) => Self::GREATER,
            None => Self::UNORDERED,
        };
        self.0 & outcome.0 != 0
    }
}
