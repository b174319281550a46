//! Lowered instructions give the host FPU's bits on devices that flush.

use std::collections::HashSet;

use rayon::prelude::*;
use subnormal_conformance::device::check::{Finding, Instruction, Mode, Plan, Report, Variant};
use subnormal_lowering::Strategy;
use subnormal_testkit::{TestDevice, flushing_devices, validate};

/// The operations of Mesa's `nir_lower_floats`, with every comparison.
fn basic_instructions() -> Vec<&'static Instruction> {
    let arithmetic = [
        "FAdd",
        "FSub",
        "FMul",
        "Fma",
        "FAbs",
        "FNegate",
        "FSign",
        "FClamp/saturate",
        "FMin",
        "FMax",
    ];
    let relations =
        ["Equal", "NotEqual", "LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual"];
    let comparisons = relations
        .iter()
        .flat_map(|relation| [format!("FOrd{relation}"), format!("FUnord{relation}")]);
    let names = arithmetic.map(String::from).into_iter().chain(comparisons);
    names.flat_map(|name| Instruction::named(&name).unwrap()).collect()
}

/// Every lowered variant, whatever the device reports.
fn lowered() -> Plan {
    let mut plan = Plan { force: true, ..Plan::default() };
    plan.variants.retain(|&variant| variant != Variant::Native);
    plan
}

fn run(plan: &Plan, device: &TestDevice) -> Report {
    plan.run(device, device.profile(), || {}).unwrap()
}

#[track_caller]
fn assert_exact(report: &Report) {
    let failures: String = report
        .runs()
        .filter_map(|(row, run)| {
            let problem = match &run.outcome {
                Finding::Results(tally) => tally.examples.first()?.to_string(),
                // A conversion needs its other type.
                Finding::NotRun(reason) if reason.starts_with("no shader") => return None,
                Finding::NotRun(reason) => reason.clone(),
            };
            Some(format!(
                "{} {} {}: {}; {problem}\n",
                row.instruction, row.mode, run.variant, run.outcome
            ))
        })
        .collect();
    assert!(report.passed && failures.is_empty(), "on {}:\n{failures}", report.profile.reported);
}

#[test]
fn basic_operations_are_wrong_before_and_exact_after_on_four_million_cases() {
    let basic = Plan { instructions: basic_instructions(), modes: vec![Mode::ALL[0]], ..lowered() };
    assert_eq!(basic.rows().len(), 22);
    assert!(flushing_devices().len() >= 2, "install mesa-vulkan-drivers and chromium-common");
    for (index, device) in flushing_devices().iter().enumerate() {
        let native = run(&Plan { variants: vec![Variant::Native], ..basic.clone() }, device);
        assert!(!native.passed);
        for (row, run) in native.runs() {
            // Most devices do these two on the sign bit alone.
            let may_be_right = ["FAbs", "OpFNegate"].contains(&row.instruction);
            let is_wrong = run.tally().unwrap().wrong > 0;
            assert!(
                is_wrong || may_be_right,
                "{:?} does not flush in {}",
                device.driver,
                row.instruction
            );
        }
        let cases = if index < 2 { 1 << 22 } else { 1 << 17 };
        assert_exact(&run(&Plan { cases, seed: index as u64, ..basic.clone() }, device));
    }
}

#[test]
fn every_instruction_is_exact_in_every_mode() {
    flushing_devices().par_iter().for_each(|device| {
        let mut plan = Plan { cases: 1 << 15, ..lowered() };
        plan.instructions.retain(|instruction| !instruction.is_function());
        if !device.profile().measured.rounds_conversions {
            // Forcing a strategy vouches for this conversion, which the device gets wrong.
            let instructions = Instruction::named("OpConvertUToF/u32").unwrap();
            plan.instructions.retain(|instruction| instruction.name != instructions[0].name);
            let variants = vec![Variant::Portable, Variant::Targeted(Strategy::Integer)];
            assert_exact(&run(&Plan { instructions, variants, ..plan.clone() }, device));
        }
        assert_exact(&run(&plan, device));
    });
}

/// A function takes long to compile. So each runs with its fast path on the device's floats, and
/// then in integers on one device and in one mode, which take turns.
#[test]
fn every_function_is_correctly_rounded() {
    let (devices, functions) =
        (flushing_devices(), Instruction::all().filter(|each| each.is_function()));
    functions.enumerate().par_bridge().for_each(|(turn, function)| {
        let plan = Plan { instructions: vec![function], cases: 1 << 13, ..lowered() };
        let guarded = Plan { variants: vec![Variant::Targeted(Strategy::Guarded)], ..plan.clone() };
        assert_exact(&run(&guarded, devices[0]));
        let modes = vec![Mode::ALL[turn % Mode::ALL.len()]];
        let portable = Plan { variants: vec![Variant::Portable], modes, ..plan };
        assert_exact(&run(&portable, devices[turn % devices.len()]));
    });
}

#[test]
fn every_module_that_is_run_is_valid_for_vulkan() {
    let plan = Plan { force: true, ..Plan::default() };
    let mut modules = HashSet::new();
    for device in flushing_devices() {
        for (instruction, mode) in plan.rows() {
            modules.extend(
                plan.modules(device.profile(), instruction, mode)
                    .unwrap()
                    .into_iter()
                    .map(|module| (instruction.name, module)),
            );
        }
    }
    assert!(modules.len() > 2 * plan.instructions.len());
    modules.par_iter().for_each(|(name, module)| {
        validate(module).unwrap_or_else(|error| panic!("{name}: {error}"))
    });
}
