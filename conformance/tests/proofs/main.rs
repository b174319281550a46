//! The quick proofs, and that both the prover and the model of a device can tell a wrong template.

mod guard_faults;

use std::time::Duration;

use subnormal::{Arch, Env, Rounding};
use subnormal_codegen::graph::{Node, Op, Term};
use subnormal_codegen::{self as codegen, Template};
use subnormal_conformance::cpu::recorded::{Code, Program};
use subnormal_conformance::cpu::sweep::{Job, Space, Subject, Sweep};
use subnormal_conformance::oracle::cases::Cases;
use subnormal_conformance::oracle::operation::Operation;
use subnormal_conformance::oracle::reference;
use subnormal_conformance::proof::{
    Claim, Counterexample, Effort, Prover, Statement, Verdict, claims,
};

fn prover() -> Prover {
    Prover::new(Duration::from_secs(600)).expect("scripts/test installs Bitwuzla")
}

fn claim(title: &str) -> Claim {
    claims().find(|claim| claim.title == title).expect(title)
}

fn template(claim: &mut Claim) -> &mut Template {
    match &mut claim.statement {
        Statement::Routine { template, .. } | Statement::Rule([_, template]) => template,
        Statement::OtherFormat(routine) => &mut routine.template,
        Statement::Scaling(_) | Statement::Guard { .. } | Statement::Facts(_) => {
            panic!("{} has no template", claim.title)
        }
    }
}

fn push(template: &mut Template, op: Op, a: Term, b: Term) -> Term {
    template.nodes.push(Node { op, args: [a, b, Term::FALSE] });
    Term::Node(template.nodes.len() as u32 - 1)
}

#[track_caller]
fn refute(claim: &Claim) -> Counterexample {
    match prover().prove(claim).unwrap() {
        Verdict::Refuted(counterexample) => counterexample,
        verdict => panic!("{} with a fault is {verdict:?}", claim.title),
    }
}

/// Each group of claims is a test of its own, so that they run side by side.
fn prove_quick(is_in_group: impl Fn(&Claim) -> bool) {
    let mut prover = prover();
    let chosen = |claim: &Claim| claim.effort == Effort::Quick && is_in_group(claim);
    let quick: Vec<_> = claims().filter(chosen).collect();
    assert!(!quick.is_empty());
    for claim in quick {
        assert_eq!(prover.prove(&claim).unwrap(), Verdict::Proved, "{}", claim.title);
    }
}

#[test]
fn every_rule_is_proved() {
    prove_quick(|claim| claim.is_about("rules"));
}

#[test]
fn the_quick_claims_about_routines_are_proved() {
    prove_quick(|claim| claim.code.is_some());
}

#[test]
fn the_quick_claims_about_guard_rules_are_proved() {
    prove_quick(|claim| claim.is_about("guards"));
}

#[test]
fn every_claim_can_be_posed() {
    for claim in claims() {
        let problem = claim.problem();
        assert_eq!(problem.script().matches("(check-sat").count(), problem.cases());
    }
}

#[test]
fn the_wrong_rounding_is_found_in_the_other_formats() {
    for name in ["f16_add", "f64_to_f16", "i64_to_f64", "f64_add", "f64_mul"] {
        let titled = |mode| claim(&format!("{name} --round {mode}: integer-vulkan"));
        let (mut faulty, truncating) = (titled("nearest"), template(&mut titled("zero")).clone());
        *template(&mut faulty) = truncating.clone();
        let Counterexample { inputs, found, command, .. } = refute(&faulty);
        let inputs = Vec::from_iter(inputs.into_iter().map(u64::from));
        assert_eq!(truncating.evaluate_pairs(&inputs), Some(found));
        assert!(command.unwrap().starts_with(&format!("subnormal eval {name} ")));
    }
}

#[test]
fn a_fault_at_one_input_is_found_with_the_command_that_explains_it() {
    let mut faulty = claim("f32_to_f16 --round zero: integer");
    let code = template(&mut faulty);
    let input = push(code, Op::Input(0), Term::FALSE, Term::FALSE);
    let difference = push(code, Op::Xor, input, Term::Const(0x3F81_2345));
    let others = push(code, Op::UMin, difference, Term::Const(1));
    let error = push(code, Op::Xor, others, Term::Const(1));
    code.value = push(code, Op::Xor, code.value, error);
    let command = Some("subnormal eval f32_to_f16 --arch wasm --round zero 3F812345".into());
    assert_eq!(
        refute(&faulty),
        Counterexample { inputs: vec![0x3F81_2345], found: 0x3C08, command, knowledge: Vec::new() }
    );
}

/// One is posed by way of a lemma, and the other with an unknown product.
#[test]
fn the_wrong_rounding_gives_operands_that_really_fail() {
    for (operation, code) in [(Operation::Sub, "quick"), (Operation::Mul, "integer-vulkan")] {
        let title = |mode| format!("{} --round {mode}: {code}", operation.name());
        let mut faulty = claim(&title("nearest"));
        let truncating = template(&mut claim(&title("zero"))).clone();
        *template(&mut faulty) = truncating.clone();
        let Counterexample { inputs, found, .. } = refute(&faulty);
        assert_eq!(truncating.evaluate(&inputs), Some(found as u32));
        let operands = [inputs[0].into(), inputs[1].into(), 0];
        assert_ne!(reference::eval(operation, Env::default(), operands).bits, found);
    }
}

