//! Operations over slices, with SIMD chosen at run time.
//!
//! Each function computes `out[i]` from the `i`th element of each operand, exactly as the method of
//! the same name does on the default [`Env`]. [`with`] gives the same operations under an
//! environment of your own. Slices may have any length and alignment.
//!
//! # Panics
//! Every operation panics, before it writes anything, if its slices differ in length.
//!
//! ```
//! use subnormal::{Env, F32, Flags, batch};
//!
//! let a = [F32::ONE, F32::MAX];
//! let mut out = [F32::ZERO; 2];
//! let mut env = Env::default();
//! batch::with(&mut env).add(&a, &a, &mut out);
//! assert_eq!(out, [F32::from(2.0), F32::INFINITY]);
//! assert_eq!(env.flags, Flags::OVERFLOW | Flags::INEXACT);
//! ```

mod attempts;
mod driver;
mod interleaved;
mod level;
#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
mod portable;
mod short;
mod slices;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[allow(unsafe_code)]
mod x86;

pub use level::Level;

use crate::catalog::{
    Element, Fixed, Kernel, Simd, example, for_each_operation, kernel_of, kernels,
};
use crate::machine::{Machine, Pair};
use crate::routines::{Context, Outcome};
use crate::{BF16, Convert, Env, F16, F32, F64, Float};
#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
use portable::Portable as FourLanes;
pub(super) use short::Short;
use slices::Job;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use x86::Sse2 as FourLanes;

/// The operations of this module, under a chosen environment or on a chosen [`Level`].
///
/// Leave `ALWAYS_IN_ENV` at its default.
#[derive(Debug)]
pub struct Batch<'a, const ALWAYS_IN_ENV: bool = false> {
    env: Option<&'a mut Env>,
    level: Level,
}

/// Operations that follow the modes of `env`, and add the flags of all elements to it.
#[inline]
pub fn with(env: &mut Env) -> Batch<'_> {
    Batch { env: Some(env), level: Level::best() }
}

/// [`with`], for the C library. It compiles half as much, by leaving out the loops that have no
/// environment.
#[doc(hidden)]
#[inline]
pub fn always_with(env: &mut Env) -> Batch<'_, true> {
    Batch { env: Some(env), level: Level::best() }
}

/// Operations in the default environment, on the given level.
///
/// # Panics
/// If this CPU lacks the level.
///
/// ```
/// use subnormal::{F32, batch};
/// let mut out = [F32::ZERO];
/// batch::on(batch::Level::Portable).sqrt(&[F32::ONE], &mut out);
/// assert_eq!(out, [F32::ONE]);
/// ```
#[inline]
pub fn on(level: Level) -> Batch<'static> {
    plain().on(level)
}

#[inline]
fn plain() -> Batch<'static> {
    Batch { env: None, level: Level::best() }
}

/// A kernel's second result.
struct Second<K>(K);

impl<K: Kernel> Kernel for Second<K> {
    const WORD_BITS: u32 = K::WORD_BITS;
    const SIMD: Simd = K::SIMD;

    #[inline(always)]
    fn apply<M: Machine>(cx: &mut Context<M>, operands: [Pair<M>; 3]) -> Outcome<M, Pair<M>> {
        let outcome = K::apply(cx, operands);
        outcome.with(Pair::extend(outcome.value.high))
    }
}

/// Three operands for any kernel. One that takes fewer never reads the copies.
macro_rules! three {
    ($a:ident) => {
        ($a, $a, $a)
    };
    ($a:ident, $b:ident) => {
        ($a, $b, $b)
    };
    ($a:ident, $b:ident, $c:ident) => {
        ($a, $b, $c)
    };
}
pub(super) use three;

// Everything is `#[inline]`, so that a program compiles only the operations that it uses.
macro_rules! define {
    ($cx:ident; $(
        $(#[$doc:meta])*
        $name:ident $(<$F:ident: $bound:ident>)? ($($operand:ident: $type:ty = $value:literal),+)
            -> $result:ty = $answer:literal => $body:tt;
    )*) => {
        $(
            $(#[$doc])*
            ///
            /// ```
            /// # use subnormal::{F32, F32 as F, batch};
            #[doc = concat!("let mut out = [", stringify!($result), "::default(); 9];")]
            #[doc = concat!("batch::", stringify!($name), "(", $("&[", example!($type, $value), "; 9], ",)+ "&mut out);")]
            #[doc = concat!("assert_eq!(out, [", example!($result, $answer), "; 9]);")]
            /// ```
            #[inline]
            #[track_caller]
            pub fn $name $(<$F: crate::$bound>)? ($($operand: &[$type],)+ out: &mut [$result]) {
                same_lengths(stringify!($name), [$($operand.len(),)+ out.len()]);
                let (a, b, c) = three!($($operand),+);
                Job { a, b, c, out }.run::<kernel_of!($name $(<$F>)? $body), Fixed>(Level::best(), Fixed);
            }
        )*

        // `from_f16` and its kin convert their argument, under the environment that `self` holds.
        #[allow(clippy::wrong_self_convention)]
        impl<const ALWAYS_IN_ENV: bool> Batch<'_, ALWAYS_IN_ENV> {$(
            #[doc = concat!("[`", stringify!($name), "`](fn@", stringify!($name), "), in this environment and on this level.")]
            #[inline]
            #[track_caller]
            pub fn $name $(<$F: crate::$bound>)? (&mut self, $($operand: &[$type],)+ out: &mut [$result]) {
                same_lengths(stringify!($name), [$($operand.len(),)+ out.len()]);
                self.run::<kernel_of!($name $(<$F>)? $body), _, _, _>(three!($($operand),+), out);
            }
        )*}
    };
}
for_each_operation!(define);

