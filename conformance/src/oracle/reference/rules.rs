//! What the environment decides: flushing, NaNs, rounding to a format, and flags.

use subnormal::{Arch, Env, Rounding, Tininess};

use super::exact::Exact;
use crate::oracle::operation::{Format, Kind, Operands, Operation, Type, flag};

/// What the reference needs to know of an operation, worked out at compile time.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub kind: Kind,
    /// The types of the first operand and the first result.
    pub types: [Type; 2],
    from: Format,
    to: Format,
    floats: usize,
    to_integer: bool,
}

impl Shape {
    pub const fn of(operation: Operation) -> Self {
        let (operands, result) = (operation.operands(), operation.results()[0]);
        let from = operation.format().format().unwrap();
        let to = if let Some(to) = result.format() { to } else { from };
        let mut floats = 0;
        while floats < operands.len() && operands[floats].format().is_some() {
            floats += 1;
        }
        let to_integer = operation.converts_to_integer();
        Self { kind: operation.kind(), types: [operands[0], result], from, to, floats, to_integer }
    }
}

/// Whether it is Arm with FPCR.AH clear.
fn is_arm(arch: Arch) -> bool {
    matches!(arch, Arch::Arm | Arch::ArmDefaultNan)
}

/// Whether it is Arm with FPCR.AH set.
fn is_alternate(arch: Arch) -> bool {
    matches!(arch, Arch::ArmAlternate | Arch::ArmAlternateDefaultNan)
}

/// One operation in progress.
pub(super) struct Case {
    pub env: Env,
    /// After any negation and flushing.
    pub operands: Operands,
    /// The second result, if the operation has one.
    pub second: u64,
    /// Whether a number was chosen over any NaN operands, and so counts as used.
    pub nans_lost: bool,
    kind: Kind,
    to_integer: bool,
    /// Whether it raises no flags.
    is_silent: bool,
    /// The formats of the floating-point operands and result. Where one side has none, it has the
    /// other's.
    pub from: Format,
    to: Format,
    /// How many of the operands are floating-point numbers. They come first.
    floats: usize,
    flushes_operands: bool,
    flushes_result: bool,
    has_subnormal: bool,
    flags: u8,
}

impl Case {
    #[inline(always)]
    pub fn new(shape: Shape, mut env: Env, mut operands: Operands) -> Self {
        use Kind::*;
        let Shape { kind, from, to, floats, to_integer, .. } = shape;
        let is_silent = is_alternate(env.arch)
            && matches!(kind, RecipEstimate | RsqrtEstimate | RecipStep | RsqrtStep);
        if is_silent {
            env = Env {
                rounding: Rounding::NearestEven,
                flush_inputs: true,
                flush_outputs: true,
                ..env
            };
        }
        let negated: &[usize] = match kind {
            NegMulAdd | RecipStep | RsqrtStep => &[0],
            MulSub => &[2],
            NegMulSub => &[0, 2],
            _ => &[],
        };
        for &index in negated {
            if is_arm(env.arch) || !from.is_nan(operands[index]) {
                operands[index] ^= from.sign();
            }
        }
        let (flushes_operands, flushes_result) = match (kind, from) {
            // No architecture flushes the binary16 side of a conversion, and widening a bfloat16
            // only moves bits, so it has no result to flush.
            (Convert, _) => {
                (env.flush_inputs, env.flush_outputs && to != Format::F16 && from != Format::BF16)
            }
            (_, Format::F16) => (env.flush_half, env.flush_half),
            _ => (env.flush_inputs, env.flush_outputs),
        };
        // These neither flush a subnormal operand nor flag it.
        let raw = matches!(
            kind,
            Neg | Abs | CopySign | Classify | ClassMask | TotalOrder | NextUp | NextDown
        ) || (kind == Convert && from == Format::F16);
        let mut has_subnormal = false;
        for operand in &mut operands[..floats] {
            if !raw && from.exponent(*operand) == 0 && from.fraction(*operand) != 0 {
                has_subnormal = true;
                *operand &= if flushes_operands { from.sign() } else { u64::MAX };
            }
        }
        let (second, flags) = (0, 0);
        Self {
            env,
            operands,
            second,
            nans_lost: false,
            to_integer,
            is_silent,
            kind,
            from,
            to,
            floats,
            flushes_operands,
            flushes_result,
            has_subnormal,
            flags,
        }
    }

    /// All the flags raised.
    #[inline(always)]
    pub fn finish(&self) -> u8 {
        use Kind::*;
        let denormal = match self.env.arch {
            _ if !self.has_subnormal => false,
            arch if is_arm(arch) => self.flushes_operands && self.from != Format::F16,
            arch if arch == Arch::X86 || (is_alternate(arch) && self.from != Format::F16) => {
                let rounds_to_integer =
                    matches!(self.kind, RoundToIntegral | RoundToIntegralExact) || self.to_integer;
                let preempted = self.flags & (flag::INVALID | flag::DIVIDE_BY_ZERO) != 0;
                let beside_nan = self.has_nan() && !self.nans_lost;
                !(self.flushes_operands || rounds_to_integer || preempted || beside_nan)
            }
            _ => false,
        };
        if self.is_silent { 0 } else { self.flags | (u8::from(denormal) * flag::DENORMAL) }
    }

