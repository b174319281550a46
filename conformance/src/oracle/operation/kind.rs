//! What an operation computes, whatever its format. The list comes from the `subnormal` crate's
//! catalog, so a new row there is a new [`Kind`] here, and nothing compiles until the exact
//! reference has an arm for it.

use std::cmp::Ordering;
use std::num::FpCategory;

use super::Type;
use super::types::{Element, Results, with_float};

/// Drops the catalog's examples and routines, and marks the rows that are generic over `F`.
macro_rules! signatures {
    ($cx:ident; $($(#[$doc:meta])* $method:ident $(<$F:ident: $bound:ident>)? ($($operand:ident: $type:ty = $value:literal),+) -> $result:ty = $answer:literal => $body:tt;)*) => {
        table! { $([$($F)?] $method($($operand: $type),+) -> $result;)* }
    };
}

/// Keeps the marked rows, and adds the methods that have no row. The unmarked rows are other names
/// for some of the conversions, which are all [`Kind::Convert`].
macro_rules! table {
    ($([$($F:ident)?] $method:ident $operands:tt -> $result:ty;)*) => { pastey::paste! {
        /// Passes `$callback` a row for each kind but `Convert`: where its method is, its variant,
        /// and its signature in the format `F`. The places are:
        ///
        /// - `batch`: a method of `Env`, and one of `Batch` that fills one slice.
        /// - `env`: any other method of `Env`.
        /// - `bits`: a method of `F` that no environment affects.
        macro_rules! for_each_kind {
            ($callback:ident) => { $callback! {
                $($(batch [<$method:camel>] $method<$F> $operands -> $result;)?)*
                env Frexp frexp<F>(a: F) -> (F, i32);
                env Modf modf<F>(a: F) -> (F, F);
                env CompareQuiet compare_quiet<F>(a: F, b: F) -> Option<Ordering>;
                env CompareSignaling compare_signaling<F>(a: F, b: F) -> Option<Ordering>;
                bits Neg neg<F>(a: F) -> F;
                bits Abs abs<F>(a: F) -> F;
                bits CopySign copysign<F>(a: F, b: F) -> F;
                bits Classify classify<F>(a: F) -> FpCategory;
                bits TotalOrder total_cmp<F>(a: F, b: F) -> Ordering;
            }};
        }
    }};
}
subnormal::for_each_operation!(signatures);
pub(crate) use for_each_kind;

macro_rules! define {
    ($($place:ident $variant:ident $method:ident<$F:ident>($($operand:ident: $type:ty),+) -> $result:ty;)+) => {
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

            /// The types of the operands and of the results. Only a conversion uses `to`.
            #[inline(always)]
            pub(super) const fn signature(self, from: Type, to: Type) -> [&'static [Type]; 2] {
                match self {
                    $(Self::$variant => with_float!(from, $F => {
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
