//! Multiplication: add the exponents and multiply the significands.

use super::round::POINT;
use super::{Context, Outcome, Unrounded, round};
use crate::format::{BIAS, Format, INFINITY};
use crate::machine::{Machine, Word};

/// `a * b`.
#[inline(always)]
pub fn mul<M: Machine>(cx: &mut Context<M>, a: Word<M>, b: Word<M>) -> Outcome<M> {
    let [a, b] = cx.read_normal([a, b]);
    let sign = (a ^ b).sign_bit();
    let (x, y) = (cx.normalize(a), cx.normalize(b));

    // Q31 times Q30 leaves a product in [1, 4) with 29 fraction bits in the high word.
    let product_q29 = M::mul_wide(x.significand.0, (y.significand >> 1).0).high_sticky();
    let below_two = product_q29.lt_signed(1 << POINT);
    let exponent = x.exponent + y.exponent - (BIAS - 1) - below_two.then(1);
    let significand = below_two.select(product_q29 + product_q29, product_q29);
    let finite = round(cx, Format::SINGLE, Unrounded { sign, exponent, significand });
    if cx.is_quick() {
        return finite;
    }

    let (larger, zero) = (a.magnitude().max(b.magnitude()), a.magnitude().min(b.magnitude()).eq(0));
    let special = larger.ge(INFINITY);
    let number = finite.unless(zero | special, Outcome::exact(sign | special.then(INFINITY)));
    cx.or_nan(number, larger.gt(INFINITY) | (zero & special), [a, b])
}
