//! The number types as text: the standard traits, and hex floats.

use core::fmt;
use core::str::FromStr;

use super::conversions::convert;
use super::decimal::Decimal;
use super::{BF16, F16, F32, F64, Float, ParseError, for_each_float, omitted, shown};
use crate::Env;
use crate::format::Format;

macro_rules! decimal_formats {
    ($F:ident: $($format:ident),*) => {$(
        impl fmt::$format for $F {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::$format::fmt(&self.printed(f.precision()), f)
            }
        }
    )*};
}

macro_rules! text {
    ($F:ident, $bits:ty, $examples:ident) => {
        decimal_formats!($F: Display, LowerExp, UpperExp);

        impl fmt::Debug for $F {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                // `core` chooses the notation on the FPU, which may be set to take subnormals for zero.
                if self.is_subnormal() && f.precision().is_none() {
                    return fmt::LowerExp::fmt(self, f);
                }
                fmt::Debug::fmt(&self.printed(f.precision()), f)
            }
        }

        /// Reads all that `f32` reads, and hex floats. It is [`Env::parse`], to nearest-even.
        #[doc = $examples!(
            "assert_eq!(\"1e-45\".parse(), Ok(F32::from_bits(1)));\n",
            "assert_eq!(\"0x1p-149\".parse(), Ok(F32::from_bits(1)));"
        )]
        impl FromStr for $F {
            type Err = ParseError;

            fn from_str(text: &str) -> Result<Self, ParseError> {
                Env::default().parse(text)
            }
        }

        impl $F {
            /// Displays the exact value as a hex float, which parses back to the same bits. A NaN's
            /// payload is written as in WebAssembly's text format.
            #[doc = $examples!(
                "assert_eq!(F32::from(-10.0).hex().to_string(), \"-0x1.4p+3\");\n",
                "assert_eq!(F32::from_bits(3).hex().to_string(), \"0x1.8p-148\");\n",
                "assert_eq!(F32::from_bits(0x7F80_0001).hex().to_string(), \"nan:0x1\");"
            )]
            pub fn hex(self) -> impl fmt::Display {
                Hex(self)
            }
        }
    };
}
for_each_float!(text);

struct Hex<F>(F);

impl<F: Float> fmt::Display for Hex<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (format, bits) = (F::FORMAT, self.0.to_raw());
        f.write_str(if bits >= format.sign() { "-" } else { "" })?;
        match bits % format.sign() {
            0 => f.write_str("0x0p+0"),
            magnitude if magnitude == format.infinity() => f.write_str("inf"),
            magnitude if magnitude == format.nan() => f.write_str("nan"),
            nan if nan > format.infinity() => write!(f, "nan:{:#x}", nan - format.infinity()),
            _ => {
                // Binary64 holds every number, and its fraction is 13 whole digits.
                let (half, power) = convert::<F, F64>(self.0).frexp();
                let fraction = half.to_bits() % Format::DOUBLE.min_normal();
                f.write_str("0x1")?;
                if fraction != 0 {
                    let zeros = fraction.trailing_zeros() as usize / 4;
                    write!(f, ".{:01$x}", fraction >> (4 * zeros), 13 - zeros)?;
                }
                write!(f, "p{:+}", power - 1)
            }
        }
    }
}
