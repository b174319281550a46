//! Every operation of binary32.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};
use subnormal::{Arch, Env, F32};
use subnormal_conformance::oracle::operation::{IntoBits, Operation};

use crate::mixes::{Mix, Operands};
use crate::rows::{Section, with_levels};

fn ap(x: F32) -> Single {
    Single::from_bits(x.to_bits().into())
}

fn ap_convert<From: FloatConvert<To>, To: Float>(bits: impl IntoBits) -> To {
    From::from_bits(bits.into_bits().into()).convert(&mut false).value
}

fn ap_to_integer(x: F32, width: usize, signed: bool) -> u64 {
    match signed {
        true => ap(x).to_i128_r(width, Round::NearestTiesToEven, &mut false).value as u64,
        false => ap(x).to_u128_r(width, Round::NearestTiesToEven, &mut false).value as u64,
    }
}

fn word(x: impl Float) -> u32 {
    x.to_bits() as u32
}

fn soft(x: F32) -> softfloat::F32 {
    softfloat::F32::from_bits(x.to_bits())
}

/// A number as Berkeley takes it.
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
macro_rules! sys {
    ($x:ident) => {
        float32_t { v: $x.to_bits() }
    };
}

pub fn arithmetic(table: &mut Section) {
    time! { table, "", F32;
        Add(a, b) [batch] add, ours: a + b, sys: f32_add(sys!(a), sys!(b)).v,
            soft: soft(a).add(soft(b)).to_bits(), ap: word((ap(a) + ap(b)).value);
        Sub(a, b) [batch] sub, ours: a - b, sys: f32_sub(sys!(a), sys!(b)).v,
            soft: soft(a).sub(soft(b)).to_bits(), ap: word((ap(a) - ap(b)).value);
        Mul(a, b) [batch] mul, ours: a * b, sys: f32_mul(sys!(a), sys!(b)).v,
            soft: soft(a).mul(soft(b)).to_bits(), ap: word((ap(a) * ap(b)).value);
        Div(a, b) [batch] div, ours: a / b, sys: f32_div(sys!(a), sys!(b)).v,
            soft: soft(a).div(soft(b)).to_bits(), ap: word((ap(a) / ap(b)).value);
        MulAdd(a, b, c) [batch] mul_add, ours: a.mul_add(b, c),
            sys: f32_mulAdd(sys!(a), sys!(b), sys!(c)).v, ap: word(ap(a).mul_add(ap(b), ap(c)).value);
        Sqrt(a) [batch] sqrt, ours: a.sqrt(), sys: f32_sqrt(sys!(a)).v, soft: soft(a).sqrt().to_bits();
        Rem(a, b) [batch] remainder, ours: a.remainder(b), sys: f32_rem(sys!(a), sys!(b)).v,
            ap: word(ap(a).ieee_rem(ap(b)).value);
        Fmod(a, b) [batch] fmod, ours: a % b, ap: word(ap(a).c_fmod(ap(b)).value);
        RoundToInt(a) [batch] round_to_integral, ours: a.round_ties_even(),
            sys: f32_roundToInt(sys!(a), softfloat_round_near_even, false).v;
        RoundToIntExact(a) [batch] round_to_integral_exact, sys: f32_roundToInt(sys!(a), softfloat_round_near_even, true).v,
            ap: word(ap(a).round_to_integral(Round::NearestTiesToEven).value);
        Scalbn(a, n) [batch] scalbn, ours: a.scalbn(n), ap: word(ap(a).scalbn(n));
        Logb(a) [batch] logb, ours: a.logb(), ap: word(Single::from_i128(ap(a).ilogb().into()).value);
        NextUp(a) [batch] next_up, ours: a.next_up(), ap: word(ap(a).next_up().value);
        NextDown(a) [batch] next_down, ours: a.next_down(), ap: word(ap(a).next_down().value);
        Frexp(a) frexp, ours: a.frexp(), ap: {
            let mut power = 0;
            (F32::from_bits(word(ap(a).frexp(&mut power))), power)
        };
        Modf(a) modf, ours: a.modf();
        Sign(a) [batch] sign, ours: a.sign();
        Saturate(a) [batch] saturate, ours: a.saturate();
    }
}

