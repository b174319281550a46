//! A profile as a table for a person.

use std::fmt;

use subnormal_lowering::{Flushes, Modes, Round, Target};

use super::{Behavior, Profile};

/// The width of a row's name, and of the whole row.
const NAME_WIDTH: usize = 30;
const ROW_WIDTH: usize = 100;

/// Displays a profile as `subnormal probe` prints it.
pub struct Table<'a>(pub &'a Profile);

/// Writes a row on a new line, and wraps its value between words.
fn row(f: &mut fmt::Formatter<'_>, name: &str, value: &str) -> fmt::Result {
    let mut line = format!("\n  {name:0$}", NAME_WIDTH - 1);
    for word in value.split(' ') {
        if line.len() + word.len() > ROW_WIDTH {
            f.write_str(&line)?;
            line = format!("\n  {:1$}", "", NAME_WIDTH - 1);
        }
        line = line + " " + word;
    }
    f.write_str(&line)
}

fn yes_or_no(fact: bool) -> &'static str {
    if fact { "yes" } else { "no" }
}

fn verdict(is_reported: bool, works: bool) -> &'static str {
    match (is_reported, works) {
        (false, _) => "not reported",
        (true, true) => "reported, and works",
        (true, false) => "reported, but not exact",
    }
}

/// Writes the rows of one width's modes. The caller knows more of its flush.
fn modes(
    f: &mut fmt::Formatter<'_>,
    [reported, works]: [Modes; 2],
    flush: &str,
    fused_fma: bool,
) -> fmt::Result {
    let specials = verdict(reported.signed_zero_inf_nan, works.signed_zero_inf_nan);
    let rows = [
        ("DenormPreserve", verdict(reported.denorm_preserve, works.denorm_preserve)),
        ("DenormFlushToZero", flush),
        ("RoundingModeRTE", verdict(reported.round_nearest, works.round_nearest)),
        ("RoundingModeRTZ", verdict(reported.round_zero, works.round_zero)),
        ("SignedZeroInfNanPreserve", specials),
        ("Fma is IEEE 754's under them", yes_or_no(fused_fma)),
    ];
    rows.into_iter().try_for_each(|(name, value)| row(f, name, value))
}

fn undeclared(f: &mut fmt::Formatter<'_>, measured: Behavior) -> fmt::Result {
    let rounding = match measured.rounding {
        Some(Round::Nearest) => "to nearest even",
        Some(Round::Zero) => "toward zero",
        None => "neither to nearest even nor toward zero",
    };
    let rows = [
        ("flushes subnormal operands", yes_or_no(measured.flushes_inputs)),
        ("flushes subnormal results", yes_or_no(measured.flushes_outputs)),
        ("rounds", rounding),
        ("rounds integers likewise", yes_or_no(measured.rounds_conversions)),
        ("fuses Fma", yes_or_no(measured.fused_fma)),
        ("keeps -0, infinity and NaN", yes_or_no(measured.signed_zero_inf_nan)),
        ("folds x + 0, x * 0 or x - x", yes_or_no(measured.folds_zeros)),
        ("obeys NoContraction", yes_or_no(measured.no_contraction)),
    ];
    rows.into_iter().try_for_each(|(name, value)| row(f, name, value))
}

impl Table<'_> {
    fn must_flush(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flushes = self.0.target.flushes;
        let others: Flushes = Flushes::ALL.iter().filter(|&each| !flushes.contains(each)).collect();
        let count = format!("{} of {}", flushes.iter().count(), Flushes::ALL.iter().count());
        row(f, "flush with no mode declared", &count)?;
        let others =
            if others == Flushes::NONE { "none".into() } else { Vec::from(others).join(" ") };
        row(f, "do not, or were not measured", &others)
    }

    fn single_modes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (controls, target) = (self.0.reported.float_controls, self.0.target);
        let flush = match (controls.denorm_flush, target.denorm_flush, target.denorm_flush_legal) {
            (true, false, true) => "reported, and legal, but not x86's bits",
            (true, false, false) => "reported, but breaks Vulkan's rules",
            (is_reported, works, _) => verdict(is_reported, works),
        };
        let both = [Target::from_reported(&controls), target].map(super::single_modes);
        modes(f, both, flush, target.fused_fma)
    }
}

impl fmt::Display for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Profile { reported, measured, measured_half, measured_double, target, .. } = self.0;
        write!(f, "{reported}\n\nWith no float mode declared")?;
        undeclared(f, *measured)?;
        row(f, "skips untaken branches", yes_or_no(target.skips_untaken_branches))?;
        write!(f, "\n\nInstructions that DenormFlushToZero governs")?;
        self.must_flush(f)?;
        write!(f, "\n\nExecution modes for 32 bits")?;
        self.single_modes(f)?;
        let controls = reported.float_controls;
        for (width, measured, both, fused_fma) in [
            (16, measured_half, [controls.half, target.half], target.fused_half_fma),
            (64, measured_double, [controls.double, target.double], target.fused_double_fma),
        ] {
            let Some(measured) = measured else {
                write!(f, "\n\nNo {width}-bit arithmetic was measured")?;
                continue;
            };
            write!(f, "\n\n{width}-bit floats, with no mode declared")?;
            undeclared(f, *measured)?;
            write!(f, "\n\nExecution modes for {width} bits")?;
            modes(f, both, verdict(both[0].denorm_flush, both[1].denorm_flush), fused_fma)?;
        }
        Ok(())
    }
}

#[test]
fn the_table_tells_a_legal_flush_from_an_exact_and_a_broken_one() {
    for (target, verdict) in [
        (r#""denorm_flush": true, "denorm_flush_legal": true"#, "and works"),
        (r#""denorm_flush_legal": true"#, "not x86's bits"),
        (r#""flushes": ["OpFAdd", "Sin"]"#, "breaks Vulkan's rules"),
    ] {
        let reported = r#"{"float_controls": {"denorm_flush": true}}"#;
        let json =
            format!(r#"{{"format_version": 2, "reported": {reported}, "target": {{{target}}}}}"#);
        let table = Table(&Profile::from_json(json.as_bytes()).unwrap()).to_string();
        let line = table.lines().find(|line| line.starts_with("  DenormFlushToZero")).unwrap();
        assert!(line.ends_with(verdict), "{table}");
        assert_eq!(table.contains(" OpFAdd"), !target.contains("OpFAdd"), "{table}");
        assert!(table.lines().all(|line| line.len() <= ROW_WIDTH), "{table}");
    }
}
