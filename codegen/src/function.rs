//! The elementary functions: those that devices approximate, and those that we round correctly.

/// Declares each function once, for the type, the list of all and the arities.
macro_rules! functions {
    ($(#[$doc:meta])* $type:ident: $($name:ident / $arity:literal),* $(,)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type {
            $(#[doc = concat!("What shading languages call `", stringify!($name), "`.")] $name,)*
        }

        impl $type {
            /// Every function.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The number of operands.
            pub fn arity(self) -> usize {
                match self {
                    $(Self::$name => $arity,)*
                }
            }
        }
    };
}

/// Declares both kinds of function, with the ones that they have in common listed once.
macro_rules! both_kinds {
    (both: $($name:ident / $arity:literal),*; approximate: $root:ident; rounded: $($other:ident / $count:literal),*;) => {
        functions! {
            /// A function of the device, for which Vulkan sets an error bound instead of a result.
            Function: $($name / $arity,)* $root / 1
        }

        functions! {
            /// A function that softfloat has a correctly rounded routine for.
            Elementary: $($name / $arity,)* $($other / $count),*
        }

        impl Elementary {
            /// The device's own version, if shading languages have one.
            pub fn approximation(self) -> Option<Function> {
                match self {
                    $(Self::$name => Some(Function::$name),)*
                    $(Self::$other)|* => None,
                }
            }
        }
    };
}

both_kinds! {
    both: Exp / 1, Exp2 / 1, Log / 1, Log2 / 1, Pow / 2, InverseSqrt / 1,
        Sin / 1, Cos / 1, Tan / 1, Asin / 1, Acos / 1, Atan / 1, Atan2 / 2,
        Sinh / 1, Cosh / 1, Tanh / 1, Asinh / 1, Acosh / 1, Atanh / 1;
    approximate: Sqrt;
    rounded: Exp10 / 1, Expm1 / 1, Log10 / 1, Log1p / 1, Cbrt / 1, Hypot / 2;
}