pub fn comparisons(table: &mut Section) {
    time! { table, "", F32;
        Eq(a, b) [batch] eq, ours: a == b, sys: f32_eq(sys!(a), sys!(b)), soft: soft(a) == soft(b), ap: ap(a) == ap(b);
        Lt(a, b) [batch] lt, ours: a < b, sys: f32_lt(sys!(a), sys!(b)), soft: soft(a) < soft(b), ap: ap(a) < ap(b);
        Le(a, b) [batch] le, ours: a <= b, sys: f32_le(sys!(a), sys!(b)), soft: soft(a) <= soft(b), ap: ap(a) <= ap(b);
        EqSignaling(a, b) [batch] eq_signaling, sys: f32_eq_signaling(sys!(a), sys!(b));
        LtQuiet(a, b) [batch] lt_quiet, sys: f32_lt_quiet(sys!(a), sys!(b));
        LeQuiet(a, b) [batch] le_quiet, sys: f32_le_quiet(sys!(a), sys!(b));
        Unordered(a, b) [batch] unordered, soft: soft(a).cmp(soft(b)).is_none();
        CompareQuiet(a, b) compare_quiet, ours: a.partial_cmp(&b), soft: soft(a).cmp(soft(b)),
            ap: ap(a).partial_cmp(&ap(b));
        CompareSignaling(a, b) compare_signaling, soft: soft(a).cmp(soft(b));
        Min(a, b) [batch] min, ap: word(ap(a).min(ap(b)));
        Max(a, b) [batch] max, ap: word(ap(a).max(ap(b)));
        MinNum(a, b) [batch] min_num, ap: word(ap(a).min(ap(b)));
        MaxNum(a, b) [batch] max_num, ap: word(ap(a).max(ap(b)));
        Minimum(a, b) [batch] minimum, ours: a.minimum(b), ap: word(ap(a).minimum(ap(b)));
        Maximum(a, b) [batch] maximum, ours: a.maximum(b), ap: word(ap(a).maximum(ap(b)));
        MinimumNumber(a, b) [batch] minimum_number, ours: a.min(b), ap: word(ap(a).min(ap(b)));
        MaximumNumber(a, b) [batch] maximum_number, ours: a.max(b), ap: word(ap(a).max(ap(b)));
        MinimumMag(a, b) [batch] minimum_magnitude;
        MaximumMag(a, b) [batch] maximum_magnitude;
        MinimumMagNumber(a, b) [batch] minimum_number_magnitude;
        MaximumMagNumber(a, b) [batch] maximum_number_magnitude;
        MinNumMag(a, b) [batch] min_num_magnitude;
        MaxNumMag(a, b) [batch] max_num_magnitude;
    }
}

/// `F32` truncates to integers, as `as` does. The others round to nearest.
pub fn conversions(table: &mut Section) {
    time! { table, "", F32;
        ToI16(a) [batch] to_i16, ours: a.to_i16(), ap: ap_to_integer(a, 16, true) as u16;
        ToU16(a) [batch] to_u16, ours: a.to_u16(), ap: ap_to_integer(a, 16, false) as u16;
        ToI32(a) [batch] to_i32, ours: a.to_i32(), sys: f32_to_i32(sys!(a), softfloat_round_near_even, true) as i32,
            ap: ap_to_integer(a, 32, true) as u32;
        ToU32(a) [batch] to_u32, ours: a.to_u32(), sys: f32_to_ui32(sys!(a), softfloat_round_near_even, true) as u32,
            soft: soft(a).to_u32(), ap: ap_to_integer(a, 32, false) as u32;
        ToI64(a) to_i64, ours: a.to_i64(), sys: f32_to_i64(sys!(a), softfloat_round_near_even, true), ap: ap_to_integer(a, 64, true);
        ToU64(a) to_u64, ours: a.to_u64(), sys: f32_to_ui64(sys!(a), softfloat_round_near_even, true), ap: ap_to_integer(a, 64, false);
        ToF16(a) [batch] to_f16, ours: a.to_f16(), sys: f32_to_f16(sys!(a)).v,
            ap: word(ap_convert::<Single, Half>(a)) as u16;
        ToBf16(a) [batch] to_bf16, ours: a.to_bf16(), ap: word(ap_convert::<Single, BFloat>(a)) as u16;
        ToF64(a) to_f64, ours: a.to_f64().to_bits(), sys: f32_to_f64(sys!(a)).v,
            soft: soft(a).to_f64().to_bits(), ap: ap_convert::<Single, Double>(a).to_bits() as u64;
        FromI16(n) [batch] from_i16, ours: F32::from_i16(n), sys: i32_to_f32(n.into()).v;
        FromU16(n) [batch] from_u16, ours: F32::from_u16(n), sys: ui32_to_f32(n.into()).v;
        FromI32(n) [batch] from_i32, ours: F32::from_i32(n), sys: i32_to_f32(n).v,
            ap: word(Single::from_i128(n.into()).value);
        FromU32(n) [batch] from_u32, ours: F32::from_u32(n), sys: ui32_to_f32(n).v,
            soft: softfloat::F32::from_u32(n).to_bits(), ap: word(Single::from_u128(n.into()).value);
        FromI64(n) from_i64, ours: F32::from_i64(n), sys: i64_to_f32(n).v,
            ap: word(Single::from_i128(n.into()).value);
        FromU64(n) from_u64, ours: F32::from_u64(n), sys: ui64_to_f32(n).v,
            ap: word(Single::from_u128(n.into()).value);
        FromF16(v) [batch] from_f16, ours: F32::from_f16(v), sys: f16_to_f32(float16_t { v }).v,
            ap: word(ap_convert::<Half, Single>(v));
        FromBf16(v) [batch] from_bf16, ours: F32::from_bf16(v), ap: word(ap_convert::<BFloat, Single>(v));
        FromF64(v) from_f64, ours: F32::from_f64(f64::from_bits(v)), sys: f64_to_f32(float64_t { v }).v,
            soft: softfloat::F64::from_bits(v).to_f32().to_bits(), ap: word(ap_convert::<Double, Single>(v));
        I32ToF16(n) [batch] i32_to_f16, sys: i32_to_f16(n).v;
        U32ToF16(n) [batch] u32_to_f16, sys: ui32_to_f16(n).v;
    }
}
