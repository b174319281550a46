//! Composite instructions against their formulas on the host, with sums taken left to right.

use std::array::from_fn;

use subnormal_testkit::{assemble, compile, disassemble};

use crate::support::{assert_repaired, max, min, shader};

fn dot(x: &[f32], y: &[f32]) -> f32 {
    x.iter().zip(y).map(|(x, y)| x * y).reduce(|sum, term| sum + term).unwrap()
}

fn zip(x: &[f32], y: &[f32], combine: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    x.iter().zip(y).map(|(&x, &y)| combine(x, y)).collect()
}

/// A matrix, stored column by column, times a column.
fn transform(matrix: &[f32], column: &[f32]) -> Vec<f32> {
    let rows = matrix.len() / column.len();
    let row = |index| matrix[index..].iter().step_by(rows).copied().collect::<Vec<_>>();
    (0..rows).map(|index| dot(&row(index), column)).collect()
}

#[track_caller]
fn check<const N: usize>(body: &str, formula: impl Fn([f32; N]) -> Vec<f32>) {
    assert_repaired(&compile(&shader(N, body)), formula);
}

#[test]
fn vector_products() {
    let body = "put(dot(V4(0), V4(4))); put(V3(0) * X(7)); put(cross(V3(0), V3(4)));
        mat2x3 outer = outerProduct(V3(0), V2(4)); put(outer[0]); put(outer[1]);";
    check::<8>(body, |x| {
        let (a, b) = x.split_at(4);
        let scaled = |factor: f32| a[..3].iter().map(|a| a * factor).collect::<Vec<_>>();
        let cross =
            vec![a[1] * b[2] - b[1] * a[2], a[2] * b[0] - b[2] * a[0], a[0] * b[1] - b[0] * a[1]];
        [vec![dot(a, b)], scaled(b[3]), cross, scaled(b[0]), scaled(b[1])].concat()
    });
}

#[test]
fn matrix_products() {
    let body = "mat2x3 m = mat2x3(V3(0), V3(3)); put(m * V2(6)); put(V3(6) * m);
        mat2x3 product = m * mat2(V4(6)); put(product[0]); put(product[1]);
        put(transpose(m * X(9))[2]);";
    check::<10>(body, |x| {
        let (m, rest) = x.split_at(6);
        let (first, second) = (transform(m, &rest[..2]), transform(m, &rest[2..]));
        let row = vec![dot(rest, &m[..3]), dot(rest, &m[3..])];
        [first.clone(), row, first, second, vec![m[2] * x[9], m[5] * x[9]]].concat()
    });
}

#[test]
fn constant_operands_at_the_bounds_of_flushing() {
    // Comparisons need no care from the least normal number up, and sums from 2^-100 up.
    let constants = [0.0, 1e-42, -f32::MIN_POSITIVE, 2f32.powi(-103), -(2f32.powi(-100)), 1.0];
    let statements = |k: f32| {
        format!(
            "{{ const float k = {:e}; float x = X(0); put(vec4(x < k, x <= k, x > k, x >= k));
            put(vec4(x == k, x != k, min(x, k), max(x, k))); put(k - x); put(max(x, k) * 0.75); }}",
            f64::from(k)
        )
    };
    check::<1>(&constants.map(statements).concat(), |[x]| {
        let results = |k: f32| {
            let relations = [x < k, x <= k, x > k, x >= k, x == k, x != k].map(f32::from);
            [&relations[..], &[min(x, k), max(x, k), k - x, max(x, k) * 0.75]].concat()
        };
        constants.map(results).concat()
    });
}

