//! The two paths of a correctly rounded function.
//!
//! The fast path ends in a test of its own rounding, which about one operand in 2,000 fails. That is
//! too often to replay a whole region for, so a function is no [`Operation`](crate::Operation) under a
//! guard. It is a [`Call`], which falls back on its accurate path by itself.

use std::sync::Arc;

use subnormal::format::{BFloat16, Binary, Binary16, Binary32, Format};
use subnormal::routines::{self, Context};
use subnormal::{Env, Rounding};

use super::{Cache, elementary};
use crate::graph::{Bits, Truth, Value};
use crate::{Elementary, Fpu, Method, Template};

/// A function of binary32, binary16 or bfloat16 numbers. Those of 16 bits are in the low half of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The function.
    pub function: Elementary,
    /// Makes `Pow` into OpenCL's `powr`, which is a NaN wherever `exp2(y * log2(x))` is.
    pub is_powr: bool,
    /// The format, its modes, and what the device can do.
    pub method: Method,
}

impl Call {
    /// The function with C's special cases.
    pub fn new(function: Elementary, method: Method) -> Self {
        Self { function, is_powr: false, method }
    }

    /// Short code that holds for nearly all operands. It uses the device's floats if it can.
    pub fn fast_path(self) -> Arc<Template> {
        static CACHE: Cache<Call> = Cache::new();
        CACHE.get(self, || self.record(true))
    }

    /// Integer code for all operands. It is some thousands of operations long.
    pub fn accurate_path(self) -> Arc<Template> {
        static CACHE: Cache<Call> = Cache::new();
        CACHE.get(self.in_integers(), || self.record(false))
    }

    /// The call that has the same accurate path on any device.
    #[must_use]
    pub fn in_integers(self) -> Self {
        Self { method: Method { fpu: Fpu::Untrusted, fused: false, ..self.method }, ..self }
    }

    fn record(self, is_fast: bool) -> Template {
        Template::of_recipe(self.method.dialect, |[x, y, _]| match self.method.format {
            Format::HALF => self.in_format::<Binary16<_>>(is_fast, [x, y]),
            Format::BFLOAT => self.in_format::<BFloat16<_>>(is_fast, [x, y]),
            _ => self.in_format::<Binary32<_>>(is_fast, [x, y]),
        })
    }

    fn in_format<'g, F: Binary<Value<'g>>>(
        self,
        is_fast: bool,
        operands: [Bits<'g>; 2],
    ) -> (Bits<'g>, Truth<'g>) {
        let [x, y] = operands.map(F::from_low_bits);
        let base = if self.is_powr { F::new(x.magnitude()) } else { x };
        let Method { format, rounding, fpu, fused, .. } = self.method;
        let has_floats = fused && fpu != Fpu::Untrusted && format == Format::SINGLE;
        let native = (is_fast && has_floats && rounding == Rounding::NearestEven)
            .then(|| elementary::native(self.function, self.method.flush, [base.bits(), y.bits()]));
        let (value, holds) = native.unwrap_or_else(|| {
            let env = Env { flush_half: self.method.flush, ..self.method.env(rounding) };
            let cx = if is_fast { Context::quick(env) } else { Context::full(env) };
            let cx = &mut cx.without_flags();
            (routine(self.function, cx, base, y), cx.holds())
        });
        let mut result = F::new(value).to_low_bits();
        if self.is_powr {
            let [x, y] =
                [x, y].map(|operand| if self.method.flush { operand.flushed() } else { operand });
            result = is_outside_powr(x, y).select(format.nan() as u32, result);
        }
        (result, holds)
    }
}

/// Whether `y * log2(x)` is a NaN: for a NaN, a negative `x`, or zero times infinity.
fn is_outside_powr<'g, F: Binary<Value<'g>>>(x: F, y: F) -> Truth<'g> {
    let is_one = x.to_low_bits().eq(F::FORMAT.power_of_two(0) as u32);
    x.is_nan()
        | y.is_nan()
        | (x.is_negative() & !x.is_zero())
        | ((x.is_zero() | x.is_infinite()) & y.is_zero())
        | (is_one & y.is_infinite())
}

/// Runs softfloat's routine. Only some read `y`.
fn routine<'g, F: Binary<Value<'g>>>(
    function: Elementary,
    cx: &mut Context<Value<'g>>,
    x: F,
    y: F,
) -> Bits<'g> {
    use Elementary::*;
    let unary = match function {
        Pow => return routines::powf(cx, x, y).value,
        Atan2 => return routines::atan2(cx, x, y).value,
        Hypot => return routines::hypot(cx, x, y).value,
        Exp => routines::exp,
        Exp2 => routines::exp2,
        Exp10 => routines::exp10,
        Expm1 => routines::exp_m1,
        Log => routines::ln,
        Log2 => routines::log2,
        Log10 => routines::log10,
        Log1p => routines::ln_1p,
        Sin => routines::sin,
        Cos => routines::cos,
        Tan => routines::tan,
        Asin => routines::asin,
        Acos => routines::acos,
        Atan => routines::atan,
        Sinh => routines::sinh,
        Cosh => routines::cosh,
        Tanh => routines::tanh,
        Asinh => routines::asinh,
        Acosh => routines::acosh,
        Atanh => routines::atanh,
        InverseSqrt => routines::rsqrt,
        Cbrt => routines::cbrt,
    };
    unary(cx, x).value
}
