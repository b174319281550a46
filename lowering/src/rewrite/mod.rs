//! The walk over a module's functions that replaces their f32 arithmetic.

mod assemble;
mod block;
mod close;
mod emit;
mod gather;
mod images;
mod ledger;
mod mask;
mod memory;
mod nesting;
mod region;
mod schedule;
mod values;
mod vote;
mod writer;

use rspirv::grammar::reflect;
use rustc_hash::FxHashMap;
use spirv::Op;

use crate::expand::{Demand, Entry};
use crate::flush::Masks;
use crate::graph::Graph;
use crate::graph::rules::Dialect;
use crate::module::{Function, Instruction, Module};
use crate::plan::{Decision, Plan};
use crate::specialized::Derived;
use crate::templates::Method;
use crate::templates::region::RegionCompiler;
use crate::{Error, Options, Tally, Treatment};
use block::{Block, Markers};
use ledger::Ledger;
use region::Region;
pub(crate) use schedule::is_pure;
use writer::Writer;

/// A rewritten module.
pub(crate) struct Rewritten {
    /// `None` if nothing has changed.
    pub words: Option<Vec<u32>>,
    pub operations: Vec<Tally>,
    pub guards: usize,
}

/// Rewrites each function by its plan. Ids from `first_copy` on are unrolled turns, which the report leaves out.
pub(crate) fn rewrite(
    module: &Module,
    options: &Options,
    decisions: &[Decision],
    first_copy: u32,
    plan_of: impl Fn(u32) -> Option<Plan>,
) -> Result<Rewritten, Error> {
    let any_plan = module.functions.iter().find_map(|function| plan_of(function.id));
    let dialect = any_plan.map_or(Dialect::default(), |plan| plan.method.dialect);
    let mut rewriter = Rewriter {
        module,
        options,
        writer: Writer::new(module),
        ledger: Ledger::new(first_copy),
        compiler: RegionCompiler::new(options.inline),
        region: Region::new(dialect),
        code: Graph::new(dialect),
        block: Block::default(),
        markers: Markers::default(),
        uses: count_uses(module),
        replaced: vec![false; module.bound() as usize],
        renamed: FxHashMap::default(),
        has_replaced: false,
        keeps_fused: false,
        guards: 0,
    };
    for instruction in Derived::find(module)?.stuck() {
        let entry = Entry::of(module, &instruction).map_or(Entry::Unknown, |(entry, _)| entry);
        match any_plan.map(|plan| Demand::of(module, &instruction, entry, &plan)) {
            None => rewriter.note(&instruction, Treatment::Native),
            Some(Demand::Leave(treatment)) => rewriter.note(&instruction, treatment),
            Some(Demand::Lower | Demand::Refuse(_)) => rewriter.refuse(
                &instruction,
                "its result must remain a constant, so no routine can compute it",
            )?,
        }
    }
    let masks = Masks::find(module, |function| plan_of(function)?.masks);
    let mut copied = module.globals.end;
    for function in &module.functions {
        rewriter.writer.code.extend_from_slice(&module.words[copied..function.span.start]);
        match plan_of(function.id) {
            Some(plan) if plan.masks.is_none() => rewriter.lower_function(function, &plan)?,
            plan => rewriter.copy_function(function, plan.as_ref().zip(masks.as_ref()))?,
        }
        copied = function.span.end;
    }
    rewriter.writer.code.extend_from_slice(&module.words[copied..]);
    emit::write_routines(&mut rewriter.writer);
    mask::write_functions(module, &mut rewriter.writer, Method { dialect, ..Method::default() });
    rewriter.check_limits()?;
    let operations = rewriter.ledger.tallies(module);
    Ok(Rewritten { guards: rewriter.guards, operations, words: rewriter.assemble(decisions) })
}

/// How often each id appears as an operand. Literals count too, which can only keep an id too many.
fn count_uses(module: &Module) -> Vec<u32> {
    let mut uses = vec![0u32; module.bound() as usize];
    for instruction in module.instructions(module.preamble.end..module.words.len()) {
        let operands = match instruction.op {
            Some(Op::Name) => &instruction.words[1..2],
            Some(Op::Line) => &[],
            _ if instruction.offset < module.globals.end => &[],
            _ => instruction.operands(),
        };
        for &id in operands {
            if let Some(count) = uses.get_mut(id as usize) {
                *count += 1;
            }
        }
    }
    uses
}

