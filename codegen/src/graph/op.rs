//! The operations of a graph, and what each one computes.

use subnormal::machine::{Int, Machine};
use subnormal::{Env, F32};

use crate::{Function, Operation, Part, Relation};

/// What a node does. Values are 32-bit words, pairs of them or truth values, and a float is its bit
/// pattern: a binary64 is a pair, and a 16-bit float is the low half of a word, under any upper half.
///
/// The integer operations are those of [`Int`]: arithmetic wraps, and a shift by 32 or more
/// gives an unspecified word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The graph's input of this number.
    Input(u32),
    /// The sum.
    Add,
    /// The difference.
    Sub,
    /// The low word of the product.
    Mul,
    /// The high word of the unsigned product.
    MulHigh,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Shift left.
    Shl,
    /// Logical shift right.
    Shr,
    /// Arithmetic shift right.
    Sar,
    /// Unsigned minimum.
    UMin,
    /// Unsigned maximum.
    UMax,
    /// Signed minimum.
    SMin,
    /// Signed maximum.
    SMax,
    /// The number of leading zeros: 32 for zero.
    Clz,
    /// The place of the highest one: -1 for zero.
    Msb,
    /// -1, 0 or 1, as the signed word is negative, zero or positive.
    Signum,
    /// Equal.
    Eq,
    /// Not equal.
    Ne,
    /// Unsigned less-than.
    ULt,
    /// Unsigned less-or-equal.
    ULe,
    /// Signed less-than.
    SLt,
    /// Signed less-or-equal.
    SLe,
    /// The second operand if the first is true, and otherwise the third.
    Select,
    /// Logical and.
    Both,
    /// Logical or.
    Either,
    /// Logical not.
    Not,
    /// The pair of a low and a high word.
    Join,
    /// One word of a pair.
    Part(Part),
    /// The device's own instruction for an operation on binary16 or binary64, whichever the code's
    /// [`Method`](crate::Method) is for. The float instructions below are those of binary32.
    Device(Operation),
    /// The device's float negation.
    FNeg,
    /// The device's float addition.
    FAdd,
    /// The device's float subtraction.
    FSub,
    /// The device's float multiplication.
    FMul,
    /// The device's fused multiply-add. It appears only for targets that have one.
    FFma,
    /// The device's float comparison.
    FCompare(Relation),
    /// The device's conversion of a signed word to a float.
    SToF,
    /// The device's conversion of an unsigned word to a float.
    UToF,
    /// The device's float division, which need not be correctly rounded.
    FDiv,
    /// The device's own version of a function.
    Function(Function),
    /// A derivative or subgroup instruction, which reads its operand from other invocations.
    Across {
        /// Which one, in the numbering of whoever writes the graph out.
        instruction: u16,
        /// Whether its result is a truth value.
        gives_truth: bool,
    },
    /// An exact operation that is not expanded into its template.
    Routine(Operation),
}

impl Op {
    /// The number of operands.
    pub fn arity(self) -> usize {
        use Op::*;
        match self {
            Input(_) => 0,
            Clz | Msb | Signum | Not | FNeg | SToF | UToF | Across { .. } => 1,
            Add | Sub | Mul | MulHigh | And | Or | Xor | Shl | Shr | Sar | UMin | UMax | SMin
            | SMax | Eq | Ne | ULt | ULe | SLt | SLe | Both | Either | FAdd | FSub | FMul
            | FCompare(_) | FDiv => 2,
            Select | FFma => 3,
            Part(_) => 1,
            Join => 2,
            Function(function) => function.arity(),
            Routine(operation) | Device(operation) => operation.arity(),
        }
    }

    /// Whether the result is a truth value.
    pub fn gives_truth(self) -> bool {
        use Op::*;
        match self {
            Eq | Ne | ULt | ULe | SLt | SLe | Both | Either | Not | FCompare(_) => true,
            Input(_) | Add | Sub | Mul | MulHigh | And | Or | Xor | Shl | Shr | Sar | UMin
            | UMax | SMin | SMax | Clz | Msb | Signum | Select | FNeg | FAdd | FSub | FMul
            | FFma | SToF | UToF | FDiv | Function(_) => false,
            Across { gives_truth, .. } => gives_truth,
            Routine(operation) | Device(operation) => operation.gives_truth(),
            Join | Part(_) => false,
        }
    }

