//! Which values a region's guard must test, so that its native arithmetic is right.
//!
//! A device's own arithmetic is right wherever it meets no subnormal. So the analysis gives each
//! value a lower bound that follows from the bounds of its operands. Where an instruction could
//! still read or produce a subnormal, it adds a test of an operand: "zero, or at least 2^floor".
//! In `a * b`, for example, testing both factors against 2^-63 keeps the product at 2^-126 or more.
//!
//! The tested value may be an input, or a result of the fast path itself. Testing a result is sound,
//! because the first wrong result would have had right operands that passed their tests.
//!
//! A *screen* is a cheaper set of tests that runs before the guard. It lets sums and products run
//! untested, and then tests that their results are large. Zeros fail that, and go on to the guard.
//!
//! | Module | Holds |
//! |---|---|
//! | `bounds` | the bound rules: what each operation does to lower bounds |
//! | `screen` | the screen rules: what flushing can do to an untested sum or product |
//! | `check` | the code of a test |
//! | `analysis` | the walk over a region, which applies the rules and chooses the tests |
//! | `doubles` | the simpler guard of binary64. All the others are about binary32 |
//! | `int` | the integers that the rules are written in |
//! | `inference` | each rule recorded as an [`Inference`], which `subnormal prove guards` proves |

mod analysis;
mod bounds;
mod check;
pub(crate) mod doubles;
mod inference;
mod int;
mod screen;
#[cfg(test)]
mod tests;

pub(super) use check::Checks;
pub use inference::{Inference, Knowledge, Premise, Rule};

use analysis::Analysis;
use bounds::NORMAL;
use check::Test;

use crate::graph::{Graph, Term};

/// The highest floor that a test may have. Ordinary data stays above 2^-32.
const STRICTEST: i32 = -32;

/// For each node of a region, its test if it has one.
pub(super) type Tests = Vec<Option<Test>>;

/// A region, with what is known of its nodes' uses.
pub(super) struct LiveRegion<'r> {
    pub graph: &'r Graph,
    pub roots: &'r [Term],
    pub live: &'r [bool],
    /// Whether the right results are those with subnormals flushed.
    pub flush: bool,
}

/// The plan of a guard.
pub(super) struct Guard {
    /// For each node, whether it takes the fast path.
    pub fast: Vec<bool>,
    pub tests: Tests,
}

impl Guard {
    /// `candidates` marks the live nodes that have a native instruction.
    pub fn derive(region: &LiveRegion, candidates: &[bool]) -> Self {
        Self::most_lenient(|floor| Analysis::of_guard(region, floor).run(candidates))
    }

    /// The plan that tests nothing. It takes the candidates that are safe for all inputs.
    pub fn untested(region: &LiveRegion, candidates: &[bool]) -> Self {
        Analysis::of_guard(region, i32::MIN).run(candidates).guard
    }

    /// A screen for the same fast path, if it costs less than half as much. Data that fails it
    /// pays for both.
    ///
    /// There is none under flush. A screen relies on wrong values being small, and a device that
    /// keeps a subnormal which should be zero can multiply it up to any size.
    pub fn screen(&self, region: &LiveRegion) -> Option<Tests> {
        if region.flush {
            return None;
        }
        let plan = |floor| Analysis::of_screen(region, floor).run(&self.fast);
        let strictest = plan(STRICTEST).guard;
        (strictest.fast == self.fast && 2 * strictest.cost() < self.cost())
            .then(|| Self::most_lenient(plan).tests)
    }

    /// The instructions that its tests take.
    fn cost(&self) -> usize {
        self.tests.iter().flatten().map(|test| test.passes.cost()).sum()
    }

    /// The plan with the lowest floor that costs no more than the strictest does, by bisection.
    /// A lower floor sends less data to the fallback.
    fn most_lenient(plan: impl Fn(i32) -> analysis::Choices) -> Self {
        let analysis::Choices { guard: mut best, tests_decaying } = plan(STRICTEST);
        // In `exp(x) * y` the two floors must add up to -126. Lowering that of `y` would raise that
        // of the exponential, which is the factor that really gets small.
        if tests_decaying {
            return best;
        }
        let (mut works, mut fails) = (STRICTEST, NORMAL - 1);
        while works - fails > 1 {
            let floor = fails.midpoint(works);
            let guard = plan(floor).guard;
            if guard.fast == best.fast && guard.cost() <= best.cost() {
                (best, works) = (guard, floor);
            } else {
                fails = floor;
            }
        }
        best
    }
}
