//! How Rust's values get into a machine's words, and back.
//!
//! Each operand and each result travels in a [`Pair`] of words. Most need only the low one, and the
//! other is then dead code. It holds the rest of a value that is wider than a word, or a second result.

use core::cmp::Ordering;

use crate::format::{Binary, Format};
use crate::machine::{Cond, Machine, Pair, Wide, Word};
use crate::routines::Comparison;

/// A value that is a plain bit pattern.
pub trait Element: Copy + Default {
    /// The width.
    const BITS: u32;
    /// The bits, extended with the sign for a signed integer and with zeros for all else.
    fn to_raw(self) -> u64;
    /// The value with these bits. Higher ones are ignored.
    fn from_raw(raw: u64) -> Self;
}

macro_rules! elements {
    ($($type:ty, $bits:expr, |$value:pat_param| $to:expr, |$raw:pat_param| $from:expr;)*) => {$(
        impl Element for $type {
            const BITS: u32 = $bits;

            #[inline(always)]
            fn to_raw(self) -> u64 {
                let $value = self;
                $to
            }

            #[inline(always)]
            fn from_raw($raw: u64) -> Self {
                $from
            }
        }
    )*};
    ($($integer:ident),*) => {
        elements!($($integer, $integer::BITS, |n| n as u64, |raw| raw as $integer;)*);
    };
}

elements!(i16, u16, i32, u32, i64, u64);
elements! {
    bool, 1, |truth| truth.into(), |raw| raw != 0;
    // An operand that an operation lacks.
    (), 0, |()| 0, |_| ();
}

/// An [`Element`] that is a floating-point number.
pub trait FloatElement: Element {
    /// The number in a machine's word.
    type Layout<M: Machine>: Binary<M>;
    /// Its format.
    const FORMAT: Format;
    /// The width of the words that its arithmetic runs on.
    const WORD_BITS: u32 = if Self::BITS > 32 { 64 } else { 32 };
}

/// A type that routines take.
pub trait Operand {
    /// Its form in a routine.
    type Form<M: Machine>;
    /// Reads it from a kernel's operand.
    fn load<M: Machine>(words: Pair<M>) -> Self::Form<M>;
}

impl<F: FloatElement> Operand for F {
    type Form<M: Machine> = F::Layout<M>;

    #[inline(always)]
    fn load<M: Machine>(words: Pair<M>) -> F::Layout<M> {
        Binary::from_low_bits(words.low)
    }
}

impl Operand for i32 {
    type Form<M: Machine> = Word<M>;

    #[inline(always)]
    fn load<M: Machine>(words: Pair<M>) -> Word<M> {
        words.low
    }
}

macro_rules! long_operands {
    ($($integer:ty),*) => {$(
        impl Operand for $integer {
            type Form<M: Machine> = Wide<M>;

            #[inline(always)]
            fn load<M: Machine>(words: Pair<M>) -> Wide<M> {
                Wide::new(words.high, words.low)
            }
        }
    )*};
}
long_operands!(i64, u64);

/// A type that routines give.
pub trait Answer {
    /// Its form in a routine.
    type Form<M: Machine>;
    /// Makes a kernel's result of it.
    fn store<M: Machine>(value: Self::Form<M>) -> Pair<M>;
}

macro_rules! answers {
    ($([$($generics:tt)*] $type:ty: |$value:pat_param => $form:ty| $words:expr;)*) => {$(
        impl<$($generics)*> Answer for $type {
            type Form<M: Machine> = $form;

            #[inline(always)]
            fn store<M: Machine>($value: $form) -> Pair<M> {
                $words
            }
        }
    )*};
}

answers! {
    [F: FloatElement] F: |bits => Word<M>| Pair::extend(F::Layout::<M>::new(bits).to_low_bits());
    [] i16: |n => Word<M>| Pair::extend(n);
    [] u16: |n => Word<M>| Pair::extend(n);
    [] i32: |n => Word<M>| Pair::extend(n);
    [] u32: |n => Word<M>| Pair::extend(n);
    [] i64: |n => Wide<M>| Pair::split(n.0);
    [] u64: |n => Wide<M>| Pair::split(n.0);
    [] bool: |truth => Cond<M>| Pair::extend(truth.then(1));
    [F: FloatElement] (F, F): |[first, second] => [Word<M>; 2]|
        Pair { low: F::store(first).low, high: F::store(second).low };
    [F: FloatElement] (F, i32): |[first, second] => [Word<M>; 2]| Pair { low: F::store(first).low, high: second };
    [] Option<Ordering>: |relation => Comparison<M>|
        Pair { low: relation.greater.then(1) - relation.less.then(1), high: relation.unordered.then(1) };
}

/// A value that can be read from a kernel's result.
pub trait Output: Copy {
    /// Whether it is two results.
    const IS_PAIR: bool = false;

    /// Reads it from two words of the given width.
    fn from_words(low: u64, high: u64, word_bits: u32) -> Self;
}

impl<T: Element> Output for T {
    #[inline(always)]
    fn from_words(low: u64, high: u64, word_bits: u32) -> Self {
        T::from_raw(if T::BITS > word_bits { high << word_bits | low } else { low })
    }
}

impl<A: Element, B: Element> Output for (A, B) {
    const IS_PAIR: bool = true;

    #[inline(always)]
    fn from_words(low: u64, high: u64, _: u32) -> Self {
        (A::from_raw(low), B::from_raw(high))
    }
}

impl Output for Option<Ordering> {
    #[inline(always)]
    fn from_words(order: u64, unordered: u64, _: u32) -> Self {
        (unordered == 0).then_some((order as i32).cmp(&0))
    }
}
