//! Each architecture's rules against its instructions, run by qemu-user.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use subnormal::{Arch, Env, Rounding};
use subnormal_conformance::oracle::environment;
use subnormal_conformance::oracle::operation::{Answer, Kind, Operands, Operation, Type, flag};
use subnormal_testkit::not_covered;
use tempfile::TempDir;

use crate::{assert_both_match, cases, cases_with_all_edges};

/// How a guest program says that its CPU lacks an operation.
const NO_INSTRUCTION: i32 = 2;

const SOURCES: [&str; 4] = [
    include_str!("guest/aarch64.c"),
    include_str!("guest/mips64el.c"),
    include_str!("guest/ppc64le.c"),
    include_str!("guest/riscv64.c"),
];

/// Whether some guest runs an instruction for this kind of operation.
pub fn has_instruction(kind: Kind) -> bool {
    let name = Operation::new(kind, Type::F32).name().replacen("f32", "", 1);
    SOURCES.iter().any(|source| source.contains(&format!("ON(f \"{name}\")")))
}

/// A program from `guest/`, compiled.
struct Guest {
    emulator: PathBuf,
    cpu: &'static str,
    /// Our flag for each bit of the status register.
    flags: &'static [u8],
    folder: TempDir,
}

fn run(command: &mut Command) -> Output {
    command.output().unwrap_or_else(|error| {
        let program = command.get_program().display();
        panic!("cannot run {program} ({error}): scripts/test installs it")
    })
}

impl Guest {
    /// `compiler` is a command line.
    fn compile(name: &str, compiler: &str, cpu: &'static str, flags: &'static [u8]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let source =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cpu/guest/{name}.c"));
        let mut words = compiler.split(' ');
        let compiled = run(Command::new(words.next().unwrap())
            .args(words)
            .args(["-O1", "-static", "-o", "guest"])
            .arg(source)
            .current_dir(&folder));
        assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
        Self { emulator: format!("qemu-{name}").into(), cpu, flags, folder }
    }

    /// Runs cases of three operands and a control register.
    fn eval(&self, operation: Operation, cases: &[[u64; 4]]) -> Option<Vec<Answer>> {
        let input = self.folder.path().join("cases");
        let bytes: Vec<_> = cases.as_flattened().iter().map(|bits| bits.to_le_bytes()).collect();
        fs::write(&input, bytes.as_flattened()).unwrap();
        let ran = run(Command::new(&self.emulator)
            .args(["-cpu", self.cpu, "guest", operation.name()])
            .current_dir(&self.folder)
            .stdin(File::open(input).unwrap()));
        if ran.status.code() == Some(NO_INSTRUCTION) {
            return None;
        }
        assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
        let outcome = |words: &[[u8; 8]; 2]| {
            let [bits, status] = words.map(u64::from_le_bytes);
            let raised = self.flags.iter().enumerate().filter(|(bit, _)| status >> bit & 1 == 1);
            let flags = raised.map(|(_, flag)| flag).sum();
            Answer::new(bits & operation.results()[0].mask(), flags)
        };
        Some(ran.stdout.as_chunks().0.as_chunks().0.iter().map(outcome).collect())
    }

    /// Compares each operation in each environment for which `control` has a control register.
    /// Returns how many operations were compared.
    fn compare(&self, arch: Arch, control: impl Fn(Operation, Env) -> Option<u64>) -> usize {
        let compare = |&&operation: &&Operation| {
            if self.eval(operation, &[]).is_none() {
                return false;
            }
            let has_half = [operation.format(), operation.results()[0]].contains(&Type::F16);
            let runs: Vec<_> = environment::all()
                .filter(|env| env.arch == arch && env.tininess == arch.tininess())
                .filter(|env| operation.rounds() || env.rounding == Rounding::NearestEven)
                .filter(|env| has_half || !env.flush_half)
                .filter_map(|env| {
                    Some((env, control(operation, env)?, encodable_cases(operation, env)))
                })
                .collect();
            let input = runs.iter().flat_map(|&(_, control, ref cases)| {
                cases.iter().map(move |&[a, b, c]| [a, b, c, control])
            });
            let input = Vec::from_iter(input);
            let outcomes = self.eval(operation, &input).unwrap();
            let mut outcomes = &outcomes[..];
            for (env, _, cases) in runs {
                assert_both_match(
                    operation,
                    env,
                    &cases,
                    outcomes.split_off(..cases.len()).unwrap(),
                );
            }
            !input.is_empty()
        };
        Operation::ALL.iter().filter(compare).count()
    }
}

/// Hard cases that the instruction can take. An emulated CPU is slow, so only its state at reset gets
/// all the edges of three operands.
fn encodable_cases(operation: Operation, env: Env) -> Vec<Operands> {
    let is_at_reset = environment::options(env) == environment::options(Env::new(env.arch));
    let mut cases = match operation.operands().len() {
        3 if is_at_reset && operation.kind() == Kind::MulAdd => {
            cases_with_all_edges(operation, env)
        }
        3 if is_at_reset => cases(operation, env, 100_000),
        3 => cases(operation, env, 20_000),
        2 => cases(operation, env, 10_000),
        _ => cases(operation, env, if is_at_reset { 20_000 } else { 4000 }),
    };
    // The count of fraction bits is a field of the instruction.
    if operation.kind().is_fixed_point() {
        let integer = if operation.converts_to_integer() {
            operation.results()
        } else {
            operation.operands()
        };
        let width = u64::from(integer[0].width());
        cases.iter_mut().for_each(|[_, bits, _]| *bits = bits.wrapping_sub(1) % width + 1);
    }
    cases
}

