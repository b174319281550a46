//! What differs between operating systems: where messages go, and where settings come from.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::Write;

/// Writes one line to standard error. Android apps and windowed Windows programs have none that
/// anyone reads, so there the line also goes to the system's own log.
pub fn say(message: impl Display) {
    let line = format!("subnormal: {message}\n");
    // A closed stream is not the program's problem.
    let _ = std::io::stderr().write_all(line.as_bytes());
    #[cfg(target_os = "android")]
    android::log(&message.to_string());
    #[cfg(windows)]
    windows::log(&line);
}

/// The value of an environment variable, unless it is empty.
///
/// An Android app's environment cannot be set from outside, so there a system property stands in:
/// `debug.subnormal.denorm` for `SUBNORMAL_DENORM`, and so on.
pub fn variable(name: &str) -> Option<OsString> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty());
    #[cfg(target_os = "android")]
    let value = value.or_else(|| android::property(name));
    value
}

#[cfg(target_os = "android")]
mod android {
    use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_int};
    use std::os::unix::ffi::OsStrExt;

    /// `ANDROID_LOG_WARN`, which release builds of Android keep.
    const WARNING: c_int = 5;

    /// `PROP_VALUE_MAX`, which counts the closing NUL.
    const MAX_PROPERTY_BYTES: usize = 92;

    #[link(name = "log")]
    unsafe extern "C" {
        fn __android_log_write(priority: c_int, tag: *const c_char, text: *const c_char) -> c_int;
    }

    unsafe extern "C" {
        fn __system_property_get(name: *const c_char, value: *mut c_char) -> c_int;
    }

    /// Writes to logcat, under the tag `subnormal`.
    pub fn log(message: &str) {
        let text = CString::new(message.replace('\0', " ")).unwrap_or_default();
        // SAFETY: both are C strings.
        unsafe { __android_log_write(WARNING, c"subnormal".as_ptr(), text.as_ptr()) };
    }

    pub fn property(variable: &str) -> Option<OsString> {
        let name = CString::new(format!("debug.{}", variable.replacen('_', ".", 1).to_lowercase()));
        let (name, mut value) = (name.ok()?, [0_u8; MAX_PROPERTY_BYTES]);
        // SAFETY: the name is a C string, and there is room for the longest value.
        unsafe { __system_property_get(name.as_ptr(), value.as_mut_ptr().cast()) };
        let value = CStr::from_bytes_until_nul(&value).ok()?.to_bytes();
        (!value.is_empty()).then(|| OsStr::from_bytes(value).into())
    }
}

#[cfg(windows)]
mod windows {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn OutputDebugStringW(text: *const u16);
    }

    /// Writes to the debugger's output, which DebugView shows too.
    pub fn log(line: &str) {
        let text: Vec<u16> = line.encode_utf16().chain([0]).collect();
        // SAFETY: the text ends with a NUL.
        unsafe { OutputDebugStringW(text.as_ptr()) };
    }
}
