//! Parsers that take names and numbers as people write them: `RTZ`, `aarch64`, `0x1234`, `1e6`.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Command};
use subnormal_conformance::cpu::testfloat::integer;

/// Our names, and what instruction sets, APIs and TestFloat call the same things, as [`fold`] leaves
/// them.
const SYNONYMS: [(&str, &[&str]); 15] = [
    ("nearest", &["rne", "rte", "rn", "even", "neareven", "nearesteven"]),
    ("zero", &["rtz", "rz", "minmag", "towardzero"]),
    ("down", &["rdn", "rtn", "rd", "min"]),
    ("up", &["rup", "rtp", "ru", "max"]),
    ("away", &["rmm", "rna", "nearmaxmag", "nearestaway"]),
    ("odd", &["rod", "rto"]),
    ("x86", &["x8664", "amd64", "x64", "sse"]),
    ("arm", &["aarch64", "arm64"]),
    ("armdn", &["aarch64dn", "arm64dn", "armdefaultnan"]),
    ("armah", &["aarch64ah", "arm64ah", "armalternate"]),
    ("armahdn", &["aarch64ahdn", "arm64ahdn", "armalternatedefaultnan"]),
    ("powerpc", &["power", "ppc", "ppc64", "ppc64le", "powerpc64"]),
    ("mips", &["mips2008", "mipsr6"]),
    ("riscv", &["riscv32", "riscv64", "rv32", "rv64"]),
    ("wasm", &["wasm32", "webassembly"]),
];

/// What all spellings of a name have in common. `F32_mul_add`, `f32_fma` and `f32_mulAdd` all give
/// `f32muladd`, and `u32_to_f32` gives the same as `ui32_to_f32`.
fn fold(name: &str) -> String {
    let letters = name.to_ascii_lowercase().replace(['_', '-'], "");
    let parts = [("fma", "muladd"), ("ui", "u"), ("ln", "log"), ("powf", "pow")];
    parts.iter().fold(letters, |name, (theirs, ours)| name.replace(theirs, ours))
}

/// A parser for the names in a table. Help, errors and completions show only those.
pub fn named<T: Clone + Send + Sync + 'static>(
    table: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    named_but(table, Vec::new(), "")
}

/// [`named`], where the `missing` names get a `reason` instead of a guess at what was meant.
pub fn named_but<T: Clone + Send + Sync + 'static>(
    table: impl IntoIterator<Item = (&'static str, T)>,
    missing: Vec<String>,
    reason: &'static str,
) -> impl TypedValueParser<Value = T> {
    Named { table: table.into_iter().collect(), missing, reason }
}

#[derive(Clone)]
struct Named<T> {
    table: Vec<(&'static str, T)>,
    missing: Vec<String>,
    reason: &'static str,
}

impl<T: Clone + Send + Sync + 'static> TypedValueParser for Named<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        given: &OsStr,
    ) -> clap::error::Result<T> {
        let text = given.to_string_lossy();
        let folded = fold(&text);
        let synonym = SYNONYMS.iter().find(|(_, others)| others.contains(&&*folded));
        let means = |name| name == folded || synonym.is_some_and(|&(ours, _)| name == ours);
        let exact = self.table.iter().find(|(name, _)| *name == text);
        match exact.or_else(|| self.table.iter().find(|(name, _)| means(fold(name)))) {
            Some((_, value)) => Ok(value.clone()),
            None if self.missing.iter().any(|name| means(fold(name))) => {
                let message = format!("there is no `{text}`: {}", self.reason);
                Err(command.clone().error(clap::error::ErrorKind::InvalidValue, message))
            }
            None => {
                // clap words the error, and suggests a similar name.
                let names = PossibleValuesParser::new(self.table.iter().map(|&(name, _)| name));
                let mut error = names.parse_ref(command, arg, given).expect_err("it is unknown");
                if arg.is_some_and(Arg::is_hide_possible_values_set) {
                    error.remove(clap::error::ContextKind::ValidValue);
                }
                Err(error)
            }
        }
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.table.iter().map(|&(name, _)| PossibleValue::new(name))))
    }
}

/// Parses a whole number that is not negative.
pub fn natural(text: &str) -> Result<u64, &'static str> {
    let number = integer(text).and_then(|number| number.try_into().ok());
    number.ok_or("not a whole number from 0 to 2^64 - 1, such as 1000, 1e3 or 0x3E8")
}

/// Parses a number of cases.
pub fn positive(text: &str) -> Result<u64, &'static str> {
    Some(natural(text)?).filter(|&number| number > 0).ok_or("there must be at least one case")
}
