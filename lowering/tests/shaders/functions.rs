//! Elementary functions as calls. The conformance crate holds each one to an independent reference.

use spirv::Op;
use subnormal::{F16, F32};
use subnormal_lowering::{Accuracy, Denorm, Options, Round, Treatment, lower};
use subnormal_testkit::{compile, compile_with, disassemble, flushing_devices};

use crate::support::{assert_exact, count, guarded, lowered, rows, run, shader};

/// A function by way of doubles. That rounds twice, which matters to one operand in 2^29.
fn rounded(function: fn(f64) -> f64, x: f32) -> f32 {
    function(x.into()) as f32
}

#[test]
fn each_component_of_a_vector_takes_its_own_path() {
    let module = compile(&shader(3, "put(exp(V3(0))); put(exp(X(1) * 0.5));"));
    let rows = rows::<3>(8, 4096);
    let results = |&[x, y, z]: &[f32; 3]| [x, y, z, y * 0.5].map(|x| rounded(f64::exp, x));
    let expected: Vec<f32> = rows.iter().flat_map(results).collect();
    let portable = lowered(&module, &Options::default());
    for device in flushing_devices() {
        assert_exact(device, &portable, &rows, &expected, &"no target");
    }
    let device = flushing_devices()[0];
    let probed = Options { target: Some(device.profile().target), ..Options::default() };
    assert_exact(device, &lowered(&module, &probed), &rows, &expected, &probed);
}

#[test]
fn independent_calls_split_a_region_only_once() {
    let body = "float x = X(0), y = X(1), z = X(2);
        float sum = exp(x * y) * z + exp(y * z) * x + exp(z * x) * y;
        outputs[n] = sum * x;";
    let module = compile(&shader(3, body));
    assert_eq!(lower(&module, &guarded()).unwrap().report.guards, 2);
}

/// The chain is longer than arithmetic is deferred for, and goes through memory, bits and selects.
#[test]
fn deferred_arithmetic_keeps_its_order_among_loads_and_stores() {
    let turn = "outputs[n] = x * y; x = exp(-abs(outputs[n])) * z; outputs[n] = y + x;
        y = x < y ? outputs[n] * y : uintBitsToFloat(floatBitsToUint(x) ^ 1) - z; z = z * 0.75 + outputs[n];";
    let body =
        format!("float x = X(0), y = X(1), z = X(2); {} outputs[n] += x * y;", turn.repeat(5));
    let simulate = |&row: &[f32; 3]| {
        let [mut x, mut y, mut z] = row.map(F32::from);
        let mut stored = F32::ZERO;
        for _ in 0..5 {
            x = F32::from(rounded(f64::exp, -(x * y).abs().to_f32())) * z;
            stored = y + x;
            y = if x < y { stored * y } else { F32::from_bits(x.to_bits() ^ 1) - z };
            z = z * F32::from(0.75) + stored;
        }
        (stored + x * y).to_f32()
    };
    let (rows, device) = (rows::<3>(10, 2048), flushing_devices()[0]);
    let expected: Vec<f32> = rows.iter().map(simulate).collect();
    let options = Options { target: device.target(), ..guarded() };
    for debug_info in [&[][..], &["-gVS"]] {
        let module = lowered(&compile_with("comp", &shader(3, &body), debug_info), &options);
        assert_exact(device, &module, &rows, &expected, &debug_info);
    }
}

#[test]
fn a_module_has_each_accurate_path_once() {
    let size = |body: &str| lowered(&compile(&shader(2, body)), &guarded()).len();
    let once = size("put(sin(X(0)));");
    assert!(size(&format!("put({}X(0){});", "sin(".repeat(20), ")".repeat(20))) < once + 200);
    assert!(size("put(sin(X(0))); put(sin(V2(0)));") < once * 2);
}

#[test]
fn constant_operands_are_folded() {
    let body = "float big = 1e9, tiny = 1e-40; vec2 both = vec2(-93.4, 0.5);
        put(sin(big)); put(pow(tiny, 0.5)); put(tanh(both)); put(X(0) * X(0));";
    let (module, device) = (compile(&shader(1, body)), flushing_devices()[0]);
    let module = lowered(&module, &guarded());
    assert_eq!(count(&module, Op::Function), count(&compile(&shader(1, body)), Op::Function));
    let expected =
        [f32::from_bits(0x3F0B_BC65), 1e-40f32.sqrt(), -1.0, rounded(f64::tanh, 0.5), 4.0];
    assert_exact(device, &module, &[[2.0]; 64], &expected.repeat(64), &"folded");
}

