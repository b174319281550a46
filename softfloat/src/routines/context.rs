//! What a routine runs in, and what it gives back.

use super::fields::NORMAL_KEY;
use crate::format::{SIGN, SPECIAL_FIELD};
use crate::machine::{Cond, Machine, Word};
use crate::{Env, Flags, Rounding};

/// A result with the flags that it raises. Flags that nobody reads are dead code, and cost nothing.
#[must_use]
#[derive(Clone, Copy)]
pub struct Outcome<M, T = Word<M>> {
    /// The result.
    pub value: T,
    /// The bits of the [`Flags`]. [`Context::flags`] completes them.
    pub flags: Word<M>,
}

impl<M: Machine, T> Outcome<M, T> {
    /// A result that raises nothing.
    #[inline(always)]
    pub(crate) fn exact(value: T) -> Self {
        Self { value, flags: Word::from(0) }
    }

    /// A result that raises `flags` where the condition holds.
    #[inline(always)]
    pub(crate) fn raising(value: T, condition: Cond<M>, flags: Flags) -> Self {
        Self { value, flags: condition.then(flags.word()) }
    }

    /// Another result with the same flags.
    #[inline(always)]
    pub(crate) fn with<U>(self, value: U) -> Outcome<M, U> {
        Outcome { value, flags: self.flags }
    }
}

impl<M: Machine> Outcome<M> {
    /// This outcome, except that `other` replaces it where the condition holds.
    #[inline(always)]
    pub(crate) fn unless(self, condition: Cond<M>, other: Self) -> Self {
        Self {
            value: condition.select(other.value, self.value),
            flags: condition.select(other.flags, self.flags),
        }
    }
}

/// One run of one routine.
///
/// A *full* run is right for all operands. A *quick* run leaves out the rare cases, such as
/// subnormals, overflow and NaNs, and collects the condition under which it may. Where that
/// [`holds`](Self::holds), the two agree. So a caller can try the quick run and fall back on the
/// full one, by whatever branch its machine has, and the algorithm is still written once.
#[derive(Clone, Copy)]
pub struct Context<M: Machine> {
    pub(crate) env: Env,
    quick: bool,
    flags_wanted: bool,
    holds: Cond<M>,
    /// Whether an operand calls for [`Flags::DENORMAL`].
    denormal: Cond<M>,
}

impl<M: Machine> Context<M> {
    /// A run that handles every case.
    #[inline(always)]
    pub fn full(env: Env) -> Self {
        Self { env, quick: false, flags_wanted: true, holds: true.into(), denormal: false.into() }
    }

    /// A run that handles only the common cases.
    #[inline(always)]
    pub fn quick(env: Env) -> Self {
        Self { quick: true, ..Self::full(env) }
    }

    /// The same run for a caller that reads no flags. They may then be wrong.
    #[must_use]
    #[inline(always)]
    pub fn without_flags(self) -> Self {
        Self { flags_wanted: false, ..self }
    }

    /// Where the run's outcome is right.
    #[inline(always)]
    pub fn holds(&self) -> Cond<M> {
        self.holds
    }

    /// All the flags of the run that gave `outcome`.
    #[inline(always)]
    pub fn flags<T>(&self, outcome: &Outcome<M, T>) -> Word<M> {
        let mut denormal = self.denormal;
        if !self.quick && self.env.arch.flags_used_subnormals() {
            // These exceptions come first, and end the operation before an operand is used.
            denormal =
                denormal & (outcome.flags & (Flags::INVALID | Flags::DIVIDE_BY_ZERO).word()).eq(0);
        }
        outcome.flags | denormal.then(Flags::DENORMAL.word())
    }

    #[inline(always)]
    pub(crate) fn is_quick(&self) -> bool {
        self.quick
    }

    #[inline(always)]
    pub(crate) fn wants_flags(&self) -> bool {
        self.flags_wanted
    }

    /// Whether a lone sticky bit, far below the last place, can change the outcome.
    #[inline(always)]
    pub(crate) fn feels_sticky(&self) -> bool {
        self.flags_wanted || self.env.rounding != Rounding::NearestEven
    }

    /// Whether the routine may ignore a rare case. If so, the run holds only outside that case.
    #[inline(always)]
    pub(crate) fn rules_out(&mut self, rare: Cond<M>) -> bool {
        if self.quick {
            self.holds = self.holds & !rare;
        }
        self.quick
    }

