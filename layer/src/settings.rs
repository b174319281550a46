//! The settings, read from the environment when an instance is created.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::PathBuf;

use serde::de::{DeserializeOwned, IntoDeserializer, value};
use subnormal_lowering::{Accuracy, Options};

use crate::profile::Profile;

/// The environment variables that the layer reads. One that is empty counts as unset.
pub mod variables {
    /// `preserve` or `flush`: gives every shader this denorm mode.
    pub const DENORM: &str = "SUBNORMAL_DENORM";
    /// `nearest` or `zero`: gives every shader this rounding mode.
    pub const ROUND: &str = "SUBNORMAL_ROUND";
    /// `vulkan`, the default, or `exact`.
    pub const ACCURACY: &str = "SUBNORMAL_ACCURACY";
    /// `integer`, `scaled` or `guarded`, in place of the fastest strategy that is right.
    pub const STRATEGY: &str = "SUBNORMAL_STRATEGY";
    /// `1` writes a line about each device and each module to standard error.
    pub const LOG: &str = "SUBNORMAL_LOG";
    /// A folder that receives each module, its lowered form and its report.
    pub const DUMP: &str = "SUBNORMAL_DUMP";
    /// A file with the output of `subnormal probe --json`, or several outputs one after another.
    pub const PROFILE: &str = "SUBNORMAL_PROFILE";
    /// The text of such a file. Its profiles come before the file's.
    pub const PROFILE_JSON: &str = "SUBNORMAL_PROFILE_JSON";
}

/// What the user asked of the layer.
#[derive(Debug)]
pub struct Settings {
    /// The pass's options, but for the target.
    pub options: Options,
    pub profiles: Vec<Profile>,
    pub log: bool,
    pub dump: Option<PathBuf>,
}

fn blame(name: &str, cause: impl Display) -> String {
    format!("{name}: {cause}")
}

/// Reads a variable as the name of one of an enum's values.
fn choice<T: DeserializeOwned>(name: &str, text: Option<OsString>) -> Result<Option<T>, String> {
    let parse = |text: OsString| {
        let text = text.to_string_lossy().escape_debug().to_string();
        T::deserialize(text.into_deserializer()).map_err(|error: value::Error| blame(name, error))
    };
    text.map(parse).transpose()
}

impl Settings {
    /// Reads the [`variables`] through `lookup`. An error names the one at fault.
    pub fn read(lookup: impl Fn(&str) -> Option<OsString>) -> Result<Self, String> {
        use variables::*;
        let get = |name| lookup(name).filter(|text| !text.is_empty());

        let options = Options {
            denorm: choice(DENORM, get(DENORM))?,
            round: choice(ROUND, get(ROUND))?,
            strategy: choice(STRATEGY, get(STRATEGY))?,
            accuracy: choice(ACCURACY, get(ACCURACY))?.unwrap_or(Accuracy::Vulkan),
            declared_only: true,
            ..Options::default()
        };

        let mut profiles = Vec::new();
        if let Some(text) = get(PROFILE_JSON) {
            let read = Profile::read_all(&text.to_string_lossy());
            profiles.extend(read.map_err(|cause| blame(PROFILE_JSON, cause))?);
        }
        if let Some(path) = get(PROFILE) {
            let text = std::fs::read_to_string(&path).map_err(|error| error.to_string());
            let read = text.and_then(|text| Profile::read_all(&text));
            profiles.extend(read.map_err(|cause| blame(PROFILE, format!("{path:?}: {cause}")))?);
        }

        let dump = get(DUMP).map(PathBuf::from);
        if let Some(folder) = &dump {
            std::fs::create_dir_all(folder)
                .map_err(|error| blame(DUMP, format!("{folder:?}: {error}")))?;
        }
        Ok(Self { options, profiles, log: get(LOG).is_some_and(|text| text != "0"), dump })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ONE: &str =
        r#"{"format_version": 1, "reported": {"name": "A", "driver": "B 1"}, "target": {}}"#;

    fn with(variable: &str, value: impl Into<OsString>) -> Result<Settings, String> {
        let value = value.into();
        Settings::read(|name| (name == variable).then(|| value.clone()))
    }

    #[test]
    fn by_default_only_declared_modes_are_lowered_at_vulkan_accuracy() {
        let Settings { options, log, .. } = with(variables::DENORM, "").unwrap();
        let expected =
            Options { declared_only: true, accuracy: Accuracy::Vulkan, ..Options::default() };
        assert_eq!((options, log), (expected, false));
    }

    #[test]
    fn a_file_may_hold_several_profiles_and_a_byte_order_mark() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("\u{FEFF}{ONE}\r\n{ONE}\r\n")).unwrap();
        assert_eq!(with(variables::PROFILE, file.path()).unwrap().profiles.len(), 2);
    }

    #[test]
    fn a_bad_value_is_refused_in_one_line_that_names_its_variable() {
        for (variable, value, cause) in [
            (variables::ROUND, "up\nward", "expected `nearest` or `zero`"),
            (variables::PROFILE, "/no/such/file", "/no/such/file"),
            (variables::PROFILE_JSON, &ONE[..20], "not a profile"),
            (variables::PROFILE_JSON, " ", "no profile"),
            (variables::PROFILE_JSON, r#"{"format_version": 3}"#, "format version 3"),
            (variables::DUMP, "/dev/null/folder", "/dev/null/folder"),
        ] {
            let error = with(variable, value).unwrap_err();
            assert!(error.starts_with(variable) && error.contains(cause), "{error}");
            assert_eq!(error.lines().count(), 1);
        }
    }
}
