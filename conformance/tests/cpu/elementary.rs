//! The elementary functions against MPFR, and their methods on the number types.

use rayon::prelude::*;
use subnormal::{BF16, Env, F16, F32, Rounding};
use subnormal_conformance::cpu::recorded::{Code, Program};
use subnormal_conformance::oracle::cases::Cases;
use subnormal_conformance::oracle::operation::{Kind, Operands, Operation, Type};

use crate::{assert_both_match, mpfr};

fn operations() -> Vec<Operation> {
    Operation::ALL.iter().copied().filter(|operation| operation.kind().is_elementary()).collect()
}

fn match_mpfr(operation: Operation, cases: &[Operands]) {
    let values = mpfr::values(operation, cases);
    for rounding in Rounding::ALL {
        let env = Env { rounding, ..Env::default() };
        let expected =
            values.iter().zip(cases).map(|(value, &case)| value.answer(operation, env, case));
        assert_both_match(operation, env, cases, &Vec::from_iter(expected));
    }

    // The code for shaders, on the model of a flushing device, in the modes that Vulkan has.
    let columns =
        [0, 1].map(|index| Vec::from_iter(cases.iter().take(4000).map(|case| case[index] as u32)));
    let modes = [Rounding::NearestEven, Rounding::TowardZero]
        .map(|rounding| [false, true].map(|flush| (rounding, flush)));
    for &(rounding, flush) in modes.as_flattened() {
        let env = Env { rounding, flush_inputs: flush, flush_outputs: flush, ..Env::default() };
        let expected = cases.iter().take(columns[0].len()).zip(&values).map(|(&case, value)| {
            // MPFR has seen the operands unflushed. The scalar routine has just been held against it.
            (if flush { operation.eval(env, case) } else { value.answer(operation, env, case) })
                .bits as u32
        });
        let expected = Vec::from_iter(expected);
        for code in [Code::INTEGER_VULKAN, Code::QUICK, Code::GUARDED] {
            let Some([template, _]) = code.function(operation, env) else { continue };
            // Only the results for which the template holds are written.
            let mut found = expected.clone();
            Program::new(&template).run(&[&columns[0], &columns[1]], &mut found);
            let wrong = (0..found.len()).find(|&index| found[index] != expected[index]);
            assert_eq!(
                wrong.map(|index| cases[index]),
                None,
                "{operation:?} by {} in {env:?}",
                code.name
            );
        }
    }
}

/// A fast path that never held would pass every other test.
#[test]
fn the_fast_paths_of_shaders_hold_for_nearly_all_ordinary_operands() {
    for operation in operations().into_iter().filter(|operation| operation.format() == Type::F32) {
        let start = if operation.kind() == Kind::Acosh { 1.0 } else { 0.01 };
        let column =
            Vec::from_iter((0..4000_u16).map(|step| (start + f32::from(step) / 4099.0).to_bits()));
        for code in [Code::QUICK, Code::GUARDED] {
            let [template, _] = code.function(operation, Env::default()).unwrap();
            let mut found = vec![u32::MAX; column.len()];
            Program::new(&template).run(&[&column, &column], &mut found);
            let failed = found.iter().filter(|&&bits| bits == u32::MAX).count();
            assert!(failed < column.len() / 50, "{operation:?} by {}: {failed}", code.name);
        }
    }
}

/// The 16-bit formats' functions of one operand get every operand.
#[test]
fn bits_and_flags_are_those_of_mpfr_in_every_mode() {
    assert_eq!(operations().len(), 3 * 25);
    operations().into_par_iter().for_each(|operation| {
        let cases: Vec<_> = match operation.operands() {
            [Type::F16 | Type::Bf16] => (0..1 << 16).map(|bits| [bits, 0, 0]).collect(),
            _ => Cases::new(operation, 1).take(20_000).collect(),
        };
        match_mpfr(operation, &cases);
    });
}

/// Random cases seldom come close enough to a boundary to need the accurate path, or the
/// reference's series. A search through many finds those that do.
#[test]
fn results_that_are_hard_to_round_are_those_of_mpfr() {
    let in_binary64 = |kind, x: f64, y: f64| match kind {
        Kind::Exp => x.exp(),
        Kind::Exp2 => x.exp2(),
        Kind::Exp10 => 10_f64.powf(x),
        Kind::ExpM1 => x.exp_m1(),
        Kind::Ln => x.ln(),
        Kind::Log2 => x.log2(),
        Kind::Log10 => x.log10(),
        Kind::Ln1p => x.ln_1p(),
        Kind::Sin => x.sin(),
        Kind::Cos => x.cos(),
        Kind::Tan => x.tan(),
        Kind::Asin => x.asin(),
        Kind::Acos => x.acos(),
        Kind::Atan => x.atan(),
        Kind::Atan2 => x.atan2(y),
        Kind::Sinh => x.sinh(),
        Kind::Cosh => x.cosh(),
        Kind::Tanh => x.tanh(),
        Kind::Asinh => x.asinh(),
        Kind::Acosh => x.acosh(),
        Kind::Atanh => x.atanh(),
        Kind::Powf => x.powf(y),
        Kind::Rsqrt => x.sqrt().recip(),
        Kind::Cbrt => x.cbrt(),
        Kind::Hypot => x.hypot(y),
        _ => unreachable!(),
    };
    operations().into_par_iter().filter(|operation| operation.format() == Type::F32).for_each(
        |operation| {
            let is_hard = |case: &Operands| {
                let [x, y] = [case[0], case[1]].map(|bits| f64::from(f32::from_bits(bits as u32)));
                let value = in_binary64(operation.kind(), x, y);
                // Within 2^-42 of a number of 25 bits, but not on it.
                let offset = value.to_bits().wrapping_add(1 << 10) % (1 << 28);
                offset < 1 << 11 && offset != 1 << 10 && (value as f32).is_normal()
            };
            let cases: Vec<_> =
                Cases::new(operation, 2).take(3_000_000).filter(is_hard).take(3000).collect();
            assert!(!cases.is_empty(), "{operation:?}");
            match_mpfr(operation, &cases);
        },
    );
}

