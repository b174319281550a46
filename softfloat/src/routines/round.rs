//! The one rounding routine: every format, mode, flag and flush of a result is decided here.

use super::{Context, Outcome};
use crate::format::Binary;
use crate::machine::{Cond, Machine, Word};
use crate::{Flags, Rounding, Tininess};

/// A nonzero result before rounding: `significand / 2^POINT * 2^(exponent - BIAS)`.
#[derive(Clone, Copy)]
pub struct Unrounded<M> {
    /// The sign, in the top bit. The other bits are zero.
    pub sign: Word<M>,
    /// Signed and biased. Shifted left by the width of the fraction, it must still fit in the word.
    pub exponent: Word<M>,
    /// Has its leading one at [`Binary::POINT`], just below the top bit. Bit 0 is sticky.
    pub significand: Word<M>,
}

impl<M: Machine> Unrounded<M> {
    /// The number with an exponent of any size held to what [`round`] takes. It overflows alike.
    #[inline(always)]
    pub(super) fn limited<F: Binary<M>>(self) -> Self {
        Self { exponent: self.exponent.min_signed(F::SPECIAL_FIELD + 1), ..self }
    }
}

/// Half of the last kept place, in Q63.
const HALF: u64 = 1 << 62;
/// The most that is less than a whole place, in Q63.
const ALMOST_ONE: u64 = 2 * HALF - 1;

/// A rounding mode as data: add an increment to the dropped bits, then cut them off.
#[derive(Clone, Copy)]
struct Increments {
    /// For each sign, as fractions of the last kept place, in Q63.
    positive: u64,
    negative: u64,
    /// 1 to add the last kept bit too, which tips just the ties that would stay odd.
    ties_to_even: u32,
    /// 1 to set the last kept bit of an inexact result.
    to_odd: u32,
}

impl Increments {
    const TRUNCATE: Self = Self { positive: 0, negative: 0, ties_to_even: 0, to_odd: 0 };

    /// In the order of [`Rounding::ALL`].
    const TABLE: [Self; 6] = [
        Self { positive: HALF - 1, negative: HALF - 1, ties_to_even: 1, to_odd: 0 },
        Self::TRUNCATE,
        Self { negative: ALMOST_ONE, ..Self::TRUNCATE },
        Self { positive: ALMOST_ONE, ..Self::TRUNCATE },
        Self { positive: HALF, negative: HALF, ..Self::TRUNCATE },
        Self { to_odd: 1, ..Self::TRUNCATE },
    ];

    #[inline(always)]
    fn of(rounding: Rounding) -> &'static Self {
        &Self::TABLE[rounding as usize]
    }

    /// The increment for `dropped` bits.
    #[inline(always)]
    fn for_sign<M: Machine>(&self, sign: Word<M>, dropped: Word<M>) -> Word<M> {
        sign.is_negative()
            .select(top_bits(self.negative, dropped), top_bits(self.positive, dropped))
    }
}

/// The first `count` bits of a fraction in Q63. They are fewer than a word has.
#[inline(always)]
fn top_bits<M: Machine>(fraction_q63: u64, count: Word<M>) -> Word<M> {
    // Below 32, `count ^ 31` is `31 - count`.
    Word::from(fraction_q63 >> (64 - M::BITS)) >> (count ^ (M::BITS - 1))
}

/// Rounds the lowest `dropped` bits off the magnitude of a number with the given sign. They are
/// fewer than a word has, and if there are none, the magnitude must be even.
#[inline(always)]
pub(super) fn round_off<M: Machine>(
    rounding: Rounding,
    sign: Word<M>,
    magnitude: Word<M>,
    dropped: impl Into<Word<M>>,
) -> Outcome<M> {
    const { assert!(Flags::INEXACT.bits() == 1) };
    let (mode, dropped) = (Increments::of(rounding), dropped.into());
    let inexact = (magnitude & top_bits(ALMOST_ONE, dropped)).nonzero();
    let increment = mode.for_sign(sign, dropped) + ((magnitude >> dropped) & mode.ties_to_even);
    Outcome {
        value: ((magnitude + increment) >> dropped) | (inexact & mode.to_odd),
        flags: inexact,
    }
}

/// Whether a number between -1 and 1 rounds away from zero, when it is rounded to an integer.
#[inline(always)]
pub(super) fn rounds_to_one<M: Machine, F: Binary<M>>(rounding: Rounding, a: F) -> Cond<M> {
    // The greatest magnitude that rounds to zero, for a positive and for a negative number.
    let [positive, negative] = match rounding {
        Rounding::NearestEven => [F::ONE_HALF; 2],
        Rounding::NearestAway => [F::ONE_HALF - 1; 2],
        Rounding::TowardZero => [F::MAGNITUDE; 2],
        Rounding::Down => [F::MAGNITUDE, 0],
        Rounding::Up => [0, F::MAGNITUDE],
        Rounding::Odd => [0; 2],
    };
    a.is_negative().select(negative, positive).lt_signed(a.magnitude())
}