#[test]
fn they_are_exact_only_at_exact_accuracy() {
    let module = compile(&shader(2, "put(pow(X(0), X(1)));"));
    for (accuracy, treatment) in
        [(Accuracy::Exact, Treatment::Exact), (Accuracy::Vulkan, Treatment::SubnormalSafe)]
    {
        let lowered = lower(&module, &Options { accuracy, ..guarded() }).unwrap();
        let tally = lowered.report.operations.iter().find(|tally| tally.name == "Pow").unwrap();
        assert_eq!((tally.count, tally.treatment), (1, treatment));
        assert_eq!(disassemble(&lowered.words).contains(" Pow "), accuracy == Accuracy::Vulkan);
    }
}

#[test]
fn they_obey_the_entry_points_modes() {
    let module = compile(&shader(1, "put(exp2(X(0)));"));
    // 2^0.75 is 3FD744FC and 0.79 of a last place, and 2^-130 is subnormal.
    let rows = [[[0.75]; 64], [[-130.0]; 64]].concat();
    for (denorm, round, expected) in [
        (Denorm::Flush, Round::Nearest, [0x3FD7_44FD, 0]),
        (Denorm::Preserve, Round::Zero, [0x3FD7_44FC, 0x0008_0000]),
    ] {
        let device = flushing_devices()[0];
        let target = Some(device.profile().target);
        let options =
            Options { denorm: Some(denorm), round: Some(round), target, ..Options::default() };
        let got = run(device, &lowered(&module, &options), &rows, rows.len());
        assert_eq!([got[0], got[64]].map(f32::to_bits), expected, "{options:?}");
    }
}

#[test]
fn a_subgroup_that_must_stay_together_votes_or_does_not_branch() {
    let voting = "float x = log(X(0)); put(subgroupMax(x) * 0.0 + x);";
    let shuffling = "put(subgroupShuffleXor(subgroupShuffleXor(log(X(0)), 1), 1));";
    let mut rows = rows::<1>(9, 1024);
    rows.iter_mut().for_each(|[x]| *x = if x.is_finite() { x.abs().max(1e-45) } else { 2.0 });
    let expected: Vec<f32> = rows.iter().map(|&[x]| rounded(f64::ln, x)).collect();
    for (body, votes) in [(voting, 1), (shuffling, 0)] {
        let extension = "#version 450\n#extension GL_KHR_shader_subgroup_shuffle : require";
        let source = shader(1, body).replace("#version 450", extension);
        let module = lowered(&compile(&source), &Options::default());
        assert_eq!(
            [Op::GroupNonUniformLogicalAnd, Op::SelectionMerge].map(|op| count(&module, op)),
            [votes; 2]
        );
        assert_exact(flushing_devices()[0], &module, &rows, &expected, &body);
    }
}

#[test]
fn a_function_of_halves_obeys_their_own_denorm_mode() {
    let flush = r#"#version 450
        #extension GL_EXT_spirv_intrinsics : require
        spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4465], 4460, 16);"#;
    let body = "f16vec2 x = unpackFloat2x16(floatBitsToUint(X(0)));
        putBits(packFloat2x16(f16vec2(sin(x.x), exp2(x.y))));";
    // A subnormal operand, and then -20, whose power of two is subnormal.
    let rows = [[f32::from_bits(0xCD00_03F0)]; 64];
    let device = flushing_devices().iter().find(|device| device.info().features.float16);
    for (head, expected) in [("#version 450", [1008.0, 16.0]), (flush, [0.0, 0.0])] {
        let module =
            lowered(&compile(&shader(1, body).replace("#version 450", head)), &Options::default());
        assert_exact(device.expect("lavapipe"), &module, &rows, &expected.repeat(64), &head);
    }
}

#[test]
fn a_function_of_halves_is_rounded_once() {
    let body =
        "f16vec2 x = unpackFloat2x16(floatBitsToUint(X(0))); putBits(packFloat2x16(sin(x)));";
    let module = lowered(&compile(&shader(1, body)), &Options::default());
    let rows: Vec<[f32; 1]> =
        (0..1 << 15).map(|n| [f32::from_bits((n + 0x8000) | (n % 0x7C00) << 16)]).collect();
    let sine = |bits: u32| {
        let result = F16::from_f64(F16::from_bits(bits as u16).to_f64().sin());
        F32::from_u16(result.to_bits()).to_f32()
    };
    let expected: Vec<f32> =
        rows.iter().flat_map(|[x]| [x.to_bits(), x.to_bits() >> 16].map(sine)).collect();
    let device = flushing_devices().iter().find(|device| device.info().features.float16);
    assert_exact(device.expect("lavapipe"), &module, &rows, &expected, &"halves");
}
