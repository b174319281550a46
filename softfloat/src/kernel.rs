//! Routines as types, so that one driver can run any of them on any machine.

use crate::machine::{Cond, Machine, Wide, Word};
use crate::routines::{Context, Outcome};
use crate::{Env, F32, Flags, Rounding};

/// A routine with a uniform signature. Unused operands and results are dead code.
pub(crate) trait Kernel {
    fn apply<M: Machine>(cx: &mut Context<M>, operands: [Word<M>; 3]) -> Outcome<M, [Word<M>; 2]>;
}

/// Defines a [`Kernel`] from a call of a routine.
macro_rules! kernel {
    ($name:ident = |$cx:ident, $($operand:ident),+| $body:expr) => {
        #[allow(non_camel_case_types)]
        pub(crate) struct $name;

        impl $crate::kernel::Kernel for $name {
            #[inline(always)]
            fn apply<M: $crate::machine::Machine>(
                $cx: &mut $crate::routines::Context<M>,
                [$($operand,)+ ..]: [$crate::machine::Word<M>; 3],
            ) -> $crate::routines::Outcome<M, [$crate::machine::Word<M>; 2]> {
                let outcome = $body;
                outcome.with($crate::kernel::Results::words(outcome.value))
            }
        }
    };
}
pub(crate) use kernel;

/// What a routine can return.
pub(crate) trait Results<M> {
    fn words(self) -> [Word<M>; 2];
}

impl<M: Machine> Results<M> for [Word<M>; 2] {
    #[inline(always)]
    fn words(self) -> Self {
        self
    }
}

impl<M: Machine> Results<M> for Word<M> {
    #[inline(always)]
    fn words(self) -> [Word<M>; 2] {
        [self, Word::from(0)]
    }
}

impl<M: Machine> Results<M> for Cond<M> {
    #[inline(always)]
    fn words(self) -> [Word<M>; 2] {
        self.then(1).words()
    }
}

impl<M: Machine> Results<M> for Wide<M> {
    #[inline(always)]
    fn words(self) -> [Word<M>; 2] {
        [self.low, self.high]
    }
}

/// An operand or result that fits in a word.
pub(crate) trait Element: Copy + Default {
    fn to_word(self) -> u32;
    fn from_word(word: u32) -> Self;
}

macro_rules! elements {
    ($($type:ty: |$value:ident| $to:expr, |$word:ident| $from:expr;)*) => {$(
        impl Element for $type {
            #[inline(always)]
            fn to_word(self) -> u32 {
                let $value = self;
                $to
            }
            #[inline(always)]
            fn from_word($word: u32) -> Self {
                $from
            }
        }
    )*};
}

elements! {
    F32: |x| x.to_bits(), |word| F32::from_bits(word);
    u32: |n| n, |word| word;
    i32: |n| n as u32, |word| word as i32;
    u16: |n| n.into(), |word| word as u16;
    i16: |n| n as u32, |word| word as i16;
    bool: |truth| truth.into(), |word| word != 0;
}

/// Where a driver gets its modes.
pub(crate) trait Modes: Copy {
    /// Whether anybody reads the flags.
    const KEEPS_FLAGS: bool;
    fn env(self) -> Env;
}

/// The default environment, known at compile time.
#[derive(Clone, Copy)]
pub(crate) struct Fixed;

impl Modes for Fixed {
    const KEEPS_FLAGS: bool = false;
    #[inline(always)]
    fn env(self) -> Env {
        Env::default()
    }
}

impl Modes for &Env {
    const KEEPS_FLAGS: bool = true;
    #[inline(always)]
    fn env(self) -> Env {
        // Field by field and without the flags: a wider load would stall on their last store.
        let Env { arch, rounding, tininess, flush_inputs, flush_outputs, .. } = *self;
        Env { arch, rounding, tininess, flush_inputs, flush_outputs, flags: Flags::NONE }
    }
}

/// A kernel's results, and its flags if they are kept.
pub(crate) type Evaluated<M> = ([Word<M>; 2], Word<M>);

#[inline(always)]
fn evaluate<K: Kernel, E: Modes, M: Machine>(
    cx: &mut Context<M>,
    operands: [Word<M>; 3],
) -> Evaluated<M> {
    let outcome = K::apply(cx, operands);
    (outcome.value, if E::KEEPS_FLAGS { cx.flags(&outcome) } else { Word::from(0) })
}

/// The quick run, if it holds in every lane.
#[inline(always)]
pub(crate) fn quick<K: Kernel, E: Modes, M: Machine>(
    env: Env,
    operands: [Word<M>; 3],
) -> Option<Evaluated<M>> {
    let cx = Context::quick(env);
    let mut cx = if E::KEEPS_FLAGS { cx } else { cx.without_flags() };
    let evaluated = evaluate::<K, E, M>(&mut cx, operands);
    if (!cx.holds()).may_hold() { None } else { Some(evaluated) }
}

/// The full run.
#[inline(always)]
pub(crate) fn full<K: Kernel, E: Modes, M: Machine>(
    env: Env,
    operands: [Word<M>; 3],
) -> Evaluated<M> {
    evaluate::<K, E, M>(&mut Context::full(env), operands)
}

/// Runs a kernel on scalars. Only the quick run to nearest-even is inlined, so that its rounding
/// increments are constants and the caller's loop stays small.
#[inline(always)]
pub(crate) fn run<K: Kernel, E: Modes>(modes: E, operands: &[u32]) -> (u64, Flags) {
    #[inline(always)]
    fn joined(([low, high], flags): Evaluated<u32>) -> (u64, Flags) {
        (Wide { high, low }.into(), Flags::from_bits(flags.0 as u8))
    }

    #[cold]
    #[inline(never)]
    fn rare<K: Kernel, E: Modes>(modes: E, a: u32, b: u32, c: u32) -> (u64, Flags) {
        let operands = [Word(a), Word(b), Word(c)];
        // The two arms are the same, but in the first the compiler knows the modes.
        match modes.env() {
            env @ Env {
                rounding: Rounding::NearestEven,
                flush_inputs: false,
                flush_outputs: false,
                ..
            } => joined(full::<K, E, u32>(env, operands)),
            env => joined(full::<K, E, u32>(env, operands)),
        }
    }

    #[inline(always)]
    fn common<K: Kernel, E: Modes>(modes: E, env: Env, a: u32, b: u32, c: u32) -> (u64, Flags) {
        match quick::<K, E, u32>(env, [Word(a), Word(b), Word(c)]) {
            Some(evaluated) => joined(evaluated),
            None => rare::<K, E>(modes, a, b, c),
        }
    }

    #[inline(never)]
    fn in_any_mode<K: Kernel, E: Modes>(modes: E, a: u32, b: u32, c: u32) -> (u64, Flags) {
        common::<K, E>(modes, modes.env(), a, b, c)
    }

    let operand = |index: usize| operands.get(index).copied().unwrap_or(0);
    let (a, b, c) = (operand(0), operand(1), operand(2));
    match modes.env() {
        env @ Env { rounding: Rounding::NearestEven, .. } => common::<K, E>(modes, env, a, b, c),
        _ => in_any_mode::<K, E>(modes, a, b, c),
    }
}
