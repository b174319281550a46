//! `subnormal probe` and `subnormal check`.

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
    assert_eq!(profile["format_version"], 1);
    assert_eq!(profile["measured"]["flushes_inputs"], true);
    assert_eq!(profile["target"]["denorm_preserve"], false);
    folder.run("lower in.spv -o stored.spv --target device.json --strategy integer", 0);
    folder.run("lower in.spv -o probed.spv --target auto --strategy integer", 0);
    folder.run("lower in.spv -o default.spv", 0);
    assert_eq!(folder.read("stored.spv"), folder.read("probed.spv"));
    assert_ne!(folder.read("stored.spv"), folder.read("default.spv"));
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
