//! Arm's and RISC-V's estimates of `1 / x` and `1 / sqrt(x)`, and Arm's Newton steps for them.
//!
//! Both architectures define an estimate bit for bit, and in the same way. The first few bits of the
//! fraction name an interval. The estimate is the function's value at that interval's midpoint,
//! rounded to a few bits. Arm reads 8 bits and gives 8, so 1.0 lies in [256/256, 257/256), whose
//! midpoint is 513/512, and its reciprocal is estimated as 511/512.
//!
//! The tables are too long for lanes or shaders, so the estimates run only on a machine with one lane.

use super::fields::Fields;
use super::fused::negate_if;
use super::{Context, Outcome, Unrounded, mul_add, round};
use crate::format::Binary;
use crate::machine::{Machine, Word};
use crate::{Env, Flags, Rounding};

/// Whose estimate is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Estimate {
    /// That of `frecpe` and `frsqrte`.
    Arm,
    /// That of `vfrec7` and `vfrsqrt7`.
    RiscV,
}

/// The estimates of one function, for each interval of significands.
struct Estimates {
    /// The fraction bits that name an interval.
    index_bits: u32,
    /// The fraction bits of an estimate.
    result_bits: u32,
    /// Twice the function's value, which puts it in [1, 2). That of a root has two halves: for even
    /// exponent fields, and then for odd ones.
    table: &'static [u16],
}

/// Twice `x^(-1 / degree)` at the midpoint of each interval, with `result_bits` after the point.
const fn tabulate<const N: usize>(degree: u32, index_bits: u32, result_bits: u32) -> [u16; N] {
    let (mut table, mut index, intervals) = ([0; N], 0, 1_u64 << index_bits);
    while index < N as u64 {
        // The bias is odd, so an even field leaves a factor of 2 under the root.
        let doubled = degree == 2 && index < intervals;
        let midpoint = (2 * (intervals + index % intervals) + 1) << doubled as u32;
        // The midpoint has `index_bits + 1` after the point. The value gets one more bit to round by.
        let quotient = (1 << (degree * (result_bits + 2) + index_bits + 1)) / midpoint;
        let value = if degree == 2 { quotient.isqrt() } else { quotient };
        table[index as usize] = value.div_ceil(2) as u16;
        index += 1;
    }
    table
}

macro_rules! estimates {
    ($($name:ident: degree $degree:literal, $index_bits:literal bits to $result_bits:literal;)*) => {$(
        static $name: Estimates = Estimates {
            index_bits: $index_bits,
            result_bits: $result_bits,
            table: &tabulate::<{ $degree << $index_bits }>($degree, $index_bits, $result_bits),
        };
    )*};
}

estimates! {
    ARM_RECIPROCAL: degree 1, 8 bits to 8;
    ARM_ROOT: degree 2, 7 bits to 8;
    ARM_FINE_RECIPROCAL: degree 1, 11 bits to 12;
    ARM_FINE_ROOT: degree 2, 10 bits to 12;
    RISCV_RECIPROCAL: degree 1, 7 bits to 7;
    RISCV_ROOT: degree 2, 6 bits to 7;
}

impl Estimates {
    /// The estimate for a significand with its leading one at the top, in a half of the table. It
    /// has its own leading one at [`Binary::POINT`].
    #[inline(always)]
    fn at<M: Machine, F: Binary<M>>(&self, significand: Word<M>, half: Word<M>) -> Word<M> {
        let interval = (significand << 1) >> (M::BITS - self.index_bits);
        let index =
            ((half << self.index_bits) | interval).0.known().expect("a machine with one lane");
        Word::from(u32::from(self.table[index as usize])) << (F::POINT - self.result_bits)
    }
}

impl Estimate {
    /// Sets the modes that the estimate follows, and says whether they are FPCR.AH's.
    #[inline(always)]
    fn enter<M: Machine>(self, cx: &mut Context<M>) -> bool {
        let alternate = self == Self::Arm && cx.env.arch.rules().alternate_estimates;
        if alternate {
            let rounding = Rounding::NearestEven;
            cx.env = Env { rounding, flush_inputs: true, flush_outputs: true, ..cx.env };
        }
        alternate
    }

