//! Unchanged programs, under the system's loader, on the drivers that need no GPU.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use subnormal_layer::{MANIFEST_FILE, NAME, manifest, variables};
use subnormal_lowering::words_from_bytes;
use subnormal_testkit::{Driver, not_covered, validate};

use crate::{Asks, library, shader};

const VALIDATION: &str = "VK_LAYER_KHRONOS_validation";

/// Pairs with subnormal operands or results, one that rounds up, and an ordinary one.
const PAIRS: [[u32; 2]; 7] = [
    [0x0000_0001, 0x0000_0002],
    [0x0080_0001, 0x8080_0000],
    [0x007F_FFFF, 0x3F7F_FFFF],
    [0x1E3C_E508, 0x9E3C_E508],
    [0x3F80_0000, 0x33C0_0000],
    [0x3FC0_0000, 0x4000_0000],
    [0x0000_0006, 0x3F00_0000],
];

/// Holds the layer's manifest and what is built from C.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("layer");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(MANIFEST_FILE), manifest(library().to_str().unwrap())).unwrap();
    for (name, flag) in [("program", "-lvulkan"), ("screenshot", "-shared")] {
        let source = format!("{}/tests/layer/{name}.c", env!("CARGO_MANIFEST_DIR"));
        let mut cc = Command::new("cc");
        cc.args(["-Wall", "-Werror", "-fPIC", "-pthread", &source, flag, "-o"]);
        succeed(cc.arg(folder.join(name)));
    }
    folder
});

fn output(command: &mut Command) -> Output {
    command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; run scripts/test"))
}

/// The command's standard output.
#[track_caller]
fn succeed(command: &mut Command) -> String {
    let ran = output(command);
    let [out, err] = [&ran.stdout, &ran.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(ran.status.success(), "{command:?}: {}\n{out}{err}", ran.status);
    out.into_owned()
}

/// Those of `drivers` that are installed.
fn installed(drivers: &[Driver]) -> Vec<Driver> {
    let (present, missing): (Vec<Driver>, _) =
        drivers.iter().partition(|driver| driver.manifest().is_some());
    missing.iter().for_each(|driver| not_covered(&format!("the layer on {driver:?}")));
    present
}

/// The drivers that flush in a process of their own.
fn flushing() -> Vec<Driver> {
    let drivers = installed(&[Driver::CondaLavapipe, Driver::SwiftShader]);
    assert!(!drivers.is_empty(), "no driver that flushes: run scripts/test");
    drivers
}

/// A command that runs on `driver` under `layers`, of which the first is nearest to the program.
fn under(program: impl AsRef<Path>, driver: Driver, layers: &[&str]) -> Command {
    let mut command = Command::new(program.as_ref());
    command
        .env("VK_ICD_FILENAMES", driver.manifest().expect("a driver: run scripts/test"))
        .env("VK_ADD_LAYER_PATH", &*FOLDER)
        .env("VK_INSTANCE_LAYERS", layers.join(":"));
    command
}

/// One run of the C program.
struct Run {
    command: Command,
    _shader: tempfile::NamedTempFile,
}

impl Run {
    fn new(driver: Driver, layers: &[&str], route: &str, minor: u32, asks: Asks) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytemuck::cast_slice(&shader(asks))).unwrap();
        let mut command = under(FOLDER.join("program"), driver, layers);
        command.args([route, &minor.to_string()]).arg(file.path());
        command.args(PAIRS.as_flattened().iter().map(|word| format!("{word:X}")));
        Self { command, _shader: file }
    }

    fn plain(driver: Driver, layers: &[&str], asks: Asks) -> Self {
        Self::new(driver, layers, "module", 2, asks)
    }

    fn set(mut self, variable: &str, value: impl AsRef<Path>) -> Self {
        self.command.env(variable, value.as_ref());
        self
    }

    /// The validation layer complains on standard output, so any complaint fails here.
    #[track_caller]
    fn results(mut self) -> Vec<u32> {
        let text = succeed(&mut self.command);
        let word = |line| u32::from_str_radix(line, 16).unwrap_or_else(|_| panic!("{text}"));
        text.lines().map(word).collect()
    }

    /// Whether the program succeeded, and its standard error.
    fn log(mut self) -> (bool, String) {
        let ran = output(&mut self.command);
        (ran.status.success(), String::from_utf8(ran.stderr).unwrap())
    }
}

