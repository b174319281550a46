//! The form in which the passes see a module: functions of blocks, and a table of its ids.
//!
//! Control flow is structure here, but instructions stay words. A [`Code`] is a run of them, which
//! points into the input until a pass replaces it. So whatever no pass understands, down to an
//! opcode that is newer than the grammar, goes through word for word, and reading copies nothing.
//!
//! These hold between passes:
//!
//! - Every id has one definition, which dominates its uses as SPIR-V demands.
//! - [`Module::definition`] finds it, for the input's ids and for those of [adopted](Module::adopt)
//!   code. Code from a [`Builder`](crate::builder::Builder) is indexed only for the few passes that
//!   [ask](Module::define_all).
//! - Names and decorations are still the input's. A pass only records an id's twins and its
//!   [`Fate`], and the last pass brings the annotations into line.

mod function;
mod ids;
mod markers;
mod operands;
mod preamble;
mod types;

pub(crate) use function::{Block, ControlFlow, Function};
pub(crate) use ids::Fate;
pub(crate) use markers::Markers;
pub(crate) use operands::Set;
pub(crate) use preamble::{FLOAT_MODES, FloatMode, Preamble};
pub(crate) use types::{Scalar, Shape};

use std::cell::Cell;

use rustc_hash::FxHashMap;
use spirv::Capability;

use crate::Error;
use crate::binary::{BOUND_WORD, Code, HEADER_WORDS, Instruction};
use ids::Ids;

/// Holds the code that passes write, for as long as the input lives.
pub(crate) type Arena = typed_arena::Arena<Box<[u32]>>;

pub(crate) struct Module<'m> {
    pub preamble: Preamble<'m>,
    /// Names, source text and decorations.
    pub annotations: Vec<Code<'m>>,
    /// Types, constants and global variables.
    pub globals: Vec<Code<'m>>,
    pub functions: Vec<Function<'m>>,
    /// The capabilities that new code needs, which the preamble may lack.
    pub needed: Vec<Capability>,
    /// Those of the preamble that the code no longer needs.
    pub withdrawn: Vec<Capability>,
    /// An input variable that the fragment shaders must list, if they do not.
    pub new_fragment_input: Option<u32>,
    /// The id of the set of math functions, if new code is the first to import it.
    pub new_import: Option<u32>,
    input: &'m [u32],
    ids: Ids<'m>,
    sets: FxHashMap<u32, Set>,
    arena: &'m Arena,
    /// The words that the current pass has written.
    written: Cell<usize>,
}

impl<'m> Module<'m> {
    /// A module with only its preamble, which the reader goes on to fill.
    pub fn new(input: &'m [u32], preamble: Preamble<'m>, arena: &'m Arena) -> Self {
        let set = |import: &Instruction| (import.words[1], Set::named(&import.string(2)));
        Self {
            sets: preamble.imports.iter().map(set).collect(),
            preamble,
            annotations: Vec::new(),
            globals: Vec::new(),
            functions: Vec::new(),
            needed: Vec::new(),
            withdrawn: Vec::new(),
            new_fragment_input: None,
            new_import: None,
            input,
            ids: Ids::new(input[BOUND_WORD]),
            arena,
            written: Cell::new(0),
        }
    }

    /// The input's header.
    pub fn header(&self) -> &'m [u32] {
        &self.input[..HEADER_WORDS]
    }

    pub fn global_instructions(&self) -> impl Iterator<Item = Instruction<'m>> {
        self.globals.iter().flat_map(|code| code.instructions())
    }

    /// The id under which the module imports a set.
    pub fn import(&self, set: Set) -> Option<u32> {
        self.preamble.imports.iter().map(|import| import.words[1]).find(|id| self.sets[id] == set)
    }

    /// The id of `GLSL.std.450`, which is imported now if it has not been.
    pub fn import_glsl(&mut self) -> Result<u32, Error> {
        if let Some(id) = self.import(Set::Glsl).or(self.new_import) {
            return Ok(id);
        }
        let id = self.fresh()?;
        self.sets.insert(id, Set::Glsl);
        Ok(*self.new_import.insert(id))
    }

    /// Indexes the code that builders have written, for a pass that must look into it.
    pub fn define_all(&mut self) {
        let functions = self.functions.iter_mut().flat_map(Function::runs_mut).map(|code| *code);
        let runs: Vec<Code> = self.globals.iter().copied().chain(functions).collect();
        runs.into_iter().for_each(|code| self.define(code));
    }

    /// Starts a new count of written words. A pass may replace what the one before it wrote.
    pub fn begin_pass(&self) {
        self.written.set(0);
    }

    /// Refuses to go on if this pass has written more than a module may hold, with `pending` words.
    pub fn check_size(&self, pending: usize) -> Result<(), Error> {
        crate::check_size(self.written.get() + pending)
    }

    /// Gives new code a lasting place.
    pub fn keep(&self, words: Vec<u32>) -> Result<Code<'m>, Error> {
        self.check_size(words.len())?;
        self.written.set(self.written.get() + words.len());
        Ok(Code(self.arena.alloc(words.into_boxed_slice())))
    }

    /// Keeps new code, and makes it the definition of its results.
    pub fn adopt(&mut self, words: Vec<u32>) -> Result<Code<'m>, Error> {
        self.keep(words).inspect(|&code| self.define(code))
    }

    /// Lets `change` work on each function in turn, with the rest of the module at hand.
    pub fn change_functions(
        &mut self,
        mut change: impl FnMut(&mut Self, &mut Function<'m>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut functions = std::mem::take(&mut self.functions);
        let outcome = functions.iter_mut().try_for_each(|function| change(self, function));
        self.functions = functions;
        outcome
    }
}
