//! `eval`, `gen`, `verify`, `sweep` and `prove`, as a user runs them.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

/// The first half of `sweep f16_to_f32`. Every `stored/sweep-1*` was written by release 0.1.0.
const STORED: &str = include_str!("stored/sweep-1.json");
const RELEASE: &str = env!("CARGO_PKG_VERSION");

fn subnormal(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_subnormal"));
    command.args(arguments.split(' '));
    command
}

/// The exit status, standard output and standard error.
fn finish(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn run(arguments: &str, input: &str) -> (i32, String, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, input).unwrap();
    finish(subnormal(arguments).stdin(File::open(&file).unwrap()))
}

fn run_in(folder: impl AsRef<Path>, arguments: &str) -> (i32, String, String) {
    finish(subnormal(arguments).current_dir(folder))
}

#[test]
fn eval_explains_a_case() {
    let expected = "\
f32_add --arch x86 --round zero
  a       BFC00000  -1.5 = -0x1.8p+0                  sign 1  exponent 127  fraction 400000  normal
  b       00000001  1e-45 = 0x1p-149                  sign 0  exponent   0  fraction 000001  subnormal
  result  BFBFFFFF  -1.4999999 = -0x1.7ffffep+0       sign 1  exponent 127  fraction 3FFFFF  normal
  flags   01        inexact
  and     20        denormal operand, which TestFloat lacks
  line    BFC00000 00000001 BFBFFFFF 01
";
    for arguments in
        ["-1.5 1e-45 --round zero", "-rminMag -0x1.8p0 0x1", "bfc00000 -rminMag 00000001"]
    {
        assert_eq!(run(&format!("eval f32_add {arguments}"), ""), (0, expected.into(), "".into()));
    }
}

#[test]
fn eval_explains_the_other_formats() {
    let expected = "\
f64_to_f16 --arch x86 --round nearest
  a       3FB999999999999A  0.1 = 0x1.999999999999ap-4                           sign 0  exponent 1019  fraction 999999999999A  normal
  result  2E66              0.1 = 0x1.998p-4                  sign 0  exponent  11  fraction 266  normal
  flags   01                inexact
  line    3FB999999999999A 2E66 01
";
    assert_eq!(run("eval f64_to_f16 0.1", ""), (0, expected.into(), "".into()));
}

#[test]
fn a_sweep_takes_whole_formats() {
    let (status, report, _) =
        run("sweep --format f16,f64 --space pairs --subject scalar --shard 1/1048576", "");
    let names: Vec<_> = report
        .lines()
        .filter_map(|line| line.split_once(" --arch"))
        .map(|(name, _)| name)
        .collect();
    assert!(
        status == 0
            && names.contains(&"f16_div")
            && names.iter().all(|name| name.starts_with("f16_")),
        "{report}"
    );
}

