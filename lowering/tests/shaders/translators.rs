//! The default output as Metal, Direct3D and WebGPU users get it.

use std::fs;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use subnormal_lowering::{Inline, Options};
use subnormal_testkit::{compile, compile_with, flushing_devices, tool};

use crate::generator::{INPUTS, Program};
use crate::support::{assert_exact, assert_repaired, lowered, rows, shader};

pub fn spirv_cross(module: &[u32], arguments: &[&str]) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, crate::support::bytes(module)).unwrap();
    let ran = tool("spirv-cross").arg(file.path()).args(arguments).output();
    let ran = ran.expect("install spirv-cross, or run scripts/test");
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    String::from_utf8(ran.stdout).unwrap()
}

fn analysis(module: &naga::Module) -> ModuleInfo {
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module).unwrap()
}

pub fn to_wgsl(module: &[u32]) -> String {
    let bytes = crate::support::bytes(module);
    let module = naga::front::spv::parse_u8_slice(&bytes, &Default::default()).unwrap();
    let flags = naga::back::wgsl::WriterFlags::empty();
    naga::back::wgsl::write_string(&module, &analysis(&module), flags).unwrap()
}

pub fn from_wgsl(source: &str) -> Vec<u32> {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let options = naga::back::spv::Options { lang_version: (1, 3), ..Default::default() };
    naga::back::spv::write_vec(&module, &analysis(&module), &options, None).unwrap()
}

/// Nothing here compiles MSL. The other three go back to SPIR-V, and run.
fn survives_translation<const N: usize>(
    source: &str,
    inline: Inline,
    formula: impl Fn(usize, &[f32; N]) -> Vec<f32>,
) {
    let rows = rows::<N>(5, 2048);
    let expected: Vec<f32> = rows.iter().enumerate().flat_map(|(n, row)| formula(n, row)).collect();
    let module = lowered(&compile(source), &Options { inline, ..Options::default() });
    assert!(spirv_cross(&module, &["--msl"]).contains("kernel void main0"));
    let hlsl = spirv_cross(&module, &["--hlsl", "--shader-model", "50"]);
    let versions = [
        ("GLSL", compile(&spirv_cross(&module, &["--vulkan-semantics"]))),
        ("HLSL", compile_with("comp", &hlsl, &["-D", "-e", "main"])),
        ("WGSL", from_wgsl(&to_wgsl(&module))),
    ];
    for (language, module) in versions {
        assert_exact(flushing_devices()[0], &module, &rows, &expected, &language);
    }
}

#[test]
fn each_kind_of_routine() {
    let body = "float a = X(0), b = X(1), c = X(2);
        put(a + b); put(a * b); put(a / b); put(fma(a, b, c)); put(sqrt(a)); put(floor(a));
        put(float(int(a))); put(a < b ? a : c); put(a * 1e-40); put(float(floatBitsToUint(a)));
        put(ldexp(a, -130)); put(sign(a)); put(isnan(a) ? b : c);";
    for inline in [Inline::Auto, Inline::Never] {
        survives_translation(&shader(3, body), inline, |_, &[a, b, c]| {
            let arithmetic = [a + b, a * b, a / b, a.mul_add(b, c), a.sqrt(), a.floor()];
            let mixed = [a as i32 as f32, if a < b { a } else { c }, a * 1e-40, a.to_bits() as f32];
            let sign = f32::from(a > 0.0) - f32::from(a < 0.0);
            let rest =
                [(f64::from(a) * 2f64.powi(-130)) as f32, sign, if a.is_nan() { b } else { c }];
            [&arithmetic[..], &mixed, &rest].concat()
        });
    }
}

#[test]
fn an_elementary_function_of_a_vector() {
    survives_translation(&shader(2, "put(exp(V2(0)));"), Inline::Auto, |_, row: &[f32; 2]| {
        row.map(|x| f64::from(x).exp() as f32).into()
    });
}

/// Each `&&` and `||` is a branch to a WGSL compiler, and thousands of them take it minutes.
#[test]
fn wgsl_gains_no_operator_that_branches() {
    let body =
        "vec3 v = V3(0); v = normalize(normalize(v) * v + v) * v + v; put(v); put(mod(v.x, v.y));";
    let wgsl = to_wgsl(&lowered(&compile(&shader(3, body)), &Options::default()));
    assert!(wgsl.contains("select(") && !wgsl.contains("&&") && !wgsl.contains("||"));
}

#[test]
fn a_random_program() {
    // WGSL has no way to fall through from one case to the next.
    let mut programs = (0..).map(|seed| Program::new(seed, 12, false));
    let program = programs.find(|program| !program.source.contains("switch")).unwrap();
    survives_translation::<INPUTS>(&program.source, Inline::Auto, |n, row| {
        program.evaluate(n, row).to_vec()
    });
}

#[test]
fn nagas_own_output_lowers() {
    let source = "
        @group(0) @binding(0) var<storage, read> inputs: array<vec2<f32>>;
        @group(0) @binding(1) var<storage, read_write> outputs: array<f32>;
        @compute @workgroup_size(64)
        fn main(@builtin(global_invocation_id) id: vec3<u32>) {
            let pair = inputs[id.x];
            var sum = dot(pair, pair);
            for (var turn = 0; turn < 2; turn++) { sum = sum * 0.5 - pair.x; }
            outputs[id.x] = sum;
        }";
    assert_repaired(&from_wgsl(source), |[a, b]| vec![((a * a + b * b) * 0.5 - a) * 0.5 - a]);
}
