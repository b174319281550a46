//! Derivatives, subgroup arithmetic, and the native functions of `vulkan` accuracy.

use std::f64::consts::{LN_2, PI};

use rustc_apfloat::Float;
use rustc_apfloat::ieee::Single;
use subnormal_conformance::oracle::cases::Rng;
use subnormal_lowering::{Accuracy, Options, Round};
use subnormal_testkit::{TestDevice, compile, compile_with, flushing_devices};

use crate::support::{
    each_strategy, first_difference, lowered, max, min, rows, run, shader, strategies,
};

/// The width and height of a picture, in pixels.
const SIDE: usize = 32;

/// A formula of each pixel's row and column within its quad. The sign of a zero derivative is open,
/// and adding +0 drops it.
fn each_pixel(quads: &[[f32; 4]], formula: impl Fn([f32; 2], [f32; 2]) -> [f32; 4]) -> Vec<f32> {
    let pixel = |index: usize| {
        let (x, y) = (index % SIDE, index / SIDE);
        let quad = quads[y / 2 * SIDE / 2 + x / 2];
        formula([quad[y % 2 * 2], quad[y % 2 * 2 + 1]], [quad[x % 2], quad[x % 2 + 2]])
    };
    (0..SIDE * SIDE).flat_map(pixel).map(|x| x + 0.0).collect()
}

/// Shows that a colour of each pixel's value `x` is wrong as it is, and right under each strategy.
#[track_caller]
fn assert_drawn(color: &str, quads: &[[f32; 4]], expected: &[f32], wanted: &Options) {
    let source = format!(
        "#version 450
        layout(binding = 0) readonly buffer Inputs {{ float values[]; }};
        layout(location = 0) out uvec4 color;
        void main() {{
            uvec2 at = uvec2(gl_FragCoord.xy), quad = at / 2, corner = at % 2;
            float x = values[(quad.y * 16 + quad.x) * 4 + corner.y * 2 + corner.x];
            color = floatBitsToUint({color});
        }}"
    );
    let module = compile_with("frag", &source, &[]);
    let inputs: Vec<u32> = quads.as_flattened().iter().map(|x| x.to_bits()).collect();
    let difference = |device: &TestDevice, module: &[u32]| {
        let mut canvas = device.prepare_fragment(module, &[&inputs], [SIDE as u32; 2]).unwrap();
        canvas.draw().unwrap();
        let got: Vec<f32> =
            canvas.pixels().as_flattened().iter().map(|&x| f32::from_bits(x) + 0.0).collect();
        first_difference(&got, expected).map(|place| (place, got[place], expected[place]))
    };
    for device in flushing_devices() {
        assert!(difference(device, &module).is_some());
        for options in strategies(device) {
            let options = Options { round: wanted.round, accuracy: wanted.accuracy, ..options };
            let found = difference(device, &lowered(&module, &options));
            assert_eq!(found, None, "{:?} {options:?}", device.driver);
        }
    }
}

#[test]
fn derivatives_in_a_fragment_shader() {
    let quads = rows::<4>(1, SIDE * SIDE / 4);
    let expected = each_pixel(&quads, |[left, right], [top, bottom]| {
        let (across, down) = (right - left, bottom - top);
        [across, right * 0.5 - left * 0.5, down, across.abs() + down.abs()]
    });
    let color = "vec4(dFdxFine(vec2(x, x * 0.5)), dFdyFine(x), fwidthFine(x))";
    assert_drawn(
        color,
        &quads,
        &expected,
        &Options { accuracy: Accuracy::Vulkan, ..Options::default() },
    );
    // At `exact` accuracy it is not up to the device which pixels a derivative takes.
    let color = "vec4(dFdx(vec2(x, x * 0.5)), dFdyCoarse(x), fwidth(x))";
    assert_drawn(color, &quads, &expected, &Options::default());
}

#[test]
fn derivatives_round_toward_zero() {
    let body = "vec4(dFdxFine(x), dFdyFine(x), dFdx(x), fwidthCoarse(x))";
    let mut quads = rows::<4>(5, SIDE * SIDE / 4);
    quads[0] = [f32::from_bits(0x3000_0000), 1.0, 1.0, 1.0];
    let difference = |a: f32, b: f32| {
        let [a, b] = [a, b].map(|x| Single::from_bits(x.to_bits().into()));
        f32::from_bits(a.sub_r(b, rustc_apfloat::Round::TowardZero).value.to_bits() as u32)
    };
    let expected = each_pixel(&quads, |[left, right], [top, bottom]| {
        let (across, down) = (difference(right, left), difference(bottom, top));
        [across, down, across, difference(across.abs(), -down.abs())]
    });
    assert_eq!(expected[0].to_bits(), 0x3F7F_FFFF);
    assert_drawn(
        body,
        &quads,
        &expected,
        &Options { round: Some(Round::Zero), ..Options::default() },
    );
}

