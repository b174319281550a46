//! Operations on short vectors of a fixed length, such as the registers of SSE, NEON or WebAssembly.
//!
//! Each function computes every lane exactly as the method of the same name does on the default
//! [`Env`]. [`with`] gives the same operations under an environment of your own. They use SIMD, chosen
//! at run time, and cost less to start than those of [`batch`](crate::batch).
//!
//! ```
//! use subnormal::{Arch, Env, F32, Flags, lanes};
//!
//! let a = [1.0, 2.0, 3.0, 4.0].map(F32::from);
//! assert_eq!(lanes::add(a, a), [2.0, 4.0, 6.0, 8.0].map(F32::from));
//!
//! // x86's `divps`.
//! let mut env = Env::new(Arch::X86);
//! let quotients = lanes::with(&mut env).div(a, [F32::ONE, F32::ZERO, F32::ONE, F32::ONE]);
//! assert_eq!((quotients[1], env.flags), (F32::INFINITY, Flags::DIVIDE_BY_ZERO));
//! ```

use super::batch::{Level, Short, three};
use crate::catalog::{self, Element, Fixed, Kernel, Modes, Simd, for_each_operation, kernel_of};
use crate::{BF16, Convert, Env, F16, F32, F64, Flags};

/// The operations of this module, under a chosen environment.
#[derive(Debug)]
pub struct Lanes<'a> {
    env: &'a mut Env,
    /// The best, if none is chosen.
    level: Option<Level>,
}

/// Operations that follow the modes of `env`, and add the flags of all lanes to it.
#[inline]
pub fn with(env: &mut Env) -> Lanes<'_> {
    Lanes { env, level: None }
}

macro_rules! define {
    ($cx:ident; $(
        $(#[$doc:meta])*
        $name:ident $(<$F:ident: $bound:ident>)? ($($operand:ident: $type:ty = $value:literal),+)
            -> $result:ty = $answer:literal => $body:tt;
    )*) => {
        $(
            $(#[$doc])*
            #[inline(always)]
            pub fn $name<$($F: crate::$bound,)? const N: usize>($($operand: [$type; N]),+) -> [$result; N] {
                let (a, b, c) = three!($($operand),+);
                run::<kernel_of!($name $(<$F>)? $body), _, _, _, _, N>(None, Fixed, (&a, &b, &c)).0
            }
        )*

        // `from_f16` and its kin convert their argument, under the environment that `self` holds.
        #[allow(clippy::wrong_self_convention)]
        impl Lanes<'_> {$(
            #[doc = concat!("[`", stringify!($name), "`](fn@", stringify!($name), "), in this environment.")]
            #[inline(always)]
            pub fn $name<$($F: crate::$bound,)? const N: usize>(&mut self, $($operand: [$type; N]),+) -> [$result; N] {
                $(let $operand = &$operand;)+
                self.run::<kernel_of!($name $(<$F>)? $body), _, _, _, N>(three!($($operand),+))
            }
        )*}
    };
}
for_each_operation!(define);

/// Converts between any two formats, or between a format and an integer type.
///
/// ```
/// # use subnormal::{F32, lanes};
/// let floats: [F32; 4] = lanes::convert([1, -2, 3, -4]);
/// assert_eq!(floats, [1.0, -2.0, 3.0, -4.0].map(F32::from));
/// ```
#[inline(always)]
pub fn convert<From: Convert<To>, To: Element, const N: usize>(a: [From; N]) -> [To; N] {
    run::<From::Kernel, _, _, _, _, N>(None, Fixed, (&a, &a, &a)).0
}

impl Lanes<'_> {
    /// The same operations on the given level. All levels give the same results and flags.
    ///
    /// # Panics
    /// If this CPU lacks the level.
    #[must_use]
    #[inline]
    #[track_caller]
    pub fn on(self, level: Level) -> Self {
        Self { level: Some(level.checked()), ..self }
    }

    /// [`convert`], in this environment.
    #[inline(always)]
    pub fn convert<From: Convert<To>, To: Element, const N: usize>(
        &mut self,
        a: [From; N],
    ) -> [To; N] {
        self.run::<From::Kernel, _, _, _, N>((&a, &a, &a))
    }

    #[inline(always)]
    fn run<K: Kernel, A: Element, B: Element, O: Element, const N: usize>(
        &mut self,
        operands: (&[A; N], &[B; N], &[B; N]),
    ) -> [O; N] {
        let (results, flags) = run::<K, _, _, _, _, N>(self.level, &*self.env, operands);
        self.env.flags |= flags;
        results
    }
}

/// Runs a kernel on short vectors, in a C library's own form of an environment.
#[doc(hidden)]
#[inline(always)]
pub fn run_kernel<K: Kernel, F: Element, const N: usize>(
    modes: impl Modes<Raised = ()>,
    (a, b, c): (&[F; N], &[F; N], &[F; N]),
) -> [F; N] {
    let mut out = [F::default(); N];
    modes.raise(Short { a, b, c, out: &mut out }.run::<K, _>(Level::best(), modes));
    out
}

/// Up to this many lanes, scalar runs are as fast as a vector.
const FEW: usize = 2;

#[inline(always)]
fn run<K: Kernel, E: Modes<Raised = Flags>, A: Element, B: Element, O: Element, const N: usize>(
    level: Option<Level>,
    modes: E,
    (a, b, c): (&[A; N], &[B; N], &[B; N]),
) -> ([O; N], Flags) {
    let (mut out, mut flags) = ([O::default(); N], Flags::NONE);
    if const { N > FEW && matches!(K::SIMD, Simd::Always) } {
        flags =
            Short { a, b, c, out: &mut out }.run::<K, E>(level.unwrap_or_else(Level::best), modes);
    } else {
        for lane in 0..N {
            let (result, raised) = catalog::run::<K, E, O>(modes, (a[lane], b[lane], c[lane]));
            (out[lane], flags) = (result, flags | raised.unwrap_or_default());
        }
    }
    (out, flags)
}
