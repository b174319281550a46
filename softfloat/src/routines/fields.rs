//! Taking a number apart into its exponent and its significand.

use crate::format::Binary;
use crate::machine::{Machine, Word};

/// The magnitude of a finite number as `significand * 2^(exponent - BIAS)`.
#[derive(Clone, Copy)]
pub(super) struct Unpacked<M> {
    /// Biased and signed.
    pub exponent: Word<M>,
    /// The binary point's place depends on the function that unpacked it.
    pub significand: Word<M>,
}

/// Ways to read a number that take few instructions. Where there is a `quick` argument, it says
/// whether the run is a quick one, which has ruled out the numbers that the shorter code gets wrong.
pub(super) trait Fields<M: Machine>: Binary<M> {
    /// The [`base`](Self::base) of the largest finite numbers. Below it, rounding cannot overflow.
    const HIGHEST_BASE: u64 = Self::INFINITY - 2 * Self::MIN_NORMAL;
    /// The [`subnormal_key`](Self::subnormal_key) of the least normal number.
    const NORMAL_KEY: u64 = 2 * Self::MIN_NORMAL - 1;

    /// The exponent field less 1. That of a zero or subnormal wraps round to all ones, so one
    /// comparison tells normal numbers from all others.
    #[inline(always)]
    fn field_less_one(self) -> Word<M> {
        (self.doubled() - 2 * Self::MIN_NORMAL) >> (Self::FIELD_PLACE + 1)
    }

    /// The same, left in its place. A normal magnitude is its *base* plus its significand, whose
    /// leading one gives the 1 back: 1.5 is `3FC00000 = 3F000000 + 00C00000`.
    #[inline(always)]
    fn base(self) -> Word<M> {
        (self.bits() - Self::MIN_NORMAL) & Self::INFINITY
    }

    /// A word that is below [`NORMAL_KEY`](Self::NORMAL_KEY) only for subnormals. Taking 1 from the
    /// doubled magnitude sends zeros to the top.
    #[inline(always)]
    fn subnormal_key(self) -> Word<M> {
        self.doubled() - 1
    }

    /// The magnitude as it is stored, with its unit at `FIELD_PLACE`: a subnormal has exponent 1 and
    /// no leading one. A quick run gives subnormals and zeros exponent 0, and so half their value.
    #[inline(always)]
    fn unpack(self, quick: bool) -> Unpacked<M> {
        if quick {
            // Or-ing in a subnormal's own bits changes nothing, so only normals gain the one.
            return Unpacked {
                exponent: self.field(),
                significand: (self.bits() & Self::FRACTION)
                    | self.magnitude().min(Self::MIN_NORMAL),
            };
        }
        // Taking `exponent - 1` from the field leaves 1 there for normals and 0 for subnormals.
        let exponent = self.field().max(1);
        let significand = self.magnitude() + Self::MIN_NORMAL - (exponent << Self::FIELD_PLACE);
        Unpacked { exponent, significand }
    }

    /// [`unpack`](Self::unpack) for a number that a quick run takes to be normal.
    #[inline(always)]
    fn unpack_normal(self, quick: bool) -> Unpacked<M> {
        if !quick {
            return self.unpack(false);
        }
        Unpacked {
            exponent: self.field(),
            significand: (self.bits() & Self::FRACTION) | Self::MIN_NORMAL,
        }
    }

    /// The shift that takes the leading one, implicit or not, to the top of the word.
    #[inline(always)]
    fn normalizing_shift(self) -> Word<M> {
        (self.magnitude() | 1).leading_zeros().max(Self::EXPONENT_BITS)
    }

    /// The magnitude with its leading one at the top of the word, so that a subnormal has an exponent
    /// below 1. A zero reads as the bit pattern 1. A quick run takes only normal numbers.
    #[inline(always)]
    fn normalize(self, quick: bool) -> Unpacked<M> {
        if quick {
            let exponent = self.field_less_one() + 1;
            return Unpacked {
                exponent,
                significand: (self.bits() << Self::EXPONENT_BITS) | Self::SIGN,
            };
        }
        let shift = self.normalizing_shift();
        Unpacked {
            exponent: self.field().max(1) + Self::EXPONENT_BITS - shift,
            significand: (self.bits() << shift) | Self::SIGN,
        }
    }
}

impl<M: Machine, F: Binary<M>> Fields<M> for F {}
