//! Loops whose turns share a guard, and those that only look as if they could.

use spirv::Op;
use subnormal_lowering::{Inline, Options, lower};
use subnormal_testkit::{assemble, compile, flushing_devices, optimize};

use crate::flow::assembly;
use crate::support::{PRELUDE, assert_exact, count, guarded, lowered, rows, strategies};

/// A shader that runs a filter in a loop with this head and tail. `OpSMod` marks each turn.
pub fn filter(head: &str, tail: &str) -> Vec<u32> {
    compile(&format!(
        "#version 450
        #extension GL_EXT_control_flow_attributes : require
        {PRELUDE}
        void skip(inout int i) {{ i += 3; }}
        void main() {{
            int n = int(gl_GlobalInvocationID.x), i;
            float x = inputs[4 * n], y = inputs[4 * n + 1];
            {head} {{
                precise float next = x * inputs[4 * n + (i + 8) % 4] + y;
                y = x;
                x = next;
                {tail}
            }}
            outputs[2 * n] = x;
            outputs[2 * n + 1] = y - float(i);
        }}"
    ))
}

/// Checks a lowered module on the first flushing device, and gives its copies of the turn.
fn copies<const N: usize>(module: &[u32], formula: impl Fn([f32; N]) -> Vec<f32>) -> usize {
    let device = flushing_devices()[0];
    let ([.., options], rows) = (strategies(device), rows::<N>(1, 1024));
    let expected: Vec<f32> = rows.iter().copied().flat_map(formula).collect();
    let lowered = lowered(module, &options);
    assert_exact(device, &lowered, &rows, &expected, &options);
    count(&lowered, Op::SMod)
}

#[test]
fn each_loop_keeps_its_turns() {
    // The head, the tail, the counter's start, step and end, and the copies from glslang's code.
    let loops = [
        ("for (i = 0; i < 2; i++)", "", [0, 1, 2], 2),
        ("for (i = -2; i <= 2; i++)", "", [-2, 1, 3], 5),
        ("for (i = 1; i < 8; i += 3)", "", [1, 3, 10], 3),
        ("for (i = 0; i < 20; i++)", "", [0, 1, 20], 4),
        ("for (i = 0; i < 21; i++)", "", [0, 1, 21], 3),
        ("for (i = 0; i < 22; i++)", "", [0, 1, 22], 2),
        ("for (i = 0; i < 23; i++)", "", [0, 1, 23], 1),
        ("i = 0; while (i < 6)", "i += 2;", [0, 2, 6], 3),
        ("for (i = 5; i < 4; i++)", "", [5, 1, 5], 1),
        ("[[dont_unroll]] for (i = 0; i < 4; i++)", "", [0, 1, 4], 1),
        ("for (i = 0; i < 8; i++)", "i += 2;", [0, 3, 9], 1),
        ("for (i = 0; i < 8; i++)", "if (i == 3 + n / 4096) { i++; break; }", [0, 1, 4], 1),
        ("i = 0; skip(i); for (; i < 8; i++)", "", [3, 1, 8], 1),
        ("i = 0; if (n >= 0) i = 1; for (; i < 4; i++)", "", [1, 1, 4], 1),
        ("for (i = 0; i < 4 + n / 4096; i++)", "", [0, 1, 4], 1),
    ];
    for (head, tail, [start, step, end], expected) in loops {
        let formula = |row: [f32; 4]| {
            let counts = (start..end).step_by(step as usize);
            let turn = |(x, y): (f32, f32), i: i32| (x * row[(i + 8) as usize % 4] + y, x);
            let (x, y) = counts.fold((row[0], row[1]), turn);
            vec![x, y - end as f32]
        };
        let module = filter(head, tail);
        assert_eq!(copies(&module, formula), expected, "{head}");
        assert!(copies(&optimize(&module), formula) >= expected || start == end, "{head}");
    }
}

#[test]
fn phis_that_swap_and_a_header_whose_value_is_used_afterward() {
    let body = "OpBranch %header
        %header = OpLabel
        %i = OpPhi %uint %j %latch %u0 %start
        %x = OpPhi %float %a %start %y %latch
        %y = OpPhi %float %b %start %next %latch
        %product = OpFMul %float %x %c
        %more = OpULessThan %bool %i %u3
        OpLoopMerge %exit %latch None
        OpBranchConditional %more %latch %exit
        %latch = OpLabel
        %next = OpFSub %float %product %y
        %j = OpIAdd %uint %i %u1
        %mark = OpSMod %uint %j %u3
        OpBranch %header
        %exit = OpLabel
        %result = OpFAdd %float %product %y";
    let formula = |[a, b, c]: [f32; 3]| {
        let (x, y) = (0..3).fold((a, b), |(x, y), _| (y, x * c - y));
        vec![x * c + y]
    };
    assert_eq!(copies(&assemble(&assembly("", body), "vulkan1.1"), formula), 3);
}

#[test]
fn the_report_counts_a_turn_once_and_other_options_leave_the_loop_alone() {
    let module = optimize(&filter("for (i = 0; i < 20; i++)", ""));
    let never = Options { inline: Inline::Never, ..guarded() };
    let [unrolled, small, plain] =
        [guarded(), never, Options::default()].map(|options| lower(&module, &options).unwrap());
    assert_eq!([&unrolled, &small, &plain].map(|each| count(&each.words, Op::SMod)), [4, 1, 1]);
    assert_eq!(unrolled.report.operations, plain.report.operations);
}