    /// Whether the operand at `index` is a truth value.
    pub fn takes_truth(self, index: usize) -> bool {
        use Op::*;
        match self {
            Both | Either | Not => true,
            Select => index == 0,
            Join | Part(_) | Device(_) => false,
            Input(_)
            | Add
            | Sub
            | Mul
            | MulHigh
            | And
            | Or
            | Xor
            | Shl
            | Shr
            | Sar
            | UMin
            | UMax
            | SMin
            | SMax
            | Clz
            | Msb
            | Signum
            | Eq
            | Ne
            | ULt
            | ULe
            | SLt
            | SLe
            | FNeg
            | FAdd
            | FSub
            | FMul
            | FFma
            | FCompare(_)
            | SToF
            | UToF
            | FDiv
            | Function(_)
            | Across { .. }
            | Routine(_) => false,
        }
    }

    /// Whether the operands may be swapped. Those of floats never are: their order can pick a NaN.
    pub(crate) fn is_commutative(self) -> bool {
        use Op::*;
        match self {
            Add | Mul | MulHigh | And | Or | Xor | UMin | UMax | SMin | SMax | Eq | Ne | Both
            | Either => true,
            Join | Part(_) | Device(_) => false,
            Input(_)
            | Sub
            | Shl
            | Shr
            | Sar
            | Clz
            | Msb
            | Signum
            | ULt
            | ULe
            | SLt
            | SLe
            | Select
            | Not
            | FNeg
            | FAdd
            | FSub
            | FMul
            | FFma
            | FCompare(_)
            | SToF
            | UToF
            | FDiv
            | Function(_)
            | Across { .. }
            | Routine(_) => false,
        }
    }

    /// The input's number, if it is an input.
    pub fn input(self) -> Option<usize> {
        if let Self::Input(number) = self { Some(number as usize) } else { None }
    }

    /// The operation, if it is a routine.
    pub fn routine(self) -> Option<Operation> {
        if let Self::Routine(operation) = self { Some(operation) } else { None }
    }

    /// The result for these operands, with truth values as 0 and 1, on a device whose floats follow
    /// IEEE 754. `None` if the operands alone do not fix it.
    #[inline]
    pub fn evaluate(self, [a, b, c]: [u32; 3]) -> Option<u32> {
        let [x, y, z] = [a, b, c].map(F32::from_bits);
        Some(match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::MulHigh => a.mul_high(b),
            Self::And | Self::Both => a & b,
            Self::Or | Self::Either => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.wrapping_shl(b),
            Self::Shr => a.wrapping_shr(b),
            Self::Sar => (a as i32).wrapping_shr(b) as u32,
            Self::UMin => Ord::min(a, b),
            Self::UMax => Ord::max(a, b),
            Self::SMin => a.min_signed(b),
            Self::SMax => a.max_signed(b),
            Self::Clz => a.leading_zeros(),
            Self::Msb => a.checked_ilog2().unwrap_or(u32::MAX),
            Self::Signum => (a as i32).signum() as u32,
            Self::Eq => u32::from(a == b),
            Self::Ne => u32::from(a != b),
            Self::ULt => u32::from(a < b),
            Self::ULe => u32::from(a <= b),
            Self::SLt => u32::from((a as i32) < b as i32),
            Self::SLe => u32::from(a as i32 <= b as i32),
            Self::Select => u32::select(a != 0, b, c),
            Self::Not => u32::from(a == 0),
            Self::FNeg => (-x).to_bits(),
            Self::FAdd => (x + y).to_bits(),
            Self::FSub => (x - y).to_bits(),
            Self::FMul => (x * y).to_bits(),
            Self::FFma => x.mul_add(y, z).to_bits(),
            Self::FCompare(relation) => {
                u32::from(relation.includes(Env::default().compare_quiet(x, y)))
            }
            Self::SToF => F32::from_i32(a as i32).to_bits(),
            Self::UToF => F32::from_u32(a).to_bits(),
            Self::Join | Self::Part(_) | Self::Device(_) => return None,
            Self::Input(_)
            | Self::FDiv
            | Self::Function(_)
            | Self::Across { .. }
            | Self::Routine(_) => return None,
        })
    }
}
