//! Vectors, matrices and the other formulas on doubles, against the same steps on the host's FPU.

use subnormal_conformance::oracle::cases::Rng;

use super::{assert_exact, runs, shader};

const WIDTH: usize = 8;

const VECTORS: &str = "
    double x = f64(6), y = f64(7);
    dvec3 a = dvec3(f64(0), f64(1), f64(2)), b = dvec3(f64(3), f64(4), f64(5));
    dmat2 m = dmat2(a.xy, b.xy);
    #define PUT2(v) { dvec2 r = v; put(r.x); put(r.y); }
    #define PUT3(v) { dvec3 r = v; put(r.x); put(r.y); put(r.z); }
";

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).reduce(|sum, term| sum + term).unwrap()
}

/// Runs on ordinary numbers, on some whose products underflow, and on some that are subnormal.
#[track_caller]
fn assert_equals(body: &str, formula: impl Fn([f64; 3], [f64; 3], f64, f64) -> Vec<f64>) {
    let mut rng = Rng::new(body.len() as u64);
    let mut row = |_| {
        let scale = rng.pick(&[1.0, 1.0, 1e-40, 1e-155, 1e-310]);
        [(); WIDTH].map(|()| {
            (f64::from(rng.bits(32) as i32) / 7e8 * rng.pick(&[scale, scale, 1.0])).to_bits()
        })
    };
    let rows: Vec<[u64; WIDTH]> = (0..1024).map(&mut row).collect();
    let results = rows.iter().flat_map(|row| {
        let [a0, a1, a2, b0, b1, b2, x, y] = row.map(f64::from_bits);
        formula([a0, a1, a2], [b0, b1, b2], x, y)
    });
    let expected = Vec::from_iter(results.map(|x| if x.is_nan() { f64::NAN } else { x }.to_bits()));
    let module = shader(WIDTH, &format!("{VECTORS}{body}"));
    for run in runs(&module).iter().skip(body.len() % 6).step_by(6) {
        assert_exact(run, &module, &rows, &expected, body);
    }
}

#[test]
fn geometry() {
    assert_equals(
        "put(dot(a, b)); put(length(a)); PUT3(cross(a, b)); PUT3(reflect(a, b));",
        |a, b, _, _| {
            let cross = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - b[i] * a[j]);
            let reflected = [0, 1, 2].map(|i| a[i] - 2.0 * dot(&b, &a) * b[i]);
            [&[dot(&a, &b), dot(&a, &a).sqrt()][..], &cross, &reflected].concat()
        },
    );
    assert_equals("PUT2(normalize(a.xy)); PUT2(faceforward(a.xy, a.yz, b.xy));", |a, b, _, _| {
        let (length, facing) = (dot(&a[..2], &a).sqrt(), dot(&b[..2], &a[1..]) < 0.0);
        let faced = [a[0], a[1]].map(|x| if facing { x } else { -x });
        vec![a[0] / length, a[1] / length, faced[0], faced[1]]
    });
}

#[test]
fn matrices() {
    assert_equals(
        "PUT2(m * dvec2(x, y)); PUT2(dvec2(x, y) * transpose(m * x)); put(determinant(m));",
        |a, b, x, y| {
            let product = [0, 1].map(|row| a[row] * x + b[row] * y);
            let scaled = [0, 1].map(|row| x * (a[row] * x) + y * (b[row] * x));
            [&product[..], &scaled, &[a[0] * b[1] - a[1] * b[0]]].concat()
        },
    );
}

#[test]
fn functions_of_one_component() {
    let body =
        "put(mix(x, y, a.x)); put(fract(x)); put(step(x, y)); put(clamp(x, -abs(y), abs(y)));
        put(inversesqrt(x)); put(x / 4.0LF); put(isnan(x / y) || isinf(x / y) ? 1.0LF : 0.0LF);";
    assert_equals(body, |a, _, x, y| {
        let truth = |holds| f64::from(u8::from(holds));
        let clamped = x.clamp(-y.abs(), y.abs());
        let mixed = x * (1.0 - a[0]) + y * a[0];
        vec![
            mixed,
            x - x.floor(),
            truth(y >= x),
            clamped,
            1.0 / x.sqrt(),
            x / 4.0,
            truth(!(x / y).is_finite()),
        ]
    });
}

#[test]
fn the_remainder_with_the_sign_of_the_divisor() {
    assert_equals("put(mod(x, y));", |_, _, x, y| {
        let rest = x % y;
        vec![if rest == 0.0 {
            0f64.copysign(y)
        } else if (rest < 0.0) != (y < 0.0) {
            rest + y
        } else {
            rest
        }]
    });
}
