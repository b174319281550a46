//! An entry point's float modes: which it must obey, and which the output may declare.

use spirv::ExecutionMode::{self, *};

use crate::module::{FLOAT_MODES, FloatMode, Preamble};
use crate::{Accuracy, Denorm, Options, Round, Target};

/// The float modes that an entry point has in the output.
pub(crate) struct Declarations {
    /// The 32-bit modes that it keeps.
    kept: Vec<ExecutionMode>,
    /// The further 32-bit modes that its code relies on.
    pub added: Vec<ExecutionMode>,
}

impl Declarations {
    /// Whether a declared mode is to go.
    pub fn removes(&self, declared: FloatMode) -> bool {
        declared.width == 32 && !self.kept.contains(&declared.mode)
    }
}

impl Target {
    fn supports(&self, mode: ExecutionMode, accuracy: Accuracy) -> bool {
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

    /// Whether the output may declare a mode for 32 bits.
    pub fn can_declare(&self, mode: ExecutionMode) -> bool {
        self.options.target.is_some_and(|target| {
            let independent = match mode {
                DenormPreserve | DenormFlushToZero => target.independent_denorm,
                RoundingModeRTE | RoundingModeRTZ => target.independent_rounding,
                _ => true,
            };
            target.supports(mode, self.options.accuracy)
                && (independent || self.declares(mode) || !self.preamble.has_other_widths())
        })
    }

    pub fn needs_lowering(&self) -> bool {
        let [denorm, rounding] = self.wanted();
        let is_native = |mode| self.declares(mode) && self.can_declare(mode);
        let asks_rounding = rounding == RoundingModeRTZ || self.declares(RoundingModeRTZ);
        !self.options.declared_only
            || self.contradiction().is_some()
            || (self.denorm().is_some() && !is_native(denorm))
            || (asks_rounding && !is_native(rounding))
    }

    /// Two modes that exclude each other and are both declared, and their width.
    pub fn contradiction(&self) -> Option<([ExecutionMode; 2], u32)> {
        let rivals = [[DenormPreserve, DenormFlushToZero], [RoundingModeRTE, RoundingModeRTZ]];
        let mut pairs = rivals.into_iter().flat_map(|pair| [16, 32, 64].map(|width| (pair, width)));
        pairs.find(|&(pair, width)| {
            pair.into_iter().all(|mode| self.preamble.declares(self.function, mode, width))
        })
    }

    fn declared(&self) -> impl Iterator<Item = ExecutionMode> {
        FLOAT_MODES.iter().map(|&(mode, _)| mode).filter(|&mode| self.declares(mode))
    }

    /// The modes of an entry point that is left alone.
    pub fn unchanged(&self) -> Declarations {
        Declarations { kept: self.declared().collect(), added: Vec::new() }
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
        Declarations { kept: self.declared().filter(stays).collect(), added: relied_on }
    }
}
