//! The loops that run a kernel over slices, a vector at a time.

use core::array::from_fn;
use core::marker::PhantomData;
use core::ops::Range;

use super::driver::{Lanes, Task, evaluate, gather, load, store};
use super::short::Short;
use super::{Level, attempts};
use crate::catalog::{self, Element, Kernel, Modes, Nearest, Simd};
use crate::machine::Word;
use crate::{Env, Flags, host};

/// A whole number of vectors on every level.
const BLOCK: usize = 16;

/// The lanes of the portable level, and the length of the short vectors that the arithmetic cuts
/// less than a block into.
const PIECE: usize = 4;

/// Slices of one length.
pub(super) struct Job<'a, A, B, O> {
    pub a: &'a [A],
    pub b: &'a [B],
    pub c: &'a [B],
    pub out: &'a mut [O],
}

impl<A: Element, B: Element, O: Element> Job<'_, A, B, O> {
    /// Fills `out`, and gives flags to add to the environment's.
    #[inline(always)]
    pub fn run<K: Kernel, E: Modes<Raised = Flags>>(mut self, level: Level, modes: E) -> Flags {
        // Short vectors are compiled anew for each kernel, so only those of the arithmetic are.
        if const { matches!(K::SIMD, Simd::Never) } {
            self.in_scalars::<K, E>(modes)
        } else if const { matches!(K::SIMD, Simd::QuickRun) } {
            attempts::run::<K, E, A, O>(self.a, self.out, level, modes)
        } else if const { K::ON_HOST.is_none() } {
            self.in_blocks::<K, E>(level, modes)
        } else if self.out.len() == PIECE {
            self.piece::<K, E>(0, level, modes)
        } else if self.out.len() < BLOCK {
            self.in_pieces::<K, E>(level, modes)
        } else {
            self.in_blocks::<K, E>(level, modes)
        }
    }

    #[inline(never)]
    fn in_scalars<K: Kernel, E: Modes<Raised = Flags>>(&mut self, modes: E) -> Flags {
        let mut flags = Flags::NONE;
        for (((out, &a), &b), &c) in self.out.iter_mut().zip(self.a).zip(self.b).zip(self.c) {
            let (result, raised) = catalog::run::<K, E, O>(modes, (a, b, c));
            (*out, flags) = (result, flags | raised.unwrap_or_default());
        }
        flags
    }

    /// Computes the elements from `start` on as one short vector.
    #[inline(always)]
    fn piece<K: Kernel, E: Modes<Raised = Flags>>(
        &mut self,
        start: usize,
        level: Level,
        modes: E,
    ) -> Flags {
        let mut part = self.part(start..start + PIECE);
        let (a, b, c, out) = part.chunks::<PIECE>();
        Short { a: &a[0], b: &b[0], c: &c[0], out: &mut out[0] }.run::<K, E>(level, modes)
    }

    #[inline(never)]
    fn in_pieces<K: Kernel, E: Modes<Raised = Flags>>(&mut self, level: Level, modes: E) -> Flags {
        let Some(last) = self.out.len().checked_sub(PIECE) else {
            return self.in_scalars::<K, E>(modes);
        };
        // The last piece may overlap the one before. Computing an element twice changes nothing.
        let mut flags = self.piece::<K, E>(last, level, modes);
        for index in 0..last.div_ceil(PIECE) {
            flags |= self.piece::<K, E>(index * PIECE, level, modes);
        }
        flags
    }

    #[inline(never)]
    fn in_blocks<K: Kernel, E: Modes<Raised = Flags>>(&mut self, level: Level, modes: E) -> Flags {
        let (length, level) = (self.out.len(), level.narrowed_to(self.out.len()));
        let lanes = level.lanes();
        if length < PIECE {
            return self.padded::<K, E>(modes);
        }
        let whole = length & !(lanes - 1);
        let mut flags = self.vectors::<K, E>(0..whole, level, modes);
        if whole < length {
            // As above, the last vector overlaps the one before.
            flags |= self.vectors::<K, E>(length - lanes..length, level, modes);
        }
        flags
    }

    /// Computes less than one vector of any level. Copies of the last element fill it up, and so
    /// raise no flag of their own.
    fn padded<K: Kernel, E: Modes<Raised = Flags>>(&mut self, modes: E) -> Flags {
        let Some(last) = self.out.len().checked_sub(1) else { return Flags::NONE };
        let a: [A; PIECE] = from_fn(|index| self.a[index.min(last)]);
        let [b, c]: [[B; PIECE]; 2] =
            [self.b, self.c].map(|slice| from_fn(|index| slice[index.min(last)]));
        let mut results = [O::default(); PIECE];
        let mut job = Job { a: &a, b: &b, c: &c, out: &mut results };
        let flags = job.vectors::<K, E>(0..PIECE, Level::Portable, modes);
        self.out.copy_from_slice(&results[..=last]);
        flags
    }

    #[inline(always)]
    fn part(&mut self, range: Range<usize>) -> Job<'_, A, B, O> {
        Job {
            a: &self.a[range.clone()],
            b: &self.b[range.clone()],
            c: &self.c[range.clone()],
            out: &mut self.out[range],
        }
    }

    /// Computes a range of elements, whose length is a multiple of the level's lanes.
    #[inline(never)]
    fn vectors<K: Kernel, E: Modes<Raised = Flags>>(
        &mut self,
        range: Range<usize>,
        level: Level,
        modes: E,
    ) -> Flags {
        let (mut done, length, mut flags) = (range.start, range.end, Flags::NONE);
        while done < length {
            let mut end = length;
            if const { E::IS_ENV && K::ON_HOST.is_some() } && host::is_wanted::<K, E>(modes) {
                host::detect();
                let (count, raised) =
                    OnHost(self.part(done..length), modes, PhantomData::<K>).at(level);
                (done, flags) = (done + count, flags | raised);
                // The integer routines take over for a few blocks, since more of the same may follow.
                end = length.min(done + 4 * BLOCK);
            }
            let part = self.part(done..end);
            flags |= if const { E::IS_ENV && K::ON_HOST.is_some() } && modes.rounds_to_nearest() {
                InIntegers(part, Nearest(modes), PhantomData::<K>).at(level)
            } else {
                InIntegers(part, modes, PhantomData::<K>).at(level)
            };
            done = end;
        }
        flags
    }

    /// The slices as whole vectors.
    #[inline(always)]
    #[allow(clippy::type_complexity, reason = "it is the four fields")]
    fn chunks<const L: usize>(&mut self) -> (&[[A; L]], &[[B; L]], &[[B; L]], &mut [[O; L]]) {
        let out = self.out.as_chunks_mut::<L>().0;
        let (a, b, c) = (self.a.as_chunks().0, self.b.as_chunks().0, self.c.as_chunks().0);
        (&a[..out.len()], &b[..out.len()], &c[..out.len()], out)
    }
}

