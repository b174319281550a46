//! Each operation as two functions: `subnormal_NAME` for one case, `subnormal_batch_NAME` for arrays.
//! The name starts with `f16_`, `bf16_` or `f64_` in those formats.

use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use subnormal::{BF16, F16, F32, F64, batch};

use crate::env::{SubnormalEnv, under};
use crate::status::{Checked, SUBNORMAL_ERROR_POINTER, SubnormalStatus, check};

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

/// Exports a method with one result, for one case and for arrays.
macro_rules! both {
    ($(#[$doc:meta])* [$($name:expr),+] = $method:ident($($operand:ident: $type:ty),+) -> $result:ty) => {
        &[
            export!($(#[$doc])* [$($name),+]($($operand: $type,)+ result: *mut $result) |env| {
                check(result, 1).map(|()| result.write(env.$method($($operand),+)))
            }),
            export!(["batch_", $($name),+]($($operand: *const $type,)+ results: *mut $result, count: usize) |env| {
                in_pieces(&[$(span($operand, count)?),+], results, count, &mut |start, out| {
                    batch::always_with(env).$method($(from_raw_parts($operand.add(start), out.len()),)+ out)
                })
            }),
        ]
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

/// Exports the operations whose results do not fit a row.
macro_rules! irregular {
    ($prefix:literal) => {
        &[
            export!(
                /// Gives -1, 0, 1 or `SUBNORMAL_UNORDERED`. Only a signalling NaN is invalid.
                [$prefix, "compare_quiet"](a: F, b: F, order: *mut i32) |env| {
                    check(order, 1).map(|()| order.write(ordinal(env.compare_quiet(a, b))))
                }
            ),
            export!(
                /// Gives -1, 0, 1 or `SUBNORMAL_UNORDERED`. Any NaN is invalid.
                [$prefix, "compare_signaling"](a: F, b: F, order: *mut i32) |env| {
                    check(order, 1).map(|()| order.write(ordinal(env.compare_signaling(a, b))))
                }
            ),
            export!(
                /// Splits a number into a fraction of magnitude in [1/2, 1) and a power of two.
                [$prefix, "frexp"](a: F, fraction: *mut F, power: *mut i32) |env| {
                    write_pair(fraction, power, env.frexp(a))
                }
            ),
            export!(
                /// Splits a number into its fractional and its integral part.
                [$prefix, "modf"](a: F, fraction: *mut F, whole: *mut F) |env| {
                    write_pair(fraction, whole, env.modf(a))
                }
            ),
            export!(
                /// The three arrays must not overlap.
                ["batch_", $prefix, "frexp"](a: *const F, fractions: *mut F, powers: *mut i32, count: usize) |env| {
                    split(a, fractions, powers, count, |a, x, y| batch::always_with(env).frexp(a, x, y))
                }
            ),
            export!(
                /// The three arrays must not overlap.
                ["batch_", $prefix, "modf"](a: *const F, fractions: *mut F, wholes: *mut F, count: usize) |env| {
                    split(a, fractions, wholes, count, |a, x, y| batch::always_with(env).modf(a, x, y))
                }
            ),
        ]
    };
}

/// Exports all that a format has, from a module in which it is called `F`. The compiler builds
/// modules side by side.
macro_rules! format_module {
    (
        $module:ident: $format:ident, $prefix:tt, from [$($integer:ident),*], to [$($other:ident: $to:ident),*];
        $([$($row:tt)*])*
    ) => {
        mod $module {
            use super::*;

            type F = $format;

            pub const DECLARATIONS: &[&[&str]] = &[
                $(row!($prefix $($row)*),)*
                irregular!($prefix),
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
        format_module!(binary32: F32, "", from [], to []; $($row)*);
        format_module!(binary16: F16, "f16_", from [i16, u16, i32, u32, i64, u64], to [bf16: BF16, f32: F32, f64: F64]; $($row)*);
        format_module!(bfloat16: BF16, "bf16_", from [i16, u16, i32, u32, i64, u64], to [f16: F16, f32: F32, f64: F64]; $($row)*);
        format_module!(binary64: F64, "f64_", from [i16, u16, i32, u32, i64, u64], to [f16: F16, bf16: BF16, f32: F32]; $($row)*);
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
    // `F` stands only at the end of a parameter.
    let named = |(format, declarations): (&str, &[&[&str]])| {
        let text = declarations.concat().concat().replace("\nF", " F");
        text.replace(" F,", &format!(" {format},")).replace(" F)", &format!(" {format})"))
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
