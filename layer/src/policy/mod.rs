//! What the layer does for one physical device: what it reports, which shaders it lowers, and how.

#![forbid(unsafe_code)]

mod driver;
mod modules;
mod salt;
mod settings;

pub use driver::{Controls, Driver};
pub use modules::{Pass, Refused};
pub use salt::Salt;
pub use settings::{Settings, variables};

use subnormal_lowering::{Modes, Options, Target};

use crate::system::say;

/// The layer's decisions for one physical device.
pub struct Policy {
    /// The float controls that programs are told of, if they are not the driver's own.
    pub controls: Option<Controls>,
    /// Whether the driver has `VK_KHR_shader_float_controls`.
    pub has_extension: bool,
    /// Whether programs are told of `shaderFloat64`, which the driver lacks.
    pub emulates_doubles: bool,
    pub salt: Salt,
    pub pass: Pass,
    /// One line on the device and on where its target came from.
    summary: String,
}

impl Policy {
    /// Decides from the user's settings and the driver's report.
    pub fn new(settings: &Settings, driver: &Driver) -> Self {
        let profile = settings.profiles.iter().find(|profile| {
            profile.reported.name == driver.name && profile.reported.driver == driver.release
        });
        let known = profile.map_or(driver.target(), |profile| driver.narrow(profile));
        let emulates_doubles = settings.float64 && !driver.float64;
        let has_all =
            |&width: &u32| settings.provide.iter().all(|mode| mode.is_native(&known, width));
        let stands_aside = !modules::applies_to_all(&settings.options)
            && !emulates_doubles
            && driver.widths(false).iter().all(has_all);
        let target = if stands_aside {
            // For the target that the driver reports, the pass changes no module that is valid for it.
            driver.target()
        } else if emulates_doubles {
            Target { float64: false, double: Modes::NONE, ..known }
        } else {
            known
        };
        // A constant of 8 bytes would need `shaderInt64`, which the program may not have enabled.
        let options = Options {
            target: Some(target),
            split_constants: emulates_doubles,
            ..settings.options.clone()
        };

        let source = match profile {
            _ if stands_aside => "has every mode that is asked for, so the layer stands aside",
            Some(_) => "lowering for its measured profile",
            None => "has no profile, so lowering for what its driver reports",
        };
        Self {
            controls: driver.controls_with(&settings.provide, emulates_doubles),
            emulates_doubles,
            has_extension: driver.has_extension,
            salt: if stands_aside { Salt::default() } else { Salt::of(&options) },
            pass: Pass { options, stands_aside, log: settings.log, dump: settings.dump.clone() },
            summary: format!("{} ({}): {source}", driver.name, driver.release),
        }
    }

    /// Whether programs see the driver as it is, and their valid shaders reach it as they are.
    pub fn stands_aside(&self) -> bool {
        self.pass.stands_aside
    }

    /// Logs what will be done for a new device.
    pub fn announce(&self) {
        if self.pass.log {
            say(&self.summary);
        }
    }
}

#[cfg(test)]
mod tests {
    use ash::vk;

    use super::*;

    fn policy(given: &[(&str, &str)], driver: &Driver) -> Policy {
        let find = |name: &str| Some(given.iter().find(|(known, _)| *known == name)?.1.into());
        Policy::new(&Settings::read(find, &[]).unwrap(), driver)
    }

    fn measured(target: &str, driver: &Driver) -> Policy {
        let reported = r#"{"name": "", "driver": ""}"#;
        let text =
            format!(r#"{{"format_version": 2, "reported": {reported}, "target": {target}}}"#);
        policy(&[(variables::PROFILE_JSON, &text)], driver)
    }

    #[test]
    fn a_mode_is_left_to_the_driver_only_if_it_is_both_reported_and_measured() {
        let mut driver = Driver::default();
        driver.controls.shader_denorm_flush_to_zero_float32 = vk::TRUE;
        let policy = measured(r#"{"denorm_preserve": true, "fused_fma": true}"#, &driver);
        let expected = Target { fused_fma: true, float64: true, ..Target::default() };
        assert_eq!(policy.pass.options.target, Some(expected));
    }

    #[test]
    fn a_width_that_a_profile_has_not_measured_is_taken_at_the_drivers_word() {
        let controls = Controls::default().shader_denorm_preserve_float64(true);
        let driver = Driver { controls, float64: true, ..Driver::default() };
        let preserves =
            |target| measured(target, &driver).pass.options.target.unwrap().double.denorm_preserve;
        assert!(preserves("{}"));
        assert!(!preserves(r#"{}, "measured_double": {}"#));
        assert!(preserves(r#"{"double": {"denorm_preserve": true}}, "measured_double": {}"#));
    }

    #[test]
    fn a_flush_that_vulkan_allows_is_enough_to_stand_aside() {
        let controls = Controls::default()
            .shader_denorm_preserve_float32(true)
            .shader_denorm_flush_to_zero_float32(true)
            .shader_rounding_mode_rtz_float32(true);
        let driver = Driver { controls, ..Driver::default() };
        for legal in [false, true] {
            let others = r#""denorm_preserve": true, "round_zero": true"#;
            let policy =
                measured(&format!(r#"{{{others}, "denorm_flush_legal": {legal}}}"#), &driver);
            assert_eq!(policy.stands_aside(), legal);
        }
    }

    #[test]
    fn each_way_of_lowering_has_a_salt_of_its_own() {
        use variables::*;
        let ways = [
            (LOG, "1"),
            (DENORM, "flush"),
            (ACCURACY, "exact"),
            (ALLOW_NATIVE, "1"),
            (FLOAT64, "1"),
        ];
        let salt = |way| policy(&[way], &Driver::default()).salt;
        for (one, other) in ways.into_iter().flat_map(|one| ways.map(|other| (one, other))) {
            assert_eq!(salt(one) == salt(other), one == other, "{one:?} {other:?}");
        }
    }
}
