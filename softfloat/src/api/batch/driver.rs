//! The loop that runs a kernel over slices, a vector at a time.

use core::array::from_fn;

use super::Level;
use super::portable::Portable;
use crate::catalog::{self, Element, Kernel, Modes, Output, Simd};
use crate::machine::{Machine, Pair, Word};
use crate::routines::{Context, Outcome};
use crate::{Env, Flags};

/// A machine with `L` lanes.
pub(super) trait Lanes<const L: usize>: Machine {
    /// The unsigned integer in one lane.
    type Lane: Element;
    fn from_array(words: [Self::Lane; L]) -> Self;
    fn to_array(self) -> [Self::Lane; L];
}

/// A whole number of vectors on every level.
const BLOCK: usize = 16;

/// Slices of one length.
pub(super) struct Job<'a, A, B, O> {
    pub a: &'a [A],
    pub b: &'a [B],
    pub c: &'a [B],
    pub out: &'a mut [O],
}

impl<A: Element, B: Element, O: Element> Job<'_, A, B, O> {
    pub fn run<K: Kernel, E: Modes>(self, level: Level, modes: E) -> Flags {
        let Self { a, b, c, out } = self;
        if const { matches!(K::SIMD, Simd::Never) } {
            return Job { a, b, c, out }.one_by_one::<K>(&modes.env(), |_| true);
        }
        let whole = out.len() - out.len() % BLOCK;
        let (out, tail) = out.split_at_mut(whole);
        let mut flags = Job { a, b, c, out }.blocks::<K, E>(level, modes);
        if !tail.is_empty() {
            let mut out = [O::default(); BLOCK];
            let job = Job {
                a: &padded(&a[whole..]),
                b: &padded(&b[whole..]),
                c: &padded(&c[whole..]),
                out: &mut out,
            };
            flags |= job.blocks::<K, E>(level, modes);
            tail.copy_from_slice(&out[..tail.len()]);
        }
        flags
    }

    /// Gives each of the `wanted` elements a scalar full run.
    #[inline(never)]
    fn one_by_one<K: Kernel>(self, env: &Env, wanted: impl Fn(usize) -> bool) -> Flags {
        let mut all_flags = Flags::NONE;
        for (index, out) in self.out.iter_mut().enumerate().filter(|&(index, _)| wanted(index)) {
            let operands = (self.a[index], self.b[index], self.c[index]);
            let (result, flags) = catalog::run_apart::<K, O>(env, operands);
            (*out, all_flags) = (result, all_flags | flags);
        }
        all_flags
    }

    #[inline(never)]
    fn blocks<K: Kernel, E: Modes>(self, level: Level, modes: E) -> Flags {
        match level {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 | Level::Avx512 => super::x86::run::<K, E, A, B, O>(self, level, modes),
            // NEON cannot multiply 64-bit lanes, so the CPU's own integers are faster.
            _ if const { K::WORD_BITS == 64 } => self.vectors::<K, E, u64, 1>(modes),
            // Few x86 CPUs lack AVX2, so for the 16-bit formats SSE2 is not worth its compile time.
            _ if const { cfg!(target_arch = "x86_64") && A::BITS == 16 && O::BITS != 32 } => {
                self.vectors::<K, E, u32, 1>(modes)
            }
            _ => self.vectors::<K, E, Portable, 4>(modes),
        }
    }

    /// Fills `out`, whose length is a multiple of `L`.
    #[inline(always)]
    pub fn vectors<K: Kernel, E: Modes, M: Lanes<L>, const L: usize>(self, modes: E) -> Flags {
        let out = self.out.as_chunks_mut::<L>().0;
        let a = &self.a.as_chunks::<L>().0[..out.len()];
        let b = &self.b.as_chunks::<L>().0[..out.len()];
        let c = &self.c.as_chunks::<L>().0[..out.len()];
        let env = modes.env();
        let mut all_flags = Word::<M>::from(0);
        for index in 0..out.len() {
            let operands = [load(&a[index]), load(&b[index]), load(&c[index])];
            if const { matches!(K::SIMD, Simd::QuickRun) } {
                let ((result, flags), holds) = catalog::attempt::<K, E, M>(env, operands);
                out[index] = store(result);
                all_flags = all_flags | holds.then(flags);
                if (!holds).may_hold() {
                    let held = holds.then(1).0.to_array();
                    let job =
                        Job { a: &a[index], b: &b[index], c: &c[index], out: &mut out[index] };
                    let flags = job.one_by_one::<K>(&modes.env(), |lane| held[lane].to_raw() == 0);
                    all_flags = all_flags | flags.word();
                }
                continue;
            }
            let (result, flags) = match catalog::quick::<Shared<K>, E, M>(env, operands) {
                Some(evaluated) => evaluated,
                None => catalog::full::<Shared<K>, E, M>(env, operands),
            };
            out[index] = store(result);
            all_flags = all_flags | flags;
        }
        let lanes = all_flags.0.to_array().into_iter();
        Flags::from_bits(lanes.fold(0, |all, lane| all | lane.to_raw()) as u8)
    }
}

/// `K`, which a debug build compiles once for each machine and calls. Inlined, it is compiled four
/// times over: quick and full, with and without an environment. For a program that uses every
/// operation, that takes minutes and gigabytes.
struct Shared<K>(K);

impl<K: Kernel> Kernel for Shared<K> {
    const WORD_BITS: u32 = K::WORD_BITS;

    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply<M: Machine>(cx: &mut Context<M>, operands: [Pair<M>; 3]) -> Outcome<M, Pair<M>> {
        K::apply(cx, operands)
    }
}

#[inline(always)]
fn load<M: Lanes<L>, T: Element, const L: usize>(elements: &[T; L]) -> Pair<M> {
    let low = Word(M::from_array(from_fn(|lane| word::<T, M::Lane, false>(elements[lane]))));
    if const { T::BITS > M::BITS } {
        Pair { high: Word(M::from_array(elements.map(word::<T, M::Lane, true>))), low }
    } else {
        Pair::extend(low)
    }
}

/// The low or the high word of an element.
#[inline(always)]
fn word<T: Element, W: Element, const HIGH: bool>(element: T) -> W {
    W::from_raw(if HIGH { element.to_raw() >> (T::BITS / 2) } else { element.to_raw() })
}

#[inline(always)]
fn store<M: Lanes<L>, T: Element, const L: usize>(words: Pair<M>) -> [T; L] {
    let (low, high) = (words.low.0.to_array(), words.high.0.to_array());
    if const { T::BITS > M::BITS } {
        from_fn(|lane| T::from_words(low[lane].to_raw(), high[lane].to_raw(), M::BITS))
    } else {
        low.map(word::<M::Lane, T, false>)
    }
}

/// Fills a block with copies of a real element, so that the padding raises no flag of its own.
fn padded<T: Element>(tail: &[T]) -> [T; BLOCK] {
    let mut block = [tail[0]; BLOCK];
    block[..tail.len()].copy_from_slice(tail);
    block
}
