//! The arithmetic of the other formats.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::BFloat;
use subnormal::{Arch, BF16, Env, F16, F64};
use subnormal_conformance::oracle::operation::Operation;

use crate::mixes::{Mix, Operands};
use crate::rows::{Section, with_levels};

/// Calls a function of Berkeley's, which wraps bits in the given type.
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
macro_rules! sys {
    ($type:ident, $function:ident($($x:ident),+)) => { $function($($type { v: $x.to_bits() }),+).v };
}

fn soft(x: F64) -> softfloat::F64 {
    softfloat::F64::from_bits(x.to_bits())
}

pub fn binary64(table: &mut Section) {
    time! { table, "f64_", F64;
        Add(a, b) [batch] add, ours: a + b, sys: sys!(float64_t, f64_add(a, b)), soft: soft(a).add(soft(b)).to_bits();
        Mul(a, b) [batch] mul, ours: a * b, sys: sys!(float64_t, f64_mul(a, b)), soft: soft(a).mul(soft(b)).to_bits();
        MulAdd(a, b, c) [batch] mul_add, ours: a.mul_add(b, c), sys: sys!(float64_t, f64_mulAdd(a, b, c));
        Div(a, b) [batch] div, ours: a / b, sys: sys!(float64_t, f64_div(a, b)), soft: soft(a).div(soft(b)).to_bits();
        Sqrt(a) [batch] sqrt, ours: a.sqrt(), sys: sys!(float64_t, f64_sqrt(a)), soft: soft(a).sqrt().to_bits();
    }
}

pub fn binary16(table: &mut Section) {
    time! { table, "f16_", F16;
        Add(a, b) [batch] add, ours: a + b, sys: sys!(float16_t, f16_add(a, b));
        Mul(a, b) [batch] mul, ours: a * b, sys: sys!(float16_t, f16_mul(a, b));
        MulAdd(a, b, c) [batch] mul_add, ours: a.mul_add(b, c), sys: sys!(float16_t, f16_mulAdd(a, b, c));
        Div(a, b) [batch] div, ours: a / b, sys: sys!(float16_t, f16_div(a, b));
        Sqrt(a) [batch] sqrt, ours: a.sqrt(), sys: sys!(float16_t, f16_sqrt(a));
    }
}

/// Of the peers, only `rustc_apfloat` has bfloat16.
pub fn bfloat16(table: &mut Section) {
    let ap = |x: BF16| BFloat::from_bits(x.to_bits().into());
    time! { table, "bf16_", BF16;
        Add(a, b) [batch] add, ours: a + b, ap: (ap(a) + ap(b)).value.to_bits() as u16;
        Mul(a, b) [batch] mul, ours: a * b, ap: (ap(a) * ap(b)).value.to_bits() as u16;
    }
}
