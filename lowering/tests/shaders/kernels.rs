//! OpenCL kernels.

use std::fs;

use spirv::Op;
use subnormal_lowering::{Inline, Options, Treatment, lower, words_from_bytes};
use subnormal_testkit::{assemble, tool};

use crate::support::{bytes, count, first_difference, guarded, instructions};

/// An OpenCL kernel with a loop that has two entries.
pub fn kernel() -> Vec<u32> {
    let source = "kernel void walk(global float4 *data, global float *x, int turns) {
        float sum = x[0], whole;
        if (turns & 1) goto middle;
        again: sum = fma(sum, x[1], x[2]) / x[3];
        middle: sum = sqrt(sum) + fmax(sum, x[turns]) * dot(data[0], data[1]) + modf(sum, &whole);
        if (turns-- > 0 && sum < x[4]) goto again;
        data[0] = data[1] * exp(sum) + convert_int_rtp(whole) + copysign(fmod(sum, x[5]), x[6]);
        x[7] = sincos(sum, &x[8]);
    }";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("walk.cl"), source).unwrap();
    let steps = [
        ("clang-14", "-c -O1 -cl-std=CL2.0 -target spir64 -emit-llvm walk.cl"),
        ("llvm-spirv-14", "--spirv-max-version=1.2 walk.bc"),
    ];
    for (program, arguments) in steps {
        let status = tool(program).current_dir(&folder).args(arguments.split(' ')).status();
        assert!(status.expect("install clang-14 and llvm-spirv-14, or run scripts/test").success());
    }
    words_from_bytes(&fs::read(folder.path().join("walk.spv")).unwrap()).unwrap()
}

#[test]
fn an_opencl_kernel_keeps_its_unstructured_blocks() {
    let module = kernel();
    let labels = |module: &[u32]| -> Vec<u32> {
        instructions(module)
            .filter(|&(_, op, _)| op == Op::Label)
            .map(|(.., words)| words[1])
            .collect()
    };
    for options in [guarded(), Options { inline: Inline::Never, ..Options::default() }] {
        let lowered = lower(&module, &options).unwrap();
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes(&lowered.words)).unwrap();
        let mut validator = tool("spirv-val");
        assert!(
            validator
                .args(["--target-env", "opencl2.2"])
                .arg(file.path())
                .status()
                .unwrap()
                .success()
        );
        assert!(labels(&lowered.words).starts_with(&labels(&module)));
        // The only new branches are in the functions for `exp`, `sin` and `cos`.
        assert_eq!(
            [Op::FDiv, Op::Dot, Op::SelectionMerge].map(|op| count(&lowered.words, op)),
            [0, 0, 3]
        );
        assert_eq!(
            [Treatment::SubnormalSafe, Treatment::Native].map(|kind| lowered.report.count(kind)),
            [0, 0]
        );
    }
}

/// What a function of `OpenCL.std` gives for some constant pairs. No device here runs kernels, but
/// the pass folds constants by the very code that it would emit.
fn folded(function: &str, operands: &[[f32; 2]], is_scalar: bool) -> Vec<f32> {
    let constant = |(index, [x, y]): (usize, &[f32; 2])| {
        format!(
            "%x{index} = OpConstant %float !{}\n%y{index} = OpConstant %float !{}
            %v{index} = OpConstantComposite %pair %x{index} %y{index}\n",
            x.to_bits(),
            y.to_bits()
        )
    };
    let constants: String = operands.iter().enumerate().map(constant).collect();
    let names: String = (0..operands.len()).map(|index| format!(" %v{index}")).collect();
    let result = if is_scalar { "%float" } else { "%pair" };
    let text = format!(
        r#"OpCapability Kernel
        OpCapability Linkage
        %cl = OpExtInstImport "OpenCL.std"
        OpMemoryModel Logical OpenCL
        %float = OpTypeFloat 32
        %pair = OpTypeVector %float 2
        %signature = OpTypeFunction {result}
        {constants}
        %function = OpFunction {result} None %signature
        %start = OpLabel
        %result = OpExtInst {result} %cl {function} {names}
        OpReturnValue %result
        OpFunctionEnd"#
    );
    fn value(module: &[u32], id: u32) -> Vec<f32> {
        let kinds = [Op::Constant, Op::Bitcast, Op::CopyObject, Op::CompositeConstruct];
        let mut definitions = instructions(module).filter(|(_, op, _)| kinds.contains(op));
        match definitions.find(|(.., words)| words[2] == id).expect("a constant") {
            (_, Op::Constant, words) => vec![f32::from_bits(words[3])],
            (.., words) => words[3..].iter().flat_map(|&part| value(module, part)).collect(),
        }
    }
    let module = lower(&assemble(&text, "spv1.0"), &Options::default()).unwrap().words;
    let (.., ending) = instructions(&module).find(|&(_, op, _)| op == Op::ReturnValue).unwrap();
    value(&module, ending[1])
}

