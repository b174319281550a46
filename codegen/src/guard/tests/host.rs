//! The floors of `Env::host_fpu`, judged by the rules that are proved for guards.

use subnormal::format::Format;
use subnormal::host::Floors;

use crate::Operation;
use crate::guard::bounds::{Bound, NORMAL, Operands, native_bound};

/// Three operands that reach a floor.
fn reaching(floor: i32) -> Operands {
    let bounds = [Bound::<i32>::unknown().raised(floor); 3];
    Operands { bounds, is_constant: [false; 3], bits: [0; 3], are_same: false }
}

#[test]
fn the_floors_of_the_hosts_fpu_are_the_lowest_that_the_rules_allow() {
    let floors = Floors::of(Format::SINGLE);
    let accepts = |operation, floor| native_bound(operation, &reaching(floor), false).0;
    for (operation, floor) in [
        (Operation::Add, floors.term),
        (Operation::Sub, floors.term),
        (Operation::Mul, floors.factor),
        (Operation::Sqrt, floors.residual),
    ] {
        assert!(accepts(operation, floor) && !accepts(operation, floor - 1), "{operation:?}");
    }
    // A guard takes no residual of a fused sum. For that, the product's last place must be normal too.
    assert!(accepts(Operation::Fma, floors.whole_factor));
    assert_eq!(reaching(floors.whole_factor).product().quantum, NORMAL);
}
