//! The AVX-512 machines, with lanes of 32 and of 64 bits.

use core::arch::x86_64::*;
use core::array::from_fn;
use core::mem::transmute;

use super::{Lanes, ODD_LANES, mul_shifted_apart, opaque};
use crate::machine::{Double, Int, Machine, Native, Pair};

machines! {
    Avx512(__m512i) = [u32; 16] {
        const HAS_SEALED_FLOATS: bool = true;
        read_in_parts!();

        #[inline(always)]
        fn lanes_where(condition: __mmask16) -> u32 {
            condition.into()
        }

        intrinsics!(fn in_order(self) -> Self { Self(pinned(self.0)) });
    }
    Avx512Long(__m512i) = [u64; 8] { const HAS_SEALED_FLOATS: bool = true; read_in_parts!(); }
}

pinned!(__m512i, zmm_reg, "avx512f");

/// AVX-512 lets an instruction name its own rounding mode, and suppress its exceptions.
const SEALED: i32 = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;

floats! {
    Avx512(__m512) = _mm512_add_round_ps::<SEALED>, _mm512_sub_round_ps::<SEALED>, _mm512_mul_round_ps::<SEALED>,
        _mm512_div_round_ps::<SEALED>, _mm512_sqrt_round_ps::<SEALED>,
        |a, b, c| Some(_mm512_fmadd_round_ps::<SEALED>(a, b, c));
    Avx512Long(__m512d) = _mm512_add_round_pd::<SEALED>, _mm512_sub_round_pd::<SEALED>, _mm512_mul_round_pd::<SEALED>,
        _mm512_div_round_pd::<SEALED>, _mm512_sqrt_round_pd::<SEALED>,
        |a, b, c| Some(_mm512_fmadd_round_pd::<SEALED>(a, b, c));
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
            // The compiler would turn a minimum with a plain 1 into three instructions.
            self.min(Self::constant(opaque(1)))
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

        // The conversion is exact, so it neither reads the host's modes nor raises its flags.
        fn short_to_float(self) -> Self { Self::of_floats(_mm512_cvtepi32_ps(self.0)) }

        fn mul_shifted(self, factor: u64, amount: Self) -> Pair<Self> {
            let amount = Avx512Long(amount.min(Self::constant(63)).0);
            let [Avx512Long(even), Avx512Long(odd)] = mul_shifted_apart(Avx512Long(self.0), factor, amount);
            let high = _mm512_mask_shuffle_epi32::<_MM_PERM_DDBB>(odd, !ODD_LANES, even);
            Pair::join(Self(high), Self(_mm512_mask_shuffle_epi32::<_MM_PERM_CCAA>(even, ODD_LANES, odd)))
        }
    }

    #[inline(always)]
    fn lookup<const N: usize>(self, table: &[u32; N]) -> Self {
        // A short table is repeated, so that the higher bits of the index do not matter.
        let low = Self::from_array(from_fn(|lane| table[lane % N])).0;
        let high = Self::from_array(from_fn(|lane| table[(16 + lane) % N])).0;
        // SAFETY: the CPU has this machine's instructions; see the parent module's documentation.
        Self(unsafe {
            if N == 8 {
                _mm512_permutexvar_epi32(self.0, low)
            } else {
                _mm512_permutex2var_epi32(low, self.0, high)
            }
        })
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
