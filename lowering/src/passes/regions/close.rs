//! Writing the region out.
//!
//! ```text
//!          fast path
//!          if its screen fails, or it has none {
//!              if its guard fails { exact code }
//!          }
//!          a phi for each result that the two can disagree on
//!          the results, under their old ids
//!          the instructions that waited
//! ```

use rustc_hash::FxHashMap;
use spirv::{Op, SelectionControl};
use subnormal_codegen::RegionCode;
use subnormal_codegen::graph::{self, Term};
use subnormal_codegen::{Fpu, Path};

use super::Rewriter;
use super::region::Waiting;
use crate::Error;
use crate::builder::{Around, Emitter, Kind, Word};
use crate::plan::Plan;

impl Rewriter<'_, '_> {
    /// Writes the region, under a guard if its arithmetic has a fast path.
    pub(super) fn close(&mut self, plan: &Plan) -> Result<(), Error> {
        let can_split = self.pieces.can_split();
        if can_split || self.region.arithmetic.method.fpu != Fpu::Untrusted {
            // What only the region itself uses needs no phi, no mending of its NaNs, and no id.
            let (uses, module) = (&self.uses, self.module);
            self.region.outputs.retain(|output| {
                let marks = || module.marks(output.id);
                uses[output.id as usize] > 0 || marks().named || marks().non_uniform
            });
        }
        let deferred = self.take_deferred();
        let fast_path = self.region.arithmetic.fast_path.filter(|_| can_split);
        self.write_region(plan, fast_path, Around::default())?;
        if deferred.is_empty() { Ok(()) } else { self.resume(deferred, plan) }
    }

    pub(super) fn close_unguarded(&mut self, plan: &Plan, around: Around) -> Result<(), Error> {
        self.write_region(plan, None, around)
    }

    fn write_region(
        &mut self,
        plan: &Plan,
        fast_path: Option<Path>,
        around: Around,
    ) -> Result<(), Error> {
        if !self.region.outputs.is_empty() {
            let words = self.write_code(plan, fast_path, around);
            self.pieces.sync(&mut self.builder, self.region.markers);
            let mut rest = words.as_slice();
            for output in &self.region.outputs {
                let (words, later) = rest.split_at(output.words.len());
                self.builder.put_together(
                    output.id,
                    output.type_id,
                    &self.module.parts(output.type_id).unwrap_or_default(),
                    words,
                );
                rest = later;
            }
        }
        for Waiting { instruction, markers, .. } in std::mem::take(&mut self.region.waiting) {
            self.pieces.sync(&mut self.builder, markers);
            self.copy(instruction);
            self.builder.check_limits(self.module)?;
        }
        self.pieces.sync(&mut self.builder, self.markers);
        self.region.clear();
        self.builder.check_limits(self.module)
    }

    /// Writes the code of the outputs' words, and gives them in order.
    fn write_code(&mut self, plan: &Plan, fast_path: Option<Path>, around: Around) -> Vec<Word> {
        let roots: Vec<Term> =
            self.region.outputs.iter().flat_map(|output| output.words.iter().copied()).collect();
        let (region, method) = (&*self.region.graph.borrow(), self.region.arithmetic.method);
        self.code.clear();
        let path = fast_path.filter(|&path| self.compiler.takes(path, method.format));
        let mut compile =
            |path| self.compiler.compile(region, &roots, method, path, &mut self.code);
        let attempt = path.map(&mut compile).filter(|fast| fast.holds != Term::FALSE);
        let mut exact = match &attempt {
            Some(fast) if fast.holds == Term::TRUE => fast.values.clone(),
            _ => compile(Path::Exact).values,
        };
        let differs =
            |index: usize| attempt.as_ref().is_some_and(|fast| fast.values[index] != exact[index]);
        let disputed: Vec<usize> = (0..roots.len()).filter(|&index| differs(index)).collect();
        let mut guard = attempt
            .filter(|fast| !disputed.is_empty() && fast.pays(&exact, method.format, &self.code));

        // A truth value crosses a phi as a mask. Lavapipe would pack it into bytes and back.
        let is_truth = |root| region.node(root).is_some_and(|node| node.op.gives_truth());
        let masks = || disputed.iter().copied().filter(|&index| is_truth(roots[index]));
        if let Some(RegionCode { values: fast, .. }) = &mut guard {
            for index in masks() {
                for truth in [&mut fast[index], &mut exact[index]] {
                    let operands = [*truth, Term::Const(u32::MAX), Term::Const(0)];
                    *truth = self.code.apply(graph::Op::Select, &operands);
                }
            }
            self.pieces.prepare_split(&mut self.builder);
        }
        self.pieces.sync(&mut self.builder, self.region.markers);
        let mut emitter =
            Emitter::new(&mut self.builder, self.code.nodes(), &self.region.leaves, method, around);
        let Some(RegionCode { values: fast, holds, screen }) = guard else {
            emitter.emit(exact.iter().copied(), method.fpu != Fpu::Exact);
            return exact.into_iter().map(|term| emitter.word(term)).collect();
        };

        self.guards += 1;
        emitter.emit(
            fast.iter().copied().chain([screen.unwrap_or(holds)]),
            fast_path == Some(Path::Quick),
        );
        let mut words: Vec<Word> = fast.iter().map(|&term| emitter.word(term)).collect();
        let kind = |index: usize| match words[index] {
            Word::Held(held) => held.kind,
            Word::Constant(_) => Kind::Uint,
        };
        let kinds: Vec<Kind> = disputed.iter().map(|&index| kind(index)).collect();
        let ids = |emitter: &mut Emitter, terms: &[Term]| -> Vec<u32> {
            disputed
                .iter()
                .zip(&kinds)
                .map(|(&index, &kind)| emitter.get(terms[index], kind))
                .collect()
        };

        let fast_ids = ids(&mut emitter, &fast);
        let mut selections = Vec::new();
        for test in screen.into_iter().chain([holds]) {
            emitter.emit([test], false);
            let own = emitter.get(test, Kind::Bool);
            let condition = emitter.builder.agree(own, plan.branching);
            let (rare, merge) = (emitter.builder.fresh(), emitter.builder.fresh());
            emitter
                .builder
                .exit(Op::SelectionMerge, &[merge, SelectionControl::DONT_FLATTEN.bits()]);
            // With the exact code on the true side instead, lavapipe is several times slower.
            emitter.builder.exit(Op::BranchConditional, &[condition, merge, rare]);
            selections.push((self.pieces.piece, merge));
            self.pieces.begin_piece(emitter.builder, rare);
            self.pieces.sync(emitter.builder, self.region.markers);
        }
        emitter.emit(exact.iter().copied(), true);
        let mut merged_ids = ids(&mut emitter, &exact);
        for (head, merge) in selections.into_iter().rev() {
            let (rare, mut phis) = (self.pieces.piece, FxHashMap::default());
            self.builder.exit(Op::Branch, &[merge]);
            self.pieces.begin_piece(&mut self.builder, merge);
            for (place, &index) in disputed.iter().enumerate() {
                let incoming = [fast_ids[place], head, merged_ids[place], rare];
                let phi = phis
                    .entry(incoming)
                    .or_insert_with(|| self.builder.compute(Op::Phi, kinds[place], &incoming));
                (merged_ids[place], words[index]) = (phi.id, Word::Held(*phi));
            }
        }
        for index in masks() {
            let operands =
                [words[index], Word::Constant(0)].map(|word| self.builder.word(word, Kind::Uint));
            words[index] = Word::Held(self.builder.compute(Op::INotEqual, Kind::Bool, &operands));
        }
        words
    }
}