struct Rewriter<'a, 'm> {
    module: &'a Module<'m>,
    options: &'a Options,
    writer: Writer,
    ledger: Ledger,
    compiler: RegionCompiler,
    region: Region<'m>,
    /// The region's code, while it is being written.
    code: Graph,
    block: Block<'m>,
    /// The markers in force at the instruction that is being read.
    markers: Markers<'m>,
    /// The uses of each id that no region has taken in.
    uses: Vec<u32>,
    /// Whether each id's instruction has been taken into a region.
    replaced: Vec<bool>,
    /// The new id of each instruction that stays, but whose id has gone to its mended result.
    renamed: FxHashMap<u32, u32>,
    has_replaced: bool,
    /// Whether an `OpFmaKHR` is left.
    keeps_fused: bool,
    guards: usize,
}

impl<'m> Rewriter<'_, 'm> {
    /// Writes a function whose arithmetic stays native: with masks, or just as it is.
    fn copy_function(
        &mut self,
        function: &Function,
        masks: Option<(&Plan, &Masks)>,
    ) -> Result<(), Error> {
        let module = self.module;
        self.block = Block::default();
        for instruction in module.instructions(function.span.clone()) {
            if instruction.is(Op::Label) {
                self.markers = Markers::default();
            }
            self.markers.follow(module, instruction);
            if let Some((plan, masks)) = masks {
                self.copy_masked(instruction, plan, masks)?;
                continue;
            }
            if Entry::of(module, &instruction).is_some() {
                self.note(&instruction, Treatment::Native);
            }
            self.copy(instruction);
        }
        Ok(())
    }

    fn lower_function(&mut self, function: &Function, plan: &Plan) -> Result<(), Error> {
        let module = self.module;
        let too_deep = nesting::too_deep(module, function);
        let (start, mut last_pieces) = (self.writer.code.len(), FxHashMap::default());
        self.block = Block::default();
        for instruction in module.instructions(function.span.clone()) {
            let op = instruction.op.unwrap_or(Op::Nop);
            let mut markers = self.markers;
            if markers.follow(module, instruction) {
                // Only a guard is worth blurring the lines that its code comes from.
                if !self.block.can_split() {
                    self.close(plan)?;
                }
                (self.markers, self.block.markers) = (markers, markers);
                self.writer.code.extend_from_slice(instruction.words);
                continue;
            }
            match op {
                Op::Label | Op::FunctionEnd => {
                    self.close(plan)?;
                    last_pieces.extend(self.block.relabelling());
                    self.block = if op == Op::Label {
                        let has_room = !too_deep.contains(&instruction.words[1]);
                        Block::new(module, instruction, has_room && self.wants_guards(plan))
                    } else {
                        Block::default()
                    };
                    self.markers = Markers::default();
                    self.copy(instruction);
                }
                _ if matches!(op, Op::LoopMerge | Op::SelectionMerge)
                    || reflect::is_block_terminator(op) =>
                {
                    self.close(plan)?;
                    self.copy(instruction);
                }
                _ if self.gather(instruction, plan)? => {}
                _ => self.schedule(instruction, plan)?,
            }
        }
        if !last_pieces.is_empty() {
            block::relabel_phis(&mut self.writer.code[start..], &last_pieces, module.bound());
        }
        Ok(())
    }

    fn wants_guards(&self, plan: &Plan) -> bool {
        plan.fast_path.is_some_and(|path| self.compiler.takes(path))
    }

    fn copy(&mut self, instruction: Instruction<'m>) {
        self.keeps_fused |= instruction.is(Op::FmaKHR);
        self.block.copy(self.module, &mut self.writer, instruction);
    }

    /// A new id for an instruction that stays, so that its own can go to its mended result.
    fn rename(&mut self, id: u32) -> u32 {
        *self.renamed.entry(id).or_insert_with(|| self.writer.fresh())
    }

    fn note(&mut self, instruction: &Instruction, treatment: Treatment) {
        self.ledger.note(self.module, instruction, &self.markers, treatment);
    }

    /// Whether an f32 instruction is to be lowered. One that is not is reported, or refused.
    fn is_lowered(
        &mut self,
        instruction: &Instruction,
        entry: Entry,
        plan: &Plan,
    ) -> Result<bool, Error> {
        match Demand::of(self.module, instruction, entry, plan) {
            Demand::Lower => return Ok(true),
            Demand::Leave(treatment) => self.note(instruction, treatment),
            Demand::Refuse(reason) => self.refuse(instruction, reason)?,
        }
        Ok(false)
    }

    /// Refuses an f32 instruction or, where that is allowed, reports it as native.
    fn refuse(&mut self, instruction: &Instruction, reason: &'static str) -> Result<(), Error> {
        if !self.options.allow_native {
            let (name, line) =
                (ledger::name(self.module, instruction), ledger::line(self.module, &self.markers));
            return Err(Error::Unsupported { name, offset: instruction.offset, line, reason });
        }
        self.note(instruction, Treatment::Native);
        Ok(())
    }

    fn check_limits(&self) -> Result<(), Error> {
        crate::check_bound(self.writer.next_id).and(crate::check_size(&self.writer.code))
    }
}
