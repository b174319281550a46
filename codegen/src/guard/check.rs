//! The code that tests values against their floors.

use std::collections::BTreeMap;

use subnormal::format::{MIN_NORMAL, power_of_two};

use crate::graph::{Graph, Op, Term};

/// That a value's magnitude is at least 2 to the power `floor`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    pub floor: i32,
    pub passes: Passes,
}

/// What passes a test, beside the finite numbers that reach its floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passes {
    /// Zeros, infinities and NaNs. This is a guard's test.
    ZerosAndNans,
    /// Infinities and NaNs.
    Nans,
    Nothing,
}

impl Passes {
    /// The test that a wrong value fails, if it is known to be small or else known to vanish.
    pub(super) fn confirming(is_small: bool) -> Self {
        if is_small { Self::Nans } else { Self::Nothing }
    }

    /// What is added to a value's doubled bits, so that all that must fail lies below the floor.
    fn offset(self) -> u32 {
        match self {
            // Taking 1 wraps a zero round to the top.
            Self::ZerosAndNans => u32::MAX,
            Self::Nans => 0,
            // Adding 1 to the exponent field wraps infinities and NaNs round to the bottom.
            Self::Nothing => 2 * MIN_NORMAL,
        }
    }

    /// The instructions that one test takes: a shift, a minimum and any addition.
    pub(super) fn cost(self) -> usize {
        2 + usize::from(self.offset() != 0)
    }
}

/// A guard's tests, as they are being collected. Each value becomes an unsigned key, and tests with
/// the same floor share one comparison: the least of their keys against the highest of their limits.
#[derive(Default)]
pub(crate) struct Checks(BTreeMap<i32, (Term, u32)>);

impl Checks {
    pub fn add(&mut self, value: Term, Test { floor, passes }: Test, code: &mut Graph) {
        // Doubling drops the sign.
        let doubled = code.apply(Op::Shl, &[value, Term::Const(1)]);
        let key = code.apply(Op::Add, &[doubled, Term::Const(passes.offset())]);
        let (least, limit) = self.0.entry(floor).or_insert((key, 0));
        *least = code.apply(Op::UMin, &[*least, key]);
        *limit = (2 * power_of_two(floor)).wrapping_add(passes.offset()).max(*limit);
    }

    /// The condition that they all pass, and that `required` holds.
    pub fn pass(self, required: Term, code: &mut Graph) -> Term {
        self.0.into_values().fold(required, |all, (least, limit)| {
            let passes = code.apply(Op::ULe, &[Term::Const(limit), least]);
            code.apply(Op::Both, &[all, passes])
        })
    }
}
