//! Lowering with checks, and comparing a device's results with the host's.

use std::collections::HashMap;

use rspirv::binary::{Consumer, ParseAction};
use rspirv::dr;
use spirv::{Capability, Op, SelectionControl};
use subnormal_conformance::oracle::cases::Rng;
use subnormal_lowering::{Flushes, Modes, Options, Strategy, Target, lower};
use subnormal_testkit::{Driver, TestDevice, flushing_devices, not_covered, tool, validate};

/// A device that is good for every strategy.
pub const GOOD_TARGET: Target = Target {
    denorm_preserve: false,
    denorm_flush: false,
    denorm_flush_legal: false,
    flushes: Flushes::NONE,
    round_nearest: true,
    round_zero: false,
    signed_zero_inf_nan: true,
    independent_denorm: true,
    independent_rounding: true,
    fused_fma: true,
    skips_untaken_branches: true,
    wide_multiply: true,
    avoid_find_msb: false,
    float64: true,
    half: Modes::NONE,
    double: Modes::NONE,
    fused_half_fma: false,
    fused_double_fma: false,
    fully_independent_denorm: true,
    fully_independent_rounding: true,
};

/// The invocations in a workgroup of every compute shader here.
pub const GROUP: usize = 64;

/// The start of a compute shader that reads `inputs` and writes `outputs`.
pub const PRELUDE: &str = "
    layout(local_size_x = 64) in;
    layout(binding = 0) readonly buffer Inputs { float inputs[]; };
    layout(binding = 1) buffer Outputs { float outputs[]; };
";

/// A compute shader with rows of `width` inputs. Its body reads them as `X(0)`, `V2(0)` and so on,
/// and gives its results in order to `put`, or to `putBits`, which puts a word's two halves.
pub fn shader(width: usize, body: &str) -> String {
    format!(
        "#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_KHR_shader_subgroup_arithmetic : require
        #extension GL_KHR_shader_subgroup_vote : require
        #define X(k) inputs[n * {width} + k]
        #define V2(k) vec2(X(k), X(k + 1))
        #define V3(k) vec3(V2(k), X(k + 2))
        #define V4(k) vec4(V3(k), X(k + 3))
        {PRELUDE}
        uint at;
        void put(float x) {{ outputs[at++] = x; }}
        void put(vec2 x) {{ put(x.x); put(x.y); }}
        void put(vec3 x) {{ put(x.xy); put(x.z); }}
        void put(vec4 x) {{ put(x.xy); put(x.zw); }}
        void putBits(uint x) {{ put(vec2(x & 0xFFFF, x >> 16)); }}
        void main() {{
            uint n = gl_GlobalInvocationID.x;
            at = n * (outputs.length() * {width} / inputs.length());
            {body}
        }}"
    )
}

/// Whether the assembler is conda-forge's. Debian 12's knows no extension from after 2022.
pub fn has_recent_tools(needed_for: &str) -> bool {
    let is_recent = tool("spirv-as").get_program() != "spirv-as";
    if !is_recent {
        not_covered(&format!("{needed_for}: install micromamba, then run scripts/test"));
    }
    is_recent
}

pub fn bytes(module: &[u32]) -> Vec<u8> {
    module.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

pub fn guarded() -> Options {
    Options { target: Some(GOOD_TARGET), strategy: Some(Strategy::Guarded), ..Options::default() }
}

/// The default, then `integer` with its quick path, `scaled` and `guarded`.
pub fn strategies(device: &TestDevice) -> [Options; 4] {
    let forced = |strategy, target| Options { strategy, target, ..Options::default() };
    let branching = Target { skips_untaken_branches: true, ..device.profile().target };
    [
        Options::default(),
        forced(Some(Strategy::Integer), Some(branching)),
        forced(Some(Strategy::Scaled), device.target()),
        forced(Some(Strategy::Guarded), device.target()),
    ]
}

/// The devices that flush, and the one that keeps subnormals.
pub fn every_device() -> impl Iterator<Item = &'static TestDevice> {
    flushing_devices().iter().copied().chain(Driver::SystemLavapipe.device())
}

pub fn can_run(device: &TestDevice, module: &[u32]) -> bool {
    let features = device.info().features;
    let mut capabilities = instructions(module).filter(|&(_, op, _)| op == Op::Capability);
    capabilities.all(|(.., words)| match Capability::from_u32(words[1]).unwrap() {
        Capability::Float16 => features.float16,
        Capability::Float64 => features.float64,
        Capability::Int16 => features.int16,
        Capability::Int64 => features.int64,
        Capability::StorageBuffer16BitAccess => features.storage16,
        _ => true,
    })
}

