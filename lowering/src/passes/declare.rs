//! Giving the module the modes, capabilities and annotations that its code now needs, and no others.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, Op};

use super::Job;
use crate::binary::{Code, Instruction, string_words, write};
use crate::ir::{FLOAT_MODES, Fate, FloatMode, Function, Module, Set};
use crate::plan::{Decision, FLOAT_CONTROLS, has_leftovers};
use crate::{Error, Options};

/// Capabilities and extensions that go with the last of their instructions.
struct Feature {
    instructions: &'static [Op],
    capabilities: &'static [Capability],
    extensions: &'static [&'static str],
}

const FEATURES: [Feature; 3] = {
    use Capability::*;
    [
        Feature {
            instructions: &[Op::FmaKHR],
            capabilities: &[FMAKHR],
            extensions: &["SPV_KHR_fma"],
        },
        Feature {
            instructions: &[Op::AtomicFAddEXT],
            capabilities: &[AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT],
            extensions: &["SPV_EXT_shader_atomic_float_add", "SPV_EXT_shader_atomic_float16_add"],
        },
        Feature {
            instructions: &[Op::AtomicFMinEXT, Op::AtomicFMaxEXT],
            capabilities: &[AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT],
            extensions: &["SPV_EXT_shader_atomic_float_min_max"],
        },
    ]
};

/// SPIR-V 1.4 made float controls part of the core.
const CORE_FLOAT_CONTROLS: u32 = 0x0001_0400;

pub(super) fn run(module: &mut Module, job: &mut Job) -> Result<(), Error> {
    let decided: FxHashMap<u32, &Decision> =
        job.decisions.iter().map(|decision| (decision.function, decision)).collect();
    let goes = |mode: FloatMode| {
        decided.get(&mode.function).is_some_and(|decision| decision.declarations.removes(mode))
    };
    let added = added_modes(job);
    job.changed_modes = !added.is_empty()
        || module.preamble.modes.iter().any(|&mode| goes(mode))
        || has_leftovers(&module.preamble, job.options);
    if job.changed_modes || job.changed_code {
        module.preamble.code = module.keep(preamble(module, goes, &added))?;
        if let Some(&own) = module.annotations.first() {
            module.annotations[0] = module.keep(annotations(module, own, job.options)?)?;
        }
    }
    Ok(())
}

/// The modes that entry points gain. Those that code relies on are needed only if there is such code.
fn added_modes(job: &Job) -> Vec<FloatMode> {
    let is_needed = |decision: &&Decision| {
        let has_code = job.changed_code || (decision.leaves_arithmetic() && !job.ledger.is_empty());
        // A library's code has no entry point to declare anything.
        decision.function != 0 && (has_code || decision.declarations.must_add)
    };
    let mut added = Vec::new();
    for Decision { function, declarations, .. } in job.decisions.iter().filter(is_needed) {
        added.extend(declarations.added.iter().map(|&(mode, width)| FloatMode {
            function: *function,
            mode,
            width,
        }));
    }
    added.sort_unstable();
    added.dedup();
    added
}

fn preamble(module: &Module, goes: impl Fn(FloatMode) -> bool, added: &[FloatMode]) -> Vec<u32> {
    let kept = module.preamble.modes.iter().filter(|&&mode| !goes(mode));
    let in_use: FxHashSet<ExecutionMode> =
        kept.chain(added).map(|declared| declared.mode).collect();
    let is_idle = |feature: &&Feature| {
        let mut code = module.functions.iter().flat_map(Function::instructions);
        feature.capabilities.iter().any(|&capability| module.preamble.has(capability))
            && !code.any(|next| feature.instructions.iter().any(|&op| next.is(op)))
    };
    let idle: Vec<&Feature> = FEATURES.iter().filter(is_idle).collect();

    let (mut out, mut undeclared) = (Vec::new(), Some(&in_use));
    for instruction in module.preamble.code.instructions() {
        if !instruction.is(Op::Capability)
            && let Some(in_use) = undeclared.take()
        {
            declare_capabilities(module, in_use, &mut out);
        }
        if let Some(id) = module.new_import.filter(|_| instruction.is(Op::MemoryModel)) {
            let name = if module.preamble.is_kernel() { Set::OPENCL_NAME } else { Set::GLSL_NAME };
            write(&mut out, Op::ExtInstImport, &[&[id], &string_words(name)]);
        }
        if is_withdrawn(module, &instruction, &idle)
            || FloatMode::of(&instruction).is_some_and(&goes)
        {
            continue;
        }
        match module.new_fragment_input.filter(|&input| lacks_input(&instruction, input)) {
            Some(input) => write(&mut out, Op::EntryPoint, &[&instruction.words[1..], &[input]]),
            None => out.extend_from_slice(instruction.words),
        }
    }
    for &FloatMode { function, mode, width } in added {
        write(&mut out, Op::ExecutionMode, &[&[function, mode as u32, width]]);
    }
    out
}

