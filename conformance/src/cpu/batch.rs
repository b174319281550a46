//! Any operation of `subnormal::batch`, on columns of bit patterns.

use std::borrow::Cow;

use bytemuck::Pod;
use subnormal::batch::{Batch, Level};
use subnormal::{BF16, Env, F16, F32, F64, Flags};

use crate::oracle::operation::types::{with_conversion, with_format};
use crate::oracle::operation::{FromBits, IntoBits, Kind, Operation, for_each_kind};

/// The element of a column: `u32` for an operation that [fits](Operation::fits_words) it, and
/// otherwise `u64`.
pub trait Word: FromBits + IntoBits + Pod + Default + PartialEq {
    /// The batch form of `operation`, if it has one with a single result and this is its word.
    fn call(operation: Operation) -> Option<Call<Self>>;
}

// These are not generic, so the batch loops are compiled here and in no crate that uses them.
impl Word for u32 {
    fn call(operation: Operation) -> Option<Call<Self>> {
        call(operation)
    }
}

impl Word for u64 {
    fn call(operation: Operation) -> Option<Call<Self>> {
        call(operation)
    }
}

/// A column as a slice of operands. If they are as wide as its words they are not copied, and so
/// keep the caller's alignment.
fn view<T: FromBits + Pod, W: Word>(words: &[W]) -> Cow<'_, [T]> {
    if size_of::<T>() == size_of::<W>() {
        return Cow::Borrowed(bytemuck::cast_slice(words));
    }
    words.iter().map(|word| T::from_bits(word.into_bits())).collect()
}

/// The element type of a result's slice.
trait Answer: IntoBits + Copy + Default {
    /// The column itself, if it can hold the results directly.
    fn in_place<W: Word>(_: &mut [W]) -> Option<&mut [Self]> {
        None
    }
}

impl Answer for bool {}

macro_rules! plain_data {
    ($($type:ty),*) => {$(
        impl Answer for $type {
            fn in_place<W: Word>(words: &mut [W]) -> Option<&mut [Self]> {
                (size_of::<Self>() == size_of::<W>()).then(|| bytemuck::cast_slice_mut(words))
            }
        }
    )*};
}

plain_data!(F16, BF16, F32, F64, i16, u16, i32, u32, i64, u64);

/// Has `compute` fill a column. It is a trait object so that it is compiled only once.
fn store<T: Answer, W: Word>(words: &mut [W], compute: &mut dyn FnMut(&mut [T])) {
    if let Some(results) = T::in_place(words) {
        return compute(results);
    }
    let mut results = vec![T::default(); words.len()];
    compute(&mut results);
    words
        .iter_mut()
        .zip(results)
        .for_each(|(word, result)| *word = W::from_bits(result.into_bits()));
}

/// Runs an operation on columns of operands. Those beyond its last operand are ignored.
pub type Call<W> = fn(&mut Batch, &[&[W]], &mut [W]);

macro_rules! call {
    (batch $operation:expr, $method:ident($($operand:ident: $type:ty),+) -> $result:ty) => {
        // The condition is a constant, so each operation is compiled for one width of word only.
        if const { $operation.fits_words() == (size_of::<W>() == 4) } {
            Some(|batch, columns, results| {
                let &[$($operand,)+ ..] = columns else { panic!("too few columns of operands") };
                store::<$result, W>(results, &mut |out| batch.$method($(&view::<$type, W>($operand)[..],)+ out));
            })
        } else {
            None
        }
    };
    ($($other:tt)*) => { None };
}

macro_rules! define {
    ($($place:ident $variant:ident $method:ident<$F:ident: $bound:ident> $operands:tt -> $result:ty;)+) => {
        #[allow(dead_code, reason = "rows with no batch form leave `F` unused")]
        fn call<W: Word>(operation: Operation) -> Option<Call<W>> {
            use crate::oracle::operation::Element;
            match operation.kind() {
                $(Kind::$variant => with_format!($bound, operation.format(), $F => {
                    call!($place Operation::new(Kind::$variant, $F::TYPE), $method $operands -> $result)
                }),)+
                Kind::Convert => with_conversion!(operation, From, To => {
                    call!(batch Operation::conversion(From::TYPE, To::TYPE), convert(a: From) -> To)
                }),
            }
        }
    };
}
for_each_kind!(define);

/// Runs `call` in an environment, and returns the flags that it raised.
pub fn run<W>(call: Call<W>, env: Env, level: Level, columns: &[&[W]], results: &mut [W]) -> u8 {
    let mut env = Env { flags: Flags::NONE, ..env };
    call(&mut subnormal::batch::with(&mut env).on(level), columns, results);
    env.flags.bits()
}
