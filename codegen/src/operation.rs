//! The scalar operations that all instructions expand into.

use std::cmp::Ordering;

use subnormal::Rounding;
use subnormal::format::Format;
use subnormal::routines::Integer;

use crate::Function;

/// A scalar operation with one result, on floats of the format that a [`Method`](crate::Method) names.
///
/// The four conversions between formats are the same under every format: their other side is
/// binary32. Their binary64, like a 64-bit integer, is two words, the low one first.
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

impl Part {
    /// The low word, and then the high one.
    pub const BOTH: [Self; 2] = [Self::Low, Self::High];
}

/// What an operand or a result is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// A 32-bit word.
    Word,
    /// Two words as one value: a binary64.
    Pair,
    /// A truth value.
    Truth,
}

/// Lists operations by their variants. It does not compile unless it names every variant.
macro_rules! every_operation {
    ($($plain:ident),*; $($variant:ident in $operations:expr,)*) => {{
        let _is_exhaustive = |operation| match operation {
            $(Operation::$plain)|* | $(Operation::$variant(..))|* => (),
        };
        let mut all = vec![$(Operation::$plain),*];
        $(all.extend($operations);)*
        all
    }};
}

impl Operation {
    /// Every operation that an instruction can expand into.
    pub fn all() -> Vec<Self> {
        use Operation::*;
        use Rounding::*;
        let (formats, parts) = ([Format::HALF, Format::BFLOAT], Part::BOTH);
        // Those of an `FPRoundingMode` decoration.
        let modes = [NearestEven, TowardZero, Down, Up];
        let integers =
            [8, 16, 32, 64].map(|bits| [true, false].map(|signed| Integer { bits, signed }));
        let conversions = || {
            integers.as_flattened().iter().flat_map(|&integer| modes.map(|mode| (integer, mode)))
        };
        every_operation!(
            Add, Sub, Mul, Fma, Div, Sqrt, Fmod, Modulo, Remainder, Neg, Abs, Sign, Saturate, Min,
            Max, Ldexp, FrexpFraction, FrexpPower, ModfFraction, ApproximateDiv;
            Compare in Relation::all().map(Compare),
            Integral in modes.into_iter().chain([NearestAway]).map(Integral),
            Narrow in formats.into_iter().flat_map(|to| modes.map(|mode| Narrow(to, mode))),
            Widen in formats.map(Widen),
            ToDouble in parts.map(ToDouble),
            FromDouble in modes.into_iter().chain([Odd]).map(FromDouble),
            ToInteger in conversions().flat_map(|(to, mode)| {
                parts.map(|part| ToInteger(to, mode, part)).into_iter().take(words(to))
            }),
            FromInteger in conversions().map(|(from, mode)| FromInteger(from, mode)),
            Approximate in Function::ALL.iter().copied().map(Approximate),
        )
    }

    /// The number of operands.
    pub fn arity(self) -> usize {
        use Operation::*;
        match self {
            Sqrt | Neg | Abs | Sign | Saturate | Integral(_) | FrexpFraction | FrexpPower
            | ModfFraction | Narrow(..) | Widen(_) | ToDouble(_) | ToInteger(..) => 1,
            Add | Sub | Mul | Div | ApproximateDiv | Fmod | Modulo | Remainder | Min | Max
            | Compare(_) | Ldexp | FromDouble(_) => 2,
            Fma => 3,
            FromInteger(from, _) => words(from),
            Approximate(function) => function.arity(),
        }
    }

    /// The sort of the result, and then that of each operand, in code for a format.
    pub fn signature(self, format: Format) -> Vec<Sort> {
        use Operation::*;
        let float = if format == Format::DOUBLE { Sort::Pair } else { Sort::Word };
        let (result, operands) = match self {
            Add | Sub | Mul | Fma | Div | Sqrt | Fmod | Modulo | Remainder | Neg | Abs | Sign
            | Saturate | Min | Max | Integral(_) | FrexpFraction | ModfFraction
            | ApproximateDiv | Approximate(_) => (float, float),
            Ldexp => return vec![float, float, Sort::Word],
            Compare(_) => (Sort::Truth, float),
            FrexpPower | ToInteger(..) => (Sort::Word, float),
            FromInteger(..) => (float, Sort::Word),
            Narrow(..) | Widen(_) | ToDouble(_) | FromDouble(_) => (Sort::Word, Sort::Word),
        };
        [vec![result], vec![operands; self.arity()]].concat()
    }

    /// Whether it converts between binary32 and another format.
    pub fn changes_format(self) -> bool {
        matches!(self, Self::Narrow(..) | Self::Widen(_) | Self::ToDouble(_) | Self::FromDouble(_))
    }

    /// Whether the result is a truth value.
    pub fn gives_truth(self) -> bool {
        use Operation::*;
        match self {
            Compare(_) => true,
            Add | Sub | Mul | Fma | Div | Sqrt | Fmod | Modulo | Remainder | Neg | Abs | Sign
            | Saturate | Min | Max | Integral(_) | Ldexp | FrexpFraction | FrexpPower
            | ModfFraction | Narrow(..) | Widen(_) | ToDouble(_) | FromDouble(_)
            | ToInteger(..) | FromInteger(..) | ApproximateDiv | Approximate(_) => false,
        }
    }
}

fn words(integer: Integer) -> usize {
    integer.bits.div_ceil(u32::BITS) as usize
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

    /// The six comparisons of shading languages, each false and then true for a NaN.
    pub fn all() -> impl Iterator<Item = Self> {
        let (less, equal, greater) = (Self::LESS, Self::EQUAL, Self::GREATER);
        let ordered = [equal, less.or(greater), less, greater, less.or(equal), greater.or(equal)];
        ordered.into_iter().flat_map(|relation| [relation, relation.or(Self::UNORDERED)])
    }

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
