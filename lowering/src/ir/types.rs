//! Types and constants, as far as arithmetic needs them.

use spirv::{Capability, FPEncoding, Op};
use subnormal::format::Format;
use subnormal::routines::Integer;

use super::Module;
use crate::binary::Instruction;

/// The type of a component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Bool,
    Int(Integer),
    Single,
    Double,
    /// A 16-bit float whose bits a shader can get at.
    Narrow(Format),
    /// A binary16 in a module that may only load, store and convert them.
    StoredHalf,
}

impl Scalar {
    /// Whether it is binary16.
    pub fn is_half(self) -> bool {
        self == Self::Narrow(Format::HALF) || self == Self::StoredHalf
    }

    /// Its format, if it is a float whose bits a shader can get at.
    pub fn format(self) -> Option<Format> {
        match self {
            Self::Single => Some(Format::SINGLE),
            Self::Double => Some(Format::DOUBLE),
            Self::Narrow(format) => Some(format),
            Self::Bool | Self::Int(_) | Self::StoredHalf => None,
        }
    }

    /// The values that one takes in a graph. A double is one, which is a pair of words.
    pub fn words(self) -> usize {
        if matches!(self, Self::Int(Integer { bits: 64, .. })) { 2 } else { 1 }
    }
}

/// A scalar, vector or matrix type. Components are numbered column by column.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub scalar: Scalar,
    pub scalar_type: u32,
    /// The type of a column, which is the whole type unless that is a matrix.
    pub column_type: u32,
    /// 1 for a scalar.
    pub rows: usize,
    /// 1 unless it is a matrix.
    pub columns: usize,
}

impl Shape {
    pub fn components(&self) -> usize {
        self.rows * self.columns
    }

    /// The indices that reach a component.
    pub fn path(&self, component: usize) -> Vec<u32> {
        let levels = [(self.columns, component / self.rows), (self.rows, component % self.rows)];
        levels.into_iter().filter(|&(size, _)| size > 1).map(|(_, index)| index as u32).collect()
    }

    /// The components that some indices reach, if they are in range.
    pub fn span(&self, indices: &[u32]) -> Option<std::ops::Range<usize>> {
        let mut sizes = [self.columns, self.rows].into_iter().filter(|&size| size > 1);
        indices.iter().try_fold(0..self.components(), |span, &index| {
            let size = sizes.next().filter(|&size| (index as usize) < size)?;
            let start = span.start + index as usize * (span.len() / size);
            Some(start..start + span.len() / size)
        })
    }
}