/// FPCR, and above it the guest's own two bits for the modes that only some instructions have.
fn fpcr(operation: Operation, env: Env) -> Option<u64> {
    let to_integer = operation.converts_to_integer() || operation.kind() == Kind::RoundToIntegral;
    let own_bits = match env.rounding {
        // The conversions to fixed point only truncate.
        mode if to_integer && operation.kind().is_fixed_point() => {
            (mode == Rounding::TowardZero).then_some(0)?
        }
        Rounding::NearestAway => to_integer.then_some(1 << 32)?,
        Rounding::Odd => (operation == Operation::FromF64).then_some(2 << 32)?,
        _ => 0,
    };
    let rounding = if own_bits == 0 { env.rounding } else { Rounding::NearestEven };
    Some(own_bits | u64::from(Env { rounding, ..env }.to_fpcr()?))
}

fn arm() -> Guest {
    use flag::*;
    let fpsr = &[INVALID, DIVIDE_BY_ZERO, OVERFLOW, UNDERFLOW, INEXACT, 0, 0, DENORMAL];
    Guest::compile("aarch64", "aarch64-linux-gnu-gcc -march=armv8.6-a+sve+fp16+bf16", "max", fpsr)
}

const ARM_OPERATIONS: usize = 3 * 47 + 13;

#[test]
fn arm_matches_its_instructions() {
    assert_eq!(arm().compare(Arch::Arm, fpcr), ARM_OPERATIONS);
}

#[test]
fn arm_with_default_nan_matches_its_instructions() {
    assert_eq!(arm().compare(Arch::ArmDefaultNan, fpcr), ARM_OPERATIONS);
}

#[test]
fn arm_with_alternate_handling_matches_its_instructions() {
    let emulator = subnormal_conformance::cache().join("qemu/bin/qemu-execve-aarch64");
    if !emulator.exists() {
        return not_covered("Arm's FPCR.AH, which needs conda-forge's QEMU");
    }
    // Under AH these instructions are no longer IEEE 754's operations: see docs/instructions.md.
    let control = |operation: Operation, env| {
        let differs =
            matches!(operation.kind(), Kind::Neg | Kind::Abs | Kind::Minimum | Kind::Maximum);
        fpcr(operation, env).filter(|_| !differs && operation != Operation::ToBf16)
    };
    let guest = Guest { emulator, ..arm() };
    for arch in [Arch::ArmAlternate, Arch::ArmAlternateDefaultNan] {
        assert_eq!(guest.compare(arch, control), ARM_OPERATIONS - 3 * 4 - 1);
    }
}

#[test]
fn riscv_matches_its_instructions() {
    use flag::*;
    let fflags = &[INEXACT, UNDERFLOW, OVERFLOW, DIVIDE_BY_ZERO, INVALID];
    let compiler = "riscv64-linux-gnu-gcc -march=rv64gcv_zfh";
    // QEMU renamed the extension from Zfh to zfh, and later made its vector form one of its own.
    let mut guest = Guest::compile("riscv64", compiler, "rv64,v=true,zfh=true,zvfh=true", fflags);
    let mut trial = Command::new(&guest.emulator);
    trial.args(["-cpu", guest.cpu, "guest", "f32_add"]).current_dir(&guest.folder);
    if !run(&mut trial).status.success() {
        guest.cpu = "rv64,v=true,Zfh=true";
    }
    assert_eq!(guest.compare(Arch::RiscV, |_, env| env.to_fcsr().map(u64::from)), 3 * 30 + 6);
}

/// The rounding field of PowerPC and MIPS. Flushing is left to each of their implementations.
fn rounding_field(env: Env) -> Option<u64> {
    use Rounding::*;
    let field =
        [NearestEven, TowardZero, Up, Down].iter().position(|&mode| mode == env.rounding)?;
    (!env.flush_inputs && !env.flush_outputs && !env.flush_half).then_some(field as u64)
}

#[test]
fn powerpc_matches_its_instructions() {
    use flag::*;
    let fpscr = &[INEXACT, DIVIDE_BY_ZERO, UNDERFLOW, OVERFLOW, INVALID];
    let guest =
        Guest::compile("ppc64le", "powerpc64le-linux-gnu-gcc -mcpu=power9", "power9", fpscr);
    assert_eq!(guest.compare(Arch::PowerPc, |_, env| rounding_field(env)), 2 * 24 + 4);
}

#[test]
fn mips_matches_its_instructions() {
    use flag::*;
    let fcsr = &[0, 0, INEXACT, UNDERFLOW, OVERFLOW, DIVIDE_BY_ZERO, INVALID];
    for (arch, options, cpu, operations) in [
        (Arch::Mips, "-march=mips64r6 -mnan=2008", "I6400", 2 * 25 + 2),
        (Arch::MipsLegacy, "-march=mips64r2", "MIPS64R2-generic", 2 * 16 + 2),
    ] {
        let bare = "-ffreestanding -nostdlib -fno-pic -mno-abicalls -G0";
        let compiler = format!("mips64el-linux-gnuabi64-gcc {bare} {options}");
        let guest = Guest::compile("mips64el", &compiler, cpu, fcsr);
        assert_eq!(guest.compare(arch, |_, env| rounding_field(env)), operations);
    }
}
