//! Runs the variants of one kernel on the same cases, and judges each result.

use subnormal::F32;
use subnormal_lowering::Denorm;
use subnormal_vulkan::{Device, Error, Job};

use super::instruction::{Instruction, Precision, Reference};
use super::rules::{Rules, meets_subnormals};
use super::{Example, Finding, Map, Mode, Plan, Tally};
use crate::device::arithmetic::{Host, float};
use crate::device::kernel::GROUP;
use crate::oracle::cases::Cases;
use crate::oracle::operation::{INPUT_WORDS, Operands, Type, input_words};

/// The cases in one dispatch.
const BATCH: usize = 1 << 14;
/// The examples kept of allowed results, and of forbidden ones.
const EXAMPLES: usize = 3;

/// A module to run, and the rules that Vulkan holds it to.
#[derive(PartialEq)]
pub(super) struct Subject {
    pub module: Vec<u32>,
    pub rules: Rules,
    pub is_native: bool,
}

struct Trial<'a> {
    instruction: &'a Instruction,
    mode: Mode,
    subject: &'a Subject,
    job: Job<'a>,
    tally: Tally,
}

impl Trial<'_> {
    /// Whether IEEE 754 and SPIR-V together fix the result of a case.
    fn is_fixed(&self, operands: Operands) -> bool {
        let instruction = self.instruction;
        !matches!(instruction.precision, Precision::Formula(_))
            && (instruction.defined)(operands.map(float))
            && (self.mode.denorm == Denorm::Preserve
                || !meets_subnormals(instruction, operands, self.mode.round))
    }

    /// Any NaN matches any other, except that lowered arithmetic must give the default one.
    fn is_right(&self, expected: u64, got: u64) -> bool {
        let instruction = self.instruction;
        let computes =
            !self.subject.is_native && instruction.rounds() && instruction.result == Type::F32;
        let is_odd_nan = computes && float(got).is_nan() && got != u64::from(F32::NAN.to_bits());
        instruction.same(expected, got) && !is_odd_nan
    }

    /// Notes the error of an elementary function.
    fn measure(&mut self, operands: Operands, got: u64) {
        let (instruction, floats) = (self.instruction, operands.map(float));
        if let Reference::Function(truth) = instruction.reference
            && self.mode == Mode::ALL[0]
            && (instruction.defined)(floats)
        {
            let truth = truth(floats[0].into(), floats[1].into());
            let ulps = self.tally.ulps.get_or_insert_default();
            ulps.add(&floats[..instruction.operands.len()], truth, float(got));
        }
    }

    #[cold]
    fn differs(&mut self, operands: Operands, expected: u64, got: u64) {
        let instruction = self.instruction;
        let wrong = !self.subject.is_native || self.is_fixed(operands);
        let allowed = self.subject.rules.allow(instruction, operands, got);
        let tally = &mut self.tally;
        tally.forbidden += u64::from(!allowed);
        if wrong {
            tally.wrong += 1;
            tally.map.add(instruction.operands, operands);
        } else {
            tally.free += 1;
        }
        let alike = tally.examples.iter().filter(|example| example.allowed == allowed).count();
        if (wrong || !allowed) && alike < EXAMPLES {
            let hex = |ty: Type, bits: u64| format!("{bits:0digits$X}", digits = ty.digits());
            tally.examples.push(Example {
                operands: instruction
                    .operands
                    .iter()
                    .zip(operands)
                    .map(|(&ty, bits)| hex(ty, bits))
                    .collect(),
                expected: hex(instruction.result, expected),
                got: hex(instruction.result, got),
                allowed,
            });
        }
    }

    fn batch(&mut self, cases: &[Operands], inputs: &[u32], expected: &[u64]) -> Result<(), Error> {
        self.job.write(0)[..inputs.len()].copy_from_slice(inputs);
        self.job.dispatch(cases.len().div_ceil(GROUP) as u32)?;
        let outputs = self.job.read(1);
        let results: Vec<u64> = match self.instruction.result.width() {
            64 => outputs
                .as_chunks()
                .0
                .iter()
                .map(|&[low, high]| u64::from(high) << 32 | u64::from(low))
                .collect(),
            _ => outputs.iter().map(|&word| word.into()).collect(),
        };
        for (at, (&expected, got)) in expected.iter().zip(results).enumerate() {
            if !self.is_right(expected, got) {
                self.differs(cases[at], expected, got);
            }
            self.measure(cases[at], got);
        }
        Ok(())
    }
}

/// Returns where the cases lay, and an outcome for each subject. Equal subjects share one run.
pub(super) fn run(
    device: &Device,
    plan: &Plan,
    instruction: &Instruction,
    mode: Mode,
    subjects: Vec<Result<Subject, String>>,
) -> Result<(Map, Vec<Finding>), Error> {
    let (inputs, outputs) = (
        vec![0; BATCH * INPUT_WORDS],
        vec![0; BATCH * instruction.result.width().div_ceil(32) as usize],
    );
    let mut trials: Vec<Trial> = Vec::new();
    for subject in subjects.iter().flatten() {
        if trials.iter().all(|trial| trial.subject != subject) {
            let job = device.prepare(&subject.module, &[&inputs, &outputs])?;
            trials.push(Trial { instruction, mode, subject, job, tally: Tally::default() });
        }
    }

    let host = Host { flush: mode.denorm == Denorm::Flush, ..Host::shader(mode.round) };
    let arity = instruction.operands.len();
    let mut stream = Cases::new(instruction.cases, plan.seed).take(if trials.is_empty() {
        0
    } else {
        plan.cases
    });
    let mut tried = Map::default();
    loop {
        let mut cases: Vec<_> = stream.by_ref().take(BATCH).collect();
        if cases.is_empty() {
            break;
        }
        for case in &mut cases {
            case[arity..].fill(0);
            tried.add(instruction.operands, *case);
        }
        let inputs: Vec<_> = cases.iter().map(|&case| input_words(case)).collect();
        let expected: Vec<_> = cases.iter().map(|&case| instruction.expected(host, case)).collect();
        trials
            .iter_mut()
            .try_for_each(|trial| trial.batch(&cases, inputs.as_flattened(), &expected))?;
    }

    let outcome = |subject: &Result<Subject, String>| match subject {
        Ok(subject) => {
            let trial = trials.iter().find(|trial| trial.subject == subject);
            Finding::Results(trial.expect("every subject has a trial").tally.clone())
        }
        Err(reason) => Finding::NotRun(reason.clone()),
    };
    Ok((tried, subjects.iter().map(outcome).collect()))
}

#[test]
fn a_pass_that_changed_nothing_would_be_caught() {
    let instruction = Instruction::named("OpFMul").unwrap()[0];
    let rules = Rules { denorm: Some(Denorm::Preserve), round: None, signed_zero_inf_nan: false };
    let subject = Subject { module: instruction.kernel(&[]), rules, is_native: false };
    let (device, plan) =
        (subnormal_testkit::flushing_devices()[0], Plan { cases: 1000, ..Plan::default() });
    let (_, outcomes) = run(device, &plan, instruction, Mode::ALL[0], vec![Ok(subject)]).unwrap();
    assert!(
        matches!(&outcomes[..], [Finding::Results(tally)] if tally.wrong > 0 && tally.forbidden > 0)
    );
}
