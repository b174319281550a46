//! The operations of [`Env`].

use core::cmp::Ordering;

use super::{BF16, F16, F32, F64, Float, run_under};
use crate::catalog::{Element, example, for_each_operation, kernel_of, kernels};
use crate::{Convert, Env};

/// Runs a kernel in an environment, and adds its flags to that.
macro_rules! run_in {
    ($env:ident, $kernel:ty, $($operand:expr),+) => {{
        let (result, flags) = run_under!(&*$env, $kernel, $($operand),+);
        if let Some(flags) = flags {
            $env.flags |= flags;
        }
        result
    }};
}

macro_rules! define {
    ($cx:ident; $(
        $(#[$doc:meta])*
        $name:ident $(<$F:ident: $bound:ident>)? ($($operand:ident: $type:ty = $value:literal),+)
            -> $result:ty = $answer:literal => $body:tt;
    )*) => {$(
        $(#[$doc])*
        ///
        /// ```
        /// # use subnormal::{Env, F32, F32 as F};
        #[doc = concat!("let result: ", stringify!($result), " = Env::default().", stringify!($name), "(", $(example!($type, $value), ", ",)+ ");")]
        #[doc = concat!("assert_eq!(result, ", example!($result, $answer), ");")]
        /// ```
        #[inline(always)]
        pub fn $name $(<$F: crate::$bound>)? (&mut self, $($operand: $type),+) -> $result {
            run_in!(self, kernel_of!($name $(<$F>)? $body), $($operand),+)
        }
    )*};
}

// `from_f16` and its kin convert their argument, under the environment that `self` is.
#[allow(clippy::wrong_self_convention)]
impl Env {
    for_each_operation!(define);

    /// Converts between any two formats, or between a format and an integer type. It rounds in the
    /// current mode, and an integer that would be out of range is invalid.
    ///
    /// ```
    /// # use subnormal::{Env, F16, F64, Flags};
    /// let mut env = Env::default();
    /// let half: F16 = env.convert(F64::from(0.1));
    /// assert_eq!((half.to_bits(), env.flags), (0x2E66, Flags::INEXACT));
    /// assert_eq!(env.convert::<F64>(-3_i64), F64::from(-3.0));
    /// ```
    #[inline(always)]
    pub fn convert<To: Element>(&mut self, a: impl Convert<To>) -> To {
        #[inline(always)]
        fn named<From: Convert<To>, To: Element>(env: &mut Env, a: From) -> To {
            run_in!(env, From::Kernel, a)
        }
        named(self, a)
    }

    /// Splits `a` into a fraction of magnitude in [1/2, 1) and a power of two. Zeros, infinities
    /// and NaNs have the power 0.
    ///
    /// ```
    /// # use subnormal::{Env, F32};
    /// assert_eq!(Env::default().frexp(F32::from(12.0)), (F32::from(0.75), 4));
    /// ```
    #[inline]
    pub fn frexp<F: Float>(&mut self, a: F) -> (F, i32) {
        run_in!(self, kernels::frexp<F>, a)
    }

    /// Splits `a` into its fractional and its integral part, both with its sign.
    ///
    /// ```
    /// # use subnormal::{Env, F32};
    /// assert_eq!(Env::default().modf(F32::from(-2.5)), (F32::from(-0.5), F32::from(-2.0)));
    /// ```
    #[inline]
    pub fn modf<F: Float>(&mut self, a: F) -> (F, F) {
        run_in!(self, kernels::modf<F>, a)
    }

    /// Orders two numbers, or gives `None` for a NaN. Only a signalling NaN is invalid.
    ///
    /// ```
    /// # use subnormal::{Env, F32};
    /// let mut env = Env::default();
    /// assert_eq!(env.compare_quiet(F32::NAN, F32::ONE), None);
    /// assert!(env.flags.is_empty());
    /// ```
    #[inline]
    pub fn compare_quiet<F: Float>(&mut self, a: F, b: F) -> Option<Ordering> {
        run_in!(self, kernels::compare_quiet<F>, a, b)
    }

    /// Orders two numbers, or gives `None` for a NaN. Any NaN is invalid.
    ///
    /// ```
    /// # use subnormal::{Env, F32, Flags};
    /// let mut env = Env::default();
    /// assert_eq!(env.compare_signaling(F32::NAN, F32::ONE), None);
    /// assert_eq!(env.flags, Flags::INVALID);
    /// ```
    #[inline]
    pub fn compare_signaling<F: Float>(&mut self, a: F, b: F) -> Option<Ordering> {
        run_in!(self, kernels::compare_signaling<F>, a, b)
    }
}
