//! Exact arithmetic from an FPU that rounds to nearest-even but may flush.
//!
//! Small operands are scaled up by a power of two, which integer code can do even for subnormals.
//! Call the scaled smallest normal number the *edge*. Between the edge and twice the edge, floats
//! are spaced as the scaled subnormals are. So adding the edge to a tiny scaled result makes the
//! FPU round it onto the subnormal grid, and leaves the subnormal's bits in the fraction field.
//!
//! No result here depends on whether the device flushes, or on the sign of a flushed zero.

use subnormal::format::{FRACTION_BITS, MIN_NORMAL, SIGN, power_of_two};

use super::native::{add, compare, fma, mul, neg, sub};
use crate::graph::Bits;
use crate::{Operation, Relation};

/// Scaling by `2^binades`.
#[derive(Clone, Copy)]
struct Scale {
    binades: i32,
    fused: bool,
}

impl Scale {
    /// What scaling adds to a normal number's bits.
    fn step(self) -> u32 {
        (self.binades as u32) << FRACTION_BITS
    }

    fn edge(self) -> u32 {
        MIN_NORMAL + self.step()
    }

    /// Scales `x`, whose sign bit is `sign`. Either zero gives +0.
    ///
    /// The step alone gives a subnormal `f` a false leading one: `t = (1 + f) edge / 2`. Its true
    /// value is `2t - edge`, and that of a normal number is `2t - t`. Both differences are exact.
    fn up<'g>(self, x: Bits<'g>, sign: Bits<'g>) -> Bits<'g> {
        let stepped = x + self.step();
        let excess = stepped.max(sign | self.edge());
        if self.fused {
            fma(stepped, power_of_two(1), neg(excess))
        } else {
            add(sub(stepped, excess), stepped)
        }
    }

    fn magnitude_up(self, magnitude: Bits<'_>) -> Bits<'_> {
        self.up(magnitude, 0.into())
    }
}

/// The scaled routine for an operation, if there is one that beats its integer routine.
///
/// Without a fused `Fma`, a product can be rounded once only by tracking its error in halves,
/// which takes as many instructions as the integer multiplication does.
pub(super) fn record<'g>(
    operation: Operation,
    fused: bool,
    [a, b, c]: [Bits<'g>; 3],
) -> Option<Bits<'g>> {
    use Operation::*;
    let scale = Scale { binades: 32, fused };
    match operation {
        Add => Some(sum(scale, a, b, add(a, b))),
        Sub => Some(sum(scale, a, b ^ SIGN, sub(a, b))),
        Mul => fused.then(|| product(scale, a, b)),
        Fma => fused.then(|| fused_sum(a, b, c)),
        Div | Sqrt | Fmod | Modulo | Remainder | Neg | Abs | Sign | Saturate | Min | Max
        | Compare(_) | Integral(_) | Ldexp | FrexpFraction | FrexpPower | ModfFraction
        | Narrow(..) | Widen(_) | ToDouble(_) | FromDouble(_) | ToInteger(..) | FromInteger(..)
        | ApproximateDiv | Approximate(_) => None,
    }
}

/// The bits that are clear in all exponent fields below 32.
const LARGE_EXPONENT: u32 = 0b1110_0000 << FRACTION_BITS;

/// If either term is at least 2^-95, a subnormal is too small to move it and no cancellation gets
/// down to one, so the native sum is right. Otherwise the scaled sum is, being exact when tiny.
fn sum<'g>(scale: Scale, a: Bits<'g>, b: Bits<'g>, native: Bits<'g>) -> Bits<'g> {
    let scaled = add(scale.up(a, a.sign_bit()), scale.up(b, b.sign_bit()));
    // Scaling lost the sign of -0, which matters only when both terms are negative.
    let sign = (scaled | (a & b)).sign_bit();
    // A sum below the edge gains the edge, which leaves the subnormal's bits in the fraction field.
    // Any other sum is doubled. Either way the exponent field is then too high by that of the edge,
    // so one integer subtraction scales both kinds back down.
    let lifted = add(scaled, scaled.max(sign | scale.edge()));
    ((a | b) & LARGE_EXPONENT).eq(0).select(lifted - scale.edge(), native)
}

/// Scaling the smaller factor up and the larger down leaves the product as it is, and right unless
/// it is tiny. A larger factor that flushes on the way down has a product far below every subnormal.
fn product<'g>(scale: Scale, a: Bits<'g>, b: Bits<'g>) -> Bits<'g> {
    /// The square of this overflows already, so holding the smaller factor to it changes no product.
    const OVERFLOWING: u32 = power_of_two(64);
    let (larger, smaller) = (a.magnitude().max(b.magnitude()), a.magnitude().min(b.magnitude()));
    let raised = scale.magnitude_up(smaller.min(OVERFLOWING));
    let normal = mul(mul(larger, power_of_two(-scale.binades)), raised);
    let tiny = fma(larger, raised, scale.edge()) - scale.edge();
    compare(Relation::LESS, normal, MIN_NORMAL).select(tiny, normal) | (a ^ b).sign_bit()
}

/// `a * b + c`. If the product or the addend reaches `SMALL`, the result is normal or zero, and one
/// native `Fma` on repaired operands gives it. Otherwise both terms are scaled.
fn fused_sum<'g>(a: Bits<'g>, b: Bits<'g>, c: Bits<'g>) -> Bits<'g> {
    /// The last of a product's 48 bits is then far above every subnormal.
    const SMALL: i32 = -63;
    /// From here up, an addend cancels only a product whose last bit is on the subnormal grid.
    const COARSE: u32 = power_of_two(-102);
    // The least nonzero difference of a product and an addend is 2^-197, and must become normal.
    let scale = Scale { binades: 76, fused: true };
    let (edge, product_sign, addend_sign) = (scale.edge(), (a ^ b).sign_bit(), c.sign_bit());
    let (larger, smaller) = (a.magnitude().max(b.magnitude()), a.magnitude().min(b.magnitude()));

    let raise = smaller.lt(power_of_two(SMALL / 2));
    let y = raise.select(scale.magnitude_up(smaller), smaller);
    let largest_term = mul(larger, y).magnitude().max(c.magnitude() + scale.step());
    let small = raise & largest_term.lt(power_of_two(SMALL + scale.binades));
    let x =
        (raise & !small).select(mul(larger, power_of_two(-scale.binades)), larger) | product_sign;
    // Beside a large product a subnormal can only break a tie, as the smallest normal number does.
    let repaired = c.is_subnormal().select(MIN_NORMAL, c.magnitude());
    let z = small.select(scale.magnitude_up(c.magnitude()), repaired) | addend_sign;
    let result = fma(x, y, z);

    // A tiny result must be rounded only once, onto the subnormal grid. So an offset is taken from
    // the addend before the `Fma`, to move the result between the edge and twice the edge, and is
    // given back afterwards. The offset has the addend's sign, so that taking it off is exact. A
    // result of that sign then needs twice the edge, and one of the other sign needs the edge.
    let lone_product_sign = smaller.eq(0).select(product_sign & addend_sign, product_sign);
    let sign = c.is_zero().select(lone_product_sign, result.sign_bit());
    let offset =
        c.magnitude().lt(COARSE).then(sign.eq(addend_sign).select(edge + MIN_NORMAL, edge))
            | addend_sign;
    let on_grid = add(fma(x, y, sub(z, offset)), offset);
    let tiny = (add(on_grid.magnitude(), edge) - edge) | sign;
    small.select(result.magnitude().lt(edge).select(tiny, result - scale.step()), result)
}
