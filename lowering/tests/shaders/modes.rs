//! Execution modes and decorations: which are obeyed, which stay and which go.

use subnormal_lowering::{
    Accuracy, Denorm, Options, Round, Target, Treatment, lower, needs_lowering,
};
use subnormal_testkit::{assemble, compile, disassemble, flushing_devices, optimize};
use subnormal_vulkan::Shader;

use crate::composites::half;
use crate::flow::assembly;
use crate::support::{
    GOOD_TARGET, assert_exact, assert_repaired, each_strategy, first_difference, guarded,
    has_recent_tools, lowered, rows, run, shader,
};

const SUM: &str = "%result = OpFAdd %float %a %b";

/// Puts lines ahead of the first that has `anchor`.
pub fn before(text: &str, anchor: &str, lines: &str) -> String {
    assert!(text.contains(anchor), "{anchor}");
    text.replacen(anchor, &format!("{lines}\n{anchor}"), 1)
}

/// Declares float modes for `%main`, such as `DenormPreserve 32`.
pub fn declaring(text: &str, modes: &[&str]) -> String {
    let import = text.lines().find(|line| line.contains("OpExtInstImport")).unwrap();
    modes.iter().fold(
        before(text, import, "OpExtension \"SPV_KHR_float_controls\""),
        |text, mode| {
            let name = mode.split(' ').next().unwrap();
            let text = before(&text, "OpCapability", &format!("OpCapability {name}"));
            before(&text, "OpExecutionMode ", &format!("OpExecutionMode %main {mode}"))
        },
    )
}

fn lowered_text(text: &str, options: &Options) -> String {
    disassemble(&lowered(&assemble(text, "vulkan1.2"), options))
}

pub fn flushed(x: f32) -> f32 {
    if x.is_subnormal() { 0f32.copysign(x) } else { x }
}

/// Rounds toward zero. A product of two binary32 numbers is exact in binary64.
fn truncated(x: f64) -> f32 {
    let nearest = x as f32;
    f32::from_bits(nearest.to_bits() - u32::from(f64::from(nearest).abs() > x.abs()))
}

#[test]
fn a_function_is_copied_for_entry_points_with_different_modes() {
    let body = "put(outer(X(0), X(1)));";
    let functions = "float inner(float a, float b) { return a * b; }
        float outer(float a, float b) {
            float x = a;
            if (gl_NumWorkGroups.y == 1) x = inner(a, b);
            return x;
        }";
    let source = before(&shader(2, body), "void main", functions);
    let text = disassemble(&compile(&source));
    // `%main` becomes the function that three entry points share.
    let entry = |name: &str| {
        format!(
            "%{name} = OpFunction %void None %action\n%{name}_start = OpLabel
            %{name}_call = OpFunctionCall %void %main\nOpReturn\nOpFunctionEnd\n"
        )
    };
    let action = text.lines().find(|line| line.contains("OpTypeFunction %void")).unwrap();
    let action = action.split_whitespace().next().unwrap();
    let names = ["keep", "flush", "truncate"];
    let declared = declaring(&text, &["DenormFlushToZero 32", "RoundingModeRTZ 32"]);
    let repeat = |line: &str| match line.trim() {
        line if line.ends_with("Zero 32") => line.replace("main", "flush") + "\n",
        line if line.ends_with("RTZ 32") => line.replace("main", "truncate") + "\n",
        line if line.starts_with("OpE") && line.contains("%main") => {
            names.map(|name| line.replace("main", name) + "\n").concat()
        }
        line => format!("{line}\n"),
    };
    let text: String = declared.lines().map(repeat).chain(names.map(entry)).collect();
    let module = assemble(&text.replace("%action", action), "vulkan1.1");

    let rows = rows::<2>(4, 1024);
    let inputs: Vec<u32> = rows.as_flattened().iter().map(|x| x.to_bits()).collect();
    let formulas: [fn([f32; 2]) -> f32; 3] = [
        |[a, b]| a * b,
        |[a, b]| flushed(flushed(a) * flushed(b)),
        |[a, b]| truncated(f64::from(a) * f64::from(b)),
    ];
    for (device, options) in each_strategy(&module, 1) {
        let words = &lowered(&module, &options);
        for (entry, formula) in [c"keep", c"flush", c"truncate"].into_iter().zip(formulas) {
            let shader = Shader { words, entry, constants: &[] };
            let got = device.run(shader, &[&inputs, &[0; 1024]], 16).unwrap();
            let got: Vec<f32> = got.into_iter().map(f32::from_bits).collect();
            // Whether a result that rounds up to a normal number is flushed is open.
            let settled = |(&row, &got): (&[f32; 2], &f32)| match formula(row) {
                edge if entry == c"flush" && edge.abs() == f32::MIN_POSITIVE => got,
                result => result,
            };
            let expected: Vec<f32> = rows.iter().zip(&got).map(settled).collect();
            assert_eq!(first_difference(&got, &expected), None, "{entry:?} {options:?}");
        }
    }
}

