//! Counting instructions for the report, and naming them for errors.

use std::collections::{BTreeMap, BTreeSet};

use spirv::Op;

use super::block::Markers;
use crate::module::{Instruction, Module, Set, opcode_name};
use crate::{SourceLine, Tally, Treatment};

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

pub(super) fn name(module: &Module, instruction: &Instruction) -> String {
    Name::of(module, instruction).text()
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

pub(super) fn line(module: &Module, markers: &Markers) -> Option<SourceLine> {
    source_line(module, location(module, markers)?)
}

pub(super) struct Ledger {
    entries: BTreeMap<(Treatment, Name), (usize, BTreeSet<Location>)>,
    /// Instructions with this id or a higher one do not count.
    first_copy: u32,
}

impl Ledger {
    pub fn new(first_copy: u32) -> Self {
        Self { entries: BTreeMap::new(), first_copy }
    }

    pub fn note(
        &mut self,
        module: &Module,
        instruction: &Instruction,
        markers: &Markers,
        treatment: Treatment,
    ) {
        if instruction.result().is_some_and(|id| id >= self.first_copy) {
            return;
        }
        let (count, locations) =
            self.entries.entry((treatment, Name::of(module, instruction))).or_default();
        *count += 1;
        locations.extend(location(module, markers));
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn tallies(&self, module: &Module) -> Vec<Tally> {
        let tallies = self.entries.iter().map(|(&(treatment, name), (count, locations))| {
            let lines = locations.iter().filter_map(|&location| source_line(module, location));
            Tally { name: name.text(), treatment, count: *count, lines: lines.collect() }
        });
        tallies.collect()
    }
}
