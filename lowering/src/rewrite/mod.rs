//! The walk over a module's functions that replaces their f32 arithmetic.

mod assemble;
mod block;
mod close;
mod emit;
mod gather;
mod ledger;
mod memory;
mod region;
mod schedule;
mod values;
mod writer;

use rspirv::grammar::reflect;
use rustc_hash::FxHashMap;
use spirv::Op;

use crate::expand::Entry;
use crate::graph::Graph;
use crate::graph::rules::Dialect;
use crate::module::{Function, Instruction, Module};
use crate::plan::{Decision, Plan};
use crate::specialized::Derived;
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
        has_replaced: false,
        keeps_fused: false,
        guards: 0,
    };
    for instruction in Derived::find(module)?.stuck() {
        let reason = "its result must remain a constant, so no routine can compute it";
        rewriter.leave(&instruction, any_plan.and(Some(reason)))?;
    }
    let mut copied = module.globals.end;
    for function in &module.functions {
        rewriter.writer.code.extend_from_slice(&module.words[copied..function.span.start]);
        rewriter.function(function, plan_of(function.id))?;
        copied = function.span.end;
    }
    rewriter.writer.code.extend_from_slice(&module.words[copied..]);
    emit::write_routines(&mut rewriter.writer);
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
    has_replaced: bool,
    /// Whether an `OpFmaKHR` is left.
    keeps_fused: bool,
    guards: usize,
}

impl<'m> Rewriter<'_, 'm> {
    fn function(&mut self, function: &Function, plan: Option<Plan>) -> Result<(), Error> {
        let module = self.module;
        let (start, mut last_pieces) = (self.writer.code.len(), FxHashMap::default());
        self.block = Block::default();
        for instruction in module.instructions(function.span.clone()) {
            let op = instruction.op.unwrap_or(Op::Nop);
            let mut markers = self.markers;
            if markers.follow(module, instruction) {
                // Only a guard is worth blurring the lines that its code comes from.
                if let Some(plan) = plan.as_ref().filter(|_| !self.block.can_split) {
                    self.close(plan)?;
                }
                (self.markers, self.block.markers) = (markers, markers);
                self.writer.code.extend_from_slice(instruction.words);
                continue;
            }
            let Some(plan) = &plan else {
                if Entry::of(module, &instruction).is_some() {
                    self.leave(&instruction, None)?;
                }
                self.copy(instruction);
                continue;
            };
            match op {
                Op::Label | Op::FunctionEnd => {
                    self.close(plan)?;
                    last_pieces.extend(self.block.relabelling());
                    self.block = if op == Op::Label {
                        Block::new(module, instruction, self.wants_guards(plan))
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
                    self.block.finish(&mut self.writer);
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

    /// Reports an f32 instruction as native. With a reason, it is refused unless that is allowed.
    fn leave(
        &mut self,
        instruction: &Instruction,
        reason: Option<&'static str>,
    ) -> Result<(), Error> {
        if let Some(reason) = reason.filter(|_| !self.options.allow_native) {
            let (name, line) =
                (ledger::name(self.module, instruction), ledger::line(self.module, &self.markers));
            return Err(Error::Unsupported { name, offset: instruction.offset, line, reason });
        }
        self.ledger.note(self.module, instruction, &self.markers, Treatment::Native);
        Ok(())
    }

    fn check_limits(&self) -> Result<(), Error> {
        crate::check_bound(self.writer.next_id).and(crate::check_size(&self.writer.code))
    }
}
