//! Machines that also have floating-point instructions.

use super::{Machine, Word};

/// A machine that can compute on its words as floats: binary32 in 32 bits, and binary64 in 64.
///
/// Results are correctly rounded, to nearest-even, wherever operands and result are zero or normal.
/// Nothing is promised of subnormals, nor of which NaN comes out.
pub trait Native: Machine {
    /// The sum.
    fn float_add(self, other: Self) -> Self;
    /// The difference.
    fn float_sub(self, other: Self) -> Self;
    /// The product.
    fn float_mul(self, other: Self) -> Self;
    /// The quotient.
    fn float_div(self, other: Self) -> Self;
    /// The square root, if there is an instruction for it.
    fn float_sqrt(self) -> Option<Self>;
    /// `self * factor + addend`, rounded once, if there is an instruction for it.
    fn float_mul_add(self, factor: Self, addend: Self) -> Option<Self>;
}

macro_rules! operations {
    ($($name:ident),*) => {$(
        #[doc = concat!("See [`Native::", stringify!($name), "`].")]
        #[inline(always)]
        pub fn $name(self, other: Self) -> Self {
            Self(self.0.$name(other.0))
        }
    )*};
}

impl<M: Native> Word<M> {
    operations!(float_add, float_sub, float_mul, float_div);

    /// See [`Native::float_sqrt`].
    #[inline(always)]
    pub fn float_sqrt(self) -> Option<Self> {
        Some(Self(self.0.float_sqrt()?))
    }

    /// See [`Native::float_mul_add`].
    #[inline(always)]
    pub fn float_mul_add(self, factor: Self, addend: Self) -> Option<Self> {
        Some(Self(self.0.float_mul_add(factor.0, addend.0)?))
    }

    /// The float with the other sign.
    #[inline(always)]
    pub fn float_neg(self) -> Self {
        self ^ (1_u64 << (M::BITS - 1))
    }

    /// The rounded sum of two floats, and exactly what it lacks of the true sum.
    ///
    /// This is Knuth's TwoSum. It finds the share of each term that went into the sum, and adds up
    /// what is left of both.
    #[inline(always)]
    pub fn two_sum(self, other: Self) -> [Self; 2] {
        let sum = self.float_add(other);
        let share = sum.float_sub(other);
        let other_share = sum.float_sub(share);
        [sum, self.float_sub(share).float_add(other.float_sub(other_share))]
    }
}
