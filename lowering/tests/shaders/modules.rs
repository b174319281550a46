//! Modules of every kind and origin, what is reported of them, and what is refused.

use spirv::Op;
use subnormal_lowering::{Error, Inline, Options, Strategy, Treatment, lower, words_from_bytes};
use subnormal_testkit::{assemble, compile, compile_with, disassemble};
use subnormal_vulkan::Shader;

use crate::flow::assembly;
use crate::modes::{before, recent};
use crate::support::{
    assert_exact, assert_repaired, bytes, count, each_strategy, guarded, has_recent_tools,
    instructions, lowered, rows, shader,
};

pub const LIT: &str = include_str!("glsl/lit.frag");
const SUM: &str = "%result = OpFAdd %float %a %b";

fn both_ways() -> [Options; 2] {
    [Options::default(), guarded()]
}

#[test]
fn every_version_of_spirv() {
    let source = shader(2, "put(X(0) * X(1) + X(0));");
    for minor in 0..=6 {
        let module = compile_with("comp", &source, &["--target-env", &format!("spirv1.{minor}")]);
        for options in both_ways() {
            assert_eq!(lowered(&module, &options)[1], 0x0001_0000 | minor << 8);
        }
    }
}

#[test]
fn every_stage() {
    let stages = [
        ("vert", "", "gl_Position = x;"),
        (
            "tesc",
            "layout(vertices = 3) out;",
            "gl_out[gl_InvocationID].gl_Position = x; barrier();",
        ),
        ("tese", "layout(triangles) in;", "gl_Position = x;"),
        (
            "geom",
            "layout(points) in; layout(points, max_vertices = 1) out;",
            "gl_Position = x; EmitVertex();",
        ),
        ("task", "#extension GL_EXT_mesh_shader : require", "EmitMeshTasksEXT(uint(x.x), 1, 1);"),
        (
            "rahit",
            "#extension GL_EXT_ray_tracing : require",
            "if (x.x < x.y) ignoreIntersectionEXT;",
        ),
    ];
    for (stage, declarations, ending) in stages {
        let source = format!(
            "#version 460\n{declarations}\nlayout(binding = 0) uniform Data {{ vec4 data; }};
            void main() {{ vec4 x = data * data.yzwx; {ending} }}"
        );
        let module = compile_with(stage, &source, &["--target-env", "vulkan1.2"]);
        assert_eq!(count(&lowered(&module, &Options::default()), Op::FMul), 0);
        assert!(count(&lowered(&module, &guarded()), Op::Phi) > 0);
    }
}

#[test]
fn the_byte_order_is_kept() {
    let swapped = |words: &[u32]| words.iter().map(|word| word.swap_bytes()).collect::<Vec<_>>();
    let module = compile_with("frag", LIT, &[]);
    let foreign = words_from_bytes(&bytes(&swapped(&module))).unwrap();
    assert_eq!(lower(&foreign, &guarded()).unwrap().words, swapped(&lowered(&module, &guarded())));
}

#[test]
fn debug_information_is_kept_and_gives_the_report_its_lines() {
    let line = LIT.lines().position(|line| line.contains("pow(")).unwrap() as u32 + 1;
    for flag in ["-g", "-gVS"] {
        let module = compile_with("frag", LIT, &[flag]);
        for options in both_ways() {
            let output = lowered(&module, &options);
            for op in [Op::String, Op::Name, Op::Source, Op::ModuleProcessed] {
                assert_eq!(count(&output, op), count(&module, op));
            }
            let (old, new) = (disassemble(&module), disassemble(&output));
            for marker in ["OpLine", "DebugLine", "DebugDeclare", "DebugScope"] {
                assert!(new.matches(marker).count() >= old.matches(marker).count());
            }
            let report = lower(&module, &options).unwrap().report;
            let pow = report.operations.iter().find(|tally| tally.name == "Pow").unwrap();
            assert_eq!((pow.treatment, pow.count), (Treatment::Exact, 1));
            let lines: Vec<_> = pow.lines.iter().map(|at| (&*at.file, at.line)).collect();
            assert_eq!(lines, [("shader.frag", line)]);
            assert_eq!(
                [report.bytes_before, report.bytes_after],
                [4 * module.len(), 4 * output.len()]
            );
        }
    }
}

#[test]
fn a_module_with_nothing_to_lower_comes_back_word_for_word() {
    let module =
        compile_with("comp", &shader(1, "put(X(0));").replace("void putBits", "//"), &["-gVS"]);
    for options in both_ways() {
        let lowered = lower(&module, &options).unwrap();
        assert!(lowered.words == module && !lowered.report.changed);
    }
}

