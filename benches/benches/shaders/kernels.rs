//! Single operations and one block of arithmetic, under each strategy and on each mix of data.

use std::cell::LazyCell;

use subnormal_benches::{Ratio, Table};
use subnormal_conformance::oracle::cases::Rng;
use subnormal_conformance::oracle::operation::Format;
use subnormal_testkit::{compile_with, optimize};

use crate::{device, lowered, strategies};

const INVOCATIONS: usize = 16_384;
const GROUPS: u32 = INVOCATIONS as u32 / 64;

/// Each kernel, and how often an invocation evaluates its expression.
const KERNELS: [(&str, usize); 4] = [("ADD", 2048), ("MUL", 2048), ("FMA", 2048), ("BLOCK", 128)];

/// Makes the operands of one invocation.
type Mix = fn(&mut Rng) -> [u32; 3];

const MIXES: [(&str, Mix); 5] = [
    ("normal", |rng| [(); 3].map(|()| normal(rng))),
    ("zeros", |rng| [(); 3].map(|()| if rng.one_in(4) { 0 } else { normal(rng) })),
    ("1%-subnormal", |rng| subnormal_one_in(100, rng)),
    ("50%-subnormal", |rng| subnormal_one_in(2, rng)),
    ("random-bits", |rng| [(); 3].map(|()| rng.bits(32) as u32)),
];

/// A random sign and fraction.
fn with_exponent(field: i32, rng: &mut Rng) -> u32 {
    (rng.bits(32) & !Format::F32.infinity()) as u32
        | field.cast_unsigned() << Format::F32.fraction_bits
}

pub fn normal(rng: &mut Rng) -> u32 {
    with_exponent(Format::F32.bias() + rng.between(-10, 10), rng)
}

fn subnormal_one_in(n: u32, rng: &mut Rng) -> [u32; 3] {
    if rng.one_in(n) {
        [with_exponent(0, rng), normal(rng), with_exponent(0, rng)]
    } else {
        [(); 3].map(|()| normal(rng))
    }
}

pub fn run() {
    let mut table = Table::new("Kernels, for each evaluation", Ratio::Multiple);
    for (kernel, repeats) in KERNELS {
        let mut jobs = None;
        let native = LazyCell::new(|| {
            optimize(&compile_with(
                "comp",
                include_str!("glsl/kernel.comp"),
                &[&format!("-D{kernel}")],
            ))
        });
        let prepare = |module: &[u32]| {
            let zeros = vec![0; INVOCATIONS * 4];
            device().prepare(module, &[&zeros, &zeros]).expect("a pipeline")
        };
        for (mix, operands) in MIXES {
            let Some(mut row) = table.row(&format!("kernel/{kernel}/{mix}"), INVOCATIONS * repeats)
            else {
                continue;
            };
            let (native, ours) = jobs.get_or_insert_with(|| {
                (
                    prepare(&native),
                    strategies()
                        .map(|(name, options)| (name, prepare(&lowered(&native, &options)))),
                )
            });
            let mut rng = Rng::new(1);
            for case in native.write(0).as_chunks_mut::<4>().0 {
                case[..3].copy_from_slice(&operands(&mut rng));
            }
            ours.iter_mut().for_each(|(_, job)| job.write(0).copy_from_slice(native.read(0)));

            row = row.peer("native", || native.dispatch(GROUPS).expect("a dispatch"));
            for (name, job) in ours.iter_mut() {
                row = row.ours(name, || job.dispatch(GROUPS).expect("a dispatch"));
            }
            row.run();
            // Only random bits make NaNs, whose payloads are free. Criterion may skip a column.
            let digests: Vec<_> = ours.iter().map(|(_, job)| job.read(1)).collect();
            let agree = digests.iter().all(|digest| *digest == digests[0]);
            assert!(
                agree || mix == "random-bits" || std::env::var_os("CRITERION").is_some(),
                "the strategies disagree"
            );
        }
    }
}