/// Runs the integer routine over all vectors.
struct InIntegers<'a, K, E, A, B, O>(Job<'a, A, B, O>, E, PhantomData<K>);

impl<K: Kernel, E: Modes, A: Element, B: Element, O: Element> Task
    for InIntegers<'_, K, E, A, B, O>
{
    const WORD_BITS: u32 = K::WORD_BITS;
    // Few x86 CPUs lack AVX2, so the 16-bit formats do without SSE2.
    const SUITS_FOUR_LANES: bool =
        !(cfg!(target_arch = "x86_64") && A::BITS == 16 && O::BITS != 32);

    type Output = Flags;

    #[inline(always)]
    fn on<M: Lanes<L>, const L: usize>(&mut self) -> Flags {
        let (modes, (a, b, c, out)) = (self.1, self.0.chunks::<L>());
        let env = modes.env();
        let mut all_flags = Word::<M>::from(0);
        for index in 0..out.len() {
            let operands = [load(&a[index]), load(&b[index]), load(&c[index])];
            let (result, flags) = evaluate::<K, E, M>(env, operands);
            out[index] = store(result);
            all_flags = all_flags | flags;
        }
        gather(all_flags, L)
    }
}

/// Runs on the FPU, up to the first vector that it cannot do. It gives the elements done, and flags.
struct OnHost<'a, K, E, A, B, O>(Job<'a, A, B, O>, E, PhantomData<K>);

impl<K: Kernel, E: Modes, A: Element, B: Element, O: Element> Task for OnHost<'_, K, E, A, B, O> {
    const WORD_BITS: u32 = K::WORD_BITS;

    type Output = (usize, Flags);

    #[inline(always)]
    fn on<M: Lanes<L>, const L: usize>(&mut self) -> (usize, Flags) {
        let (a, b, c, out) = self.0.chunks::<L>();
        // A copy, which the compiler knows that no result overwrites.
        let flags = if self.1.is_inexact() { Flags::INEXACT } else { Flags::NONE };
        let env = Env { flags, ..self.1.env() };
        let (mut all_flags, mut index) = (Word::<M>::from(0), 0);
        while index < out.len() {
            let operands = [load(&a[index]), load(&b[index]), load(&c[index])];
            let Some((result, flags)) = host::run::<K, &Env, M>(&env, operands) else { break };
            out[index] = store(result);
            all_flags = all_flags | flags.unwrap_or(Word::from(0));
            index += 1;
        }
        (index * L, gather(all_flags, L))
    }
}
