//! Each routine in each format, on the CPU's integers and on bare words, against `rustc_apfloat`.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float as Peer, FloatConvert, Round, Status, StatusAnd};
use subnormal::catalog::{Element, kernels};
use subnormal::{BF16, Convert, Env, F16, F32, F64, Flags, Float, Rounding};

use crate::Samples;
use crate::bare::{self, Run};

const CASES: usize = 4000;

const MODES: [(Rounding, Round); 5] = [
    (Rounding::NearestEven, Round::NearestTiesToEven),
    (Rounding::TowardZero, Round::TowardZero),
    (Rounding::Down, Round::TowardNegative),
    (Rounding::Up, Round::TowardPositive),
    (Rounding::NearestAway, Round::NearestTiesToAway),
];

/// The flags that the peer always gets right.
const FLAGS: [(Flags, Status); 3] = [
    (Flags::INEXACT, Status::INEXACT),
    (Flags::DIVIDE_BY_ZERO, Status::DIV_BY_ZERO),
    (Flags::INVALID, Status::INVALID_OP),
];

type OnBare = fn(Run, Env, [u64; 3]) -> Option<(u64, u8)>;

/// One operation in one format.
struct Subject {
    name: String,
    operands: fn(&mut Samples) -> [u64; 3],
    in_env: fn(&mut Env, [u64; 3]) -> u64,
    on_bare: OnBare,
    expected: fn(Round, [u64; 3]) -> StatusAnd<u64>,
}

impl Subject {
    fn check(self) {
        let compared = FLAGS.iter().fold(0, |all, (flag, _)| all | flag.bits());
        let (mut samples, mut held) = (Samples(1), [0; 3]);
        for (rounding, round) in MODES.into_iter().cycle().take(MODES.len() * CASES) {
            let (env, case) = (Env { rounding, ..Env::default() }, (self.operands)(&mut samples));
            let StatusAnd { value, status } = (self.expected)(round, case);
            let raised = FLAGS.iter().filter(|(_, peer)| status.contains(*peer));
            let flags = raised.fold(0, |all, (flag, _)| all | flag.bits());
            let check = |way: Option<Run>, bits: u64, raised: u8| {
                let raised =
                    if way == Some(Run::QuickWithoutFlags) { flags } else { raised & compared };
                assert!(
                    (bits, raised) == (value, flags),
                    "{} {way:?} {rounding:?} {case:X?}: {bits:X} {raised:X}, not {value:X} {flags:X}",
                    self.name
                );
            };
            let mut used = env;
            check(None, (self.in_env)(&mut used, case), used.flags.bits());
            for run in [Run::Full, Run::Quick, Run::QuickWithoutFlags] {
                if let Some((bits, raised)) = (self.on_bare)(run, env, case) {
                    held[run as usize] += 1;
                    check(Some(run), bits, raised);
                }
            }
        }
        assert!(
            held.iter().all(|&times| times > held[0] / 50),
            "{} held {held:?} times",
            self.name
        );
    }
}

/// The peer's result, with any NaN as the one that the default environment gives.
fn bits<P: Peer>(result: StatusAnd<P>) -> StatusAnd<u64> {
    result.map(|x| if x.is_nan() { P::NAN } else { x }.to_bits() as u64)
}

/// The peer has no square root. This finds the greatest number whose square is at most `a`, by
/// bisection on bit patterns, and then rounds by the sign of exact residuals in binary128.
fn sqrt<P: Peer + FloatConvert<Quad>>(a: P, round: Round) -> StatusAnd<P> {
    if a.is_nan() || a < P::ZERO {
        return if a.is_nan() { a + a } else { Status::INVALID_OP.and(P::NAN) };
    } else if !a.is_finite_non_zero() {
        return Status::OK.and(a);
    }
    let wide = |x: P| -> Quad { x.convert(&mut false).value };
    let square = |x: Quad| (x * x).value;
    let set = |root: u128, bit: usize| {
        Some(root | 1_u128 << bit).filter(|&bits| square(wide(P::from_bits(bits))) <= wide(a))
    };
    let low =
        P::from_bits((0..P::BITS - 1).rev().fold(0, |root, bit| set(root, bit).unwrap_or(root)));
    if square(wide(low)) == wide(a) {
        return Status::OK.and(low);
    }
    let high = low.next_up().value;
    let up = match round {
        Round::TowardZero | Round::TowardNegative => false,
        Round::TowardPositive => true,
        _ => square((wide(low) + wide(high)).value.scalbn(-1)) < wide(a),
    };
    Status::INEXACT.and(if up { high } else { low })
}

