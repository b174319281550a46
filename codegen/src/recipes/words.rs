//! The two machines that routines are recorded on, and how a graph's values become their words.

use subnormal::machine::{Machine, Pair, Wide, Word};
use subnormal::routines::Integer;

use crate::Part;
use crate::graph::{Bits, Long, Value};

/// A machine whose words are made of a graph's.
pub(super) trait Words<'g>: Machine<Bool = Value<'g>> {
    /// The word with a float's bits.
    fn of_float(float: Bits<'g>) -> Word<Self>;
    /// The float with a word's bits, in the graph that `beside` is in.
    fn to_float(bits: Word<Self>, beside: Bits<'g>) -> Bits<'g>;
    /// A 32-bit integer.
    fn of_word(word: Bits<'g>, signed: bool) -> Word<Self>;
    /// An integer that comes as a low word and, if it has 64 bits, a high one.
    fn of_integer(words: [Bits<'g>; 2], of: Integer) -> Wide<Self>;
    /// A word of an integer that has at most 64 bits.
    fn word_of(integer: Wide<Self>, part: Part) -> Bits<'g>;
}

impl<'g> Words<'g> for Value<'g> {
    fn of_float(float: Bits<'g>) -> Word<Self> {
        float
    }

    fn to_float(bits: Word<Self>, _: Bits<'g>) -> Bits<'g> {
        bits
    }

    fn of_word(word: Bits<'g>, _: bool) -> Word<Self> {
        word
    }

    fn of_integer([low, high]: [Bits<'g>; 2], _: Integer) -> Wide<Self> {
        Wide::new(high, low)
    }

    fn word_of(integer: Wide<Self>, part: Part) -> Bits<'g> {
        if part == Part::High { integer.high() } else { integer.low() }
    }
}

impl<'g> Words<'g> for Long<'g> {
    fn of_float(float: Bits<'g>) -> Word<Self> {
        Word(Value::split(float).into())
    }

    fn to_float(bits: Word<Self>, beside: Bits<'g>) -> Bits<'g> {
        Value::join(bits.0.words, beside)
    }

    fn of_word(low: Bits<'g>, signed: bool) -> Word<Self> {
        Word(if signed { Self::signed(low) } else { Pair::extend(low).into() })
    }

    fn of_integer([low, high]: [Bits<'g>; 2], of: Integer) -> Wide<Self> {
        Wide::new(
            0,
            if of.bits > 32 {
                Word(Pair { high, low }.into())
            } else {
                Self::of_word(low, of.signed)
            },
        )
    }

    fn word_of(integer: Wide<Self>, part: Part) -> Bits<'g> {
        Value::word_of(Wide(integer.low().0.words), part)
    }
}
