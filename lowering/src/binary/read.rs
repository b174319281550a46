//! Reading a module into the IR, in one walk over its words.
//!
//! The reader checks only what the passes rely on: that instructions are whole, that ids are defined
//! once, and that functions and blocks begin and end. Beyond that, an invalid module gives an error
//! or invalid output, but never a panic.

use rspirv::grammar::reflect;
use spirv::Op;

use super::{Code, HEADER_WORDS, Instruction};
use crate::Error;
use crate::ir::{Arena, Block, Function, Module, Preamble};

/// Reads a module whose header has passed [`in_native_order`](super::in_native_order).
pub(crate) fn read_module<'m>(words: &'m [u32], arena: &'m Arena) -> Result<Module<'m>, Error> {
    let preamble = Preamble::read(words)?;
    let start = preamble.end;
    let mut reader = Reader {
        words,
        module: Module::new(words, preamble, arena),
        within: Within::Annotations,
        start,
    };
    let mut offset = HEADER_WORDS;
    while offset < words.len() {
        let instruction = Instruction::read(words, offset)?;
        reader.module.define_read(instruction, offset)?;
        if offset >= start {
            reader.follow(&instruction, offset)?;
        }
        offset += instruction.words.len();
    }
    let cut_short =
        |cause| Err(Error::Invalid { offset, cause: format!("the module is cut short{cause}") });
    if reader.within.is_a_function() {
        return cut_short(" within a function".to_owned());
    }
    reader.enter(Within::Gap, offset..offset);

    let module = reader.module;
    let entries = module.preamble.entry_points.iter().map(|entry| &entry.words[2]);
    let called = entries.chain(module.functions.iter().flat_map(|function| &function.callees));
    let is_function = |id: u32| module.definition(id).is_some_and(|found| found.is(Op::Function));
    let missing = called.copied().find(|&id| !is_function(id));
    match missing {
        Some(id) => cut_short(format!(": function %{id} is never defined")),
        None => Ok(module),
    }
}

/// The run of instructions that the reader is in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Annotations,
    Globals,
    /// From an `OpFunction` to its first label.
    Head,
    /// A block's body. An unknown instruction may be a terminator, so after one the block may end.
    Body {
        may_end: bool,
    },
    /// From a block's merge instruction or terminator to the next label.
    Exit {
        may_end: bool,
    },
    /// Between two functions.
    Gap,
}

impl Within {
    fn is_a_function(self) -> bool {
        !matches!(self, Self::Annotations | Self::Globals | Self::Gap)
    }

    fn may_end(self) -> bool {
        matches!(self, Self::Head | Self::Body { may_end: true } | Self::Exit { may_end: true })
    }
}

struct Reader<'m> {
    words: &'m [u32],
    module: Module<'m>,
    within: Within,
    /// The offset at which the run began.
    start: usize,
}

impl Reader<'_> {
    fn follow(&mut self, instruction: &Instruction, offset: usize) -> Result<(), Error> {
        // An instruction either starts the next run, or stands between two.
        let (starts, parts) = (offset..offset, offset..offset + instruction.words.len());
        let Some(op) = instruction.op else {
            if let Within::Body { may_end } | Within::Exit { may_end } = &mut self.within {
                *may_end = true;
            }
            return Ok(());
        };
        let is_annotation =
            (op.is_debug() && !reflect::is_location_debug(op)) || op.is_annotation();
        match (self.within, op) {
            (within, Op::Function) if !within.is_a_function() => {
                self.enter(Within::Head, starts);
                self.module
                    .functions
                    .push(Function { id: instruction.words[2], ..Function::default() });
            }
            (within, Op::FunctionEnd) if within.may_end() => self.enter(Within::Gap, parts),
            (within, Op::Label) if within.may_end() => {
                self.enter(Within::Body { may_end: false }, parts);
                let block = Block { label: instruction.words[1], ..Block::default() };
                self.module
                    .functions
                    .last_mut()
                    .into_iter()
                    .for_each(|function| function.blocks.push(block));
            }
            (_, Op::Function | Op::FunctionEnd | Op::Label) => {
                return Err(instruction.invalid(offset, "is out of place"));
            }
            (Within::Annotations, _) if is_annotation => self.module.note_annotation(instruction),
            (Within::Annotations, _) => self.enter(Within::Globals, starts),
            (Within::Body { .. }, Op::LoopMerge | Op::SelectionMerge) => {
                self.enter(Within::Exit { may_end: false }, starts)
            }
            (Within::Body { .. }, _) if reflect::is_block_terminator(op) => {
                self.enter(Within::Exit { may_end: true }, starts)
            }
            (Within::Exit { .. }, _) if reflect::is_block_terminator(op) => {
                self.within = Within::Exit { may_end: true }
            }
            (_, Op::FunctionCall) => {
                let callees =
                    self.module.functions.last_mut().map(|function| &mut function.callees);
                callees.into_iter().for_each(|callees| callees.push(instruction.words[3]));
            }
            _ => {}
        }
        Ok(())
    }

    /// Gives the run that ends at the start of `gap` its place, and begins the next at its end.
    fn enter(&mut self, next: Within, gap: std::ops::Range<usize>) {
        let code = Code(&self.words[self.start..gap.start]);
        match (self.within, self.module.functions.last_mut()) {
            (Within::Annotations, _) => self.module.annotations.push(code),
            (Within::Globals, _) | (_, None) => self.module.globals.push(code),
            (Within::Head, Some(function)) => function.head = code,
            (Within::Gap, Some(function)) => function.after = code,
            (Within::Body { .. }, Some(function)) => {
                function.blocks.last_mut().into_iter().for_each(|block| block.body = code)
            }
            (Within::Exit { .. }, Some(function)) => {
                function.blocks.last_mut().into_iter().for_each(|block| block.exit = code)
            }
        }
        (self.within, self.start) = (next, gap.end);
    }
}
