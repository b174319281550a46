//! An index over a module's words.
//!
//! Nothing is parsed into a tree: the pass looks instructions up where they lie, and copies word for
//! word whatever it does not rewrite. The index checks only what the pass relies on. Beyond that, an
//! invalid module gives an error or invalid output, but never a panic.

mod file;
mod instruction;
mod preamble;
mod types;

pub use file::words_from_bytes;
pub(crate) use file::{BOUND_WORD, in_native_order};
pub(crate) use instruction::{
    HEADER_WORDS, Instruction, instructions, opcode_name, string_words, write,
};
pub(crate) use preamble::{FLOAT_MODES, FloatMode, Preamble};
pub(crate) use types::{Scalar, Shape};

use std::ops::Range;

use rspirv::grammar::{self, reflect};
use rustc_hash::FxHashMap;
use spirv::{Decoration, FPRoundingMode, Op};
use subnormal::Rounding;

use crate::Error;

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

    fn named(name: &str) -> Self {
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

/// The decorations of an id that bear on lowering.
#[derive(Clone, Copy, Default)]
pub(crate) struct Marks {
    pub relaxed: bool,
    pub non_uniform: bool,
    /// `NoContraction` or `FPFastMathMode` may forbid rearranging it.
    pub strict: bool,
    pub rounding: Option<Rounding>,
}

/// A function, from its `OpFunction` to past its `OpFunctionEnd`.
pub(crate) struct Function {
    pub id: u32,
    pub span: Range<usize>,
    pub callees: Vec<u32>,
}

pub(crate) struct Module<'m> {
    pub words: &'m [u32],
    pub preamble: Preamble<'m>,
    /// Types, constants and global variables.
    pub globals: Range<usize>,
    pub functions: Vec<Function>,
    /// The offset of each id's definition, or 0.
    definitions: Vec<u32>,
    sets: FxHashMap<u32, Set>,
    marks: FxHashMap<u32, Marks>,
}

impl<'m> Module<'m> {
    /// Indexes a module whose header has passed [`in_native_order`].
    pub fn read(words: &'m [u32]) -> Result<Self, Error> {
        let preamble = Preamble::read(words)?;
        let sets = preamble
            .imports
            .iter()
            .map(|import| (import.words[1], Set::named(&import.string(2))))
            .collect();
        let mut module = Self {
            words,
            globals: words.len()..words.len(),
            functions: Vec::new(),
            definitions: vec![0; words[BOUND_WORD] as usize],
            sets,
            marks: FxHashMap::default(),
            preamble,
        };
        let mut layout = Layout::Outside;
        let mut offset = HEADER_WORDS;
        while offset < words.len() {
            let instruction = Instruction::read(words, offset)?;
            module.define(&instruction)?;
            if offset >= module.preamble.end {
                module.place(&instruction, &mut layout)?;
            }
            offset = instruction.end();
        }
        if layout != Layout::Outside {
            return Err(Error::Invalid {
                offset,
                cause: "the module is cut short within a function".into(),
            });
        }
        let entries = module.preamble.entry_points.iter().map(|entry| &entry.words[2]);
        let mut called =
            entries.chain(module.functions.iter().flat_map(|function| &function.callees));
        if let Some(id) = called
            .find(|&&id| !module.definition(id).is_some_and(|function| function.is(Op::Function)))
        {
            return Err(Error::Invalid {
                offset,
                cause: format!("the module is cut short: function %{id} is never defined"),
            });
        }
        Ok(module)
    }

    fn define(&mut self, instruction: &Instruction) -> Result<(), Error> {
        // An unknown instruction that starts with a type and a new id has a result.
        let guessed = || {
            let &[_, type_id, id, ..] = instruction.words else { return None };
            let fresh = self.definitions.get(id as usize) == Some(&0);
            (instruction.op.is_none() && fresh && self.definition(type_id)?.op?.is_type())
                .then_some(id)
        };
        let Some(id) = instruction.result().or_else(guessed) else { return Ok(()) };
        let bound = self.definitions.len();
        let was_guessed = self.definition(id).is_some_and(|earlier| earlier.op.is_none());
        match self.definitions.get_mut(id as usize).filter(|_| id != 0) {
            Some(slot) if *slot == 0 || was_guessed => *slot = instruction.offset as u32,
            Some(_) => return Err(instruction.invalid(format_args!("defines %{id} a second time"))),
            None => {
                return Err(instruction
                    .invalid(format_args!("defines %{id}, outside the id bound of {bound}")));
            }
        }
        Ok(())
    }

