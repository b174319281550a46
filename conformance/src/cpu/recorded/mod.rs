//! The code that the pass emits, by the names that sweeps and proofs give it.
//!
//! ```
//! use subnormal::Env;
//! use subnormal_conformance::cpu::recorded::Code;
//! use subnormal_codegen::Operation;
//!
//! let add = Code::SCALED.template(Operation::Add, Env::default()).unwrap();
//! assert_eq!(add.evaluate(&[1, 2]), Some(3));
//! assert_eq!(Code::SCALED.template(Operation::Sqrt, Env::default()), None);
//! ```

mod device;

use std::sync::Arc;

pub(crate) use device::OUTCOMES;
pub use device::Program;
use subnormal::format::Format;
use subnormal::routines::Integer;
use subnormal::{Env, Rounding};
use subnormal_codegen::graph::rules::Dialect;
use subnormal_codegen::graph::{Op, Term};
use subnormal_codegen::{self as codegen, Call, Elementary, Fpu, Method, Part, Relation, Template};

use crate::oracle::operation::{Kind, Operation, Type};

/// What the pass emits without a target.
const PORTABLE: Dialect = Dialect { find_msb: true, ..BASIC };
const BASIC: Dialect =
    Dialect { wide_multiply: false, leading_zeros: false, find_msb: false, integer_sign: false };
const VULKAN: Dialect = Dialect { wide_multiply: true, integer_sign: true, ..PORTABLE };
const OPENCL: Dialect = Dialect { wide_multiply: true, leading_zeros: true, ..BASIC };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Version {
    Exact,
    Quick,
    Guarded,
}

/// One way in which the pass writes operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code {
    /// Its name for `--subject`.
    pub name: &'static str,
    path: Version,
    fpu: Fpu,
    fused: bool,
    dialect: Dialect,
}

impl Code {
    /// The integer routines, as they are without a target.
    pub const INTEGER: Self = Self {
        name: "integer",
        path: Version::Exact,
        fpu: Fpu::Untrusted,
        fused: false,
        dialect: PORTABLE,
    };
    /// The same for a Vulkan driver, which has a wide multiply.
    pub const INTEGER_VULKAN: Self =
        Self { name: "integer-vulkan", dialect: VULKAN, ..Self::INTEGER };
    /// The same for a target that avoids `FindUMsb` too.
    pub const INTEGER_BASIC: Self = Self { name: "integer-basic", dialect: BASIC, ..Self::INTEGER };
    /// The same in an OpenCL kernel.
    pub const INTEGER_OPENCL: Self =
        Self { name: "integer-opencl", dialect: OPENCL, ..Self::INTEGER };
    /// The integer routines' quick runs, for a Vulkan driver.
    pub const QUICK: Self = Self { name: "quick", path: Version::Quick, ..Self::INTEGER_VULKAN };
    /// Scaled native arithmetic.
    pub const SCALED: Self = Self { name: "scaled", fpu: Fpu::Flushing, ..Self::INTEGER_VULKAN };
    /// The same on a device that fuses `Fma`.
    pub const SCALED_FUSED: Self = Self { name: "scaled-fused", fused: true, ..Self::SCALED };
    /// Native arithmetic under a guard.
    pub const GUARDED: Self =
        Self { name: "guarded", path: Version::Guarded, ..Self::SCALED_FUSED };

    /// Every kind of code.
    pub const ALL: [Self; 8] = [
        Self::INTEGER,
        Self::INTEGER_VULKAN,
        Self::INTEGER_BASIC,
        Self::INTEGER_OPENCL,
        Self::QUICK,
        Self::SCALED,
        Self::SCALED_FUSED,
        Self::GUARDED,
    ];

    /// The template for an operation in the rounding and flush modes of `env`. `None` if there is
    /// no code of this kind for them, so that the pass would use the integer routine.
    pub fn template(self, operation: codegen::Operation, env: Env) -> Option<Template> {
        let native = self.fpu != Fpu::Untrusted;
        if env.flush_inputs != env.flush_outputs || native && env.rounding != Rounding::NearestEven
        {
            return None;
        }
        let template = match self.path {
            Version::Exact => self.fallback(operation, env),
            Version::Quick => Template::clone(&Template::quick(operation, self.method(env))),
            Version::Guarded => Template::guarded(operation, self.method(env)),
        };
        let has_own_code = match self.path {
            Version::Exact => !native || template.nodes.iter().any(|node| is_native(node.op)),
            Version::Quick | Version::Guarded => matches!(template.holds, Term::Node(_)),
        };
        has_own_code.then_some(template)
    }

