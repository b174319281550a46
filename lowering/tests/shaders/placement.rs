//! What must stay where it is when a guard splits a block, and where no guard may go.

use spirv::Op;
use subnormal_lowering::{Options, Strategy, lower};
use subnormal_testkit::{assemble, compile, compile_with, disassemble};

use crate::flow::assembly;
use crate::modes::before;
use crate::support::{
    PRELUDE, assert_repaired, count, guarded, has_recent_tools, instructions, lowered, stray_images,
};

fn guards(module: &[u32]) -> usize {
    lowered(module, &guarded());
    lower(module, &guarded()).unwrap().report.guards
}

/// A fragment shader with `%t`, `%s` and `%both` loaded, whose `body` makes `%color` from `%at`.
fn sampling(declarations: &str, body: &str) -> String {
    format!(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %in %out
        OpExecutionMode %main OriginUpperLeft
        OpDecorate %in Location 0
        OpDecorate %out Location 0
        OpDecorate %texture DescriptorSet 0
        OpDecorate %texture Binding 0
        OpDecorate %sampler DescriptorSet 0
        OpDecorate %sampler Binding 1
        %void = OpTypeVoid
        %action = OpTypeFunction %void
        %float = OpTypeFloat 32
        %vec2 = OpTypeVector %float 2
        %vec4 = OpTypeVector %float 4
        %Image = OpTypeImage %float 2D 0 0 0 1 Unknown
        %Sampler = OpTypeSampler
        %Both = OpTypeSampledImage %Image
        %ImagePointer = OpTypePointer UniformConstant %Image
        %SamplerPointer = OpTypePointer UniformConstant %Sampler
        %In = OpTypePointer Input %vec4
        %Out = OpTypePointer Output %vec4
        %texture = OpVariable %ImagePointer UniformConstant
        %sampler = OpVariable %SamplerPointer UniformConstant
        %in = OpVariable %In Input
        %out = OpVariable %Out Output
        {declarations}
        %main = OpFunction %void None %action
        %start = OpLabel
        %t = OpLoad %Image %texture
        %s = OpLoad %Sampler %sampler
        %both = OpSampledImage %Both %t %s
        %at = OpLoad %vec4 %in
        {body}
        OpStore %out %color
        OpReturn
        OpFunctionEnd"#
    )
}

#[test]
fn the_check_for_stray_images_finds_one() {
    let body = "OpBranch %next\n%next = OpLabel\n%again = OpSampledImage %Both %t %s
        %color = OpImageSampleImplicitLod %vec4 %again %at";
    assert_eq!(stray_images(&assemble(&sampling("", body), "vulkan1.1")), 2);
}

#[test]
fn a_sampled_image_and_its_parts_are_repeated_in_the_block_of_each_use() {
    let body = "%square = OpFMul %vec4 %at %at
        %first = OpImageSampleImplicitLod %vec4 %both %square
        %moved = OpFAdd %vec4 %first %at
        %color = OpImageSampleImplicitLod %vec4 %both %moved";
    let module = assemble(&sampling("", body), "vulkan1.1");
    assert_eq!(guards(&module), 2);
    assert_eq!(count(&lowered(&module, &guarded()), Op::SampledImage), 3);
}

#[test]
fn every_kind_of_image_is_loaded_in_the_block_that_uses_it() {
    let uses = [
        "color = texture(combined, v.xy * v.zw);",
        "color = texelFetch(combined, ivec2(v.xy * v.zw), 0);",
        "color = texture(many[nonuniformEXT(gl_SampleID)], v.xy * v.zw);",
        "imageStore(storage, ivec2(v.xy), v * v.yzwx);",
    ];
    for statement in uses {
        let source = format!(
            "#version 450
            #extension GL_EXT_nonuniform_qualifier : require
            layout(binding = 0) uniform sampler2D combined;
            layout(binding = 1) uniform sampler2D many[];
            layout(binding = 2, rgba32f) uniform image2D storage;
            layout(location = 0) in vec4 v;
            layout(location = 0) out vec4 color;
            void main() {{ {statement} }}"
        );
        let module = compile_with("frag", &source, &[]);
        assert_eq!((stray_images(&module), guards(&module)), (0, 1), "{statement}");
        // A repeated load of a non-uniform image is non-uniform too.
        let marks = |module| disassemble(module).matches(" NonUniform\n").count();
        let output = lowered(&module, &guarded());
        assert_eq!(marks(&output) > marks(&module), statement.contains("many"));
    }
}

#[test]
fn a_sampled_image_is_repeated_for_any_operand() {
    if !has_recent_tools("QCOM image processing") {
        return;
    }
    let declarations = "%Layers = OpTypeImage %float 2D 0 1 0 1 Unknown
        %Weights = OpTypeSampledImage %Layers
        %LayersPointer = OpTypePointer UniformConstant %Layers
        %layers = OpVariable %LayersPointer UniformConstant";
    let body = "%l = OpLoad %Layers %layers\n%weights = OpSampledImage %Weights %l %s
        %xy = OpVectorShuffle %vec2 %at %at 0 1
        %first = OpImageSampleWeightedQCOM %vec4 %both %xy %weights
        %zw = OpVectorShuffle %vec2 %first %first 2 3\n%moved = OpFMul %vec2 %zw %xy
        %color = OpImageSampleWeightedQCOM %vec4 %both %moved %weights";
    let marks = "OpDecorate %layers DescriptorSet 0\nOpDecorate %layers Binding 2
        OpDecorate %layers WeightTextureQCOM";
    let needs = "OpCapability TextureSampleWeightedQCOM\nOpExtension \"SPV_QCOM_image_processing\"";
    let text =
        before(&before(&sampling(declarations, body), "OpDecorate", marks), "OpMemoryModel", needs);
    let text = text.replace("%in %out", "%in %out %texture %sampler %layers");
    assert_eq!(guards(&assemble(&text, "vulkan1.2")), 1);
}

