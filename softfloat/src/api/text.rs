//! The number types as text: the standard traits, and hex floats.

use core::fmt;
use core::str::FromStr;

use super::conversions::convert;
use super::decimal::Decimal;
use super::{BF16, F16, F32, F64, Float, for_each_float, omitted, shown};
use crate::format::{Binary, Format};
use crate::machine::Word;
use crate::routines::{self, Context, Unrounded};
use crate::{Env, Flags};

/// The error for text that is not a number.
///
/// ```
/// let error = "1,5".parse::<subnormal::F32>().unwrap_err();
/// assert_eq!(error.to_string(), "not a decimal or hex-float number");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseError;

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("not a decimal or hex-float number")
    }
}

impl core::error::Error for ParseError {}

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

        /// Reads all that `f32` reads, and hex floats as [`Env::parse_hex`] does. It rounds once, to
        /// nearest-even.
        #[doc = $examples!(
            "assert_eq!(\"1e-45\".parse(), Ok(F32::from_bits(1)));\n",
            "assert_eq!(\"0x1p-149\".parse(), Ok(F32::from_bits(1)));"
        )]
        impl FromStr for $F {
            type Err = ParseError;

            fn from_str(text: &str) -> Result<Self, ParseError> {
                Env::default().parse_hex_as(text).or_else(|_| Self::parse_decimal(text))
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

impl Env {
    /// Reads a hex float of any length, and rounds it once in this environment.
    ///
    /// It takes C's syntax in either case, where the `p` exponent may be left out, and also `inf`,
    /// `nan` and `nan:0xPAYLOAD`.
    ///
    /// ```
    /// use subnormal::{Env, F32, Flags, Rounding};
    /// let mut env = Env { rounding: Rounding::Up, ..Env::default() };
    /// assert_eq!(env.parse_hex("0x1.00000000001p0"), Ok(F32::ONE.next_up()));
    /// assert_eq!(env.flags, Flags::INEXACT);
    /// ```
    pub fn parse_hex(&mut self, text: &str) -> Result<F32, ParseError> {
        self.parse_hex_as(text)
    }

    /// [`parse_hex`](Self::parse_hex) for any format.
    ///
    /// ```
    /// use subnormal::{Env, F16};
    /// assert_eq!(Env::default().parse_hex_as("0x1p-24"), Ok(F16::from_bits(1)));
    /// ```
    pub fn parse_hex_as<F: Float>(&mut self, text: &str) -> Result<F, ParseError> {
        let (format, negative) = (F::FORMAT, text.starts_with('-'));
        let signed =
            |magnitude| F::from_raw(if negative { format.sign() | magnitude } else { magnitude });
        let text = text.strip_prefix(['+', '-']).unwrap_or(text);
        let Some(number) = after(text, "0x") else { return special(format, text).map(signed) };
        let (digits, power) = number.split_once(['p', 'P']).unwrap_or((number, "0"));
        let ((significand, scale), power) = (hex_digits(digits)?, saturating_integer(power)?);
        let Some(top) = significand.checked_ilog2() else { return Ok(signed(0)) };

        // Beyond this, in either direction, all biased exponents round alike.
        let far = i64::from(format.special_field()) + 1;
        let exponent = power.saturating_add(scale + i64::from(top + format.bias()));
        // Every format can be rounded in a 64-bit word.
        let number = Unrounded {
            sign: Word(u64::from(negative) << 63),
            exponent: Word(exponent.clamp(-far, far) as u64),
            significand: Word(significand << (63 - top)).shr_sticky(1),
        };
        let mut cx = Context::full(*self);
        let outcome = routines::round::<u64, F::Layout<u64>>(&mut cx, number);
        self.flags |= Flags::from_bits(cx.flags(&outcome).0 as u8);
        Ok(F::from_raw(F::Layout::<u64>::new(outcome.value).to_low_bits().0))
    }
}

/// What follows `prefix`, whatever its case.
fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The bits of an infinity or a NaN.
fn special(format: Format, text: &str) -> Result<u64, ParseError> {
    let fraction = match (after(text, "inf"), after(text, "nan")) {
        (Some(""), _) => Some(0),
        (_, Some("")) => Some(format.nan()),
        _ => after(text, "nan:0x")
            .filter(|digits| !digits.starts_with('+'))
            .and_then(|digits| u64::from_str_radix(digits, 16).ok())
            .filter(|payload| (1..format.min_normal()).contains(payload)),
    };
    fraction.map(|fraction| format.infinity() | fraction).ok_or(ParseError)
}

/// Hex digits with an optional point, as `significand * 2^scale`. Digits that don't fit are sticky.
fn hex_digits(text: &str) -> Result<(u64, i64), ParseError> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let (mut significand, mut scale) = (0_u64, -4 * fraction.len() as i64);
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16).ok_or(ParseError)?);
        match significand.checked_mul(16) {
            Some(shifted) => significand = shifted | digit,
            None => (significand, scale) = (significand | u64::from(digit != 0), scale + 4),
        }
    }
    if whole.is_empty() && fraction.is_empty() { Err(ParseError) } else { Ok((significand, scale)) }
}

fn saturating_integer(text: &str) -> Result<i64, ParseError> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(ParseError);
    }
    Ok(text.parse().unwrap_or(if text.starts_with('-') { i64::MIN } else { i64::MAX }))
}
