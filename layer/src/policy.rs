//! What the layer does for one physical device: which shaders it lowers, and how.

use std::borrow::Cow;
use std::path::PathBuf;

use ash::prelude::VkResult;
use ash::vk::{self, ShaderFloatControlsIndependence};
use subnormal_lowering::{
    Error, FloatControls, Independence, Lowered, Options, Target, lower, needs_lowering,
    words_from_bytes,
};

use crate::boundary::{refuse, say};
use crate::caches::{Salt, digest};
use crate::instance::Driver;
use crate::settings::Settings;

/// The layer's decisions for one physical device.
pub struct Policy {
    /// The driver's own report.
    pub controls: vk::PhysicalDeviceFloatControlsProperties<'static>,
    /// Whether the driver has `VK_KHR_shader_float_controls`.
    pub has_extension: bool,
    pub salt: Salt,
    options: Options,
    /// One line on the device and on where its target came from.
    summary: String,
    log: bool,
    dump: Option<PathBuf>,
}

/// The modes that the driver can be left to apply.
///
/// The layer reports the 32-bit modes as independent. Where the driver's are not, a mode is lowered
/// if a shader could declare its opposite for another width.
fn native_controls(reported: &vk::PhysicalDeviceFloatControlsProperties) -> FloatControls {
    let native = |mode, independence, opposites: [vk::Bool32; 2]| {
        mode != vk::FALSE
            && (independence != ShaderFloatControlsIndependence::NONE
                || opposites == [vk::FALSE; 2])
    };
    let (denorm, rounding) =
        (reported.denorm_behavior_independence, reported.rounding_mode_independence);
    let preserve =
        [reported.shader_denorm_preserve_float16, reported.shader_denorm_preserve_float64];
    let flush = [
        reported.shader_denorm_flush_to_zero_float16,
        reported.shader_denorm_flush_to_zero_float64,
    ];
    let nearest =
        [reported.shader_rounding_mode_rte_float16, reported.shader_rounding_mode_rte_float64];
    let zero =
        [reported.shader_rounding_mode_rtz_float16, reported.shader_rounding_mode_rtz_float64];
    FloatControls {
        denorm_preserve: native(reported.shader_denorm_preserve_float32, denorm, flush),
        denorm_flush: native(reported.shader_denorm_flush_to_zero_float32, denorm, preserve),
        round_nearest: native(reported.shader_rounding_mode_rte_float32, rounding, zero),
        round_zero: native(reported.shader_rounding_mode_rtz_float32, rounding, nearest),
        signed_zero_inf_nan: reported.shader_signed_zero_inf_nan_preserve_float32 != vk::FALSE,
        denorm_independence: Independence::from_raw(denorm.as_raw()),
        rounding_independence: Independence::from_raw(rounding.as_raw()),
    }
}

/// A measured target, less what the driver does not report to this instance. A profile that was
/// taken under this very layer claims more than the driver does.
fn narrow(measured: Target, reported: Target) -> Target {
    Target {
        denorm_preserve: measured.denorm_preserve && reported.denorm_preserve,
        denorm_flush: measured.denorm_flush && reported.denorm_flush,
        round_nearest: measured.round_nearest && reported.round_nearest,
        round_zero: measured.round_zero && reported.round_zero,
        signed_zero_inf_nan: measured.signed_zero_inf_nan && reported.signed_zero_inf_nan,
        independent_denorm: measured.independent_denorm && reported.independent_denorm,
        independent_rounding: measured.independent_rounding && reported.independent_rounding,
        ..measured
    }
}

impl Policy {
    /// Decides from the user's settings and the driver's report.
    pub fn new(settings: &Settings, driver: &Driver) -> Self {
        let reported = Target::from_reported(&native_controls(&driver.controls));
        let profile = settings.profiles.iter().find(|profile| profile.reported == driver.identity);
        let target = profile.map_or(reported, |profile| narrow(profile.target, reported));
        let options = Options { target: Some(target), ..settings.options.clone() };

        let complete = target.denorm_preserve && target.denorm_flush && target.round_zero;
        let idle = complete && !forces_a_mode(&options);
        let source = match profile {
            _ if idle => "has every mode, so the layer stands aside",
            Some(_) => "lowering for its measured profile",
            None => "has no profile, so lowering for what its driver reports",
        };
        Self {
            controls: driver.controls,
            has_extension: driver.has_extension,
            salt: if idle { Salt::default() } else { Salt::of(&options) },
            options,
            summary: format!("{} ({}): {source}", driver.identity.name, driver.identity.driver),
            log: settings.log,
            dump: settings.dump.clone(),
        }
    }