    /// Follows the module's sections, functions and blocks.
    fn place(&mut self, instruction: &Instruction, layout: &mut Layout) -> Result<(), Error> {
        let op = instruction.op.unwrap_or(Op::Nop);
        let is_debug = (op.is_debug() && !reflect::is_location_debug(op)) || op.is_annotation();
        if !is_debug && instruction.op.is_some() {
            self.globals.start = self.globals.start.min(instruction.offset);
        }
        *layout = match (*layout, op) {
            (Layout::Outside, Op::Function) => {
                self.globals.end = self.globals.end.min(instruction.offset);
                self.functions.push(Function {
                    id: instruction.words[2],
                    span: instruction.offset..0,
                    callees: Vec::new(),
                });
                Layout::BetweenBlocks
            }
            (Layout::BetweenBlocks | Layout::MaybeInBlock, Op::FunctionEnd) => Layout::Outside,
            (Layout::BetweenBlocks | Layout::MaybeInBlock, Op::Label) => Layout::InBlock,
            (Layout::InBlock | Layout::MaybeInBlock, _) if reflect::is_block_terminator(op) => {
                Layout::BetweenBlocks
            }
            (_, Op::Function | Op::FunctionEnd | Op::Label) => {
                return Err(instruction.invalid("is out of place"));
            }
            (Layout::InBlock | Layout::MaybeInBlock, _) if instruction.op.is_none() => {
                Layout::MaybeInBlock
            }
            (same, _) => same,
        };
        match (op, self.functions.last_mut()) {
            (Op::FunctionEnd, Some(function)) => function.span.end = instruction.end(),
            (Op::FunctionCall, Some(function)) => function.callees.push(instruction.words[3]),
            (Op::Decorate, _) => self.mark(instruction.words[1], &instruction.words[2..]),
            (Op::GroupDecorate, _) => {
                self.mark_group(instruction.words[1], &instruction.words[2..])
            }
            _ => {}
        }
        Ok(())
    }

    fn mark(&mut self, id: u32, decoration: &[u32]) {
        match Decoration::from_u32(decoration[0]) {
            Some(Decoration::RelaxedPrecision) => self.marks.entry(id).or_default().relaxed = true,
            Some(Decoration::NonUniform) => self.marks.entry(id).or_default().non_uniform = true,
            Some(Decoration::NoContraction | Decoration::FPFastMathMode) => {
                self.marks.entry(id).or_default().strict = true
            }
            Some(Decoration::FPRoundingMode) => {
                let mode = decoration.get(1).copied().and_then(FPRoundingMode::from_u32);
                self.marks.entry(id).or_default().rounding = mode.map(|mode| match mode {
                    FPRoundingMode::RTE => Rounding::NearestEven,
                    FPRoundingMode::RTZ => Rounding::TowardZero,
                    FPRoundingMode::RTP => Rounding::Up,
                    FPRoundingMode::RTN => Rounding::Down,
                });
            }
            _ => {}
        }
    }

    fn mark_group(&mut self, group: u32, members: &[u32]) {
        let Some(&shared) = self.marks.get(&group) else { return };
        for &id in members {
            let own = self.marks.entry(id).or_default();
            own.relaxed |= shared.relaxed;
            own.strict |= shared.strict;
            own.non_uniform |= shared.non_uniform;
            own.rounding = own.rounding.or(shared.rounding);
        }
    }

    pub fn bound(&self) -> u32 {
        self.definitions.len() as u32
    }

    pub fn marks(&self, id: u32) -> Marks {
        self.marks.get(&id).copied().unwrap_or_default()
    }

    pub fn instructions(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = Instruction<'m>> + use<'m> {
        instructions(self.words, range)
    }

    #[inline]
    pub fn definition(&self, id: u32) -> Option<Instruction<'m>> {
        let offset = *self.definitions.get(id as usize).filter(|&&offset| offset != 0)?;
        Instruction::at(self.words, offset as usize)
    }

    /// The type of a value.
    pub fn type_of(&self, id: u32) -> Option<u32> {
        let definition = self.definition(id)?;
        if definition.op.is_some() { definition.result_type() } else { Some(definition.words[1]) }
    }

    /// The set and number of an extended instruction.
    pub fn extended(&self, instruction: &Instruction) -> Option<(Set, u32)> {
        matches!(instruction.op, Some(Op::ExtInst | Op::ExtInstWithForwardRefsKHR)).then(|| {
            (
                self.sets.get(&instruction.words[3]).copied().unwrap_or(Set::Unknown),
                instruction.words[4],
            )
        })
    }

    /// The id under which the module imports a set.
    pub fn import(&self, set: Set) -> Option<u32> {
        self.preamble.imports.iter().map(|import| import.words[1]).find(|id| self.sets[id] == set)
    }
}

/// Where the reader is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Outside,
    BetweenBlocks,
    InBlock,
    /// After an unknown instruction, which may have ended its block.
    MaybeInBlock,
}
