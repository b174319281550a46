//! Shaders whose guards, or whose scaled functions, have a trap in them.

use subnormal_codegen::Function;
use subnormal_lowering::{Accuracy, Denorm, Options};
use subnormal_testkit::{Driver, TestDevice, compile, flushing_devices};

use crate::support::{GROUP, assert_exact, each_strategy, lowered, rows, run, shader, strategies};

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
        ("max(X(0), 1e-45) + X(1)", [0, 5], 0),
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

/// Each function of two inputs, in a branch of its own so that it has its own guard.
fn functions_shader() -> (Vec<String>, Vec<u32>) {
    let call = |function: &Function| match (function, function.arity()) {
        (Function::Atan2, _) => "atan(X(0), X(1))".into(),
        (_, arity) => format!("{function:?}({})", ["X(0)", "X(1)"][..arity].join(", ")),
    };
    let name = |call: String| call.to_lowercase().replace("x(", "X(");
    let mut calls: Vec<_> = Function::ALL.iter().map(call).map(name).collect();
    calls.push("X(0) / X(1)".into());
    let body: String = calls.iter().map(|call| format!("if (n != ~0u) put({call});\n")).collect();
    (calls, compile(&shader(2, &body)))
}

/// Lowering again makes the scaling exact, and scales the device's functions once more.
#[test]
fn lowering_twice_changes_no_function() {
    let (calls, module) = functions_shader();
    let mut rows = rows::<2>(5, 4096);
    rows[0] = [0x0038_1DE7, 0x0038_1DE9].map(f32::from_bits);
    for (row, power) in rows[1..].iter_mut().zip(-170..-70) {
        *row = [power as f32 - 0.3, row[0]];
    }
    let pow = calls.iter().position(|call| call.starts_with("pow")).unwrap();
    for (device, options) in each_strategy(&module, 0) {
        let options = Options { accuracy: Accuracy::Vulkan, ..options };
        let once = lowered(&module, &options);
        let expected = run(device, &once, &rows, rows.len() * calls.len());
        assert_eq!(expected[pow], 1.0, "{:?} {options:?}", device.driver);
        assert_exact(device, &lowered(&once, &options), &rows, &expected, &(&calls, &options));
    }
}

/// A device that keeps subnormals must not see one on the fast path where the fallback flushes it.
#[test]
fn a_function_of_a_subnormal_is_that_of_zero_under_flush() {
    let (calls, module) = functions_shader();
    let [subnormals, zeros] = [0x8000_0005, 0x8000_0000].map(|x| [[f32::from_bits(x), 1.5]; GROUP]);
    let device = Driver::SystemLavapipe.device().expect("scripts/test installs lavapipe");
    let [.., guarded] = strategies(device);
    let module = lowered(&module, &Options { denorm: Some(Denorm::Flush), ..guarded });
    let expected = run(device, &module, &zeros, GROUP * calls.len());
    assert_exact(device, &module, &subnormals, &expected, &calls);
}
