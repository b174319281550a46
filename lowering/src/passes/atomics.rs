//! Turning float atomics into compare-exchange loops.
//!
//! The memory system does the arithmetic of a float atomic, out of reach of any mode or routine. So
//! where its result matters, `old = atomicAdd(x, value)` becomes
//!
//! ```text
//! seen = atomicLoad(bits of x)
//! do {
//!     expected = seen
//!     seen = atomicCompareExchange(bits of x, expected, bits(float(expected) + value))
//! } while (seen != expected)
//! old = float(expected)
//! ```
//!
//! and the passes that follow treat that sum as any other. Compare-exchange takes a pointer to an
//! integer. A buffer reference is simply cast. Other pointers cannot be, so this pass only notes the
//! [`Home`] of the float, and [`retype`](super::retype) turns that into integers.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{
    BuiltIn, Capability, Decoration, ExecutionModel, GlslStd450Op as Glsl, LoopControl,
    MemorySemantics, Op, StorageClass,
};

use super::Job;
use super::regions::Pieces;
use crate::binary::{Instruction, write};
use crate::builder::{Builder, Kind};
use crate::expand::{Demand, Entry};
use crate::ir::{Block, Function, Module};
use crate::ledger::{Ledger, Located};
use crate::{Error, Treatment};

/// The capabilities, one of which a module with such an atomic has.
const CAPABILITIES: [Capability; 4] = {
    use Capability::*;
    [AtomicFloat32AddEXT, AtomicFloat32MinMaxEXT, AtomicFloat64AddEXT, AtomicFloat64MinMaxEXT]
};

/// The smallest thing that holds an atomic's float and has a type to itself. All of its floats
/// become integers, through any arrays, vectors and matrices.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Home {
    /// A struct type and the index of a member.
    Member(u32, u32),
    /// A variable with no struct on the way to the float.
    Variable(u32),
}

/// An atomic that a loop can stand in for.
#[derive(Clone, Copy)]
struct Atomic {
    /// `None` behind a buffer reference.
    home: Option<Home>,
    width: u32,
    /// Whether it may run in a fragment shader.
    has_helpers: bool,
    treatment: Treatment,
}

pub(super) fn run(module: &mut Module, job: &mut Job) -> Result<(), Error> {
    let has_any = CAPABILITIES.iter().any(|&capability| module.preamble.has(capability));
    if !has_any || module.preamble.is_kernel() {
        return Ok(());
    }
    let atomics = choose(module, job);
    if atomics.is_empty() {
        return Ok(());
    }
    job.atomic_homes.extend(atomics.values().filter_map(|atomic| atomic.home));
    job.changed_code = true;
    let is_sum = |&id: &u32| module.definition(id).is_some_and(|found| found.is(Op::AtomicFAddEXT));
    let glsl = if atomics.keys().all(is_sum) { 0 } else { module.import_glsl()? };

    let builder = Builder::new(module);
    let mut writer =
        Writer { module, builder, ledger: &mut job.ledger, atomics, glsl, helper: None };
    let mut rewritten = Vec::new();
    for (index, function) in module.functions.iter().enumerate() {
        let mut results = function.instructions().filter_map(|next| next.result());
        if results.any(|id| writer.atomics.contains_key(&id)) {
            rewritten.push((index, writer.function(function)?));
        }
    }
    let Writer { builder, helper, .. } = writer;
    rewritten.into_iter().for_each(|(index, blocks)| module.functions[index].blocks = blocks);
    builder.finish(module, Vec::new())?;
    if let Some((variable, declaration)) = helper {
        module.globals.push(module.keep(declaration)?);
        module.new_fragment_input = Some(variable);
    }
    module.define_all();
    Ok(())
}

/// The atomics to replace, by their results: those that could not stay, and any others on memory
/// that becomes integers for their sake.
fn choose(module: &Module, job: &Job) -> FxHashMap<u32, Atomic> {
    let [in_fragments, elsewhere] = [true, false].map(|is_fragment| reached(module, is_fragment));
    let (mut candidates, mut homes) = (Vec::new(), FxHashSet::default());
    for function in &module.functions {
        let has_helpers = in_fragments.contains(&function.id);
        // Only a fragment shader may ask whether it is a helper.
        if has_helpers && elsewhere.contains(&function.id) {
            continue;
        }
        for instruction in function.instructions() {
            let Some(mut atomic) = Atomic::of(module, &instruction, has_helpers) else { continue };
            let plan = job
                .plans
                .of(function.id)
                .and_then(|plan| plan.for_instruction(module, &instruction));
            if plan.is_none() {
                atomic.treatment = Treatment::Native;
            }
            let must_go = plan.zip(Entry::of(module, &instruction));
            let must_go = must_go.is_some_and(|(plan, (entry, _))| {
                matches!(Demand::of(module, &instruction, entry, &plan), Demand::Refuse(_))
            });
            homes.extend(atomic.home.filter(|_| must_go));
            candidates.push((instruction.words[2], atomic, must_go));
        }
    }
    let goes = |&(_, atomic, must_go): &(u32, Atomic, bool)| {
        must_go || atomic.home.is_some_and(|home| homes.contains(&home))
    };
    candidates.into_iter().filter(goes).map(|(id, atomic, _)| (id, atomic)).collect()
}

