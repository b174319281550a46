//! GNU MPFR as the oracle of the elementary functions and of decimals. It is loaded at run time, and each function
//! is found by its name.

use std::ffi::{CString, c_char, c_int, c_long, c_uint, c_void};
use std::sync::LazyLock;

use libloading::Library;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};
use subnormal::Env;
use subnormal_conformance::oracle::operation::{Answer, Kind, Operands, Operation, Type, flag};
use subnormal_conformance::oracle::reference;

static MPFR: LazyLock<Library> = LazyLock::new(|| {
    // SAFETY: MPFR runs nothing when it is loaded.
    unsafe { Library::new("libmpfr.so.6") }.expect("MPFR, which scripts/test installs")
});

/// `mpfr_t`, which MPFR initialises.
#[repr(C)]
struct Number {
    precision: c_long,
    sign: c_int,
    exponent: c_long,
    limbs: *mut c_void,
}

const BLANK: Number = Number { precision: 0, sign: 0, exponent: 0, limbs: std::ptr::null_mut() };
const TOWARD_ZERO: c_int = 1;
const DIVIDE_BY_ZERO: c_uint = 32;

/// Calls the function `mpfr_NAME`, which has the signature given.
macro_rules! call {
    ($name:literal($($argument:expr => $type:ty),*) -> $result:ty) => {{
        type Function = unsafe extern "C" fn($($type),*) -> $result;
        static FUNCTION: LazyLock<Function> = LazyLock::new(|| find($name).unwrap());
        FUNCTION($($argument),*)
    }};
}

/// The function `mpfr_NAME`. Calling it is sound only if `T` is its signature.
fn find<T: Copy>(name: &str) -> Option<T> {
    // SAFETY: every `T` here is an unsafe function pointer, and the library stays loaded.
    unsafe { MPFR.get::<T>(format!("mpfr_{name}").as_bytes()) }.ok().map(|symbol| *symbol)
}

fn name(operation: Operation) -> &'static str {
    match operation.kind() {
        Kind::Rsqrt => "rec_sqrt",
        _ => operation.name().split_once('_').unwrap().1,
    }
}

pub fn has(operation: Operation) -> bool {
    find::<unsafe extern "C" fn()>(name(operation)).is_some()
}

/// The value of one case, rounded to odd in binary64, and whether it is a pole.
#[derive(Clone, Copy)]
pub struct Value {
    odd: f64,
    is_pole: bool,
}

fn widen(ty: Type, bits: u64) -> f64 {
    fn from<F: FloatConvert<Double>>(bits: u64) -> Double {
        F::from_bits(bits.into()).convert(&mut false).value
    }
    let wide = match ty {
        Type::F16 => from::<Half>(bits),
        Type::Bf16 => from::<BFloat>(bits),
        _ => from::<Single>(bits),
    };
    f64::from_bits(wide.to_bits() as u64)
}

