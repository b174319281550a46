//! `subnormal eval`

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::ensure;
use subnormal::Flags;
use subnormal_conformance::cpu::testfloat::{Error, Function, Value, operands_text, outcome_text};
use subnormal_conformance::oracle::environment;
use subnormal_conformance::oracle::operation::{Operands, flag};

use super::{FunctionArgs, finish};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    function: FunctionArgs,
    /// Bit patterns (3F800000, 0x1), decimals (1.5, -inf) or hex floats (0x1.8p-130).
    /// Without any, or with -, lines of hex operands are read from standard input
    operands: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let function = args.function.function();
    if args.operands.is_empty() || args.operands == ["-"] {
        return finish(function.complete(io::stdin().lock(), io::stdout().lock()));
    }
    let (name, types) = (function.operation.name(), function.operation.operands());
    let (wanted, given) = (types.len(), args.operands.len());
    let plural = if wanted == 1 { "" } else { "s" };
    ensure!(wanted == given, "{name} takes {wanted} operand{plural}, not {given}");
    let mut operands = Operands::default();
    for ((operand, text), &ty) in operands.iter_mut().zip(&args.operands).zip(types) {
        *operand = Value::parse(text, ty)?.bits;
    }
    finish(explain(function, operands, io::stdout().lock()).map_err(Error::Write))
}

fn explain(function: Function, operands: Operands, mut out: impl Write) -> io::Result<()> {
    let operation = function.operation;
    let outcome = Function { denormal_flag: true, ..function }.eval(operands);
    writeln!(out, "{} {}", operation.name(), environment::options(function.env))?;
    let inputs = ["a", "b", "c"].into_iter().zip(Value::operands(operation, operands));
    let results = ["result", "and"].into_iter().zip(Value::results(operation, outcome));
    let values: Vec<_> = inputs.chain(results).collect();
    let width = values.iter().map(|(_, value)| value.ty.digits()).fold(8, usize::max);
    for (label, value) in values {
        writeln!(
            out,
            "  {label:7} {:width$}  {}",
            value.hex(),
            value.explained(function.env.arch)
        )?;
    }
    let line = function.eval(operands);
    writeln!(
        out,
        "  flags   {:<width$}  {}",
        format!("{:02X}", line.flags),
        Flags::from_bits(line.flags)
    )?;
    if line.flags != outcome.flags {
        writeln!(
            out,
            "  and     {:<width$X}  denormal operand, which TestFloat lacks",
            flag::DENORMAL
        )?;
    }
    let (operands, line) = (operands_text(operation, operands), outcome_text(operation, line));
    writeln!(out, "  line    {operands} {line}")
}