/// The host FPU's sums and products, with `treat` applied to operands and results.
fn expected(treat: fn(f32) -> f32) -> Vec<u32> {
    let pairs = PAIRS.map(|pair| pair.map(f32::from_bits).map(treat));
    pairs.iter().flat_map(|[a, b]| [a + b, a * b]).map(|result| treat(result).to_bits()).collect()
}

fn exact() -> Vec<u32> {
    expected(|value| value)
}

fn flushed() -> Vec<u32> {
    expected(|value| if value.is_subnormal() { 0_f32.copysign(value) } else { value })
}

#[test]
fn vulkaninfo_gains_the_three_modes_and_loses_nothing() {
    let controls = ["DenormPreserveFloat", "DenormFlushToZeroFloat", "RTZFloat"];
    // These may differ: the marked UUIDs, the widened independence, and the machine's free memory.
    let changing = ["UUID", "Independence", "budget", "usage", "Device Extensions: count"];
    for driver in installed(&[Driver::SystemLavapipe, Driver::CondaLavapipe, Driver::SwiftShader]) {
        let [bare, layered] = [&[][..], &[NAME]].map(|layers| {
            let text = succeed(&mut under("vulkaninfo", driver, layers));
            let (_, device) = text.split_once("Device Properties and Extensions").expect(&text);
            let mut lines = HashMap::new();
            for line in device.lines() {
                let words: Vec<_> = line.split_whitespace().collect();
                *lines.entry(words.join(" ")).or_insert(0) += 1;
            }
            lines
        });
        assert!(bare.contains_key("VK_KHR_shader_float_controls : extension revision 4"));
        for (line, count) in &bare {
            let may_go = controls.iter().chain(&changing).any(|name| line.contains(name));
            assert!(may_go || layered.get(line) == Some(count), "{driver:?} loses {line:?}");
        }
        for control in controls {
            let count = |lines: &HashMap<String, u32>| {
                let found = lines.iter().filter(|(line, _)| line.contains(control));
                found
                    .filter(|(line, _)| line.ends_with("= true"))
                    .map(|(_, count)| count)
                    .sum::<u32>()
            };
            // Two structures report each width, and SwiftShader has only one width.
            let widths = if driver == Driver::SwiftShader { 1 } else { 3 };
            assert_eq!([count(&bare), count(&layered)], [0, 2 * widths], "{driver:?}");
        }
        if driver == Driver::CondaLavapipe {
            assert!(layered.contains_key("shaderBufferFloat32AtomicAdd = true"));
            assert!(layered.keys().any(|line| line.starts_with("VK_KHR_cooperative_matrix")));
        }
    }
}

#[test]
fn a_preserving_shader_is_wrong_without_the_layer_and_exact_with_it() {
    for driver in flushing() {
        assert_ne!(Run::plain(driver, &[], Asks::Preserve).results(), exact(), "{driver:?}");
        // This program never enables the extension, so before 1.2 the layer has to.
        for minor in 0..=3 {
            let run = Run::new(driver, &[NAME, VALIDATION], "module", minor, Asks::Preserve);
            assert_eq!(run.results(), exact(), "{driver:?}, Vulkan 1.{minor}");
        }
    }
}

#[test]
fn validation_is_below_the_layer_and_objects_to_the_same_shader_without_it() {
    let stacked = Run::plain(Driver::SystemLavapipe, &[NAME, VALIDATION], Asks::Preserve);
    let (_, log) = stacked.set("VK_LOADER_DEBUG", "layer").log();
    let (_, stack) = log.split_once("vkCreateDevice layer callstack").expect(&log);
    assert!(stack.find(NAME).expect(stack) < stack.find(VALIDATION).expect(stack), "{stack}");

    let mut run = Run::plain(Driver::SystemLavapipe, &[VALIDATION], Asks::Preserve);
    assert!(succeed(&mut run.command).contains("DenormPreserve"));
}

