//! Replacing float arithmetic with exact code, a region at a time.
//!
//! The pass walks each block once. A float instruction is [gathered](gather) into the open
//! [region](region), and any other is [scheduled](schedule) before or after it. When something with
//! an effect comes, or arithmetic of another format, or the block ends, the region is [closed](close):
//! it is compiled and written, under a guard if its plan has a fast path. A guard splits its block
//! into [pieces](pieces).

mod close;
mod defer;
mod gather;
mod images;
mod memory;
mod nesting;
mod pieces;
mod region;
mod schedule;

use rustc_hash::FxHashMap;
use spirv::Op;
use subnormal_codegen::RegionCompiler;
use subnormal_codegen::graph::Graph;

use super::Job;
use super::functions::Calls;
use crate::binary::Instruction;
use crate::builder::Builder;
use crate::ir::{Block, Function, Markers, Module};
use crate::ledger::{Ledger, Located};
use crate::plan::Plan;
use crate::{Error, Inline};
pub(super) use pieces::Pieces;
use region::Region;

pub(super) fn run(module: &mut Module, job: &mut Job) -> Result<(), Error> {
    let plan_of = |function: &Function| job.plans.of(function.id).filter(Plan::has_regions);
    let Some(dialect) = module.functions.iter().find_map(plan_of).map(|plan| plan.method.dialect)
    else {
        return Ok(());
    };
    let mut rewriter = Rewriter {
        module,
        builder: Builder::new(module),
        ledger: &mut job.ledger,
        calls: &mut job.calls,
        compiler: RegionCompiler::new(inline_budget(job.options.inline))
            .with_default_nans(job.options.promises_nans()),
        region: Region::new(dialect),
        code: Graph::new(dialect),
        pieces: Pieces::default(),
        phi_parents: Vec::new(),
        markers: Markers::default(),
        uses: count_uses(module),
        round: 0,
        has_replaced: false,
        guards: 0,
    };
    let mut rewritten = Vec::new();
    for (index, function) in module.functions.iter().enumerate() {
        if let Some(plan) = plan_of(function) {
            rewritten.push((index, rewriter.function(function, &plan)?));
        }
    }
    let Rewriter { builder, has_replaced, guards, .. } = rewriter;
    rewritten.into_iter().for_each(|(index, blocks)| module.functions[index].blocks = blocks);
    job.changed_code |= has_replaced;
    job.guards = guards;
    builder.finish(module, Vec::new())
}

/// How many operations a module may grow by before routines become calls.
fn inline_budget(inline: Inline) -> usize {
    match inline {
        Inline::Never => 0,
        Inline::Auto => 2048,
        Inline::Always => usize::MAX,
    }
}

/// How often each id appears as an operand. Literals count too, which can only keep an id too many.
fn count_uses(module: &Module) -> Vec<u32> {
    let mut uses = vec![0u32; module.bound() as usize];
    let instructions = module.functions.iter().flat_map(Function::instructions);
    instructions.filter(|instruction| !instruction.is(Op::Line)).for_each(|instruction| {
        for &id in instruction.operands() {
            if let Some(count) = uses.get_mut(id as usize) {
                *count += 1;
            }
        }
    });
    uses
}

struct Rewriter<'a, 'm> {
    module: &'a Module<'m>,
    builder: Builder,
    ledger: &'a mut Ledger,
    calls: &'a mut Calls,
    compiler: RegionCompiler,
    region: Region<'m>,
    /// The region's code, while it is being written.
    code: Graph,
    pieces: Pieces<'m>,
    /// The places in the builder's code where the function's own phis name a block.
    phi_parents: Vec<usize>,
    /// The markers in force at the instruction that is being read.
    markers: Markers<'m>,
    /// The uses of each id that no region has taken in.
    uses: Vec<u32>,
    /// How often the instructions that are being read have been [deferred](defer).
    round: usize,
    has_replaced: bool,
    guards: usize,
}

impl<'a, 'm> Rewriter<'a, 'm> {
    fn function(&mut self, function: &Function<'m>, plan: &Plan) -> Result<Vec<Block<'m>>, Error> {
        let too_deep = nesting::too_deep(self.module, function);
        let mut last_pieces = FxHashMap::default();
        for block in &function.blocks {
            let wants_guards =
                plan.fast_paths().any(|(path, format)| self.compiler.takes(path, format));
            let takes_guards = wants_guards && !too_deep.contains(&block.label);
            self.pieces = Pieces::begin(self.module, &mut self.builder, block, takes_guards);
            self.body(block, plan)?;
            last_pieces.extend(self.pieces.finish(&mut self.builder, block));
        }
        // A phi must name the last piece of a block that was split.
        for place in self.phi_parents.drain(..) {
            let parent = &mut self.builder.code[place];
            *parent = last_pieces.get(parent).copied().unwrap_or(*parent);
        }
        self.builder.take_blocks(self.module)
    }

    fn body(&mut self, block: &Block<'m>, plan: &Plan) -> Result<(), Error> {
        self.markers = Markers::default();
        for instruction in block.body.instructions() {
            let mut markers = self.markers;
            if markers.follow(self.module, instruction) {
                // Only a guard is worth blurring the lines that its code comes from.
                if !self.pieces.can_split() {
                    self.close(plan)?;
                }
                (self.markers, self.pieces.markers) = (markers, markers);
                self.builder.code.extend_from_slice(instruction.words);
            } else if !self.gather(instruction, plan)? {
                self.schedule(instruction, plan)?;
            }
        }
        self.close(plan)
    }

    fn copy(&mut self, instruction: Instruction<'m>) {
        self.pieces.copy(self.module, &mut self.builder, instruction);
        if instruction.is(Op::Phi) {
            let end = self.builder.code.len();
            self.phi_parents.extend((end - instruction.operands().len() + 1..end).step_by(2));
        }
    }

    fn locate(&self, instruction: Instruction<'m>) -> Located<'a, 'm> {
        Located { module: self.module, instruction, markers: self.markers }
    }
}
