//! Subgroup operations on doubles and halves.

use subnormal_conformance::oracle::cases::Rng;
use subnormal_lowering::Options;
use subnormal_testkit::{Driver, TestDevice};

use super::{assert_exact, run, runs, shader};
use crate::support::{GROUP, lowered};

/// Runs a body in two of every three invocations. `expected` gets the inputs of a subgroup's active
/// invocations, each with its lane, and the place of one among them, and gives that one's results.
#[track_caller]
fn assert_combines(
    body: &str,
    inputs: &[u64],
    expected: impl Fn(&[(usize, u64)], usize) -> Vec<u64>,
) {
    let is_active = |index: usize| index % 3 != 1;
    let module = shader(1, &format!("if (n % 3 != 1) {{ {body} }}"));
    let rows = Vec::from_iter(inputs.iter().map(|&bits| [bits]));
    let is_able = |(device, _): &&(&TestDevice, Options)| {
        !body.contains("Clustered") || device.driver == Driver::CondaLavapipe
    };
    for setting @ (device, _) in
        runs(&module).iter().filter(is_able).skip(body.len() % 3).step_by(3)
    {
        let sizes = lowered(&shader(1, "put(subgroupAdd(1u));"), &Options::default());
        let size = run(device, &sizes, &[[0]; GROUP], GROUP)[0] as usize;
        let width = expected(&[(0, 0)], 0).len();
        let results = (0..inputs.len()).flat_map(|index| {
            let members = (index / size * size..).take(size).filter(|&other| is_active(other));
            let subgroup = Vec::from_iter(members.map(|other| (other % size, inputs[other])));
            let place = subgroup.iter().position(|&(lane, _)| lane == index % size);
            place.map_or(vec![0; width], |place| expected(&subgroup, place))
        });
        assert_exact(setting, &module, &rows, &Vec::from_iter(results), body);
    }
}

fn doubles(members: &[(usize, u64)]) -> impl Iterator<Item = f64> {
    members.iter().map(|&(_, bits)| f64::from_bits(bits))
}

/// Subnormals, small normal numbers and ordinary ones, of either sign.
fn inputs() -> Vec<u64> {
    let mut rng = Rng::new(1);
    let fields = |index: usize| [0, 1, 1000, 1023][index / GROUP];
    (0..4 * GROUP)
        .map(|index| rng.bits(1) << 63 | (fields(index) + rng.bits(1)) << 52 | rng.bits(52))
        .collect()
}

fn sum(members: &[(usize, u64)]) -> u64 {
    doubles(members).reduce(|sum, term| sum + term).unwrap_or(0.0).to_bits()
}

#[test]
fn doubles_are_added_in_the_order_of_their_invocations() {
    let body = "put(subgroupAdd(f64(0))); put(subgroupInclusiveAdd(dvec2(1, f64(0))).y);
        put(subgroupExclusiveAdd(f64(0)));";
    assert_combines(body, &inputs(), |all, place| {
        [all, &all[..=place], &all[..place]].map(sum).into()
    });
}

#[test]
fn clusters_of_doubles_are_added_apart() {
    assert_combines("put(subgroupClusteredAdd(f64(0), 4));", &inputs(), |all, place| {
        let cluster = all.iter().copied().filter(|(lane, _)| lane / 4 == all[place].0 / 4);
        vec![sum(&Vec::from_iter(cluster))]
    });
}

#[test]
fn products_and_extrema_of_doubles() {
    let body =
        "put(subgroupMul(f64(0))); put(subgroupMin(f64(0))); put(subgroupExclusiveMax(f64(0)));
        put(subgroupAllEqual(f64(0))); put(subgroupAllEqual(f64(0) * 0.0LF));";
    assert_combines(body, &inputs(), |all, place| {
        let least = doubles(all).fold(f64::INFINITY, f64::min);
        let greatest = doubles(&all[..place]).fold(f64::NEG_INFINITY, f64::max);
        let floats = [doubles(all).product(), least, greatest].map(f64::to_bits);
        [&floats[..], &[u64::from(all.len() == 1), 1]].concat()
    });
}

/// The bits of positive subnormals add and order as integers do.
#[test]
fn subnormal_halves_are_kept() {
    let inputs = Vec::from_iter((0..GROUP as u64).map(|index| 1 + index * 7 % 13));
    let body = "put(subgroupAdd(f16(0))); put(subgroupMax(f16(0))); put(subgroupAllEqual(f16(0)));";
    assert_combines(body, &inputs, |all, _| {
        let bits = || all.iter().map(|&(_, bits)| bits);
        vec![bits().sum(), bits().max().unwrap(), u64::from(all.len() == 1)]
    });
}