#[test]
fn chained_code_and_shader_objects_are_lowered() {
    for driver in flushing() {
        assert_ne!(Run::new(driver, &[], "chained", 3, Asks::Preserve).results(), exact());
        let run = Run::new(driver, &[NAME, VALIDATION], "chained", 3, Asks::Preserve);
        assert_eq!(run.results(), exact(), "{driver:?}");
    }
    for driver in installed(&[Driver::CondaLavapipe]) {
        assert_ne!(Run::new(driver, &[], "object", 3, Asks::Preserve).results(), exact());
        assert_eq!(Run::new(driver, &[NAME], "object", 3, Asks::Preserve).results(), exact());
    }
}

#[test]
fn flushing_and_rounding_toward_zero_are_supplied() {
    /// Where `PAIRS` has 1 + 0.75 ulp.
    const ROUNDED_SUM: usize = 8;
    for driver in [flushing(), vec![Driver::SystemLavapipe]].concat() {
        let run = |asks| Run::plain(driver, &[NAME, VALIDATION], asks);
        assert_eq!(run(Asks::Flush).results(), flushed(), "{driver:?}");
        assert_eq!(run(Asks::Nothing).results()[ROUNDED_SUM], 0x3F80_0001, "{driver:?}");
        assert_eq!(run(Asks::RoundToZero).results()[ROUNDED_SUM], 0x3F80_0000, "{driver:?}");
        let forced = run(Asks::Nothing).set(variables::ROUND, "zero");
        assert_eq!(forced.results()[ROUNDED_SUM], 0x3F80_0000, "{driver:?}");
        let undone = run(Asks::RoundToZero).set(variables::ROUND, "nearest");
        assert_eq!(undone.results()[ROUNDED_SUM], 0x3F80_0001, "{driver:?}");
    }
}

#[test]
fn a_shader_that_asks_for_nothing_is_lowered_only_by_force() {
    for driver in flushing() {
        let run = || Run::new(driver, &[NAME, VALIDATION], "module", 0, Asks::Nothing);
        assert_eq!(run().results(), Run::plain(driver, &[], Asks::Nothing).results());
        assert_ne!(run().results(), exact());
        for accuracy in ["vulkan", "exact"] {
            let forced =
                run().set(variables::DENORM, "preserve").set(variables::ACCURACY, accuracy);
            assert_eq!(forced.results(), exact(), "{driver:?}");
        }
        assert_eq!(run().set(variables::ACCURACY, "exact").results(), exact(), "{driver:?}");
    }
}

#[test]
fn a_forced_mode_reaches_relaxed_precision_code() {
    for driver in flushing() {
        let run = || Run::plain(driver, &[NAME, VALIDATION], Asks::Relaxed);
        assert_ne!(run().results(), exact());
        assert_eq!(run().set(variables::DENORM, "preserve").results(), exact(), "{driver:?}");
        assert_eq!(run().set(variables::ACCURACY, "exact").results(), exact(), "{driver:?}");
    }
}

#[test]
fn a_program_keeps_its_float_atomics() {
    for driver in installed(&[Driver::CondaLavapipe]) {
        let run = |layers, asks| Run::new(driver, layers, "atomic", 2, asks);
        let native = run(&[], Asks::Atomic).results();
        assert_eq!(run(&[NAME], Asks::Atomic).results(), native);
        // The atomic adds the first operand, a subnormal, to the first result.
        let mut expected = exact();
        expected[0] = (f32::from_bits(expected[0]) + f32::from_bits(PAIRS[0][0])).to_bits();
        assert_eq!(run(&[NAME], Asks::PreservedAtomic).results(), expected);
        assert_ne!(native[1..], exact()[1..]);
    }
}

/// What the shader on doubles makes of `PAIRS`, each of which is then one number.
fn scaled_doubles() -> Vec<u32> {
    let scaled = |pair| {
        let x = f64::from_bits(bytemuck::cast(pair));
        bytemuck::cast::<_, [u32; 2]>(x * 0.3 + x)
    };
    PAIRS.map(scaled).concat()
}

