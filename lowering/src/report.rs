//! What the pass did to a module.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Denorm, Error, Round, Strategy};

/// An account of every float operation in a module. `Display` gives a short summary for a person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this structure's JSON form: [`Report::FORMAT_VERSION`].
    pub format_version: u32,
    /// Whether the output differs from the input.
    pub changed: bool,
    /// The size of the input.
    pub bytes_before: usize,
    /// The size of the output.
    pub bytes_after: usize,
    /// The number of guards, each covering one region of arithmetic.
    pub guards: usize,
    /// How each entry point was treated.
    pub entry_points: Vec<EntryPoint>,
    /// The float instructions, grouped by name, type and treatment.
    pub operations: Vec<Tally>,
}

/// The modes and strategy that an entry point was lowered with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EntryPoint {
    /// Its name.
    pub name: String,
    /// The denorm mode that its arithmetic obeys, or `None` if it was left alone.
    pub denorm: Option<Denorm>,
    /// The rounding mode that its arithmetic obeys, or `None` if it was left alone.
    pub round: Option<Round>,
    /// The strategy, or `None` if the device does the basic arithmetic itself.
    pub strategy: Option<Strategy>,
}

/// All instructions of one name and type that were treated alike.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// The instruction, such as `OpFAdd` or `Sqrt`.
    pub name: String,
    /// The floats of its result or, if that has none, of its operands.
    #[serde(default)]
    pub floats: Floats,
    /// What is promised about its results.
    pub treatment: Treatment,
    /// How many there are.
    pub count: usize,
    /// Their distinct source lines, where the module has them.
    pub lines: Vec<SourceLine>,
}

/// A type of floats.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Floats {
    /// Binary16.
    F16,
    /// Bfloat16.
    Bf16,
    /// Binary32.
    #[default]
    F32,
    /// Binary64.
    F64,
    /// One that the pass has no routines for, such as an 8-bit float.
    Other,
}

/// What is promised about an operation's results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Treatment {
    /// The same bits on every device.
    Exact,
    /// Within Vulkan's error bound, for subnormal operands and results too.
    SubnormalSafe,
    /// Left to the device, which may flush.
    Native,
}

/// A line of shader source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SourceLine {
    /// The file, as the module names it.
    pub file: String,
    /// The line number.
    pub line: u32,
}

impl Report {
    /// The current value of [`Report::format_version`].
    pub const FORMAT_VERSION: u32 = 1;

    /// The number of instructions that got `treatment`.
    pub fn count(&self, treatment: Treatment) -> usize {
        self.treated(treatment).map(|tally| tally.count).sum()
    }

    /// The operations whose bits may differ between devices.
    pub fn inexact(&self) -> impl Iterator<Item = &Tally> {
        self.operations.iter().filter(|tally| tally.treatment != Treatment::Exact)
    }

    pub(crate) fn check_exact(&self) -> Result<(), Error> {
        let inexact: Vec<Tally> = self.inexact().cloned().collect();
        if inexact.is_empty() { Ok(()) } else { Err(Error::Inexact(inexact)) }
    }

    fn treated(&self, treatment: Treatment) -> impl Iterator<Item = &Tally> {
        self.operations.iter().filter(move |tally| tally.treatment == treatment)
    }
}

impl Tally {
    /// Why its results may differ between devices, in plain words. `None` if they cannot.
    pub fn cause(&self) -> Option<&'static str> {
        Some(match (self.treatment, self.name.as_str()) {
            (Treatment::Exact, _) => return None,
            (Treatment::Native, _) => "left to the device, which may flush",
            (_, "OpGroupNonUniformFAdd" | "OpGroupNonUniformFMul") => {
                "each device combines a subgroup's values in its own order"
            }
            (_, "OpAtomicFAddEXT") => "invocations add their terms in any order",
            (_, "OpFConvert") => "the device does the conversion",
            _ => "only as accurate as Vulkan demands",
        })
    }
}

/// A phrase for each cause of differences between devices, with the operations that it affects.
pub(crate) fn causes(tallies: &[Tally]) -> Vec<String> {
    let mut affected = BTreeMap::<&str, Vec<String>>::new();
    for tally in tallies {
        if let Some(cause) = tally.cause() {
            affected.entry(cause).or_default().push(tally.to_string());
        }
    }
    affected.iter().map(|(cause, names)| format!("{}: {cause}", names.join(", "))).collect()
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} x {}", self.count, self.name)?;
        f.write_str(match self.floats {
            Floats::F16 => " on f16",
            Floats::Bf16 => " on bf16",
            Floats::F64 => " on f64",
            Floats::F32 | Floats::Other => "",
        })?;
        self.lines.first().map_or(Ok(()), |line| write!(f, " (first at {line})"))
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.escape_debug(), self.line)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "float operations: {} exact, {} subnormal-safe, {} native; {} -> {} bytes",
            self.count(Treatment::Exact),
            self.count(Treatment::SubnormalSafe),
            self.count(Treatment::Native),
            self.bytes_before,
            self.bytes_after,
        )?;
        causes(&self.operations)
            .iter()
            .try_for_each(|cause| write!(f, "\n  may differ between devices: {cause}"))
    }
}
