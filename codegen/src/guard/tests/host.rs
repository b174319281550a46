//! The floors of `Env::host_fpu`, judged by the rules that are proved for guards.

use subnormal::format::Format;
use subnormal::host::Floors;

use crate::Operation;
use crate::guard::bounds::{Bound, Operands, native_bound};

#[test]
fn the_floors_of_the_hosts_fpu_are_the_lowest_that_a_guard_accepts() {
    let floors = Floors::of(Format::SINGLE);
    let accepts = |operation, floor: i32| {
        let bounds = [Bound::<i32>::unknown().raised(floor); 3];
        let operands = Operands { bounds, is_constant: [false; 3], bits: [0; 3], are_same: false };
        native_bound(operation, &operands, false).0
    };
    for (operation, floor) in [
        (Operation::Add, floors.term),
        (Operation::Sub, floors.term),
        (Operation::Mul, floors.factor),
        (Operation::Fma, floors.whole_factor),
        (Operation::Sqrt, floors.residual),
    ] {
        assert!(accepts(operation, floor) && !accepts(operation, floor - 1), "{operation:?}");
    }
}
