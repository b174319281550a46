//! The one rounding routine: every format, mode, flag and flush of a result is decided here.

use super::fields::Unpacked;
use super::{Context, Outcome};
use crate::format::{BIAS, FRACTION_BITS, Format, MAGNITUDE, SPECIAL_FIELD, power_of_two};
use crate::machine::{Cond, Machine, Word};
use crate::{Flags, Rounding, Tininess};

/// The bits that a significand carries below its last place, the lowest of them sticky.
pub(super) const GUARD_BITS: u32 = 7;
/// Where an unrounded significand has its binary point. Bit 31 stays free for rounding's carry.
pub(super) const POINT: u32 = FRACTION_BITS + GUARD_BITS;

/// A nonzero result before rounding: `significand / 2^30 * 2^(exponent - 127)`.
#[derive(Clone, Copy)]
pub struct Unrounded<M> {
    /// The sign, in bit 31. The other bits are zero.
    pub sign: Word<M>,
    /// Signed, biased as in binary32, and at most 511.
    pub exponent: Word<M>,
    /// Has its leading one at bit 30. Bit 0 is sticky.
    pub significand: Word<M>,
}

impl<M: Machine> Unrounded<M> {
    /// A normalized number, with its exponent held to the range that [`round`] takes.
    #[inline(always)]
    pub(super) fn of(sign: Word<M>, number: Unpacked<M>) -> Self {
        Self {
            sign,
            exponent: number.exponent.min_signed(SPECIAL_FIELD + 1),
            significand: number.significand >> 1,
        }
    }
}

/// Half of the last kept place, in Q31.
const HALF_PLACE: u32 = 1 << 30;

/// A rounding mode as data: add an increment to the dropped bits, then cut them off.
#[derive(Clone, Copy)]
struct Increments {
    /// As fractions of the last kept place, in Q31.
    positive: u32,
    negative: u32,
    /// 1 to add the last kept bit too, which tips just the ties that would stay odd.
    ties_to_even: u32,
    /// 1 to set the last kept bit of an inexact result.
    to_odd: u32,
}

impl Increments {
    const TRUNCATE: Self = Self { positive: 0, negative: 0, ties_to_even: 0, to_odd: 0 };

