//! A slice of every sweep, and the sweep's own bookkeeping.

use std::sync::atomic::{AtomicU64, Ordering};

use subnormal::{Arch, Env};
use subnormal_conformance::cpu::sweep::{
    BLOCK, Error, Job, Merger, Results, Runner, Shard, Space, Subject, Sweep,
};
use subnormal_conformance::oracle::environment::ROUNDINGS;
use subnormal_conformance::oracle::operation::{Operation, flag};

fn finish(mut sweep: Sweep) -> Results {
    while sweep.step().is_some() {}
    sweep.results().clone()
}

fn halves(subject: &Subject, shard: &str) -> Sweep {
    let job = |operation| Job::new(operation, Env::new(Arch::X86), subject, Space::All).unwrap();
    Sweep::new([Operation::FromF16, Operation::FromI16].map(job).into(), shard.parse().unwrap())
}

/// Wrong in its result for one input, and in its flags for another.
const FAULTY_SCALAR: Subject = Subject {
    kernel: |operation, env| {
        Some(Runner::Cases(Box::new(move |cases, outcomes| {
            for (&case, outcome) in cases.iter().zip(outcomes) {
                *outcome = operation.eval(env, case);
                outcome.bits ^= u64::from(case[0] == 0x3C00);
                outcome.flags |= u8::from(case[0] == 0xC000) * flag::OVERFLOW;
            }
        })))
    },
    ..Subject::SCALAR
};

const FAULTY_BATCH: Subject = Subject {
    kernel: |operation, env| {
        Some(Runner::Words(Box::new(move |columns, results| {
            let each = columns[0].iter().zip(results).map(|(&operand, result)| {
                let outcome = operation.eval(env, [operand.into(), 0, 0]);
                *result = outcome.bits as u32 ^ u32::from(operand == 0x3C00);
                outcome.flags | (u8::from(operand == 0xC000) * flag::OVERFLOW)
            });
            each.fold(0, |all, flags| all | flags)
        })))
    },
    ..Subject::SCALAR
};

#[test]
fn a_slice_of_every_sweep_is_right() {
    for &operation in Operation::ALL {
        for &space in Space::of(operation) {
            let modes = if operation.rounds() { &ROUNDINGS[..] } else { &ROUNDINGS[..1] };
            let envs = modes.iter().map(|&(_, rounding)| Env { rounding, ..Env::new(Arch::X86) });
            let jobs = envs.flat_map(|env| {
                Subject::ALL
                    .iter()
                    .filter_map(move |subject| Job::new(operation, env, subject, space))
            });
            let blocks = if Operation::BINARY32.contains(&operation) { 4 } else { 1 };
            let shard = format!("2/{}", space.blocks(operation) / blocks).parse().unwrap();
            let results = finish(Sweep::new(jobs.collect(), shard));
            assert!(!results.jobs.is_empty());
            for job in results.jobs {
                assert_eq!((job.tally.done, job.tally.wrong), (blocks, 0), "{job:#?}");
            }
        }
    }
}

#[test]
fn one_wrong_bit_or_flag_is_found_with_the_command_that_repeats_it() {
    for subject in [&FAULTY_SCALAR, &FAULTY_BATCH] {
        let results = finish(halves(subject, "1/1"));
        assert_eq!(results.jobs.iter().map(|job| job.tally.wrong).collect::<Vec<_>>(), [2, 2]);
        let examples = results.jobs[0].tally.examples.iter();
        let mut seen: Vec<_> = examples.map(|e| [&e.command, &e.found, &e.expected]).collect();
        seen.sort();
        let command = "subnormal eval f16_to_f32 --arch x86 --round nearest";
        assert_eq!(seen[0], [&format!("{command} 3C00"), "3F800001 00", "3F800000 00"]);
        assert_eq!(seen[1], [&format!("{command} C000"), "C0000000 04", "C0000000 00"]);
    }
}

#[test]
fn one_wrong_bit_or_flag_is_found_among_64_bit_results() {
    const FAULTY: Subject = Subject {
        kernel: |operation, env| {
            Some(Runner::Wide(Box::new(move |columns, results| {
                let each = columns[0].iter().zip(results).map(|(&operand, result)| {
                    let outcome = operation.eval(env, [operand, 0, 0]);
                    *result = outcome.bits ^ u64::from(operand == 0x3C00) << 63;
                    outcome.flags | (u8::from(operand == 0xC000) * flag::OVERFLOW)
                });
                each.fold(0, |all, flags| all | flags)
            })))
        },
        ..Subject::SCALAR
    };
    let job =
        Job::new(Operation::named("f16_to_f64").unwrap(), Env::new(Arch::X86), &FAULTY, Space::All);
    let results = finish(Sweep::new(Vec::from_iter(job), Shard::WHOLE));
    let mut found: Vec<_> = results.jobs[0].tally.examples.iter().map(|e| &e.found).collect();
    found.sort();
    assert_eq!(found, ["BFF0000000000000 00", "C000000000000000 04"]);
}

#[test]
fn subjects_that_share_an_oracle_keep_their_own_tallies() {
    let subjects = [&FAULTY_BATCH, &Subject::SCALAR, &FAULTY_SCALAR];
    let job = |subject| Job::new(Operation::FromI16, Env::new(Arch::X86), subject, Space::All);
    let mut sweep = Sweep::new(subjects.map(|subject| job(subject).unwrap()).into(), Shard::WHOLE);
    assert_eq!((sweep.step(), sweep.step()), (Some(0), None));
    let tallies = sweep.results().jobs.iter().map(|job| (job.tally.cases(), job.tally.wrong));
    assert!(tallies.eq([(1 << 16, 2), (1 << 16, 0), (1 << 16, 2)]));
}

