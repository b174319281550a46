//! What AMD's compiler makes of native and lowered shaders. These are counts, and not times.
//!
//! Mesa's RADV compiles for any AMD GPU that it is told of, so no GPU is needed.
//!
//! ```text
//! cargo bench --bench amd                         every row, for two generations of GPU
//! cargo bench --bench amd -- navi21/function/     rows whose names contain this
//! SHADERS=FOLDER cargo bench --bench amd          the percentiles over a folder of .spv files
//! SHADERS=a.comp:b.spv cargo bench --bench amd    a row for each file
//! ```
//!
//! | Column | Counts |
//! |---|---|
//! | hot | the vector instructions outside the exact paths; a loop's body counts once unless it is unrolled |
//! | all | every instruction |
//! | registers | vector registers |
//! | occupancy | the waves that fit on a SIMD. Fewer waves hide less memory latency. |
//! | compile | the driver's time, in microseconds |

mod compiler;
mod folder;
mod hot;
mod interface;

use std::path::{Path, PathBuf};
use std::{env, fs};

use subnormal_lowering::{Accuracy, FloatControls, Options, Target, lower, words_from_bytes};
use subnormal_testkit::compile_with;

use compiler::Compiler;
use interface::Interface;

/// RDNA 2 and GCN 5.
const FAMILIES: [&str; 2] = ["navi21", "vega10"];

const COLUMNS: [&str; 5] = ["hot", "all", "registers", "occupancy", "compile"];

/// A figure for each of [`COLUMNS`].
type Figures = [f64; COLUMNS.len()];

/// Each elementary function of GLSL, as an expression of `x` and `y`.
#[rustfmt::skip]
const FUNCTIONS: [&str; 19] = [
    "exp(x)", "exp2(x)", "log(x)", "log2(x)", "pow(x,y)", "inversesqrt(x)",
    "sin(x)", "cos(x)", "tan(x)", "asin(x)", "acos(x)", "atan(x)", "atan(y,x)",
    "sinh(x)", "cosh(x)", "tanh(x)", "asinh(x)", "acosh(x)", "atanh(x)",
];

/// The ways to lower. The target stands for a GPU that flushes: it has the modes that every driver
/// reports, a fused `Fma` and real branches.
fn settings() -> [(&'static str, Options); 3] {
    let controls =
        FloatControls { round_nearest: true, signed_zero_inf_nan: true, ..Default::default() };
    let target = Some(Target {
        fused_fma: true,
        skips_untaken_branches: true,
        independent_denorm: true,
        independent_rounding: true,
        float64: false,
        ..Target::from_reported(&controls)
    });
    [
        ("vulkan", Options { target, accuracy: Accuracy::Vulkan, ..Options::default() }),
        ("exact", Options { target, ..Options::default() }),
        ("no-target", Options::default()),
    ]
}

/// Whether the command line's filters let a row through.
fn is_wanted(name: &str) -> bool {
    let mut filters = env::args().skip(1).filter(|argument| !argument.starts_with('-')).peekable();
    filters.peek().is_none() || filters.any(|filter| name.contains(&filter))
}

fn print_row(name: &str, cells: [String; COLUMNS.len()]) {
    println!("{name:44}{}", cells.map(|cell| format!("{cell:>17}")).concat());
}

/// The figures of `module`, whose guards are the branches that it adds to `original`.
fn measure(
    compiler: &Compiler,
    interface: &Interface,
    original: &[u32],
    module: &[u32],
) -> Figures {
    let whole = compiler.compile(interface, module);
    let assembly = compiler.assembly(interface, &hot::without_exact_paths(original, module));
    let [all, registers, occupancy] =
        ["Instructions", "VGPRs", "Subgroups per SIMD"].map(|name| whole.statistics[name] as f64);
    let hot = hot::vector_instructions(&assembly) as f64;
    [hot, all, registers, occupancy, whole.time.as_micros() as f64]
}

/// Prints a row of `native / ours` for each setting. `overhead` is taken off the hot instructions.
fn print_shader(compiler: &Compiler, name: &str, module: &dyn Fn() -> Vec<u32>, overhead: f64) {
    for (setting, options) in settings() {
        let name = format!("{}/{name}/{setting}", compiler.family);
        if is_wanted(&name) {
            let module = module();
            let interface = Interface::of(&module)
                .unwrap_or_else(|| panic!("{name} is not a plain compute or fragment shader"));
            let lowered =
                lower(&module, &options).unwrap_or_else(|error| panic!("{name}: {error}"));
            let mut both = [&module, &lowered.words]
                .map(|words| measure(compiler, &interface, &module, words));
            both.iter_mut().for_each(|figures| figures[0] -= overhead);
            print_row(
                &name,
                std::array::from_fn(|at| format!("{} / {}", both[0][at], both[1][at])),
            );
        }
    }
}

/// Prints what each function adds to a kernel that only loads and stores.
fn print_functions(compiler: &Compiler) {
    let kernel = |expression: &str| {
        let source = format!(
            "#version 450
            layout(local_size_x = 64) in;
            layout(binding = 0) buffer Data {{ vec2 data[]; }};
            void main() {{
                float x = data[gl_GlobalInvocationID.x].x, y = data[gl_GlobalInvocationID.x].y;
                data[gl_GlobalInvocationID.x] = vec2(y, {expression});
            }}"
        );
        compile_with("comp", &source, &[])
    };
    let empty = kernel("x");
    let interface = Interface::of(&empty).expect("a compute shader");
    let [overhead, ..] = measure(compiler, &interface, &empty, &empty);
    for function in FUNCTIONS {
        print_shader(compiler, &format!("function/{function}"), &|| kernel(function), overhead);
    }
}

/// The files under a folder, in order.
fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let entries = entries.map(|entry| entry.expect("a readable folder"));
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

/// Prints the rows of a SPIR-V binary, or of GLSL whose extension is its stage.
fn print_file(compiler: &Compiler, path: &Path) {
    let module = || {
        let bytes = fs::read(path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        match path.extension().unwrap_or_default().to_string_lossy().as_ref() {
            "spv" => words_from_bytes(&bytes).unwrap_or_else(|error| panic!("{path:?}: {error}")),
            // `kernel.comp` has several expressions to choose from, and `BLOCK` is the longest.
            stage => {
                let defines: &[_] = if path.ends_with("kernel.comp") { &["-DBLOCK"] } else { &[] };
                compile_with(stage, &String::from_utf8_lossy(&bytes), defines)
            }
        }
    };
    let name = path.file_stem().unwrap_or_default().display();
    print_shader(compiler, &format!("shader/{name}"), &module, 0.0);
}

fn main() {
    if folder::serve() {
        return;
    }
    print_row("native / ours", COLUMNS.map(String::from));
    for family in FAMILIES {
        // SAFETY: this program starts no thread, and the last compiler's threads have ended with it.
        let compiler = unsafe { Compiler::new(family) };
        if let Some(list) = env::var_os("SHADERS") {
            for path in env::split_paths(&list) {
                if path.is_dir() {
                    folder::print(family, &path)
                } else {
                    print_file(&compiler, &path)
                }
            }
        } else {
            let own = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/shaders/glsl");
            files(own.as_ref()).iter().for_each(|path| print_file(&compiler, path));
            print_functions(&compiler);
        }
    }
}
