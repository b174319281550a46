//! The user's text: reading it, and pointing into it.

use std::fmt::Display;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, Span};

use super::MAX_SOURCE_BYTES;
use super::text::{Item, items, too_deep};
use crate::{Error, SourceLine};

/// Chromium takes no deeper expression either.
const MAX_DEPTH: usize = 512;

pub(super) struct Source<'s> {
    pub text: &'s str,
    pub name: &'s str,
    line_starts: Vec<usize>,
}

impl<'s> Source<'s> {
    pub fn new(text: &'s str, name: &'s str) -> Result<Self, Error> {
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        let source = Self::unlimited(text, name);
        if text.len() > MAX_SOURCE_BYTES {
            let cause = format_args!("it is longer than the limit of {MAX_SOURCE_BYTES} bytes");
            return Err(source.error(Span::UNDEFINED, cause));
        }
        // naga reads an expression by recursion, so a deeper one could overflow the stack.
        if let Some(token) = too_deep(text, MAX_DEPTH) {
            let cause = format_args!(
                "this is nested too deeply, in over {MAX_DEPTH} operators or a long chain of `else`"
            );
            return Err(source.error(Span::new(token.start as u32, token.end() as u32), cause));
        }
        Ok(source)
    }

    /// A text of our own.
    pub fn unlimited(text: &'s str, name: &'s str) -> Self {
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Self { text, name, line_starts: [0].into_iter().chain(breaks).collect() }
    }

    /// The shader as naga sees it, with every feature that naga knows allowed.
    pub fn parse(&self) -> Result<(Module, ModuleInfo), Error> {
        self.parse_for(Capabilities::all())
    }

    pub fn parse_for(&self, capabilities: Capabilities) -> Result<(Module, ModuleInfo), Error> {
        let module = naga::front::wgsl::parse_str(&self.for_naga()).map_err(|error| {
            let span = error.labels().next().map_or(Span::UNDEFINED, |(span, _)| span);
            let labels = error.labels().map(|(_, label)| label).chain(error.notes());
            let details =
                labels.filter(|label| !label.is_empty() && !error.message().contains(label));
            self.error(
                span,
                Vec::from_iter([error.message()].into_iter().chain(details)).join("; "),
            )
        })?;
        let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
        let info = info.map_err(|error| {
            // The spans go from the function down to the expression.
            let span = error.spans().last().map_or(Span::UNDEFINED, |(span, _)| *span);
            self.error(span, causes(error.as_inner()))
        })?;
        Ok((module, info))
    }

    /// The text with blanks for the directives that browsers demand and naga refuses. It has subgroup
    /// functions without `enable subgroups`, and a language feature that it lacks fails where it is used.
    fn for_naga(&self) -> String {
        let mut text = self.text.to_owned();
        for item in items(self.text) {
            let kept = match item.keyword.text {
                "enable" => enable_without(&item, "subgroups"),
                "requires" => String::new(),
                _ => continue,
            };
            // Spans are offsets, so the length must stay. It can only have shrunk.
            let length = item.range.len();
            text.replace_range(item.range, &format!("{kept:length$}"));
        }
        text
    }

    /// The line on which a span starts.
    pub fn line(&self, span: Span) -> SourceLine {
        let start = span.to_range().map_or(0, |range| range.start);
        let line = self.line_starts.partition_point(|&line_start| line_start <= start) as u32;
        SourceLine { file: self.name.to_owned(), line }
    }

    pub fn error(&self, span: Span, cause: impl Display) -> Error {
        let (line, start) = (self.line(span), span.to_range().map_or(0, |range| range.start));
        let before = self.text.get(self.line_starts[line.line as usize - 1]..start);
        let column = before.map_or(0, |text| text.chars().count()) as u32 + 1;
        Error::Source { line, column, cause: one_line(cause) }
    }

    /// An error about a whole line, which points to its first word.
    pub fn error_on_line(&self, line: u32, cause: impl Display) -> Error {
        let start = self.line_starts.get((line as usize).wrapping_sub(1)).copied().unwrap_or(0);
        let start = (self.text.len() - self.text[start..].trim_start().len()) as u32;
        self.error(Span::new(start, start + 1), cause)
    }
}

/// An `enable` directive without one extension, or nothing if it names no other.
pub(super) fn enable_without(directive: &Item, extension: &str) -> String {
    let names = directive.tokens.iter().map(|token| token.text);
    let kept: Vec<&str> = names.filter(|name| ![",", ";", extension].contains(name)).collect();
    if kept.is_empty() { String::new() } else { format!("enable {};", kept.join(",")) }
}

/// An error and its causes, from the outermost in.
pub(super) fn causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    one_line(chain.map(ToString::to_string).collect::<Vec<_>>().join(": "))
}

fn one_line(text: impl Display) -> String {
    text.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}
