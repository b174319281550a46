//! `subnormal lower`.

use std::fs::{self, File};

use subnormal_lowering::{
    Accuracy, Denorm, Inline, MAX_MODULE_BYTES, Options, Round, Strategy, lower, wgsl,
    words_from_bytes,
};
use subnormal_testkit::{compile, flushing_devices, validate};

use crate::{EXAMPLE, Folder, flushing_driver};

impl Folder {
    fn module(&self, name: &str) -> Vec<u32> {
        words_from_bytes(&self.read(name)).unwrap()
    }

    fn compile(&self, name: &str, source: &str) {
        self.write(
            name,
            compile(source).iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>(),
        );
    }
}

/// `examples/decay.comp` on the host.
fn decay(level: f32) -> f32 {
    (0..320).fold((level, 0.0), |(level, echo), _| (level * 0.75, 0.5 * echo + level * 0.75)).1
}

#[test]
fn the_example_gives_zeros_before_and_the_hosts_bits_after() {
    let folder = Folder::new();
    folder.compile("fresh.spv", include_str!("../../../examples/decay.comp"));
    let levels: Vec<_> = (1..=64).map(|step| step as f32 / 64.0).collect();
    assert!(levels.iter().all(|&level| decay(level).is_subnormal()));
    let inputs: Vec<_> = levels.iter().map(|level| level.to_bits()).collect();
    let exact: Vec<_> = levels.iter().map(|&level| decay(level).to_bits()).collect();

    for input in ["in.spv", "fresh.spv"] {
        let summary = folder.run(&format!("lower {input} -o out.spv"), 0).stderr;
        assert!(summary.contains("3 exact, 0 subnormal-safe, 0 native"), "{summary}");
        validate(&folder.module("out.spv")).unwrap();
        for device in flushing_devices() {
            let results = |name| device.run(&folder.module(name), &[&inputs], 1).unwrap();
            assert_eq!(results(input), [0; 64], "{:?}", device.driver);
            assert_eq!(results("out.spv"), exact, "{:?}", device.driver);
        }
    }
    folder.run("lower in.spv -o fast.spv --target auto", 0);
    let device = flushing_driver().device().unwrap();
    assert_eq!(device.run(&folder.module("fast.spv"), &[&inputs], 1).unwrap(), exact);
}

#[test]
fn each_flag_reaches_the_pass() {
    let folder = Folder::new();
    folder.compile(
        "in.spv",
        "#version 450
        layout(binding = 0) buffer Data { vec3 v; uint halves; };
        void main() { halves = packHalf2x16(vec2(fma(v.x, v.y, v.z), v.x / v.y + v.z)); }",
    );
    let default = Options::default;
    let settings = [
        ("--accuracy exact", default()),
        ("--denorm flush", Options { denorm: Some(Denorm::Flush), ..default() }),
        ("--round rtz", Options { round: Some(Round::Zero), ..default() }),
        ("--declared-only", Options { declared_only: true, ..default() }),
        ("--strategy scaled", Options { strategy: Some(Strategy::Scaled), ..default() }),
        ("--strategy guarded", Options { strategy: Some(Strategy::Guarded), ..default() }),
        ("--accuracy vulkan", Options { accuracy: Accuracy::Vulkan, ..default() }),
        ("--inline never", Options { inline: Inline::Never, ..default() }),
        ("--pack-half zero", Options { pack_half: Some(Round::Zero), ..default() }),
    ];
    let mut seen = Vec::new();
    for (flags, options) in settings {
        folder.run(&format!("lower in.spv -o out.spv --report report.json {flags}"), 0);
        let expected = lower(&folder.module("in.spv"), &options).unwrap();
        assert_eq!(folder.module("out.spv"), expected.words, "{flags}");
        assert_eq!(
            folder.json("report.json"),
            serde_json::to_value(expected.report).unwrap(),
            "{flags}"
        );
        assert!(!seen.contains(&expected.words), "{flags} changes nothing");
        seen.push(expected.words);
    }
}

#[test]
fn the_names_of_the_files_choose_between_spirv_and_wgsl() {
    let folder = Folder::new();
    let source = include_str!("../../../examples/mandelbrot/mandelbrot.wgsl");
    folder.write("in.wgsl", source);
    folder.write("unnamed", source);
    let expected = wgsl::lower(source, "in.wgsl", &Options::default()).unwrap();
    folder.run("lower in.wgsl -o out.WGSL --report report.json", 0);
    assert_eq!(folder.read("out.WGSL"), expected.source.as_bytes());
    assert_eq!(folder.json("report.json"), serde_json::to_value(expected.report).unwrap());
    assert_eq!(folder.run("lower unnamed -o -", 0).stdout, expected.source);

    folder.run("lower in.wgsl -o out.spv", 0);
    assert_eq!(subnormal_testkit::validate(&folder.module("out.spv")), Ok(()));
    folder.run("lower in.spv -o out.wgsl", 0);
    assert!(String::from_utf8(folder.read("out.wgsl")).unwrap().contains("fn main("));

    folder.write("bad.wgsl", "fn f() {\n    let x = y;\n}");
    folder.run("lower bad.wgsl -o out.wgsl", 2).is_refusal("bad.wgsl:2:13: no definition");
    folder.write("wide.wgsl", [0xFF, 0xFE, b'f', 0]);
    folder.run("lower wide.wgsl -o out.wgsl", 2).is_refusal("UTF-8");
    folder.run("lower in.wgsl -o out.wgsl --strategy guarded", 2).is_refusal("cannot write WGSL");
}

