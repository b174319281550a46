//! The `subnormal` command: arguments and printing. Each subcommand has a module.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Exact IEEE 754 binary32 for GPUs that flush subnormals, and tools to test any implementation.
#[derive(Parser)]
#[command(name = "subnormal", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {}

/// The exit status for bad usage or input. A command that finds a wrong result returns 1 itself.
const BAD_INPUT: u8 = 2;

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {}
}

fn main() -> ExitCode {
    run(Cli::parse().command).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(BAD_INPUT)
    })
}
