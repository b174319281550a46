//! WGSL in and out. The output runs on the devices through naga, and in Chromium's WebGPU.

use spirv::Op;
use subnormal_lowering::{Denorm, Error, Options, Treatment, wgsl};
use subnormal_testkit::{compile, flushing_devices, validate};
use subnormal_vulkan::Shader;

use crate::support::{GOOD_TARGET, assert_exact, count, rows, shader};
use crate::translators::from_wgsl;

fn lowered(source: &str) -> String {
    let lowered = wgsl::lower(source, "test.wgsl", &Options::default());
    lowered.unwrap_or_else(|error| panic!("{error}")).source
}

/// A shader whose body reads `a`, `b` and `c`, and gives `results` results to `put`.
fn single(declarations: &str, results: usize, body: &str) -> String {
    format!(
        "{declarations}
        @group(0) @binding(0) var<storage> inputs: array<array<f32, 3>>;
        @group(0) @binding(1) var<storage, read_write> outputs: array<f32>;
        var<private> at: u32;
        fn put(x: f32) {{ outputs[at] = x; at++; }}
        @compute @workgroup_size(64)
        fn main(@builtin(global_invocation_id) id: vec3u) {{
            let a = inputs[id.x][0]; let b = inputs[id.x][1]; let c = inputs[id.x][2];
            at = id.x * {results};
            {body}
        }}"
    )
}

const ARITHMETIC: &str = "
    put(a + b); put(a / b); put(sqrt(a)); put(fma(a, b, c)); put(-a * TINY); put(a * 1e-40);
    var v = vec3(a, b, c); v *= c; v.y -= a; put(v.y); put(dot(v, vec3(b)));
    put((mat2x2(a, b, c, a) * vec2(b, c)).y);
    put(select(0.0, 1.0, a != b)); put(f32(a < b && b < c));
    var parts = frexp(a); put(select(0.0, parts.fract, abs(a) < 1.0));
    var sum = 0.0; for (var t = a; sum == 0.0 && t != 0.0 && t == a; t += t) { sum += t; } put(sum);";

fn arithmetic(&[a, b, c]: &[f32; 3]) -> [f32; 13] {
    let v = [a * c, b * c - a, c * c];
    let mut fraction = if a.abs() < 1.0 { a } else { 0.0 };
    while fraction != 0.0 && fraction.abs() < 0.5 {
        fraction *= 2.0;
    }
    [
        a + b,
        a / b,
        a.sqrt(),
        a.mul_add(b, c),
        -a * 3e-39,
        a * 1e-40,
        v[1],
        v[0] * b + v[1] * b + v[2] * b,
        b * b + a * c,
        f32::from(a != b),
        f32::from(a < b && b < c),
        fraction,
        if a.is_nan() { 0.0 } else { 0.0 + a },
    ]
}

#[test]
fn arithmetic_is_exact_as_wgsl_and_as_spirv() {
    let (source, rows) = (single("const TINY: f32 = 3e-39;", 13, ARITHMETIC), rows::<3>(7, 1024));
    let expected: Vec<f32> = rows.iter().flat_map(arithmetic).collect();
    let once = lowered(&source);
    let direct = wgsl::lower_to_spirv(&source, "test.wgsl", &Options::default()).unwrap().words;
    assert_eq!(validate(&direct), Ok(()));
    let versions =
        [("WGSL", from_wgsl(&once)), ("twice", from_wgsl(&lowered(&once))), ("SPIR-V", direct)];
    for ((name, module), device) in versions.iter().zip(flushing_devices().iter().cycle()) {
        assert_exact(device, module, &rows, &expected, name);
    }
}

