//! The settings, read when an instance is created.
//!
//! Each has an environment variable, such as `SUBNORMAL_ALLOW_NATIVE`, and a key for
//! `VK_EXT_layer_settings`, such as `allow_native`. As in Khronos's layers, the variable wins: the
//! user has the last word.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer, value};
use spirv::{Capability, ExecutionMode};
use subnormal_lowering::profile::Profile;
use subnormal_lowering::{Accuracy, Options, Target};

/// The environment variables that the layer reads. One that is empty counts as unset.
pub mod variables {
    /// The modes to report where the driver lacks them: `none`, or some of `preserve`, `flush` and
    /// `zero` with commas between them. The default is all three.
    pub const PROVIDE: &str = "SUBNORMAL_PROVIDE";
    /// `1` reports `shaderFloat64` where the driver lacks it, and lowers doubles to integer code.
    pub const FLOAT64: &str = "SUBNORMAL_FLOAT64";
    /// `preserve` or `flush`: gives every shader this denorm mode.
    pub const DENORM: &str = "SUBNORMAL_DENORM";
    /// `nearest` or `zero`: gives every shader this rounding mode.
    pub const ROUND: &str = "SUBNORMAL_ROUND";
    /// `vulkan`, the default, or `exact`, which lowers every shader.
    pub const ACCURACY: &str = "SUBNORMAL_ACCURACY";
    /// `integer`, `scaled` or `guarded`, in place of the fastest strategy that is right.
    pub const STRATEGY: &str = "SUBNORMAL_STRATEGY";
    /// `1` leaves what cannot be lowered to the device, instead of refusing its module.
    pub const ALLOW_NATIVE: &str = "SUBNORMAL_ALLOW_NATIVE";
    /// `1` logs a line about each device and each module.
    pub const LOG: &str = "SUBNORMAL_LOG";
    /// A folder that receives each module, its lowered form and its report.
    pub const DUMP: &str = "SUBNORMAL_DUMP";
    /// A file with the output of `subnormal probe --json`, or several outputs one after another.
    pub const PROFILE: &str = "SUBNORMAL_PROFILE";
    /// The text of such a file. Its profiles come before the file's.
    pub const PROFILE_JSON: &str = "SUBNORMAL_PROFILE_JSON";
}

/// A mode that the layer can provide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// `DenormPreserve`.
    Preserve,
    /// `DenormFlushToZero`.
    Flush,
    /// `RoundingModeRTZ`.
    Zero,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Preserve, Self::Flush, Self::Zero];

    /// The capability that a module declares in order to use the mode.
    pub fn capability(self) -> Capability {
        match self {
            Self::Preserve => Capability::DenormPreserve,
            Self::Flush => Capability::DenormFlushToZero,
            Self::Zero => Capability::RoundingModeRTZ,
        }
    }

    /// The execution mode with which an entry point asks for it.
    pub fn execution_mode(self) -> ExecutionMode {
        match self {
            Self::Preserve => ExecutionMode::DenormPreserve,
            Self::Flush => ExecutionMode::DenormFlushToZero,
            Self::Zero => ExecutionMode::RoundingModeRTZ,
        }
    }

    /// Whether the device gives floats of this width the mode, as Vulkan defines it.
    pub fn is_native(self, target: &Target, width: u32) -> bool {
        let modes = if width == 16 { target.half } else { target.double };
        match (self, width) {
            (Self::Preserve, 32) => target.denorm_preserve,
            (Self::Flush, 32) => target.denorm_flush || target.denorm_flush_legal,
            (Self::Zero, 32) => target.round_zero,
            (Self::Preserve, _) => modes.denorm_preserve,
            (Self::Flush, _) => modes.denorm_flush,
            (Self::Zero, _) => modes.round_zero,
        }
    }
}

