//! `subnormal run` from the places where it gets installed, and `subnormal completions`.
#![cfg(unix)]

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use subnormal_layer::{MANIFEST_FILE, NAME, library_file};
use subnormal_testkit::Driver;

/// A prefix, with a space in its name, whose `bin` holds the command.
struct Prefix(tempfile::TempDir);

impl Prefix {
    /// The layer goes into the folder `layer`, if there is one.
    fn new(layer: Option<&str>) -> Self {
        let folder = tempfile::Builder::new().prefix("a b").tempdir_in(env!("CARGO_TARGET_TMPDIR"));
        let prefix = Self(folder.unwrap());
        prefix.link(Path::new(env!("CARGO_BIN_EXE_subnormal")), "bin");
        if let Some(folder) = layer {
            prefix.link(&env::current_exe().unwrap().with_file_name(library_file()), folder);
        }
        prefix
    }

    fn path(&self, within: &str) -> PathBuf {
        self.0.path().join(within)
    }

    fn link(&self, file: &Path, folder: &str) {
        fs::create_dir_all(self.path(folder)).unwrap();
        fs::hard_link(file, self.path(folder).join(file.file_name().unwrap())).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.path("bin/subnormal"));
        command.args(arguments).current_dir(&self.0).env("XDG_CACHE_HOME", self.path("cache"));
        command.env("VK_ICD_FILENAMES", Driver::SystemLavapipe.manifest().unwrap());
        command
    }

    fn output(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    fn shell(&self, script: &str) -> Command {
        self.command(&["run", "--target", "reported", "--", "sh", "-c", script])
    }
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

#[test]
fn the_layer_is_found_beside_the_command_and_in_the_prefix() {
    for (folder, with_manifest) in [("bin", false), ("lib", false), ("lib", true)] {
        let prefix = Prefix::new(Some(folder));
        if with_manifest {
            let manifests = prefix.path("share/vulkan/explicit_layer.d");
            fs::create_dir_all(&manifests).unwrap();
            let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../layer").join(MANIFEST_FILE);
            fs::copy(source, manifests.join(MANIFEST_FILE)).unwrap();
        }
        let ran = prefix.shell("vulkaninfo | grep DenormPreserveFloat32").output().unwrap();
        assert_eq!(text(&ran.stdout).matches("= true").count(), 2, "{folder}: {ran:?}");
        assert_eq!(prefix.path("cache/subnormal").exists(), !with_manifest);
    }
}

#[test]
fn a_missing_layer_or_program_is_explained() {
    let ran = Prefix::new(None).output(&["run", "--", "true"]);
    assert_eq!(ran.status.code(), Some(2));
    assert!(text(&ran.stderr).contains("cargo build --release -p subnormal-layer"), "{ran:?}");

    let ran = Prefix::new(Some("bin")).output(&["run", "--target", "reported", "./no such"]);
    assert_eq!(ran.status.code(), Some(2));
    assert!(text(&ran.stderr).starts_with(r#"error: cannot run "./no such": "#), "{ran:?}");
}

#[test]
fn the_program_is_the_process_that_was_started() {
    let prefix = Prefix::new(Some("bin"));
    assert_eq!(prefix.shell("exit 42").status().unwrap().code(), Some(42));
    assert_eq!(prefix.shell("kill -TERM $$").status().unwrap().signal(), Some(15));
    assert_eq!(prefix.shell("kill -PIPE $$").status().unwrap().signal(), Some(13));
    let child = prefix.shell("echo $$").stdout(std::process::Stdio::piped()).spawn().unwrap();
    let id = child.id().to_string();
    assert_eq!(text(&child.wait_with_output().unwrap().stdout).trim(), id);

    let ran = prefix.output(&["run", "--target=reported", "printf", "%s|", "$HOME *", "--log"]);
    assert_eq!(text(&ran.stdout), "$HOME *|--log|");
}

#[test]
fn options_reach_the_layer_and_other_layers_stay_below() {
    let prefix = Prefix::new(Some("bin"));
    let options = "run --target reported --denorm flush --round rtz --accuracy exact \
                   --provide flush,zero --provide preserve --allow-native --float64 \
                   --strategy integer --log --dump modules -- env";
    let mut command = prefix.command(&options.split(' ').collect::<Vec<_>>());
    command.env("VK_INSTANCE_LAYERS", format!("VK_LAYER_other:{NAME}"));
    let ran = command.env("VK_LAYER_PATH", "/theirs").output().unwrap();
    let lines: Vec<_> = text(&ran.stdout).lines().collect();
    for expected in [
        "SUBNORMAL_PROVIDE=flush,zero,preserve",
        "SUBNORMAL_ALLOW_NATIVE=1",
        "SUBNORMAL_FLOAT64=1",
        "SUBNORMAL_DENORM=flush",
        "SUBNORMAL_ROUND=zero",
        "SUBNORMAL_ACCURACY=exact",
        "SUBNORMAL_STRATEGY=integer",
        "SUBNORMAL_LOG=1",
        &format!("SUBNORMAL_DUMP={}", prefix.path("modules").display()),
        &format!("VK_INSTANCE_LAYERS={NAME}:VK_LAYER_other"),
    ] {
        assert!(lines.contains(&expected), "{expected} is not in {lines:?}");
    }
    let search = lines.iter().find_map(|line| line.strip_prefix("VK_LAYER_PATH=")).unwrap();
    assert!(Path::new(search.strip_suffix(":/theirs").unwrap()).join(MANIFEST_FILE).exists());
}

#[test]
fn a_profile_is_used_only_for_its_own_device_and_driver() {
    let prefix = Prefix::new(Some("bin"));
    let profile = String::from_utf8(prefix.output(&["probe", "--json"]).stdout).unwrap();
    fs::write(prefix.path("own.json"), &profile).unwrap();
    fs::write(prefix.path("other.json"), profile.replace("Mesa ", "Mesa 0")).unwrap();
    let both = profile.replace("Mesa ", "Mesa 0") + &profile;
    fs::write(prefix.path("both.json"), both).unwrap();
    for (target, expected) in [
        ("both.json", "its measured profile"),
        ("auto", "its measured profile"),
        ("own.json", "its measured profile"),
        ("other.json", "has no profile"),
        ("reported", "has no profile"),
    ] {
        let ran = prefix.output(&["run", "--log", "--target", target, "vulkaninfo", "--summary"]);
        assert!(text(&ran.stderr).contains(expected), "{target}: {}", text(&ran.stderr));
    }
    let mut inherited = prefix.command(&["run", "--log", "vulkaninfo", "--summary"]);
    let ran = inherited.env("SUBNORMAL_PROFILE", "other.json").output().unwrap();
    assert!(text(&ran.stderr).contains("has no profile"), "{ran:?}");
}

#[test]
fn only_the_provided_modes_are_reported() {
    let prefix = Prefix::new(Some("bin"));
    let run =
        |modes| prefix.output(&["run", "--target=reported", "--provide", modes, "vulkaninfo"]);
    for (modes, expected) in [("flush", [0, 2, 0]), ("preserve,zero", [2, 0, 2]), ("none", [0; 3])]
    {
        let ran = run(modes);
        assert!(ran.status.success(), "{}", text(&ran.stderr));
        let count = |name: &str| {
            let lines = text(&ran.stdout).lines();
            lines.filter(|line| line.contains(name) && line.ends_with("= true")).count()
        };
        let names = ["DenormPreserveFloat32", "DenormFlushToZeroFloat32", "RTZFloat32"];
        assert_eq!(names.map(count), expected, "{modes}");
    }
    for (wrong, cause) in [("none,flush", "none cannot go with"), ("nearest", "possible values")] {
        let ran = run(wrong);
        assert!(ran.status.code() == Some(2) && text(&ran.stderr).contains(cause), "{ran:?}");
    }
}

#[test]
fn a_device_that_cannot_be_probed_stops_neither_the_others_nor_the_program() {
    let prefix = Prefix::new(Some("bin"));
    let lavapipe = Driver::SystemLavapipe.manifest().unwrap();
    // With this variable RADV has a device that compiles shaders and cannot run them.
    let radv = lavapipe.to_str().unwrap().replace("lvp_icd", "radeon_icd");
    let run = |drivers: &str| {
        let mut command = prefix.command(&["run", "printenv", "SUBNORMAL_PROFILE_JSON"]);
        command.env("RADV_FORCE_FAMILY", "navi21").env("VK_ICD_FILENAMES", drivers);
        let ran = command.output().unwrap();
        assert!(ran.status.success() && text(&ran.stderr).lines().count() == 1, "{ran:?}");
        ran
    };
    let ran = run(&format!("{radv}:{}", lavapipe.display()));
    assert!(text(&ran.stderr).contains("probing device 0 failed"), "{ran:?}");
    assert!(text(&ran.stdout).contains("llvmpipe"), "{ran:?}");
    assert!(text(&run("/no/driver.json").stderr).contains("nothing was probed"));
}

#[test]
fn bash_completes_commands_and_their_values() {
    let prefix = Prefix::new(None);
    let script = r#"eval "$(bin/subnormal completions bash)"
        COMP_WORDS=(subnormal run --denorm pr) COMP_CWORD=3
        _subnormal subnormal pr --denorm; echo "${COMPREPLY[@]}""#;
    let ran = Command::new("bash").args(["-c", script]).current_dir(&prefix.0).output().unwrap();
    assert_eq!(text(&ran.stdout), "preserve\n", "{ran:?}");
}
