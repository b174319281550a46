//! Percentiles over a folder of other people's shaders.
//!
//! RADV crashes on some valid modules that are newer than it. So each is measured in a child
//! process, which prints a line of figures for the native shader and then one for each setting.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use subnormal_lowering::{Options, lower, words_from_bytes};
use subnormal_testkit::validate;

use crate::compiler::Compiler;
use crate::interface::Interface;
use crate::{FAMILIES, Figures, files, is_wanted, measure, print_row, settings};

/// The variables that tell a child what to measure.
const CHILD_FILE: &str = "AMD_BENCH_FILE";
const CHILD_FAMILY: &str = "AMD_BENCH_FAMILY";

/// The column in which less is worse.
const OCCUPANCY: usize = 3;

/// The rows that the filters let through.
fn rows(family: &str) -> Vec<(String, Options)> {
    let rows = settings().map(|(setting, options)| (format!("{family}/folder/{setting}"), options));
    rows.into_iter().filter(|(name, _)| is_wanted(name)).collect()
}

/// The module in a file, if it is a valid shader with float arithmetic that lowers.
fn read(path: &Path) -> Option<(Vec<u32>, Interface)> {
    let module = words_from_bytes(&fs::read(path).ok()?).ok()?;
    let interface = Interface::of(&module)?;
    let has_arithmetic = !lower(&module, &Options::default()).ok()?.report.operations.is_empty();
    (has_arithmetic && validate(&module).is_ok()).then_some((module, interface))
}

/// Does a child's work, if this process is one.
pub fn serve() -> bool {
    let Some(path) = env::var_os(CHILD_FILE) else { return false };
    let Some((module, interface)) = read(path.as_ref()) else { return true };
    let family =
        FAMILIES.into_iter().find(|family| env::var(CHILD_FAMILY).as_deref() == Ok(family));
    // SAFETY: this program starts no thread.
    let compiler = unsafe { Compiler::new(family.expect("a family")) };
    // The first pipeline also pays for starting the compiler.
    compiler.compile(&interface, &module);
    let lowered = rows(compiler.family).into_iter().map(|(_, options)| {
        lower(&module, &options).expect("a module that lowers by default").words
    });
    for words in [module.clone()].into_iter().chain(lowered) {
        let figures = measure(&compiler, &interface, &module, &words);
        println!("{}", serde_json::json!(figures));
    }
    true
}

/// The figures of a file: native, and then for each row. There are none if it cannot be measured.
fn ask_child(family: &str, path: &Path) -> Vec<Figures> {
    let mut child = Command::new(env::current_exe().expect("this program's path"));
    child.args(env::args_os().skip(1)).env(CHILD_FILE, path).env(CHILD_FAMILY, family);
    let ran = child.stderr(Stdio::null()).output().expect("a child process");
    let lines = serde_json::Deserializer::from_slice(&ran.stdout).into_iter();
    let figures: Vec<Figures> = lines.map(|line| line.expect("figures")).collect();
    assert!(
        ran.status.success() || figures.is_empty(),
        "{path:?} compiles only if it is not lowered"
    );
    figures
}

/// Prints the median and the 90th percentile, worst last, of ours over native.
pub fn print(family: &str, folder: &Path) {
    let rows = rows(family);
    let mut paths = files(folder);
    paths.retain(|path| !rows.is_empty() && path.extension().is_some_and(|end| end == "spv"));
    let mut shaders: Vec<_> = paths.iter().map(|path| ask_child(family, path)).collect();
    shaders.retain(|figures| !figures.is_empty());
    for (row, (name, _)) in (1..).zip(rows) {
        assert!(!shaders.is_empty(), "{folder:?} has no shader that can be measured");
        let percentiles = |column: usize| {
            let ratio = |all: &Vec<Figures>| all[row][column].max(1.0) / all[0][column].max(1.0);
            let mut ratios: Vec<f64> = shaders.iter().map(ratio).collect();
            ratios.sort_by(f64::total_cmp);
            if column == OCCUPANCY {
                ratios.reverse();
            }
            let [median, tail] = [50, 90].map(|percent| ratios[ratios.len() * percent / 100]);
            format!("{median:.2}x, {tail:.2}x")
        };
        print_row(&format!("{name} ({} shaders)", shaders.len()), std::array::from_fn(percentiles));
    }
}