impl Module<'_> {
    fn scalar(&self, type_id: u32) -> Option<Scalar> {
        let definition = self.definition(type_id)?;
        Some(match (definition.op?, definition.operands()) {
            (Op::TypeBool, _) => Scalar::Bool,
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), signed]) => {
                Scalar::Int(Integer { bits, signed: signed != 0 })
            }
            (Op::TypeFloat, [32]) => Scalar::Single,
            (Op::TypeFloat, [64]) => Scalar::Double,
            (Op::TypeFloat, [16]) if self.preamble.has(Capability::Float16) => {
                Scalar::Narrow(Format::HALF)
            }
            (Op::TypeFloat, [16]) => Scalar::StoredHalf,
            (Op::TypeFloat, &[16, encoding]) if encoding == FPEncoding::BFloat16KHR as u32 => {
                Scalar::Narrow(Format::BFLOAT)
            }
            _ => return None,
        })
    }

    /// The element type and length of `type_id` if `op` defines it, and otherwise itself and 1.
    fn elements(&self, type_id: u32, op: Op, most: u32) -> Option<(u32, usize)> {
        let definition = self.definition(type_id)?;
        if !definition.is(op) {
            return Some((type_id, 1));
        }
        (2..=most)
            .contains(&definition.words[3])
            .then(|| (definition.words[2], definition.words[3] as usize))
    }

    pub fn shape(&self, type_id: u32) -> Option<Shape> {
        let (column_type, columns) = self.elements(type_id, Op::TypeMatrix, 4)?;
        let (scalar_type, rows) =
            self.elements(column_type, Op::TypeVector, if columns > 1 { 4 } else { 16 })?;
        Some(Shape { scalar: self.scalar(scalar_type)?, scalar_type, column_type, rows, columns })
    }

    /// The types and shapes of a result's parts: its own, or those of a struct's two members.
    pub fn parts(&self, type_id: u32) -> Option<Vec<(u32, Shape)>> {
        let definition = self.definition(type_id)?;
        let is_struct = definition.is(Op::TypeStruct);
        let types = if is_struct { definition.operands().get(..2)? } else { &[type_id][..] };
        types.iter().map(|&part| Some((part, self.shape(part)?))).collect()
    }

    /// The shape of a value.
    pub fn shape_of(&self, id: u32) -> Option<Shape> {
        self.shape(self.type_of(id)?)
    }

    /// The type that a typed pointer type points to.
    pub fn pointee(&self, pointer_type: u32) -> Option<u32> {
        self.definition(pointer_type)
            .filter(|definition| definition.is(Op::TypePointer))
            .map(|definition| definition.words[3])
    }

    /// Whether a type is f32, or any kind of vector or matrix of it.
    pub fn holds_f32(&self, type_id: u32) -> bool {
        self.float_width(type_id) == Some(32)
    }

    /// The width of a float type, or of the floats in any kind of vector or matrix.
    pub fn float_width(&self, type_id: u32) -> Option<u32> {
        self.float_type(type_id).map(|definition| definition.words[2])
    }

    /// The format of those floats, if it is one of the four that have routines.
    pub fn float_format(&self, type_id: u32) -> Option<Format> {
        let scalar = self.scalar(self.float_type(type_id)?.words[1])?;
        scalar.format().or(Some(Format::HALF))
    }

    fn float_type(&self, mut type_id: u32) -> Option<Instruction<'_>> {
        for _ in 0..3 {
            let definition = self.definition(type_id)?;
            match definition.op {
                Some(Op::TypeFloat) => return Some(definition),
                Some(
                    Op::TypeVector
                    | Op::TypeMatrix
                    | Op::TypeVectorIdEXT
                    | Op::TypeCooperativeMatrixKHR
                    | Op::TypeCooperativeMatrixNV,
                ) => type_id = definition.words[2],
                _ => break,
            }
        }
        None
    }

    /// The value that an id is a plain copy of, or else the id itself. The load of a promoted
    /// variable is such a copy, and never of another.
    pub fn source(&self, id: u32) -> u32 {
        self.definition(id)
            .filter(|found| found.is(Op::CopyObject))
            .map_or(id, |copy| copy.words[3])
    }

    /// The value of an `OpConstant` of at most 32 bits.
    pub fn literal(&self, id: u32) -> Option<u32> {
        self.definition(self.source(id))
            .filter(|definition| definition.is(Op::Constant) && definition.words.len() == 4)
            .map(|definition| definition.words[3])
    }

    /// A component's bits, if the value is a constant. Specialization constants are not.
    pub fn constant(&self, mut id: u32, path: &[u32]) -> Option<u64> {
        let mut path = path.iter();
        id = self.source(id);
        loop {
            let definition = self.definition(id)?;
            return match (definition.op?, definition.operands()) {
                (Op::ConstantComposite, members) => {
                    id = *members.get(*path.next()? as usize)?;
                    continue;
                }
                (Op::ConstantNull | Op::ConstantFalse, _) => Some(0),
                (Op::ConstantTrue, _) => Some(1),
                (Op::Constant, &[low]) => Some(low.into()),
                (Op::Constant, &[low, high]) => Some(u64::from(high) << 32 | u64::from(low)),
                _ => None,
            };
        }
    }
}
