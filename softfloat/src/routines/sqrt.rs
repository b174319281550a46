//! Square root.
//!
//! Write the operand as `x * 4^k` with `x` in [1, 4), so that its root is `sqrt(x) * 2^k`. The
//! format estimates `sqrt(x)` to one bit more than it keeps, right or one short, and the exact
//! residual says which.

use super::fields::Fields;
use super::nan::nan_result;
use super::round::pack_untied;
use super::{Context, Outcome};
use crate::format::Binary;
use crate::machine::Machine;

/// The square root of `a`.
#[inline(always)]
pub fn sqrt<M: Machine, F: Binary<M>>(cx: &mut Context<M>, a: F) -> Outcome<M> {
    let quick = cx.rules_out(!a.bits().within(F::MIN_NORMAL, F::INFINITY));
    let [a] = if quick { [a] } else { cx.read([a]) };
    // Half of all bit patterns are negative. They are most of what a quick run leaves.
    let nan = a.bits().gt(F::INFINITY) & a.bits().ne(F::SIGN);
    if !quick && !(!nan).may_hold() {
        return nan_result(cx.env.arch, [a]);
    }
    let number = a.normalize(quick);
    // The bias is odd, so an even field means an odd exponent.
    let field = if quick { a.bits() >> F::FIELD_PLACE } else { number.exponent };
    let parity = field & 1;
    let low = F::root_estimate(number.significand, parity);

    // The root has the fraction and one rounding bit, so `x` needs twice as many bits after its
    // binary point. Its excess over the next square is small, and so exact although both overflow.
    let (bits, x) = (F::FRACTION_BITS + 1, number.significand >> parity);
    let x = x >> F::POINT.saturating_sub(2 * bits) << (2 * bits).saturating_sub(F::POINT);
    let excess = x - (low + 1) * (low + 1);
    let root = low + 1 + excess.sign_mask();
    let base = ((field + (F::BIAS - 2)) >> 1) << F::FIELD_PLACE;
    let root = pack_untied::<M, F>(cx, base, root, excess.nonzero());
    if quick {
        return root;
    }
    let own_root = a.is_zero() | a.bits().eq(F::INFINITY);
    cx.or_nan(root.unless(own_root, Outcome::exact(a.bits())), nan, [a])
}