fn arithmetic<F: Float, P: Peer + FloatConvert<Quad>>() {
    macro_rules! check {
        ($($name:ident($($operand:ident),+), |$round:pat_param| $expected:expr;)*) => {$(
            Subject {
                name: format!("{} of {:?}", stringify!($name), F::FORMAT),
                operands: Samples::numbers::<F>,
                in_env: |env, [$($operand,)+ ..]| env.$name($(F::from_raw($operand)),+).to_raw(),
                on_bare: bare::run::<kernels::$name<F>, F>,
                expected: |$round, [$($operand,)+ ..]| {
                    $(let $operand = P::from_bits($operand.into());)+
                    bits($expected)
                },
            }
            .check();
        )*};
    }
    check! {
        add(a, b), |round| a.add_r(b, round);
        mul(a, b), |round| a.mul_r(b, round);
        div(a, b), |round| a.div_r(b, round);
        mul_add(a, b, c), |round| a.mul_add_r(b, c, round);
        sqrt(a), |round| sqrt(a, round);
        remainder(a, b), |_| a.ieee_rem(b);
        round_to_integral_exact(a), |round| a.round_to_integral(round);
        next_up(a), |_| a.next_up();
    }
}

fn conversion<S: Convert<D>, D: Element>(
    operands: fn(&mut Samples) -> [u64; 3],
    expected: fn(Round, [u64; 3]) -> StatusAnd<u64>,
) {
    Subject {
        name: std::any::type_name::<(S, D)>().into(),
        operands,
        in_env: |env, [a, ..]| env.convert::<D>(S::from_raw(a)).to_raw(),
        on_bare: bare::run::<S::Kernel, D>,
        expected,
    }
    .check();
}

macro_rules! formats {
    ($($test:ident: $F:ident as $P:ident, to $($D:ident as $Q:ident),*;)*) => {$(
        #[test]
        fn $test() {
            arithmetic::<$F, $P>();
            $(conversion::<$F, $D>(Samples::numbers::<$F>, |round, [a, ..]| {
                bits::<$Q>($P::from_bits(a.into()).convert_r(round, &mut false))
            });)*
            integers!($F as $P: i16 by to_i128_r, u32 by to_u128_r, i64 by to_i128_r, u64 by to_u128_r);
        }
    )*};
}

macro_rules! integers {
    ($F:ident as $P:ident: $($I:ident by $method:ident),*) => {$(
        conversion::<$F, $I>(Samples::numbers::<$F>, |round, [a, ..]| {
            $P::from_bits(a.into()).$method($I::BITS as usize, round, &mut false).map(|n| n as u64)
        });
        conversion::<$I, $F>(
            |samples| [($I::from_raw(samples.pattern()) >> samples.below($I::BITS.into())).to_raw(); 3],
            |round, [n, ..]| bits($P::from_i128_r($I::from_raw(n).into(), round)),
        );
    )*};
}

formats! {
    binary16_matches_the_peer: F16 as Half, to BF16 as BFloat, F32 as Single, F64 as Double;
    bfloat16_matches_the_peer: BF16 as BFloat, to F16 as Half, F32 as Single, F64 as Double;
    binary32_matches_the_peer: F32 as Single, to F16 as Half, BF16 as BFloat, F64 as Double;
    binary64_matches_the_peer: F64 as Double, to F16 as Half, BF16 as BFloat, F32 as Single, F64 as Double;
}