/// The functions that fragment shaders reach, or those that other stages do.
fn reached(module: &Module, by_fragments: bool) -> FxHashSet<u32> {
    let mut callees: FxHashMap<u32, &[u32]> =
        module.functions.iter().map(|function| (function.id, &function.callees[..])).collect();
    let mut pending: Vec<u32> = (module.preamble.entry_points.iter())
        .filter(|entry| (entry.words[1] == ExecutionModel::Fragment as u32) == by_fragments)
        .map(|entry| entry.words[2])
        .collect();
    let mut found = FxHashSet::default();
    while let Some(function) = pending.pop() {
        found.insert(function);
        pending.extend(callees.remove(&function).unwrap_or_default());
    }
    found
}

impl Atomic {
    fn of(module: &Module, instruction: &Instruction, has_helpers: bool) -> Option<Self> {
        matches!(instruction.op?, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT)
            .then_some(())?;
        let width = match module.definition(instruction.words[1])?.words[2..] {
            [32] => 32,
            // Only a module that has this capability is known to be for a device that has it.
            [64] if module.preamble.has(Capability::Int64Atomics) => 64,
            _ => return None,
        };
        let pointer = instruction.words[3];
        let class = *module.definition(module.type_of(pointer)?)?.words.get(2)?;
        let is_reference = class == StorageClass::PhysicalStorageBuffer as u32;
        let home = if is_reference { None } else { Some(Home::of(module, pointer)?) };
        // Each sum is rounded correctly, but the total depends on the order of the invocations.
        let is_sum = instruction.is(Op::AtomicFAddEXT);
        let treatment = if is_sum { Treatment::SubnormalSafe } else { Treatment::Exact };
        Some(Self { home, width, has_helpers, treatment })
    }
}

impl Home {
    /// Follows a pointer back through its access chains. An image's texel has no home.
    fn of(module: &Module, mut pointer: u32) -> Option<Self> {
        const MOST_CHAINS: usize = 64;
        for _ in 0..MOST_CHAINS {
            let definition = module.definition(pointer)?;
            let (base, indices) = match (definition.op?, definition.operands()) {
                (Op::Variable, _) => return Some(Self::Variable(pointer)),
                (Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject, [base, rest @ ..]) => {
                    (*base, rest)
                }
                _ => return None,
            };
            let (mut type_id, mut member) = (module.pointee(module.type_of(base)?)?, None);
            for &index in indices {
                let whole = module.definition(type_id)?;
                let place = if whole.is(Op::TypeStruct) { module.literal(index)? } else { 0 };
                member =
                    whole.is(Op::TypeStruct).then_some(Self::Member(type_id, place)).or(member);
                type_id = *whole.operands().get(place as usize)?;
            }
            if member.is_some() {
                return member;
            }
            pointer = base;
        }
        None
    }
}

struct Writer<'a, 'm> {
    module: &'a Module<'m>,
    builder: Builder,
    ledger: &'a mut Ledger,
    atomics: FxHashMap<u32, Atomic>,
    /// The id of `GLSL.std.450`, if a minimum or a maximum needs it.
    glsl: u32,
    /// The `HelperInvocation` variable once it is used, and its declaration unless the module has one.
    helper: Option<(u32, Vec<u32>)>,
}

