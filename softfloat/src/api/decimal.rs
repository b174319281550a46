//! Writing the number types as decimals. `core` does the work, on `f32` or `f64`.

use core::fmt::{self, Debug, Display, LowerExp, UpperExp, Write};

use super::{BF16, F16, F32, F64, Float};

/// A number type that can be written in decimal.
pub(super) trait Decimal: Float {
    /// A primitive float that prints as the number should. With a `precision` that is its exact
    /// value, and without one it is a short decimal that reads back as the number.
    fn printed(self, precision: Option<usize>) -> impl Debug + Display + LowerExp + UpperExp;
}

macro_rules! printed {
    ($($name:ident: |$number:ident, $precision:pat_param| $primitive:expr;)*) => {$(
        impl Decimal for $name {
            fn printed(self, $precision: Option<usize>) -> impl Debug + Display + LowerExp + UpperExp {
                let $number = self;
                $primitive
            }
        }
    )*};
}

printed! {
    F16: |number, precision| through_binary64(number, number.to_f64(), precision);
    BF16: |number, precision| through_binary64(number, number.to_f64(), precision);
    F32: |number, _| number.to_f32();
    F64: |number, _| number.to_f64();
}

/// The `exact` value of a 16-bit number. Without a `precision`, it is rounded to the fewest digits
/// that read back as the number.
fn through_binary64<F: Float>(number: F, exact: f64, precision: Option<usize>) -> f64 {
    /// Five digits tell any two numbers of 11 bits apart.
    const MOST_DIGITS: usize = 5;
    let reading_back = |places| {
        let mut rounded = Buffer::default();
        write!(rounded, "{exact:.places$e}").ok()?;
        let text = str::from_utf8(&rounded.bytes[..rounded.length]).ok()?;
        (text.parse() == Ok(number)).then_some(())?;
        text.parse().ok().map(F64::to_f64)
    };
    if precision.is_some() {
        exact
    } else {
        (0..MOST_DIGITS).find_map(reading_back).unwrap_or(exact)
    }
}

/// A short text on the stack.
#[derive(Default)]
struct Buffer {
    bytes: [u8; 16],
    length: usize,
}

impl Write for Buffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = self.length + text.len();
        self.bytes.get_mut(self.length..end).ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
        self.length = end;
        Ok(())
    }
}