#[test]
fn the_output_is_reproducible_and_can_be_lowered_again() {
    let module = compile(&shader(3, "put(X(0) * X(1) - X(2));"));
    let rows = rows::<3>(9, 1024);
    let expected: Vec<f32> = rows.iter().map(|[a, b, c]| a * b - c).collect();
    for (device, options) in each_strategy(&module, 0) {
        let once = lowered(&module, &options);
        assert_eq!(lower(&module, &options).unwrap().words, once);
        assert_exact(device, &lowered(&once, &options), &rows, &expected, &options);
    }
    let once = lowered(&module, &Options::default());
    assert_eq!(lowered(&once, &Options::default()), once);
}

#[test]
fn an_unknown_instruction_is_copied_and_reported() {
    const UNKNOWN: u32 = 0xFFF0;
    let body = "%sum = OpFAdd %float %a %b\n%odd = OpCopyObject %float %sum\n%result = OpFMul %float %odd %c";
    let mut module = assemble(&assembly("", body), "vulkan1.1");
    let (offset, ..) = instructions(&module).find(|&(_, op, _)| op == Op::CopyObject).unwrap();
    module[offset] = 4 << 16 | UNKNOWN;
    for options in both_ways() {
        let mut lowered = lower(&module, &options).unwrap();
        assert!(
            lowered
                .report
                .to_string()
                .ends_with("1 x opcode 65520: left to the device, which may flush")
        );
        let at =
            lowered.words.windows(4).position(|words| words == &module[offset..][..4]).unwrap();
        lowered.words[at] = 4 << 16 | Op::CopyObject as u32;
        assert_eq!(subnormal_testkit::validate(&lowered.words), Ok(()));
    }
}

#[test]
fn untyped_pointers_and_modes_that_take_ids() {
    if !has_recent_tools("untyped pointers") {
        return;
    }
    let body = "%sum = OpFAdd %float %a %b
        %place = OpUntypedAccessChainKHR %Untyped %block %outputs %u0 %n
        OpStore %place %sum\n%back = OpLoad %float %place\n%result = OpFMul %float %back %c";
    let text = recent(&assembly("%Untyped = OpTypeUntypedPointerKHR StorageBuffer", body));
    let text = before(
        &text,
        "%glsl =",
        "OpCapability UntypedPointersKHR\nOpExtension \"SPV_KHR_untyped_pointers\"",
    );
    let text = text.replace("Mode %main LocalSize 64 1 1", "ModeId %main LocalSizeId %u2 %u1 %u1");
    let output = lowered(&assemble(&text, "vulkan1.3"), &guarded());
    assert_eq!(count(&output, Op::ExecutionModeId), 1);
    assert!(count(&output, Op::SelectionMerge) >= 2);
}

#[test]
fn specialization_constants_stay_specializable() {
    let constants = "layout(constant_id = 0) const float GAIN = 1.0;
        const double WIDE = double(GAIN);
        float narrowed() { return float(WIDE * 0.5lf); }";
    let body = "dvec2 pair = dvec2(WIDE, 2.0lf); put(X(0) * GAIN); put(float(pair.x * pair.y)); put(narrowed());";
    let module = compile(&before(&shader(1, body), "void main", constants));
    assert!(count(&module, Op::SpecConstantOp) > 0);
    let report = lower(&module, &Options::default()).unwrap().report;
    let conversions = report.operations.iter().filter(|tally| tally.name == "OpFConvert");
    let conversions: usize = conversions.map(|tally| tally.count).sum();
    assert_eq!((conversions, report.count(Treatment::Native)), (4, 0));
    for (device, options) in each_strategy(&module, 0) {
        let words = &lowered(&module, &options);
        let shader = Shader { words, entry: c"main", constants: &[(0, 6)] };
        let got = device.run(shader, &[&[3f32.to_bits(); 64], &[0; 192]], 1).unwrap();
        assert_eq!(got, [18, 12, 3].repeat(64), "{options:?}");
    }
}