/// Rounds a result of any size to the format.
#[inline(always)]
pub fn round<M: Machine, F: Binary<M>>(cx: &mut Context<M>, number: Unrounded<M>) -> Outcome<M> {
    // The highest finite exponent is left to the full run, because rounding may carry out of it.
    if cx.rules_out(!number.exponent.within(1, F::SPECIAL_FIELD - 1)) {
        return pack::<M, F>(cx, number);
    }
    // A result below the normal range is shifted right until its exponent is that of subnormals.
    let exponent = number.exponent.max_signed(1);
    let significand = number.significand.shr_sticky((exponent - number.exponent).min(M::BITS - 1));
    pack::<M, F>(cx, Unrounded { exponent, significand, ..number })
}

/// Rounds a result that can neither underflow nor overflow.
///
/// `base` has the sign and an exponent field, both in place. The significand loses its `guard_bits`
/// and is added to that. So a leading one raises the field by 1, and so does a carry.
#[inline(always)]
pub(super) fn pack_normal<M: Machine, F: Binary<M>>(
    cx: &Context<M>,
    base: Word<M>,
    significand: Word<M>,
    guard_bits: u32,
) -> Outcome<M> {
    let rounded = round_off(cx.env.rounding, base, significand, guard_bits);
    rounded.with(base + (rounded.value << F::PADDING))
}

/// [`pack_normal`] for a quotient or a root, which is never a tie. Its significand is cut off after
/// one guard bit, and `inexact` is 1 if that has lost anything.
#[inline(always)]
pub(super) fn pack_untied<M: Machine, F: Binary<M>>(
    cx: &Context<M>,
    base: Word<M>,
    significand: Word<M>,
    inexact: Word<M>,
) -> Outcome<M> {
    // With no ties, the guard bit alone says which neighbour is nearer.
    let rounded = if cx.env.rounding == Rounding::NearestEven {
        round_off(Rounding::NearestAway, base, significand, 1)
    } else {
        round_off(cx.env.rounding, base, significand + significand + inexact, 2)
    };
    Outcome { value: base + (rounded.value << F::PADDING), flags: inexact }
}

/// Rounds a result whose exponent is at least 1. The leading one may be missing only at exponent 1.
/// In a quick run the caller has ruled out underflow and overflow.
#[inline(always)]
pub(super) fn pack<M: Machine, F: Binary<M>>(cx: &Context<M>, number: Unrounded<M>) -> Outcome<M> {
    let Unrounded { sign, exponent, significand } = number;
    let env = cx.env;
    let rounded = round_off(env.rounding, sign, significand, F::GUARD_BITS);
    // Adding the significand lets its leading one complete the exponent field. That also turns a
    // carry out of the significand, or out of the subnormal range, into the next exponent. The
    // padding comes last, which leaves room above for an exponent that is far too large.
    let magnitude = ((exponent - 1) << F::FRACTION_BITS) + rounded.value;
    if cx.is_quick() {
        return rounded.with((magnitude << F::PADDING) | sign);
    }

    // Overflow gives infinity, or the number just below it if the mode never rounds this sign up.
    let infinity = F::INFINITY >> F::PADDING;
    let overflow = magnitude.ge(infinity);
    let rounds_up = Increments::of(env.rounding).for_sign(sign, F::GUARD_BITS.into()).nonzero();
    let limit = rounds_up + (infinity - 1);

    let mut tiny = significand.lt(1_u64 << F::POINT);
    if env.tininess == Tininess::AfterRounding {
        // An unbounded exponent would keep one more bit of a result just below the normal range.
        let finer = round_off(env.rounding, sign, significand << 1, F::GUARD_BITS);
        tiny = tiny & finer.value.lt(2_u64 << F::FRACTION_BITS);
    }

    let underflow = tiny.then(rounded.flags * Flags::UNDERFLOW.word());
    let flags =
        overflow.select((Flags::OVERFLOW | Flags::INEXACT).word(), rounded.flags | underflow);
    let outcome = Outcome { value: (magnitude.min(limit) << F::PADDING) | sign, flags };
    if cx.flushes_outputs::<F>() {
        return outcome.unless(tiny, Outcome::raising(sign, tiny, env.arch.rules().flushed_result));
    }
    outcome
}
