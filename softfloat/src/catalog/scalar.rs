//! The driver that runs a kernel on one case, on the CPU's own integers.

use super::kernel::Evaluated;
use super::{Element, Kernel, Modes, Nearest, Output, Simd, full, quick};
use crate::machine::{Native, Pair};
use crate::{Env, Flags, Rounding, host};

/// Runs a kernel on scalars. `()` stands for an operand that it lacks.
///
/// With the result comes what [`Modes::raise`] gave, unless there was no need to call that.
#[inline(always)]
pub fn run<K: Kernel, E: Modes, R: Output>(
    modes: E,
    (a, b, c): (impl Element, impl Element, impl Element),
) -> (R, Option<E::Raised>) {
    if const { K::WORD_BITS == 64 } {
        Scalar::<K, u64>::run(modes, a, b, c)
    } else if const { !R::IS_PAIR } {
        Scalar::<K, u32>::run(modes, a, b, c)
    } else {
        // Two results joined in a `u64` come back from a call in registers, beside the flags.
        let (words, raised): (u64, _) = Scalar::<K, u32>::run(modes, a, b, c);
        (R::from_words((words as u32).into(), words >> 32, 32), raised)
    }
}

/// Has the compiler lay out the branch that calls this away from the common path.
#[cold]
#[inline(always)]
pub(crate) fn unlikely() {}

#[inline(always)]
fn with_some<R, T>((result, raised): (R, T)) -> (R, Option<T>) {
    (result, Some(raised))
}

/// A kernel on one of the CPU's own integers.
struct Scalar<K, M>(K, M);

impl<K: Kernel, M: Native + Element> Scalar<K, M> {
    /// Of the integer runs, only the quick one to nearest-even is inlined. So its rounding increments
    /// are constants, and the caller's loop stays small.
    #[inline(always)]
    fn run<E: Modes, R: Output>(
        modes: E,
        a: impl Element,
        b: impl Element,
        c: impl Element,
    ) -> (R, Option<E::Raised>) {
        let operands = [Self::load(a), Self::load(b), Self::load(c)];
        if const { E::IS_ENV && !K::MAY_ROUND } {
            // Storing the flags would take as long as all the rest, so it is done only if need be.
            return match quick::<K, E, M>(Nearest(modes).env(), operands).map(Self::store) {
                Some((result, flags)) => (result, (!flags.is_empty()).then(|| modes.raise(flags))),
                None => with_some(Self::rare(modes, a, b, c)),
            };
        }
        if const { E::IS_ENV && K::ON_HOST.is_some() } && host::is_wanted::<K, E>(modes) {
            if const { E::IS_CALLED } {
                unlikely();
                return with_some(Self::call_host(modes, a, b, c));
            }
            return Self::on_host(modes, a, b, c);
        }
        if !modes.rounds_to_nearest() {
            unlikely();
            return with_some(Self::in_any_mode(modes, a, b, c));
        }
        with_some(Self::common(modes, Nearest(modes).env(), a, b, c))
    }

    #[inline(always)]
    fn on_host<E: Modes, R: Output>(
        modes: E,
        a: impl Element,
        b: impl Element,
        c: impl Element,
    ) -> (R, Option<E::Raised>) {
        match host::run::<K, E, M>(modes, [Self::load(a), Self::load(b), Self::load(c)]) {
            Some((value, None)) => (Self::result(value), None),
            Some((value, Some(flags))) => with_some(Self::finish(modes, (value, flags))),
            None => with_some(Self::after_host(modes, a, b, c)),
        }
    }

    #[inline(never)]
    fn call_host<E: Modes, R: Output>(
        modes: E,
        a: impl Element,
        b: impl Element,
        c: impl Element,
    ) -> (R, E::Raised) {
        let (result, raised) = Self::on_host(modes, a, b, c);
        (result, raised.unwrap_or_default())
    }

    #[cold]
    #[inline(never)]
    fn after_host<E: Modes, R: Output>(
        modes: E,
        a: impl Element,
        b: impl Element,
        c: impl Element,
    ) -> (R, E::Raised) {
        host::detect();
        Self::in_any_mode(modes, a, b, c)
    }

    #[inline(never)]
    fn in_any_mode<E: Modes, R: Output>(
        modes: E,
        a: impl Element,
        b: impl Element,
        c: impl Element,
    ) -> (R, E::Raised) {
        Self::common(modes, modes.env(), a, b, c)
    }

    #[inline(always)]
    fn common<E: Modes, R: Output>(
        modes: E,
        env: Env,
        a: impl Element,
        b: impl Element,
        c: impl Element,
    ) -> (R, E::Raised) {
        match quick::<K, E, M>(env, [Self::load(a), Self::load(b), Self::load(c)]) {
            Some(evaluated) => Self::finish(modes, evaluated),
            None => Self::rare(modes, a, b, c),
        }
    }

    #[cold]
    #[inline(never)]
    fn rare<E: Modes, R: Output>(
        modes: E,
        a: impl Element,
        b: impl Element,
        c: impl Element,
    ) -> (R, E::Raised) {
        let env = modes.env();
        if const { !matches!(K::SIMD, Simd::Always) } {
            return Self::finish(modes, Self::apart(&env, [a.to_raw(), b.to_raw(), c.to_raw()]));
        }
        let operands = [Self::load(a), Self::load(b), Self::load(c)];
        let flushes = env.flush_inputs || env.flush_outputs || env.flush_half;
        if const { E::IS_ENV } && (flushes || env.rounding != Rounding::NearestEven) {
            return Self::finish(modes, full::<K, E, M>(env, operands));
        }
        // The same call, but here the compiler knows the modes.
        let Env { arch, tininess, .. } = env;
        Self::finish(modes, full::<K, E, M>(Env { tininess, ..Env::new(arch) }, operands))
    }

    #[inline(never)]
    fn apart(env: &Env, [a, b, c]: [u64; 3]) -> Evaluated<M> {
        full::<K, &Env, M>(env.env(), [Self::load(a), Self::load(b), Self::load(c)])
    }

    #[inline(always)]
    fn load(value: impl Element) -> Pair<M> {
        let raw = value.to_raw();
        Pair { high: raw.unbounded_shr(K::WORD_BITS).into(), low: raw.into() }
    }

    #[inline(always)]
    fn result<R: Output>(Pair { high, low }: Pair<M>) -> R {
        R::from_words(low.0.to_raw(), high.0.to_raw(), K::WORD_BITS)
    }

    #[inline(always)]
    fn store<R: Output>((words, flags): Evaluated<M>) -> (R, Flags) {
        (Self::result(words), Flags::from_bits(flags.0.to_raw() as u8))
    }

    #[inline(always)]
    fn finish<E: Modes, R: Output>(modes: E, evaluated: Evaluated<M>) -> (R, E::Raised) {
        let (result, flags) = Self::store(evaluated);
        (result, modes.raise(flags))
    }
}
