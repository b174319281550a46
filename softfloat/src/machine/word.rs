//! Operators for a machine's words and truth values.

use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

use super::{Int, Machine};

/// A word of a machine. Operators wrap, comparisons are unsigned unless named otherwise, and a
/// constant may stand wherever a second word is expected.
#[derive(Clone, Copy, Debug)]
pub struct Word<M>(pub M);

/// A truth value, one per lane.
#[derive(Clone, Copy)]
pub struct Cond<M: Int>(pub M::Bool);

macro_rules! constants {
    ($($type:ty),*) => {$(
        impl<M: Int> From<$type> for Word<M> {
            #[inline(always)]
            fn from(value: $type) -> Self {
                Self(M::constant(value as u64))
            }
        }
    )*};
}
// Counts are `u32`, masks are `u64`, and a bare literal is an `i32`.
constants!(u32, u64, i32);

macro_rules! operators {
    ($($operator:ident::$method:ident = $primitive:ident),*) => {$(
        impl<M: Int, Other: Into<Self>> $operator<Other> for Word<M> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Other) -> Self {
                Self(M::$primitive(self.0, other.into().0))
            }
        }
    )*};
}
operators!(Add::add = add, Sub::sub = sub, Mul::mul = mul, Shl::shl = shl, Shr::shr = shr);
operators!(BitAnd::bitand = and, BitOr::bitor = or, BitXor::bitxor = xor);

impl<M: Int> Neg for Word<M> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::from(0) - self
    }
}

macro_rules! primitives {
    ($($name:ident -> $result:ident),*) => {$(
        #[doc = concat!("See [`Int::", stringify!($name), "`].")]
        #[inline(always)]
        pub fn $name(self, other: impl Into<Self>) -> $result<M> {
            $result(M::$name(self.0, other.into().0))
        }
    )*};
}

impl<M: Int> Word<M> {
    primitives!(min -> Word, max -> Word, min_signed -> Word, max_signed -> Word, shr_signed -> Word);
    primitives!(shr_sticky -> Word, eq -> Cond, lt -> Cond, lt_signed -> Cond);

    /// Inequality.
    #[inline(always)]
    pub fn ne(self, other: impl Into<Self>) -> Cond<M> {
        !self.eq(other)
    }

    /// Unsigned greater-than.
    #[inline(always)]
    pub fn gt(self, other: impl Into<Self>) -> Cond<M> {
        other.into().lt(self)
    }

    /// Unsigned greater-or-equal.
    #[inline(always)]
    pub fn ge(self, other: impl Into<Self>) -> Cond<M> {
        !self.lt(other)
    }

    /// Whether the word lies in `start..end`. Words below `start` wrap round to large ones, so
    /// one comparison tests both ends.
    #[inline(always)]
    pub fn within(self, start: impl Into<Self>, end: impl Into<Self>) -> Cond<M> {
        let start = start.into();
        (self - start).lt(end.into() - start)
    }

    /// Whether the top bit is set.
    #[inline(always)]
    pub fn is_negative(self) -> Cond<M> {
        self.lt_signed(0)
    }

    /// See [`Int::nonzero`].
    #[inline(always)]
    pub fn nonzero(self) -> Self {
        Self(self.0.nonzero())
    }

    /// See [`Int::leading_zeros`].
    #[inline(always)]
    pub fn leading_zeros(self) -> Self {
        Self(self.0.leading_zeros())
    }

    /// See [`Int::headroom`].
    #[inline(always)]
    pub fn headroom(self) -> Self {
        Self(self.0.headroom())
    }

    /// See [`Int::negate_if`].
    #[inline(always)]
    pub fn negate_if(self, condition: Cond<M>) -> Self {
        Self(self.0.negate_if(condition.0))
    }

    /// All ones if the top bit is set, and zero otherwise.
    #[inline(always)]
    pub fn sign_mask(self) -> Self {
        self.shr_signed(M::BITS - 1)
    }
}

impl<M: Machine> Word<M> {
    /// See [`Machine::mul_halves`].
    #[inline(always)]
    pub fn mul_halves(self, other: Self) -> Self {
        Self(self.0.mul_halves(other.0))
    }
}

impl<M: Int> Cond<M> {
    /// `yes` where the condition holds and `no` elsewhere.
    #[inline(always)]
    pub fn select(self, yes: impl Into<Word<M>>, no: impl Into<Word<M>>) -> Word<M> {
        Word(M::select(self.0, yes.into().0, no.into().0))
    }

    /// `value` where the condition holds and zero elsewhere.
    #[inline(always)]
    pub fn then(self, value: impl Into<Word<M>>) -> Word<M> {
        self.select(value, 0)
    }

    /// See [`Int::may_hold`].
    #[inline(always)]
    pub fn may_hold(self) -> bool {
        M::may_hold(self.0)
    }
}

impl<M: Int> From<bool> for Cond<M> {
    #[inline(always)]
    fn from(value: bool) -> Self {
        Self(M::truth(value))
    }
}

impl<M: Int> BitAnd for Cond<M> {
    type Output = Self;
    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(M::both(self.0, other.0))
    }
}

impl<M: Int> BitOr for Cond<M> {
    type Output = Self;
    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(M::either(self.0, other.0))
    }
}

impl<M: Int> Not for Cond<M> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(M::not(self.0))
    }
}
