//! [`F32`] as text: decimal through `core`, and hex floats.

use core::fmt;
use core::str::FromStr;

use crate::format::{BIAS, FRACTION, FRACTION_BITS, Format, INFINITY, NAN, QUIET, SIGN};
use crate::machine::Word;
use crate::routines::{self, Context, Unrounded};
use crate::{Env, F32, Flags};

macro_rules! as_the_primitive {
    ($($format:ident),*) => {$(
        impl fmt::$format for F32 {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::$format::fmt(&self.to_f32(), f)
            }
        }
    )*};
}

as_the_primitive!(Display, LowerExp, UpperExp);

impl fmt::Debug for F32 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // `core` chooses the notation on the FPU, which may be set to take subnormals for zero.
        if self.is_subnormal() && f.precision().is_none() {
            return fmt::LowerExp::fmt(self, f);
        }
        fmt::Debug::fmt(&self.to_f32(), f)
    }
}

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

/// Reads all that `f32` reads, and hex floats as [`Env::parse_hex`] does. It rounds to nearest-even.
///
/// ```
/// use subnormal::F32;
/// assert_eq!("1e-45".parse(), Ok(F32::from_bits(1)));
/// assert_eq!("0x1p-149".parse(), Ok(F32::from_bits(1)));
/// ```
impl FromStr for F32 {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Env::default().parse_hex(text).or_else(|_| decimal(text).map(Self::from_f32))
    }
}

/// `core` reads a short decimal with one multiplication or division on the FPU, in whatever
/// rounding mode that is left in. Trailing zeros make it use its integer algorithm instead.
fn decimal(text: &str) -> Result<f32, ParseError> {
    const PADDING: &str = ".00000000000000000000";
    let direct = text.parse().map_err(|_| ParseError)?;
    let (digits, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let padding = &PADDING[usize::from(digits.contains('.'))..];
    let mut buffer = [0; 128];
    let Some(padded) = buffer.get_mut(..text.len() + padding.len()) else { return Ok(direct) };
    let bytes = [digits, padding, exponent].into_iter().flat_map(str::bytes);
    padded.iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte);
    Ok(str::from_utf8(padded).ok().and_then(|text| text.parse().ok()).unwrap_or(direct))
}

impl F32 {
    /// Displays the exact value as a hex float, which parses back to the same bits. A NaN's
    /// payload is written as in WebAssembly's text format.
    ///
    /// ```
    /// use subnormal::F32;
    /// assert_eq!(F32::from(-10.0).hex().to_string(), "-0x1.4p+3");
    /// assert_eq!(F32::from_bits(3).hex().to_string(), "0x1.8p-148");
    /// assert_eq!(F32::from_bits(0x7F80_0001).hex().to_string(), "nan:0x1");
    /// ```
    pub fn hex(self) -> impl fmt::Display {
        Hex(self)
    }
}

struct Hex(F32);

impl fmt::Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_sign_negative() { "-" } else { "" })?;
        match self.0.abs().to_bits() {
            0 => f.write_str("0x0p+0"),
            INFINITY => f.write_str("inf"),
            NAN => f.write_str("nan"),
            nan @ INFINITY.. => write!(f, "nan:{:#x}", nan & FRACTION),
            _ => {
                let (half, power) = self.0.frexp();
                // One more bit makes the fraction six whole digits.
                let fraction = (half.to_bits() & FRACTION) << 1;
                f.write_str("0x1")?;
                if fraction != 0 {
                    let zeros = fraction.trailing_zeros() as usize / 4;
                    write!(f, ".{:01$x}", fraction >> (4 * zeros), 6 - zeros)?;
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
        let sign = if text.starts_with('-') { SIGN } else { 0 };
        let text = text.strip_prefix(['+', '-']).unwrap_or(text);
        let Some(number) = after(text, "0x") else {
            return special(text).map(|magnitude| F32::from_bits(sign | magnitude));
        };
        let (digits, power) = number.split_once(['p', 'P']).unwrap_or((number, "0"));
        let ((significand, scale), power) = (hex_digits(digits)?, saturating_integer(power)?);
        let Some(top) = significand.checked_ilog2() else { return Ok(F32::from_bits(sign)) };

        let exponent = power.saturating_add(scale + i64::from(top + BIAS));
        let aligned = significand << (63 - top);
        let number = Unrounded {
            sign: Word(sign),
            exponent: Word(exponent.clamp(-FAR_OUT_OF_RANGE, FAR_OUT_OF_RANGE) as u32),
            // The leading one goes from bit 63 to bit 30, and the rest becomes sticky.
            significand: Word((aligned >> 33) as u32 | u32::from(aligned << 31 != 0)),
        };
        let mut cx = Context::full(*self);
        let outcome = routines::round(&mut cx, Format::SINGLE, number);
        self.flags |= Flags::from_bits(cx.flags(&outcome).0 as u8);
        Ok(F32::from_bits(outcome.value.0))
    }
}

/// Biased exponents beyond this, in either direction, all round alike.
const FAR_OUT_OF_RANGE: i64 = 300;

/// What follows `prefix`, whatever its case.
fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The bits of an infinity or a NaN.
fn special(text: &str) -> Result<u32, ParseError> {
    let fraction = match (after(text, "inf"), after(text, "nan")) {
        (Some(""), _) => Some(0),
        (_, Some("")) => Some(QUIET),
        _ => after(text, "nan:0x")
            .filter(|digits| !digits.starts_with('+'))
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .filter(|payload| (1..1 << FRACTION_BITS).contains(payload)),
    };
    fraction.map(|fraction| INFINITY | fraction).ok_or(ParseError)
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
