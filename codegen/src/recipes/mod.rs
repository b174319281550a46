//! The ways to do each scalar operation.
//!
//! A recipe is a routine written on the recorder. Running it once, through the
//! [rules table](crate::graph::rules), gives a [`Template`] to copy wherever the operation is used.
//!
//! | Module | Does an operation |
//! |---|---|
//! | `integer` | by softfloat's own routine |
//! | `native` | by the device's instruction, which is right away from subnormals |
//! | `scaled` | by that instruction on operands that are scaled clear of them |
//! | `refined` | by correcting the device's quotient or root |
//! | `approximate` | within Vulkan's error bound |
//! | `device` | by the device's instruction for binary16 or binary64 |
//! | `call` | which is an elementary function, by a fast path and an accurate one |
//!
//! `integer` serves every format, and those between it and `device` only binary32.

pub(crate) mod approximate;
mod call;
pub(crate) mod device;
mod elementary;
mod integer;
mod native;
pub(crate) mod refined;
mod scaled;
mod words;

pub use call::Call;

use std::sync::{Arc, PoisonError, RwLock};

use subnormal::format::Format;
use subnormal::machine::Word;
use subnormal::{Env, Rounding};

use crate::graph::rules::Dialect;
use crate::graph::{Bits, Graph, Op, Recorder, Truth, Value};
use crate::{Operation, Template};

/// Everything but the operation that decides what a template looks like.
///
/// The default is for binary32, keeps subnormals, rounds to nearest and uses only integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Method {
    /// The format of the floats.
    pub format: Format,
    /// Whether subnormal operands and results become zeros.
    pub flush: bool,
    /// How arithmetic rounds.
    pub rounding: Rounding,
    /// What the device's own arithmetic is good for.
    pub fpu: Fpu,
    /// Whether the device's `Fma` rounds once.
    pub fused: bool,
    /// The integer operations that may be used.
    pub dialect: Dialect,
}

/// What a device's add, multiply and compare are known to get right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Fpu {
    /// Nothing.
    #[default]
    Untrusted,
    /// Everything to nearest-even, except that any subnormal may become a zero of either sign.
    Flushing,
    /// Everything, in the method's own modes.
    Exact,
}

impl Default for Method {
    fn default() -> Self {
        Self {
            format: Format::SINGLE,
            flush: false,
            rounding: Rounding::NearestEven,
            fpu: Fpu::Untrusted,
            fused: false,
            dialect: Dialect::default(),
        }
    }
}

impl Method {
    /// Whether it is for binary32.
    pub fn is_single(self) -> bool {
        self.format == Format::SINGLE
    }

    /// Whether code by this path may have the device's own arithmetic in it.
    pub(crate) fn uses_fpu(self, path: Path) -> bool {
        match self.fpu {
            Fpu::Untrusted => false,
            Fpu::Flushing => self.is_single() || path == Path::Native,
            Fpu::Exact => true,
        }
    }

    fn env(self, rounding: Rounding) -> Env {
        Env { rounding, flush_inputs: self.flush, flush_outputs: self.flush, ..Env::default() }
    }
}

/// The versions of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Path {
    /// Right for all operands.
    Exact,
    /// An integer routine's fast path.
    Quick,
    /// The device's own arithmetic.
    Native,
}

pub(crate) type Key = (Operation, Method, Path);

/// Templates by what they are of. There are only so many, so a process keeps all that it has recorded.
struct Cache<K>(RwLock<Vec<(K, Arc<Template>)>>);

impl<K: PartialEq> Cache<K> {
    const fn new() -> Self {
        Self(RwLock::new(Vec::new()))
    }

    fn get(&self, key: K, record: impl FnOnce() -> Template) -> Arc<Template> {
        let cache = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, template)) = cache.iter().find(|(known, _)| *known == key) {
            return template.clone();
        }
        drop(cache);
        let template = Arc::new(record());
        self.0.write().unwrap_or_else(PoisonError::into_inner).push((key, template.clone()));
        template
    }
}

impl Template {
    /// The operation for all operands: integer code, or scaled arithmetic where the method's FPU
    /// allows it and it is shorter.
    pub fn exact(operation: Operation, method: Method) -> Arc<Self> {
        Self::cached(operation, method, Path::Exact)
    }

    /// Shorter integer code, which holds only for the common operands.
    pub fn quick(operation: Operation, method: Method) -> Arc<Self> {
        Self::cached(operation, method, Path::Quick)
    }

    /// The device's own arithmetic, which is right only under a [guard](crate::guard). It never holds if
    /// the device has no instruction for the operation.
    pub fn native(operation: Operation, method: Method) -> Arc<Self> {
        Self::cached(operation, method, Path::Native)
    }

    pub(crate) fn cached(operation: Operation, method: Method, path: Path) -> Arc<Self> {
        static CACHE: Cache<Key> = Cache::new();
        CACHE.get((operation, method, path), || Self::record(operation, method, path))
    }

    /// Runs a recipe on three inputs. It gives a result, and the condition under which that holds.
    fn of_recipe(
        dialect: Dialect,
        recipe: impl for<'g> FnOnce([Bits<'g>; 3]) -> (Bits<'g>, Truth<'g>),
    ) -> Self {
        let recorder = Recorder::new(Graph::new(dialect));
        let inputs = [0, 1, 2].map(|index| {
            Word(Value::new(&recorder, recorder.borrow_mut().apply(Op::Input(index), &[])))
        });
        let (value, holds) = recipe(inputs);
        Self::extract(&recorder.borrow(), value.0.term, holds.0.term)
    }

    fn record(operation: Operation, method: Method, path: Path) -> Self {
        Self::of_recipe(method.dialect, |inputs| match path {
            Path::Exact => (exact(operation, method, inputs), true.into()),
            Path::Quick => integer::record(operation, method, true, inputs),
            Path::Native => {
                let record = if method.is_single() { native::record } else { device::record };
                record(operation, method, inputs).unwrap_or((inputs[0], false.into()))
            }
        })
    }
}

/// Records the shortest code that is right for all operands.
fn exact<'g>(operation: Operation, method: Method, operands: [Bits<'g>; 3]) -> Bits<'g> {
    use Operation::*;
    let [a, b, _] = operands;
    let native = || native::record(operation, method, operands).map(|(value, _)| value);
    let by_fpu = match operation {
        _ if !method.is_single() => device::for_all_operands(operation, method, operands),
        Approximate(function) => Some(approximate::function(function, method, a, b)),
        ApproximateDiv => Some(approximate::quotient(method, a, b)),
        // No conversion from an integer meets a subnormal.
        FromInteger(..) => (method.fpu != Fpu::Untrusted).then(native).flatten(),
        Add | Sub | Mul | Fma | Div | Sqrt | Fmod | Modulo | Remainder | Neg | Abs | Sign
        | Saturate | Min | Max | Compare(_) | Integral(_) | Ldexp | FrexpFraction | FrexpPower
        | ModfFraction | Narrow(..) | Widen(_) | ToDouble(_) | FromDouble(_) | ToInteger(..) => {
            match method.fpu {
                Fpu::Exact => native(),
                Fpu::Flushing if !method.flush => scaled::record(operation, method.fused, operands),
                Fpu::Flushing | Fpu::Untrusted => None,
            }
        }
    };
    by_fpu.unwrap_or_else(|| integer::record(operation, method, false, operands).0)
}
