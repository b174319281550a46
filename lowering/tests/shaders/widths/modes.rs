//! Which widths are lowered, and which of their modes the output has.

use std::collections::BTreeSet;

use spirv::ExecutionMode::{self, *};
use spirv::Op;
use subnormal_lowering::{
    Accuracy, Denorm, Modes, Options, Target, Treatment, lower, needs_lowering,
};

use super::{assert_exact, runs, shader, with_modes};
use crate::support::{GOOD_TARGET, GROUP, count, instructions, lowered};

const ALL: Modes = Modes {
    denorm_preserve: true,
    denorm_flush: true,
    round_nearest: true,
    round_zero: true,
    signed_zero_inf_nan: true,
};
/// What NVIDIA reports.
const NO_DENORM_MODES: Modes = Modes { denorm_preserve: false, denorm_flush: false, ..ALL };

const SUMS: &str = "put(f16(0) + f16(1)); put(f32(0) + f32(1)); put(f64(0) + f64(1));";

fn modes_of(module: &[u32]) -> BTreeSet<(ExecutionMode, u32)> {
    let modes =
        instructions(module).filter(|&(_, op, words)| op == Op::ExecutionMode && words.len() == 4);
    modes.map(|(.., words)| (ExecutionMode::from_u32(words[2]).unwrap(), words[3])).collect()
}

/// The widths of the sums that are still the device's own.
fn native_sums(module: &[u32]) -> BTreeSet<u32> {
    let width = |id| {
        instructions(module)
            .find(|&(_, op, words)| op == Op::TypeFloat && words[1] == id)
            .unwrap()
            .2[2]
    };
    instructions(module)
        .filter(|&(_, op, _)| op == Op::FAdd)
        .map(|(.., words)| width(words[1]))
        .collect()
}

fn as_a_driver(target: Target) -> Options {
    Options {
        target: Some(target),
        declared_only: true,
        accuracy: Accuracy::Vulkan,
        ..Options::default()
    }
}

#[test]
fn the_cases_that_devices_get_wrong() {
    let module =
        shader(7, "put(f64(0) + f64(1)); put(f64(2) + f64(3)); put(fma(f16(4), f16(5), f16(6)));");
    let row = [1, 1, 0x8186_D1DC_8BBD_A353, 0x0186_D1DC_91C3_F386, 0x3C01, 0x3E00, 0x8001];
    let expected = [2, 0x0003_0328_1980_0000, 0x3E01].repeat(GROUP);
    for run in runs(&module).iter().step_by(2) {
        assert_exact(run, &module, &[row; GROUP], &expected, "");
    }
}

#[test]
fn each_width_obeys_its_own_modes() {
    let body = "put(f16(0) + f16(0)); put(f32(0) + f32(0)); put(f64(0) + f64(0));
        put(float16_t(f64(1))); put(double(f16(0))); put(double(f32(0))); put(float(f64(2)));";
    // The least subnormal, just under 3 * 2^-24, and just under 3 * 2^-149.
    let rows = [[1, 0x3E87_FFFF_FFFF_FFFF, 0x36B7_FFFF_FFFF_FFFF]; GROUP];
    let (half, single) = (2f64.powi(-24).to_bits(), 2f64.powi(-149).to_bits());
    for (turn, (mode, expected)) in [
        ((DenormFlushToZero, 16), [0, 2, 2, 0, 0, single, 3]),
        ((DenormFlushToZero, 32), [2, 0, 2, 3, half, 0, 0]),
        ((DenormFlushToZero, 64), [2, 2, 0, 3, half, single, 3]),
        ((RoundingModeRTZ, 16), [2, 2, 2, 2, half, single, 3]),
        ((RoundingModeRTZ, 32), [2, 2, 2, 3, half, single, 2]),
        ((RoundingModeRTZ, 64), [2, 2, 2, 3, half, single, 3]),
    ]
    .into_iter()
    .enumerate()
    {
        let module = with_modes(&shader(3, body), &[mode]);
        for run in runs(&module).iter().skip(turn).step_by(6) {
            assert_exact(run, &module, &rows, &expected.repeat(GROUP), &format!("{mode:?}"));
        }
    }
}

#[test]
fn a_device_that_is_right_does_the_arithmetic_and_is_told_its_modes() {
    let target = Target { half: ALL, double: ALL, denorm_preserve: true, ..GOOD_TARGET };
    let output = lowered(&shader(2, SUMS), &Options { target: Some(target), ..Options::default() });
    assert_eq!(native_sums(&output), [16, 32, 64].into());
    let relied_on = [DenormPreserve, SignedZeroInfNanPreserve, RoundingModeRTE];
    assert_eq!(
        modes_of(&output),
        relied_on.into_iter().flat_map(|mode| [16, 32, 64].map(|width| (mode, width))).collect()
    );
}

