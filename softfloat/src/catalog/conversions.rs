//! The kernels of conversions, between any two formats and between a format and an integer type.

use core::marker::PhantomData;

use super::{Answer, Element, FloatElement, Kernel, Operand};
use crate::Rounding;
use crate::format::Binary;
use crate::machine::{Machine, Pair, Wide};
use crate::routines::{self, Context, Integer, Outcome};

/// A type that [`Env::convert`](crate::Env::convert) can turn into `To`.
///
/// Each of the four formats converts to all four, and to and from `i16`, `u16`, `i32`, `u32`, `i64`
/// and `u64`. Only this crate implements the trait.
pub trait Convert<To>: Element {
    #[doc(hidden)]
    type Kernel: Kernel;
}

/// An [`Element`] that is an integer.
pub trait IntegerElement: Element {
    /// Its type, as routines name it.
    const TYPE: Integer;
}

macro_rules! integers {
    ($($integer:ident),*) => {$(
        impl IntegerElement for $integer {
            const TYPE: Integer = Integer { bits: $integer::BITS, signed: $integer::MIN != 0 };
        }

        impl<F: FloatElement> Convert<$integer> for F {
            type Kernel = ToInteger<F, $integer, false>;
        }

        impl<F: FloatElement> Convert<F> for $integer {
            type Kernel = FromInteger<$integer, F>;
        }
    )*};
}
integers!(i16, u16, i32, u32, i64, u64);

impl<S: FloatElement, D: FloatElement> Convert<D> for S {
    type Kernel = Reformat<S, D>;
}

/// The kernel that converts from the format `S` to the format `D`.
pub struct Reformat<S, D>(PhantomData<(S, D)>);

impl<S: FloatElement, D: FloatElement> Kernel for Reformat<S, D> {
    const WORD_BITS: u32 = if S::WORD_BITS < D::WORD_BITS { S::WORD_BITS } else { D::WORD_BITS };
    const MAY_ROUND: bool = S::BITS >= D::BITS;

    #[inline(always)]
    fn apply<M: Machine>(cx: &mut Context<M>, [a, ..]: [Pair<M>; 3]) -> Outcome<M, Pair<M>> {
        let split = S::Layout::<M>::IS_SPLIT;
        let number = if split { Wide::new(a.high, a.low) } else { Wide::new(S::load(a).bits(), 0) };
        let outcome = routines::convert::<M, S::Layout<M>, D::Layout<M>>(cx, number);
        let words = Pair::split(outcome.value.0);
        outcome.with(if D::Layout::<M>::IS_SPLIT { words } else { D::store(words.high) })
    }
}

/// The kernel that rounds to an integer: toward zero if `TRUNCATE`, and otherwise in the current mode.
pub struct ToInteger<F, I, const TRUNCATE: bool>(PhantomData<(F, I)>);

impl<F: FloatElement, I: IntegerElement, const TRUNCATE: bool> Kernel
    for ToInteger<F, I, TRUNCATE>
{
    const WORD_BITS: u32 = F::WORD_BITS;

    #[inline(always)]
    fn apply<M: Machine>(cx: &mut Context<M>, [a, ..]: [Pair<M>; 3]) -> Outcome<M, Pair<M>> {
        let rounding = if TRUNCATE { Rounding::TowardZero } else { cx.env.rounding };
        let outcome = routines::to_integer(cx, F::load(a), I::TYPE, rounding);
        outcome.with(Pair::split(outcome.value.0))
    }
}

/// The kernel that converts an integer.
pub struct FromInteger<I, F>(PhantomData<(I, F)>);

impl<I: IntegerElement, F: FloatElement> Kernel for FromInteger<I, F> {
    const WORD_BITS: u32 = F::WORD_BITS;
    const MAY_ROUND: bool = I::BITS > F::FORMAT.fraction_bits();

    #[inline(always)]
    fn apply<M: Machine>(cx: &mut Context<M>, [n, ..]: [Pair<M>; 3]) -> Outcome<M, Pair<M>> {
        let outcome =
            routines::from_integer::<M, F::Layout<M>>(cx, Wide::new(n.high, n.low), I::TYPE);
        outcome.with(F::store(outcome.value))
    }
}
