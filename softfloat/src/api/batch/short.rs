//! Runs a kernel on an array whose length is known, such as the lanes of an emulated register.
//!
//! There is no loop to set up and no tail. An array that is shorter than the machine's vector is
//! repeated to fill it, so that the spare lanes raise no flag of their own.
//!
//! With so few lanes in use, a long routine gains little from SIMD. So where a machine's floats are
//! [sealed](Lanes::HAS_SEALED_FLOATS) from the host's modes, they are used without being asked for.

use core::array::from_fn;
use core::marker::PhantomData;

use super::Level;
use super::driver::{Lanes, Shared, Task, evaluate, gather, load, store};
use crate::catalog::{self, Element, Kernel, Modes, Nearest};
use crate::machine::Word;
use crate::{Flags, host};

/// Arrays of one length.
pub(in crate::api) struct Short<'a, A, B, O, const N: usize> {
    pub a: &'a [A; N],
    pub b: &'a [B; N],
    pub c: &'a [B; N],
    pub out: &'a mut [O; N],
}

impl<A: Element, B: Element, O: Element, const N: usize> Short<'_, A, B, O, N> {
    /// Fills `out`, and gives flags to add to the environment's.
    #[inline(always)]
    pub fn run<K: Kernel, E: Modes>(self, level: Level, modes: E) -> Flags {
        let mut first = Pass::<K, E, _, true>(self, modes, PhantomData);
        first.at(level).unwrap_or_else(|| first.0.in_all_cases::<K, E>(level, modes))
    }

    #[cold]
    #[inline(never)]
    fn in_all_cases<K: Kernel, E: Modes>(&mut self, level: Level, modes: E) -> Flags {
        host::detect();
        let arrays = Short { a: self.a, b: self.b, c: self.c, out: self.out };
        let flags = Pass::<K, E, _, false>(arrays, modes, PhantomData).at(level);
        flags.expect("the second pass never gives up")
    }
}

/// One pass over the arrays. The `FIRST` gives up on all but the common cases, which keeps its
/// function short: the FPU if it may be used, and otherwise the quick run to nearest-even.
struct Pass<K, E, S, const FIRST: bool>(S, E, PhantomData<K>);

impl<K: Kernel, E: Modes, A: Element, B: Element, O: Element, const N: usize, const FIRST: bool>
    Task for Pass<K, E, Short<'_, A, B, O, N>, FIRST>
{
    const WORD_BITS: u32 = K::WORD_BITS;

    type Output = Option<Flags>;

    #[inline(always)]
    fn on<M: Lanes<L>, const L: usize>(&mut self) -> Option<Flags> {
        let Self(Short { a, b, c, ref mut out }, modes, _) = *self;
        let (a, b, c) = (&M::read(a), &M::read(b), &M::read(c));
        let mut all_flags = Word::<M>::from(0);
        for vector in 0..N.div_ceil(L) {
            let start = vector * L;
            let operands = [load(&cycle(a, start)), load(&cycle(b, start)), load(&cycle(c, start))];
            let (result, flags) = if const { !FIRST } {
                evaluate::<K, E, M>(modes.env(), operands)
            } else if const { K::ON_HOST.is_some() && M::HAS_SEALED_FLOATS }
                || host::is_wanted::<K, E>(modes)
            {
                let (result, flags) = host::run::<K, E, M>(modes, operands)?;
                (result, flags.unwrap_or(Word::from(0)))
            } else if modes.rounds_to_nearest() {
                catalog::quick::<Shared<K>, E, M>(Nearest(modes).env(), operands)?
            } else {
                return None;
            };
            let count = L.min(N - start);
            out[start..][..count].copy_from_slice(&store::<M, O, L>(result)[..count]);
            all_flags = all_flags | flags;
        }
        Some(gather(all_flags, N))
    }
}

/// `L` elements from `start` on, going round the array as often as that takes.
#[inline(always)]
fn cycle<T: Element, const N: usize, const L: usize>(elements: &[T; N], start: usize) -> [T; L] {
    from_fn(|lane| elements[(start + lane) % N])
}
