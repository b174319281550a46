//! Reading and writing a part of something, whatever [form](super::forms) it is in.
//!
//! The indices of an access chain or of an `OpCompositeExtract` go by the old types. Following them
//! through a form gives a [`Place`]. What is read from a place or written to it is always in the form
//! of a value.

use std::rc::Rc;

use spirv::{Decoration, ExecutionModel, MemoryAccess, Op, StorageClass};

use super::forms::{Form, Parts};
use super::{Halt, MISFIT, Outcome, Retyper};

#[derive(Clone, Copy)]
pub(super) enum Index {
    Known(u32),
    /// The id of an index that is computed at run time.
    Computed(u32),
}

/// A pointer that the output has.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub id: u32,
    pub class: u32,
    /// Whether the pointers that are derived from it need the `NonUniform` decoration.
    pub is_non_uniform: bool,
}

/// What a place is a part of.
pub(super) enum Root {
    /// With the memory operands of its loads or stores.
    Memory(Pointer, Vec<u32>),
    /// A write to it makes a new value, whose id takes this one's place.
    Value { id: u32, type_id: u32 },
}

#[derive(Clone)]
pub(super) struct Place {
    /// The indices from the root on, in the new types.
    pub path: Vec<Index>,
    view: View,
}

/// What a place is of the object at the end of its path.
#[derive(Clone)]
enum View {
    /// All of it or, if the form is spread, two of its members.
    Whole(Rc<Form>),
    /// A column of a row-major matrix.
    Column { row: Rc<Form>, column: u32, index: Index },
    /// A double in a `uvec4`, which starts at this component.
    Lanes(u32),
    /// The double that a computed index picks from a vector in halves.
    Picked { vector: Rc<Form>, index: u32 },
}

impl Place {
    pub fn whole(form: Rc<Form>) -> Self {
        Self { path: Vec::new(), view: View::Whole(form) }
    }

    /// Its form, if it is one object in the output.
    pub fn object(&self) -> Option<&Rc<Form>> {
        match &self.view {
            View::Whole(form) if !form.is_spread() => Some(form),
            _ => None,
        }
    }

    /// The part that an index of the old type picks.
    pub fn step(mut self, index: Index) -> Outcome<Self> {
        let form = match self.view {
            View::Whole(form) => form,
            View::Column { row, index: column, .. } => {
                self.path.push(index);
                return Self { view: View::Whole(row), ..self }.step(column);
            }
            View::Lanes(_) | View::Picked { .. } => return Err(MISFIT),
        };
        self.view = match (&form.parts, index) {
            (Parts::List { element, .. }, _) => {
                self.path.push(index);
                View::Whole(element.clone())
            }
            (Parts::Struct(members), Index::Known(index)) => {
                let (new, member) = members.get(index as usize).ok_or(MISFIT)?;
                self.path.extend((!member.is_spread()).then_some(Index::Known(*new)));
                View::Whole(member.clone())
            }
            (&Parts::Rows { ref row, column, .. }, _) => {
                View::Column { row: row.clone(), column, index }
            }
            (Parts::Halves { .. }, Index::Computed(index)) => {
                View::Picked { vector: form.clone(), index }
            }
            (&Parts::Halves { ref double, length, first }, Index::Known(index)) => {
                let index = index.min(length - 1);
                self.path.extend((length > 2).then_some(Index::Known(first + index / 2)));
                match (length, index) {
                    (3, 2) => View::Whole(double.clone()),
                    _ => View::Lanes(index % 2 * 2),
                }
            }
            (Parts::None | Parts::Struct(_), _) => return Err(MISFIT),
        };
        Ok(self)
    }

    fn part(&self, index: u32) -> Outcome<Self> {
        self.clone().step(Index::Known(index))
    }

    /// The old type of a place that has parts.
    fn old_type(&self) -> Outcome<u32> {
        match &self.view {
            View::Whole(form) => Ok(form.old),
            View::Column { column, .. } => Ok(*column),
            View::Lanes(_) | View::Picked { .. } => Err(MISFIT),
        }
    }
}

impl Root {
    /// Weakens a promise of alignment, for an access to a piece of what it was made for.
    fn for_pieces(&mut self) {
        const WORD_BYTES: u32 = 4;
        if let Self::Memory(_, operands) = self
            && let [mask, alignment, ..] = &mut operands[..]
            && *mask & MemoryAccess::ALIGNED.bits() != 0
        {
            *alignment = WORD_BYTES.min(*alignment);
        }
    }
}

