//! The instructions that move doubles about within vectors and matrices, which are now arrays.

use spirv::Op;

use super::{MISFIT, Outcome, Retyper};
use crate::binary::Instruction;
use crate::ir::{Scalar, Shape};

/// The index that `OpVectorShuffle` takes for a component that may be anything.
const ANY_COMPONENT: u32 = u32::MAX;

impl Retyper<'_, '_> {
    /// The new code for such an instruction, or `None` if it is not one.
    pub(super) fn on_doubles(&mut self, old: &Instruction) -> Outcome<Option<u32>> {
        use Op::*;
        let (result_type, Some(op)) = (old.words[1], old.op) else { return Ok(None) };
        if let (Bitcast, &[value]) = (op, old.operands()) {
            let from = self.module.type_of(value).ok_or(MISFIT)?;
            let has_doubles = [from, result_type].iter().any(|&id| self.doubles_in(id).is_some());
            return has_doubles.then(|| self.bitcast(value, from, result_type)).transpose();
        }
        let Some(shape) = self.doubles_in(result_type) else { return Ok(None) };
        let doubles = match (op, old.operands()) {
            (CompositeConstruct, parts) => self.doubles_of(parts)?,
            (VectorShuffle, &[left, right, ref picks @ ..]) => {
                let all = self.doubles_of(&[left, right])?;
                let pick = |&index: &u32| {
                    let index = if index == ANY_COMPONENT { 0 } else { index as usize };
                    all.get(index).copied().ok_or(MISFIT)
                };
                picks.iter().map(pick).collect::<Outcome<_>>()?
            }
            (VectorExtractDynamic, &[vector, index]) => {
                let doubles = self.doubles_of(&[vector])?;
                vec![self.pick(&doubles, index)?]
            }
            (VectorInsertDynamic, &[vector, double, index]) => {
                let doubles = self.doubles_of(&[vector])?;
                self.replace_picked(&doubles, index, double)?
            }
            (Transpose, &[matrix]) => {
                let doubles = self.doubles_of(&[matrix])?;
                let source = |at| doubles.get(at % shape.rows * shape.columns + at / shape.rows);
                let picks = (0..shape.components()).map(|at| source(at).copied().ok_or(MISFIT));
                picks.collect::<Outcome<_>>()?
            }
            (Select, &[condition, yes, no]) => {
                let conditions = match self.module.type_of(condition).ok_or(MISFIT)? {
                    vector if self.is_vector(vector) => self.parts(condition, vector)?,
                    _ => vec![condition; shape.components()],
                };
                let choices = self.doubles_of(&[yes])?.into_iter().zip(self.doubles_of(&[no])?);
                let select = |(condition, (yes, no))| self.select(condition, yes, no);
                conditions.into_iter().zip(choices).map(select).collect()
            }
            (_, operands) => {
                let Some(place) = place_of_shared_value(op) else { return Ok(None) };
                let (pair, mut operands) = (self.out.words(2), operands.to_vec());
                let doubles = self.doubles_of(operands.get(place..=place).ok_or(MISFIT)?)?;
                let share = |double| {
                    operands[place] = double;
                    self.out.value(op, pair, &operands)
                };
                doubles.into_iter().map(share).collect()
            }
        };
        self.join(result_type, &shape, &doubles).map(Some)
    }

    /// The shape of a scalar, vector or matrix of doubles, if those are being removed.
    fn doubles_in(&self, type_id: u32) -> Option<Shape> {
        let shape = self.module.shape(type_id)?;
        (self.goal.removes_doubles && shape.scalar == Scalar::Double).then_some(shape)
    }

    /// All the doubles of some values, column by column.
    fn doubles_of(&mut self, values: &[u32]) -> Outcome<Vec<u32>> {
        let (pair, mut doubles) = (self.out.words(2), Vec::new());
        for &value in values {
            let shape = self.module.type_of(value).and_then(|type_id| self.doubles_in(type_id));
            let shape = shape.ok_or(MISFIT)?;
            for component in 0..shape.components() {
                doubles.push(self.out.extract(pair, value, &shape.path(component))?);
            }
        }
        Ok(doubles)
    }

    /// The reverse, for one value.
    fn join(&mut self, type_id: u32, shape: &Shape, doubles: &[u32]) -> Outcome<u32> {
        match (doubles, shape.columns) {
            _ if doubles.len() != shape.components() => Err(MISFIT),
            (&[double], _) => Ok(double),
            (_, 1) => self.assemble(&self.value_form(type_id), doubles),
            _ => {
                let column = self.value_form(shape.column_type);
                let columns = doubles.chunks(shape.rows).map(|parts| self.assemble(&column, parts));
                let columns: Vec<u32> = columns.collect::<Outcome<_>>()?;
                self.assemble(&self.value_form(type_id), &columns)
            }
        }
    }

