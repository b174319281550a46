//! Binary16 and binary64: whether each is lowered, how, and with which of the device's modes.
//!
//! A width obeys the modes that its entry point declares for it. With none, it keeps subnormals and
//! rounds to nearest. At `exact` accuracy it is lowered along with its entry point. At `vulkan`
//! accuracy it is lowered only if the target lacks one of its modes, or has no doubles at all.

use spirv::Capability;
use spirv::ExecutionMode::{self, *};
use subnormal::Rounding;
use subnormal::format::Format;
use subnormal_codegen::{Fpu, Method, Path};

use super::modes::{RIVALS, Request};
use super::{Arithmetic, Branching};
use crate::ir::{FLOAT_MODES, Preamble};
use crate::{Accuracy, Modes, Options, Strategy};

pub(super) const OTHER_WIDTHS: [u32; 2] = [16, 64];

/// The capabilities that allow binary16 to be stored, but not computed with.
const HALF_STORAGE: [Capability; 4] = {
    use Capability::*;
    [
        StorageBuffer16BitAccess,
        UniformAndStorageBuffer16BitAccess,
        StoragePushConstant16,
        StorageInputOutput16,
    ]
};

/// Whether the output is to have no doubles, which then become pairs of words.
///
/// With no target that is so for every shader, unless only declared modes are asked for. An OpenCL
/// kernel keeps them, as most of its functions have no routine in binary64.
pub(crate) fn removes_doubles(preamble: &Preamble, options: &Options) -> bool {
    preamble.has(Capability::Float64)
        && options
            .target
            .map_or(!options.declared_only && !preamble.is_kernel(), |target| !target.float64)
}

impl Modes {
    fn has(self, mode: ExecutionMode) -> bool {
        match mode {
            DenormPreserve => self.denorm_preserve,
            DenormFlushToZero => self.denorm_flush,
            RoundingModeRTE => self.round_nearest,
            RoundingModeRTZ => self.round_zero,
            _ => self.signed_zero_inf_nan,
        }
    }
}

