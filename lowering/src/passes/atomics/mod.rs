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

mod exchange;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, ExecutionModel, MemorySemantics, Op, StorageClass};

use super::Job;
use crate::binary::Instruction;
use crate::builder::Builder;
use crate::expand::{Demand, Entry};
use crate::ir::Module;
use crate::{Error, Treatment};
use exchange::Writer;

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
    /// The storage class of its pointer.
    class: u32,
    semantics: MemorySemantics,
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
        let semantics = MemorySemantics::from_bits_retain(module.literal(instruction.words[5])?);
        // Each sum is rounded correctly, but the total depends on the order of the invocations.
        let is_sum = instruction.is(Op::AtomicFAddEXT);
        let treatment = if is_sum { Treatment::SubnormalSafe } else { Treatment::Exact };
        Some(Self { home, class, semantics, width, has_helpers, treatment })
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
