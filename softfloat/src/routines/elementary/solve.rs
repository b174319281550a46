//! From a formula to a correctly rounded result.
//!
//! A *boundary* is a number at which rounding changes in some mode: a binary32 number, or the
//! midpoint of two. Every format's boundaries, the subnormal ones too, are among the numbers of 25
//! bits. An estimate rounds as the true value does, unless a boundary is within its error.
//!
//! The fast path estimates with 64 bits, and tests for that. The accurate path has 96 or 128 bits.
//! No result comes as close to a boundary as its error, except by being one. docs/functions.md
//! says how that is known.

use super::dyadic::{Dyadic, Kernels};
use super::formulas::Formula;
use super::significand::{Limbs, Significand, WORD_BITS};
use crate::format::{Binary, FRACTION_BITS, SIGN};
use crate::machine::{Cond, Machine, Word};
use crate::routines::fields::Fields;
use crate::routines::round::pack_untied;
use crate::routines::{Context, Outcome, Unrounded, round};

/// The bits of a boundary.
const BOUNDARY_BITS: u32 = FRACTION_BITS + 2;

/// The fast path's estimate is off by less than a unit in this bit of its significand.
pub(super) const FAST_BITS: u32 = 40;
/// An accurate value that is within a unit in this bit of a boundary is that boundary, for
/// significands of 96 and of 128 bits.
pub(super) const ACCURATE_BITS: u32 = 80;
pub(super) const HARD_ACCURATE_BITS: u32 = 106;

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
    /// A finite operand that is not zero. It is shorter to read if it `is_normal`.
    #[inline(always)]
    pub fn of<F: Binary<M>>(a: F, is_normal: bool) -> Self {
        let number = a.normalize(is_normal);
        Self {
            sign: a.sign_bit(),
            exponent: number.exponent - (F::BIAS - 1),
            significand: number.significand,
        }
    }

    /// Any operand. A zero becomes a tiny number, and an infinity a huge one.
    #[inline(always)]
    pub fn of_any<F: Binary<M>>(a: F) -> Self {
        let number = Self::of(a, false);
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
#[derive(Clone, Copy)]
pub(super) struct Problem<M> {
    pub operands: [Number<M>; 2],
    /// The sign bit, if the value is to be negated.
    pub sign: Word<M>,
    /// The power of two by which it is to be scaled.
    pub scale: Word<M>,
}

impl<M: Machine> Problem<M> {
    /// A formula's value at two operands, with the given sign.
    #[inline(always)]
    pub fn of_two(x: Number<M>, y: Number<M>, sign: impl Into<Word<M>>) -> Self {
        Self { operands: [x, y], sign: sign.into(), scale: 0.into() }
    }

    /// A CPU's quick run, which has ruled out the special operands. It takes only normal results.
    #[inline(always)]
    pub fn solve_briefly<G: Formula, F: Binary<M>>(self, cx: &mut Context<M>) -> Outcome<M> {
        if cx.has_failed() {
            return Outcome::exact(0.into());
        }
        let (value, next_word) = self.estimate::<G>();
        let field = self.field::<F>(value);
        cx.rules_out(!field.within(1, F::SPECIAL_FIELD - 1));
        cx.rules_out(is_unsure::<M, F>(value, next_word, cx.feels_sticky().into()));
        let base = (value.sign ^ self.sign) + ((field - 1) << F::FIELD_PLACE);
        pack_untied::<M, F>(
            cx,
            base,
            value.significand >> (WORD_BITS - F::FRACTION_BITS - 2),
            1.into(),
        )
    }

    /// The correctly rounded result. A NaN is chosen from the `originals`.
    ///
    /// A shader's quick run comes here too. It leaves out only NaNs and the accurate path, since a
    /// zero or an underflow in one invocation would send its whole subgroup the long way.
    #[inline(always)]
    pub fn solve<G: Formula, F: Binary<M>, const N: usize>(
        self,
        cx: &mut Context<M>,
        originals: [F; N],
        special: Special<M>,
    ) -> Outcome<M> {
        assert!(M::BITS == WORD_BITS, "the elementary functions run on 32-bit words");
        let (quick, settled) = (cx.rules_out(special.nan), special.nan | special.known);
        let mut outcome = special.outcome;
        if (!settled).may_hold() {
            let value = self.value::<G, F>(cx, settled);
            let (sign, exponent) = (value.sign ^ self.sign, self.field::<F>(value));
            let unrounded = Unrounded { sign, exponent, significand: value.significand >> 1 };
            let rounded = round::<M, F>(&mut Context::full(cx.env), unrounded.limited::<F>());
            outcome = rounded.unless(special.known, outcome);
        }
        if quick { outcome } else { cx.or_nan(outcome, special.nan, originals) }
    }

    /// A value that rounds as the true one does. Bit 1 of its significand is sticky.
    #[inline(always)]
    fn value<G: Formula, F: Binary<M>>(self, cx: &mut Context<M>, settled: Cond<M>) -> Number<M> {
        // A machine that cannot branch takes only one of the two paths in a run.
        if cx.is_quick() || M::IS_SCALAR {
            let (value, next_word) = self.estimate::<G>();
            // The midpoints of subnormal numbers are numbers of the full precision.
            let subnormal = self.field::<F>(value).within(-Word::from(F::FRACTION_BITS + 1), 1);
            let unsure = !settled
                & is_unsure::<M, F>(value, next_word, subnormal | cx.feels_sticky().into());
            if cx.rules_out(unsure) || !unsure.may_hold() {
                return Number { significand: value.significand | 2, ..value };
            }
        }
        self.accurate::<G>()
    }

    /// The exponent field of the result, if there were no limit to it.
    #[inline(always)]
    fn field<F: Binary<M>>(self, value: Number<M>) -> Word<M> {
        value.exponent + self.scale + (F::BIAS - 1)
    }

    /// The fast path's value, and the second word of its significand. It is compiled once for all
    /// formats and modes.
    #[inline(never)]
    fn estimate<G: Formula>(self) -> (Number<M>, Word<M>) {
        #[inline(always)]
        fn by<G: Formula, S: Kernels>(
            [x, y]: [Number<S::Machine>; 2],
        ) -> (Number<S::Machine>, Word<S::Machine>) {
            let Dyadic { sign, exponent, significand } =
                G::value::<Dyadic<S>>(x.widen(), y.widen());
            (Number { sign, exponent, significand: significand.word(0) }, significand.word(1))
        }

        if const { M::IS_SCALAR } {
            let [x, y] = self.operands;
            let (value, next_word) = by::<G, u64>([x.carried_to(), y.carried_to()]);
            (value.carried_to(), carry(next_word))
        } else {
            by::<G, Limbs<M, 2>>(self.operands)
        }
    }

    #[cold]
    #[inline(never)]
    fn accurate<G: Formula>(self) -> Number<M> {
        let [x, y] = self.operands;
        if const { G::IS_HARD } {
            settle(G::value::<Dyadic<Limbs<M, 4>>>(x.widen(), y.widen()), HARD_ACCURATE_BITS)
        } else {
            settle(G::value::<Dyadic<Limbs<M, 3>>>(x.widen(), y.widen()), ACCURATE_BITS)
        }
    }
}

/// Whether the fast path's estimate may round otherwise than the true value.
#[inline(always)]
fn is_unsure<M: Machine, F: Binary<M>>(
    value: Number<M>,
    next_word: Word<M>,
    any_boundary: Cond<M>,
) -> Cond<M> {
    let kept = F::FRACTION_BITS + 1;
    let dropped = (value.significand << kept) | (next_word >> (WORD_BITS - kept));
    is_near_boundary(dropped, Word::from(1_u32 << (kept + WORD_BITS - FAST_BITS)), any_boundary)
}

/// Whether the bits that rounding drops are within `error` of a midpoint's, which are 100...0.
/// With `any_boundary`, those of a number of the format count too, which are 000...0.
#[inline(always)]
pub(super) fn is_near_boundary<M: Machine>(
    dropped: Word<M>,
    error: Word<M>,
    any_boundary: Cond<M>,
) -> Cond<M> {
    // As signed words, those from a midpoint's on are the lowest.
    ((dropped + error) | any_boundary.then(SIGN)).lt_signed(error + error + SIGN)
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
