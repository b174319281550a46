//! Taking a module's values apart into words, and putting results together from words.

use spirv::Op;
use subnormal::format::Format;
use subnormal::routines::Integer;

use super::{Builder, Held, Kind};
use crate::binary::write;
use crate::ir::{Scalar, Shape};

/// Where an input of a graph comes from.
#[derive(Clone, Copy)]
pub(crate) enum Leaf {
    /// A word of one of the module's values.
    Word { id: u32, shape: Shape, index: usize },
    /// A word that the pass has written itself, such as a parameter of a routine's function.
    Held(Held),
}

/// A finished word of a result.
#[derive(Clone, Copy)]
pub(crate) enum Word {
    Constant(u32),
    Held(Held),
}

/// The kind that is the very type of a component.
fn kind_of(scalar: Scalar) -> Option<Kind> {
    match scalar {
        Scalar::Bool => Some(Kind::Bool),
        Scalar::Single => Some(Kind::Float),
        Scalar::Double => Some(Kind::Double),
        Scalar::Narrow(Format::HALF) => Some(Kind::Half),
        Scalar::Int(Integer { bits: 32, signed }) => {
            Some(if signed { Kind::Int } else { Kind::Uint })
        }
        _ => None,
    }
}

impl Builder {
    fn pair_of(&mut self, element_type: u32) -> u32 {
        self.declare(Op::TypeVector, &[element_type, 2])
    }

    /// A 16-bit float twice over. Such a pair fills a word, with no need for 16-bit integers.
    fn doubled(&mut self, id: u32, scalar_type: u32) -> u32 {
        let pair_type = self.pair_of(scalar_type);
        self.value(Op::CompositeConstruct, pair_type, &[id, id])
    }

    /// The last instruction that gives the 16-bit float in the low half of a word.
    fn low_half(&mut self, word: u32, scalar_type: u32) -> (Op, Vec<u32>) {
        let pair_type = self.pair_of(scalar_type);
        (Op::CompositeExtract, vec![self.value(Op::Bitcast, pair_type, &[word]), 0])
    }

    /// Writes all but the last instruction of a cast to another kind, and gives that one.
    pub(super) fn conversion(&mut self, value: Held, kind: Kind) -> (Op, Vec<u32>) {
        if ![value.kind, kind].contains(&Kind::Half) {
            return (Op::Bitcast, vec![value.id]);
        }
        let half = self.type_id(Kind::Half);
        if kind == Kind::Half {
            self.low_half(value.id, half)
        } else {
            (Op::Bitcast, vec![self.doubled(value.id, half)])
        }
    }

    /// The shape of binary32 floats that are laid out like those of another.
    fn as_singles(&mut self, shape: &Shape) -> Shape {
        let scalar_type = self.type_id(Kind::Float);
        let column_type = if shape.rows > 1 {
            self.declare(Op::TypeVector, &[scalar_type, shape.rows as u32])
        } else {
            scalar_type
        };
        Shape { scalar: Scalar::Single, scalar_type, column_type, ..*shape }
    }

    pub fn take_apart(&mut self, leaf: Leaf) -> Held {
        let (id, shape, index) = match leaf {
            Leaf::Held(held) => return held,
            Leaf::Word { id, shape, index } => (id, shape, index),
        };
        if shape.scalar == Scalar::StoredHalf {
            let shape = self.as_singles(&shape);
            let id = self.value(Op::FConvert, shape.column_type, &[id]);
            return self.take_apart(Leaf::Word { id, shape, index });
        }
        let words = shape.scalar.words();
        let path = shape.path(index / words);
        let id = if path.is_empty() {
            id
        } else {
            self.value(Op::CompositeExtract, shape.scalar_type, &[&[id], &path[..]].concat())
        };
        match (kind_of(shape.scalar), shape.scalar) {
            (Some(kind), _) => Held { id, kind },
            _ if words == 2 => {
                let pair = self.compute(Op::Bitcast, Kind::Pair, &[id]).id;
                self.compute(Op::CompositeExtract, Kind::Uint, &[pair, (index % words) as u32])
            }
            (_, Scalar::Int(_)) => self.compute(Op::UConvert, Kind::Uint, &[id]),
            _ => {
                let pair = self.doubled(id, shape.scalar_type);
                self.compute(Op::Bitcast, Kind::Uint, &[pair])
            }
        }
    }

    pub fn word(&mut self, word: Word, kind: Kind) -> u32 {
        match word {
            Word::Constant(bits) => self.constant(kind, bits),
            Word::Held(held) => self.convert(held, kind),
        }
    }

    /// Defines `id` from exactly as many words as its type has.
    pub fn put_together(
        &mut self,
        id: u32,
        type_id: u32,
        parts: &[(u32, Shape)],
        mut words: &[Word],
    ) {
        let mut last = |builder: &mut Self, shape: &Shape| {
            let (own, rest) = words.split_at(shape.components() * shape.scalar.words());
            words = rest;
            builder.last_step(shape, own)
        };
        let (op, operands) = match parts {
            [(_, shape)] => last(self, shape),
            _ => {
                let member = |(member_type, shape): &(u32, Shape)| {
                    let (op, operands) = last(self, shape);
                    self.value(op, *member_type, &operands)
                };
                (Op::CompositeConstruct, parts.iter().map(member).collect())
            }
        };
        write(&mut self.code, op, &[&[type_id, id], &operands]);
    }

    /// Writes all but the last instruction of a value, and gives that one.
    fn last_step(&mut self, shape: &Shape, words: &[Word]) -> (Op, Vec<u32>) {
        if shape.scalar == Scalar::StoredHalf {
            let singles = self.as_singles(shape);
            let (op, operands) = self.last_step(&singles, words);
            return (Op::FConvert, vec![self.value(op, singles.column_type, &operands)]);
        }
        if shape.components() == 1 {
            return self.component(shape, words);
        }
        let component = |words: &[Word]| match self.component(shape, words) {
            (Op::CopyObject, same) => same[0],
            (op, operands) => self.value(op, shape.scalar_type, &operands),
        };
        let mut members: Vec<u32> = words.chunks(shape.scalar.words()).map(component).collect();
        if shape.columns > 1 {
            members = members
                .chunks(shape.rows)
                .map(|column| self.value(Op::CompositeConstruct, shape.column_type, column))
                .collect();
        }
        (Op::CompositeConstruct, members)
    }

    /// [`last_step`](Self::last_step) for one component.
    fn component(&mut self, shape: &Shape, words: &[Word]) -> (Op, Vec<u32>) {
        if let Some(kind) = kind_of(shape.scalar) {
            return match words[0] {
                Word::Held(held) if held.kind != kind => self.conversion(held, kind),
                word => (Op::CopyObject, vec![self.word(word, kind)]),
            };
        }
        let ids: Vec<u32> = words.iter().map(|&word| self.word(word, Kind::Uint)).collect();
        match shape.scalar {
            _ if ids.len() == 2 => {
                (Op::Bitcast, vec![self.compute(Op::CompositeConstruct, Kind::Pair, &ids).id])
            }
            Scalar::Int(integer) => (if integer.signed { Op::SConvert } else { Op::UConvert }, ids),
            _ => self.low_half(ids[0], shape.scalar_type),
        }
    }
}