#[test]
fn a_computed_constant_that_must_remain_one_is_refused() {
    let declarations = "%gain = OpSpecConstant %float 0.3
        %vec2 = OpTypeVector %float 2
        %rounded = OpSpecConstantOp %float QuantizeToF16 %gain
        %pair = OpSpecConstantComposite %vec2 %gain %rounded
        %coarse = OpSpecConstantOp %float CompositeExtract %pair 1
        %Private = OpTypePointer Private %float";
    let body = "%result = OpFMul %float %a %coarse";
    assert_repaired(&assemble(&assembly(declarations, body), "vulkan1.1"), |[a, _, _]| {
        vec![a * (1229.0 / 4096.0)]
    });
    let declarations = format!("{declarations}\n%kept = OpVariable %Private Private %coarse");
    let module = assemble(&assembly(&declarations, body), "vulkan1.1");
    let (at, ..) = instructions(&module).find(|&(_, op, _)| op == Op::SpecConstantOp).unwrap();
    let error = lower(&module, &Options::default()).unwrap_err();
    assert!(matches!(error, Error::Unsupported { offset, .. } if offset == at), "{error}");
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name_and_place() {
    let source = "#version 450
        #extension GL_EXT_shader_atomic_float : require
        layout(binding = 0) buffer Data { float term; }; layout(binding = 1, r32f) uniform image1D totals;
        void main() { imageAtomicAdd(totals, 0, term * term); }";
    let module = compile_with("comp", source, &["-g"]);
    let (offset, ..) = instructions(&module).find(|&(_, op, _)| op == Op::AtomicFAddEXT).unwrap();
    let message = lower(&module, &Options::default()).unwrap_err().to_string();
    assert!(
        message
            .starts_with(&format!("cannot lower OpAtomicFAddEXT at word {offset} (shader.comp:4)"))
    );
    let options = Options { allow_native: true, ..guarded() };
    assert_eq!(count(&lowered(&module, &options), Op::AtomicFAddEXT), 1);
    let report = lower(&module, &options).unwrap().report;
    assert_eq!([Treatment::Exact, Treatment::Native].map(|kind| report.count(kind)), [1, 1]);
}

/// Assembly that needs a capability and its extension.
pub fn extended(capability: &str, extension: &str, declarations: &str, body: &str) -> Vec<u32> {
    let lines = format!("OpCapability {capability}\nOpExtension \"{extension}\"");
    assemble(&before(&assembly(declarations, body), "%glsl =", &lines), "vulkan1.1")
}

#[test]
fn arithmetic_that_no_routine_can_reach_is_refused() {
    if !has_recent_tools("cooperative matrices") {
        return;
    }
    let matrices = "%Matrix = OpTypeCooperativeMatrixKHR %float %u3 %u2 %u2 %u2
        %m = OpConstantNull %Matrix";
    let cases = [
        ("OpCooperativeMatrixMulAddKHR", "%Matrix %m %m %m"),
        ("OpMatrixTimesScalar", "%Matrix %m %a"),
        ("OpGroupFAddNonUniformAMD", "%float %u3 Reduce %a"),
    ];
    for (instruction, operands) in cases {
        let body = format!("%odd = {instruction} {operands}\n{SUM}");
        let module =
            extended("CooperativeMatrixKHR", "SPV_KHR_cooperative_matrix", matrices, &body);
        let error = lower(&module, &Options::default()).unwrap_err();
        assert!(
            matches!(&error, Error::Unsupported { name, .. } if name == instruction),
            "{error}"
        );
    }
}

#[test]
fn conversions_of_the_newer_narrow_floats() {
    if !has_recent_tools("bfloat16 and 8-bit floats") {
        return;
    }
    let body = "%narrow = OpFConvert %Narrow %a\n%result = OpFConvert %float %narrow";
    // Bfloat16 shares the subnormal range of f32, which is far below that of 8-bit floats.
    let kinds = [
        ("BFloat16TypeKHR", "SPV_KHR_bfloat16", "16 BFloat16KHR", Treatment::Exact, 0),
        ("Float8EXT", "SPV_EXT_float8", "8 Float8E4M3EXT", Treatment::SubnormalSafe, 2),
    ];
    for (capability, extension, format, treatment, left) in kinds {
        let module =
            extended(capability, extension, &format!("%Narrow = OpTypeFloat {format}"), body);
        assert_eq!(count(&lowered(&module, &guarded()), Op::FConvert), left);
        assert_eq!(lower(&module, &guarded()).unwrap().report.count(treatment), 2);
    }
}

#[test]
fn emitted_code() {
    let code = |body: &str, options: Options| {
        let text = disassemble(&lowered(&assemble(&assembly("", body), "vulkan1.1"), &options));
        let lines = text.lines().skip_while(|line| !line.contains("OpLoad %float")).skip(7);
        lines.map(|line| line.trim().to_owned() + "\n").collect::<String>()
    };
    let scaled = Options { strategy: Some(Strategy::Scaled), ..guarded() };
    let called = Options { inline: Inline::Never, ..guarded() };
    let choice = "%less = OpFOrdLessThan %bool %a %b\n%result = OpSelect %float %less %b %c";
    let region = "%product = OpFMul %float %a %b\n%result = OpFAdd %float %product %c";
    insta::assert_snapshot!("scaled_sum", code(SUM, scaled));
    insta::assert_snapshot!(
        "guarded_region",
        code(region, called).split("OpFunctionEnd").next().unwrap()
    );
    insta::assert_snapshot!("integer_comparison", code(choice, Options::default()));
}
