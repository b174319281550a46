//! One operand or result, read from a person and explained to one.

use std::fmt;

use subnormal::{Env, F32};

use super::read::field;
use crate::operation::{Format, Operands, Operation, Type};

/// A bit pattern with its type. `Display` gives its value and its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    /// The type.
    pub ty: Type,
    /// The bit pattern.
    pub bits: u64,
}

/// Text that is no value of the type that was wanted.
#[derive(Debug, thiserror::Error)]
#[error("`{}` is neither {} hex digits nor {}", text.escape_debug(), ty.digits(), numbers(*ty))]
pub struct BadOperand {
    text: String,
    ty: Type,
}

fn numbers(ty: Type) -> String {
    match ty {
        Type::Signed(width) => format!("a signed {width}-bit integer"),
        Type::Unsigned(width) => format!("an unsigned {width}-bit integer"),
        Type::F16 | Type::Bf16 => "a number that the 16-bit format holds exactly".into(),
        _ => "a decimal or hex-float number".into(),
    }
}

impl Value {
    /// The operands that `operation` takes.
    #[inline]
    pub fn operands(operation: Operation, operands: Operands) -> impl Iterator<Item = Self> {
        operation.operands().iter().zip(operands).map(|(&ty, bits)| Self { ty, bits })
    }

    /// The one or two results in the bits of an outcome.
    #[inline]
    pub fn results(operation: Operation, bits: u64) -> impl Iterator<Item = Self> {
        let types = operation.results();
        let parts = if types.len() == 2 { [bits >> 32, bits] } else { [bits, 0] };
        types.iter().zip(parts).map(|(&ty, part)| Self { ty, bits: part & ty.mask() })
    }

    /// Reads a bit pattern, or else a number, which is rounded to nearest.
    ///
    /// A bit pattern has all of the type's hex digits, or starts with `0x`. So as an `f32`, `1`
    /// is 1.0, while `00000001` and `0x1` are the smallest subnormal.
    pub fn parse(text: &str, ty: Type) -> Result<Self, BadOperand> {
        let text = text.trim();
        let is_hex = text.contains(['x', 'X']) && !text.contains(['p', 'P', '.', ':']);
        let is_whole = text.len() == ty.digits() && text.bytes().all(|b| b.is_ascii_hexdigit());
        // Such as 0000001, which is more likely a pattern with a digit lost than the number 1.
        let is_padded = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let bits = match is_hex || is_whole {
            true => field(text.as_bytes(), ty).ok(),
            false => number(text, ty).filter(|_| !is_padded),
        };
        bits.map(|bits| Self { ty, bits }).ok_or_else(|| BadOperand { text: text.into(), ty })
    }

    /// The bit pattern as it stands on a line.
    pub fn hex(self) -> String {
        format!("{:01$X}", self.bits, self.ty.digits())
    }

    pub(super) fn is_quiet_nan(self) -> bool {
        self.ty.format().is_some_and(|f| f.is_nan(self.bits) && self.bits & f.quiet_bit() != 0)
    }

    fn explain_float(self, format: Format, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { ty, bits } = self;
        let (exponent, fraction) = (format.exponent(bits), format.fraction(bits));
        let class = match (exponent, fraction) {
            _ if self.is_quiet_nan() => "quiet NaN",
            _ if format.is_nan(bits) => "signalling NaN",
            _ if exponent == format.exponent(format.infinity()) => "infinite",
            (0, 0) => "zero",
            (0, _) => "subnormal",
            _ => "normal",
        };
        let single = match ty {
            Type::F16 => Env::default().from_f16(bits as u16),
            Type::Bf16 => Env::default().from_bf16(bits as u16),
            _ => F32::from_bits(bits as u32),
        };
        let value = match ty {
            Type::F64 => format!("{:?}", f64::from_bits(bits)),
            _ if single.is_finite() => format!("{single:?} = {}", single.hex()),
            _ => format!("{single:?}"),
        };
        let sign = u8::from(bits & format.sign() != 0);
        let digits = format.fraction_bits.div_ceil(4) as usize;
        write!(out, "{value:32}  sign {sign}  exponent {exponent:3}  ")?;
        write!(out, "fraction {fraction:0digits$X}  {class}")
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = |names: &[&'static str]| names.get(self.bits as usize).copied().unwrap_or("?");
        match (self.ty, self.ty.format()) {
            (_, Some(format)) => self.explain_float(format, out),
            (Type::Bool, _) => out.write_str(name(&["false", "true"])),
            (Type::Order, _) => out.write_str(name(&["less", "equal", "greater", "unordered"])),
            (Type::Class, _) => {
                out.write_str(name(&["NaN", "infinite", "zero", "subnormal", "normal"]))
            }
            (ty, _) => write!(out, "{}", ty.integer(self.bits)),
        }
    }
}

fn number(text: &str, ty: Type) -> Option<u64> {
    let single = || text.parse::<F32>().ok();
    let exactly = |operation: Operation| {
        let outcome = operation.eval(Env::default(), [single()?.to_bits().into(), 0, 0]);
        (outcome.flags == 0).then_some(outcome.bits)
    };
    match ty {
        Type::F32 => single().map(|x| x.to_bits().into()),
        Type::F16 => exactly(Operation::ToF16),
        Type::Bf16 => exactly(Operation::ToBf16),
        Type::F64 => {
            let hex_float = || hexf_parse::parse_hexf64(text, false).ok();
            text.parse().ok().or_else(hex_float).map(f64::to_bits)
        }
        _ => {
            let integer: i128 = text.parse().ok()?;
            Some(integer as u64 & ty.mask()).filter(|&bits| ty.integer(bits) == integer)
        }
    }
}