#[test]
fn a_program_with_doubles_runs_on_a_driver_that_has_none() {
    for driver in installed(&[Driver::SwiftShader]) {
        let run = |minor, asks| Run::new(driver, &[NAME, VALIDATION], "doubles", minor, asks);
        assert_eq!(run(2, Asks::Doubles).log(), (false, "this device has no doubles\n".into()));
        for (minor, asks) in [(0, Asks::Doubles), (1, Asks::Doubles), (2, Asks::PreservedDoubles)] {
            let emulated = run(minor, asks).set(variables::FLOAT64, "1");
            assert_eq!(emulated.results(), scaled_doubles(), "Vulkan 1.{minor}");
        }
    }
}

#[test]
fn a_driver_with_doubles_keeps_them_and_gains_their_modes() {
    for driver in installed(&[Driver::CondaLavapipe]) {
        let run = |asks| {
            Run::new(driver, &[NAME, VALIDATION], "doubles", 2, asks).set(variables::FLOAT64, "1")
        };
        assert_ne!(run(Asks::Doubles).results(), scaled_doubles());
        assert!(run(Asks::Doubles).set(variables::LOG, "1").log().1.contains(": untouched"));
        assert_eq!(run(Asks::PreservedDoubles).results(), scaled_doubles());
    }
}

#[test]
fn a_program_configures_the_layer_through_the_loader() {
    for driver in flushing() {
        let run = || Run::new(driver, &[NAME], "settings", 2, Asks::Nothing);
        assert_eq!(run().results(), exact(), "{driver:?}");
        assert_eq!(run().set(variables::DENORM, "flush").results(), flushed(), "{driver:?}");
    }
}

/// With `RADV_FORCE_FAMILY`, RADV reports an AMD GPU's properties and compiles for it.
#[test]
fn radv_sees_no_change_and_compiles_what_is_forced_on_it() {
    let lavapipe = Driver::SystemLavapipe.manifest().expect("Mesa's drivers: run scripts/test");
    let radv = PathBuf::from(lavapipe.to_str().unwrap().replace("lvp_icd", "radeon_icd"));
    if !radv.exists() {
        return not_covered("the layer on RADV: install mesa-vulkan-drivers");
    }
    // The validation layer complains on standard output.
    let log = |asks, settings: &[(&str, &str)]| {
        let run = Run::new(Driver::SystemLavapipe, &[NAME, VALIDATION], "compile", 2, asks);
        let mut run = run.set("VK_ICD_FILENAMES", &radv).set("RADV_FORCE_FAMILY", "navi21");
        let ran = output(run.command.env(variables::LOG, "1").envs(settings.iter().copied()));
        assert!(ran.status.success() && ran.stdout.is_empty(), "{asks:?} {settings:?}: {ran:?}");
        String::from_utf8(ran.stderr).unwrap()
    };
    for asks in [Asks::Nothing, Asks::Preserve, Asks::Flush, Asks::RoundToZero] {
        let log = log(asks, &[]);
        assert!(
            ["radv", "stands aside", ": untouched"].iter().all(|part| log.contains(part)),
            "{log}"
        );
    }
    use variables::{ACCURACY, DENORM, ROUND, STRATEGY};
    for settings in [
        &[(DENORM, "preserve")][..],
        &[(DENORM, "flush"), (ROUND, "zero")],
        &[(ACCURACY, "exact"), (STRATEGY, "guarded")],
        &[(ACCURACY, "exact"), (STRATEGY, "integer")],
    ] {
        assert!(log(Asks::Nothing, settings).contains(": lowered"), "{settings:?}");
    }
}

