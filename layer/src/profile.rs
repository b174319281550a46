//! The part of `subnormal probe`'s output that the layer uses.

use serde::Deserialize;
use subnormal_lowering::Target;

/// The newest format of profile that is understood.
const FORMAT_VERSION: u64 = subnormal_lowering::profile::Profile::FORMAT_VERSION as u64;

/// What one device was measured to do under one driver.
#[derive(Debug, Deserialize)]
pub struct Profile {
    pub reported: Identity,
    pub target: Target,
}

/// Tells devices apart, and one release of a driver from the next.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Identity {
    /// `deviceName`.
    pub name: String,
    /// `driverName` and `driverInfo`, with a space between them.
    pub driver: String,
}

impl Profile {
    /// Reads one or more profiles that follow one another.
    pub fn read_all(text: &str) -> Result<Vec<Self>, String> {
        let not_one = |error| format!("not a profile from `subnormal probe --json`: {error}");
        let values = serde_json::Deserializer::from_str(text.trim_start_matches('\u{FEFF}'));
        let read = |value: serde_json::Result<serde_json::Value>| {
            let value = value.map_err(not_one)?;
            match value["format_version"].as_u64() {
                Some(version) if version > FORMAT_VERSION => Err(format!(
                    "the profile has format version {version}, and this layer reads up to \
                     {FORMAT_VERSION}"
                )),
                _ => serde_json::from_value(value).map_err(not_one),
            }
        };
        let profiles: Vec<Self> = values.into_iter().map(read).collect::<Result<_, _>>()?;
        if profiles.is_empty() { Err("there is no profile in it".to_owned()) } else { Ok(profiles) }
    }
}
