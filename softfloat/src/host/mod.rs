//! [`Env::host_fpu`](crate::Env::host_fpu): arithmetic on the host's FPU, where that is sure to give
//! the bits and flags of the integer routines.
//!
//! Architectures differ only over NaNs, subnormals and overflow. So each operation tests that its
//! operands are above some [`Floors`], and that its result is below the highest binade. Between
//! those, the FPU's result is the right one to nearest-even, and inexact is the only possible flag.
//!
//! - If that is the rounding mode and inexact is raised already, nothing else is to be done.
//! - Otherwise the FPU also computes the *residual*: the true result less the rounded one, or a
//!   positive multiple of that. It is zero just when the result is exact. Its sign tells a directed
//!   mode whether to step to a neighbour. No branch depends on it.
//!
//! The floors keep residuals normal too, so it does not matter whether the host flushes subnormals.

mod floors;
pub(crate) mod instructions;
#[cfg(test)]
mod tests;

pub use floors::Floors;
pub(crate) use instructions::detect;

use crate::Flags;
use crate::Rounding::{Down, TowardZero, Up};
use crate::catalog::{Kernel, Modes};
use crate::format::{Binary, Binary32, Binary64};
use crate::machine::{Cond, Native, Pair, Word};
use crate::routines::Negated;

/// An operation that FPUs have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a / b`.
    Div,
    /// The square root of `a`.
    Sqrt,
    /// `a * b + c`, with some of its terms negated or none.
    Fused(Option<Negated>),
}

impl Operation {
    /// The operation of the catalog's row with this name, if an FPU has it for numbers this wide.
    pub(crate) const fn of_row(name: &str, bits: u32) -> Option<Self> {
        Some(match name.as_bytes() {
            _ if bits < 32 => return None,
            b"add" => Self::Add,
            b"sub" => Self::Sub,
            b"mul" => Self::Mul,
            b"div" => Self::Div,
            b"sqrt" => Self::Sqrt,
            b"mul_add" => Self::Fused(None),
            b"mul_sub" => Self::Fused(Some(Negated::Addend)),
            b"neg_mul_add" => Self::Fused(Some(Negated::Product)),
            b"neg_mul_sub" => Self::Fused(Some(Negated::Both)),
            _ => return None,
        })
    }
}

/// A result, and the flags that it raises. There are none to add if it is known beforehand that the
/// environment has them.
type Computed<M> = (Pair<M>, Option<Word<M>>);

/// Whether the environment asks for the FPU, and that has the kernel's operation.
#[inline(always)]
pub(crate) fn is_wanted<K: Kernel, E: Modes>(modes: E) -> bool {
    (const { instructions::HAS_FPU && E::IS_ENV && K::ON_HOST.is_some() }) && modes.env().host_fpu
}

/// Runs a kernel on the FPU, if that is right in every lane.
#[inline(always)]
pub(crate) fn run<K: Kernel, E: Modes, M: Native>(
    modes: E,
    [a, b, c]: [Pair<M>; 3],
) -> Option<Computed<M>> {
    if const { K::ON_HOST.is_none() } {
        None
    } else if const { M::BITS == 64 } {
        in_format::<E, M, Binary64<M>>(K::ON_HOST?, modes, [a.low, b.low, c.low])
    } else {
        in_format::<E, M, Binary32<M>>(K::ON_HOST?, modes, [a.low, b.low, c.low])
    }
}

#[inline(always)]
fn in_format<E: Modes, M: Native, F: Binary<M>>(
    operation: Operation,
    modes: E,
    [a, b, c]: [Word<M>; 3],
) -> Option<Computed<M>> {
    // From here on, a difference is a sum, and the fused forms are all `a * b + c`.
    let [negates_a, negates_c, negates_result] = match operation {
        Operation::Fused(Some(terms)) => terms.steps(modes.env().arch),
        _ => [false; 3],
    };
    let operands = [
        F::new(a ^ sign_if::<M, F>(negates_a)),
        F::new(b ^ sign_if::<M, F>(operation == Operation::Sub)),
        F::new(c ^ sign_if::<M, F>(negates_c)),
    ];
    let (value, flags) = rounded(modes, Case { operation, operands })?;
    Some((Pair::extend(value ^ sign_if::<M, F>(negates_result)), flags))
}

