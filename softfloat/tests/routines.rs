//! Every routine against the exact reference, in a target that builds in seconds.
//!
//! It exists for mutation testing, which rebuilds it for each mutant. So it includes the few files
//! of the conformance crate that it needs, rather than depending on all of that crate.

#![allow(dead_code, unused_imports, reason = "only part of each included module is used")]

#[path = "../../conformance/src/cases/mod.rs"]
mod cases;
#[path = "../../conformance/src/environment.rs"]
mod environment;
#[path = "../../conformance/src/operation/mod.rs"]
mod operation;
#[path = "../../conformance/src/reference/mod.rs"]
mod reference;

use cases::Cases;
use operation::Operation;
use subnormal::machine::Word;
use subnormal::routines::{self, Context};

/// How many of each operation's cases go to one environment before the next takes over.
const CASES: usize = 3000;

#[test]
fn every_operation_matches_the_reference_in_every_environment() {
    let streams = |&operation: &Operation| {
        let all = Cases::new(operation, 1);
        // The start of a stream holds its edges, so repeating it shows them to every environment.
        let start: Vec<_> = Cases::new(operation, 2).take(all.edge_span() as usize).collect();
        (operation, all.zip(start.into_iter().cycle()).flat_map(<[_; 2]>::from))
    };
    let mut streams: Vec<_> = Operation::ALL.iter().map(streams).collect();
    for env in environment::all() {
        for (operation, stream) in &mut streams {
            for case in stream.take(CASES) {
                let expected = reference::eval(*operation, env, case);
                assert_eq!(operation.eval(env, case), expected, "{operation:?} {env:?} {case:X?}");
            }
        }
    }
}

/// Shaders use these runs in modes that `F32` lacks, and `Env` always wants its flags.
#[test]
fn quick_runs_without_flags_are_right_where_they_hold() {
    for operation in [Operation::Add, Operation::Sqrt] {
        let (mut cases, mut held) = (Cases::new(operation, 3), 0);
        for env in environment::all() {
            for case in cases.by_ref().take(CASES) {
                let [a, b, _] = case.map(|bits| Word(bits as u32));
                let cx = &mut Context::quick(env).without_flags();
                let found = if operation == Operation::Add {
                    routines::add(cx, a, b)
                } else {
                    routines::sqrt(cx, a)
                };
                if cx.holds().0 {
                    held += 1;
                    let expected = reference::eval(operation, env, case).bits;
                    assert_eq!(
                        u64::from(found.value.0),
                        expected,
                        "{operation:?} {env:?} {case:X?}"
                    );
                }
            }
        }
        assert!(held > CASES, "{operation:?} held only {held} times");
    }
}
