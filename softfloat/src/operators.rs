//! The standard traits that make [`F32`] feel like `f32`.

use core::cmp::Ordering;
use core::iter::{Product, Sum};
use core::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

use crate::F32;
use crate::float::run;
use crate::format::SIGN;
use crate::operations::{kernels, ordering};

macro_rules! arithmetic {
    ($($operator:ident::$method:ident, $assigning:ident::$assign:ident => $kernel:ident;)*) => {$(
        arithmetic!(@operands $operator::$method => $kernel: F32, F32; F32, &F32; &F32, F32; &F32, &F32);
        arithmetic!(@assign $assigning::$assign => $operator::$method: F32, &F32);
    )*};
    (@operands $operator:ident::$method:ident => $kernel:ident: $($left:ty, $right:ty);*) => {$(
        impl $operator<$right> for $left {
            type Output = F32;
            #[inline(always)]
            fn $method(self, other: $right) -> F32 {
                F32::from_bits(run::<kernels::$kernel>(&[self.to_bits(), other.to_bits()]) as u32)
            }
        }
    )*};
    (@assign $assigning:ident::$assign:ident => $operator:ident::$method:ident: $($right:ty),*) => {$(
        impl $assigning<$right> for F32 {
            #[inline(always)]
            fn $assign(&mut self, other: $right) {
                *self = $operator::$method(*self, other);
            }
        }
    )*};
}

arithmetic! {
    Add::add, AddAssign::add_assign => add;
    Sub::sub, SubAssign::sub_assign => sub;
    Mul::mul, MulAssign::mul_assign => mul;
    Div::div, DivAssign::div_assign => div;
    Rem::rem, RemAssign::rem_assign => fmod;
}

impl Neg for F32 {
    type Output = F32;
    #[inline]
    fn neg(self) -> F32 {
        F32::from_bits(self.to_bits() ^ SIGN)
    }
}

impl Neg for &F32 {
    type Output = F32;
    #[inline]
    fn neg(self) -> F32 {
        -*self
    }
}

impl PartialEq for F32 {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        run::<kernels::eq>(&[self.to_bits(), other.to_bits()]) != 0
    }
}

macro_rules! relations {
    ($($method:ident($this:ident, $other:ident) => $kernel:ident($a:ident, $b:ident);)*) => {$(
        #[inline]
        fn $method(&$this, $other: &Self) -> bool {
            run::<kernels::$kernel>(&[$a.to_bits(), $b.to_bits()]) != 0
        }
    )*};
}

impl PartialOrd for F32 {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        ordering(run::<kernels::compare_quiet>(&[self.to_bits(), other.to_bits()]))
    }

    relations! {
        lt(self, other) => lt(self, other);
        le(self, other) => le(self, other);
        gt(self, other) => lt(other, self);
        ge(self, other) => le(other, self);
    }
}

macro_rules! folds {
    ($($fold:ident::$method:ident($item:ty) = $identity:expr, $step:expr;)*) => {$(
        impl<'a> $fold<$item> for F32 {
            fn $method<I: Iterator<Item = $item>>(items: I) -> F32 {
                items.fold($identity, $step)
            }
        }
    )*};
}

// Sums start from -0, as those of `f32` do: it is the only zero that changes no addend.
folds! {
    Sum::sum(F32) = -F32::ZERO, Add::add;
    Sum::sum(&'a F32) = -F32::ZERO, Add::add;
    Product::product(F32) = F32::ONE, Mul::mul;
    Product::product(&'a F32) = F32::ONE, Mul::mul;
}

macro_rules! exact_conversions {
    ($($from:ty => $to:ty: $convert:path;)*) => {$(
        impl From<$from> for $to {
            #[inline]
            #[allow(clippy::useless_conversion)]
            fn from(value: $from) -> Self {
                $convert(value.into())
            }
        }
    )*};
}

exact_conversions! {
    f32 => F32: F32::from_f32;
    bool => F32: F32::from_u16;
    i8 => F32: F32::from_i16;
    u8 => F32: F32::from_u16;
    i16 => F32: F32::from_i16;
    u16 => F32: F32::from_u16;
    F32 => f32: F32::to_f32;
    F32 => f64: F32::to_f64;
}