#[inline(always)]
fn sign_if<M: Native, F: Binary<M>>(negated: bool) -> u64 {
    if negated { F::SIGN } else { 0 }
}

/// The result in the environment's mode, and its flags if they may be new.
#[inline(always)]
fn rounded<E: Modes, M: Native, F: Binary<M>>(
    modes: E,
    case: Case<F>,
) -> Option<(Word<M>, Option<Word<M>>)> {
    let is_inexact = !E::IS_ENV || modes.is_inexact();
    if modes.rounds_to_nearest() {
        if is_inexact {
            return Some((case.nearest::<M>(false)?.bits(), None));
        }
        let nearest = case.nearest::<M>(true)?;
        return Some((nearest.bits(), Some(flags(case.residual::<M>(nearest)?))));
    }

    let nearest = case.nearest::<M>(true)?;
    let residual = case.residual::<M>(nearest)?;
    let (rounding, negative) = (modes.env().rounding, nearest.bits() >> (M::BITS - 1));
    let value = if rounding == TowardZero {
        directed(nearest, residual, Word::from(0))
    } else if rounding == Down {
        directed(nearest, residual, negative) | nearest.is_zero().then(case.signs_of_terms::<M>())
    } else {
        // The two modes that are left are rare, and one needs more than a residual's sign.
        refuse::<M>((rounding != Up).into())?;
        directed(nearest, residual, negative ^ 1)
    };
    Some((value, if is_inexact { None } else { Some(flags(residual)) }))
}

/// An operation on its operands, which have been negated as it asks.
struct Case<F> {
    operation: Operation,
    operands: [F; 3],
}

impl<F> Case<F> {
    /// The result to nearest-even, if the operands allow the FPU to compute it, and its residual too
    /// if that is wanted.
    #[inline(always)]
    fn nearest<M: Native>(&self, with_residual: bool) -> Option<F>
    where
        F: Binary<M>,
    {
        use Operation::*;
        let ([a, b, c], floors) = (self.operands, const { Floors::of(F::FORMAT) });
        refuse(match self.operation {
            Add | Sub => any_below([a, b], floors.term),
            Mul => {
                any_below([a, b], if with_residual { floors.whole_factor } else { floors.factor })
            }
            Div => {
                let (least, limit) =
                    (doubled_power::<M, F>(floors.factor), doubled_power::<M, F>(-floors.factor));
                refuse(!b.doubled().within(least, limit))?;
                any_below([a], floors.factor)
            }
            Sqrt => any_below([a], floors.residual),
            Fused(_) => any_below([a, b, c], floors.whole_factor),
        })?;
        let (a, b, c) = (a.bits(), b.bits(), c.bits());
        let nearest = F::new(match self.operation {
            Add | Sub => a.float_add(b),
            Mul => a.float_mul(b),
            Div => a.float_div(b),
            Sqrt => a.float_sqrt()?,
            Fused(_) => a.float_mul_add(b, c)?,
        });
        // An infinite or NaN operand, and an invalid operation, all give a result that fails here.
        refuse(is_huge(nearest))?;
        Some(nearest)
    }

    /// A number with the sign of the true result less `nearest`, or zero if those are equal.
    #[inline(always)]
    fn residual<M: Native>(&self, nearest: F) -> Option<F>
    where
        F: Binary<M>,
    {
        use Operation::*;
        let ([a, b, c], nearest) = (self.operands, nearest.bits());
        let (a, b, c) = (a.bits(), b.bits(), c.bits());
        Some(F::new(match self.operation {
            Add | Sub => a.two_sum(b)[1],
            Mul => a.float_mul_add(b, nearest.float_neg())?,
            Div => nearest.float_neg().float_mul_add(b, a)? ^ F::new(b).sign_bit(),
            Sqrt => nearest.float_neg().float_mul_add(nearest, a)?,
            Fused(_) => {
                let residual = fused_residual([a, b, c], nearest)?;
                // The product alone may overflow, and then the residual is a NaN.
                refuse(is_huge(F::new(residual)))?;
                residual
            }
        }))
    }

