//! The AVX2 and AVX-512 machines, with lanes of 32 and of 64 bits.
//!
//! Their types are private to this module, and only [`run`] uses them, after it has checked that
//! the CPU has their instructions. That is what makes each intrinsic call below sound.

use core::arch::asm;
use core::arch::x86_64::*;
use core::mem::transmute;

use super::Level;
use super::driver::{Job, Lanes};
use crate::Flags;
use crate::catalog::{Element, Kernel, Modes};
use crate::machine::{Int, Machine, Pair, Table};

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
        if const { K::WORD_BITS == 64 } {
            job.vectors::<K, E, Avx2Long, 4>(modes)
        } else {
            job.vectors::<K, E, Avx2, 8>(modes)
        }
    }

    #[target_feature(enable = "avx512f,avx512cd,avx512bw,avx512dq,avx512vl")]
    fn avx512<K: Kernel, E: Modes, A: Element, B: Element, O: Element>(
        job: Job<A, B, O>,
        modes: E,
    ) -> Flags {
        if const { K::WORD_BITS == 64 } {
            job.vectors::<K, E, Avx512Long, 8>(modes)
        } else {
            job.vectors::<K, E, Avx512, 16>(modes)
        }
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

macro_rules! machines {
    ($($machine:ident($vector:ty) = [$lane:ty; $count:literal];)*) => {$(
        #[derive(Clone, Copy)]
        struct $machine($vector);

        impl Lanes<$count> for $machine {
            type Lane = $lane;

            #[inline(always)]
            fn from_array(words: [$lane; $count]) -> Self {
                // SAFETY: both types are plain bits of one size.
                Self(unsafe { transmute::<[$lane; $count], $vector>(words) })
            }

            #[inline(always)]
            fn to_array(self) -> [$lane; $count] {
                // SAFETY: both types are plain bits of one size.
                unsafe { transmute::<$vector, [$lane; $count]>(self.0) }
            }
        }
    )*};
}

machines! {
    Avx2(__m256i) = [u32; 8];
    Avx2Long(__m256i) = [u64; 4];
    Avx512(__m512i) = [u32; 16];
    Avx512Long(__m512i) = [u64; 8];
}

/// 1, hidden from the compiler. It would turn a minimum with 1 into three instructions.
#[inline(always)]
fn opaque_one() -> u64 {
    let mut one = 1;
    // SAFETY: there is no instruction.
    unsafe { asm!("/* {0} */", inout(reg) one, options(pure, nomem, nostack, preserves_flags)) };
    one
}

/// Chooses the odd lanes in a blend.
const ODD_LANES: u16 = 0xAAAA;

/// A table for `vpshufb`: the leading zeros of a byte that has only one nibble, with `above` bits
/// above that. An empty nibble counts as a whole `word`, so that it loses every minimum.
const fn nibble_zeros(above: u8, word: u32) -> __m256i {
    let mut table = [word as u8; 32];
    let mut nibble = 1u8;
    while nibble < 16 {
        table[nibble as usize] = nibble.leading_zeros() as u8 - 4 + above;
        table[nibble as usize + 16] = table[nibble as usize];
        nibble += 1;
    }
    // SAFETY: both types are plain bits of one size.
    unsafe { transmute::<[u8; 32], __m256i>(table) }
}

/// For each byte of a 64-bit word, the number of bits above it. The upper half serves 32-bit words.
const BITS_ABOVE_BYTE: u64 = u64::from_le_bytes([56, 48, 40, 32, 24, 16, 8, 0]);

/// What AVX2 does alike for both widths. A truth value is a lane of all ones or all zeros.
macro_rules! avx2 {
    () => {
        type Bool = Self;

        binary!(and = _mm256_and_si256, or = _mm256_or_si256, xor = _mm256_xor_si256);

        intrinsics! {
            fn select(condition: Self, yes: Self, no: Self) -> Self { Self(_mm256_blendv_epi8(no.0, yes.0, condition.0)) }
            fn truth(value: bool) -> Self { Self(_mm256_set1_epi32(-i32::from(value))) }
            fn both(a: Self, b: Self) -> Self { Self(_mm256_and_si256(a.0, b.0)) }
            fn either(a: Self, b: Self) -> Self { Self(_mm256_or_si256(a.0, b.0)) }
            fn not(a: Self) -> Self { Self(_mm256_xor_si256(a.0, _mm256_set1_epi32(-1))) }
            fn may_hold(condition: Self) -> bool { _mm256_movemask_epi8(condition.0) != 0 }

            // Count for each nibble as if it were alone in the word, and take the least count.
            fn leading_zeros(self) -> Self {
                let nibble = Self::constant(0x0F0F_0F0F_0F0F_0F0F);
                let (high, low) = (self.shr(Self::constant(4)).and(nibble), self.and(nibble));
                let high = _mm256_shuffle_epi8(const { nibble_zeros(0, Self::BITS) }, high.0);
                let low = _mm256_shuffle_epi8(const { nibble_zeros(4, Self::BITS) }, low.0);
                let above = Self::constant(BITS_ABOVE_BYTE >> (64 - Self::BITS));
                let mut least = Self(_mm256_add_epi8(_mm256_min_epu8(high, low), above.0));
                if Self::BITS == 64 {
                    least.0 = _mm256_min_epu8(least.0, least.shr(Self::constant(32)).0);
                }
                least.0 = _mm256_min_epu8(least.0, least.shr(Self::constant(16)).0);
                Self(_mm256_min_epu8(least.0, least.shr(Self::constant(8)).0))
            }
        }

        #[inline(always)]
        fn lt(self, other: Self) -> Self {
            let top = Self::constant(1 << (Self::BITS - 1));
            self.xor(top).lt_signed(other.xor(top))
        }
    };
}

impl Int for Avx2 {
    const BITS: u32 = 32;

    avx2!();

    binary! {
        add = _mm256_add_epi32, sub = _mm256_sub_epi32, mul = _mm256_mullo_epi32,
        shl = _mm256_sllv_epi32, shr = _mm256_srlv_epi32, shr_signed = _mm256_srav_epi32,
        min = _mm256_min_epu32, max = _mm256_max_epu32,
        min_signed = _mm256_min_epi32, max_signed = _mm256_max_epi32,
        eq = _mm256_cmpeq_epi32,
    }

    intrinsics! {
        fn constant(value: u64) -> Self { Self(_mm256_set1_epi32(value as i32)) }
        fn lt_signed(self, other: Self) -> Self { Self(_mm256_cmpgt_epi32(other.0, self.0)) }
    }
}

impl Machine for Avx2 {
    type Wide = Pair<Self>;

    intrinsics! {
        fn mul_high(self, other: Self) -> Self {
            let even = _mm256_mul_epu32(self.0, other.0);
            let odd = _mm256_mul_epu32(_mm256_srli_epi64::<32>(self.0), _mm256_srli_epi64::<32>(other.0));
            Self(_mm256_blend_epi32::<{ ODD_LANES as u8 as i32 }>(_mm256_srli_epi64::<32>(even), odd))
        }

        // A permutation reads three bits of the index, and a blend the top bit of its mask. That is
        // several times as fast as a gather.
        fn lookup(self, table: &Table) -> Self {
            let [a, b, c, d] = transmute::<Table, [__m256; 4]>(*table);
            let (eights, sixteens) = (_mm256_slli_epi32::<28>(self.0), _mm256_slli_epi32::<27>(self.0));
            let [a, b] = [_mm256_permutevar8x32_ps(a, self.0), _mm256_permutevar8x32_ps(b, self.0)];
            let [c, d] = [_mm256_permutevar8x32_ps(c, self.0), _mm256_permutevar8x32_ps(d, self.0)];
            let low = _mm256_blendv_ps(a, b, _mm256_castsi256_ps(eights));
            let high = _mm256_blendv_ps(c, d, _mm256_castsi256_ps(eights));
            Self(_mm256_castps_si256(_mm256_blendv_ps(low, high, _mm256_castsi256_ps(sixteens))))
        }
    }
}

impl Int for Avx2Long {
    const BITS: u32 = 64;

    avx2!();

    binary! {
        add = _mm256_add_epi64, sub = _mm256_sub_epi64, shl = _mm256_sllv_epi64, shr = _mm256_srlv_epi64,
        eq = _mm256_cmpeq_epi64,
    }

    intrinsics! {
        fn constant(value: u64) -> Self { Self(_mm256_set1_epi64x(value as i64)) }
        fn lt_signed(self, other: Self) -> Self { Self(_mm256_cmpgt_epi64(other.0, self.0)) }
    }

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let half = Self::constant(32);
        let middle = self.shr(half).mul_halves(other).add(self.mul_halves(other.shr(half)));
        self.mul_halves(other).add(middle.shl(half))
    }

    #[inline(always)]
    fn nonzero(self) -> Self {
        // A true comparison is -1.
        self.eq(Self::constant(0)).add(Self::constant(1))
    }

    #[inline(always)]
    fn negate_if(self, condition: Self) -> Self {
        self.xor(condition).sub(condition)
    }
}

