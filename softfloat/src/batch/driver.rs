//! The loop that runs a kernel over slices, a vector at a time.

use super::Level;
use super::portable::Portable;
use crate::Flags;
use crate::kernel::{self, Element, Kernel, Modes};
use crate::machine::{Machine, Word};

/// A machine with `L` lanes.
pub(super) trait Lanes<const L: usize>: Machine {
    fn from_array(words: [u32; L]) -> Self;
    fn to_array(self) -> [u32; L];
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

    #[inline(never)]
    fn blocks<K: Kernel, E: Modes>(self, level: Level, modes: E) -> Flags {
        match level {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 | Level::Avx512 => super::x86::run::<K, E, A, B, O>(self, level, modes),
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
            let ([result, _], flags) = match kernel::quick::<K, E, M>(env, operands) {
                Some(evaluated) => evaluated,
                None => kernel::full::<K, E, M>(env, operands),
            };
            out[index] = result.0.to_array().map(O::from_word);
            all_flags = all_flags | flags;
        }
        Flags::from_bits(all_flags.0.to_array().into_iter().fold(0, |all, lane| all | lane) as u8)
    }
}

#[inline(always)]
fn load<M: Lanes<L>, T: Element, const L: usize>(elements: &[T; L]) -> Word<M> {
    Word(M::from_array(elements.map(T::to_word)))
}

/// Fills a block with copies of a real element, so that the padding raises no flag of its own.
fn padded<T: Element>(tail: &[T]) -> [T; BLOCK] {
    let mut block = [tail[0]; BLOCK];
    block[..tail.len()].copy_from_slice(tail);
    block
}