    /// The sign bit, if this is a sum and either term is negative. When rounding down, and only
    /// then, that is the sign of a sum which is zero.
    #[inline(always)]
    fn signs_of_terms<M: Native>(&self) -> Word<M>
    where
        F: Binary<M>,
    {
        let [a, b, c] = self.operands;
        match self.operation {
            Operation::Add | Operation::Sub => (a.bits() | b.bits()) & F::SIGN,
            Operation::Fused(_) => ((a.bits() ^ b.bits()) | c.bits()) & F::SIGN,
            Operation::Mul | Operation::Div | Operation::Sqrt => Word::from(0),
        }
    }
}

/// Gives up if the condition holds in any lane.
#[inline(always)]
fn refuse<M: Native>(condition: Cond<M>) -> Option<()> {
    if condition.may_hold() {
        crate::catalog::unlikely();
        return None;
    }
    Some(())
}

/// Twice the bit pattern of `2^exponent`.
#[inline(always)]
fn doubled_power<M: Native, F: Binary<M>>(exponent: i32) -> u64 {
    2 * F::FORMAT.power_of_two(exponent)
}

/// Whether any of the numbers is neither zero nor as large as `2^floor`. Doubling drops the sign,
/// and taking 1 then wraps a zero round to the top.
#[inline(always)]
fn any_below<M: Native, F: Binary<M>, const N: usize>(numbers: [F; N], floor: i32) -> Cond<M> {
    let mut least = numbers[0].doubled() - 1;
    for &number in &numbers[1..] {
        least = least.min(number.doubled() - 1);
    }
    least.lt(doubled_power::<M, F>(floor) - 1)
}

/// Whether a number is in the highest binade or not finite. Below that, no mode overflows, and
/// neither does a step of [`two_sum`](Word::two_sum).
#[inline(always)]
fn is_huge<M: Native, F: Binary<M>>(number: F) -> Cond<M> {
    !number.magnitude().lt_signed(F::INFINITY - F::MIN_NORMAL)
}

/// `a * b + c - nearest`, rounded, by Boldo and Muller's exact error of a fused multiply-add.
///
/// The product and both sums are split with no loss, so the true result is `high + low + lowest`.
/// They prove that the first subtraction and the first addition below are exact.
#[inline(always)]
fn fused_residual<M: Native>([a, b, c]: [Word<M>; 3], nearest: Word<M>) -> Option<Word<M>> {
    let product = a.float_mul(b);
    let [rest, lowest] = c.two_sum(a.float_mul_add(b, product.float_neg())?);
    let [high, low] = product.two_sum(rest);
    Some(high.float_sub(nearest).float_add(low).float_add(lowest))
}

/// The result in one of the three directed modes.
///
/// Neighbours have consecutive bit patterns. An inexact result is first truncated, by a step toward
/// zero if the residual has the other sign. Then it steps away from zero where `away` is 1.
#[inline(always)]
fn directed<M: Native, F: Binary<M>>(nearest: F, residual: F, away: Word<M>) -> Word<M> {
    let truncation = (nearest.bits() ^ residual.bits()).sign_mask();
    nearest.bits() + is_nonzero(residual).then(truncation + away)
}

/// Whether a residual is not zero. None is subnormal, so the exponent field tells. That keeps the
/// compiler from comparing floats, which takes longer.
#[inline(always)]
fn is_nonzero<M: Native, F: Binary<M>>(residual: F) -> Cond<M> {
    (residual.bits() & F::INFINITY).ne(0)
}

/// The flags of a result with this residual.
#[inline(always)]
fn flags<M: Native, F: Binary<M>>(residual: F) -> Word<M> {
    is_nonzero(residual).then(Flags::INEXACT.word())
}
