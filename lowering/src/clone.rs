//! Giving each function one plan, by copying those that entry points reach under several.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, NonsemanticShaderDebuginfo100Op, Op};

use crate::Error;
use crate::module::{BOUND_WORD, Function, Instruction, Module, Set, opcode_name, write};
use crate::plan::{Decision, Plan};

/// The plan of each function that an entry point reaches.
pub(crate) struct Assignment {
    pub plans: FxHashMap<u32, Option<Plan>>,
    /// The module with its copies, if it needed any.
    pub words: Option<Vec<u32>>,
}

pub(crate) fn assign(module: &Module, decisions: &[Decision]) -> Result<Assignment, Error> {
    let functions: FxHashMap<u32, &Function> =
        module.functions.iter().map(|function| (function.id, function)).collect();
    let mut plans: FxHashMap<_, _> =
        decisions.iter().map(|decision| (decision.function, decision.plan)).collect();
    let mut cloner = Cloner { module, versions: FxHashMap::default(), twins: Twins::new(module) };
    let mut copies = Vec::new();
    let mut pending: Vec<_> =
        decisions.iter().rev().map(|decision| (decision.function, decision.plan)).collect();
    while let Some((id, plan)) = pending.pop() {
        if cloner.versions.contains_key(&(id, plan)) {
            continue;
        }
        let mut version = id;
        if *plans.entry(id).or_insert(plan) != plan && has_body(module, functions[&id]) {
            version = cloner.twins.twin(id)?;
            plans.insert(version, plan);
            copies.push((functions[&id], plan));
        }
        cloner.versions.insert((id, plan), version);
        pending.extend(functions[&id].callees.iter().map(|&callee| (callee, plan)));
    }
    let words = if copies.is_empty() { None } else { Some(cloner.rewrite(&plans, &copies)?) };
    Ok(Assignment { plans, words })
}

fn has_body(module: &Module, function: &Function) -> bool {
    module.instructions(function.span.clone()).any(|instruction| instruction.is(Op::Label))
}

struct Cloner<'a> {
    module: &'a Module<'a>,
    /// The id that a function has under a plan.
    versions: FxHashMap<(u32, Option<Plan>), u32>,
    twins: Twins<'a>,
}

impl Cloner<'_> {
    fn rewrite(
        mut self,
        plans: &FxHashMap<u32, Option<Plan>>,
        copies: &[(&Function, Option<Plan>)],
    ) -> Result<Vec<u32>, Error> {
        let module = self.module;
        let mut body = module.words[module.globals.start..].to_vec();
        for function in &module.functions {
            let Some(&plan) = plans.get(&function.id) else { continue };
            for call in module
                .instructions(function.span.clone())
                .filter(|instruction| instruction.is(Op::FunctionCall))
            {
                body[call.offset + 3 - module.globals.start] =
                    self.versions[&(call.words[3], plan)];
            }
        }
        for &(function, plan) in copies {
            self.copy(function, plan, &mut body)?;
        }
        self.twins.assemble(body)
    }

    /// Appends a copy of a function.
    fn copy(
        &mut self,
        function: &Function,
        plan: Option<Plan>,
        out: &mut Vec<u32>,
    ) -> Result<(), Error> {
        let module = self.module;
        let mut renamed = FxHashMap::default();
        for id in module
            .instructions(function.span.clone())
            .filter_map(|instruction| instruction.result())
        {
            renamed.insert(
                id,
                if id == function.id { self.versions[&(id, plan)] } else { self.twins.twin(id)? },
            );
        }
        let callees: FxHashSet<u32> = function.callees.iter().copied().collect();
        for instruction in module.instructions(function.span.clone()) {
            let start = out.len();
            out.extend_from_slice(instruction.words);
            for place in id_places(module, &instruction)? {
                let id = instruction.words[place];
                let callee = || callees.contains(&id).then(|| self.versions[&(id, plan)]);
                out[start + place] = renamed.get(&id).copied().or_else(callee).unwrap_or(id);
            }
            // Debug information gives a function one definition. The copy keeps its lines and scopes.
            if module.extended(&instruction)
                == Some((
                    Set::DebugInfo,
                    NonsemanticShaderDebuginfo100Op::DebugFunctionDefinition as u32,
                ))
            {
                out.truncate(start);
            }
        }
        Ok(())
    }
}

/// The words of an instruction that may name an id of its function.
pub(crate) fn id_places(module: &Module, instruction: &Instruction) -> Result<Vec<usize>, Error> {
    let extended = module
        .extended(instruction)
        .and_then(|(set, number)| set.grammar(number))
        .map(|grammar| grammar.operands);
    let selector =
        instruction.is(Op::Switch).then(|| module.shape_of(instruction.words[1])).flatten();
    instruction.id_places(extended, selector.map_or(1, |shape| shape.scalar.words())).ok_or_else(|| Error::Unsupported {
        name: opcode_name(instruction.words[0] & 0xFFFF),
        offset: instruction.offset,
        line: None,
        reason: "it is unknown, and its function must be copied for entry points with different float modes",
    })
}

/// New ids that stand for copies of a module's own, and share their names and decorations.
pub(crate) struct Twins<'a> {
    module: &'a Module<'a>,
    of: FxHashMap<u32, Vec<u32>>,
    next_id: u32,
}

impl<'a> Twins<'a> {
    pub fn new(module: &'a Module<'a>) -> Self {
        Self { module, of: FxHashMap::default(), next_id: module.bound() }
    }

    pub fn twin(&mut self, id: u32) -> Result<u32, Error> {
        self.of.entry(id).or_default().push(self.next_id);
        self.next_id += 1;
        crate::check_bound(self.next_id).map(|()| self.next_id - 1)
    }

    /// The module, with `body` in place of its globals and functions.
    pub fn assemble(self, mut body: Vec<u32>) -> Result<Vec<u32>, Error> {
        let module = self.module;
        let mut words = module.words[..module.preamble.end].to_vec();
        words[BOUND_WORD] = self.next_id;
        for instruction in module.instructions(module.preamble.end..module.globals.start) {
            words.extend_from_slice(instruction.words);
            annotate_twins(&instruction, &self.of, &mut words)?;
        }
        words.append(&mut body);
        crate::check_size(&words).map(|()| words)
    }
}

/// Repeats a name or a decoration for the copies of its target.
fn annotate_twins(
    instruction: &Instruction,
    twins: &FxHashMap<u32, Vec<u32>>,
    out: &mut Vec<u32>,
) -> Result<(), Error> {
    let mut repeat = |op, parts: &[&[u32]]| {
        write(out, op, parts);
        crate::check_size(out)
    };
    let twins_of = |id| twins.get(id).into_iter().flatten();
    match (instruction.op, instruction.words) {
        (Some(Op::Decorate), [_, _, decoration, ..])
            if *decoration == Decoration::LinkageAttributes as u32 =>
        {
            Ok(())
        }
        (
            Some(op @ (Op::Name | Op::Decorate | Op::DecorateId | Op::DecorateString)),
            [_, target, rest @ ..],
        ) => twins_of(target).try_for_each(|&twin| repeat(op, &[&[twin], rest])),
        (Some(Op::GroupDecorate), [_, group, targets @ ..]) => targets
            .iter()
            .flat_map(twins_of)
            .try_for_each(|&twin| repeat(Op::GroupDecorate, &[&[*group, twin]])),
        _ => Ok(()),
    }
}
