//! Each operation as two functions: `subnormal_NAME` for one case, `subnormal_batch_NAME` for arrays.

use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use subnormal::{F32, batch};

use crate::env::{SubnormalEnv, under};
use crate::status::{Checked, SUBNORMAL_ERROR_POINTER, SubnormalStatus, check};

/// What a comparison gives for a NaN. Otherwise it gives -1, 0 or 1 for less, equal or greater.
pub const SUBNORMAL_UNORDERED: i32 = 2;

/// Defines C functions that take an environment, and `$list`, their declarations. cbindgen does not
/// expand macros, so that text is what it reads.
macro_rules! export {
    ($list:ident: $(
        $(#[$doc:meta])*
        $prefix:literal $name:ident($($parameter:ident: $type:ty),+) |$env:ident| $body:expr;
    )*) => {
        $(const _: () = {
            #[unsafe(export_name = concat!($prefix, stringify!($name)))]
            unsafe extern "C" fn $name(env: *mut SubnormalEnv, $($parameter: $type),+) -> SubnormalStatus {
                // SAFETY: the header has callers promise that each pointer is null or valid, and
                // each body checks a pointer before it uses it.
                unsafe { under(env, |$env| $body) }
            }
        };)*

        const $list: &str = concat!($(
            stringify!($(#[$doc])* #[unsafe(no_mangle)] pub extern "C" fn), " ",
            $prefix, stringify!($name),
            stringify!((env: *mut SubnormalEnv, $($parameter: $type),+) -> SubnormalStatus {}),
        )*);
    };
}

/// Defines the functions that compute one result.
macro_rules! scalars {
    ($list:ident: $($(#[$doc:meta])* $name:ident($($operand:ident: $type:ty),+) -> $result:ty;)*) => {
        export! { $list: $(
            $(#[$doc])*
            "subnormal_" $name($($operand: $type,)+ result: *mut $result) |env| {
                check(result, 1).map(|()| result.write(env.$name($($operand),+)))
            };
        )* }
    };
}

/// Defines both functions for each row of the arithmetic's own table.
macro_rules! both {
    ($cx:ident; $(
        $(#[$doc:meta])*
        $name:ident($($operand:ident: $type:ty = $value:literal),+) -> $result:ty
            = $answer:literal => $call:expr;
    )*) => {
        scalars! { SCALAR: $($(#[$doc])* $name($($operand: $type),+) -> $result;)* }
        export! { BATCH: $(
            "subnormal_batch_" $name($($operand: *const $type,)+ results: *mut $result, count: usize)
            |env| in_pieces(&[$(span($operand, count)?),+], results, count, |start, out| {
                batch::with(env).$name($(from_raw_parts($operand.add(start), out.len()),)+ out)
            });
        )* }
    };
}

subnormal::for_each_operation!(both);

scalars! { WIDE:
    /// Rounds to an `i64` in the current mode. Out of range is invalid.
    to_i64(a: F32) -> i64;
    /// Rounds to a `u64` in the current mode. Out of range is invalid.
    to_u64(a: F32) -> u64;
    /// Converts to the bits of a binary64, exactly.
    to_f64(a: F32) -> u64;
    /// Rounds an `i64`.
    from_i64(n: i64) -> F32;
    /// Rounds a `u64`.
    from_u64(n: u64) -> F32;
    /// Rounds the bits of a binary64.
    from_f64(bits: u64) -> F32;
}

export! { OTHERS:
    /// Gives -1, 0, 1 or `SUBNORMAL_UNORDERED`. Only a signalling NaN is invalid.
    "subnormal_" compare_quiet(a: F32, b: F32, order: *mut i32) |env| {
        check(order, 1).map(|()| order.write(ordinal(env.compare_quiet(a, b))))
    };
    /// Gives -1, 0, 1 or `SUBNORMAL_UNORDERED`. Any NaN is invalid.
    "subnormal_" compare_signaling(a: F32, b: F32, order: *mut i32) |env| {
        check(order, 1).map(|()| order.write(ordinal(env.compare_signaling(a, b))))
    };
    /// Splits a number into a fraction of magnitude in [1/2, 1) and a power of two.
    "subnormal_" frexp(a: F32, fraction: *mut F32, power: *mut i32) |env| {
        write_pair(fraction, power, env.frexp(a))
    };
    /// Splits a number into its fractional and its integral part.
    "subnormal_" modf(a: F32, fraction: *mut F32, whole: *mut F32) |env| {
        write_pair(fraction, whole, env.modf(a))
    };
    /// The three arrays must not overlap.
    "subnormal_batch_" frexp(a: *const F32, fractions: *mut F32, powers: *mut i32, count: usize) |env| {
        split(a, fractions, powers, count, |a, x, y| batch::with(env).frexp(a, x, y))
    };
    /// The three arrays must not overlap.
    "subnormal_batch_" modf(a: *const F32, fractions: *mut F32, wholes: *mut F32, count: usize) |env| {
        split(a, fractions, wholes, count, |a, x, y| batch::with(env).modf(a, x, y))
    };
}

/// The Rust declarations of the functions that this module's macros define, for cbindgen.
#[doc(hidden)]
pub fn declarations() -> String {
    [SCALAR, WIDE, BATCH, OTHERS].concat()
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
    mut work: impl FnMut(usize, &mut [T]),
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
unsafe fn split<T>(
    a: *const F32,
    first: *mut F32,
    second: *mut T,
    count: usize,
    work: impl FnOnce(&[F32], &mut [F32], &mut [T]),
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
