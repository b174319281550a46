//! The commands that deal with shaders and devices: `lower`, `probe` and `check`.

mod devices;
mod lower;

use std::fs;
use std::process::Command;

use subnormal_testkit::Driver;
use tempfile::TempDir;

/// A folder to run the command in. It holds the README's example as `in.spv`.
struct Folder(TempDir);

/// What the command did.
#[derive(Debug)]
struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

const EXAMPLE: &[u8] = include_bytes!("../../../examples/decay.spv");

/// A driver that flushes in a process of its own.
fn flushing_driver() -> Driver {
    let installed = [Driver::CondaLavapipe, Driver::SwiftShader]
        .into_iter()
        .find(|driver| driver.manifest().is_some());
    installed.expect("no Vulkan device that flushes: install chromium-common, or run scripts/test")
}

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("in.spv", EXAMPLE);
        folder
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0)
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = entries.collect();
        names.sort();
        names
    }

    /// Runs the command on a flushing device, unless `variables` say otherwise.
    fn run_with(&self, arguments: &str, variables: &[(&str, std::path::PathBuf)]) -> Ran {
        let output = Command::new(env!("CARGO_BIN_EXE_subnormal"))
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .env_remove("VK_DRIVER_FILES")
            .env("VK_ICD_FILENAMES", flushing_driver().manifest().unwrap())
            .envs(variables.iter().cloned())
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            status: output.status.code().unwrap(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> Ran {
        let ran = self.run_with(arguments, &[]);
        assert_eq!(ran.status, status, "{arguments}: {}{}", ran.stdout, ran.stderr);
        ran
    }
}

impl Ran {
    /// Asserts status 2, and one line that names `cause`.
    #[track_caller]
    fn is_refusal(&self, cause: &str) {
        let is_one_line = self.stderr.starts_with("error: ") && self.stderr.lines().count() == 1;
        assert!(
            self.status == 2 && is_one_line && self.stderr.contains(cause),
            "{cause}: {self:?}"
        );
    }
}