    /// Whether any shader could be lowered. If not, programs see the driver as it is.
    pub fn lowers(&self) -> bool {
        self.salt != Salt::default()
    }

    /// Logs what will be done for a new device.
    pub fn announce(&self) {
        if self.log {
            say(&self.summary);
        }
    }

    /// The words to give the driver in place of `code`, or `None` to give it `code` itself.
    pub fn lower(&self, code: &[u8]) -> VkResult<Option<Vec<u32>>> {
        let name = || format!("{:016x}", digest(code));
        let outcome = if self.lowers() { self.run_pass(code) } else { Ok(None) };
        if self.dump.is_some() {
            self.dump(&name(), code, outcome.as_ref().ok().and_then(Option::as_ref));
        }
        let lowered =
            outcome.map_err(|error| refuse(format_args!("module {}: {error}", name())))?;
        if self.log {
            match &lowered {
                Some(lowered) => {
                    say(format_args!("module {}: lowered; {}", name(), lowered.report))
                }
                None => say(format_args!("module {}: untouched", name())),
            }
        }
        Ok(lowered.map(|lowered| lowered.words))
    }

    fn run_pass(&self, code: &[u8]) -> Result<Option<Lowered>, Error> {
        let words = match bytemuck::try_cast_slice(code) {
            Ok(words) => Ok(Cow::Borrowed(words)),
            Err(_) => words_from_bytes(code).map(Cow::Owned),
        };
        match words.and_then(|words| Ok((needs_lowering(&words, &self.options)?, words))) {
            Ok((true, words)) => lower(&words, &self.options).map(Some),
            Ok((false, _)) => Ok(None),
            // Some drivers take GLSL, which declares no mode.
            Err(Error::NotSpirv(_)) if !forces_a_mode(&self.options) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// A file that cannot be written is reported, and the program goes on.
    fn dump(&self, name: &str, code: &[u8], lowered: Option<&Lowered>) {
        let Some(folder) = &self.dump else { return };
        let write = |suffix: &str, bytes: &[u8]| {
            let path = folder.join(format!("{name}.{suffix}"));
            if let Err(error) = std::fs::write(&path, bytes) {
                say(format_args!("cannot write {path:?}: {error}"));
            }
        };
        write("spv", code);
        if let Some(Lowered { words, report }) = lowered {
            write("lowered.spv", bytemuck::cast_slice(words));
            write("json", &serde_json::to_vec_pretty(report).expect("a report is plain data"));
        }
    }
}

fn forces_a_mode(options: &Options) -> bool {
    options.denorm.is_some() || options.round.is_some()
}

#[cfg(test)]
mod tests {
    use subnormal_lowering::{Accuracy, Denorm};

    use super::*;
    use crate::profile::Profile;

    fn settings(options: Options, measured: Option<Target>) -> Settings {
        let profile = measured.map(|target| Profile { reported: Default::default(), target });
        Settings { options, profiles: profile.into_iter().collect(), log: false, dump: None }
    }

    #[test]
    fn a_mode_is_left_to_the_driver_only_if_it_is_both_reported_and_measured() {
        let mut driver = Driver::default();
        driver.controls.shader_denorm_flush_to_zero_float32 = vk::TRUE;
        let measured = Target { denorm_preserve: true, fused_fma: true, ..Target::default() };
        let policy = Policy::new(&settings(Options::default(), Some(measured)), &driver);
        assert_eq!(policy.options.target, Some(Target { fused_fma: true, ..Target::default() }));
    }

    #[test]
    fn each_way_of_lowering_has_a_salt_of_its_own() {
        let salt = |options| Policy::new(&settings(options, None), &Driver::default()).salt;
        let forced = Options { denorm: Some(Denorm::Flush), ..Options::default() };
        let relaxed = Options { accuracy: Accuracy::Vulkan, ..Options::default() };
        assert_eq!(salt(forced.clone()), salt(forced.clone()));
        assert_ne!(salt(forced), salt(Options::default()));
        assert_ne!(salt(relaxed), salt(Options::default()));
    }
}
