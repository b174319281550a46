//! The arithmetic in which the functions' formulas are written.

use core::ops::{Add, Div, Mul, Sub};

use crate::machine::{Cond, Machine};

/// A positive constant: `significand / 2^128 * 2^exponent`, with the significand's top bit set.
#[derive(Clone, Copy, Debug)]
pub struct Constant {
    /// The leading 128 bits.
    pub significand: u128,
    /// The power of two just above the constant.
    pub exponent: i32,
}

impl Constant {
    /// 1.
    pub const ONE: Self = Self::integer(1);
    /// 2.
    pub const TWO: Self = Self::integer(2);

    /// A positive integer.
    pub const fn integer(value: u128) -> Self {
        let zeros = value.leading_zeros();
        Self { significand: value << zeros, exponent: (u128::BITS - zeros) as i32 }
    }

    /// The constant times `2^power`.
    pub const fn scaled(self, power: i32) -> Self {
        Self { exponent: self.exponent + power, ..self }
    }
}

/// A number with many more bits than a binary32.
///
/// Each operation has a small *relative* error, apart from what a subtraction does to the errors
/// that its operands already have. So a formula that avoids cancellation is good at any precision.
/// Nothing need be right outside a method's stated range, but nothing may panic there.
pub trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// The machine that it is computed on.
    type Machine: Machine;

    /// The nearest that it can come to a constant.
    fn constant(value: Constant) -> Self;
    /// `yes` where the condition holds and `no` elsewhere.
    fn select(condition: Cond<Self::Machine>, yes: Self, no: Self) -> Self;
    /// Whether the sign is negative.
    fn is_negative(self) -> Cond<Self::Machine>;
    /// Whether the magnitude is less than that of `other`. Within one part in 2^13, either answer
    /// may come.
    fn is_smaller(self, other: Self) -> Cond<Self::Machine>;
    /// The magnitude.
    fn abs(self) -> Self;
    /// The number with its sign changed where the condition holds.
    fn negate_if(self, condition: Cond<Self::Machine>) -> Self;
    /// The number times `2^power`.
    fn scaled(self, power: i32) -> Self;

    /// `1 / sqrt(self)`, for a positive number. For zero it is some finite number.
    fn rsqrt(self) -> Self;
    /// `2^self`.
    fn exp2(self) -> Self;
    /// `2^self - 1`.
    fn exp2_m1(self) -> Self;
    /// The natural logarithm of a positive number.
    fn ln(self) -> Self;
    /// `ln(1 + self)`.
    fn ln_1p(self) -> Self;
    /// The sine of an operand's magnitude, which has only 24 bits.
    fn sin(self) -> Self;
    /// The cosine of an operand's magnitude, which has only 24 bits.
    fn cos(self) -> Self;
    /// The angle of the point `(x, self)`, which is not below the x axis.
    fn angle(self, x: Self) -> Self;

    /// [`ln`](Self::ln) for `pow`, which magnifies its error by up to 100.
    #[inline(always)]
    fn fine_ln(self) -> Self {
        self.ln()
    }

    /// The square root of a number that is not negative.
    #[inline(always)]
    fn sqrt(self) -> Self {
        self * self.rsqrt()
    }
}