/// MPFR's value for each case.
pub fn values(operation: Operation, cases: &[Operands]) -> Vec<Value> {
    type Unary = unsafe extern "C" fn(*mut Number, *const Number, c_int) -> c_int;
    type Binary = unsafe extern "C" fn(*mut Number, *const Number, *const Number, c_int) -> c_int;
    let unary: Unary = find(name(operation)).unwrap();
    let binary: Binary = find(name(operation)).unwrap();
    let mut numbers = [BLANK; 3];
    let [result, x, y] = numbers.each_mut().map(std::ptr::from_mut);
    // SAFETY: the signatures are those of mpfr.h, and the number of operands picks between the two
    // above. Each number is initialised first and freed last. MPFR keeps its flags for each thread.
    unsafe {
        for number in [result, x, y] {
            call!("init2"(number => *mut Number, 53 => c_long) -> ());
        }
        let value = |case: &Operands| {
            let operands = [case[0], case[1]].map(|bits| widen(operation.format(), bits));
            for (number, operand) in [x, y].into_iter().zip(operands) {
                call!("set_d"(number => *mut Number, operand => f64, TOWARD_ZERO => c_int) -> c_int);
            }
            call!("clear_flags"() -> ());
            let error = match operation.operands().len() {
                1 => unary(result, x, TOWARD_ZERO),
                _ => binary(result, x, y, TOWARD_ZERO),
            };
            let is_pole = call!("flags_test"(DIVIDE_BY_ZERO => c_uint) -> c_uint) != 0;
            let is_zero = call!("zero_p"(result => *const Number) -> c_int) != 0;
            let mut cut = call!("get_d"(result => *const Number, TOWARD_ZERO => c_int) -> f64);
            if operation.kind() == Kind::Rsqrt && operands[0] == 0.0 {
                // MPFR gives +inf for -0, and its manual notes that IEEE 754 does not.
                cut = cut.copysign(operands[0]);
            } else if cut.abs() < f64::MIN_POSITIVE && (error != 0 || !is_zero) {
                // As a subnormal it would count as an operand of the conversion that follows.
                cut = f64::MIN_POSITIVE.copysign(cut);
            }
            Value { odd: f64::from_bits(cut.to_bits() | u64::from(error != 0)), is_pole }
        };
        let values = cases.iter().map(value).collect();
        for number in [result, x, y] {
            call!("clear"(number => *mut Number) -> ());
        }
        values
    }
}

/// A decimal as the operands of `from_fixed_i64`: an integer that is rounded to odd, with 62 bits
/// unless it is zero, and its count of fraction bits.
pub fn decimal(text: &str) -> Operands {
    const BITS: c_long = 62;
    let (text, mut number) = (CString::new(text).unwrap(), BLANK);
    let x = &raw mut number;
    // SAFETY: the signatures are those of mpfr.h. The number is initialised first and freed last, the
    // text ends in a NUL, and the pointer for where it ends may be null.
    unsafe {
        call!("init2"(x => *mut Number, BITS => c_long) -> ());
        let error = call!("strtofr"(
            x => *mut Number, text.as_ptr() => *const c_char, std::ptr::null_mut() => *mut *mut c_char,
            10 => c_int, TOWARD_ZERO => c_int
        ) -> c_int);
        let is_zero = call!("zero_p"(x => *const Number) -> c_int) != 0;
        let fraction_bits = if is_zero { 0 } else { BITS - (*x).exponent };
        call!("mul_2si"(x => *mut Number, x => *const Number, fraction_bits => c_long, TOWARD_ZERO => c_int) -> c_int);
        let cut = call!("get_si"(x => *const Number, TOWARD_ZERO => c_int) -> c_long);
        call!("clear"(x => *mut Number) -> ());
        let odd = cut.signum() * (cut.abs() | i64::from(error != 0));
        [odd as u64, u64::from(fraction_bits as u32), 0]
    }
}

impl Value {
    /// The answer in an environment that flushes nothing and has a default NaN. The reference's
    /// conversion rounds the value, and the FPU and APFloat vouch for that.
    pub fn answer(self, operation: Operation, env: Env, case: Operands) -> Answer {
        let (ty, format) = (operation.format(), operation.format().format().unwrap());
        let nans = || case.into_iter().filter(|&bits| format.is_nan(bits));
        // MPFR has no signalling NaNs.
        let signals = nans().any(|bits| !format.is_quiet_nan(bits, env.arch));
        if signals || self.odd.is_nan() {
            let invalid = signals || nans().next().is_none();
            return Answer::new(
                format.infinity() | format.quiet_bit(),
                u8::from(invalid) * flag::INVALID,
            );
        }
        let rounded =
            reference::eval(Operation::conversion(Type::F64, ty), env, [self.odd.to_bits(), 0, 0]);
        Answer::new(rounded.bits, rounded.flags | (u8::from(self.is_pole) * flag::DIVIDE_BY_ZERO))
    }
}
