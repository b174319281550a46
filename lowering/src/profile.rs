//! Device profiles: what `subnormal probe --json` writes, and what the command and the layer read.
//!
//! ```
//! use subnormal_lowering::profile::Profile;
//!
//! let profile = Profile::from_json(br#"{"format_version": 2, "target": {"fused_fma": true}}"#)?;
//! assert!(profile.target.fused_fma && !profile.target.denorm_preserve);
//! # Ok::<(), subnormal_lowering::profile::ProfileError>(())
//! ```

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{FloatControls, Round, Target};

/// What a device reports and does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    /// The version of the JSON form. A profile that has been read has
    /// [`Profile::FORMAT_VERSION`], whatever its file had.
    pub format_version: u32,
    /// What the device reports.
    #[serde(default)]
    pub reported: Info,
    /// What it does with binary32 in a shader that declares no float mode.
    #[serde(default)]
    pub measured: Behavior,
    /// The same for binary16, if it has that.
    #[serde(default)]
    pub measured_half: Option<Behavior>,
    /// The same for binary64, if it has that.
    #[serde(default)]
    pub measured_double: Option<Behavior>,
    /// What it both reports and does, with the modes declared.
    pub target: Target,
}

/// What a device reports, believed or not. `Display` names it in one line of plain text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Info {
    /// `deviceName`.
    pub name: String,
    /// `driverName` and `driverInfo`, with a space between them. This tells one release of a
    /// driver from the next.
    pub driver: String,
    /// The Vulkan version that it supports, such as `1.3.230`.
    pub api_version: String,
    /// Its float controls.
    pub float_controls: FloatControls,
    /// `shaderRoundingModeRTEFloat16`, which governs conversions from 32 bits to 16.
    pub round_nearest_f16: bool,
    /// `shaderRoundingModeRTZFloat16`.
    pub round_zero_f16: bool,
    /// The optional shader features that it has.
    pub features: Features,
}

/// Optional shader features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Features {
    /// `shaderFloat16`.
    pub float16: bool,
    /// `shaderFloat64`.
    pub float64: bool,
    /// `shaderInt16`.
    pub int16: bool,
    /// `shaderInt64`.
    pub int64: bool,
    /// `storageBuffer16BitAccess`.
    pub storage16: bool,
    /// `shaderFloatControls2`.
    pub float_controls2: bool,
}

/// What a device did with floats of one width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Behavior {
    /// A subnormal operand counted as zero.
    pub flushes_inputs: bool,
    /// A subnormal result became zero.
    pub flushes_outputs: bool,
    /// How sums and products were rounded, or `None` if in neither of these ways.
    pub rounding: Option<Round>,
    /// Conversions from 32-bit integers were rounded in the same way.
    pub rounds_conversions: bool,
    /// `Fma` of normal numbers rounded once.
    pub fused_fma: bool,
    /// Signed zeros, infinities and NaNs followed IEEE 754.
    pub signed_zero_inf_nan: bool,
    /// `x + 0`, `x * 0` or `x - x` was simplified, which is wrong for -0, infinity or NaN.
    pub folds_zeros: bool,
    /// `NoContraction` kept `a * b + c` unfused and `(a + b) - b` unsimplified.
    pub no_contraction: bool,
}

/// Why a stored profile was not read. Each message is one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProfileError {
    /// It is not JSON, or not a profile, or it has a key that no profile has.
    #[error("not a profile from `subnormal probe --json`: {}", one_line(&.0.to_string()))]
    Malformed(serde_json::Error),
    /// A later release wrote it.
    #[error(
        "the profile has format version {0}, and this release reads up to {max}: \
         upgrade subnormal, or probe again",
        max = Profile::FORMAT_VERSION
    )]
    Newer(u32),
    /// The text is blank.
    #[error("there is no profile in it")]
    Empty,
    /// The text holds this many profiles, where one is needed.
    #[error("there are {0} profiles in it, and a module is lowered for one device")]
    Several(usize),
}

/// Text from a file or a driver, with nothing left that could move a terminal's cursor.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}

impl Profile {
    /// The current value of [`Profile::format_version`].
    pub const FORMAT_VERSION: u32 = 2;

