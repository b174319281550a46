//! Vulkan's list of the instructions that must obey `DenormFlushToZero`, and sets of them.

use std::fmt;

use serde::{Deserialize, Serialize};
use spirv::{GlslStd450Op as Glsl, Op};

/// An instruction whose subnormal results must become zeros under `DenormFlushToZero`.
///
/// `Display` gives the name that reports and profiles use, such as `OpFMul` or `Sqrt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MustFlush {
    /// A core instruction.
    Core(Op),
    /// An instruction of `GLSL.std.450`.
    Glsl(Glsl),
}

macro_rules! list {
    ($($core:ident)*; $($glsl:ident)*) => {
        &[$(MustFlush::Core(Op::$core),)* $(MustFlush::Glsl(Glsl::$glsl),)*]
    };
}

impl MustFlush {
    /// The list, from "Precision and Operation of SPIR-V Instructions" in Vulkan's specification.
    pub const ALL: &[Self] = list! {
        FConvert FNegate FAdd FSub FMul FmaKHR FDiv FRem FMod
        VectorTimesScalar MatrixTimesScalar VectorTimesMatrix MatrixTimesVector MatrixTimesMatrix
        OuterProduct Dot
        GroupNonUniformFMin GroupNonUniformFMax AtomicFAddEXT AtomicFMinEXT AtomicFMaxEXT
        DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse;

        Round RoundEven Trunc FAbs Floor Ceil Fract Radians Degrees
        Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Atan2
        Pow Exp Log Exp2 Log2 Sqrt InverseSqrt Determinant MatrixInverse Modf ModfStruct
        FMin FMax FClamp NMin NMax NClamp FMix Step SmoothStep Fma UnpackHalf2x16
        Length Distance Cross Normalize FaceForward Reflect Refract
    };

    /// Its bit in a [`Flushes`], or 0 if it is not on the list.
    fn bit(self) -> u128 {
        Self::ALL.iter().position(|&listed| listed == self).map_or(0, |place| 1 << place)
    }
}

impl fmt::Display for MustFlush {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Core(op) => write!(f, "Op{op:?}"),
            Self::Glsl(function) => write!(f, "{function:?}"),
        }
    }
}

/// A set of [`MustFlush`] instructions. In JSON it is an array of their names.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "Vec<String>", try_from = "Vec<String>")]
pub struct Flushes(u128);

impl Flushes {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// The whole list.
    pub const ALL: Self = Self((1 << MustFlush::ALL.len()) - 1);

    /// Whether the set has the instruction.
    pub fn contains(self, instruction: MustFlush) -> bool {
        self.0 & instruction.bit() != 0
    }

    /// The instructions that both sets have.
    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The members, in the list's order.
    pub fn iter(self) -> impl Iterator<Item = MustFlush> {
        MustFlush::ALL.iter().copied().filter(move |&instruction| self.contains(instruction))
    }
}

impl FromIterator<MustFlush> for Flushes {
    fn from_iter<I: IntoIterator<Item = MustFlush>>(instructions: I) -> Self {
        Self(instructions.into_iter().fold(0, |bits, instruction| bits | instruction.bit()))
    }
}

impl fmt::Debug for Flushes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(Vec::from(*self)).finish()
    }
}

impl From<Flushes> for Vec<String> {
    fn from(set: Flushes) -> Self {
        set.iter().map(|instruction| instruction.to_string()).collect()
    }
}

impl TryFrom<Vec<String>> for Flushes {
    type Error = String;

    fn try_from(names: Vec<String>) -> Result<Self, String> {
        let named = |name: &String| {
            let found = Self::ALL.iter().find(|instruction| instruction.to_string() == *name);
            found.ok_or_else(|| format!("{name:?} is not an instruction that must flush"))
        };
        names.iter().map(named).collect()
    }
}
