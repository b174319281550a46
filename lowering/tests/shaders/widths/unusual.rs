//! Floats that no test device can compute with: bfloat16, and binary16 that is only stored.

use spirv::Op;
use subnormal_conformance::oracle::cases::{Cases, Rng};
use subnormal_conformance::oracle::operation::Operation;
use subnormal_conformance::oracle::reference;
use subnormal_lowering::{Options, Treatment, lower};
use subnormal_testkit::{assemble, compile, disassemble};

use super::{assert_exact, run, runs, shader};
use crate::modes::before;
use crate::support::{can_run, count, every_device, has_recent_tools, lowered};

fn eval(name: &str, operands: [u64; 3]) -> u64 {
    reference::eval(Operation::named(name).unwrap(), Default::default(), operands).bits
}

/// Lowered code only moves its 16-bit floats. So a shader with halves is turned into one with
/// bfloat16, lowered, and turned back for a device that has only halves.
#[test]
fn bfloat16_arithmetic() {
    if !has_recent_tools("bfloat16") {
        return;
    }
    let body = "put(dot(f16vec2(f16(0), f16(1)), f16vec2(f16(2), f16(0))));
        put(fma(f16(0), f16(1), f16(2))); put(f16(0) / f16(1)); put(double(f16(0)));";
    let (half, brain) = ("OpTypeFloat 16", "OpTypeFloat 16 BFloat16KHR");
    let text = disassemble(&shader(3, body)).replace(half, brain);
    let text = before(&text, "OpCapability Float64", "OpCapability BFloat16TypeKHR");
    let output = lower(&assemble(&text, "vulkan1.1"), &Options::default()).unwrap();
    assert_eq!(output.report.count(Treatment::Exact), 4);
    let text = disassemble(&output.words).replace(brain, half);
    let module = assemble(&text.replace("OpCapability BFloat16TypeKHR", ""), "vulkan1.1");

    let rows =
        Vec::from_iter(Cases::new(Operation::named("bf16_mulAdd").unwrap(), 1).take(1 << 15));
    let results = rows.iter().flat_map(|&[a, b, c]| {
        let products = [eval("bf16_mul", [a, c, 0]), eval("bf16_mul", [b, a, 0]), 0];
        let others = ["bf16_mulAdd", "bf16_div", "bf16_to_f64"].map(|name| eval(name, [a, b, c]));
        [eval("bf16_add", products)].into_iter().chain(others)
    });
    let expected = Vec::from_iter(results);
    let device =
        every_device().find(|device| can_run(device, &module)).expect("a device with halves");
    assert!(run(device, &module, &rows, expected.len()) == expected);
}

#[test]
fn stored_halves_convert_to_and_from_doubles() {
    let module = compile(
        "#version 450
        #extension GL_EXT_shader_16bit_storage : require
        layout(local_size_x = 64) in;
        struct Row { double wide; f16vec4 narrow; };
        layout(binding = 0) readonly buffer Inputs { Row inputs[]; };
        layout(binding = 1) buffer Outputs { Row outputs[]; };
        void main() {
            uint n = gl_GlobalInvocationID.x;
            outputs[n].wide = dvec4(inputs[n].narrow).y;
            outputs[n].narrow.x = float16_t(inputs[n].wide);
        }",
    );
    assert_eq!(count(&lowered(&module, &Options::default()), Op::FConvert), 2);
    // Just beside a tie, where rounding through binary32 to nearest would land on it.
    let mut rng = Rng::new(1);
    let mut row = |_| {
        let tie = 1f64.to_bits() | rng.bits(10) << 42 | 1 << 41;
        [tie - 1 + rng.bits(2), (0x0400 + rng.bits(14)) << 16]
    };
    let rows = Vec::from_iter((0..1024).map(&mut row));
    let results = |&[wide, narrow]: &[u64; 2]| {
        [eval("f16_to_f64", [narrow >> 16, 0, 0]), eval("f64_to_f16", [wide, 0, 0])]
    };
    let expected = Vec::from_iter(rows.iter().flat_map(results));
    for run in runs(&module).iter().step_by(4) {
        assert_exact(run, &module, &rows, &expected, "");
    }
}
