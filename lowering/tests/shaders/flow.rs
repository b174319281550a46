//! Guards: when they trip, what they enclose, and the blocks that are awkward to split.

use spirv::Op;
use subnormal_lowering::{Options, Strategy, lower};
use subnormal_testkit::{assemble, compile, compile_with, disassemble, flushing_devices, optimize};

use crate::support::{PRELUDE, assert_repaired, count, guarded, lowered, run, shader};

/// Assembly for a shader whose `body` makes `%result` from the inputs `%a`, `%b` and `%c`.
/// The body starts within the block `%start`.
pub fn assembly(declarations: &str, body: &str) -> String {
    let load = |(index, name)| {
        format!(
            "%{name}_index = OpIAdd %uint %first %u{index}
            %{name}_pointer = OpAccessChain %float_pointer %inputs %u0 %{name}_index
            %{name} = OpLoad %float %{name}_pointer\n"
        )
    };
    let loads: String = ["a", "b", "c"].into_iter().enumerate().map(load).collect();
    format!(
        r#"OpCapability Shader
        %glsl = OpExtInstImport "GLSL.std.450"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %id
        OpExecutionMode %main LocalSize 64 1 1
        OpDecorate %id BuiltIn GlobalInvocationId
        OpDecorate %floats ArrayStride 4
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %inputs DescriptorSet 0
        OpDecorate %inputs Binding 0
        OpDecorate %outputs DescriptorSet 0
        OpDecorate %outputs Binding 1
        %void = OpTypeVoid
        %action = OpTypeFunction %void
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %float = OpTypeFloat 32
        %uvec3 = OpTypeVector %uint 3
        %floats = OpTypeRuntimeArray %float
        %block = OpTypeStruct %floats
        %id_pointer = OpTypePointer Input %uvec3
        %block_pointer = OpTypePointer StorageBuffer %block
        %float_pointer = OpTypePointer StorageBuffer %float
        %u0 = OpConstant %uint 0
        %u1 = OpConstant %uint 1
        %u2 = OpConstant %uint 2
        %u3 = OpConstant %uint 3
        %id = OpVariable %id_pointer Input
        %inputs = OpVariable %block_pointer StorageBuffer
        %outputs = OpVariable %block_pointer StorageBuffer
        {declarations}
        %main = OpFunction %void None %action
        %start = OpLabel
        %ids = OpLoad %uvec3 %id
        %n = OpCompositeExtract %uint %ids 0
        %first = OpIMul %uint %n %u3
        {loads}
        {body}
        %result_pointer = OpAccessChain %float_pointer %outputs %u0 %n
        OpStore %result_pointer %result
        OpReturn
        OpFunctionEnd"#
    )
}

/// A loop's start: `%x` begins as `%a` and goes on as `%next`, and `%more` fails in the third turn.
fn header(latch: &str) -> String {
    format!(
        "OpBranch %header
        %header = OpLabel
        %i = OpPhi %uint %u0 %start %j %{latch}
        %x = OpPhi %float %a %start %next %{latch}
        %j = OpIAdd %uint %i %u1
        %more = OpULessThan %bool %j %u3
        %product = OpFMul %float %x %b"
    )
}

#[test]
fn a_large_constant_term_needs_no_guard() {
    let constants = "%one = OpConstant %float 1\n%half = OpConstant %float 0.5";
    let body = "%scaled = OpFMul %float %a %half\n%result = OpFAdd %float %scaled %one";
    let module = assemble(&assembly(constants, body), "vulkan1.1");
    assert_eq!(lower(&module, &guarded()).unwrap().report.guards, 0);
}

#[test]
fn a_comparison_with_a_constant_needs_no_guard() {
    for bound in ["0.0", "0.5"] {
        let module = compile(&shader(1, &format!("put(float(X(0) < {bound}));")));
        assert_eq!(lower(&module, &guarded()).unwrap().report.guards, 0);
    }
}

#[test]
fn a_loop_of_one_block() {
    let body = header("header")
        + "
        %next = OpFAdd %float %product %c
        OpLoopMerge %exit %header None
        OpBranchConditional %more %header %exit
        %exit = OpLabel
        %result = OpPhi %float %next %header";
    let module = assemble(&assembly("", &body), "vulkan1.1");
    assert_repaired(&module, |[a, b, c]| vec![((a * b + c) * b + c) * b + c]);
    assert_eq!(lower(&module, &guarded()).unwrap().report.guards, 1);
}

