//! Reading numbers from text. Decimals and hex floats both become a 64-bit significand with a sticky
//! bit, and the one rounding routine does the rest. So every mode and flag is right, with no FPU.

use core::fmt;

use super::big::Big;
use super::{F32, Float};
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

impl Env {
    /// Reads a number of any length, and rounds it once in this environment, as a compiler's
    /// constant folder must. It takes all that `f32` reads, and all that [`parse_hex`](Self::parse_hex) does.
    ///
    /// ```
    /// use subnormal::{Env, F32, Flags, Rounding};
    /// let mut env = Env { rounding: Rounding::Down, ..Env::default() };
    /// assert_eq!(env.parse("0.1"), Ok(F32::from(0.1).next_down()));
    /// assert_eq!(env.parse("1e39"), Ok(F32::MAX));
    /// assert_eq!(env.flags, Flags::OVERFLOW | Flags::INEXACT);
    /// ```
    pub fn parse<F: Float>(&mut self, text: &str) -> Result<F, ParseError> {
        self.read(text, |text| hex(F::FORMAT, text).or_else(|_| decimal(F::FORMAT, text)))
    }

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
        self.read(text, |text| hex(F::FORMAT, text))
    }

    /// Reads a sign, has `magnitude` read the rest, and rounds the number.
    fn read<F: Float>(
        &mut self,
        text: &str,
        magnitude: impl FnOnce(&str) -> Result<Magnitude, ParseError>,
    ) -> Result<F, ParseError> {
        let (format, negative) = (F::FORMAT, text.starts_with('-'));
        let signed = |bits| F::from_raw(if negative { format.sign() | bits } else { bits });
        let (significand, power) = match magnitude(text.strip_prefix(['+', '-']).unwrap_or(text))? {
            Magnitude::Special(bits) => return Ok(signed(bits)),
            Magnitude::Finite { significand, power } => (significand, power),
        };
        let Some(top) = significand.checked_ilog2() else { return Ok(signed(0)) };

        // Beyond this, in either direction, all biased exponents round alike.
        let far = i64::from(format.special_field()) + 1;
        let exponent = power.saturating_add(i64::from(top + format.bias()));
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

/// What follows a number's sign.
enum Magnitude {
    /// The bits of an infinity or a NaN.
    Special(u64),
    /// `significand * 2^power`. If that is not exact, the significand has over 60 bits and is odd.
    Finite { significand: u64, power: i64 },
}

fn hex(format: Format, text: &str) -> Result<Magnitude, ParseError> {
    let Some(number) = after(text, "0x") else {
        return special(format, text).map(Magnitude::Special);
    };
    let (digits, power) = number.split_once(['p', 'P']).unwrap_or((number, "0"));
    let (significand, scale) = hex_digits(digits)?;
    Ok(Magnitude::Finite { significand, power: saturating_integer(power)?.saturating_add(scale) })
}

/// No number at which a result or a flag changes has this many significant digits. The longest are
/// near 2^-1022, with 769. So of the digits after these, it only matters whether any is not zero.
const MOST_DIGITS: usize = 800;
/// Every format overflows above ten to this power, and has only a sticky bit below its reciprocal.
const FAR_POWER: i64 = 330;

/// A decimal is `n * 10^e`, which is `n * 5^e * 2^e`. Only the power of five needs long arithmetic.
fn decimal(format: Format, text: &str) -> Result<Magnitude, ParseError> {
    if text.eq_ignore_ascii_case("infinity") {
        return Ok(Magnitude::Special(format.infinity()));
    }
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = whole.bytes().chain(fraction.bytes());
    if digits.clone().next().is_none() || !digits.clone().all(|byte| byte.is_ascii_digit()) {
        return Err(ParseError);
    }
    let mut digits = digits.map(|byte| byte - b'0').skip_while(|&digit| digit == 0);
    let count = digits.clone().count();
    let mut n = Big::from_digits(digits.by_ref().take(MOST_DIGITS));
    let mut inexact = digits.any(|digit| digit != 0);

    // The number is `0.DIGITS` times ten to this power.
    let order = saturating_integer(exponent)?.saturating_add(count as i64 - fraction.len() as i64);
    let mut power = order.clamp(-FAR_POWER, FAR_POWER) - count.min(MOST_DIGITS) as i64;
    let fives = power.unsigned_abs() as u32;
    if power >= 0 {
        n.multiply_by_power(5, fives);
    } else {
        // Each five takes less than 7/3 bits from the quotient, and it must keep 64.
        let zeros = (65 + fives * 7 / 3).saturating_sub(n.bits());
        n.multiply_by_power(2, zeros);
        inexact |= n.divide_by_power(5, fives);
        power -= i64::from(zeros);
    }
    let excess = n.bits().saturating_sub(64);
    inexact |= n.divide_by_power(2, excess);
    let significand = n.lowest_word() | u64::from(inexact);
    Ok(Magnitude::Finite { significand, power: power + i64::from(excess) })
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
