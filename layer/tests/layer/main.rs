//! The layer under the real loader on real drivers, and above a mock driver for what those lack.

mod exports;
mod gpus;
mod mock;
mod on_drivers;
mod reported;
mod routes;
mod stack;
mod stored;
mod validity;

use std::path::PathBuf;

use subnormal_testkit::compile_with;

/// What a test's shader asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Asks {
    Nothing,
    Preserve,
    Flush,
    RoundToZero,
    /// `DenormPreserve` for an atomic on an image, which cannot be lowered.
    TooMuch,
    /// No mode, for that atomic.
    ImageAtomic,
    /// `DenormPreserve` for an f32 atomic on a buffer.
    PreservedAtomic,
    /// No mode, for an f32 atomic.
    Atomic,
    /// No mode, for `RelaxedPrecision` arithmetic.
    Relaxed,
    /// No mode, and floats are only moved.
    NoArithmetic,
    /// No mode, for doubles and a specialization constant.
    Doubles,
    /// `DenormPreserve` for those doubles.
    PreservedDoubles,
}

/// The layer's shared library, as it was built for these tests.
fn library() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(subnormal_layer::library_file())
}

/// A shader that replaces each pair of floats with their sum and product, or scales each double.
fn shader(asks: Asks) -> Vec<u32> {
    let defines: &[&str] = match asks {
        Asks::Nothing => &[],
        Asks::Preserve => &["-DMODE=4459", "-DCAPABILITY=4464"],
        Asks::Flush => &["-DMODE=4460", "-DCAPABILITY=4465"],
        Asks::RoundToZero => &["-DMODE=4463", "-DCAPABILITY=4468"],
        Asks::TooMuch => &["-DMODE=4459", "-DCAPABILITY=4464", "-DIMAGE"],
        Asks::ImageAtomic => &["-DIMAGE"],
        Asks::PreservedAtomic => &["-DMODE=4459", "-DCAPABILITY=4464", "-DATOMIC"],
        Asks::Atomic => &["-DATOMIC"],
        Asks::Relaxed => &["-DRELAXED"],
        Asks::NoArithmetic => &["-DSWAP"],
        Asks::Doubles => &[],
        Asks::PreservedDoubles => &["-DPRESERVE"],
    };
    let arguments = [defines, &["--target-env", "vulkan1.0"]].concat();
    let has_doubles = matches!(asks, Asks::Doubles | Asks::PreservedDoubles);
    let source =
        if has_doubles { include_str!("doubles.comp") } else { include_str!("pairs.comp") };
    compile_with("comp", source, &arguments)
}
