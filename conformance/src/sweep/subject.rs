//! The implementations that a sweep can test.

use subnormal::batch::Level;
use subnormal::{Env, F32, Rounding};

use super::templates;
use crate::batch;
use crate::operation::{Operands, Operation, Outcome};
use crate::recorded::Code;
use crate::testfloat::Tolerance;

type CaseKernel = dyn Fn(&[Operands], &mut [Outcome]) + Sync;
type WordKernel = dyn Fn(&[&[u32]], &mut [u32]) -> u8 + Sync;

/// One operation of a subject, in one environment. It takes slices of any length.
pub enum Kernel {
    /// Gives each case's result and flags.
    Cases(Box<CaseKernel>),
    /// Gives a word for each case from a column for each operand, and returns the flags of them
    /// all. Checking it is much faster, but the operation must [fit](Operation::fits_words).
    Words(Box<WordKernel>),
}

/// An implementation under test.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    /// Its name for `--subject`.
    pub name: &'static str,
    /// What it makes no promise about.
    pub tolerance: Tolerance,
    /// Its kernel for an operation and an environment, if it has one.
    pub kernel: fn(Operation, Env) -> Option<Kernel>,
}

const STRICT: Tolerance = Tolerance { nans: false, invalid_integers: false, flags: false };
/// For interfaces that have no environment, and so no flags and no choice of architecture.
const VALUES: Tolerance = Tolerance { nans: true, invalid_integers: true, flags: true };

impl Subject {
    /// The methods of `Env`.
    pub const SCALAR: Self = Self::new("scalar", STRICT, |operation, env| {
        Some(Kernel::Cases(Box::new(move |cases, outcomes| operation.each(env, cases, outcomes))))
    });

    /// Every subject.
    pub const ALL: &[Self] = &[
        Self::SCALAR,
        Self::new("batch", STRICT, |operation, env| on(Level::best(), operation, env)),
        Self::new("portable", STRICT, |operation, env| on(Level::Portable, operation, env)),
        Self::new("avx2", STRICT, |operation, env| on(Level::Avx2, operation, env)),
        Self::new("avx512", STRICT, |operation, env| on(Level::Avx512, operation, env)),
        Self::new("plain-scalar", VALUES, plain_scalar),
        Self::new("plain-batch", VALUES, plain_batch),
        Self::recorded::<0>(),
        Self::recorded::<1>(),
        Self::recorded::<2>(),
        Self::recorded::<3>(),
        Self::recorded::<4>(),
        Self::recorded::<5>(),
        Self::recorded::<6>(),
        Self::recorded::<7>(),
    ];

    /// The templates of one of [`Code::ALL`].
    const fn recorded<const CODE: usize>() -> Self {
        Self::new(Code::ALL[CODE].name, VALUES, |operation, env| {
            templates::kernel(Code::ALL[CODE], operation, env)
        })
    }

    const fn new(
        name: &'static str,
        tolerance: Tolerance,
        kernel: fn(Operation, Env) -> Option<Kernel>,
    ) -> Self {
        Self { name, tolerance, kernel }
    }
}

fn on(level: Level, operation: Operation, env: Env) -> Option<Kernel> {
    let call = batch::call(operation).filter(|_| level.is_available())?;
    Some(Kernel::Words(Box::new(move |columns, out| batch::run(call, env, level, columns, out))))
}

/// Whether `env` gives the same numbers as the default environment.
fn is_plain(operation: Operation, env: Env) -> bool {
    let own_rules = matches!(operation, Operation::Min | Operation::Max);
    env.rounding == Rounding::NearestEven
        && !(env.flush_inputs || env.flush_outputs)
        && (!own_rules || env.arch == Env::default().arch)
}

/// The functions of `batch` that take no environment.
fn plain_batch(operation: Operation, env: Env) -> Option<Kernel> {
    let call = batch::call(operation).filter(|_| is_plain(operation, env))?;
    Some(Kernel::Words(Box::new(move |columns, results| {
        call(&mut subnormal::batch::on(Level::best()), columns, results);
        0
    })))
}

/// The arithmetic of `F32`.
fn plain_scalar(operation: Operation, env: Env) -> Option<Kernel> {
    fn each(compute: impl Fn([F32; 3]) -> F32 + Sync + 'static) -> Kernel {
        Kernel::Words(Box::new(move |columns, results| {
            let [a, b, c] = [0, 1, 2].map(|i| *columns.get(i).unwrap_or(&columns[0]));
            for (result, ((&a, &b), &c)) in results.iter_mut().zip(a.iter().zip(b).zip(c)) {
                *result = compute([a, b, c].map(F32::from_bits)).to_bits();
            }
            0
        }))
    }
    is_plain(operation, env).then_some(())?;
    Some(match operation {
        Operation::Add => each(|[a, b, _]| a + b),
        Operation::Sub => each(|[a, b, _]| a - b),
        Operation::Mul => each(|[a, b, _]| a * b),
        Operation::Div => each(|[a, b, _]| a / b),
        Operation::Fmod => each(|[a, b, _]| a % b),
        Operation::MulAdd => each(|[a, b, c]| a.mul_add(b, c)),
        Operation::Sqrt => each(|[a, ..]| a.sqrt()),
        _ => return None,
    })
}
