//! Runs a handful of expressions on hard cases, and sees which arithmetic explains the results.

use rspirv::spirv::ExecutionMode;
use rspirv::spirv::ExecutionMode::{DenormFlushToZero, DenormPreserve, RoundingModeRTZ};
use subnormal_lowering::{Denorm, Modes, Round};
use subnormal_vulkan::{Device, Error};

use super::expressions::Expression::{self, *};
use super::expressions::{EXPRESSIONS, Floats, Results};
use super::{Behavior, strict_modes};
use crate::device::arithmetic::Host;
use crate::device::check::{Instruction, Rules};
use crate::device::kernel::GROUP;
use crate::oracle::cases::Cases;
use crate::oracle::operation::{Kind, Operands, Operation, Type};

const BASIC: &[Expression] = &[Sum, Product, Less];
const CONVERSIONS: &[Expression] = &[FromSigned, FromUnsigned];
const CONTRACTIBLE: &[Expression] = &[ProductPlusC, SumMinusB];
const FOLDABLE: &[Expression] = &[PlusZero, TimesZero, MinusItself];
const FUSED: &[Expression] = &[Fma, FmaTimesZero, FmaPlusZero];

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
    /// Whether a device that gives `got` may be doing the host's arithmetic.
    fn agrees(self, floats: Floats, host: Host, e: Expression, case: Operands, got: u64) -> bool {
        let (format, expected) = (floats.format(), floats.expected(host, e, case));
        if got == expected || (format.is_nan(got) && format.is_nan(expected)) {
            return true;
        }
        let both_zero = format.magnitude(got | expected) == 0;
        let mut values = case.into_iter().chain(floats.results(host, case));
        // Toward zero, overflow gives the largest finite number.
        let is_huge = |x| format.magnitude(x) >= format.infinity() - 1;
        match self {
            Self::Normal => both_zero || values.any(|x| floats.is_tiny(x) || is_huge(x)),
            Self::NotTiny => floats.underflows(case) || values.any(|x| floats.is_tiny(x)),
            Self::Finite => both_zero || values.any(is_huge),
            Self::All => false,
        }
    }
}

/// What a device gave for each case.
struct Sample<'a> {
    floats: Floats,
    cases: &'a [Operands],
    results: Vec<Results>,
}

