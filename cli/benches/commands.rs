//! Each command as a user starts it, beside its peer where that is on `PATH`.
//!
//! The peers are `spirv-opt` with no passes, and TestFloat's `testfloat_gen` and `testfloat_ver`.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use subnormal_benches::{Ratio, Table};

/// The copy of the command in the scratch folder.
const SUBNORMAL: &str = "./subnormal";
const LINES: usize = 2_000_000;

/// A program, its arguments, and the file of the scratch folder that it reads as standard input.
type Call<'a> = (&'a str, &'a str, Option<&'a str>);

fn command(folder: &Path, (program, arguments, input): Call) -> Command {
    let open = |name| File::open(folder.join(name)).expect("a prepared input").into();
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).current_dir(folder).stdin(input.map_or(Stdio::null(), open));
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn run(command: &mut Command) {
    let status = command.status().expect("the program starts");
    assert!(status.success(), "{command:?} gave {status}");
}

fn prepare(folder: &Path) -> std::io::Result<()> {
    std::fs::copy(env!("CARGO_BIN_EXE_subnormal"), folder.join(SUBNORMAL))?;
    std::fs::copy(
        concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/decay.spv"),
        folder.join("in.spv"),
    )?;
    for operation in ["f32_add", "f32_mulAdd", "f32_sqrt"] {
        // TestFloat raises the flags of RISC-V, and stops early at lines that differ.
        let arguments = format!("gen {operation} --arch riscv -n {LINES}");
        run(command(folder, (SUBNORMAL, &arguments, None))
            .stdout(File::create(folder.join(operation))?));
    }
    let lines = std::fs::read_to_string(folder.join("f32_add"))?;
    let operands =
        lines.lines().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ") + "\n");
    std::fs::write(folder.join("operands"), operands.collect::<String>())
}

fn main() -> std::io::Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    prepare(folder)?;
    let mut table = Table::new("Commands, for each line or run", Ratio::Speedup);
    let mut time = |name: &str, elements, ours: &str, input, peer: Option<(&str, &str)>| {
        let Some(mut row) = table.row(&format!("command/{name}"), elements) else { return };
        if let Some((program, arguments)) = peer {
            let call = (program, arguments, input);
            if command(folder, call)
                .status()
                .is_err_and(|error| error.kind() == ErrorKind::NotFound)
            {
                println!("{program} is not on PATH, so {name} has no peer");
            } else {
                row = row.peer(program, move || run(&mut command(folder, call)));
            }
        }
        row.ours("subnormal", || run(&mut command(folder, (SUBNORMAL, ours, input)))).run();
    };

    for (operation, level) in [("f32_add", 2), ("f32_mulAdd", 1), ("f32_sqrt", 2)] {
        // `testfloat_gen` takes no count below that of its level, so ours matches its count.
        let theirs = format!("-level {level} {operation}");
        let listing =
            command(folder, ("testfloat_gen", &theirs, None)).stdout(Stdio::piped()).output();
        let count = listing
            .map_or(LINES, |output| output.stdout.iter().filter(|&&byte| byte == b'\n').count());
        let ours = format!("gen {operation} -n {count}");
        time(&format!("gen/{operation}"), count, &ours, None, Some(("testfloat_gen", &theirs)));
        let ours = format!("verify {operation} --arch riscv");
        time(
            &format!("verify/{operation}"),
            LINES,
            &ours,
            Some(operation),
            Some(("testfloat_ver", operation)),
        );
    }
    time("eval/lines", LINES, "eval f32_add", Some("operands"), None);
    time("eval/one", 1, "eval f32_add 1.5 2.5", None, None);
    time("sweep", 1 << 30, "sweep f32_add --subject batch --space exponents", None, None);
    time("lower", 1, "lower in.spv -o out.spv", None, Some(("spirv-opt", "in.spv -o out.spv")));
    time("lower/auto", 1, "lower in.spv -o out.spv --target auto", None, None);
    time("probe", 1, "probe", None, None);
    time("check", 1, "check OpFAdd", None, None);
    time("prove", 1, "prove f32_lt --subject integer", None, None);
    // `run` looks for its layer beside the command, and Cargo leaves it beside the benchmark.
    let layer = subnormal_layer::library_file();
    std::fs::copy(std::env::current_exe()?.with_file_name(&layer), folder.join(&layer))?;
    time("run", 1, "run -- true", None, None);
    Ok(())
}
