//! The correctly rounded functions, beside CORE-MATH's.
//!
//! CORE-MATH uses the FPU's doubles, and its crate compiles it for this very CPU, with fused
//! multiply-adds. Ours use integers, and are compiled for any CPU of the architecture.

use std::hint::black_box;

use subnormal::F32;
use subnormal::batch::{self, Level};
use subnormal_benches::{Ratio, Table};

const CASES: usize = 1 << 18;

/// Operands that are spread evenly over a range, in no order.
fn operands([start, end]: [f32; 2], mut seed: u64) -> Vec<F32> {
    let mut next = || {
        seed = seed.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        F32::from(start + (end - start) * (seed >> 40) as f32 / (1 << 24) as f32)
    };
    (0..CASES).map(|_| next()).collect()
}

/// A loop over the operands, with a place of its own for the results.
fn each<'a>(
    x: &'a [F32],
    y: &'a [F32],
    function: impl Fn(F32, F32) -> F32 + 'a,
) -> impl FnMut() + 'a {
    let mut results = x.to_vec();
    move || {
        for ((result, &x), &y) in black_box(&mut results).iter_mut().zip(x).zip(y) {
            *result = function(x, y);
        }
    }
}

fn main() {
    let mut table = Table::new("Elementary functions", Ratio::Speedup);
    macro_rules! time {
        ($($method:ident($x:ident $(, $y:ident)?) = $peer:ident in $($range:expr),+;)*) => {$(
            for range @ [start, end] in [$($range),+] {
                let name = format!("{}/{start}..{end}", stringify!($method));
                if let Some(row) = table.row(&name, CASES) {
                    let (firsts, seconds) = (&operands(range, 1), &operands([-10.0, 10.0], 2));
                    let peer = |$x: F32, _second: F32| {
                        $(let $y = _second;)?
                        core_math::$peer($x.into() $(, $y.into())?).into()
                    };
                    let ours = |$x: F32, _second: F32| {
                        $(let $y = _second;)?
                        $x.$method($($y)?)
                    };
                    let mut row = row.peer("core-math", each(firsts, seconds, peer)).ours("F32", each(firsts, seconds, ours));
                    for level in Level::available().filter(|&level| level != Level::Portable) {
                        let (mut results, $x) = (firsts.clone(), firsts);
                        $(let $y = seconds;)?
                        let work = move || batch::on(level).$method($x, $($y,)? black_box(&mut results));
                        row = row.ours(&format!("{level:?}"), work);
                    }
                    row.run();
                }
            }
        )*};
    }
    let (ten, unit, positive) = ([-10.0, 10.0], [-1.0, 1.0], [0.0, 100.0]);
    time! {
        exp(x) = expf in ten, [-87.0, 87.0], [-0.01, 0.01];
        ln(x) = logf in positive, [0.0, 1.0], [0.99, 1.01];
        sin(x) = sinf in ten, [-1000.0, 1000.0], [-0.01, 0.01], [-1e9, 1e9];
        exp2(x) = exp2f in ten;
        exp10(x) = exp10f in ten;
        log2(x) = log2f in positive;
        log10(x) = log10f in positive;
        cos(x) = cosf in ten;
        powf(x, y) = powf in positive;
        rsqrt(x) = rsqrtf in positive;
        atan2(y, x) = atan2f in ten;
        hypot(x, y) = hypotf in ten;
        cbrt(x) = cbrtf in ten;
        atan(x) = atanf in ten;
        tan(x) = tanf in ten;
        exp_m1(x) = expm1f in ten;
        ln_1p(x) = log1pf in positive;
        asin(x) = asinf in unit;
        acos(x) = acosf in unit;
        sinh(x) = sinhf in ten;
        cosh(x) = coshf in ten;
        tanh(x) = tanhf in ten;
        asinh(x) = asinhf in ten;
        acosh(x) = acoshf in [1.0, 100.0];
        atanh(x) = atanhf in unit;
    }
}
