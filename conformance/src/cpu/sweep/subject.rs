//! The implementations that a sweep can test.

use subnormal::batch::Level;
use subnormal::{Arch, Env, Rounding};

use super::templates;
use crate::cpu::batch::{self, Call, Word};
use crate::cpu::recorded::Code;
use crate::cpu::testfloat::Tolerance;
use crate::oracle::operation::types::with_float;
use crate::oracle::operation::{Answer, FromBits, IntoBits, Kind, Operands, Operation};

type CaseKernel = dyn Fn(&[Operands], &mut [Answer]) + Sync;
pub(super) type ColumnKernel<W> = dyn Fn(&[&[W]], &mut [W]) -> u8 + Sync;

/// One operation of a subject, in one environment. It takes slices of any length.
pub enum Runner {
    /// Gives each case's result and flags.
    Cases(Box<CaseKernel>),
    /// Gives a word for each case from a column for each operand, and returns the flags of them
    /// all. Checking it is much faster, but the operation must [fit](Operation::fits_words).
    Words(Box<ColumnKernel<u32>>),
    /// The same for an operation that has one result and does not fit.
    Wide(Box<ColumnKernel<u64>>),
}

/// An implementation under test.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    /// Its name for `--subject`.
    pub name: &'static str,
    /// What it makes no promise about.
    pub tolerance: Tolerance,
    /// Its kernel for an operation and an environment, if it has one.
    pub kernel: fn(Operation, Env) -> Option<Runner>,
}

const STRICT: Tolerance = Tolerance { nans: false, invalid_integers: false, flags: false };
/// For interfaces that have no environment, and so no flags and no choice of architecture.
const VALUES: Tolerance = Tolerance { nans: true, invalid_integers: true, flags: true };

impl Subject {
    /// The methods of `Env`.
    pub const SCALAR: Self = Self::new("scalar", STRICT, |operation, env| {
        Some(Runner::Cases(Box::new(move |cases, outcomes| operation.each(env, cases, outcomes))))
    });

    /// Every subject.
    pub const ALL: &[Self] = &[
        Self::SCALAR,
        Self::new("batch", STRICT, |operation, env| on(Level::best(), operation, env)),
        Self::new("portable", STRICT, |operation, env| on(Level::Portable, operation, env)),
        Self::new("avx2", STRICT, |operation, env| on(Level::Avx2, operation, env)),
        Self::new("avx512", STRICT, |operation, env| on(Level::Avx512, operation, env)),
        Self::new("host-fpu", STRICT, |operation, env| {
            (Self::SCALAR.kernel)(operation, Env { host_fpu: true, ..env })
        }),
        Self::new("host-fpu-batch", STRICT, |operation, env| {
            on(Level::best(), operation, Env { host_fpu: true, ..env })
        }),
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
        kernel: fn(Operation, Env) -> Option<Runner>,
    ) -> Self {
        Self { name, tolerance, kernel }
    }
}

/// The kernel that `$make::<W>` gives, for the word `W` that suits the operation.
macro_rules! by_width {
    ($make:ident($operation:ident $(, $argument:expr)*)) => {
        match $operation.fits_words() {
            true => $make($operation $(, $argument)*).map(Runner::Words),
            false => $make($operation $(, $argument)*).map(Runner::Wide),
        }
    };
}

/// The batch form that a sweep tests. Binary32's 64-bit conversions are left out: stored sweeps of
/// them have no batch jobs, and resume only while the same command gives the same jobs.
fn swept_call<W: Word>(operation: Operation) -> Option<Call<W>> {
    W::call(operation)
        .filter(|_| operation.fits_words() || !Operation::BINARY32.contains(&operation))
}

fn on(level: Level, operation: Operation, env: Env) -> Option<Runner> {
    fn make<W: Word>(operation: Operation, env: Env, level: Level) -> Option<Box<ColumnKernel<W>>> {
        let call = swept_call(operation).filter(|_| level.is_available())?;
        Some(Box::new(move |columns, out| batch::run(call, env, level, columns, out)))
    }
    by_width!(make(operation, env, level))
}

/// Whether `env` gives the same numbers as the default environment.
fn is_plain(operation: Operation, env: Env) -> bool {
    use Kind::*;
    let own_rules = match operation.kind() {
        Min | Max => true,
        NegMulAdd | NegMulSub => env.arch == Arch::PowerPc,
        RecipEstimate | RsqrtEstimate | RecipStep | RsqrtStep => {
            matches!(env.arch, Arch::ArmAlternate | Arch::ArmAlternateDefaultNan)
        }
        _ => false,
    };
    env.rounding == Rounding::NearestEven
        && !(env.flush_inputs || env.flush_outputs || env.flush_half)
        && (!own_rules || env.arch == Env::default().arch)
}

/// The functions of `batch` that take no environment.
fn plain_batch(operation: Operation, env: Env) -> Option<Runner> {
    fn make<W: Word>(operation: Operation) -> Option<Box<ColumnKernel<W>>> {
        let call = swept_call(operation)?;
        Some(Box::new(move |columns, results| {
            call(&mut subnormal::batch::on(Level::best()), columns, results);
            0
        }))
    }
    by_width!(make(operation)).filter(|_| is_plain(operation, env))
}

/// The arithmetic of `F32` and its kin.
fn plain_scalar(operation: Operation, env: Env) -> Option<Runner> {
    fn each<F: FromBits + IntoBits, W: Word>(
        compute: impl Fn([F; 3]) -> F + Sync + 'static,
    ) -> Box<ColumnKernel<W>> {
        Box::new(move |columns, results| {
            let [a, b, c] = [0, 1, 2].map(|i| *columns.get(i).unwrap_or(&columns[0]));
            for (result, ((&a, &b), &c)) in results.iter_mut().zip(a.iter().zip(b).zip(c)) {
                let operands = [a, b, c].map(|word| F::from_bits(word.into_bits()));
                *result = W::from_bits(compute(operands).into_bits());
            }
            0
        })
    }
    fn make<W: Word>(operation: Operation) -> Option<Box<ColumnKernel<W>>> {
        Some(with_float!(operation.format(), F => match operation.kind() {
            Kind::Add => each::<F, W>(|[a, b, _]| a + b),
            Kind::Sub => each::<F, W>(|[a, b, _]| a - b),
            Kind::Mul => each::<F, W>(|[a, b, _]| a * b),
            Kind::Div => each::<F, W>(|[a, b, _]| a / b),
            Kind::Fmod => each::<F, W>(|[a, b, _]| a % b),
            Kind::MulAdd => each::<F, W>(|[a, b, c]| a.mul_add(b, c)),
            Kind::Sqrt => each::<F, W>(|[a, ..]| a.sqrt()),
            _ => return None,
        }))
    }
    by_width!(make(operation)).filter(|_| is_plain(operation, env))
}
