//! The code of a test, at the edges of what it passes.

use super::device::Device;
use crate::graph::rules::Dialect;
use crate::graph::{Graph, Op, Term};
use crate::guard::check::{Checks, Passes, Test};

#[test]
fn each_kind_of_test_passes_just_what_it_names() {
    let floor = 2_f32.powi(-63);
    let values = [0.0, 1e-40, floor.next_down(), floor, f32::MAX, f32::INFINITY, f32::NAN];
    for (passes, zeros, nans) in [
        (Passes::ZerosAndNans, true, true),
        (Passes::Nans, false, true),
        (Passes::Nothing, false, false),
    ] {
        let (mut checks, mut code) = (Checks::default(), Graph::new(Dialect::default()));
        checks.add(code.apply(Op::Input(0), &[]), Test { floor: -63, passes }, &mut code);
        let pass = checks.pass(Term::TRUE, &mut code);
        for sign in [1.0, -1.0] {
            let run = |x: f32| Device::Keeps.run(code.nodes(), &[x.copysign(sign).to_bits()]);
            let passed = values.map(|x| run(x).of(pass) != 0);
            assert_eq!(passed, [zeros, false, false, true, true, nans, nans], "{passes:?}");
        }
    }
}
