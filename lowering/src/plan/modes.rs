//! An entry point's float modes: which it must obey, and which the output may declare.
//!
//! # Tied widths
//!
//! A device whose independence is `NONE` has one denorm mode, or one rounding mode, for floats of
//! all widths, and an entry point "must use the same mode for all floating-point types"
//! (VUID-RuntimeSpirv-denormBehaviorIndependence-06290 and roundingModeIndependence-06292). The
//! modes of 16 and 64 bits are [settled first](super::widths). Then, under `NONE`:
//!
//! - A 32-bit mode whose rival stays declared for another width is lowered and removed.
//! - A 32-bit mode is added only if every other width in the module has it.
//! - A 32-bit mode that is removed gives way to the mode of the other widths. Lowered code is right
//!   under any mode, so RTE 32 beside RTZ 16 becomes integer code that rounds to nearest, under
//!   RTZ 32 and RTZ 16. If the device has that mode for other widths only, 32 bits get none.

use spirv::ExecutionMode::{self, *};

use super::widths::OTHER_WIDTHS;
use crate::ir::{FLOAT_MODES, FloatMode, Preamble};
use crate::{Accuracy, Denorm, Flushes, Options, Round, Target};

/// The extension that has the float modes before SPIR-V 1.4.
pub(crate) const FLOAT_CONTROLS: &str = "SPV_KHR_float_controls";

/// The pairs of modes that exclude each other.
pub(super) const RIVALS: [[ExecutionMode; 2]; 2] =
    [[DenormPreserve, DenormFlushToZero], [RoundingModeRTE, RoundingModeRTZ]];

/// The float modes that an entry point has in the output, each with its width.
pub(crate) struct Declarations {
    /// The declared modes that stay.
    kept: Vec<(ExecutionMode, u32)>,
    /// The further modes that its code relies on.
    pub added: Vec<(ExecutionMode, u32)>,
    /// Whether the module is invalid without `added`, even if none of its code changes.
    pub must_add: bool,
}

impl Declarations {
    /// Whether a declared mode is to go.
    pub fn removes(&self, FloatMode { mode, width, .. }: FloatMode) -> bool {
        matches!(width, 16 | 32 | 64) && !self.kept.contains(&(mode, width))
    }
}

impl Target {
    pub(super) fn supports(&self, mode: ExecutionMode, accuracy: Accuracy) -> bool {
        match mode {
            DenormPreserve => self.denorm_preserve,
            DenormFlushToZero => {
                self.denorm_flush || (self.denorm_flush_legal && accuracy == Accuracy::Vulkan)
            }
            RoundingModeRTE => self.round_nearest,
            RoundingModeRTZ => self.round_zero,
            _ => self.signed_zero_inf_nan,
        }
    }

    /// Whether the device has this mode and its rival for all widths at once.
    pub(super) fn ties(&self, mode: ExecutionMode) -> bool {
        match mode {
            DenormPreserve | DenormFlushToZero => !self.independent_denorm,
            RoundingModeRTE | RoundingModeRTZ => !self.independent_rounding,
            _ => false,
        }
    }
}

/// Whether the module declares something of float controls that no mode uses and that the target
/// lacks: a capability, or the bare extension. Either alone is invalid there
/// (VUID-VkShaderModuleCreateInfo-pCode-08740 and 08742), so it has to go.
pub(crate) fn has_leftovers(preamble: &Preamble, options: &Options) -> bool {
    let Some(target) = options.target else { return false };
    let is_idle_and_missing = |mode| {
        !target.supports(mode, Accuracy::Vulkan)
            && !preamble.modes.iter().any(|declared| declared.mode == mode)
    };
    FLOAT_MODES
        .iter()
        .any(|&(mode, capability)| preamble.has(capability) && is_idle_and_missing(mode))
        || (FLOAT_MODES.iter().all(|&(mode, _)| is_idle_and_missing(mode))
            && preamble.has_extension(FLOAT_CONTROLS))
}

/// An entry point's declarations, beside what the caller asked for.
pub(crate) struct Request<'a> {
    pub preamble: &'a Preamble<'a>,
    pub options: &'a Options,
    /// 0 for code that no entry point reaches.
    pub function: u32,
}