/// All that naga's own round trip loses or cannot print.
const INTERFACE: &str = "
    enable subgroups;
    requires readonly_and_readwrite_storage_textures;
    diagnostic(off, derivative_uniformity);
    const LANES = 16; // an abstract constant
    @id(7) override gain2: f32 = 0.5;
    override rows: u32;
    override twice = rows * 2;
    struct Inner { @align(LANES) first: f32 }
    struct Outer { @size(20) before: f32, inner: Inner, /* last */ after1: f32 }
    @group(3) @binding(9) var<storage, read_write> data0: Outer;
    @group(0) @binding(0) var shadow: texture_depth_2d;
    var<workgroup> tile: array<f32, twice + 1>;
    var<workgroup> turn: atomic<u32>;
    // Integers need no help.
    fn untouched(x: u32) -> u32 { return x * 3 + 1; }
    @compute @workgroup_size(LANES, rows)
    fn step2(@builtin(workgroup_id) group: vec3u) {
        if f32(group.x) * gain2 < 4.0 { workgroupBarrier(); }
        let before = gain2;
        var gain2 = before * data0.inner.first;
        var swap = atomicCompareExchangeWeak(&turn, 0u, untouched(twice));
        data0.after1 = select(gain2, tile[1], swap.exchanged);
    }
    @vertex fn place(@location(3) corner: vec2f) -> @invariant @builtin(position) vec4f {
        return vec4(corner * gain2, 0.0, 1.0);
    }";

#[test]
fn the_interface_comes_through_as_it_was_written() {
    let output = lowered(INTERFACE);
    let (declarations, _) = INTERFACE.split_once("fn step2").unwrap();
    assert!(output.starts_with(&format!("{declarations}fn step2(")), "{output}");
    assert!(
        output.contains("@vertex fn place(@location(3) corner: vec2<f32>)")
            && output.contains("@invariant")
    );
    let (shader, _) = output.split_once("// What follows").unwrap();
    assert!(!shader[declarations.len()..].contains(" * "), "{shader}");

    let integers = "fn f(x: u32) -> u32 { return x+1; } // as it is";
    assert_eq!(lowered(integers), integers);
    assert_eq!(
        lowered(&format!("\u{FEFF}{}", INTERFACE.replace('\n', "\r\n"))).replace('\r', ""),
        output
    );
}

#[test]
fn the_report_counts_the_sources_operations_by_line() {
    let source = "override a = 1.0;\noverride b = a * 3.0;\nfn f(x: f32) -> f32 {\nlet y = x * x;\nreturn y * b * x; }";
    let report = wgsl::lower(source, "f.wgsl", &Options::default()).unwrap().report;
    let lines = |tally: &subnormal_lowering::Tally| {
        Vec::from_iter(tally.lines.iter().map(ToString::to_string))
    };
    let tallies = report
        .operations
        .iter()
        .map(|tally| (tally.treatment, tally.count, lines(tally).join(" ")));
    let expected = [
        (Treatment::Exact, 3, "f.wgsl:4 f.wgsl:5".into()),
        (Treatment::Native, 1, "f.wgsl:2".into()),
    ];
    assert_eq!(Vec::from_iter(tallies), expected);
    let strict = Options { require_exact: true, ..Options::default() };
    assert!(matches!(wgsl::lower(source, "f.wgsl", &strict), Err(Error::Inexact(_))));
}

#[test]
fn errors_point_into_the_source() {
    let cases = [
        ("fn f() {\n  let é = 1.0 +;\n}", "f.wgsl:2:16: expected expression"),
        ("fn f(x: f32) -> f32 {\n    return nothing; }", "f.wgsl:2:12: no definition in scope"),
        ("fn f(x: f64) {}", "wgpu_f64"),
        (
            "enable wgpu_f64;\n\noverride x: f64 = 1.0;",
            "f.wgsl:3:1: cannot lower an override of type f64",
        ),
        (
            "var<workgroup> a: atomic<f32>;\n@group(0) @binding(0) var<storage, read_write> b: atomic<f32>;\nfn f() { atomicAdd(&b, 1.0); }",
            "f.wgsl:3:10: cannot lower a float atomic",
        ),
    ];
    for (source, expected) in cases {
        let error = wgsl::lower(source, "f.wgsl", &Options::default()).unwrap_err().to_string();
        assert!(error.contains(expected) && !error.contains('\n'), "{error}");
    }
    let chain = |terms| format!("fn f(a: f32) -> f32 {{ return a{}; }}", " + a".repeat(terms));
    lowered(&chain(40));
    let error = wgsl::lower(&chain(50_000), "f.wgsl", &Options::default()).unwrap_err();
    assert!(error.to_string().contains("nested too deeply"), "{error}");
    let aimed = Options { target: Some(GOOD_TARGET), ..Options::default() };
    assert!(matches!(wgsl::lower("", "f.wgsl", &aimed), Err(Error::Wgsl(_))));
}

