//! Arm's and RISC-V's estimates: the function at the midpoint of the operand's interval, rounded.

use subnormal::Rounding;

use super::exact::Exact;
use super::rules::Case;
use crate::oracle::operation::{Format, flag};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Function {
    Reciprocal,
    /// The reciprocal of the square root.
    Root,
}

/// How many fraction bits an estimate reads and gives. One of a root reads a bit less.
#[derive(Clone, Copy)]
pub(super) struct Widths {
    operand: i32,
    result: i32,
}

impl Widths {
    pub const RISCV: Self = Self { operand: 7, result: 7 };

    pub fn arm(case: &Case) -> Self {
        if case.is_alternate() && case.from == Format::F32 {
            Self { operand: 11, result: 12 }
        } else {
            Self { operand: 8, result: 8 }
        }
    }
}

/// The estimate for an operand that is no NaN.
pub(super) fn estimate(case: &mut Case, function: Function, widths: Widths) -> u64 {
    let (format, [a, ..]) = (case.from, case.operands);
    let (x, sign, is_root) =
        (Exact::decode(format, a), a & format.sign(), function == Function::Root);
    if x.is_zero() {
        return case.raise(flag::DIVIDE_BY_ZERO, sign | format.infinity());
    } else if is_root && x.negative {
        return case.invalid();
    } else if format.magnitude(a) == format.infinity() {
        return sign;
    }
    let width = x.log2() - widths.operand + i32::from(is_root);
    let start = x.round(width, Rounding::TowardZero).0;
    let midpoint = Exact { significand: 2 * start.significand + 1, ..start }.scale(-1);
    let reciprocal = Exact::integer(1).div(midpoint, Format::F64);
    let value = if is_root { reciprocal.sqrt(Format::F64) } else { reciprocal };
    let rounded = value.round(value.log2() - widths.result, Rounding::NearestEven).0;
    let last_place = rounded.log2().max(1 - format.bias()) - format.fraction_bits as i32;
    case.round(rounded.round(last_place, Rounding::TowardZero).0)
}
