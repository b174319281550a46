//! The conformance suite for a Vulkan device: each scalar instruction in each float mode, as the
//! device has it and as the pass lowers it, against the host's FPU.
//!
//! Every run gets two verdicts: whether it is exact, and whether Vulkan allows it.

mod functions;
mod instruction;
mod interval;
mod judge;
mod map;
mod markup;
mod report;
mod rules;
mod table;

pub use functions::Ulps;
pub use instruction::Instruction;
pub use map::{BANDS, Map};
pub use report::{Example, Finding, Mode, Report, Row, Run, Tally, Variant};
pub(crate) use rules::Rules;

use rayon::prelude::*;
use rspirv::spirv::ExecutionMode;
use subnormal_lowering::{Denorm, Independence, Options, Round, Strategy, Target, lower};

use self::judge::Subject;
use subnormal_vulkan::{self as vulkan, Device, Info};

use crate::device::kernel::FloatMode;
use crate::device::probe::Profile;
use crate::oracle::operation::Type;

/// Why a check could not be finished.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The device failed.
    #[error(transparent)]
    Vulkan(#[from] vulkan::Error),
    /// The pass refused a kernel.
    #[error("the kernel for {0} was refused: {1}")]
    Lowering(&'static str, subnormal_lowering::Error),
    /// A name matches no instruction.
    #[error("no instruction is called {0:?}; there are: {all}", all = Instruction::families().join(", "))]
    NoInstruction(String),
    /// The device can run none of what was asked for.
    #[error("nothing was checked: {0}")]
    NothingRan(String),
}

/// What to check.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The instructions.
    pub instructions: Vec<&'static Instruction>,
    /// The modes. An instruction that never rounds is run to nearest only.
    pub modes: Vec<Mode>,
    /// Whether the elementary functions run in every mode too, and not only in the first. A driver
    /// takes a hundred times as long to compile one of them.
    pub functions_in_every_mode: bool,
    /// The forms to run each kernel in. If native is the only one, it decides the verdict.
    pub variants: Vec<Variant>,
    /// Runs a strategy with no target where the probed target would refuse it.
    pub force: bool,
    /// The number of cases in each run.
    pub cases: usize,
    /// The seed of the cases.
    pub seed: u64,
}

impl Default for Plan {
    fn default() -> Self {
        let strategies =
            [Strategy::Integer, Strategy::Scaled, Strategy::Guarded].map(Variant::Targeted);
        Self {
            instructions: Instruction::all().collect(),
            modes: Mode::ALL.into(),
            variants: [&[Variant::Native, Variant::Portable][..], &strategies].concat(),
            functions_in_every_mode: false,
            force: false,
            cases: 1 << 16,
            seed: 1,
        }
    }
}

