//! C programs, built with pkg-config against the library as it is installed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, str};

use subnormal_lowering::words_from_bytes;
use subnormal_testkit::{compile_with, flushing_devices, validate};

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

/// Where the library is installed, and programs are built.
static PREFIX: LazyLock<PathBuf> = LazyLock::new(|| {
    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("capi");
    let built = env::current_exe().unwrap().with_file_name("");
    let mut install = Command::new(Path::new(CRATE).join("install"));
    stdout(install.args([&built, &prefix]).arg(env!("CARGO_PKG_VERSION")));
    prefix
});

#[track_caller]
fn stdout(command: &mut Command) -> String {
    let ran = command.output().expect("a C toolchain and valgrind: run scripts/test");
    assert!(ran.status.success(), "{command:?}: {}", String::from_utf8_lossy(&ran.stderr));
    String::from_utf8(ran.stdout).unwrap()
}

/// Compiles a file of this crate, by a shell command that has it as `$1` and the program as `$2`.
fn build_with(recipe: &str, source: &str, name: &str) -> PathBuf {
    let program = PREFIX.join(name);
    let mut shell = Command::new("sh");
    shell.current_dir(&*PREFIX).env("PKG_CONFIG_PATH", "lib/pkgconfig").args(["-c", recipe, "sh"]);
    stdout(shell.arg(Path::new(CRATE).join(source)).arg(&program));
    program
}

/// Builds a program on the shared library.
fn build(source: &str) -> PathBuf {
    let recipe = r#"cc -std=c99 -Wall -Wextra -pedantic -Werror -frounding-math "$1" -o "$2" \
        $(pkg-config --cflags --libs subnormal) -lm -Wl,-rpath,'$ORIGIN/lib'"#;
    build_with(recipe, source, &source.replace(['/', '.'], "-"))
}

fn valgrind(program: &Path) -> Command {
    let mut command = Command::new("valgrind");
    command.args(["-q", "--error-exitcode=99", "--leak-check=full"]);
    command.arg(program);
    command
}

/// A file with a shader that declares `DenormPreserve`, and adds its buffer's second word to its first.
fn shader() -> tempfile::NamedTempFile {
    let source = r#"#version 450
        #extension GL_EXT_spirv_intrinsics : require
        spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4464], 4459, 32);
        layout(binding = 0) buffer Pair { float a, b; };
        void main() { a += b; }"#;
    let file = tempfile::NamedTempFile::new().unwrap();
    let words = compile_with("comp", source, &[]);
    fs::write(&file, words.iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>()).unwrap();
    file
}

#[test]
fn the_header_is_what_cbindgen_makes() {
    let root = Path::new(CRATE);
    let folder = tempfile::tempdir().unwrap();
    let expanded = folder.path().join("expanded.rs");
    fs::write(&expanded, subnormal_c::declarations()).unwrap();
    let mut builder =
        cbindgen::Builder::new().with_config(cbindgen::Config::from_root_or_default(root));
    for module in ["status", "options", "pass", "env", "registers", "arithmetic"] {
        builder = builder.with_src(root.join(format!("src/{module}.rs")));
    }
    let mut made = Vec::new();
    builder.with_src(expanded).generate().unwrap().write(&mut made);

    let header = root.join("include/subnormal.h");
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&header, &made).unwrap();
    }
    assert!(
        fs::read(&header).unwrap() == made,
        "subnormal.h is stale: its top says how to renew it"
    );
}

#[test]
fn the_arithmetic_example_runs_shared_static_and_as_cpp() {
    const EXPECTED: &str = "x86: 00800000, flags 01\narm: 00800000, flags 03\n\
                            00000002 3F800001 7F800000 and: 00000000, flags 05\n";
    let source = "examples/arithmetic.c";
    assert_eq!(stdout(&mut valgrind(&build(source))), EXPECTED);
    let recipe = r#"c++ -Wall -Wextra -Werror -x c++ "$1" -o "$2" \
        $(pkg-config --static --cflags --libs subnormal | sed 's/-lsubnormal_c/-l:libsubnormal_c.a/')"#;
    assert_eq!(stdout(&mut Command::new(build_with(recipe, source, "static"))), EXPECTED);
}

#[test]
fn the_lowering_example_makes_a_shader_exact() {
    let (program, input, output) = (build("examples/lower.c"), shader(), PREFIX.join("out.spv"));
    stdout(valgrind(&program).arg(input.path()).arg(&output));
    let [before, after] =
        [input.path(), &output].map(|path| words_from_bytes(&fs::read(path).unwrap()).unwrap());
    validate(&after).unwrap();
    // The example's hardware has `RoundingModeRTE`.
    let like_it =
        flushing_devices().iter().filter(|device| device.info().float_controls.round_nearest);
    assert!(like_it.clone().count() > 0, "no lavapipe: run scripts/test");
    for device in like_it {
        let sum = |module: &[u32]| {
            let mut job = device.prepare(module, &[&[1, 2]]).unwrap();
            job.dispatch(1).unwrap();
            job.read(0)[0]
        };
        assert_eq!([sum(&before), sum(&after)], [0, 3], "{:?}", device.driver);
    }

    let refused =
        valgrind(&program).arg(Path::new(CRATE).join("cbindgen.toml")).arg(&output).output();
    let refused = refused.unwrap();
    assert_eq!(refused.status.code(), Some(2));
    assert!(str::from_utf8(&refused.stderr).unwrap().starts_with("not a SPIR-V module"));
}

#[test]
fn the_arithmetic_matches_the_fpu_and_checks_its_arguments() {
    let program = build("tests/c/arithmetic.c");
    stdout(Command::new(&program).arg("directed"));
    stdout(&mut valgrind(&program));
}

#[test]
fn the_pass_checks_its_arguments() {
    let printed = stdout(valgrind(&build("tests/c/pass.c")).stdin(File::open(shader()).unwrap()));
    assert_eq!(printed.trim(), env!("CARGO_PKG_VERSION"));
}
