//! Two integers as one of twice the width.

use super::{Cond, Double, Int, Machine, Word};

/// An integer made of two words, for a machine that has none as wide.
#[derive(Clone, Copy, Debug)]
pub struct Pair<M> {
    /// The upper half.
    pub high: Word<M>,
    /// The lower half.
    pub low: Word<M>,
}

impl<M: Machine> Pair<M> {
    /// The last place of a word. Below the width, `amount ^ LAST` is `LAST - amount`.
    const LAST: u32 = M::BITS - 1;

    /// A word, extended with zeros.
    #[inline(always)]
    pub fn extend(low: Word<M>) -> Self {
        Self { high: Word::from(0), low }
    }

    /// The halves of the machine's own double word.
    #[inline(always)]
    pub fn split(wide: M::Wide) -> Self {
        Self { high: Word(wide.high()), low: Word(wide.low()) }
    }

    /// A shift, as whether it moves a whole word, and how far it moves besides.
    #[inline(always)]
    fn steps(amount: Word<M>, short: bool) -> (Cond<M>, Word<M>) {
        if short { (false.into(), amount) } else { (amount.gt(Self::LAST), amount & Self::LAST) }
    }

    /// Shifts right. `signed` fills with the top bit, and `sticky` keeps a sticky bit.
    #[inline(always)]
    fn shift_right(
        self,
        (whole_word, amount): (Cond<M>, Word<M>),
        signed: bool,
        sticky: bool,
    ) -> Self {
        let high =
            whole_word.select(if signed { self.high.sign_mask() } else { 0.into() }, self.high);
        let low =
            whole_word.select(if sticky { Word(self.high_sticky()) } else { self.high }, self.low);
        // The bits that cross between the words move left by the width less `amount`, which is out
        // of range if that is zero. So they move by 1 and then by the rest.
        let crossing = (high << 1) << (amount ^ Self::LAST);
        Self {
            high: if signed { high.shr_signed(amount) } else { high >> amount },
            low: crossing | if sticky { low.shr_sticky(amount) } else { low >> amount },
        }
    }
}

macro_rules! bitwise {
    ($($name:ident),*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            Self::join(self.high.0.$name(other.high.0), self.low.0.$name(other.low.0))
        }
    )*};
}

macro_rules! orders {
    ($($name:ident),*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> M::Bool {
            (self.high.$name(other.high) | (self.high.eq(other.high) & self.low.lt(other.low))).0
        }
    )*};
}

macro_rules! as_the_half {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $name($($argument: $type),*) -> $result {
            M::$name($($argument),*)
        }
    )*};
}

impl<M: Machine> Int for Pair<M> {
    type Bool = M::Bool;
    const BITS: u32 = 2 * M::BITS;
    const IS_PAIR: bool = true;

    bitwise!(and, or, xor);
    orders!(lt, lt_signed);
    as_the_half! {
        truth(value: bool) -> M::Bool;
        both(a: M::Bool, b: M::Bool) -> M::Bool;
        either(a: M::Bool, b: M::Bool) -> M::Bool;
        not(a: M::Bool) -> M::Bool;
        may_hold(condition: M::Bool) -> bool;
    }

    #[inline(always)]
    fn constant(value: u64) -> Self {
        Self::join(M::constant(value.unbounded_shr(M::BITS)), M::constant(value))
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let low = self.low + other.low;
        let carry = low.lt(self.low).then(1);
        Self { high: self.high + other.high + carry, low }
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let borrow = self.low.lt(other.low).then(1);
        Self { high: self.high - other.high - borrow, low: self.low - other.low }
    }

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let Self { high, low } = self.mul_halves(other);
        Self { high: high + self.high * other.low + self.low * other.high, low }
    }

    #[inline(always)]
    fn shl(self, amount: Self) -> Self {
        let (whole_word, amount) = Self::steps(amount.low, false);
        let moved = Self::select(whole_word.0, Self::join(self.low.0, M::constant(0)), self);
        moved.shl_short(amount.0)
    }

    #[inline(always)]
    fn shr(self, amount: Self) -> Self {
        self.shift_right(Self::steps(amount.low, false), false, false)
    }

    #[inline(always)]
    fn shr_signed(self, amount: Self) -> Self {
        self.shift_right(Self::steps(amount.low, false), true, false)
    }

    #[inline(always)]
    fn shr_sticky(self, amount: Self) -> Self {
        self.shift_right(Self::steps(amount.low, false), false, true)
    }

    #[inline(always)]
    fn leading_zeros(self) -> Self {
        let short = self.high.eq(0);
        Self::extend(short.select(self.low, self.high).leading_zeros() + short.then(M::BITS))
    }

    #[inline(always)]
    fn eq(self, other: Self) -> M::Bool {
        (self.high.eq(other.high) & self.low.eq(other.low)).0
    }

    #[inline(always)]
    fn select(condition: M::Bool, yes: Self, no: Self) -> Self {
        let condition = Cond(condition);
        Self { high: condition.select(yes.high, no.high), low: condition.select(yes.low, no.low) }
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self {
            high: self.high.min(other.high),
            low: Cond(self.lt(other)).select(self.low, other.low),
        }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self {
            high: self.high.max(other.high),
            low: Cond(self.lt(other)).select(other.low, self.low),
        }
    }

    #[inline(always)]
    fn negate_if(self, condition: M::Bool) -> Self {
        let (condition, borrow) = (Cond(condition), self.low.nonzero());
        let high = condition.select(-(self.high + borrow), self.high);
        Self { high, low: self.low.negate_if(condition) }
    }

    #[inline(always)]
    fn nonzero(self) -> Self {
        Self::extend((self.high | self.low).nonzero())
    }
}

impl<M: Machine> Double<M> for Pair<M> {
    #[inline(always)]
    fn join(high: M, low: M) -> Self {
        Self { high: Word(high), low: Word(low) }
    }

    #[inline(always)]
    fn high(self) -> M {
        self.high.0
    }

    #[inline(always)]
    fn low(self) -> M {
        self.low.0
    }

    #[inline(always)]
    fn shl_short(self, amount: M) -> Self {
        // In two steps, for the reason that `shift_right` gives.
        let amount = Word(amount);
        let crossing = (self.low >> 1) >> (amount ^ Self::LAST);
        Self { high: (self.high << amount) | crossing, low: self.low << amount }
    }

    #[inline(always)]
    fn shr_signed_sticky(self, amount: M, short: bool) -> Self {
        self.shift_right(Self::steps(Word(amount), short), true, true)
    }

    #[inline(always)]
    fn normalize(self) -> (Self, M) {
        let short = self.high.eq(0);
        let moved = Self::select(short.0, Self::join(self.low.0, M::constant(0)), self);
        let shift = (moved.high | 1).leading_zeros();
        (moved.shl_short(shift.0), (shift + short.then(M::BITS)).0)
    }
}

impl<M: Machine> Machine for Pair<M> {
    type Wide = Pair<Self>;

    #[inline(always)]
    fn mul_halves(self, other: Self) -> Self {
        Self::split(self.low.0.mul_wide(other.low.0))
    }
}