impl Instruction {
    /// Every instruction that `check` runs.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        table::INSTRUCTIONS.iter().chain(functions::FUNCTIONS)
    }

    /// The part of its name before any slash.
    fn family(&self) -> &'static str {
        self.name.split_once('/').map_or(self.name, |(family, _)| family)
    }

    fn families() -> Vec<&'static str> {
        Self::all().map(Self::family).fold(Vec::new(), |mut families, family| {
            families.extend(Some(family).filter(|family| !families.contains(family)));
            families
        })
    }

    /// The instructions with this name, or this name before a slash. Case and `Op` are optional.
    pub fn named(name: &str) -> Result<Vec<&'static Self>, Error> {
        let matches = |known: &str| {
            [known, known.trim_start_matches("Op")]
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name))
        };
        let found: Vec<_> =
            Self::all().filter(|known| matches(known.name) || matches(known.family())).collect();
        if found.is_empty() { Err(Error::NoInstruction(name.to_owned())) } else { Ok(found) }
    }

    /// The feature that it needs and the device lacks.
    fn missing_feature(&self, info: &Info) -> Option<&'static str> {
        self.types().find_map(|ty| match (ty, ty.width()) {
            (_, 32) => None,
            (Type::F16, _) => (!info.features.float16).then_some("no shaderFloat16"),
            (Type::F64, _) => (!info.features.float64).then_some("no shaderFloat64"),
            (_, 16) => (!info.features.int16).then_some("no shaderInt16"),
            _ => (!info.features.int64).then_some("no shaderInt64"),
        })
    }

    /// Whether a rounding mode cannot reach it: it makes an f16 with no such type in the module.
    fn is_pack_half(&self) -> bool {
        self.result == Type::F16 && self.types().next().is_none()
    }

    /// Whether it rounds to an f16, which is the business of the modes for 16 bits.
    fn rounds_to_half(&self) -> bool {
        self.result == Type::F16 && !self.is_pack_half()
    }

    /// Whether its kernel has floats of another width than 32 bits.
    fn is_mixed(&self) -> bool {
        self.types().any(|ty| matches!(ty, Type::F16 | Type::F64))
    }

    /// Whether its kernel may declare a mode for one width and not for the others.
    fn stands_alone(&self, independence: Independence) -> bool {
        !self.is_mixed() || independence != Independence::None
    }

    /// Whether the device lets its kernel declare `round` for the width of its result.
    fn may_declare(&self, info: &Info, round: Round) -> bool {
        let controls = info.float_controls;
        let is_reported = match (round, self.rounds_to_half()) {
            (Round::Nearest, true) => info.round_nearest_f16,
            (Round::Zero, true) => info.round_zero_f16,
            (Round::Nearest, false) => controls.round_nearest,
            (Round::Zero, false) => controls.round_zero,
        };
        is_reported && self.stands_alone(controls.rounding_independence)
    }

    /// The execution modes that put `rules` in force, with the rounding mode on `width` bits.
    fn declarations(rules: Rules, width: u32) -> Vec<FloatMode> {
        let denorm = rules.denorm.map(|denorm| match denorm {
            Denorm::Preserve => (ExecutionMode::DenormPreserve, 32),
            Denorm::Flush => (ExecutionMode::DenormFlushToZero, 32),
        });
        let round = rules.round.map(|round| match round {
            Round::Nearest => (ExecutionMode::RoundingModeRTE, width),
            Round::Zero => (ExecutionMode::RoundingModeRTZ, width),
        });
        let specials =
            rules.signed_zero_inf_nan.then_some((ExecutionMode::SignedZeroInfNanPreserve, 32));
        [denorm, round, specials].into_iter().flatten().collect()
    }

    /// The kernel with as much of `mode` as the device reports. It needs all but the default mode.
    fn native(&self, info: &Info, mode: Mode) -> Result<Subject, &'static str> {
        if self.is_fma_khr() {
            return Err("OpFmaKHR is only run lowered");
        }
        let controls = info.float_controls;
        let has_denorm = match mode.denorm {
            Denorm::Preserve => controls.denorm_preserve,
            Denorm::Flush => controls.denorm_flush,
        } && self.stands_alone(controls.denorm_independence);
        let has_round = !self.is_pack_half() && self.may_declare(info, mode.round);
        if mode.denorm == Denorm::Flush && !has_denorm || mode.round == Round::Zero && !has_round {
            return Err("the device does not offer the mode");
        }
        let rules = Rules {
            denorm: has_denorm.then_some(mode.denorm),
            round: has_round.then_some(mode.round),
            signed_zero_inf_nan: controls.signed_zero_inf_nan && !self.is_mixed(),
        };
        let modes = Self::declarations(rules, if self.rounds_to_half() { 16 } else { 32 });
        Ok(Subject { module: self.kernel(&modes), rules, is_native: true })
    }

    /// The kernel that declares `mode`, after the pass.
    fn lowered(
        &self,
        info: &Info,
        mode: Mode,
        strategy: Option<Strategy>,
        target: Option<Target>,
    ) -> Result<Subject, subnormal_lowering::Error> {
        let rules =
            Rules { denorm: Some(mode.denorm), round: Some(mode.round), signed_zero_inf_nan: true };
        let options =
            Options { strategy, target, pack_half: Some(mode.round), ..Options::default() };
        // The device sees a mode for 16 bits, so one that it lacks would be invalid. With none, the
        // pass rounds to f16 by the mode for 32 bits.
        let width =
            if self.rounds_to_half() && self.may_declare(info, mode.round) { 16 } else { 32 };
        let mut modes = Self::declarations(rules, width);
        // Nor does the pass remove this mode, unless a target tells it to.
        modes.retain(|&(mode, _)| {
            mode != ExecutionMode::SignedZeroInfNanPreserve
                || info.float_controls.signed_zero_inf_nan
        });
        let module = lower(&self.kernel(&modes), &options)?.words;
        Ok(Subject { module, rules, is_native: false })
    }
}