    /// [`rules_out`](Self::rules_out) that any of the words reaches `limit`.
    #[inline(always)]
    pub(crate) fn rules_out_reaching<const N: usize>(
        &mut self,
        words: [Word<M>; N],
        limit: u32,
    ) -> bool {
        // A branch for each word is the shorter code, but one for all mispredicts less on mixed
        // data. That pays where there are flags, which make the full run dear.
        let mut greatest = Word::from(0);
        for word in words {
            if self.flags_wanted {
                greatest = greatest.max(word);
            } else {
                self.rules_out(word.ge(limit));
            }
        }
        self.rules_out(greatest.ge(limit))
    }

    /// [`rules_out`](Self::rules_out) subnormal operands, if reading one may flush it or raise a flag.
    #[inline(always)]
    pub(crate) fn rules_out_noticed(&mut self, subnormal: Cond<M>) -> bool {
        // With flags the environment is a run-time one, and asking it would cost more than it saves.
        self.rules_out(subnormal & (self.flags_wanted || self.env.flush_inputs).into())
    }

    /// The operands as the arithmetic sees them, which is flushed if the environment says so.
    #[inline(always)]
    pub(crate) fn read<const N: usize>(&mut self, mut operands: [Word<M>; N]) -> [Word<M>; N] {
        let (mut least, mut any_nan) = (Word::from(u32::MAX), Cond::from(false));
        for operand in operands {
            least = least.min(operand.subnormal_key());
            any_nan = any_nan | operand.is_nan();
        }
        let any_subnormal = least.lt(NORMAL_KEY);
        if !self.rules_out_noticed(any_subnormal) && self.flushes(any_subnormal, any_nan) {
            for operand in &mut operands {
                *operand = operand.flushed();
            }
        }
        operands
    }

    /// [`read`](Self::read), for routines whose quick run takes only normal numbers.
    #[inline(always)]
    pub(crate) fn read_normal<const N: usize>(&mut self, operands: [Word<M>; N]) -> [Word<M>; N] {
        let mut fields = operands;
        for field in &mut fields {
            *field = field.field_less_one();
        }
        if self.rules_out_reaching(fields, SPECIAL_FIELD - 1) {
            operands
        } else {
            self.read(operands)
        }
    }

    /// [`read`](Self::read), for the roundings to integers, where x86 never raises its D flag.
    #[inline(always)]
    pub(crate) fn read_for_rounding(&mut self, operand: Word<M>) -> Word<M> {
        if self.env.flush_inputs { self.read([operand])[0] } else { operand }
    }

    /// Notes that there are subnormal operands, and says whether to flush them.
    #[inline(always)]
    pub(crate) fn flushes(&mut self, any_subnormal: Cond<M>, any_nan: Cond<M>) -> bool {
        let Env { arch, flush_inputs, .. } = self.env;
        if flush_inputs && arch.flags_flushed_subnormals() {
            self.denormal = any_subnormal;
        } else if !flush_inputs && arch.flags_used_subnormals() {
            self.denormal = any_subnormal & !any_nan;
        }
        flush_inputs
    }

    /// The zero that a sum of terms with these signs gives when it is exactly zero.
    #[inline(always)]
    pub(crate) fn zero_sum(&self, a: Word<M>, b: Word<M>) -> Outcome<M> {
        let signs = if self.env.rounding == Rounding::Down { a | b } else { a & b };
        Outcome::exact(signs & SIGN)
    }

    /// `usual`, except where the result is a NaN. A machine that can branch skips the rest.
    #[inline(always)]
    pub(crate) fn or_nan<const N: usize>(
        &self,
        usual: Outcome<M>,
        nan: Cond<M>,
        operands: [Word<M>; N],
    ) -> Outcome<M> {
        if nan.may_hold() { usual.unless(nan, self.env.arch.nan(operands)) } else { usual }
    }

    /// Finishes an operation that gives `special` for a zero or infinity, and a NaN for a NaN.
    #[inline(always)]
    pub(crate) fn or_special(
        &self,
        usual: Outcome<M>,
        a: Word<M>,
        special: Outcome<M>,
    ) -> Outcome<M> {
        if self.quick {
            return usual;
        }
        self.or_nan(usual.unless(a.is_zero() | !a.is_finite(), special), a.is_nan(), [a])
    }
}
