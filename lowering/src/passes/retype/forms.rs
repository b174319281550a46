//! The new types, and how the parts of an old type lie in them.
//!
//! | Old type | As a value, or in plain memory | In a storage buffer | In a uniform block or a varying |
//! |---|---|---|---|
//! | `double` | `uvec2` | `uvec2` | `uvec2` |
//! | `dvec2` | `uvec2[2]` | the same, with a stride of 8 | `uvec4` |
//! | `dvec3` | `uvec2[3]` | likewise | `struct { uvec4; uvec2; }` |
//! | `dvec4` | `uvec2[4]` | likewise | `struct { uvec4; uvec4; }` |
//! | matrix | an array of columns | an array of columns or of rows, with the matrix's stride | likewise |
//!
//! The last column differs because a uniform block's arrays need a stride of 16, and each element of
//! a varying takes a location of its own. We call a vector's first 16 bytes and its rest its *halves*.
//!
//! A uniform block pads a struct to a multiple of 16 bytes, but may have another member right after
//! the 24 bytes of a `dvec3`. So there the halves are *spread*: each is a member of the block itself.
//!
//! A struct keeps its id, and has one form wherever it is used: the strictest that a use demands.

use std::rc::Rc;

use spirv::{Capability, Decoration, Op};

use super::output::TypeDecoration;
use super::{Halt, Home, MISFIT, Outcome, Retyper};
use crate::binary::Instruction;
use crate::ir::Fate;

const DOUBLE_BYTES: u32 = 8;
/// The size of a vector's first half, which holds two doubles.
pub(super) const HALF_BYTES: u32 = 2 * DOUBLE_BYTES;
/// The most members that fit in one instruction.
const MOST_PARTS: u32 = 65_532;
/// The deepest nesting of types that is followed. SPIR-V promises structs 255 levels.
const DEEPEST: usize = 300;

/// What a kind of memory demands of a type's form.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Style {
    /// Every offset and stride is stated.
    pub is_laid_out: bool,
    /// Vectors of doubles come in halves.
    pub has_halves: bool,
    /// Floats are integers of the same width, for atomics.
    pub holds_bits: bool,
    pub is_row_major: bool,
    pub matrix_stride: Option<u32>,
}

/// A new type that holds an old one.
pub(super) struct Form {
    /// The new type, or 0 if it [is spread](Self::is_spread).
    pub id: u32,
    /// The old type, or 0 for a row of a matrix, which is only ever passed through.
    pub old: u32,
    pub parts: Parts,
    /// Whether anything in it has another type than before.
    pub is_changed: bool,
    /// Whether it has the structure of a value throughout, and differs at most in decorations.
    pub is_regular: bool,
    depth: usize,
}

pub(super) enum Parts {
    /// A scalar, or anything else that is not looked into.
    None,
    /// An array, a vector or a matrix whose elements have their old indices. The length is `None`
    /// unless it is a plain constant.
    List { element: Rc<Form>, length: Option<u32> },
    /// A row-major matrix: an array of rows. `column` is the old type of a column.
    Rows { row: Rc<Form>, rows: u32, column: u32 },
    /// A vector of doubles. The halves of a long one are the members from `first` on.
    Halves { double: Rc<Form>, length: u32, first: u32 },
    /// Each old member's new index and form.
    Struct(Vec<(u32, Rc<Form>)>),
}

impl Form {
    fn new(id: u32, old: u32, parts: Parts) -> Rc<Self> {
        let children: Vec<&Rc<Self>> = match &parts {
            Parts::None => Vec::new(),
            Parts::List { element: child, .. }
            | Parts::Rows { row: child, .. }
            | Parts::Halves { double: child, .. } => vec![child],
            Parts::Struct(members) => members.iter().map(|(_, form)| form).collect(),
        };
        let is_changed = id != old || children.iter().any(|child| child.is_changed);
        let is_regular = !matches!(parts, Parts::Rows { .. } | Parts::Halves { .. })
            && children.iter().all(|child| child.is_regular);
        let depth = 1 + children.iter().map(|child| child.depth).max().unwrap_or(0);
        Rc::new(Self { id, old, parts, is_changed, is_regular, depth })
    }

    /// Whether it is no object of its own, but two members of the struct around it.
    pub fn is_spread(&self) -> bool {
        self.id == 0
    }

    /// Whether it is the integer that holds a float for atomics.
    pub fn holds_bits(&self) -> bool {
        matches!(self.parts, Parts::None) && !self.is_regular
    }

    /// The number of the old type's parts.
    pub fn length(&self) -> Outcome<u32> {
        match &self.parts {
            Parts::None => Err(MISFIT),
            Parts::List { length, .. } => length.filter(|&length| length <= MOST_PARTS).ok_or(Halt::Refused(
                "it copies a whole array that changes its form, and whose length is huge or not a constant",
            )),
            Parts::Rows { row, .. } => row.length(),
            Parts::Halves { length, .. } => Ok(*length),
            Parts::Struct(members) => Ok(members.len() as u32),
        }
    }
}

