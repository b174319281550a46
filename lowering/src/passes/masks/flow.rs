//! Where a module's values come from and go to, through variables, composites, phis and calls.
//!
//! The order of instructions is ignored, and parts are not told apart: any part of a variable may
//! hold whatever is stored in it anywhere. That errs toward more masks. Each [`Fact`]
//! crosses each edge once, so the time is linear.

use rustc_hash::FxHashMap;
use spirv::{GlslStd450Op as Glsl, Op, StorageClass};

use super::need::must_flush;
use crate::binary::Instruction;
use crate::ir::{Function, Module, Set};

/// What may be true of a value. For a pointer, it is about what that points to, and for a function
/// about what that returns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fact {
    /// It may be subnormal.
    Subnormal,
    /// A driver's compiler may work out a component of it, if only for one turn of a loop.
    Foldable,
    /// The compiler may work out all of its components.
    Constant,
    /// Something other than must-flush arithmetic may read it, and so tell a subnormal from zero.
    Observed,
}

/// A set of facts.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts(u8);

impl Facts {
    pub fn has(self, fact: Fact) -> bool {
        self.0 & 1 << fact as u8 != 0
    }
}

/// What one id has to do with another.
#[derive(Clone, Copy)]
enum Edge {
    /// The other may be a copy of it.
    Into,
    /// The other may be a copy of some part of it.
    Picked,
    /// It is one of the parts from which the other is constructed.
    Part,
    /// It may be a copy of the other, or of a part of that, or have that as a part.
    From,
    /// The other is computed from it.
    Operand,
}

pub(super) struct Flow {
    facts: Vec<Facts>,
    edges: Vec<Vec<(Edge, u32)>>,
    /// For a computed value, how many of its operands are not yet foldable, and not yet constant.
    unknown_operands: Vec<[u32; 2]>,
    /// Those of each function.
    parameters: FxHashMap<u32, Vec<u32>>,
    /// Facts that have yet to cross their value's edges.
    news: Vec<(u32, Fact)>,
    /// Computed values whose operands have gained facts.
    to_judge: Vec<u32>,
}

impl Flow {
    /// Traces the globals and the given functions.
    pub fn trace(module: &Module, functions: &[&Function]) -> Self {
        let bound = module.bound() as usize;
        let mut flow = Self {
            facts: vec![Facts::default(); bound],
            edges: vec![Vec::new(); bound],
            unknown_operands: vec![[0; 2]; bound],
            parameters: module
                .functions
                .iter()
                .map(|function| (function.id, function.parameters().collect()))
                .collect(),
            news: Vec::new(),
            to_judge: Vec::new(),
        };
        for instruction in module.global_instructions() {
            flow.read(module, &instruction, 0);
        }
        for function in functions {
            for instruction in function.instructions() {
                flow.read(module, &instruction, function.id);
            }
        }
        flow
    }

    pub fn facts(&self, id: u32) -> Facts {
        self.facts.get(id as usize).copied().unwrap_or_default()
    }

    pub fn establish(&mut self, id: u32, fact: Fact) {
        if let Some(facts) = self.facts.get_mut(id as usize).filter(|facts| !facts.has(fact)) {
            facts.0 |= 1 << fact as u8;
            self.news.push((id, fact));
            if fact == Fact::Constant {
                self.establish(id, Fact::Foldable);
            }
        }
    }

