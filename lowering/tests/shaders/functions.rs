//! Elementary functions as calls. The conformance crate holds each one to an independent reference.

use spirv::Op;
use subnormal::{F16, F32};
use subnormal_lowering::{Accuracy, Denorm, Options, Round, Treatment, lower};
use subnormal_testkit::{compile, disassemble, flushing_devices};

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
