//! Writing the retyped module.
//!
//! A [`Builder`](crate::builder::Builder) adds its types after the module's own. Here the module's
//! own types come to be made of new ones, so all are written afresh, each before its first use.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Op};

use super::{Halt, Outcome, Retyped};
use crate::Error;
use crate::binary::{Code, write};
use crate::ir::{Fate, Function, Module};

/// A decoration of a new type: the member that it is about, if any, and its words.
pub(super) type TypeDecoration = (Option<u32>, [u32; 2]);

pub(super) struct Output<'a, 'm> {
    module: &'a Module<'m>,
    /// Types, constants and global variables.
    globals: Vec<u32>,
    /// The run of a function that is being written. `None` before the functions.
    code: Option<Vec<u32>>,
    decorations: Vec<u32>,
    next_id: u32,
    /// The types and constants that are declared only once, by all their words but the result.
    declared: FxHashMap<(Op, Vec<u32>, Vec<TypeDecoration>), u32>,
    /// The members of the composites that were put together, which need no extracting.
    members: FxHashMap<u32, Vec<u32>>,
    /// The null constants and the undefined values.
    pub nulls: FxHashSet<u32>,
    /// What puts a composite together: another opcode for a constant than for a function's value.
    pub constructor: Op,
    /// The place of the result id of the last instruction, if that computes a new value.
    last_result: Option<usize>,
    pub fates: Vec<(u32, Fate)>,
    pub needed: Vec<Capability>,
}

impl<'a, 'm> Output<'a, 'm> {
    pub fn new(module: &'a Module<'m>) -> Self {
        Self {
            module,
            globals: Vec::new(),
            code: None,
            decorations: Vec::new(),
            next_id: module.bound(),
            declared: FxHashMap::default(),
            members: FxHashMap::default(),
            nulls: FxHashSet::default(),
            constructor: Op::ConstantComposite,
            last_result: None,
            fates: Vec::new(),
            needed: Vec::new(),
        }
    }

    pub fn enter_functions(&mut self) {
        (self.code, self.constructor) = (Some(Vec::new()), Op::CompositeConstruct);
    }

    pub fn is_in_a_function(&self) -> bool {
        self.code.is_some()
    }