#[test]
fn native_arithmetic_without_its_guard_is_refuted() {
    for operation in ["f32_add", "f32_mul"] {
        let mut faulty = claim(&format!("{operation} --round nearest: guarded"));
        template(&mut faulty).holds = Term::TRUE;
        refute(&faulty);
    }
}

#[test]
fn a_scaled_sum_that_misplaces_its_threshold_is_refuted() {
    let mut faulty = claim("f32_add --round nearest: scaled");
    assert!(matches!(faulty.lemma().unwrap().statement, Statement::Scaling(_)));
    let code = template(&mut faulty);
    let [a, b] = [0, 1].map(|index| push(code, Op::Input(index), Term::FALSE, Term::FALSE));
    let (native, large) =
        (push(code, Op::FAdd, a, b), push(code, Op::SLt, Term::Const(1 << 24), a));
    code.nodes.push(Node { op: Op::Select, args: [large, native, code.value] });
    code.value = Term::Node(code.nodes.len() as u32 - 1);
    refute(&faulty);
}

#[test]
fn a_shift_by_32_is_refuted() {
    let mut faulty = claim("f16_to_f32: integer");
    let code = template(&mut faulty);
    code.value = push(code, Op::Shl, code.value, Term::Const(32));
    refute(&faulty);
}

#[test]
fn a_rule_without_its_condition_is_refuted() {
    let mut faulty = claim("rule (and (or a c) d)");
    template(&mut faulty).holds = Term::TRUE;
    let inputs = refute(&faulty).inputs;
    assert_ne!(inputs[2] & inputs[3] & !inputs[0], 0);
}

#[test]
fn running_out_of_time_is_no_proof() {
    let mut hurried = Prover::new(Duration::from_millis(200)).unwrap();
    let verdict = hurried.prove(&claim("f32_add --round nearest: integer"));
    assert_eq!(verdict.unwrap(), Verdict::Undecided);
}

/// The distinct results of one instruction on the model, with a third operand to vary its choices.
fn results_on_the_model(op: Op, a: u32, b: u32) -> Vec<u32> {
    let mut code = Template { nodes: Vec::new(), value: Term::FALSE, holds: Term::TRUE };
    code.value = push(&mut code, op, Term::Const(a), Term::Const(b));
    let mut results = vec![0; 200];
    assert!(Program::new(&code).run(&[&Vec::from_iter(0..200)], &mut results));
    results.sort_unstable();
    results.dedup();
    results
}

#[test]
fn the_model_takes_every_liberty_that_a_device_has() {
    assert_eq!(results_on_the_model(Op::FAdd, 1, 0x0080_0000), [0x0080_0000, 0x0080_0001]);
    assert_eq!(results_on_the_model(Op::FSub, 0x0080_0001, 0x0080_0000), [0, 1, 0x8000_0000]);
    let tiny_before_rounding = results_on_the_model(Op::FMul, 0x3F7F_FFFF, 0x0080_0000);
    assert_eq!(tiny_before_rounding, [0, 0x0080_0000, 0x8000_0000]);
    assert_eq!(results_on_the_model(Op::FMul, 0x3F80_0000, 0x0080_0000), [0x0080_0000]);
    assert!(results_on_the_model(Op::Shl, 1, 32).len() > 100);
    assert!(results_on_the_model(Op::FMul, 0, 0x7F80_0000).len() > 100);
}

#[test]
fn the_scaled_routines_are_right_on_the_aimed_cases() {
    use codegen::Operation::{Add, Fma, Mul};
    for (operation, computes) in
        [(Operation::Add, Add), (Operation::Mul, Mul), (Operation::MulAdd, Fma)]
    {
        let code = Code::SCALED_FUSED.template(computes, Env::default()).unwrap();
        let [a, b, c] = Cases::new(operation, 1).columns(500_000);
        let mut results = vec![0; a.len()];
        Program::new(&code).run(&[&a, &b, &c], &mut results);
        for (index, found) in results.into_iter().enumerate() {
            let case = [a[index], b[index], c[index]].map(u64::from);
            let expected = reference::eval(operation, Env::default(), case).bits as u32;
            let both_nan = [found, expected].iter().all(|&bits| f32::from_bits(bits).is_nan());
            assert!(found == expected || both_nan, "{operation:?} of {case:08X?} gave {found:08X}");
        }
    }
}

#[test]
fn a_slice_of_every_sweep_of_flushing_templates_is_right() {
    let recorded = |subject: &&Subject| Code::ALL.iter().any(|code| code.name == subject.name);
    let subjects: Vec<_> = Subject::ALL.iter().filter(recorded).collect();
    assert_eq!(subjects.len(), Code::ALL.len());
    let flushing = Env { flush_inputs: true, flush_outputs: true, ..Env::new(Arch::X86) };
    for &operation in Operation::ALL {
        let space = Space::of(operation)[0];
        let jobs = [Rounding::NearestEven, Rounding::TowardZero].into_iter().flat_map(|rounding| {
            let env = Env { rounding, ..flushing };
            subjects.iter().filter_map(move |subject| Job::new(operation, env, subject, space))
        });
        let shard = format!("1/{}", space.blocks(operation) / 4).parse().unwrap();
        let mut sweep = Sweep::new(jobs.collect(), shard);
        while sweep.step().is_some() {}
        for job in &sweep.results().jobs {
            assert_eq!((job.tally.done, job.tally.wrong), (4, 0), "{job:#?}");
        }
    }
}