/// Whether an instruction is the entry point of a fragment shader that does not list a variable.
fn lacks_input(instruction: &Instruction, variable: u32) -> bool {
    instruction.is(Op::EntryPoint)
        && instruction.words[1] == ExecutionModel::Fragment as u32
        && !instruction.interface().contains(&variable)
}

/// Whether an instruction of the preamble goes. Those of float controls are declared afresh.
fn is_withdrawn(module: &Module, instruction: &Instruction, idle: &[&Feature]) -> bool {
    match (instruction.op, instruction.operands()) {
        (Some(Op::Capability), &[declared]) => {
            (idle.iter().flat_map(|feature| feature.capabilities))
                .chain(&module.withdrawn)
                .chain(FLOAT_MODES.iter().map(|(_, capability)| capability))
                .any(|&capability| capability as u32 == declared)
        }
        (Some(Op::Extension), _) => {
            let name = instruction.string(1);
            name == FLOAT_CONTROLS
                || idle.iter().any(|feature| feature.extensions.contains(&&*name))
        }
        (Some(Op::ExecutionModeId), &[_, mode, float_type, ..]) => {
            mode == ExecutionMode::FPFastMathDefault as u32
                && module.fate(float_type) == Fate::Removed
        }
        _ => false,
    }
}

/// Declares what new code needs, and what the float modes that are `in_use` do.
fn declare_capabilities(module: &Module, in_use: &FxHashSet<ExecutionMode>, out: &mut Vec<u32>) {
    let lacking = module.needed.iter().filter(|&&needed| !module.preamble.has(needed));
    for capability in BTreeSet::from_iter(lacking.map(|&capability| capability as u32)) {
        write(out, Op::Capability, &[&[capability]]);
    }
    let start = out.len();
    for (_, capability) in FLOAT_MODES.iter().filter(|(mode, _)| in_use.contains(mode)) {
        write(out, Op::Capability, &[&[*capability as u32]]);
    }
    if out.len() > start && module.header()[1] < CORE_FLOAT_CONTROLS {
        write(out, Op::Extension, &[&string_words(FLOAT_CONTROLS)]);
    }
}

/// The input's annotations, each given to its id and that id's twins, as their fates decide.
fn annotations(module: &Module, own: Code, options: &Options) -> Result<Vec<u32>, Error> {
    let mut out = Vec::with_capacity(own.0.len());
    let exists = |id: &u32| module.fate(*id) != Fate::Removed;
    // A decoration about arithmetic follows the instruction, if that is still there.
    let heir = |id: u32| match module.fate(id) {
        Fate::Kept => Some(id),
        Fate::Renamed(new) => Some(new),
        Fate::Replaced | Fate::Removed => None,
    };
    for instruction in own.instructions() {
        let decoration = match (instruction.op, instruction.operands()) {
            (Some(Op::Decorate), &[_, decoration, ..])
            | (Some(Op::MemberDecorate), &[_, _, decoration, ..]) => {
                Decoration::from_u32(decoration)
            }
            _ => None,
        };
        match (instruction.op, decoration, instruction.operands()) {
            (_, Some(Decoration::RelaxedPrecision), _) if options.overrules_relaxed() => {}
            // Only one function can have a name that other modules link to.
            (_, Some(Decoration::LinkageAttributes), _) => out.extend_from_slice(instruction.words),
            (Some(op @ Op::Name), _, &[id, ref rest @ ..])
            | (Some(op @ Op::Decorate), Some(Decoration::NonUniform), &[id, ref rest @ ..]) => {
                module
                    .with_twins(id)
                    .filter(exists)
                    .for_each(|id| write(&mut out, op, &[&[id], rest]))
            }
            (
                Some(op @ (Op::Decorate | Op::DecorateId | Op::DecorateString)),
                _,
                &[id, ref rest @ ..],
            ) => module
                .with_twins(id)
                .filter_map(heir)
                .for_each(|id| write(&mut out, op, &[&[id], rest])),
            (Some(op @ Op::GroupDecorate), _, &[group, ref members @ ..]) => {
                for id in members.iter().flat_map(|&id| module.with_twins(id)).filter_map(heir) {
                    write(&mut out, op, &[&[group, id]]);
                    module.check_size(out.len())?;
                }
            }
            _ => out.extend_from_slice(instruction.words),
        }
        module.check_size(out.len())?;
    }
    Ok(out)
}
