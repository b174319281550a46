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

use subnormal_lowering::Options;

use crate::system::say;

/// The layer's decisions for one physical device.
pub struct Policy {
    /// The float controls that programs are told of, if they are not the driver's own.
    pub controls: Option<Controls>,
    /// Whether the driver has `VK_KHR_shader_float_controls`.
    pub has_extension: bool,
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
        let known = profile.map_or(driver.target(), |profile| driver.narrow(profile.target));
        let stands_aside = !modules::applies_to_all(&settings.options)
            && settings.provide.iter().all(|mode| mode.is_native(&known));
        // For the target that the driver reports, the pass changes no module that is valid for it.
        let target = if stands_aside { driver.target() } else { known };
        let options = Options { target: Some(target), ..settings.options.clone() };

        let source = match profile {
            _ if stands_aside => "has every mode that is asked for, so the layer stands aside",
            Some(_) => "lowering for its measured profile",
            None => "has no profile, so lowering for what its driver reports",
        };
        Self {
            controls: driver.controls_with(&settings.provide),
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
    use subnormal_lowering::Target;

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
        let expected = Target { fused_fma: true, ..Target::default() };
        assert_eq!(policy.pass.options.target, Some(expected));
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
        let ways = [(LOG, "1"), (DENORM, "flush"), (ACCURACY, "exact"), (ALLOW_NATIVE, "1")];
        let salt = |way| policy(&[way], &Driver::default()).salt;
        for (one, other) in ways.into_iter().flat_map(|one| ways.map(|other| (one, other))) {
            assert_eq!(salt(one) == salt(other), one == other, "{one:?} {other:?}");
        }
    }
}
