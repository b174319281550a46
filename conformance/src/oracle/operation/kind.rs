//! What an operation computes, whatever its format. The list comes from the `subnormal` crate's
//! catalog, so a new row there is a new [`Kind`] here, and nothing compiles until the exact
//! reference has an arm for it.

use std::cmp::Ordering;
use std::num::FpCategory;

use super::Type;
use super::types::{Element, Results, formats, with_format};

/// Drops the catalog's examples and routines, and marks the rows that are generic over `F`.
macro_rules! signatures {
    ($cx:ident; $($(#[$doc:meta])* $method:ident $(<$F:ident: $bound:ident>)? ($($operand:ident: $type:ty = $value:literal),+) -> $result:ty = $answer:literal => $body:tt;)*) => {
        table! { $([$($F: $bound)?] $method($($operand: $type),+) -> $result;)* }
    };
}

/// Keeps the marked rows, and adds the methods that have no row. The unmarked rows are other names
/// for some of the conversions, which are all [`Kind::Convert`].
macro_rules! table {
    ($([$($F:ident: $bound:ident)?] $method:ident $operands:tt -> $result:ty;)*) => { pastey::paste! {
        /// Passes `$callback` a row for each kind but `Convert`: where its method is, its variant,
        /// and its signature in the format `F`. The places are:
        ///
        /// - `batch`: a method of `Env`, and one of `Batch` that fills one slice.
        /// - `env`: any other method of `Env`.
        /// - `bits`: a method of `F` that no environment affects.
        macro_rules! for_each_kind {
            ($callback:ident) => { $callback! {
                $($(batch [<$method:camel>] $method<$F: $bound> $operands -> $result;)?)*
                env Frexp frexp<F: Float>(a: F) -> (F, i32);
                env Modf modf<F: Float>(a: F) -> (F, F);
                env CompareQuiet compare_quiet<F: Float>(a: F, b: F) -> Option<Ordering>;
                env CompareSignaling compare_signaling<F: Float>(a: F, b: F) -> Option<Ordering>;
                bits Neg neg<F: Float>(a: F) -> F;
                bits Abs abs<F: Float>(a: F) -> F;
                bits CopySign copysign<F: Float>(a: F, b: F) -> F;
                bits Classify classify<F: Float>(a: F) -> FpCategory;
                bits TotalOrder total_cmp<F: Float>(a: F, b: F) -> Ordering;
            }};
        }
    }};
}
subnormal::for_each_operation!(signatures);
pub(crate) use for_each_kind;

macro_rules! define {
    ($($place:ident $variant:ident $method:ident<$F:ident: $bound:ident>($($operand:ident: $type:ty),+) -> $result:ty;)+) => {
        /// What an operation computes, whatever its format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            $(#[doc = concat!("The method `", stringify!($method), "`.")] $variant,)+
            /// A conversion to a format, from another format or from an integer.
            Convert,
        }

        impl Kind {
            /// Every kind. `Convert` is the last.
            pub const ALL: &[Self] = &[$(Self::$variant,)+ Self::Convert];

            /// The name of its method in the `subnormal` crate.
            pub const fn method(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($method),)+
                    Self::Convert => "convert",
                }
            }

            /// The formats that have it.
            pub const fn formats(self) -> &'static [Type] {
                match self {
                    $(Self::$variant => formats!($bound),)+
                    Self::Convert => &Type::FLOATS,
                }
            }

            /// The types of the operands and of the results. Only a conversion uses `to`.
            #[inline(always)]
            pub(super) const fn signature(self, from: Type, to: Type) -> [&'static [Type]; 2] {
                match self {
                    $(Self::$variant => with_format!($bound, from, $F => {
                        [const { &[$(<$type>::TYPE),+] }, <$result as Results>::TYPES]
                    }),)+
                    Self::Convert => [from.alone(), to.alone()],
                }
            }
        }
    };
}
for_each_kind!(define);

impl Kind {
    /// Whether it is `a * b + c`, with or without negated terms.
    pub const fn is_fused(self) -> bool {
        matches!(self, Self::MulAdd | Self::MulSub | Self::NegMulAdd | Self::NegMulSub)
    }

    /// Whether it is `exp`, `sin` or one of their kin.
    pub const fn is_elementary(self) -> bool {
        self.formats().len() < Type::FLOATS.len()
    }

    /// Whether it converts to or from fixed point. Its second operand counts the fraction bits.
    pub const fn is_fixed_point(self) -> bool {
        use Kind::*;
        matches!(self, ToFixedI16 | ToFixedU16 | ToFixedI32 | ToFixedU32 | ToFixedI64 | ToFixedU64)
            || matches!(self, FromFixedI64 | FromFixedU64)
    }

    /// What follows the format in TestFloat's name for it, or in one of the same style. That is the
    /// method's name in camel case, such as `mulAdd`, unless it is listed here.
    pub(super) fn suffix(self) -> String {
        use Kind::*;
        match self {
            Remainder => "rem",
            RoundToIntegral => "roundToInt",
            RoundToIntegralExact => "roundToIntExact",
            MinimumNumberMagnitude => "minimumMagnitudeNumber",
            MaximumNumberMagnitude => "maximumMagnitudeNumber",
            MinNumMagnitude => "minNumMag",
            MaxNumMagnitude => "maxNumMag",
            Classify => "class",
            ExpM1 => "expm1",
            Ln => "log",
            Ln1p => "log1p",
            Powf => "pow",
            EqSignaling | LtQuiet | LeQuiet | CompareQuiet | CompareSignaling => self.method(),
            _ => {
                let mut name = format!("{self:?}");
                name[..1].make_ascii_lowercase();
                return name;
            }
        }
        .into()
    }
}
