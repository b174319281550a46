//! The pipeline: every pass, in order.

mod atomics;
mod clone;
mod declare;
mod functions;
mod masks;
mod promote;
mod regions;
mod retype;
mod specialized;
mod subgroups;
mod unroll;
mod untouched;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::Module;
use crate::ledger::Ledger;
use crate::plan::{self, Decision, Plan};
use crate::{Error, Options};

/// A step of the pipeline. It takes a valid module to a valid module, but for the declarations and
/// annotations, which the last step sees to.
type Pass = fn(&mut Module, &mut Job) -> Result<(), Error>;

const PIPELINE: [Pass; 12] = [
    // Gives each function one plan, by copying those that entry points with different plans share.
    clone::run,
    // Moves the float arithmetic of specialization constants into the functions that use them.
    specialized::run,
    // Turns float atomics into loops of plain arithmetic and compare-exchange.
    atomics::run,
    // Turns local variables into values, so that a guard need not hand back what only they held.
    promote::run,
    // Puts several turns of a simple loop in one block, so that they share a guard.
    unroll::run,
    // Turns a subgroup's arithmetic on doubles into loops. The report counts no code from here on.
    subgroups::run,
    // Counts the arithmetic that is left alone.
    untouched::run,
    // Where only flushing is lacking, masks the results that the device would not flush.
    masks::run,
    // Everywhere else, replaces the arithmetic with exact code.
    regions::run,
    // Turns the elementary functions that `regions` has found into calls.
    functions::run,
    // Gives an integer type to doubles where the device has none, and to the memory of those loops.
    retype::run,
    // Brings the modes, capabilities and annotations into line with the code.
    declare::run,
];

/// What the passes go by, and what they have done.
pub(crate) struct Job<'a> {
    options: &'a Options,
    pub decisions: Vec<Decision>,
    plans: Plans,
    /// The floats that atomics now treat as integers, and that have yet to be retyped.
    atomic_homes: FxHashSet<atomics::Home>,
    pub ledger: Ledger,
    calls: functions::Calls,
    pub guards: usize,
    /// Whether any arithmetic has changed. If only the passes that prepare for that have done
    /// anything, their work is dropped.
    pub changed_code: bool,
    pub changed_modes: bool,
}

/// The plan of each function. `None` leaves its code alone.
struct Plans {
    reached: FxHashMap<u32, Option<Plan>>,
    /// Code that no entry point reaches is a library's, or is dead.
    unreached: Option<Plan>,
}

impl Plans {
    fn of(&self, function: u32) -> Option<Plan> {
        self.reached.get(&function).copied().unwrap_or(self.unreached)
    }
}

/// Decides what each entry point needs, and runs the pipeline.
pub(crate) fn run<'a>(module: &mut Module, options: &'a Options) -> Result<Job<'a>, Error> {
    let decisions = plan::decide(module, options)?;
    let unreached = decisions.first().and_then(|first| first.plan);
    let mut job = Job {
        options,
        decisions,
        plans: Plans { reached: FxHashMap::default(), unreached },
        atomic_homes: FxHashSet::default(),
        ledger: Ledger::new(options.allow_native),
        calls: functions::Calls::default(),
        guards: 0,
        changed_code: false,
        changed_modes: false,
    };
    for pass in PIPELINE {
        module.begin_pass();
        pass(module, &mut job)?;
    }
    Ok(job)
}
