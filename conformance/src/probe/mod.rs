//! Measures what a device really does, and derives what the pass may assume of it.

mod branches;
mod experiment;

use std::fmt;

use serde::{Deserialize, Serialize};
use subnormal_lowering::{Round, Target};

use crate::vulkan::{self, Device, Info};

/// What a device reports and does. `Display` gives a table for a person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// The version of this structure's JSON form: [`Profile::FORMAT_VERSION`].
    pub format_version: u32,
    /// What the device reports.
    #[serde(default)]
    pub reported: Info,
    /// What it does in a shader that declares no float mode.
    #[serde(default)]
    pub measured: Behavior,
    /// What it both reports and does, with the modes declared.
    pub target: Target,
}

/// What a device did with 32-bit floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Behavior {
    /// A subnormal operand counted as zero.
    pub flushes_inputs: bool,
    /// A subnormal result became zero.
    pub flushes_outputs: bool,
    /// How sums and products were rounded, or `None` if in neither of these ways.
    pub rounding: Option<Round>,
    /// Conversions from 32-bit integers were rounded in the same way.
    pub rounds_conversions: bool,
    /// `Fma` rounded once.
    pub fused_fma: bool,
    /// Signed zeros, infinities and NaNs followed IEEE 754.
    pub signed_zero_inf_nan: bool,
    /// `x + 0`, `x * 0` or `x - x` was simplified, which is wrong for -0, infinity or NaN.
    pub folds_zeros: bool,
    /// `NoContraction` kept `a * b + c` unfused and `(a + b) - b` unsimplified.
    pub no_contraction: bool,
}

/// Why a stored profile was not read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProfileError {
    /// It is not JSON, or not a profile.
    #[error("not a profile from `subnormal probe --json`: {0}")]
    Malformed(serde_json::Error),
    /// A later release wrote it.
    #[error(
        "the profile has format version {0}, and this release reads up to {max}: \
         upgrade subnormal, or probe again",
        max = Profile::FORMAT_VERSION
    )]
    Newer(u32),
}

impl Profile {
    /// The current value of [`Profile::format_version`].
    pub const FORMAT_VERSION: u32 = 1;

    /// Runs a few small shaders on `device`. Only modes that it reports are declared.
    pub fn measure(device: &Device) -> Result<Self, vulkan::Error> {
        let reported = device.info().clone();
        let experiment = experiment::Experiment::new(device);
        let measured = experiment.undeclared()?;
        let mut target = experiment.confirm(Target::from_reported(&reported.float_controls))?;
        target.skips_untaken_branches = branches::are_skipped(device)?;
        Ok(Self { format_version: Self::FORMAT_VERSION, reported, measured, target })
    }

    /// Reads the JSON form, with or without a byte order mark.
    pub fn from_json(text: &[u8]) -> Result<Self, ProfileError> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object")]
        struct Versioned {
            format_version: u32,
        }
        let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text);
        match serde_json::from_slice(text).map_err(ProfileError::Malformed)? {
            Versioned { format_version } if format_version > Self::FORMAT_VERSION => {
                Err(ProfileError::Newer(format_version))
            }
            _ => serde_json::from_slice(text).map_err(ProfileError::Malformed),
        }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { reported, measured, target, .. } = self;
        let word = |fact| if fact { "yes" } else { "no" };
        writeln!(f, "{reported}\n\nWith no float mode declared")?;
        let rounding = match measured.rounding {
            Some(Round::Nearest) => "to nearest even",
            Some(Round::Zero) => "toward zero",
            None => "neither to nearest even nor toward zero",
        };
        for (name, value) in [
            ("flushes subnormal operands", word(measured.flushes_inputs)),
            ("flushes subnormal results", word(measured.flushes_outputs)),
            ("rounds", rounding),
            ("rounds integers likewise", word(measured.rounds_conversions)),
            ("fuses Fma", word(measured.fused_fma)),
            ("keeps -0, infinity and NaN", word(measured.signed_zero_inf_nan)),
            ("folds x + 0, x * 0 or x - x", word(measured.folds_zeros)),
            ("obeys NoContraction", word(measured.no_contraction)),
            ("skips untaken branches", word(target.skips_untaken_branches)),
        ] {
            writeln!(f, "  {name:30}{value}")?;
        }
        write!(f, "\nExecution modes for 32 bits")?;
        let controls = reported.float_controls;
        for (name, is_reported, works) in [
            ("DenormPreserve", controls.denorm_preserve, target.denorm_preserve),
            ("DenormFlushToZero", controls.denorm_flush, target.denorm_flush),
            ("RoundingModeRTE", controls.round_nearest, target.round_nearest),
            ("RoundingModeRTZ", controls.round_zero, target.round_zero),
            ("SignedZeroInfNanPreserve", controls.signed_zero_inf_nan, target.signed_zero_inf_nan),
        ] {
            let verdict = match (is_reported, works) {
                (false, _) => "not reported",
                (true, true) => "reported, and works",
                (true, false) => "reported, but not exact",
            };
            write!(f, "\n  {name:30}{verdict}")?;
        }
        Ok(())
    }
}
