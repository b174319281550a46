//! Reading a word as a binary32 number.

use super::Context;
use crate::format::{
    FRACTION, FRACTION_BITS, INFINITY, MAGNITUDE, MIN_NORMAL, NAN, SIGN, SPECIAL_FIELD,
};
use crate::machine::{Cond, Machine, Word};

/// The bits of a word above a 24-bit significand.
pub(super) const SPARE_BITS: u32 = 31 - FRACTION_BITS;

/// The [`head`](Word::head) of the highest binade. Below it, rounding cannot overflow.
pub(super) const HIGHEST_HEAD: u32 = INFINITY - 2 * MIN_NORMAL;
/// The [`subnormal_key`](Word::subnormal_key) of the least normal number.
pub(super) const NORMAL_KEY: u32 = 2 * MIN_NORMAL - 1;

/// The magnitude of a finite number as `significand * 2^(exponent - BIAS)`.
#[derive(Clone, Copy)]
pub(super) struct Unpacked<M> {
    /// Biased and signed.
    pub exponent: Word<M>,
    /// The binary point's place depends on the function that unpacked it.
    pub significand: Word<M>,
}

/// A word as the bits of a binary32 number.
impl<M: Machine> Word<M> {
    /// The sign bit, in place.
    #[inline(always)]
    pub fn sign_bit(self) -> Self {
        self & SIGN
    }

    /// The absolute value. Magnitudes order as unsigned integers, with NaNs on top.
    #[inline(always)]
    pub fn magnitude(self) -> Self {
        self & MAGNITUDE
    }

    /// The exponent field.
    #[inline(always)]
    pub fn field(self) -> Self {
        self.magnitude() >> FRACTION_BITS
    }

    /// The exponent field less 1. That of a zero or subnormal wraps round to 255.
    #[inline(always)]
    pub(super) fn field_less_one(self) -> Self {
        (self + self - 2 * MIN_NORMAL) >> (FRACTION_BITS + 1)
    }

    /// The same, left in its place.
    #[inline(always)]
    pub(super) fn head(self) -> Self {
        (self - MIN_NORMAL) & INFINITY
    }

    /// A word that is below [`NORMAL_KEY`] only for subnormals. Doubling drops the sign, and
    /// taking 1 then sends zeros to the top.
    #[inline(always)]
    pub(super) fn subnormal_key(self) -> Self {
        self + self - 1
    }

    /// The number, or a zero of its sign if it is subnormal.
    #[inline(always)]
    pub fn flushed(self) -> Self {
        self.magnitude().lt(MIN_NORMAL).select(self.sign_bit(), self)
    }

    /// A signed integer that orders as IEEE 754's `totalOrder`: negative numbers have their
    /// magnitudes reversed, and -0 comes just before +0.
    #[inline(always)]
    pub fn total_order_key(self) -> Self {
        self ^ (self.shr_signed(31) >> 1)
    }

    /// Whether it is either zero.
    #[inline(always)]
    pub fn is_zero(self) -> Cond<M> {
        self.magnitude().eq(0)
    }

    /// Whether it is subnormal.
    #[inline(always)]
    pub fn is_subnormal(self) -> Cond<M> {
        self.magnitude().within(1, MIN_NORMAL)
    }

    /// Whether it is finite, and neither zero nor subnormal.
    #[inline(always)]
    pub fn is_normal(self) -> Cond<M> {
        self.field().within(1, SPECIAL_FIELD)
    }

    /// Whether it is neither an infinity nor a NaN.
    #[inline(always)]
    pub fn is_finite(self) -> Cond<M> {
        self.magnitude().lt(INFINITY)
    }

    /// Whether it is either infinity.
    #[inline(always)]
    pub fn is_infinite(self) -> Cond<M> {
        self.magnitude().eq(INFINITY)
    }

    /// Whether it is a NaN.
    #[inline(always)]
    pub fn is_nan(self) -> Cond<M> {
        self.magnitude().gt(INFINITY)
    }

    /// Whether it is a signalling NaN.
    #[inline(always)]
    pub fn is_signaling(self) -> Cond<M> {
        self.magnitude().within(INFINITY + 1, NAN)
    }
}

impl<M: Machine> Context<M> {
    /// A number's magnitude as it is stored, in Q23: a subnormal has exponent 1 and no leading one.
    ///
    /// A quick run gives subnormals and zeros exponent 0, and so half their value.
    #[inline(always)]
    pub(super) fn unpack(&self, a: Word<M>) -> Unpacked<M> {
        if self.is_quick() {
            // Or-ing in a subnormal's own bits changes nothing, so only normals gain the one.
            return Unpacked {
                exponent: a.field(),
                significand: (a & FRACTION) | a.magnitude().min(MIN_NORMAL),
            };
        }
        // Taking `exponent - 1` from the field leaves 1 there for normals and 0 for subnormals.
        let exponent = a.field().max(1);
        Unpacked { exponent, significand: a.magnitude() + MIN_NORMAL - (exponent << FRACTION_BITS) }
    }

    /// [`unpack`](Self::unpack) for a number that a quick run takes to be normal.
    #[inline(always)]
    pub(super) fn unpack_normal(&self, a: Word<M>) -> Unpacked<M> {
        if self.is_quick() {
            Unpacked { exponent: a.field(), significand: (a & FRACTION) | MIN_NORMAL }
        } else {
            self.unpack(a)
        }
    }

    /// A number's magnitude with its leading one at bit 31, so that a subnormal has an exponent
    /// below 1. A zero reads as the smallest subnormal. A quick run takes only normal numbers.
    #[inline(always)]
    pub(super) fn normalize(&self, a: Word<M>) -> Unpacked<M> {
        if self.is_quick() {
            let exponent = a.field_less_one() + 1;
            return Unpacked { exponent, significand: (a << SPARE_BITS) | SIGN };
        }
        let shift = (a.magnitude() | 1).leading_zeros().max(SPARE_BITS);
        Unpacked {
            exponent: a.field().max(1) + SPARE_BITS - shift,
            significand: (a << shift) | SIGN,
        }
    }
}