/// What the user and the program asked of the layer.
#[derive(Debug)]
pub struct Settings {
    /// The pass's options, but for the target.
    pub(super) options: Options,
    pub(super) provide: Vec<Mode>,
    pub(super) float64: bool,
    pub(super) profiles: Vec<Profile>,
    pub(super) log: bool,
    pub(super) dump: Option<PathBuf>,
}

/// The key that `VK_EXT_layer_settings` and the manifest have for a variable.
fn key(variable: &str) -> String {
    variable.trim_start_matches("SUBNORMAL_").to_lowercase()
}

/// The two places that a setting can come from.
struct Sources<'a> {
    environment: &'a dyn Fn(&str) -> Option<OsString>,
    program: &'a [(String, String)],
}

impl Sources<'_> {
    /// Parses a setting, if it is given. An error says where it came from.
    fn get<T, Cause: Display>(
        &self,
        variable: &str,
        parse: impl Fn(&OsStr) -> Result<T, Cause>,
    ) -> Result<Option<T>, String> {
        let key = key(variable);
        let from_program = || {
            let (_, text) = self.program.iter().find(|(name, _)| *name == key)?;
            Some((format!("the layer setting {key}"), text.into()))
        };
        let given = (self.environment)(variable).map(|text| (variable.to_owned(), text));
        given
            .or_else(from_program)
            .filter(|(_, text)| !text.is_empty())
            .map(|(source, text)| parse(&text).map_err(|cause| format!("{source}: {cause}")))
            .transpose()
    }
}

/// Reads the name of one of an enum's values.
fn choice<T: DeserializeOwned>(text: &OsStr) -> Result<T, value::Error> {
    T::deserialize(text.to_string_lossy().trim().escape_debug().to_string().into_deserializer())
}

fn modes(text: &OsStr) -> Result<Vec<Mode>, value::Error> {
    match text.to_string_lossy().trim() {
        "none" => Ok(Vec::new()),
        list => list.split(',').map(|name| choice(name.as_ref())).collect(),
    }
}

fn switch(text: &OsStr) -> Result<bool, String> {
    match text.to_string_lossy().trim().to_lowercase().as_str() {
        "1" | "true" | "on" | "yes" => Ok(true),
        "0" | "false" | "off" | "no" => Ok(false),
        _ => Err(format!("{text:?} is neither 1 nor 0")),
    }
}

fn profile_file(path: &OsStr) -> Result<Vec<Profile>, String> {
    let blame = |cause: &dyn Display| format!("{path:?}: {cause}");
    let text = std::fs::read(path).map_err(|cause| blame(&cause))?;
    Profile::read_all(&text).map_err(|cause| blame(&cause))
}

fn new_folder(path: &OsStr) -> Result<PathBuf, String> {
    // The program may change its working directory.
    let made = std::fs::create_dir_all(path).and_then(|()| std::path::absolute(path));
    made.map_err(|cause| format!("{path:?}: {cause}"))
}