impl Sample<'_> {
    fn follows(&self, host: Host, expressions: &[Expression], over: Over) -> bool {
        self.cases.iter().zip(&self.results).all(|(&case, got)| {
            expressions.iter().all(|&e| over.agrees(self.floats, host, e, case, got[e as usize]))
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

    /// Whether Vulkan allows these results under `DenormFlushToZero` and `modes`.
    fn is_legal_flush(&self, modes: Modes) -> bool {
        if self.floats.0 != Type::F32 {
            // `check` has Vulkan's full rules only for binary32. Their heart is that no result is
            // subnormal, and that nothing else changes.
            let flushed = |got: &Results| {
                [Sum, Product].iter().all(|&e| !self.floats.is_subnormal(got[e as usize]))
            };
            return self.results.iter().all(flushed) && self.rounding().is_some();
        }
        let rules = Rules {
            denorm: Some(Denorm::Flush),
            round: modes.round_nearest.then_some(Round::Nearest),
            signed_zero_inf_nan: modes.signed_zero_inf_nan,
        };
        [(Sum, "OpFAdd"), (Product, "OpFMul"), (Less, "OpFOrdLessThan")].iter().all(|&(e, name)| {
            let instruction = Instruction::named(name).expect("an instruction of `check`")[0];
            self.cases.iter().zip(&self.results).all(|(&[a, b, _], got)| {
                let got = got[e as usize];
                let got = if matches!(e, Less) { u64::from(got != 0) } else { got };
                rules.allow(instruction, [a, b, 0], got)
            })
        })
    }

    fn behavior(&self) -> Behavior {
        let rounding = self.rounding();
        let host = Host::shader(rounding.unwrap_or_default());
        let lost =
            |case: usize| self.floats.format().magnitude(self.results[case][Product as usize]) == 0;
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

/// What works for one width, with its modes declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Confirmed {
    /// The modes that were claimed and that work. The flush is any that Vulkan allows.
    pub modes: Modes,
    /// Whether the flush gives x86's bits too.
    pub exact_flush: bool,
    /// Whether `Fma` is IEEE 754's.
    pub fused_fma: bool,
}

/// A device, one of its float types, and the cases that it is asked.
pub(super) struct Experiment<'a> {
    device: &'a Device,
    floats: Floats,
    cases: Vec<Operands>,
}

impl<'a> Experiment<'a> {
    const CASES: usize = 64 * GROUP;

    pub fn new(device: &'a Device, ty: Type) -> Self {
        Self { device, floats: Floats(ty), cases: Self::cases(Floats(ty)) }
    }

    fn cases(floats: Floats) -> Vec<Operands> {
        let format = floats.format();
        let (one, least, infinity, minus) =
            (format.one(), format.min_normal(), format.infinity(), format.sign());
        // Adding the least normal number's bits to a number's doubles it.
        let (half, four, largest) = (one - least, one + 2 * least, infinity - 1);
        // First a subnormal operand with a normal product, then the reverse.
        let mut cases = vec![[least / 2, four, 0], [least, half, 0]];
        let nan = infinity | format.quiet_bit();
        let specials = [0, minus, one, minus | one, infinity, minus | infinity, nan];
        let pairs = specials.into_iter().flat_map(|a| specials.map(|b| [a, b]));
        cases.extend(pairs.flat_map(|[a, b]| specials.map(|c| [a, b, c])));
        // A product that overflows alone, and not once the addend is taken from it.
        cases.extend([largest, infinity].map(|c| [largest, one + least / 2, minus | c]));
        // A product that is tiny before rounding and not after, which tells x86's flush from Arm's.
        cases.push([one - 2, least + 1, 0]);
        let each = (Self::CASES - cases.len()).div_ceil(3);
        for kind in [Kind::Add, Kind::Mul, Kind::MulAdd] {
            cases.extend(Cases::new(Operation::new(kind, floats.0), 0).take(each));
        }
        cases.truncate(Self::CASES);
        cases
    }

    fn sample(&self, modes: &[ExecutionMode]) -> Result<Sample<'_>, Error> {
        let words = self.floats.words();
        let split = |&bits: &u64| [bits as u32, (bits >> 32) as u32].into_iter().take(words);
        let inputs: Vec<u32> = self.cases.as_flattened().iter().flat_map(split).collect();
        let outputs = vec![0; Self::CASES * EXPRESSIONS * words];
        let groups = (Self::CASES / GROUP) as u32;
        let got = self.device.run(&self.floats.kernel(modes), &[&inputs, &outputs], groups)?;
        let join = |words: &[u32]| words.iter().rfold(0, |high, &low| high << 32 | u64::from(low));
        let got: Vec<u64> = got.chunks(words).map(join).collect();
        Ok(Sample { floats: self.floats, cases: &self.cases, results: got.as_chunks().0.to_vec() })
    }

    /// What the device does when it is asked for nothing.
    pub fn undeclared(&self) -> Result<Behavior, Error> {
        Ok(self.sample(&[])?.behavior())
    }

    /// Declares each mode that is `claimed`, and keeps those that work.
    pub fn confirm(&self, claimed: Modes) -> Result<Confirmed, Error> {
        confirm(claimed, |modes| self.sample(modes))
    }
}

/// What is left of `claimed`, given a way to sample a device under a list of modes.
fn confirm<'a>(
    claimed: Modes,
    sample: impl Fn(&[ExecutionMode]) -> Result<Sample<'a>, Error>,
) -> Result<Confirmed, Error> {
    let strict = strict_modes(claimed);
    let base = sample(&strict)?;
    let behavior = base.behavior();
    let mut modes = Modes {
        round_nearest: claimed.round_nearest
            && behavior.rounding == Some(Round::Nearest)
            && behavior.rounds_conversions,
        signed_zero_inf_nan: claimed.signed_zero_inf_nan
            && behavior.signed_zero_inf_nan
            && !behavior.folds_zeros
            && behavior.no_contraction,
        ..claimed
    };
    if claimed.round_zero {
        let mut declared = strict_modes(Modes { round_nearest: false, ..claimed });
        declared.push(RoundingModeRTZ);
        let over = if modes.signed_zero_inf_nan { Over::NotTiny } else { Over::Normal };
        let (host, expressions) = (Host::shader(Round::Zero), [BASIC, CONVERSIONS].concat());
        modes.round_zero = sample(&declared)?.follows(host, &expressions, over);
    }

    let also = |mode| sample(&[&strict[..], &[mode]].concat());
    let host = Host::shader(behavior.rounding.unwrap_or_default());
    let over = if modes.signed_zero_inf_nan { Over::All } else { Over::Finite };
    let (mut exact_flush, mut fused_fma) = (false, base.has_ieee_fma());
    if claimed.denorm_preserve {
        let preserving = also(DenormPreserve)?;
        modes.denorm_preserve = preserving.follows(host, BASIC, over);
        // Under this mode the pass gives `Fma` subnormals too.
        fused_fma &= !modes.denorm_preserve || preserving.follows(host, FUSED, over);
    }
    if claimed.denorm_flush {
        let flushing = also(DenormFlushToZero)?;
        exact_flush = flushing.follows(Host { flush: true, ..host }, BASIC, over);
        modes.denorm_flush = flushing.is_legal_flush(modes);
    }
    Ok(Confirmed { modes, exact_flush, fused_fma })
}

#[cfg(test)]
mod tests;
