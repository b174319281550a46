//! The functions that stand for a shader's float operations, one for each operation and its types.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;
use naga::{Span, Type, TypeInner, UniqueArena};
use rustc_hash::FxHashMap;

use super::doubles::{self, Form};
use super::print::{Names, result_struct_name};
use super::source::Source;
use super::text::{Token, items};
use super::translate;
use crate::{Error, Floats, Options, Report, Tally, Treatment};

/// The names of an operation's operands, in order.
pub(super) const OPERANDS: [&str; 4] = ["a", "b", "c", "d"];

/// The rules of uniformity that a function may turn off for its own body, each with a part of the
/// names of the built-in functions that it is about. A helper must then turn the rule off too.
const UNIFORMITY_RULES: [(&str, &[&str]); 2] = [
    ("derivative_uniformity", &["dpdx", "dpdy", "fwidth"]),
    ("subgroup_uniformity", &["subgroup"]),
];

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Operation {
    /// A word for it, such as `add`.
    pub word: String,
    /// Its WGSL, in terms of [`OPERANDS`].
    pub expression: String,
    pub operands: Vec<TypeInner>,
    pub result: Type,
}

struct Helper {
    name: String,
    operation: Operation,
    /// The places in the source that call it.
    uses: Vec<Span>,
}

#[derive(Default)]
pub(super) struct Helpers {
    list: Vec<Helper>,
    indices: FxHashMap<Operation, usize>,
    /// How many helpers have each name, before a number makes it unique.
    namesakes: FxHashMap<String, usize>,
    /// The types of the members of results that are structs.
    members: FxHashMap<usize, Vec<(String, TypeInner)>>,
    /// The operations that no helper can stand for: a name, the reason, and whether to refuse it.
    native: Vec<(Span, &'static str, Floats, Option<&'static str>)>,
}

pub(super) fn type_text(inner: &TypeInner) -> String {
    UniqueArena::<Type>::new().type_resolution_to_string(&TypeResolution::Value(inner.clone()))
}

impl Helpers {
    /// Notes a use of an operation, and gives its helper's name.
    pub fn call(
        &mut self,
        operation: Operation,
        types: &UniqueArena<Type>,
        prefix: &str,
        at: Span,
    ) -> &str {
        let index = *self.indices.entry(operation.clone()).or_insert(self.list.len());
        if index == self.list.len() {
            let first = type_text(&operation.operands[0]).replace('<', "_").replace('>', "");
            let mut name = format!("{prefix}{}_{first}", operation.word);
            let count = self.namesakes.entry(name.clone()).or_default();
            *count += 1;
            if *count > 1 {
                name += &format!("_{count}");
            }
            if let TypeInner::Struct { members, .. } = &operation.result.inner {
                let members = members.iter().map(|member| {
                    (member.name.clone().unwrap_or_default(), types[member.ty].inner.clone())
                });
                self.members.insert(index, members.collect());
            }
            self.list.push(Helper { name, operation, uses: Vec::new() });
        }
        self.list[index].uses.push(at);
        &self.list[index].name
    }

    /// Notes an operation that stays the browser's. With a reason, it is refused unless that is allowed.
    pub fn leave(
        &mut self,
        at: Span,
        name: &'static str,
        floats: Floats,
        refusal: Option<&'static str>,
    ) {
        self.native.push((at, name, floats, refusal));
    }

    /// The lowered helpers as WGSL, and the report on the operations that call them.
    pub fn lower(
        &self,
        source: &Source,
        names: &mut Names,
        options: &Options,
    ) -> Result<(String, Report), Error> {
        for &(at, name, _, refusal) in self.native.iter().filter(|_| !options.allow_native) {
            if let Some(reason) = refusal {
                return Err(source.error(at, format_args!("cannot lower {name}: {reason}")));
            }
        }
        let (text, adapters) = self.write(&names.prefix);
        let text = Source::unlimited(&text, source.name);
        let (module, info) = text.parse().map_err(|error| self.relocate(source, error))?;
        let words = translate::to_spirv(&module, &info, &text)?;
        let crate::Lowered { words, mut report } =
            crate::lower(&words, options).map_err(|error| self.relocate(source, error))?;
        report.operations = self.tallies(source, &report.operations);
        if self.list.is_empty() {
            return Ok((String::new(), report));
        }
        let library = translate::library_from_spirv(&words, names)?;
        Ok((names.restore(&adapters) + &tidy(&library, source), report))
    }

