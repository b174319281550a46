//! What is known of each id: its definition, where it came from, and its decorations.

use rustc_hash::FxHashMap;
use spirv::{Decoration, FPRoundingMode, Op};
use subnormal::Rounding;

use super::Module;
use crate::Error;
use crate::binary::{Code, Instruction};

/// The annotations of an id that bear on lowering.
#[derive(Clone, Copy, Default)]
pub(crate) struct Marks {
    pub named: bool,
    pub relaxed: bool,
    pub non_uniform: bool,
    /// `NoContraction` or `FPFastMathMode` may forbid rearranging it.
    pub strict: bool,
    pub rounding: Option<Rounding>,
}

/// What the passes have done with an id's instruction, which decides where its annotations go.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Fate {
    #[default]
    Kept,
    /// Other code computes the id. It keeps its name, and loses its decorations about arithmetic.
    Replaced,
    /// The instruction has this new id, and takes its decorations along. Its old id and its name
    /// have gone to its mended result.
    Renamed(u32),
    /// The id is gone, and so are its annotations.
    Removed,
}

#[derive(Clone, Copy)]
struct Definition<'m> {
    instruction: Instruction<'m>,
    /// The offset in the input of the instruction that it stems from.
    origin: u32,
    fate: Fate,
}

#[derive(Default)]
pub(super) struct Ids<'m> {
    /// For each id below the bound, one more than its index in `definitions`, or 0.
    slots: Vec<u32>,
    definitions: Vec<Definition<'m>>,
    marks: FxHashMap<u32, Marks>,
    /// The twins of each of the input's ids, and the reverse.
    twins: FxHashMap<u32, Vec<u32>>,
    originals: FxHashMap<u32, u32>,
}

impl<'m> Ids<'m> {
    pub fn new(bound: u32) -> Self {
        Self { slots: vec![0; bound as usize], ..Self::default() }
    }

    #[inline]
    fn index(&self, id: u32) -> Option<usize> {
        (*self.slots.get(id as usize)? as usize).checked_sub(1)
    }

    #[inline]
    fn get(&self, id: u32) -> Option<&Definition<'m>> {
        self.definitions.get(self.index(id)?)
    }

    fn insert(&mut self, id: u32, definition: Definition<'m>) {
        self.definitions.push(definition);
        self.slots[id as usize] = self.definitions.len() as u32;
    }
}

impl<'m> Module<'m> {
    /// One more than the highest id.
    pub fn bound(&self) -> u32 {
        self.ids.slots.len() as u32
    }

    /// Sets aside the ids below a higher bound.
    pub fn raise_bound(&mut self, bound: u32) -> Result<(), Error> {
        crate::check_bound(bound).map(|()| self.ids.slots.resize(bound as usize, 0))
    }

    /// An id that nothing defines yet.
    pub fn fresh(&mut self) -> Result<u32, Error> {
        self.raise_bound(self.bound() + 1).map(|()| self.bound() - 1)
    }

    /// A new id for a copy of an instruction. It shares the original's annotations, and errors
    /// about it point to the original.
    pub fn twin(&mut self, id: u32) -> Result<u32, Error> {
        let twin = self.fresh()?;
        let ids = &mut self.ids;
        let original = ids.originals.get(&id).copied().unwrap_or(id);
        ids.originals.insert(twin, original);
        ids.twins.entry(original).or_default().push(twin);
        ids.marks.extend(ids.marks.get(&id).map(|&marks| (twin, marks)));
        if let Some(&definition) = ids.get(id) {
            ids.insert(twin, definition);
        }
        Ok(twin)
    }

    /// One of the input's ids, and its twins.
    pub fn with_twins(&self, id: u32) -> impl Iterator<Item = u32> {
        [id].into_iter().chain(self.ids.twins.get(&id).into_iter().flatten().copied())
    }

