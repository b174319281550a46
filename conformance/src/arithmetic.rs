//! Host arithmetic under a shader's float modes: what `probe` and `check` expect of a device.

use crate::host::{self, Fpu, Mode, Round};
use crate::operation::{Operands, Operation};

/// The host's arithmetic in one mode.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Host {
    pub round: Round,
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
    pub const fn rounding(round: Round) -> Self {
        Self { round, flush: false }
    }

    /// Rounds as a shader can ask, and keeps subnormals.
    pub const fn shader(round: subnormal_lowering::Round) -> Self {
        Self::rounding(match round {
            subnormal_lowering::Round::Nearest => Round::NearestEven,
            subnormal_lowering::Round::Zero => Round::TowardZero,
        })
    }

    pub fn eval(self, operation: Operation, operands: Operands) -> u64 {
        let mode = Mode { round: self.round, flush_inputs: self.flush, flush_outputs: self.flush };
        // Changing the FPU's mode is slow, so the default mode goes through Rust's own arithmetic.
        let plain = || host::nearest(operation, operands);
        let switched = || Fpu::new(operation, mode).map(|fpu| fpu.eval(operands).bits);
        (mode == Mode::default())
            .then(plain)
            .flatten()
            .or_else(switched)
            .expect("an x86-64 host with AVX, FMA and F16C")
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

    /// Rounds an integer. FPUs differ in which widths they convert, so this corrects the nearest.
    pub fn integer(self, n: i128) -> f32 {
        let nearest = n as f32;
        let toward_negative = match self.round {
            Round::NearestEven => return nearest,
            Round::TowardZero => n > 0,
            round => round == Round::Down,
        };
        match (nearest as i128).cmp(&n) {
            std::cmp::Ordering::Greater if toward_negative => nearest.next_down(),
            std::cmp::Ordering::Less if !toward_negative => nearest.next_up(),
            _ => nearest,
        }
    }
}