impl Request<'_> {
    pub fn declares(&self, mode: ExecutionMode) -> bool {
        self.preamble.declares(self.function, mode, 32)
    }

    pub fn declared_rounding(&self, width: u32) -> Option<Round> {
        let mut modes =
            [(RoundingModeRTZ, Round::Zero), (RoundingModeRTE, Round::Nearest)].into_iter();
        modes
            .find(|&(mode, _)| self.preamble.declares(self.function, mode, width))
            .map(|(_, round)| round)
    }

    pub fn denorm(&self) -> Option<Denorm> {
        let mut modes =
            [(DenormFlushToZero, Denorm::Flush), (DenormPreserve, Denorm::Preserve)].into_iter();
        self.options
            .denorm
            .or(modes.find(|&(mode, _)| self.declares(mode)).map(|(_, denorm)| denorm))
    }

    pub fn round(&self) -> Round {
        self.options.round.or(self.declared_rounding(32)).unwrap_or_default()
    }

    /// The denorm mode and the rounding mode that the arithmetic must obey.
    pub fn wanted(&self) -> [ExecutionMode; 2] {
        [
            if self.denorm() == Some(Denorm::Flush) { DenormFlushToZero } else { DenormPreserve },
            if self.round() == Round::Zero { RoundingModeRTZ } else { RoundingModeRTE },
        ]
    }

    /// Whether a width that the target ties to 32 bits declares this mode.
    fn is_tied_to(&self, mode: ExecutionMode) -> bool {
        self.options.target.is_some_and(|target| target.ties(mode))
            && OTHER_WIDTHS.into_iter().any(|width| self.stands(width, mode))
    }

    fn is_tied_to_rival_of(&self, mode: ExecutionMode) -> bool {
        let pair = RIVALS.into_iter().find(|pair| pair.contains(&mode));
        pair.into_iter().flatten().any(|rival| rival != mode && self.is_tied_to(rival))
    }

    /// Whether every other width that the module may use declares this mode.
    fn others_declare(&self, mode: ExecutionMode) -> bool {
        OTHER_WIDTHS.into_iter().all(|width| !self.has_width(width) || self.stands(width, mode))
    }

    /// Whether the output may declare a mode for 32 bits, and rely on it.
    pub fn can_declare(&self, mode: ExecutionMode) -> bool {
        self.can_declare_alone(mode) || self.added_for_others().contains(&(mode, 32))
    }

    /// Whether it may do so even if no other width gains the mode.
    fn can_declare_alone(&self, mode: ExecutionMode) -> bool {
        self.options.target.is_some_and(|target| {
            target.supports(mode, self.options.accuracy)
                && !self.is_tied_to_rival_of(mode)
                && (!target.ties(mode) || self.declares(mode) || self.others_declare(mode))
        })
    }

    /// The instructions that flush with no 32-bit denorm mode declared. None do beside a tied width
    /// that preserves.
    pub fn flushes(&self) -> Flushes {
        let target = self.options.target.filter(|_| !self.is_tied_to(DenormPreserve));
        target.map_or(Flushes::NONE, |target| target.flushes)
    }

    /// Whether the entry point's code has to go through the pass.
    pub fn needs_lowering(&self) -> bool {
        OTHER_WIDTHS.into_iter().any(|width| self.is_lacking(width)) || self.lacks_for_singles()
    }

    /// Whether its binary32 arithmetic has to.
    pub fn lowers_singles(&self) -> bool {
        self.lowers_all() || self.lacks_for_singles()
    }

    fn lacks_for_singles(&self) -> bool {
        let [denorm, rounding] = self.wanted();
        let is_native = |mode| self.declares(mode) && self.can_declare_alone(mode);
        let lacks_rounding = if rounding == RoundingModeRTZ || self.declares(RoundingModeRTZ) {
            !is_native(rounding)
        } else if self.options.round.is_some() {
            !self.can_declare_alone(rounding)
        } else {
            // Nothing stands in for a declared RTE, unless the module is invalid with it.
            self.declares(rounding) && self.is_tied_to_rival_of(rounding)
        };
        !self.options.declared_only
            || self.contradiction().is_some()
            // Declaring this mode is not enough: `RelaxedPrecision` code is exempt from it.
            || self.options.denorm == Some(Denorm::Preserve)
            || (self.denorm().is_some() && !is_native(denorm))
            || lacks_rounding
    }

    /// Whether the entry point may change at all, in its code or only in its modes.
    pub fn may_change(&self) -> bool {
        self.needs_lowering() || !self.unchanged().added.is_empty()
    }

    /// Two modes that exclude each other and are both declared, and their width.
    pub fn contradiction(&self) -> Option<([ExecutionMode; 2], u32)> {
        let mut pairs = RIVALS.into_iter().flat_map(|pair| [16, 32, 64].map(|width| (pair, width)));
        pairs.find(|&(pair, width)| {
            pair.into_iter().all(|mode| self.preamble.declares(self.function, mode, width))
        })
    }

    fn declared(&self) -> impl Iterator<Item = ExecutionMode> {
        FLOAT_MODES.iter().map(|&(mode, _)| mode).filter(|&mode| self.declares(mode))
    }

    /// These modes of 32 bits, beside those of the other widths.
    fn with_others(
        &self,
        kept: Vec<ExecutionMode>,
        added: Vec<ExecutionMode>,
        must_add: bool,
    ) -> Declarations {
        let single = |mode| (mode, 32);
        let others =
            OTHER_WIDTHS.into_iter().flat_map(|width| FLOAT_MODES.map(|(mode, _)| (mode, width)));
        let stays = |&(mode, width): &_| {
            self.preamble.declares(self.function, mode, width) && self.keeps(width, mode)
        };
        Declarations {
            kept: kept.into_iter().map(single).chain(others.filter(stays)).collect(),
            added: added.into_iter().map(single).chain(self.added_for_others()).collect(),
            must_add,
        }
    }

    /// The modes of an entry point whose binary32 code is left alone. Rounding to nearest, if that is forced
    /// on it, takes only a declaration.
    pub fn unchanged(&self) -> Declarations {
        let gains = self.options.round == Some(Round::Nearest) && !self.declares(RoundingModeRTE);
        let added = Vec::from_iter(gains.then_some(RoundingModeRTE));
        self.with_others(self.declared().collect(), added, false)
    }

    /// The mode that takes the place of a removed one of this pair, to match the other widths.
    fn stand_in(&self, pair: [ExecutionMode; 2]) -> Option<ExecutionMode> {
        // No code relies on it, so a flush with any bits will do.
        let exists = |mode| {
            self.options.target.is_some_and(|target| target.supports(mode, Accuracy::Vulkan))
        };
        let had_one = pair.into_iter().any(|mode| self.declares(mode));
        pair.into_iter().find(|&mode| had_one && self.is_tied_to(mode) && exists(mode))
    }

    /// The modes of an entry point that is lowered to code which relies on these.
    pub fn declarations(&self, mut relied_on: Vec<ExecutionMode>) -> Declarations {
        // The pass does nothing in place of this mode, so it stays unless the device is known to lack it.
        let stays = |&mode: &ExecutionMode| match mode {
            SignedZeroInfNanPreserve => self.options.target.is_none() || self.can_declare(mode),
            _ => self.wanted().contains(&mode) && self.can_declare(mode),
        };
        // With fast-math defaults, each instruction says for itself what it preserves.
        let has_defaults = self.preamble.declares(self.function, FPFastMathDefault, 0);
        relied_on.retain(|&mode| {
            self.can_declare(mode)
                && !self.declares(mode)
                && !(has_defaults && mode == SignedZeroInfNanPreserve)
        });
        let (mut kept, mut must_add) = (Vec::from_iter(self.declared().filter(stays)), false);
        for mode in RIVALS.into_iter().filter_map(|pair| self.stand_in(pair)) {
            if self.declares(mode) {
                kept.push(mode);
            } else {
                relied_on.push(mode);
                must_add = true;
            }
        }
        self.with_others(kept, relied_on, must_add)
    }
}
