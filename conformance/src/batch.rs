//! Any operation of `subnormal::batch`, on columns of words.

use std::borrow::Cow;

use subnormal::batch::{Batch, Level};
use subnormal::{Env, F32, Flags};

use crate::operation::{FromBits, IntoBits, Operation, for_each_operation, rust_type};

/// The element type of an operand's slice.
trait Operand: FromBits + Clone {
    fn view(words: &[u32]) -> Cow<'_, [Self]> {
        words.iter().map(|&word| Self::from_bits(word.into())).collect()
    }
}

/// The element type of a result's slice.
trait Answer: IntoBits + Clone + Default {
    fn store(words: &mut [u32], compute: impl FnOnce(&mut [Self])) {
        let mut results = vec![Self::default(); words.len()];
        compute(&mut results);
        words.iter_mut().zip(results).for_each(|(word, result)| *word = result.into_bits() as u32);
    }
}

impl Operand for i16 {}
impl Operand for u16 {}
impl Answer for i16 {}
impl Answer for u16 {}
impl Answer for bool {}

/// Types as wide as a word need no copy, and so keep the caller's alignment.
macro_rules! in_place {
    ($($type:ty),*) => {$(
        impl Operand for $type {
            fn view(words: &[u32]) -> Cow<'_, [Self]> {
                Cow::Borrowed(bytemuck::cast_slice(words))
            }
        }

        impl Answer for $type {
            fn store(words: &mut [u32], compute: impl FnOnce(&mut [Self])) {
                compute(bytemuck::cast_slice_mut(words));
            }
        }
    )*};
}

in_place!(F32, i32, u32);

/// Runs an operation on columns of operands. Those beyond its last operand are ignored.
pub type Call = fn(&mut Batch, &[&[u32]], &mut [u32]);

macro_rules! call {
    (words $method:ident($($operand:ident: $type:ident),+)) => {
        Some(|batch, columns, results| {
            let &[$($operand,)+ ..] = columns else { panic!("too few columns of operands") };
            Answer::store(results, |out| batch.$method($(&<rust_type!($type) as Operand>::view($operand),)+ out));
        })
    };
    ($($other:tt)*) => { None };
}

macro_rules! define {
    ($($variant:ident $name:literal $kind:ident $method:ident($($operand:ident: $type:ident $(($width:literal))?),+) -> $($result:expr),+;)+) => {
        /// The batch form of `operation`, if it has one with a single result.
        pub fn call(operation: Operation) -> Option<Call> {
            match operation { $(Operation::$variant => call!($kind $method($($operand: $type),+)),)+ }
        }
    };
}
for_each_operation!(define);

/// Runs `call` in an environment, and returns the flags that it raised.
pub fn run(call: Call, env: Env, level: Level, columns: &[&[u32]], results: &mut [u32]) -> u8 {
    let mut env = Env { flags: Flags::NONE, ..env };
    call(&mut subnormal::batch::with(&mut env).on(level), columns, results);
    env.flags.bits()
}