impl Machine for Avx2Long {
    type Wide = Pair<Self>;

    // It ignores the upper halves, which `mul` relies on.
    binary!(mul_halves = _mm256_mul_epu32);
}

/// What AVX-512 does alike for both widths. A truth value is a mask with one bit for each lane.
macro_rules! avx512 {
    ($mask:ty, $and:ident, $or:ident, $not:ident) => {
        type Bool = $mask;

        intrinsics! {
            fn both(a: $mask, b: $mask) -> $mask { $and(a, b) }
            fn either(a: $mask, b: $mask) -> $mask { $or(a, b) }
            fn not(a: $mask) -> $mask { $not(a) }
        }

        #[inline(always)]
        fn truth(value: bool) -> $mask {
            <$mask>::from(value).wrapping_neg()
        }

        #[inline(always)]
        fn may_hold(condition: $mask) -> bool {
            condition != 0
        }

        #[inline(always)]
        fn nonzero(self) -> Self {
            self.min(Self::constant(opaque_one()))
        }
    };
}

impl Int for Avx512 {
    const BITS: u32 = 32;

    avx512!(__mmask16, _kand_mask16, _kor_mask16, _knot_mask16);

    binary! {
        add = _mm512_add_epi32, sub = _mm512_sub_epi32, mul = _mm512_mullo_epi32,
        and = _mm512_and_epi32, or = _mm512_or_epi32, xor = _mm512_xor_epi32,
        shl = _mm512_sllv_epi32, shr = _mm512_srlv_epi32, shr_signed = _mm512_srav_epi32,
        min = _mm512_min_epu32, max = _mm512_max_epu32,
        min_signed = _mm512_min_epi32, max_signed = _mm512_max_epi32,
    }

