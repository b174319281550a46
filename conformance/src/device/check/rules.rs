//! What Vulkan allows an instruction to give, under the float modes in force.
//!
//! The source is "Precision and Operation of SPIR-V Instructions" in Vulkan's SPIR-V appendix.

use subnormal::Rounding;
use subnormal_lowering::{Denorm, Round};

use super::instruction::{F, Instruction, P, Precision, Z};
use super::interval::Interval;
use crate::device::arithmetic::{Host, float};
use crate::oracle::operation::{Format, Operands, Type};

/// The float modes in force. The denorm mode and the specials are those of 32 bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rules {
    pub denorm: Option<Denorm>,
    pub round: Option<Round>,
    pub signed_zero_inf_nan: bool,
}

fn magnitude(format: Format, bits: u64) -> u64 {
    bits & !format.sign()
}

/// Whether `bits` is a float of type `ty` whose magnitude passes `test`.
fn is(ty: Type, bits: u64, test: fn(Format, u64) -> bool) -> bool {
    ty.format().is_some_and(|format| test(format, magnitude(format, bits)))
}

const ZERO: fn(Format, u64) -> bool = |_, magnitude| magnitude == 0;
const TINY: fn(Format, u64) -> bool = |format, magnitude| magnitude < format.min_normal();
const SUBNORMAL: fn(Format, u64) -> bool =
    |format, magnitude| magnitude != 0 && TINY(format, magnitude);
const SPECIAL: fn(Format, u64) -> bool = |format, magnitude| magnitude >= format.infinity();

/// Whether flushing could touch a case: an operand or the result is subnormal.
pub(super) fn meets_subnormals(
    instruction: &Instruction,
    operands: Operands,
    round: Round,
) -> bool {
    let result = instruction.expected(Host::rounding(Rounding::TowardZero), operands);
    let flushed = Host { flush: true, ..Host::shader(round) };
    instruction.operands.iter().zip(operands).any(|(&ty, bits)| is(ty, bits, SUBNORMAL))
        || is(instruction.result, result, SUBNORMAL)
        || !instruction.same(
            instruction.expected(flushed, operands),
            instruction.expected(Host::shader(round), operands),
        )
}

impl Rules {
    fn may_flush(self, instruction: &Instruction, ty: Type) -> bool {
        ty != Type::F32 || self.denorm != Some(Denorm::Preserve) || instruction.lists & P == 0
    }

    /// Whether a device under these rules may give `got`.
    pub fn allow(self, instruction: &Instruction, operands: Operands, got: u64) -> bool {
        let must_flush = self.denorm == Some(Denorm::Flush)
            && instruction.lists & F != 0
            && instruction.result == Type::F32;
        if must_flush && is(Type::F32, got, SUBNORMAL) {
            return false;
        }
        // An operand that was compared as a zero may come back as it was.
        let is_operand =
            matches!(instruction.precision, Precision::Selected) && operands.contains(&got);
        let may_be_zero = is(Type::F32, got, SUBNORMAL) && self.may_flush(instruction, Type::F32);
        if is_operand && may_be_zero && self.allow(instruction, operands, 0) {
            return true;
        }
        // Each subnormal operand may be kept, or be taken for a zero of either sign.
        let readings = |at: usize| {
            let bits = operands[at];
            let flushable = instruction
                .operands
                .get(at)
                .filter(|&&ty| is(ty, bits, SUBNORMAL) && self.may_flush(instruction, ty));
            let zeros = flushable.and_then(|ty| ty.format()).map(|format| [0, format.sign()]);
            std::iter::once(bits).chain(zeros.into_iter().flatten())
        };
        readings(0).any(|a| {
            readings(1)
                .any(|b| readings(2).any(|c| self.allow_as_read(instruction, [a, b, c], got)))
        })
    }

