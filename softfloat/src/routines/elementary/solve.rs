//! From a formula to a correctly rounded result.
//!
//! A *boundary* is a number at which rounding changes in some mode: a binary32 number, or the
//! midpoint of two. Every format's boundaries, the subnormal ones too, are among the numbers of 25
//! bits. An estimate rounds as the true value does, unless a boundary is within its error.
//!
//! The fast path estimates with 64 bits, and tests for that. The accurate path has 96 or 128 bits.
//! No result comes as close to a boundary as its error, except by being one. docs/functions.md
//! says how that is known.

use super::dyadic::Dyadic;
use super::formulas::Formula;
use super::significand::{Limbs, Significand, WORD_BITS};
use crate::format::{Binary, FRACTION_BITS, SIGN};
use crate::machine::{Cond, Machine, Word};
use crate::routines::fields::Fields;
use crate::routines::{Context, Outcome, Unrounded, round};

/// The bits of a boundary.
const BOUNDARY_BITS: u32 = FRACTION_BITS + 2;

/// The fast path's estimate is off by less than a unit in this bit of its significand.
const FAST_BITS: u32 = 40;
/// An accurate value that is within a unit in this bit of a boundary is that boundary, for
/// significands of 96 and of 128 bits.
const ACCURATE_BITS: u32 = 80;
const HARD_ACCURATE_BITS: u32 = 106;

/// The exponent of an infinite operand, and minus that of a zero. No finite number comes near.
const EXTREME_EXPONENT: i32 = 1 << 10;

/// A number of one word: `significand / 2^32 * 2^exponent`, with the significand's top bit set.
#[derive(Clone, Copy)]
pub(super) struct Number<M> {
    /// In the top bit.
    pub sign: Word<M>,
    pub exponent: Word<M>,
    pub significand: Word<M>,
}

impl<M: Machine> Number<M> {
    /// A finite operand that is not zero.
    #[inline(always)]
    pub fn of<F: Binary<M>>(a: F) -> Self {
        let number = a.normalize(false);
        Self {
            sign: a.sign_bit(),
            exponent: number.exponent - (F::BIAS - 1),
            significand: number.significand,
        }
    }

    /// Any operand. A zero becomes a tiny number, and an infinity a huge one.
    #[inline(always)]
    pub fn of_any<F: Binary<M>>(a: F) -> Self {
        let number = Self::of(a);
        let extreme = a.is_zero().select(-EXTREME_EXPONENT, EXTREME_EXPONENT);
        Self {
            exponent: a.magnitude().within(1, F::INFINITY).select(number.exponent, extreme),
            ..number
        }
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { sign: 0.into(), ..self }
    }

    #[inline(always)]
    fn widen<S: Significand<Machine = M>>(self) -> Dyadic<S> {
        let significand = S::from_first_word(self.significand);
        Dyadic { sign: self.sign, exponent: self.exponent, significand }
    }

    /// The same number on another machine, by way of its words' values.
    #[inline(always)]
    fn carried_to<Other: Machine>(self) -> Number<Other> {
        Number {
            sign: carry(self.sign),
            exponent: carry(self.exponent),
            significand: carry(self.significand),
        }
    }
}

/// A scalar machine's word on another machine. The compiler cannot tell that both are `u32`.
#[inline(always)]
fn carry<From: Machine, To: Machine>(word: Word<From>) -> Word<To> {
    Word::from(word.0.known().unwrap_or_default())
}

/// The operands for which a formula is not asked.
#[derive(Clone, Copy)]
pub(super) struct Special<M: Machine> {
    /// Where the result is a NaN.
    pub nan: Cond<M>,
    /// Where else it is known, and what it is there.
    pub known: Cond<M>,
    pub outcome: Outcome<M>,
}

impl<M: Machine> Special<M> {
    #[inline(always)]
    pub fn none() -> Self {
        Self { nan: false.into(), known: false.into(), outcome: Outcome::exact(0.into()) }
    }

    /// These cases, except that `outcome` is the result where the condition holds.
    #[inline(always)]
    pub fn or(self, condition: Cond<M>, outcome: Outcome<M>) -> Self {
        Self {
            known: self.known | condition,
            outcome: self.outcome.unless(condition, outcome),
            ..self
        }
    }
}

/// A call of a formula, and what is done to its value afterwards.
pub(super) struct Problem<M: Machine> {
    pub special: Special<M>,
    pub operands: [Number<M>; 2],
    /// The sign bit, if the value is to be negated.
    pub sign: Word<M>,
    /// The power of two by which it is to be scaled.
    pub scale: Word<M>,
}

