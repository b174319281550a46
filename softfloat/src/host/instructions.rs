//! The host's floating-point instructions, which make `u32` and `u64` [`Native`] machines.
//!
//! Rust's operators give four of them. `core` has no square root and no fused multiply-add, so those
//! are written out for x86-64 and AArch64.

use crate::machine::Native;

/// Whether the host's floats are known to be IEEE 754's, and done by an FPU. The x87 rounds twice,
/// and a target without an FPU would call a library that is slower than this one.
pub(crate) const HAS_FPU: bool = cfg!(any(
    all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon"),
    all(target_arch = "riscv64", target_os = "linux"),
    target_family = "wasm",
));

/// Finds out which instructions the host has. Until then, an operation that needs an optional one
/// gives up. So a driver calls this whenever an operation has given up, away from its common path.
#[inline(always)]
pub(crate) fn detect() {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    arch::detect();
}

macro_rules! operators {
    ($float:ident: $($name:ident = $operator:tt),*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            ($float::from_bits(self) $operator $float::from_bits(other)).to_bits()
        }
    )*};
}

macro_rules! native {
    ($word:ident as $float:ident: $sqrt:ident, $mul_add:ident) => {
        impl Native for $word {
            operators!($float: float_add = +, float_sub = -, float_mul = *, float_div = /);

            #[inline(always)]
            fn float_sqrt(self) -> Option<Self> {
                Some(arch::$sqrt($float::from_bits(self))?.to_bits())
            }

            #[inline(always)]
            fn float_mul_add(self, factor: Self, addend: Self) -> Option<Self> {
                let float = $float::from_bits;
                Some(arch::$mul_add(float(self), float(factor), float(addend))?.to_bits())
            }
        }
    };
}
native!(u32 as f32: sqrt32, mul_add32);
native!(u64 as f64: sqrt64, mul_add64);

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[allow(unsafe_code)]
pub(crate) mod arch {
    use core::arch::x86_64::*;
    use core::sync::atomic::AtomicBool;
    use core::sync::atomic::Ordering::Relaxed;

    /// The scalar instructions keep the rest of their destination, and so wait for whatever wrote to
    /// it last. These take the root of a whole vector, and hide from the compiler that one lane is used.
    macro_rules! roots {
        ($($name:ident($type:ty) = $widen:ident, $sqrt:ident, $narrow:ident;)*) => {$(
            #[inline(always)]
            pub fn $name(a: $type) -> Option<$type> {
                // SAFETY: the build enables SSE2, and the assembly has no instruction.
                unsafe {
                    let mut roots = $sqrt($widen(a));
                    core::arch::asm!("/* {0} */", inout(xmm_reg) roots, options(pure, nomem, nostack, preserves_flags));
                    Some($narrow(roots))
                }
            }
        )*};
    }
    roots! {
        sqrt32(f32) = _mm_set_ss, _mm_sqrt_ps, _mm_cvtss_f32;
        sqrt64(f64) = _mm_set_sd, _mm_sqrt_pd, _mm_cvtsd_f64;
    }

    crate::detect::features!(fma: "fma");

    /// Whether the CPU is known to have FMA. Finding out takes a call, for which every function with
    /// a fused instruction would have to save registers. So that is left to [`detect`].
    static HAS_FMA: AtomicBool = AtomicBool::new(false);

    /// Makes the fused instructions available, if the CPU has them.
    #[inline(always)]
    pub fn detect() {
        if !HAS_FMA.load(Relaxed) && fma::get() {
            HAS_FMA.store(true, Relaxed);
        }
    }

    /// Assembly, unlike an intrinsic, can be inlined into code that is compiled without FMA.
    macro_rules! fused {
        ($($name:ident($type:ty) = $instruction:literal;)*) => {$(
            #[inline(always)]
            pub fn $name(a: $type, b: $type, mut c: $type) -> Option<$type> {
                if !(cfg!(target_feature = "fma") || HAS_FMA.load(Relaxed)) {
                    crate::catalog::unlikely();
                    return None;
                }
                // SAFETY: the CPU has the instruction, which touches only these registers. It is
                // not marked `pure`, so the compiler cannot move it above that test.
                unsafe {
                    core::arch::asm!(
                        concat!($instruction, " {c}, {a}, {b}"),
                        a = in(xmm_reg) a,
                        b = in(xmm_reg) b,
                        c = inout(xmm_reg) c,
                        options(nomem, nostack, preserves_flags),
                    );
                }
                Some(c)
            }
        )*};
    }
    fused! {
        mul_add32(f32) = "vfmadd231ss";
        mul_add64(f64) = "vfmadd231sd";
        mul_add32x4(__m128) = "vfmadd231ps";
    }
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
#[allow(unsafe_code)]
mod arch {
    use core::arch::aarch64::*;

    macro_rules! neon {
        ($($name:ident($($operand:ident),+) -> $float:ty = $body:expr;)*) => {$(
            #[inline(always)]
            pub fn $name($($operand: $float),+) -> Option<$float> {
                // SAFETY: the build enables NEON.
                Some(unsafe { $body })
            }
        )*};
    }
    neon! {
        sqrt32(a) -> f32 = vget_lane_f32::<0>(vsqrt_f32(vdup_n_f32(a)));
        sqrt64(a) -> f64 = vget_lane_f64::<0>(vsqrt_f64(vdup_n_f64(a)));
        mul_add32(a, b, c) -> f32 = vfmas_lane_f32::<0>(c, a, vdup_n_f32(b));
        mul_add64(a, b, c) -> f64 = vfmad_lane_f64::<0>(c, a, vdup_n_f64(b));
    }
}

/// Other hosts leave to the integer routines all that needs either instruction.
#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon"),
)))]
mod arch {
    pub use self::{mul_add as mul_add32, mul_add as mul_add64, sqrt as sqrt32, sqrt as sqrt64};

    pub fn sqrt<T>(_: T) -> Option<T> {
        None
    }

    pub fn mul_add<T>(_: T, _: T, _: T) -> Option<T> {
        None
    }
}
