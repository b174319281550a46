//! Square root.
//!
//! Write the operand as `x * 4^k` with `x` in [1, 4), so that its root is `sqrt(x) * 2^k`. The
//! machine estimates `sqrt(x)` to 25 bits, right or one short, and the exact residual says which.

use super::fields::SPARE_BITS;
use super::round::{POINT, pack_untied};
use super::{Context, Outcome};
use crate::format::{BIAS, FRACTION_BITS, INFINITY, MIN_NORMAL, SIGN};
use crate::machine::{Machine, Word};

/// The fraction and one rounding bit. The residual gives the sticky bit.
const ROOT_BITS: u32 = FRACTION_BITS + 1;

/// The square root of `a`.
#[inline(always)]
pub fn sqrt<M: Machine>(cx: &mut Context<M>, a: Word<M>) -> Outcome<M> {
    let quick = cx.rules_out(!a.within(MIN_NORMAL, INFINITY));
    let [a] = if quick { [a] } else { cx.read([a]) };
    // Half of all bit patterns are negative. They are most of what a quick run leaves.
    let nan = a.gt(INFINITY) & a.ne(SIGN);
    if !quick && !(!nan).may_hold() {
        return cx.env.arch.nan([a]);
    }
    let number = cx.normalize(a);
    // The bias is odd, so an even field means an odd exponent.
    let field = if quick { a >> FRACTION_BITS } else { number.exponent };
    let doubling = (field & 1) ^ 1;
    let low_q24 = M::root_estimate(number.significand, doubling);

    // The excess over the next square is small, so its low word is exact although both overflow.
    let x_q48 = (number.significand << (2 * ROOT_BITS - FRACTION_BITS - SPARE_BITS)) << doubling;
    let excess_q48 = x_q48 - (low_q24 + 1) * (low_q24 + 1);
    let root_q24 = low_q24 + 1 + excess_q48.shr_signed(31);
    let head = ((field + (BIAS - 2)) >> 1) << FRACTION_BITS;
    let root = pack_untied(cx, head, root_q24 << (POINT - ROOT_BITS), excess_q48.nonzero());
    if quick {
        return root;
    }
    cx.or_nan(root.unless(a.is_zero() | a.eq(INFINITY), Outcome::exact(a)), nan, [a])
}