    /// In the order of [`Rounding::ALL`].
    const TABLE: [Self; 6] = [
        Self { positive: HALF_PLACE - 1, negative: HALF_PLACE - 1, ties_to_even: 1, to_odd: 0 },
        Self::TRUNCATE,
        Self { negative: MAGNITUDE, ..Self::TRUNCATE },
        Self { positive: MAGNITUDE, ..Self::TRUNCATE },
        Self { positive: HALF_PLACE, negative: HALF_PLACE, ..Self::TRUNCATE },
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

/// The first `count` bits of a fraction in Q31. Below 32, `count ^ 31` is `31 - count`.
#[inline(always)]
fn top_bits<M: Machine>(fraction_q31: u32, count: Word<M>) -> Word<M> {
    Word::from(fraction_q31) >> (count ^ 31)
}

/// Rounds the lowest `dropped` bits off the magnitude of a number with the given sign. They are
/// fewer than 32, and if there are none, the magnitude must be even.
#[inline(always)]
pub(super) fn round_off<M: Machine>(
    rounding: Rounding,
    sign: Word<M>,
    magnitude: Word<M>,
    dropped: impl Into<Word<M>>,
) -> Outcome<M> {
    const { assert!(Flags::INEXACT.bits() == 1) };
    let (mode, dropped) = (Increments::of(rounding), dropped.into());
    let inexact = (magnitude & top_bits(MAGNITUDE, dropped)).nonzero();
    let increment = mode.for_sign(sign, dropped) + ((magnitude >> dropped) & mode.ties_to_even);
    Outcome {
        value: ((magnitude + increment) >> dropped) | (inexact & mode.to_odd),
        flags: inexact,
    }
}

/// Whether a number between -1 and 1 rounds away from zero, when it is rounded to an integer.
#[inline(always)]
pub(super) fn rounds_to_one<M: Machine>(rounding: Rounding, a: Word<M>) -> Cond<M> {
    // A fraction in Q31 rounds up if it exceeds the increment's complement. That is 0, a half or
    // just under, or all but 1, and `REBASE` less is a bit pattern that divides numbers likewise.
    const REBASE: u32 = HALF_PLACE - power_of_two(-1);
    let mode = Increments::of(rounding);
    let most = |increment: u32| (MAGNITUDE - increment).saturating_sub(REBASE) * (1 - mode.to_odd);
    a.is_negative().select(most(mode.negative), most(mode.positive)).lt_signed(a.magnitude())
}

/// Rounds a result of any size to `format`.
#[inline(always)]
pub fn round<M: Machine>(cx: &mut Context<M>, format: Format, number: Unrounded<M>) -> Outcome<M> {
    let exponent = number.exponent - (BIAS - format.bias());
    let narrowing = Word::from(format.missing_fraction_bits());
    // The highest finite exponent is left to the full run, because rounding may carry out of it.
    let (exponent, shift) = if cx.rules_out(!exponent.within(1, format.special_field() - 1)) {
        (exponent, narrowing)
    } else {
        let lifted = exponent.max_signed(1);
        (lifted, (lifted - exponent + narrowing).min(31))
    };
    pack(
        cx,
        format,
        Unrounded { exponent, significand: number.significand.shr_sticky(shift), ..number },
    )
}

/// Rounds a binary32 result that can neither underflow nor overflow. `head` has its sign and an
/// exponent field, both in place, and what is left of the significand is added to it. So a leading
/// one raises the field by 1, and so does a carry.
#[inline(always)]
pub(super) fn pack_normal<M: Machine>(
    cx: &Context<M>,
    head: Word<M>,
    significand: Word<M>,
    guard_bits: u32,
) -> Outcome<M> {
    let rounded = round_off(cx.env.rounding, head, significand, guard_bits);
    rounded.with(head + rounded.value)
}

/// [`pack_normal`] for a quotient or a root, which is never a tie. Its significand is cut off after
/// the first guard bit, and `inexact` is 1 if that has lost anything.
#[inline(always)]
pub(super) fn pack_untied<M: Machine>(
    cx: &Context<M>,
    head: Word<M>,
    significand: Word<M>,
    inexact: Word<M>,
) -> Outcome<M> {
    // To nearest, an exact result rounds the same with a sticky bit, and a constant one folds away.
    let sticky = if cx.env.rounding == Rounding::NearestEven { Word::from(1) } else { inexact };
    Outcome { flags: inexact, ..pack_normal(cx, head, significand + sticky, GUARD_BITS) }
}

/// Rounds a result that is already in place: its exponent is biased for `format` and at least 1,
/// and its significand has [`GUARD_BITS`] below the format's last place. The leading one may be
/// missing only at exponent 1. In a quick run the caller has ruled out underflow and overflow.
#[inline(always)]
pub(super) fn pack<M: Machine>(
    cx: &Context<M>,
    format: Format,
    number: Unrounded<M>,
) -> Outcome<M> {
    let Unrounded { sign, exponent, significand } = number;
    let env = cx.env;
    let rounded = round_off(env.rounding, sign, significand, GUARD_BITS);
    // Adding the significand lets its leading one complete the exponent field. That also turns a
    // carry out of the significand, or out of the subnormal range, into the next exponent.
    let magnitude = ((exponent - 1) << format.fraction_bits()) + rounded.value;
    let packed_sign = sign >> format.missing_bits();
    if cx.is_quick() {
        return rounded.with(magnitude | packed_sign);
    }

    // Overflow gives infinity, or the number just below it if the mode never rounds this sign up.
    let overflow = magnitude.ge(format.infinity());
    let limit = Increments::of(env.rounding).for_sign(sign, Word::from(GUARD_BITS)).nonzero()
        + (format.infinity() - 1);

    let leading_one = 1 << format.fraction_bits();
    let mut tiny = significand.lt(leading_one << GUARD_BITS);
    if env.tininess == Tininess::AfterRounding {
        // An unbounded exponent would keep one more bit of a result just below the normal range.
        tiny = tiny
            & round_off(env.rounding, sign, significand << 1, GUARD_BITS).value.lt(2 * leading_one);
    }

    let underflow = tiny.then(rounded.flags * Flags::UNDERFLOW.word());
    let flags =
        overflow.select((Flags::OVERFLOW | Flags::INEXACT).word(), rounded.flags | underflow);
    let outcome = Outcome { value: magnitude.min(limit) | packed_sign, flags };
    // Neither x86's nor Arm's flush control reaches binary16.
    if env.flush_outputs && format != Format::HALF {
        return outcome
            .unless(tiny, Outcome::raising(packed_sign, tiny, env.arch.flushed_result_flags()));
    }
    outcome
}