#[test]
fn an_error_is_one_line_and_leaves_every_file_as_it_was() {
    let folder = Folder::new();
    folder.write("out.spv", "precious");
    folder.write("empty.spv", "");
    folder.write("picture.png", b"\x89PNG\r\n\x1A\n".repeat(8));
    folder.write("source.comp", include_str!("../../../examples/decay.comp"));
    folder.write("short.spv", &EXAMPLE[..EXAMPLE.len() / 8 * 4]);
    folder.write("ragged.spv", &EXAMPLE[..EXAMPLE.len() - 1]);
    folder.write("newer.json", r#"{"format_version": 99}"#);
    folder.write("nothing.json", r#"{"format_version": 1, "target": {}}"#);
    File::create(folder.path("huge.spv")).unwrap().set_len(MAX_MODULE_BYTES as u64 + 4).unwrap();
    let before = folder.names();
    for (arguments, cause) in [
        ("absent.spv", "cannot read \"absent.spv\""),
        (".", "cannot read \".\""),
        ("empty.spv", "not a SPIR-V module"),
        ("picture.png", "not a SPIR-V module"),
        ("source.comp", "glslang"),
        ("short.spv", "invalid SPIR-V at word"),
        ("ragged.spv", "SPIR-V"),
        ("huge.spv", "larger than the limit"),
        ("in.spv --target absent.json", "cannot read \"absent.json\""),
        ("in.spv --target source.comp", "not a profile"),
        ("in.spv --target newer.json", "format version 99"),
        ("in.spv --target nothing.json --strategy scaled", "strategies need"),
        ("in.spv --report absent/report.json", "cannot write \"absent/report.json\""),
        ("in.spv --report .", "cannot write \".\""),
        ("in.spv --report ./in.spv", "would replace the input \"in.spv\""),
        ("in.spv --target nothing.json --report nothing.json", "would replace the input"),
        ("in.spv --report new/", "names a folder"),
        ("in.spv --report new/.", "names a folder"),
        ("in.spv --report ./out.spv", "named for two outputs"),
    ] {
        folder.run(&format!("lower -o out.spv {arguments}"), 2).is_refusal(cause);
        assert_eq!(
            (folder.read("out.spv"), folder.names()),
            (b"precious".into(), before.clone()),
            "{arguments}"
        );
    }
}

#[test]
fn an_operation_that_cannot_be_lowered_is_refused_with_a_way_out() {
    let folder = Folder::new();
    folder.compile(
        "in.spv",
        "#version 450
        #extension GL_EXT_shader_atomic_float : require
        layout(binding = 0, r32f) uniform image1D totals;
        void main() { imageAtomicAdd(totals, 0, 1.5); }",
    );
    let refused = folder.run("lower in.spv -o out.spv", 2);
    refused.is_refusal("OpAtomicFAddEXT");
    refused.is_refusal("--allow-native");
    let allowed = folder.run("lower in.spv -o out.spv --allow-native", 0);
    assert!(allowed.stderr.contains("1 x OpAtomicFAddEXT: left to the device"), "{allowed:?}");
}

#[cfg(unix)]
#[test]
fn an_output_keeps_its_link_and_permissions_and_may_be_the_input_or_a_pipe() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    let report = folder.run("lower in.spv -o new.spv --report /dev/stdout", 0).stdout;
    assert!(report.contains("\"format_version\": 1"), "{report}");
    assert_eq!(mode("new.spv"), mode("in.spv"));

    fs::set_permissions(folder.path("in.spv"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("in.spv", folder.path("link.spv")).unwrap();
    folder.run("lower in.spv -o link.spv", 0);
    assert!(folder.path("link.spv").is_symlink());
    assert_eq!((folder.read("in.spv"), mode("in.spv")), (folder.read("new.spv"), 0o640));
}

#[cfg(unix)]
#[test]
fn a_dangling_link_is_written_through_and_a_loop_is_refused() {
    use std::os::unix::fs::symlink;
    let folder = Folder::new();
    fs::create_dir(folder.path("links")).unwrap();
    symlink("../out.spv", folder.path("links/dangling")).unwrap();
    folder.run("lower in.spv -o links/dangling", 0);
    assert!(folder.path("links/dangling").is_symlink());
    validate(&folder.module("out.spv")).unwrap();
    symlink("loop", folder.path("loop")).unwrap();
    folder.run("lower in.spv -o loop", 2).is_refusal("form a loop");
}

#[cfg(unix)]
#[test]
fn standard_streams_stay_as_the_shell_opened_them() {
    let folder = Folder::new();
    folder.run("lower in.spv -o out.spv --report report.json", 0);
    let shell = |script: &str| {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("\"$0\" lower {script}"), env!("CARGO_BIN_EXE_subnormal")]);
        shell.current_dir(&folder.0).output().unwrap()
    };
    for redirection in ["/dev/stdout >>", "- >>", "/dev/fd/3 3>>"] {
        folder.write("log", "earlier\n");
        assert!(shell(&format!("in.spv -o out.spv --report {redirection} log")).status.success());
        assert_eq!(folder.read("log"), [b"earlier\n".into(), folder.read("report.json")].concat());
    }
    assert_eq!(shell("- -o - < in.spv").stdout, folder.read("out.spv"));
    folder.run("lower in.spv -o - --report /dev/stdout", 2).is_refusal("two outputs");
    if cfg!(target_os = "linux") {
        assert_eq!(shell("- -o out.spv --report in.spv < in.spv").status.code(), Some(2));
    }
    assert_eq!(folder.read("in.spv"), EXAMPLE);
    assert_eq!(folder.names(), ["in.spv", "log", "out.spv", "report.json"]);
}

#[test]
fn check_keeps_its_table_out_of_a_file_on_standard_output() {
    let ran = Folder::new().run("check OpFNegate --seed 0x1 --json -", 0);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&ran.stdout).unwrap()["passed"], true);
    assert!(ran.stderr.contains("OpFNegate"), "{ran:?}");
}