    /// The code for a correctly rounded function of binary32, and the code that runs where that does not
    /// hold. The `quick` and `guarded` kinds are its fast paths, and the integer kinds its accurate one.
    pub fn function(self, operation: Operation, env: Env) -> Option<[Arc<Template>; 2]> {
        let call = Call::new(elementary(operation)?, self.method(env));
        let first = match (self.path, self.fpu) {
            _ if env.flush_inputs != env.flush_outputs => return None,
            (Version::Exact, Fpu::Untrusted) => call.accurate_path(),
            (Version::Quick, _) => call.fast_path(),
            (Version::Guarded, _) if env.rounding == Rounding::NearestEven => call.fast_path(),
            (Version::Exact | Version::Guarded, _) => return None,
        };
        Some([first, call.accurate_path()])
    }

    /// The code that runs where the [`template`](Self::template) does not hold.
    pub fn fallback(self, operation: codegen::Operation, env: Env) -> Template {
        Template::clone(&Template::exact(operation, self.method(env)))
    }

    pub(crate) fn method(self, env: Env) -> Method {
        let Self { fpu, fused, dialect, .. } = self;
        Method {
            flush: env.flush_inputs,
            rounding: env.rounding,
            fpu,
            fused,
            dialect,
            ..Method::default()
        }
    }
}

/// Whether it is one of the device's exact float instructions.
pub(crate) fn is_native(op: Op) -> bool {
    use Op::*;
    matches!(op, FNeg | FAdd | FSub | FMul | FFma | FCompare(_) | SToF | UToF)
}

/// The pass's name for a function of binary32.
fn elementary(operation: Operation) -> Option<Elementary> {
    macro_rules! named {
        ($($same:ident),*; $($kind:ident = $function:ident),*) => {
            match operation.kind() {
                $(Kind::$same => Elementary::$same,)*
                $(Kind::$kind => Elementary::$function,)*
                _ => return None,
            }
        };
    }
    let function = named!(
        Exp, Exp2, Exp10, Log2, Log10, Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Asinh,
        Acosh, Atanh, Cbrt, Hypot;
        ExpM1 = Expm1, Ln = Log, Ln1p = Log1p, Powf = Pow, Rsqrt = InverseSqrt
    );
    (operation.format() == Type::F32).then_some(function)
}

/// The pass's operation for each word of an operation's result, the lowest first. There are none
/// for what no shader instruction does.
pub fn counterparts(operation: Operation, env: Env) -> Vec<codegen::Operation> {
    use Operation as O;
    use codegen::Operation::*;
    let (rounding, flush) = (env.rounding, env.flush_inputs);
    let parts = [Part::Low, Part::High];
    let to = |integer| ToInteger(integer, rounding, Part::Low);
    vec![match operation {
        O::Add => Add,
        O::Sub => Sub,
        O::Mul => Mul,
        O::MulAdd => Fma,
        O::Div => Div,
        O::Sqrt => Sqrt,
        O::Rem => Remainder,
        O::Fmod => Fmod,
        O::RoundToInt => Integral(rounding),
        O::Scalbn => Ldexp,
        O::Sign => Sign,
        O::Saturate => Saturate,
        // A shader's negation flushes, and a CPU's never does.
        O::Neg if !flush => Neg,
        O::Abs if !flush => Abs,
        O::Eq => Compare(Relation::EQUAL),
        O::Lt => Compare(Relation::LESS),
        O::Le => Compare(Relation::LESS.or(Relation::EQUAL)),
        O::MinimumNumber => Min,
        O::MaximumNumber => Max,
        O::ToF16 => Narrow(Format::HALF, rounding),
        O::ToBf16 => Narrow(Format::BFLOAT, rounding),
        O::FromF16 => Widen(Format::HALF),
        O::FromBf16 => Widen(Format::BFLOAT),
        O::FromF64 => FromDouble(rounding),
        O::ToI16 => to(Integer::I16),
        O::ToU16 => to(Integer::U16),
        O::ToI32 => to(Integer::I32),
        O::ToU32 => to(Integer::U32),
        O::FromI32 => FromInteger(Integer::I32, rounding),
        O::FromU32 => FromInteger(Integer::U32, rounding),
        O::FromI64 => FromInteger(Integer::I64, rounding),
        O::FromU64 => FromInteger(Integer::U64, rounding),
        O::ToI64 => return parts.map(|part| ToInteger(Integer::I64, rounding, part)).into(),
        O::ToU64 => return parts.map(|part| ToInteger(Integer::U64, rounding, part)).into(),
        O::ToF64 => return parts.map(ToDouble).into(),
        O::Frexp => return vec![FrexpPower, FrexpFraction],
        O::Modf => return vec![Integral(Rounding::TowardZero), ModfFraction],
        _ => return Vec::new(),
    }]
}
