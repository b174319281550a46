//! The SSE, FMA, F16C and AVX-512 instructions behind [`super::HostFpu`].
//!
//! Rust code may only run under the default MXCSR. So each loop is a single `asm!` block that
//! saves the register, sets it, does all the work and restores it.

use std::arch::asm;

use super::{LANES, Packed, Scalar};
use crate::oracle::operation::{Answer, Kind, Operands, Operation, Type};

/// TestFloat's flag byte for each value of MXCSR's six status bits.
const FLAGS: [u8; 64] = {
    // Invalid, denormal, divide by zero, overflow, underflow, inexact.
    let by_bit = [0x10, 0x20, 0x08, 0x04, 0x02, 0x01];
    let mut table = [0; 64];
    let mut status = 1_usize;
    while status < table.len() {
        table[status] = table[status & (status - 1)] | by_bit[status.trailing_zeros() as usize];
        status += 1;
    }
    table
};

fn flags(mxcsr: u32) -> u8 {
    FLAGS[mxcsr as usize % FLAGS.len()]
}

/// A [`Scalar`] kernel. The lines find the operands in xmm0 to xmm2, and the first in rax too.
/// They leave the result in rax, and may use rcx.
macro_rules! scalar {
    ($($line:expr),+) => {
        (|mxcsr: u32, cases: &[Operands], outcomes: &mut [Answer]| {
            assert_eq!(cases.len(), outcomes.len(), "unequal lengths");
            if cases.is_empty() {
                return;
            }
            let mut registers = [mxcsr, 0, 0];
            // SAFETY: `kernels` checked the CPU's features. The loop reads and writes `len`
            // elements of each slice, and `Answer` is `repr(C)`. MXCSR is restored at the end,
            // and all of its exceptions are masked meanwhile.
            unsafe {
                asm!(
                    "vstmxcsr [{registers} + 4]",
                    "2:",
                    "vldmxcsr [{registers}]",
                    "mov rax, [{case}]",
                    "vmovq xmm0, qword ptr [{case}]",
                    "vmovq xmm1, qword ptr [{case} + 8]",
                    "vmovq xmm2, qword ptr [{case} + 16]",
                    $($line,)+
                    "mov [{outcome}], rax",
                    "vstmxcsr [{registers} + 8]",
                    "mov eax, [{registers} + 8]",
                    "mov [{outcome} + {flags}], al",
                    "add {case}, {case_size}",
                    "add {outcome}, {outcome_size}",
                    "dec {len}",
                    "jnz 2b",
                    "vldmxcsr [{registers} + 4]",
                    registers = in(reg) registers.as_mut_ptr(),
                    case = inout(reg) cases.as_ptr() => _,
                    outcome = inout(reg) outcomes.as_mut_ptr() => _,
                    len = inout(reg) cases.len() => _,
                    flags = const std::mem::offset_of!(Answer, flags),
                    case_size = const size_of::<Operands>(),
                    outcome_size = const size_of::<Answer>(),
                    out("rax") _, out("rcx") _, out("xmm0") _, out("xmm1") _, out("xmm2") _,
                    options(nostack),
                );
            }
            for outcome in outcomes {
                *outcome = Answer::new(outcome.bits, flags(outcome.flags.into()));
            }
        }) as Scalar
    };
}

/// A [`Packed`] kernel. The lines find the operands in ymm0 to ymm2 and leave the result in ymm0.
macro_rules! packed {
    ($($line:expr),+) => {
        Some((|mxcsr: u32, [a, b, c]: [&[u32]; 3], results: &mut [u32]| {
            let len = results.len();
            assert!(len % LANES == 0 && a.len().min(b.len()).min(c.len()) >= len);
            if len == 0 {
                return 0;
            }
            let mut registers = [mxcsr, 0];
            // SAFETY: `kernels` checked the CPU's features. The loop touches the first `len` words
            // of each slice, as asserted above. MXCSR is restored at the end, and all of its
            // exceptions are masked meanwhile. The ABI's clobbers cover `vzeroupper`.
            unsafe {
                asm!(
                    "vstmxcsr [r8 + 4]",
                    "vldmxcsr [r8]",
                    "2:",
                    "vmovups ymm0, [rdi + 4 * rax]",
                    "vmovups ymm1, [rsi + 4 * rax]",
                    "vmovups ymm2, [rdx + 4 * rax]",
                    $($line,)+
                    "vmovups [rcx + 4 * rax], ymm0",
                    "add rax, {lanes}",
                    "cmp rax, r9",
                    "jb 2b",
                    "vstmxcsr [r8]",
                    "vldmxcsr [r8 + 4]",
                    "vzeroupper",
                    lanes = const LANES,
                    in("rdi") a.as_ptr(), in("rsi") b.as_ptr(), in("rdx") c.as_ptr(),
                    in("rcx") results.as_mut_ptr(), in("r8") registers.as_mut_ptr(),
                    in("r9") len, inout("rax") 0_usize => _,
                    clobber_abi("sysv64"),
                    options(nostack),
                );
            }
            flags(registers[0])
        }) as Packed)
    };
}

