//! `host_fpu` and short vectors against the scalar integer routines, which use no FPU.

use std::array::from_fn;

use subnormal::batch::{self, Level};
use subnormal::catalog::Element;
use subnormal::host::Floors;
use subnormal::{Arch, Env, F16, F32, F64, Flags, Float, Rounding, lanes};

use crate::Samples;

impl Samples {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    /// Any environment, with or without the inexact flag.
    fn env(&mut self) -> Env {
        let any_rounding = self.pick(&Rounding::ALL);
        Env {
            rounding: self.pick(&[Rounding::NearestEven, any_rounding, any_rounding]),
            flush_inputs: self.below(4) == 0,
            flush_outputs: self.below(4) == 0,
            flags: self.pick(&[Flags::NONE, Flags::INEXACT]),
            ..Env::new(self.pick(&Arch::ALL))
        }
    }

    /// Three numbers around the limits of what the FPU is given, or else around 1.
    fn around_limits<F: Float>(&mut self) -> [F; 3] {
        let (format, floors) = (F::FORMAT, Floors::of(F::FORMAT));
        let highest = format.bias() as i32;
        let limits = [
            floors.term,
            floors.factor,
            floors.whole_factor,
            floors.residual,
            -floors.factor,
            highest,
        ];
        let limit = self.pick(&limits);
        let [a, b, c] = from_fn(|_| {
            let exponent = self.pick(&[limit, limit, 0]) + self.below(5) as i32 - 2;
            let bits = format.power_of_two(exponent.clamp(1 - highest, highest))
                | (self.pattern() % format.min_normal());
            let magnitude = if self.below(16) == 0 { 0 } else { bits };
            F::from_bits_u64(magnitude | (self.random() & format.sign()))
        });
        // Often the addend all but cancels the product, or the operands cancel each other.
        let nearly =
            |x: F, step: u64| F::from_bits_u64(x.to_bits_u64().wrapping_add(step).wrapping_sub(1));
        match self.below(4) {
            0 => [a, b, nearly(-(a * b), self.below(3))],
            1 => [a, nearly(-a, self.below(3)), c],
            _ => [a, b, c],
        }
    }

    fn hard<F: Float>(&mut self) -> [F; 3] {
        if self.below(2) == 0 {
            self.around_limits()
        } else {
            self.numbers::<F>().map(F::from_bits_u64)
        }
    }

    /// Columns of ordinary numbers, most often with one hard case among them.
    fn columns<F: Float>(&mut self, length: usize) -> [Vec<F>; 3] {
        let format = F::FORMAT;
        let mut ordinary =
            || format.power_of_two(self.below(5) as i32) | (self.pattern() % format.min_normal());
        let mut columns: [Vec<F>; 3] =
            from_fn(|_| (0..length).map(|_| F::from_bits_u64(ordinary())).collect());
        let lane = self.below(length as u64 * 3 / 2 + 1) as usize;
        if lane < length {
            columns
                .iter_mut()
                .zip(self.hard())
                .for_each(|(column, operand)| column[lane] = operand);
        }
        columns
    }
}

/// Calls `$check` for each operation that FPUs have, with the names of its operands.
macro_rules! for_each_on_host {
    ($check:ident) => {
        $check!(add(a, b));
        $check!(sub(a, b));
        $check!(mul(a, b));
        $check!(div(a, b));
        $check!(sqrt(a));
        $check!(mul_add(a, b, c));
        $check!(mul_sub(a, b, c));
        $check!(neg_mul_add(a, b, c));
        $check!(neg_mul_sub(a, b, c));
    };
}

fn scalars<F: Float>() {
    let mut samples = Samples(15);
    for _ in 0..200_000 {
        let (env, operands) = (samples.env(), samples.hard::<F>());
        macro_rules! check {
            ($method:ident($($x:ident),+)) => {
                let [$($x,)+ ..] = operands;
                let [found, expected] = [true, false].map(|host_fpu| {
                    let mut env = Env { host_fpu, ..env };
                    (env.$method($($x),+).to_bits_u64(), env.flags)
                });
                assert_eq!(found, expected, "{} of {:X?} in {env:?}", stringify!($method), operands.map(F::to_bits_u64));
            };
        }
        for_each_on_host!(check);
    }
}

#[test]
fn the_fpu_changes_no_bit_and_no_flag() {
    scalars::<F32>();
    scalars::<F64>();
}

