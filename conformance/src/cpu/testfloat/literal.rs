//! Operands as people type them: bit patterns, and numbers as C, GLSL or Rust would write them.

use super::Value;
use super::read::field;
use crate::oracle::operation::types::with_float;
use crate::oracle::operation::{Format, IntoBits, Type};

/// The suffixes that give a literal its type, in lower case. Where one ends in another, the longer
/// comes first.
const FLOAT_SUFFIXES: [&str; 8] = ["bf16", "f16", "f32", "f64", "hf", "lf", "f", "h"];
const INTEGER_SUFFIXES: [&str; 11] =
    ["u16", "u32", "u64", "i16", "i32", "i64", "ull", "ul", "ll", "u", "l"];

/// Text that cannot be taken for one value of the type that was wanted.
#[derive(Debug, thiserror::Error)]
pub enum BadOperand {
    /// It has no meaning.
    #[error("`{}` is neither {} hex digits nor {}", .0.escape_debug(), .1.digits(), numbers(*.1))]
    Unreadable(String, Type),
    /// It could be a bit pattern or a decimal.
    #[error("`{0}` is ambiguous: write 0x{0} for the bit pattern, or +{0} for the decimal number")]
    Ambiguous(String),
}

fn numbers(ty: Type) -> String {
    match ty {
        Type::Signed(width) => format!("a signed {width}-bit integer"),
        Type::Unsigned(width) => format!("an unsigned {width}-bit integer"),
        _ => "a decimal or hex-float number".into(),
    }
}

impl Value {
    /// Reads a bit pattern, or else a number, which is rounded to nearest.
    ///
    /// A bit pattern starts with `0x`, or has all of the type's hex digits. So as an `f32`, `1` is
    /// 1.0, while `00000001` and `0x1` are the smallest subnormal. Text such as `12345678` has all
    /// the digits and is a decimal too. For an integer type it is the decimal, and for a float,
    /// where either meaning is likely, it is refused.
    pub fn parse(text: &str, ty: Type) -> Result<Self, BadOperand> {
        let text = text.trim();
        let plain = text.to_ascii_lowercase().replace(['_', '\''], "");
        let pattern = |digits: &str| field(digits.as_bytes(), ty).ok();
        let bits = if plain.starts_with("0x") && !plain.contains(['.', 'p']) {
            pattern(without(&plain, &INTEGER_SUFFIXES))
        } else if plain.len() == ty.digits() && plain.bytes().all(|b| b.is_ascii_hexdigit()) {
            match likely_decimal(&plain, ty) {
                None => pattern(&plain),
                decimal if ty.format().is_none() && !plain.contains('e') => decimal,
                Some(_) => return Err(BadOperand::Ambiguous(text.into())),
            }
        } else {
            // 0000001 is more likely a pattern with a digit lost than the number 1.
            number(&plain, ty).filter(|_| !is_padded(&plain))
        };
        bits.map(|bits| Self { ty, bits }).ok_or_else(|| BadOperand::Unreadable(text.into(), ty))
    }

    /// The bit pattern as [`parse`](Self::parse) reads it back: with `0x` where it needs that.
    pub fn argument(self) -> String {
        let hex = self.hex();
        if Self::parse(&hex, self.ty).is_ok_and(|read| read == self) {
            hex
        } else {
            format!("0x{hex}")
        }
    }
}

fn without<'a>(text: &'a str, suffixes: &[&str]) -> &'a str {
    suffixes.iter().find_map(|suffix| text.strip_suffix(suffix)).unwrap_or(text)
}

fn is_padded(digits: &str) -> bool {
    matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// The value of hex digits that someone may well have meant as a decimal. Nobody means one by
/// 00800000 or 3E000000, which are padded with zeros, or by 3E800000, which is out of range.
fn likely_decimal(digits: &str, ty: Type) -> Option<u64> {
    let is_finite = |&bits: &u64| ty.format().is_none_or(|format| bits < format.infinity());
    let is_padded = digits.starts_with('0') || digits.split('e').any(is_padded);
    // In hex, `f16` and its kin are digits far more often than a suffix.
    let has_inner_f = digits.trim_end_matches('f').contains('f');
    number(digits, ty).filter(is_finite).filter(|_| !is_padded && !has_inner_f)
}

fn number(text: &str, ty: Type) -> Option<u64> {
    let Some(format) = ty.format() else {
        let integer = integer(without(text, &INTEGER_SUFFIXES))?;
        return Some(integer as u64 & ty.mask()).filter(|&bits| ty.integer(bits) == integer);
    };
    // As `0x10` is a bit pattern, `-0x10` must not pass for the number -16.
    if text.contains('x') && !text.contains(['.', 'p', ':']) {
        return None;
    }
    // The `f` of `inf` and of `0x1.8f` is no suffix, so the whole text is tried first.
    nan(text, format)
        .or_else(|| float(text, ty))
        .or_else(|| float(without(text, &FLOAT_SUFFIXES), ty))
}

/// `qnan` and `snan`, with the bits that C compilers give them.
fn nan(text: &str, format: Format) -> Option<u64> {
    let sign = if text.starts_with('-') { format.sign() } else { 0 };
    let fraction = match text.strip_prefix(['+', '-']).unwrap_or(text) {
        "qnan" => format.quiet_bit(),
        "snan" => format.quiet_bit() >> 1,
        _ => return None,
    };
    Some(sign | format.infinity() | fraction)
}

fn float(text: &str, ty: Type) -> Option<u64> {
    with_float!(ty, F => text.parse::<F>().ok().map(F::into_bits))
}

/// Reads a whole number, written like `-1000`, `1_000`, `0x3E8` or `2.5e6`.
pub fn integer(text: &str) -> Option<i128> {
    let text = text.to_ascii_lowercase().replace('_', "");
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let text = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let digits = |text: &str, radix| {
        i128::from_str_radix(text, radix).ok().filter(|_| !text.starts_with(['+', '-']))
    };
    if let Some(hex) = text.strip_prefix("0x") {
        return Some(sign * digits(hex, 16)?);
    }
    let (significand, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
    let fraction = fraction.trim_end_matches('0');
    let zeros = exponent.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?;
    digits(&[whole, fraction].concat(), 10)?.checked_mul(sign * 10_i128.checked_pow(zeros)?)
}