/// Converts between any two formats, or between a format and an integer type.
///
/// ```
/// # use subnormal::{F16, F64, batch};
/// let mut out = [F16::ZERO; 2];
/// batch::convert(&[F64::ONE, F64::MAX], &mut out);
/// assert_eq!(out, [F16::ONE, F16::INFINITY]);
/// ```
#[inline]
#[track_caller]
pub fn convert<From: Convert<To>, To: Element>(a: &[From], out: &mut [To]) {
    plain().convert(a, out);
}

/// Splits each number into a fraction of magnitude in [1/2, 1) and a power of two.
///
/// ```
/// # use subnormal::{F32, batch};
/// let (mut fractions, mut powers) = ([F32::ZERO], [0]);
/// batch::frexp(&[F32::from(12.0)], &mut fractions, &mut powers);
/// assert_eq!((fractions, powers), ([F32::from(0.75)], [4]));
/// ```
#[inline]
#[track_caller]
pub fn frexp<F: Float>(a: &[F], fractions: &mut [F], powers: &mut [i32]) {
    plain().frexp(a, fractions, powers);
}

/// Splits each number into its fractional and its integral part.
///
/// ```
/// # use subnormal::{F32, batch};
/// let (mut fractions, mut wholes) = ([F32::ZERO], [F32::ZERO]);
/// batch::modf(&[F32::from(1.5)], &mut fractions, &mut wholes);
/// assert_eq!((fractions, wholes), ([F32::from(0.5)], [F32::ONE]));
/// ```
#[inline]
#[track_caller]
pub fn modf<F: Float>(a: &[F], fractions: &mut [F], wholes: &mut [F]) {
    plain().modf(a, fractions, wholes);
}

impl<const ALWAYS_IN_ENV: bool> Batch<'_, ALWAYS_IN_ENV> {
    /// The same operations on the given level. All levels give the same results and flags.
    ///
    /// # Panics
    /// If this CPU lacks the level.
    #[must_use]
    #[track_caller]
    pub fn on(self, level: Level) -> Self {
        Self { level: level.checked(), ..self }
    }

    /// [`convert`], in this environment and on this level.
    #[inline]
    #[track_caller]
    pub fn convert<From: Convert<To>, To: Element>(&mut self, a: &[From], out: &mut [To]) {
        same_lengths("convert", [a.len(), out.len()]);
        self.run::<From::Kernel, _, _, _>(three!(a), out);
    }

    /// [`frexp`], in this environment and on this level.
    #[inline]
    #[track_caller]
    pub fn frexp<F: Float>(&mut self, a: &[F], fractions: &mut [F], powers: &mut [i32]) {
        same_lengths("frexp", [a.len(), fractions.len(), powers.len()]);
        self.run::<kernels::frexp<F>, _, _, _>(three!(a), fractions);
        self.run::<Second<kernels::frexp<F>>, _, _, _>(three!(a), powers);
    }

    /// [`modf`], in this environment and on this level.
    #[inline]
    #[track_caller]
    pub fn modf<F: Float>(&mut self, a: &[F], fractions: &mut [F], wholes: &mut [F]) {
        same_lengths("modf", [a.len(), fractions.len(), wholes.len()]);
        self.run::<kernels::modf<F>, _, _, _>(three!(a), fractions);
        self.run::<Second<kernels::modf<F>>, _, _, _>(three!(a), wholes);
    }

    #[inline(always)]
    fn run<K: Kernel, A: Element, B: Element, O: Element>(
        &mut self,
        (a, b, c): (&[A], &[B], &[B]),
        out: &mut [O],
    ) {
        let job = Job { a, b, c, out };
        if let Some(env) = &mut self.env {
            let raised = job.run::<K, &Env>(self.level, env);
            env.flags |= raised;
        } else if const { !ALWAYS_IN_ENV } {
            job.run::<K, Fixed>(self.level, Fixed);
        }
    }
}

#[inline]
#[track_caller]
fn same_lengths<const N: usize>(operation: &str, lengths: [usize; N]) {
    if lengths.iter().any(|&length| length != lengths[0]) {
        // A copy, so that the lengths are stored only on the way to the panic.
        let lengths = { lengths };
        panic!(
            "batch::{operation} needs slices of one length, but they have the lengths {lengths:?}"
        );
    }
}