#[test]
fn opencl_functions_keep_their_own_rules() {
    const INF: f32 = f32::INFINITY;
    const NAN: f32 = f32::NAN;
    let (tiny, huge) = (f32::from_bits(1), 2f32.powi(100));
    type Case<'a> = (&'a str, &'a [[f32; 2]], &'a [f32]);
    let cases: [Case; 29] = [
        ("length", &[[3.0 * huge, 4.0 * huge]], &[5.0 * huge]),
        ("length", &[[3.0 * tiny, -4.0 * tiny]], &[5.0 * tiny]),
        ("distance", &[[3.0 * huge, 0.0], [0.0, 4.0 * huge]], &[5.0 * huge]),
        ("normalize", &[[3.0 * tiny, -4.0 * tiny]], &[0.6, -0.8]),
        ("normalize", &[[0.0, -0.0]], &[0.0, -0.0]),
        ("normalize", &[[-INF, 7.0]], &[-1.0, 0.0]),
        ("normalize", &[[INF, NAN]], &[NAN, NAN]),
        ("fast_normalize", &[[0.0, 0.0]], &[0.0, 0.0]),
        ("round", &[[2.5, -0.5]], &[3.0, -1.0]),
        ("sign", &[[-0.0, NAN]], &[-0.0, 0.0]),
        ("copysign", &[[tiny, -2.0], [-0.0, 1.0]], &[-tiny, 2.0]),
        ("fdim", &[[3.0 * tiny, 1.0], [tiny, 2.0]], &[2.0 * tiny, 0.0]),
        ("maxmag", &[[-2.0 * tiny, -1.0], [tiny, 1.0]], &[-2.0 * tiny, 1.0]),
        ("minmag", &[[-2.0 * tiny, NAN], [tiny, 1.0]], &[tiny, 1.0]),
        ("fmod", &[[7.0 * tiny, -7.0], [4.0 * tiny, 4.0]], &[3.0 * tiny, -3.0]),
        ("remainder", &[[7.0 * tiny, 6.0], [4.0 * tiny, 4.0]], &[-tiny, -2.0]),
        ("exp10", &[[3.0, -45.0]], &[1000.0, tiny]),
        ("half_exp10", &[[-INF, 39.0]], &[0.0, INF]),
        ("expm1", &[[tiny, -INF]], &[tiny, -1.0]),
        ("log10", &[[1e10, 2.0]], &[10.0, std::f32::consts::LOG10_2]),
        ("log1p", &[[-tiny, 1.0]], &[-tiny, std::f32::consts::LN_2]),
        ("cbrt", &[[-27.0, 4.0 * tiny]], &[-3.0, 2f32.powi(-49)]),
        ("rsqrt", &[[2.0 * tiny, -0.0]], &[2f32.powi(74), -INF]),
        ("hypot", &[[3.0 * tiny, INF], [4.0 * tiny, NAN]], &[5.0 * tiny, INF]),
        ("pow", &[[-2.0, 1.0], [3.0, NAN]], &[-8.0, 1.0]),
        ("powr", &[[-2.0, 1.0], [3.0, INF]], &[NAN, NAN]),
        ("powr", &[[-0.0, 0.0], [-1.0, 0.0]], &[INF, NAN]),
        ("native_powr", &[[4.0, INF], [1.5, 0.0]], &[8.0, NAN]),
        ("mix", &[[tiny, 1.0], [5.0 * tiny, 3.0], [0.5, 0.25]], &[3.0 * tiny, 1.5]),
    ];
    for (function, operands, expected) in cases {
        let got = folded(function, operands, expected.len() == 1);
        assert_eq!(first_difference(&got, expected), None, "{function} {operands:?} is {got:?}");
    }
}