    intrinsics! {
        fn constant(value: u64) -> Self { Self(_mm512_set1_epi32(value as i32)) }
        fn leading_zeros(self) -> Self { Self(_mm512_lzcnt_epi32(self.0)) }
        fn eq(self, other: Self) -> __mmask16 { _mm512_cmpeq_epi32_mask(self.0, other.0) }
        fn lt(self, other: Self) -> __mmask16 { _mm512_cmplt_epu32_mask(self.0, other.0) }
        fn lt_signed(self, other: Self) -> __mmask16 { _mm512_cmplt_epi32_mask(self.0, other.0) }
        fn select(condition: __mmask16, yes: Self, no: Self) -> Self { Self(_mm512_mask_blend_epi32(condition, no.0, yes.0)) }
    }
}

impl Machine for Avx512 {
    type Wide = Pair<Self>;

    intrinsics! {
        fn mul_high(self, other: Self) -> Self {
            let even = _mm512_mul_epu32(self.0, other.0);
            let odd = _mm512_mul_epu32(_mm512_srli_epi64::<32>(self.0), _mm512_srli_epi64::<32>(other.0));
            Self(_mm512_mask_shuffle_epi32::<_MM_PERM_DDBB>(odd, !ODD_LANES, even))
        }

        fn lookup(self, table: &Table) -> Self {
            let [low, high] = transmute::<Table, [__m512i; 2]>(*table);
            Self(_mm512_permutex2var_epi32(low, self.0, high))
        }
    }
}

impl Int for Avx512Long {
    const BITS: u32 = 64;

    avx512!(__mmask8, _kand_mask8, _kor_mask8, _knot_mask8);

    binary! {
        add = _mm512_add_epi64, sub = _mm512_sub_epi64, mul = _mm512_mullo_epi64,
        and = _mm512_and_epi64, or = _mm512_or_epi64, xor = _mm512_xor_epi64,
        shl = _mm512_sllv_epi64, shr = _mm512_srlv_epi64, shr_signed = _mm512_srav_epi64,
        min = _mm512_min_epu64, max = _mm512_max_epu64,
        min_signed = _mm512_min_epi64, max_signed = _mm512_max_epi64,
    }

    intrinsics! {
        fn constant(value: u64) -> Self { Self(_mm512_set1_epi64(value as i64)) }
        fn leading_zeros(self) -> Self { Self(_mm512_lzcnt_epi64(self.0)) }
        fn eq(self, other: Self) -> __mmask8 { _mm512_cmpeq_epi64_mask(self.0, other.0) }
        fn lt(self, other: Self) -> __mmask8 { _mm512_cmplt_epu64_mask(self.0, other.0) }
        fn lt_signed(self, other: Self) -> __mmask8 { _mm512_cmplt_epi64_mask(self.0, other.0) }
        fn select(condition: __mmask8, yes: Self, no: Self) -> Self { Self(_mm512_mask_blend_epi64(condition, no.0, yes.0)) }
    }
}

impl Machine for Avx512Long {
    type Wide = Pair<Self>;

    binary!(mul_halves = _mm512_mul_epu32);
}
