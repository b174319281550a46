//! The loop for a function of one operand that has only its quick run on SIMD lanes.
//!
//! That run fails in about one lane of 500. The loop notes those lanes without a branch, which would
//! be mispredicted each time, and a second loop redoes them as scalars.

use core::marker::PhantomData;

use super::Level;
use super::driver::{Lanes, Task, gather};
use super::interleaved::Interleaved;
use crate::Flags;
use crate::catalog::{self, Element, Kernel, Modes};
use crate::machine::{Pair, Word};

/// The vectors that go through the routine together. An unoptimised build would gain nothing by more.
const WAYS: usize = if cfg!(debug_assertions) { 2 } else { 8 };
/// The most elements in such a group.
const GROUP: usize = WAYS * 16;
/// Fewer elements than this take less time as scalars than one group does.
const FEW: usize = 14;
/// The vectors with failed lanes that are noted before they are redone.
const NOTES: usize = 64;

/// Fills `out`, and gives flags to add to the environment's.
#[inline(never)]
pub(super) fn run<K: Kernel, E: Modes<Raised = Flags>, A: Element, O: Element>(
    a: &[A],
    out: &mut [O],
    level: Level,
    modes: E,
) -> Flags {
    let length = out.len();
    if !(FEW..GROUP).contains(&length) {
        let level = if length < FEW { Level::Portable } else { level };
        return Attempts { a, out, modes, kernel: PhantomData::<K> }.at(level);
    }
    // Copies of an element fill the group up, and so raise no flag of their own.
    let (mut padded, mut results) = ([a[0]; GROUP], [O::default(); GROUP]);
    padded[..length].copy_from_slice(a);
    let whole = if level == Level::Portable {
        length
    } else {
        length.next_multiple_of(WAYS * level.lanes())
    };
    let flags = Attempts {
        a: &padded[..whole],
        out: &mut results[..whole],
        modes,
        kernel: PhantomData::<K>,
    }
    .at(level);
    out.copy_from_slice(&results[..length]);
    flags
}

/// Slices that are at least one group long, on a level with SIMD.
struct Attempts<'a, K, E, A, O> {
    a: &'a [A],
    out: &'a mut [O],
    modes: E,
    kernel: PhantomData<K>,
}

/// A vector's first element, and a bit for each of its lanes that failed.
type Note = (usize, u32);

impl<K: Kernel, E: Modes<Raised = Flags>, A: Element, O: Element> Attempts<'_, K, E, A, O> {
    /// Computes the noted elements as scalars.
    #[inline(never)]
    fn redo(&mut self, notes: impl Iterator<Item = Note>) -> Flags {
        let mut flags = Flags::NONE;
        for (start, mut lanes) in notes {
            while lanes != 0 {
                let index = start + lanes.trailing_zeros() as usize;
                let (result, raised) = catalog::run::<K, E, O>(self.modes, (self.a[index], (), ()));
                (self.out[index], flags) = (result, flags | raised.unwrap_or_default());
                lanes &= lanes - 1;
            }
        }
        flags
    }
}

impl<K: Kernel, E: Modes<Raised = Flags>, A: Element, O: Element> Task
    for Attempts<'_, K, E, A, O>
{
    const WORD_BITS: u32 = K::WORD_BITS;
    // With no shifts by lane and no tables in registers, they are slower than scalars.
    const SUITS_FOUR_LANES: bool = false;

    type Output = Flags;

    #[inline(always)]
    fn on<M: Lanes<L>, const L: usize>(&mut self) -> Flags {
        let length = self.out.len();
        if const { L == 1 } {
            return self.redo((0..length).map(|index| (index, 1)));
        }
        let (env, zero) = (self.modes.env(), Word::<M>::from(0));
        let (mut notes, mut noted) = ([(0, 0); 2 * NOTES], 0);
        let (mut lane_flags, mut flags, mut next) = (zero, Flags::NONE, 0);
        while next < length {
            // The last group may overlap the one before. Computing an element twice changes nothing.
            let start = next.min(length - WAYS * L);
            next = start + WAYS * L;
            let (mut vectors, elements) = ([zero.0; WAYS], self.a[start..next].as_chunks::<L>().0);
            for (vector, elements) in vectors.iter_mut().zip(elements) {
                *vector = M::from_elements(elements);
            }
            let operand = Pair::extend(Word(Interleaved::<M, L, WAYS>(vectors)));
            let ((result, raised), holds) = catalog::attempt::<K, E, _>(env, [operand; 3]);
            let (raised, failed) = (holds.then(raised).0.0, (!holds).0);
            for (way, out) in self.out[start..next].as_chunks_mut::<L>().0.iter_mut().enumerate() {
                *out = result.low.0.0[way].to_elements();
                lane_flags = lane_flags | Word(raised[way]);
                let lanes = M::lanes_where(failed[way]);
                // The remainder changes nothing, but saves a branch.
                notes[noted % (2 * NOTES)] = (start + way * L, lanes);
                noted += usize::from(lanes != 0);
            }
            if noted >= NOTES || next == length {
                flags |= self.redo(notes[..noted].iter().copied());
                noted = 0;
            }
        }
        flags | gather(lane_flags, L)
    }
}
