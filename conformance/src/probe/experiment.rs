//! Runs a handful of expressions on hard cases, and sees which arithmetic explains the results.

use rspirv::spirv::{ExecutionMode, GlslStd450Op, Op};
use subnormal::Rounding;
use subnormal_lowering::{Round, Target};

use super::Behavior;
use crate::arithmetic::{Host, float, flushed};
use crate::cases::Cases;
use crate::kernel::{GROUP, Kernel};
use crate::operation::{Operation, Type};
use crate::vulkan::{Device, Error};

/// The expressions, in the order that they are stored. Arithmetic is `NoContraction`, and the
/// conversions take the bits of `a` as an integer.
#[derive(Clone, Copy)]
enum Expression {
    Sum,
    Product,
    Less,
    FromSigned,
    FromUnsigned,
    Fma,
    ProductPlusC,
    SumMinusB,
    PlusZero,
    TimesZero,
    MinusItself,
}
use Expression::*;

const EXPRESSIONS: usize = MinusItself as usize + 1;
const BASIC: &[Expression] = &[Sum, Product, Less];
const CONVERSIONS: &[Expression] = &[FromSigned, FromUnsigned];
const CONTRACTIBLE: &[Expression] = &[ProductPlusC, SumMinusB];
const FOLDABLE: &[Expression] = &[PlusZero, TimesZero, MinusItself];

type Results = [f32; EXPRESSIONS];

fn kernel(modes: &[ExecutionMode]) -> Vec<u32> {
    let mut k = Kernel::new(&modes.iter().map(|&mode| (mode, 32)).collect::<Vec<_>>());
    let [a, b, c] = [0, 1, 2].map(|position| k.input(position, Type::F32));
    let (float, zero, one) = (k.ty(Type::F32), k.float(0.0), k.float(1.0));
    let is_less = k.op(Op::FOrdLessThan, k.boolean, &[a, b]);
    let less = k.op(Op::Select, float, &[is_less, one, zero]);
    let integer = k.input(0, Type::Unsigned(32));
    let [signed, unsigned] =
        [Op::ConvertSToF, Op::ConvertUToF].map(|opcode| k.op(opcode, float, &[integer]));
    let fma = k.glsl(GlslStd450Op::Fma, float, &[a, b, c]);
    k.precise(fma);
    let mut precise = |opcode, x, y| {
        let id = k.op(opcode, float, &[x, y]);
        k.precise(id)
    };
    let (sum, product) = (precise(Op::FAdd, a, b), precise(Op::FMul, a, b));
    let results = [
        sum,
        product,
        less,
        signed,
        unsigned,
        fma,
        precise(Op::FAdd, product, c),
        precise(Op::FSub, sum, b),
        precise(Op::FAdd, a, zero),
        precise(Op::FMul, a, zero),
        precise(Op::FSub, a, a),
    ];
    let words = results.map(|result| k.bits(result, Type::F32)).concat();
    k.finish(&words)
}

fn expected(host: Host, operands: [f32; 3]) -> Results {
    let [a, b, c] = if host.flush { operands.map(flushed) } else { operands };
    let (sum, product) = (host.add(a, b), host.mul(a, b));
    [
        sum,
        product,
        f32::from(a < b),
        host.floats(Operation::FromI32, operands),
        host.floats(Operation::FromU32, operands),
        host.fma(a, b, c),
        host.add(product, c),
        host.sub(sum, b),
        host.add(a, 0.0),
        host.mul(a, 0.0),
        host.sub(a, a),
    ]
}

fn same(a: f32, b: f32) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

/// The cases that a question is decided on.
#[derive(Clone, Copy)]
enum Over {
    /// Normal operands and results: those that every device must get right.
    Normal,
    /// Zeros, infinities and NaNs too, but nothing that flushing could touch.
    NotTiny,
    /// Subnormals too, but no infinity or NaN, and either zero will do.
    Finite,
    /// Every case.
    All,
}

impl Over {
    fn agrees(self, operands: [f32; 3], expected: &Results, index: usize, got: f32) -> bool {
        let mut values = operands.iter().chain(expected);
        // The smallest normal number may be a tiny result that was rounded up.
        let is_tiny = |x: &f32| *x != 0.0 && x.abs() <= f32::MIN_POSITIVE;
        // Toward zero, overflow gives the largest finite number.
        let is_huge = |x: &f32| x.is_nan() || x.abs() >= f32::MAX;
        match self {
            Self::Normal => got == expected[index] || values.any(|x| is_tiny(x) || is_huge(x)),
            Self::NotTiny => same(got, expected[index]) || values.any(is_tiny),
            Self::Finite => got == expected[index] || values.any(is_huge),
            Self::All => same(got, expected[index]),
        }
    }
}