impl Retyper<'_, '_> {
    /// The form of a type's values.
    pub(super) fn value_form(&self, type_id: u32) -> Rc<Form> {
        let known = self.value_forms.get(&type_id).cloned();
        known.unwrap_or_else(|| Form::new(type_id, type_id, Parts::None))
    }

    /// The new type of a type's values.
    pub(super) fn new_type(&self, type_id: u32) -> u32 {
        self.value_forms.get(&type_id).map_or(type_id, |form| form.id)
    }

    /// Writes what takes the place of a scalar, vector, matrix, array or struct type.
    pub(super) fn define_type(&mut self, old: &Instruction) -> Outcome<()> {
        let id = old.words[1];
        // An array that came before its element could be its own element, and so have no end.
        let element = old.operands().first().and_then(|&element| self.module.definition(element));
        let is_later = |element: Instruction| !self.value_forms.contains_key(&element.words[1]);
        if has_elements(old) && element.filter(has_elements).is_some_and(is_later) {
            return Err(MISFIT);
        }
        let form = if old.is(Op::TypeStruct) {
            self.struct_form(old)?
        } else {
            let is_laid_out = self.layout.get(id, None, Decoration::ArrayStride).is_some();
            self.new_form(old, Style { is_laid_out, ..Style::default() })?
        };
        match &form.parts {
            _ if form.depth > DEEPEST => return Err(Halt::Refused("it is nested too deeply")),
            _ if form.id != id => self.out.fates.push((id, Fate::Removed)),
            _ if self.hoisted.contains(&id) || old.is(Op::TypeStruct) => {}
            Parts::List { element, .. } => {
                self.out.copy(&[&old.words[..2], &[element.id], &old.words[3..]].concat())
            }
            _ => self.out.copy(old.words),
        }
        self.value_forms.insert(id, form);
        Ok(())
    }

    /// The form of a type in one kind of memory.
    pub(super) fn stored_form(&mut self, type_id: u32, style: Style) -> Outcome<Rc<Form>> {
        let value_form = self.value_form(type_id);
        let definition = self.module.definition(type_id).filter(|old| !old.is(Op::TypeStruct));
        let may_differ =
            (value_form.is_changed || style.holds_bits) && self.value_forms.contains_key(&type_id);
        let Some(old) = definition.filter(|_| may_differ) else { return Ok(value_form) };
        if let Some(form) = self.stored_forms.get(&(type_id, style)) {
            return Ok(form.clone());
        }
        let form = self.new_form(&old, style)?;
        self.stored_forms.insert((type_id, style), form.clone());
        Ok(form)
    }

    fn new_form(&mut self, old: &Instruction, style: Style) -> Outcome<Rc<Form>> {
        let id = old.words[1];
        Ok(match (old.op, old.operands()) {
            (Some(Op::TypeFloat), &[width]) if style.holds_bits => {
                let bits = self.out.unsigned(width);
                let (old, parts) = (id, Parts::None);
                Rc::new(Form {
                    id: bits,
                    old,
                    parts,
                    is_changed: true,
                    is_regular: false,
                    depth: 1,
                })
            }
            (Some(Op::TypeFloat), [64]) if self.goal.removes_doubles => {
                Form::new(self.out.words(2), id, Parts::None)
            }
            (Some(Op::TypeVector), &[scalar, length]) => {
                let scalar = self.stored_form(scalar, style)?;
                self.vector_form(id, scalar, length, style)?
            }
            (Some(Op::TypeMatrix), &[column, length]) => {
                self.matrix_form(id, column, length, style)?
            }
            (Some(op @ (Op::TypeArray | Op::TypeRuntimeArray)), &[element, ref length @ ..]) => {
                let element = self.stored_form(element, style)?;
                // The form of values keeps the array's id. Any other needs a type of its own.
                let new = match self.value_forms.get(&id).map(|form| &form.parts) {
                    Some(Parts::List { element: usual, .. }) if usual.id != element.id => {
                        let stride = self.layout.get(id, None, Decoration::ArrayStride);
                        let operands = [&[element.id], length].concat();
                        self.out.declare_as(None, op, &operands, &stride_decoration(stride))
                    }
                    _ => id,
                };
                let length = length.first().and_then(|&length| self.module.literal(length));
                Form::new(new, id, Parts::List { element, length })
            }
            _ => Form::new(id, id, Parts::None),
        })
    }