#[test]
fn each_option_changes_the_line_as_it_should() {
    for (arguments, operands, outcome) in [
        ("f32_add", "7FC00001 7F800002", "7FC00001 10"),
        ("f32_add --arch arm", "7FC00001 7F800002", "7FC00002 10"),
        ("f32_add --arch arm-dn", "7FC00001 7F800002", "7FC00000 10"),
        ("f32_to_i32 --arch riscv", "7FC00000", "7FFFFFFF 10"),
        ("f32_to_i32 --arch wasm", "7FC00000", "00000000 10"),
        ("f32_to_i32 -rnear_maxMag", "40200000", "00000003 00"),
        ("f32_to_i32 -rmax -rnear_even -exact", "40200000", "00000002 01"),
        ("f32_to_i32 -exact -notexact -rmin -precision80", "C0200000", "FFFFFFFD 00"),
        ("f32_roundToInt -rodd -exact", "40200000", "40400000 01"),
        ("f32_roundToInt --round up", "40200000", "40400000 00"),
        ("f32_mul -tininessbefore", "3F7FFFFE 00800001", "00800000 03"),
        ("f32_mul --arch arm -tininessafter", "3F7FFFFE 00800001", "00800000 01"),
        ("f32_add --denormal-flag", "00000001 00000001", "00000002 20"),
        ("f32_add --flush-inputs", "00000001 00800000", "00800000 00"),
        ("f32_add --flush-outputs", "00000001 00000001", "00000000 03"),
        ("f32_sub --flush --arch arm", "00800001 00800000", "00000000 02"),
        ("f16_add --flush", "0001 0001", "0002 00"),
        ("f16_add --flush-half --arch arm", "0001 0400", "0400 00"),
        ("f32_add --arch arm-ah --flush-outputs", "00000001 00000001", "00000000 03"),
        ("f32_sqrt --arch arm-ah-dn", "7FC00001", "FFC00000 00"),
        ("f32_mulAdd --arch powerpc", "3F800000 7FC00002 7FC00003", "7FC00003 00"),
        ("f32_to_i32 --arch powerpc", "7FC00001", "80000000 10"),
        ("f32_mulAdd --arch mips", "00000000 7F800000 7FC00003", "7FC00003 10"),
        ("f32_to_f64 --arch mips-legacy", "7FC00000", "7FF7FFFFFFFFFFFF 10"),
        ("f32_sin", "4E6E6B28", "3F0BBC65 01"),
        ("f16_log", "0000", "FC00 08"),
        ("f16_mulAdd", "3C01 3E00 8001", "3E01 01"),
        ("bf16_div -rmax", "3F80 4040", "3EAB 01"),
        ("f64_add", "0000000000000001 0000000000000001", "0000000000000002 00"),
        ("f64_roundToInt -exact", "4004000000000000", "4000000000000000 01"),
        ("f64_modf", "C004000000000000", "BFE0000000000000 C000000000000000 00"),
        ("ui64_to_bf16", "FFFFFFFFFFFFFFFF", "5F80 01"),
        ("f32_frexp", "41400000", "3F400000 00000004 00"),
    ] {
        let (status, line, _) = run(&format!("eval {arguments}"), operands);
        assert_eq!((status, line), (0, format!("{operands} {outcome}\n")), "{arguments}");
    }
}

#[test]
fn bad_usage_and_input_give_status_2_and_the_cause() {
    for (arguments, input, cause) in [
        ("eval f32_add 1", "", "f32_add takes 2 operands, not 1"),
        (
            "eval f32_sqrt one",
            "",
            "`one` is neither 8 hex digits nor a decimal or hex-float number",
        ),
        ("eval f32_sqrt", "1\nx\n", "line 2: `x` is not a hex number"),
        ("eval f32_sqrt", "", "the input has no cases"),
        ("verify f32_sqrt", "\n", "the input has no cases"),
        ("verify f32_sqrt", "0\n", "line 1: expected 3 hex fields, found 1"),
        ("eval f32_abs 12345678", "", "write 0x12345678 for the bit pattern, or +12345678 for"),
        ("eval bf16_to_f32 1e10", "", "write 0x1e10 for the bit pattern, or +1e10 for"),
        ("gen f32_sqrt -n 1.5", "", "not a whole number"),
        ("sweep f16_to_f32 -o new/", "", "names a folder"),
        ("sweep --merge - -", STORED, "standard input is named for two inputs"),
        ("sweep --merge -", &STORED.replace("16,", "0,").replace("8,", "0,"), "`blocks`"),
        ("sweep --merge -", &STORED.replace("f16_to", "f17_to"), "operation \"f17_to_f32\""),
        ("prove rules --export -", "", "a folder is needed"),
        ("verify f32_sqrt absent.txt", "", "cannot open \"absent.txt\""),
        ("gen f32_sqrt -n 0", "", "invalid value '0'"),
        (
            "eval f64_sin 1",
            "",
            "no `f64_sin`: exp, sin and their kin exist only in f16, bf16 and f32",
        ),
        ("gen f128_add", "", "invalid value 'f128_add'"),
        ("sweep f32_sqrt --shard 3/2", "", "a shard is I/N"),
        ("sweep f32_sqrt --space partners", "", "no cases"),
    ] {
        let (status, _, error) = run(arguments, input);
        assert!(
            status == 2 && error.lines().next().unwrap().contains(cause),
            "{arguments}: {error}"
        );
    }
}

