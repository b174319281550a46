//! The list of claims.

use subnormal::{Env, Rounding};
use subnormal_codegen as codegen;
use subnormal_codegen::graph::{Op, rules};
use subnormal_codegen::guard::Rule;

use super::problem::uses_fpu;
use super::scaling::ScaledSum;
use super::{Arithmetic, Claim, Statement, formats};
use crate::cpu::recorded::{Code, counterparts};
use crate::oracle::environment::{self, ROUNDINGS};
use crate::oracle::operation::Operation;

/// How long a proof takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// A few seconds at most.
    Quick,
    /// Up to some minutes.
    Long,
    /// It is not known to finish.
    Open,
}

/// The modes that an entry point can ask for.
pub(super) const SHADER: &[Rounding] = &[Rounding::NearestEven, Rounding::TowardZero];
/// Those of an `FPRoundingMode` decoration.
const DECORATED: &[Rounding] =
    &[Rounding::NearestEven, Rounding::TowardZero, Rounding::Down, Rounding::Up];
/// Those of `roundEven`, `trunc`, `floor`, `ceil` and OpenCL's `round`.
pub(super) const INTEGRAL: &[Rounding] = &[
    Rounding::NearestEven,
    Rounding::TowardZero,
    Rounding::Down,
    Rounding::Up,
    Rounding::NearestAway,
];
pub(super) const NEAREST: &[Rounding] = &[Rounding::NearestEven];

const INTEGER: &[Code] = &[Code::INTEGER, Code::INTEGER_VULKAN];
const WIDE: &[Code] = &[Code::INTEGER_VULKAN, Code::QUICK];
const QUICK: &[Code] = &[Code::QUICK];
const SCALED: &[Code] = &[Code::SCALED, Code::SCALED_FUSED];
const GUARDED: &[Code] = &[Code::GUARDED];

/// It stands for its operations in each of its codes and modes, flushing and not.
type Row = (&'static [Operation], &'static [Code], &'static [Rounding], Effort);

const TABLE: &[Row] = {
    use crate::oracle::operation::binary32::*;
    use Effort::*;
    &[
        (&[CompareQuiet, MinimumNumber, MaximumNumber, FromF16], INTEGER, NEAREST, Quick),
        (&[RoundToInt], INTEGER, INTEGRAL, Quick),
        (&[ToF16], INTEGER, DECORATED, Quick),
        (&[FromF64, FromI32, FromU32, FromI64, FromU64, ToI32, ToU32], INTEGER, DECORATED, Quick),
        (&[Add, Sub, Mul, MulAdd, CompareQuiet], GUARDED, NEAREST, Quick),
        (&[Mul], WIDE, SHADER, Quick),
        (&[Add, Sub], INTEGER, SHADER, Long),
        (&[Add, Sub], SCALED, NEAREST, Long),
        (&[Add, Sub], QUICK, SHADER, Long),
        (&[Mul], SCALED, NEAREST, Open),
        (&[MulAdd], WIDE, SHADER, Open),
        (&[MulAdd], SCALED, NEAREST, Open),
        (&[Div, Sqrt], INTEGER, SHADER, Open),
    ]
};

pub(super) const RULES: &str = "rules";
pub(super) const GUARDS: &str = "guards";

/// The names of the operations that have claims, `rules` and `guards`.
pub fn topics() -> impl Iterator<Item = &'static str> {
    let listed = |operation: &&Operation| {
        matches!(**operation, Operation::Eq | Operation::Lt | Operation::Le)
            || TABLE.iter().any(|(operations, ..)| operations.contains(operation))
    };
    let singles = Operation::ALL.iter().filter(listed).map(|operation| operation.name());
    singles.chain(formats::topics()).chain([RULES, GUARDS])
}

/// Every claim: the rewrite rules, the routines of binary32 and of the other formats, and the guard rules.
pub fn claims() -> impl Iterator<Item = Claim> {
    let rules = rules::table().iter().map(|rule| Claim {
        title: format!("rule {}", rule.text()),
        code: None,
        effort: Effort::Quick,
        statement: Statement::Rule(rule.sides()),
    });
    let mut routines = Vec::new();
    for &(operations, codes, roundings, effort) in TABLE {
        for &operation in operations {
            // The theory cannot say exactly where a quotient flushes.
            let modes =
                [false, true].into_iter().filter(|&flush| !flush || operation != Operation::Div);
            for env in modes.flat_map(|flush| roundings.iter().map(move |&mode| env(mode, flush))) {
                routines.extend(codes.iter().flat_map(|&code| of(operation, env, code, effort)));
            }
        }
    }
    rules.chain(routines).chain(formats::claims()).chain(guard_claims())
}

