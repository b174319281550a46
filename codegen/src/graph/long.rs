//! The 64-bit machine that the routines of binary64 are recorded on.
//!
//! It is a [`Pair`] of words that also notes which of its values are small. Exponents and shift
//! amounts are, and so their sums and comparisons take one instruction, where a pair's take five.

use subnormal::machine::{Int, Machine, Pair, Word};

use super::{Bits, Value};

/// A recorded 64-bit integer.
#[derive(Clone, Copy)]
pub(crate) struct Long<'g> {
    pub words: Pair<Value<'g>>,
    /// The least and the greatest value that it can have, if both are 32-bit signed integers.
    range: Option<[i64; 2]>,
}

impl<'g> From<Pair<Value<'g>>> for Long<'g> {
    fn from(words: Pair<Value<'g>>) -> Self {
        Self { words, range: None }
    }
}

impl<'g> Long<'g> {
    /// A 32-bit signed integer.
    pub fn signed(word: Bits<'g>) -> Self {
        Self::from(Pair::extend(word)).within([i32::MIN.into(), i32::MAX.into()])
    }

    /// The same value, given that it lies in a range. If that is small, the low word says it all.
    fn within(self, range: [i64; 2]) -> Self {
        if range.iter().any(|&end| i32::try_from(end).is_err()) {
            return self.words.into();
        }
        let low = self.words.low;
        let high = if range[0] < 0 { low.sign_mask() } else { 0.into() };
        Self { words: Pair { high, low }, range: Some(range) }
    }

    /// The result of an operation, and its range if `rule` finds one from those of the operands.
    fn of(
        [a, b]: [Self; 2],
        operation: fn(Pair<Value<'g>>, Pair<Value<'g>>) -> Pair<Value<'g>>,
        rule: impl FnOnce([i64; 2], [i64; 2]) -> [i64; 2],
    ) -> Self {
        let result = Self::from(operation(a.words, b.words));
        a.range.zip(b.range).map_or(result, |(a, b)| result.within(rule(a, b)))
    }

    /// Its greatest value, if it is small and not negative.
    fn ceiling(self) -> Option<i64> {
        self.range.filter(|range| range[0] >= 0).map(|range| range[1])
    }

    /// Its value, if it is a small constant.
    fn places(self) -> Option<u32> {
        self.range.and(self.words.low.0.term.constant())
    }

    /// The low words, if both are small. Extending the sign keeps the signed and the unsigned order.
    fn low_words(self, other: Self) -> Option<[Value<'g>; 2]> {
        self.range.and(other.range).map(|_| [self, other].map(|long| long.words.low.0))
    }

    /// One of two small values, as `choose` picks between their low words.
    fn chosen(self, other: Self, choose: fn(Value<'g>, Value<'g>) -> Value<'g>) -> Option<Self> {
        let [a, b] = self.low_words(other)?;
        let word = Self::from(Pair::extend(Word(choose(a, b))));
        Some(word.within(hull(self.range?, other.range?)))
    }
}

/// The least range that holds two others.
fn hull(a: [i64; 2], b: [i64; 2]) -> [i64; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// A range that holds any bitwise combination of values from two others.
fn bitwise(a: [i64; 2], b: [i64; 2]) -> [i64; 2] {
    let [least, greatest] = hull(a, b);
    let size = (greatest + 1).max(-least).unsigned_abs().next_power_of_two() as i64;
    [if least < 0 { -size } else { 0 }, size - 1]
}

macro_rules! comparisons {
    ($($name:ident),*) => {$(
        fn $name(self, other: Self) -> Value<'g> {
            self.low_words(other).map_or_else(|| self.words.$name(other.words), |[a, b]| a.$name(b))
        }
    )*};
}

macro_rules! extrema {
    ($($name:ident),*) => {$(
        fn $name(self, other: Self) -> Self {
            self.chosen(other, Int::$name).unwrap_or_else(|| self.words.$name(other.words).into())
        }
    )*};
}

impl<'g> Int for Long<'g> {
    type Bool = Value<'g>;
    const BITS: u32 = 64;
    const IS_PAIR: bool = true;

    comparisons!(eq, lt, lt_signed);
    extrema!(max, min_signed, max_signed);

    fn constant(value: u64) -> Self {
        Self::from(Pair::constant(value)).within([value as i64; 2])
    }

