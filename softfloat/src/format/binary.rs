//! A number of some format, in a machine's word.

use super::{Format, LongDivision, root};
use crate::machine::{Cond, Machine, Word};

/// A floating-point number in a word of `M`.
///
/// The number sits at the top of the word, so that the sign is the top bit in every format. Any
/// bits left over are zeros, its *padding*. Here is binary16 in 32 bits:
///
/// ```text
/// s eeeee ffffffffff 0000000000000000
///       ^ FIELD_PLACE = 26
///                  ^ PADDING = 16
/// ```
///
/// The constants of type `u64` are bit patterns in that layout. Conversions also take the upper
/// word of a binary64 as a number of its own, whose fraction is cut short.
pub trait Binary<M: Machine>: Copy {
    /// The format.
    const FORMAT: Format;
    /// How its significands are divided.
    const DIVISION: LongDivision;

    /// The number with these bits, which are in place already.
    fn new(bits: Word<M>) -> Self;

    /// The number's bits, in place.
    fn bits(self) -> Word<M>;

    /// The square root of a significand, with one more fraction bit than the format. It is
    /// below the true root, and by less than two of its last places.
    ///
    /// The significand is in [1, 2), with its leading one at the top. It counts double if `parity`,
    /// the last bit of the exponent field, is 0.
    fn root_estimate(significand: Word<M>, parity: Word<M>) -> Word<M>;

    /// The width of the exponent field.
    const EXPONENT_BITS: u32 = Self::FORMAT.exponent_bits();
    /// The width of the fraction field.
    const FRACTION_BITS: u32 = Self::FORMAT.fraction_bits();
    /// The exponent field of 1.0.
    const BIAS: u32 = Self::FORMAT.bias();
    /// The exponent field of infinities and NaNs.
    const SPECIAL_FIELD: u32 = Self::FORMAT.special_field();
    /// Whether it is binary16, which architectures flush by rules of its own.
    const IS_HALF: bool = Self::EXPONENT_BITS == Format::HALF.exponent_bits();
    /// Whether the format is wider than the word, which then holds only its upper half.
    const IS_SPLIT: bool = Self::FORMAT.bits() > M::BITS;

    /// The zeros below the number.
    const PADDING: u32 = M::BITS.saturating_sub(Self::FORMAT.bits());
    /// The place of the exponent field's lowest bit, which is also that of a significand's unit.
    const FIELD_PLACE: u32 = M::BITS - 1 - Self::EXPONENT_BITS;
    /// The place of the unit in a significand that is about to be rounded. The top bit stays free
    /// for rounding's carry.
    const POINT: u32 = M::BITS - 2;
    /// The bits that such a significand carries below the format's last place.
    const GUARD_BITS: u32 = Self::POINT.saturating_sub(Self::FRACTION_BITS);

    /// The sign bit.
    const SIGN: u64 = 1 << (M::BITS - 1);
    /// All but the sign bit.
    const MAGNITUDE: u64 = Self::SIGN - 1;
    /// The smallest subnormal number, which is also the step from a bit pattern to the next.
    const MIN_SUBNORMAL: u64 = 1 << Self::PADDING;
    /// The smallest normal number, which is also a significand's implicit bit.
    const MIN_NORMAL: u64 = 1 << Self::FIELD_PLACE;
    /// The fraction field and the padding.
    const FRACTION: u64 = Self::MIN_NORMAL - 1;
    /// 0.5.
    const ONE_HALF: u64 = Self::ONE - Self::MIN_NORMAL;
    /// 1.0.
    const ONE: u64 = Self::BIAS as u64 * Self::MIN_NORMAL;
    /// Positive infinity. Larger magnitudes are NaNs.
    const INFINITY: u64 = Self::SIGN - Self::MIN_NORMAL;
    /// The fraction bit that makes a NaN quiet.
    const QUIET: u64 = Self::MIN_NORMAL >> 1;
    /// The positive quiet NaN with no payload.
    const NAN: u64 = Self::INFINITY | Self::QUIET;

    /// `2^exponent`, or infinity if that is too large for the format.
    #[inline(always)]
    fn power_of_two(exponent: u32) -> u64 {
        u64::from(Ord::min(Self::BIAS + exponent, Self::SPECIAL_FIELD)) << Self::FIELD_PLACE
    }

    /// The number whose bits are at the bottom of a word. Higher bits are ignored.
    #[inline(always)]
    fn from_low_bits(bits: Word<M>) -> Self {
        Self::new(bits << Self::PADDING)
    }

    /// The number's bits at the bottom of a word.
    #[inline(always)]
    fn to_low_bits(self) -> Word<M> {
        self.bits() >> Self::PADDING
    }

    /// The sign bit, in place.
    #[inline(always)]
    fn sign_bit(self) -> Word<M> {
        self.bits() & Self::SIGN
    }

