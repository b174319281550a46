//! Environments by the names that the command line and results files use.

use subnormal::{Arch, Env, Rounding, Tininess};

/// The values of `--arch`.
pub const ARCHES: [(&str, Arch); Arch::ALL.len()] = [
    ("x86", Arch::X86),
    ("arm", Arch::Arm),
    ("arm-dn", Arch::ArmDefaultNan),
    ("riscv", Arch::RiscV),
    ("wasm", Arch::Wasm),
    ("arm-ah", Arch::ArmAlternate),
    ("arm-ah-dn", Arch::ArmAlternateDefaultNan),
    ("powerpc", Arch::PowerPc),
    ("mips", Arch::Mips),
    ("mips-legacy", Arch::MipsLegacy),
];

/// The values of `--round`.
pub const ROUNDINGS: [(&str, Rounding); 6] = [
    ("nearest", Rounding::NearestEven),
    ("zero", Rounding::TowardZero),
    ("down", Rounding::Down),
    ("up", Rounding::Up),
    ("away", Rounding::NearestAway),
    ("odd", Rounding::Odd),
];

/// The values of `--tininess`.
pub const TININESSES: [(&str, Tininess); 2] =
    [("before", Tininess::BeforeRounding), ("after", Tininess::AfterRounding)];

/// The name of `value` in a table of names.
///
/// # Panics
/// If the table lacks it.
pub fn name<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|(_, entry)| *entry == value).expect("the table names every value").0
}

/// The command-line options that select `env`.
pub fn options(env: Env) -> String {
    let (arch, rounding) = (name(&ARCHES, env.arch), name(&ROUNDINGS, env.rounding));
    let mut options = format!("--arch {arch} --round {rounding}");
    if env.tininess != Env::new(env.arch).tininess {
        options = format!("{options} --tininess {}", name(&TININESSES, env.tininess));
    }
    let flush = match (env.flush_inputs, env.flush_outputs) {
        (true, true) => " --flush",
        (true, false) => " --flush-inputs",
        (false, true) => " --flush-outputs",
        (false, false) => "",
    };
    options + flush + if env.flush_half { " --flush-half" } else { "" }
}

/// Every environment there is.
pub fn all() -> impl Iterator<Item = Env> {
    let presets = ARCHES.into_iter().map(|(_, arch)| Env::new(arch));
    presets
        .flat_map(|env| ROUNDINGS.map(|(_, rounding)| Env { rounding, ..env }))
        .flat_map(|env| TININESSES.map(|(_, tininess)| Env { tininess, ..env }))
        .flat_map(|env| [false, true].map(|flush_inputs| Env { flush_inputs, ..env }))
        .flat_map(|env| [false, true].map(|flush_outputs| Env { flush_outputs, ..env }))
        .flat_map(|env| [false, true].map(|flush_half| Env { flush_half, ..env }))
}
