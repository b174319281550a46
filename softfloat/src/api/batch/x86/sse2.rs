//! Four lanes of SSE2, which every x86-64 CPU has.
//!
//! The compiler can make SSE2 of plain arrays too, but whether it does changes with small edits to a
//! routine, and the scalar code that it makes otherwise takes up to four times as long.

use core::arch::x86_64::*;
use core::mem::transmute;

use super::{Lanes, opaque};
use crate::catalog::Element;
use crate::host::instructions::arch::mul_add32x4;
use crate::machine::{Int, Machine, Native, Pair};

machines! {
    Sse2(__m128i) = [u32; 4] {
        #[inline(always)]
        fn from_elements<T: Element>(elements: &[T; 4]) -> Self {
            if T::BITS != 16 {
                return Self::from_array(elements.map(|element| element.to_raw() as u32));
            }
            let shorts = elements.map(|element| element.to_raw() as u16);
            // SAFETY: the build enables SSE2, and both types are plain bits of one size.
            let words = Self(unsafe {
                _mm_unpacklo_epi16(_mm_cvtsi64_si128(transmute::<[u16; 4], i64>(shorts)), _mm_setzero_si128())
            });
            // The compiler extends an `i16` into a register that it has not cleared. Each turn of a
            // loop then waits for the one before. So the sign is extended out of its sight.
            let is_signed = T::from_raw(u64::MAX).to_raw() == u64::MAX;
            let sign = Self::constant(if is_signed { opaque(1 << 15) } else { 0 });
            words.xor(sign).sub(sign)
        }

        #[inline(always)]
        fn to_elements<T: Element>(self) -> [T; 4] {
            if T::BITS > 1 {
                return self.to_array().map(|word| T::from_raw(word.into()));
            }
            // SAFETY: the build enables SSE2.
            let truths = unsafe {
                let shorts = _mm_packs_epi32(self.0, self.0);
                _mm_cvtsi128_si32(_mm_packs_epi16(shorts, shorts))
            };
            truths.to_le_bytes().map(|byte| T::from_raw((byte & 1).into()))
        }
    }
}

floats! {
    Sse2(__m128) = _mm_add_ps, _mm_sub_ps, _mm_mul_ps, _mm_div_ps, _mm_sqrt_ps, |a, b, c| mul_add32x4(a, b, c);
}

/// SSE2 shifts all lanes by one amount. So a vector is shifted four times, by the amount of each
/// lane, which takes its own result. The compiler merges the four where the amounts are the same.
macro_rules! shifts {
    ($($name:ident = $intrinsic:ident & $mask:literal),*) => {
        intrinsics!($(fn $name(self, amounts: Self) -> Self {
            let [a, b, c, d] = amounts.and(Self::constant($mask)).to_array();
            Self::from_array([
                Self($intrinsic(self.0, _mm_cvtsi32_si128(a as i32))).to_array()[0],
                Self($intrinsic(self.0, _mm_cvtsi32_si128(b as i32))).to_array()[1],
                Self($intrinsic(self.0, _mm_cvtsi32_si128(c as i32))).to_array()[2],
                Self($intrinsic(self.0, _mm_cvtsi32_si128(d as i32))).to_array()[3],
            ])
        })*);
    };
}

impl Int for Sse2 {
    /// A lane of all ones or all zeros.
    type Bool = Self;
    const BITS: u32 = 32;

    binary! {
        add = _mm_add_epi32, sub = _mm_sub_epi32, and = _mm_and_si128, or = _mm_or_si128,
        xor = _mm_xor_si128, eq = _mm_cmpeq_epi32, lt_signed = _mm_cmplt_epi32,
    }

    // Knowing that the amounts are in range lets the compiler shift left by multiplying.
    shifts!(
        shl = _mm_sll_epi32 & 31,
        shr = _mm_srl_epi32 & 0xFFFF_FFFF,
        shr_signed = _mm_sra_epi32 & 0xFFFF_FFFF
    );

    masks_in_lanes!();

    intrinsics! {
        fn constant(value: u64) -> Self { Self(_mm_set1_epi32(value as i32)) }
        fn may_hold(condition: Self) -> bool { _mm_movemask_epi8(condition.0) != 0 }

        fn select(condition: Self, yes: Self, no: Self) -> Self {
            condition.and(yes).or(Self(_mm_andnot_si128(condition.0, no.0)))
        }

        // The exponent of an integer as a float is the place of its leading one. Each part has at most
        // 24 bits, so converting it is exact: that follows no mode of the FPU and raises no flag.
        fn leading_zeros(self) -> Self {
            let upper = _mm_castps_si128(_mm_cvtepi32_ps(_mm_srli_epi32::<8>(self.0)));
            let lower = _mm_castps_si128(_mm_cvtepi32_ps(self.and(Self::constant(0xFF)).0));
            // The upper part counts 8 places more. If it is zero it counts as 8, below the bias.
            let upper = _mm_add_epi32(_mm_srli_epi32::<23>(upper), _mm_set1_epi32(8));
            // The fields fit in 16 bits, for which SSE2 has a maximum and a minimum.
            let field = _mm_max_epi16(upper, _mm_srli_epi32::<23>(lower));
            let zeros = _mm_sub_epi32(_mm_set1_epi32(crate::format::BIAS as i32 + 31), field);
            Self(_mm_min_epi16(zeros, _mm_set1_epi32(32)))
        }
    }

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.halves_of_products::<false>(other)
    }

    #[inline(always)]
    fn negate_if(self, condition: Self) -> Self {
        self.xor(condition).sub(condition)
    }
}

impl Sse2 {
    /// The high or the low word of each lane's product. An instruction multiplies only the even lanes.
    #[inline(always)]
    fn halves_of_products<const HIGH: bool>(self, other: Self) -> Self {
        // SAFETY: the build enables SSE2.
        let (even, odd) = unsafe {
            let odd = _mm_mul_epu32(_mm_srli_epi64::<32>(self.0), _mm_srli_epi64::<32>(other.0));
            (Self(_mm_mul_epu32(self.0, other.0)).to_array(), Self(odd).to_array())
        };
        let half = usize::from(HIGH);
        Self::from_array([even[half], odd[half], even[2 + half], odd[2 + half]])
    }
}

impl Machine for Sse2 {
    type Wide = Pair<Self>;

    #[inline(always)]
    fn mul_high(self, other: Self) -> Self {
        self.halves_of_products::<true>(other)
    }
}
