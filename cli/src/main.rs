//! The `subnormal` command: arguments and printing. Each subcommand has a module.

// These macros panic when the stream is full or closed. `files` has what to use instead.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod check;
mod completions;
mod cpu;
mod files;
mod lower;
mod probe;
mod run;
mod spelling;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Exact IEEE 754 arithmetic for GPUs that flush subnormals, and tools to test any implementation.
#[derive(Parser)]
#[command(name = "subnormal", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Rewrite a SPIR-V module so that its f32 arithmetic is exact on any device
    Lower(lower::Args),
    /// Show what a Vulkan device reports of its floats, and what it really does
    Probe(probe::Args),
    /// Test each f32 instruction and mode on a Vulkan device, before and after lowering
    Check(check::Args),
    /// Start a Vulkan program under the layer that supplies the float modes its driver lacks
    Run(run::Args),
    /// Explain one operation, or turn lines of hex operands into TestFloat lines
    Eval(cpu::eval::Args),
    /// Write hard test cases as TestFloat lines
    Gen(cpu::generate::Args),
    /// Check the results and flags on TestFloat lines
    Verify(cpu::verify::Args),
    /// Test this build exhaustively against the host FPU
    Sweep(cpu::sweep::Args),
    /// Prove the emitted code right for all inputs, with the SMT solver Bitwuzla
    Prove(cpu::prove::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

/// The exit status for bad usage or input. A command that finds a wrong result returns 1 itself.
const BAD_INPUT: u8 = 2;

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Lower(args) => lower::run(args),
        Command::Probe(args) => probe::run(args),
        Command::Check(args) => check::run(args),
        Command::Run(args) => run::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Eval(args) => cpu::eval::run(args),
        Command::Gen(args) => cpu::generate::run(args),
        Command::Verify(args) => cpu::verify::run(args),
        Command::Sweep(args) => cpu::sweep::run(args),
        Command::Prove(args) => cpu::prove::run(args),
    }
}

fn main() -> ExitCode {
    run(Cli::parse_from(cpu::respell(std::env::args_os().collect())).command).unwrap_or_else(
        |error| {
            files::note(format_args!("error: {error:#}"));
            ExitCode::from(BAD_INPUT)
        },
    )
}
