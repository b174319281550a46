//! The drop-in library's functions beside Berkeley's own. Both are called as C calls a shared
//! library, through a pointer.

use std::cell::LazyCell;
use std::path::Path;

use libloading::Library;
use subnormal_benches::Table;
use subnormal_conformance::oracle::operation::{Operation, Type};

use crate::mixes::{Mix, Operands};

/// On x86-64 every function can be called as this, since its arguments are in integer registers.
type Function = unsafe extern "C" fn(u64, u64, u64) -> u64;

macro_rules! functions {
    ($($name:ident)*) => { [$((stringify!($name), softfloat_sys::$name as *const ())),*] };
}

pub fn every_function(table: &mut Table) {
    let library = LazyCell::new(|| {
        let prefix = subnormal_testkit::install_dropin(Path::new(env!("CARGO_TARGET_TMPDIR")));
        // SAFETY: the library runs no code when it is loaded.
        unsafe { Library::new(prefix.join("lib/libsubnormal_softfloat.so")) }.unwrap()
    });
    let functions = functions! {
        f32_add f32_sub f32_mul f32_mulAdd f32_div f32_sqrt f32_rem f32_roundToInt f32_eq f32_lt f32_le
        f32_to_f16 f32_to_f64 f32_to_i32 f32_to_ui32 f32_to_i64 f32_to_ui64 f32_to_i32_r_minMag f32_to_i64_r_minMag
        i32_to_f32 ui32_to_f32 i64_to_f32 ui64_to_f32
        f64_add f64_sub f64_mul f64_mulAdd f64_div f64_sqrt f64_rem f64_roundToInt f64_eq f64_lt f64_le
        f64_to_f16 f64_to_f32 f64_to_i32 f64_to_ui32 f64_to_i64 f64_to_ui64 f64_to_i32_r_minMag f64_to_i64_r_minMag
        i32_to_f64 ui32_to_f64 i64_to_f64 ui64_to_f64
        f16_add f16_sub f16_mul f16_mulAdd f16_div f16_sqrt f16_rem f16_roundToInt f16_eq f16_lt f16_le
        f16_to_f32 f16_to_f64 f16_to_i32 f16_to_i32_r_minMag i32_to_f16
    };
    for (name, berkeley) in functions {
        for (mix_name, mix) in [("normal", Mix::Normal), ("repeated", Mix::Repeated)] {
            let Some(row) = table.row(&format!("dropin/{name}/{mix_name}"), mix.cases()) else {
                continue;
            };
            // Unused operands are zeros. As arguments, those ask for nearest-even and no inexact flag.
            let operation = Operation::named(name.trim_end_matches("_r_minMag")).unwrap();
            let operands = Operands::<u64, u64>::in_format(Type::F32, operation, mix);
            // SAFETY: both functions suit `Function`, and the variable is a `bool`.
            let (berkeley, ours, host_fpu) = unsafe {
                (
                    std::mem::transmute::<*const (), Function>(berkeley),
                    *library.get::<Function>(name.as_bytes()).unwrap(),
                    *library.get::<*mut bool>(b"subnormal_softfloat_hostFpu").unwrap(),
                )
            };
            let calls = |function: Function, on_host: bool| {
                // SAFETY: the functions take plain values, and no other thread computes.
                let mut each =
                    operands.each(function, |function, a, b, c| unsafe { function(a, b, c) });
                move || {
                    // SAFETY: as above.
                    unsafe { host_fpu.write(on_host) };
                    each()
                }
            };
            let row = row.peer("softfloat-sys", calls(berkeley, false));
            row.ours("drop-in", calls(ours, false)).ours("with the FPU", calls(ours, true)).run();
        }
    }
}
