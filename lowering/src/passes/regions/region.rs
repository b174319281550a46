//! A region: arithmetic of one block that is gathered in a graph, and written in one piece
//! that shares subexpressions and, if the plan has a fast path, one guard.
//!
//! Only the graph goes inside the guard. Any other instruction that is met meanwhile is either
//! written at once, ahead of the guard, or waits until after it. So no barrier, derivative,
//! subgroup operation or access to memory ever ends up in a guard's branch.

use rustc_hash::FxHashMap;
use spirv::Op as Spirv;
use subnormal_codegen::graph::rules::Dialect;
use subnormal_codegen::graph::{Graph, Op, Recorder, Term};

use super::memory::Memory;
use crate::binary::Instruction;
use crate::builder::Leaf;
use crate::ir::{Markers, Module, Scalar, Shape};
use crate::plan::Arithmetic;

/// How a value stands to the region.
pub(super) enum Place {
    /// It has been written, and these are its words.
    Written(Vec<Term>),
    /// It is a result of the region, with these words.
    Gathered(Vec<Term>),
    /// Its instruction waits until after the region.
    Waiting,
}

/// A result of the region.
pub(super) struct Output {
    pub id: u32,
    pub type_id: u32,
    pub words: Vec<Term>,
}

/// An instruction that comes after the region.
pub(super) struct Waiting<'m> {
    pub instruction: Instruction<'m>,
    pub markers: Markers<'m>,
    /// Whether it is arithmetic that is still to be lowered.
    pub is_deferred: bool,
}

pub(super) struct Region<'m> {
    pub graph: Recorder,
    pub leaves: Vec<Leaf>,
    pub places: FxHashMap<u32, Place>,
    pub outputs: Vec<Output>,
    pub waiting: Vec<Waiting<'m>>,
    /// Whether the call of an elementary function is among those.
    pub awaits_call: bool,
    pub memory: Memory,
    /// Those of the first gathered instruction.
    pub markers: Markers<'m>,
    /// How its arithmetic is done, all of which has one format.
    pub arithmetic: Arithmetic,
    /// Whether it has no arithmetic yet but conversions between formats.
    only_converts: bool,
}

