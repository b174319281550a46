//! The AVX2 and AVX-512 machines.
//!
//! Their types are private to this module, and only [`run`] uses them, after it has checked that
//! the CPU has their instructions. That is what makes each intrinsic call below sound.

use core::arch::asm;
use core::arch::x86_64::*;
use core::mem::transmute;

use super::Level;
use super::driver::{Job, Lanes};
use crate::Flags;
use crate::format::SIGN;
use crate::kernel::{Element, Kernel, Modes};
use crate::machine::Machine;

pub(super) fn run<K: Kernel, E: Modes, A: Element, B: Element, O: Element>(
    job: Job<A, B, O>,
    level: Level,
    modes: E,
) -> Flags {
    #[target_feature(enable = "avx2")]
    fn avx2<K: Kernel, E: Modes, A: Element, B: Element, O: Element>(
        job: Job<A, B, O>,
        modes: E,
    ) -> Flags {
        job.vectors::<K, E, Avx2, 8>(modes)
    }

    #[target_feature(enable = "avx512f,avx512cd,avx512bw,avx512dq,avx512vl")]
    fn avx512<K: Kernel, E: Modes, A: Element, B: Element, O: Element>(
        job: Job<A, B, O>,
        modes: E,
    ) -> Flags {
        job.vectors::<K, E, Avx512, 16>(modes)
    }

    // SAFETY: a `Batch` holds only a level for which `Level::is_available` is true, and that tests
    // the very features enabled above. This function is called for no level but these two.
    unsafe {
        if level == Level::Avx512 {
            avx512::<K, E, A, B, O>(job, modes)
        } else {
            avx2::<K, E, A, B, O>(job, modes)
        }
    }
}

#[derive(Clone, Copy)]
struct Avx2(__m256i);

#[derive(Clone, Copy)]
struct Avx512(__m512i);

/// Methods whose bodies call intrinsics.
macro_rules! intrinsics {
    ($(fn $name:ident $arguments:tt -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name $arguments -> $result {
            // SAFETY: the CPU has this machine's instructions; see the module's documentation.
            unsafe { $body }
        }
    )*};
}

/// Methods that are one intrinsic on two words.
macro_rules! binary {
    ($($name:ident = $intrinsic:ident),* $(,)?) => {
        intrinsics!($(fn $name(self, other: Self) -> Self { Self($intrinsic(self.0, other.0)) })*);
    };
}

macro_rules! lanes {
    ($machine:ident, $vector:ty, $count:literal) => {
        impl Lanes<$count> for $machine {
            #[inline(always)]
            fn from_array(words: [u32; $count]) -> Self {
                // SAFETY: both types are plain bits of one size.
                Self(unsafe { transmute::<[u32; $count], $vector>(words) })
            }

            #[inline(always)]
            fn to_array(self) -> [u32; $count] {
                // SAFETY: both types are plain bits of one size.
                unsafe { transmute::<$vector, [u32; $count]>(self.0) }
            }
        }
    };
}
lanes!(Avx2, __m256i, 8);
lanes!(Avx512, __m512i, 16);

/// 1, hidden from the compiler. It would turn a minimum with 1 into three instructions.
#[inline(always)]
fn opaque_one() -> u32 {
    let mut one = 1;
    // SAFETY: there is no instruction.
    unsafe { asm!("/* {0:e} */", inout(reg) one, options(pure, nomem, nostack, preserves_flags)) };
    one
}

/// Chooses the odd lanes in a blend.
const ODD_LANES: u16 = 0xAAAA;

/// The leading zeros of a byte that has only its high, or only its low nibble: a table for
/// `vpshufb`. An empty nibble counts 32, so that it loses every minimum.
const fn nibble_zeros(above: u8) -> [u8; 32] {
    let mut table = [32; 32];
    let mut nibble = 1u8;
    while nibble < 16 {
        table[nibble as usize] = nibble.leading_zeros() as u8 - 4 + above;
        table[nibble as usize + 16] = table[nibble as usize];
        nibble += 1;
    }
    table
}

/// For each byte of a word, the number of bits above it.
const BITS_ABOVE_BYTE: u32 = u32::from_le_bytes([24, 16, 8, 0]);

impl Machine for Avx2 {
    /// Lanes of all ones or all zeros.
    type Bool = Self;

    binary! {
        add = _mm256_add_epi32, sub = _mm256_sub_epi32, mul = _mm256_mullo_epi32,
        and = _mm256_and_si256, or = _mm256_or_si256, xor = _mm256_xor_si256,
        shl = _mm256_sllv_epi32, shr = _mm256_srlv_epi32, shr_signed = _mm256_srav_epi32,
        min = _mm256_min_epu32, max = _mm256_max_epu32,
        min_signed = _mm256_min_epi32, max_signed = _mm256_max_epi32,
        eq = _mm256_cmpeq_epi32,
    }