#[test]
fn interpolation_and_clamping() {
    let body = "put(mix(V2(0), V2(2), X(4))); put(step(V2(0), V2(2))); put(clamp(X(0), 0.0, 1.0));
        float low = min(X(0), X(1)), high = max(X(0), X(1)); put(clamp(X(2), low, high));
        put(smoothstep(low, high, X(2))); put(radians(X(0))); put(degrees(X(0))); put(fract(X(0)));";
    check::<5>(body, |[a, b, c, d, t]| {
        let (low, high) = (min(a, b), max(a, b));
        let saturate = |x| min(max(x, 0.0), 1.0);
        let s = saturate((c - low) / (high - low));
        let step = |edge, x| if x < edge { 0.0 } else { 1.0 };
        let blends = [a * (1.0 - t) + c * t, b * (1.0 - t) + d * t, step(a, c), step(b, d)];
        let clamps = [saturate(a), min(max(c, low), high), s * s * (3.0 - 2.0 * s)];
        [&blends[..], &clamps, &[a.to_radians(), a.to_degrees(), a - a.floor()]].concat()
    });
}

#[test]
fn lengths() {
    let body = "put(length(V3(0))); put(length(X(0))); put(distance(V2(0), V2(2)));
        put(normalize(V2(0)));";
    check::<4>(body, |x| {
        let length = |x: &[f32]| dot(x, x).sqrt();
        let (gap, norm) = (zip(&x[..2], &x[2..], |a, b| a - b), length(&x[..2]));
        vec![length(&x[..3]), x[0].abs(), length(&gap), x[0] / norm, x[1] / norm]
    });
}

#[test]
fn reflection_and_refraction() {
    let body = "put(reflect(V2(0), V2(2))); put(refract(V2(0), V2(2), X(4)));
        put(faceforward(V2(3), V2(0), V2(2)));";
    check::<5>(body, |x| {
        let (incident, normal, eta) = (&x[..2], &x[2..4], x[4]);
        let cosine = dot(normal, incident);
        let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
        let bent = |i, n| if k < 0.0 { 0.0 } else { eta * i - (eta * cosine + k.sqrt()) * n };
        let facing = x[3..].iter().map(|&n| if cosine < 0.0 { n } else { -n }).collect();
        [zip(incident, normal, |i, n| i - 2.0 * cosine * n), zip(incident, normal, bent), facing]
            .concat()
    });
}

fn determinant2([a, b, c, d]: [f32; 4]) -> f32 {
    a * d - b * c
}

/// A square matrix without one column and one row.
fn struck<const N: usize>(matrix: &[f32], column: usize, row: usize) -> [f32; N] {
    let size = N.isqrt();
    let skip = |index: usize, gap| index + usize::from(index >= gap);
    from_fn(|index| matrix[skip(index / size, column) * (size + 1) + skip(index % size, row)])
}

fn determinant3(m: [f32; 9]) -> f32 {
    let term = |row: usize| m[row] * determinant2(struck(&m, 0, row));
    term(0) - term(1) + term(2)
}

#[test]
fn determinants() {
    let body =
        "put(determinant(mat2(V4(0)))); put(determinant(mat4(V4(0), V4(4), V4(8), V4(12))));";
    check::<16>(body, |m| {
        let term = |row: usize| m[row] * determinant3(struck(&m, 0, row));
        vec![determinant2(from_fn(|index| m[index])), term(0) - term(1) + term(2) - term(3)]
    });
}

#[test]
fn inverses() {
    let body = "mat3 m = inverse(mat3(V3(0), V3(3), V3(6))); put(m[0]); put(m[1]); put(m[2]);
        put(vec4(inverse(mat2(V4(0)))));";
    check::<9>(body, |m| {
        let element = |index: usize| {
            let minor = determinant2(struck(&m, index % 3, index / 3));
            [minor, -minor][index % 2] / determinant3(m)
        };
        let [a, b, c, d, ..] = m;
        (0..9).map(element).chain([d, -b, -c, a].map(|x| x / determinant2([a, b, c, d]))).collect()
    });
}

