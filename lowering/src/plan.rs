//! Deciding how each entry point is lowered, from its modes, the options and the target.

use spirv::ExecutionMode::{self, *};
use subnormal::Rounding;

use crate::graph::rules::Dialect;
use crate::module::{FLOAT_MODES, FloatMode, Preamble};
use crate::templates::{Fpu, Method, Path};
use crate::{Accuracy, Denorm, EntryPoint, Error, Options, Round, Strategy, Target};

/// How the code of a function is rewritten. Entry points with equal plans can share functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Plan {
    pub method: Method,
    /// What a region tries before its exact code.
    pub fast_path: Option<Path>,
    pub accuracy: Accuracy,
    /// How a conversion to a 16-bit float rounds, unless it is decorated.
    pub half_rounding: Rounding,
    pub pack_rounding: Rounding,
}

/// The decision about one entry point.
pub(crate) struct Decision {
    pub function: u32,
    /// `None` leaves its code alone.
    pub plan: Option<Plan>,
    /// The 32-bit float modes that it keeps.
    pub modes: Vec<ExecutionMode>,
    /// The further modes that new code relies on.
    pub relied_on: Vec<ExecutionMode>,
    pub summary: EntryPoint,
}

impl From<Round> for Rounding {
    fn from(round: Round) -> Self {
        if round == Round::Zero { Self::TowardZero } else { Self::NearestEven }
    }
}

impl Target {
    pub(crate) fn supports(&self, mode: ExecutionMode) -> bool {
        match mode {
            DenormPreserve => self.denorm_preserve,
            DenormFlushToZero => self.denorm_flush,
            RoundingModeRTE => self.round_nearest,
            RoundingModeRTZ => self.round_zero,
            _ => self.signed_zero_inf_nan,
        }
    }
}

/// An entry point's declarations, beside what the caller asked for.
pub(crate) struct Request<'a> {
    pub preamble: &'a Preamble<'a>,
    pub options: &'a Options,
    /// 0 for code that no entry point reaches.
    pub function: u32,
}

