//! What a call through the C interface costs, beside the Rust methods that it wraps.

use std::hint::black_box;

use subnormal::{Arch, Env, F32, batch};
use subnormal_benches::{Ratio, Table};
use subnormal_c::{SUBNORMAL_ARCH_X86, SubnormalEnv, SubnormalStatus};
use subnormal_conformance::oracle::cases::Rng;

/// Too many for the branch predictor to learn.
const COUNT: usize = 1 << 18;

type Scalar = unsafe extern "C" fn(&mut SubnormalEnv, F32, F32, &mut F32) -> SubnormalStatus;
type Fast = unsafe extern "C" fn(&mut SubnormalEnv, F32, F32) -> F32;
type Batch = unsafe extern "C" fn(
    &mut SubnormalEnv,
    *const F32,
    *const F32,
    *mut F32,
    usize,
) -> SubnormalStatus;

fn c_env() -> SubnormalEnv {
    let size = size_of::<SubnormalEnv>() as u32;
    SubnormalEnv {
        size,
        arch: SUBNORMAL_ARCH_X86,
        round: 0,
        tininess: 0,
        flush: 0,
        flags: 0,
        host_fpu: 0,
    }
}

/// Normal numbers with random signs, and exponents within ten of zero.
fn operands(seed: u64) -> Vec<F32> {
    let mut rng = Rng::new(seed);
    let mut draw = || rng.bits(32) as u32 & 0x807F_FFFF | (rng.between(117, 137) as u32) << 23;
    (0..COUNT).map(|_| F32::from_bits(draw())).collect()
}

/// Adds one operation's rows: a case at a time, four lanes at a time, and a whole array.
fn rows(
    table: &mut Table,
    name: &str,
    (c_scalar, c_fast, c_batch): (Scalar, Fast, Batch),
    scalar: impl Fn(&mut Env, F32, F32) -> F32,
    batch: impl Fn(&mut Env, &[F32], &[F32], &mut [F32]),
) {
    let (a, b) = (operands(1), operands(2));
    let (mut env, mut c_env) = (Env::new(Arch::X86), c_env());
    let (mut theirs, mut ours) = (a.clone(), a.clone());
    let (mut fast_env, mut fast) = (c_env, a.clone());
    if let Some(row) = table.row(&format!("{name}/scalar"), COUNT) {
        let row = row.peer("Rust", || {
            for ((&a, &b), out) in a.iter().zip(&b).zip(&mut theirs) {
                *out = scalar(black_box(&mut env), a, b);
            }
        });
        let row = row.ours("C, fast", || {
            for ((&a, &b), out) in a.iter().zip(&b).zip(&mut fast) {
                // SAFETY: the environment is a reference.
                *out = unsafe { black_box(c_fast)(&mut fast_env, a, b) };
            }
        });
        let row = row.ours("C", || {
            for ((&a, &b), out) in a.iter().zip(&b).zip(&mut ours) {
                // SAFETY: the arguments are references.
                unsafe { black_box(c_scalar)(&mut c_env, a, b, out) };
            }
        });
        row.run();
    }
    for length in [4, COUNT] {
        let Some(row) = table.row(&format!("{name}/batch/{length}"), COUNT) else { continue };
        let pieces = || a.chunks(length).zip(b.chunks(length));
        let row = row.peer("Rust", || {
            for ((a, b), out) in pieces().zip(theirs.chunks_mut(length)) {
                batch(black_box(&mut env), a, b, out);
            }
        });
        let row = row.ours("C", || {
            for ((a, b), out) in pieces().zip(ours.chunks_mut(length)) {
                // SAFETY: each array has `length` elements.
                unsafe { c_batch(&mut c_env, a.as_ptr(), b.as_ptr(), out.as_mut_ptr(), length) };
            }
        });
        row.run();
    }
    assert!(theirs.iter().map(|x| x.to_bits()).eq(ours.iter().map(|x| x.to_bits())));
}

fn main() {
    let mut table = Table::new("The C library", Ratio::Multiple);
    macro_rules! operation {
        ($name:ident, $scalar:ident, $fast:ident, $batch:ident) => {{
            unsafe extern "C" {
                fn $scalar(
                    env: &mut SubnormalEnv,
                    a: F32,
                    b: F32,
                    out: &mut F32,
                ) -> SubnormalStatus;
                fn $fast(env: &mut SubnormalEnv, a: F32, b: F32) -> F32;
                fn $batch(
                    env: &mut SubnormalEnv,
                    a: *const F32,
                    b: *const F32,
                    out: *mut F32,
                    count: usize,
                ) -> SubnormalStatus;
            }
            let batch = |env: &mut Env, a: &[F32], b: &[F32], out: &mut [F32]| {
                batch::with(env).$name(a, b, out)
            };
            rows(&mut table, stringify!($name), ($scalar, $fast, $batch), Env::$name, batch);
        }};
    }
    operation!(add, subnormal_add, subnormal_fast_add, subnormal_batch_add);
    operation!(mul, subnormal_mul, subnormal_fast_mul, subnormal_batch_mul);
    operation!(div, subnormal_div, subnormal_fast_div, subnormal_batch_div);
}