    pub fn is_alternate(&self) -> bool {
        is_alternate(self.env.arch)
    }

    /// Raises `flags` and passes `result` through.
    pub fn raise(&mut self, flags: u8, result: u64) -> u64 {
        self.flags |= flags;
        result
    }

    fn is_signaling(&self, bits: u64) -> bool {
        self.from.is_nan(bits) && !self.from.is_quiet_nan(bits, self.env.arch)
    }

    #[inline(always)]
    pub fn has_nan(&self) -> bool {
        self.operands[..self.floats].iter().any(|&bits| self.from.is_nan(bits))
    }

    #[inline(always)]
    pub fn has_signaling_nan(&self) -> bool {
        self.operands[..self.floats].iter().any(|&bits| self.is_signaling(bits))
    }

    /// The invalid flag if an operand is a signalling NaN.
    #[inline(always)]
    pub fn signal(&self) -> u8 {
        u8::from(self.has_signaling_nan()) * flag::INVALID
    }

    fn sign(&self, negative: bool) -> u64 {
        u64::from(negative) * self.to.sign()
    }

    fn default_nan(&self) -> u64 {
        let negative = self.env.arch == Arch::X86 || self.is_alternate();
        let fraction = self.to.quiet_bit() - u64::from(self.env.arch == Arch::MipsLegacy);
        self.sign(negative) | self.to.infinity() | fraction
    }

    /// The result of an invalid operation.
    pub fn invalid(&mut self) -> u64 {
        self.raise(flag::INVALID, self.default_nan())
    }

    /// The result of an operation with a NaN operand.
    #[inline(always)]
    pub fn nan(&mut self) -> u64 {
        let (from, to) = (self.from, self.to);
        let mut operands = self.operands;
        let operands = &mut operands[..self.floats];
        match self.env.arch {
            Arch::Arm | Arch::Mips if self.kind.is_fused() => operands.rotate_right(1),
            Arch::PowerPc if self.kind.is_fused() => operands.swap(1, 2),
            _ => {}
        }
        let first = operands.iter().find(|&&bits| from.is_nan(bits));
        let chosen = match self.env.arch {
            Arch::X86 | Arch::ArmAlternate | Arch::PowerPc => first,
            Arch::Arm | Arch::Mips => {
                operands.iter().find(|&&bits| self.is_signaling(bits)).or(first)
            }
            _ => None,
        };
        let nan = chosen.map_or(self.default_nan(), |&bits| {
            let payload = bits << (64 - from.fraction_bits) >> (64 - to.fraction_bits);
            self.sign(bits & from.sign() != 0) | to.infinity() | to.quiet_bit() | payload
        });
        self.raise(self.signal(), nan)
    }

    /// The operand, which is no NaN, in the result's format.
    #[inline(always)]
    pub fn convert(&mut self) -> u64 {
        let [bits, ..] = self.operands;
        let number = Exact::decode(self.from, bits);
        if bits & !self.from.sign() == self.from.infinity() {
            return self.sign(number.negative) | self.to.infinity();
        }
        self.round(number)
    }

    /// `number` in the result's format.
    #[inline(always)]
    pub fn round(&mut self, number: Exact) -> u64 {
        let (to, Env { rounding, arch, .. }) = (self.to, self.env);
        let sign = self.sign(number.negative);
        if number.is_zero() {
            return sign;
        }
        let (min_exponent, fraction_bits) = (1 - to.bias(), to.fraction_bits as i32);
        let exponent = number.log2().max(min_exponent);
        let (rounded, inexact) = number.round(exponent - fraction_bits, rounding);
        if rounded.log2() > to.bias() {
            let to_infinity = match rounding {
                Rounding::NearestEven | Rounding::NearestAway => true,
                Rounding::TowardZero | Rounding::Odd => false,
                Rounding::Down => number.negative,
                Rounding::Up => !number.negative,
            };
            let magnitude = to.infinity() - u64::from(!to_infinity);
            return self.raise(flag::OVERFLOW | flag::INEXACT, sign | magnitude);
        }
        let unbounded = || number.round(number.log2() - fraction_bits, rounding).0;
        let tiny = number.log2() < min_exponent
            && (self.env.tininess == Tininess::BeforeRounding || unbounded().log2() < min_exponent);
        if tiny && self.flushes_result {
            return self.raise(flag::UNDERFLOW | (u8::from(!is_arm(arch)) * flag::INEXACT), sign);
        }
        let flags = u8::from(inexact) * (flag::INEXACT | (u8::from(tiny) * flag::UNDERFLOW));
        let binades = (exponent - min_exponent) as u64;
        self.raise(flags, sign | (binades * to.min_normal() + rounded.significand as u64))
    }
}
