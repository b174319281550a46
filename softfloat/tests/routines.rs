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
use operation::{Operands, Operation, Outcome};
use subnormal::Env;
use subnormal::format::Format;
use subnormal::machine::{Machine, Wide, Word};
use subnormal::routines::{self, Context, Integer};

/// How many of each operation's cases go to one environment before the next takes over.
const CASES: usize = 3000;

fn cases(operation: Operation) -> impl Iterator<Item = Operands> {
    let all = Cases::new(operation, 1);
    // The start of a stream holds its edges, so repeating it shows them to every environment.
    let start: Vec<_> = Cases::new(operation, 2).take(all.edge_span() as usize).collect();
    all.zip(start.into_iter().cycle()).flat_map(<[_; 2]>::from)
}

#[test]
fn every_operation_matches_the_reference_in_every_environment() {
    let mut streams: Vec<_> =
        Operation::ALL.iter().map(|&operation| (operation, cases(operation))).collect();
    for env in environment::all() {
        for (operation, stream) in &mut streams {
            for case in stream.take(CASES) {
                let expected = reference::eval(*operation, env, case);
                assert_eq!(operation.eval(env, case), expected, "{operation:?} {env:?} {case:X?}");
            }
        }
    }
}

/// A machine with only the required primitives, as SIMD lanes and shaders are. `u32` overrides
/// most of the provided ones.
#[derive(Clone, Copy)]
struct Narrow(u32);

macro_rules! primitives {
    ($($name:ident),* -> $result:ty = $wrap:expr) => {$(
        fn $name(self, other: Self) -> $result {
            $wrap(Machine::$name(self.0, other.0))
        }
    )*};
}

impl Machine for Narrow {
    type Bool = bool;

    primitives!(add, sub, mul, mul_high, and, or, xor, shl, shr, shr_signed -> Self = Self);
    primitives!(min, max, min_signed, max_signed -> Self = Self);
    primitives!(eq, lt, lt_signed -> bool = bool::from);

    fn constant(value: u32) -> Self {
        Self(value)
    }
    fn leading_zeros(self) -> Self {
        Self(self.0.leading_zeros())
    }
    fn select(condition: bool, yes: Self, no: Self) -> Self {
        if condition { yes } else { no }
    }
    fn truth(value: bool) -> bool {
        value
    }
    fn both(a: bool, b: bool) -> bool {
        a & b
    }
    fn either(a: bool, b: bool) -> bool {
        a | b
    }
    fn not(a: bool) -> bool {
        !a
    }
    /// As if another lane always needed the rare case.
    fn may_hold(_: bool) -> bool {
        true
    }
}

/// One run on [`Narrow`], of an operation that uses a provided primitive or has a shortcut without flags.
fn on_narrow(
    cx: &mut Context<Narrow>,
    operation: Operation,
    env: Env,
    case: Operands,
) -> Option<Outcome> {
    use Operation::*;
    let [a, b, c] = case.map(|bits| Word::from(bits as u32));
    let wide = Wide::from(case[0]);
    let extend = |routines::Outcome { value, flags }| routines::Outcome {
        value: Wide { high: Word::from(0), low: value },
        flags,
    };
    let to_word = |cx: &mut Context<Narrow>, to| {
        let routines::Outcome { value, flags } = routines::to_integer(cx, a, to, env.rounding);
        extend(routines::Outcome { value: value.low, flags })
    };
    let outcome = match operation {
        Add => extend(routines::add(cx, a, b)),
        Mul => extend(routines::mul(cx, a, b)),
        MulAdd => extend(routines::mul_add(cx, a, b, c)),
        Div => extend(routines::div(cx, a, b)),
        Sqrt => extend(routines::sqrt(cx, a)),
        Rem => extend(routines::remainder(cx, a, b)),
        Fmod => extend(routines::fmod(cx, a, b)),
        Sign => extend(routines::sign(cx, a)),
        FromF64 => extend(routines::from_f64(cx, wide)),
        FromI64 => extend(routines::from_integer(cx, wide, Integer::I64, Format::SINGLE)),
        FromU64 => extend(routines::from_integer(cx, wide, Integer::U64, Format::SINGLE)),
        ToF64 => routines::to_f64(cx, a),
        ToI32 => to_word(cx, Integer::I32),
        ToU32 => to_word(cx, Integer::U32),
        ToI64 => routines::to_integer(cx, a, Integer::I64, env.rounding),
        ToU64 => routines::to_integer(cx, a, Integer::U64, env.rounding),
        _ => return None,
    };
    let Wide { high: Word(Narrow(high)), low: Word(Narrow(low)) } = outcome.value;
    Some(Outcome {
        bits: u64::from(high) << 32 | u64::from(low),
        flags: cx.flags(&outcome).0.0 as u8,
    })
}

#[test]
fn each_kind_of_run_matches_the_reference_on_a_narrow_machine() {
    let env = Env::default();
    let has_run = |&operation: &Operation| {
        on_narrow(&mut Context::full(env), operation, env, [0; 3]).is_some()
    };
    for operation in Operation::ALL.iter().copied().filter(has_run) {
        let (mut cases, mut held) = (cases(operation), [0; 3]);
        for env in environment::all() {
            for case in cases.by_ref().take(CASES) {
                let expected = reference::eval(operation, env, case);
                let runs =
                    [Context::full(env), Context::quick(env), Context::quick(env).without_flags()];
                for (run, mut cx) in runs.into_iter().enumerate() {
                    let mut found = on_narrow(&mut cx, operation, env, case).unwrap();
                    found.flags = if run == 2 { expected.flags } else { found.flags };
                    if cx.holds().0 {
                        held[run] += 1;
                        assert_eq!(found, expected, "run {run} of {operation:?} {env:?} {case:X?}");
                    }
                }
            }
        }
        assert!(
            held.iter().all(|&times| times > held[0] / 20),
            "{operation:?} held {held:?} times"
        );
    }
}