#[test]
fn modules_are_logged_and_dumped_only_on_request() {
    let run = |asks| Run::plain(Driver::SystemLavapipe, &[NAME], asks);
    assert_eq!(run(Asks::Preserve).log(), (true, String::new()));
    assert!(run(Asks::Nothing).set(variables::LOG, "1").log().1.contains(": untouched"));
    let same = run(Asks::NoArithmetic).set(variables::LOG, "1").set(variables::DENORM, "preserve");
    assert!(same.log().1.contains(": untouched"));

    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("new");
    let (_, log) = run(Asks::Preserve).set(variables::LOG, "1").set(variables::DUMP, &folder).log();
    let name = log.split_once("module ").and_then(|(_, rest)| rest.split_once(": lowered"));
    let read = |suffix| fs::read(folder.join(format!("{}.{suffix}", name.expect(&log).0))).unwrap();
    assert_eq!(words_from_bytes(&read("spv")).unwrap(), shader(Asks::Preserve));
    validate(&words_from_bytes(&read("lowered.spv")).unwrap()).unwrap();
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&read("json")).unwrap()["changed"],
        true
    );
}

#[test]
fn what_cannot_be_honoured_fails_with_its_reason() {
    let run = |asks| Run::plain(Driver::SystemLavapipe, &[NAME], asks);
    let (succeeded, log) = run(Asks::TooMuch).log();
    assert!(!succeeded && log.contains("cannot lower OpAtomicFAddEXT"), "{log}");
    for part in ["vkCreateShaderModule", "--allow-native", "SUBNORMAL_ALLOW_NATIVE=1", "--provide"]
    {
        assert!(log.contains(part), "{log}");
    }
    let (succeeded, log) = run(Asks::ImageAtomic).set(variables::ACCURACY, "exact").log();
    assert!(!succeeded && log.contains("run without --accuracy exact"), "{log}");

    let (succeeded, log) = run(Asks::Nothing).set(variables::DENORM, "keep").log();
    assert!(!succeeded && log.contains("SUBNORMAL_DENORM: unknown variant `keep`"), "{log}");
}

#[test]
fn eight_threads_make_ten_thousand_modules_without_growth() {
    let mut run = Run::new(Driver::SystemLavapipe, &[NAME], "stress", 2, Asks::Preserve);
    // The allocator counts what each thread's cache holds as being in use.
    run.command.env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0");
    let growth: i64 = succeed(&mut run.command).trim().parse().unwrap();
    assert!(growth < 10_000, "the heap grew by {growth} bytes, more than one for each module");
}

/// The screen's pixels after one frame of `vkcube`, and all that was printed.
fn cube(driver: Driver, layers: &[&str]) -> (Vec<[u8; 4]>, String) {
    /// The window is 100 pixels from the screen's top left corner, and reaches the opposite one.
    const SIDE: usize = 400;
    let folder = tempfile::tempdir().unwrap();
    fs::copy(FOLDER.join("screenshot"), folder.path().join("screenshot")).unwrap();
    let server = format!("-screen 0 {SIDE}x{SIDE}x24 -fbdir .");
    let draw = "LD_PRELOAD=./screenshot vkcube --c 1 --width 300 --height 300 2>&1";
    let mut command = under("xvfb-run", driver, layers);
    command.current_dir(&folder).args(["-a", "-s", &server, "sh", "-c", draw]);
    let log = succeed(command.env(variables::DENORM, "preserve").env(variables::LOG, "1"));
    let file = fs::read(folder.path().join("picture")).unwrap();
    (file[file.len() - 4 * SIDE * SIDE..].as_chunks().0.to_vec(), log)
}

#[test]
fn vkcube_draws_the_same_picture_with_every_shader_lowered() {
    for driver in installed(&[Driver::SystemLavapipe, Driver::CondaLavapipe]) {
        let (native, _) = cube(driver, &[]);
        let (lowered, log) = cube(driver, &[NAME, VALIDATION]);
        assert_eq!(log.matches(": lowered").count(), 2, "{log}");
        assert!(!log.contains("Validation"), "{log}");

        let colours: HashSet<_> = native.iter().collect();
        assert!(colours.len() > 100, "the picture has only {} colours", colours.len());
        // Vulkan leaves the order of a matrix product's sums open, which can move an edge's pixel.
        let changed = native.iter().zip(&lowered).filter(|(a, b)| a != b).count();
        assert!(changed <= 20, "{changed} pixels differ on {driver:?}");
    }
}