#[test]
fn the_elementary_functions_keep_their_tables_and_branches() {
    let (source, rows) = (single("", 2, "put(exp(a)); put(log2(b));"), rows::<3>(3, 512));
    let formula = |&[a, b, _]: &[f32; 3]| [f64::from(a).exp() as f32, f64::from(b).log2() as f32];
    let expected: Vec<f32> = rows.iter().flat_map(formula).collect();
    assert_exact(flushing_devices()[0], &from_wgsl(&lowered(&source)), &rows, &expected, &source);
}

#[test]
fn the_modes_apply() {
    let flushing = Options { denorm: Some(Denorm::Flush), ..Options::default() };
    let output = wgsl::lower(&single("", 1, "put(a + b);"), "f.wgsl", &flushing).unwrap().source;
    let rows = [[f32::from_bits(0x00C0_0000), f32::from_bits(0x8080_0000), 0.0]; 64];
    for device in crate::support::every_device() {
        assert_exact(device, &from_wgsl(&output), &rows, &[0.0; 64], &"flush");
    }
    let output = |options| wgsl::lower(MANDELBROT, "f.wgsl", &options).unwrap().source;
    assert_eq!(output(Options { declared_only: true, ..Options::default() }), MANDELBROT);
    assert_eq!(output(Options { declared_only: true, ..flushing.clone() }), output(flushing));
}

#[test]
fn a_shader_may_have_a_function_with_a_built_in_name() {
    let source = single(
        "fn max(x: f32) -> f32 { return x * 0.5; } const select = 2.0;",
        1,
        "put(max(a) / select);",
    );
    let (rows, module) = ([[f32::from_bits(12); 3]; 64], from_wgsl(&lowered(&source)));
    assert_exact(flushing_devices()[0], &module, &rows, &[f32::from_bits(3); 64], &source);
}

#[test]
fn halves_are_exact() {
    let body =
        "let x = bitcast<vec2h>(a); put(bitcast<f32>(vec2(fma(x.x, x.y, -6e-8h), x.x * 6e-8h)));";
    let output = lowered(&single("enable f16;", 1, body));
    // With no mode declared, this only compiles.
    let as_it_is = Options { declared_only: true, ..Options::default() };
    let module = wgsl::lower_to_spirv(&output, "f.wgsl", &as_it_is).unwrap().words;
    for device in flushing_devices().iter().filter(|device| device.info().features.float16) {
        let got = device.run(&module, &[&[0x3E00_3C01; 3 * 64], &[0; 64]], 1).unwrap();
        assert_eq!(got, [0x0001_3E01; 64]);
    }
}

#[test]
fn overrides_become_specialization_constants() {
    let declarations =
        "@id(4) override gain = 0.5; override offset: f32; override negates = false;";
    let source =
        single(declarations, 1, "var x = gain; x = x * a + offset; put(select(x, -x, negates));");
    let module = wgsl::lower_to_spirv(&source, "f.wgsl", &Options::default()).unwrap().words;
    assert_eq!((validate(&module), count(&module, Op::Source)), (Ok(()), 0));
    let inputs = [6u32; 3 * 64];
    let set = [(4, 2f32.to_bits()), (5, 1), (6, 1)];
    for (constants, expected) in [(&[][..], 3), (&set[..], 0x8000_000D)] {
        let shader = Shader { constants, ..(&module).into() };
        assert_eq!(
            flushing_devices()[0].run(shader, &[&inputs, &[0; 64]], 1).unwrap(),
            [expected; 64]
        );
    }
    let sized = "override n = 4u;\n@compute @workgroup_size(n) fn main() {}";
    let error = wgsl::lower_to_spirv(sized, "f.wgsl", &Options::default()).unwrap_err();
    assert!(error.to_string().starts_with("f.wgsl:1:1: in SPIR-V, an override"), "{error}");
}

#[test]
fn spirv_comes_out_as_wgsl_with_its_layout() {
    let source = shader(2, "put(X(0) * X(1) + padded.late);")
        .replace("uint at;", "uint at; layout(binding = 2) buffer Padded { float early; layout(offset = 32) float late; } padded;");
    let output = wgsl::lower_from_spirv(&compile(&source), &Options::default()).unwrap().source;
    let inputs = [6, 0.5f32.to_bits()].repeat(64);
    let padded = [0, 9, 9, 9, 9, 9, 9, 9, 1];
    let mut job =
        flushing_devices()[0].prepare(&from_wgsl(&output), &[&inputs, &[0; 64], &padded]).unwrap();
    job.dispatch(1).unwrap();
    assert_eq!(job.read(1), [4; 64]);
}

