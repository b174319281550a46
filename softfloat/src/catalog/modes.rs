//! Where a driver reads its modes, and where it leaves its flags.

use crate::{Env, Flags, Rounding};

/// An environment as drivers see it: an [`Env`], the default one, or a C library's own form of one.
pub trait Modes: Copy {
    /// Whether the modes are chosen at run time, and somebody reads the flags.
    const IS_ENV: bool = true;
    /// Whether [`Flags::DENORMAL`] is among those that are read.
    const HAS_DENORMAL_FLAG: bool = Self::IS_ENV;

    /// Whether each run is a function of its own, as in a C library. The FPU's path is then another
    /// one, so that neither saves registers for the other's sake.
    const IS_CALLED: bool = false;

    /// What the caller of a scalar run is left with, once its flags have been raised.
    type Raised: Default;

    /// The modes, with no flags. Reading a field that goes unused must cost nothing.
    fn env(self) -> Env;

    /// Takes the flags of a scalar run. It may store them, or give them back for the caller to store.
    fn raise(self, flags: Flags) -> Self::Raised;

    /// Whether [`Flags::INEXACT`] is raised already.
    fn is_inexact(self) -> bool;

    /// Whether the mode is nearest-even.
    #[inline(always)]
    fn rounds_to_nearest(self) -> bool {
        self.env().rounding == Rounding::NearestEven
    }
}

/// The default environment, known at compile time.
#[derive(Clone, Copy)]
pub(crate) struct Fixed;

impl Modes for Fixed {
    const IS_ENV: bool = false;

    type Raised = Flags;

    #[inline(always)]
    fn env(self) -> Env {
        Env::default()
    }

    #[inline(always)]
    fn raise(self, _: Flags) -> Flags {
        Flags::NONE
    }

    #[inline(always)]
    fn is_inexact(self) -> bool {
        false
    }
}

/// An environment that is known to round to nearest-even, so that rounding's increments are constants.
#[derive(Clone, Copy)]
pub(crate) struct Nearest<E>(pub E);

impl<E: Modes> Modes for Nearest<E> {
    const IS_ENV: bool = E::IS_ENV;
    const HAS_DENORMAL_FLAG: bool = E::HAS_DENORMAL_FLAG;

    type Raised = E::Raised;

    #[inline(always)]
    fn env(self) -> Env {
        Env { rounding: Rounding::NearestEven, ..self.0.env() }
    }

    #[inline(always)]
    fn raise(self, flags: Flags) -> E::Raised {
        self.0.raise(flags)
    }

    #[inline(always)]
    fn is_inexact(self) -> bool {
        self.0.is_inexact()
    }
}

/// It is only read, so the compiler knows that no call changes the modes.
impl Modes for &Env {
    type Raised = Flags;

    #[inline(always)]
    fn env(self) -> Env {
        // Field by field and without the flags: a wider load would stall on their last store.
        Env {
            arch: self.arch,
            rounding: self.rounding,
            tininess: self.tininess,
            flush_inputs: self.flush_inputs,
            flush_outputs: self.flush_outputs,
            flush_half: self.flush_half,
            host_fpu: self.host_fpu,
            flags: Flags::NONE,
        }
    }

    #[inline(always)]
    fn raise(self, flags: Flags) -> Flags {
        flags
    }

    #[inline(always)]
    fn is_inexact(self) -> bool {
        self.flags.contains(Flags::INEXACT)
    }
}
