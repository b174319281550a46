//! The verdicts of `check`, and its reports.

use subnormal_conformance::device::check::{
    BANDS, Error, Instruction, Mode, Plan, Report, Variant,
};
use subnormal_testkit::{Driver, flushing_devices, not_covered};

fn plan(name: &str) -> Plan {
    Plan { instructions: Instruction::named(name).unwrap(), cases: 5000, ..Plan::default() }
}

fn native(name: &str) -> Plan {
    Plan { variants: vec![Variant::Native], ..plan(name) }
}

fn run(plan: &Plan) -> Result<Report, Error> {
    let device = flushing_devices()[0];
    plan.run(device, device.profile(), || {})
}

#[test]
fn flushing_fails_ieee_and_is_allowed_by_vulkan() {
    let report = run(&native("fadd")).unwrap();
    let (row, first) = report.runs().next().unwrap();
    let tally = first.tally().unwrap();
    assert!(!report.passed && first.failed && tally.wrong > 0 && tally.forbidden == 0);
    assert_eq!(row.tried.cells().map(|(.., count)| count).sum::<u64>(), 5000);
    assert_eq!(tally.map.cells().map(|(.., count)| count).sum::<u64>(), tally.wrong);
    // A sum meets a subnormal only if an operand is tiny.
    assert!(tally.map.cells().all(|(first, second, _)| first.min(second) < BANDS / 6));
}

#[test]
fn a_device_that_keeps_subnormals_passes_natively() {
    let device = Driver::SystemLavapipe.device().expect("install mesa-vulkan-drivers");
    if device.profile().measured.flushes_outputs {
        return not_covered("a device that keeps subnormals");
    }
    for name in ["fadd", "fmul", "FOrdLessThan"] {
        let report = native(name).run(device, device.profile(), || {}).unwrap();
        assert!(report.passed, "{report}");
    }
}

#[test]
fn flushing_is_forbidden_on_a_device_that_reports_denorm_preserve() {
    // Lavapipe accepts a mode that it does not report. Debian's then ignores it.
    let device = Driver::FlushingSystemLavapipe.device().expect("install mesa-vulkan-drivers");
    if !device.info().driver.contains("Mesa 22") {
        return not_covered("a device that ignores DenormPreserve");
    }
    let mut boastful = device.profile().clone();
    boastful.reported.float_controls.denorm_preserve = true;
    let report = native("fmul").run(device, &boastful, || {}).unwrap();
    let tally = report.rows[0].runs[0].tally().unwrap();
    assert!(tally.wrong > 0 && tally.forbidden == tally.wrong, "{report}");
}

#[test]
fn a_function_has_its_error_in_last_places() {
    let report =
        run(&Plan { variants: vec![Variant::Native, Variant::Portable], ..plan("exp") }).unwrap();
    let [native, lowered] = [0, 1].map(|at| report.rows[0].runs[at].tally().unwrap().ulps.unwrap());
    assert!((0.51..9.0).contains(&native.ordinary), "{report}");
    // A flushed result is off by nearly a whole significand.
    assert!(native.all > 1e6, "{report}");
    assert!(lowered.ordinary > 0.45 && lowered.all < 0.500001, "{report}");
    assert!(
        report.to_string().contains(&native.to_string())
            && report.html().contains(&native.to_string())
    );
}

#[test]
fn a_check_that_runs_nothing_is_an_error() {
    assert!(matches!(run(&native("OpFmaKHR")), Err(Error::NothingRan(_))));
    assert!(matches!(run(&Plan { cases: 0, ..plan("fadd") }), Err(Error::NothingRan(_))));
    assert!(matches!(Instruction::named("FAd"), Err(Error::NoInstruction(_))));
}

#[test]
fn a_device_name_stays_text_in_every_report() {
    let mut report = run(&Plan { modes: vec![Mode::ALL[0]], ..plan("fmul") }).unwrap();
    assert!(report.passed, "the native run is only for comparison");
    report.profile.reported.name = "</title><b a=\"&'\u{1B}[2J\n".to_owned();
    for markup in [report.html(), report.junit()] {
        assert!(markup.contains("&#60;/title&#62;&#60;b a=&#34;&#38;&#39;\u{FFFD}[2J\u{FFFD}"));
        assert!(!markup.contains("<b a") && !markup.contains('\u{1B}'));
    }
    assert!(!report.to_string().contains('\u{1B}'));

    let page = report.html();
    assert!(
        ["<script", "src=", "href=", "url(", "@import"]
            .iter()
            .all(|outside| !page.contains(outside))
    );
    let maps: Vec<_> =
        page.split("<svg").skip(1).map(|map| map.contains(r#"class="most""#)).collect();
    assert_eq!(maps[..3], [true, false, false], "wrong before lowering, and not after");
}