    fn allow_as_read(self, instruction: &Instruction, operands: Operands, got: u64) -> bool {
        let result = instruction.result;
        let [down, up] = [Rounding::Down, Rounding::Up]
            .map(|round| instruction.expected(Host::rounding(round), operands));
        let is_strict = self.signed_zero_inf_nan && instruction.lists & Z != 0;
        let typed = || instruction.operands.iter().copied().zip(operands);
        let has_special_operand = typed().any(|(ty, bits)| is(ty, bits, SPECIAL));
        let has_specials =
            has_special_operand || is(result, down, SPECIAL) || is(result, up, SPECIAL);
        let floats = operands.map(float);
        let is_limited = (instruction.defined)(floats) && (instruction.bounded)(floats);
        if !is_limited || has_specials && !is_strict {
            return true;
        }

        let neighbours = match self.round {
            Some(round) => [instruction.expected(Host::shader(round), operands); 2],
            None => [down, up],
        };
        let may_flush = self.may_flush(instruction, result);
        let is_exact_zero = is(result, down, ZERO) && is(result, up, ZERO);
        let is_tiny = is(result, down, TINY) || is(result, up, TINY);
        let may_be_either_zero = if is_exact_zero { !is_strict } else { is_tiny && may_flush };
        if neighbours.iter().any(|&bits| instruction.same(bits, got))
            || may_be_either_zero && is(result, got, ZERO)
        {
            return true;
        }
        match instruction.precision {
            Precision::Exact | Precision::Selected | Precision::Rounded => false,
            Precision::Bounded(bound) | Precision::Formula(bound) => {
                // Where zeros, infinities and NaNs are preserved, they leave no room for error.
                let is_fixed = has_special_operand || typed().any(|(ty, bits)| is(ty, bits, ZERO));
                let points = operands.map(|bits| Interval::point(float(bits), may_flush));
                !(is_strict && is_fixed) && bound(points).contains(float(got))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NONE: Rules = Rules { denorm: None, round: None, signed_zero_inf_nan: false };
    const STRICT: Rules = Rules {
        denorm: Some(Denorm::Preserve),
        round: Some(Round::Nearest),
        signed_zero_inf_nan: true,
    };
    const FLUSH: Rules = Rules { denorm: Some(Denorm::Flush), ..STRICT };
    const ONE: u64 = 0x3F80_0000;
    const THREE: u64 = 0x4040_0000;
    const HALF: u64 = 0x3F00_0000;
    const INFINITY: u64 = 0x7F80_0000;
    const NAN: u64 = 0x7FC0_0000;
    const MINUS: u64 = 0x8000_0000;

    #[test]
    fn results_are_allowed_or_forbidden_as_the_specification_says() {
        // The instruction, rules and operands, then results that are allowed, and that are not.
        #[rustfmt::skip]
        let rows: &[(_, _, _, &[u64], &[u64])] = &[
            ("OpFAdd", NONE, [1, 2, 0], &[3, 2, 1, 0, MINUS], &[4]),
            ("OpFAdd", STRICT, [1, 2, 0], &[3], &[2, 0]),
            ("OpFAdd", FLUSH, [1, 2, 0], &[0, MINUS], &[3]),
            ("OpFAdd", NONE, [ONE, 0x3000_0000, 0], &[ONE, ONE + 1], &[ONE - 1, ONE + 2]),
            ("OpFAdd", STRICT, [ONE, 0x3000_0000, 0], &[ONE], &[ONE + 1]),
            ("OpFAdd", NONE, [INFINITY, ONE, 0], &[INFINITY, ONE], &[]),
            ("OpFAdd", STRICT, [INFINITY, ONE, 0], &[INFINITY], &[ONE]),
            ("OpFAdd", NONE, [MINUS, MINUS, 0], &[MINUS, 0], &[1]),
            ("OpFAdd", STRICT, [MINUS, MINUS, 0], &[MINUS], &[0]),
            ("OpFMul", FLUSH, [ONE - 1, 0x0080_0000, 0], &[0x0080_0000, 0], &[0x007F_FFFF]),
            ("OpFMul", NONE, [ONE, 0x0080_0000, 0], &[0x0080_0000], &[0]),
            ("Fma", STRICT, [ONE + 1, ONE + 1, MINUS + ONE + 2], &[0x2880_0000, 0], &[ONE]),
            ("OpFmaKHR", STRICT, [ONE + 1, ONE + 1, MINUS + ONE + 2], &[0x2880_0000], &[0]),
            ("OpFDiv", STRICT, [ONE, THREE, 0], &[0x3EAA_AAA9, 0x3EAA_AAAD], &[0x3EAA_AAA8, 0x3EAA_AAAE]),
            ("OpFDiv", STRICT, [ONE, 0, 0], &[INFINITY], &[ONE]),
            ("OpFDiv", STRICT, [ONE, 0x7F00_0000, 0], &[ONE], &[]),
            ("OpFDiv", STRICT, [INFINITY, 0x7F00_0000, 0], &[INFINITY, NAN], &[]),
            ("OpFDiv", STRICT, [INFINITY, 0x7E80_0000, 0], &[INFINITY], &[NAN]),
            ("OpFDiv", STRICT, [NAN, 0x7F00_0000, 0], &[NAN], &[INFINITY]),
            ("OpFDiv", STRICT, [ONE, INFINITY, 0], &[0], &[NAN, MINUS]),
            ("Sqrt", STRICT, [0x4110_0000, 0, 0], &[THREE - 3, THREE + 3], &[THREE - 9, THREE + 9]),
            ("Exp2", NONE, [ONE, 0, 0], &[0x4000_0005, 0x3FFF_FFF6], &[0x4000_0006, 0x3FFF_FFF5]),
            ("Log", NONE, [ONE, 0, 0], &[0x3500_0000, 0xB500_0000], &[0x3500_0001]),
            ("Sin", NONE, [0, 0, 0], &[0x3A00_0000], &[0x3A00_0001]),
            ("Sin", NONE, [0x4E6E_6B28, 0, 0], &[ONE], &[]),
            ("Tanh", NONE, [0xC2BA_CCCD, 0, 0], &[NAN], &[]),
            ("Tanh", NONE, [ONE, 0, 0], &[0x3F42_F7D6, 0x3F42_F7DA], &[0x3F42_F800]),
            ("OpFMod", STRICT, [THREE, ONE, 0], &[0, ONE], &[THREE]),
            ("OpFOrdEqual", NONE, [1, 0, 0], &[0, 1], &[]),
            ("OpFOrdEqual", STRICT, [1, 0, 0], &[0], &[1]),
            ("FMax", NONE, [1, 2, 0], &[2, 1, 0], &[3]),
            ("FMax", NONE, [1, ONE, 0], &[ONE], &[1, 0]),
            ("FMax", STRICT, [1, 2, 0], &[2], &[1, 0]),
            ("Ceil", STRICT, [1, 0, 0], &[ONE, 0], &[1]),
            ("Round", STRICT, [HALF, 0, 0], &[0, ONE], &[]),
            ("RoundEven", STRICT, [HALF, 0, 0], &[0], &[ONE]),
            ("OpFConvert/f32_to_f16", NONE, [ONE + 1, 0, 0], &[0x3C00, 0x3C01], &[0x3C02]),
            ("OpConvertFToU/u32", STRICT, [THREE, 0, 0], &[3], &[2]),
            ("OpConvertFToU/u32", STRICT, [MINUS + THREE, 0, 0], &[0, 7], &[]),
        ];
        for &(name, rules, operands, allowed, forbidden) in rows {
            let instruction = Instruction::all().find(|known| known.name == name).unwrap();
            for &got in allowed.iter().chain(forbidden) {
                let verdict = rules.allow(instruction, operands, got);
                assert_eq!(
                    verdict,
                    allowed.contains(&got),
                    "{name} {operands:X?} -> {got:X}, {rules:?}"
                );
            }
        }
    }
}