    /// The tables for the reciprocal and for the root.
    #[inline(always)]
    fn tables<M: Machine, F: Binary<M>>(self, alternate: bool) -> [&'static Estimates; 2] {
        match self {
            Self::Arm if alternate && F::FORMAT.bits() == 32 => {
                [&ARM_FINE_RECIPROCAL, &ARM_FINE_ROOT]
            }
            Self::Arm => [&ARM_RECIPROCAL, &ARM_ROOT],
            Self::RiscV => [&RISCV_RECIPROCAL, &RISCV_ROOT],
        }
    }
}

/// An estimate of `1 / a`.
#[inline(always)]
pub fn recip_estimate<M: Machine, F: Binary<M>>(
    cx: &mut Context<M>,
    a: F,
    whose: Estimate,
) -> Outcome<M> {
    let alternate = whose.enter(cx);
    let [a] = cx.read_normal([a]);
    let (x, [table, _]) = (a.normalize(cx.is_quick()), whose.tables::<M, F>(alternate));
    let significand = table.at::<M, F>(x.significand, Word::from(0));
    let outcome = finish(cx, a, Word::from(2 * F::BIAS - 1) - x.exponent, significand);
    if alternate { cx.silenced(outcome) } else { outcome }
}

/// An estimate of `1 / sqrt(a)`.
#[inline(always)]
pub fn rsqrt_estimate<M: Machine, F: Binary<M>>(
    cx: &mut Context<M>,
    a: F,
    whose: Estimate,
) -> Outcome<M> {
    let alternate = whose.enter(cx);
    let [a] = cx.read_normal([a]);
    let (x, [_, table]) = (a.normalize(cx.is_quick()), whose.tables::<M, F>(alternate));
    let significand = table.at::<M, F>(x.significand, x.exponent & 1);
    let mut outcome = finish(cx, a, (Word::from(3 * F::BIAS - 1) - x.exponent) >> 1, significand);
    let below_zero = a.bits().gt(F::SIGN);
    if !cx.rules_out(below_zero) {
        outcome = cx.or_nan(outcome, below_zero, [a]);
    }
    if alternate { cx.silenced(outcome) } else { outcome }
}

/// An estimate for `a` in the format. What does not fit is cut off, and that raises nothing.
#[inline(always)]
fn finish<M: Machine, F: Binary<M>>(
    cx: &mut Context<M>,
    a: F,
    exponent: Word<M>,
    significand: Word<M>,
) -> Outcome<M> {
    // No estimate is more than two binades below the normal range.
    let lost = (Word::from(1) - exponent).max_signed(0).min(2) + F::GUARD_BITS;
    let number =
        Unrounded { sign: a.sign_bit(), exponent, significand: significand >> lost << lost };
    let finite = round::<M, F>(cx, number.limited::<F>());
    let pole_or_zero = a.sign_bit() | a.is_zero().then(F::INFINITY);
    cx.or_special(finite, a, Outcome::raising(pole_or_zero, a.is_zero(), Flags::DIVIDE_BY_ZERO))
}

/// Arm's `frecps`, which is `2 - a * b`, or if `for_root` its `frsqrts`, which is `(3 - a * b) / 2`.
/// Either is rounded once, and takes zero times infinity for zero.
#[inline(always)]
pub fn newton_step<M: Machine, F: Binary<M>>(
    cx: &mut Context<M>,
    a: F,
    b: F,
    for_root: bool,
) -> Outcome<M> {
    let alternate = Estimate::Arm.enter(cx);
    let [mut a, mut b] = cx.read([negate_if(cx, a, true), b]);
    let (lesser, greater) = (a.magnitude().min(b.magnitude()), a.magnitude().max(b.magnitude()));
    if for_root {
        // The greater factor is halved, by its exponent. If that is too low to halve exactly, the
        // product is only a sticky bit anyway.
        let step = greater.within(2 * F::MIN_NORMAL, F::INFINITY).then(F::MIN_NORMAL);
        let from_a = a.magnitude().eq(greater).then(step);
        (a, b) = (F::new(a.bits() - from_a), F::new(b.bits() - (step - from_a)));
    }
    let constant = Word::from(F::ONE + if for_root { F::MIN_NORMAL / 2 } else { F::MIN_NORMAL });
    let mut outcome = mul_add(cx, a, b, F::new(constant));
    if !cx.is_quick() {
        outcome = outcome.unless(lesser.eq(0) & greater.eq(F::INFINITY), Outcome::exact(constant));
    }
    if alternate { cx.silenced(outcome) } else { outcome }
}