/// Holds `$compute`, which gives a vector of results, to scalar calls on each lane of `$columns`.
macro_rules! check_vector {
    ($start:ident, $columns:ident, $method:ident($($x:ident),+), |$env:ident, $level:ident| $compute:expr) => {
        let [$($x,)+ ..] = &$columns;
        let (mut scalar, mut expected) = ($start, Vec::new());
        for lane in 0..$columns[0].len() {
            expected.push(scalar.$method($($x[lane]),+).to_raw());
        }
        for ($level, host_fpu) in Level::available().flat_map(|level| [(level, false), (level, true)]) {
            let mut $env = Env { host_fpu, ..$start };
            let found: Vec<_> = $compute.iter().map(|result| result.to_raw()).collect();
            let (name, env) = (stringify!($method), Env { flags: $start.flags, ..$env });
            assert_eq!((&found, $env.flags), (&expected, scalar.flags), "{name} of {:?}, {:?}, {env:?}", $columns, $level);
        }
    };
}

fn slices<F: Float>() {
    let mut samples = Samples(16);
    for length in (0..40).chain([200]).cycle().take(4000) {
        let (start, columns) = (samples.env(), samples.columns::<F>(length));
        macro_rules! check {
            ($method:ident($($x:ident),+)) => {
                check_vector!(start, columns, $method($($x),+), |env, level| {
                    let mut out = vec![F::default(); length];
                    batch::with(&mut env).on(level).$method($($x,)+ &mut out);
                    out
                });
            };
        }
        for_each_on_host!(check);
    }
}

#[test]
fn slices_of_any_length_equal_scalar_calls_with_or_without_the_fpu() {
    slices::<F32>();
    slices::<F64>();
}

fn arrays<F: Float, const N: usize>() {
    let mut samples = Samples(N as u64);
    for _ in 0..2000 {
        let (start, columns) = (samples.env(), samples.columns::<F>(N));
        let array = |column: &[F]| <[F; N]>::try_from(column).unwrap();
        macro_rules! check {
            ($method:ident($($x:ident),+)) => {
                check_vector!(start, columns, $method($($x),+), |env, level| {
                    lanes::with(&mut env).on(level).$method($(array($x)),+)
                });
            };
        }
        check!(mul_add(a, b, c));
        check!(div(a, b));
        check!(lt(a, b));
        check!(to_i64(a));

        let (a, b) = (array(&columns[0]), array(&columns[1]));
        let sums: [_; N] = from_fn(|lane| (a[lane] + b[lane]).to_bits_u64());
        assert_eq!(lanes::add(a, b).map(F::to_bits_u64), sums);
    }
}

#[test]
fn short_vectors_equal_scalar_calls_with_or_without_the_fpu() {
    arrays::<F32, 4>();
    arrays::<F32, 19>();
    arrays::<F64, 2>();
    arrays::<F64, 3>();
    arrays::<F16, 8>();
}

/// AVX-512's floats serve short vectors unasked, and AVX2 and SSE2 count leading zeros with floats.
#[cfg(target_arch = "x86_64")]
#[test]
fn without_host_fpu_no_vector_follows_the_hosts_modes() {
    /// Rounding down, with FTZ and DAZ.
    const HOSTILE: u32 = 0xBFC0;

    fn under_hostile_modes(level: Level, work: &mut dyn FnMut()) {
        let (mut saved, mut after) = (0_u32, 0_u32);
        // SAFETY: these only read and write MXCSR, which is restored. The library promises that the
        // work depends on none of it, and the call is opaque, so nothing else moves in between.
        unsafe {
            std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut saved, in(reg) &HOSTILE);
            std::hint::black_box(work)();
            std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut after, in(reg) &saved);
        }
        // With only SSE2, the compiler itself shifts by way of floats, and may raise a flag.
        assert!(after == HOSTILE || level == Level::Portable, "{level:?} left {after:X}");
    }

    fn check<F: Float>() {
        let mut samples = Samples(17);
        for length in [4, 16].repeat(500) {
            let (start, columns) = (samples.env(), samples.columns::<F>(length));
            macro_rules! check {
                ($method:ident($($x:ident),+)) => {
                    check_vector!(start, columns, $method($($x),+), |env, level| {
                        let mut out = vec![F::default(); length];
                        env.host_fpu = false;
                        under_hostile_modes(level, &mut || batch::with(&mut env).on(level).$method($($x,)+ &mut out));
                        out
                    });
                };
            }
            for_each_on_host!(check);
        }
    }
    check::<F32>();
    check::<F64>();
}