impl Retyper<'_, '_> {
    pub(super) fn read(&mut self, root: &mut Root, place: &Place) -> Outcome<u32> {
        self.out.check_limits()?;
        if let Some(form) = place.object() {
            let value = self.fetch(root, &place.path, form.id)?;
            let wanted = self.new_type(form.old);
            return match form.parts {
                _ if form.id == wanted => Ok(value),
                Parts::None => self.reinterpret(value, wanted),
                _ => {
                    let mut root = Root::Value { id: value, type_id: form.id };
                    self.gather(&mut root, &Place::whole(form.clone()))
                }
            };
        }
        root.for_pieces();
        match &place.view {
            &View::Lanes(first) => {
                let [pair, half] = [2, 4].map(|count| self.out.words(count));
                let half = self.fetch(root, &place.path, half)?;
                Ok(self.out.value(Op::VectorShuffle, pair, &[half, half, first, first + 1]))
            }
            View::Picked { vector, index } => {
                let vector = Place { path: place.path.clone(), view: View::Whole(vector.clone()) };
                let doubles = self.read_parts(root, &vector)?;
                self.pick(&doubles, *index)
            }
            _ => self.gather(root, place),
        }
    }

    /// Reads a place part by part.
    fn gather(&mut self, root: &mut Root, place: &Place) -> Outcome<u32> {
        let parts = self.read_parts(root, place)?;
        self.assemble(&self.value_form(place.old_type()?), &parts)
    }

    fn read_parts(&mut self, root: &mut Root, place: &Place) -> Outcome<Vec<u32>> {
        let length = match &place.view {
            View::Whole(form) => form.length()?,
            _ => self.value_form(place.old_type()?).length()?,
        };
        (0..length).map(|index| self.read(root, &place.part(index)?)).collect()
    }

    /// The parts of a value of an old type.
    pub(super) fn parts(&mut self, id: u32, old_type: u32) -> Outcome<Vec<u32>> {
        let form = self.value_form(old_type);
        self.read_parts(&mut Root::Value { id, type_id: form.id }, &Place::whole(form))
    }

    pub(super) fn write(&mut self, root: &mut Root, place: &Place, value: u32) -> Outcome<()> {
        if let Some(form) = place.object() {
            let value = self.convert(value, form)?;
            return self.put(root, &place.path, form.id, value);
        }
        root.for_pieces();
        match &place.view {
            &View::Lanes(first) => (0..2).try_for_each(|lane| {
                let word_type = self.out.unsigned(32);
                let word = self.out.extract(word_type, value, &[lane])?;
                let path = [&place.path[..], &[Index::Known(first + lane)]].concat();
                self.put(root, &path, word_type, word)
            }),
            View::Picked { vector, index } => {
                self.check_is_private(root)?;
                let vector = Place { path: place.path.clone(), view: View::Whole(vector.clone()) };
                let doubles = self.read_parts(root, &vector)?;
                let doubles = self.replace_picked(&doubles, *index, value)?;
                self.write_parts(root, &vector, &doubles)
            }
            _ => {
                let parts = self.parts(value, place.old_type()?)?;
                self.write_parts(root, place, &parts)
            }
        }
    }

    fn write_parts(&mut self, root: &mut Root, place: &Place, parts: &[u32]) -> Outcome<()> {
        (0..).zip(parts).try_for_each(|(index, &part)| self.write(root, &place.part(index)?, part))
    }

    /// Refuses memory that another invocation may write while this one writes back what it read.
    fn check_is_private(&self, root: &Root) -> Outcome<()> {
        use ExecutionModel::{MeshEXT, MeshNV, TessellationControl};
        let Root::Memory(pointer, _) = root else { return Ok(()) };
        let shares_outputs = self.module.preamble.entry_points.iter().any(|entry| {
            matches!(
                ExecutionModel::from_u32(entry.words[1]),
                Some(TessellationControl | MeshEXT | MeshNV)
            )
        });
        match StorageClass::from_u32(pointer.class) {
            Some(StorageClass::Function | StorageClass::Private) => Ok(()),
            Some(StorageClass::Output) if !shares_outputs => Ok(()),
            _ => Err(Halt::Refused(
                "it stores at a computed index into a vector of doubles that invocations share, \
                 and whose type is also that of a varying or a uniform",
            )),
        }
    }

    /// Gives a value another form.
    pub(super) fn convert(&mut self, value: u32, form: &Form) -> Outcome<u32> {
        match form.parts {
            _ if form.id == self.new_type(form.old) => Ok(value),
            _ if self.out.nulls.contains(&value) => Ok(self.out.null(form.id)),
            Parts::None => self.reinterpret(value, form.id),
            _ => {
                let parts = self.parts(value, form.old)?;
                self.assemble(form, &parts)
            }
        }
    }

