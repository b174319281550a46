//! The one rounding routine: every format, mode, flag and flush of a result is decided here.

use super::fields::Unpacked;
use super::{Context, Outcome};
use crate::format::{BIAS, FRACTION_BITS, Format, SPECIAL_FIELD};
use crate::machine::{Machine, Word};
use crate::{Flags, Rounding, Tininess};

/// The bits that a significand carries below its last place, the lowest of them sticky.
pub(super) const GUARD_BITS: u32 = 7;
/// Where an unrounded significand has its binary point. Bit 31 stays free for rounding's carry.
pub(super) const POINT: u32 = FRACTION_BITS + GUARD_BITS;

const GUARD_MASK: u32 = (1 << GUARD_BITS) - 1;
const HALF_PLACE: u32 = 1 << (GUARD_BITS - 1);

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

/// A rounding mode as data: add an increment to the guard bits, then cut them off.
#[derive(Clone, Copy)]
struct Increments {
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
        Self { negative: GUARD_MASK, ..Self::TRUNCATE },
        Self { positive: GUARD_MASK, ..Self::TRUNCATE },
        Self { positive: HALF_PLACE, negative: HALF_PLACE, ..Self::TRUNCATE },
        Self { to_odd: 1, ..Self::TRUNCATE },
    ];

    #[inline(always)]
    fn of(rounding: Rounding) -> &'static Self {
        &Self::TABLE[rounding as usize]
    }

    #[inline(always)]
    fn for_sign<M: Machine>(&self, sign: Word<M>) -> Word<M> {
        sign.is_negative().select(self.negative, self.positive)
    }
}

/// Rounds the guard bits off the magnitude of a number with the given sign.
#[inline(always)]
pub(super) fn round_off<M: Machine>(
    rounding: Rounding,
    sign: Word<M>,
    guarded: Word<M>,
) -> Outcome<M> {
    const { assert!(Flags::INEXACT.bits() == 1) };
    let mode = Increments::of(rounding);
    let inexact = (guarded & GUARD_MASK).nonzero();
    let increment = mode.for_sign(sign) + ((guarded >> GUARD_BITS) & mode.ties_to_even);
    Outcome {
        value: ((guarded + increment) >> GUARD_BITS) | (inexact & mode.to_odd),
        flags: inexact,
    }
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
    let rounded = round_off(env.rounding, sign, significand);
    // Adding the significand lets its leading one complete the exponent field. That also turns a
    // carry out of the significand, or out of the subnormal range, into the next exponent.
    let magnitude = ((exponent - 1) << format.fraction_bits()) + rounded.value;
    let packed_sign = sign >> format.missing_bits();
    if cx.is_quick() {
        return rounded.with(magnitude | packed_sign);
    }

    // Overflow gives infinity, or the number just below it if the mode never rounds this sign up.
    let overflow = magnitude.ge(format.infinity());
    let limit = Increments::of(env.rounding).for_sign(sign).nonzero() + (format.infinity() - 1);

    let leading_one = 1 << format.fraction_bits();
    let mut tiny = significand.lt(leading_one << GUARD_BITS);
    if env.tininess == Tininess::AfterRounding {
        // An unbounded exponent would keep one more bit of a result just below the normal range.
        tiny = tiny & round_off(env.rounding, sign, significand << 1).value.lt(2 * leading_one);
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