/// What a device gave for each case.
struct Sample<'a> {
    cases: &'a [[f32; 3]],
    results: Vec<Results>,
}

impl Sample<'_> {
    fn follows(&self, host: Host, expressions: &[Expression], over: Over) -> bool {
        self.cases.iter().zip(&self.results).all(|(&operands, got)| {
            let expected = expected(host, operands);
            expressions
                .iter()
                .all(|&e| over.agrees(operands, &expected, e as usize, got[e as usize]))
        })
    }

    fn rounding(&self) -> Option<Round> {
        [Round::Nearest, Round::Zero]
            .into_iter()
            .find(|&round| self.follows(Host::shader(round), BASIC, Over::Normal))
    }

    fn behavior(&self) -> Behavior {
        let rounding = self.rounding();
        let host = Host::shader(rounding.unwrap_or_default());
        let lost = |case: usize| self.results[case][Product as usize] == 0.0;
        Behavior {
            flushes_inputs: lost(0),
            flushes_outputs: lost(1),
            rounding,
            rounds_conversions: self.follows(host, CONVERSIONS, Over::All),
            fused_fma: self.follows(host, &[Fma], Over::Normal),
            signed_zero_inf_nan: self.follows(host, BASIC, Over::NotTiny),
            folds_zeros: !self.follows(host, FOLDABLE, Over::NotTiny),
            no_contraction: self.follows(host, CONTRACTIBLE, Over::Normal),
        }
    }
}

/// A device, and the cases that it is asked.
pub(super) struct Experiment<'a> {
    device: &'a Device,
    cases: Vec<[f32; 3]>,
}

impl<'a> Experiment<'a> {
    const CASES: usize = 64 * GROUP;

    pub fn new(device: &'a Device) -> Self {
        Self { device, cases: Self::cases() }
    }

    fn cases() -> Vec<[f32; 3]> {
        // First a subnormal operand with a normal product, then the reverse.
        let mut cases = vec![[f32::MIN_POSITIVE / 2.0, 4.0, 0.0], [f32::MIN_POSITIVE, 0.5, 0.0]];
        let specials = [0.0, -0.0, 1.0, -1.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
        cases.extend(specials.iter().flat_map(|&a| specials.map(|b| [a, b, -0.0])));
        for operation in [Operation::Add, Operation::Mul, Operation::MulAdd] {
            cases
                .extend(Cases::new(operation, 0).take(Self::CASES / 3).map(|case| case.map(float)));
        }
        cases.truncate(Self::CASES);
        cases
    }

    fn sample(&self, modes: &[ExecutionMode]) -> Result<Sample<'_>, Error> {
        let inputs: Vec<_> = self.cases.as_flattened().iter().map(|x| x.to_bits()).collect();
        let outputs = vec![0; Self::CASES * EXPRESSIONS];
        let words =
            self.device.run(&kernel(modes), &[&inputs, &outputs], (Self::CASES / GROUP) as u32)?;
        let results = words.as_chunks().0.iter().map(|words| words.map(f32::from_bits)).collect();
        Ok(Sample { cases: &self.cases, results })
    }

    /// What the device does when it is asked for nothing.
    pub fn undeclared(&self) -> Result<Behavior, Error> {
        Ok(self.sample(&[])?.behavior())
    }

