//! Operators for a machine's words and truth values.

use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

use super::Machine;

/// A 32-bit word. Operators wrap, comparisons are unsigned unless named otherwise, and a `u32` may
/// stand wherever a second word is expected.
#[derive(Clone, Copy, Debug)]
pub struct Word<M>(pub M);

/// A truth value, one per lane.
#[derive(Clone, Copy)]
pub struct Cond<M: Machine>(pub M::Bool);

impl<M: Machine> From<u32> for Word<M> {
    #[inline(always)]
    fn from(value: u32) -> Self {
        Self(M::constant(value))
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident = $primitive:ident),*) => {$(
        impl<M: Machine, Other: Into<Self>> $operator<Other> for Word<M> {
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

impl<M: Machine> Neg for Word<M> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::from(0) - self
    }
}

macro_rules! primitives {
    ($($name:ident -> $result:ident),*) => {$(
        #[doc = concat!("See [`Machine::", stringify!($name), "`].")]
        #[inline(always)]
        pub fn $name(self, other: impl Into<Self>) -> $result<M> {
            $result(M::$name(self.0, other.into().0))
        }
    )*};
}

impl<M: Machine> Word<M> {
    primitives!(min -> Word, max -> Word, min_signed -> Word, max_signed -> Word, shr_signed -> Word);
    primitives!(eq -> Cond, lt -> Cond, lt_signed -> Cond);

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
    pub fn within(self, start: u32, end: u32) -> Cond<M> {
        (self - start).lt(end - start)
    }

    /// Whether the top bit is set.
    #[inline(always)]
    pub fn is_negative(self) -> Cond<M> {
        self.lt_signed(0)
    }

    /// See [`Machine::nonzero`].
    #[inline(always)]
    pub fn nonzero(self) -> Self {
        Self(self.0.nonzero())
    }

    /// See [`Machine::leading_zeros`].
    #[inline(always)]
    pub fn leading_zeros(self) -> Self {
        Self(self.0.leading_zeros())
    }

    /// See [`Machine::headroom`].
    #[inline(always)]
    pub fn headroom(self) -> Self {
        Self(self.0.headroom())
    }

    /// The two's complement where the condition holds, and the word itself elsewhere.
    #[inline(always)]
    pub fn negate_if(self, condition: Cond<M>) -> Self {
        condition.select(-self, self)
    }

    /// Shifts right by less than 32, and sets the lowest bit if any one was shifted out.
    ///
    /// That "sticky" bit is all that rounding needs to know of what lies far below the last place.
    #[inline(always)]
    pub fn shr_sticky(self, amount: impl Into<Self>) -> Self {
        let amount = amount.into();
        let kept = self >> amount;
        kept | (self ^ (kept << amount)).nonzero()
    }
}

impl<M: Machine> Cond<M> {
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

    /// See [`Machine::may_hold`].
    #[inline(always)]
    pub fn may_hold(self) -> bool {
        M::may_hold(self.0)
    }
}

impl<M: Machine> From<bool> for Cond<M> {
    #[inline(always)]
    fn from(value: bool) -> Self {
        Self(M::truth(value))
    }
}

impl<M: Machine> BitAnd for Cond<M> {
    type Output = Self;
    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(M::both(self.0, other.0))
    }
}

impl<M: Machine> BitOr for Cond<M> {
    type Output = Self;
    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(M::either(self.0, other.0))
    }
}

impl<M: Machine> Not for Cond<M> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(M::not(self.0))
    }
}