    /// A module of all the helpers, each on the line of its number, so that what the pass says of a
    /// line is about that helper. Also the adapters for those whose types differ in the shader.
    fn write(&self, prefix: &str) -> (String, String) {
        let (mut text, mut adapters) = ("enable f16, wgpu_f64; ".to_owned(), String::new());
        for (index, Helper { name, operation, .. }) in self.list.iter().enumerate() {
            let Operation { expression, operands, result, .. } = operation;
            let named = || OPERANDS.iter().zip(operands);
            let parameters = named().map(|(name, inner)| format!("{name}: {}", type_text(inner)));
            let parameters = Vec::from_iter(parameters).join(", ");
            let mut define = |name: &str, result: &TypeInner, expression: &str| {
                let result = type_text(result);
                let _ = write!(
                    text,
                    "fn {name}{END}({parameters}) -> {result} {{ return {expression}; }} "
                );
            };
            let members = self.members.get(&index);
            if members.is_none()
                && !operands.iter().chain([&result.inner]).any(doubles::is_aggregate)
            {
                define(name, &result.inner, expression);
                text += "\n";
                continue;
            }
            // A built-in function's struct cannot be named, so each of its members has a function.
            let whole = [(String::new(), result.inner.clone())];
            let arguments =
                named().map(|(name, inner)| doubles::convert(name, inner, Form::Arrays));
            let arguments = Vec::from_iter(arguments).join(", ");
            let (mut body, mut parts) = (String::new(), Vec::new());
            for (number, (member, inner)) in
                members.map_or(&whole[..], |members| members).iter().enumerate()
            {
                let (part, dot) =
                    (format!("{name}_part{number}"), if member.is_empty() { "" } else { "." });
                define(&part, inner, &format!("{expression}{dot}{member}"));
                body += &format!("    let part{number} = {part}({arguments});\n");
                parts.push(doubles::convert(&format!("part{number}"), inner, Form::Structs));
            }
            text += "\n";
            let (result, value) = match (members, &result.name) {
                (Some(_), Some(own)) => {
                    let name = result_struct_name(prefix, own);
                    (name.clone(), format!("{name}({})", parts.join(", ")))
                }
                _ => (type_text(&result.inner), parts.concat()),
            };
            adapters += &format!(
                "fn {name}({parameters}) -> {result} {{\n{body}    return {value};\n}}\n\n"
            );
        }
        (text + "@compute @workgroup_size(1) fn main() {}", adapters)
    }

    fn on_line(&self, line: u32) -> Option<&Helper> {
        self.list.get((line as usize).checked_sub(1)?)
    }

    /// Points an error about a helper to that helper's first use.
    fn relocate(&self, source: &Source, error: Error) -> Error {
        let (line, cause) = match &error {
            Error::Unsupported { name, line: Some(line), reason, .. } => {
                (line, format!("cannot lower {name}: {reason}"))
            }
            Error::Source { line, cause, .. } => (line, format!("cannot lower this: {cause}")),
            _ => return error,
        };
        self.on_line(line.line).map_or(error, |helper| source.error(helper.uses[0], cause))
    }

    /// Turns the tallies of the helpers' instructions into those of the shader's operations.
    fn tallies(&self, source: &Source, own: &[Tally]) -> Vec<Tally> {
        let mut uses = BTreeMap::<(Treatment, &str, Floats), Vec<Span>>::new();
        for tally in own {
            let helpers = tally.lines.iter().filter_map(|line| self.on_line(line.line));
            let spans = helpers.flat_map(|helper| &helper.uses);
            uses.entry((tally.treatment, &tally.name, tally.floats)).or_default().extend(spans);
        }
        for &(at, name, floats, _) in &self.native {
            uses.entry((Treatment::Native, name, floats)).or_default().push(at);
        }
        let tally = |((treatment, name, floats), spans): ((Treatment, &str, Floats), Vec<Span>)| {
            let lines = BTreeSet::from_iter(spans.iter().map(|&span| source.line(span)));
            Tally {
                name: name.to_owned(),
                floats,
                treatment,
                count: spans.len(),
                lines: Vec::from_iter(lines),
            }
        };
        uses.into_iter().map(tally).collect()
    }
}

/// What follows each helper's name in SPIR-V, and tells it from the functions that naga and the pass add.
pub(super) const END: &str = "_end";

/// The helpers' declarations as they go into the shader.
fn tidy(library: &str, source: &Source) -> String {
    let mut out = String::new();
    for item in items(library).into_iter().filter(|item| !item.name.is_empty()) {
        let text = &library[item.range];
        for (rule, functions) in UNIFORMITY_RULES {
            let calls = |token: &Token| functions.iter().any(|name| token.text.starts_with(name));
            if source.text.contains(rule) && item.tokens.iter().any(calls) {
                out += &format!("@diagnostic(off, {rule})\n");
            }
        }
        // No code stores to a table. A browser takes what comes from a variable as not uniform.
        out += &text
            .strip_prefix("var<private>")
            .map_or(text.to_owned(), |rest| format!("const{rest}"));
        out += "\n\n";
    }
    out
}
