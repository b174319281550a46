//! Measures what a device really does, and derives what the pass may assume of it.

mod branches;
mod experiment;
mod flushes;
mod forms;
mod table;

pub use subnormal_lowering::profile::{Behavior, Profile, ProfileError};
pub use table::Table;

use rspirv::spirv::ExecutionMode::{
    self, DenormFlushToZero, RoundingModeRTE, SignedZeroInfNanPreserve,
};
use subnormal_lowering::Target;

use subnormal_vulkan::{Device, Error};

/// Runs a few small shaders on `device`. Only modes that it reports are declared.
pub fn measure(device: &Device) -> Result<Profile, Error> {
    let reported = device.info().clone();
    let experiment = experiment::Experiment::new(device);
    let measured = experiment.undeclared()?;
    let claimed = Target::from_reported(&reported.float_controls);
    let mut target = confirm_flushing(device, claimed, experiment.confirm(claimed)?)?;
    target.skips_untaken_branches = branches::are_skipped(device)?;
    target.float64 = reported.features.float64;
    let (format_version, measured_half, measured_double) = (Profile::FORMAT_VERSION, None, None);
    Ok(Profile { format_version, reported, measured, measured_half, measured_double, target })
}

/// The modes that the scaled and guarded strategies run under, as far as the device claims them.
fn strict_modes(claimed: Target) -> Vec<ExecutionMode> {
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
        let (flushing, strict) = (flushes::among(device, modes, all)?, strict_modes(claimed));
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
    let arithmetic = experiment::Experiment::new(device).confirm(boastful).unwrap();
    assert_eq!(arithmetic, Target { signed_zero_inf_nan: false, ..flushing });
    // But its `FAbs`, for one, lets a subnormal through.
    let confirmed = confirm_flushing(device, boastful, arithmetic).unwrap();
    assert!(!confirmed.denorm_flush && !confirmed.denorm_flush_legal);
}
