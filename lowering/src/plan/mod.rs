//! Deciding how each entry point is lowered, from its modes, the options and the target.

mod convergence;
mod formats;
mod modes;
mod widths;

pub(crate) use convergence::Branching;
pub(crate) use formats::{Arithmetic, float_types};
pub(crate) use modes::{FLOAT_CONTROLS, Request, has_leftovers};
pub(crate) use widths::removes_doubles;

use std::cell::LazyCell;

use spirv::ExecutionMode::{self, *};
use subnormal::Rounding;
use subnormal_codegen::graph::rules::Dialect;
use subnormal_codegen::{Fpu, Method, Path};

use crate::binary::Instruction;
use crate::ir::Module;
use crate::{Accuracy, Denorm, EntryPoint, Error, Flushes, Options, Round, Strategy};
use convergence::Convergence;
use modes::Declarations;

/// How the code of a function is rewritten. Entry points with equal plans can share functions.
///
/// Its fields are about binary32 unless they say otherwise. [`Plan::for_instruction`] gives a plan
/// whose fields are about the format of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Plan {
    pub method: Method,
    /// What a region tries before its exact code.
    pub fast_path: Option<Path>,
    pub branching: Branching,
    /// If set, the arithmetic stays native and is only masked where the device
    /// would not flush. These are the instructions that it does flush.
    pub masks: Option<Flushes>,
    pub accuracy: Accuracy,
    /// Whether instructions with `RelaxedPrecision` stay native.
    pub keeps_relaxed: bool,
    /// Whether a denorm mode is asked for that the output does not declare, so that an instruction
    /// which is left native does not obey it.
    pub owes_denorm: bool,
    /// The same for the rounding mode.
    pub owes_rounding: bool,
    /// How a conversion to binary16 rounds, unless it is decorated.
    pub half_rounding: Rounding,
    /// Whether binary16 subnormals become zeros in conversions.
    pub flushes_halves: bool,
    /// How `PackHalf2x16` rounds. `None` leaves that to the device.
    pub pack_rounding: Option<Rounding>,
    /// Whether binary32 is lowered at all. If not, its method serves only conversions.
    pub lowers_singles: bool,
    /// How binary16, bfloat16 and binary64 are lowered. `None` leaves one to the device.
    others: [Option<Arithmetic>; 3],
    /// Whether the device has no doubles to leave anything to.
    pub removes_doubles: bool,
    /// The rounding mode that is declared for 16 bits.
    declared_half_rounding: Option<Rounding>,
    /// Whether a denorm mode that is declared for 16 bits is not in the output.
    owes_half_denorm: bool,
}

/// The decision about one entry point.
pub(crate) struct Decision {
    pub function: u32,
    /// `None` leaves its code alone.
    pub plan: Option<Plan>,
    pub declarations: Declarations,
    pub summary: EntryPoint,
}

/// The decision about each entry point. A library that has none gets one about all of its code.
pub(crate) fn decide(module: &Module, options: &Options) -> Result<Vec<Decision>, Error> {
    // Finding this out takes a walk over all the code, so it waits until a plan could have a guard.
    let convergence = LazyCell::new(|| Convergence::of(module));
    let preamble = &module.preamble;
    if preamble.entry_points.is_empty() {
        let request = Request { preamble, options, function: 0 };
        return Ok(vec![request.decide(String::new(), &|| Branching::Alone)?]);
    }
    let decide = |entry: &Instruction| {
        let (function, name) = (entry.words[2], entry.string(3));
        let request = Request { preamble, options, function };
        if let Some(([one, other], width)) = request.contradiction() {
            let cause =
                format_args!("{name:?} declares both {one:?} and {other:?} for {width} bits");
            return Err(module.invalid(entry, cause));
        }
        request.decide(name, &|| convergence.branching(function))
    };
    preamble.entry_points.iter().map(decide).collect()
}

