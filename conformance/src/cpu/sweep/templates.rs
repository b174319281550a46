//! The pass's templates as kernels of a sweep.

use subnormal::Env;
use subnormal_codegen as codegen;

use super::Runner;
use crate::cpu::recorded::{Code, Program, counterparts};
use crate::oracle::operation::{Answer, INPUT_WORDS, Operation, input_words};

/// The code for one word of a result. As in a shader, the exact code stands in for a quick or
/// guarded template wherever that does not hold.
struct Routine {
    first: Program,
    fallback: Program,
}

impl Routine {
    fn new(code: Code, operation: codegen::Operation, env: Env) -> Option<Self> {
        let first = Program::new(&code.template(operation, env)?);
        Some(Self { first, fallback: Program::new(&code.fallback(operation, env)) })
    }

    fn run(&self, columns: &[&[u32]], results: &mut [u32]) {
        if !self.first.run(columns, results) {
            self.fallback.run(columns, results);
            self.first.run(columns, results);
        }
    }
}

pub(super) fn kernel(code: Code, operation: Operation, env: Env) -> Option<Runner> {
    let routines = if let Some([first, fallback]) = code.function(operation, env) {
        vec![Routine { first: Program::new(&first), fallback: Program::new(&fallback) }]
    } else {
        let routines =
            counterparts(operation, env).into_iter().map(|word| Routine::new(code, word, env));
        routines.collect::<Option<Vec<_>>>().filter(|routines| !routines.is_empty())?
    };
    if operation.fits_words() {
        // A template extends a narrow integer to a word, and the oracles don't.
        let mask = u32::MAX >> (32 - operation.results()[0].width());
        let extended = operation.converts_to_integer() && mask != u32::MAX;
        return Some(Runner::Words(Box::new(move |columns, results| {
            routines[0].run(columns, results);
            if extended {
                results.iter_mut().for_each(|result| *result &= mask);
            }
            0
        })));
    }
    Some(Runner::Cases(Box::new(move |cases, outcomes| {
        let columns: [Vec<_>; INPUT_WORDS] = std::array::from_fn(|i| {
            cases.iter().map(|&[a, ..]| input_words([a, 0, 0])[i]).collect()
        });
        let mut words = vec![0; cases.len()];
        outcomes.fill(Answer::default());
        for routine in routines.iter().rev() {
            routine.run(&columns.each_ref().map(Vec::as_slice), &mut words);
            for (outcome, &word) in outcomes.iter_mut().zip(&words) {
                outcome.bits = outcome.bits << 32 | u64::from(word);
            }
        }
        if operation.results().len() == 2 {
            for Answer { bits, second, .. } in outcomes {
                (*bits, *second) = (*bits >> 32, *bits & u64::from(u32::MAX));
            }
        }
    })))
}
