//! What slices and short vectors share: the choice of a machine, and the work on one vector.

use core::array::from_fn;

use super::{FourLanes, Level};
use crate::catalog::{self, Element, Evaluated, Kernel, Modes, Output};
use crate::machine::{Cond, Machine, Native, Pair, Word};
use crate::routines::{Context, Outcome};
use crate::{Env, Flags};

/// A machine with `L` lanes.
pub(super) trait Lanes<const L: usize>: Native {
    /// Whether its floating-point instructions follow no mode of the host's and raise none of its
    /// flags. They can then be used without [`Env::host_fpu`].
    const HAS_SEALED_FLOATS: bool = false;

    /// The unsigned integer in one lane.
    type Lane: Element;
    fn from_array(words: [Self::Lane; L]) -> Self;
    fn to_array(self) -> [Self::Lane; L];

    /// The low word of each element.
    #[inline(always)]
    fn from_elements<T: Element>(elements: &[T; L]) -> Self {
        Self::from_array(from_fn(|lane| word::<T, Self::Lane, false>(elements[lane])))
    }

    /// Elements that fit in a word.
    #[inline(always)]
    fn to_elements<T: Element>(self) -> [T; L] {
        self.to_array().map(word::<Self::Lane, T, false>)
    }

    /// A bit for each lane in which the condition holds, from bit 0 up.
    #[inline(always)]
    fn lanes_where(condition: Self::Bool) -> u32 {
        let lanes = Cond::<Self>(condition).then(1).0.to_array().into_iter().rev();
        lanes.fold(0, |bits, lane| bits << 1 | lane.to_raw() as u32)
    }

    /// The vector itself. The compiler keeps calls of this in their order, if the machine can ask that.
    #[inline(always)]
    fn in_order(self) -> Self {
        self
    }

    /// A copy of an array that the caller may just have stored. A machine whose vectors are wider
    /// than the caller's loads it in parts, since a load that spans two such stores stalls.
    #[inline(always)]
    fn read<T: Element, const N: usize>(elements: &[T; N]) -> [T; N] {
        *elements
    }
}

/// The CPU's own integers are a single lane.
impl<M: Native + Element> Lanes<1> for M {
    type Lane = M;

    #[inline(always)]
    fn from_array([word]: [M; 1]) -> Self {
        word
    }

    #[inline(always)]
    fn to_array(self) -> [M; 1] {
        [self]
    }
}

/// Work that can be compiled for any machine whose words have its width.
pub(super) trait Task: Sized {
    const WORD_BITS: u32;
    /// Whether four lanes are worth their compile time, on a CPU that has nothing wider.
    const SUITS_FOUR_LANES: bool = true;

    type Output;

    /// Does the work. It must be inlined, to be compiled with the instructions of the machine.
    fn on<M: Lanes<L>, const L: usize>(&mut self) -> Self::Output;

    /// Does the work on the machine of a level, which the CPU must have.
    ///
    /// A task travels by reference. Copying one would load two fields at once just after they were
    /// stored one by one, which stalls the CPU for longer than a short vector takes.
    #[inline(always)]
    fn at(&mut self, level: Level) -> Self::Output {
        #[inline(never)]
        fn portably<T: Task>(task: &mut T) -> T::Output {
            // NEON cannot multiply 64-bit lanes, so the CPU's own integers are faster.
            if const { T::WORD_BITS == 64 } {
                task.on::<u64, 1>()
            } else if const { T::SUITS_FOUR_LANES } {
                task.on::<FourLanes, 4>()
            } else {
                task.on::<u32, 1>()
            }
        }

        match level {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 | Level::Avx512 => super::x86::run(self, level),
            _ => portably(self),
        }
    }
}

/// The integer routine on one vector: its quick run, or else its full one.
#[inline(always)]
pub(super) fn evaluate<K: Kernel, E: Modes, M: Machine>(
    env: Env,
    operands: [Pair<M>; 3],
) -> Evaluated<M> {
    match catalog::quick::<Shared<K>, E, M>(env, operands) {
        Some(evaluated) => evaluated,
        None => catalog::full::<Shared<K>, E, M>(env, operands),
    }
}

/// The flags of the first `count` lanes together.
#[inline(always)]
pub(super) fn gather<M: Lanes<L>, const L: usize>(flags: Word<M>, count: usize) -> Flags {
    let lanes = flags.0.to_array().into_iter().take(count);
    Flags::from_bits(lanes.fold(0, |all, lane| all | lane.to_raw()) as u8)
}

/// `K`, which a debug build compiles once for each machine and calls. Inlined, it is compiled four
/// times over: quick and full, with and without an environment. For a program that uses every
/// operation, that takes minutes and gigabytes.
pub(super) struct Shared<K>(K);

impl<K: Kernel> Kernel for Shared<K> {
    const WORD_BITS: u32 = K::WORD_BITS;

    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply<M: Machine>(cx: &mut Context<M>, operands: [Pair<M>; 3]) -> Outcome<M, Pair<M>> {
        K::apply(cx, operands)
    }
}

#[inline(always)]
pub(super) fn load<M: Lanes<L>, T: Element, const L: usize>(elements: &[T; L]) -> Pair<M> {
    let low = Word(M::from_elements(elements));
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
pub(super) fn store<M: Lanes<L>, T: Element, const L: usize>(words: Pair<M>) -> [T; L] {
    if const { T::BITS > M::BITS } {
        let (low, high) = (words.low.0.to_array(), words.high.0.to_array());
        from_fn(|lane| T::from_words(low[lane].to_raw(), high[lane].to_raw(), M::BITS))
    } else {
        words.low.0.to_elements()
    }
}