impl Plan {
    /// The instruction and mode of each row of the report.
    pub fn rows(&self) -> Vec<(&'static Instruction, Mode)> {
        let pairs = self
            .instructions
            .iter()
            .flat_map(|&instruction| self.modes.iter().map(move |&mode| (instruction, mode)));
        pairs
            .filter(|(instruction, mode)| instruction.rounds() || mode.round == Round::Nearest)
            .filter(|(instruction, mode)| {
                !instruction.is_function() || self.functions_in_every_mode || *mode == self.modes[0]
            })
            .collect()
    }

    /// One variant of a kernel, or the reason that it cannot run on this device.
    fn subject(
        &self,
        profile: &Profile,
        instruction: &'static Instruction,
        mode: Mode,
        variant: Variant,
    ) -> Result<Result<Subject, String>, Error> {
        use subnormal_lowering::Error::Strategy as Unfit;
        let info = &profile.reported;
        if let Some(missing) = instruction.missing_feature(info) {
            return Ok(Err(missing.to_owned()));
        }
        let lowered = match variant {
            Variant::Native => {
                return Ok(instruction.native(info, mode).map_err(str::to_owned));
            }
            Variant::Portable => instruction.lowered(info, mode, None, None),
            Variant::Targeted(strategy) => {
                match instruction.lowered(info, mode, Some(strategy), Some(profile.target)) {
                    Err(Unfit(_)) if self.force => {
                        instruction.lowered(info, mode, Some(strategy), None)
                    }
                    lowered => lowered,
                }
            }
        };
        match lowered {
            Err(unfit @ Unfit(_)) => Ok(Err(unfit.to_string())),
            lowered => Ok(Ok(lowered.map_err(|error| Error::Lowering(instruction.name, error))?)),
        }
    }

    /// The modules that [`Plan::run`] gives to the device for one row.
    pub fn modules(
        &self,
        profile: &Profile,
        instruction: &'static Instruction,
        mode: Mode,
    ) -> Result<Vec<Vec<u32>>, Error> {
        let subjects =
            self.variants.iter().map(|&variant| self.subject(profile, instruction, mode, variant));
        subjects
            .filter_map(|subject| subject.map(|runnable| Some(runnable.ok()?.module)).transpose())
            .collect()
    }

    fn row(
        &self,
        device: &Device,
        profile: &Profile,
        instruction: &'static Instruction,
        mode: Mode,
    ) -> Result<Row, Error> {
        let subjects =
            self.variants.iter().map(|&variant| self.subject(profile, instruction, mode, variant));
        let subjects = subjects.collect::<Result<Vec<_>, _>>()?;
        let (tried, outcomes) = judge::run(device, self, instruction, mode, subjects)?;
        let runs = self.variants.iter().zip(outcomes).map(|(&variant, outcome)| {
            let decides = variant != Variant::Native || self.variants.len() == 1;
            let failed = decides
                && matches!(&outcome, Finding::Results(tally) if tally.wrong + tally.forbidden > 0);
            Run { variant, failed, outcome }
        });
        Ok(Row { instruction: instruction.name, mode, tried, runs: runs.collect() })
    }

    /// Runs the plan on a device with this profile, calling `row_done` after each row.
    pub fn run(
        &self,
        device: &Device,
        profile: &Profile,
        row_done: impl Fn() + Sync,
    ) -> Result<Report, Error> {
        let rows = self.rows().into_par_iter().with_max_len(1);
        let rows = rows.map(|(instruction, mode)| {
            self.row(device, profile, instruction, mode).inspect(|_| row_done())
        });
        let rows = rows.collect::<Result<Vec<_>, _>>()?;
        let report = Report {
            format_version: Report::FORMAT_VERSION,
            passed: rows.iter().flat_map(|row| &row.runs).all(|run| !run.failed),
            profile: profile.clone(),
            cases: self.cases,
            seed: self.seed,
            variants: self.variants.clone(),
            rows,
        };
        if self.cases == 0 || report.rows_that_ran().next().is_none() {
            return Err(Error::NothingRan(
                report.summaries().next().map(|(_, why)| why).unwrap_or_default(),
            ));
        }
        Ok(report)
    }
}
