//! Square root.
//!
//! Write the operand as `x * 4^k` with `x` in [1, 4), so that its root is `sqrt(x) * 2^k`.
//!
//! 1. A parabola gives `r`, an estimate of `1 / sqrt(x)`, to 8 bits. One Newton step makes it 14.
//! 2. `s = x r` is the root to 13 bits. Heron's step, `s + (x - s^2) / 2s` with `r` standing in for
//!    `1 / s`, brings it within half a unit of the 25th bit.
//! 3. Half a unit less, cut off, is the true 25-bit root or one short. The exact residual says which.
//!
//! The residuals are small, so their low words are exact although the squares overflow.

use super::fields::SPARE_BITS;
use super::round::{POINT, pack};
use super::{Context, Outcome, Unrounded};
use crate::format::{BIAS, FRACTION_BITS, Format, INFINITY, MIN_NORMAL, SIGN};
use crate::machine::{Machine, Word};

/// The fraction and one rounding bit. The residual gives the sticky bit.
const ROOT_BITS: u32 = FRACTION_BITS + 1;

/// `c0 - c1 t + c2 t^2` is within 0.33% of `1 / sqrt(1 + t)` on [0, 1]. In Q16.
const PARABOLA: [u32; 3] = [65_327, 28_626, 9_788];
/// `1 / sqrt(2)` in Q16, which turns that into a parabola for `1 / sqrt(2 (1 + t))`.
const HALF_ROOT_TWO: u32 = 46_341;

/// `1 / sqrt(x)` in Q16, where `x` is the Q31 significand, doubled if `doubling` is 1.
#[inline(always)]
fn inverse_root<M: Machine>(significand: Word<M>, doubling: Word<M>, x_q14: Word<M>) -> Word<M> {
    let mut c = [Word::from(0); 3];
    for (chosen, plain) in c.iter_mut().zip(PARABOLA) {
        *chosen = doubling.eq(0).select(plain, (plain * HALF_ROOT_TWO) >> 16);
    }
    let t_q16 = (significand << 1) >> 16;
    let r_q16 = c[0] - ((t_q16 * (c[1] - ((t_q16 * c[2]) >> 16))) >> 16);

    // Newton: r + r (1 - x r^2) / 2.
    let s_q15 = (x_q14 * r_q16) >> 15;
    let error_q21 = (Word::from(SIGN) - s_q15 * r_q16).shr_signed(10);
    r_q16 + (r_q16 * error_q21).shr_signed(22)
}

/// The square root of `a`.
#[inline(always)]
pub fn sqrt<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    let quick = cx.rules_out(!a.within(MIN_NORMAL, INFINITY));
    let [a] = if quick { [a] } else { cx.read([a]) };
    let number = cx.normalize(a);
    let twice_exponent = number.exponent + BIAS;
    let doubling = twice_exponent & 1;
    let x_q24 = (number.significand >> (SPARE_BITS - 1)) << doubling;
    let x_q14 = x_q24 >> 10;

    let r_q16 = inverse_root(number.significand, doubling, x_q14);
    let s_q15 = (x_q14 * r_q16) >> 15;
    let residual_q26 = ((x_q24 << 6) - s_q15 * s_q15).shr_signed(4);
    let step_q41 = residual_q26 * (r_q16 >> 2);
    let low_q24 = (s_q15 << 9) + (step_q41 - (1 << 16)).shr_signed(17);

    // (low + 1)^2 = low^2 + 2 low + 1. The estimate errs low, so an exact root is always short.
    let excess_q48 = (x_q24 << ROOT_BITS) - low_q24 * low_q24 - (low_q24 + low_q24 + 1);
    let root_q24 = low_q24 + 1 - (excess_q48 >> 31);
    let significand = (root_q24 << (POINT - ROOT_BITS)) | excess_q48.nonzero();
    let root = pack(
        cx,
        Format::SINGLE,
        Unrounded { sign: Word::from(0), exponent: twice_exponent >> 1, significand },
    );
    if quick {
        return root;
    }
    root.unless(a.is_zero() | a.eq(INFINITY), Outcome::exact(a))
        .unless(a.gt(INFINITY) & a.ne(SIGN), cx.env.arch.nan([a]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Env;

    #[test]
    fn every_significand_has_the_integer_root() {
        let env = Env { rounding: crate::Rounding::Odd, ..Env::default() };
        for a in crate::format::ONE..crate::format::power_of_two(2) {
            let x = u64::from(a % MIN_NORMAL + MIN_NORMAL)
                << ((a >> FRACTION_BITS) - BIAS + FRACTION_BITS);
            let root = x.isqrt();
            let to_odd = root as u32 | u32::from(root * root != x);
            let got = sqrt(&mut Context::quick(env), Word(a)).value.0;
            assert_eq!(got - crate::format::ONE + MIN_NORMAL, to_odd, "{a:#x}");
        }
    }
}