#[test]
fn a_copy_keeps_the_wide_literals_of_a_switch() {
    let cases: String = (1..80u64).map(|case| format!(" {} %case", case << 32 | case)).collect();
    let declarations = format!(
        "%ulong = OpTypeInt 64 0\n%selector = OpConstant %ulong 7\n%two = OpConstant %float 2
        %shared = OpFunction %void None %action\n%top = OpLabel
        %square = OpFMul %float %two %two
        OpSelectionMerge %end None\nOpSwitch %selector %end {cases}
        %case = OpLabel\nOpBranch %end\n%end = OpLabel\nOpReturn\nOpFunctionEnd
        %other = OpFunction %void None %action\n%other_start = OpLabel
        %other_call = OpFunctionCall %void %shared\nOpReturn\nOpFunctionEnd"
    );
    let text = assembly(&declarations, &format!("%call = OpFunctionCall %void %shared\n{SUM}"));
    let text =
        before(&declaring(&text, &["RoundingModeRTZ 32"]), "OpCapability", "OpCapability Int64");
    let other = "OpEntryPoint GLCompute %other \"other\"\nOpExecutionMode %other LocalSize 1 1 1";
    let module = assemble(&before(&text, "OpExecutionMode ", other), "vulkan1.1");
    let output = disassemble(&lowered(&module, &Options::default()));
    let literals = |line: &str| {
        line.split_whitespace().filter(|word| !word.starts_with('%')).collect::<String>()
    };
    let switches: Vec<String> =
        output.lines().filter(|line| line.contains("OpSwitch")).map(literals).collect();
    assert_eq!(switches, [(); 2].map(|()| literals(&format!("OpSwitch {cases}"))));
}

/// Assembly for SPIR-V 1.4 and later, whose entry points list every global that they use.
pub fn recent(text: &str) -> String {
    text.replace("\"main\" %id", "\"main\" %id %inputs %outputs")
}

#[test]
fn the_modes_that_the_target_lacks_go() {
    let text = recent(&assembly("", SUM));
    let both = declaring(&text, &["DenormPreserve 16", "DenormPreserve 32", "RoundingModeRTZ 32"]);
    assert!(!lowered_text(&both, &Options::default()).contains("Denorm"));
    let mut target = GOOD_TARGET;
    target.half.denorm_preserve = true;
    let output = lowered_text(&both, &Options { target: Some(target), ..Options::default() });
    assert!(output.contains("OpCapability DenormPreserve") && output.contains("DenormPreserve 16"));
    assert!(!output.contains("DenormPreserve 32") && !output.contains("RoundingModeRTZ"));
    let output = lowered_text(&declaring(&text, &["DenormFlushToZero 32"]), &Options::default());
    assert!(!output.contains("Denorm") && !output.contains("float_controls"));
}

#[test]
fn native_arithmetic_declares_what_it_relies_on() {
    let text = assembly("", SUM);
    let output = disassemble(&lowered(&assemble(&text, "vulkan1.1"), &guarded()));
    for needed in [
        "RoundingModeRTE 32",
        "SignedZeroInfNanPreserve 32",
        "SPV_KHR_float_controls",
        "NoContraction",
    ] {
        assert!(output.contains(needed), "{needed}");
    }
    // Where all widths must round alike, a mode for 32 bits alone would be invalid.
    let target = Some(Target { independent_rounding: false, ..GOOD_TARGET });
    let text = before(&recent(&text), "OpCapability", "OpCapability Float64");
    assert!(
        !lowered_text(&text, &Options { target, ..Options::default() }).contains("RoundingMode")
    );
}

#[test]
fn declared_only_leaves_alone_what_asks_for_nothing_or_has_it() {
    let text = assembly("", SUM);
    let [plain, asking] =
        [&text, &declaring(&text, &["DenormPreserve 32"])].map(|text| assemble(text, "vulkan1.1"));
    let able = Some(Target { denorm_preserve: true, ..GOOD_TARGET });
    for (module, target, changes) in
        [(&plain, None, false), (&asking, None, true), (&asking, able, false)]
    {
        let options = Options { declared_only: true, target, ..Options::default() };
        assert_eq!(needs_lowering(module, &options), Ok(changes));
        assert_eq!(lowered(module, &options) != *module, changes);
    }
}

