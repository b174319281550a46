//! Routines as types, so that one driver can run any of them on any machine.

use super::{Element, Output};
use crate::machine::{Cond, Machine, Pair, Word};
use crate::routines::{Context, Outcome};
use crate::{Env, Flags, Rounding};

/// A routine for one format, with a uniform signature. Unused operands and results are dead code.
pub trait Kernel {
    /// The width of the machines that it runs on: 32 or 64.
    const WORD_BITS: u32;

    /// How much of it is compiled for SIMD lanes.
    const SIMD: Simd = Simd::Always;

    /// Runs the routine.
    fn apply<M: Machine>(cx: &mut Context<M>, operands: [Pair<M>; 3]) -> Outcome<M, Pair<M>>;
}

/// Which runs of a kernel `batch` makes on SIMD lanes. Each is compiled anew for every level and
/// format, with and without an environment, so a routine that is long or seldom used does with less.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Simd {
    /// The quick run and the full one.
    Always,
    /// The quick run. A lane in which it fails gets a scalar full run.
    QuickRun,
    /// Neither: each element gets a scalar full run.
    Never,
}

/// Where a driver gets its modes.
pub(crate) trait Modes: Copy {
    /// Whether the modes are chosen at run time, and somebody reads the flags.
    const IS_ENV: bool;
    fn env(self) -> Env;
}

/// The default environment, known at compile time.
#[derive(Clone, Copy)]
pub(crate) struct Fixed;

impl Modes for Fixed {
    const IS_ENV: bool = false;
    #[inline(always)]
    fn env(self) -> Env {
        Env::default()
    }
}

impl Modes for &Env {
    const IS_ENV: bool = true;
    #[inline(always)]
    fn env(self) -> Env {
        // Field by field and without the flags: a wider load would stall on their last store.
        let Env { arch, rounding, tininess, flush_inputs, flush_outputs, flush_half, .. } = *self;
        Env {
            arch,
            rounding,
            tininess,
            flush_inputs,
            flush_outputs,
            flush_half,
            flags: Flags::NONE,
        }
    }
}

/// A kernel's result, and its flags if they are kept.
pub(crate) type Evaluated<M> = (Pair<M>, Word<M>);

#[inline(always)]
fn evaluate<K: Kernel, E: Modes, M: Machine>(
    cx: &mut Context<M>,
    operands: [Pair<M>; 3],
) -> Evaluated<M> {
    let outcome = K::apply(cx, operands);
    (outcome.value, if const { E::IS_ENV } { cx.flags(&outcome) } else { Word::from(0) })
}

/// The quick run, and where it holds.
#[inline(always)]
pub(crate) fn attempt<K: Kernel, E: Modes, M: Machine>(
    env: Env,
    operands: [Pair<M>; 3],
) -> (Evaluated<M>, Cond<M>) {
    let cx = Context::quick(env);
    let mut cx = if E::IS_ENV { cx } else { cx.without_flags() };
    (evaluate::<K, E, M>(&mut cx, operands), cx.holds())
}

/// The quick run, if it holds in every lane.
#[inline(always)]
pub(crate) fn quick<K: Kernel, E: Modes, M: Machine>(
    env: Env,
    operands: [Pair<M>; 3],
) -> Option<Evaluated<M>> {
    let (evaluated, holds) = attempt::<K, E, M>(env, operands);
    if (!holds).may_hold() { None } else { Some(evaluated) }
}

/// The full run.
#[inline(always)]
pub(crate) fn full<K: Kernel, E: Modes, M: Machine>(
    env: Env,
    operands: [Pair<M>; 3],
) -> Evaluated<M> {
    evaluate::<K, E, M>(&mut Context::full(env), operands)
}

/// Runs a kernel on scalars. `()` stands for an operand that it lacks.
#[inline(always)]
pub(crate) fn run<K: Kernel, E: Modes, R: Output>(
    modes: E,
    (a, b, c): (impl Element, impl Element, impl Element),
) -> (R, Flags) {
    if const { matches!(K::SIMD, Simd::Never) } {
        run_apart::<K, R>(&modes.env(), (a, b, c))
    } else if const { K::WORD_BITS == 64 } {
        Scalar::<K, u64>::run(modes, a, b, c)
    } else if const { !R::IS_PAIR } {
        Scalar::<K, u32>::run(modes, a, b, c)
    } else {
        // Two results joined in a `u64` come back from a call in registers, beside the flags.
        let (words, flags): (u64, _) = Scalar::<K, u32>::run(modes, a, b, c);
        (R::from_words((words as u32).into(), words >> 32, 32), flags)
    }
}

/// A full run on scalars, by the one copy of it that a program has for all environments.
#[inline(always)]
pub(crate) fn run_apart<K: Kernel, R: Output>(
    env: &Env,
    (a, b, c): (impl Element, impl Element, impl Element),
) -> (R, Flags) {
    let raw = [a.to_raw(), b.to_raw(), c.to_raw()];
    if const { K::WORD_BITS == 64 } {
        Scalar::<K, u64>::store(Scalar::<K, u64>::apart(env, raw))
    } else {
        Scalar::<K, u32>::store(Scalar::<K, u32>::apart(env, raw))
    }
}

/// A kernel on one of the CPU's own integers.
struct Scalar<K, M>(K, M);

impl<K: Kernel, M: Machine + Element> Scalar<K, M> {
    /// Only the quick run to nearest-even is inlined, so that its rounding increments are constants
    /// and the caller's loop stays small.
    #[inline(always)]
    fn run<E: Modes, R: Output>(
        modes: E,
        a: impl Element,
        b: impl Element,
        c: impl Element,
    ) -> (R, Flags) {
        let env = modes.env();
        if const { E::IS_ENV } && env.rounding != Rounding::NearestEven {
            return Self::in_any_mode(modes, a, b, c);
        }
        Self::common(modes, Env { rounding: Rounding::NearestEven, ..env }, a, b, c)
    }

    #[inline(never)]
    fn in_any_mode<E: Modes, R: Output>(
        modes: E,
        a: impl Element,
        b: impl Element,
        c: impl Element,
    ) -> (R, Flags) {
        Self::common(modes, modes.env(), a, b, c)
    }

    #[inline(always)]
    fn common<E: Modes, R: Output>(
        modes: E,
        env: Env,
        a: impl Element,
        b: impl Element,
        c: impl Element,
    ) -> (R, Flags) {
        match quick::<K, E, M>(env, [Self::load(a), Self::load(b), Self::load(c)]) {
            Some(evaluated) => Self::store(evaluated),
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
    ) -> (R, Flags) {
        if const { matches!(K::SIMD, Simd::QuickRun) } {
            return Self::store(Self::apart(&modes.env(), [a.to_raw(), b.to_raw(), c.to_raw()]));
        }
        let (env, operands) = (modes.env(), [Self::load(a), Self::load(b), Self::load(c)]);
        let flushes = env.flush_inputs || env.flush_outputs || env.flush_half;
        if const { E::IS_ENV } && (flushes || env.rounding != Rounding::NearestEven) {
            return Self::store(full::<K, E, M>(env, operands));
        }
        // The same call, but here the compiler knows the modes.
        let Env { arch, tininess, .. } = env;
        Self::store(full::<K, E, M>(Env { tininess, ..Env::new(arch) }, operands))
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
    fn store<R: Output>((Pair { high, low }, flags): Evaluated<M>) -> (R, Flags) {
        (
            R::from_words(low.0.to_raw(), high.0.to_raw(), K::WORD_BITS),
            Flags::from_bits(flags.0.to_raw() as u8),
        )
    }
}