impl<'m> Region<'m> {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            graph: Recorder::new(Graph::new(dialect)),
            leaves: Vec::new(),
            places: FxHashMap::default(),
            outputs: Vec::new(),
            waiting: Vec::new(),
            awaits_call: false,
            memory: Memory::default(),
            markers: Markers::default(),
            arithmetic: Arithmetic::default(),
            only_converts: true,
        }
    }

    /// Whether an instruction with this arithmetic can join. The code of a conversion between
    /// formats depends only on whether it flushes, so that can share a region with any format.
    pub fn suits(&self, arithmetic: Arithmetic, only_converts: bool) -> bool {
        self.outputs.is_empty()
            || arithmetic == self.arithmetic
            || ((only_converts || self.only_converts)
                && arithmetic.method.flush == self.arithmetic.method.flush)
    }

    /// Takes on the arithmetic of an instruction that it [suits](Self::suits).
    pub fn adopt(&mut self, arithmetic: Arithmetic, only_converts: bool) {
        if self.outputs.is_empty() || self.only_converts {
            (self.arithmetic, self.only_converts) = (arithmetic, only_converts);
        }
    }

    pub fn clear(&mut self) {
        self.graph.get_mut().clear();
        self.leaves.clear();
        self.places.clear();
        self.outputs.clear();
        self.waiting.clear();
        self.awaits_call = false;
        self.memory.clear();
    }

    /// Whether it is as large as a region gets. A guard that trips redoes all of it.
    pub fn is_full(&self) -> bool {
        const MOST_NODES: usize = 512;
        const MOST_VALUES: usize = 2048;
        self.graph.borrow().nodes().len() >= MOST_NODES || self.places.len() >= MOST_VALUES
    }

    pub fn wait(&mut self, waiting: Waiting<'m>) {
        self.places.extend(waiting.instruction.result().map(|id| (id, Place::Waiting)));
        self.waiting.push(waiting);
    }

    pub fn waits(&self, id: u32) -> bool {
        matches!(self.places.get(&id), Some(Place::Waiting))
    }

    /// Whether any of these words names a value that has not been written.
    pub fn is_needed_by(&self, operands: &[u32]) -> bool {
        !self.outputs.is_empty()
            && operands
                .iter()
                .any(|id| matches!(self.places.get(id), Some(Place::Gathered(_) | Place::Waiting)))
    }

    /// A word that has been written already.
    pub fn input(&mut self, leaf: Leaf) -> Term {
        self.leaves.push(leaf);
        self.graph.get_mut().apply(Op::Input(self.leaves.len() as u32 - 1), &[])
    }

    /// A value's shape and words, unless it waits or is no scalar, vector or matrix.
    pub fn words(&mut self, module: &Module, id: u32) -> Option<(Shape, Vec<Term>)> {
        let shape = module.shape_of(id)?;
        let size = shape.scalar.words();
        if !self.places.contains_key(&id) {
            let word = |index: usize| match module.constant(id, &shape.path(index / size)) {
                Some(bits) if shape.scalar == Scalar::Double => {
                    self.graph.get_mut().constant_pair(bits)
                }
                Some(bits) => Term::Const((bits >> (32 * (index % size))) as u32),
                None => self.input(Leaf::Word { id, shape, index }),
            };
            let words = (0..shape.components() * size).map(word).collect();
            self.places.insert(id, Place::Written(words));
        }
        match &self.places[&id] {
            Place::Written(words) | Place::Gathered(words) => Some((shape, words.clone())),
            Place::Waiting => None,
        }
    }

    /// The words of a float value.
    pub fn floats(&mut self, module: &Module, id: u32) -> Option<Vec<Term>> {
        module.shape_of(id)?.scalar.format()?;
        self.words(module, id).map(|(_, words)| words)
    }

    /// The result's words, if the instruction only rearranges or chooses between floats.
    pub fn rearranged(&mut self, module: &Module, instruction: &Instruction) -> Option<Vec<Term>> {
        let op = instruction.op?;
        let span = |id: u32, indices: &[u32]| module.shape_of(id)?.span(indices);
        let result = || {
            module.shape(instruction.result_type()?).filter(|shape| shape.scalar.format().is_some())
        };
        let words = match (op, instruction.operands()) {
            (Spirv::CopyObject, &[id]) => self.floats(module, id)?,
            (Spirv::CompositeExtract, &[id, ref indices @ ..]) => {
                self.floats(module, id)?[span(id, indices)?].to_vec()
            }
            (Spirv::CompositeInsert, &[part, whole, ref indices @ ..]) => {
                let mut words = self.floats(module, whole)?;
                words.splice(span(whole, indices)?, self.floats(module, part)?);
                words
            }
            (Spirv::CompositeConstruct, parts) if result().is_some() => parts
                .iter()
                .map(|&id| self.floats(module, id))
                .collect::<Option<Vec<_>>>()?
                .concat(),
            (Spirv::VectorShuffle, &[first, second, ref picks @ ..]) => {
                let both = [self.floats(module, first)?, self.floats(module, second)?].concat();
                picks.iter().map(|&pick| both.get(pick as usize).copied()).collect::<Option<_>>()?
            }
            (Spirv::Transpose, &[id]) => {
                let (words, rows) = (self.floats(module, id)?, module.shape_of(id)?.rows);
                (0..rows).flat_map(|row| words.iter().skip(row).step_by(rows).copied()).collect()
            }
            (Spirv::Select, &[condition, yes, no]) if self.is_needed_by(instruction.operands()) => {
                let (yes, no, conditions) = (
                    self.floats(module, yes)?,
                    self.floats(module, no)?,
                    self.words(module, condition)?.1,
                );
                let choices = conditions.into_iter().cycle().zip(yes).zip(no);
                let (graph, is_double) = (self.graph.get_mut(), result()?.scalar == Scalar::Double);
                let choose = |((condition, yes), no)| match is_double {
                    true => graph.select_pair(condition, yes, no),
                    false => graph.apply(Op::Select, &[condition, yes, no]),
                };
                choices.map(choose).collect()
            }
            _ => return None,
        };
        (words.len() == result()?.components()).then_some(words)
    }
}