    /// Spreads the facts so far, and gives an instruction whose operands have gained one.
    pub fn next_to_judge<'m>(&mut self, module: &Module<'m>) -> Option<Instruction<'m>> {
        while let Some((id, fact)) = self.news.pop() {
            for index in 0..self.edges[id as usize].len() {
                let (edge, other) = self.edges[id as usize][index];
                self.cross(module, edge, other, fact);
            }
        }
        module.definition(self.to_judge.pop()?)
    }

    /// Draws the conclusions for the value at the far end of an edge.
    fn cross(&mut self, module: &Module, edge: Edge, other: u32, fact: Fact) {
        use Fact::*;
        match (edge, fact) {
            (Edge::From, Observed) => self.establish(other, fact),
            (Edge::From, _) | (_, Observed) => {}
            (Edge::Picked, Foldable) => self.establish(other, Constant),
            (Edge::Into | Edge::Picked, _) | (Edge::Part, Subnormal | Foldable) => {
                self.establish(other, fact)
            }
            (Edge::Operand, Subnormal) => self.to_judge.push(other),
            (Edge::Operand, Foldable | Constant) | (Edge::Part, Constant) => {
                self.to_judge.push(other);
                let unknown =
                    &mut self.unknown_operands[other as usize][usize::from(fact == Constant)];
                *unknown -= 1;
                if *unknown == 0 && (fact == Constant || !needs_every_component(module, other)) {
                    let is_scalar =
                        module.shape_of(other).is_none_or(|shape| shape.components() == 1);
                    self.establish(other, if is_scalar { Constant } else { fact });
                }
            }
        }
    }

    fn link(&mut self, id: u32, edge: Edge, other: u32) {
        if let Some(edges) = self.edges.get_mut(id as usize) {
            edges.push((edge, other));
        }
    }

    /// Notes that `to` takes after `from`. Two such pointers share what they point to.
    fn copy(&mut self, module: &Module, from: u32, edge: Edge, to: u32) {
        self.transfer(from, edge, to);
        if storage_class(module, from).is_some() {
            self.transfer(to, Edge::Into, from);
        }
    }

    fn transfer(&mut self, from: u32, edge: Edge, to: u32) {
        self.link(from, edge, to);
        self.link(to, Edge::From, from);
    }

    fn compute(&mut self, operands: &[u32], result: u32) {
        self.unknown_operands[result as usize] = [operands.len() as u32; 2];
        operands.iter().for_each(|&operand| self.link(operand, Edge::Operand, result));
    }

    /// Notes that code out of sight may both write and read a value.
    fn expose(&mut self, id: u32) {
        self.establish(id, Fact::Subnormal);
        self.establish(id, Fact::Observed);
    }

    fn read(&mut self, module: &Module, instruction: &Instruction, function: u32) {
        use Op::*;
        let result = instruction.result_type().and(instruction.result()).unwrap_or(0);
        let is_own =
            |class| class == StorageClass::Function as u32 || class == StorageClass::Private as u32;
        if storage_class(module, result).is_some_and(|class| !is_own(class)) {
            self.expose(result);
        }
        let mut copy = |edge, sources: &[u32]| {
            sources.iter().for_each(|&id| self.copy(module, id, edge, result))
        };
        match (instruction.op.unwrap_or(Nop), instruction.operands()) {
            (Function | FunctionParameter, _)
                if module.preamble.has(spirv::Capability::Linkage) =>
            {
                self.expose(result);
                self.establish(result, Fact::Constant);
            }
            (Function | FunctionParameter | Line, _) => {}
            (Constant, &[bits]) if f32::from_bits(bits).is_subnormal() => {
                self.establish(result, Fact::Constant);
                self.establish(result, Fact::Subnormal);
            }
            (Constant | ConstantNull | ConstantTrue | ConstantFalse, _) => {
                self.establish(result, Fact::Constant)
            }
            (CompositeConstruct, parts) => {
                copy(Edge::Part, parts);
                self.unknown_operands[result as usize] = [parts.len() as u32; 2];
            }
            (ConstantComposite | CopyObject | CopyLogical | Transpose, all)
            | (Variable | Select, [_, all @ ..]) => copy(Edge::Into, all),
            (AccessChain | InBoundsAccessChain | CompositeExtract | VectorExtractDynamic, ids) => {
                copy(Edge::Picked, &ids[..1])
            }
            (CompositeInsert | VectorInsertDynamic | VectorShuffle, ids) => {
                copy(Edge::Picked, &ids[..2])
            }
            (Phi, pairs) => pairs.chunks(2).for_each(|pair| copy(Edge::Into, &pair[..1])),
            (Load, &[pointer, ..]) => self.transfer(pointer, Edge::Into, result),
            (Store | CopyMemory, &[pointer, source, ..]) => {
                self.transfer(source, Edge::Into, pointer)
            }
            (ReturnValue, &[value]) => self.copy(module, value, Edge::Into, function),
            (FunctionCall, &[callee, ref arguments @ ..]) => {
                self.transfer(callee, Edge::Into, result);
                let parameters = self.parameters.get(&callee).into_iter().flatten().copied();
                for (&argument, parameter) in arguments.iter().zip(parameters).collect::<Vec<_>>() {
                    self.copy(module, argument, Edge::Into, parameter);
                }
            }
            _ if module.is_debug_info(instruction) => {}
            // Whatever else is global is a type, or a constant that the pass cannot see.
            _ if function == 0 => {
                self.establish(result, Fact::Constant);
                self.establish(result, Fact::Subnormal);
            }
            _ => match must_flush(module, instruction) {
                Some((_, operands)) => self.compute(operands, result),
                None => self.read_other(module, instruction, result),
            },
        }
    }

    /// An instruction that neither moves a value nor must flush may do anything with its operands.
    fn read_other(&mut self, module: &Module, instruction: &Instruction, result: u32) {
        let words = instruction.words;
        let places = module.id_places(instruction).unwrap_or_else(|| (1..words.len()).collect());
        let operands: Vec<u32> = (places.into_iter().map(|place| words[place]))
            .filter(|&id| id != result && module.type_of(id).is_some())
            .collect();
        for &operand in &operands {
            self.establish(operand, Fact::Observed);
            if storage_class(module, operand).is_some() {
                self.expose(operand);
            }
        }
        if result != 0 && module.is_pure(instruction) {
            self.compute(&operands, result);
        }
        if !gives_no_subnormal(module, instruction) {
            self.establish(result, Fact::Subnormal);
        }
    }
}

/// The storage class of a value that is a pointer.
fn storage_class(module: &Module, id: u32) -> Option<u32> {
    let pointer_type = module.definition(module.type_of(id)?)?;
    matches!(pointer_type.op, Some(Op::TypePointer | Op::TypeUntypedPointerKHR))
        .then(|| pointer_type.words[2])
}

/// Whether no component of a value is known until every component of its operands is.
fn needs_every_component(module: &Module, id: u32) -> bool {
    let function = module.definition(id).and_then(|definition| module.extended(&definition));
    [Glsl::Length, Glsl::Distance, Glsl::Normalize]
        .iter()
        .any(|&name| function == Some((Set::Glsl, name as u32)))
}

fn gives_no_subnormal(module: &Module, instruction: &Instruction) -> bool {
    use Glsl::*;
    match module.extended(instruction) {
        Some((Set::Glsl, number)) => matches!(
            Glsl::from_u32(number),
            Some(FSign | UnpackSnorm4x8 | UnpackUnorm4x8 | UnpackSnorm2x16 | UnpackUnorm2x16)
        ),
        _ => matches!(instruction.op, Some(Op::ConvertSToF | Op::ConvertUToF | Op::QuantizeToF16)),
    }
}
