//! The start of a module: capabilities, entry points and execution modes.

use spirv::{Capability, ExecutionMode, Op};

use crate::Error;
use crate::binary::{Code, HEADER_WORDS, Instruction};

/// The execution modes of `SPV_KHR_float_controls`, each with the capability that it needs.
pub(crate) const FLOAT_MODES: [(ExecutionMode, Capability); 5] = [
    (ExecutionMode::DenormPreserve, Capability::DenormPreserve),
    (ExecutionMode::DenormFlushToZero, Capability::DenormFlushToZero),
    (ExecutionMode::SignedZeroInfNanPreserve, Capability::SignedZeroInfNanPreserve),
    (ExecutionMode::RoundingModeRTE, Capability::RoundingModeRTE),
    (ExecutionMode::RoundingModeRTZ, Capability::RoundingModeRTZ),
];

/// A float mode of an entry point's function, for one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FloatMode {
    pub function: u32,
    pub mode: ExecutionMode,
    pub width: u32,
}

impl FloatMode {
    /// `FPFastMathDefault` has no width of its own, and counts as width 0.
    pub fn of(instruction: &Instruction) -> Option<Self> {
        let (&[_, function, mode, width, ..], Some(Op::ExecutionMode | Op::ExecutionModeId)) =
            (instruction.words, instruction.op)
        else {
            return None;
        };
        let mode = ExecutionMode::from_u32(mode)?;
        if mode == ExecutionMode::FPFastMathDefault {
            return Some(Self { function, mode, width: 0 });
        }
        FLOAT_MODES.iter().any(|(known, _)| *known == mode).then_some(Self {
            function,
            mode,
            width,
        })
    }
}

/// All that deciding whether to lower a module needs.
pub(crate) struct Preamble<'m> {
    /// Sorted.
    capabilities: Vec<u32>,
    extensions: Vec<Instruction<'m>>,
    pub entry_points: Vec<Instruction<'m>>,
    /// Sorted.
    pub modes: Vec<FloatMode>,
    pub imports: Vec<Instruction<'m>>,
    /// All of its instructions.
    pub code: Code<'m>,
    /// The offset in the input of the first instruction after the execution modes.
    pub end: usize,
}

impl<'m> Preamble<'m> {
    pub fn read(words: &'m [u32]) -> Result<Self, Error> {
        let mut preamble = Self {
            capabilities: Vec::new(),
            extensions: Vec::new(),
            entry_points: Vec::new(),
            modes: Vec::new(),
            imports: Vec::new(),
            code: Code::default(),
            end: HEADER_WORDS,
        };
        let mut has_memory_model = false;
        while preamble.end < words.len() {
            let instruction = Instruction::read(words, preamble.end)?;
            match instruction.op {
                Some(Op::Capability) => preamble.capabilities.push(instruction.words[1]),
                Some(Op::ExtInstImport) => preamble.imports.push(instruction),
                Some(Op::MemoryModel) => has_memory_model = true,
                Some(Op::EntryPoint) => preamble.entry_points.push(instruction),
                Some(Op::ExecutionMode | Op::ExecutionModeId) => {
                    preamble.modes.extend(FloatMode::of(&instruction))
                }
                Some(Op::Extension) => preamble.extensions.push(instruction),
                Some(Op::SamplerImageAddressingModeNV) => {}
                Some(Op::ConditionalCapabilityINTEL | Op::ConditionalExtensionINTEL) => {}
                // An unknown instruction belongs here only if what must be here is still to come.
                None if !has_memory_model || preamble.entry_points.is_empty() => {}
                _ => break,
            }
            preamble.end += instruction.words.len();
        }
        preamble.code = Code(&words[HEADER_WORDS..preamble.end]);
        preamble.capabilities.sort_unstable();
        preamble.modes.sort_unstable();
        let is_library = preamble.has(Capability::Linkage) || preamble.has(Capability::GraphARM);
        let missing = match (has_memory_model, preamble.entry_points.is_empty() && !is_library) {
            (false, _) => "OpMemoryModel",
            (true, true) => "OpEntryPoint",
            (true, false) => return Ok(preamble),
        };
        let state = if preamble.end == words.len() { "is cut short: it has" } else { "has" };
        Err(Error::Invalid {
            offset: preamble.end,
            cause: format!("the module {state} no {missing}"),
        })
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.binary_search(&(capability as u32)).is_ok()
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|extension| extension.string(1) == name)
    }

    pub fn declares(&self, function: u32, mode: ExecutionMode, width: u32) -> bool {
        self.modes.binary_search(&FloatMode { function, mode, width }).is_ok()
    }

    /// Whether the module is for OpenCL and not for a graphics API.
    pub fn is_kernel(&self) -> bool {
        self.has(Capability::Kernel)
    }
}