    /// Before SPIR-V 1.4, a choice between vectors needs a vector of conditions.
    fn select(&mut self, condition: u32, yes: u32, no: u32) -> u32 {
        let (boolean, pair) = (self.out.declare(Op::TypeBool, &[]), self.out.words(2));
        let conditions = self.out.declare(Op::TypeVector, &[boolean, 2]);
        let both = self.out.construct(conditions, vec![condition; 2]);
        self.out.value(Op::Select, pair, &[both, yes, no])
    }

    /// Whether an index of any integer type equals each of the numbers below `count`.
    fn index_tests(&mut self, mut index: u32, count: usize) -> Outcome<Vec<u32>> {
        let (boolean, word) = (self.out.declare(Op::TypeBool, &[]), self.out.unsigned(32));
        match self.module.shape_of(index).ok_or(MISFIT)?.scalar {
            Scalar::Int(integer) if integer.bits != 32 => {
                index = self.out.value(Op::UConvert, word, &[index])
            }
            Scalar::Int(integer) if integer.signed => {
                index = self.out.value(Op::Bitcast, word, &[index])
            }
            _ => {}
        }
        let test = |number| {
            let number = self.out.word(number);
            self.out.value(Op::IEqual, boolean, &[index, number])
        };
        Ok((0..count as u32).map(test).collect())
    }

    /// The double that a computed index picks.
    pub(super) fn pick(&mut self, doubles: &[u32], index: u32) -> Outcome<u32> {
        let (&last, others) = doubles.split_last().ok_or(MISFIT)?;
        let tests = self.index_tests(index, others.len())?.into_iter().zip(others);
        Ok(tests.fold(last, |rest, (test, &double)| self.select(test, double, rest)))
    }

    /// The doubles, with `new` in the place that a computed index picks.
    pub(super) fn replace_picked(
        &mut self,
        doubles: &[u32],
        index: u32,
        new: u32,
    ) -> Outcome<Vec<u32>> {
        let tests = self.index_tests(index, doubles.len())?.into_iter().zip(doubles);
        Ok(tests.map(|(test, &old)| self.select(test, new, old)).collect())
    }

    /// A bit cast to or from doubles. The other type's components are dealt out among them.
    pub(super) fn bitcast(&mut self, value: u32, from: u32, to: u32) -> Outcome<u32> {
        let pair = self.out.words(2);
        let (count, other) = match (self.doubles_in(from), self.doubles_in(to)) {
            (Some(shape), None) => (shape.rows, to),
            (None, Some(shape)) => (shape.rows, from),
            _ => return Ok(value),
        };
        let shape =
            self.module.shape(other).filter(|shape| shape.rows % count == 0).ok_or(MISFIT)?;
        let share = (shape.rows / count) as u32;
        // What one double's bits are in the other type.
        let piece_type = match share {
            _ if count == 1 => other,
            1 => shape.scalar_type,
            _ => self.out.declare(Op::TypeVector, &[shape.scalar_type, share]),
        };
        let cast = |this: &mut Self, value, type_id| match piece_type == pair {
            true => value,
            false => this.out.value(Op::Bitcast, type_id, &[value]),
        };
        if other == to {
            let doubles = self.doubles_of(&[value])?.into_iter();
            let pieces: Vec<u32> = doubles.map(|double| cast(self, double, piece_type)).collect();
            return Ok(match pieces[..] {
                [whole] => whole,
                _ => self.out.value(Op::CompositeConstruct, to, &pieces),
            });
        }
        let double = |index: u32| {
            let piece = match share {
                _ if count == 1 => value,
                1 => self.out.value(Op::CompositeExtract, piece_type, &[value, index]),
                _ => {
                    let picks = index * share..(index + 1) * share;
                    let operands: Vec<u32> = [value, value].into_iter().chain(picks).collect();
                    self.out.value(Op::VectorShuffle, piece_type, &operands)
                }
            };
            cast(self, piece, pair)
        };
        let doubles: Vec<u32> = (0..count as u32).map(double).collect();
        let shape = self.doubles_in(to).ok_or(MISFIT)?;
        self.join(to, &shape, &doubles)
    }
}

/// For an instruction that gives an invocation another's value, the place of that among its operands.
fn place_of_shared_value(op: Op) -> Option<usize> {
    use Op::*;
    match op {
        SubgroupFirstInvocationKHR | SubgroupReadInvocationKHR => Some(0),
        GroupNonUniformBroadcast
        | GroupNonUniformBroadcastFirst
        | GroupNonUniformShuffle
        | GroupNonUniformShuffleXor
        | GroupNonUniformShuffleUp
        | GroupNonUniformShuffleDown
        | GroupNonUniformQuadBroadcast
        | GroupNonUniformQuadSwap
        | GroupNonUniformRotateKHR
        | GroupBroadcast => Some(1),
        _ => None,
    }
}
