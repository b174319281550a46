//! Binary16, bfloat16 and binary64 in shaders.

mod formulas;
mod guards;
mod modes;
mod operations;
mod programs;
mod subgroups;
mod unusual;

use spirv::{Capability, ExecutionMode, Op};
use subnormal_conformance::oracle::operation::Type;
use subnormal_lowering::{Inline, Options, Strategy, Target};
use subnormal_testkit::{TestDevice, compile};

use crate::support::{GROUP, every_device, instructions, lowered};

/// A compute shader with rows of `width` inputs, each of 64 bits. Its body reads them as `f64(0)`,
/// `f16(1)`, `i32(2)` and so on, and gives its results in order to `put`.
fn source(width: usize, body: &str) -> String {
    format!(
        "#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_EXT_shader_subgroup_extended_types_float16 : require
        #extension GL_KHR_shader_subgroup_arithmetic : require
        #extension GL_KHR_shader_subgroup_clustered : require
        #extension GL_KHR_shader_subgroup_vote : require
        layout(local_size_x = 64) in;
        layout(binding = 0) readonly buffer Inputs {{ uvec2 inputs[]; }};
        layout(binding = 1) buffer Outputs {{ uvec2 outputs[]; }};
        #define u32(k) inputs[n * {width} + k].x
        #define i32(k) int(u32(k))
        #define u64(k) packUint2x32(inputs[n * {width} + k])
        #define i64(k) int64_t(u64(k))
        #define f16(k) unpackFloat2x16(u32(k)).x
        #define f32(k) uintBitsToFloat(u32(k))
        #define f64(k) packDouble2x32(inputs[n * {width} + k])
        uint at;
        void put(uint x) {{ outputs[at++] = uvec2(x, 0); }}
        void put(int x) {{ put(uint(x)); }}
        void put(bool x) {{ put(uint(x)); }}
        void put(uint64_t x) {{ outputs[at++] = unpackUint2x32(x); }}
        void put(int64_t x) {{ put(uint64_t(x)); }}
        void put(float16_t x) {{ put(packFloat2x16(f16vec2(x)) & 0xFFFFu); }}
        void put(float x) {{ put(floatBitsToUint(x)); }}
        void put(double x) {{ outputs[at++] = unpackDouble2x32(x); }}
        void main() {{
            uint n = gl_GlobalInvocationID.x;
            at = n * (outputs.length() / (inputs.length() / {width}));
            {body}
        }}"
    )
}

fn shader(width: usize, body: &str) -> Vec<u32> {
    compile(&source(width, body))
}

/// The macro of [`source`] that reads a type, and the type's name in GLSL.
fn names(of: Type) -> (&'static str, &'static str) {
    match of {
        Type::F16 => ("f16", "float16_t"),
        Type::F32 => ("f32", "float"),
        Type::F64 => ("f64", "double"),
        Type::Signed(32) => ("i32", "int"),
        Type::Unsigned(32) => ("u32", "uint"),
        Type::Signed(64) => ("i64", "int64_t"),
        Type::Unsigned(64) => ("u64", "uint64_t"),
        _ => panic!("no shader here has {of:?}"),
    }
}

/// The module with float modes for its entry point. SPIR-V 1.3 needs an extension for them.
fn with_modes(module: &[u32], modes: &[(ExecutionMode, u32)]) -> Vec<u32> {
    let first = |wanted| instructions(module).find(|&(_, op, _)| op == wanted).unwrap();
    let ((import, ..), (own_mode, _, words)) = (first(Op::ExtInstImport), first(Op::ExecutionMode));
    let head = |op: Op, length: u32| length << 16 | op as u32;
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for &(mode, width) in modes {
        // The capabilities are in the order of their modes.
        let capability = Capability::DenormPreserve as u32
            + (mode as u32 - ExecutionMode::DenormPreserve as u32);
        before.extend([head(Op::Capability, 2), capability]);
        after.extend([head(Op::ExecutionMode, 4), words[1], mode as u32, width]);
    }
    if !modes.is_empty() {
        let name = b"SPV_KHR_float_controls\0\0".as_chunks().0.iter();
        before.extend(
            [head(Op::Extension, 7)].into_iter().chain(name.map(|&word| u32::from_le_bytes(word))),
        );
    }
    [&module[..import], &before, &module[import..own_mode], &after, &module[own_mode..]].concat()
}

/// The ways to lower a module for a device: with no target, for the probed one, with calls, as if
/// the device had no doubles, and as if its doubles flushed.
fn settings(device: &TestDevice) -> [Options; 5] {
    let probed = device.profile().target;
    let with = |target| Options { target: Some(target), ..Options::default() };
    let branching = Target { skips_untaken_branches: true, ..probed };
    let mut flushing = branching;
    flushing.double.denorm_preserve = false;
    [
        Options::default(),
        with(probed),
        Options { inline: Inline::Never, strategy: Some(Strategy::Integer), ..with(probed) },
        Options {
            strategy: Some(Strategy::Integer),
            ..with(Target { float64: false, ..branching })
        },
        with(flushing),
    ]
}

/// Each device with each of its [`settings`], where it has the types that then remain.
fn runs(module: &[u32]) -> Vec<(&'static TestDevice, Options)> {
    let all = every_device().flat_map(|device| settings(device).map(|options| (device, options)));
    let fits = |(device, options): &(&TestDevice, Options)| {
        let output =
            subnormal_lowering::lower(module, options).unwrap_or_else(|error| panic!("{error}"));
        crate::support::can_run(device, &output.words)
    };
    all.filter(fits).collect()
}

/// Runs a shader from [`source`] once for each row of inputs.
fn run<const N: usize>(
    device: &TestDevice,
    module: &[u32],
    rows: &[[u64; N]],
    outputs: usize,
) -> Vec<u64> {
    let inputs: Vec<u32> =
        rows.as_flattened().iter().flat_map(|&bits| [bits as u32, (bits >> 32) as u32]).collect();
    let groups = (rows.len() / GROUP) as u32;
    let words = device.run(module, &[&inputs, &vec![0; 2 * outputs]], groups).unwrap();
    words.as_chunks().0.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low)).collect()
}

/// Lowers a module, and checks every bit of its results, those of NaNs too.
#[track_caller]
fn assert_exact<const N: usize>(
    (device, options): &(&TestDevice, Options),
    module: &[u32],
    rows: &[[u64; N]],
    expected: &[u64],
    context: &str,
) {
    let got = run(device, &lowered(module, options), rows, expected.len());
    if let Some(place) = got.iter().zip(expected).position(|(got, expected)| got != expected) {
        let width = expected.len() / rows.len();
        panic!(
            "{:?}: result {} is {:X}, not {:X}, for {:X?}\n{context}\n{options:?}",
            device.driver,
            place % width,
            got[place],
            expected[place],
            rows[place / width],
        );
    }
}