#[test]
fn native_functions_are_not_simplified() {
    let body = "float x = X(0), y = X(1);
        precise float overflowed = log2(exp2(x));
        put(overflowed); put(exp2(log2(y))); put(X(2) * X(2));";
    let module = compile(&shader(3, body));
    // The last operand decides which side of the guard a workgroup takes.
    let [passing, failing] = [1.0, 1e-30].map(|z| [[200.0, f32::from_bits(0x7123_4567), z]; 64]);
    for (device, options) in each_strategy(&module, 1) {
        let options = Options { accuracy: Accuracy::Vulkan, ..options };
        let got = run(device, &lowered(&module, &options), &[passing, failing].concat(), 3 * 128);
        let [fast, exact] = [0, 3 * 64].map(|at| [got[at].to_bits(), got[at + 1].to_bits()]);
        assert_eq!(fast, exact, "{:?} {options:?}", device.driver);
        assert_eq!(fast[0], f32::INFINITY.to_bits(), "{:?} {options:?}", device.driver);
    }
}

#[test]
fn subgroup_operations() {
    let body = "put(float(gl_SubgroupSize));
        put(subgroupAdd(V2(0))); put(subgroupInclusiveAdd(X(0))); put(subgroupExclusiveAdd(X(0)));
        put(subgroupMul(X(2))); put(subgroupMin(X(3))); put(subgroupMax(X(3)));
        put(subgroupExclusiveMin(X(0))); put(float(subgroupAllEqual(V2(4))));";
    const WIDTH: usize = 10;
    let (module, rng) = (compile(&shader(6, body)), &mut Rng::new(2));
    // The order of a reduction is free, so these sums and products are exact in any.
    let row = |(n, [any]): (usize, [f32; 1])| {
        let units = rng.between(-100_000, 100_000) as f32;
        let factor = match n % 4 {
            0 if n % 64 == 0 => f32::from_bits(1 + rng.below(99)),
            _ => rng.pick(&[1.0, -1.0, 2.0]),
        };
        let zero = if rng.one_in(12) { f32::from_bits(1) } else { rng.pick(&[0.0, -0.0]) };
        [
            units * f32::from_bits(1),
            units,
            factor,
            if n % 4 == 0 { max(any, -1e30) } else { any },
            zero,
            1.0,
        ]
    };
    let rows: Vec<[f32; 6]> = rows::<1>(2, 1024).into_iter().enumerate().map(row).collect();
    let difference = |device, module: &[u32]| {
        let got: Vec<f32> =
            run(device, module, &rows, rows.len() * WIDTH).iter().map(|x| x + 0.0).collect();
        let size = got[0] as usize;
        let results = |n: usize| {
            let (group, lane) = (&rows[n - n % size..][..size], n % size);
            let column = |index: usize, lanes| group[..lanes].iter().map(move |row| row[index]);
            let [all, large, inclusive, exclusive] =
                [(0, size), (1, size), (0, lane + 1), (0, lane)]
                    .map(|(index, lanes)| column(index, lanes).sum());
            let [least, greatest] = [min, max].map(|best| column(3, size).fold(f32::NAN, best));
            let (product, before) =
                (column(2, size).product(), column(0, lane).fold(f32::INFINITY, min));
            let equal = f32::from(column(4, size).all(|x| x == group[0][4]));
            [size as f32, all, large, inclusive, exclusive, product, least, greatest, before, equal]
        };
        let expected: Vec<f32> = (0..rows.len()).flat_map(results).map(|x| x + 0.0).collect();
        first_difference(&got, &expected).map(|place| (place % WIDTH, got[place], expected[place]))
    };
    for &device in flushing_devices() {
        assert!(difference(device, &module).is_some());
        for options in strategies(device) {
            let found = difference(device, &lowered(&module, &options));
            assert_eq!(found, None, "{:?} {options:?}", device.driver);
        }
    }
}

/// The spacing of binary32 numbers around `x`.
fn ulp(x: f64) -> f64 {
    2f64.powf(x.abs().log2().floor().max(-126.0) - 23.0)
}

/// A function's true value and the error that Vulkan allows, where it sets a bound.
type Bounded = fn(f64, f64) -> Option<(f64, f64)>;

fn within(value: f64, ulps: f64) -> Option<(f64, f64)> {
    Some((value, ulps * ulp(value)))
}

fn logarithm(x: f64, value: f64) -> Option<(f64, f64)> {
    if (0.5..=2.0).contains(&x) { Some((value, 2f64.powi(-21))) } else { within(value, 3.0) }
}

fn wave(x: f64, value: f64) -> Option<(f64, f64)> {
    (x.abs() <= PI).then_some((value, 2f64.powi(-11)))
}

/// Vulkan bounds these only loosely, by formulas. A subnormal must come back as it is.
fn odd(x: f64, _: f64) -> Option<(f64, f64)> {
    (x.abs() < f32::MIN_POSITIVE.into()).then_some((x, 0.0))
}

