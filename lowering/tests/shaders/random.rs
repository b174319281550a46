//! Random programs against the host's FPU. `SUBNORMAL_SHADERS=N` runs N of each kind.

use subnormal_lowering::{Inline, Options};
use subnormal_testkit::{Driver, compile, flushing_devices, optimize};

use crate::generator::{INPUTS, Program, expressions};
use crate::support::{
    assert_exact, each_strategy, first_difference, lowered, rows, run, shader, strategies,
};

fn count() -> u64 {
    std::env::var("SUBNORMAL_SHADERS").map_or(6, |count| count.parse().unwrap())
}

fn programs_stay_exact(first_seed: u64, prepare: fn(&[u32]) -> Vec<u32>) {
    let first = flushing_devices()[0];
    for seed in first_seed..first_seed + count() {
        let demanding = seed % 2 == 0 && first.driver == Driver::CondaLavapipe;
        let (program, rows) = (Program::new(seed, 12, demanding), rows::<INPUTS>(seed, 4096));
        let expected: Vec<f32> =
            rows.iter().enumerate().flat_map(|(n, row)| program.evaluate(n, row)).collect();
        let module = prepare(&compile(&program.source));
        let native = run(first, &module, &rows, expected.len());
        assert!(first_difference(&native, &expected).is_some(), "right without lowering");

        let mut runs: Vec<_> = each_strategy(&module, seed as usize).collect();
        if demanding {
            runs = strategies(first).map(|options| (first, options)).into();
        }
        for (device, options) in runs {
            let inline = [Inline::Auto, Inline::Always, Inline::Never][seed as usize / 2 % 3];
            let options = Options { inline, ..options };
            let context = format_args!("{options:?}\nseed {seed}:\n{}", program.source);
            assert_exact(device, &lowered(&module, &options), &rows, &expected, &context);
        }
    }
}

/// In a long program one small input trips a guard for all, which hides a bound that is too low.
#[test]
fn short_expressions_near_the_bounds_of_their_guards() {
    let device = flushing_devices()[0];
    let [.., options] = strategies(device);
    for seed in 0..count() {
        let ((body, values), rows) = (expressions(seed, 24), rows::<4>(seed, 1 << 15));
        let expected: Vec<f32> = rows.iter().copied().flat_map(values).collect();
        let module = lowered(&compile(&shader(4, &body)), &options);
        assert_exact(device, &module, &rows, &expected, &format_args!("{body}"));
    }
}

#[test]
fn straight_from_glslang() {
    programs_stay_exact(0, <[u32]>::to_vec);
}

#[test]
fn after_spirv_opt() {
    programs_stay_exact(1 << 20, optimize);
}
