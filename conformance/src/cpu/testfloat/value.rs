//! One operand or result, explained to a person.

use std::fmt;

use subnormal::Arch;

use crate::oracle::operation::types::with_float;
use crate::oracle::operation::{Answer, Format, FromBits, Operands, Operation, Type};

/// A bit pattern with its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    /// The type.
    pub ty: Type,
    /// The bit pattern.
    pub bits: u64,
}

impl Value {
    /// The operands that `operation` takes.
    #[inline]
    pub fn operands(operation: Operation, operands: Operands) -> impl Iterator<Item = Self> {
        operation.operands().iter().zip(operands).map(|(&ty, bits)| Self { ty, bits })
    }

    /// The one or two results of an outcome.
    #[inline]
    pub fn results(operation: Operation, outcome: Answer) -> impl Iterator<Item = Self> {
        let parts = operation.results().iter().zip([outcome.bits, outcome.second]);
        parts.map(|(&ty, part)| Self { ty, bits: part & ty.mask() })
    }

    /// The bit pattern as it stands on a line.
    pub fn hex(self) -> String {
        format!("{:01$X}", self.bits, self.ty.digits())
    }

    pub(super) fn is_quiet_nan(self, arch: Arch) -> bool {
        self.ty.format().is_some_and(|format| format.is_quiet_nan(self.bits, arch))
    }

    /// Its value and its fields. The architecture decides which NaNs are quiet.
    pub fn explained(self, arch: Arch) -> impl fmt::Display {
        Explained(self, arch)
    }

    fn explain_float(self, format: Format, arch: Arch, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { ty, bits } = self;
        let (exponent, fraction) = (format.exponent(bits), format.fraction(bits));
        let class = match (exponent, fraction) {
            _ if self.is_quiet_nan(arch) => "quiet NaN",
            _ if format.is_nan(bits) => "signalling NaN",
            _ if exponent == format.exponent(format.infinity()) => "infinite",
            (0, 0) => "zero",
            (0, _) => "subnormal",
            _ => "normal",
        };
        let value = with_float!(ty, F => {
            let x = <F as FromBits>::from_bits(bits);
            if x.is_finite() { format!("{x:?} = {}", x.hex()) } else { format!("{x:?}") }
        });
        let (columns, exponent_columns) = if ty == Type::F64 { (51, 4) } else { (32, 3) };
        let sign = u8::from(bits & format.sign() != 0);
        let digits = format.fraction_bits.div_ceil(4) as usize;
        write!(out, "{value:columns$}  sign {sign}  exponent {exponent:exponent_columns$}  ")?;
        write!(out, "fraction {fraction:0digits$X}  {class}")
    }
}

struct Explained(Value, Arch);

impl fmt::Display for Explained {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let &Self(value @ Value { ty, bits }, arch) = self;
        let name = |names: &[&'static str]| names.get(bits as usize).copied().unwrap_or("?");
        match (ty, ty.format()) {
            (_, Some(format)) => value.explain_float(format, arch, out),
            (Type::Bool, _) => out.write_str(name(&["false", "true"])),
            (Type::Order, _) => out.write_str(name(&["less", "equal", "greater", "unordered"])),
            (Type::Class, _) => {
                out.write_str(name(&["NaN", "infinite", "zero", "subnormal", "normal"]))
            }
            _ => write!(out, "{}", ty.integer(bits)),
        }
    }
}
