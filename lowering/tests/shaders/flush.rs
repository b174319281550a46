//! Flushing at `vulkan` accuracy: no subnormal result, and no mask that is not needed.

use spirv::Op;
use subnormal_lowering::{Accuracy, Denorm, Flushes, Options, Round, Target, lower};
use subnormal_testkit::{assemble, compile, compile_with, disassemble, optimize};

use crate::flow::assembly;
use crate::modes::{before, declaring, flushed};
use crate::support::{
    GOOD_TARGET, count, every_device, first_difference, lowered, rows, run, shader,
};

pub fn flushing(target: Option<Target>) -> Options {
    Options {
        denorm: Some(Denorm::Flush),
        accuracy: Accuracy::Vulkan,
        target,
        ..Options::default()
    }
}

/// A device on which every instruction flushes, with no mode declared.
const FLUSHES_ALL: Option<Target> = Some(Target { flushes: Flushes::ALL, ..GOOD_TARGET });

/// One use of each instruction on Vulkan's list that a compute shader has, with its result's size.
#[rustfmt::skip]
const LISTED: &[(&str, usize)] = &[
    ("-x", 1), ("x + y", 1), ("x - y", 1), ("x * y", 1), ("x / y", 1), ("mod(x, y)", 1),
    ("u * x", 2), ("(m * x)[0]", 2), ("u * m", 2), ("m * u", 2), ("(m * m)[1]", 2),
    ("outerProduct(u, v)[0]", 2), ("dot(u, v)", 1), ("float(double(x) * 0.5lf)", 1),
    ("subgroupMin(x)", 1), ("subgroupMax(-abs(x))", 1),
    ("round(x)", 1), ("roundEven(x)", 1), ("trunc(x)", 1), ("abs(x)", 1), ("floor(x)", 1),
    ("ceil(x)", 1), ("fract(x)", 1), ("radians(x)", 1), ("degrees(x)", 1),
    ("sin(x)", 1), ("cos(x)", 1), ("tan(x)", 1), ("asin(x)", 1), ("acos(x)", 1), ("atan(x)", 1),
    ("sinh(x)", 1), ("cosh(x)", 1), ("tanh(x)", 1), ("asinh(x)", 1), ("acosh(x)", 1),
    ("atanh(x)", 1), ("atan(x, y)", 1), ("pow(x, y)", 1), ("exp(x)", 1), ("log(x)", 1),
    ("exp2(x)", 1), ("log2(x)", 1), ("sqrt(x)", 1), ("inversesqrt(x)", 1),
    ("determinant(m)", 1), ("inverse(m)[0]", 2), ("modf(x, whole)", 1),
    ("min(x, y)", 1), ("max(x, y)", 1), ("clamp(x, -abs(y), abs(z))", 1), ("mix(x, y, z)", 1),
    ("step(x, y)", 1), ("smoothstep(x, y, z)", 1), ("fma(x, y, z)", 1),
    ("length(x)", 1), ("length(u)", 1), ("distance(x, y)", 1), ("cross(V3(0), V3(1))", 3),
    ("normalize(u)", 2), ("faceforward(u, v, u)", 2), ("reflect(u, v)", 2), ("refract(u, v, z)", 2),
];

/// What a compiler can fold to a subnormal, on a device whose instructions all flush.
#[rustfmt::skip]
const FOLDED: &[(&str, usize)] = &[
    ("x * 1.0", 1), ("x * -one", 1), ("x / one", 1), ("x + zero", 1), ("zero - x", 1),
    ("scale(x, 1.0)", 1), ("fma(x, one, zero)", 1), ("dot(u, vec2(1.0, 0.0))", 1),
    ("mix(x, y, zero)", 1), ("pow(x, one)", 1), ("min(x, x)", 1), ("-(-x)", 1),
    ("x * float(int(one))", 1), ("x * TABLE[1]", 1), ("x * SPECIAL", 1), ("x * one * one", 1),
    ("tiny * tiny", 1), ("scale(tiny, tiny)", 1), ("decayed(tiny)", 1), ("-uintBitsToFloat(bits)", 1),
    ("max(-abs(x), uintBitsToFloat(bits))", 1), ("exp2(one - 140.0)", 1),
    ("vec2(x, tiny) * tiny", 2), ("normalize(vec2(tiny, 1e19))", 2), ("x - 1.5e-38", 1),
    ("normalize(vec3(x, tiny, 1e19).yz)", 2),
];