/// The kernels of an instruction in the format `$ty`. It has the forms `ss`, `ps` and `sd`.
macro_rules! arithmetic {
    ($ty:ident, $name:literal, $scalar_operands:literal, $packed_operands:literal) => {
        match $ty {
            Type::F32 => (
                scalar!(concat!($name, "ss ", $scalar_operands), "vmovd eax, xmm0"),
                packed!(concat!($name, "ps ", $packed_operands)),
            ),
            _ => (scalar!(concat!($name, "sd ", $scalar_operands), "vmovq rax, xmm0"), None),
        }
    };
    ($ty:ident, $name:literal) => {
        arithmetic!($ty, $name, "xmm0, xmm0, xmm1", "ymm0, ymm0, ymm1")
    };
}

/// Likewise the kernels of a comparison, which turn its mask into 0 or 1.
macro_rules! predicate {
    ($ty:ident, $name:literal) => {
        match $ty {
            Type::F32 => (
                scalar!(concat!($name, "ss xmm0, xmm0, xmm1"), "vmovd eax, xmm0", "and eax, 1"),
                packed!(concat!($name, "ps ymm0, ymm0, ymm1"), "vpsrld ymm0, ymm0, 31"),
            ),
            _ => (
                scalar!(concat!($name, "sd xmm0, xmm0, xmm1"), "vmovd eax, xmm0", "and eax, 1"),
                None,
            ),
        }
    };
}

/// A comparison into EFLAGS, as 0 less, 1 equal, 2 greater or 3 unordered.
macro_rules! order {
    ($name:literal) => {
        scalar!(
            concat!($name, " xmm0, xmm1"),
            "setae al",
            "seta cl",
            "setp ch",
            "add al, cl",
            "add al, ch",
            "add al, ch",
            "add al, ch",
            "movzx eax, al"
        )
    };
}

/// The kernels for `operation`, if this CPU can run them.
pub(super) fn kernels(operation: Operation) -> Option<(Scalar, Option<Packed>)> {
    use Kind::*;
    use std::is_x86_feature_detected as has;
    if !(has!("avx2") && has!("fma") && has!("f16c")) || operation.kind().is_fixed_point() {
        return None;
    }
    let (ty, result) = (operation.operands()[0], operation.results()[0]);
    if operation.kind() == Convert || operation.converts_to_integer() {
        let is_unsigned = [ty, result].iter().any(|ty| matches!(ty, Type::Unsigned(_)));
        return conversion(ty, result)
            .filter(|_| !is_unsigned || (has!("avx512f") && has!("avx512vl")));
    }
    matches!(ty, Type::F32 | Type::F64).then_some(())?;
    Some(match operation.kind() {
        Add => arithmetic!(ty, "vadd"),
        Sub => arithmetic!(ty, "vsub"),
        Mul => arithmetic!(ty, "vmul"),
        Div => arithmetic!(ty, "vdiv"),
        Min => arithmetic!(ty, "vmin"),
        Max => arithmetic!(ty, "vmax"),
        // The 132 form is first * third + second, so a, b and c are in the order of the formula.
        MulAdd => arithmetic!(ty, "vfmadd132", "xmm0, xmm2, xmm1", "ymm0, ymm2, ymm1"),
        MulSub => arithmetic!(ty, "vfmsub132", "xmm0, xmm2, xmm1", "ymm0, ymm2, ymm1"),
        NegMulAdd => arithmetic!(ty, "vfnmadd132", "xmm0, xmm2, xmm1", "ymm0, ymm2, ymm1"),
        NegMulSub => arithmetic!(ty, "vfnmsub132", "xmm0, xmm2, xmm1", "ymm0, ymm2, ymm1"),
        Sqrt => arithmetic!(ty, "vsqrt", "xmm0, xmm0, xmm0", "ymm0, ymm0"),
        // In the immediate, 4 selects MXCSR's rounding mode and 8 suppresses inexact.
        RoundToIntegral => arithmetic!(ty, "vround", "xmm0, xmm0, xmm0, 12", "ymm0, ymm0, 12"),
        RoundToIntegralExact => arithmetic!(ty, "vround", "xmm0, xmm0, xmm0, 4", "ymm0, ymm0, 4"),
        Eq => predicate!(ty, "vcmpeq"),
        Lt => predicate!(ty, "vcmplt"),
        Le => predicate!(ty, "vcmple"),
        EqSignaling => predicate!(ty, "vcmpeq_os"),
        LtQuiet => predicate!(ty, "vcmplt_oq"),
        LeQuiet => predicate!(ty, "vcmple_oq"),
        Unordered => predicate!(ty, "vcmpunord"),
        CompareQuiet if ty == Type::F32 => (order!("vucomiss"), None),
        CompareQuiet => (order!("vucomisd"), None),
        CompareSignaling if ty == Type::F32 => (order!("vcomiss"), None),
        CompareSignaling => (order!("vcomisd"), None),
        _ => return None,
    })
}

