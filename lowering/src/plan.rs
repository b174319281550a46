//! Deciding how each entry point is lowered, from its modes, the options and the target.

use spirv::ExecutionMode::{self, *};
use subnormal::Rounding;

use crate::graph::rules::Dialect;
use crate::modes::{Declarations, Request};
use crate::templates::{Fpu, Method, Path};
use crate::{Accuracy, Denorm, EntryPoint, Error, Options, Round, Strategy};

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
    pub declarations: Declarations,
    pub summary: EntryPoint,
}

impl From<Round> for Rounding {
    fn from(round: Round) -> Self {
        if round == Round::Zero { Self::TowardZero } else { Self::NearestEven }
    }
}

impl Request<'_> {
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
            pack_rounding: self.options.pack_half.unwrap_or_default().into(),
        }
    }

    pub fn decide(&self, name: String) -> Result<Decision, Error> {
        if let Some(([one, other], width)) = self.contradiction() {
            let cause = format!("{name:?} declares both {one:?} and {other:?} for {width} bits");
            return Err(Error::Invalid { offset: self.preamble.offset_of(self.function), cause });
        }
        let summary = EntryPoint { name, denorm: None, round: None, strategy: None };
        let function = self.function;
        if !self.needs_lowering() {
            return Ok(Decision { function, plan: None, declarations: self.unchanged(), summary });
        }
        let (strategy, wanted) = (self.strategy()?, self.wanted());
        let plan = self.plan(strategy);
        let relied_on = match plan.method.fpu {
            Fpu::Untrusted => vec![],
            Fpu::Flushing => vec![RoundingModeRTE, SignedZeroInfNanPreserve],
            Fpu::Exact => vec![wanted[0], wanted[1], SignedZeroInfNanPreserve],
        };
        let summary = EntryPoint {
            denorm: self.denorm().or(Some(Denorm::Preserve)),
            round: Some(self.round()),
            strategy,
            ..summary
        };
        let declarations = self.declarations(relied_on);
        Ok(Decision { function, plan: Some(plan), declarations, summary })
    }
}

impl Decision {
    /// Whether the entry point's own instructions stay, and so rely on the modes that it gains.
    pub fn leaves_arithmetic(&self) -> bool {
        self.summary.strategy.is_none()
    }
}
