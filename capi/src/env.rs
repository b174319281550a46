//! The floating-point environment in its C form.

use std::mem::offset_of;

use subnormal::catalog::Modes;
use subnormal::{Arch, Env, Flags, Rounding, Tininess};

use crate::options::SUBNORMAL_ROUND_NEAREST;
use crate::status::{Checked, SubnormalStatus, check, only, pick, read_sized, status};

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
    /// 1 lets the host's FPU do the arithmetic wherever it gives the same bits and flags, which is
    /// faster. The host must then round to nearest and trap nothing.
    pub host_fpu: u32,
}

/// What each value of a field stands for.
const ARCHITECTURES: &[Arch] = {
    use Arch::*;
    &[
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
    ]
};
const ROUNDINGS: &[Rounding] = {
    use Rounding::*;
    &[NearestEven, NearestEven, TowardZero, Down, Up, NearestAway, Odd]
};
const TININESSES: &[Option<Tininess>] =
    &[None, Some(Tininess::BeforeRounding), Some(Tininess::AfterRounding)];

/// A caller's environment, whose fields are read only as an operation needs them. A value that is
/// unknown counts as the default.
#[derive(Clone, Copy)]
pub(crate) struct Unchecked(*mut SubnormalEnv);

impl Unchecked {
    /// # Safety
    /// `env` points to a whole environment, which nothing else uses for as long as this lives.
    #[inline(always)]
    pub unsafe fn new(env: *mut SubnormalEnv) -> Self {
        Self(env)
    }

    #[inline(always)]
    fn fields(self) -> SubnormalEnv {
        // SAFETY: the promise made to `new`.
        unsafe { *self.0 }
    }
}

impl Modes for Unchecked {
    const IS_CALLED: bool = true;

    type Raised = ();

    #[inline(always)]
    fn env(self) -> Env {
        let given = self.fields();
        let reset = Env::new(pick(given.arch, ARCHITECTURES).unwrap_or_default());
        Env {
            rounding: pick(given.round, ROUNDINGS).unwrap_or_default(),
            tininess: pick(given.tininess, TININESSES)
                .unwrap_or_default()
                .unwrap_or(reset.tininess),
            flush_inputs: given.flush & SUBNORMAL_FLUSH_INPUTS != 0,
            flush_outputs: given.flush & SUBNORMAL_FLUSH_OUTPUTS != 0,
            flush_half: given.flush & SUBNORMAL_FLUSH_HALF != 0,
            host_fpu: given.host_fpu == 1,
            ..reset
        }
    }

    #[inline(always)]
    fn raise(self, flags: Flags) {
        // SAFETY: the promise made to `new`.
        unsafe { (*self.0).flags |= u32::from(flags.bits()) };
    }

    #[inline(always)]
    fn is_inexact(self) -> bool {
        self.fields().flags & SUBNORMAL_FLAG_INEXACT != 0
    }

    #[inline(always)]
    fn rounds_to_nearest(self) -> bool {
        self.fields().round <= SUBNORMAL_ROUND_NEAREST
    }
}

/// A copy of the caller's environment, if every field of it is known.
///
/// # Safety
/// `env` is null or points to as many bytes as its `size` says.
#[inline(always)]
pub(crate) unsafe fn read(env: *const SubnormalEnv) -> Checked<SubnormalEnv> {
    check(env, 1)?;
    // SAFETY: the caller's promise, and no byte past `size` is read.
    let given = unsafe {
        if env.cast::<u32>().read() as usize == offset_of!(SubnormalEnv, host_fpu) {
            // The structure of a header that lacks the last field.
            let [size, arch, round, tininess, flush, flags] = env.cast::<[u32; 6]>().read();
            SubnormalEnv { size, arch, round, tininess, flush, flags, host_fpu: 0 }
        } else {
            read_sized(env)?
        }
    };
    pick(given.arch, ARCHITECTURES)?;
    pick(given.round, ROUNDINGS)?;
    pick(given.tininess, TININESSES)?;
    only(given.flush, SUBNORMAL_FLUSH_INPUTS | SUBNORMAL_FLUSH_OUTPUTS | SUBNORMAL_FLUSH_HALF)?;
    only(given.host_fpu, 1)?;
    Ok(given)
}

/// Gives the caller's environment the architecture, the modes and the flags of one that has its
/// architecture's tininess.
///
/// # Safety
/// `env` has passed [`read`].
pub(crate) unsafe fn write(env: *mut SubnormalEnv, from: Env) {
    fn number<T: PartialEq>(values: &[T], value: T) -> u32 {
        values.iter().position(|known| *known == value).expect("every value has a number") as u32
    }
    let flush = (u32::from(from.flush_inputs) * SUBNORMAL_FLUSH_INPUTS)
        | (u32::from(from.flush_outputs) * SUBNORMAL_FLUSH_OUTPUTS)
        | (u32::from(from.flush_half) * SUBNORMAL_FLUSH_HALF);
    // SAFETY: the caller's promise, and every header has had these fields.
    unsafe {
        (*env).arch = number(ARCHITECTURES, from.arch);
        (*env).round = number(ROUNDINGS, from.rounding);
        (*env).tininess = 0;
        (*env).flush = flush;
        (*env).flags = from.flags.bits().into();
    }
}

/// Checks the caller's environment, and runs `work` on a copy. If that succeeds, its flags are kept.
///
/// # Safety
/// `env` is null or points to as many bytes as its `size` says.
#[inline(always)]
pub(crate) unsafe fn under(
    env: *mut SubnormalEnv,
    work: impl FnOnce(&mut SubnormalEnv) -> Checked<()>,
) -> SubnormalStatus {
    status(|| {
        // SAFETY: the caller's promise.
        let mut copy = unsafe { read(env) }?;
        work(&mut copy)?;
        // SAFETY: `read` has checked the pointer, and every header has had this field.
        unsafe { (&raw mut (*env).flags).write(copy.flags) };
        Ok(())
    })
}

impl SubnormalEnv {
    /// Runs `work` on the same environment as Rust has it, and adds the flags that it raises.
    #[inline(always)]
    pub(crate) fn as_env<T>(&mut self, work: impl FnOnce(&mut Env) -> T) -> T {
        // SAFETY: it comes from a reference that outlives it.
        let modes = unsafe { Unchecked::new(self) };
        let mut env = Env { flags: Flags::from_bits(modes.fields().flags as u8), ..modes.env() };
        let result = work(&mut env);
        modes.raise(env.flags);
        result
    }
}

/// Checks an environment, as the functions that are not called `fast` do on every call.
///
/// # Safety
/// `env` is null or points to as many bytes as its `size` says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn subnormal_env_check(env: *const SubnormalEnv) -> SubnormalStatus {
    // SAFETY: the caller's promise.
    status(|| unsafe { read(env) }.map(drop))
}