#[test]
fn verify_accepts_what_gen_writes_and_names_what_is_wrong() {
    let (status, lines, _) = run("gen f32_mul -seed 7 -n 5000 -rmax", "");
    assert_eq!((status, lines.lines().count()), (0, 5000));
    assert!(lines == run("gen f32_mul --seed 7 -n 5000 --round up", "").1);
    assert!(lines != run("gen f32_mul --seed 8 -n 5000 --round up", "").1);
    let summary = "f32_mul --arch x86 --round up: 5000 cases, 0 wrong\n";
    assert_eq!(run("verify -checkAll -rmax f32_mul", &lines), (0, summary.into(), "".into()));

    for (errors, printed) in [("", 20), (" -errors 3", 3)] {
        let (status, report, _) = run(&format!("verify f32_mul{errors}"), &lines);
        assert_eq!((status, report.lines().count()), (1, printed + 1));
    }
    let (status, report, _) = run("verify f32_mul", "\n3F7FFFFF 00800000 00800000 01\n");
    let line =
        "line 2: 3F7FFFFF 00800000 gave 00800000 01, expected 00800000 03 (missing: underflow)";
    assert_eq!((status, report.lines().next()), (1, Some(line)));
}

#[test]
fn other_spellings_mean_the_same() {
    for (theirs, ours) in [
        ("gen f32_fma --round rtz -n 1e2", "gen f32_mulAdd --round zero -n 100"),
        ("gen F32_mul_add --round RNE -n 1_00 --seed 0x1234", "gen f32_mulAdd -n 100 --seed 4660"),
        ("gen u32_to_f32 --round rdn -n 0x64", "gen ui32_to_f32 --round down -n 100"),
        ("eval f32_add --arch aarch64 -qNaN -snan", "eval f32_add --arch arm FFC00000 FFA00000"),
        ("eval f32_add -1.5f 0x3f80_0000u", "eval f32_add BFC00000 3F800000"),
        ("eval i32_to_f32 16777217", "eval i32_to_f32 0x1000001"),
        ("eval i16_to_f32 1000", "eval i16_to_f32 03E8"),
        ("eval f32_ln_1p 2 --arch ppc64", "eval f32_log1p 2 --arch powerpc"),
        ("eval bf16_powf 2 3", "eval bf16_pow 2 3"),
        ("eval f32_sqrt -", "eval f32_sqrt"),
    ] {
        let expected = run(ours, "1\n");
        assert_eq!((expected.0, run(theirs, "1\n")), (0, expected), "{theirs}");
    }
}

#[test]
fn legacy_mips_may_pass_on_what_is_a_quiet_nan_there() {
    let status = |result| {
        run("verify f32_sqrt --arch mips-legacy --ignore nans", &format!("7F800001 {result} 00\n"))
            .0
    };
    assert_eq!([status("7F800001"), status("7FC00001")], [0, 1]);
}

#[test]
fn verify_fails_a_device_that_stops_early_or_says_too_much() {
    let lines = run("gen f32_mul -n 3", "").1;
    assert_eq!(run("verify f32_mul --expect 3", &lines).0, 0);
    for (input, cases, expected) in [(&*lines, 3, 100_000), (&lines, 3, 2), ("", 0, 3)] {
        let (status, report, _) = run(&format!("verify f32_mul --expect {expected}"), input);
        let end = format!(": {cases} cases, 0 wrong, but {expected} cases were expected\n");
        assert!(status == 1 && report.ends_with(&end), "{report}");
    }
}