    fn add(self, other: Self) -> Self {
        let terms = |Self { words, .. }| [words.high.0.term, words.low.0.term];
        if self.range.is_none() && terms(self) == terms(other) {
            return self.shl(Self::constant(1));
        }
        Self::of([self, other], Int::add, |a, b| [a[0] + b[0], a[1] + b[1]])
    }

    fn sub(self, other: Self) -> Self {
        Self::of([self, other], Int::sub, |a, b| [a[0] - b[1], a[1] - b[0]])
    }

    fn mul(self, other: Self) -> Self {
        let product = Self::from(self.words.mul(other.words));
        self.ceiling().zip(other.ceiling()).map_or(product, |(a, b)| product.within([0, a * b]))
    }

    fn and(self, other: Self) -> Self {
        let result = Self::of([self, other], Int::and, bitwise);
        let ceiling = self.ceiling().into_iter().chain(other.ceiling()).min();
        ceiling.map_or(result, |ceiling| result.within([0, ceiling]))
    }

    fn or(self, other: Self) -> Self {
        Self::of([self, other], Int::or, bitwise)
    }

    fn xor(self, other: Self) -> Self {
        Self::of([self, other], Int::xor, bitwise)
    }

    fn shl(self, amount: Self) -> Self {
        if amount.places() == Some(0) { self } else { self.words.shl(amount.words).into() }
    }

    fn shr(self, amount: Self) -> Self {
        let result = Self::from(self.words.shr(amount.words));
        match (amount.places(), self.ceiling()) {
            (Some(0), _) => self,
            (Some(places), None) => result.within([0, (u64::MAX >> places) as i64]),
            (places, Some(ceiling)) => result.within([0, ceiling >> places.unwrap_or(0)]),
            (None, None) => result,
        }
    }

    fn shr_signed(self, amount: Self) -> Self {
        let result = Self::from(self.words.shr_signed(amount.words));
        amount
            .places()
            .map_or(result, |places| result.within([i64::MIN >> places, i64::MAX >> places]))
    }

    fn shr_sticky(self, amount: Self) -> Self {
        // The bits that are lost are found beside those that are kept, and not from them, which
        // shortens the longest chain of steps in a sum.
        let (Pair { high, low }, amount) = (self.words, amount.words);
        let (is_far, steps) = (amount.low.gt(31), amount.low & 31);
        let lost = is_far.then(low) | ((is_far.select(high, low) << 1) << (steps ^ 31));
        let kept = self.words.shr(amount);
        Pair { low: kept.low | lost.nonzero(), ..kept }.into()
    }

    fn leading_zeros(self) -> Self {
        let Pair { high, low } = self.words;
        let is_short = high.0.term.constant() == Some(0);
        let count = if is_short {
            Pair::extend(low.leading_zeros() + 32)
        } else {
            self.words.leading_zeros()
        };
        Self::from(count).within([0, 64])
    }

    fn nonzero(self) -> Self {
        Self::from(self.words.nonzero()).within([0, 1])
    }

    fn min(self, other: Self) -> Self {
        let least =
            self.chosen(other, Int::min).unwrap_or_else(|| self.words.min(other.words).into());
        let ceiling = self.ceiling().into_iter().chain(other.ceiling()).min();
        ceiling.map_or(least, |ceiling| least.within([0, ceiling]))
    }

    fn select(condition: Value<'g>, yes: Self, no: Self) -> Self {
        if let Some(truth) = condition.term.constant() {
            return if truth != 0 { yes } else { no };
        }
        let chosen = Self::from(Pair::select(condition, yes.words, no.words));
        yes.range.zip(no.range).map_or(chosen, |(yes, no)| chosen.within(hull(yes, no)))
    }

    fn negate_if(self, condition: Value<'g>) -> Self {
        let result = Self::from(self.words.negate_if(condition));
        self.range.map_or(result, |range| result.within(hull(range, [-range[1], -range[0]])))
    }

    fn truth(value: bool) -> Value<'g> {
        Value::truth(value)
    }

    fn both(a: Value<'g>, b: Value<'g>) -> Value<'g> {
        Value::both(a, b)
    }

    fn either(a: Value<'g>, b: Value<'g>) -> Value<'g> {
        Value::either(a, b)
    }

    fn not(a: Value<'g>) -> Value<'g> {
        Value::not(a)
    }

    fn may_hold(condition: Value<'g>) -> bool {
        Value::may_hold(condition)
    }
}

impl Machine for Long<'_> {
    type Wide = Pair<Self>;

    fn mul_halves(self, other: Self) -> Self {
        self.words.mul_halves(other.words).into()
    }
}
