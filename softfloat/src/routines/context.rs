//! What a routine runs in, and what it gives back.

use super::fields::Fields;
use crate::format::Binary;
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
    pub fn with<U>(self, value: U) -> Outcome<M, U> {
        Outcome { value, flags: self.flags }
    }

    /// The result as `change` leaves it, with the same flags.
    #[inline(always)]
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Outcome<M, U> {
        Outcome { value: change(self.value), flags: self.flags }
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
    denormal_flag_wanted: bool,
    holds: Cond<M>,
    /// Whether an operand calls for [`Flags::DENORMAL`].
    denormal: Cond<M>,
}

impl<M: Machine> Context<M> {
    /// A run that handles every case.
    #[inline(always)]
    pub fn full(env: Env) -> Self {
        Self {
            env,
            quick: false,
            flags_wanted: true,
            denormal_flag_wanted: true,
            holds: true.into(),
            denormal: false.into(),
        }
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
        Self { flags_wanted: false, ..self.without_denormal_flag() }
    }

    /// The same run for a caller that reads only IEEE 754's flags.
    #[must_use]
    #[inline(always)]
    pub fn without_denormal_flag(self) -> Self {
        Self { denormal_flag_wanted: false, ..self }
    }

    /// Where the run's outcome is right.
    #[inline(always)]
    pub fn holds(&self) -> Cond<M> {
        self.holds
    }

    /// All the flags of the run that gave `outcome`.
    #[inline(always)]
    pub fn flags<T>(&self, outcome: &Outcome<M, T>) -> Word<M> {
        let mut denormal = self.denormal.then(Flags::DENORMAL.word());
        if !self.quick && self.env.arch.rules().denormal_flag.used {
            // These exceptions come first, and end the operation before an operand is used.
            let preempting = outcome.flags & (Flags::INVALID | Flags::DIVIDE_BY_ZERO).word();
            denormal = preempting.eq(0).then(denormal);
        }
        outcome.flags | denormal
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

    /// Whether this is a quick run on one lane, and is known already not to hold. A long routine
    /// then returns any value at once, which frees the registers that held the tests.
    #[inline(always)]
    pub(crate) fn has_failed(&self) -> bool {
        self.holds.then(1).0.known() == Some(0)
    }

    /// [`rules_out`](Self::rules_out) that any of the words reaches `limit`. They are exponent fields,
    /// all in their place or all at the bottom.
    #[inline(always)]
    pub(crate) fn rules_out_reaching<const N: usize>(
        &mut self,
        words: [Word<M>; N],
        limit: u64,
    ) -> bool {
        // A branch for each word is the shorter code, but one for all mispredicts less on mixed
        // data. That pays where there are flags, which make the full run slow.
        let mut greatest = Word::<M>::from(0);
        for word in words {
            if let Some(greater) = greatest.0.max_of_halves(word.0) {
                greatest = Word(greater);
            } else if self.flags_wanted {
                greatest = greatest.max(word);
            } else {
                self.rules_out(word.ge(limit));
            }
        }
        self.rules_out(greatest.ge(limit))
    }

    /// Whether subnormal operands of the format are read as zeros.
    #[inline(always)]
    pub(crate) fn flushes_inputs<F: Binary<M>>(&self) -> bool {
        if F::IS_HALF { self.env.flush_half } else { self.env.flush_inputs }
    }

    /// Whether tiny results of the format become zeros.
    #[inline(always)]
    pub(crate) fn flushes_outputs<F: Binary<M>>(&self) -> bool {
        if F::IS_HALF { self.env.flush_half } else { self.env.flush_outputs }
    }

    /// For routines whose arithmetic is right on subnormal operands even in a quick run. Those
    /// operands are still a rare case if the environment might flush them or flag them.
    #[inline(always)]
    pub(crate) fn rules_out_noticed<F: Binary<M>>(&mut self, subnormal: Cond<M>) -> bool {
        // With flags the environment is a run-time one, and asking it would cost more than it saves.
        self.rules_out(subnormal & (self.denormal_flag_wanted || self.flushes_inputs::<F>()).into())
    }

    /// The operands as the arithmetic sees them, which is flushed if the environment says so.
    #[inline(always)]
    pub(crate) fn read<F: Binary<M>, const N: usize>(&mut self, mut operands: [F; N]) -> [F; N] {
        let (mut least, mut any_nan) = (Word::from(u64::MAX), Cond::from(false));
        for operand in operands {
            least = least.min(operand.subnormal_key());
            any_nan = any_nan | operand.is_nan();
        }
        let any_subnormal = least.lt(F::NORMAL_KEY);
        if self.rules_out_noticed::<F>(any_subnormal) {
            return operands;
        }
        self.note_subnormals::<F>(any_subnormal, any_nan);
        if self.flushes_inputs::<F>() {
            for operand in &mut operands {
                *operand = operand.flushed();
            }
        }
        operands
    }

    /// [`read`](Self::read), for routines whose quick run takes only normal numbers.
    #[inline(always)]
    pub(crate) fn read_normal<F: Binary<M>, const N: usize>(&mut self, operands: [F; N]) -> [F; N] {
        let mut fields = [Word::from(0); N];
        for (field, operand) in fields.iter_mut().zip(operands) {
            *field = operand.field_less_one();
        }
        if self.rules_out_reaching(fields, (F::SPECIAL_FIELD - 1).into()) {
            operands
        } else {
            self.read(operands)
        }
    }

    /// [`read`](Self::read), for the roundings to integers, where x86 never raises its D flag.
    #[inline(always)]
    pub(crate) fn read_for_rounding<F: Binary<M>>(&mut self, operand: F) -> F {
        if self.flushes_inputs::<F>() { self.read([operand])[0] } else { operand }
    }

    /// Decides whether subnormal operands call for [`Flags::DENORMAL`].
    #[inline(always)]
    pub(crate) fn note_subnormals<F: Binary<M>>(
        &mut self,
        any_subnormal: Cond<M>,
        any_nan: Cond<M>,
    ) {
        let (rule, flushed) = (self.env.arch.rules().denormal_flag, self.flushes_inputs::<F>());
        if flushed && rule.flushed && !F::IS_HALF {
            self.denormal = self.denormal | any_subnormal;
        } else if !flushed && if F::IS_HALF { rule.used_half } else { rule.used } {
            self.denormal = self.denormal | (any_subnormal & !any_nan);
        }
    }

    /// `outcome` with no flag at all, not even for a subnormal operand.
    #[inline(always)]
    pub(crate) fn silenced(&mut self, outcome: Outcome<M>) -> Outcome<M> {
        self.denormal = false.into();
        Outcome::exact(outcome.value)
    }

    /// The zero that a sum of terms with the signs of these gives when it is exactly zero.
    #[inline(always)]
    pub(crate) fn zero_sum<F: Binary<M>>(&self, a: F, b: F) -> Outcome<M> {
        let (a, b) = (a.bits(), b.bits());
        let signs = if self.env.rounding == Rounding::Down { a | b } else { a & b };
        Outcome::exact(signs & F::SIGN)
    }
}
