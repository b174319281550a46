//! Faults planted in the rules of the guard analysis. Each must give a counterexample.

use subnormal::Rounding;
use subnormal_codegen::graph::{Node, Op, Term};
use subnormal_codegen::guard::{Inference, Knowledge, Rule};
use subnormal_codegen::{Function, Operation, Relation};
use subnormal_conformance::proof::{Claim, Statement, Verdict, guard_claim};

use crate::{prover, refute};

/// A way for a rule to claim too much.
#[derive(Clone, Copy, Debug)]
enum Fault {
    /// The result's floor is this many binades too high.
    Floor(u32),
    /// Its quantum is one binade too high.
    Quantum,
    Positive,
    Nonzero,
    /// The first operand is taken for one binade larger than it is known to be.
    Threshold,
    /// The rule has lost its condition.
    Always,
    /// A value that may be wrong is taken for right.
    Right,
    /// A wrong value is taken for this many binades smaller than it may be.
    Below(u32),
    Vanishes,
}

impl Fault {
    fn plant(self, inference: &mut Inference) {
        let Inference { nodes, premises, applies, conclusion, .. } = inference;
        let mut push = |op, args| {
            nodes.push(Node { op, args });
            Term::Node(nodes.len() as u32 - 1)
        };
        let number = |value: i32| Term::Const(value as u32);
        // Exponents at the ends of their ranges stay, so that a counterexample is about floats.
        let mut moved = |exponent, by: i32, [low, high]: [i32; 2]| {
            let offset = push(Op::Sub, [exponent, number(low), Term::FALSE]);
            let is_within = push(Op::ULe, [offset, number(high - low), Term::FALSE]);
            let sum = push(Op::Add, [exponent, number(by), Term::FALSE]);
            push(Op::Select, [is_within, sum, exponent])
        };
        let Knowledge { floor, quantum, positive, nonzero, may_be_wrong, below, vanishes } =
            conclusion;
        match self {
            Self::Floor(by) => *floor = moved(*floor, by as i32, [-149, 127]),
            Self::Quantum => *quantum = moved(*quantum, 1, [-172, 127]),
            Self::Positive => *positive = Term::TRUE,
            Self::Nonzero => *nonzero = Term::TRUE,
            Self::Threshold => {
                let floor = &mut premises[0].knowledge.floor;
                *floor = moved(*floor, -1, [-148, 127]);
            }
            Self::Always => *applies = Term::TRUE,
            Self::Right => *may_be_wrong = Term::FALSE,
            Self::Below(by) => *below = moved(*below, -(by as i32), [-120, 127]),
            Self::Vanishes => *vanishes = Term::TRUE,
        }
    }
}

/// A rule, whether it is under flush, and the faults to plant in it one at a time.
type Row = (Rule, bool, &'static [Fault]);

fn refute_each(rows: &[Row]) {
    let (mut prover, mut missed) = (prover(), Vec::new());
    for &(rule, flush, faults) in rows {
        for fault in faults {
            let mut claim = guard_claim(rule, flush);
            let Statement::Guard { inference, .. } = &mut claim.statement else { unreachable!() };
            fault.plant(inference);
            match prover.prove(&claim).unwrap() {
                Verdict::Refuted(_) => {}
                verdict => missed.push(format!("{} with {fault:?} is {verdict:?}", claim.title)),
            }
        }
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn each_fault_in_an_exact_bound_gives_a_counterexample() {
    use Fault::*;
    use Operation::*;
    let exact = |operation| Rule::Exact(Op::Routine(operation));
    refute_each(&[
        (Rule::Constant, false, &[Floor(1), Quantum, Positive, Nonzero]),
        (Rule::Test, true, &[Floor(1), Nonzero]),
        (Rule::Exact(Op::Select), true, &[Quantum, Nonzero]),
        (Rule::SignChange(Neg), false, &[Positive, Right]),
        (exact(Neg), false, &[Positive]),
        (exact(Abs), true, &[Floor(1)]),
        (exact(Min), false, &[Floor(1)]),
        (exact(Max), true, &[Floor(1), Positive, Nonzero]),
        (exact(Saturate), false, &[Nonzero]),
        (exact(Sqrt), false, &[Floor(1)]),
        (exact(Sign), true, &[Floor(1)]),
        (exact(Integral(Rounding::Down)), false, &[Quantum]),
        (exact(Ldexp), false, &[Floor(1)]),
    ]);
}

/// The rules for estimates keep a binade in hand, so some of their faults take two.
#[test]
fn each_fault_in_a_native_bound_gives_a_counterexample() {
    use Fault::*;
    use Operation::*;
    use Rule::Native;
    let function = |function| Native(Approximate(function));
    refute_each(&[
        (Native(Add), false, &[Floor(1), Quantum, Nonzero, Threshold]),
        (Native(Sub), true, &[Positive]),
        (Native(Mul), true, &[Floor(1), Quantum, Threshold]),
        (Native(Fma), false, &[Floor(1)]),
        (Native(Compare(Relation::LESS)), false, &[Threshold]),
        (Native(Div), false, &[Always]),
        (Native(Sqrt), false, &[Floor(2)]),
        (Native(ApproximateDiv), false, &[Floor(2)]),
        (function(Function::Sqrt), false, &[Floor(1)]),
        (function(Function::InverseSqrt), false, &[Floor(1)]),
        (function(Function::Exp2), false, &[Floor(1)]),
        (function(Function::Pow), false, &[Floor(1)]),
        (function(Function::Log), false, &[Threshold]),
        (function(Function::Sin), false, &[Threshold]),
        (function(Function::Cos), true, &[Always]),
    ]);
}

#[test]
fn each_fault_in_a_screen_rule_gives_a_counterexample() {
    use Fault::*;
    refute_each(&[
        (Rule::Untested(Operation::Add), false, &[Below(3), Vanishes, Right]),
        (Rule::Untested(Operation::Mul), false, &[Below(3), Vanishes]),
        (Rule::Confirm, false, &[Floor(1), Always]),
    ]);
}

/// The rule as it is where subnormals are kept, used under flush.
fn ignoring_flush(rule: Rule) -> Claim {
    let statement = Statement::Guard { rule, flush: true, inference: rule.record(false) };
    Claim { statement, ..guard_claim(rule, true) }
}

/// Such rules take `max(x, 1e-40)` for nonzero under flush, and then leave a sum with it untested.
#[test]
fn counting_a_subnormal_constant_as_nonzero_under_flush_is_refuted() {
    for rule in [Rule::Constant, Rule::Exact(Op::Routine(Operation::Max))] {
        let found = refute(&ignoring_flush(rule));
        assert!(found.inputs.iter().any(|&bits| f32::from_bits(bits).is_subnormal()), "{found:X?}");
        assert!(found.knowledge.last().unwrap().ends_with("nonzero"), "{found:X?}");
        assert!(!f32::from_bits(found.found as u32).is_normal(), "{found:X?}");
    }
}

#[test]
fn a_screen_under_flush_is_refuted_and_is_never_used() {
    let screen = Rule::Untested(Operation::Mul);
    refute(&ignoring_flush(screen));
    assert!(Rule::all(false).contains(&screen) && !Rule::all(true).contains(&screen));
}
