//! Calls the `subnormal` crate's scalar method for any operation.

use std::ops::Neg;

use subnormal::{Env, Flags};

use super::types::{FromBits, Results, with_conversion, with_format};
use super::{Answer, Kind, Operands, Operation, for_each_kind};

macro_rules! call {
    (bits $F:ident $env:ident $method:ident($a:ident $(, $b:ident)?)) => {{
        let _ = $env;
        call!(@bits $method $F::from_bits_u64($a) $(, $F::from_bits_u64($b))?)
    }};
    (@bits total_cmp $a:expr, $b:expr) => { $a.total_cmp(&$b) };
    (@bits $method:ident $a:expr $(, $b:expr)?) => { $a.$method($($b)?) };
    ($place:ident $F:ident $env:ident $method:ident($($operand:ident),+)) => {
        $env.$method::<$F>($(FromBits::from_bits($operand)),+)
    };
}

/// The loop for one operation, with `compute` inlined.
#[inline(never)]
fn run<R: Results>(
    mut env: Env,
    cases: &[Operands],
    outcomes: &mut [Answer],
    compute: impl Fn(&mut Env, Operands) -> R,
) {
    for (&case, outcome) in cases.iter().zip(outcomes) {
        env.flags = Flags::NONE;
        let [bits, second] = compute(&mut env, case).into_patterns();
        *outcome = Answer { bits, second, flags: env.flags.bits() };
    }
}

macro_rules! define {
    ($($place:ident $variant:ident $method:ident<$F:ident: $bound:ident>($($operand:ident: $type:ty),+) -> $result:ty;)+) => {
        impl Operation {
            /// The `subnormal` crate's result for each case, and the flags that it alone raises.
            pub fn each(self, env: Env, cases: &[Operands], outcomes: &mut [Answer]) {
                use subnormal::Float;
                assert_eq!(cases.len(), outcomes.len(), "unequal lengths");
                match self.kind() {
                    $(Kind::$variant => with_format!($bound, self.from, $F => {
                        run(env, cases, outcomes, #[inline(always)] |env, [$($operand,)+ ..]| {
                            call!($place $F env $method($($operand),+))
                        })
                    }),)+
                    Kind::Convert => with_conversion!(self, From, To => {
                        run(env, cases, outcomes, #[inline(always)] |env, [a, ..]| {
                            env.convert::<To>(<From as FromBits>::from_bits(a))
                        })
                    }),
                }
            }
        }
    };
}
for_each_kind!(define);
