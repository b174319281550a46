//! At `vulkan` accuracy, what no float mode binds stays native, and only what one binds is refused.

use spirv::Op;
use subnormal_lowering::{Accuracy, Denorm, Options, Round, Target, Treatment, lower};
use subnormal_testkit::{assemble, compile, disassemble, flushing_devices};

use crate::flow::assembly;
use crate::flush::flushing;
use crate::modes::{before, declaring};
use crate::modules::extended;
use crate::support::{
    GOOD_TARGET, count, each_strategy, has_recent_tools, lowered, rows, run, shader,
};

fn lax() -> Options {
    Options { accuracy: Accuracy::Vulkan, ..Options::default() }
}

#[test]
fn cooperative_matrices_stay_native() {
    if !has_recent_tools("cooperative matrices") {
        return;
    }
    let matrices =
        "%Matrix = OpTypeCooperativeMatrixKHR %float %u3 %u2 %u2 %u2\n%m = OpConstantNull %Matrix";
    let body = "%product = OpCooperativeMatrixMulAddKHR %Matrix %m %m %m
        %scaled = OpMatrixTimesScalar %Matrix %product %a\n%result = OpFAdd %float %a %b";
    let module = extended("CooperativeMatrixKHR", "SPV_KHR_cooperative_matrix", matrices, body);
    for options in [lax(), flushing(None)] {
        let lowered = lower(&module, &options).unwrap();
        assert!(lowered.report.changed && lowered.report.count(Treatment::Native) == 2);
        assert_eq!(count(&lowered.words, Op::MatrixTimesScalar), 1);
    }
}

#[test]
fn unlisted_instructions_stay_as_they_are() {
    let body = "put(subgroupAdd(X(0))); put(subgroupMul(X(0))); put(unpackUnorm2x16(packSnorm4x8(V4(0))));";
    let module = compile(&shader(4, body));
    assert_eq!(lowered(&module, &lax()), module);
    // Conversions from integers must round by the mode, where there is one.
    let module = compile(&shader(1, "put(float(n));"));
    assert_eq!(lowered(&module, &lax()), module);
    let truncating = lowered(&module, &Options { round: Some(Round::Zero), ..lax() });
    assert!(count(&module, Op::ConvertUToF) > 0 && count(&truncating, Op::ConvertUToF) == 0);
}

#[test]
fn an_atomic_is_replaced_only_for_a_mode_that_binds_it_and_that_the_device_lacks() {
    let target = Some(Target { denorm_preserve: true, ..GOOD_TARGET });
    let cases = [
        ("Add", "DenormFlushToZero 32", true),
        ("Add", "RoundingModeRTZ 32", true),
        ("Add", "DenormPreserve 32", false),
        ("Min", "DenormFlushToZero 32", true),
        ("Min", "RoundingModeRTZ 32", false),
    ];
    for (kind, mode, is_replaced) in cases {
        let body = format!("%result = OpAtomicF{kind}EXT %float %a_pointer %u1 %u0 %b");
        let needs = match kind {
            "Add" => {
                "OpCapability AtomicFloat32AddEXT\nOpExtension \"SPV_EXT_shader_atomic_float_add\""
            }
            _ => {
                "OpCapability AtomicFloat32MinMaxEXT\nOpExtension \"SPV_EXT_shader_atomic_float_min_max\""
            }
        };
        let text = declaring(&before(&assembly("", &body), "%glsl =", needs), &[mode]);
        let options = Options { declared_only: true, target, ..lax() };
        let output = lowered(&assemble(&text, "vulkan1.1"), &options);
        assert_eq!(count(&output, Op::AtomicCompareExchange) == 1, is_replaced, "{kind} {mode}");
    }
}

#[test]
fn packing_halves_rounds_as_the_device_does_and_keeps_subnormals() {
    let module = compile(&shader(2, "putBits(packHalf2x16(V2(0)));"));
    let mut rows = rows::<2>(3, 2048);
    rows.extend((0..64).map(|n| [f32::from_bits(0x47C3_5000), n as f32 * 9.3e-7]));
    rows.retain(|row| !row.iter().any(|x| x.is_nan()));
    rows.drain(..rows.len() % 64);
    for (device, options) in each_strategy(&module, 0) {
        let output = lowered(&module, &Options { accuracy: Accuracy::Vulkan, ..options });
        let [native, ours] =
            [&module, &output].map(|module| run(device, module, &rows, 2 * rows.len()));
        for ((&x, native), ours) in rows.as_flattened().iter().zip(native).zip(ours) {
            let was_flushed = native as u32 & 0x7FFF == 0 && x.abs() >= 2f32.powi(-24);
            let truncated = native + (x.abs() * 2f32.powi(24)).floor();
            assert_eq!(ours, if was_flushed { truncated } else { native }, "{x:e}");
        }
    }
    // A device that saturates and flushes, played by a constant in place of its instruction.
    let options = Options { denorm: Some(Denorm::Preserve), ..lax() };
    let play = |line: &str| match line
        .split_once(" = OpExtInst ")
        .filter(|_| line.contains("PackHalf2x16"))
    {
        Some((id, _)) => format!("{id} = OpCopyObject %uint %saturated\n"),
        None if line.contains("%main = OpFunction") => {
            format!("%saturated = OpConstant %uint 0x7BFF\n{line}\n")
        }
        None => format!("{line}\n"),
    };
    let played: String = disassemble(&lowered(&module, &options)).lines().map(play).collect();
    let rows = [[0x47C3_5000, 0x387C_0000].map(f32::from_bits); 64];
    let got = run(flushing_devices()[0], &assemble(&played, "vulkan1.1"), &rows, 128);
    assert_eq!(got[..2], [0x7BFF as f32, 0x03F0 as f32]);
}
