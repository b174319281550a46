//! What emulators turn on for speed: the host's FPU, and short vectors.

use std::hint::black_box;

use softfloat_sys as sys;
use subnormal::batch::{self, Level};
use subnormal::{Arch, Env, F32, F64, Flags, Rounding, lanes};
use subnormal_benches::Table;
use subnormal_conformance::oracle::operation::Operation;

use crate::mixes::{Mix, Operands};

/// Calls `$row` for the arithmetic of both formats. The pattern binds the operands among three.
macro_rules! arithmetic {
    ($row:ident) => {
        arithmetic!($row, "", F32, float32_t: f32_add, f32_mul, f32_mulAdd, f32_div, f32_sqrt);
        arithmetic!($row, "f64_", F64, float64_t: f64_add, f64_mul, f64_mulAdd, f64_div, f64_sqrt);
    };
    ($row:ident, $prefix:literal, $F:ident, $boxed:ident: $add:ident, $mul:ident, $mul_add:ident, $div:ident, $sqrt:ident) => {
        $row!($prefix, $F, $boxed, $add, Add, add(a, b), [a, b, _]);
        $row!($prefix, $F, $boxed, $mul, Mul, mul(a, b), [a, b, _]);
        $row!($prefix, $F, $boxed, $mul_add, MulAdd, mul_add(a, b, c), [a, b, c]);
        $row!($prefix, $F, $boxed, $div, Div, div(a, b), [a, b, _]);
        $row!($prefix, $F, $boxed, $sqrt, Sqrt, sqrt(a), [a, _, _]);
    };
}

/// `Env::host_fpu` against Berkeley to nearest, which is its fastest mode.
pub fn host_fpu(table: &mut Table) {
    let host = |rounding| Env { host_fpu: true, rounding, ..Env::new(Arch::X86) };
    macro_rules! row {
        ($prefix:literal, $F:ident, $boxed:ident, $peer:ident, $operation:ident, $method:ident($($x:ident),+), [$($all:pat_param),+]) => {
            for (mix_name, mix) in Mix::ALL {
                let name = format!("host/{}{}/{mix_name}", $prefix, stringify!($method));
                let Some(row) = table.row(&name, mix.cases()) else { continue };
                let operands = Operands::<$F, $F>::new::<$F>(Operation::$operation, mix);
                let rounding = |mode| operands.each(host(mode), #[inline(always)] |env, $($all),+| env.$method($($x),+));
                let cleared = operands.each(host(Rounding::NearestEven), #[inline(always)] |env, $($all),+| {
                    env.flags = Flags::NONE;
                    (env.$method($($x),+), black_box(env.flags)).0
                });
                // SAFETY: Berkeley's functions take and return plain values, and its state is thread-local.
                let berkeley = operands.each((), |_, $($all),+| unsafe { sys::$peer($(sys::$boxed { v: $x.to_bits() }),+).v });
                row.peer("softfloat-sys", berkeley)
                    .ours("nearest", rounding(Rounding::NearestEven))
                    .ours("flags cleared", cleared)
                    .ours("toward zero", rounding(Rounding::TowardZero))
                    .ours("down", rounding(Rounding::Down))
                    .ours("up", rounding(Rounding::Up))
                    .run();
            }
        };
    }
    arithmetic!(row);
}

/// A loop that stores the result of `compute` for every four cases.
fn in_fours<'a, F: Copy>(
    (a, b, c): &'a (Vec<F>, Vec<F>, Vec<F>),
    env: Env,
    compute: impl Fn(&mut Env, [&[F; 4]; 3], &mut [F; 4]) + 'a,
) -> impl FnMut() -> Env + 'a {
    let mut results = a.clone();
    move || {
        let (mut env, [a, b, c]) = black_box((env, [a, b, c].map(|column| column.as_chunks().0)));
        for (((out, a), b), c) in results.as_chunks_mut().0.iter_mut().zip(a).zip(b).zip(c) {
            compute(&mut env, [a, b, c], out);
        }
        black_box(&mut results);
        env
    }
}

/// Four lanes at a time, against four scalar calls.
pub fn four_lanes(table: &mut Table) {
    let env = Env::new(Arch::X86);
    macro_rules! row {
        ($prefix:literal, $F:ident, $boxed:ident, $peer:ident, $operation:ident, $method:ident($($x:ident),+), [$($all:pat_param),+]) => {
            for (mix_name, mix) in [("normal", Mix::Normal), ("zeros", Mix::Zeros)] {
                let name = format!("lanes/{}{}/{mix_name}", $prefix, stringify!($method));
                let Some(row) = table.row(&name, mix.cases()) else { continue };
                let operands = Operands::<$F, $F>::new::<$F>(Operation::$operation, mix);
                let columns = &operands.columns;
                let slices = in_fours(columns, env, |env, [$($all),+], out| {
                    batch::with(env).$method($($x,)+ black_box(&mut out[..]))
                });
                let mut row = row.peer("scalar", operands.each(env, |env, $($all),+| env.$method($($x),+)));
                for (level, host_fpu) in Level::available().flat_map(|level| [(level, false), (level, true)]) {
                    let name = format!("{level:?}{}", if host_fpu { ", FPU" } else { "" });
                    row = row.ours(&name, in_fours(columns, Env { host_fpu, ..env }, move |env, [$($all),+], out| {
                        *out = lanes::with(env).on(level).$method($(*$x),+);
                    }));
                }
                row.ours("slices", slices).run();
            }
        };
    }
    arithmetic!(row);
}
