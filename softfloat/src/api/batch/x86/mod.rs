//! The machines of x86-64.
//!
//! Those of AVX2 and AVX-512 are private to this module, and only [`run`] uses them, for a level that
//! the CPU is known to have. The build enables SSE2. That is what makes each intrinsic call sound.

use core::arch::asm;

use super::Level;
use super::driver::{Lanes, Task};
use crate::machine::{Machine, Word};

/// Runs a task with AVX2 or AVX-512.
#[inline(always)]
pub(super) fn run<T: Task>(task: &mut T, level: Level) -> T::Output {
    #[target_feature(enable = "avx2,fma")]
    fn with_avx2<T: Task>(task: &mut T) -> T::Output {
        if const { T::WORD_BITS == 64 } {
            task.on::<avx2::Avx2Long, 4>()
        } else {
            task.on::<avx2::Avx2, 8>()
        }
    }

    #[target_feature(enable = "avx512f,avx512cd,avx512bw,avx512dq,avx512vl")]
    fn with_avx512<T: Task>(task: &mut T) -> T::Output {
        if const { T::WORD_BITS == 64 } {
            task.on::<avx512::Avx512Long, 8>()
        } else {
            task.on::<avx512::Avx512, 16>()
        }
    }

    // SAFETY: drivers hold only a level for which `Level::is_available` is true, and that tests the
    // very features enabled above. This function is called for no level but these two.
    unsafe { if level == Level::Avx512 { with_avx512(task) } else { with_avx2(task) } }
}

/// A constant, hidden from the compiler.
#[inline(always)]
fn opaque(mut value: u64) -> u64 {
    // SAFETY: there is no instruction.
    unsafe { asm!("/* {0} */", inout(reg) value, options(pure, nomem, nostack, preserves_flags)) };
    value
}

/// Chooses the odd lanes in a blend.
const ODD_LANES: u16 = 0xAAAA;

/// [`Machine::mul_shifted`] for the even and for the odd 32-bit lanes, each in 64-bit lanes, where sums
/// need no carry. `amount` is below 64. On these machines `mul_halves` ignores the upper halves.
#[inline(always)]
fn mul_shifted_apart<Long: Machine>(words: Long, factor: u64, amount: Long) -> [Long; 2] {
    let (words, amount) = (Word(words), Word(amount));
    let mut halves = [(words, amount & 63), (words >> 32, (amount >> 32) & 63)];
    for (word, amount) in &mut halves {
        let (high, low) =
            (word.mul_halves((factor >> 32).into()), word.mul_halves((factor as u32).into()));
        *word = (high + (low >> 32)) >> *amount;
    }
    [halves[0].0.0, halves[1].0.0]
}

/// Methods whose bodies call intrinsics.
macro_rules! intrinsics {
    ($(fn $name:ident $arguments:tt -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name $arguments -> $result {
            // SAFETY: the CPU has this machine's instructions; see the module's documentation.
            unsafe { $body }
        }
    )*};
}

/// Methods that are one intrinsic on two words.
macro_rules! binary {
    ($($name:ident = $intrinsic:ident),* $(,)?) => {
        intrinsics!($(fn $name(self, other: Self) -> Self { Self($intrinsic(self.0, other.0)) })*);
    };
}

macro_rules! machines {
    ($($machine:ident($vector:ty) = [$lane:ty; $count:literal] { $($more:tt)* })*) => {$(
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub(in crate::api::batch) struct $machine($vector);

        impl Lanes<$count> for $machine {
            type Lane = $lane;

            $($more)*

            #[inline(always)]
            fn from_array(words: [$lane; $count]) -> Self {
                // SAFETY: both types are plain bits of one size.
                Self(unsafe { transmute::<[$lane; $count], $vector>(words) })
            }

            #[inline(always)]
            fn to_array(self) -> [$lane; $count] {
                // SAFETY: both types are plain bits of one size.
                unsafe { transmute::<$vector, [$lane; $count]>(self.0) }
            }
        }
    )*};
}