impl Request<'_> {
    fn declares(&self, mode: ExecutionMode) -> bool {
        self.preamble.declares(self.function, mode, 32)
    }

    fn declared_rounding(&self, width: u32) -> Option<Round> {
        let mut modes =
            [(RoundingModeRTZ, Round::Zero), (RoundingModeRTE, Round::Nearest)].into_iter();
        modes
            .find(|&(mode, _)| self.preamble.declares(self.function, mode, width))
            .map(|(_, round)| round)
    }

    fn denorm(&self) -> Option<Denorm> {
        let mut modes =
            [(DenormFlushToZero, Denorm::Flush), (DenormPreserve, Denorm::Preserve)].into_iter();
        self.options
            .denorm
            .or(modes.find(|&(mode, _)| self.declares(mode)).map(|(_, denorm)| denorm))
    }

    fn round(&self) -> Round {
        self.options.round.or(self.declared_rounding(32)).unwrap_or_default()
    }

    /// The denorm mode and the rounding mode that the arithmetic must obey.
    fn wanted(&self) -> [ExecutionMode; 2] {
        [
            if self.denorm() == Some(Denorm::Flush) { DenormFlushToZero } else { DenormPreserve },
            if self.round() == Round::Zero { RoundingModeRTZ } else { RoundingModeRTE },
        ]
    }

    /// Whether the output may declare a mode for 32 bits.
    fn can_declare(&self, mode: ExecutionMode) -> bool {
        self.options.target.is_some_and(|target| {
            let independent = match mode {
                DenormPreserve | DenormFlushToZero => target.independent_denorm,
                RoundingModeRTE | RoundingModeRTZ => target.independent_rounding,
                _ => true,
            };
            target.supports(mode)
                && (independent || self.declares(mode) || !self.preamble.has_other_widths())
        })
    }

    pub fn needs_lowering(&self) -> bool {
        let [denorm, rounding] = self.wanted();
        let is_native = |mode| self.declares(mode) && self.can_declare(mode);
        let asks_rounding = rounding == RoundingModeRTZ || self.declares(RoundingModeRTZ);
        !self.options.declared_only
            || (self.denorm().is_some() && !is_native(denorm))
            || (asks_rounding && !is_native(rounding))
    }

    /// The strategy, or `None` if the device's own arithmetic is exact.
    fn strategy(&self) -> Result<Option<Strategy>, Error> {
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
        // Native arithmetic rounds to nearest, the scaled routines keep subnormals, and an OpenCL
        // kernel has no way to forbid contraction of single instructions.
        let fits = rounding == RoundingModeRTE
            && (chosen != Strategy::Scaled || denorm == DenormPreserve)
            && !self.preamble.is_kernel();
        Ok(Some(if fits { chosen } else { Strategy::Integer }))
    }

    fn plan(&self, strategy: Option<Strategy>) -> Plan {
        let target = self.options.target.unwrap_or_default();
        let kernel = self.preamble.is_kernel();
        let (fpu, fast_path) = match strategy {
            None => (Fpu::Exact, None),
            Some(Strategy::Integer) => {
                (Fpu::Untrusted, (target.skips_untaken_branches && !kernel).then_some(Path::Quick))
            }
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
        Plan {
            method: Method {
                flush: self.denorm() == Some(Denorm::Flush),
                rounding: self.round().into(),
                fpu,
                fused: target.fused_fma && fpu != Fpu::Untrusted,
                dialect,
            },
            fast_path,
            accuracy: self.options.accuracy,
            half_rounding: self.declared_rounding(16).unwrap_or(self.round()).into(),
            pack_rounding: self.options.pack_half.into(),
        }
    }

    pub fn decide(&self, name: String) -> Result<Decision, Error> {
        let declared =
            FLOAT_MODES.iter().map(|&(mode, _)| mode).filter(|&mode| self.declares(mode));
        let summary = EntryPoint { name, denorm: None, round: None, strategy: None };
        if !self.needs_lowering() {
            return Ok(Decision {
                function: self.function,
                plan: None,
                modes: declared.collect(),
                relied_on: Vec::new(),
                summary,
            });
        }
        let (strategy, wanted) = (self.strategy()?, self.wanted());
        let plan = self.plan(strategy);
        // The pass does nothing in place of this mode, so it stays unless the device is known to lack it.
        let stays = |&mode: &ExecutionMode| match mode {
            SignedZeroInfNanPreserve => self.options.target.is_none() || self.can_declare(mode),
            _ => wanted.contains(&mode) && self.can_declare(mode),
        };
        let mut relied_on = match plan.method.fpu {
            Fpu::Untrusted => vec![],
            Fpu::Flushing => vec![RoundingModeRTE, SignedZeroInfNanPreserve],
            Fpu::Exact => vec![wanted[0], wanted[1], SignedZeroInfNanPreserve],
        };
        // With fast-math defaults, each instruction says for itself what it preserves.
        let has_defaults = self.preamble.declares(self.function, FPFastMathDefault, 0);
        relied_on.retain(|&mode| {
            self.can_declare(mode)
                && !self.declares(mode)
                && !(has_defaults && mode == SignedZeroInfNanPreserve)
        });
        let summary = EntryPoint {
            denorm: self.denorm().or(Some(Denorm::Preserve)),
            round: Some(self.round()),
            strategy,
            ..summary
        };
        Ok(Decision {
            function: self.function,
            plan: Some(plan),
            modes: declared.filter(stays).collect(),
            relied_on,
            summary,
        })
    }
}

impl Decision {
    /// Whether a declared mode is to go.
    pub fn removes(&self, declared: FloatMode) -> bool {
        declared.width == 32 && !self.modes.contains(&declared.mode)
    }
}
