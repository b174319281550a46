//! Runs a handful of expressions on hard cases, and sees which arithmetic explains the results.

use rspirv::spirv::{ExecutionMode, GlslStd450Op, Op};
use subnormal_lowering::{Denorm, Round, Target};
use subnormal_vulkan::{Device, Error};

use super::{Behavior, strict_modes};
use crate::device::arithmetic::{Host, float, flushed};
use crate::device::check::{Instruction, Rules};
use crate::device::kernel::{GROUP, KernelBuilder};
use crate::oracle::cases::Cases;
use crate::oracle::operation::{Operation, Type};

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
    FmaTimesZero,
    FmaPlusZero,
}
use Expression::*;

const EXPRESSIONS: usize = FmaPlusZero as usize + 1;
const BASIC: &[Expression] = &[Sum, Product, Less];
const CONVERSIONS: &[Expression] = &[FromSigned, FromUnsigned];
const CONTRACTIBLE: &[Expression] = &[ProductPlusC, SumMinusB];
const FOLDABLE: &[Expression] = &[PlusZero, TimesZero, MinusItself];
const FUSED: &[Expression] = &[Fma, FmaTimesZero, FmaPlusZero];

type Results = [f32; EXPRESSIONS];

fn kernel(modes: &[ExecutionMode]) -> Vec<u32> {
    let mut k = KernelBuilder::new(&modes.iter().map(|&mode| (mode, 32)).collect::<Vec<_>>());
    let [a, b, c] = [0, 1, 2].map(|position| k.input(position, Type::F32));
    let (float, zero, one) = (k.ty(Type::F32), k.float(0.0), k.float(1.0));
    let is_less = k.op(Op::FOrdLessThan, k.boolean, &[a, b]);
    let less = k.op(Op::Select, float, &[is_less, one, zero]);
    let integer = k.input(0, Type::Unsigned(32));
    let [signed, unsigned] =
        [Op::ConvertSToF, Op::ConvertUToF].map(|opcode| k.op(opcode, float, &[integer]));
    let [fma, fma_times_zero, fma_plus_zero] =
        [[a, b, c], [a, zero, c], [a, b, zero]].map(|terms| {
            let id = k.glsl(GlslStd450Op::Fma, float, &terms);
            k.precise(id)
        });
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
        fma_times_zero,
        fma_plus_zero,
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
        host.fma(a, 0.0, c),
        host.fma(a, b, 0.0),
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
        // A result too small even for a subnormal may be flushed too, to a zero of either sign.
        let [a, b, c] = operands.map(f64::from);
        let underflows =
            [a * b, a * b + c].iter().any(|x| *x != 0.0 && x.abs() < f32::MIN_POSITIVE.into());
        // Toward zero, overflow gives the largest finite number.
        let is_huge = |x: &f32| x.is_nan() || x.abs() >= f32::MAX;
        match self {
            Self::Normal => got == expected[index] || values.any(|x| is_tiny(x) || is_huge(x)),
            Self::NotTiny => same(got, expected[index]) || underflows || values.any(is_tiny),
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

    /// Whether the pass may use `Fma` as IEEE 754's. Vulkan promises nothing of the kind: it need
    /// not be fused, and `SignedZeroInfNanPreserve` does not cover it.
    fn has_ieee_fma(&self) -> bool {
        self.follows(Host::shader(self.rounding().unwrap_or_default()), FUSED, Over::NotTiny)
    }

    /// Whether Vulkan allows every sum, product and comparison under `rules`.
    fn is_allowed(&self, rules: Rules) -> bool {
        [(Sum, "OpFAdd"), (Product, "OpFMul"), (Less, "OpFOrdLessThan")].iter().all(|&(e, name)| {
            let instruction = Instruction::named(name).expect("an instruction of `check`")[0];
            self.cases.iter().zip(&self.results).all(|(&[a, b, _], got)| {
                let got = got[e as usize];
                let got = if matches!(e, Less) { u32::from(got != 0.0) } else { got.to_bits() };
                rules.allow(instruction, [a, b, 0.0].map(|x| x.to_bits().into()), got.into())
            })
        })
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
        let pairs = specials.into_iter().flat_map(|a| specials.map(|b| [a, b]));
        cases.extend(pairs.flat_map(|[a, b]| specials.map(|c| [a, b, c])));
        // A product that overflows alone, and not once the addend is taken from it.
        cases.extend([f32::MIN, f32::NEG_INFINITY].map(|c| [f32::MAX, 1.5, c]));
        // A product that is tiny before rounding and not after, which tells x86's flush from Arm's.
        cases.push([0x3F7F_FFFE, 0x0080_0001, 0].map(f32::from_bits));
        let each = (Self::CASES - cases.len()).div_ceil(3);
        for operation in [Operation::Add, Operation::Mul, Operation::MulAdd] {
            cases.extend(Cases::new(operation, 0).take(each).map(|case| case.map(float)));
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
        confirm(claimed, |modes| self.sample(modes))
    }
}

/// What is left of `claimed`, given a way to sample a device under a list of modes.
fn confirm<'a>(
    claimed: Target,
    sample: impl Fn(&[ExecutionMode]) -> Result<Sample<'a>, Error>,
) -> Result<Target, Error> {
    let strict = strict_modes(claimed);
    let base = sample(&strict)?;
    let behavior = base.behavior();
    let mut target = Target {
        round_nearest: claimed.round_nearest
            && behavior.rounding == Some(Round::Nearest)
            && behavior.rounds_conversions,
        signed_zero_inf_nan: claimed.signed_zero_inf_nan
            && behavior.signed_zero_inf_nan
            && !behavior.folds_zeros
            && behavior.no_contraction,
        fused_fma: base.has_ieee_fma(),
        ..claimed
    };
    if claimed.round_zero {
        let mut modes = strict_modes(Target { round_nearest: false, ..claimed });
        modes.push(ExecutionMode::RoundingModeRTZ);
        let over = if target.signed_zero_inf_nan { Over::NotTiny } else { Over::Normal };
        let (host, expressions) = (Host::shader(Round::Zero), [BASIC, CONVERSIONS].concat());
        target.round_zero = sample(&modes)?.follows(host, &expressions, over);
    }

    let also = |mode| sample(&[&strict[..], &[mode]].concat());
    let host = Host::shader(behavior.rounding.unwrap_or_default());
    let over = if target.signed_zero_inf_nan { Over::All } else { Over::Finite };
    if claimed.denorm_preserve {
        target.denorm_preserve = also(ExecutionMode::DenormPreserve)?.follows(host, BASIC, over);
    }
    if claimed.denorm_flush {
        let flushing = also(ExecutionMode::DenormFlushToZero)?;
        target.denorm_flush = flushing.follows(Host { flush: true, ..host }, BASIC, over);
        target.denorm_flush_legal = flushing.is_allowed(Rules {
            denorm: Some(Denorm::Flush),
            round: target.round_nearest.then_some(Round::Nearest),
            signed_zero_inf_nan: target.signed_zero_inf_nan,
        });
    }
    Ok(target)
}

#[cfg(test)]
mod tests {
    use subnormal::{Arch, Env, Rounding};

    use super::*;
    use crate::oracle::reference;
    use subnormal_testkit::validate;

    type Change = fn([f32; 3], &mut Results);

    /// The results of a made-up device: the host's arithmetic, with one change.
    fn made_up(cases: &[[f32; 3]], host: Host, change: Change) -> Sample<'_> {
        let results = cases.iter().map(|&case| {
            let mut results = expected(host, case);
            change(case, &mut results);
            results
        });
        Sample { cases, results: results.collect() }
    }

    fn found(host: Host, change: Change) -> Behavior {
        made_up(&Experiment::cases(), host, change).behavior()
    }

    /// The target of a made-up device that flushes, and says so.
    fn confirmed(change: Change) -> Target {
        let (cases, none) = (Experiment::cases(), Target::default());
        let claimed =
            Target { denorm_flush: true, round_nearest: true, signed_zero_inf_nan: true, ..none };
        let host = Host { flush: true, ..Host::shader(Round::Nearest) };
        confirm(claimed, |_| Ok(made_up(&cases, host, change))).unwrap()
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
    fn a_flush_is_legal_if_vulkan_allows_it_and_exact_only_if_it_is_x86s() {
        fn tiny_before_rounding([a, b, _]: [f32; 3], results: &mut Results) {
            let env = Env { flush_inputs: true, flush_outputs: true, ..Env::new(Arch::Arm) };
            let operands = [a, b, 0.0].map(|x| x.to_bits().into());
            results[Product as usize] = float(reference::eval(Operation::Mul, env, operands).bits);
        }
        fn flushes_to_plus_zero([a, b, _]: [f32; 3], results: &mut Results) {
            if results[Product as usize] == 0.0 && a != 0.0 && b != 0.0 {
                results[Product as usize] = 0.0;
            }
        }
        let verdict = |change| {
            let target = confirmed(change);
            (target.denorm_flush, target.denorm_flush_legal)
        };
        assert_eq!(verdict(|_, _| {}), (true, true));
        assert_eq!(verdict(tiny_before_rounding), (false, true));
        assert_eq!(verdict(flushes_to_plus_zero), (false, true));
        assert_eq!(verdict(|[a, b, _], r| r[Less as usize] = f32::from(a < b)), (false, true));
        assert_eq!(verdict(|[a, b, _], r| r[Sum as usize] = flushed(a + b)), (false, true));
        assert_eq!(verdict(|[a, b, _], r| r[Sum as usize] = a + b), (false, false));
    }

    #[test]
    fn fma_is_promised_only_if_it_keeps_infinities_nans_and_signed_zeros() {
        const FMA: usize = Fma as usize;
        assert!(confirmed(|_, _| {}).fused_fma);
        let faults: [Change; 6] = [
            |_, r| r[FMA] += 0.0,
            |_, r| r[FMA] = r[FMA].clamp(f32::MIN, f32::MAX),
            // Direct3D 9's multiplication, in which zero times anything is zero.
            |[a, b, c], r| {
                r[FMA] = if r[FMA].is_nan() && (a == 0.0 || b == 0.0) { c } else { r[FMA] }
            },
            |[a, b, c], r| r[FMA] = if (a * b).is_infinite() { a * b + c } else { r[FMA] },
            |[.., c], r| r[FmaTimesZero as usize] = c,
            |_, r| r[FmaPlusZero as usize] = r[Product as usize],
        ];
        for (number, fault) in faults.into_iter().enumerate() {
            let target = confirmed(fault);
            assert!(!target.fused_fma && target.signed_zero_inf_nan, "fault {number}");
        }
    }

    #[test]
    fn the_kernel_is_valid() {
        validate(&kernel(&[ExecutionMode::DenormPreserve, ExecutionMode::RoundingModeRTZ]))
            .unwrap();
    }
}
