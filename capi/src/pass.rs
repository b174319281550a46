//! The SPIR-V pass.

use std::ffi::{CString, c_char};
use std::ptr::null_mut;

use subnormal_lowering::{Error, Lowered, MAX_MODULE_BYTES, Options, Treatment};

use crate::options::{self, SubnormalOptions};
use crate::status::{
    Checked, SUBNORMAL_ERROR_INTERNAL, SUBNORMAL_ERROR_INVALID_MODULE, SUBNORMAL_ERROR_LIMIT,
    SUBNORMAL_ERROR_STRATEGY, SUBNORMAL_ERROR_UNSUPPORTED, SubnormalStatus, check, status,
};

/// What `subnormal_lower` made. The library allocates it, and later versions may add fields.
#[repr(C)]
#[derive(Debug)]
pub struct SubnormalResult {
    /// The lowered module, or null after an error.
    pub words: *const u32,
    /// Its length in words.
    pub word_count: usize,
    /// For a person: a summary of the report, or one line on the error.
    pub message: *const c_char,
    /// The report as JSON, as `subnormal lower --report` writes it, or null after an error.
    pub report_json: *const c_char,
    /// How many f32 instructions give the same bits on every device.
    pub exact: usize,
    /// How many stay within Vulkan's error bound, for subnormals too.
    pub subnormal_safe: usize,
    /// How many were left to the device, which may flush.
    pub native: usize,
    /// Whether the module differs from the input.
    pub changed: bool,
}

/// A result, and behind it what its pointers point to.
#[repr(C)]
struct Owned {
    result: SubnormalResult,
    lowered: Option<Lowered>,
    message: CString,
    json: Option<CString>,
}

impl Owned {
    fn new(outcome: Result<Lowered, Error>) -> Self {
        let text = |text: String| CString::new(text.replace('\0', " ")).unwrap_or_default();
        let message = text(match &outcome {
            Ok(lowered) => lowered.report.to_string(),
            Err(error) => error.to_string(),
        });
        let lowered = outcome.ok();
        let report = lowered.as_ref().map(|lowered| &lowered.report);
        let json = report.and_then(|report| serde_json::to_string(report).ok()).map(text);
        let count = |treatment| report.map_or(0, |report| report.count(treatment));
        let mut owned = Self {
            result: SubnormalResult {
                words: std::ptr::null(),
                word_count: lowered.as_ref().map_or(0, |lowered| lowered.words.len()),
                message: std::ptr::null(),
                report_json: std::ptr::null(),
                exact: count(Treatment::Exact),
                subnormal_safe: count(Treatment::SubnormalSafe),
                native: count(Treatment::Native),
                changed: report.is_some_and(|report| report.changed),
            },
            lowered,
            message,
            json,
        };
        owned.result.message = owned.message.as_ptr();
        if let (Some(lowered), Some(json)) = (&owned.lowered, &owned.json) {
            (owned.result.words, owned.result.report_json) =
                (lowered.words.as_ptr(), json.as_ptr());
        }
        owned
    }
}

fn code(error: &Error) -> SubnormalStatus {
    match error {
        Error::NotSpirv(_) | Error::Invalid { .. } => SUBNORMAL_ERROR_INVALID_MODULE,
        Error::TooLarge | Error::TooManyIds(_) => SUBNORMAL_ERROR_LIMIT,
        Error::Unsupported { .. } | Error::Inexact(_) => SUBNORMAL_ERROR_UNSUPPORTED,
        Error::Strategy(_) => SUBNORMAL_ERROR_STRATEGY,
        _ => SUBNORMAL_ERROR_INTERNAL,
    }
}

/// Checks the arguments that both functions take, and gives them to `pass`.
///
/// # Safety
/// Each pointer is null or valid. A count past the limit is refused with no word read.
unsafe fn call<T>(
    pass: fn(&[u32], &Options) -> Result<T, Error>,
    words: *const u32,
    word_count: usize,
    options: *const SubnormalOptions,
) -> Checked<Result<T, Error>> {
    check(words, word_count.max(1))?;
    // SAFETY: the caller's promise.
    let options = unsafe { options::read(options) }?;
    if word_count > MAX_MODULE_BYTES / size_of::<u32>() {
        return Ok(Err(Error::TooLarge));
    }
    // SAFETY: the caller's promise.
    Ok(pass(unsafe { std::slice::from_raw_parts(words, word_count) }, &options))
}

/// Rewrites a module's f32 arithmetic so that it obeys its float modes on any device.
///
/// `*result` becomes null if the arguments are wrong. Otherwise it becomes a result, also when the
/// module is refused. In either case, give it to `subnormal_result_free`.
///
/// # Safety
/// Each pointer is null or valid, `words` for `word_count` words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn subnormal_lower(
    words: *const u32,
    word_count: usize,
    options: *const SubnormalOptions,
    result: *mut *mut SubnormalResult,
) -> SubnormalStatus {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        check(result, 1)?;
        result.write(null_mut());
        let outcome = call(subnormal_lowering::lower, words, word_count, options)?;
        let verdict = outcome.as_ref().map(drop).map_err(code);
        result.write(Box::into_raw(Box::new(Owned::new(outcome))).cast());
        verdict
    })
}

/// Sets `*needed` to whether `subnormal_lower` has anything to do. It reads only the preamble, so
/// it is cheap enough to call on every shader.
///
/// # Safety
/// Each pointer is null or valid, `words` for `word_count` words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn subnormal_needs_lowering(
    words: *const u32,
    word_count: usize,
    options: *const SubnormalOptions,
    needed: *mut bool,
) -> SubnormalStatus {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        check(needed, 1)?;
        let outcome = call(subnormal_lowering::needs_lowering, words, word_count, options)?;
        needed.write(outcome.map_err(|error| code(&error))?);
        Ok(())
    })
}

/// Frees a result and all that it points to.
///
/// # Safety
/// `result` is null, or came from `subnormal_lower` and has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn subnormal_result_free(result: *mut SubnormalResult) {
    if !result.is_null() {
        // SAFETY: a result is the first field of a boxed `Owned`.
        drop(unsafe { Box::from_raw(result.cast::<Owned>()) });
    }
}