/// Each strategy, dealt out to the flushing devices that can run a module, from the one that `turn` picks.
pub fn each_strategy(
    module: &[u32],
    turn: usize,
) -> impl Iterator<Item = (&'static TestDevice, Options)> + use<> {
    let devices: Vec<_> =
        flushing_devices().iter().copied().filter(|device| can_run(device, module)).collect();
    assert!(!devices.is_empty(), "no device has the shader's types: install mesa-vulkan-drivers");
    (0..4).map(move |index| {
        let device = devices[(turn + index) % devices.len()];
        (device, strategies(device)[index].clone())
    })
}

/// Each instruction's offset, opcode and words.
pub fn instructions(module: &[u32]) -> impl Iterator<Item = (usize, Op, &[u32])> {
    let next = |&offset: &usize| Some(offset + (module[offset] >> 16) as usize);
    std::iter::successors(Some(5), move |offset| next(offset).filter(|&next| next < module.len()))
        .map(move |offset| {
            let op = Op::from_u32(module[offset] & 0xFFFF).unwrap_or(Op::Nop);
            (offset, op, &module[offset..next(&offset).unwrap()])
        })
}

pub fn count(module: &[u32], wanted: Op) -> usize {
    instructions(module).filter(|&(_, op, _)| op == wanted).count()
}

/// The uses of an `OpSampledImage`, or of a loaded image or sampler, outside its own block. SPIR-V
/// forbids those (2.16.1), but spirv-val finds only the first kind.
pub fn stray_images(module: &[u32]) -> usize {
    #[derive(Default)]
    struct Walk {
        handle_types: Vec<u32>,
        /// The block of each image so far.
        homes: HashMap<u32, Option<u32>>,
        block: Option<u32>,
        strays: usize,
    }
    impl Consumer for Walk {
        fn initialize(&mut self) -> ParseAction {
            ParseAction::Continue
        }
        fn finalize(&mut self) -> ParseAction {
            ParseAction::Continue
        }
        fn consume_header(&mut self, _: dr::ModuleHeader) -> ParseAction {
            ParseAction::Continue
        }
        fn consume_instruction(&mut self, next: dr::Instruction) -> ParseAction {
            let used = next.operands.iter().filter_map(|operand| operand.id_ref_any());
            let is_stray = |id: &u32| self.homes.get(id).is_some_and(|&home| home != self.block);
            self.strays += used.filter(is_stray).count();
            match next.class.opcode {
                Op::Label => self.block = next.result_id,
                Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => {
                    self.handle_types.extend(next.result_id)
                }
                Op::Load | Op::SampledImage
                    if self.handle_types.contains(&next.result_type.unwrap()) =>
                {
                    self.homes.insert(next.result_id.unwrap(), self.block);
                }
                _ => {}
            }
            ParseAction::Continue
        }
    }
    let mut walk = Walk::default();
    if count(module, Op::TypeImage) > 0 {
        rspirv::binary::parse_words(module, &mut walk).unwrap();
    }
    walk.strays
}

/// Lowers a module. The result must be valid, with nothing but arithmetic in its guards' branches.
#[track_caller]
pub fn lowered(module: &[u32], options: &Options) -> Vec<u32> {
    let lowered = lower(module, options).unwrap_or_else(|error| panic!("{error}\n{options:?}"));
    if let Err(error) = validate(&lowered.words) {
        panic!("{error}\n{options:?}\nthe input: {:?}", validate(module));
    }
    let is_guard = |op, words: &[u32]| {
        op == Op::SelectionMerge && words[2] == SelectionControl::DONT_FLATTEN.bits()
    };
    let branches =
        |module| instructions(module).filter(|&(_, op, words)| is_guard(op, words)).count();
    let mut inside = false;
    for (_, op, words) in instructions(&lowered.words) {
        inside = is_guard(op, words) || (inside && op != Op::Branch);
        let effects = ["Barrier", "DPd", "Fwidth", "Group", "Subgroup", "Image", "Load", "Store"];
        let name = format!("{op:?}");
        // A guard behind a screen has its subgroup's vote there, which all invocations reach.
        let is_vote = ["All", "AllKHR", "Ballot", "BallotKHR", "LogicalAnd"]
            .iter()
            .any(|end| name.ends_with(end));
        assert!(
            !inside || is_vote || !effects.iter().any(|part| name.contains(part)),
            "{name} in a guard"
        );
    }
    assert!(stray_images(&lowered.words) <= stray_images(module), "an image has left its block");
    // A guard has a second branch if it has a screen. An elementary function has up to two.
    let guards = lowered.report.guards;
    let functions = count(&lowered.words, Op::Function) - count(module, Op::Function);
    let added = branches(&lowered.words) - branches(module);
    assert!((guards..=2 * (guards + functions)).contains(&added));
    lowered.words
}