/// `modf` and `frexp` of two numbers, as [`SPLITS`] puts them.
fn splits(x: [f32; 2]) -> Vec<f32> {
    let fraction = |x: f32| if x.is_infinite() { 0.0 } else { x.fract() }.copysign(x);
    // Binary64 has every binary32 as a normal number.
    let power = |x: f32| match f64::from(x) {
        wide if wide.is_normal() => (wide.abs().to_bits() >> 52) as i32 - 1022,
        _ => 0,
    };
    let scaled = |x: f32| (f64::from(x) * 2f64.powi(-power(x))) as f32;
    [x.map(fraction), x.map(f32::trunc), x.map(scaled), x.map(|x| power(x) as f32)].concat()
}

const SPLITS: &str = "vec2 whole; ivec2 power;
    put(modf(V2(0), whole)); put(whole); put(frexp(V2(0), power)); put(vec2(power));";

#[test]
fn modf_and_frexp_as_glslang_gives_them() {
    check(SPLITS, splits);
}

#[test]
fn modf_and_frexp_in_both_forms() {
    let types = "%Parts = OpTypeStruct %float %float
        %Scaled = OpTypeStruct %float %uint
        %Float = OpTypePointer Function %float
        %Uint = OpTypePointer Function %uint";
    let by_pointer = "%fraction = OpExtInst %float %glsl Modf %a %whole_place
        %whole = OpLoad %float %whole_place
        %scaled = OpExtInst %float %glsl Frexp %a %power_place
        %power = OpLoad %uint %power_place";
    let by_struct = "%parts = OpExtInst %Parts %glsl ModfStruct %a
        %fraction = OpCompositeExtract %float %parts 0
        %whole = OpCompositeExtract %float %parts 1
        %both = OpExtInst %Scaled %glsl FrexpStruct %a
        %scaled = OpCompositeExtract %float %both 0
        %power = OpCompositeExtract %uint %both 1";
    for form in [by_pointer, by_struct] {
        let body = format!(
            "{form}
            %count = OpConvertSToF %float %power
            %left = OpFMul %float %fraction %count
            %right = OpFMul %float %whole %scaled
            %result = OpFSub %float %left %right"
        );
        let variables = "%start = OpLabel
            %whole_place = OpVariable %Float Function
            %power_place = OpVariable %Uint Function";
        let text = crate::flow::assembly(types, &body).replace("%start = OpLabel", variables);
        assert_repaired(&assemble(&text, "vulkan1.1"), |[a, _, _]| {
            let parts = splits([a, a]);
            vec![parts[0] * parts[6] - parts[2] * parts[4]]
        });
    }
}

/// Rounds to a binary16 value. `round` is given the number in units of the last place.
pub fn half(x: f32, round: fn(f64) -> f64) -> f32 {
    let unit = 2f64.powf(f64::from(x).abs().log2().floor().clamp(-14.0, 15.0) - 10.0);
    let rounded = (round(f64::from(x) / unit) * unit) as f32;
    let saturates = round(0.75) == 0.0 && x.is_finite();
    match rounded.abs() > 65504.0 {
        true if saturates => 65504f32.copysign(x),
        true => f32::INFINITY.copysign(x),
        false => rounded,
    }
}

/// A 32-bit word as `putBits` gives it.
fn halves(word: u32) -> [f32; 2] {
    [word & 0xFFFF, word >> 16].map(|half| half as f32)
}