/// Shows that the formulas give subnormals on some device, and none on any once they are lowered.
fn assert_no_subnormal(formulas: &[(&'static str, usize)]) {
    let functions = "layout(constant_id = 0) const float SPECIAL = 1.0;
        const float TABLE[2] = float[](3.0, 1.0);
        float scale(float x, float by) { return x * by; }
        float decayed(float x) { for (int i = 0; i < 4; i++) x *= 1e-5; return x; }";
    let names = "float x = X(0), y = X(1), z = X(2), whole, zero = 0.0, one = 1.0, tiny = 1e-20;
        uint bits = 5; vec2 u = V2(0), v = V2(2); mat2 m = mat2(u, v);";
    let mut rows = rows::<4>(1, 2048);
    rows.extend((0..64).map(|n| [-80.0 - n as f32, 1.0, 1.0, 1.0]));
    let mut wrong_at_first = 0;
    for device in every_device() {
        let fits = |(formula, _): &&(&str, usize)| {
            device.info().features.float64 || !formula.contains("double")
        };
        let formulas: Vec<_> = formulas.iter().filter(fits).collect();
        let puts: String =
            formulas.iter().map(|(formula, _)| format!("put({formula});\n")).collect();
        let columns: Vec<&str> =
            formulas.iter().flat_map(|&&(formula, size)| vec![formula; size]).collect();
        let module =
            compile(&before(&shader(4, &format!("{names}\n{puts}")), "void main", functions));
        let subnormal = |module: &[u32]| {
            let got = run(device, module, &rows, rows.len() * columns.len());
            got.iter().position(|x| x.is_subnormal()).map(|at| columns[at % columns.len()])
        };
        wrong_at_first += usize::from(subnormal(&module).is_some());
        for target in [None, Some(device.profile().target)] {
            let found = subnormal(&lowered(&module, &flushing(target)));
            assert_eq!(found, None, "{:?} {target:?}", device.driver);
        }
    }
    assert!(wrong_at_first > 0);
}

#[test]
fn no_listed_instruction_gives_a_subnormal() {
    assert_no_subnormal(LISTED);
}

#[test]
fn nothing_that_a_compiler_folds_gives_a_subnormal() {
    assert_no_subnormal(FOLDED);
}

#[test]
fn masks_change_nothing_but_subnormal_results() {
    let body = "put(X(0) * X(1)); put(V2(0) - V2(1)); put(-X(2)); put(X(0)); put(X(1) < 0.0 ? X(1) : X(2));";
    let (module, rows) = (compile(&shader(3, body)), rows::<3>(2, 2048));
    for device in every_device() {
        let results = |module: &[u32]| run(device, module, &rows, 6 * rows.len());
        let masked = results(&lowered(&module, &flushing(None)));
        // The last two only move their values.
        let expect = |(at, x): (usize, f32)| if at % 6 < 4 { flushed(x) } else { x };
        let expected: Vec<f32> = results(&module).into_iter().enumerate().map(expect).collect();
        assert_eq!(first_difference(&masked, &expected), None, "{:?}", device.driver);
    }
}

#[test]
fn a_device_that_flushes_gets_ordinary_code_back_as_it_is() {
    let body = "float sum = 0.0;
        for (int i = 0; i < 8; i++) sum += X(i) * X(i + 1);
        put(sum); put(1.0 - X(0)); put(X(1) * 0.5); put(abs(X(0) - X(1))); put(floor(X(2)));
        put(normalize(vec3(V2(0), 1.0)) * 0.5);";
    let module = compile(&shader(9, body));
    for module in [optimize(&module), module] {
        assert!(!lower(&module, &flushing(FLUSHES_ALL)).unwrap().report.changed);
        assert!(lower(&module, &flushing(Some(GOOD_TARGET))).unwrap().report.changed);
    }
    let module = compile_with("frag", crate::modules::LIT, &["-gVS"]);
    assert!(lowered(&module, &flushing(None)).len() > module.len());
}

#[test]
fn a_folded_step_within_an_expression_is_masked_only_if_it_may_not_be_rearranged() {
    let body = "%step = OpFMul %float %a %one\n%result = OpFMul %float %step %b";
    let text = assembly("%one = OpConstant %float 1", body);
    let precise = before(&text, "OpDecorate", "OpDecorate %step NoContraction");
    let [free, precise] =
        [text, precise].map(|text| lowered(&assemble(&text, "vulkan1.1"), &flushing(FLUSHES_ALL)));
    assert_eq!([&free, &precise].map(|output| count(output, Op::FunctionCall)), [0, 1]);
    // The decoration stays with the product, though its id has gone to the mask.
    let text = disassemble(&precise);
    let decorated = text.lines().find(|line| line.ends_with("NoContraction")).unwrap();
    assert!(text.contains(&format!("{} = OpFMul", decorated.split_whitespace().nth(1).unwrap())));
}

#[test]
fn a_conversion_to_binary64_flushes_its_operand() {
    let module = compile(&shader(1, "putBits(unpackDouble2x32(double(X(0))).y);"));
    for device in every_device().filter(|device| device.info().features.float64) {
        let module = lowered(&module, &flushing(Some(device.profile().target)));
        assert_eq!(run(device, &module, &[[1e-40]; 64], 128), [0.0; 128], "{:?}", device.driver);
    }
}

#[test]
fn a_logarithm_or_a_root_takes_a_subnormal_as_itself_or_as_zero() {
    let module = compile(&shader(1, "put(log2(X(0))); put(sqrt(X(0)));"));
    for device in every_device() {
        let probed = Some(device.profile().target);
        for (target, accuracy) in
            [(None, Accuracy::Vulkan), (probed, Accuracy::Vulkan), (probed, Accuracy::Exact)]
        {
            let module = lowered(&module, &Options { accuracy, ..flushing(target) });
            let got = run(device, &module, &[[f32::from_bits(1 << 9)]; 64], 128);
            let is_right = [[f32::NEG_INFINITY, 0.0], [-140.0, 2f32.powi(-70)]];
            let is_right = |index: usize| is_right.iter().any(|pair| pair[index] == got[index]);
            assert!(is_right(0) && is_right(1), "{:?} {target:?}: {:?}", device.driver, &got[..2]);
        }
    }
}

#[test]
fn a_legal_flush_mode_is_enough_at_vulkan_accuracy() {
    let text = assembly("", "%result = OpFMul %float %a %b");
    let [plain, declared] = [&text, &declaring(&text, &["DenormFlushToZero 32"])]
        .map(|text| assemble(text, "vulkan1.1"));
    let options = flushing(Some(Target { denorm_flush_legal: true, ..GOOD_TARGET }));
    assert_eq!(lowered(&declared, &options), declared);
    let told = lowered(&plain, &options);
    assert!(
        disassemble(&told).contains("DenormFlushToZero 32") && count(&told, Op::FunctionCall) == 0
    );
    let exact = lowered(&declared, &Options { accuracy: Accuracy::Exact, ..options });
    assert!(!disassemble(&exact).contains("DenormFlushToZero"));
}

#[test]
fn arithmetic_stays_native_only_if_the_device_can_round_as_asked() {
    let module = assemble(&assembly("", "%result = OpFMul %float %a %b"), "vulkan1.1");
    for round_zero in [false, true] {
        let target = FLUSHES_ALL.map(|target| Target { round_zero, ..target });
        let output = lowered(&module, &Options { round: Some(Round::Zero), ..flushing(target) });
        let is_declared = disassemble(&output).contains("RoundingModeRTZ 32");
        assert_eq!((count(&output, Op::FMul) == 1, is_declared), (round_zero, round_zero));
    }
}

#[test]
fn arithmetic_stays_native_only_if_the_device_keeps_signed_zeros_as_asked() {
    let text =
        declaring(&assembly("", "%result = OpFMul %float %a %b"), &["SignedZeroInfNanPreserve 32"]);
    for signed_zero_inf_nan in [false, true] {
        let target = FLUSHES_ALL.map(|target| Target { signed_zero_inf_nan, ..target });
        let output = lowered(&assemble(&text, "vulkan1.1"), &flushing(target));
        assert_eq!(count(&output, Op::FMul) == 1, signed_zero_inf_nan);
    }
}