/// Doubles in every kind of place. `Body` has its mass in the padding of its place.
const DOUBLES: &str = "
    enable wgpu_f64;
    alias real = f64;
    struct Body { place: vec3<real>, mass: real, spin: mat2x2<f64>, path: array<vec3<f64>, 2>, tag: u32 }
    const REST = Body(vec3<f64>(), 0.1, mat2x2<f64>(), array(vec3(1.5lf), vec3(vec2(2.0lf), -1e-310lf)), 9);
    @group(0) @binding(0) var<uniform> given: Body;
    @group(0) @binding(1) var<storage, read_write> out: array<Body, 2>;
    override slots = 2;
    var<workgroup> scratch: array<vec3<f64>, slots * 2>;
    var<private> scale = vec2<f64>(3.0);
    fn grow(v: ptr<function, vec3<f64>>, by: f64) { *v *= by; }
    @compute @workgroup_size(1)
    fn main() {
        let one = given.tag;
        var body = given;
        scratch[3] = body.place.zxy;
        var place = scratch[3];
        grow(&place, given.place[one]);
        place[one + 1] += body.mass / REST.mass;
        let column = given.spin * (given.place.xy * scale);
        out[0] = Body(place, sqrt(dot(place, place)), transpose(given.spin), REST.path, u32(body.mass));
        let target_place = &out[one].place;
        *target_place = select(vec3(column, modf(given.mass).fract), given.path[one], vec3(false, true, false));
        out[one].place[one - 1] -= 1.0;
        out[one].mass = f64(f32(given.mass)) + fma(given.path[1][one], given.mass, REST.path[1].z);
        out[one].spin[one] = column;
        out[one].tag = u32(given.place.x < given.mass) + u32(given.mass * 1e9);
    }";

/// The input of [`DOUBLES`], and its output.
fn doubles() -> (Vec<u32>, Vec<u32>) {
    /// Each `Body` is 20 doubles: the place, the mass, the spin, two padded points, and the tag.
    fn words(doubles: [f64; 16], tag: u32) -> Vec<u32> {
        let words = doubles.iter().flat_map(|x| [x.to_bits() as u32, (x.to_bits() >> 32) as u32]);
        words.chain([tag]).chain([0; 7]).collect()
    }
    let given: [f64; 16] =
        [1e-160, 3e-150, 0.7, 2.3, 0.1, 0.2, 0.3, 0.4, 5.0, 6.0, 7.0, 0.0, 8.0, 1e-309, 10.0, 0.0];
    let [x, y, z, mass, ..] = given;
    let place = [z * y, x * y, y * y + mass / 0.1];
    let column = [0.1 * (x * 3.0) + 0.3 * (y * 3.0), 0.2 * (x * 3.0) + 0.4 * (y * 3.0)];
    let length = (place[0] * place[0] + place[1] * place[1] + place[2] * place[2]).sqrt();
    let first = [
        place[0], place[1], place[2], length, 0.1, 0.3, 0.2, 0.4, 1.5, 1.5, 1.5, 0.0, 2.0, 2.0,
        -1e-310, 0.0,
    ];
    let mut second = [0.0; 16];
    let sum = f64::from(mass as f32) + given[13].mul_add(mass, -1e-310);
    second[..8].copy_from_slice(&[
        column[0] - 1.0,
        given[13],
        mass.fract(),
        sum,
        0.0,
        0.0,
        column[0],
        column[1],
    ]);
    (words(given, 1), [words(first, 2), words(second, 1 + (mass * 1e9) as u32)].concat())
}

#[test]
fn doubles_keep_their_layout_and_are_exact() {
    let (inputs, expected) = doubles();
    // The runner binds only storage buffers, and naga's SPIR-V has no overrides.
    let source = DOUBLES.replace("<uniform>", "<storage>").replace("override", "const");
    let module = from_wgsl(&lowered(&source));
    for device in flushing_devices() {
        assert_eq!(device.run(&module, &[&inputs, &vec![0; expected.len()]], 1).unwrap(), expected);
    }
}