impl Settings {
    /// Reads the [`variables`] through `environment`, and the keys and values that the `program`
    /// gave. Of those, the first with each key counts, and unknown keys are ignored.
    pub fn read(
        environment: impl Fn(&str) -> Option<OsString>,
        program: &[(String, String)],
    ) -> Result<Self, String> {
        use variables::*;
        let sources = Sources { environment: &environment, program };
        let accuracy = sources.get(ACCURACY, choice)?.unwrap_or(Accuracy::Vulkan);
        let options = Options {
            denorm: sources.get(DENORM, choice)?,
            round: sources.get(ROUND, choice)?,
            strategy: sources.get(STRATEGY, choice)?,
            allow_native: sources.get(ALLOW_NATIVE, switch)?.unwrap_or(false),
            // Vulkan demands nothing of a shader that declares nothing, but exactness does.
            declared_only: accuracy == Accuracy::Vulkan,
            accuracy,
            ..Options::default()
        };
        let profiles = [
            sources.get(PROFILE_JSON, |text| Profile::read_all(text.as_encoded_bytes()))?,
            sources.get(PROFILE, profile_file)?,
        ];
        Ok(Self {
            options,
            provide: sources.get(PROVIDE, modes)?.unwrap_or(Mode::ALL.into()),
            float64: sources.get(FLOAT64, switch)?.unwrap_or(false),
            profiles: profiles.into_iter().flatten().flatten().collect(),
            log: sources.get(LOG, switch)?.unwrap_or(false),
            dump: sources.get(DUMP, new_folder)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::collections::BTreeSet;

    use serde_json::Value;
    use subnormal_lowering::{Denorm, Round};

    use super::*;

    const ONE: &str =
        r#"{"format_version": 1, "reported": {"name": "A", "driver": "B 1"}, "target": {}}"#;

    fn with(variable: &str, value: impl Into<OsString>) -> Result<Settings, String> {
        let value = value.into();
        Settings::read(|name| (name == variable).then(|| value.clone()), &[])
    }

    #[test]
    fn by_default_only_declared_modes_are_lowered_at_vulkan_accuracy() {
        let Settings { options, log, provide, .. } = with(variables::DENORM, "").unwrap();
        let expected =
            Options { declared_only: true, accuracy: Accuracy::Vulkan, ..Options::default() };
        assert_eq!((options, log, provide.len()), (expected, false, 3));
    }

    #[test]
    fn the_user_overrules_the_program_whose_first_word_counts() {
        let program = [("denorm", "flush"), ("round", "zero"), ("round", "up"), ("colour", "red")];
        let program = program.map(|(key, value)| (key.to_owned(), value.to_owned()));
        let user = |name: &str| (name == variables::DENORM).then(|| "preserve".into());
        let Options { denorm, round, .. } = Settings::read(user, &program).unwrap().options;
        assert_eq!((denorm, round), (Some(Denorm::Preserve), Some(Round::Zero)));
        let error = Settings::read(user, &program[2..]).unwrap_err();
        assert!(error.starts_with("the layer setting round: "), "{error}");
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
            (variables::PROVIDE, "flush,nearest", "`preserve`, `flush`, `zero`"),
            (variables::ALLOW_NATIVE, "never", "neither 1 nor 0"),
            (variables::PROFILE, "/no/such/file", "/no/such/file"),
            (variables::PROFILE_JSON, &ONE[..20], "not a profile"),
            (variables::PROFILE_JSON, " ", "no profile"),
            (variables::PROFILE_JSON, r#"{"format_version": 99}"#, "format version 99"),
            (variables::DUMP, "/dev/null/folder", "/dev/null/folder"),
        ] {
            let error = with(variable, value).unwrap_err();
            assert!(error.starts_with(variable) && error.contains(cause), "{error}");
            assert_eq!(error.lines().count(), 1);
        }
    }

    #[test]
    fn the_manifest_describes_each_setting_with_its_default_and_values() {
        let read = RefCell::new(BTreeSet::new());
        let note = |name: &str| {
            read.borrow_mut().insert(name.to_owned());
            None
        };
        let defaults = format!("{:?}", Settings::read(note, &[]));

        let manifest: Value = serde_json::from_str(&crate::manifest("")).unwrap();
        let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
        let mut described = BTreeSet::new();
        for setting in manifest["layer"]["features"]["settings"].as_array().unwrap() {
            let variable = text(&setting["env"]);
            assert_eq!(setting["key"], key(&variable));
            let default = match &setting["default"] {
                Value::Array(flags) => flags.iter().map(text).collect::<Vec<_>>().join(","),
                single => text(single),
            };
            assert_eq!(format!("{:?}", with(&variable, default)), defaults);
            for flag in setting["flags"].as_array().into_iter().flatten() {
                with(&variable, text(&flag["key"])).unwrap();
            }
            described.insert(variable);
        }
        assert_eq!(described, read.into_inner());
    }
}
