//! The host's FPU as an oracle.
//!
//! On x86-64 with AVX, FMA and F16C, [`HostFpu`] runs the real instructions in any of four rounding
//! modes, with or without FTZ and DAZ, and reports their flags. On every CPU, [`nearest`] gives
//! plain nearest-even results.
//!
//! ```
//! use subnormal_conformance::oracle::host;
//! use subnormal_conformance::oracle::operation::Operation;
//!
//! assert_eq!(host::nearest(Operation::Add, [1, 2, 0]), Some(3));
//! if let Some(fpu) = host::HostFpu::new(Operation::Mul, host::Mode::default()) {
//!     let outcome = fpu.eval([0x3F7F_FFFF, 0x0080_0000, 0]);
//!     assert_eq!((outcome.bits, outcome.flags), (0x0080_0000, 0x03));
//! }
//! ```

#[cfg(target_arch = "x86_64")]
mod x86;

use subnormal::{Arch, Env, Rounding};

use crate::oracle::operation::{Answer, Kind, Operands, Operation, Type};

/// The rounding modes of the FPU, numbered as in MXCSR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Round {
    /// To nearest, ties to even.
    #[default]
    NearestEven,
    /// Toward negative infinity.
    Down,
    /// Toward positive infinity.
    Up,
    /// Toward zero.
    TowardZero,
}

/// The FPU's controls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mode {
    /// The rounding mode.
    pub round: Round,
    /// DAZ: subnormal operands count as zero.
    pub flush_inputs: bool,
    /// FTZ: tiny results become zero.
    pub flush_outputs: bool,
}

impl Mode {
    /// This mode as a value of MXCSR, with every exception masked and no flag set.
    pub const fn mxcsr(self) -> u32 {
        const MASK_ALL: u32 = 0x1F80;
        MASK_ALL
            | (self.flush_inputs as u32) << 6
            | (self.round as u32) << 13
            | (self.flush_outputs as u32) << 15
    }
}

/// Runs an instruction on each case under an MXCSR value.
type Scalar = fn(u32, &[Operands], &mut [Answer]);
/// Runs an instruction on whole vectors of [`LANES`] words, and returns the flags of them all.
type Packed = fn(u32, [&[u32]; 3], &mut [u32]) -> u8;
const LANES: usize = 8;

/// One instruction of the host's FPU in one mode. The thread's own mode is left as it was.
#[derive(Clone, Copy, Debug)]
pub struct HostFpu {
    mxcsr: u32,
    scalar: Scalar,
    packed: Option<Packed>,
}

impl HostFpu {
    /// Returns `None` if this CPU has no instruction for `operation`, or is not x86-64.
    pub fn new(operation: Operation, mode: Mode) -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        let kernels = x86::kernels(operation);
        #[cfg(not(target_arch = "x86_64"))]
        let kernels = Some(operation).and(None);
        kernels.map(|(scalar, packed)| Self { mxcsr: mode.mxcsr(), scalar, packed })
    }

    /// The instruction that `env` models, if it is an x86 environment that the FPU has.
    pub fn for_env(operation: Operation, env: Env) -> Option<Self> {
        let Env { arch, tininess, flush_inputs, flush_outputs, .. } = env;
        (arch == Arch::X86 && tininess == arch.tininess() && !env.flush_half).then_some(())?;
        let round = match env.rounding {
            Rounding::NearestEven => Round::NearestEven,
            Rounding::Down => Round::Down,
            Rounding::Up => Round::Up,
            Rounding::TowardZero => Round::TowardZero,
            Rounding::NearestAway | Rounding::Odd => return None,
        };
        Self::new(operation, Mode { round, flush_inputs, flush_outputs })
    }

    /// The result and flags of one case.
    pub fn eval(&self, operands: Operands) -> Answer {
        let mut outcome = [Answer::default()];
        self.each(&[operands], &mut outcome);
        outcome[0]
    }

    /// The result and flags of each case.
    ///
    /// # Panics
    /// If the lengths differ.
    pub fn each(&self, cases: &[Operands], outcomes: &mut [Answer]) {
        (self.scalar)(self.mxcsr, cases, outcomes);
    }

    /// The results for one to three columns of operands, and the flags of all of them together.
    /// It is far faster than [`HostFpu::each`], and suits operations on at most 32 bits.
    ///
    /// # Panics
    /// If there is no column, or the lengths differ.
    pub fn map(&self, columns: &[&[u32]], results: &mut [u32]) -> u8 {
        assert!(columns.iter().all(|column| column.len() == results.len()), "unequal lengths");
        let columns = [0, 1, 2].map(|i| *columns.get(i).unwrap_or(&columns[0]));
        let (mut done, mut flags) = (0, 0);
        if let Some(packed) = self.packed {
            done = results.len() / LANES * LANES;
            flags = packed(self.mxcsr, columns, &mut results[..done]);
        }
        for (i, result) in results.iter_mut().enumerate().skip(done) {
            let outcome = self.eval(columns.map(|column| column[i].into()));
            *result = outcome.bits as u32;
            flags |= outcome.flags;
        }
        flags
    }
}

/// The nearest-even result of Rust's own `f32` and `f64` arithmetic, on any CPU, or `None` if Rust
/// lacks the operation. Which NaN it gives is unspecified.
pub fn nearest(operation: Operation, operands: Operands) -> Option<u64> {
    let (from, bits) = (operation.operands()[0], operands[0]);
    macro_rules! compute {
        ($float:ty) => {{
            let [a, b, c] = operands.map(|bits| <$float>::from_bits(bits as _));
            let float = match operation.kind() {
                Kind::Add => a + b,
                Kind::Sub => a - b,
                Kind::Mul => a * b,
                Kind::MulAdd => a.mul_add(b, c),
                Kind::Div => a / b,
                Kind::Sqrt => a.sqrt(),
                Kind::Fmod => a % b,
                Kind::RoundToIntegral | Kind::RoundToIntegralExact => a.round_ties_even(),
                Kind::Convert => match from {
                    Type::F32 => f32::from_bits(bits as u32) as $float,
                    Type::F64 => f64::from_bits(bits) as $float,
                    Type::Signed(_) => from.integer(bits) as i64 as $float,
                    Type::Unsigned(_) => bits as $float,
                    _ => return None,
                },
                Kind::Eq | Kind::EqSignaling => return Some((a == b).into()),
                Kind::Lt | Kind::LtQuiet => return Some((a < b).into()),
                Kind::Le | Kind::LeQuiet => return Some((a <= b).into()),
                _ => return None,
            };
            Some(float.to_bits().into())
        }};
    }
    match if operation.kind() == Kind::Convert { operation.results()[0] } else { from } {
        Type::F32 => compute!(f32),
        Type::F64 => compute!(f64),
        _ => None,
    }
}