#[test]
fn a_long_chain_of_images_ends_the_guards_of_its_block() {
    let link = |n: usize| {
        format!(
            "%both{} = OpCopyObject %Image %both{n}\n%square{n} = OpFMul %vec4 %v{n} %v{n}
            %pair{n} = OpSampledImage %Both %both{0} %s
            %v{0} = OpImageSampleImplicitLod %vec4 %pair{n} %square{n}\n",
            n + 1
        )
    };
    let body = format!(
        "%both0 = OpCopyObject %Image %t\n%v0 = OpCopyObject %vec4 %at\n{}%color = OpCopyObject %vec4 %v40",
        (0..40).map(link).collect::<String>()
    );
    assert!((1..10).contains(&guards(&assemble(&sampling("", &body), "vulkan1.1"))));
}

#[test]
fn a_functions_debug_definition_stays_in_its_first_block() {
    let source =
        format!("#version 450\n{PRELUDE}\nvoid main() {{ outputs[0] = inputs[0] * inputs[1]; }}");
    let mut module = compile_with("comp", &source, &["-gVS"]);
    let is_definition = |op, words: &[u32]| op == Op::ExtInst && words[4] == 101;
    let find = |module: &[u32], wanted: &dyn Fn(Op, &[u32]) -> bool| {
        let mut found = instructions(module).filter(|&(_, op, words)| wanted(op, words));
        found.next().map(|(offset, _, words)| offset..offset + words.len()).unwrap()
    };
    // Move it past the arithmetic and the store.
    let (definition, store) =
        (find(&module, &is_definition), find(&module, &|op, _| op == Op::Store));
    module[definition.start..store.end].rotate_left(definition.len());
    assert_eq!(guards(&module), 1);
    let output = lowered(&module, &guarded());
    assert!(
        find(&output, &is_definition).end <= find(&output, &|op, _| op == Op::SelectionMerge).start
    );
}

#[test]
fn no_guard_passes_the_limit_on_nesting() {
    for (depth, expected) in [(1023, 0), (1022, 0), (1020, 1)] {
        let open = |level| {
            format!(
                "OpSelectionMerge %end{level} None\nOpBranchConditional %go %in{level} %end{level}\n%in{level} = OpLabel\n"
            )
        };
        let close = |level| format!("OpBranch %end{level}\n%end{level} = OpLabel\n");
        let body = format!(
            "%go = OpIEqual %bool %n %u0\n{}%product = OpFMul %float %a %b\nOpStore %a_pointer %product
            {}%result = OpFMul %float %b %c",
            (0..depth).map(open).collect::<String>(),
            (0..depth).rev().map(close).collect::<String>(),
        );
        // The product after the nest always has its guard. spirv-val takes too long over these.
        let module = assemble(&assembly("", &body), "vulkan1.1");
        assert_eq!(lower(&module, &guarded()).unwrap().report.guards, expected + 1);
    }
}

/// Each invocation of the first subgroup gets its own product back through `exchange`.
fn exchanging(extension: &str, exchange: &str, attribute: &str) -> Vec<u32> {
    compile(&format!(
        "#version 450
        #extension GL_KHR_shader_subgroup_{extension} : require
        #extension GL_EXT_maximal_reconvergence : enable
        {PRELUDE}
        float exchange(float x) {{ return {exchange}; }}
        void main() {attribute} {{
            uint n = gl_GlobalInvocationID.x;
            if (gl_SubgroupID == 0) outputs[n] = exchange(inputs[2 * n] * inputs[2 * n + 1]);
            else outputs[n] = inputs[2 * n] * inputs[2 * n + 1];
        }}"
    ))
}

#[test]
fn a_subgroup_takes_a_guard_together() {
    let cases = [
        ("ballot", "subgroupBroadcastFirst(n_or(x)) == 0 ? 0.0 : x", Op::GroupNonUniformBallot),
        ("vote", "subgroupAny(n_or(x) == 0) ? 0.0 : x", Op::GroupNonUniformAll),
        ("arithmetic", "subgroupOr(n_or(x)) == 0 ? 0.0 : x", Op::GroupNonUniformLogicalAnd),
    ];
    for (extension, exchange, vote) in cases {
        let module =
            exchanging(extension, &exchange.replace("n_or(x)", "(floatBitsToUint(x) | 1)"), "");
        let output = lowered(&module, &guarded());
        let branches = count(&output, Op::SelectionMerge) - count(&module, Op::SelectionMerge);
        assert!(branches >= 2 && count(&output, vote) == branches, "{extension}");
        assert_repaired(&module, |[a, b]| vec![a * b]);
    }
}

#[test]
fn a_subgroup_that_cannot_vote_has_no_guard_unless_it_is_sure_to_rejoin() {
    let shuffle = "subgroupShuffle(x, gl_SubgroupInvocationID)";
    let report = lower(&exchanging("shuffle", shuffle, ""), &guarded()).unwrap().report;
    assert_eq!((report.guards, report.entry_points[0].strategy), (0, Some(Strategy::Scaled)));
    let quick = Options { strategy: Some(Strategy::Integer), ..guarded() };
    assert_eq!(lower(&exchanging("shuffle", shuffle, ""), &quick).unwrap().report.guards, 0);
    assert_eq!(guards(&exchanging("shuffle", "x", "")), 2);
    if has_recent_tools("maximal reconvergence") {
        assert_eq!(guards(&exchanging("shuffle", shuffle, "[[maximally_reconverges]]")), 2);
    }
}
