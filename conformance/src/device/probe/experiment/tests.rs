//! The probe's verdicts on made-up devices: the host's arithmetic, with one change.

use subnormal::{Arch, Env, Rounding};
use subnormal_testkit::validate;

use super::*;
use crate::oracle::reference;

const TYPES: [Type; 3] = [Type::F16, Type::F32, Type::F64];
const NEAREST: Host = Host::shader(Round::Nearest);
const STRICT: Modes = Modes { round_nearest: true, signed_zero_inf_nan: true, ..Modes::NONE };

/// One case of a made-up device, with the results that it is about to give.
struct Case {
    floats: Floats,
    operands: Operands,
    results: Results,
}

impl Case {
    fn get(&self, expression: Expression) -> u64 {
        self.results[expression as usize]
    }

    fn set(&mut self, expression: Expression, bits: u64) {
        self.results[expression as usize] = bits;
    }

    /// What the default arithmetic gives.
    fn ieee(&self, expression: Expression) -> u64 {
        self.floats.expected(NEAREST, expression, self.operands)
    }

    fn is_zero(&self, bits: u64) -> bool {
        self.floats.format().magnitude(bits) == 0
    }

    fn is_infinite(&self, bits: u64) -> bool {
        self.floats.format().magnitude(bits) == self.floats.format().infinity()
    }

    fn drop_sign_of_zero(&mut self, expression: Expression) {
        if self.is_zero(self.get(expression)) {
            self.set(expression, 0);
        }
    }

    fn flush_results(&mut self) {
        let floats = self.floats;
        let flushed = |x| if floats.is_subnormal(x) { x & floats.format().sign() } else { x };
        self.results = self.results.map(flushed);
    }
}

type Change = fn(&mut Case);

fn made_up(floats: Floats, cases: &[Operands], host: Host, change: Change) -> Sample<'_> {
    let results = cases.iter().map(|&operands| {
        let mut case = Case { floats, operands, results: floats.results(host, operands) };
        change(&mut case);
        case.results
    });
    Sample { floats, cases, results: results.collect() }
}

fn confirmed(ty: Type, claimed: Modes, host: Host, change: Change) -> Confirmed {
    let cases = Experiment::cases(Floats(ty));
    confirm(claimed, |_| Ok(made_up(Floats(ty), &cases, host, change))).unwrap()
}

/// What is confirmed of a device that flushes binary32, and says so.
fn flushing(change: Change) -> Confirmed {
    let claimed = Modes { denorm_flush: true, ..STRICT };
    confirmed(Type::F32, claimed, Host { flush: true, ..NEAREST }, change)
}

#[test]
fn each_departure_from_ieee_is_seen_alone() {
    let ieee = Behavior {
        flushes_inputs: false,
        flushes_outputs: false,
        rounding: Some(Round::Nearest),
        rounds_conversions: true,
        fused_fma: true,
        signed_zero_inf_nan: true,
        folds_zeros: false,
        no_contraction: true,
    };
    let careless = Behavior { no_contraction: false, ..ieee };
    let folding = Behavior { folds_zeros: true, ..ieee };
    let changes: [(Change, Behavior); 10] = [
        (|_| {}, ieee),
        (Case::flush_results, Behavior { flushes_outputs: true, ..ieee }),
        (|c| c.set(Fma, c.get(ProductPlusC)), Behavior { fused_fma: false, ..ieee }),
        (|c| c.drop_sign_of_zero(Sum), Behavior { signed_zero_inf_nan: false, ..ieee }),
        (
            |c| {
                c.set(
                    FromUnsigned,
                    c.floats.expected(NEAREST, FromUnsigned, [c.operands[0] & !1, 0, 0]),
                )
            },
            Behavior { rounds_conversions: false, ..ieee },
        ),
        (|c| c.set(ProductPlusC, c.get(Fma)), careless),
        (|c| c.set(SumMinusB, c.operands[0]), careless),
        (|c| c.set(PlusZero, c.operands[0]), folding),
        (|c| c.set(TimesZero, 0), folding),
        (|c| c.set(MinusItself, 0), folding),
    ];
    for ty in TYPES {
        let cases = Experiment::cases(Floats(ty));
        let found = |host, change| made_up(Floats(ty), &cases, host, change).behavior();
        for (number, (change, expected)) in changes.into_iter().enumerate() {
            assert_eq!(found(NEAREST, change), expected, "{ty:?}, change {number}");
        }
        let truncating = Behavior { rounding: Some(Round::Zero), ..ieee };
        assert_eq!(found(Host::shader(Round::Zero), |_| {}), truncating);
        assert_eq!(found(Host::rounding(Rounding::Up), |_| {}).rounding, None);
        // x86 has no way to flush binary16.
        if ty != Type::F16 {
            let flushing = Behavior { flushes_inputs: true, flushes_outputs: true, ..ieee };
            assert_eq!(found(Host { flush: true, ..NEAREST }, |_| {}), flushing);
        }
    }
}