impl Request<'_> {
    pub(super) fn removes_doubles(&self) -> bool {
        removes_doubles(self.preamble, self.options)
    }

    fn declares_for(&self, width: u32, mode: ExecutionMode) -> bool {
        self.preamble.declares(self.function, mode, width)
    }

    fn declared_for(&self, width: u32) -> impl Iterator<Item = ExecutionMode> {
        FLOAT_MODES
            .iter()
            .map(|&(mode, _)| mode)
            .filter(move |&mode| self.declares_for(width, mode))
    }

    /// Whether the output may have floats of a width.
    pub(super) fn has_width(&self, width: u32) -> bool {
        match width {
            16 => HALF_STORAGE
                .into_iter()
                .chain([Capability::Float16])
                .any(|it| self.preamble.has(it)),
            64 => self.preamble.has(Capability::Float64) && !self.removes_doubles(),
            _ => true,
        }
    }

    /// The denorm mode and the rounding mode that a width must obey.
    fn wanted_for(&self, width: u32) -> [ExecutionMode; 2] {
        if width == 32 {
            return self.wanted();
        }
        RIVALS.map(|[usual, other]| if self.declares_for(width, other) { other } else { usual })
    }

    fn is_offered(&self, width: u32, mode: ExecutionMode) -> bool {
        self.options.target.is_some_and(|target| match width {
            16 => target.half.has(mode),
            64 => target.double.has(mode),
            _ => target.supports(mode, self.options.accuracy),
        })
    }

    /// Whether the device must have this mode, or its rival, for both widths at once.
    fn are_tied(&self, widths: [u32; 2], mode: ExecutionMode) -> bool {
        self.options.target.is_some_and(|target| match mode {
            _ if widths.contains(&32) => target.ties(mode),
            DenormPreserve | DenormFlushToZero => !target.fully_independent_denorm,
            RoundingModeRTE | RoundingModeRTZ => !target.fully_independent_rounding,
            _ => false,
        })
    }

    /// Whether a mode of 16 bits cannot be had beside those of 64 bits, which are dearer to lower.
    fn gives_way(&self, width: u32, mode: ExecutionMode) -> bool {
        let rivals = RIVALS.into_iter().filter(|pair| pair.contains(&mode)).flatten();
        width == 16
            && self.are_tied(OTHER_WIDTHS, mode)
            && rivals.into_iter().any(|rival| rival != mode && self.stands(64, rival))
    }

    /// Whether a width declares a mode that needs no lowering. As for 32 bits, nothing stands in
    /// for rounding to nearest or for signed zeros, even if the target does not promise them.
    pub(super) fn stands(&self, width: u32, mode: ExecutionMode) -> bool {
        self.declares_for(width, mode)
            && !(width == 64 && self.removes_doubles())
            && !self.gives_way(width, mode)
            && (self.is_offered(width, mode)
                || matches!(mode, RoundingModeRTE | SignedZeroInfNanPreserve))
    }

    /// Whether a width has to be lowered at any accuracy.
    pub(super) fn is_lacking(&self, width: u32) -> bool {
        (width == 64 && self.removes_doubles())
            || self.declared_for(width).any(|mode| !self.stands(width, mode))
    }

    /// Whether every format is to be exact.
    pub(super) fn lowers_all(&self) -> bool {
        self.options.accuracy == Accuracy::Exact && self.needs_lowering()
    }

    fn lowers(&self, width: u32) -> bool {
        self.is_lacking(width) || (self.has_width(width) && self.lowers_all())
    }

    /// Whether a mode that a width declares is in the output too.
    pub(super) fn keeps(&self, width: u32, mode: ExecutionMode) -> bool {
        match self.options.target {
            _ if !self.lowers(width) => true,
            Some(_) => self.stands(width, mode) && self.is_offered(width, mode),
            // Where binary16 is only stored, the device still has to convert it.
            None if width == 16
                && self.has_width(16)
                && !self.preamble.has(Capability::Float16) =>
            {
                true
            }
            None => self.stands(width, mode) && mode == SignedZeroInfNanPreserve,
        }
    }

    /// Whether the output lacks a denorm mode that is declared for 16 bits.
    pub(super) fn owes_half_denorm(&self) -> bool {
        RIVALS[0].into_iter().any(|mode| self.declares_for(16, mode) && !self.keeps(16, mode))
    }

    /// The widths that must gain a mode for `width` to have it, or `None` if it cannot have it.
    fn gaining(&self, width: u32, mode: ExecutionMode) -> Option<Vec<u32>> {
        if self.declares_for(width, mode) {
            return (self.stands(width, mode) && self.is_offered(width, mode)).then(Vec::new);
        }
        let is_in_use = |other| self.has_width(other) || self.declared_for(other).next().is_some();
        let is_tied = |other| self.are_tied([width, other], mode) && is_in_use(other);
        let all = [16, 32, 64].into_iter().filter(|&other| other == width || is_tied(other));
        let can_have = |other| {
            self.is_offered(other, mode)
                && (mode == SignedZeroInfNanPreserve || self.wanted_for(other).contains(&mode))
        };
        all.clone()
            .all(can_have)
            .then(|| all.filter(|&other| !self.declares_for(other, mode)).collect())
    }

    /// What the device's own arithmetic of a lowered width is good for.
    fn fpu(&self, width: u32) -> Fpu {
        let [denorm, rounding] = self.wanted_for(width);
        let can_have = |mode| self.gaining(width, mode).is_some();
        let Options { strategy, target, .. } = *self.options;
        let computes = if width == 16 {
            self.preamble.has(Capability::Float16)
        } else {
            self.has_width(width)
        };
        if !computes
            || self.preamble.is_kernel()
            || !can_have(rounding)
            || !can_have(SignedZeroInfNanPreserve)
        {
            return Fpu::Untrusted;
        }
        let guards = strategy
            .map_or(target.is_some_and(|target| target.skips_untaken_branches), |forced| {
                forced == Strategy::Guarded
            });
        if strategy.is_none() && denorm == DenormPreserve && can_have(denorm) {
            Fpu::Exact
        } else if width == 64 && rounding == RoundingModeRTE && guards {
            // Binary16 has too few exponents for a guard to pass ordinary data.
            Fpu::Flushing
        } else {
            Fpu::Untrusted
        }
    }

    /// The modes that the output gains so that native arithmetic of these widths is right.
    pub(super) fn added_for_others(&self) -> Vec<(ExecutionMode, u32)> {
        // With fast-math defaults, each instruction says for itself what it preserves.
        let has_defaults = self.declares_for(0, FPFastMathDefault);
        let mut added = Vec::new();
        for width in OTHER_WIDTHS.into_iter().filter(|&width| self.lowers(width)) {
            let (fpu, [denorm, rounding]) = (self.fpu(width), self.wanted_for(width));
            let relied_on = [
                (denorm, fpu == Fpu::Exact),
                (rounding, fpu != Fpu::Untrusted),
                (SignedZeroInfNanPreserve, fpu != Fpu::Untrusted && !has_defaults),
            ];
            for (mode, _) in relied_on.into_iter().filter(|&(_, is_relied_on)| is_relied_on) {
                added.extend(
                    self.gaining(width, mode).into_iter().flatten().map(|width| (mode, width)),
                );
            }
        }
        added
    }

    /// How another format than binary32 is lowered, if it is. `single` is binary32's method.
    pub(super) fn arithmetic(
        &self,
        format: Format,
        single: Method,
        branching: &dyn Fn() -> Branching,
    ) -> Option<Arithmetic> {
        let (width, is_double) = (format.bits(), format == Format::DOUBLE);
        let target = self.options.target.unwrap_or_default();
        let plain = Method { format, dialect: single.dialect, ..Method::default() };
        let method = if format == Format::BFLOAT {
            // No execution mode reaches it.
            (self.preamble.has(Capability::BFloat16TypeKHR) && self.lowers_all())
                .then_some(plain)?
        } else {
            let fpu = self.lowers(width).then(|| self.fpu(width))?;
            let fuses = if is_double { target.fused_double_fma } else { target.fused_half_fma };
            Method {
                flush: self.declares_for(width, DenormFlushToZero),
                rounding: self
                    .declared_rounding(width)
                    .map_or(Rounding::NearestEven, Rounding::from),
                fpu,
                fused: fuses && fpu != Fpu::Untrusted,
                ..plain
            }
        };
        // A full run of binary64 is so long that a branch is worth the risk on an unknown device.
        let skips = target.skips_untaken_branches || (is_double && self.options.target.is_none());
        let wants_guards = skips || method.fpu == Fpu::Flushing;
        let path = match method.fpu {
            Fpu::Untrusted => Some(Path::Quick),
            // Even a device that is right has only estimates of quotients and roots.
            Fpu::Flushing | Fpu::Exact => is_double.then_some(Path::Native),
        };
        let can_branch = || !self.preamble.is_kernel() && branching() != Branching::Forbidden;
        Some(Arithmetic { method, fast_path: path.filter(|_| wants_guards && can_branch()) })
    }
}
