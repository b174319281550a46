//! Putting off the arithmetic that needs an elementary function's result.
//!
//! A function's call waits until after the region that computes its operand. If the first use of
//! its result closed that region, four lights with a `pow` each would take five regions. So such
//! arithmetic waits too, and the region goes on. When it closes, all that waited is read once more:
//!
//! ```text
//! source:  a1 pow(a1) b1  a2 pow(a2) b2
//! output:  [a1 a2]  pow(a1) pow(a2)  [b1 b2]
//! ```

use super::Rewriter;
use super::region::Waiting;
use crate::Error;
use crate::binary::Instruction;
use crate::plan::Plan;

/// How often one instruction may be put off. A chain of calls would otherwise take quadratic time.
const MOST_ROUNDS: usize = 3;

impl<'m> Rewriter<'_, 'm> {
    /// Makes arithmetic wait, if one of its `operands` waits beside a call. Says whether it does.
    pub(super) fn defer(&mut self, instruction: Instruction<'m>, operands: &[u32]) -> bool {
        // Without guards, nothing is gained by having fewer regions.
        let defers = self.region.awaits_call
            && self.round < MOST_ROUNDS
            && self.pieces.can_split()
            && !self.region.is_full()
            && operands.iter().any(|&id| self.region.waits(id));
        if defers {
            self.region.wait(Waiting { instruction, markers: self.markers, is_deferred: true });
        }
        defers
    }

    /// Takes all that waits out of the region, if there is deferred arithmetic among it.
    pub(super) fn take_deferred(&mut self) -> Vec<Waiting<'m>> {
        let has_any = self.region.waiting.iter().any(|waiting| waiting.is_deferred);
        if has_any { std::mem::take(&mut self.region.waiting) } else { Vec::new() }
    }

    /// Goes over those instructions again, now that their region is written. It leaves no region open.
    pub(super) fn resume(&mut self, waited: Vec<Waiting<'m>>, plan: &Plan) -> Result<(), Error> {
        let current = self.markers;
        self.round += 1;
        for Waiting { instruction, markers, is_deferred } in waited {
            self.markers = markers;
            self.pieces.sync(&mut self.builder, markers);
            if !(is_deferred && self.gather(instruction, plan)?) {
                self.schedule(instruction, plan)?;
            }
        }
        self.markers = current;
        self.close(plan)?;
        self.round -= 1;
        Ok(())
    }
}
