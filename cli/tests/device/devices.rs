//! `subnormal probe` and `subnormal check`.

use subnormal_conformance::device::probe::Profile;
use subnormal_testkit::{Driver, not_covered};

use crate::Folder;

#[test]
fn probe_describes_the_device_and_its_json_is_a_target() {
    let folder = Folder::new();
    let table = folder.run("probe --device 0", 0).stdout;
    assert!(
        table
            .lines()
            .any(|line| line.contains("flushes subnormal results") && line.ends_with("yes")),
        "{table}"
    );

    folder.write("device.json", folder.run("probe --json", 0).stdout);
    let profile = folder.json("device.json");
    assert_eq!(profile["format_version"], 2);
    assert_eq!(profile["measured"]["flushes_inputs"], true);
    assert_eq!(profile["target"]["denorm_preserve"], false);
    folder.run("lower in.spv -o stored.spv --target device.json --strategy integer", 0);
    folder.run("lower in.spv -o probed.spv --target auto --strategy integer", 0);
    folder.run("lower in.spv -o default.spv", 0);
    assert_eq!(folder.read("stored.spv"), folder.read("probed.spv"));
    assert_ne!(folder.read("stored.spv"), folder.read("default.spv"));
}

#[test]
fn a_stored_profile_of_each_format_opens_whole() {
    let folder = Folder::new();
    for stored in
        [include_str!("../stored/profile-1.json"), include_str!("../stored/profile-2.json")]
    {
        folder.write("profile.json", stored);
        folder.run("lower in.spv -o out.spv --target profile.json --report report.json", 0);
        assert_eq!(folder.json("report.json")["entry_points"][0]["strategy"], "guarded");

        let mut expected = folder.json("profile.json");
        expected["format_version"] = Profile::FORMAT_VERSION.into();
        let reread = Profile::from_json(stored.as_bytes()).unwrap();
        assert_keeps(&serde_json::to_value(reread).unwrap(), &expected);
    }
}

/// Asserts that `new` has all of `old`. Its objects may have gained keys.
fn assert_keeps(new: &serde_json::Value, old: &serde_json::Value) {
    match old.as_object() {
        Some(fields) => fields.iter().for_each(|(key, value)| assert_keeps(&new[key], value)),
        None => assert_eq!(new, old),
    }
}

#[test]
fn a_misspelt_key_in_a_profile_is_named() {
    let folder = Folder::new();
    folder.write("p.json", r#"{"format_version": 1, "target": {"signed_zero_nan_inf": true}}"#);
    folder.run("lower in.spv -o out.spv --target p.json", 2).is_refusal("`signed_zero_nan_inf`");
}

/// `check` probes first. These instructions are the ones with modes or features of their own.
#[test]
fn the_validation_layer_has_nothing_to_say_of_probe_and_check() {
    let folder = Folder::new();
    for driver in [Driver::CondaLavapipe, Driver::SystemLavapipe, Driver::SwiftShader] {
        let Some(manifest) = driver.manifest() else {
            not_covered(&format!("probe and check under the validation layer on {driver:?}"));
            continue;
        };
        let variables = [
            ("VK_ICD_FILENAMES", manifest),
            ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation".into()),
            ("VK_LOADER_DEBUG", "layer".into()),
        ];
        let ran = folder.run_with("check FConvert PackHalf2x16/x ConvertSToF FmaKHR", &variables);
        let (_, stack) = ran.stderr.split_once("vkCreateDevice layer callstack").unwrap();
        assert!(stack.contains("VK_LAYER_KHRONOS_validation"), "{stack}");
        // The layer complains on standard output.
        assert!(
            ran.status == 0 && !ran.stdout.contains("Validation"),
            "{driver:?}: {}",
            ran.stdout
        );
    }
}

#[test]
fn with_no_loader_or_device_each_command_says_what_to_install() {
    let folder = Folder::new();
    folder.write("libvulkan.so.1", "");
    let no_loader = [("LD_LIBRARY_PATH", folder.path(""))];
    let no_driver = [("VK_ICD_FILENAMES", folder.path("absent.json"))];
    for command in ["probe", "check", "lower in.spv -o out.spv --target auto"] {
        folder.run_with(command, &no_loader).is_refusal("apt install libvulkan1");
        folder.run_with(command, &no_driver).is_refusal("apt install mesa-vulkan-drivers");
    }
    assert_eq!(folder.run_with("lower in.spv -o out.spv", &no_loader).status, 0);
    folder.run("probe --device 7", 2).is_refusal("there are: 0 ");
    folder.run("probe --device Voodoo", 2).is_refusal("no Vulkan device matches \"Voodoo\"");
}

#[test]
fn check_passes_lowered_and_writes_each_report() {
    let folder = Folder::new();
    let table = folder.run("check fadd Sqrt --json r.json --junit r.xml --html r.html", 0).stdout;
    let sum = table.lines().find(|line| line.starts_with("OpFAdd")).unwrap();
    assert!(sum.contains(" wrong, allowed") && sum.contains("exact, allowed"), "{table}");

    let report = folder.json("r.json");
    assert_eq!((&report["format_version"], &report["passed"]), (&1.into(), &true.into()));
    let runs = &report["rows"][0]["runs"];
    assert_eq!((&runs[0]["variant"], &runs[1]["variant"]), (&"native".into(), &"portable".into()));
    assert!(runs[0]["results"]["wrong"].as_u64() > Some(0) && runs[1]["results"]["wrong"] == 0);
    let [junit, page] =
        ["r.xml", "r.html"].map(|name| String::from_utf8(folder.read(name)).unwrap());
    assert!(junit.contains(r#"<testsuite name="portable" tests="8" failures="0""#), "{junit}");
    assert!(page.contains("PASS") && page.contains("<svg"));
}

#[test]
fn check_native_fails_on_a_flushing_device() {
    let folder = Folder::new();
    assert!(folder.run("check --native --junit r.xml", 1).stdout.contains("FAIL"));
    let junit = String::from_utf8(folder.read("r.xml")).unwrap();
    assert!(junit.contains(r#"name="OpFMul preserve,nearest"><failure"#), "{junit}");
    folder.run("check --native OpIsNan", 0);
}

#[test]
fn check_refuses_bad_arguments_before_it_runs() {
    let folder = Folder::new();
    folder.run("check Sine", 2).is_refusal("there are: OpFAdd, OpFSub");
    let ran = folder.run("check --html absent/r.html", 2);
    ran.is_refusal("cannot write \"absent/r.html\"");
    assert_eq!(ran.stdout, "");
}
