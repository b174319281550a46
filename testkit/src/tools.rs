//! glslang and SPIRV-Tools.

use std::fs;
use std::process::Command;

use crate::conda_prefix;

/// A command for the program `name`: conda-forge's if that is installed, else the one on `PATH`.
pub fn tool(name: &str) -> Command {
    let newer = conda_prefix().join("bin").join(name);
    if newer.exists() { Command::new(newer) } else { Command::new(name) }
}

/// Runs a tool on a file named `input`, and returns the file `output` if the arguments name one.
fn run(name: &str, arguments: &[&str], input: &str, contents: &[u8]) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    fs::write(folder.path().join(input), contents).expect("a writable temporary folder");
    let ran = tool(name).current_dir(&folder).args(arguments).arg(input).output();
    let ran = ran.unwrap_or_else(|error| {
        panic!("cannot run {name} ({error}): install glslang-tools and spirv-tools, or run scripts/test")
    });
    if !ran.status.success() {
        return Err(format!(
            "{name}: {}",
            String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat())
        ));
    }
    Ok(fs::read(folder.path().join("output")).unwrap_or_default())
}

#[track_caller]
fn convert(name: &str, arguments: &[&str], input: &str, contents: &[u8]) -> Vec<u8> {
    match run(name, &[arguments, &["-o", "output"]].concat(), input, contents) {
        Ok(output) => output,
        Err(message) => panic!("{message}"),
    }
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect()
}

fn bytes(module: &[u32]) -> Vec<u8> {
    module.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

/// The oldest Vulkan version that takes the module's version of SPIR-V.
fn environment(module: &[u32]) -> &'static str {
    match module.get(1).map(|version| version >> 8 & 0xFF) {
        Some(0) => "vulkan1.0",
        Some(1..=3) => "vulkan1.1",
        Some(4 | 5) => "vulkan1.2",
        _ => "vulkan1.3",
    }
}

/// Compiles a GLSL compute shader for Vulkan 1.1.
#[track_caller]
pub fn compile(source: &str) -> Vec<u32> {
    compile_with("comp", source, &[])
}

/// Compiles GLSL for a stage such as `frag`, with more of glslang's arguments, such as `-DNAME`.
///
/// The source file is called `shader.STAGE`. It is for Vulkan 1.1 unless `--target-env` is given.
#[track_caller]
pub fn compile_with(stage: &str, source: &str, arguments: &[&str]) -> Vec<u32> {
    let default: &[_] =
        if arguments.contains(&"--target-env") { &[] } else { &["--target-env", "vulkan1.1"] };
    let arguments = [&["-V"], default, arguments].concat();
    words(&convert("glslangValidator", &arguments, &format!("shader.{stage}"), source.as_bytes()))
}

/// Assembles SPIR-V text for an environment such as `vulkan1.1` or `spv1.4`.
#[track_caller]
pub fn assemble(text: &str, environment: &str) -> Vec<u32> {
    words(&convert("spirv-as", &["--target-env", environment], "module.spvasm", text.as_bytes()))
}

/// The module as text.
#[track_caller]
pub fn disassemble(module: &[u32]) -> String {
    String::from_utf8_lossy(&convert("spirv-dis", &[], "module.spv", &bytes(module))).into_owned()
}

/// The module after `spirv-opt -O`.
#[track_caller]
pub fn optimize(module: &[u32]) -> Vec<u32> {
    let environment = format!("--target-env={}", environment(module));
    words(&convert("spirv-opt", &["-O", &environment], "module.spv", &bytes(module)))
}

/// Runs `spirv-val` for the oldest Vulkan that takes the module, and returns its complaint.
pub fn validate(module: &[u32]) -> Result<(), String> {
    run("spirv-val", &["--target-env", environment(module)], "module.spv", &bytes(module)).map(drop)
}
