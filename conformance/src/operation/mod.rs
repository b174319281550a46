//! The table of operations: each one's TestFloat-style name, its types, and the code behind it.

mod types;

use std::ops::Neg;

use subnormal::{Env, F32, Flags};
pub use types::{Format, FromBits, IntoBits, Type};

/// The operands of one case as bit patterns. Those that an operation lacks are zero.
pub type Operands = [u64; 3];

/// What an operation gave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Outcome {
    /// The result's bit pattern. Of two results, the first is in the upper half.
    pub bits: u64,
    /// TestFloat's flag byte, with 0x20 for a denormal operand.
    pub flags: u8,
}

/// The bits of [`Outcome::flags`], each as in [`Flags`].
pub mod flag {
    macro_rules! flags {
        ($($name:ident),*) => {$(
            #[doc = concat!("[`subnormal::Flags::", stringify!($name), "`]")]
            pub const $name: u8 = subnormal::Flags::$name.bits();
        )*};
    }

    flags!(INEXACT, UNDERFLOW, OVERFLOW, DIVIDE_BY_ZERO, INVALID, DENORMAL);
}

/// Passes the table to `$callback`. A row has a variant, a name, a kind and a method. The kinds:
///
/// - `words`: a method of `Env` and of `Batch`, from words to one word.
/// - `env`: any other method of `Env`.
/// - `bits`: a method of `F32` that no environment affects.
macro_rules! for_each_operation {
    ($callback:ident) => {
        $callback! {
            Add "f32_add" words add(a: F32, b: F32) -> F32;
            Sub "f32_sub" words sub(a: F32, b: F32) -> F32;
            Mul "f32_mul" words mul(a: F32, b: F32) -> F32;
            MulAdd "f32_mulAdd" words mul_add(a: F32, b: F32, c: F32) -> F32;
            Div "f32_div" words div(a: F32, b: F32) -> F32;
            Sqrt "f32_sqrt" words sqrt(a: F32) -> F32;
            Rem "f32_rem" words remainder(a: F32, b: F32) -> F32;
            Fmod "f32_fmod" words fmod(a: F32, b: F32) -> F32;
            RoundToInt "f32_roundToInt" words round_to_integral(a: F32) -> F32;
            RoundToIntExact "f32_roundToIntExact" words round_to_integral_exact(a: F32) -> F32;
            Scalbn "f32_scalbn" words scalbn(a: F32, n: Signed(32)) -> F32;
            Logb "f32_logb" words logb(a: F32) -> F32;
            NextUp "f32_nextUp" words next_up(a: F32) -> F32;
            NextDown "f32_nextDown" words next_down(a: F32) -> F32;
            Sign "f32_sign" words sign(a: F32) -> F32;
            Saturate "f32_saturate" words saturate(a: F32) -> F32;
            Eq "f32_eq" words eq(a: F32, b: F32) -> Bool;
            Lt "f32_lt" words lt(a: F32, b: F32) -> Bool;
            Le "f32_le" words le(a: F32, b: F32) -> Bool;
            EqSignaling "f32_eq_signaling" words eq_signaling(a: F32, b: F32) -> Bool;
            LtQuiet "f32_lt_quiet" words lt_quiet(a: F32, b: F32) -> Bool;
            LeQuiet "f32_le_quiet" words le_quiet(a: F32, b: F32) -> Bool;
            Unordered "f32_unordered" words unordered(a: F32, b: F32) -> Bool;
            Min "f32_min" words min(a: F32, b: F32) -> F32;
            Max "f32_max" words max(a: F32, b: F32) -> F32;
            Minimum "f32_minimum" words minimum(a: F32, b: F32) -> F32;
            Maximum "f32_maximum" words maximum(a: F32, b: F32) -> F32;
            MinimumMag "f32_minimumMagnitude" words minimum_magnitude(a: F32, b: F32) -> F32;
            MaximumMag "f32_maximumMagnitude" words maximum_magnitude(a: F32, b: F32) -> F32;
            MinimumNumber "f32_minimumNumber" words minimum_number(a: F32, b: F32) -> F32;
            MaximumNumber "f32_maximumNumber" words maximum_number(a: F32, b: F32) -> F32;
            MinimumMagNumber "f32_minimumMagnitudeNumber" words minimum_number_magnitude(a: F32, b: F32) -> F32;
            MaximumMagNumber "f32_maximumMagnitudeNumber" words maximum_number_magnitude(a: F32, b: F32) -> F32;
            MinNum "f32_minNum" words min_num(a: F32, b: F32) -> F32;
            MaxNum "f32_maxNum" words max_num(a: F32, b: F32) -> F32;
            MinNumMag "f32_minNumMag" words min_num_magnitude(a: F32, b: F32) -> F32;
            MaxNumMag "f32_maxNumMag" words max_num_magnitude(a: F32, b: F32) -> F32;
            ToI16 "f32_to_i16" words to_i16(a: F32) -> Signed(16);
            ToU16 "f32_to_ui16" words to_u16(a: F32) -> Unsigned(16);
            ToI32 "f32_to_i32" words to_i32(a: F32) -> Signed(32);
            ToU32 "f32_to_ui32" words to_u32(a: F32) -> Unsigned(32);
            ToF16 "f32_to_f16" words to_f16(a: F32) -> F16;
            ToBf16 "f32_to_bf16" words to_bf16(a: F32) -> Bf16;
            FromI16 "i16_to_f32" words from_i16(a: Signed(16)) -> F32;
            FromU16 "ui16_to_f32" words from_u16(a: Unsigned(16)) -> F32;
            FromI32 "i32_to_f32" words from_i32(a: Signed(32)) -> F32;
            FromU32 "ui32_to_f32" words from_u32(a: Unsigned(32)) -> F32;
            FromF16 "f16_to_f32" words from_f16(a: F16) -> F32;
            FromBf16 "bf16_to_f32" words from_bf16(a: Bf16) -> F32;
            I32ToF16 "i32_to_f16" words i32_to_f16(a: Signed(32)) -> F16;
            U32ToF16 "ui32_to_f16" words u32_to_f16(a: Unsigned(32)) -> F16;

            Frexp "f32_frexp" env frexp(a: F32) -> F32, Signed(32);
            Modf "f32_modf" env modf(a: F32) -> F32, F32;
            CompareQuiet "f32_compare_quiet" env compare_quiet(a: F32, b: F32) -> Order;
            CompareSignaling "f32_compare_signaling" env compare_signaling(a: F32, b: F32) -> Order;
            ToI64 "f32_to_i64" env to_i64(a: F32) -> Signed(64);
            ToU64 "f32_to_ui64" env to_u64(a: F32) -> Unsigned(64);
            ToF64 "f32_to_f64" env to_f64(a: F32) -> F64;
            FromI64 "i64_to_f32" env from_i64(a: Signed(64)) -> F32;
            FromU64 "ui64_to_f32" env from_u64(a: Unsigned(64)) -> F32;
            FromF64 "f64_to_f32" env from_f64(a: F64) -> F32;

            Neg "f32_neg" bits neg(a: F32) -> F32;
            Abs "f32_abs" bits abs(a: F32) -> F32;
            CopySign "f32_copySign" bits copysign(a: F32, b: F32) -> F32;
            Classify "f32_class" bits classify(a: F32) -> Class;
            TotalOrder "f32_totalOrder" bits total_order(a: F32, b: F32) -> Bool;
        }
    };
}
pub(crate) use for_each_operation;