impl<'m> Writer<'_, 'm> {
    fn function(&mut self, function: &Function<'m>) -> Result<Vec<Block<'m>>, Error> {
        let (mut last_pieces, mut phi_parents) = (FxHashMap::default(), Vec::new());
        for block in &function.blocks {
            let mut pieces = Pieces::begin(self.module, &mut self.builder, block, true);
            for located in Located::within(self.module, block) {
                let instruction = located.instruction;
                let atomic = instruction.result().and_then(|id| self.atomics.get(&id)).copied();
                match atomic.filter(|_| pieces.can_split()) {
                    Some(atomic) => {
                        pieces.prepare_split(&mut self.builder);
                        self.write_loop(&mut pieces, located, atomic);
                    }
                    None => pieces.copy(self.module, &mut self.builder, instruction),
                }
                if instruction.is(Op::Phi) {
                    let end = self.builder.code.len();
                    phi_parents.extend((end - instruction.operands().len() + 1..end).step_by(2));
                }
                self.builder.check_limits(self.module)?;
            }
            last_pieces.extend(pieces.finish(&mut self.builder, block));
        }
        for place in phi_parents {
            let parent = &mut self.builder.code[place];
            *parent = last_pieces.get(parent).copied().unwrap_or(*parent);
        }
        self.builder.take_blocks(self.module)
    }

    fn write_loop(&mut self, pieces: &mut Pieces<'m>, located: Located<'_, 'm>, atomic: Atomic) {
        let Located { instruction, markers, .. } = located;
        let &[_, float, result, mut pointer, scope, semantics, value, ..] = instruction.words
        else {
            return;
        };
        let is_helper = atomic.has_helpers.then(|| self.is_helper());
        let builder = &mut self.builder;
        let integer = builder.declare(Op::TypeInt, &[atomic.width, 0]);
        if atomic.home.is_none() {
            let class = StorageClass::PhysicalStorageBuffer as u32;
            let type_id = builder.declare(Op::TypePointer, &[class, integer]);
            pointer = builder.value(Op::Bitcast, type_id, &[pointer]);
        }
        // Only the exchange that succeeds is the atomic, so only that one orders other accesses.
        let volatile =
            self.module.literal(semantics).unwrap_or(0) & MemorySemantics::VOLATILE.bits();
        let relaxed = builder.constant(Kind::Uint, volatile);
        let first = builder.value(Op::AtomicLoad, integer, &[pointer, scope, relaxed]);

        let before = pieces.piece;
        let [header, body, latch, merge, seen] = [(); 5].map(|()| builder.fresh());
        builder.exit(Op::Branch, &[header]);
        pieces.begin_piece(builder, header);
        let expected = builder.value(Op::Phi, integer, &[first, before, seen, latch]);
        builder.exit(Op::LoopMerge, &[merge, latch, LoopControl::NONE.bits()]);
        builder.exit(Op::Branch, &[body]);

        pieces.begin_piece(builder, body);
        pieces.sync(builder, markers);
        let old = builder.value(Op::Bitcast, float, &[expected]);
        let new = match instruction.op {
            Some(Op::AtomicFAddEXT) => builder.value(Op::FAdd, float, &[old, value]),
            op => {
                let choice = if op == Some(Op::AtomicFMinEXT) { Glsl::NMin } else { Glsl::NMax };
                builder.value(Op::ExtInst, float, &[self.glsl, choice as u32, old, value])
            }
        };
        self.ledger.stand_in(located, atomic.treatment, new);
        let new = builder.value(Op::Bitcast, integer, &[new]);
        let exchange = [integer, seen, pointer, scope, semantics, relaxed, new, expected];
        builder.statement(Op::AtomicCompareExchange, &exchange);
        let mut is_done = builder.compute(Op::IEqual, Kind::Bool, &[seen, expected]).id;
        // A helper invocation's atomics do nothing and give any value, so it might never succeed.
        if let Some(is_helper) = is_helper {
            let yes = builder.constant(Kind::Bool, 1);
            is_done = builder.compute(Op::Select, Kind::Bool, &[is_helper, yes, is_done]).id;
        }
        builder.exit(Op::BranchConditional, &[is_done, merge, latch]);
        pieces.begin_piece(builder, latch);
        builder.exit(Op::Branch, &[header]);

        pieces.begin_piece(builder, merge);
        pieces.sync(builder, markers);
        // `seen` is the same, but SwiftShader overwrites that while other invocations go on looping.
        builder.statement(Op::Bitcast, &[float, result, expected]);
        builder.replace(result);
    }

    /// Whether this invocation of a fragment shader runs only for its neighbours' derivatives.
    fn is_helper(&mut self) -> u32 {
        let (module, builder) = (self.module, &mut self.builder);
        if module.preamble.has(Capability::DemoteToHelperInvocation) {
            return builder.compute(Op::IsHelperInvocationEXT, Kind::Bool, &[]).id;
        }
        let &mut (variable, _) = self.helper.get_or_insert_with(|| {
            let built_in = [Decoration::BuiltIn as u32, BuiltIn::HelperInvocation as u32];
            let mut annotations = module.annotations[0].instructions();
            let own = annotations.find(|next| next.is(Op::Decorate) && next.words[2..] == built_in);
            let mut declaration = Vec::new();
            let variable = own.map(|own| own.words[1]).unwrap_or_else(|| {
                let (class, boolean) = (StorageClass::Input as u32, builder.type_id(Kind::Bool));
                let head = [builder.declare(Op::TypePointer, &[class, boolean]), builder.fresh()];
                write(&mut declaration, Op::Variable, &[&head, &[class]]);
                builder.decorate(head[1], &built_in);
                head[1]
            });
            (variable, declaration)
        });
        builder.compute(Op::Load, Kind::Bool, &[variable]).id
    }
}