#[test]
fn verify_names_the_options_under_which_all_lines_pass() {
    let hint = |operation, lines: &str| {
        let (status, report, _) = run(&format!("verify {operation}"), lines);
        assert_eq!(status, 1, "{report}");
        report.trim_end().split_once("; all pass with ").map(|(_, options)| options.to_owned())
    };
    for (operation, options) in [
        ("f32_to_i32", "--arch riscv --round nearest --exact"),
        ("f32_add", "--arch x86 --round down"),
        ("f32_mul", "--arch arm --round zero --flush"),
        ("f32_mul", "--arch x86 --round nearest --tininess before"),
        ("f32_div", "--arch x86 --round nearest --flush-inputs"),
        ("f32_sqrt", "--arch x86 --round nearest --denormal-flag"),
        ("f16_mul", "--arch arm --round nearest --flush-half"),
        ("f64_mul", "--arch riscv --round away"),
    ] {
        let lines = run(&format!("gen {operation} {options} -n 20000"), "").1;
        assert_eq!(hint(operation, &lines).as_deref(), Some(options));
    }
    let ignoring = |what| Some(format!("--arch x86 --round nearest --ignore {what}"));
    assert_eq!(hint("f32_add", "7FC00001 0 7FFFFFFF 00\n"), ignoring("nans"));
    assert_eq!(hint("f32_add", "1 2 3 08\n"), ignoring("flags"));
    assert_eq!(hint("f32_to_i32", "7FC00000 5 10\n"), ignoring("invalid-integers"));
    assert_eq!(hint("f32_add", "1 2 4 00\n"), None);
}

