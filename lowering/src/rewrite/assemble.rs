//! Putting the module together again, with the declarations that it now needs and no others.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Decoration, ExecutionMode, Op};

use super::Rewriter;
use crate::modes::{FLOAT_CONTROLS, has_leftovers};
use crate::module::{
    BOUND_WORD, FLOAT_MODES, FloatMode, HEADER_WORDS, Instruction, Set, string_words, write,
};
use crate::plan::Decision;

const FUSED: &str = "SPV_KHR_fma";
/// SPIR-V 1.4 made float controls part of the core.
const CORE_FLOAT_CONTROLS: u32 = 0x0001_0400;

impl Rewriter<'_, '_> {
    /// The new module, unless it is the old one.
    pub(super) fn assemble(self, decisions: &[Decision]) -> Option<Vec<u32>> {
        let module = self.module;
        let decided: FxHashMap<u32, &Decision> =
            decisions.iter().map(|decision| (decision.function, decision)).collect();
        let goes = |mode: FloatMode| {
            decided.get(&mode.function).is_some_and(|decision| decision.declarations.removes(mode))
        };
        let mut added: Vec<FloatMode> = decisions
            .iter()
            .filter(|decision| {
                self.has_replaced
                    || decision.declarations.must_add
                    || (decision.leaves_arithmetic() && !self.ledger.is_empty())
            })
            .flat_map(|decision| {
                decision.declarations.added.iter().map(|&mode| FloatMode {
                    function: decision.function,
                    mode,
                    width: 32,
                })
            })
            .collect();
        added.sort_unstable();
        added.dedup();
        if !self.has_replaced
            && added.is_empty()
            && !module.preamble.modes.iter().any(|&mode| goes(mode))
            && !has_leftovers(&module.preamble, self.options)
        {
            return None;
        }
        let kept = module.preamble.modes.iter().filter(|&&mode| !goes(mode));
        let in_use: FxHashSet<ExecutionMode> =
            kept.chain(&added).map(|declared| declared.mode).collect();

        let writer = &self.writer;
        let mut out = Vec::with_capacity(
            module.globals.end
                + writer.decorations.len()
                + writer.globals.len()
                + writer.code.len()
                + 64,
        );
        out.extend_from_slice(&module.words[..HEADER_WORDS]);
        out[BOUND_WORD] = writer.next_id;
        let mut declarations = Some(&in_use);
        for instruction in module.instructions(HEADER_WORDS..module.preamble.end) {
            if !instruction.is(Op::Capability)
                && let Some(in_use) = declarations.take()
            {
                if writer.has_fine_derivatives
                    && !module.preamble.has(Capability::DerivativeControl)
                {
                    write(&mut out, Op::Capability, &[&[Capability::DerivativeControl as u32]]);
                }
                self.declare_float_controls(in_use, &mut out);
            }
            if instruction.is(Op::MemoryModel) {
                self.declare_import(&mut out);
            }
            if !self.is_withdrawn(&instruction) && !FloatMode::of(&instruction).is_some_and(goes) {
                out.extend_from_slice(instruction.words);
            }
        }
        for FloatMode { function, mode, width } in added {
            write(&mut out, Op::ExecutionMode, &[&[function, mode as u32, width]]);
        }
        for instruction in module.instructions(module.preamble.end..module.globals.start) {
            self.copy_annotation(&instruction, &mut out);
        }
        for section in [
            &writer.decorations,
            &module.words[module.globals.clone()],
            &writer.globals,
            &writer.code,
        ] {
            out.extend_from_slice(section);
        }
        Some(out)
    }

    /// Whether a capability or an extension goes. Those of float controls are declared afresh.
    fn is_withdrawn(&self, instruction: &Instruction) -> bool {
        match instruction.op {
            Some(Op::Capability) if instruction.words[1] == Capability::FMAKHR as u32 => {
                !self.keeps_fused
            }
            Some(Op::Capability) => {
                FLOAT_MODES.iter().any(|&(_, capability)| capability as u32 == instruction.words[1])
            }
            Some(Op::Extension) => match instruction.string(1).as_str() {
                FUSED => !self.keeps_fused,
                name => name == FLOAT_CONTROLS,
            },
            _ => false,
        }
    }

    fn declare_float_controls(&self, in_use: &FxHashSet<ExecutionMode>, out: &mut Vec<u32>) {
        let start = out.len();
        for (_, capability) in FLOAT_MODES.iter().filter(|(mode, _)| in_use.contains(mode)) {
            write(out, Op::Capability, &[&[*capability as u32]]);
        }
        if out.len() > start && self.module.words[1] < CORE_FLOAT_CONTROLS {
            write(out, Op::Extension, &[&string_words(FLOAT_CONTROLS)]);
        }
    }

    fn declare_import(&self, out: &mut Vec<u32>) {
        if let Some(id) = self.writer.import.filter(|&id| id >= self.module.bound()) {
            let name = if self.writer.is_kernel { Set::OPENCL_NAME } else { Set::GLSL_NAME };
            write(out, Op::ExtInstImport, &[&[id], &string_words(name)]);
        }
    }

    /// A replaced instruction loses its decorations, which were about float arithmetic. A renamed
    /// one takes them along.
    fn copy_annotation(&self, instruction: &Instruction, out: &mut Vec<u32>) {
        let heir = |id: &u32| {
            let is_replaced = self.replaced.get(*id as usize) == Some(&true);
            self.renamed.get(id).copied().or((!is_replaced).then_some(*id))
        };
        let is_overruled = |decoration: u32| {
            self.options.overrules_relaxed() && decoration == Decoration::RelaxedPrecision as u32
        };
        match (instruction.op, instruction.operands()) {
            (Some(Op::Decorate), &[_, decoration])
                if decoration == Decoration::NonUniform as u32 =>
            {
                out.extend_from_slice(instruction.words)
            }
            (Some(Op::Decorate), &[_, decoration])
            | (Some(Op::MemberDecorate), &[_, _, decoration])
                if is_overruled(decoration) => {}
            (Some(op @ (Op::Decorate | Op::DecorateId | Op::DecorateString)), [id, rest @ ..]) => {
                heir(id).into_iter().for_each(|id| write(out, op, &[&[id], rest]))
            }
            (Some(Op::GroupDecorate), [group, members @ ..]) => {
                let members: Vec<u32> = members.iter().filter_map(heir).collect();
                write(out, Op::GroupDecorate, &[&[*group], &members]);
            }
            _ => out.extend_from_slice(instruction.words),
        }
    }
}
