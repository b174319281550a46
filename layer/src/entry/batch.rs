//! Calls that create several objects at once. Where the layer refuses some of them, the driver
//! still makes the others.

use ash::prelude::VkResult;
use ash::vk::{self, Handle};

/// What is left of one call's create-infos.
pub struct Batch<Info> {
    /// The create-infos that go on to the driver.
    pub infos: Vec<Info>,
    /// The index that each of them had in the program's array.
    places: Vec<usize>,
    /// The index and the code of the first refusal.
    refusal: Option<(usize, vk::Result)>,
}

impl<Info> Batch<Info> {
    pub fn new() -> Self {
        Self { infos: Vec::new(), places: Vec::new(), refusal: None }
    }

    /// Records what became of the program's create-info at `place`. Places come in order.
    pub fn push(&mut self, place: usize, outcome: VkResult<Info>) {
        match outcome {
            Ok(info) => {
                self.infos.push(info);
                self.places.push(place);
            }
            Err(code) => self.refusal = self.refusal.or(Some((place, code))),
        }
    }

    /// Whether nothing has been refused.
    pub fn is_whole(&self) -> bool {
        self.refusal.is_none()
    }

    /// The index in `infos` of what the program had at `place`, unless that was refused.
    pub fn index_of(&self, place: usize) -> Option<usize> {
        self.places.binary_search(&place).ok()
    }

    /// Has `call` create the objects, and puts each handle in its place in `out`. The result is
    /// that of the first object that failed, whether here or in the driver.
    ///
    /// # Safety
    /// `out` has room for the program's `count` handles.
    pub unsafe fn create<H: Handle + Copy>(
        self,
        count: u32,
        out: *mut H,
        call: impl FnOnce(&[Info], *mut H) -> vk::Result,
    ) -> vk::Result {
        let Some((refused_at, refusal)) = self.refusal else { return call(&self.infos, out) };
        let mut made = vec![H::from_raw(0); self.infos.len()];
        // Vulkan does not allow a call with no create-info.
        let code = if made.is_empty() { refusal } else { call(&self.infos, made.as_mut_ptr()) };
        // SAFETY: the caller's promise; a null handle is all zeros.
        let out = unsafe {
            out.write_bytes(0, count as usize);
            std::slice::from_raw_parts_mut(out, count as usize)
        };
        self.places.iter().zip(made).for_each(|(&place, handle)| out[place] = handle);
        let driver_failed_first = out[..refused_at].iter().any(|handle| handle.is_null());
        // A code such as `PIPELINE_COMPILE_REQUIRED` is no error, and must not hide one.
        let hides_an_error = code.as_raw() >= 0 && refusal.as_raw() < 0;
        if driver_failed_first && !hides_an_error { code } else { refusal }
    }
}
