//! The rows of the table as methods of any environment that keeps its own flags.

use super::{Element, Modes, for_each_operation, kernel_of, run};
use crate::{BF16, Convert, F16, F32, F64};

/// Three operands for any kernel.
macro_rules! operands {
    ($a:ident) => {
        ($a, (), ())
    };
    ($a:ident, $b:ident) => {
        ($a, $b, ())
    };
    ($a:ident, $b:ident, $c:ident) => {
        ($a, $b, $c)
    };
}

macro_rules! define {
    ($cx:ident; $(
        $(#[$doc:meta])*
        $name:ident $(<$F:ident: $bound:ident>)? ($($operand:ident: $type:ty = $value:literal),+)
            -> $result:ty = $answer:literal => $body:tt;
    )*) => {$(
        $(#[$doc])*
        #[inline(always)]
        fn $name $(<$F: crate::$bound>)? (self, $($operand: $type),+) -> $result {
            run::<kernel_of!($name $(<$F>)? $body), _, _>(self, operands!($($operand),+)).0
        }
    )*};
}

/// The methods of [`Env`](crate::Env), for a C library's own form of one. Making an `Env` of that for
/// each call would take as long as the operation.
#[allow(clippy::wrong_self_convention, reason = "`from_f16` and its kin convert their argument")]
pub trait Operations: Modes<Raised = ()> {
    for_each_operation!(define);

    /// Converts between any two formats, or between a format and an integer type.
    #[inline(always)]
    fn convert<From: Convert<To>, To: Element>(self, a: From) -> To {
        run::<From::Kernel, _, _>(self, operands!(a)).0
    }
}

impl<E: Modes<Raised = ()>> Operations for E {}