    /// Puts a form together from the values of the old type's parts.
    pub(super) fn assemble(&mut self, form: &Form, parts: &[u32]) -> Outcome<u32> {
        self.out.check_limits()?;
        let mut members = Vec::new();
        match &form.parts {
            Parts::None => return Err(MISFIT),
            Parts::List { element, .. } => {
                for &part in parts {
                    members.push(self.convert(part, element)?);
                }
            }
            &Parts::Rows { ref row, rows, column } => {
                let columns = parts.iter().map(|&part| self.parts(part, column));
                let columns: Vec<Vec<u32>> = columns.collect::<Outcome<_>>()?;
                for index in 0..rows as usize {
                    let scalars: Vec<u32> = columns.iter().map(|column| column[index]).collect();
                    members.push(self.assemble(row, &scalars)?);
                }
            }
            Parts::Halves { .. } => match self.halves(parts)?[..] {
                [whole] => return Ok(whole),
                ref halves => members.extend(halves),
            },
            Parts::Struct(forms) => {
                for ((_, member), &part) in forms.iter().zip(parts) {
                    if member.is_spread() {
                        let doubles = self.parts(part, member.old)?;
                        members.extend(self.halves(&doubles)?);
                    } else {
                        members.push(self.convert(part, member)?);
                    }
                }
            }
        }
        Ok(self.out.construct(form.id, members))
    }

    fn halves(&mut self, doubles: &[u32]) -> Outcome<Vec<u32>> {
        let half = |doubles: &[u32]| {
            let &[x, y] = doubles else { return Ok(doubles[0]) };
            let (word, half) = (self.out.unsigned(32), self.out.words(4));
            let words = [(x, 0), (x, 1), (y, 0), (y, 1)].into_iter();
            let words = words.map(|(double, lane)| self.out.extract(word, double, &[lane]));
            let words = words.collect::<Outcome<_>>()?;
            Ok(self.out.construct(half, words))
        };
        doubles.chunks(2).map(half).collect()
    }

    /// The same bits in another type.
    fn reinterpret(&mut self, value: u32, type_id: u32) -> Outcome<u32> {
        match self.module.definition(value) {
            _ if self.out.is_in_a_function() => Ok(self.out.value(Op::Bitcast, type_id, &[value])),
            Some(old) if old.is(Op::Constant) => {
                Ok(self.out.constant(Op::Constant, type_id, old.operands()))
            }
            _ => Err(Halt::Refused("a specialization constant cannot change its type here")),
        }
    }

    fn fetch(&mut self, root: &Root, path: &[Index], type_id: u32) -> Outcome<u32> {
        match root {
            Root::Value { id, .. } => self.out.extract(type_id, *id, &literals(path)?),
            Root::Memory(pointer, operands) => {
                let pointer = self.point(pointer, path, type_id);
                Ok(self.out.value(Op::Load, type_id, &[&[pointer], &operands[..]].concat()))
            }
        }
    }

    fn put(&mut self, root: &mut Root, path: &[Index], type_id: u32, value: u32) -> Outcome<()> {
        match root {
            Root::Value { id, .. } if path.is_empty() => *id = value,
            Root::Value { id, type_id } => {
                let operands = [&[value, *id], &literals(path)?[..]].concat();
                *id = self.out.value(Op::CompositeInsert, *type_id, &operands);
            }
            Root::Memory(pointer, operands) => {
                let pointer = self.point(pointer, path, type_id);
                self.out.write(Op::Store, &[&[pointer, value], operands]);
            }
        }
        Ok(())
    }

    /// A pointer to the object, of type `type_id`, at the end of a path.
    pub(super) fn point(&mut self, base: &Pointer, path: &[Index], type_id: u32) -> u32 {
        if path.is_empty() {
            return base.id;
        }
        let pointer_type = self.out.declare(Op::TypePointer, &[base.class, type_id]);
        let operands = self.chain(base, path);
        let id = self.out.value(Op::AccessChain, pointer_type, &operands);
        if base.is_non_uniform {
            self.out.decorate(id, &[Decoration::NonUniform as u32]);
        }
        id
    }

    /// The operands of an access chain.
    pub(super) fn chain(&mut self, base: &Pointer, path: &[Index]) -> Vec<u32> {
        let ids = path.iter().map(|index| match *index {
            Index::Known(index) => self.out.word(index),
            Index::Computed(id) => id,
        });
        [base.id].into_iter().chain(ids).collect()
    }
}

fn literals(path: &[Index]) -> Outcome<Vec<u32>> {
    let literal = |index: &Index| match *index {
        Index::Known(index) => Ok(index),
        Index::Computed(_) => Err(MISFIT),
    };
    path.iter().map(literal).collect()
}