/// The correctly rounded result. A NaN is chosen from the `originals`.
#[inline(always)]
pub(super) fn solve<G: Formula, M: Machine, F: Binary<M>, const N: usize>(
    cx: &mut Context<M>,
    originals: [F; N],
    Problem { special, operands: [x, y], sign, scale }: Problem<M>,
) -> Outcome<M> {
    assert!(M::BITS == WORD_BITS, "the elementary functions run on 32-bit words");
    let (env, settled) = (cx.env, special.nan | special.known);
    let quick = cx.rules_out(special.nan);
    let finish = |cx: &Context<M>, usual: Outcome<M>| {
        let outcome = usual.unless(special.known, special.outcome);
        if quick { outcome } else { cx.or_nan(outcome, special.nan, originals) }
    };
    if !(!settled).may_hold() {
        return finish(cx, special.outcome);
    }

    let field = |value: Number<M>| value.exponent + scale + (F::BIAS - 1);
    // A machine that cannot branch takes only one of the two paths in a run.
    let value = if quick || M::IS_SCALAR {
        let (value, next_word) = estimate::<G, M>(x, y);
        let subnormal = field(value).within(-Word::from(F::FRACTION_BITS + 1), 1);
        let any_boundary = subnormal | (cx.feels_sticky() || !quick).into();
        let unsure =
            !settled & is_near_boundary::<M, F>(value.significand, next_word, any_boundary);
        if cx.rules_out(unsure) || !unsure.may_hold() {
            Number { significand: value.significand | 2, ..value }
        } else {
            accurate::<G, M>(x, y)
        }
    } else {
        accurate::<G, M>(x, y)
    };
    let unrounded = Unrounded {
        sign: value.sign ^ sign,
        exponent: field(value),
        significand: value.significand >> 1,
    };
    finish(cx, round::<M, F>(&mut Context::full(env), unrounded.limited::<F>()))
}

/// Whether the first two words of an estimate are within their error of a midpoint of the format.
/// With `any_boundary`, the format's own numbers count too.
#[inline(always)]
fn is_near_boundary<M: Machine, F: Binary<M>>(
    first: Word<M>,
    second: Word<M>,
    any_boundary: Cond<M>,
) -> Cond<M> {
    let kept = F::FRACTION_BITS + 1;
    let dropped = (first << kept) | (second >> (WORD_BITS - kept));
    let error = 1_u32 << (kept + WORD_BITS - FAST_BITS);
    // A midpoint drops 100...0, and a number of the format 000...0.
    let from_midpoint = dropped + (SIGN + error);
    (from_midpoint & any_boundary.select(!SIGN, u32::MAX)).lt(2 * error)
}

/// The fast path's value, and the second word of its significand.
#[inline(always)]
fn estimate<G: Formula, M: Machine>(x: Number<M>, y: Number<M>) -> (Number<M>, Word<M>) {
    #[inline(never)]
    fn by<G: Formula, S: Significand>(
        x: Number<S::Machine>,
        y: Number<S::Machine>,
    ) -> (Number<S::Machine>, Word<S::Machine>) {
        let Dyadic { sign, exponent, significand } = G::value::<Dyadic<S>>(x.widen(), y.widen());
        (Number { sign, exponent, significand: significand.word(0) }, significand.word(1))
    }

    if const { M::IS_SCALAR } {
        let (value, next_word) = by::<G, u64>(x.carried_to(), y.carried_to());
        (value.carried_to(), carry(next_word))
    } else {
        by::<G, Limbs<M, 2>>(x, y)
    }
}

/// The accurate path's value. Bit 1 of its significand is sticky.
#[cold]
#[inline(never)]
fn accurate<G: Formula, M: Machine>(x: Number<M>, y: Number<M>) -> Number<M> {
    if const { G::IS_HARD } {
        settle(G::value::<Dyadic<Limbs<M, 4>>>(x.widen(), y.widen()), HARD_ACCURATE_BITS)
    } else {
        settle(G::value::<Dyadic<Limbs<M, 3>>>(x.widen(), y.widen()), ACCURATE_BITS)
    }
}

/// Cuts a value down to the boundary at or below it, and a sticky bit. A value within a unit in bit
/// `good_bits` of a boundary is taken to be on it, which is how exact results come out exact.
fn settle<S: Significand>(value: Dyadic<S>, good_bits: u32) -> Number<S::Machine> {
    // Adding the unit takes a value just under a boundary to just over it.
    let unit = 1_u128 << (u128::BITS - good_bits);
    let raised = value.significand.add(S::constant(unit));
    let between = S::constant((u128::MAX >> BOUNDARY_BITS) & !(2 * unit - 1));
    let rest = (0..S::WORDS)
        .fold(Word::from(0), |rest, index| rest | (raised.word(index) & between.word(index)));
    // Just under a power of two, the sum has wrapped round to nearly zero.
    let carried = !raised.word(0).is_negative();
    let boundary = (raised.word(0) & !(u32::MAX >> BOUNDARY_BITS)) | SIGN;
    Number {
        sign: value.sign,
        exponent: value.exponent + carried.then(1),
        significand: boundary | (rest.nonzero() << 1),
    }
}
