//! The AVX2 machines, with lanes of 32 and of 64 bits.

use core::arch::x86_64::*;
use core::mem::transmute;

use super::{Lanes, ODD_LANES, mul_shifted_apart};
use crate::format::Format;
use crate::machine::{Double, Int, Machine, Native, Pair};

machines! {
    Avx2(__m256i) = [u32; 8] {
        read_in_parts!();

        intrinsics! {
            fn lanes_where(condition: Self) -> u32 { _mm256_movemask_ps(condition.floats()) as u32 }
            fn in_order(self) -> Self { Self(pinned(self.0)) }
        }
    }
    Avx2Long(__m256i) = [u64; 4] { read_in_parts!(); }
}

floats! {
    Avx2(__m256) = _mm256_add_ps, _mm256_sub_ps, _mm256_mul_ps, _mm256_div_ps, _mm256_sqrt_ps,
        |a, b, c| Some(_mm256_fmadd_ps(a, b, c));
    Avx2Long(__m256d) = _mm256_add_pd, _mm256_sub_pd, _mm256_mul_pd, _mm256_div_pd, _mm256_sqrt_pd,
        |a, b, c| Some(_mm256_fmadd_pd(a, b, c));
}

pinned!(__m256i, ymm_reg, "avx");

/// Chooses the upper half of each 64 bits in a blend.
const ODD_HALVES: i32 = ODD_LANES as u8 as i32;

/// A table for `vpshufb`: the leading zeros of a byte that has only one nibble, with `above` bits
/// above that. An empty nibble counts as a whole word, so that it loses every minimum.
const fn nibble_zeros(above: u8) -> __m256i {
    let mut table = [u32::BITS as u8; 32];
    let mut nibble = 1u8;
    while nibble < 16 {
        table[nibble as usize] = nibble.leading_zeros() as u8 - 4 + above;
        table[nibble as usize + 16] = table[nibble as usize];
        nibble += 1;
    }
    // SAFETY: both types are plain bits of one size.
    unsafe { transmute::<[u8; 32], __m256i>(table) }
}

/// For each byte of a word, the number of bits above it.
const BITS_ABOVE_BYTE: u32 = u32::from_le_bytes([24, 16, 8, 0]);

/// The doubles whose last places are 1 and 2^32. Half a word in the fraction of one adds its value.
const LAST_PLACE_ONE: f64 = (1_u64 << 52) as f64;
const LAST_PLACE_HALF_WORD: f64 = (1_u128 << 84) as f64;

/// What AVX2 does alike for both widths. A truth value is a lane of all ones or all zeros.
macro_rules! avx2 {
    () => {
        type Bool = Self;

        binary!(and = _mm256_and_si256, or = _mm256_or_si256, xor = _mm256_xor_si256);

        intrinsics! {
            fn select(condition: Self, yes: Self, no: Self) -> Self { Self(_mm256_blendv_epi8(no.0, yes.0, condition.0)) }
            fn may_hold(condition: Self) -> bool { _mm256_movemask_epi8(condition.0) != 0 }
        }

        masks_in_lanes!();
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

        // Count for each nibble as if it were alone in the word, and take the least count.
        fn leading_zeros(self) -> Self {
            let nibble = Self::constant(0x0F0F_0F0F);
            let (high, low) = (self.shr(Self::constant(4)).and(nibble), self.and(nibble));
            let high = _mm256_shuffle_epi8(const { nibble_zeros(0) }, high.0);
            let low = _mm256_shuffle_epi8(const { nibble_zeros(4) }, low.0);
            let above = Self::constant(BITS_ABOVE_BYTE.into());
            let least = _mm256_add_epi8(_mm256_min_epu8(high, low), above.0);
            let least = _mm256_min_epu8(least, _mm256_srli_epi32::<16>(least));
            Self(_mm256_min_epu8(least, _mm256_srli_epi32::<8>(least)))
        }
    }
}

impl Machine for Avx2 {
    type Wide = Pair<Self>;