const FUNCTIONS: [(&str, Bounded); 19] = [
    ("exp(x)", |x, _| within(x.exp(), 3.0 + 2.0 * x.abs())),
    ("exp2(x)", |x, _| within(x.exp2(), 3.0 + 2.0 * x.abs())),
    ("log(x)", |x, _| logarithm(x, x.ln())),
    ("log2(x)", |x, _| logarithm(x, x.log2())),
    ("pow(x, y)", |x, y| {
        let (log, error) = logarithm(x, x.log2()).filter(|_| x > 0.0 && y.abs() < 200.0)?;
        let (value, slack) = within(x.powf(y), 3.0 + 2.0 * (y * log).abs())?;
        Some((value, slack + value * LN_2 * (y.abs() * error + ulp(y * log))))
    }),
    ("inversesqrt(x)", |x, _| within(1.0 / x.sqrt(), 2.0)),
    ("sqrt(x)", |x, _| within(x.sqrt(), 4.5)),
    ("x / y", |x, y| within(x / y, 2.5)),
    ("sin(x)", |x, y| odd(x, y).or(wave(x, x.sin()))),
    ("cos(x)", |x, _| wave(x, x.cos())),
    ("atan(x)", |x, _| within(x.atan(), 4096.0)),
    ("atan(x, y)", |x, y| within(x.atan2(y), 4096.0).filter(|_| x != 0.0)),
    ("tan(x)", odd),
    ("asin(x)", odd),
    ("sinh(x)", odd),
    ("tanh(x)", odd),
    ("asinh(x)", odd),
    ("atanh(x)", odd),
    ("cosh(x)", |x, y| odd(x, y).and(within(1.0, 4.0))),
];

#[test]
fn native_functions_stay_within_vulkans_bounds() {
    // A branch apiece, so that one function's guard does not cover for another's.
    let calls: String =
        FUNCTIONS.iter().map(|(call, _)| format!("if (n != ~0u) put({call});\n")).collect();
    let module = compile(&shader(2, &format!("float x = X(0), y = X(1);\n{calls}")));
    let (mut rows, rng) = (rows::<2>(3, 4096), &mut Rng::new(3));
    rows.extend((0..2048).map(|index| {
        let power = rng.between(-160_000, -70_000) as f32 / 1000.0;
        if index % 2 == 0 { [power, 1.5] } else { [rng.between(1500, 4000) as f32 / 1000.0, power] }
    }));
    let faults = |device, module: &[u32]| -> Vec<String> {
        let got = run(device, module, &rows, rows.len() * FUNCTIONS.len());
        let fault = |(index, (call, bounded)): (usize, &(&str, Bounded))| {
            rows.iter().zip(got.chunks(FUNCTIONS.len())).find_map(|(&[x, y], got)| {
                let (value, error) = bounded(x.into(), y.into())?;
                let is_bound = x.is_finite() && y.is_finite() && value.abs() < 1e38;
                let is_close = (f64::from(got[index]) - value).abs() <= error;
                (is_bound && !is_close)
                    .then(|| format!("{call} of {x:e}, {y:e} is {:e}, not {value:e}", got[index]))
            })
        };
        FUNCTIONS.iter().enumerate().filter_map(fault).collect()
    };
    assert!(faults(flushing_devices()[0], &module).len() > 12);
    let mut all = Vec::new();
    for turn in 0..3 {
        for (device, options) in each_strategy(&module, turn) {
            let options = Options { accuracy: Accuracy::Vulkan, ..options };
            let found = faults(device, &lowered(&module, &options));
            all.extend(
                found
                    .iter()
                    .map(|fault| format!("{:?} {:?}: {fault}\n", device.driver, options.strategy)),
            );
        }
    }
    assert!(all.is_empty(), "{}", all.concat());
}

/// `scaled` has no guard, and calls the same native functions. Lavapipe's division is exact.
#[test]
fn guards_see_through_native_functions() {
    let formulas = [
        "exp(x) * y * z",
        "exp2(x) * exp2(x) - y * exp(x)",
        "pow(abs(y), x) * z + y",
        "pow(abs(y), 3.0) * z",
        "sqrt(y) * z * z * z",
        "inversesqrt(x * x) * y * z",
        "(sin(y) - tan(z)) * y",
        "log(y) * cos(z) * z",
        "y / z * y - z",
        "y * z / 3e9 / x",
        "exp(x) / y * z",
        "atan(y, x) * z",
    ];
    let puts = formulas.map(|formula| format!("if (n != ~0u) put({formula});\n")).concat();
    let module = compile(&shader(3, &format!("float x = X(0), y = X(1), z = X(2);\n{puts}")));
    let (mut rows, rng) = (rows::<3>(4, 1 << 15), &mut Rng::new(4));
    for row in rows.iter_mut().step_by(2) {
        row[0] = rng.between(-160_000, 20_000) as f32 / 1000.0;
    }
    let device = flushing_devices()[0];
    let [_, _, scaled, guarded] = strategies(device);
    let results = |module: &[u32]| run(device, module, &rows, rows.len() * formulas.len());
    let [scaled, guarded] = [scaled, guarded].map(|options| {
        results(&lowered(&module, &Options { accuracy: Accuracy::Vulkan, ..options }))
    });
    assert!(first_difference(&results(&module), &scaled).is_some());
    let describe = |at: usize| {
        (formulas[at % formulas.len()], rows[at / formulas.len()], guarded[at], scaled[at])
    };
    assert_eq!(first_difference(&guarded, &scaled).map(describe), None);
}