/// The kernels of a conversion. Those with an unsigned side need AVX-512.
fn conversion(from: Type, to: Type) -> Option<(Scalar, Option<Packed>)> {
    use Type::{F16, F32, F64, Signed, Unsigned};
    macro_rules! to_single {
        ($($line:expr),+) => { scalar!($($line,)+ "vmovd eax, xmm0") };
    }
    macro_rules! to_double {
        ($($line:expr),+) => { (scalar!($($line,)+ "vmovq rax, xmm0"), None) };
    }
    Some(match (from, to) {
        (F32, Signed(32)) => (scalar!("vcvtss2si eax, xmm0"), packed!("vcvtps2dq ymm0, ymm0")),
        (F32, Signed(64)) => (scalar!("vcvtss2si rax, xmm0"), None),
        (F32, Unsigned(32)) => (scalar!("vcvtss2usi eax, xmm0"), packed!("vcvtps2udq ymm0, ymm0")),
        (F32, Unsigned(64)) => (scalar!("vcvtss2usi rax, xmm0"), None),
        (F64, Signed(32)) => (scalar!("vcvtsd2si eax, xmm0"), None),
        (F64, Signed(64)) => (scalar!("vcvtsd2si rax, xmm0"), None),
        (F64, Unsigned(32)) => (scalar!("vcvtsd2usi eax, xmm0"), None),
        (F64, Unsigned(64)) => (scalar!("vcvtsd2usi rax, xmm0"), None),
        (F32, F16) => (
            to_single!("vmovd xmm0, eax", "vcvtps2ph xmm0, xmm0, 4"),
            packed!("vcvtps2ph xmm0, ymm0, 4", "vpmovzxwd ymm0, xmm0"),
        ),
        (F16, F32) => (to_single!("vcvtph2ps xmm0, xmm0"), None),
        (F64, F32) => (to_single!("vcvtsd2ss xmm0, xmm0, xmm0"), None),
        (Signed(32), F32) => {
            (to_single!("vcvtsi2ss xmm0, xmm0, eax"), packed!("vcvtdq2ps ymm0, ymm0"))
        }
        (Signed(64), F32) => (to_single!("vcvtsi2ss xmm0, xmm0, rax"), None),
        (Unsigned(32), F32) => {
            (to_single!("vcvtusi2ss xmm0, xmm0, eax"), packed!("vcvtudq2ps ymm0, ymm0"))
        }
        (Unsigned(64), F32) => (to_single!("vcvtusi2ss xmm0, xmm0, rax"), None),
        // Both steps are exact.
        (F16, F64) => to_double!("vcvtph2ps xmm0, xmm0", "vcvtss2sd xmm0, xmm0, xmm0"),
        (F32, F64) => to_double!("vcvtss2sd xmm0, xmm0, xmm0"),
        (Signed(32), F64) => to_double!("vcvtsi2sd xmm0, xmm0, eax"),
        (Signed(64), F64) => to_double!("vcvtsi2sd xmm0, xmm0, rax"),
        (Unsigned(32), F64) => to_double!("vcvtusi2sd xmm0, xmm0, eax"),
        (Unsigned(64), F64) => to_double!("vcvtusi2sd xmm0, xmm0, rax"),
        _ => return None,
    })
}
