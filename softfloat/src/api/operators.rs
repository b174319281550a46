//! The standard traits that make the number types feel like `f32`.

use core::cmp::Ordering;
use core::iter::{Product, Sum};
use core::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

use super::{BF16, F16, F32, F64, for_each_float, run};
use crate::catalog::kernels;

macro_rules! arithmetic {
    ($F:ident; $($operator:ident::$method:ident, $assigning:ident::$assign:ident => $kernel:ident;)*) => {$(
        arithmetic!(@operands $F, $operator::$method => $kernel: $F, $F; $F, &$F; &$F, $F; &$F, &$F);
        arithmetic!(@assign $F, $assigning::$assign => $operator::$method: $F, &$F);
    )*};
    (@operands $F:ident, $operator:ident::$method:ident => $kernel:ident: $($left:ty, $right:ty);*) => {$(
        impl $operator<$right> for $left {
            type Output = $F;
            #[inline(always)]
            fn $method(self, other: $right) -> $F {
                run!(kernels::$kernel<$F>, $F::from_bits(self.to_bits()), $F::from_bits(other.to_bits()))
            }
        }
    )*};
    (@assign $F:ident, $assigning:ident::$assign:ident => $operator:ident::$method:ident: $($right:ty),*) => {$(
        impl $assigning<$right> for $F {
            #[inline(always)]
            fn $assign(&mut self, other: $right) {
                *self = $operator::$method(*self, other);
            }
        }
    )*};
}

macro_rules! relations {
    ($($method:ident($this:ident, $other:ident) => $kernel:ident($a:ident, $b:ident);)*) => {$(
        #[inline]
        fn $method(&$this, $other: &Self) -> bool {
            run!(kernels::$kernel<Self>, *$a, *$b)
        }
    )*};
}

macro_rules! folds {
    ($F:ident; $($fold:ident::$method:ident = $identity:expr, $step:expr;)*) => {$(
        impl $fold for $F {
            fn $method<I: Iterator<Item = $F>>(items: I) -> $F {
                items.fold($identity, $step)
            }
        }

        impl<'a> $fold<&'a $F> for $F {
            fn $method<I: Iterator<Item = &'a $F>>(items: I) -> $F {
                items.copied().$method()
            }
        }
    )*};
}

macro_rules! operators {
    ($F:ident, $bits:ty, $examples:ident) => {
        arithmetic! { $F;
            Add::add, AddAssign::add_assign => add;
            Sub::sub, SubAssign::sub_assign => sub;
            Mul::mul, MulAssign::mul_assign => mul;
            Div::div, DivAssign::div_assign => div;
            Rem::rem, RemAssign::rem_assign => fmod;
        }

        impl Neg for $F {
            type Output = $F;
            #[inline]
            fn neg(self) -> $F {
                $F::from_bits(self.to_bits() ^ $F::SIGN)
            }
        }

        impl Neg for &$F {
            type Output = $F;
            #[inline]
            fn neg(self) -> $F {
                -*self
            }
        }

        impl PartialEq for $F {
            relations!(eq(self, other) => eq(self, other););
        }

        impl PartialOrd for $F {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                run!(kernels::compare_quiet<Self>, *self, *other)
            }

            relations! {
                lt(self, other) => lt(self, other);
                le(self, other) => le(self, other);
                gt(self, other) => lt(other, self);
                ge(self, other) => le(other, self);
            }
        }

        // Sums start from -0, as those of `f32` do: it is the only zero that changes no addend.
        folds! { $F;
            Sum::sum = -$F::ZERO, Add::add;
            Product::product = $F::ONE, Mul::mul;
        }
    };
}
for_each_float!(operators);
