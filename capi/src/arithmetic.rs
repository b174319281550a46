//! Each operation as three functions: `subnormal_fast_NAME` for one case, `subnormal_NAME` for the same
//! with its arguments checked, and `subnormal_batch_NAME` for arrays.
//! The name starts with `f16_`, `bf16_` or `f64_` in those formats.

use std::ffi::{CStr, c_char};
use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use subnormal::catalog::{self, Operations, kernels};
use subnormal::{BF16, F16, F32, F64, batch, lanes};

use crate::env::{SubnormalEnv, Unchecked, under};
use crate::status::{
    Checked, SUBNORMAL_ERROR_POINTER, SUBNORMAL_ERROR_VALUE, SubnormalStatus, check,
};

/// What a comparison gives for a NaN. Otherwise it gives -1, 0 or 1 for less, equal or greater.
pub const SUBNORMAL_UNORDERED: i32 = 2;

/// Defines a C function that takes an environment, and evaluates to its declaration. cbindgen does
/// not expand macros, so that text is what it reads.
macro_rules! export {
    ($(#[$doc:meta])* [$($name:expr),+]($($parameter:ident: $type:ty),+) |$env:ident| $body:expr) => {{
        #[unsafe(export_name = concat!("subnormal_", $($name),+))]
        unsafe extern "C" fn function(env: *mut SubnormalEnv, $($parameter: $type),+) -> SubnormalStatus {
            // SAFETY: the header has callers promise that each pointer is null or valid, and each
            // body checks a pointer before it uses it.
            unsafe { under(env, |$env| $body) }
        }

        concat!(
            stringify!($(#[$doc])* #[unsafe(no_mangle)] pub extern "C" fn), " subnormal_", $($name,)+
            stringify!((env: *mut SubnormalEnv, $($parameter: $type),+) -> SubnormalStatus {}),
        )
    }};
}

/// [`export`] for a function that checks nothing, and returns its result. It is called `$function`
/// in the block where this stands, and its declaration is the constant `$declaration`.
macro_rules! export_fast {
    ($function:ident, $declaration:ident = [$($name:expr),+]($($parameter:ident: $type:ty),+) -> $result:ty, |$env:ident| $body:expr) => {
        #[unsafe(export_name = concat!("subnormal_fast_", $($name),+))]
        #[inline(never)]
        unsafe extern "C" fn $function(env: *mut SubnormalEnv, $($parameter: $type),+) -> $result {
            // SAFETY: the header has callers promise that each pointer is valid.
            unsafe {
                let $env = Unchecked::new(env);
                $body
            }
        }

        const $declaration: &str = concat!(
            stringify!(#[unsafe(no_mangle)] pub extern "C" fn), " subnormal_fast_", $($name,)+
            stringify!((env: *mut SubnormalEnv, $($parameter: $type),+) -> $result {}),
        );
    };
}

/// Exports one case of an operation, unchecked and checked, and then any further declarations.
macro_rules! one_case {
    ($(#[$doc:meta])* [$($name:expr),+]($($operand:ident: $type:ty),+) -> $answer:ident: $result:ty, |$env:ident| $body:expr $(; $more:expr)?) => {{
        export_fast!(fast, FAST = [$($name),+]($($operand: $type),+) -> $result, |$env| $body);
        &[
            export!($(#[$doc])* [$($name),+]($($operand: $type,)+ $answer: *mut $result) |env| {
                check($answer, 1).map(|()| $answer.write(fast(env, $($operand),+)))
            }),
            FAST,
            $($more)?
        ]
    }};
}

/// Exports a method with one result, for one case and for arrays.
macro_rules! both {
    ($(#[$doc:meta])* [$($name:expr),+] = $method:ident($($operand:ident: $type:ty),+) -> $result:ty) => {
        one_case!($(#[$doc])* [$($name),+]($($operand: $type),+) -> result: $result, |env| Operations::$method(env, $($operand),+);
            export!(["batch_", $($name),+]($($operand: *const $type,)+ results: *mut $result, count: usize) |env| {
                in_pieces(&[$(span($operand, count)?),+], results, count, &mut |start, out| {
                    env.as_env(|env| batch::always_with(env).$method($(from_raw_parts($operand.add(start), out.len()),)+ out))
                })
            })
        )
    };
}

/// Exports a three-way comparison.
macro_rules! comparison {
    ($(#[$doc:meta])* $prefix:literal $kernel:ident) => {
        one_case!($(#[$doc])* [$prefix, stringify!($kernel)](a: F, b: F) -> order: i32,
            |env| ordinal(catalog::run::<kernels::$kernel<F>, _, _>(env, (a, b, ())).0))
    };
}

/// Exports the arithmetic on four lanes of a format. The results may replace an operand.
macro_rules! four_lanes {
    ($prefix:literal) => {
        four_lanes!($prefix; add(a, b: a, b, b), sub(a, b: a, b, b), mul(a, b: a, b, b), div(a, b: a, b, b),
            mul_add(a, b, c: a, b, c), sqrt(a: a, a, a), min(a, b: a, b, b), max(a, b: a, b, b))
    };
    ($prefix:literal; $($kernel:ident($($operand:ident),+: $($three:ident),+)),+) => {
        &[$({
            export_fast!(fast, FAST = [$prefix, stringify!($kernel)]($($operand: *const F,)+ results: *mut F) -> (), |env| {
                let lanes = lanes::run_kernel::<kernels::$kernel<F>, F, 4>(env, ($(&*$three.cast()),+));
                results.cast::<[F; 4]>().write(lanes)
            });
            FAST
        }),+]
    };
}

/// Exports a row of the table. Binary32 has every row, with its documentation and no prefix. The
/// other formats have the rows that are generic.
macro_rules! row {
    ("" $(#[$doc:meta])* $name:ident $(<$F:ident: $bound:ident>)? ($($operands:tt)*) -> $result:ty) => {
        both!($(#[$doc])* [stringify!($name)] = $name($($operands)*) -> $result)
    };
    ("f64_" $(#[$doc:meta])* $name:ident<$F:ident: Elementary> $($rest:tt)*) => { &[] };
    ($prefix:literal $(#[$doc:meta])* $name:ident<$F:ident: $bound:ident> ($($operands:tt)*) -> $result:ty) => {
        both!([$prefix, stringify!($name)] = $name($($operands)*) -> $result)
    };
    ($($binary32_only:tt)*) => { &[] };
}

/// Exports the operations that have two results, and the reading of text.
macro_rules! irregular {
    ($prefix:literal) => {
        &[
            export!(
                /// Rounds a decimal or a hex float, as a compiler folds a constant. Other text gives
                /// `SUBNORMAL_ERROR_VALUE`.
                [$prefix, "parse"](text: *const c_char, result: *mut F) |env| {
                    check(text, 1).and(check(result, 1))?;
                    let text = CStr::from_ptr(text).to_string_lossy();
                    let parsed = env.as_env(|env| env.parse(&text));
                    parsed.map(|number| result.write(number)).or(Err(SUBNORMAL_ERROR_VALUE))
                }
            ),
            export!(
                /// Splits a number into a fraction of magnitude in [1/2, 1) and a power of two.
                [$prefix, "frexp"](a: F, fraction: *mut F, power: *mut i32) |env| {
                    write_pair(fraction, power, env.as_env(|env| env.frexp(a)))
                }
            ),
            export!(
                /// Splits a number into its fractional and its integral part.
                [$prefix, "modf"](a: F, fraction: *mut F, whole: *mut F) |env| {
                    write_pair(fraction, whole, env.as_env(|env| env.modf(a)))
                }
            ),
            export!(
                /// The three arrays must not overlap.
                ["batch_", $prefix, "frexp"](a: *const F, fractions: *mut F, powers: *mut i32, count: usize) |env| {
                    split(a, fractions, powers, count, |a, x, y| env.as_env(|env| batch::always_with(env).frexp(a, x, y)))
                }
            ),
            export!(
                /// The three arrays must not overlap.
                ["batch_", $prefix, "modf"](a: *const F, fractions: *mut F, wholes: *mut F, count: usize) |env| {
                    split(a, fractions, wholes, count, |a, x, y| env.as_env(|env| batch::always_with(env).modf(a, x, y)))
                }
            ),
        ]
    };
}

/// Exports all that a format has, from a module in which it is called `F`. The compiler builds
/// modules side by side.
macro_rules! format_module {
    (
        $module:ident: $format:ident, $prefix:tt, from [$($integer:ident),*], to [$($other:ident: $to:ident),*]
            $(, lanes $lanes:literal)?;
        $([$($row:tt)*])*
    ) => {
        mod $module {
            use super::*;

            type F = $format;

            pub const DECLARATIONS: &[&[&str]] = &[
                $(row!($prefix $($row)*),)*
                comparison!(
                    /// Gives -1, 0, 1 or `SUBNORMAL_UNORDERED`. Only a signalling NaN is invalid.
                    $prefix compare_quiet
                ),
                comparison!(
                    /// Gives -1, 0, 1 or `SUBNORMAL_UNORDERED`. Any NaN is invalid.
                    $prefix compare_signaling
                ),
                irregular!($prefix),
                $(four_lanes!($lanes),)?
                $(both!([$prefix, "from_", stringify!($integer)] = convert(n: $integer) -> F),)*
                $(both!([$prefix, "to_", stringify!($other)] = convert(a: F) -> $to),)*
            ];
        }
    };
}

macro_rules! formats {
    ($cx:ident; $(
        $(#[$doc:meta])*
        $name:ident $(<$F:ident: $bound:ident>)? ($($operand:ident: $type:ty = $value:literal),+)
            -> $result:ty = $answer:literal => $body:tt;
    )*) => {
        formats!($([$(#[$doc])* $name $(<$F: $bound>)? ($($operand: $type),+) -> $result])*);
    };
    ($($row:tt)*) => {
        // Binary32's conversions are rows of the table.
        format_module!(binary32: F32, "", from [], to [], lanes "f32x4_"; $($row)*);
        format_module!(binary16: F16, "f16_", from [i16, u16, i32, u32, i64, u64], to [bf16: BF16, f32: F32, f64: F64]; $($row)*);
        format_module!(bfloat16: BF16, "bf16_", from [i16, u16, i32, u32, i64, u64], to [f16: F16, f32: F32, f64: F64]; $($row)*);
        format_module!(binary64: F64, "f64_", from [i16, u16, i32, u32, i64, u64], to [f16: F16, bf16: BF16, f32: F32], lanes "f64x4_"; $($row)*);
    };
}

subnormal::for_each_operation!(formats);

/// The Rust declarations of the functions that this module's macros define, for cbindgen.
#[doc(hidden)]
pub fn declarations() -> String {
    let formats = [
        ("F32", binary32::DECLARATIONS),
        ("F16", binary16::DECLARATIONS),
        ("BF16", bfloat16::DECLARATIONS),
        ("F64", binary64::DECLARATIONS),
    ];
    // `F` stands only at the end of a parameter, or as the result.
    let named = |(format, declarations): (&str, &[&[&str]])| {
        let text = declarations.concat().concat().replace("\nF", " F");
        [",", ")", " {", "\n{"]
            .iter()
            .fold(text, |text, end| text.replace(&format!(" F{end}"), &format!(" {format}{end}")))
    };
    formats.map(named).concat()
}

fn ordinal(order: Option<std::cmp::Ordering>) -> i32 {
    order.map_or(SUBNORMAL_UNORDERED, |order| order as i32)
}

/// # Safety
/// Each pointer is null or valid.
unsafe fn write_pair<A, B>(first: *mut A, second: *mut B, (a, b): (A, B)) -> Checked<()> {
    check(first, 1).and(check(second, 1))?;
    // SAFETY: the caller's promise.
    unsafe { (first.write(a), second.write(b)) };
    Ok(())
}

/// The addresses that an array covers.
fn span<T>(first: *const T, count: usize) -> Checked<Range<usize>> {
    check(first, count)?;
    let end = first.addr().checked_add(count * size_of::<T>());
    Ok(first.addr()..end.ok_or(SUBNORMAL_ERROR_POINTER)?)
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// Has `work` fill `results`, telling it each time the index to start from.
///
/// C callers expect to compute in place, which Rust's slices forbid. So where the results replace
/// an operand, they go through a buffer, a piece at a time.
///
/// # Safety
/// `results` is null or has room for `count` values.
unsafe fn in_pieces<T: Copy + Default>(
    operands: &[Range<usize>],
    results: *mut T,
    count: usize,
    work: &mut dyn FnMut(usize, &mut [T]),
) -> Checked<()> {
    const PIECE: usize = 1024;
    let output = span(results, count)?;
    if operands.iter().any(|operand| overlap(operand, &output) && *operand != output) {
        return Err(SUBNORMAL_ERROR_POINTER);
    }
    if count == 0 || operands.contains(&output) {
        let mut buffer = [T::default(); PIECE];
        for start in (0..count).step_by(PIECE) {
            let piece = &mut buffer[..PIECE.min(count - start)];
            work(start, piece);
            // SAFETY: the caller's promise, and `work` no longer borrows the operands.
            unsafe { results.add(start).copy_from_nonoverlapping(piece.as_ptr(), piece.len()) };
        }
    } else {
        // SAFETY: the caller's promise, and no operand overlaps the results.
        work(0, unsafe { from_raw_parts_mut(results, count) });
    }
    Ok(())
}

/// Runs an operation that has two results.
///
/// # Safety
/// Each pointer is null or valid for `count` values.
unsafe fn split<F, T>(
    a: *const F,
    first: *mut F,
    second: *mut T,
    count: usize,
    work: impl FnOnce(&[F], &mut [F], &mut [T]),
) -> Checked<()> {
    let [x, y, z] = [span(a, count)?, span(first, count)?, span(second, count)?];
    if overlap(&x, &y) || overlap(&x, &z) || overlap(&y, &z) {
        return Err(SUBNORMAL_ERROR_POINTER);
    }
    if count > 0 {
        // SAFETY: the caller's promise, and the arrays are apart.
        unsafe {
            let (first, second) =
                (from_raw_parts_mut(first, count), from_raw_parts_mut(second, count));
            work(from_raw_parts(a, count), first, second);
        }
    }
    Ok(())
}
