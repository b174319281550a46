//! What an instruction is beyond its opcode: its extended set, its ids and its effects.

use rspirv::grammar;
use spirv::{GlslStd450Op, NonsemanticShaderDebuginfo100Op as Debug, Op};

use super::Module;
use crate::Error;
use crate::binary::{Instruction, opcode_name};

/// An extended instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Set {
    Glsl,
    OpenCl,
    TrinaryMinMax,
    /// One of the sets of debug information. They number their instructions alike.
    DebugInfo,
    /// Any other set that computes nothing.
    NonSemantic,
    Unknown,
}

impl Set {
    pub const GLSL_NAME: &str = "GLSL.std.450";
    pub const OPENCL_NAME: &str = "OpenCL.std";

    pub(super) fn named(name: &str) -> Self {
        match name {
            Self::GLSL_NAME => Self::Glsl,
            Self::OPENCL_NAME => Self::OpenCl,
            "SPV_AMD_shader_trinary_minmax" => Self::TrinaryMinMax,
            _ if name.contains("DebugInfo") => Self::DebugInfo,
            _ if name.starts_with("NonSemantic.") => Self::NonSemantic,
            _ => Self::Unknown,
        }
    }

    pub fn grammar(self, number: u32) -> Option<&'static grammar::ExtendedInstruction<'static>> {
        match self {
            Self::Glsl => grammar::GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(number),
            Self::OpenCl => grammar::OPENCL_STD_100_INSTRUCTION_TABLE.lookup_opcode(number),
            Self::TrinaryMinMax => {
                grammar::SPV_AMD_SHADER_TRINARY_MINMAX_INSTRUCTION_TABLE.lookup_opcode(number)
            }
            _ => None,
        }
    }
}

impl Module<'_> {
    /// The set and number of an extended instruction.
    pub fn extended(&self, instruction: &Instruction) -> Option<(Set, u32)> {
        matches!(instruction.op, Some(Op::ExtInst | Op::ExtInstWithForwardRefsKHR)).then(|| {
            (
                self.sets.get(&instruction.words[3]).copied().unwrap_or(Set::Unknown),
                instruction.words[4],
            )
        })
    }

    pub fn is_debug_info(&self, instruction: &Instruction) -> bool {
        matches!(self.extended(instruction), Some((Set::DebugInfo, _)))
    }

    /// Whether it is the instruction that ties a function to its debug information.
    pub fn is_debug_definition(&self, instruction: &Instruction) -> bool {
        self.extended(instruction) == Some((Set::DebugInfo, Debug::DebugFunctionDefinition as u32))
    }

    /// Whether an instruction's result depends on its operands alone, and it has no other effect.
    /// An unknown instruction may have any effect.
    pub fn is_pure(&self, instruction: &Instruction) -> bool {
        const RANGES: [(Op, Op); 6] = [
            (Op::Nop, Op::Undef),
            (Op::AccessChain, Op::ArrayLength),
            (Op::VectorExtractDynamic, Op::ImageDrefGather),
            (Op::Image, Op::FwidthCoarse),
            (Op::Variable, Op::Variable),
            (Op::Phi, Op::Phi),
        ];
        match (self.extended(instruction), instruction.op) {
            (Some((Set::Glsl, number)), _) => {
                number != GlslStd450Op::Modf as u32 && number != GlslStd450Op::Frexp as u32
            }
            (Some((set, _)), _) => set == Set::DebugInfo,
            (None, op) => op
                .is_some_and(|op| RANGES.iter().any(|&(first, last)| (first..=last).contains(&op))),
        }
    }

    /// The places of the words that may name an id of the instruction's function, its own result
    /// among them. `None` if it is unknown.
    pub fn id_places(&self, instruction: &Instruction) -> Option<Vec<usize>> {
        let extended = self.extended(instruction).and_then(|(set, number)| set.grammar(number));
        let selector =
            instruction.is(Op::Switch).then(|| self.shape_of(instruction.words[1])).flatten();
        let literal_words = selector.map_or(1, |shape| shape.scalar.words());
        instruction.id_places(extended.map(|grammar| grammar.operands), literal_words)
    }

    /// Appends an instruction with other ids, where `renamed` has them. An unknown one is refused.
    pub fn write_renamed(
        &self,
        instruction: &Instruction,
        renamed: impl Fn(u32) -> Option<u32>,
        out: &mut Vec<u32>,
    ) -> Result<(), Error> {
        let places = self.id_places(instruction).ok_or_else(|| Error::Unsupported {
            name: opcode_name(instruction.words[0] & 0xFFFF),
            offset: self.origin(instruction),
            line: None,
            reason: "it is unknown, and its function must be copied for entry points with different float modes",
        })?;
        let start = out.len();
        out.extend_from_slice(instruction.words);
        for place in places {
            out[start + place] =
                renamed(instruction.words[place]).unwrap_or(instruction.words[place]);
        }
        Ok(())
    }
}