    /// The absolute value. Magnitudes order as unsigned integers, with NaNs on top.
    #[inline(always)]
    fn magnitude(self) -> Word<M> {
        self.bits() & Self::MAGNITUDE
    }

    /// Twice the magnitude. Adding the bits to themselves drops the sign, and needs no mask.
    #[inline(always)]
    fn doubled(self) -> Word<M> {
        self.bits() + self.bits()
    }

    /// The exponent field.
    #[inline(always)]
    fn field(self) -> Word<M> {
        self.magnitude() >> Self::FIELD_PLACE
    }

    /// The number, or a zero of its sign if it is subnormal.
    #[inline(always)]
    fn flushed(self) -> Self {
        Self::new(self.magnitude().lt(Self::MIN_NORMAL).select(self.sign_bit(), self.bits()))
    }

    /// A signed integer that orders as IEEE 754's `totalOrder`: negative numbers have their
    /// magnitudes reversed, and -0 comes just before +0.
    #[inline(always)]
    fn total_order_key(self) -> Word<M> {
        self.bits() ^ (self.bits().sign_mask() >> 1)
    }

    /// Whether the sign bit is set.
    #[inline(always)]
    fn is_negative(self) -> Cond<M> {
        self.bits().is_negative()
    }

    /// Whether it is either zero.
    #[inline(always)]
    fn is_zero(self) -> Cond<M> {
        self.magnitude().eq(0)
    }

    /// Whether it is subnormal.
    #[inline(always)]
    fn is_subnormal(self) -> Cond<M> {
        self.magnitude().within(1, Self::MIN_NORMAL)
    }

    /// Whether it is finite, and neither zero nor subnormal.
    #[inline(always)]
    fn is_normal(self) -> Cond<M> {
        self.field().within(1, Self::SPECIAL_FIELD)
    }

    /// Whether it is neither an infinity nor a NaN.
    #[inline(always)]
    fn is_finite(self) -> Cond<M> {
        self.magnitude().lt(Self::INFINITY)
    }

    /// Whether it is either infinity.
    #[inline(always)]
    fn is_infinite(self) -> Cond<M> {
        self.magnitude().eq(Self::INFINITY)
    }

    /// Whether it is a NaN.
    #[inline(always)]
    fn is_nan(self) -> Cond<M> {
        self.magnitude().gt(Self::INFINITY)
    }

    /// Whether it is a signalling NaN.
    #[inline(always)]
    fn is_signaling(self) -> Cond<M> {
        self.magnitude().within(Self::INFINITY + 1, Self::NAN)
    }
}

macro_rules! formats {
    ($($(#[$doc:meta])* $name:ident = $format:ident, $division:ident, $root:path;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<M>(pub Word<M>);

        impl<M: Machine> Binary<M> for $name<M> {
            const FORMAT: Format = Format::$format;
            const DIVISION: LongDivision = LongDivision::$division;

            #[inline(always)]
            fn new(bits: Word<M>) -> Self {
                Self(bits)
            }

            #[inline(always)]
            fn bits(self) -> Word<M> {
                self.0
            }

            #[inline(always)]
            fn root_estimate(significand: Word<M>, parity: Word<M>) -> Word<M> {
                $root(significand, parity, Self::FRACTION_BITS + 1)
            }
        }
    )*};
}

formats! {
    /// A binary16 number. Its arithmetic needs 32-bit words.
    Binary16 = HALF, SHORT, root::short;
    /// A bfloat16 number. Its arithmetic needs 32-bit words.
    BFloat16 = BFLOAT, SHORT, root::short;
    /// A binary32 number. Its arithmetic needs 32-bit words.
    Binary32 = SINGLE, SHORT, root::short;
    /// A binary64 number. Its arithmetic needs 64-bit words.
    Binary64 = DOUBLE, LONG, root::long;
}

/// A machine whose words have no types, as those of a shader's graph have none. They can be read
/// as binary32 numbers without being wrapped in [`Binary32`].
pub trait Binary32Words: Machine {}

macro_rules! as_binary32 {
    ($($name:ident -> $result:ident),*) => {$(
        #[doc = concat!("See [`Binary::", stringify!($name), "`].")]
        #[inline(always)]
        pub fn $name(self) -> $result<M> {
            Binary32(self).$name()
        }
    )*};
}

impl<M: Binary32Words> Word<M> {
    as_binary32!(sign_bit -> Word, magnitude -> Word, field -> Word, total_order_key -> Word);
    as_binary32!(is_zero -> Cond, is_subnormal -> Cond, is_normal -> Cond, is_finite -> Cond);
    as_binary32!(is_infinite -> Cond, is_nan -> Cond, is_signaling -> Cond);

    /// See [`Binary::flushed`].
    #[inline(always)]
    pub fn flushed(self) -> Self {
        Binary32(self).flushed().0
    }
}