    /// The code since the last call.
    pub fn take_code(&mut self) -> Result<Code<'m>, Error> {
        let code = std::mem::take(self.stream());
        self.module.keep(code)
    }

    pub fn finish(
        self,
        annotations: Vec<u32>,
        functions: Vec<Function<'m>>,
    ) -> Result<Retyped<'m>, Error> {
        let keep = |words| self.module.keep(words);
        Ok(Retyped {
            annotations: keep(annotations)?,
            decorations: keep(self.decorations)?,
            globals: keep(self.globals)?,
            functions,
            fates: self.fates,
            needed: self.needed,
            bound: self.next_id,
        })
    }

    /// Refuses to go on if the module has grown past its limits.
    pub fn check_limits(&self) -> Outcome<()> {
        let pending = self.globals.len() + self.code.as_ref().map_or(0, Vec::len);
        crate::check_bound(self.next_id).and(self.module.check_size(pending)).map_err(Halt::Limit)
    }

    fn stream(&mut self) -> &mut Vec<u32> {
        self.last_result = None;
        self.code.as_mut().unwrap_or(&mut self.globals)
    }

    pub fn fresh(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    pub fn copy(&mut self, words: &[u32]) {
        self.stream().extend_from_slice(words);
    }

    pub fn write(&mut self, op: Op, parts: &[&[u32]]) {
        write(self.stream(), op, parts);
    }

    /// Writes an instruction with a new result id.
    pub fn value(&mut self, op: Op, type_id: u32, operands: &[u32]) -> u32 {
        let (id, place) = (self.fresh(), self.stream().len() + 2);
        self.write(op, &[&[type_id, id], operands]);
        self.last_result = Some(place);
        id
    }

    /// Makes one of the module's ids stand for a value: by giving it to the instruction that has
    /// just computed the value, or else by a copy.
    pub fn name(&mut self, id: u32, type_id: u32, value: u32) {
        match self.last_result.filter(|&place| self.stream()[place] == value) {
            Some(place) => self.stream()[place] = id,
            None => self.write(Op::CopyObject, &[&[type_id, id, value]]),
        }
        self.members.extend(self.members.get(&value).cloned().map(|members| (id, members)));
        self.fates.push((id, Fate::Replaced));
    }

    /// Puts a composite together from exactly its members.
    pub fn construct(&mut self, type_id: u32, members: Vec<u32>) -> u32 {
        let id = self.value(self.constructor, type_id, &members);
        self.note_members(id, members);
        id
    }

    pub fn note_members(&mut self, id: u32, members: Vec<u32>) {
        self.members.insert(id, members);
    }

    /// The part of a value that a path leads to.
    pub fn extract(&mut self, type_id: u32, mut id: u32, mut path: &[u32]) -> Outcome<u32> {
        while let [index, rest @ ..] = path {
            match self.members.get(&id).and_then(|members| members.get(*index as usize)) {
                Some(&member) => (id, path) = (member, rest),
                None if self.nulls.contains(&id) => return Ok(self.null(type_id)),
                None if self.is_in_a_function() => {
                    return Ok(self.value(Op::CompositeExtract, type_id, &[&[id], path].concat()));
                }
                None => return Err(Halt::Refused("a computed constant cannot be taken apart")),
            }
        }
        Ok(id)
    }

    pub fn decorate(&mut self, id: u32, decoration: &[u32]) {
        write(&mut self.decorations, Op::Decorate, &[&[id], decoration]);
    }

    /// A type, which is declared if it has not been. It takes the id `own`, if there is one.
    pub fn declare_as(
        &mut self,
        own: Option<u32>,
        op: Op,
        operands: &[u32],
        decorations: &[TypeDecoration],
    ) -> u32 {
        let key = (op, operands.to_vec(), decorations.to_vec());
        if let Some(&id) = self.declared.get(&key) {
            return id;
        }
        let id = own.unwrap_or_else(|| self.fresh());
        self.declared.insert(key, id);
        self.declare_anew(id, op, operands, decorations);
        id
    }

    /// Declares a type that no other request gets. Only an array or a struct may be declared twice.
    pub fn declare_anew(
        &mut self,
        id: u32,
        op: Op,
        operands: &[u32],
        decorations: &[TypeDecoration],
    ) {
        write(&mut self.globals, op, &[&[id], operands]);
        for (member, words) in decorations {
            match member {
                Some(member) => {
                    write(&mut self.decorations, Op::MemberDecorate, &[&[id, *member], words])
                }
                None => self.decorate(id, words),
            }
        }
    }

    pub fn declare(&mut self, op: Op, operands: &[u32]) -> u32 {
        self.declare_as(None, op, operands, &[])
    }

    /// Declares the module's own scalars and vectors, but for those of doubles. SPIR-V allows each
    /// only once, and they may now be needed before the place where the module has them.
    pub fn hoist_basic_types(&mut self) -> FxHashSet<u32> {
        let mut hoisted = FxHashSet::default();
        for instruction in self.module.global_instructions() {
            let op = match (instruction.op, instruction.operands()) {
                (Some(Op::TypeFloat), [64]) => continue,
                (Some(op @ (Op::TypeBool | Op::TypeInt | Op::TypeFloat)), _) => op,
                (Some(op @ Op::TypeVector), [component, _]) if hoisted.contains(component) => op,
                _ => continue,
            };
            let id = instruction.words[1];
            if self.declare_as(Some(id), op, instruction.operands(), &[]) == id {
                hoisted.insert(id);
            }
        }
        hoisted
    }

    pub fn unsigned(&mut self, width: u32) -> u32 {
        self.declare(Op::TypeInt, &[width, 0])
    }

    /// The type of a vector of 32-bit words.
    pub fn words(&mut self, count: u32) -> u32 {
        let word = self.unsigned(32);
        self.declare(Op::TypeVector, &[word, count])
    }

    pub fn constant(&mut self, op: Op, type_id: u32, operands: &[u32]) -> u32 {
        let key = (op, [&[type_id], operands].concat(), Vec::new());
        *self.declared.entry(key).or_insert_with(|| {
            write(&mut self.globals, op, &[&[type_id, self.next_id], operands]);
            self.next_id += 1;
            self.next_id - 1
        })
    }

    /// A constant 32-bit word.
    pub fn word(&mut self, value: u32) -> u32 {
        let type_id = self.unsigned(32);
        self.constant(Op::Constant, type_id, &[value])
    }

    pub fn null(&mut self, type_id: u32) -> u32 {
        let id = self.constant(Op::ConstantNull, type_id, &[]);
        self.nulls.insert(id);
        id
    }
}