    /// Reads one or more profiles that follow one another, with or without a byte order mark.
    ///
    /// # Errors
    /// If there is none, or one is malformed, has an unknown key, or is of a later format.
    pub fn read_all(text: &[u8]) -> Result<Vec<Self>, ProfileError> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object")]
        struct Versioned {
            format_version: u32,
        }
        let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text);
        let reader = || serde_json::Deserializer::from_slice(text);
        // Versions come first, since a later format is bound to have keys that are unknown here.
        for versioned in reader().into_iter() {
            let Versioned { format_version } = versioned.map_err(ProfileError::Malformed)?;
            if format_version > Self::FORMAT_VERSION {
                return Err(ProfileError::Newer(format_version));
            }
        }
        let profiles = reader().into_iter().map(|profile| profile.map(Self::migrated));
        let profiles: Vec<_> =
            profiles.collect::<Result<_, _>>().map_err(ProfileError::Malformed)?;
        if profiles.is_empty() { Err(ProfileError::Empty) } else { Ok(profiles) }
    }

    /// Reads exactly one profile.
    ///
    /// # Errors
    /// As for [`Profile::read_all`], and if there are several.
    pub fn from_json(text: &[u8]) -> Result<Self, ProfileError> {
        match <[Self; 1]>::try_from(Self::read_all(text)?) {
            Ok([profile]) => Ok(profile),
            Err(profiles) => Err(ProfileError::Several(profiles.len())),
        }
    }

    /// The same facts in the current format.
    fn migrated(mut self) -> Self {
        if self.format_version < 2 {
            // Format 1 knew only x86's flush, which is one of those that Vulkan allows.
            self.target.denorm_flush_legal |= self.target.denorm_flush;
            // Of other widths it has only these reports.
            let Info { features, float_controls, round_nearest_f16, round_zero_f16, .. } =
                &mut self.reported;
            self.target.float64 = features.float64;
            float_controls.half.round_nearest = *round_nearest_f16;
            float_controls.half.round_zero = *round_zero_f16;
        }
        Self { format_version: Self::FORMAT_VERSION, ..self }
    }
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = format!("{}, {}, Vulkan {}", self.name, self.driver, self.api_version);
        f.write_str(&one_line(&line))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEAST: &str = r#"{"format_version": 2, "target": {"fused_fma": true}}"#;

    fn refusal(json: &str) -> String {
        let message = Profile::from_json(json.as_bytes()).unwrap_err().to_string();
        assert!(!message.contains(char::is_control), "{message}");
        message
    }

    #[test]
    fn a_profile_needs_only_a_known_version_and_a_target() {
        let profile = Profile::from_json(LEAST.as_bytes()).unwrap();
        assert_eq!(profile.target, Target { fused_fma: true, ..Target::default() });
        for bad in ["{", "[]", r#"{"target": {}}"#, r#"{"format_version": 1}"#] {
            assert!(refusal(bad).starts_with("not a profile"), "{bad}");
        }
        assert!(refusal(" \r\n").contains("no profile"));
        assert!(refusal(r#"{"target": 7, "new": 1, "format_version": 3}"#).contains("version 3"));
    }

    #[test]
    fn an_unknown_key_is_named_at_every_depth() {
        for (rest, key) in [
            (r#""target": {"signed_zero_nan_inf": true}"#, "signed_zero_nan_inf"),
            (r#""target": {"flushes": ["OpFAdder"]}"#, "OpFAdder"),
            (r#""target": {}, "targets": {}"#, "targets"),
            (r#""target": {}, "measured": {"flush": true}"#, "flush"),
            (r#""target": {}, "reported": {"two\nlines": 1}"#, "two\u{FFFD}lines"),
            (r#""target": {}, "reported": {"features": {"int8": true}}"#, "int8"),
            (r#""target": {}, "reported": {"float_controls": {"rtz": true}}"#, "rtz"),
        ] {
            let message = refusal(&format!(r#"{{"format_version": 2, {rest}}}"#));
            assert!(
                [format!("`{key}`"), format!("{key:?}")].iter().any(|key| message.contains(key)),
                "{message}"
            );
        }
    }

    #[test]
    fn several_profiles_may_follow_one_another() {
        let two = format!("\u{FEFF}{LEAST}\r\n{LEAST}\r\n");
        assert_eq!(Profile::read_all(two.as_bytes()).unwrap().len(), 2);
        assert!(refusal(&two).contains("2 profiles"));
        assert!(refusal(&format!("{LEAST} and more")).starts_with("not a profile"));
    }

    #[test]
    fn a_device_of_format_1_keeps_the_doubles_that_it_reported() {
        let old =
            br#"{"format_version": 1, "reported": {"features": {"float64": true}}, "target": {}}"#;
        let expected = Target { float64: true, ..Target::default() };
        assert_eq!(Profile::from_json(old).unwrap().target, expected);
    }

    #[test]
    fn the_exact_flush_of_format_1_is_a_legal_one() {
        let old = br#"{"format_version": 1, "target": {"denorm_flush": true}}"#;
        let Profile { format_version, target, .. } = Profile::from_json(old).unwrap();
        let expected = Target { denorm_flush: true, denorm_flush_legal: true, ..Target::default() };
        assert_eq!((format_version, target), (Profile::FORMAT_VERSION, expected));
    }
}
