//! The variables of `state.c`, as the environment that routines run in.

use subnormal::catalog::Modes;
use subnormal::{Arch, Env, Flags, Rounding, Tininess};

unsafe extern "C" {
    static mut subnormal_softfloat_defaultArch: u8;
    static mut subnormal_softfloat_hostFpu: bool;
    /// A program may replace it, to trap exceptions.
    safe fn softfloat_raiseFlags(flags: u8);
}

/// The address of one of the calling thread's variables. Stable Rust cannot name those of C, so this
/// is the code that a C compiler makes for one, under the initial-exec model of ELF.
#[cfg(all(
    target_os = "linux",
    target_pointer_width = "64",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
macro_rules! address {
    ($variable:ident) => {{
        let address: *mut u8;
        #[cfg(target_arch = "x86_64")]
        core::arch::asm!(
            "mov {0}, qword ptr fs:0",
            concat!("add {0}, qword ptr [rip + ", stringify!($variable), "@GOTTPOFF]"),
            out(reg) address,
            options(pure, nomem, nostack),
        );
        #[cfg(target_arch = "aarch64")]
        core::arch::asm!(
            concat!("adrp {0}, :gottprel:", stringify!($variable)),
            concat!("ldr {0}, [{0}, :gottprel_lo12:", stringify!($variable), "]"),
            "mrs {1}, tpidr_el0",
            "add {0}, {0}, {1}",
            out(reg) address,
            out(reg) _,
            options(pure, nomem, nostack),
        );
        address
    }};
}

/// The address of one of the calling thread's variables, from a function of `state.c`.
#[cfg(not(all(
    target_os = "linux",
    target_pointer_width = "64",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
macro_rules! address {
    ($variable:ident) => {{
        unsafe extern "C" {
            #[link_name = concat!("subnormal_address_of_", stringify!($variable))]
            fn address() -> *mut u8;
        }
        address()
    }};
}

/// The value of one of the calling thread's variables.
macro_rules! read {
    ($variable:ident) => {
        // SAFETY: `state.c` defines the variable as one byte, and only this thread has it.
        unsafe { *address!($variable) }
    };
}

/// The architectures in the order of the header's constants, which start at 1.
const ARCHITECTURES: [Arch; 1 + Arch::ALL.len()] = {
    use Arch::*;
    [
        X86,
        X86,
        Arm,
        ArmDefaultNan,
        RiscV,
        Wasm,
        ArmAlternate,
        ArmAlternateDefaultNan,
        PowerPc,
        Mips,
        MipsLegacy,
    ]
};

/// The place in [`ARCHITECTURES`] of the thread's choice. An unknown one counts as the first.
#[inline(always)]
fn architecture() -> usize {
    let chosen = match read!(subnormal_softfloat_arch) {
        // SAFETY: the header has programs change it only while no other thread computes.
        0 => unsafe { subnormal_softfloat_defaultArch },
        own => own,
    };
    let place = usize::from(chosen).wrapping_sub(1);
    if place < ARCHITECTURES.len() { place } else { 0 }
}

/// Whether the choice is Berkeley's own rules for x86, and not those of a real CPU.
pub fn follows_berkeley() -> bool {
    architecture() == 0
}

/// `softfloat_round_near_even`.
pub const NEAR_EVEN: u8 = 0;
/// `softfloat_round_minMag`.
pub const MIN_MAG: u8 = 1;

/// The environment of a function that rounds as `softfloat_roundingMode` says.
#[derive(Clone, Copy)]
pub struct Thread;

/// The environment of a function that is given its rounding mode, and told whether to raise inexact.
#[derive(Clone, Copy)]
pub struct Given {
    pub rounding: u8,
    pub exact: bool,
}

impl Modes for Thread {
    const HAS_DENORMAL_FLAG: bool = false;
    const IS_CALLED: bool = true;

    type Raised = ();

    #[inline(always)]
    fn env(self) -> Env {
        Given { rounding: read!(softfloat_roundingMode), exact: true }.env()
    }

    #[inline(always)]
    fn raise(self, flags: Flags) {
        const { assert!(Flags::IEEE.bits() == 0x1F, "these are Berkeley's values too") };
        let (inexact, others) = (flags & Flags::INEXACT, flags & Flags::IEEE & !Flags::INEXACT);
        // SAFETY: `state.c` defines the variable as one byte, and only this thread has it.
        unsafe { *address!(softfloat_exceptionFlags) |= inexact.bits() };
        if !others.is_empty() {
            softfloat_raiseFlags(others.bits());
        }
    }

    #[inline(always)]
    fn is_inexact(self) -> bool {
        Flags::from_bits(read!(softfloat_exceptionFlags)).contains(Flags::INEXACT)
    }

    #[inline(always)]
    fn rounds_to_nearest(self) -> bool {
        read!(softfloat_roundingMode) == NEAR_EVEN
    }
}

impl Modes for Given {
    const HAS_DENORMAL_FLAG: bool = false;

    type Raised = ();

    #[inline(always)]
    fn env(self) -> Env {
        let reset = Env::new(ARCHITECTURES[architecture()]);
        Env {
            rounding: match self.rounding {
                NEAR_EVEN => Rounding::NearestEven,
                MIN_MAG => Rounding::TowardZero,
                2 => Rounding::Down,
                3 => Rounding::Up,
                4 => Rounding::NearestAway,
                // It is 6 in Berkeley's header since release 3e, and 5 in copies such as Spike's.
                5.. => Rounding::Odd,
            },
            tininess: match read!(softfloat_detectTininess) {
                0 => Tininess::BeforeRounding,
                1 => Tininess::AfterRounding,
                _ => reset.tininess,
            },
            // SAFETY: the header has programs change it only while no other thread computes.
            host_fpu: unsafe { subnormal_softfloat_hostFpu },
            ..reset
        }
    }

    #[inline(always)]
    fn raise(self, flags: Flags) {
        Thread.raise(flags & Flags::from_bits(!Flags::INEXACT.bits() | u8::from(self.exact)));
    }

    #[inline(always)]
    fn is_inexact(self) -> bool {
        Thread.is_inexact()
    }

    #[inline(always)]
    fn rounds_to_nearest(self) -> bool {
        self.rounding == NEAR_EVEN
    }
}
