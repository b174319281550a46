//! Lowered shaders beside native ones on one lavapipe thread, and the pass beside rspirv.
//!
//! ```text
//! cargo bench --bench shaders                   every row
//! cargo bench --bench shaders -- kernel/BLOCK/  rows whose names contain this
//! ```
//!
//! The rows are `kernel/`, `shader/`, `doubles/`, `flush/`, `compile/` and `pass/`.

mod compiling;
mod doubles;
mod flush;
mod kernels;
mod whole;

use subnormal_lowering::{Options, Strategy, lower};
use subnormal_testkit::{TestDevice, flushing_devices};

/// The device with a fused fma if it is installed, else the next that flushes.
fn device() -> &'static TestDevice {
    flushing_devices()[0]
}

/// The options for the device, with the strategy forced or automatic.
fn targeted(strategy: Option<Strategy>) -> Options {
    let target =
        if strategy.is_some() { device().target() } else { Some(device().profile().target) };
    Options { strategy, target, ..Options::default() }
}

/// Each strategy with the device's target, then the default, which has no target.
fn strategies() -> [(&'static str, Options); 4] {
    [
        ("guarded", targeted(Some(Strategy::Guarded))),
        ("scaled", targeted(Some(Strategy::Scaled))),
        ("integer", targeted(Some(Strategy::Integer))),
        ("no target", Options::default()),
    ]
}

fn lowered(module: &[u32], options: &Options) -> Vec<u32> {
    lower(module, options).expect("a benchmark's shader lowers").words
}

fn main() {
    // SAFETY: no other thread exists yet.
    unsafe {
        std::env::set_var("LP_NUM_THREADS", "1");
        std::env::set_var("MESA_SHADER_CACHE_DISABLE", "true");
    }
    println!("{}", device().info());
    kernels::run();
    whole::run();
    doubles::run();
    flush::run();
    compiling::first_dispatch();
    compiling::pass();
}