#[test]
fn shards_cover_each_case_once_and_a_missing_one_is_noticed() {
    for count in [2, 3, 7, 20] {
        let part = |index| finish(halves(&FAULTY_SCALAR, &format!("{index}/{count}")));
        let mut merger = Merger::new(part(0));
        for index in 1..count {
            assert_eq!(merger.missing().next(), format!("{index}/{count}").parse().ok());
            merger.add(part(index)).unwrap();
        }
        assert_eq!(merger.missing().count(), 0);
        assert!(
            merger.jobs().iter().all(|job| (job.tally.cases(), job.tally.wrong) == (1 << 16, 2))
        );
        assert!(matches!(merger.add(part(count)), Err(Error::Duplicate(_))));
    }
    for bad in ["1", "3/2", "0/0", "-1/2", "a/b", "1/2/3"] {
        assert!(bad.parse::<Shard>().is_err(), "{bad}");
    }
}

#[test]
fn an_interrupted_sweep_resumes_where_it_stopped() {
    let mut first = halves(&FAULTY_SCALAR, "1/1");
    assert_eq!(first.step(), Some(0));
    let saved = Results::from_json(&serde_json::to_string(first.results()).unwrap()).unwrap();
    assert_eq!(Merger::new(saved.clone()).missing().count(), 1);

    let mut second = halves(&FAULTY_SCALAR, "1/1");
    second.resume(saved.clone()).unwrap();
    assert_eq!((second.step(), second.step()), (Some(1), None));
    for job in &second.results().jobs {
        assert_eq!((job.tally.done as usize * BLOCK, job.tally.wrong), (1 << 16, 2));
    }

    assert!(matches!(
        halves(&FAULTY_SCALAR, "1/2").resume(saved.clone()),
        Err(Error::Different(_))
    ));
    let other = Subject { name: "other", ..Subject::SCALAR };
    assert!(matches!(halves(&other, "1/1").resume(saved), Err(Error::Different(_))));
}

#[test]
fn newer_and_damaged_results_are_refused() {
    let text = serde_json::to_string(&finish(halves(&Subject::SCALAR, "1/1"))).unwrap();
    assert!(Results::from_json(&format!("\u{FEFF}{text}\r\n")).is_ok());
    assert!(matches!(Results::from_json(r#"{"version": 2}"#), Err(Error::Version(2))));
    assert!(matches!(Results::from_json(&text[..text.len() / 2]), Err(Error::Malformed(_))));
    for (sound, damaged, cause) in [
        (r#""done":16"#, r#""done":17"#, "more blocks than its shard has"),
        (r#""blocks":16"#, r#""blocks":0"#, "wrong number of `blocks`"),
        (r#""wrong":0"#, r#""wrong":65537"#, "impossible number"),
        (r#"{"done":16"#, r#"{"done":15"#, "do not add up"),
        (r#""all""#, r#""partners""#, "no such space"),
        ("f16_to_f32", "f16_to_f33", "operation \"f16_to_f33\""),
        ("x86", "vax", "environment"),
        ("scalar", "vector", "subject \"vector\""),
        (r#""jobs":["#, r#""jobs":[],"other":["#, "no jobs"),
    ] {
        let error = Results::from_json(&text.replace(sound, damaged)).unwrap_err();
        assert!(error.to_string().contains(cause), "{damaged}: {error}");
    }
}

#[test]
fn a_stored_example_still_repeats_its_case() {
    let mut results = finish(halves(&FAULTY_SCALAR, "1/1"));
    results.jobs[1].tally.examples[0].command = "subnormal eval i16_to_f32 1000 # first".into();
    let read = Results::from_json(&serde_json::to_string(&results).unwrap()).unwrap();
    assert_eq!(read.jobs[0].tally, results.jobs[0].tally);
    assert_eq!(read.jobs[1].tally.examples[0].command, "subnormal eval i16_to_f32 0x1000 # first");
}

/// Stored results count blocks, so a block must hold the same cases in every release.
#[test]
fn the_spaces_hold_the_cases_that_they_held_in_earlier_releases() {
    static DIGEST: AtomicU64 = AtomicU64::new(0);
    const SPY: Subject = Subject {
        kernel: |operation, env| {
            Some(Runner::Cases(Box::new(move |cases, outcomes| {
                let mix = |hash: u64, bits: &u64| {
                    (hash.rotate_left(5) ^ bits).wrapping_mul(0x1_0000_01B3)
                };
                DIGEST.fetch_add(cases.as_flattened().iter().fold(0, mix), Ordering::Relaxed);
                operation.each(env, cases, outcomes);
            })))
        },
        ..Subject::SCALAR
    };
    let digest = |operations: &[Operation]| {
        for &operation in operations {
            for &space in Space::of(operation) {
                let job = Job::new(operation, Env::new(Arch::X86), &SPY, space).unwrap();
                let shard = format!("1/{}", space.blocks(operation) / 16).parse().unwrap();
                finish(Sweep::new(vec![job], shard));
            }
        }
        DIGEST.swap(0, Ordering::Relaxed)
    };
    assert_eq!(digest(Operation::BINARY32), 15_994_416_708_959_122_722, "as in 0.1.0");
    let shapes = "f16_add bf16_scalbn f16_mulAdd bf16_mulAdd f64_add f64_mul f64_mulAdd f64_div f64_sqrt \
                  f64_rem f64_scalbn f64_to_i64 f64_to_f16 i64_to_f64";
    let shapes = shapes.split(' ').map(|name| Operation::named(name).unwrap());
    assert_eq!(digest(&Vec::from_iter(shapes)), 15_058_417_148_052_299_423, "as in 0.2.0");
}
