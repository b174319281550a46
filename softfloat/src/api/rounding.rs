//! A rounding mode for one call.

use core::ops::{Deref, DerefMut};

use crate::{Env, Rounding};

/// An [`Env`] that is borrowed with another rounding mode. Its own comes back when this is dropped.
#[derive(Debug)]
#[must_use = "the mode lasts only as long as this value"]
pub struct WithRounding<'a> {
    env: &'a mut Env,
    saved: Rounding,
}

impl Env {
    /// The environment with another rounding mode, for an instruction that names its own: x86's
    /// `cvttss2si`, Arm's `fcvtas`, or any of RISC-V's with an `rm` field. Flags accumulate as ever.
    ///
    /// ```
    /// use subnormal::{Env, F32, Flags, Rounding};
    /// let mut env = Env::default();
    /// assert_eq!(env.with_rounding(Rounding::TowardZero).to_i32(F32::from(2.75)), 2);
    /// assert_eq!((env.rounding, env.flags), (Rounding::NearestEven, Flags::INEXACT));
    /// ```
    #[inline(always)]
    pub fn with_rounding(&mut self, rounding: Rounding) -> WithRounding<'_> {
        let saved = core::mem::replace(&mut self.rounding, rounding);
        WithRounding { env: self, saved }
    }
}

impl Deref for WithRounding<'_> {
    type Target = Env;

    #[inline(always)]
    fn deref(&self) -> &Env {
        self.env
    }
}

impl DerefMut for WithRounding<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Env {
        self.env
    }
}

impl Drop for WithRounding<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.env.rounding = self.saved;
    }
}