#[test]
fn arithmetic_in_a_loop_header_and_a_continue_block() {
    let body = header("latch")
        + "
        OpLoopMerge %exit %latch None
        OpBranchConditional %more %latch %exit
        %latch = OpLabel
        %same = OpPhi %float %product %header
        %next = OpFSub %float %same %c
        OpBranch %header
        %exit = OpLabel
        %result = OpPhi %float %product %header";
    let module = assemble(&assembly("", &body), "vulkan1.1");
    assert_repaired(&module, |[a, b, c]| vec![((a * b - c) * b - c) * b]);
    assert_eq!(lower(&module, &guarded()).unwrap().report.guards, 2);
}

#[test]
fn a_loop_header_that_may_continue_at_once() {
    let body = header("latch")
        + "
        %less = OpFOrdLessThan %bool %product %c
        OpLoopMerge %exit %latch None
        OpBranchConditional %less %low %latch
        %low = OpLabel
        %sum = OpFAdd %float %product %c
        OpBranch %latch
        %latch = OpLabel
        %either = OpPhi %float %sum %low %product %header
        %next = OpFSub %float %either %a
        OpBranchConditional %more %header %exit
        %exit = OpLabel
        %result = OpPhi %float %next %latch";
    assert_repaired(&assemble(&assembly("", &body), "vulkan1.1"), |[a, b, c]| {
        vec![(0..3).fold(a, |x, _| if x * b < c { x * b + c - a } else { x * b - a })]
    });
}

#[test]
fn arithmetic_in_blocks_that_nothing_reaches() {
    let body = header("latch")
        + "
        OpLoopMerge %exit %latch None
        OpBranch %exit
        %latch = OpLabel
        %next = OpFSub %float %b %c
        OpBranch %header
        %orphan = OpLabel
        %lost = OpFMul %float %b %c
        OpStore %a_pointer %lost
        OpUnreachable
        %exit = OpLabel
        %result = OpFAdd %float %product %c";
    assert_repaired(&assemble(&assembly("", &body), "vulkan1.1"), |[a, b, c]| vec![a * b + c]);
}

#[test]
fn ordinary_zeros_do_not_trip_a_guard() {
    const TRIPPED: f32 = 12345.0;
    let body = "%product = OpFMul %float %a %b
        %difference = OpFSub %float %product %c
        %result = OpFMul %float %difference %a";
    let module = assemble(&assembly("%tripped = OpConstant %float 12345", body), "vulkan1.1");
    let device = flushing_devices()[0];
    let options = Options { target: device.target(), ..guarded() };
    // The guard's phi is the only one. Its exact side gives way to a value that shows it was taken.
    let spy = |line: &str| {
        let mut words: Vec<&str> = line.split_whitespace().collect();
        if words.get(2) == Some(&"OpPhi") {
            words[6] = "%float_12345";
        }
        words.join(" ") + "\n"
    };
    let spying: String = disassemble(&lowered(&module, &options)).lines().map(spy).collect();
    let values = [0.0, -0.0, 1.0, -1e-6];
    let mut rows: Vec<[f32; 3]> = (0..64)
        .map(|index| [index, index / 4, index / 16].map(|digit| values[digit % 4]))
        .collect();
    rows.extend([[1e-20, 1e-20, 0.0]; 64]);
    let results = run(device, &assemble(&spying, "vulkan1.1"), &rows, rows.len());
    assert!(!results[..64].contains(&TRIPPED));
    assert_eq!(results[64..], [TRIPPED; 64]);
}

#[test]
fn barriers_and_subgroup_operations_stay_outside_guards() {
    let source = format!(
        "#version 450
        #extension GL_KHR_shader_subgroup_shuffle : require
        {PRELUDE}
        shared float row[64];
        void main() {{
            uint n = gl_GlobalInvocationID.x;
            row[n % 64] = inputs[2 * n] * inputs[2 * n + 1];
            barrier();
            float own = row[n % 64] + inputs[2 * n];
            outputs[n] = subgroupShuffleXor(subgroupShuffleXor(own, 1), 1) * own;
        }}"
    );
    assert_repaired(&compile(&source), |[a, b]| vec![(a * b + a) * (a * b + a)]);
}

#[test]
fn derivatives_and_sampling_stay_outside_guards() {
    let module = compile_with("frag", include_str!("glsl/lit.frag"), &[]);
    for module in [optimize(&module), module] {
        for strategy in [Strategy::Integer, Strategy::Guarded] {
            let options = Options { strategy: Some(strategy), ..guarded() };
            assert!(count(&lowered(&module, &options), Op::Phi) > count(&module, Op::Phi));
        }
    }
}