/// Each rule of the guard analysis in each mode that uses it, and then the facts that they rest on.
fn guard_claims() -> impl Iterator<Item = Claim> {
    let of_mode = |flush| Rule::all(flush).into_iter().map(move |rule| guard_claim(rule, flush));
    let facts = Arithmetic::ALL.map(|arithmetic| Claim {
        title: format!("facts about a rounded {}", arithmetic.name()),
        code: None,
        effort: match arithmetic {
            Arithmetic::Quotient | Arithmetic::Root => Effort::Quick,
            Arithmetic::Sum | Arithmetic::Product | Arithmetic::Fma => Effort::Long,
        },
        statement: Statement::Facts(arithmetic),
    });
    [false, true].into_iter().flat_map(of_mode).chain(facts)
}

/// The claim that a rule of the guard analysis is sound in a mode.
pub fn guard_claim(rule: Rule, flush: bool) -> Claim {
    let subject = match rule {
        Rule::Constant => "bound of a constant".into(),
        Rule::Exact(op) => match op.routine() {
            Some(operation) => format!("bound of exact {operation:?}"),
            None if op == Op::Select => "bound of a selection".into(),
            None => "bound of any other word".into(),
        },
        Rule::Native(operation) => format!("bound of native {operation:?}"),
        Rule::SignChange(operation) => format!("facts through {operation:?}"),
        Rule::Test => "a guard's test".into(),
        Rule::Untested(operation) => format!("screen of {operation:?}"),
        Rule::Confirm => "a screen's test".into(),
    };
    let is_long = {
        use codegen::Operation::{ApproximateDiv, Div, Fma, Sub};
        matches!(rule, Rule::Native(Sub | Fma | Div | ApproximateDiv) | Rule::Untested(Sub))
    };
    Claim {
        title: format!("{subject}{}", if flush { " --flush" } else { "" }),
        code: None,
        effort: if is_long { Effort::Long } else { Effort::Quick },
        statement: Statement::Guard { rule, flush, inference: rule.record(flush) },
    }
}

pub(super) fn env(rounding: Rounding, flush: bool) -> Env {
    Env { rounding, flush_inputs: flush, flush_outputs: flush, ..Env::default() }
}

/// The claim about an operation, or one for each of the twelve comparisons.
fn of(operation: Operation, env: Env, code: Code, effort: Effort) -> impl Iterator<Item = Claim> {
    let (rounding, flush) = (env.rounding, env.flush_inputs);
    let forms: Vec<_> = if operation == Operation::CompareQuiet {
        let form = |(op, relation)| (format!(" Op{op:?}"), codegen::Operation::Compare(relation));
        subnormal_lowering::COMPARISONS.map(form).into()
    } else {
        let mode = format!(" --round {}", environment::name(&ROUNDINGS, rounding));
        let detail = if operation.rounds() { mode } else { String::new() };
        vec![(detail, counterparts(operation, env)[0])]
    };
    forms.into_iter().filter_map(move |(detail, computes)| {
        let template = code.template(computes, env)?;
        let flushing = if flush { " --flush" } else { "" };
        Some(Claim {
            title: format!("{}{detail}{flushing}: {}", operation.name(), code.name),
            code: Some(code),
            effort,
            statement: Statement::Routine { operation, computes, rounding, flush, template },
        })
    })
}

/// The claim that a sum or difference is reduced to. In integers it is that of the plain addition
/// in the same rounding mode: two routines are far easier to compare than a routine and the theory.
pub(super) fn lemma(statement: &Statement) -> Option<Claim> {
    let Statement::Routine {
        operation: Operation::Add | Operation::Sub, rounding, template, ..
    } = statement
    else {
        return None;
    };
    if uses_fpu(template) {
        return ScaledSum::find(template).map(|ScaledSum { binades, .. }| Claim {
            title: format!("scaling terms by 2^{binades} scales their sum"),
            code: None,
            effort: Effort::Long,
            statement: Statement::Scaling(binades),
        });
    }
    let plain = of(Operation::Add, env(*rounding, false), Code::INTEGER, Effort::Long).next()?;
    (plain.statement != *statement).then_some(plain)
}
