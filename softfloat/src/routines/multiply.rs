//! Multiplication: add the exponents and multiply the significands.

use super::fields::Fields;
use super::round::pack_normal;
use super::{Context, Outcome, Unrounded, round};
use crate::format::Binary;
use crate::machine::{Machine, Wide, Word};

/// The whole product of two significands that have their leading ones at or near the top.
#[inline(always)]
pub(super) fn product<M: Machine, F: Binary<M>>(x: Word<M>, y: Word<M>) -> Wide<M> {
    // Those of a 16-bit format lie within the upper halves, so the product fits in the high word.
    let half = M::BITS / 2;
    if const { 2 * F::PADDING >= M::BITS } {
        Wide::new((x >> half).mul_halves(y >> half), 0)
    } else {
        Wide::product(x, y)
    }
}

/// `a * b`.
#[inline(always)]
pub fn mul<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F, b: F) -> Outcome<M> {
    let quick = cx.is_quick();
    let [a, b] = if quick { [a, b] } else { cx.read([a, b]) };
    let sign = (a.bits() ^ b.bits()) & F::SIGN;
    let (x, y) = (a.normalize(quick), b.normalize(quick));

    if quick {
        // Q31 times Q31 leaves a product `p` in [1, 4), which is in Q30 in the high word.
        let p = product::<M, F>(x.significand, y.significand).high_sticky();
        // Wanted is what to add to the exponent field, in Q31. Below 2 that is the fraction `p - 1`.
        // From 2 on it is `p / 2`, whose leading one raises the exponent: the same bits as `p`. In
        // both cases it is the lesser of the two candidates, when they are read as signed.
        let fraction = if const { M::IS_PAIR } {
            p.is_negative().select(p, p + p - F::SIGN)
        } else {
            p.min_signed(p + p - F::SIGN)
        };
        let base = a.base() + b.base() - (F::ONE - F::MIN_NORMAL);
        cx.rules_out_reaching([a.base(), b.base(), base], F::HIGHEST_BASE);
        return pack_normal::<M, F>(cx, base + sign + F::MIN_NORMAL, fraction, F::GUARD_BITS + 1);
    }
    // Halving puts a product of 2 or more at `POINT`. A pair is halved last, so that products which
    // share a factor also share its digits, and the registers that hold them.
    let p = if const { M::IS_PAIR } {
        let whole = product::<M, F>(x.significand, y.significand).high_sticky();
        (whole >> 1) | (whole & 1)
    } else {
        product::<M, F>(x.significand, y.significand >> 1).high_sticky()
    };
    let below_two = p.lt_signed(1_u64 << F::POINT);
    let exponent = x.exponent + y.exponent - (F::BIAS - 1) - below_two.then(1);
    let significand = below_two.select(p + p, p);
    let finite = round::<M, F>(cx, Unrounded { sign, exponent, significand });

    let (larger, zero) = (a.magnitude().max(b.magnitude()), a.magnitude().min(b.magnitude()).eq(0));
    let special = larger.ge(F::INFINITY);
    let number = finite.unless(zero | special, Outcome::exact(sign | special.then(F::INFINITY)));
    cx.or_nan(number, larger.gt(F::INFINITY) | (zero & special), [a, b])
}