    intrinsics! {
        fn constant(value: u32) -> Self { Self(_mm256_set1_epi32(value as i32)) }
        fn lt_signed(self, other: Self) -> Self { Self(_mm256_cmpgt_epi32(other.0, self.0)) }
        fn select(condition: Self, yes: Self, no: Self) -> Self { Self(_mm256_blendv_epi8(no.0, yes.0, condition.0)) }
        fn truth(value: bool) -> Self { Self(_mm256_set1_epi32(-i32::from(value))) }
        fn both(a: Self, b: Self) -> Self { Self(_mm256_and_si256(a.0, b.0)) }
        fn either(a: Self, b: Self) -> Self { Self(_mm256_or_si256(a.0, b.0)) }
        fn not(a: Self) -> Self { Self(_mm256_xor_si256(a.0, _mm256_set1_epi32(-1))) }
        fn may_hold(condition: Self) -> bool { _mm256_movemask_epi8(condition.0) != 0 }

        fn mul_high(self, other: Self) -> Self {
            let even = _mm256_mul_epu32(self.0, other.0);
            let odd = _mm256_mul_epu32(_mm256_srli_epi64::<32>(self.0), _mm256_srli_epi64::<32>(other.0));
            Self(_mm256_blend_epi32::<{ ODD_LANES as u8 as i32 }>(_mm256_srli_epi64::<32>(even), odd))
        }

        // Count for each nibble as if it were alone in the word, and take the least count.
        fn leading_zeros(self) -> Self {
            let nibble = Self::constant(0x0F0F_0F0F);
            let (high, low) = (self.shr(Self::constant(4)).and(nibble), self.and(nibble));
            let high = _mm256_shuffle_epi8(transmute::<[u8; 32], __m256i>(const { nibble_zeros(0) }), high.0);
            let low = _mm256_shuffle_epi8(transmute::<[u8; 32], __m256i>(const { nibble_zeros(4) }), low.0);
            let bytes = _mm256_add_epi8(_mm256_min_epu8(high, low), Self::constant(BITS_ABOVE_BYTE).0);
            let halves = _mm256_min_epu8(bytes, _mm256_srli_epi32::<16>(bytes));
            Self(_mm256_min_epu8(halves, _mm256_srli_epi32::<8>(halves)))
        }
    }

    #[inline(always)]
    fn lt(self, other: Self) -> Self {
        self.xor(Self::constant(SIGN)).lt_signed(other.xor(Self::constant(SIGN)))
    }
}

impl Machine for Avx512 {
    /// One bit for each lane.
    type Bool = __mmask16;

    binary! {
        add = _mm512_add_epi32, sub = _mm512_sub_epi32, mul = _mm512_mullo_epi32,
        and = _mm512_and_epi32, or = _mm512_or_epi32, xor = _mm512_xor_epi32,
        shl = _mm512_sllv_epi32, shr = _mm512_srlv_epi32, shr_signed = _mm512_srav_epi32,
        min = _mm512_min_epu32, max = _mm512_max_epu32,
        min_signed = _mm512_min_epi32, max_signed = _mm512_max_epi32,
    }

    intrinsics! {
        fn constant(value: u32) -> Self { Self(_mm512_set1_epi32(value as i32)) }
        fn leading_zeros(self) -> Self { Self(_mm512_lzcnt_epi32(self.0)) }
        fn nonzero(self) -> Self { Self(_mm512_min_epu32(self.0, Self::constant(opaque_one()).0)) }
        fn eq(self, other: Self) -> __mmask16 { _mm512_cmpeq_epi32_mask(self.0, other.0) }
        fn lt(self, other: Self) -> __mmask16 { _mm512_cmplt_epu32_mask(self.0, other.0) }
        fn lt_signed(self, other: Self) -> __mmask16 { _mm512_cmplt_epi32_mask(self.0, other.0) }
        fn select(condition: __mmask16, yes: Self, no: Self) -> Self { Self(_mm512_mask_blend_epi32(condition, no.0, yes.0)) }
        fn truth(value: bool) -> __mmask16 { _mm512_int2mask(-i32::from(value)) }
        fn both(a: __mmask16, b: __mmask16) -> __mmask16 { _kand_mask16(a, b) }
        fn either(a: __mmask16, b: __mmask16) -> __mmask16 { _kor_mask16(a, b) }
        fn not(a: __mmask16) -> __mmask16 { _knot_mask16(a) }
        fn may_hold(condition: __mmask16) -> bool { _mm512_mask2int(condition) != 0 }

        fn mul_high(self, other: Self) -> Self {
            let even = _mm512_mul_epu32(self.0, other.0);
            let odd = _mm512_mul_epu32(_mm512_srli_epi64::<32>(self.0), _mm512_srli_epi64::<32>(other.0));
            Self(_mm512_mask_shuffle_epi32::<_MM_PERM_DDBB>(odd, !ODD_LANES, even))
        }
    }
}
