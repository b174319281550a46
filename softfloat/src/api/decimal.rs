//! The number types as decimal text. `core` does the work, on `f32` or `f64`.

use core::cmp::Ordering;
use core::fmt::{self, Write};
use core::str::FromStr;

use super::conversions::convert;
use super::{BF16, F16, F32, F64, Float, ParseError};

/// A number type that can be read and written in decimal.
pub(super) trait Decimal: Float {
    /// The number nearest to a decimal.
    fn parse_decimal(text: &str) -> Result<Self, ParseError>;

    /// A primitive float that prints as the number should. With a `precision` that is its exact
    /// value, and without one it is a short decimal that reads back as the number.
    fn printed(
        self,
        precision: Option<usize>,
    ) -> impl fmt::Debug + fmt::Display + fmt::LowerExp + fmt::UpperExp;
}

macro_rules! as_the_primitive {
    ($($name:ident: $from:ident, $to:ident;)*) => {$(
        impl Decimal for $name {
            fn parse_decimal(text: &str) -> Result<Self, ParseError> {
                parse_primitive(text).map(Self::$from)
            }

            fn printed(self, _: Option<usize>) -> impl fmt::Debug + fmt::Display + fmt::LowerExp + fmt::UpperExp {
                self.$to()
            }
        }
    )*};
}

as_the_primitive! {
    F32: from_f32, to_f32;
    F64: from_f64, to_f64;
}

macro_rules! through_binary64 {
    ($($name:ident),*) => {$(
        impl Decimal for $name {
            fn parse_decimal(text: &str) -> Result<Self, ParseError> {
                parse_short(text)
            }

            fn printed(self, precision: Option<usize>) -> impl fmt::Debug + fmt::Display + fmt::LowerExp + fmt::UpperExp {
                let exact = self.to_f64();
                if precision.is_some() { exact } else { shortest(self, exact).unwrap_or(exact) }
            }
        }
    )*};
}
through_binary64!(F16, BF16);

/// A short text on the stack.
struct Buffer {
    bytes: [u8; 128],
    length: usize,
}

impl Buffer {
    /// The formatted text, if it fits.
    fn new(text: fmt::Arguments) -> Option<Self> {
        let mut buffer = Self { bytes: [0; 128], length: 0 };
        buffer.write_fmt(text).ok().map(|()| buffer)
    }

    fn text(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length]).unwrap_or_default()
    }
}

impl Write for Buffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = self.length + text.len();
        self.bytes.get_mut(self.length..end).ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
        self.length = end;
        Ok(())
    }
}

/// A decimal as what comes before its exponent, and the rest.
fn split_exponent(text: &str) -> (&str, &str) {
    text.split_at(text.find(['e', 'E']).unwrap_or(text.len()))
}

/// `core` reads a short decimal with one multiplication or division on the FPU, in whatever
/// rounding mode that is left in. Trailing zeros make it use its integer algorithm instead.
fn parse_primitive<P: FromStr>(text: &str) -> Result<P, ParseError> {
    const PADDING: &str = ".00000000000000000000";
    let direct = text.parse().map_err(|_| ParseError)?;
    let (digits, exponent) = split_exponent(text);
    let padding = &PADDING[usize::from(digits.contains('.'))..];
    let padded = Buffer::new(format_args!("{digits}{padding}{exponent}"));
    Ok(padded.and_then(|padded| padded.text().parse().ok()).unwrap_or(direct))
}

/// Reads a number of a 16-bit format, by way of the nearest binary64.
///
/// Rounding twice goes wrong only if the first rounding lands on a tie of the second. The text
/// itself may lie on either side of that tie, and comparing digits says which.
fn parse_short<F: Float>(text: &str) -> Result<F, ParseError> {
    /// Enough for every tie of either format to be written exactly.
    const DIGITS: usize = 110;
    let wide = F64::parse_decimal(text)?;
    let neighbour = |step: i64| F64::from_bits(wide.to_bits().wrapping_add_signed(step));
    let (inner, outer): (F, F) = (convert(neighbour(-1)), convert(neighbour(1)));
    if !wide.is_normal() || inner == outer {
        return Ok(convert(wide));
    }
    // No power of ten is near a tie, so the two have the same decimal exponent.
    let tie = Buffer::new(format_args!("{:.DIGITS$e}", wide.to_f64())).ok_or(ParseError)?;
    let order = significant_digits(text).cmp(significant_digits(tie.text()));
    Ok(convert(neighbour(order as i64)))
}

/// The digits of a decimal from its first that is not zero to its last.
fn significant_digits(text: &str) -> impl Iterator<Item = u8> {
    split_exponent(text).0.trim_matches(['+', '-', '0', '.']).bytes().filter(|&byte| byte != b'.')
}

/// The exact value of a 16-bit number, rounded to the fewest digits that read back as the number.
fn shortest<F: Decimal>(number: F, exact: f64) -> Option<f64> {
    /// Five digits tell any two numbers of 11 bits apart.
    const MOST_DIGITS: usize = 5;
    (0..MOST_DIGITS).find_map(|places| {
        let rounded = Buffer::new(format_args!("{exact:.places$e}"))?;
        let reads_back =
            F::parse_decimal(rounded.text()).ok()?.partial_cmp(&number) == Some(Ordering::Equal);
        parse_primitive(rounded.text()).ok().filter(|_| reads_back)
    })
}
