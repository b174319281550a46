//! A test that skips something says so, and fails where everything can be installed.

use std::process::Command;

#[test]
fn a_missing_driver_is_announced_and_fails_under_full_coverage() {
    let nothing_installed = tempfile::tempdir().unwrap();
    for (full_coverage, passes) in [("", true), ("1", false)] {
        let ran = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "probe::a_profile_is_read_back_as_people_save_it"])
            .env("SUBNORMAL_CONDA_PREFIX", nothing_installed.path())
            .env("SUBNORMAL_FULL_COVERAGE", full_coverage)
            .output()
            .unwrap();
        let text = String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap();
        assert!(text.contains("NOT COVERED: a device with a fused fma"), "{text}");
        assert_eq!(ran.status.success(), passes, "{text}");
    }
}