#[test]
fn eval_answers_each_line_before_the_next_is_sent() {
    let mut eval = subnormal("eval f32_add");
    let mut eval = eval.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(eval.stdout.take().unwrap()).lines();
    for n in 1..4 {
        writeln!(eval.stdin.as_ref().unwrap(), "{n} {n}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), format!("{n:08} {n:08} {:08} 00", 2 * n));
    }
    assert!(eval.wait().unwrap().success());
}

#[test]
fn gen_stops_quietly_when_its_reader_does() {
    let mut endless = subnormal("gen f32_add -forever -prefix first");
    let mut endless = endless.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(endless.stdout.take().unwrap()).lines().next();
    assert_eq!(first.unwrap().unwrap(), "first");
    let ended = endless.wait_with_output().unwrap();
    assert!(ended.status.success() && ended.stderr.is_empty());
}

#[test]
fn sweep_shards_merge_into_one_verdict() {
    let folder = tempfile::tempdir().unwrap();
    for shard in 0..3 {
        let (status, ..) =
            run_in(&folder, &format!("sweep f16_to_f32 --shard {shard}/3 -o {shard}"));
        assert_eq!(status, 0);
    }
    let (status, report, _) = run_in(&folder, "sweep --merge 0 1 2");
    assert_eq!((status, report.lines().last()), (0, Some("131,072 cases, 0 wrong (all shards)")));
    let (status, _, error) = run_in(&folder, "sweep --merge 0 1");
    assert_eq!((status, &*error), (2, "error: shards missing or unfinished: 2/3\n"));

    // A wrong result that was saved stays in the verdict, on resuming and on merging.
    let path = folder.path().join("1");
    let failed = fs::read_to_string(&path).unwrap().replace("\"wrong\": 0", "\"wrong\": 1");
    fs::write(&path, failed).unwrap();
    assert_eq!(run_in(&folder, "sweep f16_to_f32 --shard 1/3 -o 1").0, 1);
    assert_eq!(run_in(&folder, "sweep --merge 0 1").0, 1);

    let before = fs::read(&path).unwrap();
    let (status, _, error) = run_in(&folder, "sweep bf16_to_f32 --shard 1/3 -o 1");
    assert!(status == 2 && error.contains("different sweep"), "{error}");
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[test]
fn a_stored_sweep_resumes_and_merges_and_says_which_release_tested_what() {
    let folder = tempfile::tempdir().unwrap();
    let verdict = |arguments| {
        let (status, report, error) = run_in(&folder, arguments);
        assert_eq!(status, 0, "{error}");
        report
            .lines()
            .skip_while(|line| !line.starts_with("release"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let parts = |old, new, total| {
        format!(
            "release 0.1.0: {old} cases, 0 wrong\nrelease {RELEASE}: {new} cases, 0 wrong\n{total}"
        )
    };
    fs::write(folder.path().join("1"), STORED).unwrap();
    verdict("sweep f16_to_f32 --shard 2/2 -o 2");
    let all = "131,072 cases, 0 wrong (all shards)";
    assert_eq!(verdict("sweep --merge 1 2"), parts("65,536", "65,536", all));

    fs::write(folder.path().join("1"), STORED.replace("\"done\": 8", "\"done\": 2")).unwrap();
    let half = "65,536 cases, 0 wrong (shard 1/2)";
    assert_eq!(verdict("sweep f16_to_f32 --shard 1/2 -o 1"), parts("16,384", "49,152", half));
    assert_eq!(verdict("sweep --merge 2 1"), parts("16,384", "114,688", all));
}

#[test]
fn every_operation_and_subject_of_a_stored_sweep_is_still_known() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("all"), include_str!("stored/sweep-1-default.json")).unwrap();
    let command = "sweep --space all,wide,exponents --shard 1/65536 -o all";
    let (status, report, error) = run_in(&folder, command);
    assert!(status == 0 && report.contains("\nrelease 0.1.0: 4,227,072 cases"), "{error}");
    let (_, report, error) = run("sweep --merge -", include_str!("stored/sweep-1-subjects.json"));
    assert!(error.starts_with("error: shards missing"), "{error}");
    assert_eq!(report.matches("release 0.1.0: 16,384 cases, 0 wrong").count(), 14);
}

#[test]
fn a_sweep_can_send_its_results_to_standard_output() {
    let (status, results, report) = run("sweep f16_to_f32 -o -", "");
    let verdict = "131,072 cases, 0 wrong";
    assert!(status == 0 && report.contains(verdict), "{report}");
    let (status, report, _) = run("sweep --merge -", &results);
    assert!(status == 0 && report.contains(verdict), "{report}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_standard_error_changes_no_exit_status() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("1"), STORED).unwrap();
    fs::write(folder.path().join("in.spv"), include_bytes!("../../examples/decay.spv")).unwrap();
    for (arguments, status) in [
        ("eval f32_add 1", 2),
        ("eval f32_odd", 2),
        ("sweep f16_to_f32 --shard 1/2 -o 1", 0),
        ("lower in.spv -o out.spv", 0),
    ] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        let ran = finish(subnormal(arguments).current_dir(&folder).stderr(full));
        assert_eq!(ran.0, status, "{arguments}");
    }
}

#[test]
fn prove_counts_only_what_the_solver_finished() {
    let (status, out, _) = run("prove f32_lt --subject integer", "");
    assert_eq!((status, out.lines().last()), (0, Some("2 proved, 0 wrong, 0 undecided")), "{out}");
    let (status, out, error) = run("prove f32_add --subject scaled --timeout 0", "");
    assert_eq!((status, out.lines().last()), (2, Some("0 proved, 0 wrong, 1 undecided")), "{out}");
    assert!(error.contains("--timeout"), "{error}");
    let (status, _, error) = run("prove f32_div", "");
    assert!(status == 2 && error.contains("--open"), "{error}");
}

#[test]
fn prove_needs_no_solver_to_export_and_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    let without_solver = |arguments| {
        let mut command = subnormal(arguments);
        finish(
            command
                .env("PATH", folder.path())
                .env("XDG_CACHE_HOME", folder.path())
                .current_dir(&folder),
        )
    };
    let (status, _, error) = without_solver("prove rules");
    assert!(status == 2 && error.contains("pip install bitwuzla"), "{error}");
    assert_eq!(without_solver("prove f32_sub --subject quick --export smt").0, 0);
    let lemma =
        fs::read_to_string(folder.path().join("smt/005-f32_add-round-nearest-integer.smt2"));
    assert!(lemma.unwrap().contains("(fp.add RNE (float x0) (float x1))"));
}