/// IEEE 754's `totalOrder` predicate.
trait TotalOrder {
    fn total_order(self, other: Self) -> bool;
}

impl TotalOrder for F32 {
    fn total_order(self, other: Self) -> bool {
        self.total_cmp(&other).is_le()
    }
}

/// The Rust type of an operand, where a method that serves every format leaves it open.
macro_rules! rust_type {
    (F32) => {
        subnormal::F32
    };
    ($other:ident) => {
        _
    };
}
pub(crate) use rust_type;

macro_rules! call {
    (bits $env:ident $method:ident($($operand:expr),+)) => { F32::$method($($operand),+) };
    ($kind:ident $env:ident $method:ident($($operand:expr),+)) => { $env.$method($($operand),+) };
}

macro_rules! define {
    ($($variant:ident $name:literal $kind:ident $method:ident($($operand:ident: $type:ident $(($width:literal))?),+) -> $($result:expr),+;)+) => {
        /// An operation of the `subnormal` crate.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Operation {
            $(#[doc = concat!("`", $name, "`, which is the method `", stringify!($method), "`.")] $variant,)+
        }

        impl Operation {
            /// Every operation.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// TestFloat's name for it, or one in the same style.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }

            /// The name of its method in the `subnormal` crate.
            pub const fn method(self) -> &'static str {
                match self { $(Self::$variant => stringify!($method),)+ }
            }

            /// The types of its operands.
            #[inline]
            pub const fn operands(self) -> &'static [Type] {
                use Type::*;
                match self { $(Self::$variant => &[$($type $(($width))?),+],)+ }
            }

            /// The types of its results. Only `frexp` and `modf` have two.
            #[inline]
            pub const fn results(self) -> &'static [Type] {
                use Type::*;
                match self { $(Self::$variant => &[$($result),+],)+ }
            }

            /// The `subnormal` crate's result for each case, and the flags that it alone raises.
            pub fn each(self, env: Env, cases: &[Operands], outcomes: &mut [Outcome]) {
                assert_eq!(cases.len(), outcomes.len(), "unequal lengths");
                let kernel: fn(Env, &[Operands], &mut [Outcome]) = match self {$(
                    Self::$variant => |mut env, cases, outcomes| {
                        for (&[$($operand,)+ ..], outcome) in cases.iter().zip(outcomes) {
                            env.flags = Flags::NONE;
                            let result = call!($kind env $method($(<rust_type!($type) as FromBits>::from_bits($operand)),+));
                            *outcome = Outcome { bits: result.into_bits(), flags: env.flags.bits() };
                        }
                    },
                )+};
                kernel(env, cases, outcomes);
            }
        }
    };
}
for_each_operation!(define);

impl Operation {
    /// The `subnormal` crate's result and flags for one case.
    #[inline]
    pub fn eval(self, env: Env, operands: Operands) -> Outcome {
        let mut outcome = [Outcome::default()];
        self.each(env, &[operands], &mut outcome);
        outcome[0]
    }

    /// Whether its only result is of an integer type.
    #[inline]
    pub const fn converts_to_integer(self) -> bool {
        matches!(self.results(), [Type::Signed(_) | Type::Unsigned(_)])
    }

    /// Whether its results depend on the rounding mode.
    pub const fn rounds(self) -> bool {
        use Operation::*;
        self.converts_to_integer()
            || matches!(self, Add | Sub | Mul | MulAdd | Div | Sqrt | Scalbn)
            || matches!(self, RoundToInt | RoundToIntExact | ToF16 | ToBf16 | I32ToF16 | U32ToF16)
            || matches!(self, FromI32 | FromU32 | FromI64 | FromU64 | FromF64)
    }

    /// Whether it has one result, and that and every operand fit in 32 bits.
    pub fn fits_words(self) -> bool {
        let mut types = self.operands().iter().chain(self.results());
        self.results().len() == 1 && types.all(|ty| ty.width() <= 32)
    }
}