#[test]
fn options_override_the_modules_modes() {
    let text = declaring(&assembly("", "%result = OpFMul %float %a %b"), &["DenormFlushToZero 32"]);
    let (module, rows) = (assemble(&text, "vulkan1.1"), rows::<3>(6, 1024));
    let options =
        Options { denorm: Some(Denorm::Preserve), round: Some(Round::Zero), ..Options::default() };
    let expected: Vec<f32> =
        rows.iter().map(|&[a, b, _]| truncated(f64::from(a) * f64::from(b))).collect();
    assert_exact(flushing_devices()[0], &lowered(&module, &options), &rows, &expected, &options);
}

#[test]
fn halves_round_toward_zero_by_mode_and_by_option() {
    let body = "put(float(float16_t(X(0)))); put(unpackHalf2x16(packHalf2x16(V2(0))).y);";
    let text = declaring(&disassemble(&compile(&shader(2, body))), &["RoundingModeRTZ 16"]);
    let options = Options { pack_half: Some(Round::Zero), ..Options::default() };
    let output = lowered(&assemble(&text, "vulkan1.1"), &options);
    assert!(!disassemble(&output).contains("RoundingModeRTZ"));
    let rows = rows::<2>(7, 4096);
    let expected: Vec<f32> = rows.as_flattened().iter().map(|&x| half(x, f64::trunc)).collect();
    assert_exact(flushing_devices()[0], &output, &rows, &expected, &"");
}

#[test]
fn fast_math_defaults_are_overridden_on_each_native_instruction() {
    if !has_recent_tools("float_controls2") {
        return;
    }
    let body = "%product = OpFMul %float %a %b\n%result = OpFAdd %float %product %c";
    let text = recent(&assembly("%fast = OpConstant %uint 0x7000F", body));
    let text = before(&text, "OpCapability", "OpCapability FloatControls2");
    let text = before(&text, "%glsl =", "OpExtension \"SPV_KHR_float_controls2\"");
    let modes = "OpExecutionModeId %main FPFastMathDefault %float %fast
        OpDecorate %result FPFastMathMode NotNaN|NSZ";
    let text = before(&text, "OpDecorate", modes);
    let output = lowered_text(&text, &guarded());
    assert!(output.contains("FPFastMathDefault") && output.contains("FPFastMathMode None"));
    assert!(!["NoContraction", "SignedZero", "NSZ"].iter().any(|word| output.contains(word)));
    assert!(!lowered_text(&text, &Options::default()).contains("FPFastMathMode"));
}

#[test]
fn relaxed_precision_goes_or_keeps_its_code_native() {
    let body = "%product = OpFMul %float %a %b\n%result = OpFAdd %float %product %c";
    let marks = "OpDecorate %group RelaxedPrecision\n%group = OpDecorationGroup
        OpGroupDecorate %group %product %a";
    let module = assemble(&before(&assembly("", body), "OpDecorate", marks), "vulkan1.1");
    assert!(!disassemble(&lowered(&module, &Options::default())).contains("RelaxedPrecision"));
    let lax = Options { accuracy: Accuracy::Vulkan, ..Options::default() };
    let output = disassemble(&lowered(&module, &lax));
    assert!(
        output.contains("RelaxedPrecision")
            && output.contains("OpFMul")
            && !output.contains("OpFAdd")
    );
    assert_eq!(lower(&module, &lax).unwrap().report.count(Treatment::Native), 1);
}

#[test]
fn floats_are_never_reassociated() {
    let body = "float x = X(0), y = X(1);
        put((x + 0.1) + 0.7); put((0.1 - x) - 0.7); put((x + 0.1) + (y - 0.7));
        put((x * 0.1) * 0.7); put((x / 0.1) * 0.7); put((x * 0.1) / 0.7);";
    let as_written = |[x, y]: [f32; 2]| {
        [
            (x + 0.1) + 0.7,
            (0.1 - x) - 0.7,
            (x + 0.1) + (y - 0.7),
            (x * 0.1) * 0.7,
            (x / 0.1) * 0.7,
            (x * 0.1) / 0.7,
        ]
    };
    let reassociated = |[x, y]: [f32; 2]| {
        [
            x + (0.1 + 0.7),
            (0.1 - 0.7) - x,
            (x + y) + (0.1 - 0.7),
            x * (0.1 * 0.7),
            x * (0.7 / 0.1),
            x * (0.1 / 0.7),
        ]
    };
    let (module, rows) = (compile(&shader(2, body)), rows::<2>(8, 1024));
    for index in 0..6 {
        let differs =
            |&row: &[f32; 2]| (as_written(row)[index] - reassociated(row)[index]).is_normal();
        assert!(rows.iter().any(differs), "no input tells formula {index} from its rearrangement");
    }
    let expected: Vec<f32> = rows.iter().copied().flat_map(as_written).collect();
    for (device, options) in each_strategy(&module, 0) {
        assert_exact(device, &optimize(&lowered(&module, &options)), &rows, &expected, &options);
    }
}