const MANDELBROT: &str = include_str!("../../../examples/mandelbrot/mandelbrot.wgsl");

#[test]
fn the_mandelbrot_example_goes_to_metal_without_doubles() {
    let module =
        wgsl::lower_to_spirv(MANDELBROT, "mandelbrot.wgsl", &Options::default()).unwrap().words;
    assert_eq!(validate(&module), Ok(()));
    let metal = crate::translators::spirv_cross(&module, &["--msl"]);
    assert!(
        metal.contains("kernel void escape")
            && !metal.contains("double")
            && !metal.contains("long")
    );
}

#[cfg(unix)]
mod in_the_browser {
    use serde_json::json;

    use super::*;
    use crate::browser::run_in_browser;
    use crate::support::first_difference;

    #[test]
    fn lowered_wgsl_is_taken_and_is_exact() {
        let (rows, (inputs, expected)) = (rows::<3>(7, 1024), doubles());
        let bits = Vec::from_iter(rows.as_flattened().iter().map(|x| x.to_bits()));
        let source = lowered(&single("const TINY: f32 = 3e-39;", 13, ARITHMETIC));
        // What a function gives is as uniform as its operands, or the barrier would be refused.
        let uniform = "@group(0) @binding(0) var<uniform> x: f32; @group(0) @binding(1) var<storage, read_write> y: f32;
            @compute @workgroup_size(1) fn main() { if sin(x) > exp(-x) { workgroupBarrier(); y = sin(x); } }";
        let [singles, doubles, _, sine] = run_in_browser([
            json!({ "source": source, "inputs": bits, "outputs": 13 * rows.len(), "groups": 16 }),
            json!({ "source": lowered(DOUBLES), "inputs": inputs, "outputs": expected.len(), "groups": 1 }),
            json!({ "source": lowered(&INTERFACE.replace("enable subgroups;", "")) }),
            json!({ "source": lowered(uniform), "inputs": [1f32.to_bits()], "outputs": 1, "groups": 1 }),
        ]);
        let singles: Vec<f32> = singles.into_iter().map(f32::from_bits).collect();
        assert_eq!(
            first_difference(&singles, &Vec::from_iter(rows.iter().flat_map(arithmetic))),
            None
        );
        assert_eq!((doubles, sine), (expected, vec![(1f64.sin() as f32).to_bits()]));
    }

    #[test]
    fn a_deep_zoom_is_blocky_in_f32_and_equals_the_cpus_in_f64() {
        const SIZE: usize = 64;
        let view = [-0.562_202_621_523_037_4, 0.642_817_149_072_775_4, 1e-6 / SIZE as f64, 0.0];
        let turns = |pixel: usize| {
            let [x, y] = [pixel % SIZE, pixel / SIZE].map(|at| at as f64 - (SIZE / 2) as f64);
            let c = (view[0] + x * view[2], view[1] + y * view[2]);
            let next = |&(x, y): &(f64, f64)| Some((x * x - y * y + c.0, (x + x) * y + c.1));
            let orbit = std::iter::successors(Some(c), next).take(1000);
            orbit.take_while(|(x, y)| x * x + y * y <= 4.0).count() as u32
        };
        let job = |source: String, inputs: Vec<u32>| {
            let constants = json!({ "width": SIZE, "height": SIZE });
            json!({ "source": source, "inputs": inputs, "outputs": SIZE * SIZE, "groups": SIZE, "constants": constants })
        };
        let in_singles =
            MANDELBROT.replace("enable wgpu_f64;", "").replace("real = f64", "real = f32");
        let halves = view.iter().flat_map(|x| [x.to_bits() as u32, (x.to_bits() >> 32) as u32]);
        let [single, double] = run_in_browser([
            job(in_singles, view.map(|x| (x as f32).to_bits()).to_vec()),
            job(lowered(MANDELBROT), halves.collect()),
        ]);
        assert_eq!(double, Vec::from_iter((0..SIZE * SIZE).map(turns)));
        // An f32 has only 17 values across the picture, so most rows repeat the one before.
        let distinct_rows =
            |picture: &[u32]| std::collections::BTreeSet::from_iter(picture.chunks(SIZE)).len();
        assert!(distinct_rows(&single) <= 18 && distinct_rows(&double) == SIZE);
    }
}