    fn vector_form(
        &mut self,
        old: u32,
        scalar: Rc<Form>,
        length: u32,
        style: Style,
    ) -> Outcome<Rc<Form>> {
        let id = if !scalar.is_changed {
            old
        } else if !(2..=4).contains(&length) {
            return Err(Halt::Refused("it is a vector of more than four components"));
        } else if style.holds_bits {
            self.out.declare(Op::TypeVector, &[scalar.id, length])
        } else if style.has_halves {
            let id = match &self.half_types(length)[..] {
                &[whole] => whole,
                halves => {
                    let offset =
                        |half| (Some(half), [Decoration::Offset as u32, half * HALF_BYTES]);
                    let offsets: &[_] =
                        if style.is_laid_out { &[offset(0), offset(1)] } else { &[] };
                    self.out.declare_as(None, Op::TypeStruct, halves, offsets)
                }
            };
            return Ok(Form::new(id, old, Parts::Halves { double: scalar, length, first: 0 }));
        } else {
            self.array(scalar.id, length, style.is_laid_out.then_some(DOUBLE_BYTES))
        };
        Ok(Form::new(id, old, Parts::List { element: scalar, length: Some(length) }))
    }

    /// The types of the halves of a vector of doubles.
    fn half_types(&mut self, length: u32) -> Vec<u32> {
        let starts = (0..length).step_by(2);
        starts.map(|start| self.out.words(2 * (length - start).min(2))).collect()
    }

    fn matrix_form(
        &mut self,
        old: u32,
        column: u32,
        length: u32,
        style: Style,
    ) -> Outcome<Rc<Form>> {
        let element = self.stored_form(column, style)?;
        if !element.is_changed {
            return Ok(Form::new(old, old, Parts::List { element, length: Some(length) }));
        }
        let shape = self.module.shape(old).ok_or(MISFIT)?;
        let rows = shape.rows as u32;
        // A pointer type says nothing of a matrix's stride, and gets that of the standard layouts.
        let usual = rows.next_power_of_two() * DOUBLE_BYTES;
        let stride = style.is_laid_out.then_some(style.matrix_stride.unwrap_or(usual));
        Ok(if style.is_row_major {
            let scalar = self.stored_form(shape.scalar_type, style)?;
            let row = self.vector_form(0, scalar, length, style)?;
            // Equal ids must mean equal forms, and a square matrix's rows look just like its columns.
            let (id, operands) = (self.out.fresh(), [row.id, self.out.word(rows)]);
            self.out.declare_anew(id, Op::TypeArray, &operands, &stride_decoration(stride));
            Form::new(id, old, Parts::Rows { row, rows, column })
        } else {
            let id = self.array(element.id, length, stride);
            Form::new(id, old, Parts::List { element, length: Some(length) })
        })
    }

    fn array(&mut self, element: u32, length: u32, stride: Option<u32>) -> u32 {
        let operands = [element, self.out.word(length)];
        self.out.declare_as(None, Op::TypeArray, &operands, &stride_decoration(stride))
    }

    /// Writes a struct with its new members.
    fn struct_form(&mut self, old: &Instruction) -> Outcome<Rc<Form>> {
        let id = old.words[1];
        let is_uniform = self.layout.uniform.contains(&id);
        let is_varying = self.layout.varying.contains(&id) && !is_uniform;
        let (mut types, mut members) = (Vec::new(), Vec::new());
        for (index, &member) in (0..).zip(old.operands()) {
            let decoration = |decoration| self.layout.get(id, Some(index), decoration);
            let style = Style {
                is_laid_out: decoration(Decoration::Offset).is_some() && !is_varying,
                has_halves: is_uniform || is_varying,
                holds_bits: self.goal.atomic_homes.contains(&Home::Member(id, index)),
                is_row_major: decoration(Decoration::RowMajor).is_some(),
                matrix_stride: decoration(Decoration::MatrixStride),
            };
            if style.holds_bits && is_varying {
                return Err(Halt::Refused("it is both a varying and the memory of an atomic"));
            }
            let (first, mut form) = (types.len() as u32, self.stored_form(member, style)?);
            match &form.parts {
                Parts::Halves { double, length: 3, .. } if is_uniform => {
                    let parts = Parts::Halves { double: double.clone(), length: 3, first };
                    types.extend(self.half_types(3));
                    form = Form::new(0, member, parts);
                }
                _ => types.push(form.id),
            }
            members.push((first, form));
        }
        self.out.write(Op::TypeStruct, &[&[id], &types]);
        let form = Form::new(id, id, Parts::Struct(members));

        // Transform feedback aligns a nested struct's members by their types, with no decoration.
        let is_nested = self.layout.get(id, None, Decoration::Block).is_none();
        let is_captured = self.module.preamble.has(Capability::TransformFeedback);
        if form.is_changed && is_varying && is_nested && is_captured {
            return Err(Halt::Refused("transform feedback would lay it out differently"));
        }
        Ok(form)
    }
}

fn has_elements(definition: &Instruction) -> bool {
    matches!(
        definition.op,
        Some(Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray)
    )
}

fn stride_decoration(stride: Option<u32>) -> Vec<TypeDecoration> {
    Vec::from_iter(stride.map(|stride| (None, [Decoration::ArrayStride as u32, stride])))
}
