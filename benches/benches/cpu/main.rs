//! The operations through the number types, `Env` and `batch`, beside the peers that have them.
//!
//! Rows are named `scalar/OPERATION/MIX` and `batch/OPERATION/MIX`, so `-- /add/` picks one
//! operation and `-- /normal` one mix. Operations are binary32's, unless they start with `f64_`,
//! `f16_` or `bf16_`. The peers are Berkeley SoftFloat through `softfloat-sys`, the `softfloat`
//! crate and `rustc_apfloat`. `Env` is x86's, chosen at run time, with its flags.
//!
//! Rows that start with `host/`, `lanes/` and `dropin/` time `Env::host_fpu`, short vectors, and the
//! C library that has Berkeley's interface.

#[macro_use]
mod rows;

mod binary32;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod dropin;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod emulators;
mod formats;
mod mixes;

use rows::Section;
use subnormal_benches::{Ratio, Table};

fn main() {
    let mut table = Table::new("CPU", Ratio::Speedup);
    for interface in ["scalar", "batch"] {
        let mut section = Section { table: &mut table, interface };
        binary32::arithmetic(&mut section);
        binary32::comparisons(&mut section);
        binary32::conversions(&mut section);
        formats::binary64(&mut section);
        formats::binary16(&mut section);
        formats::bfloat16(&mut section);
    }
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    {
        emulators::host_fpu(&mut table);
        emulators::four_lanes(&mut table);
        dropin::every_function(&mut table);
    }
}