#[test]
fn signed_zeros_and_bit_patterns_survive() {
    let body = "%least = OpExtInst %float %glsl NMin %a %b\n%result = OpFMul %float %least %c";
    let module = assemble(&assembly("", body), "vulkan1.1");
    let casts = compile(&shader(1, "putBits(floatBitsToUint(uintBitsToFloat(0x32 + n / 64)));"));
    for (device, options) in each_strategy(&module, 0) {
        let rows = [[-0.0, 0.0, 1.0], [0.0, -0.0, 1.0]].repeat(32);
        assert_exact(device, &lowered(&module, &options), &rows, &[-0.0; 64], &options);
        assert_eq!(
            run(device, &lowered(&casts, &options), &[[0.0]; 64], 128),
            [50.0, 0.0].repeat(64)
        );
    }
    assert_repaired(&module, |[a, b, c]| vec![crate::support::min(a, b) * c]);
}

#[test]
fn modes_that_exclude_each_other_are_refused() {
    let pairs = [
        ["DenormPreserve 32", "DenormFlushToZero 32"],
        ["RoundingModeRTE 16", "RoundingModeRTZ 16"],
    ];
    for modes in pairs {
        let module = assemble(&declaring(&assembly("", SUM), &modes), "vulkan1.1");
        for declared_only in [false, true] {
            let options = Options { declared_only, ..Options::default() };
            let message = lower(&module, &options).unwrap_err().to_string();
            let names_both = modes.iter().all(|mode| message.contains(&mode[..mode.len() - 3]));
            assert!(names_both && message.contains("\"main\""), "{message}");
        }
    }
}

#[test]
fn conversions_obey_the_denorm_mode_of_16_bits() {
    let body = "putBits(packFloat2x16(f16vec2(V2(0))));
        put(unpackHalf2x16(floatBitsToUint(X(2))));
        put(vec2(unpackFloat2x16(floatBitsToUint(X(2)))));";
    let text = disassemble(&compile(&shader(3, body)));
    // 387C0000 is the binary16 subnormal 03F0, and 38800000 the least normal one, 0400.
    let rows = [[0x387C_0000, 0xB87C_0000, 0x83F0_03F0], [0x3880_0000, 0xB880_0000, 0x8400_0400]];
    let rows = rows.map(|row| row.map(f32::from_bits)).repeat(32);
    let exact = |half: u32, [x, y, _]: [f32; 3]| [half as f32, (half | 0x8000) as f32, x, y, x, y];
    let cases = [
        ("DenormFlushToZero 16", exact(0, [0.0, -0.0, 0.0])),
        ("DenormPreserve 16", exact(0x03F0, rows[0])),
    ];
    for (mode, first) in cases {
        let module = assemble(&declaring(&text, &["DenormPreserve 32", mode]), "vulkan1.1");
        let expected = [first, exact(0x0400, rows[1])].as_flattened().repeat(32);
        for (device, options) in each_strategy(&module, 0) {
            // The mode is another width's and stays, but the test devices lack it.
            let output = disassemble(&lowered(&module, &options));
            let output: Vec<&str> =
                output.lines().filter(|line| !line.contains("Denorm")).collect();
            let module = assemble(&output.join("\n"), "vulkan1.1");
            assert_exact(device, &module, &rows, &expected, &(mode, options));
        }
    }
}

#[test]
fn a_forced_mode_overrules_relaxed_precision() {
    let text = assembly("", "%result = OpFMul %float %a %b");
    let text = before(&text, "OpDecorate", "OpDecorate %result RelaxedPrecision");
    let module = assemble(&text, "vulkan1.1");
    for (device, options) in each_strategy(&module, 0) {
        let forced =
            Options { accuracy: Accuracy::Vulkan, denorm: Some(Denorm::Preserve), ..options };
        let (rows, expected) = ([[f32::from_bits(6), 0.5, 0.0]; 64], [f32::from_bits(3); 64]);
        assert_exact(device, &lowered(&module, &forced), &rows, &expected, &forced);
    }
}
