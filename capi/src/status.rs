//! Error codes, and the checks on arguments that give them.

use std::ffi::{CStr, c_char};

/// What a call came to: `SUBNORMAL_OK`, or one of the errors.
pub type SubnormalStatus = i32;
/// The call did its work.
pub const SUBNORMAL_OK: SubnormalStatus = 0;
/// A pointer is null or misaligned, or an output partly overlaps an input.
pub const SUBNORMAL_ERROR_POINTER: SubnormalStatus = 1;
/// A count or a structure's `size` is impossible.
pub const SUBNORMAL_ERROR_SIZE: SubnormalStatus = 2;
/// A field holds a value, or sets an option, that this version does not know.
pub const SUBNORMAL_ERROR_VALUE: SubnormalStatus = 3;
/// The input is not SPIR-V, or is damaged.
pub const SUBNORMAL_ERROR_INVALID_MODULE: SubnormalStatus = 4;
/// The module is past the limit on size or on ids.
pub const SUBNORMAL_ERROR_LIMIT: SubnormalStatus = 5;
/// The module has an f32 operation that cannot be lowered.
pub const SUBNORMAL_ERROR_UNSUPPORTED: SubnormalStatus = 6;
/// The strategy that was forced would be wrong on the target.
pub const SUBNORMAL_ERROR_STRATEGY: SubnormalStatus = 7;
/// The library is at fault.
pub const SUBNORMAL_ERROR_INTERNAL: SubnormalStatus = 8;

/// A status in a few words. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn subnormal_status_text(status: SubnormalStatus) -> *const c_char {
    let text = match status {
        SUBNORMAL_OK => c"no error",
        SUBNORMAL_ERROR_POINTER => c"a pointer is null, misaligned or overlapping",
        SUBNORMAL_ERROR_SIZE => c"a count or a structure's size is impossible",
        SUBNORMAL_ERROR_VALUE => c"a field holds an unknown value",
        SUBNORMAL_ERROR_INVALID_MODULE => c"the input is not valid SPIR-V",
        SUBNORMAL_ERROR_LIMIT => c"the module is too large",
        SUBNORMAL_ERROR_UNSUPPORTED => c"an f32 operation cannot be lowered",
        SUBNORMAL_ERROR_STRATEGY => c"the strategy is wrong for the target",
        SUBNORMAL_ERROR_INTERNAL => c"an internal error",
        _ => c"an unknown status",
    };
    text.as_ptr()
}

/// The library's version, such as "1.2.3". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn subnormal_version() -> *const c_char {
    let text = concat!(env!("CARGO_PKG_VERSION"), "\0");
    CStr::from_bytes_with_nul(text.as_bytes()).unwrap_or_default().as_ptr()
}

pub(crate) type Checked<T> = Result<T, SubnormalStatus>;

/// Runs a function's body. No panic crosses into C.
#[inline(always)]
pub(crate) fn status(body: impl FnOnce() -> Checked<()>) -> SubnormalStatus {
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(body)) {
        Ok(outcome) => outcome.err().unwrap_or(SUBNORMAL_OK),
        Err(_) => SUBNORMAL_ERROR_INTERNAL,
    }
}

/// Checks all that can be checked of a pointer to `count` values. With none, any pointer will do.
#[inline(always)]
pub(crate) fn check<T>(first: *const T, count: usize) -> Checked<()> {
    if count > isize::MAX as usize / size_of::<T>() {
        Err(SUBNORMAL_ERROR_SIZE)
    } else if count > 0 && (first.is_null() || !first.is_aligned()) {
        Err(SUBNORMAL_ERROR_POINTER)
    } else {
        Ok(())
    }
}

/// Reads a field that numbers one of `values`.
#[inline(always)]
pub(crate) fn pick<T: Copy>(field: u32, values: &[T]) -> Checked<T> {
    values.get(field as usize).copied().ok_or(SUBNORMAL_ERROR_VALUE)
}

/// Refuses the bits of `field` that are not `known`.
#[inline(always)]
pub(crate) fn only(field: u32, known: u32) -> Checked<u32> {
    if field & !known == 0 { Ok(field) } else { Err(SUBNORMAL_ERROR_VALUE) }
}

/// Reads a structure that starts with its own size, so that fields can be added at its end.
///
/// A caller that was built with a later header has a longer one. That is fine as long as the
/// fields unknown here are zero, which means their defaults. No header has had a shorter one.
///
/// # Safety
/// `T` is made of `u32`s, and `given` is null or points to as many bytes as the first one says.
#[inline(always)]
pub(crate) unsafe fn read_sized<T>(given: *const T) -> Checked<T> {
    /// More than any structure will grow to. A larger size was never initialised.
    const MAX_SIZE: usize = 4096;
    check(given, 1)?;
    // SAFETY: the caller's promise, and no byte past `size` is read.
    unsafe {
        let size = given.cast::<u32>().read() as usize;
        if size != size_of::<T>() {
            if !(size_of::<T>()..=MAX_SIZE).contains(&size) {
                return Err(SUBNORMAL_ERROR_SIZE);
            }
            let later =
                std::slice::from_raw_parts(given.add(1).cast::<u8>(), size - size_of::<T>());
            if later.iter().any(|&byte| byte != 0) {
                return Err(SUBNORMAL_ERROR_VALUE);
            }
        }
        Ok(given.read())
    }
}