/// Runs a shader with [`PRELUDE`]'s buffers, once for each row of inputs.
pub fn run<const N: usize>(
    device: &TestDevice,
    module: &[u32],
    rows: &[[f32; N]],
    outputs: usize,
) -> Vec<f32> {
    let inputs: Vec<u32> = rows.as_flattened().iter().map(|x| x.to_bits()).collect();
    let groups = (rows.len() / GROUP) as u32;
    let results = device.run(module, &[&inputs, &vec![0; outputs]], groups).unwrap();
    results.into_iter().map(f32::from_bits).collect()
}

/// The first place where two lists differ in more than a NaN's bits.
pub fn first_difference(got: &[f32], expected: &[f32]) -> Option<usize> {
    assert_eq!(got.len(), expected.len());
    got.iter()
        .zip(expected)
        .position(|(a, b)| a.to_bits() != b.to_bits() && !(a.is_nan() && b.is_nan()))
}

#[track_caller]
pub fn assert_exact<const N: usize>(
    device: &TestDevice,
    module: &[u32],
    rows: &[[f32; N]],
    expected: &[f32],
    context: &dyn std::fmt::Debug,
) {
    let got = run(device, module, rows, expected.len());
    if let Some(place) = first_difference(&got, expected) {
        let width = expected.len() / rows.len();
        panic!(
            "{:?}: result {} is {:08X}, not {:08X}, for {:08X?}\n{context:?}",
            device.driver,
            place % width,
            got[place].to_bits(),
            expected[place].to_bits(),
            rows[place / width].map(f32::to_bits),
        );
    }
}

/// Shows that a shader is wrong as it is, and that each strategy makes it equal to a formula.
#[track_caller]
pub fn assert_repaired<const N: usize>(module: &[u32], formula: impl Fn([f32; N]) -> Vec<f32>) {
    let rows = rows::<N>(module.len() as u64, 2048);
    let expected: Vec<f32> = rows.iter().copied().flat_map(formula).collect();
    let native = run(flushing_devices()[0], module, &rows, expected.len());
    assert!(first_difference(&native, &expected).is_some(), "right without lowering");
    for (device, options) in each_strategy(module, module.len()) {
        assert_exact(device, &lowered(module, &options), &rows, &expected, &options);
    }
}

/// A number from `2^power` up to twice that, of either sign.
pub fn around(rng: &mut Rng, power: i32) -> f32 {
    let fraction = f32::from_bits(1f32.to_bits() | rng.bits(23) as u32);
    rng.pick(&[1.0, -1.0]) * (f64::from(fraction) * 2f64.powi(power)) as f32
}

/// Rows of inputs, each of one kind.
pub fn rows<const N: usize>(seed: u64, count: usize) -> Vec<[f32; N]> {
    const SPECIAL: [f32; 8] =
        [0.0, -0.0, 1.0, -1.0, f32::MIN_POSITIVE, f32::MAX, f32::INFINITY, f32::NAN];
    let rng = &mut Rng::new(seed);
    let mut row = || {
        let (kind, shared) = (rng.below(10), rng.between(-126, -20));
        std::array::from_fn(|_| {
            let (low, high) = match kind {
                0 => (-4, 4),
                1 => (-150, -120),
                // Normal, while products of two or of three are not.
                2 => (-72, -58),
                3 => (-48, -38),
                4 => rng.pick(&[(-2, 2), (-149, -110)]),
                5 => (-150, 127),
                6 if rng.one_in(3) => return rng.pick(&SPECIAL),
                6 => rng.pick(&[(-2, 2), (-135, -120), (shared, shared)]),
                // Every bound of a guard is a power of two. These cancel to their last bits, from
                // both sides of one or from just above it.
                _ => {
                    let steps = rng.between(if kind == 7 { -2 } else { 0 }, 3);
                    let bits = 2f32.powi(shared).to_bits().wrapping_add_signed(steps);
                    return f32::from_bits(bits) * rng.pick(&[1.0, 1.0, -1.0]);
                }
            };
            let power = rng.between(low, high);
            around(rng, power)
        })
    };
    (0..count).map(|_| row()).collect()
}

/// IEEE 754's `minimumNumber`. Rust's `min` leaves the sign of a zero open.
pub fn min(a: f32, b: f32) -> f32 {
    if a.is_nan() || (!b.is_nan() && b.total_cmp(&a).is_lt()) { b } else { a }
}

pub fn max(a: f32, b: f32) -> f32 {
    -min(-a, -b)
}
