//! The account of float instructions: counting them for the report, and refusing them by name.

use std::collections::{BTreeMap, BTreeSet};

use spirv::Op;
use subnormal::format::Format;

use crate::binary::{Code, Instruction, opcode_name};
use crate::expand::{Demand, Entry};
use crate::ir::{Block, Markers, Module, Set};
use crate::plan::{Plan, float_types};
use crate::{Error, Floats, SourceLine, Tally, Treatment};

/// An opcode, or an instruction of an extended set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Name(Option<Set>, u32);

impl Name {
    fn of(module: &Module, instruction: &Instruction) -> Self {
        module
            .extended(instruction)
            .map_or(Self(None, instruction.words[0] & 0xFFFF), |(set, number)| {
                Self(Some(set), number)
            })
    }

    fn text(self) -> String {
        let Self(Some(set), number) = self else { return opcode_name(self.1) };
        set.grammar(number).map_or_else(
            || format!("extended instruction {number}"),
            |grammar| grammar.opname.into(),
        )
    }
}

/// The floats of an instruction's result or, if that has none, of its operands.
fn floats(module: &Module, instruction: &Instruction) -> Floats {
    let mut types = float_types(module, instruction).into_iter().flatten();
    match types.find(|&id| module.float_width(id).is_some()).map(|id| module.float_format(id)) {
        Some(Some(Format::HALF)) => Floats::F16,
        Some(Some(Format::BFLOAT)) => Floats::Bf16,
        Some(Some(Format::DOUBLE)) => Floats::F64,
        Some(None) => Floats::Other,
        _ => Floats::F32,
    }
}

/// The id of a file's name, and a line in it.
type Location = (u32, u32);

fn location(module: &Module, markers: &Markers) -> Option<Location> {
    let plain =
        markers.line.filter(|line| line.is(Op::Line)).map(|line| (line.words[1], line.words[2]));
    plain.or_else(|| {
        let &[_, _, source, line, ..] = markers.debug_line?.operands() else { return None };
        Some((*module.definition(source)?.operands().get(2)?, module.literal(line)?))
    })
}

/// Reads no more of a name than a path can have, so that many lines cannot multiply a huge one.
fn source_line(module: &Module, (file, line): Location) -> Option<SourceLine> {
    const LONGEST_PATH_WORDS: usize = 256;
    let mut name = module.definition(file).filter(|name| name.is(Op::String))?;
    name.words = &name.words[..name.words.len().min(LONGEST_PATH_WORDS)];
    Some(SourceLine { file: name.string(2), line })
}

/// An instruction, with what it takes to say where in the source it is.
#[derive(Clone, Copy)]
pub(crate) struct Located<'a, 'm> {
    pub module: &'a Module<'m>,
    pub instruction: Instruction<'m>,
    pub markers: Markers<'m>,
}

impl<'a, 'm> Located<'a, 'm> {
    /// Each instruction of a block's body, with the markers that are in force there.
    pub fn within(module: &'a Module<'m>, block: &Block<'m>) -> impl Iterator<Item = Self> {
        Self::among(module, block.body)
    }

    /// The same for any run of code that starts with no marker in force.
    pub fn among(module: &'a Module<'m>, code: Code<'m>) -> impl Iterator<Item = Self> {
        let mut markers = Markers::default();
        code.instructions().map(move |instruction| {
            markers.follow(module, instruction);
            Self { module, instruction, markers }
        })
    }

    /// The error that refuses the instruction by name.
    pub fn refusal(self, reason: &'static str) -> Error {
        let Self { module, instruction, markers } = self;
        Error::Unsupported {
            name: Name::of(module, &instruction).text(),
            offset: module.origin(&instruction),
            line: location(module, &markers).and_then(|location| source_line(module, location)),
            reason,
        }
    }
}

pub(crate) struct Ledger {
    entries: BTreeMap<(Treatment, Name, Floats), (usize, BTreeSet<Location>)>,
    /// Instructions with this id or a higher one do not count: they repeat a loop's turn.
    pub first_repeat: u32,
    /// Nor do these, which do the work of instructions that are counted already.
    stand_ins: BTreeSet<u32>,
    allows_native: bool,
}

impl Ledger {
    pub fn new(allows_native: bool) -> Self {
        Self {
            entries: BTreeMap::new(),
            first_repeat: u32::MAX,
            stand_ins: BTreeSet::new(),
            allows_native,
        }
    }

    pub fn note(
        &mut self,
        Located { module, instruction, markers }: Located,
        treatment: Treatment,
    ) {
        if instruction
            .result()
            .is_some_and(|id| id >= self.first_repeat || self.stand_ins.contains(&id))
        {
            return;
        }
        let key = (treatment, Name::of(module, &instruction), floats(module, &instruction));
        let (count, locations) = self.entries.entry(key).or_default();
        *count += 1;
        locations.extend(location(module, &markers));
    }

    /// Notes an instruction whose arithmetic the new instruction `id` does.
    pub fn stand_in(&mut self, located: Located, treatment: Treatment, id: u32) {
        self.note(located, treatment);
        self.stand_ins.insert(id);
    }

    /// Whether a float instruction is to be lowered. One that is not is noted, or refused.
    pub fn admit(&mut self, located: Located, entry: Entry, plan: &Plan) -> Result<bool, Error> {
        match Demand::of(located.module, &located.instruction, entry, plan) {
            Demand::Lower => return Ok(true),
            Demand::Leave(treatment) => self.note(located, treatment),
            Demand::Refuse(reason) => self.refuse(located, reason)?,
        }
        Ok(false)
    }

    /// Refuses a float instruction or, where that is allowed, notes it as native.
    pub fn refuse(&mut self, located: Located, reason: &'static str) -> Result<(), Error> {
        if !self.allows_native {
            return Err(located.refusal(reason));
        }
        self.note(located, Treatment::Native);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn tallies(&self, module: &Module) -> Vec<Tally> {
        let tallies =
            self.entries.iter().map(|(&(treatment, name, floats), (count, locations))| {
                let lines = locations.iter().filter_map(|&location| source_line(module, location));
                Tally {
                    name: name.text(),
                    floats,
                    treatment,
                    count: *count,
                    lines: lines.collect(),
                }
            });
        tallies.collect()
    }
}