    intrinsics! {
        fn mul_high(self, other: Self) -> Self {
            let even = _mm256_mul_epu32(self.0, other.0);
            let odd = _mm256_mul_epu32(_mm256_srli_epi64::<32>(self.0), _mm256_srli_epi64::<32>(other.0));
            Self(_mm256_blend_epi32::<ODD_HALVES>(_mm256_srli_epi64::<32>(even), odd))
        }

        fn mul_shifted(self, factor: u64, amount: Self) -> Pair<Self> {
            let amount = Avx2Long(amount.min(Self::constant(63)).0);
            let [Avx2Long(even), Avx2Long(odd)] = mul_shifted_apart(Avx2Long(self.0), factor, amount);
            let high = _mm256_blend_epi32::<ODD_HALVES>(_mm256_shuffle_epi32::<_MM_PERM_DDBB>(even), odd);
            let low = _mm256_blend_epi32::<ODD_HALVES>(even, _mm256_shuffle_epi32::<_MM_PERM_CCAA>(odd));
            Pair::join(Self(high), Self(low))
        }

        // The conversion is exact, so it neither reads the host's modes nor raises its flags.
        fn short_to_float(self) -> Self { Self::of_floats(_mm256_cvtepi32_ps(self.0)) }
    }

    // A permutation reads three bits of the index, and a blend the top bit of its mask. That is
    // several times as fast as a gather.
    #[inline(always)]
    fn lookup<const N: usize>(self, table: &[u32; N]) -> Self {
        // SAFETY: the CPU has this machine's instructions; see the parent module's documentation.
        unsafe {
            let mut found = [self.floats(); 4];
            for (found, &eight) in found.iter_mut().zip(table.as_chunks::<8>().0) {
                *found = _mm256_permutevar8x32_ps(Self::from_array(eight).floats(), self.0);
            }
            let [a, b, c, d] = found;
            let (eights, sixteens) =
                (self.shl(Self::constant(28)).floats(), self.shl(Self::constant(27)).floats());
            let of_32 = _mm256_blendv_ps(
                _mm256_blendv_ps(a, b, eights),
                _mm256_blendv_ps(c, d, eights),
                sixteens,
            );
            Self::of_floats(if N == 8 { a } else { of_32 })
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
        fn max_of_halves(self, other: Self) -> Option<Self> { Some(Self(_mm256_max_epu32(self.0, other.0))) }

        // Each half becomes a double, whose exponent is the place of its leading one. The lower one
        // gains 1/2, so that zero has the place -1. Both subtractions are exact: they raise no flag,
        // and the FPU's mode decides only the sign of a zero, which loses the maximum either way.
        fn leading_zeros(self) -> Self {
            let high = self.shr(Self::constant(32)).or(Self::constant(LAST_PLACE_HALF_WORD.to_bits()));
            let low = Self(_mm256_blend_epi32::<ODD_HALVES>(self.0, Self::constant(LAST_PLACE_ONE.to_bits()).0));
            let high = high.float_sub(Self::constant(LAST_PLACE_HALF_WORD.to_bits()));
            let low = low.float_sub(Self::constant((LAST_PLACE_ONE - 0.5).to_bits()));
            let field = Self(_mm256_max_epi32(high.0, low.0)).shr(Self::constant(52));
            Self::constant(u64::from(Format::DOUBLE.bias()) + 63).sub(field)
        }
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

    intrinsics! {
        // The steps of `mul_high`, whose partial sums hold the low word too.
        fn mul_wide(self, other: Self) -> Pair<Self> {
            let half = Self::constant(32);
            let (a_high, b_high, lowest) = (self.shr(half), other.shr(half), self.mul_halves(other));
            let first = a_high.mul_halves(other).add(lowest.shr(half));
            let second = self.mul_halves(b_high).add(first.and(Self::constant(u32::MAX.into())));
            let high = a_high.mul_halves(b_high).add(first.shr(half)).add(second.shr(half));
            Pair::join(high, Self(_mm256_blend_epi32::<ODD_HALVES>(lowest.0, second.shl(half).0)))
        }
    }
}
