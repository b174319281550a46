//! An environment to and from the control and status registers of real CPUs.

use subnormal::Env;

use crate::env::{SubnormalEnv, read, write};
use crate::status::{SUBNORMAL_ERROR_VALUE, SubnormalStatus, check, status};

/// Sets the architecture, the modes and the flags from x86's MXCSR.
///
/// # Safety
/// `env` is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn subnormal_env_from_mxcsr(
    env: *mut SubnormalEnv,
    mxcsr: u32,
) -> SubnormalStatus {
    // SAFETY: the caller's promise.
    unsafe { load(env, Some(Env::from_mxcsr(mxcsr))) }
}

/// Sets the architecture, the modes and the flags from AArch64's FPCR and FPSR. AHP, and FIZ with
/// neither AH nor FZ, are not modelled and give `SUBNORMAL_ERROR_VALUE`.
///
/// # Safety
/// `env` is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn subnormal_env_from_fpcr(
    env: *mut SubnormalEnv,
    fpcr: u32,
    fpsr: u32,
) -> SubnormalStatus {
    // SAFETY: the caller's promise.
    unsafe { load(env, Env::from_fpcr(fpcr, fpsr)) }
}

/// Sets the architecture, the mode and the flags from RISC-V's `fcsr`. A reserved rounding mode
/// gives `SUBNORMAL_ERROR_VALUE`.
///
/// # Safety
/// `env` is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn subnormal_env_from_fcsr(
    env: *mut SubnormalEnv,
    fcsr: u32,
) -> SubnormalStatus {
    // SAFETY: the caller's promise.
    unsafe { load(env, Env::from_fcsr(fcsr)) }
}

/// Gives the MXCSR that holds these modes and flags and masks every exception, or
/// `SUBNORMAL_ERROR_VALUE` if none does.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn subnormal_env_to_mxcsr(
    env: *const SubnormalEnv,
    mxcsr: *mut u32,
) -> SubnormalStatus {
    // SAFETY: the caller's promise.
    unsafe { store(env, [mxcsr], |env| Some([env.to_mxcsr()?])) }
}

/// Gives the FPCR and the FPSR that hold these modes and flags, or `SUBNORMAL_ERROR_VALUE` if none do.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn subnormal_env_to_fpcr(
    env: *const SubnormalEnv,
    fpcr: *mut u32,
    fpsr: *mut u32,
) -> SubnormalStatus {
    // SAFETY: the caller's promise.
    unsafe { store(env, [fpcr, fpsr], |env| Some([env.to_fpcr()?, env.flags.to_fpsr()])) }
}

/// Gives the `fcsr` that holds this mode and these flags, or `SUBNORMAL_ERROR_VALUE` if none does.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn subnormal_env_to_fcsr(
    env: *const SubnormalEnv,
    fcsr: *mut u32,
) -> SubnormalStatus {
    // SAFETY: the caller's promise.
    unsafe { store(env, [fcsr], |env| Some([env.to_fcsr()?])) }
}

/// # Safety
/// `env` is null or valid.
unsafe fn load(env: *mut SubnormalEnv, decoded: Option<Env>) -> SubnormalStatus {
    status(|| {
        // SAFETY: the caller's promise, and `read` checks the pointer first.
        unsafe {
            read(env)?;
            write(env, decoded.ok_or(SUBNORMAL_ERROR_VALUE)?);
        }
        Ok(())
    })
}

/// # Safety
/// Each pointer is null or valid.
unsafe fn store<const N: usize>(
    env: *const SubnormalEnv,
    registers: [*mut u32; N],
    encode: fn(&mut Env) -> Option<[u32; N]>,
) -> SubnormalStatus {
    status(|| {
        registers.iter().try_for_each(|&register| check(register, 1))?;
        // SAFETY: the caller's promise.
        let values = unsafe { read(env) }?.as_env(encode).ok_or(SUBNORMAL_ERROR_VALUE)?;
        for (register, value) in registers.into_iter().zip(values) {
            // SAFETY: the caller's promise, and it is not null.
            unsafe { register.write(value) };
        }
        Ok(())
    })
}
