//! Host arithmetic under a shader's float modes: what `probe` and `check` expect of a device.

use subnormal::{Arch, Env, Rounding};
use subnormal_lowering::Round;

use crate::oracle::host::{self, HostFpu};
use crate::oracle::operation::{Operands, Operation};
use crate::oracle::reference;

/// The host's arithmetic in one mode.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Host {
    pub round: Rounding,
    /// Whether subnormal operands and tiny results become zeros, as under x86's DAZ and FTZ.
    pub flush: bool,
}

/// `x`, or a zero of its sign if it is subnormal.
pub(crate) fn flushed(x: f32) -> f32 {
    if x.is_subnormal() { 0f32.copysign(x) } else { x }
}

/// The float whose bits are the low word of `bits`.
pub(crate) fn float(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

impl Host {
    /// Rounds in this way, and keeps subnormals.
    pub const fn rounding(round: Rounding) -> Self {
        Self { round, flush: false }
    }

    /// Rounds as a shader can ask, and keeps subnormals.
    pub const fn shader(round: Round) -> Self {
        Self::rounding(match round {
            Round::Nearest => Rounding::NearestEven,
            Round::Zero => Rounding::TowardZero,
        })
    }

    /// The FPU's result, or the exact reference's if this CPU has no such instruction.
    pub fn eval(self, operation: Operation, operands: Operands) -> u64 {
        let Self { round: rounding, flush } = self;
        // Changing the FPU's mode is slow, so the default mode goes through Rust's own arithmetic.
        let is_default = rounding == Rounding::NearestEven && !flush;
        is_default.then(|| host::nearest(operation, operands)).flatten().unwrap_or_else(|| {
            let env =
                Env { rounding, flush_inputs: flush, flush_outputs: flush, ..Env::new(Arch::X86) };
            match HostFpu::for_env(operation, env) {
                Some(fpu) => fpu.eval(operands).bits,
                None => reference::eval(operation, env, operands).bits,
            }
        })
    }

    pub fn floats(self, operation: Operation, operands: [f32; 3]) -> f32 {
        float(self.eval(operation, operands.map(|x| x.to_bits().into())))
    }

    pub fn add(self, a: f32, b: f32) -> f32 {
        self.floats(Operation::Add, [a, b, 0.0])
    }

    pub fn sub(self, a: f32, b: f32) -> f32 {
        self.floats(Operation::Sub, [a, b, 0.0])
    }

    pub fn mul(self, a: f32, b: f32) -> f32 {
        self.floats(Operation::Mul, [a, b, 0.0])
    }

    pub fn div(self, a: f32, b: f32) -> f32 {
        self.floats(Operation::Div, [a, b, 0.0])
    }

    pub fn fma(self, a: f32, b: f32, c: f32) -> f32 {
        self.floats(Operation::MulAdd, [a, b, c])
    }

    /// Rounds a double.
    pub fn narrow(self, x: f64) -> f32 {
        float(self.eval(Operation::FromF64, [x.to_bits(), 0, 0]))
    }
}
