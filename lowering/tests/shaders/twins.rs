//! Lowered shaders against their twins in `F32`, in every bit: those of NaNs too.

use subnormal::{F32, shader as twin};
use subnormal_lowering::{Accuracy, Error, Options, Treatment, lower};
use subnormal_testkit::compile;

use crate::support::{every_device, lowered, rows, run, shader, strategies};

/// Shows that a shader equals its twin under each strategy, and on each device's own target.
#[track_caller]
pub fn assert_twins<const N: usize>(
    body: &str,
    rows: &[[f32; N]],
    twin: impl Fn([F32; N]) -> Vec<F32>,
) {
    let module = compile(&shader(N, body));
    let expected: Vec<F32> = rows.iter().flat_map(|row| twin(row.map(F32::from))).collect();
    let width = expected.len() / rows.len();
    for device in every_device() {
        let [portable, _, scaled, guarded] = strategies(device);
        let probed = Options { target: Some(device.profile().target), ..Options::default() };
        for options in [portable, scaled, guarded, probed] {
            let got = run(device, &lowered(&module, &options), rows, expected.len());
            let wrong = (0..got.len()).find(|&at| got[at].to_bits() != expected[at].to_bits());
            if let Some(at) = wrong {
                panic!(
                    "{:?}: result {} is {:08X}, not {:08X}, for {:08X?}\n{options:?}",
                    device.driver,
                    at % width,
                    got[at].to_bits(),
                    expected[at].to_bits(),
                    rows[at / width].map(f32::to_bits),
                );
            }
        }
    }
}

#[test]
fn a_computed_nan_is_the_default_one_and_a_moved_one_keeps_its_bits() {
    let values = [0, 1, 0x3F80_0000, 0xBF80_0000, 0x7F80_0000, 0xFF80_0000, 0x7FC1_2345, u32::MAX];
    let row = |n: usize| [n, n >> 3, n >> 6].map(|digit| f32::from_bits(values[digit % 8]));
    let rows: Vec<[f32; 3]> = (0..512).map(row).collect();
    let body = "float a = X(0), b = X(1), c = X(2);
        put(a - b); put(a * b); put(fma(a, b, c)); put(a / b); put(sqrt(a)); put(a);
        put(-(a + c)); put(abs(b * c)); put(a < b ? b + c : c); put(max(a * c, b - c));
        put(float(floatBitsToUint(a * 3.0) >> 12));
        float sum = c;
        for (uint turn = 0; turn < (a < b ? 0 : 2); turn++) sum += a;
        put(sum - b);";
    assert_twins(body, &rows, |[a, b, c]| {
        let sum = if a < b { c } else { c + a + a };
        let chosen = if a < b { b + c } else { c };
        let seen = F32::from_u32((a * F32::from(3.0)).to_bits() >> 12);
        let basic = [a - b, a * b, a.mul_add(b, c), a / b, a.sqrt(), a];
        [basic, [-(a + c), (b * c).abs(), chosen, (a * c).max(b - c), seen, sum - b]].concat()
    });
}

#[test]
fn the_vector_formulas_are_those_of_the_cpu() {
    let body = "vec3 x = V3(0), y = V3(3); float t = X(6); mat2 m = mat2(V4(0));
        put(vec4(dot(x, y), length(x), distance(x, y), determinant(mat3(x, y, V3(4)))));
        put(normalize(x)); put(cross(x, y)); put(reflect(x, y)); put(refract(x, y, t));
        put(faceforward(x, y, V3(4))); put(mat2x3(x, y) * V2(5)); put(V3(4) * mat2x3(x, y));
        put(vec4(inverse(m))); put(vec4(m * outerProduct(V2(3), V2(5))));
        put(vec4(mix(x.x, y.x, t), step(x.x, t), smoothstep(x.x, y.x, t), fract(t)));
        put(mod(x.x, t)); put(clamp(t, x.x, y.x));";
    assert_twins(body, &rows::<7>(6, 1024), |[a, b, c, d, e, f, t]| {
        let (x, y, z, m) = ([a, b, c], [d, e, f], [e, f, t], [[a, b], [c, d]]);
        [
            &[twin::dot(x, y), twin::length(x), twin::distance(x, y)][..],
            &[twin::determinant([x, y, z])],
            &twin::normalize(x),
            &twin::cross(x, y),
            &twin::reflect(x, y),
            &twin::refract(x, y, t),
            &twin::faceforward(x, y, z),
            &twin::matrix_times_vector([x, y], [f, t]),
            &twin::vector_times_matrix(z, [x, y]),
            twin::inverse(m).as_flattened(),
            twin::matrix_times_matrix(m, twin::outer_product([d, e], [f, t])).as_flattened(),
            &[twin::mix(a, d, t), twin::step(a, t), twin::smoothstep(a, d, t), twin::fract(t)],
            &[twin::modulo(a, t), twin::clamp(t, a, d)],
        ]
        .concat()
    });
}

#[test]
fn what_may_differ_between_devices_is_explained_and_can_be_refused() {
    let strict = Options { require_exact: true, ..Options::default() };
    let root = compile(&shader(1, "put(sqrt(X(0)) + 1.0);"));
    let report = lower(&root, &strict).unwrap().report;
    assert!(report.count(Treatment::Exact) >= 2 && !report.to_string().contains("differ"));
    let lax = lower(&root, &Options { accuracy: Accuracy::Vulkan, ..strict.clone() });
    let message = lax.unwrap_err().to_string();
    assert!(message.ends_with("1 x Sqrt: only as accurate as Vulkan demands"), "{message}");

    let sum = compile(&shader(1, "put(subgroupAdd(X(0)));"));
    let cause =
        "1 x OpGroupNonUniformFAdd: each device combines a subgroup's values in its own order";
    let summary = lower(&sum, &Options::default()).unwrap().report.to_string();
    assert!(summary.ends_with(&format!("\n  may differ between devices: {cause}")), "{summary}");
    let error = lower(&sum, &strict).unwrap_err();
    assert!(matches!(error, Error::Inexact(_)) && error.to_string().ends_with(cause), "{error}");

    let untouched = lower(&root, &Options { declared_only: true, ..strict });
    assert!(untouched.unwrap_err().to_string().contains("left to the device"));
}
