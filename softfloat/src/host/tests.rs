//! That the FPU is really used where it may be. The conformance crate checks its results in bulk.

use super::run;
use crate::catalog::{Kernel, kernels};
use crate::machine::{Pair, Word};
use crate::{Env, F32, Flags, Rounding};

/// The bits and the new flags that the FPU gives, if it takes the case.
fn on_host<K: Kernel>(env: Env, operands: [f32; 3]) -> Option<(u32, u32)> {
    let words = operands.map(|operand| Pair::extend(Word(operand.to_bits())));
    run::<K, _, u32>(&env, words)
        .map(|(value, flags)| (value.low.0, flags.map_or(0, |flags| flags.0)))
}

fn rounding(rounding: Rounding) -> Env {
    Env { rounding, ..Env::default() }
}

#[test]
fn ordinary_sums_and_zeros_are_taken_in_the_directed_modes() {
    let add = on_host::<kernels::add<F32>>;
    let tiny = 2.0_f32.powi(-30);
    assert_eq!(add(rounding(Rounding::NearestEven), [1.0, tiny, 0.0]), Some((0x3F80_0000, 1)));
    assert_eq!(add(rounding(Rounding::Up), [1.0, tiny, 0.0]), Some((0x3F80_0001, 1)));
    assert_eq!(add(rounding(Rounding::TowardZero), [1.0, -tiny, 0.0]), Some((0x3F7F_FFFF, 1)));
    assert_eq!(add(rounding(Rounding::Down), [-1.0, -tiny, 0.0]), Some((0xBF80_0001, 1)));
    assert_eq!(add(rounding(Rounding::Down), [1.0, -1.0, 0.0]), Some((0x8000_0000, 0)));
    assert_eq!(add(rounding(Rounding::Up), [0.0, -0.0, 0.0]), Some((0, 0)));
    assert_eq!(add(rounding(Rounding::NearestAway), [1.0, 1.0, 0.0]), None);
}

#[test]
fn a_product_is_taken_down_to_its_floor_and_up_to_the_highest_binade() {
    let env = Env { flags: Flags::INEXACT, ..Env::default() };
    let mul =
        |a, b| on_host::<kernels::mul<F32>>(env, [a, b, 0.0]).map(|(bits, _)| f32::from_bits(bits));
    let floor = 2.0_f32.powi(-63);
    assert_eq!(mul(floor, floor), Some(f32::MIN_POSITIVE));
    assert_eq!(mul(floor.next_down(), floor), None);
    assert_eq!(mul(0.0, f32::MAX), Some(0.0));
    assert_eq!(mul(0.5, f32::MAX), Some(f32::MAX / 2.0));
    assert_eq!(mul(1.0, 2.0_f32.powi(127)), None);
    assert_eq!(mul(0.0, f32::INFINITY), None);
}
