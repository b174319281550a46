//! A kernel for each row of the table that calls a routine, and for the few operations whose
//! results do not fit a row.

use core::cmp::Ordering;
use core::marker::PhantomData;

use super::{Answer, FloatElement, Kernel, Operand, Simd, for_each_operation};
use crate::Rounding;
use crate::machine::{Machine, Pair, Wide};
use crate::routines::Extremum::{Max, MaxMagnitude, Min, MinMagnitude};
use crate::routines::NanRule::{Drop, DropQuiet, Propagate};
use crate::routines::{self, Context, Estimate, Integer, Negated, Outcome, extremum};

/// Defines a [`Kernel`] from a call of a routine. A conversion has its kernel already.
macro_rules! kernel {
    ($cx:ident; $name:ident<$F:ident> $operands:tt -> $result:ty { @$simd:ident $call:expr }) => {
        kernel!($cx, $simd; $name<$F> $operands -> $result { $call });
    };
    ($cx:ident; $name:ident<$F:ident> $operands:tt -> $result:ty { $call:expr }) => {
        kernel!($cx, Always; $name<$F> $operands -> $result { $call });
    };
    ($cx:ident, $simd:ident; $name:ident<$F:ident>($($operand:ident: $type:ty),+) -> $result:ty { $call:expr }) => {
        #[doc = concat!("The kernel of `", stringify!($name), "`.")]
        #[allow(non_camel_case_types)]
        pub struct $name<$F>(PhantomData<$F>);

        impl<$F: FloatElement> Kernel for $name<$F> {
            const WORD_BITS: u32 = $F::WORD_BITS;
            const SIMD: Simd = match Simd::$simd {
                // The long routines are worth their compile time on lanes only in binary32.
                Simd::QuickRun if $F::BITS != 32 => Simd::Never,
                wanted => wanted,
            };
            const MAY_ROUND: bool = super::kernel::may_round(stringify!($name));
            const ON_HOST: Option<crate::host::Operation> = crate::host::Operation::of_row(stringify!($name), $F::BITS);

            #[inline(always)]
            fn apply<M: Machine>($cx: &mut Context<M>, [$($operand,)+ ..]: [Pair<M>; 3]) -> Outcome<M, Pair<M>> {
                $(let $operand = <$type as Operand>::load($operand);)+
                let outcome = $call;
                outcome.with(<$result as Answer>::store::<M>(outcome.value))
            }
        }
    };
    ($($conversion:tt)*) => {};
}

/// Whether a comparison has one of the named outcomes.
macro_rules! relation {
    ($cx:ident, $a:ident, $b:ident, $signaling:literal, $($field:ident)|+) => {{
        let outcome = routines::compare($cx, $a, $b, $signaling);
        outcome.with($(outcome.value.$field)|+)
    }};
}

macro_rules! define {
    ($cx:ident; $(
        $(#[$doc:meta])*
        $name:ident $(<$F:ident $(: $bound:ident)?>)? ($($operand:ident: $type:ty $(= $value:literal)?),+)
            -> $result:ty $(= $answer:literal)? => $body:tt;
    )*) => {
        $(kernel!($cx; $name $(<$F>)? ($($operand: $type),+) -> $result $body);)*
    };
}

for_each_operation!(define);

define! { cx;
    frexp<F>(a: F) -> (F, i32) => { routines::frexp(cx, a) };
    modf<F>(a: F) -> (F, F) => { routines::modf(cx, a) };
    compare_quiet<F>(a: F, b: F) -> Option<Ordering> => { routines::compare(cx, a, b, false) };
    compare_signaling<F>(a: F, b: F) -> Option<Ordering> => { routines::compare(cx, a, b, true) };

    // The methods of `F32` and its kin that have a rounding mode of their own.
    floor<F>(a: F) -> F => { routines::round_to_integral(cx, a, Rounding::Down, false) };
    ceil<F>(a: F) -> F => { routines::round_to_integral(cx, a, Rounding::Up, false) };
    trunc<F>(a: F) -> F => { routines::round_to_integral(cx, a, Rounding::TowardZero, false) };
    round<F>(a: F) -> F => { routines::round_to_integral(cx, a, Rounding::NearestAway, false) };
}
