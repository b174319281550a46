//! The functions that a device computes only approximately.

/// Declares each function once, for the type, the list of all and the arities.
macro_rules! functions {
    ($($name:ident / $arity:literal),* $(,)?) => {
        /// A function for which Vulkan sets an error bound instead of a result.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function {
            $(#[doc = concat!("What shading languages call `", stringify!($name), "`.")] $name,)*
        }

        impl Function {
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

functions! {
    Exp / 1, Exp2 / 1, Log / 1, Log2 / 1, Pow / 2, Sqrt / 1, InverseSqrt / 1,
    Sin / 1, Cos / 1, Tan / 1, Asin / 1, Acos / 1, Atan / 1, Atan2 / 2,
    Sinh / 1, Cosh / 1, Tanh / 1, Asinh / 1, Acosh / 1, Atanh / 1,
}
