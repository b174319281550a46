//! The library as it is installed: each function against the exact reference, and C programs.

#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use libloading::Library;
use subnormal::{Arch, Env, Rounding, Tininess};
use subnormal_conformance::oracle::cases::Cases;
use subnormal_conformance::oracle::operation::{Answer, Operands, Operation, flag};
use subnormal_conformance::oracle::reference;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

static PREFIX: LazyLock<PathBuf> =
    LazyLock::new(|| subnormal_testkit::install_dropin(Path::new(env!("CARGO_TARGET_TMPDIR"))));

/// Runs a shell command in the prefix, with this folder as `$1`, and gives what it prints.
#[track_caller]
fn shell(script: &str) -> String {
    let mut command = Command::new("sh");
    command.current_dir(&*PREFIX).env("PKG_CONFIG_PATH", "lib/pkgconfig");
    let ran =
        command.args(["-ec", script, "sh"]).arg(Path::new(CRATE).join("tests/c")).output().unwrap();
    assert!(ran.status.success(), "{script}: {}", String::from_utf8_lossy(&ran.stderr));
    String::from_utf8(ran.stdout).unwrap()
}

/// The functions and variables whose names contain `part`, in the shared library.
fn exported(part: &str) -> BTreeSet<String> {
    let names = shell("nm -Dj --defined-only lib/libsubnormal_softfloat.so");
    names.lines().filter(|name| name.contains(part)).map(String::from).collect()
}

/// The architectures, in the order of the header's constants from `subnormal_softfloat_x86` on.
const ARCHITECTURES: [Arch; 10] = {
    use Arch::*;
    [
        X86,
        Arm,
        ArmDefaultNan,
        RiscV,
        Wasm,
        ArmAlternate,
        ArmAlternateDefaultNan,
        PowerPc,
        Mips,
        MipsLegacy,
    ]
};

/// Berkeley's number for each of [`Rounding::ALL`].
const ROUNDINGS: [u8; 6] = [0, 1, 2, 3, 4, 6];

struct Loaded(Library);

impl Loaded {
    fn new() -> Self {
        // SAFETY: the library runs no code when it is loaded.
        Self(unsafe { Library::new(PREFIX.join("lib/libsubnormal_softfloat.so")) }.unwrap())
    }

    /// Sets one of this thread's variables, and gives its old value.
    fn replace(&self, variable: &str, value: u8) -> u8 {
        // SAFETY: each variable is a byte, and the loader finds the calling thread's.
        unsafe { self.0.get::<*mut u8>(variable.as_bytes()).unwrap().replace(value) }
    }

    /// A function, as one that gives its result's register and its flags.
    fn function(&self, name: &str) -> impl Fn(Operands) -> (u64, u8) + use<'_> {
        // SAFETY: on these platforms each argument and the result travel in an integer register.
        let (function, flags) = unsafe {
            let function = self.0.get::<extern "C" fn(u64, u64, u64) -> u64>(name.as_bytes());
            (*function.unwrap(), *self.0.get::<*mut u8>(b"softfloat_exceptionFlags").unwrap())
        };
        // SAFETY: the flags are this thread's, and the closure cannot leave it.
        move |[a, b, c]| (function(a, b, c), unsafe { flags.replace(0) })
    }

    /// Holds a function to the reference. `arguments` makes its arguments from a case.
    fn check(
        &self,
        name: &str,
        operation: Operation,
        env: Env,
        flags: u8,
        arguments: impl Fn(Operands) -> Operands,
    ) {
        let seed = (env.arch as u64) << 8 | env.rounding as u64;
        let cases: Vec<_> = Cases::new(operation, seed).take(1500).collect();
        let mut answers = vec![Answer::default(); cases.len()];
        reference::each(operation, env, &cases, &mut answers);
        let function = self.function(name);
        for (&case, answer) in cases.iter().zip(answers) {
            let (bits, raised) = function(arguments(case));
            let found = (bits & operation.results()[0].mask(), raised);
            assert_eq!(
                found,
                (answer.bits, answer.flags & flags),
                "{name} of {case:X?} in {env:?}"
            );
        }
    }

    /// Checks an exported function in the thread's environment, which is `env`.
    fn check_named(&self, name: &str, env: Env, mode: u8) {
        let named =
            |name: &str| Operation::named(name).unwrap_or_else(|| panic!("no operation {name}"));
        let flags = |exact| if exact { 0x1F } else { 0x1F & !flag::INEXACT };
        if let Some(conversion) = name.strip_suffix("_r_minMag") {
            let env = Env { rounding: Rounding::TowardZero, ..env };
            for exact in [false, true] {
                self.check(name, named(conversion), env, flags(exact), |[a, ..]| {
                    [a, exact.into(), 0]
                });
            }
        } else if name.ends_with("_roundToInt") || named(name).converts_to_integer() {
            // These are given their mode, and must ignore the thread's.
            let operation = named(&name.replace("_roundToInt", "_roundToIntExact"));
            self.replace("softfloat_roundingMode", (mode + 1) % 5);
            for exact in [false, true] {
                self.check(name, operation, env, flags(exact), |[a, ..]| {
                    [a, mode.into(), exact.into()]
                });
            }
        } else {
            self.replace("softfloat_roundingMode", mode);
            self.check(name, named(name), env, flags(true), |case| case);
        }
    }
}

