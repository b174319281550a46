//! Measures what a device really does, and derives what the pass may assume of it.

mod branches;
mod experiment;
mod expressions;
mod flushes;
mod forms;
mod table;

pub use subnormal_lowering::profile::{Behavior, Profile, ProfileError};
pub use table::Table;

use rspirv::spirv::ExecutionMode::{
    self, DenormFlushToZero, RoundingModeRTE, SignedZeroInfNanPreserve,
};
use subnormal_lowering::{Modes, Target};
use subnormal_vulkan::{Device, Error};

use crate::oracle::operation::Type;
use experiment::{Confirmed, Experiment};

/// Runs a few small shaders on `device`. Only types and modes that it reports are declared.
pub fn measure(device: &Device) -> Result<Profile, Error> {
    let reported = device.info().clone();
    let claimed = Target::from_reported(&reported.float_controls);
    let singles = Experiment::new(device, Type::F32);
    let measured = singles.undeclared()?;
    let mut target = confirm_singles(device, &singles, claimed)?;
    target.skips_untaken_branches = branches::are_skipped(device)?;
    target.float64 = reported.features.float64;

    // Without arithmetic of a width, its modes govern only conversions, and are taken on trust.
    let other_width = |ty, exists: bool, modes: &mut Modes, fused_fma: &mut bool| {
        if !exists {
            return Ok::<_, Error>(None);
        }
        let experiment = Experiment::new(device, ty);
        Confirmed { modes: *modes, fused_fma: *fused_fma, .. } = experiment.confirm(*modes)?;
        experiment.undeclared().map(Some)
    };
    let Target { half, fused_half_fma, double, fused_double_fma, .. } = &mut target;
    let measured_half = other_width(Type::F16, reported.features.float16, half, fused_half_fma)?;
    let measured_double =
        other_width(Type::F64, reported.features.float64, double, fused_double_fma)?;
    let format_version = Profile::FORMAT_VERSION;
    Ok(Profile { format_version, reported, measured, measured_half, measured_double, target })
}

/// The modes of binary32, in the form that the other widths have them.
fn single_modes(target: Target) -> Modes {
    Modes {
        denorm_preserve: target.denorm_preserve,
        denorm_flush: target.denorm_flush_legal,
        round_nearest: target.round_nearest,
        round_zero: target.round_zero,
        signed_zero_inf_nan: target.signed_zero_inf_nan,
    }
}

/// The target, less what it `claimed` of binary32 and does not do.
fn confirm_singles(
    device: &Device,
    singles: &Experiment,
    claimed: Target,
) -> Result<Target, Error> {
    let Confirmed { modes, exact_flush, fused_fma } = singles.confirm(single_modes(claimed))?;
    let arithmetic = Target {
        denorm_preserve: modes.denorm_preserve,
        denorm_flush: exact_flush,
        denorm_flush_legal: modes.denorm_flush,
        round_nearest: modes.round_nearest,
        round_zero: modes.round_zero,
        signed_zero_inf_nan: modes.signed_zero_inf_nan,
        fused_fma,
        ..claimed
    };
    confirm_flushing(device, claimed, arithmetic)
}

/// The modes that the scaled and guarded strategies run under, as far as the device claims them.
fn strict_modes(claimed: Modes) -> Vec<ExecutionMode> {
    let modes = [
        claimed.signed_zero_inf_nan.then_some(SignedZeroInfNanPreserve),
        claimed.round_nearest.then_some(RoundingModeRTE),
    ];
    modes.into_iter().flatten().collect()
}

/// Finds the instructions that flush unasked, and withdraws `DenormFlushToZero` from `target`
/// unless all of Vulkan's list flushes under it.
fn confirm_flushing(device: &Device, claimed: Target, mut target: Target) -> Result<Target, Error> {
    let all = flushes::measurable(device);
    // A compiler picks other machine instructions when it must mind NaNs and signed zeros.
    let flushing_under = |modes: &[ExecutionMode]| {
        let (flushing, strict) =
            (flushes::among(device, modes, all)?, strict_modes(single_modes(claimed)));
        if strict.is_empty() {
            return Ok(flushing);
        }
        flushes::among(device, &[modes, &strict].concat(), flushing)
    };
    target.flushes = flushing_under(&[])?;
    target.denorm_flush_legal =
        target.denorm_flush_legal && flushing_under(&[DenormFlushToZero])? == all;
    target.denorm_flush &= target.denorm_flush_legal;
    Ok(target)
}

#[test]
fn a_mode_that_is_claimed_and_ignored_is_withdrawn() {
    // Lavapipe accepts modes that it does not report. Debian's then ignores them.
    let devices = subnormal_testkit::flushing_devices();
    let Some(device) = devices.iter().find(|device| device.info().driver.contains("Mesa 22"))
    else {
        return subnormal_testkit::not_covered("a device that ignores float modes");
    };
    let honest = Target::from_reported(&device.info().float_controls);
    let flushing = Target { denorm_flush: true, denorm_flush_legal: true, ..honest };
    let boastful = Target { denorm_preserve: true, round_zero: true, ..flushing };
    // Its sums and products do flush, and it folds `x * 0` even under `SignedZeroInfNanPreserve`.
    let singles = Experiment::new(device, Type::F32);
    let arithmetic = singles.confirm(single_modes(boastful)).unwrap();
    assert_eq!(arithmetic.modes, single_modes(Target { signed_zero_inf_nan: false, ..flushing }));
    assert!(arithmetic.exact_flush);
    // But its `FAbs`, for one, lets a subnormal through.
    let confirmed = confirm_singles(device, &singles, boastful).unwrap();
    assert!(!confirmed.denorm_flush && !confirmed.denorm_flush_legal);
}