    /// Declares each mode that `claimed` promises, and keeps those that work.
    pub fn confirm(&self, claimed: Target) -> Result<Target, Error> {
        let if_claimed = |claim: bool, mode| claim.then_some(mode);
        let specials =
            if_claimed(claimed.signed_zero_inf_nan, ExecutionMode::SignedZeroInfNanPreserve);
        let nearest = if_claimed(claimed.round_nearest, ExecutionMode::RoundingModeRTE);
        let declaring = |modes: [Option<ExecutionMode>; 3]| {
            self.sample(&modes.into_iter().flatten().collect::<Vec<_>>())
        };

        // These are the modes that the scaled and guarded strategies run under.
        let base = declaring([specials, nearest, None])?.behavior();
        let mut target = Target {
            round_nearest: claimed.round_nearest
                && base.rounding == Some(Round::Nearest)
                && base.rounds_conversions,
            signed_zero_inf_nan: claimed.signed_zero_inf_nan
                && base.signed_zero_inf_nan
                && !base.folds_zeros
                && base.no_contraction,
            fused_fma: base.fused_fma,
            ..claimed
        };
        if claimed.round_zero {
            let sample = declaring([specials, Some(ExecutionMode::RoundingModeRTZ), None])?;
            let over = if target.signed_zero_inf_nan { Over::NotTiny } else { Over::Normal };
            target.round_zero = sample.follows(
                Host::rounding(Rounding::TowardZero),
                &[BASIC, CONVERSIONS].concat(),
                over,
            );
        }
        let over = if target.signed_zero_inf_nan { Over::All } else { Over::Finite };
        for (works, mode, flush) in [
            (&mut target.denorm_preserve, ExecutionMode::DenormPreserve, false),
            (&mut target.denorm_flush, ExecutionMode::DenormFlushToZero, true),
        ] {
            let host = Host { flush, ..Host::shader(base.rounding.unwrap_or_default()) };
            *works =
                *works && declaring([specials, nearest, Some(mode)])?.follows(host, BASIC, over);
        }
        Ok(target)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{flushing_devices, validate};

    /// The behaviour found in a made-up device: the host's arithmetic, with one change.
    fn found(host: Host, change: fn([f32; 3], &mut Results)) -> Behavior {
        let cases = Experiment::cases();
        let results = cases.iter().map(|&case| {
            let mut results = expected(host, case);
            change(case, &mut results);
            results
        });
        Sample { cases: &cases, results: results.collect() }.behavior()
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
        let nearest = Host::shader(Round::Nearest);
        assert_eq!(found(nearest, |_, _| {}), ieee);
        assert_eq!(
            found(Host { flush: true, ..nearest }, |_, _| {}),
            Behavior { flushes_inputs: true, flushes_outputs: true, ..ieee }
        );
        assert_eq!(
            found(nearest, |_, r| *r = r.map(flushed)),
            Behavior { flushes_outputs: true, ..ieee }
        );
        assert_eq!(
            found(Host::shader(Round::Zero), |_, _| {}),
            Behavior { rounding: Some(Round::Zero), ..ieee }
        );
        assert_eq!(found(Host::rounding(Rounding::Up), |_, _| {}).rounding, None);
        assert_eq!(
            found(nearest, |_, r| r[Fma as usize] = r[ProductPlusC as usize]),
            Behavior { fused_fma: false, ..ieee }
        );
        assert_eq!(
            found(nearest, |_, r| r[Sum as usize] += 0.0),
            Behavior { signed_zero_inf_nan: false, ..ieee }
        );
        assert_eq!(
            found(nearest, |[a, ..], r| r[FromUnsigned as usize] = (a.to_bits() & !1) as f32),
            Behavior { rounds_conversions: false, ..ieee }
        );
        let careless = Behavior { no_contraction: false, ..ieee };
        assert_eq!(found(nearest, |_, r| r[ProductPlusC as usize] = r[Fma as usize]), careless);
        assert_eq!(found(nearest, |[a, ..], r| r[SumMinusB as usize] = a), careless);
        let folding = Behavior { folds_zeros: true, ..ieee };
        assert_eq!(found(nearest, |[a, ..], r| r[PlusZero as usize] = a), folding);
        assert_eq!(found(nearest, |_, r| r[TimesZero as usize] = 0.0), folding);
        assert_eq!(found(nearest, |_, r| r[MinusItself as usize] = 0.0), folding);
    }

    #[test]
    fn a_mode_that_is_claimed_and_ignored_is_withdrawn() {
        validate(&kernel(&[ExecutionMode::DenormPreserve, ExecutionMode::RoundingModeRTZ]))
            .unwrap();
        // Lavapipe accepts modes that it does not report. Debian's then ignores them.
        let flushing =
            flushing_devices().iter().find(|device| device.info().driver.contains("Mesa 22"));
        let Some(device) = flushing else {
            return crate::testing::not_covered("a device that ignores float modes");
        };
        let honest = Target::from_reported(&device.info().float_controls);
        let boastful =
            Target { denorm_preserve: true, denorm_flush: true, round_zero: true, ..honest };
        let confirmed = Experiment::new(device).confirm(boastful).unwrap();
        // It does flush, and it folds `x * 0` even under `SignedZeroInfNanPreserve`.
        assert_eq!(confirmed, Target { denorm_flush: true, signed_zero_inf_nan: false, ..honest });
    }
}
