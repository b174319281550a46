//! A report as JUnit XML, and as one HTML page with no script and nothing to fetch.

use std::fmt::{self, Display, Formatter};

use super::report::STAR;
use super::{BANDS, Finding, Map, Report, Row, Run, Variant};

/// Text that stays text, in an element or a quoted attribute.
struct Text<T>(T);

impl<T: Display> Display for Text<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|c| match c {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(c)),
            // XML has no way to write most of these.
            '\0'..='\t' | '\u{B}'..='\u{1F}' | '\u{FFFE}' | '\u{FFFF}' => f.write_str("\u{FFFD}"),
            _ => write!(f, "{c}"),
        })
    }
}

/// A run's examples, one a line, or why it did not run.
fn details(run: &Run) -> String {
    match &run.outcome {
        Finding::Results(tally) => {
            tally.examples.iter().map(|example| format!("{example}\n")).collect()
        }
        Finding::NotRun(reason) => reason.clone(),
    }
}

struct Junit<'a>(&'a Report);

impl Display for Junit<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let report = self.0;
        writeln!(f, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(f, r#"<testsuites name="subnormal check">"#)?;
        for &variant in &report.variants {
            let runs = || report.runs().filter(move |(_, run)| run.variant == variant);
            writeln!(
                f,
                r#"<testsuite name="{variant}" tests="{}" failures="{}" errors="0" skipped="{}">"#,
                runs().count(),
                runs().filter(|(_, run)| run.failed).count(),
                runs().filter(|(_, run)| run.tally().is_none()).count(),
            )?;
            let device = Text(&report.profile.reported);
            writeln!(f, r#"<properties><property name="device" value="{device}"/></properties>"#)?;
            for (row, run) in runs() {
                let (verdicts, details) = (&run.outcome, Text(details(run)));
                write!(
                    f,
                    r#"<testcase classname="{variant}" name="{} {}">"#,
                    row.instruction, row.mode
                )?;
                match run.outcome {
                    Finding::NotRun(_) => write!(f, r#"<skipped message="{details}"/>"#)?,
                    _ if run.failed => {
                        write!(f, r#"<failure message="{verdicts}">{details}</failure>"#)?
                    }
                    _ => write!(f, "<system-out>{verdicts}\n{details}</system-out>")?,
                }
                writeln!(f, "</testcase>")?;
            }
            writeln!(f, "</testsuite>")?;
        }
        writeln!(f, "</testsuites>")
    }
}

struct Html<'a>(&'a Report);

/// The class of a cell in which `wrong` of `tried` results are wrong, as an index into `SHADES`.
fn shade(wrong: u64, tried: u64) -> usize {
    [wrong > 0, wrong * 20 >= tried, wrong * 2 >= tried].iter().filter(|&&reached| reached).count()
}

const SHADES: [(&str, &str); 4] = [
    ("none", "all exact"),
    ("few", "under 5% wrong"),
    ("some", "5% to 50% wrong"),
    ("most", "50% or more wrong"),
];

/// Draws a map with the first operand across and the second upward, or a strip for one operand.
fn draw(f: &mut Formatter<'_>, tried: &Map, wrong: &Map, label: &str) -> fmt::Result {
    const STRIP: usize = 5;
    let is_strip = tried.cells().all(|(_, second, _)| second == 0);
    let (height, cell) = if is_strip { (STRIP, STRIP) } else { (BANDS, 1) };
    write!(f, r#"<svg viewBox="0 0 {BANDS} {height}" role="img" aria-label="{label}">"#)?;
    let cells: Vec<_> =
        tried.cells().map(|(x, y, count)| (x, y, shade(wrong.get(x, y), count))).collect();
    let spans = || cells.chunk_by(|&(x, y, shade), &next| next == (x + 1, y, shade));
    for (index, (class, _)) in SHADES.iter().enumerate() {
        let spans = spans().filter(|span| span[0].2 == index).map(|span| {
            let (x, y, width) = (span[0].0, height - cell - span[0].1, span.len());
            format!("M{x} {y}h{width}v{cell}h-{width}z")
        });
        let path: String = spans.collect();
        if !path.is_empty() {
            write!(f, r#"<path class="{class}" d="{path}"/>"#)?;
        }
    }
    f.write_str("</svg>")
}

impl Html<'_> {
    fn cell(f: &mut Formatter<'_>, row: &Row, run: &Run) -> fmt::Result {
        let Some(tally) = run.tally() else {
            return write!(f, r#"<td class="skipped" title="{}">not run</td>"#, Text(details(run)));
        };
        f.write_str(if tally.wrong + tally.forbidden > 0 {
            r#"<td class="wrong">"#
        } else {
            "<td>"
        })?;
        draw(f, &row.tried, &tally.map, &format!("{} wrong results", tally.wrong))?;
        if let Some(ulps) = tally.ulps {
            write!(f, "<div>last places: {ulps}</div>")?;
        }
        if tally.examples.is_empty() {
            write!(f, "{}</td>", run.outcome)
        } else {
            write!(
                f,
                "<details><summary>{}</summary><pre>{}</pre></details></td>",
                run.outcome,
                Text(details(run))
            )
        }
    }
}

impl Display for Html<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let report = self.0;
        let verdict = if report.passed { "pass" } else { "fail" };
        let summaries = report
            .summaries()
            .map(|(variant, summary)| format!("<dt>{variant}</dt><dd>{}</dd>", Text(summary)));
        let legend =
            SHADES.map(|(class, meaning)| format!(r#"<li><i class="{class}"></i>{meaning}</li>"#));
        let headings = report.variants.iter().map(|variant| {
            let stage = if *variant == Variant::Native { "before" } else { "after" };
            format!(r#"<th scope="col">{variant}<small>{stage} lowering</small></th>"#)
        });
        write!(
            f,
            include_str!("page.html"),
            style = include_str!("page.css"),
            device = Text(&report.profile.reported),
            verdict = verdict,
            conclusion = report.conclusion(),
            summaries = summaries.collect::<String>(),
            profile = Text(crate::device::probe::Table(&report.profile)),
            cases = report.cases,
            seed = report.seed,
            star = STAR,
            legend = legend.concat(),
            headings = headings.collect::<String>(),
        )?;
        for row in report.rows_that_ran() {
            let name = row.instruction.replace('/', "/<wbr>");
            write!(f, r#"<tr><th scope="row">{name}<small>{}</small></th>"#, row.mode)?;
            row.runs.iter().try_for_each(|run| Self::cell(f, row, run))?;
            writeln!(f, "</tr>")?;
        }
        writeln!(f, "</tbody></table></body></html>")
    }
}

impl Report {
    /// JUnit XML: a suite for each variant, and a test for each instruction and mode.
    pub fn junit(&self) -> String {
        Junit(self).to_string()
    }

    /// A self-contained page, with a map of each run's wrong results by operand exponent.
    pub fn html(&self) -> String {
        Html(self).to_string()
    }
}
