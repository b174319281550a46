//! Routines as types, so that one driver can run any of them on any machine.

use super::Modes;
use crate::machine::{Cond, Machine, Pair, Word};
use crate::routines::{Context, Outcome};
use crate::{Env, host};

/// A routine for one format, with a uniform signature. Unused operands and results are dead code.
pub trait Kernel {
    /// The width of the machines that it runs on: 32 or 64.
    const WORD_BITS: u32;

    /// How much of it is compiled for SIMD lanes.
    const SIMD: Simd = Simd::Always;

    /// False only if the quick run never rounds. It then needs no rounding mode, and seldom raises
    /// a flag.
    const MAY_ROUND: bool = true;

    /// The instruction of an FPU that computes the same, if there is one.
    const ON_HOST: Option<host::Operation> = None;

    /// Runs the routine.
    fn apply<M: Machine>(cx: &mut Context<M>, operands: [Pair<M>; 3]) -> Outcome<M, Pair<M>>;
}

/// [`Kernel::MAY_ROUND`] for the row with this name. Comparing and choosing are most of those that
/// never round. A row that is left out is right, and only a little slower.
pub(super) const fn may_round(row: &str) -> bool {
    !matches!(
        row.as_bytes(),
        [b'm', b'i', b'n', ..]
            | [b'm', b'a', b'x', ..]
            | b"eq"
            | b"lt"
            | b"le"
            | b"eq_signaling"
            | b"lt_quiet"
            | b"le_quiet"
            | b"unordered"
            | b"compare_quiet"
            | b"compare_signaling"
            | b"class_mask"
            | b"sign"
            | b"saturate"
            | b"next_up"
            | b"next_down"
            | b"frexp"
            | b"remainder"
            | b"fmod"
    )
}

/// Which runs of a kernel `batch` makes on SIMD lanes. Each is compiled anew for every level and
/// format, with and without an environment, so a routine that is long or seldom used does with less.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Simd {
    /// The quick run and the full one.
    Always,
    /// The quick run, of a routine with one operand. A lane in which it fails is redone as a scalar.
    QuickRun,
    /// Neither: each element is computed as a scalar.
    Never,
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
    let cx = if E::HAS_DENORMAL_FLAG { cx } else { cx.without_denormal_flag() };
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