#[test]
fn doubles_that_may_flush_stay_native_under_a_guard() {
    let target = Target {
        half: NO_DENORM_MODES,
        double: NO_DENORM_MODES,
        fused_double_fma: true,
        ..GOOD_TARGET
    };
    let options = Options { target: Some(target), ..Options::default() };
    assert_eq!(native_sums(&lowered(&shader(2, SUMS), &options)), [32, 64].into());
    let module = shader(3, "put(sqrt(f64(0) * f64(1) + f64(2)) / f64(0));");
    let output = lower(&module, &options).unwrap();
    assert_eq!((output.report.guards, count(&output.words, Op::FDiv)), (1, 1));
}

#[test]
fn at_vulkan_accuracy_only_a_width_that_lacks_a_mode_is_lowered() {
    let (plain, lacking) = (shader(2, SUMS), Target { half: ALL, ..GOOD_TARGET });
    let module =
        with_modes(&plain, &[(DenormPreserve, 16), (DenormPreserve, 64), (RoundingModeRTE, 64)]);
    let able = as_a_driver(Target { double: ALL, ..lacking });
    assert!(
        !needs_lowering(&module, &able).unwrap()
            && !needs_lowering(&plain, &as_a_driver(lacking)).unwrap()
    );
    let untouched = lower(&module, &able).unwrap();
    assert_eq!((untouched.words, untouched.report.count(Treatment::Native)), (module.clone(), 3));

    assert!(needs_lowering(&module, &as_a_driver(lacking)).unwrap());
    let output = lowered(&module, &as_a_driver(lacking));
    assert_eq!(
        (native_sums(&output), modes_of(&output)),
        ([16, 32].into(), [(DenormPreserve, 16)].into())
    );
    let report = lower(&module, &as_a_driver(lacking)).unwrap().report;
    assert_eq!(
        [Treatment::Exact, Treatment::Native].map(|treatment| report.count(treatment)),
        [1, 2]
    );
}

#[test]
fn the_report_counts_each_width_apart() {
    let body = format!("{SUMS} put(f64(0) < f64(1)); put(subgroupAdd(f64(0)));");
    let report = lower(&shader(2, &body), &Options::default()).unwrap().report;
    let tallies = Vec::from_iter(report.operations.iter().map(ToString::to_string));
    let exact =
        ["1 x OpFAdd on f16", "1 x OpFAdd", "1 x OpFAdd on f64", "1 x OpFOrdLessThan on f64"];
    assert_eq!(tallies, [&exact[..], &["1 x OpGroupNonUniformFAdd on f64"]].concat());
    assert_eq!(report.count(Treatment::Exact), exact.len());
}

#[test]
fn of_two_tied_widths_binary16_gives_way() {
    let module = with_modes(&shader(2, SUMS), &[(DenormFlushToZero, 16), (DenormPreserve, 64)]);
    let free = Target { half: ALL, double: ALL, ..GOOD_TARGET };
    assert_eq!(lowered(&module, &as_a_driver(free)), module);
    let output = lowered(&module, &as_a_driver(Target { fully_independent_denorm: false, ..free }));
    assert_eq!(
        (native_sums(&output), modes_of(&output)),
        ([32, 64].into(), [(DenormPreserve, 64)].into())
    );
}

#[test]
fn a_mode_that_all_widths_share_is_added_for_all() {
    let tied =
        Target { independent_rounding: false, fully_independent_rounding: false, ..GOOD_TARGET };
    let options =
        Options { target: Some(Target { double: NO_DENORM_MODES, ..tied }), ..Options::default() };
    let module = shader(2, "put(f32(0) + f32(1)); put(f64(0) + f64(1));");
    let output = lowered(&module, &options);
    assert_eq!(native_sums(&output), [32, 64].into());
    assert!(modes_of(&output).is_superset(&[(RoundingModeRTE, 32), (RoundingModeRTE, 64)].into()));
    // Doubles cannot have it beside singles that round toward zero.
    let output = lowered(&with_modes(&module, &[(RoundingModeRTZ, 32)]), &options);
    assert!(native_sums(&output).is_empty() && modes_of(&output).is_empty());
}

#[test]
fn singles_are_masked_beside_doubles_that_are_lowered() {
    let module = shader(2, "put(f32(0) + f32(0)); put(f64(0) + f64(0)); put(float(f64(1)) + 0.0);");
    let rows = [[1, 2f64.powi(-140).to_bits()]; GROUP];
    let options =
        Options { denorm: Some(Denorm::Flush), accuracy: Accuracy::Vulkan, ..Options::default() };
    assert_eq!(native_sums(&lowered(&module, &options)), [32].into());
    for (device, _) in runs(&module).into_iter().filter(|(_, options)| options.target.is_none()) {
        assert_exact(&(device, options.clone()), &module, &rows, &[0, 2, 0].repeat(GROUP), "");
    }
}