#[test]
fn packing() {
    let body = "put(unpackHalf2x16(packHalf2x16(V2(0)))); put(X(0) + X(1));
        uint a = packUnorm2x16(V2(0)), b = packSnorm2x16(V2(0));
        uint c = packUnorm4x8(V2(0).xyyx), d = packSnorm4x8(V2(0).xyyx);
        putBits(a); putBits(b); putBits(c & 0xFFFF); putBits(d >> 16);
        put(unpackUnorm2x16(a)); put(unpackSnorm2x16(b));
        put(unpackUnorm4x8(c).xy); put(unpackSnorm4x8(d).xy);";
    check::<2>(body, |x| {
        let kinds = [(0.0, 65535.0), (-1.0, 32767.0), (0.0, 255.0), (-1.0, 127.0)];
        let fields = kinds
            .map(|(low, unit)| x.map(|x| (min(max(x, low), 1.0) * unit).round_ties_even() as i32));
        let [a, b, c, [d1, d0]] = fields;
        let join = |[low, high]: [i32; 2], bits| {
            let mask = (1 << bits) - 1;
            halves((low & mask | (high & mask) << bits) as u32)
        };
        let words = [join(a, 16), join(b, 16), join(c, 8), join([d0, d1], 8)];
        let unpacked: [_; 4] =
            from_fn(|kind| fields[kind].map(|field| field as f32 / kinds[kind].1));
        let first =
            [half(x[0], f64::round_ties_even), half(x[1], f64::round_ties_even), x[0] + x[1]];
        [&first, words.as_flattened(), unpacked.as_flattened()].concat()
    });
}

#[test]
fn conversions_to_and_from_other_floats() {
    let body = "dvec2 wide = dvec2(V2(0)); put(vec2(wide * wide.yx)); put(vec2(f16vec2(V2(0))));";
    check::<2>(body, |[a, b]| {
        let product = (f64::from(a) * f64::from(b)) as f32;
        vec![product, product, half(a, f64::round_ties_even), half(b, f64::round_ties_even)]
    });
}

#[test]
fn conversions_to_and_from_integers_of_each_width() {
    let body = "vec2 x = V2(0); put(x * x);
        put(vec2(i8vec2(x))); put(vec2(u8vec2(x))); put(vec2(i16vec2(x))); put(vec2(u16vec2(x)));
        put(vec2(i64vec2(x) - 12345l)); put(vec2(u64vec2(x) ^ 0x8000008001ul));";
    check::<2>(body, |x| {
        let conversions: [fn(f32) -> f32; 7] = [
            |x| x * x,
            |x| (x as i8).into(),
            |x| (x as u8).into(),
            |x| (x as i16).into(),
            |x| (x as u16).into(),
            |x| (x as i64).wrapping_sub(12345) as f32,
            |x| (x as u64 ^ 0x80_0000_8001) as f32,
        ];
        conversions.into_iter().flat_map(|convert| x.map(convert)).collect()
    });
}

/// Stores 16-bit floats, and reads them back. Binary16 subnormals are left out, since without
/// `Float16` they are the device's to flush.
#[test]
fn stores_of_halves_obey_their_rounding_decoration() {
    let source = "#version 450
        #extension GL_EXT_shader_16bit_storage : require
        layout(local_size_x = 64) in;
        layout(binding = 0) readonly buffer Inputs { vec2 inputs[]; };
        struct Row { vec2 back; f16vec2 stored; float sum; };
        layout(binding = 1) buffer Outputs { Row rows[]; };
        void main() {
            uint n = gl_GlobalInvocationID.x;
            rows[n].stored = f16vec2(mix(inputs[n], vec2(0.1), lessThan(abs(inputs[n]), vec2(1e-4))));
            rows[n].back = vec2(rows[n].stored);
            rows[n].stored = f16vec2(vec2(n / 65536));
            rows[n].sum = inputs[n].x + inputs[n].y;
        }";
    let text = disassemble(&compile(source));
    assert!(!text.contains("OpCapability Float16"));
    let narrowing = text.lines().find(|line| line.contains("OpFConvert %v2half")).unwrap();
    let id = narrowing.split_whitespace().next().unwrap();
    for (mode, round) in [("RTE", f64::round_ties_even as fn(f64) -> f64), ("RTZ", f64::trunc)] {
        let decorated = format!("OpDecorate {id} FPRoundingMode {mode}\nOpDecorate");
        let module = assemble(&text.replacen("OpDecorate", &decorated, 1), "vulkan1.1");
        assert_repaired(&module, |[a, b]| {
            let back = |x: f32| half(if x.abs() < 1e-4 { 0.1 } else { x }, round);
            vec![back(a), back(b), 0.0, a + b]
        });
    }
}
