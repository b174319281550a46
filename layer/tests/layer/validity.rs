//! Vulkan's rules on float modes, and modules that declare them. Nothing here uses the pass.

use std::sync::LazyLock;

use ash::vk::{self, ShaderFloatControlsIndependence as Independence};
use spirv::ExecutionMode::{self, *};
use spirv::{Capability, Op};
use subnormal_testkit::assemble;

use crate::mock::Controls;

pub const WIDTHS: [u32; 3] = [16, 32, 64];
pub const DENORM: [ExecutionMode; 2] = [DenormPreserve, DenormFlushToZero];
pub const ROUNDING: [ExecutionMode; 2] = [RoundingModeRTE, RoundingModeRTZ];

/// Each mode with its capability, and the VUID of its rule for 16 bits. Those for 32 and 64 follow.
const MODES: [(ExecutionMode, Capability, u32); 5] = [
    (SignedZeroInfNanPreserve, Capability::SignedZeroInfNanPreserve, 6293),
    (DenormPreserve, Capability::DenormPreserve, 6296),
    (DenormFlushToZero, Capability::DenormFlushToZero, 6299),
    (RoundingModeRTE, Capability::RoundingModeRTE, 6302),
    (RoundingModeRTZ, Capability::RoundingModeRTZ, 6305),
];

/// The properties that report a mode for each of [`WIDTHS`].
pub fn properties(controls: &mut Controls, mode: ExecutionMode) -> [&mut vk::Bool32; 3] {
    macro_rules! members {
        ($($member:ident),*) => { [$(&mut controls.$member),*] };
    }
    match mode {
        DenormPreserve => members!(
            shader_denorm_preserve_float16,
            shader_denorm_preserve_float32,
            shader_denorm_preserve_float64
        ),
        DenormFlushToZero => members!(
            shader_denorm_flush_to_zero_float16,
            shader_denorm_flush_to_zero_float32,
            shader_denorm_flush_to_zero_float64
        ),
        RoundingModeRTE => members!(
            shader_rounding_mode_rte_float16,
            shader_rounding_mode_rte_float32,
            shader_rounding_mode_rte_float64
        ),
        RoundingModeRTZ => members!(
            shader_rounding_mode_rtz_float16,
            shader_rounding_mode_rtz_float32,
            shader_rounding_mode_rtz_float64
        ),
        SignedZeroInfNanPreserve => members!(
            shader_signed_zero_inf_nan_preserve_float16,
            shader_signed_zero_inf_nan_preserve_float32,
            shader_signed_zero_inf_nan_preserve_float64
        ),
        _ => panic!("{mode:?} is no float mode"),
    }
}

/// An entry point "must use the same" mode for the widths that are not independent. There are two
/// readings of that for a width which declares none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// It goes along with the others. The validation layers read the rule so.
    Lenient,
    /// It differs from the others, if the module has floats of that width.
    Literal,
}

/// What the rules see of a module with one entry point.
#[derive(Clone, Debug, Default)]
pub struct Shader {
    /// The widths of its float types.
    pub widths: Vec<u32>,
    pub modes: Vec<(ExecutionMode, u32)>,
    /// Whether it has a native sum.
    pub adds: bool,
}

impl Shader {
    /// Reads a module. Each of its modes must have its capability, and no other may be left over.
    pub fn read(words: &[u32]) -> Self {
        let (mut shader, mut capabilities, mut rest) = (Self::default(), Vec::new(), &words[5..]);
        while let Some(first) = rest.first() {
            let instruction = rest.split_off(..(first >> 16) as usize).unwrap();
            match (Op::from_u32(first & 0xFFFF).unwrap(), &instruction[1..]) {
                (Op::Capability, &[capability]) => capabilities.push(capability),
                (Op::ExecutionMode, &[_, mode, width]) => {
                    shader.modes.push((ExecutionMode::from_u32(mode).unwrap(), width))
                }
                (Op::TypeFloat, &[_, width]) => shader.widths.push(width),
                (Op::FAdd, _) => shader.adds = true,
                _ => {}
            }
        }
        for (mode, capability, _) in MODES {
            let used = shader.modes.iter().any(|&(declared, _)| declared == mode);
            assert_eq!(capabilities.contains(&(capability as u32)), used, "{mode:?} {shader:?}");
        }
        shader
    }

