//! Multiplication: add the exponents and multiply the significands.

use super::fields::{HIGHEST_HEAD, SPARE_BITS};
use super::round::{POINT, pack_normal};
use super::{Context, Outcome, Unrounded, round};
use crate::format::{BIAS, FRACTION_BITS, Format, INFINITY, MIN_NORMAL, SIGN};
use crate::machine::{Machine, Word};

/// `a * b`.
#[inline(always)]
pub fn mul<M: Machine>(cx: &mut Context<M>, a: Word<M>, b: Word<M>) -> Outcome<M> {
    let [a, b] = if cx.is_quick() { [a, b] } else { cx.read([a, b]) };
    let sign = (a ^ b).sign_bit();
    let (x, y) = (cx.normalize(a), cx.normalize(b));

    if cx.is_quick() {
        // Q31 times Q31 leaves a product in [1, 4) with 30 fraction bits in the high word.
        let product_q30 = M::mul_wide(x.significand.0, y.significand.0).high_sticky();
        // Below 2, doubling it and dropping its leading one gives the lesser word. From there on
        // the product itself is the lesser, and its leading one raises the exponent.
        let fraction_q31 = product_q30.min_signed(product_q30 + product_q30 - SIGN);
        let head = a.head() + b.head() - ((BIAS - 1) << FRACTION_BITS);
        cx.rules_out_reaching([a.head(), b.head(), head], HIGHEST_HEAD);
        return pack_normal(cx, head + sign + MIN_NORMAL, fraction_q31, SPARE_BITS);
    }
    let product_q29 = M::mul_wide(x.significand.0, (y.significand >> 1).0).high_sticky();
    let below_two = product_q29.lt_signed(1 << POINT);
    let exponent = x.exponent + y.exponent - (BIAS - 1) - below_two.then(1);
    let significand = below_two.select(product_q29 + product_q29, product_q29);
    let finite = round(cx, Format::SINGLE, Unrounded { sign, exponent, significand });

    let (larger, zero) = (a.magnitude().max(b.magnitude()), a.magnitude().min(b.magnitude()).eq(0));
    let special = larger.ge(INFINITY);
    let number = finite.unless(zero | special, Outcome::exact(sign | special.then(INFINITY)));
    cx.or_nan(number, larger.gt(INFINITY) | (zero & special), [a, b])
}
