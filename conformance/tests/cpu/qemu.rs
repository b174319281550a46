//! The Arm and RISC-V rules against those instructions, run by qemu-user.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Output};

use subnormal::{Arch, Env, Rounding};
use subnormal_conformance::oracle::environment;
use subnormal_conformance::oracle::operation::{Answer, Kind, Operation, Type, flag};
use tempfile::TempDir;

use crate::{assert_both_match, cases_with_all_edges};

/// How a guest program says that its CPU lacks an operation.
const NO_INSTRUCTION: i32 = 2;

/// A program from `guest/`, compiled.
struct Guest {
    name: &'static str,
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
    fn compile(name: &'static str, march: &str, cpu: &'static str, flags: &'static [u8]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let source =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cpu/guest/{name}.c"));
        let compiled = run(Command::new(format!("{name}-linux-gnu-gcc"))
            .args(["-O1", "-static", &format!("-march={march}"), "-o", "guest"])
            .arg(source)
            .current_dir(&folder));
        assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
        Self { name, cpu, flags, folder }
    }

    /// Runs cases of three operands and a control register.
    fn eval(&self, operation: Operation, cases: &[[u64; 4]]) -> Option<Vec<Answer>> {
        let input = self.folder.path().join("cases");
        let bytes: Vec<_> = cases.as_flattened().iter().map(|bits| bits.to_le_bytes()).collect();
        fs::write(&input, bytes.as_flattened()).unwrap();
        let ran = run(Command::new(format!("qemu-{}", self.name))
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
    /// Returns how many operations the guest has.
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
                    Some((env, control(operation, env)?, cases_with_all_edges(operation, env)))
                })
                .collect();
            let input = runs.iter().flat_map(|&(_, control, ref cases)| {
                cases.iter().map(move |&[a, b, c]| [a, b, c, control])
            });
            let outcomes = self.eval(operation, &Vec::from_iter(input)).unwrap();
            let mut outcomes = &outcomes[..];
            for (env, _, cases) in runs {
                assert_both_match(
                    operation,
                    env,
                    &cases,
                    outcomes.split_off(..cases.len()).unwrap(),
                );
            }
            true
        };
        Operation::ALL.iter().filter(compare).count()
    }
}

/// FPCR, with the guest's own two bits for the modes that only some instructions have.
fn fpcr(operation: Operation, env: Env) -> Option<u64> {
    let to_integer = operation.converts_to_integer() || operation.kind() == Kind::RoundToIntegral;
    let rounding = match env.rounding {
        Rounding::NearestEven => 0,
        Rounding::Up => 1 << 22,
        Rounding::Down => 2 << 22,
        Rounding::TowardZero => 3 << 22,
        Rounding::NearestAway => to_integer.then_some(1)?,
        Rounding::Odd => (operation == Operation::FromF64).then_some(2)?,
    };
    let flush = (env.flush_inputs == env.flush_outputs).then_some(u64::from(env.flush_inputs))?;
    Some(
        rounding
            | u64::from(env.flush_half) << 19
            | flush << 24
            | u64::from(env.arch == Arch::ArmDefaultNan) << 25,
    )
}

fn arm(arch: Arch) {
    use flag::*;
    let fpsr = &[INVALID, DIVIDE_BY_ZERO, OVERFLOW, UNDERFLOW, INEXACT, 0, 0, DENORMAL];
    let guest = Guest::compile("aarch64", "armv8.6-a+sve+fp16+bf16", "max", fpsr);
    assert_eq!(guest.compare(arch, fpcr), 3 * 34 + 11);
}

#[test]
fn arm_matches_its_instructions() {
    arm(Arch::Arm);
}

#[test]
fn arm_with_default_nan_matches_its_instructions() {
    arm(Arch::ArmDefaultNan);
}

#[test]
fn riscv_matches_its_instructions() {
    use {Rounding::*, flag::*};
    let fflags = &[INEXACT, UNDERFLOW, OVERFLOW, DIVIDE_BY_ZERO, INVALID];
    // QEMU renamed the extension from Zfh to zfh, so the CPU is whichever it accepts.
    let mut guest = Guest::compile("riscv64", "rv64gc_zfh", "rv64,zfh=true", fflags);
    let mut trial = Command::new("qemu-riscv64");
    trial.args(["-cpu", guest.cpu, "guest", "f32_add"]).current_dir(&guest.folder);
    if !run(&mut trial).status.success() {
        guest.cpu = "rv64,Zfh=true";
    }
    let fcsr = |_, env: Env| {
        let modes = [NearestEven, TowardZero, Down, Up, NearestAway];
        let frm = modes.iter().position(|&mode| mode == env.rounding)?;
        (!env.flush_inputs && !env.flush_outputs && !env.flush_half).then_some((frm as u64) << 5)
    };
    assert_eq!(guest.compare(Arch::RiscV, fcsr), 3 * 24 + 6);
}
