//! Which part of a plan an instruction comes under, by the formats of its floats.

use spirv::{GlslStd450Op as Glsl, Op};
use subnormal::Rounding;
use subnormal::format::Format;
use subnormal_codegen::{Fpu, Method, Path};

use super::Plan;
use crate::Accuracy;
use crate::binary::Instruction;
use crate::ir::{Module, Set};

/// The formats other than binary32, in the order of [`Plan::others`].
pub(super) const OTHER_FORMATS: [Format; 3] = [Format::HALF, Format::BFLOAT, Format::DOUBLE];

/// How the arithmetic of one format is lowered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Arithmetic {
    pub method: Method,
    /// What a region tries before its exact code.
    pub fast_path: Option<Path>,
}

/// The type of an instruction's result, and that of its first operand that holds floats.
pub(crate) fn float_types(module: &Module, instruction: &Instruction) -> [Option<u32>; 2] {
    // What comes before these are a set and a number, or an opcode.
    let skipped = match instruction.op {
        Some(Op::ExtInst | Op::GroupNonUniformFAdd | Op::GroupNonUniformFMul) => 2,
        Some(Op::GroupNonUniformFMin | Op::GroupNonUniformFMax) => 2,
        Some(Op::SpecConstantOp) => 1,
        _ => 0,
    };
    let mut types =
        instruction.operands().iter().skip(skipped).filter_map(|&id| module.type_of(id));
    [instruction.result_type(), types.find(|&type_id| module.float_width(type_id).is_some())]
}

impl Plan {
    pub fn arithmetic(&self) -> Arithmetic {
        Arithmetic { method: self.method, fast_path: self.fast_path }
    }

    /// Whether any arithmetic is to be replaced.
    pub fn has_regions(&self) -> bool {
        (self.lowers_singles && self.masks.is_none()) || self.others.iter().any(Option::is_some)
    }

    /// The fast path of each format that has one.
    pub fn fast_paths(&self) -> impl Iterator<Item = (Path, Format)> {
        let all = self.others.into_iter().flatten().chain([self.arithmetic()]);
        all.filter_map(|Arithmetic { method, fast_path }| Some((fast_path?, method.format)))
    }

    fn other(&self, format: Format) -> Option<Arithmetic> {
        self.others.into_iter().flatten().find(|other| other.method.format == format)
    }

    /// The plan as it applies to an instruction on floats. `None` if they are left alone.
    pub fn for_instruction(&self, module: &Module, instruction: &Instruction) -> Option<Self> {
        let [result, operand] = float_types(module, instruction).map(|id| module.float_format(id?));
        let singles = self.lowers_singles.then_some(*self);
        let op = match instruction.op {
            Some(Op::SpecConstantOp) => Op::from_u32(instruction.words[3]),
            op => op,
        };
        let packs_halves = [Glsl::PackHalf2x16, Glsl::UnpackHalf2x16]
            .map(|function| Some((Set::Glsl, function as u32)))
            .contains(&module.extended(instruction));
        let sides = if op == Some(Op::FConvert) {
            [result, operand]
        } else if packs_halves && self.owes_half_denorm {
            [Some(Format::SINGLE), Some(Format::HALF)]
        } else {
            let format = result.or(operand)?;
            return if format == Format::SINGLE { singles } else { self.in_format(format) };
        };
        let has_singles = sides.contains(&Some(Format::SINGLE));
        if sides.into_iter().flatten().any(|side| self.other(side).is_some()) {
            Some(self.for_conversion(has_singles))
        } else {
            singles.filter(|_| has_singles)
        }
    }

    /// The plan of arithmetic in another format. Its formulas are always the exact ones.
    fn in_format(&self, format: Format) -> Option<Self> {
        let Arithmetic { method, fast_path } = self.other(format)?;
        Some(Self { method, fast_path, masks: None, accuracy: Accuracy::Exact, ..*self })
    }

    /// The plan of a conversion to or from another format that is lowered. Each goes through
    /// binary32, whose modes count only if it begins or ends there.
    fn for_conversion(&self, has_singles: bool) -> Self {
        let plan = Self { masks: None, keeps_relaxed: false, ..*self };
        if has_singles {
            return plan;
        }
        let half_rounding = self.declared_half_rounding.unwrap_or(Rounding::NearestEven);
        Self { method: Method { flush: false, ..self.method }, half_rounding, ..plan }
    }

    /// The plan of a derivative or a subgroup operation. Those of 16-bit floats work in binary32.
    pub fn across_invocations(&self) -> Self {
        if self.method.format.bits() != 16 {
            return *self;
        }
        let method = Method {
            format: Format::SINGLE,
            flush: false,
            fpu: Fpu::Untrusted,
            fused: false,
            ..self.method
        };
        Self { method, fast_path: None, ..*self }
    }
}
