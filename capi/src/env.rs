//! The floating-point environment in its C form.

use subnormal::{Arch, Env, Rounding, Tininess};

use crate::status::{Checked, SubnormalStatus, only, pick, read_sized, status};

/// WebAssembly's deterministic profile.
pub const SUBNORMAL_ARCH_WASM: u32 = 0;
/// x86's SSE and AVX.
pub const SUBNORMAL_ARCH_X86: u32 = 1;
/// Arm, propagating NaNs.
pub const SUBNORMAL_ARCH_ARM: u32 = 2;
/// Arm with FPCR.DN set.
pub const SUBNORMAL_ARCH_ARM_DEFAULT_NAN: u32 = 3;
/// RISC-V.
pub const SUBNORMAL_ARCH_RISCV: u32 = 4;
/// Arm with FPCR.AH set. Flushing inputs is then FPCR.FIZ, and flushing outputs is FPCR.FZ.
pub const SUBNORMAL_ARCH_ARM_ALTERNATE: u32 = 5;
/// Arm with FPCR.AH and FPCR.DN set.
pub const SUBNORMAL_ARCH_ARM_ALTERNATE_DEFAULT_NAN: u32 = 6;
/// PowerPC.
pub const SUBNORMAL_ARCH_POWERPC: u32 = 7;
/// MIPS with FCSR.NAN2008 set, as it always is from Release 6 on.
pub const SUBNORMAL_ARCH_MIPS: u32 = 8;
/// MIPS with FCSR.NAN2008 clear, whose quiet bit is inverted.
pub const SUBNORMAL_ARCH_MIPS_LEGACY: u32 = 9;

/// A result is tiny if its exact value is below the smallest normal number.
pub const SUBNORMAL_TININESS_BEFORE_ROUNDING: u32 = 1;
/// A result is tiny if it is still below when rounded with an unbounded exponent.
pub const SUBNORMAL_TININESS_AFTER_ROUNDING: u32 = 2;

/// Read subnormal operands as zeros: x86's DAZ, and half of Arm's FZ.
pub const SUBNORMAL_FLUSH_INPUTS: u32 = 1 << 0;
/// Replace tiny results with zeros: x86's FTZ, and half of Arm's FZ.
pub const SUBNORMAL_FLUSH_OUTPUTS: u32 = 1 << 1;
/// Flush binary16 operands and results, which the two above leave alone: Arm's FZ16.
pub const SUBNORMAL_FLUSH_HALF: u32 = 1 << 2;

/// The result was rounded.
pub const SUBNORMAL_FLAG_INEXACT: u32 = 1 << 0;
/// The result is tiny, and was rounded or flushed.
pub const SUBNORMAL_FLAG_UNDERFLOW: u32 = 1 << 1;
/// The rounded result would exceed the largest finite number.
pub const SUBNORMAL_FLAG_OVERFLOW: u32 = 1 << 2;
/// Finite operands gave an exact infinity.
pub const SUBNORMAL_FLAG_DIVIDE_BY_ZERO: u32 = 1 << 3;
/// The operation has no meaningful result, or an operand is a signalling NaN.
pub const SUBNORMAL_FLAG_INVALID: u32 = 1 << 4;
/// A subnormal operand was used (x86's D flag) or flushed (Arm's IDC flag).
pub const SUBNORMAL_FLAG_DENORMAL: u32 = 1 << 5;

/// The modes that operations follow, and the flags that they have raised. The caller owns it, and
/// may change any field between calls. Start from `SUBNORMAL_ENV_INIT`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct SubnormalEnv {
    /// `sizeof(SubnormalEnv)`, so that later versions can add fields.
    pub size: u32,
    /// A `SUBNORMAL_ARCH_` value. It decides NaN results, invalid conversions and the like.
    pub arch: u32,
    /// A `SUBNORMAL_ROUND_` value, or 0 for nearest.
    pub round: u32,
    /// A `SUBNORMAL_TININESS_` value, or 0 for the architecture's.
    pub tininess: u32,
    /// `SUBNORMAL_FLUSH_` bits.
    pub flush: u32,
    /// `SUBNORMAL_FLAG_` bits. Operations only ever add to them.
    pub flags: u32,
}

/// Runs `work` under the caller's environment, and adds the flags that it raises.
///
/// # Safety
/// `env` is null or points to as many bytes as its `size` says.
#[inline(always)]
pub(crate) unsafe fn under(
    env: *mut SubnormalEnv,
    work: impl FnOnce(&mut Env) -> Checked<()>,
) -> SubnormalStatus {
    use Arch::*;
    use Rounding::{Down, NearestAway, NearestEven, Odd, TowardZero, Up};
    use Tininess::{AfterRounding, BeforeRounding};
    status(|| {
        // SAFETY: the caller's promise.
        let given = unsafe { read_sized(env) }?;
        let arches: &[_; Arch::ALL.len()] = &[
            Wasm,
            X86,
            Arm,
            ArmDefaultNan,
            RiscV,
            ArmAlternate,
            ArmAlternateDefaultNan,
            PowerPc,
            Mips,
            MipsLegacy,
        ];
        let reset = Env::new(pick(given.arch, arches)?);
        let flush = only(
            given.flush,
            SUBNORMAL_FLUSH_INPUTS | SUBNORMAL_FLUSH_OUTPUTS | SUBNORMAL_FLUSH_HALF,
        )?;
        let roundings = &[NearestEven, NearestEven, TowardZero, Down, Up, NearestAway, Odd];
        let mut modes = Env {
            rounding: pick(given.round, roundings)?,
            tininess: pick(given.tininess, &[None, Some(BeforeRounding), Some(AfterRounding)])?
                .unwrap_or(reset.tininess),
            flush_inputs: flush & SUBNORMAL_FLUSH_INPUTS != 0,
            flush_outputs: flush & SUBNORMAL_FLUSH_OUTPUTS != 0,
            flush_half: flush & SUBNORMAL_FLUSH_HALF != 0,
            ..reset
        };
        work(&mut modes)?;
        // SAFETY: `read_sized` has checked the pointer.
        unsafe { (*env).flags |= u32::from(modes.flags.bits()) };
        Ok(())
    })
}
