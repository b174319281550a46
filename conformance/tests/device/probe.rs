//! The probe on devices whose behaviour is known, and stored profiles.

use subnormal_conformance::device::probe::{Profile, Table};
use subnormal_lowering::Round;
use subnormal_testkit::{Driver, flushing_devices, not_covered};

#[test]
fn the_probe_finds_what_each_test_device_is_known_to_do() {
    for device in flushing_devices() {
        let Profile { reported, measured, target, .. } = device.profile();
        let context = Table(device.profile()).to_string();
        assert!(measured.flushes_inputs && measured.flushes_outputs, "{context}");
        assert_eq!(measured.rounding, Some(Round::Nearest), "{context}");
        assert_eq!(measured.rounds_conversions, device.driver != Driver::SwiftShader, "{context}");
        assert!(!target.denorm_preserve && target.wide_multiply, "{context}");
        let flushes = Vec::from(target.flushes);
        let flushes = |name: &str| flushes.iter().any(|known| known == name);
        assert!(
            ["OpFAdd", "OpFMul", "OpDot", "Fma", "OpDPdx"].map(flushes) == [true; 5],
            "{context}"
        );
        // The first two only move bits, and the last cannot be measured.
        assert!(["FAbs", "FaceForward", "OpAtomicFAddEXT"].map(flushes) == [false; 3], "{context}");
        assert_eq!(flushes("OpFNegate"), device.driver == Driver::SwiftShader, "{context}");
        // SwiftShader reads a subnormal's exponent field as if it were a normal number's.
        if device.driver != Driver::FlushingSystemLavapipe {
            assert_eq!(flushes("Log2"), device.driver == Driver::CondaLavapipe, "{context}");
        }
        let known = match device.driver {
            Driver::CondaLavapipe => [true, true, true],
            // It rounds to nearest, but does not say so.
            Driver::SwiftShader => [false, true, false],
            // It reports SignedZeroInfNanPreserve, but folds `x * 0` regardless.
            _ if reported.driver.contains("Mesa 22") => [true, false, false],
            _ => {
                not_covered(&format!("the probe's answers for {reported}"));
                continue;
            }
        };
        assert_eq!(
            [target.round_nearest, target.signed_zero_inf_nan, target.fused_fma],
            known,
            "{context}"
        );
    }
}

#[test]
fn the_other_widths_are_measured_where_the_device_has_them() {
    for device in flushing_devices() {
        let Profile { reported, measured_half, measured_double, target, .. } = device.profile();
        let context = Table(device.profile()).to_string();
        assert_eq!(measured_half.is_some(), reported.features.float16, "{context}");
        assert_eq!(measured_double.is_some(), device.driver != Driver::SwiftShader, "{context}");
        assert_eq!(target.float64, measured_double.is_some(), "{context}");
        if let Some(doubles) = measured_double {
            // One control register flushes both floats and doubles on these CPUs.
            assert!(doubles.flushes_inputs && doubles.flushes_outputs, "{context}");
            assert_eq!(doubles.rounding, Some(Round::Nearest), "{context}");
            assert!(!target.double.denorm_preserve && target.double.round_nearest, "{context}");
        }
        assert_eq!(target.fused_double_fma, device.driver == Driver::CondaLavapipe, "{context}");
    }
}

#[test]
fn a_profile_is_read_back_as_people_save_it() {
    let profile = flushing_devices()[0].profile();
    let json = serde_json::to_string_pretty(profile).unwrap();
    let saved = format!("\u{FEFF}{}\r\n", json.replace('\n', "\r\n"));
    assert_eq!(&Profile::from_json(saved.as_bytes()).unwrap(), profile);
}
