//! Other crates' traits on the formats beside binary32, where ranges and roundings differ.

use num_traits::{FromPrimitive, NumCast, ToPrimitive};
use subnormal::{BF16, F16, F64};

#[test]
fn casts_round_once_and_refuse_what_does_not_fit() {
    // Just above a tie of bfloat16, by less than binary64 can see.
    let above_a_tie = (0x101_u128 << 100) + 1;
    assert_eq!(<BF16 as NumCast>::from(above_a_tie), Some(BF16::from_f64(258.0).scalbn(100)));
    assert_eq!(F64::from_i128(-i128::MAX).map(F64::to_f64), Some(-i128::MAX as f64));
    assert_eq!(F16::from_u128(u128::MAX), Some(F16::INFINITY));
    assert_eq!(ToPrimitive::to_i64(&F16::MIN), Some(-65504));
    assert_eq!(ToPrimitive::to_u64(&F16::from_f32(-0.5)), Some(0));
    assert_eq!(ToPrimitive::to_i64(&F64::from_u64(1 << 63)), None);
    assert_eq!(F16::INFINITY.to_i128(), None);
}

#[test]
fn json_keeps_every_bit() {
    let numbers = (F16::from_bits(1), BF16::from_bits(0xFF81), F64::from_f64(-1.5));
    let json = serde_json::to_string(&numbers).unwrap();
    assert_eq!(json, r#"[5.960464477539063e-8,"-nan:0x1",-1.5]"#);
    let (a, b, c): (F16, BF16, F64) = serde_json::from_str(&json).unwrap();
    assert_eq!((a.to_bits(), b.to_bits(), c), (1, 0xFF81, numbers.2));
}