    #[inline]
    pub fn definition(&self, id: u32) -> Option<Instruction<'m>> {
        self.ids.get(id).map(|definition| definition.instruction)
    }

    /// The type of a value.
    pub fn type_of(&self, id: u32) -> Option<u32> {
        let definition = self.definition(id)?;
        if definition.op.is_some() { definition.result_type() } else { Some(definition.words[1]) }
    }

    pub fn marks(&self, id: u32) -> Marks {
        self.ids.marks.get(&id).copied().unwrap_or_default()
    }

    pub fn fate(&self, id: u32) -> Fate {
        self.ids.get(id).map_or(Fate::Kept, |definition| definition.fate)
    }

    pub fn set_fate(&mut self, id: u32, fate: Fate) {
        // The first word stands: an instruction that is renamed has its old id replaced too.
        if let Some(index) = self.ids.index(id).filter(|_| self.fate(id) == Fate::Kept) {
            self.ids.definitions[index].fate = fate;
        }
    }

    /// The offset in the input of an instruction, or of the one that it stems from.
    pub fn origin(&self, instruction: &Instruction) -> usize {
        let defined = instruction.result().and_then(|id| self.ids.get(id));
        let bytes = instruction.words.as_ptr().addr().wrapping_sub(self.input.as_ptr().addr());
        let own = Some(bytes / size_of::<u32>()).filter(|&offset| offset < self.input.len());
        own.or(defined.map(|definition| definition.origin as usize)).unwrap_or_default()
    }

    /// The error for an instruction that breaks a rule.
    pub fn invalid(&self, instruction: &Instruction, cause: impl std::fmt::Display) -> Error {
        instruction.invalid(self.origin(instruction), cause)
    }

    /// Makes new code the definition of the ids that are its results.
    pub fn define(&mut self, code: Code<'m>) {
        for instruction in code.instructions() {
            let Some(id) = instruction.result().filter(|&id| id < self.bound()) else { continue };
            match self.ids.index(id) {
                Some(index) => self.ids.definitions[index].instruction = instruction,
                None => {
                    self.ids.insert(id, Definition { instruction, origin: 0, fate: Fate::Kept })
                }
            }
        }
    }

    /// Notes the result of an instruction of the input, which must be a new id within the bound.
    pub fn define_read(
        &mut self,
        instruction: Instruction<'m>,
        offset: usize,
    ) -> Result<(), Error> {
        // An unknown instruction that starts with a type and a new id has a result.
        let guessed = || {
            let &[_, type_id, id, ..] =
                instruction.words.get(..3).filter(|_| instruction.op.is_none())?
            else {
                return None;
            };
            let is_new = self.ids.slots.get(id as usize) == Some(&0);
            (is_new && self.definition(type_id)?.op?.is_type()).then_some(id)
        };
        let Some(id) = instruction.result().or_else(guessed) else { return Ok(()) };
        let bound = self.bound();
        if !(1..bound).contains(&id) {
            let cause = format_args!("defines %{id}, outside the id bound of {bound}");
            return Err(instruction.invalid(offset, cause));
        }
        if self.definition(id).is_some_and(|earlier| earlier.op.is_some()) {
            return Err(instruction.invalid(offset, format_args!("defines %{id} a second time")));
        }
        self.ids.insert(id, Definition { instruction, origin: offset as u32, fate: Fate::Kept });
        Ok(())
    }

    /// Takes note of a name or a decoration of the input.
    pub fn note_annotation(&mut self, annotation: &Instruction) {
        let marks = &mut self.ids.marks;
        match (annotation.op, annotation.operands()) {
            (Some(Op::Name), &[id, ..]) => marks.entry(id).or_default().named = true,
            (Some(Op::Decorate), &[id, decoration, ref rest @ ..]) => {
                if let Some(new) = Marks::of(decoration, rest.first().copied()) {
                    marks.entry(id).or_default().add(new);
                }
            }
            (Some(Op::GroupDecorate), &[group, ref members @ ..]) => {
                if let Some(&shared) = marks.get(&group) {
                    members.iter().for_each(|&id| marks.entry(id).or_default().add(shared));
                }
            }
            _ => {}
        }
    }
}

impl Marks {
    /// What a decoration means, if anything.
    fn of(decoration: u32, operand: Option<u32>) -> Option<Self> {
        let none = Self::default();
        Some(match Decoration::from_u32(decoration)? {
            Decoration::RelaxedPrecision => Self { relaxed: true, ..none },
            Decoration::NonUniform => Self { non_uniform: true, ..none },
            Decoration::NoContraction | Decoration::FPFastMathMode => Self { strict: true, ..none },
            Decoration::FPRoundingMode => {
                let rounding = match FPRoundingMode::from_u32(operand?)? {
                    FPRoundingMode::RTE => Rounding::NearestEven,
                    FPRoundingMode::RTZ => Rounding::TowardZero,
                    FPRoundingMode::RTP => Rounding::Up,
                    FPRoundingMode::RTN => Rounding::Down,
                };
                Self { rounding: Some(rounding), ..none }
            }
            _ => return None,
        })
    }

    /// Adds the other's decorations.
    fn add(&mut self, other: Self) {
        self.relaxed |= other.relaxed;
        self.non_uniform |= other.non_uniform;
        self.strict |= other.strict;
        self.rounding = self.rounding.or(other.rounding);
    }
}