impl From<Round> for Rounding {
    fn from(round: Round) -> Self {
        if round == Round::Zero { Self::TowardZero } else { Self::NearestEven }
    }
}

impl Request<'_> {
    /// The rounding mode, if the entry point or the caller names one.
    fn named_rounding(&self) -> Option<ExecutionMode> {
        self.options.round.or(self.declared_rounding(32)).map(|_| self.wanted()[1])
    }

    /// Whether flushing, as Vulkan defines it, is all that the device's own arithmetic may lack.
    fn only_flushes(&self) -> bool {
        let Options { accuracy, strategy, pack_half, target, .. } = *self.options;
        let loses_signed_zeros = self.declares(SignedZeroInfNanPreserve)
            && target.is_some()
            && !self.can_declare(SignedZeroInfNanPreserve);
        self.denorm() == Some(Denorm::Flush)
            && !loses_signed_zeros
            && (accuracy, strategy, pack_half) == (Accuracy::Vulkan, None, None)
            && self.named_rounding().is_none_or(|mode| self.can_declare(mode))
            && !self.preamble.is_kernel()
    }

    /// The modes that lowered code relies on, where the target has them.
    fn relied_on(&self, strategy: Option<Strategy>) -> Vec<ExecutionMode> {
        let [denorm, rounding] = self.wanted();
        match strategy {
            None if self.only_flushes() => {
                [denorm].into_iter().chain(self.named_rounding()).collect()
            }
            None => vec![denorm, rounding, SignedZeroInfNanPreserve],
            Some(Strategy::Integer) => vec![],
            Some(Strategy::Scaled | Strategy::Guarded) => {
                vec![RoundingModeRTE, SignedZeroInfNanPreserve]
            }
        }
    }

    /// The strategy, or `None` if the device does the basic arithmetic.
    fn strategy(&self, branching: &dyn Fn() -> Branching) -> Result<Option<Strategy>, Error> {
        if self.only_flushes() {
            return Ok(None);
        }
        let [denorm, rounding] = self.wanted();
        let Options { target, strategy: forced, .. } = *self.options;
        let has_all = |modes: &[ExecutionMode]| modes.iter().all(|&mode| self.can_declare(mode));
        let trusted = has_all(&[RoundingModeRTE, SignedZeroInfNanPreserve]);
        let chosen = match (forced, target) {
            (Some(Strategy::Scaled | Strategy::Guarded), Some(_))
                if !trusted && rounding == RoundingModeRTE =>
            {
                return Err(Error::Strategy(
                    "RoundingModeRTE and SignedZeroInfNanPreserve for 32 bits, and the target lacks one",
                ));
            }
            (Some(forced), _) => forced,
            (None, _)
                if denorm == DenormPreserve
                    && has_all(&[denorm, rounding, SignedZeroInfNanPreserve]) =>
            {
                return Ok(None);
            }
            (None, Some(target)) if trusted && target.skips_untaken_branches => Strategy::Guarded,
            (None, _) if trusted => Strategy::Scaled,
            (None, _) => Strategy::Integer,
        };
        let chosen = match chosen {
            Strategy::Guarded if branching() == Branching::Forbidden => Strategy::Scaled,
            _ => chosen,
        };
        // Native arithmetic rounds to nearest, the scaled routines keep subnormals, and an OpenCL
        // kernel has no way to forbid contraction of single instructions.
        let fits = rounding == RoundingModeRTE
            && (chosen != Strategy::Scaled || denorm == DenormPreserve)
            && !self.preamble.is_kernel();
        Ok(Some(if fits { chosen } else { Strategy::Integer }))
    }

    fn plan(&self, strategy: Option<Strategy>, branching: &dyn Fn() -> Branching) -> Plan {
        let target = self.options.target.unwrap_or_default();
        let kernel = self.preamble.is_kernel();
        let branches =
            || target.skips_untaken_branches && !kernel && branching() != Branching::Forbidden;
        let (fpu, fast_path) = match strategy {
            None if self.only_flushes() => (Fpu::Untrusted, None),
            None => (Fpu::Exact, None),
            Some(Strategy::Integer) => (Fpu::Untrusted, branches().then_some(Path::Quick)),
            Some(Strategy::Scaled) => (Fpu::Flushing, None),
            Some(Strategy::Guarded) => (Fpu::Flushing, Some(Path::Native)),
        };
        let dialect = Dialect {
            wide_multiply: target.wide_multiply || kernel,
            leading_zeros: kernel,
            find_msb: !target.avoid_find_msb && !kernel,
            // Only output that goes straight to a Vulkan driver uses more than the basic operations.
            integer_sign: target.wide_multiply && !kernel,
        };
        let [denorm, _] = self.wanted();
        let relied_on = self.relied_on(strategy);
        let is_owed =
            |mode| !(self.can_declare(mode) && (self.declares(mode) || relied_on.contains(&mode)));
        let Options { accuracy, declared_only, pack_half, .. } = *self.options;
        let flush = denorm == DenormFlushToZero;
        let method = Method {
            flush,
            rounding: self.round().into(),
            fpu,
            fused: target.fused_fma && fpu != Fpu::Untrusted,
            dialect,
            ..Method::default()
        };
        let others =
            formats::OTHER_FORMATS.map(|format| self.arithmetic(format, method, branching));
        let owes_denorm = (self.denorm().is_some() || !declared_only) && is_owed(denorm);
        // A device that has the mode needs only to be told.
        let lowers_singles = self.lowers_singles() && (owes_denorm || !self.only_flushes());
        let fast_path = fast_path.filter(|_| lowers_singles);
        // Guards branch, and so does each correctly rounded function, under any strategy.
        let has_branches = fast_path.is_some()
            || accuracy == Accuracy::Exact
            || others.iter().any(Option::is_some);
        Plan {
            method,
            fast_path,
            branching: if has_branches { branching() } else { Branching::Alone },
            masks: (lowers_singles && self.only_flushes()).then_some(self.flushes()),
            accuracy,
            keeps_relaxed: !self.options.overrules_relaxed() && !flush,
            owes_denorm,
            owes_rounding: self.named_rounding().is_some_and(is_owed),
            half_rounding: self.declared_rounding(16).unwrap_or(self.round()).into(),
            flushes_halves: self.preamble.declares(self.function, DenormFlushToZero, 16),
            pack_rounding: (pack_half.or((accuracy == Accuracy::Exact).then_some(Round::Nearest)))
                .map(Rounding::from),
            lowers_singles,
            others,
            removes_doubles: self.removes_doubles(),
            declared_half_rounding: self.declared_rounding(16).map(Rounding::from),
            owes_half_denorm: self.owes_half_denorm(),
        }
    }

    fn decide(&self, name: String, branching: &dyn Fn() -> Branching) -> Result<Decision, Error> {
        let summary = EntryPoint { name, denorm: None, round: None, strategy: None };
        let function = self.function;
        if !self.needs_lowering() {
            return Ok(Decision { function, plan: None, declarations: self.unchanged(), summary });
        }
        if !self.lowers_singles() {
            let plan = Some(self.plan(Some(Strategy::Integer), branching));
            return Ok(Decision { function, plan, declarations: self.unchanged(), summary });
        }
        let strategy = self.strategy(branching)?;
        let plan = Some(self.plan(strategy, branching))
            .filter(|plan| plan.lowers_singles || plan.has_regions());
        let summary = EntryPoint {
            denorm: self.denorm().or(Some(Denorm::Preserve)),
            round: Some(self.round()),
            strategy,
            ..summary
        };
        let declarations = self.declarations(self.relied_on(strategy));
        Ok(Decision { function, plan, declarations, summary })
    }
}

impl Decision {
    /// Whether the entry point's own instructions stay, and so rely on the modes that it gains.
    pub fn leaves_arithmetic(&self) -> bool {
        self.summary.strategy.is_none()
    }
}
