//! Shaders whose guards, or whose scaled functions, have a trap in them.

use subnormal_conformance::testing::{Driver, TestDevice, compile, flushing_devices};
use subnormal_lowering::{Denorm, Options};

use crate::support::{GROUP, assert_exact, lowered, shader, strategies};

/// The devices that flush, and one that keeps subnormals.
fn devices() -> impl Iterator<Item = &'static TestDevice> {
    flushing_devices().iter().copied().chain(Driver::SystemLavapipe.device())
}

/// Under flush, `max(x, 1e-40)` can be zero, so it does not keep a sum away from the subnormals.
#[test]
fn a_subnormal_constant_is_zero_under_flush() {
    let cases = [
        ("sqrt(X(0) * X(0) + max(X(1), 1e-40))", [0x2072_5836, 0], 0x2072_5836),
        ("max(X(0), 1e-40) + X(1)", [0, 5], 0),
        ("abs(X(0) < 1.0 ? 1e-40 : 2.0) + X(1)", [0, 5], 0),
    ];
    for (formula, inputs, expected) in cases {
        let module = compile(&shader(2, &format!("put({formula});")));
        let (rows, expected) =
            ([inputs.map(f32::from_bits); GROUP], [f32::from_bits(expected); GROUP]);
        for device in devices() {
            let [.., guarded] = strategies(device);
            let options = Options { denorm: Some(Denorm::Flush), ..guarded };
            assert_exact(device, &lowered(&module, &options), &rows, &expected, &formula);
        }
    }
}