    /// A module like this, for Vulkan 1.2.
    pub fn write(&self) -> Vec<u32> {
        const MAIN: u32 = 1;
        static BODIES: LazyLock<[Vec<u32>; 2]> = LazyLock::new(|| {
            ["OpCopyObject %float %a", "OpFAdd %float %a %a"].map(|result| {
                let text = format!(
                    r#"OpCapability Shader
                    OpMemoryModel Logical GLSL450
                    OpEntryPoint GLCompute %main "main" %number
                    OpExecutionMode %main LocalSize 1 1 1
                    %void = OpTypeVoid
                    %action = OpTypeFunction %void
                    %float = OpTypeFloat 32
                    %pointer = OpTypePointer Workgroup %float
                    %number = OpVariable %pointer Workgroup
                    %main = OpFunction %void None %action
                    %start = OpLabel
                    %a = OpLoad %float %number
                    %result = {result}
                    OpStore %number %result
                    OpReturn
                    OpFunctionEnd"#
                );
                assemble(&text, "vulkan1.2")
            })
        });
        let instruction = |op: Op, operands: &[u32]| {
            [&[(operands.len() as u32 + 1) << 16 | op as u32], operands].concat()
        };
        let body = &BODIES[usize::from(self.adds)];
        let (mut header, mut capabilities) = (body[..5].to_vec(), Vec::new());
        let mut middle = Vec::new();
        for (mode, capability, _) in MODES {
            for &(_, width) in self.modes.iter().filter(|&&(declared, _)| declared == mode) {
                capabilities.extend(instruction(Op::Capability, &[capability as u32]));
                middle.extend(instruction(Op::ExecutionMode, &[MAIN, mode as u32, width]));
            }
        }
        for (width, capability) in [(16, Capability::Float16), (64, Capability::Float64)] {
            if self.widths.contains(&width) {
                capabilities.extend(instruction(Op::Capability, &[capability as u32]));
                middle.extend(instruction(Op::TypeFloat, &[header[3], width]));
                header[3] += 1;
            }
        }
        let types = body.iter().position(|&word| word == instruction(Op::TypeVoid, &[0])[0]);
        let (preamble, rest) = body.split_at(types.unwrap());
        [&header, &capabilities, &preamble[5..], &middle, rest].concat()
    }

    /// The modes of a pair that are declared for a width.
    pub fn declared(&self, pair: [ExecutionMode; 2], width: u32) -> Vec<ExecutionMode> {
        pair.into_iter().filter(|&mode| self.modes.contains(&(mode, width))).collect()
    }

    /// The numbers of the `VUID-RuntimeSpirv` rules that it breaks on a device.
    pub fn violations(&self, mut device: Controls, reading: Reading) -> Vec<u32> {
        let mut broken = Vec::new();
        for (mode, _, first_vuid) in MODES {
            let reported = properties(&mut device, mode);
            for ((vuid, width), reported) in (first_vuid..).zip(WIDTHS).zip(reported) {
                if *reported == vk::FALSE && self.modes.contains(&(mode, width)) {
                    broken.push(vuid);
                }
            }
        }
        for (pair, independence, vuids) in [
            (DENORM, device.denorm_behavior_independence, [6289, 6290]),
            (ROUNDING, device.rounding_mode_independence, [6291, 6292]),
        ] {
            // SPIR-V itself allows only one of each pair for a width.
            assert!(WIDTHS.iter().all(|&width| self.declared(pair, width).len() < 2), "{self:?}");
            let (tied, vuid): (&[u32], _) = match independence {
                Independence::TYPE_32_ONLY => (&[16, 64], vuids[0]),
                Independence::NONE => (&WIDTHS, vuids[1]),
                _ => continue,
            };
            let counts = |width: &&u32| {
                !self.declared(pair, **width).is_empty()
                    || (reading == Reading::Literal && self.widths.contains(width))
            };
            let modes: Vec<_> =
                tied.iter().filter(counts).map(|&width| self.declared(pair, width)).collect();
            if modes.iter().any(|mode| *mode != modes[0]) {
                broken.push(vuid);
            }
        }
        broken
    }
}

/// Every way to give each width one mode of a pair, or none.
pub fn choices(pair: [ExecutionMode; 2]) -> Vec<Vec<(ExecutionMode, u32)>> {
    WIDTHS.into_iter().fold(vec![vec![]], |so_far, width| {
        let added = [vec![], vec![(pair[0], width)], vec![(pair[1], width)]];
        let extend = |modes: &Vec<_>| added.clone().map(|added| [modes.clone(), added].concat());
        so_far.iter().flat_map(extend).collect()
    })
}
