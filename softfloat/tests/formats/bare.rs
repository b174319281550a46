//! A machine with only the required primitives, as a shader is. The CPU's integers override most of
//! the provided ones, and binary64 runs on pairs of these words.

use subnormal::Env;
use subnormal::catalog::{Element, Kernel, Output};
use subnormal::machine::{Int, Machine, Pair, Word};
use subnormal::routines::Context;

#[derive(Clone, Copy)]
pub struct Bare(u32);

macro_rules! primitives {
    ($($name:ident),* -> $result:ty = $wrap:expr) => {$(
        fn $name(self, other: Self) -> $result {
            $wrap(Int::$name(self.0, other.0))
        }
    )*};
}

impl Int for Bare {
    type Bool = bool;
    const BITS: u32 = 32;

    primitives!(add, sub, mul, and, or, xor, shl, shr -> Self = Self);
    primitives!(eq, lt, lt_signed -> bool = bool::from);

    fn constant(value: u64) -> Self {
        Self(value as u32)
    }
    fn leading_zeros(self) -> Self {
        Self(self.0.leading_zeros())
    }
    fn select(condition: bool, yes: Self, no: Self) -> Self {
        if condition { yes } else { no }
    }
    fn truth(value: bool) -> bool {
        value
    }
    fn both(a: bool, b: bool) -> bool {
        a & b
    }
    fn either(a: bool, b: bool) -> bool {
        a | b
    }
    fn not(a: bool) -> bool {
        !a
    }
    /// As if another lane always needed the rare case.
    fn may_hold(_: bool) -> bool {
        true
    }
}

impl Machine for Bare {
    type Wide = Pair<Self>;
}

/// The kinds of run that a routine can be given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Run {
    Full,
    Quick,
    QuickWithoutFlags,
}

/// A kernel's result and flags on bare words, if the run holds.
pub fn run<K: Kernel, R: Element>(run: Run, env: Env, operands: [u64; 3]) -> Option<(u64, u8)> {
    if const { K::WORD_BITS == 64 } {
        on::<K, R, Pair<Bare>>(run, env, operands, |word| {
            u64::from(word.high.0.0) << 32 | u64::from(word.low.0.0)
        })
    } else {
        on::<K, R, Bare>(run, env, operands, |word| word.0.into())
    }
}

fn on<K: Kernel, R: Element, M: Machine<Bool = bool>>(
    run: Run,
    env: Env,
    operands: [u64; 3],
    read: fn(M) -> u64,
) -> Option<(u64, u8)> {
    let mut cx = match run {
        Run::Full => Context::<M>::full(env),
        Run::Quick => Context::quick(env),
        Run::QuickWithoutFlags => Context::quick(env).without_flags(),
    };
    let words = |raw: u64| Pair { high: Word::from(raw.unbounded_shr(M::BITS)), low: raw.into() };
    let outcome = K::apply(&mut cx, operands.map(words));
    let result = R::from_words(read(outcome.value.low.0), read(outcome.value.high.0), M::BITS);
    cx.holds().0.then(|| (result.to_raw(), read(cx.flags(&outcome).0) as u8))
}