#[test]
fn operands_that_drivers_get_wrong() {
    let number = F32::from_bits;
    for (found, expected) in [
        (number(0xC2BA_CCCD).tanh(), 0xBF80_0000),
        (number(0x2EDB_E6FF).tanh(), 0x2EDB_E6FF),
        (F32::ZERO.atan2(F32::ZERO), 0),
        ((-F32::ZERO).atan2(-F32::ZERO), 0xC049_0FDB),
        (number(0x4E6E_6B28).sin(), 0x3F0B_BC65),
        (number(0x47F1_2000).sin(), 0xBF3D_8337),
    ] {
        assert_eq!(found.to_bits(), expected);
    }
}

/// Each method of `num_traits::Float` calls the type's own, so this tests both.
fn methods_are_the_operations<F: num_traits::Float + subnormal::Float>(ty: Type) {
    use Kind::*;
    type Method<F> = fn(F, F) -> F;
    let methods: [(Kind, Method<F>); _] = [
        (Exp, |x, _| x.exp()),
        (Exp2, |x, _| x.exp2()),
        (ExpM1, |x, _| x.exp_m1()),
        (Ln, |x, _| x.ln()),
        (Log2, |x, _| x.log2()),
        (Log10, |x, _| x.log10()),
        (Ln1p, |x, _| x.ln_1p()),
        (Sin, |x, _| x.sin()),
        (Cos, |x, _| x.cos()),
        (Tan, |x, _| x.tan()),
        (Asin, |x, _| x.asin()),
        (Acos, |x, _| x.acos()),
        (Atan, |x, _| x.atan()),
        (Atan2, F::atan2),
        (Sinh, |x, _| x.sinh()),
        (Cosh, |x, _| x.cosh()),
        (Tanh, |x, _| x.tanh()),
        (Asinh, |x, _| x.asinh()),
        (Acosh, |x, _| x.acosh()),
        (Atanh, |x, _| x.atanh()),
        (Powf, F::powf),
        (Cbrt, |x, _| x.cbrt()),
        (Hypot, F::hypot),
        (Sin, |x, _| x.sin_cos().0),
        (Cos, |x, _| x.sin_cos().1),
        (Sqrt, |x, _| x.sqrt()),
        (MinimumNumber, F::min),
        (MaximumNumber, F::max),
    ];
    for (kind, method) in methods {
        let operation = Operation::new(kind, ty);
        for case @ [a, b, _] in Cases::new(operation, 3).take(5000) {
            let found = method(F::from_bits_u64(a), F::from_bits_u64(b)).to_bits_u64();
            assert_eq!(found, operation.eval(Env::default(), case).bits, "{operation:?} {case:X?}");
        }
    }
}

#[test]
fn the_methods_of_the_number_types_round_to_nearest() {
    methods_are_the_operations::<F16>(Type::F16);
    methods_are_the_operations::<BF16>(Type::Bf16);
    methods_are_the_operations::<F32>(Type::F32);
}

#[test]
fn integer_powers_that_the_format_cannot_hold_keep_their_sign_and_size() {
    let odd = (1 << 24) + 1;
    assert_eq!([(-F32::ONE).powi(odd), (-F32::ONE).powi(i32::MIN)], [-F32::ONE, F32::ONE]);
    assert_eq!((-F32::ZERO).powi(-odd), F32::NEG_INFINITY);
    assert_eq!((-F16::ONE).powi(i32::MAX), -F16::ONE);
    assert_eq!(F32::NAN.powi(0), F32::ONE);
    assert_eq!(F32::NAN.powi(odd).to_bits(), F32::NAN.to_bits());
    for n in [257, -1001, 3333] {
        let base = BF16::ONE.next_up();
        assert_eq!(base.powi(n), BF16::from_f64(base.to_f64().powi(n)));
    }
    let base = F32::ONE.next_up();
    assert_eq!(base.powi(odd), F32::from_f64(base.to_f64().powf(odd.into())));
}

#[test]
fn constants_are_rounded_as_those_of_the_primitive() {
    fn all<F: num_traits::Float + num_traits::FloatConst>() -> [Option<f64>; 19] {
        let of_pi = [
            F::PI,
            F::TAU,
            F::FRAC_1_PI,
            F::FRAC_2_PI,
            F::FRAC_2_SQRT_PI,
            F::FRAC_PI_2,
            F::FRAC_PI_3,
            F::FRAC_PI_4,
            F::FRAC_PI_6,
            F::FRAC_PI_8,
        ];
        let others = [
            F::E,
            F::SQRT_2,
            F::FRAC_1_SQRT_2,
            F::LN_2,
            F::LN_10,
            F::LOG2_E,
            F::LOG10_E,
            F::LOG2_10,
            F::LOG10_2,
        ];
        let mut constants = of_pi.into_iter().chain(others);
        std::array::from_fn(|_| constants.next()?().to_f64())
    }
    assert_eq!(all::<F32>(), all::<f32>());
}
