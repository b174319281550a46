//! The instructions that say where in the source the code is.

use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op};

use super::{Module, Set};
use crate::binary::Instruction;

/// The markers that are in force. Each lasts until the next of its kind, or the end of its block.
#[derive(Clone, Copy, Default)]
pub(crate) struct Markers<'m> {
    pub line: Option<Instruction<'m>>,
    pub scope: Option<Instruction<'m>>,
    /// A line of debug information, which a module may have beside an `OpLine`.
    pub debug_line: Option<Instruction<'m>>,
}

impl<'m> Markers<'m> {
    /// Takes note of an instruction, and says whether it is a marker.
    pub fn follow(&mut self, module: &Module, instruction: Instruction<'m>) -> bool {
        let slot = match (instruction.op, module.extended(&instruction)) {
            (Some(Op::Line | Op::NoLine), _) => &mut self.line,
            (_, Some((Set::DebugInfo, number))) => match Debug::from_u32(number) {
                Some(Debug::DebugScope | Debug::DebugNoScope) => &mut self.scope,
                Some(Debug::DebugLine | Debug::DebugNoLine) => &mut self.debug_line,
                _ => return false,
            },
            _ => return false,
        };
        *slot = Some(instruction);
        true
    }
}
