//! Square root.
//!
//! Write the operand as `x * 4^k` with `x` in [1, 4), so that its root is `sqrt(x) * 2^k`. The
//! machine estimates `sqrt(x)` to 25 bits, right or one short, and the exact residual says which.

use super::fields::SPARE_BITS;
use super::round::{POINT, pack};
use super::{Context, Outcome, Unrounded};
use crate::format::{BIAS, FRACTION_BITS, Format, INFINITY, MIN_NORMAL, SIGN};
use crate::machine::{Machine, Word};

/// The fraction and one rounding bit. The residual gives the sticky bit.
const ROOT_BITS: u32 = FRACTION_BITS + 1;

/// The square root of `a`.
#[inline(always)]
pub fn sqrt<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    let quick = cx.rules_out(!a.within(MIN_NORMAL, INFINITY));
    let [a] = if quick { [a] } else { cx.read([a]) };
    let number = cx.normalize(a);
    let twice_exponent = number.exponent + BIAS;
    let doubling = twice_exponent & 1;
    let low_q24 = M::root_estimate(number.significand, doubling);

    // The excess over the next square is small, so its low word is exact although both overflow.
    let x_q48 = (number.significand << (2 * ROOT_BITS - FRACTION_BITS - SPARE_BITS)) << doubling;
    let excess_q48 = x_q48 - (low_q24 + 1) * (low_q24 + 1);
    let root_q24 = low_q24 + 1 + excess_q48.shr_signed(31);
    // No root is a tie, so rounding to nearest may take every one to be inexact.
    let sticky = if cx.feels_sticky() { excess_q48.nonzero() } else { Word::from(1) };
    let significand = (root_q24 << (POINT - ROOT_BITS)) + sticky;
    let root = pack(
        cx,
        Format::SINGLE,
        Unrounded { sign: Word::from(0), exponent: twice_exponent >> 1, significand },
    );
    if quick {
        return root;
    }
    let number = root.unless(a.is_zero() | a.eq(INFINITY), Outcome::exact(a));
    // Half of all bit patterns are negative, so this case is not worth a branch.
    number.unless(a.gt(INFINITY) & a.ne(SIGN), cx.env.arch.nan([a]))
}