#[test]
fn a_flush_is_legal_if_vulkan_allows_it_and_exact_only_if_it_is_x86s() {
    fn tiny_before_rounding(case: &mut Case) {
        let env = Env { flush_inputs: true, flush_outputs: true, ..Env::new(Arch::Arm) };
        case.set(Product, reference::eval(Operation::Mul, env, case.operands).bits);
    }
    fn flushes_to_plus_zero(case: &mut Case) {
        if !case.is_zero(case.operands[0]) && !case.is_zero(case.operands[1]) {
            case.drop_sign_of_zero(Product);
        }
    }
    fn flushes_only_the_sum(case: &mut Case) {
        case.set(Sum, case.ieee(Sum));
        case.flush_results();
    }
    let verdict = |change| {
        let found = flushing(change);
        (found.exact_flush, found.modes.denorm_flush)
    };
    assert_eq!(verdict(|_| {}), (true, true));
    assert_eq!(verdict(tiny_before_rounding), (false, true));
    assert_eq!(verdict(flushes_to_plus_zero), (false, true));
    assert_eq!(verdict(|c| c.set(Less, c.ieee(Less))), (false, true));
    assert_eq!(verdict(flushes_only_the_sum), (false, true));
    assert_eq!(verdict(|c| c.set(Sum, c.ieee(Sum))), (false, false));
}

#[test]
fn a_width_keeps_only_the_modes_that_its_arithmetic_has() {
    let all = Modes { denorm_preserve: true, denorm_flush: true, round_zero: true, ..STRICT };
    for ty in TYPES {
        let modes = |change| confirmed(ty, all, NEAREST, change).modes;
        assert_eq!(modes(|_| {}), Modes { denorm_preserve: true, ..STRICT }, "{ty:?}");
        assert_eq!(modes(Case::flush_results), Modes { denorm_flush: true, ..STRICT }, "{ty:?}");
    }
}

#[test]
fn fma_is_promised_only_if_it_keeps_infinities_nans_and_signed_zeros() {
    assert!(flushing(|_| {}).fused_fma);
    let faults: [Change; 6] = [
        |c| c.drop_sign_of_zero(Fma),
        |c| c.set(Fma, c.get(Fma) - u64::from(c.is_infinite(c.get(Fma)))),
        // Direct3D 9's multiplication, in which zero times anything is zero.
        |c| {
            let [a, b, addend] = c.operands;
            if c.floats.format().is_nan(c.get(Fma)) && (c.is_zero(a) || c.is_zero(b)) {
                c.set(Fma, addend);
            }
        },
        |c| c.set(Fma, c.get(if c.is_infinite(c.get(Product)) { ProductPlusC } else { Fma })),
        |c| c.set(FmaTimesZero, c.operands[2]),
        |c| c.set(FmaPlusZero, c.get(Product)),
    ];
    for (number, fault) in faults.into_iter().enumerate() {
        let found = flushing(fault);
        assert!(!found.fused_fma && found.modes.signed_zero_inf_nan, "fault {number}");
    }
}

#[test]
fn the_kernels_are_valid() {
    for ty in TYPES {
        validate(&Floats(ty).kernel(&[DenormPreserve, RoundingModeRTZ])).unwrap();
    }
}