#[test]
fn every_function_equals_the_reference_in_every_mode_and_architecture() {
    let (library, mut functions) = (Loaded::new(), exported("_"));
    functions.retain(|name| {
        !["softfloat_", "extF80", "isSignalingNaN"].iter().any(|part| name.contains(part))
    });
    assert_eq!(functions.len(), 4 * 29);
    for (arch, number) in ARCHITECTURES.into_iter().zip(2..) {
        library.replace("subnormal_softfloat_arch", number);
        for (rounding, mode) in Rounding::ALL.into_iter().zip(ROUNDINGS) {
            // Each architecture meets each tininess, and each mode meets the host's FPU.
            let choice = (number + mode) % 3;
            let tininess = [Tininess::BeforeRounding, Tininess::AfterRounding, arch.tininess()]
                [usize::from(choice)];
            library.replace("softfloat_detectTininess", choice);
            library.replace("subnormal_softfloat_hostFpu", number % 2);
            for name in &functions {
                library.check_named(name, Env { rounding, tininess, ..Env::new(arch) }, mode);
            }
        }
    }
}

#[test]
fn only_signalling_nans_are_called_so_and_asking_raises_nothing() {
    let library = Loaded::new();
    for (format, infinity) in
        [("f16", 0x7C00), ("bf16", 0x7F80), ("f32", 0x7F80_0000), ("f64", 0x7FF0_u64 << 48)]
    {
        let function = library.function(&format!("{format}_isSignalingNaN"));
        let quiet = infinity | infinity >> 1;
        for (bits, signals) in
            [(1, 0), (infinity, 0), (infinity + 1, 1), (quiet - 1, 1), (quiet, 0)]
        {
            let (answer, flags) = function([bits, 0, 0]);
            assert_eq!((answer as u8, flags), (signals, 0), "{format} {bits:X}");
        }
    }
}

#[test]
fn the_state_is_right_from_c_and_cpp_shared_and_static() {
    shell(
        r#"flags="-O1 -Wall -Wextra -pedantic -Werror -pthread $(pkg-config --cflags --libs subnormal-softfloat) -lm"
        cc -std=c99 "$1/state.c" $flags -o state-shared -Wl,-rpath,'$ORIGIN/lib' && ./state-shared || exit
        c++ -x c++ "$1/state.c" $flags -o state-static -static && ./state-static"#,
    );
}

#[test]
fn a_program_that_only_adds_grows_by_under_20_kb() {
    let sizes = shell(
        r#"flags="-O2 -s $(pkg-config --cflags subnormal-softfloat) lib/libsubnormal_softfloat.a"
        cc "$1/add.c" $flags -o add && ./add || exit
        cc "$1/add.c" $flags -DNOTHING -o nothing
        stat -c %s add nothing"#,
    );
    let sizes: Vec<u64> = sizes.lines().map(|size| size.parse().unwrap()).collect();
    assert!(sizes[0] - sizes[1] < 20_000, "{sizes:?}");
}
