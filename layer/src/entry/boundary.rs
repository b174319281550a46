//! What every hook needs at the C boundary: arrays, state by handle, and no unwinding.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, PoisonError, RwLock};

use ash::prelude::VkResult;
use ash::vk::{self, Handle};

use crate::manifest::NAME;
use crate::policy::Refused;
use crate::system::say;

/// The code of a call that the layer refuses. Any command may return it.
pub const REFUSED: vk::Result = vk::Result::ERROR_UNKNOWN;

impl From<Refused> for vk::Result {
    fn from(_: Refused) -> Self {
        REFUSED
    }
}

/// Runs a hook's body. A panic becomes an error.
pub fn catch<T>(body: impl FnOnce() -> VkResult<T>) -> VkResult<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        // The panic's own message went to standard error only.
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let cause = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        say(format_args!("a call fails through a bug in the layer: {cause}"));
        Err(REFUSED)
    })
}

/// [`catch`] for a command that returns a code.
pub fn guard(body: impl FnOnce() -> VkResult<vk::Result>) -> vk::Result {
    catch(body).unwrap_or_else(|code| code)
}

/// [`catch`] for a command that has no way to fail.
pub fn guard_void(body: impl FnOnce() -> VkResult<()>) {
    let _ = catch(body);
}

/// Views one of Vulkan's arrays, whose pointer may be anything when it is empty.
///
/// # Safety
/// Unless `first` is null, it points to `count` values that stay unchanged for `'a`.
pub unsafe fn array<'a, T>(first: *const T, count: usize) -> &'a [T] {
    if count == 0 || first.is_null() {
        return &[];
    }
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(first, count) }
}

/// Answers a query that Vulkan makes twice: first for the count, and then for the items.
///
/// # Safety
/// `count` is valid, and `out` is null or has room for that many.
pub unsafe fn enumerate<T: Copy>(items: &[T], count: *mut u32, out: *mut T) -> vk::Result {
    let mut given = items.len();
    // SAFETY: the caller's promise.
    unsafe {
        if !out.is_null() {
            given = given.min(*count as usize);
            out.copy_from_nonoverlapping(items.as_ptr(), given);
        }
        *count = given as u32;
    }
    if given < items.len() { vk::Result::INCOMPLETE } else { vk::Result::SUCCESS }
}

/// One entry of a list of extensions.
pub fn extension(name: &CStr, version: u32) -> vk::ExtensionProperties {
    let entry = vk::ExtensionProperties::default().spec_version(version);
    entry.extension_name(name).expect("an extension's name fits its field")
}

/// Whether a `pLayerName` names this layer.
///
/// # Safety
/// `layer` is null or a C string.
pub unsafe fn is_this_layer(layer: *const c_char) -> bool {
    // SAFETY: the caller's promise.
    !layer.is_null() && unsafe { CStr::from_ptr(layer) }.to_bytes() == NAME.as_bytes()
}

/// Sets every output of a failed call to the null handle, as Vulkan requires, and returns `code`.
///
/// # Safety
/// `handles` has room for `count` handles.
pub unsafe fn fail_all<H: Handle>(handles: *mut H, count: u32, code: vk::Result) -> vk::Result {
    // SAFETY: the caller's promise; a null handle is all zeros.
    unsafe { handles.write_bytes(0, count as usize) };
    code
}

/// The layer's state for each instance or device.
///
/// The key is the loader's dispatch table pointer, which starts every dispatchable object. A
/// physical device shares its instance's, and layers that wrap handles keep it.
pub struct Registry<T>(RwLock<BTreeMap<usize, Arc<T>>>);

impl<T> Registry<T> {
    /// An empty registry.
    pub const fn new() -> Self {
        Self(RwLock::new(BTreeMap::new()))
    }

    /// # Safety
    /// `handle` is null or a live dispatchable object. The same goes for the methods below.
    unsafe fn key(handle: impl Handle) -> usize {
        // SAFETY: the caller's promise.
        unsafe { (handle.as_raw() as *const usize).as_ref() }.copied().unwrap_or(0)
    }

    /// Records a new object's state.
    pub unsafe fn insert(&self, handle: impl Handle, state: T) {
        // SAFETY: the caller's promise.
        let key = unsafe { Self::key(handle) };
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(key, Arc::new(state));
    }

    /// Finds an object's state. No lock is held while the caller uses it.
    pub unsafe fn get(&self, handle: impl Handle) -> VkResult<Arc<T>> {
        // SAFETY: the caller's promise.
        let key = unsafe { Self::key(handle) };
        let states = self.0.read().unwrap_or_else(PoisonError::into_inner);
        states.get(&key).cloned().ok_or(vk::Result::ERROR_UNKNOWN)
    }

    /// Forgets an object. This must precede its destruction, after which its key can be reused.
    pub unsafe fn remove(&self, handle: impl Handle) -> VkResult<Arc<T>> {
        // SAFETY: the caller's promise.
        let key = unsafe { Self::key(handle) };
        let mut states = self.0.write().unwrap_or_else(PoisonError::into_inner);
        states.remove(&key).ok_or(vk::Result::ERROR_UNKNOWN)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_code() {
        assert_eq!(guard(|| panic!("a fault in the pass")), vk::Result::ERROR_UNKNOWN);
    }
}