/// Defines `pinned`, which passes a vector through an empty statement. The compiler may not move one
/// such statement past another.
macro_rules! pinned {
    ($vector:ty, $register:ident, $feature:literal) => {
        #[inline]
        #[target_feature(enable = $feature)]
        fn pinned(mut vector: $vector) -> $vector {
            // SAFETY: there is no instruction.
            unsafe { core::arch::asm!("/* {0} */", inout($register) vector, options(nomem, nostack, preserves_flags)) };
            vector
        }
    };
}

/// [`Lanes::read`], 16 bytes at a time.
macro_rules! read_in_parts {
    () => {
        #[inline(always)]
        fn read<T: crate::catalog::Element, const N: usize>(elements: &[T; N]) -> [T; N] {
            let mut copy = *elements;
            let (from, to) =
                (elements.as_ptr().cast::<__m128i>(), copy.as_mut_ptr().cast::<__m128i>());
            if size_of_val(elements) > size_of::<__m128i>() {
                for part in 0..size_of_val(elements) / size_of::<__m128i>() {
                    // SAFETY: the part lies within both arrays, and neither access needs alignment.
                    // The compiler merges plain loads, but not those of `lddqu`, which AVX implies.
                    unsafe { to.add(part).write_unaligned(_mm_lddqu_si128(from.add(part))) };
                }
            }
            copy
        }
    };
}

/// Makes machines [`Native`](crate::machine::Native), with their type for floats and its intrinsics.
macro_rules! floats {
    ($($machine:ident($floats:ty) = $add:expr, $sub:expr, $mul:expr, $div:expr, $sqrt:expr,
        |$a:ident, $b:ident, $c:ident| $mul_add:expr;)*) => {$(
        impl $machine {
            intrinsics! {
                fn floats(self) -> $floats { transmute::<Self, $floats>(self) }
                fn of_floats(floats: $floats) -> Self { transmute::<$floats, Self>(floats) }
            }
        }

        impl Native for $machine {
            intrinsics! {
                fn float_add(self, other: Self) -> Self { Self::of_floats($add(self.floats(), other.floats())) }
                fn float_sub(self, other: Self) -> Self { Self::of_floats($sub(self.floats(), other.floats())) }
                fn float_mul(self, other: Self) -> Self { Self::of_floats($mul(self.floats(), other.floats())) }
                fn float_div(self, other: Self) -> Self { Self::of_floats($div(self.floats(), other.floats())) }
                fn float_sqrt(self) -> Option<Self> { Some(Self::of_floats($sqrt(self.floats()))) }
            }

            #[inline(always)]
            #[allow(unused_unsafe, reason = "SSE2's is a safe function")]
            fn float_mul_add(self, factor: Self, addend: Self) -> Option<Self> {
                let ($a, $b, $c) = (self.floats(), factor.floats(), addend.floats());
                // SAFETY: the CPU has this machine's instructions; see the module's documentation.
                Some(Self::of_floats(unsafe { $mul_add }?))
            }
        }
    )*};
}

/// What follows from truth values that are lanes of all ones or all zeros, and from having only
/// signed comparisons.
macro_rules! masks_in_lanes {
    () => {
        #[inline(always)]
        fn truth(value: bool) -> Self {
            Self::constant(u64::from(value).wrapping_neg())
        }

        #[inline(always)]
        fn both(a: Self, b: Self) -> Self {
            a.and(b)
        }

        #[inline(always)]
        fn either(a: Self, b: Self) -> Self {
            a.or(b)
        }

        #[inline(always)]
        fn not(a: Self) -> Self {
            a.xor(Self::truth(true))
        }

        #[inline(always)]
        fn lt(self, other: Self) -> Self {
            let top = Self::constant(1 << (Self::BITS - 1));
            self.xor(top).lt_signed(other.xor(top))
        }
    };
}

// These come last, so that they see the macros.
mod avx2;
mod avx512;
mod sse2;

pub(super) use sse2::Sse2;
